"""Cards and sheets say only what is so."""

import re

import pytest

from tests.rulesets.steps import FAIL, PASS, accept_plan, add_fighter, leave_out, on_card


def story_of(table, name):
    """A character's line on the rest card, and the sum of the gains in the line under it."""
    lines = table.card_text.replace("−", "-").splitlines()
    at = next(n for n, line in enumerate(lines) if f"**{name}**" in line and "/" in line)
    return lines[at], sum(map(int, re.findall(r" ([+-]\d+)", lines[at + 1])))


async def test_a_summary_adds_up_with_magic_damage_and_the_left_out(revisited):
    table = revisited
    await add_fighter(table, table.cy, "Odo", hp=20)
    await table.adjust("Bran", hp=10)
    await leave_out(table, "Odo", kind="long")
    await table.do(table.bob, "heal", patient="Bran, Odo", amount=7)
    await table.do(table.gm, "damage", character="Bran, Odo", amount=2)
    await table.do(table.bob, "heal", [5], patient="Bran", method="both")
    await on_card(table, table.ann, "Roll until full")
    assert table.state.rest is None
    (bran, brans_gain), (odo, odos_gain) = story_of(table, "Bran"), story_of(table, "Odo")
    assert "10 → 44/44" in bran and brans_gain == 34
    assert "20 → 25/44" in odo and "left out" in odo and odos_gain == 5


async def test_xceptional_a_summary_adds_up(xceptional):
    table = xceptional
    await table.create(table.cy, "Odo", "3", "3", "3", "", "")
    await table.adjust("Bran", rage=1, grace=0)
    await leave_out(table, "Odo")
    await table.do(table.gm, "damage", character="Odo", amount=1, kind="rage")
    await table.do(table.bob, "heal", PASS, patient="Bran")
    await table.do(table.bob, "heal", patient="Bran", amount=1)
    await on_card(table, table.bob, "Treat everyone", *PASS)
    (bran, brans_gain), (odo, odos_gain) = story_of(table, "Bran"), story_of(table, "Odo")
    assert "Rage 1 → 2/3 · Grace 0 → 2/3" in bran and brans_gain == 3
    assert "Rage 3 → 2/3" in odo and odos_gain == -1


async def test_the_date_turns_at_midnight(revisited):
    await revisited.do(revisited.gm, "time advance", duration="23:00")
    await revisited.rest("short", hours=2)
    assert "Day 1, 23:00 → Day 2, 01:00" in revisited.card_text


async def test_a_sheet_counts_every_rest_taken_and_the_hours_passed(revisited):
    await revisited.rest("long", hours=8)
    for _ in range(4):
        await revisited.rest("short")
    await revisited.do(revisited.gm, "time advance", duration="2h")
    sheet = await revisited.do(revisited.ann, "character sheet")
    assert "Rests today: 4 short, 1 long" in sheet
    assert "Last rest: ended 2 hours ago" in sheet and "Last long rest: ended 6 hours ago" in sheet
    await revisited.do(revisited.gm, "time advance", duration="06:00")
    assert "Rests today: 0 short, 0 long" in await revisited.do(revisited.ann, "character sheet")


async def test_a_rest_that_restores_nothing_does_not_say_to_recharge(revisited):
    await revisited.adjust("Bran", hp=10, short_rests=3)
    await revisited.adjust("Mira", short_rests=3)
    await revisited.rest("short")
    assert revisited.card_lines[2:] == [
        "🩹 **Bran** ▰▰▱▱▱▱▱▱ 10/44 · d10 5/5",
        "Restores nothing: the limit is three rests a day",
        "💚 **Mira** ▰▰▰▰▰▰▰▰ 33/33 · d8 5/5 · Kits 10",
        "Restores nothing: the limit is three rests a day",
    ]


