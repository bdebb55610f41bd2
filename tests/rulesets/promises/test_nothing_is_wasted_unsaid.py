"""Advice and warnings count Hit Dice, kits and attempts, as well as HP."""

import re

import pytest

from tests.rulesets.steps import FAIL, accept_plan, add_fighter, details, lost_by_finish, on_card


@pytest.fixture
async def at_22_of_49(revisited):
    """After natural healing, with dice to spare and a medic at +7."""
    await revisited.adjust("Bran", max_hp=49, hit_dice="8d10", hp=19)
    await revisited.adjust("Mira", medicine=7)
    await revisited.rest("long")
    return revisited


async def test_rolling_before_a_free_check_says_how_many_dice_it_would_save(at_22_of_49):
    table = at_22_of_49
    asked = await table.refused(on_card(table, table.ann, "Roll until full"), "by Mira is free")
    assert re.search(r"0\.\d dice saved", asked.text)
    assert asked.buttons == ["Go ahead", "Cancel"]


async def test_whoever_plays_the_medic_too_can_have_that_check_at_once(at_22_of_49):
    table = at_22_of_49
    asked = await table.press(table.gm, await on_card(table, table.gm, "Roll until full"), "Bran")
    assert "Mira's check 10, passed" in await table.press(table.gm, asked, "Check first", [3])


async def test_treatments_that_all_reach_full_differ_in_the_dice_they_show(at_22_of_49):
    buttons = (await at_22_of_49.do(at_22_of_49.bob, "heal", patient="Bran")).buttons
    check, kit, both = (float(re.search(r"([\d.]+) dice", label)[1]) for label in buttons[:3])
    assert check > kit > both


async def test_roll_until_full_stops_1_hp_short_says_so_and_is_not_waited_for(revisited):
    await add_fighter(revisited, revisited.cy, "Odo", hp=14)
    await revisited.adjust("Bran", hp=30)
    await revisited.rest("long")
    await on_card(revisited, revisited.bob, "Treat everyone", 1, 1)
    await on_card(revisited, revisited.ann, "Roll", 8)
    assert (revisited["Bran"].hp, len(revisited["Bran"].dice_left)) == (43, 4)
    assert "1 HP short" in revisited.card_text and "Odo: press Accept" in revisited.card_text


@pytest.mark.parametrize(("kind", "hp"), [("short", 43), ("long", 40)])
async def test_orders_spend_nothing_on_1_hp(revisited, kind, hp):
    await add_fighter(revisited, revisited.cy, "Odo", hp=14)
    await revisited.adjust("Bran", hp=hp)
    await revisited.order(revisited.ann, "Bran", healing="at Finish")
    await revisited.order(revisited.bob, "Mira", Treating="checks and kits")
    await revisited.rest(kind)
    await on_card(revisited, revisited.gm, "Finish")
    bran = revisited["Bran"]
    assert (bran.hp, len(bran.dice_left), revisited["Mira"].kits) == (43, 5, 10)


async def test_a_kit_for_1_hp_is_queried(revisited):
    await add_fighter(revisited, revisited.cy, "Odo", hp=14)
    await revisited.adjust("Bran", hp=43)
    await revisited.rest("short")
    kit = revisited.do(revisited.bob, "heal", patient="Bran", method="kit")
    await revisited.refused(kit, "only 1 HP short")


@pytest.fixture(params=["short", "long"])
async def kit_on_bran(revisited, request):
    await add_fighter(revisited, revisited.ann, "Pip", hp=14)
    await revisited.adjust("Bran", hp=14)
    await revisited.rest(request.param)
    await revisited.do(revisited.bob, "heal", patient="Bran", method="kit")
    return revisited


async def test_done_warns_of_a_kit_is_for_one_character_and_can_be_taken_back(kit_on_bran):
    table = kit_on_bran
    who = await on_card(table, table.ann, "Done")
    asked = await table.refused(table.press(table.ann, who, "Bran"), "kit", "wasted")
    await table.press(table.ann, asked, "Go ahead")
    assert table.card_text.count(", then ") == table.card_text.count("✅") == 1
    await table.press(table.ann, await on_card(table, table.ann, "Done"), "Bran carries on")
    assert "✅" not in table.card_text


async def test_what_finish_would_waste_is_asked_at_its_press(kit_on_bran):
    table = kit_on_bran
    assert "waste the kit used on Bran, and leave Pip hurt" in await lost_by_finish(table)
    await on_card(table, table.gm, "Finish")
    assert table.state.rest is None and "Kit wasted" in table.card_text


