"""A plan or a button does what it showed, or nothing. Mira passes a check on a 5."""

import pytest

from tests.rulesets.steps import (
    FAIL,
    PASS,
    accept_plan,
    add_fighter,
    confirm_finish,
    leave_out,
    lost_by_finish,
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


async def exhaust(table):
    await table.adjust("Mira", exhaustion=1)


async def knock_out(table):
    await table.adjust("Mira", [1], state="stable")


async def forbid(table):
    await table.order(table.bob, "Mira", Treating="not at all")


async def delete(table):
    await table.press(table.bob, await table.do(table.bob, "character delete"), "Confirm")


async def test_finish_has_the_planned_healer_check_only_those_who_accepted(table):
    await table.adjust("Odo", hp=14)
    await table.rest("short")
    await accept_plan(table, table.ann)
    assert "check, then about 1 die ✓" in table.card_text
    assert "Mira: press Accept" in table.card_text
    assert "leave Odo hurt" in await lost_by_finish(table)
    await on_card(table, table.gm, "Finish", 5, 3)
    assert "Mira's check 10, passed · Hit Die 3: +5" in table.card_text
    assert table.card_text.count("check") == 1
    assert (table["Bran"].hp, table["Odo"].hp) == (19, 14)


@pytest.mark.parametrize("change", [bench, knock_out, forbid, delete])
async def test_a_plan_whose_healer_is_lost_falls_through_and_nobody_stands_in(table, change):
    await table.rest("short")
    await accept_plan(table, table.ann)
    await change(table)
    await on_card(table, table.gm, "Finish")
    assert "Their plan fell through" in table.card_text and "check" not in table.card_text
    assert (table["Bran"].hp, len(table["Bran"].dice_left)) == (14, 5)


async def test_at_finish_a_plan_that_still_needs_a_kit_falls_through(table):
    await table.adjust("Mira", kits=3)
    await table.adjust("Bran", d10=2)
    await table.rest("long")
    await accept_plan(table, table.ann)
    assert "leave Bran hurt" in await lost_by_finish(table)
    await on_card(table, table.gm, "Finish")
    assert (table["Bran"].hp, table["Mira"].kits) == (17, 3)


@pytest.mark.parametrize("change", [bench, exhaust, knock_out, forbid, delete])
async def test_accept_after_the_medic_has_changed_shows_the_new_plan(table, change):
    await table.rest("short")
    plan = await table.refused(on_card(table, table.gm, "Suggest"), "check by Mira")
    await change(table)
    await table.refused(table.press(table.gm, plan, "Accept"), "has changed", "check by Odo")


@pytest.mark.parametrize("change", [bench, knock_out, forbid])
async def test_xceptional_accept_after_the_medic_has_changed(xceptional, change):
    table = xceptional
    await table.create(table.cy, "Odo", "2", "2", "2", "1", "")
    await table.adjust("Bran", grace=0)
    await table.rest()
    plan = await table.refused(on_card(table, table.gm, "Suggest"), "by Mira")
    if change is knock_out:
        await table.adjust("Mira", grace=0)
    elif change is forbid:
        await table.order(table.bob, "Mira", medic="nobody")
    else:
        await change(table)
    await table.refused(table.press(table.gm, plan, "Accept"), "has changed", "by Odo")


async def test_a_plan_is_not_played_on_after_someone_elses_check(table):
    await table.rest("long")
    plan = await on_card(table, table.ann, "Suggest")
    await table.do(table.cy, "heal", [1], patient="Bran", method="check")
    await table.refused(table.press(table.ann, plan, "Accept"), "has changed", "no more treatment")


async def test_an_accepted_plan_spends_no_dice_after_someone_elses_check(table):
    await table.rest("long")
    await accept_plan(table, table.ann)
    await table.do(table.cy, "heal", [1], patient="Bran", method="check")
    assert "Their plan fell through" in table.card_text and len(table["Bran"].dice_left) == 5


async def test_a_waiting_plan_is_dropped_when_its_wound_changes(table):
    await table.rest("long")
    await accept_plan(table, table.ann)
    assert "dice ✓" in table.card_text
    await table.do(table.bob, "heal", patient="Bran", amount=20)
    assert "Their plan fell through" in table.card_text and "✓" not in table.card_text
    await on_card(table, table.gm, "Finish")
    assert table["Bran"].hp == 14 + 3 + 20 and "check" not in table.card_text


async def test_a_healer_who_accepts_a_newer_plan_is_not_awaited_for_the_older(table):
    await table.rest("long")
    await accept_plan(table, table.ann)
    await table.adjust("Odo", medicine=9)
    await accept_plan(table, table.bob)
    assert "Their plan fell through" in table.card_text and "✓" not in table.card_text


@pytest.mark.parametrize("order", ["ann bob cy", "ann cy bob", "bob ann cy", "cy bob ann"])
async def test_three_players_accept_one_plan_in_any_order(table, order):
    await table.adjust("Odo", kits=1)
    await table.adjust("Bran", d10=2)
    await table.rest("long")
    plans = {name: await on_card(table, getattr(table, name), "Suggest") for name in order.split()}
    assert "kit from Odo, then Medicine check by Mira" in plans["ann"]
    healers_to_come = {"bob", "cy"}
    for name, plan in plans.items():
        roll = [5] if healers_to_come == {name} else []
        healers_to_come.discard(name)
        await table.press(getattr(table, name), plan, "Accept", roll)
    assert (table["Bran"].hp, table["Odo"].kits, table.state.rest) == (17 + 24, 0, None)


async def test_one_accept_plays_both_of_a_players_characters_and_nobody_elses(table):
    await add_fighter(table, table.bob, "Pip", hp=14)
    await table.rest("short")
    await accept_plan(table, table.bob, 5, 5, 3)
    assert (table["Bran"].hp, table["Pip"].hp) == (14, 19)


async def test_accept_does_not_reach_someone_who_was_hurt_after_the_plan_was_shown(table):
    await table.rest("short")
    plan = await on_card(table, table.bob, "Suggest")
    await table.do(table.cy, "damage", character="Odo", amount=20)
    await table.refused(table.press(table.bob, plan, "Accept"), "has changed", "Odo")


async def test_done_stops_an_accepted_plan_and_a_promised_check(table):
    await table.adjust("Odo", hp=14, kits=2, d10=2)
    await table.adjust("Bran", d10=2)
    await table.rest("long")
    await accept_plan(table, table.ann)
    await accept_plan(table, table.bob)
    assert "**Odo: press Accept" in table.card_text
    await table.do(table.cy, "heal", [5], patient="Odo", method="kit")
    await on_card(table, table.ann, "Done")
    await on_card(table, table.gm, "Finish")
    assert (table["Bran"].hp, table["Odo"].kits) == (17, 1)


async def test_a_plans_healer_is_waited_for_only_until_they_accept(table):
    await table.adjust("Bran", d10=2)
    await table.adjust("Odo", kits=1)
    await table.rest("long")
    await accept_plan(table, table.ann)
    assert "Mira and Odo: press Accept" in table.card_text
    assert "Odo's kit and Mira's check, then 2 dice ✓" in table.card_text
    await accept_plan(table, table.bob)
    assert "**Odo: press Accept" in table.card_text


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
    assert entered == 3 and "Hit Dice 1, 1, 1, 10" in table.card_text


@pytest.mark.parametrize(("order", "used"), [(None, True), ("not at all", False)])
async def test_a_plan_may_use_a_healer_unless_their_orders_say_none(revisited, order, used):
    await revisited.adjust("Bran", hp=14)
    if order:
        await revisited.order(revisited.bob, "Mira", Treating=order)
    await revisited.rest("long")
    assert ("Mira" in await on_card(revisited, revisited.gm, "Suggest")) == used
    assert ("Mira" in await revisited.do(revisited.ann, "odds")) == used


async def test_a_medic_who_is_left_out_is_in_no_plan_and_follows_no_orders(revisited):
    table = revisited
    await table.adjust("Bran", hp=14)
    await table.order(table.bob, "Mira", Treating="checks and kits")
    await table.order(table.ann, "Bran", Hit="until full")
    await leave_out(table, "Mira", kind="short")
    assert "Mira" not in await on_card(table, table.gm, "Suggest")
    assert "Use kits…" not in table.card_buttons
    await table.refused(table.do(table.bob, "heal", patient="Bran", method="kit"), "left out")
    await on_card(table, table.gm, "Finish", 1, 1)
    assert "Own check" in table.card_text and table["Mira"].kits == 10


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
    assert "Mira's" not in table.card_text and table["Bran"].unconscious


async def test_xceptional_an_old_button_does_not_spend_a_different_attempt(xceptional):
    table = xceptional
    await table.adjust("Bran", grace=0)
    await table.rest()
    choices = await on_card(table, table.bob, "Treat one")
    await table.do(table.bob, "heal", patient="Bran", amount=1)
    await table.refused(table.press(table.bob, choices, "Bran · Healing"), "have changed")
