"""The bench of a full channel, and finding a character who is in a thread."""

import pytest

from bot.engine.state import MAX_PRESENT
from tests.support.table import BRAN
from tests.support.town import move, thread_of

pytestmark = pytest.mark.real_bot


def benched(t):
    return [c.name for c in t.state.characters.values() if c.away]


async def test_a_full_channel_takes_the_new_and_the_returning_onto_the_bench(revisited):
    t, crypt = revisited, await thread_of(revisited)
    await move(t, "Bran, Mira", crypt)
    for n in range(MAX_PRESENT - 1):
        await t.create(t.gm, f"Guard {n}", *BRAN, npc=True)
    before = len(t.channel.history())
    moved = await move(crypt, "party", t)
    assert "On the bench" in moved and "limit: Mira." in moved
    assert "On the bench" in t.channel.history()[before].embeds[0].description
    made = await t.submit(t.cy, await t.do(t.cy, "character create", name="Odo"), *BRAN)
    assert "On the bench" in made and benched(t) == ["Mira", "Odo"]
    await t.refused(t.do(t.cy, "character away"), "no room")
    await t.do(t.ann, "character away")
    await t.refused(t.do(t.gm, "character away", character="Mira, Odo"), "only 1 character")
    asked = await t.refused(t.do(t.gm, "character away", character="Guard 1, Mira, Odo"), "Swap")
    assert "Guard 1 is away; Mira and Odo are back" in await t.press(t.gm, asked, "Swap")
    assert benched(t) == ["Guard 1", "Bran"]


async def test_away_takes_a_list_as_one_step(revisited):
    t = revisited
    await t.refused(t.do(t.ann, "character away", character="Bran, Mira"), "Mira is not your")
    assert "Bran and Mira are away" in await t.do(t.gm, "character away", character="party")
    await t.do(t.gm, "undo")
    assert benched(t) == []


@pytest.mark.parametrize(
    ("label", "after"), [("Bench them all", ["Bran", "Mira"]), ("Bring them all back", [])]
)
async def test_a_mixed_list_asks_which_way(revisited, label, after):
    t = revisited
    await t.do(t.ann, "character away")
    await t.press(t.gm, await t.do(t.gm, "character away", character="bran and mira"), label)
    assert benched(t) == after


async def test_a_player_is_told_which_thread_their_character_is_in(revisited):
    t, crypt = revisited, await thread_of(revisited)
    await move(t, "Bran", crypt)
    there = f"Bran is in <#{crypt.channel.id}>"
    helped = await t.do(t.ann, "help")
    assert there in helped and "Next: Go to where your character is." in helped.lines
    for command, options in (
        ("rest", {}),
        ("hp", {"value": 3}),
        ("character sheet", {}),
        ("character away", {}),
        ("heal", {"patient": "Mira", "amount": 1}),
        ("log", {"character": "me"}),
    ):
        await t.refused(t.do(t.ann, command, **options), there)
    await t.refused(t.do(t.gm, "damage", character="Mira, bran", amount=1), there)
    await t.refused(crypt.do(t.bob, "rest"), f"Mira is in <#{t.channel.id}>")
    for who, name in ((t.bob, "Zed"), (t.outsider, "Zed")):
        assert "<#" not in await t.do(who, "character sheet", character=name)
    neighbour = await t.server.table("revisited")
    assert "<#" not in await neighbour.do(t.ann, "character sheet", character="Bran")
