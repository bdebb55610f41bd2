"""A table's own actions. Bran has 44 HP, 5d10 and Con +2, and Mira has Medicine +5."""

import pytest

from tests.support.fifth_edition import play_by

cases = pytest.mark.parametrize

DIG_DEEP = """
[actions.dig-deep]
limit = "1 a long rest"
dice = -1
hp = "hd(1) + con"
"""
SCAVENGE = """
[counters]
torches = 0
[actions.scavenge]
where = "wild"
skill = "investigation"
check = 12
torches = "1 + margin / 5"
otherwise = { say = "Nothing but ash." }
"""
FORAGING = 'use = ["rations", "water", "foraging"]'


@cases("preset", ["5e", "revisited"])
async def test_an_action_takes_its_cost_and_keeps_to_its_limit(world, preset):
    t = await play_by(world, DIG_DEEP, preset)
    await t.adjust("Bran", hp=10)
    seen = await t.do(t.ann, "do", [7], action="dig deep")
    assert (t["Bran"].hp, t["Bran"].dice_spent) == (19, 1)
    assert "HP +9" in seen and "Hit Dice −1" in seen
    await t.refused(t.do(t.ann, "do", action="dig-deep"), "1 between long rests")
    await t.do(t.gm, "undo")
    await t.do(t.ann, "do", [1], action="Dig deep")
    await t.adjust("Bran", hp=44)
    await t.rest("long")
    await t.do(t.ann, "do", [1], action="Dig deep")
    await t.adjust("Mira", d8=0)
    await t.refused(t.do(t.bob, "do", action="Dig deep"), "takes 1 Hit Die, and Mira has none")


async def test_a_skill_is_asked_for_once_and_can_be_corrected(world):
    t = await play_by(world, SCAVENGE)
    asked = await t.do(t.ann, "do", action="scavenge")
    await t.refused(t.submit(t.ann, asked, "lots"), "Investigation bonus")
    await t.submit(t.ann, await t.do(t.ann, "do", action="scavenge"), "+3", roll=[19])
    assert dict(t["Bran"].counters) == {"torches": 3}  # 22 is 10 over the DC
    assert "Nothing but ash." in await t.do(t.ann, "do", [8], action="scavenge")
    sheet = await t.do(t.ann, "character sheet")
    assert "Investigation +3" in sheet
    await t.refused(t.press(t.bob, sheet, "Skills…"), "not your character")
    await t.refused(t.press(t.bob, sheet, "Scavenge"), "not your character")
    await t.submit(t.ann, await t.press(t.ann, sheet, "Skills…"), "4")
    await t.press(t.ann, sheet, "Scavenge", [8])
    assert dict(t["Bran"].counters) == {"torches": 4}
    await t.adjust("Bran", investigation="-1")
    assert t["Bran"].skill("Investigation") == 3


async def test_foraging_is_offered_to_the_hungry_and_once_a_day_for_the_party(world):
    t = await play_by(world, FORAGING)
    for name in ("Bran", "Mira"):
        await t.adjust(name, rations=0, water=1, survival=2)
    await t.do(t.ann, "rest", kind="long")
    assert "would go without rations" in t.card_text and "Forage" in t.card_buttons
    await t.press(t.ann, t.card, "Forage", [13, 4])
    assert dict(t["Bran"].counters) == {"rations": 4, "water": 5}
    assert "go without" not in t.card_text
    await t.refused(t.do(t.bob, "do", action="foraging"), "The party has used")
    await t.press(t.gm, t.card, "Approve")
    await t.do(t.bob, "do", [12], action="forage")
    await t.refused(t.do(t.ann, "do", action="forage"), "06:00")