async def test_finish_warns_of_an_absent_player_unless_they_left_orders(revisited):
    await revisited.adjust("Bran", max_hp=42, hp=12)
    await revisited.rest("long")
    assert "Finish now would leave Bran hurt, with Hit Dice unspent" in await lost_by_finish(
        revisited
    )
    await revisited.order(revisited.ann, "Bran", healing="at Finish")
    revisited.world.dice.unload()
    await revisited.press(revisited.gm, revisited.card, "Finish", heed=True)
    assert revisited.state.rest is None


async def test_orders_that_no_treatment_would_reach_do_not_silence_that_warning(revisited):
    await revisited.adjust("Bran", [4], state="stable")
    await revisited.order(revisited.ann, "Bran", healing="at Finish")
    await revisited.order(revisited.bob, "Mira", Treating="nobody else")
    await revisited.rest("short")
    assert "Finish now would leave Bran hurt" in await lost_by_finish(revisited)
    await revisited.order(revisited.bob, "Mira", Treating="checks and kits")
    revisited.world.dice.unload()
    await revisited.press(revisited.gm, revisited.card, "Finish", heed=True)
    assert revisited.state.rest is None


async def test_a_poor_healer_is_told_of_everyone_who_would_lose_their_check(revisited):
    await add_fighter(revisited, revisited.cy, "Odo", hp=14)
    await add_fighter(revisited, revisited.dee, "Pip", hp=14)
    await revisited.adjust("Bran", hp=14)
    await revisited.rest("short")
    await revisited.refused(
        on_card(revisited, revisited.ann, "Treat everyone"),
        "Bran, Odo and Pip", "no kit can follow", "Bran: 55%", "Mira: 80%",
    )  # fmt: skip


@pytest.mark.real_bot
async def test_xceptional_a_poor_medic_is_told_the_same_and_can_swap_to_their_better(xceptional):
    table = xceptional
    await table.create(table.bob, "Odo", "2", "2", "2", "", "")
    await table.adjust("Odo", rage=1)
    await table.adjust("Bran", grace=1)
    await table.rest()
    who = await on_card(table, table.bob, "Treat everyone")
    asked = await table.refused(table.press(table.bob, who, "Odo"), "Bran and Odo", "Mira: 64%")
    await table.press(table.bob, asked, "Let Mira do it", FAIL * 6)
    assert (await details(table)).text.count("Guided Recovery by Mira") == 2


async def test_suggest_shows_what_kits_add_offers_none_and_draws_on_whoever_has_most(revisited):
    table = revisited
    for name in ("Odo", "Pip", "Rook"):
        await add_fighter(table, table.cy, name, hp=5)
    await table.adjust("Bran", hp=5, kits=5)
    await table.adjust("Mira", kits=3)
    await table.rest("short")
    plan = await table.refused(on_card(table, table.gm, "Suggest"), "4 kit uses", "kits are worth")
    assert [plan.text.count(kit) for kit in ("own kit", "from Bran", "from Mira")] == [1, 2, 1]
    assert plan.text.count("(the kit: +3.6 HP)") == 4
    await table.insist(table.gm, table.press(table.gm, plan, "Without kits"), [1] * 4)
    assert (table["Bran"].kits, table["Mira"].kits) == (5, 3)


async def test_a_check_that_could_do_nothing_is_kept_for_the_kit_that_may_wake_them(revisited):
    table = revisited
    await add_fighter(table, table.cy, "Odo", hp=14)
    await table.adjust("Bran", [4], d10=0, state="stable")
    await table.rest("short")
    await on_card(table, table.bob, "Treat everyone", 5)
    assert table.card_buttons[0] == "Accept" and "stable · kit and check" in table.card_text
    await table.refused(table.do(table.bob, "heal", patient="Bran", method="check"), "method both")
    await table.do(table.bob, "heal", [5], patient="Bran", method="both")
    assert table["Bran"].hp == 1


async def test_a_plan_takes_the_free_half_before_any_die(revisited):
    await revisited.house(half="max-hp")
    await revisited.adjust("Mira", kits=0)
    await revisited.adjust("Bran", hp=20)
    await revisited.rest("long")
    await revisited.insist(revisited.gm, accept_plan(revisited, revisited.gm), [5])
    assert (revisited["Bran"].hp, len(revisited["Bran"].dice_left)) == (44, 5)
