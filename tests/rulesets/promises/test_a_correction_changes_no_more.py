"""A correction changes what was meant, and no more."""

import pytest
from msgspec.structs import replace

from tests.rulesets.steps import FAIL, accept_plan, details, on_card


@pytest.mark.parametrize(
    ("hp", "change", "after"), [(34, "-10", (34, 34)), (40, "-10", (34, 34)), (20, "+6", (20, 50))]
)
async def test_a_new_max_hp_only_caps_hp(revisited, hp, change, after):
    await revisited.adjust("Bran", hp=hp, max_hp=change)
    assert (revisited["Bran"].hp, revisited["Bran"].max_hp) == after


@pytest.mark.parametrize(
    ("grace", "change", "after"), [(2, "-1", (2, 2)), (2, "+1", (2, 4)), (1, "-2", (1, 1))]
)
async def test_a_new_full_score_only_caps_the_score(xceptional, grace, change, after):
    await xceptional.adjust("Bran", grace=grace, max_grace=change)
    assert (xceptional["Bran"].scores[2], xceptional["Bran"].full[2]) == after


@pytest.mark.parametrize(
    ("field", "typed", "stored"),
    [
        ("short_rests", "+1", 2), ("long_rested", "yes", True), ("awake", "+2", 300),
        ("since_long_rest", "40", 2400),
    ],
)  # fmt: skip
async def test_a_count_of_rests_or_hours_changes_alone(revisited, field, typed, stored):
    await revisited.rest("short")
    await revisited.do(revisited.gm, "time advance", duration="3h")
    before = revisited["Bran"]
    await revisited.adjust("Bran", **{field: typed})
    assert revisited["Bran"] == replace(before, **{field: stored})


@pytest.mark.parametrize(
    ("field", "typed", "stored"),
    [
        ("attempts", "-1", 0), ("tried_unconscious", "yes", True), ("woke_today", "yes", True),
        ("healing", "3", 3), ("survival", "-2", 0),
    ],
)  # fmt: skip
async def test_xceptional_a_rank_or_an_attempt_changes_alone(xceptional, field, typed, stored):
    await xceptional.adjust("Bran", rage=1)
    await xceptional.do(xceptional.bob, "heal", FAIL, patient="Bran")
    before = xceptional["Bran"]
    await xceptional.adjust("Bran", **{field: typed})
    assert xceptional["Bran"] == replace(before, **{field: stored})


async def test_a_correction_in_a_rest_keeps_the_treatment_and_the_dice_spent(revisited):
    table = revisited
    await table.adjust("Bran", hp=1, d10=3)
    await table.rest("long")
    await table.do(table.bob, "heal", [5], patient="Bran", method="both")
    await table.press(table.ann, await on_card(table, table.ann, "Hit Dice"), "One d10")
    await table.adjust("Bran", max_hp=50, hit_dice="6d10")
    assert "3 dice at maximum" in table.card_text
    await on_card(table, table.gm, "Finish")
    assert (table["Bran"].hp, len(table["Bran"].dice_left)) == (16, 5)


@pytest.mark.real_bot
async def test_a_rename_keeps_an_accepted_plan(revisited):
    table = revisited
    await table.adjust("Bran", hp=14)
    await table.adjust("Mira", kits=0)
    await table.rest("short")
    await accept_plan(table, table.ann)
    await table.do(table.gm, "adjust", character="Mira", field="name", value="Myra")
    await on_card(table, table.gm, "Finish", 5, 3)
    assert "Myra's check 10, passed" in await details(table) and table["Bran"].hp == 19


async def test_xceptional_a_revival_in_the_night_does_not_owe_the_fight_twice(xceptional):
    table = xceptional
    await table.adjust("Bran", grace=0)
    await table.adjust("Mira", grace=1, attempts=2)  # her own roll keeps the night open
    await table.rest()
    await on_card(table, table.bob, "Treat everyone", *FAIL * 3)
    assert "Fight for Life" in table.card_buttons
    await on_card(table, table.ann, "Fight for Life", *FAIL)
    await table.adjust("Bran", state="alive")
    assert "Fight for Life" not in table.card_buttons
    await on_card(table, table.ann, "Natural Recovery", *FAIL)
    await on_card(table, table.gm, "Finish", *FAIL)
    assert table["Bran"].unconscious
