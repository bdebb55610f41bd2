"""Undo, export and erasure keep a campaign whole after random play, under any house rules."""

from itertools import groupby

import pytest
from msgspec.structs import replace

from bot.engine.actions import Undo
from bot.store import history, journal, restoring
from tests.support.monkey import GM, PLAYERS, playing

STEPS = 250


@pytest.fixture(
    params=[(key, seed) for key in ("xceptional", "revisited", "5e") for seed in range(2)], ids=str
)
async def monkey(request, tmp_path):
    async with playing(tmp_path / "respite.db", *request.param, by_post=True) as monkey:
        await monkey.mix_settings()
        yield monkey


def assert_sound(monkey):
    assert restoring.verify(monkey.store.path, monkey.store.rulesets)


def choices(state):
    return state.active, {id: c.orders for id, c in state.characters.items()}


def without_choices(state):
    plain = [replace(character, orders={}) for character in state.characters.values()]
    return replace(state, active={}, characters=plain), list(state.resting)


async def note_steps(monkey, records):
    """Add the campaign after each new step of undo. A rest that begins unasked makes two."""
    now = await monkey.record()
    if now.undo_to == records[-1].undo_to:
        return
    async with monkey.reading() as db:
        newest = await journal.get_entry(db, now.id, now.undo_to)
    if newest.previous != records[-1].undo_to:
        asked = history.apply_image(now.ruleset, now.state, newest.before)
        assert not asked.rest.approved
        records.append(replace(now, state=asked, undo_to=newest.previous))
    records.append(now)


async def play(monkey):
    """Play, and return the campaign as it began, and after each step of undo."""
    records = [await monkey.record()]
    for _ in range(STEPS):
        await monkey.step()
        await note_steps(monkey, records)
    return [record.state for record in records]


async def assert_undone_exactly(monkey, states, channel=None):
    """Undo back through the states. Return each undo's reply, with the campaign before it."""
    undos, state = [], (await monkey.record(channel)).state
    for expected in reversed(states[:-1]):
        undos.append((await monkey.do(GM, Undo(), channel), state))
        (picks, orders), state = choices(state), (await monkey.record(channel)).state
        assert without_choices(state) == without_choices(expected)
        assert all(state.active[user] == id for user, id in picks.items() if id in state.characters)
        assert all(c.orders == orders.get(id, c.orders) for id, c in state.characters.items())
    return undos


async def test_all_can_be_undone_and_redone_and_an_export_comes_back_with_its_history(monkey):
    for reply, expected in reversed(await assert_undone_exactly(monkey, await play(monkey))):
        assert not (await monkey.redo(GM, reply)).card.private
        assert without_choices((await monkey.record()).state) == without_choices(expected)
    assert_sound(monkey)

    for _ in range(3):
        await monkey.do(GM, Undo())
    states = await play(monkey)
    await monkey.adopt(await monkey.export(), 11)
    assert (await monkey.record(11)).state == (await monkey.record()).state
    await assert_undone_exactly(monkey, states, 11)
    assert_sound(monkey)


async def test_undo_and_redo_in_the_midst_of_play_keep_to_the_states_that_were(monkey):
    stack, undos = [await monkey.record()], 0
    for _ in range(STEPS):
        await monkey.step()
        await note_steps(monkey, stack)
        now = await monkey.record()
        if monkey.pick.random() > 0.2 or len(stack) == 1:
            continue
        async with monkey.reading() as db:
            newest = await journal.get_entry(db, now.id, now.undo_to)
        user = monkey.pick.choice([GM, newest.actor or GM])
        reply = await monkey.insist(user, Undo(whole_rest=monkey.pick.random() < 0.2))
        after = await monkey.record()
        if reply.refused:
            assert after == now
            continue
        undos += 1
        assert user == GM or (newest.actor == user and not any(e.rolls for e in newest.events))
        (was,) = [record for record in stack if record.undo_to == after.undo_to]
        assert without_choices(after.state) == without_choices(was.state)
        if monkey.pick.random() < 0.5:
            await monkey.redo(user, reply)
            assert without_choices((await monkey.record()).state) == without_choices(now.state)
        else:
            del stack[stack.index(was) + 1 :]
    assert undos > 5
    await assert_undone_exactly(monkey, [record.state for record in stack])
    assert_sound(monkey)


async def test_slips_taken_from_under_later_steps_leave_a_history_that_is_whole(monkey):
    lifted = 0
    for _ in range(2 * STEPS):
        await monkey.step()
        now = await monkey.record()
        if monkey.pick.random() > 0.3 or not now.state.characters:
            continue
        who = monkey.pick.choice(list(now.state.characters.values()))
        reply = await monkey.do(GM, Undo(who=who.name))
        after = await monkey.record()
        if reply.refused:
            assert after == now
            continue
        lifted += after.undo_to == now.undo_to
        if monkey.pick.random() < 0.5 and after.revision == now.revision + 1:
            await monkey.redo(GM, reply)
            assert without_choices((await monkey.record()).state) == without_choices(now.state)
    assert lifted
    assert_sound(monkey)
    assert not (await monkey.adopt(await monkey.export(), 11)).refused
    for _ in range((await monkey.record(11)).revision):
        if (await monkey.do(GM, Undo(), 11)).refused:
            break
    assert not (await monkey.record(11)).state.characters


async def test_erasure_leaves_no_byte_of_the_user_and_the_others_play_on_and_undo(
    monkey, monkeypatch
):
    monkeypatch.setattr(journal, "BATCH_ROWS", 7)
    user, states = PLAYERS[0], await play(monkey)
    ever = [character for state in states for character in state.characters.values()]
    theirs = {id for id, owner in {c.id: c.owner for c in ever}.items() if owner == user}
    names = {c.name for c in ever if c.id in theirs} - {c.name for c in ever if c.id not in theirs}
    assert len(monkey.traces_of(user, names)) == 2 + len(names)
    await monkey.erase(user)
    assert not monkey.traces_of(user, names)
    assert not (await monkey.adopt(await monkey.export(), 11)).refused

    def others(state):
        return [(c.name, c.sheet) for id, c in state.characters.items() if id not in theirs]

    seen = [others((await monkey.record(11)).state)]
    while not (await monkey.do(GM, Undo(), 11)).refused:
        seen.append(others((await monkey.record(11)).state))
    expected = [sheets for sheets, _ in groupby(map(others, reversed(states)))]
    assert [sheets for sheets, _ in groupby(seen)][: len(expected)] == expected
    assert not monkey.traces_of(user, names) and len(await play(monkey)) > 10
    assert_sound(monkey)
