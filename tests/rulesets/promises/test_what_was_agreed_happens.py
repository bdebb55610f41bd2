"""A plan or a button does what it showed, or nothing. Mira passes a check on a 5."""

import pytest

from tests.rulesets.steps import (
    FAIL,
    PASS,
    add_fighter,
    confirm_finish,
    leave_out,
    on_card,
)


@pytest.fixture
async def table(revisited):
    """Bran is hurt, nobody has kits, and Cy's Odo is a second medic who passes on a 7."""
    await add_fighter(revisited, revisited.cy, "Odo", medicine=3)
    await revisited.adjust("Bran", hp=14)
    await revisited.adjust("Mira", kits=0)
    return revisited


async def bench(table):
    await table.do(table.bob, "character away")


async def knock_out(table):
    await table.adjust("Mira", [1], state="stable")


async def forbid(table):
    await table.order(table.bob, "Mira", medic="nobody")


@pytest.mark.parametrize("change", [bench, knock_out, forbid])
async def test_xceptional_accept_after_the_medic_has_changed(xceptional, change):
    table = xceptional
    await table.create(table.cy, "Odo", "2", "2", "2", "1", "")
    await table.adjust("Bran", grace=0)
    await table.rest()
    plan = await table.refused(on_card(table, table.gm, "Suggest"), "by Mira")
    if change is knock_out:
        await table.adjust("Mira", grace=0)
    else:
        await change(table)
    await table.refused(table.press(table.gm, plan, "Accept"), "has changed", "by Odo")


async def test_an_old_first_aid_button_is_never_a_rests_treatment(revisited):
    await revisited.adjust("Bran", hp=0)
    first_aid = await revisited.do(revisited.bob, "heal", patient="Bran")
    await revisited.adjust("Bran", [4], state="stable")
    await revisited.rest("short")
    await revisited.refused(revisited.press(revisited.bob, first_aid, "Kit ·"), "nothing was spent")


async def test_an_old_treatment_button_is_never_first_aid(revisited):
    await revisited.adjust("Bran", hp=14)
    await revisited.adjust("Mira", hp=14)
    await revisited.rest("short")
    treatment = await revisited.do(revisited.bob, "heal", patient="Bran")
    await revisited.do(revisited.ann, "damage", character="Bran", amount=14)
    await revisited.refused(revisited.press(revisited.bob, treatment, "Kit ·"), "nothing was spent")


async def test_first_aid_outlasts_a_request_that_is_denied(revisited):
    await revisited.adjust("Bran", hp=0)
    await revisited.do(revisited.bob, "rest", kind="short")
    first_aid = await revisited.do(revisited.bob, "heal", patient="Bran")
    await on_card(revisited, revisited.gm, "Deny")
    await revisited.press(revisited.bob, first_aid, "Kit ·", [2])
    assert revisited["Bran"].stable


async def test_faces_that_were_entered_stand_when_the_bot_takes_over_the_dice(table):
    await table.rest("long")
    await on_card(table, table.bob, "Treat everyone", 1)
    await table.house(dice="table")
    asked = await on_card(table, table.ann, "Roll until full")
    entered = len(asked.form["components"])
    more = await table.submit(table.ann, asked, *["1"] * entered)
    await table.house(dice="bot")
    last = await table.press(table.ann, more, "Continue")
    await table.submit(table.ann, last, "10", *["10"] * (len(last.form["components"]) - 1))
    assert entered == 3 and table["Bran"].hp == 17 + 3 + 3 + 3 + 12 + 6


@pytest.mark.parametrize(("order", "used"), [(None, True), ("nobody else", False)])
async def test_a_plan_may_use_a_healer_unless_their_orders_say_none(revisited, order, used):
    await revisited.adjust("Bran", hp=14)
    if order:
        await revisited.order(revisited.bob, "Mira", Treating=order)
    await revisited.rest("long")
    plan = await on_card(revisited, revisited.gm, "Suggest")
    odds = await revisited.do(revisited.ann, "odds")
    assert ("check by Mira" in plan, "Mira's check" in odds) == (used, used)
    why_not = "Mira would check better, but for orders to treat nobody else"
    assert (why_not in plan, why_not in odds) == (not used, not used)


async def test_a_medic_who_is_left_out_is_in_no_plan_and_follows_no_orders(revisited):
    table = revisited
    await table.adjust("Bran", hp=14)
    await table.order(table.bob, "Mira", Treating="checks and kits")
    await table.order(table.ann, "Bran", healing="my part")
    await leave_out(table, "Mira", kind="short")
    plan = await on_card(table, table.gm, "Suggest")
    assert "**Bran**: own Medicine check" in plan and "Mira" not in plan
    assert table.card_buttons == ["Finish", "Accept", "Update HP", "More…"]
    await table.refused(table.do(table.bob, "heal", patient="Bran", method="kit"), "left out")
    await on_card(table, table.gm, "Finish", 1, 1)
    assert "Check 1, failed" in table.card_text and table["Mira"].kits == 10


@pytest.mark.parametrize("how", ["left out", "by orders"])
async def test_xceptional_finish_uses_no_medic_who_is_ruled_out(xceptional, how):
    table = xceptional
    await table.adjust("Bran", grace=0)
    if how == "left out":
        await leave_out(table, "Mira")
        await table.refused(table.do(table.bob, "heal", patient="Bran"), "left out")
    else:
        await table.order(table.bob, "Mira", medic="nobody")
        await table.rest()
    await confirm_finish(table, *PASS, *FAIL)
    story = "Fight for Life 6×6 = 0 against Target 6, passed · Natural 5×5 ✗"
    assert story in table.card_lines and table["Bran"].unconscious


async def test_xceptional_an_old_button_does_not_spend_a_different_attempt(xceptional):
    table = xceptional
    await table.adjust("Bran", grace=0)
    await table.rest()
    choices = await on_card(table, table.bob, "Treat one")
    await table.do(table.bob, "heal", patient="Bran", amount=1)
    await table.refused(table.press(table.bob, choices, "Bran · Healing"), "have changed")
