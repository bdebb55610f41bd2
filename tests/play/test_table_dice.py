"""The `dice` setting. The bot's own dice are empty here, so any roll of theirs would fail."""

import pytest

from bot.engine import real_dice
from bot.engine.dice.rolls import Throw
from bot.engine.real_dice import DiceWanted, UsedRoll
from tests.support.seen import Seen
from tests.support.table import BRAN, MIRA


@pytest.mark.real_bot
async def test_a_roll_asks_for_its_faces_and_is_marked_as_entered(xceptional):
    await xceptional.house(dice="table")
    await xceptional.adjust("Bran", rage=1)
    before = xceptional.world.dump()
    form = await xceptional.do(xceptional.bob, "heal", patient="Bran")
    assert form.captions == ["2d6: Mira's Healing for Bran (Target 6 or less)"]
    assert xceptional.world.dump() == before
    seen = await xceptional.submit(xceptional.bob, form, "6, 4")
    assert "Rage 1 → 2/3" in seen and not seen.private
    assert "entered" in seen and "entered" in await xceptional.do(xceptional.ann, "log")


@pytest.mark.parametrize("typed", ["7 1", "3", "1 2 3", "0 1", "two three", "2.5 1"])
async def test_faces_are_checked_and_the_form_comes_back(xceptional, typed):
    await xceptional.house(dice="table")
    await xceptional.adjust("Bran", rage=1)
    form = await xceptional.do(xceptional.bob, "heal", patient="Bran")
    mistake = await xceptional.refused(
        xceptional.submit(xceptional.bob, form, typed), "2 faces", "1 to 6"
    )
    again = await xceptional.press(xceptional.bob, mistake, "Continue")
    assert list(again.fields.values()) == [typed]
    assert "2 × 3 = 6" in await xceptional.submit(xceptional.bob, again, "2x3")


async def test_a_roll_that_depends_on_another_is_asked_for_afterwards(revisited):
    await revisited.house(dice="table")
    await revisited.adjust("Bran", hp=0)
    form = await revisited.do(revisited.bob, "heal", patient="Bran", method="check")
    halfway = await revisited.refused(revisited.submit(revisited.bob, form, "15"), "1d4")
    seen = await revisited.submit(
        revisited.bob, await revisited.press(revisited.bob, halfway, "Continue"), "3"
    )
    assert "15 + 5 = 20" in seen and revisited["Bran"].wakes_in == 180


async def test_independent_rolls_share_a_form_and_the_card_is_updated(revisited):
    await revisited.house(dice="table")
    await revisited.adjust("Bran", hp=10)
    await revisited.adjust("Mira", hp=10)
    await revisited.rest("short")
    form = await revisited.press(revisited.bob, revisited.card, "Treat everyone")
    assert form.captions == [
        "1d20: Mira's Medicine check for Bran (DC 10, +5)",
        "2d20: Medicine check for Mira (disadvantage, DC 10, +5)",
    ]
    await revisited.submit(revisited.bob, form, "5", "4 20")
    for face in ("10", "3"):
        form = await revisited.press(revisited.ann, revisited.card, "Roll")
        await revisited.submit(revisited.ann, form, face)
    assert revisited["Bran"].hp == 27 and "finished" in revisited.card_text
    assert "Check 10, passed (entered)" in revisited.card_text


async def test_rolls_of_one_kind_are_numbered(revisited):
    await revisited.house(dice="table")
    form = await revisited.do(revisited.ann, "damage", character="Bran", amount="1d6+1d6")
    assert list(form.fields) == ["1d6: Damage", "1d6: Damage, roll 2"]
    mistake = await revisited.submit(revisited.ann, form, "2", "99")
    assert "Damage, roll 2 (1d6): type one face" in mistake
    assert mistake.text.count("type one face") == 1


async def test_a_confirmation_is_kept_while_the_dice_are_entered(xceptional):
    await xceptional.house(dice="table")
    await xceptional.adjust("Bran", grace=0)
    await xceptional.rest()
    form = await xceptional.press(
        xceptional.gm, await xceptional.press(xceptional.gm, xceptional.card, "Finish"), "Confirm"
    )
    for _ in ("Healing", "Guided Recovery"):
        halfway = await xceptional.submit(xceptional.gm, form, "5 5")
        form = await xceptional.press(xceptional.gm, halfway, "Continue")
    assert "Bran dies" in await xceptional.submit(xceptional.gm, form, "5 5")


async def test_every_mistake_in_a_form_is_named_at_once(revisited):
    await revisited.house(dice="table")
    form = await revisited.do(revisited.ann, "damage", character="Bran", amount="2d6+1d4+1d8")
    mistakes = await revisited.refused(
        revisited.submit(revisited.ann, form, "7 1", "4", "nine"), "(2d6)", "(1d8)"
    )
    assert "1d4" not in mistakes