@pytest.mark.parametrize("by_plan", [False, True])
async def test_a_failed_check_says_what_it_cost_and_gets_no_tick(revisited, by_plan):
    table = revisited
    await add_fighter(table, table.cy, "Odo", hp=14)
    await table.adjust("Bran", hp=14)
    await table.adjust("Mira", kits=0)
    await table.rest("short")
    if by_plan:
        await accept_plan(table, table.ann)
    await on_card(table, table.bob, "Treat everyone", 2, 5)
    assert table.card_lines[2:4] == [
        "🩹 **Bran** ▰▰▰▱▱▱▱▱ 14/44 · d10 5/5 · "
        "The failed check means no Hit Die this rest. Magic still works",
        "Check 7, failed",
    ]


async def test_nobody_is_awaited_for_a_kit_that_the_party_does_not_have(revisited):
    await revisited.adjust("Mira", kits=0)
    await revisited.adjust("Bran", [4], d10=0, state="stable")
    await revisited.rest("short")
    assert revisited.state.rest is None


async def test_a_plan_that_magic_made_needless_is_not_said_to_fall_through(revisited):
    await add_fighter(revisited, revisited.cy, "Odo", hp=14)
    await revisited.adjust("Bran", hp=14)
    await revisited.rest("short")
    await accept_plan(revisited, revisited.ann)
    await revisited.do(revisited.bob, "heal", patient="Bran", amount=30)
    assert revisited.card_lines[3:-1] == [
        "💚 **Bran** ▰▰▰▰▰▰▰▰ 14 → 44/44 · d10 5/5",
        "Healing +30",
        "🩹 **Odo** ▰▰▰▱▱▱▱▱ 14/44 · kit and check, then about 1 die",
        "💚 **Mira** needs nothing",
    ]


async def test_xceptional_skip_claims_no_risk_for_someone_who_wakes_at_dawn(xceptional):
    table = xceptional
    await table.adjust("Bran", grace=0)
    await table.rest()
    await table.do(table.bob, "heal", PASS, patient="Bran")
    asked = await table.refused(table.do(table.gm, "time skip", days=1))
    assert asked.lines == [
        "Night's rest is still open",
        "Finish ends it, and then the clock moves.",
    ]


async def test_xceptional_the_card_promises_no_medic_once_none_is_left(xceptional):
    table = xceptional
    await table.adjust("Bran", grace=0)
    await table.rest()
    assert "Guided Recovery" in table.card_text
    await on_card(table, table.bob, "Treat everyone", *FAIL, *FAIL)
    assert "Bran: press Fight for Life" in table.card_text
    assert table.card_buttons == ["Fight for Life", "Done", "Finish", "More…"]


async def test_xceptional_every_list_of_buttons_fits_a_full_table(xceptional):
    table = xceptional
    for n in range(23):
        await table.create(table.cy, f"Guard {n}", "2", "2", "2", "", "")
    names = ", ".join(["Bran", *(f"Guard {n}" for n in range(23))])
    await table.do(table.gm, "damage", character=names, amount=3, kind="grace")
    await table.rest()
    assert len((await on_card(table, table.bob, "Treat one")).buttons) == 24
    assert len((await on_card(table, table.gm, "Fight for Life")).buttons) == 24
    assert "Guard 22" in await on_card(table, table.gm, "Suggest")
    assert "Guard 22" in await on_card(table, table.gm, "Finish")


async def test_every_list_of_buttons_fits_a_full_table(revisited):
    table = revisited
    for n in range(23):
        await table.create(table.cy, f"Guard {n}", "30", "2d8", "0", "0", "")
    await table.do(table.gm, "damage", character="party", amount=20)
    await table.rest("long")
    for label in ("Use kits", "Treat one"):
        assert len((await on_card(table, table.bob, label)).buttons) == 25
    for label in ("Treat everyone", "Roll until full", "Done"):
        assert len((await on_card(table, table.gm, label)).buttons) == 25
    assert "Guard 22" in await on_card(table, table.gm, "Suggest")
