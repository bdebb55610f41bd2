"""25 of the longest names fit every card, board and form, and nobody is dropped.

SimCord refuses a message or a form that Discord would.
"""

import pytest

from bot.ui.markup import utf16_length
from tests.support.seen import text_of

TAGS = [f"Q{n:02}" for n in range(25)]
LARGEST = ("9999", "5d12+5d10+5d8+5d6", "1", "9", "9999")


def whole(*messages):
    for message in messages:
        assert utf16_length(text_of(message)) - text_of(message).count("\n") < 6000 + 30
    assert all(tag in "".join(map(text_of, messages)) for tag in TAGS)


async def fight(t, names, fifth):
    kind = {} if fifth else {"kind": "rage"}
    hit = await t.do(
        t.gm, "damage", character=", ".join(names), amount=f"1d2/2 [{'_' * 88}]", **kind
    )
    whole(*hit.messages)
    await t.do(t.gm, "undo")
    board = await t.do(t.gm, "party", live=True)
    whole(board.message)
    form = await t.press(t.ann, board, "Damage")
    assert form.options("hurt") == form.options("half") == names
    whole(*(await t.submit(t.ann, form, names, "1", names, kind.get("kind"))).messages)
    form = await t.press(t.gm, board, "Heal")
    whole(*(await t.submit(t.gm, form, names, "1")).messages)
    form = await t.press(t.ann, board, "Update HP")
    (text,) = form.fields.values()
    assert [line.rpartition(":")[0] for line in text.splitlines()] == names
    wrong = await t.submit(t.ann, form, "\n".join(f"{name}: ?" for name in names))
    whole(*wrong.messages)
    form, value = await t.press(t.ann, wrong, "Fix it"), "0" if fifth else "grace 0"
    fallen = await t.submit(t.ann, form, "\n".join(f"{name}: {value}" for name in names))
    whole(*fallen.messages)
    whole((await t.do(t.gm, "party", live=True)).message)
    if fifth:
        for label in ("Death save", "First aid"):
            assert len((await t.press(t.gm, fallen, label)).buttons) == 25
        whole(*(await t.do(t.gm, "exhaustion", levels=6, character="party")).messages)
    else:
        whole(*(await t.do(t.gm, "time skip", days=1)).messages)
    whole(*(await t.do(t.gm, "undo")).messages)


async def rest(t, kind):
    whole((await t.do(t.ann, "rest", kind=kind)).message)
    await t.choose(t.gm, t.card, "leave", *TAGS[:3])
    whole(t.card)
    await t.choose(t.gm, t.card, "leave")
    whole((await t.press(t.gm, t.card, "Approve")).message)
    assert (await t.press(t.ann, t.card, "Done")).controls
    if "Suggest" in t.card_buttons:
        plan = await t.press(t.gm, t.card, "Suggest")
        whole(*plan.messages)
        assert len((await t.press(t.ann, t.card, "Treat everyone")).buttons) == 25
        await t.press(t.gm, plan, "Accept")
        whole(t.card)
    if t.state.rest:
        await t.press(t.gm, t.card, "Finish")
    whole(t.card)
    assert (await t.press(t.ann, t.card, "Details")).private
    assert "Older" in (await t.do(t.ann, "log")).buttons
    assert "whole rest is taken back" in await t.do(t.gm, "undo", rest=True)


@pytest.mark.parametrize(
    ("ruleset", "kind", "filler"),
    [
        *(("revisited", "long", filler) for filler in ("*", "🐉", "אa")),
        ("5e", "short", "אa"),
        ("xceptional", "night", "אa"),
    ],
)
async def test_25_of_the_longest_names(world, ruleset, kind, filler):
    t, fifth = await world.server.table(ruleset), ruleset != "xceptional"
    world.dice.unload()
    names = [(filler * 47)[:47] + tag for tag in TAGS]
    for name in names:
        await t.create(t.ann, name, *(LARGEST if fifth else ("4",) * 5))
    wounds = "1000, temp 9999, d6 0" if fifth else "rage 1, grace 1"
    await t.submit(t.gm, await t.do(t.gm, "hp"), "\n".join(f"{name}: {wounds}" for name in names))
    if fifth:
        whole(*(await t.do(t.gm, "exhaustion", levels=3, character="party")).messages)
    whole(*(await t.do(t.ann, "party")).messages)
    await fight(t, names, fifth)
    await rest(t, kind)
    whole(*(await t.do(t.gm, "time skip", days=365)).messages)
    whole(*(await t.do(t.ann, "privacy")).messages)
    await t.do(t.gm, "undo")
    assert (await t.do(t.ann, "odds")).text.startswith("Odds for")