async def test_advantage_and_the_target_are_in_the_form(revisited):
    await revisited.house(dice="table")
    await revisited.adjust("Bran", hp=0)
    form = Seen(await revisited.ann.slash(revisited.channel, "fightforlife", roll="advantage"))
    assert form.captions == ["2d20: Death save for Bran (advantage, DC 10)"]
    await revisited.submit(revisited.ann, form, "3 10")
    assert (revisited["Bran"].successes, revisited["Bran"].failures) == (1, 0)


async def test_the_most_dice_that_an_amount_may_have_fit_the_form(revisited):
    await revisited.house(dice="table")
    form = await revisited.do(revisited.ann, "damage", character="Bran", amount="100d10-980")
    faces = ", ".join(["10"] * 100)
    assert form.form["components"][0]["component"]["max_length"] >= len(faces)
    await revisited.submit(revisited.ann, form, faces)
    assert revisited["Bran"].hp == 24


async def test_going_back_to_the_bots_dice(revisited):
    await revisited.house(dice="table")
    await revisited.house(dice="bot")
    await revisited.adjust("Bran", hp=0)
    seen = await revisited.do(revisited.ann, "fightforlife", [10])
    assert seen.lines[1] == "🎲 10 against DC 10" and seen.lines[3:] == [
        "Successes 1/3 · Failures 0/3"
    ]


async def test_long_names_fit_their_labels_and_are_still_told_apart(world):
    t = await world.server.table("revisited")
    await t.house(dice="table")
    await t.create(t.bob, "Mirabel Thistlewood of the Dales", *MIRA)
    for name in ("Hobgoblin standard-bearer 1", "Hobgoblin standard-bearer 2"):
        await t.create(t.gm, name, *BRAN, npc=True)
        await t.adjust(name, hp=5)
    await t.rest("long")
    form = await t.press(t.bob, t.card, "Treat everyone")
    for number, label, caption in zip("12", form.fields, form.captions, strict=True):
        assert label.startswith("1d20: Mirab") and "Hobgo" in label and label.endswith(number)
        assert "DC 10, +5" in caption and f"standard-bearer {number}" in caption


async def test_a_later_form_says_how_the_check_went(revisited):
    t = revisited
    await t.house(dice="table")
    await t.adjust("Bran", hp=0)
    halfway = await t.submit(t.bob, await t.do(t.bob, "heal", patient="Bran", method="check"), "15")
    assert "Mira's Medicine check for Bran: 20 against DC 10, passed" in halfway
    (caption,) = (await t.press(t.bob, halfway, "Continue")).captions
    assert "Last roll: 20 against DC 10, passed" in caption


async def test_a_later_form_says_how_a_test_went_at_night(xceptional):
    t = xceptional
    await t.house(dice="table")
    await t.adjust("Bran", grace=0)
    await t.rest()
    halfway = await t.submit(t.bob, await t.press(t.bob, t.card, "Treat everyone"), "5 5")
    assert "Mira's Healing for Bran: 5 and 5, failed" in halfway


@pytest.mark.parametrize(
    ("ruleset", "why"), [("revisited", "A maximum earns another die"), ("5e", "Still 5 HP short")]
)
async def test_a_later_form_says_why_there_is_another_hit_die(world, ruleset, why):
    t = await world.server.table(ruleset)
    await t.create(t.ann, "Bran", *BRAN[:4], "1")
    await t.adjust("Bran", hp=24)
    await t.rest("short")
    if ruleset == "revisited":
        await t.do(t.ann, "heal", patient="Bran", method="kit")
    await t.house(dice="table")
    if ruleset == "revisited":
        form = await t.press(t.ann, await t.press(t.ann, t.card, "Suggest"), "Accept")
    else:
        form = await t.press(t.ann, t.card, "Roll")
    halfway = await t.submit(t.ann, form, "10", *["1"] * (len(form.fields) - 1))
    assert "Hit Die for Bran: 10" in halfway and why in halfway
    assert why in (await t.press(t.ann, halfway, "Continue")).captions[0]


async def test_a_roll_whose_target_has_changed_says_why_it_is_asked_for_again(xceptional):
    t = xceptional
    await t.house(dice="table")
    await t.adjust("Bran", rage=1)
    form = await t.do(t.bob, "heal", patient="Bran")
    await t.adjust("Bran", rage=0)
    assert "changed since you rolled" in await t.submit(t.bob, form, "1 1")


def test_one_patients_roll_is_given_as_no_reason_for_anothers():
    made = UsedRoll(Throw(1, 20, "Medicine check", whose="Bran"), "20 against DC 10, passed")
    following = Throw(1, 20, "Medicine check", whose="Odo")
    form = real_dice.build_dice_form([following], DiceWanted(following, [made]))
    assert not form.fields[0].about
    assert list(form.lines) == [
        "🎲 Medicine check for Bran: 20 against DC 10, passed",
        "Next, 1d20: Medicine check for Odo",
        "Nothing counts until the last roll is entered.",
    ]
