"""The rest card asks for one thing at a time, and More… has the rest."""

import pytest

from tests.rulesets.steps import FAIL, PASS
from tests.support.fifth_edition import upload
from tests.support.parties import party

RULESETS = ["revisited", "5e", "xceptional"]


async def asked(world, ruleset, kind="short"):
    """Ann has asked for a rest, with Bran, Kestrel and Odo hurt."""
    t = await party(world, ruleset)
    for name in ("Bran", "Kestrel", "Odo"):
        await t.adjust(name, **({"rage": 2} if ruleset == "xceptional" else {"hp": 5}))
    await t.do(t.ann, "rest", **({} if ruleset == "xceptional" else {"kind": kind}))
    return t


@pytest.mark.parametrize("ruleset", RULESETS)
async def test_more_is_private_and_has_only_what_the_presser_may_use(world, ruleset):
    t = await asked(world, ruleset)
    assert t.card_buttons == ["Approve", "Deny", "Update HP", "More…"]
    assert "Deny means no rest now" in t.card_text
    gms = await t.refused(t.press(t.gm, t.card, "More…"), "resume the rest", "take the request")
    assert any("leave out" in control.get("placeholder", "") for control in gms.controls)
    assert (await t.press(t.ann, t.card, "More…")).buttons == ["Nudge", "Withdraw", "Details"]
    assert len((await t.press(t.bob, t.card, "More…")).controls) == 2


@pytest.mark.parametrize(
    ("label", "meaning"),
    [("Deny", "A GM says no"), ("Interrupt", "can press Resume"), ("Withdraw", "taken back")],
)
@pytest.mark.real_bot
async def test_each_way_to_call_it_off_says_what_it_means_once(world, label, meaning):
    t = await asked(world, "5e")
    await t.press(t.gm, t.card, label)
    public = [m for m in t.channel.history() if not m.flags.ephemeral and m.embeds]
    assert [m.id for m in public if meaning in (m.embeds[0].description or "")] == [t.card.id]


async def test_the_dying_and_a_warning_get_the_spare_places(world):
    t = await asked(world, "revisited", "long")
    await t.adjust("Odo", hp=0)
    assert t.card_buttons == ["Approve", "Deny", "Death save", "First aid", "More…"]
    assert "Update HP" in await t.rest_buttons(t.ann)
    await t.adjust("Odo", hp=5)
    await t.press(t.gm, t.card, "Approve")
    await t.adjust("Odo", hp=0)
    assert t.card_buttons == ["Accept", "Death save", "First aid", "Finish", "More…"]


@pytest.mark.parametrize(
    ("ruleset", "kind", "label"),
    [
        ("revisited", "short", "Accept"),
        ("revisited", "long", "Accept"),
        ("5e", "short", "Roll until full"),
    ],
)
async def test_those_who_share_a_step_are_asked_in_one_line_and_its_button_is_first(
    world, ruleset, kind, label
):
    t = await asked(world, ruleset, kind)
    await t.press(t.gm, t.card, "Approve")
    if ruleset == "revisited":
        await t.press(t.bob, t.card, "Treat everyone", [15] * 3)
    assert t.card_buttons == [label, "Hit Dice…", "Done", "Finish", "More…"]
    assert f"Bran Stonefist, Kestrel and Odo: press {label}" in t.card_text
    assert t.card_text.count(" di") == 3
    assert (await t.press(t.cy, t.card, "More…")).buttons[:2] == ["Update HP", "Nudge"]


async def test_a_house_rule_that_does_the_same_to_everyone_is_one_line(world):
    t = await asked(world, "5e", "long")
    rule = '[counters]\nrations = 10\n[[rules]]\nname = "A meal"\nwhen = "rest:long"\nrations = -1'
    await t.press(t.gm, await upload(t, rule), "Confirm")
    summary = await t.press(t.gm, t.card, "Approve")
    assert summary.text.count("⚖️") == 1 and "A meal: Rations −1 (each)" in summary


async def test_the_summary_says_who_woke(world):
    t = await asked(world, "5e", "long")
    await t.adjust("Odo", [2], state="stable")
    assert "**Odo** woke." in await t.press(t.gm, t.card, "Approve")


async def test_the_summary_says_who_won_a_fight_for_life(xceptional):
    t = xceptional
    await t.adjust("Bran", grace=0)
    await t.rest()
    await t.press(t.bob, t.card, "Treat everyone", [*FAIL, *FAIL])
    assert "Bran: press Fight for Life" in t.card_text and t.card_buttons[0] == "Fight for Life"
    t.world.dice.unload()
    await t.press(t.ann, t.card, "Fight for Life", PASS)
    assert "Bran won the Fight for Life." in t.card_text


async def test_roll_a_hit_die_spends_one_and_leaves_the_die_that_a_maximum_earns(revisited):
    t = revisited
    await t.adjust("Bran", hp=10)
    await t.rest("short")
    await t.do(t.bob, "heal", patient="Bran", method="check", roll=[15])
    await t.press(t.ann, t.card, "Roll a Hit Die", [10])
    assert (t["Bran"].hp, len(t["Bran"].dice_left)) == (22, 4)
    assert "d10 4/5 · about 1 die" in t.card_text
    await t.press(t.ann, t.card, "Roll a Hit Die", [3])
    assert (t["Bran"].hp, len(t["Bran"].dice_left)) == (27, 3)


@pytest.mark.parametrize("label", ["Use kits…", "Treat one…", "Hit Dice…"])
async def test_a_label_that_trails_off_asks_even_when_there_is_one_patient(revisited, label):
    t = revisited
    await t.adjust("Bran", hp=10)
    await t.rest("long")
    await t.refused(t.press(t.ann if "Dice" in label else t.bob, t.card, label))


async def test_a_button_that_spends_the_only_die_allowed_says_so(revisited):
    t = revisited
    await t.house(field_dice=1)
    await t.adjust("Bran", hp=10)
    await t.press(t.ann, await t.do(t.ann, "heal", patient="Bran"), "One Hit Die", [4])
    assert t["Bran"].hp == 16
