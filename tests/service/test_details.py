"""Details, and the rules' sentences there and in /log."""

import pytest
from msgspec.structs import replace

from bot.engine.actions import Approve, AskRest, Damage, Details, Finish, ShowLog, Undo
from bot.engine.state import Event
from bot.service import log
from bot.store import journal
from tests.support.monkey import GM, PLAYERS, playing
from tests.support.table import BRAN

QUILL, ZEPHYR = 2, 3


@pytest.fixture
async def monkey(tmp_path):
    async with playing(tmp_path / "respite.db", "revisited", 1) as monkey:
        await do(monkey, Damage("Quill", "20"))
        await do(monkey, AskRest("short"))
        await do(monkey, Approve())
        monkey.rest = (await monkey.record()).state.rest.id
        yield monkey


async def do(monkey, action, user=GM):
    return (await monkey.service.perform(monkey.caller(user), action)).card


async def happen(monkey, *events):
    record = await monkey.record()
    new = replace(record, state=replace(record.state, clock=record.state.clock + 1))
    async with monkey.store.session() as db:
        await journal.save(db, record, new, events, journal.Author(GM), True)


async def pages(monkey, action):
    cards = [await do(monkey, action, PLAYERS[2])]
    while onward := [b for row in cards[-1].controls for b in row if b.label in ("Next", "Older")]:
        cards.append(await do(monkey, onward[0].move, PLAYERS[2]))
    return cards


async def test_it_is_private_grouped_by_character_and_without_what_was_undone(monkey):
    await happen(monkey, Event("one", ("first",), (QUILL,)), Event("two", ("second",), (ZEPHYR,)))
    await happen(monkey, Event("mistake", (), (QUILL,)))
    await do(monkey, Undo())
    await happen(monkey, Event("three", ("third",), (QUILL, ZEPHYR)))
    (card,) = await pages(monkey, Details(monkey.rest))
    told = {s.heading: [line for line in s.lines if isinstance(line, str)] for s in card.sections}
    assert card.private and "mistake" not in repr(card)
    assert (told["Quill"], told["Zephyr"]) == (["first", "third"], ["second"])


async def test_it_outlasts_its_rest_and_holds_nothing_from_another(monkey):
    await happen(monkey, Event("earlier", (), (QUILL,)))
    await monkey.insist(GM, Finish())
    await do(monkey, AskRest("long"))
    await happen(monkey, Event("later", (), (QUILL,)))
    text = repr(await pages(monkey, Details(monkey.rest)))
    assert "earlier" in text and "later" not in text


async def test_a_rest_that_was_taken_back_says_so(monkey):
    await do(monkey, Undo(whole_rest=True))
    assert "taken back" in (await do(monkey, Details(monkey.rest))).lines[0]


async def test_a_long_rest_is_paged_without_losing_or_repeating_a_line(monkey, monkeypatch):
    monkeypatch.setattr(log, "ENTRIES_A_PART", 25)
    monkeypatch.setattr(log, "TEXT_A_PAGE", 700)
    for n in range(60):
        await happen(monkey, Event("step", (f"<{n}>",), (QUILL + n % 3,)))
    cards = await pages(monkey, Details(monkey.rest))
    assert all(repr(cards).count(f"<{n}>") == 1 for n in range(60))
    assert len(cards) > 3
    back = next(b for b in cards[1].controls[0] if b.label == "Back")
    assert await do(monkey, back.move) == cards[0]


@pytest.mark.parametrize("view", [Details, lambda rest: ShowLog()], ids=["details", "log"])
async def test_a_rule_number_comes_with_its_sentence_once_a_page(monkey, view):
    await happen(monkey, Event("one", (), (QUILL,), rules=("R8", "B1")))
    await happen(monkey, Event("two", (), (ZEPHYR,), rules=("R8",)))
    text, state = repr(await do(monkey, view(monkey.rest))), (await monkey.record()).state
    for number in ("R8", "B1"):
        sentence = monkey.ruleset.bind(state).rulebook().find_rule_text(number)
        assert sentence and text.count(repr(f" {sentence}")) == 1


async def test_an_ordinary_rest_of_four_is_one_page_with_no_bare_line_about_the_party(revisited):
    t = revisited
    t.world.dice.unload()
    for who, name in ((t.cy, "Kestrel"), (t.dee, "Odo")):
        await t.create(who, name, *BRAN)
    await t.do(t.gm, "damage", character="party", amount=20)
    await t.rest("long")
    await t.press(t.bob, t.card, "Treat everyone")
    for who in (t.ann, t.bob, t.cy, t.dee):
        await t.press(who, t.card, "Roll until full")
    seen = await t.press(t.ann, t.card, "Details")
    assert seen.private and len(seen.messages) == 1 and not seen.buttons
    assert seen.text.count("d20") == 4
    headings = [field.name for field in seen.message.embeds[0].fields]
    assert headings == ["Bran", "Mira", "Kestrel", "Odo", "📖 The rules"]
