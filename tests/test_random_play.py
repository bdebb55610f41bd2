"""Properties that hold whatever is done, in either ruleset."""

import pytest

from bot.engine import validation
from bot.engine.text.cards import Mention, Menu
from bot.service.admin import SetGM
from bot.service.privacy import Erase
from bot.service.tickets import Ticket
from bot.service.undo import Undo
from bot.service.uploads import Upload
from bot.store import checking, files, history, journal
from tests.support.monkey import GM, PLAYERS, playing

STEPS = 400


@pytest.fixture(
    params=[(key, seed) for key in ("xceptional", "revisited") for seed in range(8)], ids=str
)
async def monkey(request, tmp_path):
    async with playing(tmp_path / "respite.db", *request.param) as monkey:
        yield monkey


def assert_in_range(ruleset, sheet):
    if ruleset.key == "xceptional":
        assert all(
            0 <= now <= full <= 4 for now, full in zip(sheet.scores, sheet.full, strict=True)
        )
    else:
        assert 0 <= sheet.hp <= sheet.max_hp and sheet.kits >= 0 and 0 <= sheet.exhaustion <= 6
        assert all(0 <= pool.left <= pool.total for pool in sheet.dice)


def assert_controls_fit(card):
    rows = [1 if isinstance(row, Menu) else -(-len(row) // 5) for row in card.controls]
    moves = [
        repr(c.move) for row in card.controls for c in ([row] if isinstance(row, Menu) else row)
    ]
    assert sum(rows) <= 5 and len(set(moves)) == len(moves)


async def test_values_stay_in_range_refusals_change_nothing_and_the_dead_stay_dead(monkey):
    before, changes = await monkey.record(), 0
    for _ in range(STEPS):
        reply = await monkey.step()
        after = await monkey.record()
        if reply.refused or reply.form or after.revision == before.revision:
            assert after == before
        assert not list(validation.faults(monkey.ruleset, after.state, after.revision))
        async with monkey.store.session() as db:
            by_gm = "The GM adjusts" in (await journal.entry(db, after.id, after.revision)).headline
        for id, character in after.state.characters.items():
            assert_in_range(monkey.ruleset, character.sheet)
            if id in before.state.characters and before.state.characters[id].sheet.dead:
                assert character.sheet.dead or by_gm
        for card in filter(None, (reply.card, reply.rest and reply.rest.card)):
            assert_controls_fit(card)
        before, changes = after, changes + (after != before)
    assert changes > STEPS / 10


async def play(monkey):
    """The campaign as it began, and after each step of undo."""
    records = [await monkey.record()]
    for _ in range(STEPS):
        await monkey.step()
        if (record := await monkey.record()).undo_to != records[-1].undo_to:
            records.append(record)
    return [record.state for record in records]


async def assert_undone_exactly(monkey, states, channel=10):
    for expected in reversed(states[:-1]):
        now = (await monkey.record(channel)).state
        await monkey.service.perform(monkey.caller(GM, channel), Undo())
        state, expected = (await monkey.record(channel)).state, history.with_choices(expected, now)
        assert state == expected and list(state.characters) == list(expected.characters)


async def test_as_many_undos_as_actions_restore_the_campaign_exactly(monkey):
    await assert_undone_exactly(monkey, await play(monkey))


async def test_an_export_comes_back_whole_with_its_undo_history(monkey):
    states = await play(monkey)
    _, data = (await monkey.service.export(monkey.caller(GM))).file

    async def download():
        return data

    await monkey.service.adopt(monkey.caller(GM, 11), Upload(len(data), download))
    await monkey.service.perform(monkey.caller(GM, 11), SetGM(Mention("user", GM)))
    assert (await monkey.record(11)).state == (await monkey.record()).state
    await assert_undone_exactly(monkey, states, 11)


async def test_erasure_leaves_no_byte_of_the_user_and_the_others_play_on(monkey):
    user, owned, others = PLAYERS[0], set(), set()
    for state in await play(monkey):
        for character in state.characters.values():
            (owned if character.owner == user else others).add(character.name)
    asked = await monkey.service.perform(monkey.caller(user), Erase())
    confirm = monkey.service.tickets.pack(Ticket(asked.card.controls[0][0].move))
    await monkey.service.press(monkey.caller(user), confirm, None, None)
    stored = b"".join(
        path.read_bytes() for path in monkey.store.path.parent.glob("respite.db*") if path.is_file()
    )
    for trace in (str(user).encode(), user.to_bytes(6), *(n.encode() for n in owned - others)):
        assert trace not in stored
    assert PLAYERS[1].to_bytes(6) in stored and len(await play(monkey)) > 10
    with files.connect(monkey.store.path) as db:
        assert not list(checking.faults(db, monkey.store.rulesets))
