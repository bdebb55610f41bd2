"""Done, taking it back, and a summary whose lines add up."""

import re

import pytest

from tests.support.parties import party
from tests.support.table import BRAN


def who_is_done(t):
    return [t.state.characters[id].name for id, member in t.state.resting.items() if member.done]


@pytest.fixture
async def resting(plain_party):
    """All are hurt and awaited, and Ann plays Odo as well as Bran."""
    t = plain_party
    await t.adjust("Odo", player=t.ann.mention)
    await t.do(t.gm, "damage", character="party", amount=10)
    await t.rest("short")
    return t


async def test_done_is_for_one_character_and_can_be_taken_back(resting):
    t = resting
    asked = await t.refused(t.press(t.ann, t.card, "Done"))
    assert not (await t.press(t.ann, asked, "Odo")).messages
    assert who_is_done(t) == ["Odo"] and "✅ Done" in t.card_text
    asked = await t.refused(t.press(t.ann, t.card, "Done"))
    assert asked.buttons == ["Bran Stonefist", "Odo carries on"]
    await t.press(t.ann, asked, "Odo carries on")
    assert who_is_done(t) == [] and "✅" not in t.card_text
    await t.press(t.ann, await t.press(t.ann, t.card, "Done"), "All of them")
    assert who_is_done(t) == ["Bran Stonefist", "Odo"]


async def test_the_dead_are_never_done(resting):
    t = resting
    await t.adjust("Mira", state="dead")
    await t.refused(t.press(t.bob, t.card, "Done"), "not waiting for you")
    assert who_is_done(t) == []
    assert "💀 **Mira** ▱▱▱▱▱▱▱▱ 23 → 0/33 · d8 5/5 · Kits 10 · dead" in t.card_lines


async def test_26_candidates_for_done_can_all_be_chosen(world):
    t = await world.server.table("5e")
    names = [f"Hero {n}" for n in range(25)]
    for name in names:
        await t.create(t.ann, name, *BRAN)
    await t.do(t.ann, "damage", character="party", amount=9)
    await t.rest("short")
    asked = await t.press(t.ann, t.card, "Done")
    options = [option["label"] for menu in asked.controls for option in menu.get("options", ())]
    assert [*options, *asked.buttons] == ["All of them", *names]
    await t.choose(t.ann, asked, "All of them", "Hero 23")
    assert who_is_done(t) == ["Hero 23"]


def stories(text):
    """Each character's HP before and after, and the sum of the parts in the line beneath."""
    lines = re.findall(r"\*\*(.+?)\*\* [▰▱]+ (?:(\d+) → )?(\d+)/.*\n(.*)", text)
    return {
        name: (
            int(before or after),
            sum(int(part.replace("−", "-")) for part in re.findall(r"[+−]\d+", story)),
            int(after),
        )
        for name, before, after, story in lines
    }


async def test_a_summary_adds_up_with_magic_damage_corrections_and_the_left_out(adventurers):
    t = adventurers
    t.world.dice.unload()
    await t.do(t.gm, "damage", character="party", amount=18)
    await t.adjust("Odo", [1], state="stable")
    await t.do(t.gm, "rest", kind="short")
    await t.choose(t.gm, t.card, "leave", "Odo")
    await t.press(t.gm, t.card, "Approve")
    if "Accept" in t.card_buttons:
        await t.press(t.bob, t.card, "Treat everyone", [15, 15, 15, 15])
    await t.do(t.gm, "damage", character="bran", amount=9, half="mira")
    await t.do(t.bob, "heal", patient="party", amount="1d4+2 [prayer]")
    await t.adjust("Kestrel", hp="+2", max_hp=6)
    await t.press(t.ann, t.card, "Roll")
    await t.do(t.dee, "hp", value=20)
    await t.do(t.gm, "heal", patient="mira", amount=99)
    told = stories(t.card_text)
    assert {name: (before, after) for name, (before, _, after) in told.items()} == {
        "Bran Stonefist": (26, t["Bran Stonefist"].hp),
        "Mira": (15, 33),
        "Kestrel": (3, 6),
        "Odo": (0, 20),
    }
    assert all(before + parts == after for before, parts, after in told.values()), t.card_text
    assert all(part in t.card_text for part in ("Damage −9", "Wakes +1", "Corrected", "left out"))


async def test_xceptionals_summary_adds_up_too(heroes):
    t = heroes
    await t.do(t.gm, "damage", character="bran, odo", amount=2, kind="rage")
    await t.do(t.gm, "rest")
    await t.choose(t.gm, t.card, "leave", "Odo")
    await t.press(t.gm, t.card, "Approve")
    await t.do(t.gm, "damage", character="bran, odo", amount=1, kind="rage")
    await t.do(t.gm, "heal", patient="odo", amount=2)
    await t.press(t.gm, t.card, "Finish", [1, 1])
    assert re.search(r"Stonefist\*\* [▰▱]+ Rage 2/4\nDamage −1 .*Dawn \+1\n", t.card_text)
    assert "▱ Rage 2 → 3/4 (left out)\nDamage −1 · Healing +2" in t.card_text


async def test_an_unhurt_medic_whose_kits_were_spent_keeps_a_line(world):
    t = await party(world, "revisited")
    await t.do(t.gm, "damage", character="bran", amount=20)
    await t.rest("short")
    assert "**Mira**, **Kestrel** and **Odo** need nothing" in t.card_text
    await t.do(t.bob, "heal", patient="bran", method="kit")
    await t.press(t.ann, t.card, "Roll", [5])
    assert "finished" in t.card_text and "Kits 10 → 9" in t.card_text


async def test_the_date_turns_at_midnight(adventurers):
    t = adventurers
    await t.do(t.gm, "time advance", duration="11pm")
    assert "Day 1, 23:00 → Day 2, 01:00" in await t.rest("short", hours=2)


async def test_a_card_shows_where_an_accepted_plan_has_left_someone(world):
    t = await party(world, "revisited")
    t.world.dice.unload()
    await t.adjust("Odo", hp=3)
    await t.rest("long")
    await t.press(t.dee, await t.press(t.dee, t.card, "Suggest"), "Accept")
    await t.do(t.bob, "heal", patient="odo", method="kit")
    seen = await t.do(t.bob, "heal", patient="odo", method="check")
    assert t["Odo"].dice[0].left < 5 and f"→ {t['Odo'].hp}/27" in seen
    assert seen.lines[3] == "🌅 The rest is over. Its card has the summary." and not seen.buttons
