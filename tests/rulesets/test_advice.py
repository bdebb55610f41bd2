"""Suggest, and the words before costly mistakes, as players see them."""

import pytest

from tests.rulesets.steps import accept_plan, logged
from tests.support.parties import FIFTH, XCEPTIONAL, party
from tests.support.table import BRAN


@pytest.mark.real_bot
async def test_choices_show_their_worth_and_results_their_chance(revisited):
    await revisited.adjust("Bran", hp=1, d10=1)
    await revisited.rest("short")
    asked = await revisited.do(revisited.bob, "heal", patient="Bran")
    assert asked.buttons == [
        "Kit and check 80% · +8.8 HP, 1 die",
        "Check 80% · +6 HP, 0.8 dice",
        "Kit · +7.5 HP, 1 die",
        "Magic…",
        "Potion",
    ]
    await revisited.press(revisited.bob, asked, "Kit and check", [5])
    assert "80% to pass" in await logged(revisited)
    assert (
        "One d10 with advantage · +9.2 HP"
        in (await revisited.press(revisited.ann, revisited.card, "Hit Dice")).buttons
    )


@pytest.mark.real_bot
async def test_xceptional_suggestion_is_accepted_for_ones_own_medics(xceptional):
    await xceptional.adjust("Bran", grace=0)
    await xceptional.rest()
    assert (
        await xceptional.refused(
            xceptional.press(xceptional.ann, xceptional.card, "Suggest"), "Death tonight 36% → 11%"
        )
    ).buttons == []
    await xceptional.press(
        xceptional.bob,
        await xceptional.press(xceptional.bob, xceptional.card, "Suggest"),
        "Accept",
        [5, 5, 6, 6],
    )
    assert "Guided Recovery by Mira: passed" in await logged(xceptional)


async def test_the_last_kit_goes_where_it_adds_most_and_a_gm_accepts_for_all(revisited):
    await revisited.create(revisited.cy, "Odo", *BRAN)
    await revisited.adjust("Mira", kits=1, hp=32)
    await revisited.adjust("Bran", hp=38)
    await revisited.adjust("Odo", hp=5)
    await revisited.rest("short")
    plan = await revisited.refused(
        revisited.press(revisited.gm, revisited.card, "Suggest"), "1 kit use"
    )
    assert "**Bran**: Medicine check by Mira" in plan and plan.in_bold == ["Bran", "Odo"]
    assert "**Odo**: kit from Mira, then Medicine check by Mira" in plan
    accept = revisited.press(revisited.gm, plan, "Accept")
    await revisited.insist(revisited.gm, accept, [5, 5, 4, 2, 3])
    assert [revisited[name].hp for name in ("Bran", "Mira", "Odo")] == [
        44,
        32,
        10,
    ] and not revisited.state.rest


async def test_a_players_accept_spends_only_what_is_theirs(revisited):
    await revisited.adjust("Bran", hp=5)
    await revisited.rest("short")
    await revisited.press(
        revisited.ann, await revisited.press(revisited.ann, revisited.card, "Suggest"), "Accept"
    )
    assert (revisited["Bran"].hp, revisited["Mira"].kits) == (5, 10)
    await revisited.press(
        revisited.bob,
        await revisited.press(revisited.bob, revisited.card, "Suggest"),
        "Accept",
        [5, 1, 2],
    )
    assert (revisited["Bran"].hp, revisited["Mira"].kits, revisited.state.rest) == (9, 9, None)


async def test_a_medics_accept_leaves_the_patients_dice_to_the_patient(revisited):
    await revisited.adjust("Bran", hp=5)
    await revisited.rest("short")
    await revisited.press(
        revisited.bob,
        await revisited.press(revisited.bob, revisited.card, "Suggest"),
        "Accept",
        [5],
    )
    assert revisited["Bran"].hp == 5 and "Bran: press Accept" in revisited.card_text


async def test_only_a_last_attempt_warns_of_a_clearly_better_healer(xceptional):
    await xceptional.adjust("Bran", rage=1, precognition=1)
    await xceptional.do(xceptional.ann, "heal", [5, 5], patient="Bran")
    warned = await xceptional.refused(
        xceptional.do(xceptional.ann, "heal", patient="Bran"), "Bran: 17%", "Mira: 44%"
    )
    assert "fails to heal" in await xceptional.press(xceptional.ann, warned, "Go ahead", [1])


async def test_an_option_that_another_beats_outright_offers_the_better_one(revisited):
    await revisited.adjust("Mira", hp=5)
    await revisited.rest("short")
    warned = await revisited.refused(
        revisited.do(revisited.bob, "heal", patient="Mira", method="both"),
        "your own check adds nothing",
    )
    await revisited.press(revisited.bob, warned, "Kit alone")
    assert revisited["Mira"].kits == 9


async def test_spending_dice_before_a_free_check_warns_only_if_it_costs_hp(revisited):
    await revisited.adjust("Bran", hp=1, d10=2)
    await revisited.adjust("Mira", hp=28)
    await revisited.rest("long")
    await revisited.press(revisited.bob, revisited.card, "Roll until full", [8])
    assert revisited["Mira"].hp == 33
    await revisited.insist(
        revisited.ann, revisited.press(revisited.ann, revisited.card, "Roll until full"), [1, 1]
    )
    assert revisited["Bran"].hp == 10


async def test_a_kit_does_not_hide_the_free_check_that_would_make_every_die_its_maximum(revisited):
    await revisited.adjust("Bran", hp=1, d10=2)
    await revisited.rest("long")
    await revisited.do(revisited.bob, "heal", patient="Bran", method="kit")
    # Two d10: 80% of the step from 7.15 each, with advantage, to 10.
    await revisited.refused(
        revisited.press(revisited.ann, revisited.card, "Roll until full"),
        "by Mira is free",
        "+4.6 HP",
    )


async def test_the_card_says_when_the_medic_is_better_checked_by_someone_else(revisited):
    t = revisited
    await t.adjust("Mira", hp=5, kits=0)
    assert "Mira: press Accept" in await t.rest("short")  # 64% at disadvantage, against 55%
    await t.adjust("Mira", medicine=3)
    await t.adjust("Bran", medicine=2)
    assert "**Bran: press Accept**, to check Mira" in t.card_text
    await t.refused(t.press(t.bob, t.card, "Treat everyone"), "Mira: 49%", "Bran: 65%")


async def test_the_card_names_the_best_healer_for_as_long_as_a_check_is_wanted(revisited):
    t = revisited
    await t.adjust("Bran", hp=19)
    assert "Mira: press Accept" in await t.rest("long")
    await t.adjust("Bran", medicine=5)
    assert "Mira: press Accept" in t.card_text  # as good, and with no disadvantage
    await t.adjust("Bran", medicine=0)
    await t.order(t.bob, "Mira", Treating="nobody else")
    assert "Bran: press Accept" in t.card_text
    await t.order(t.bob, "Mira", Treating="ask me")
    assert "Mira: press Accept" in t.card_text
    await t.press(t.bob, t.card, "Treat everyone", [9])
    assert "Mira: press" not in t.card_text


async def test_a_nights_card_names_the_best_medic_for_as_long_as_one_is_wanted(xceptional):
    t = xceptional
    await t.adjust("Bran", grace=2)
    assert "Mira: press Accept" in await t.rest()
    await t.press(t.bob, t.card, "Accept", [5, 5] * 3)
    assert "Mira: press" not in t.card_text and "Bran: press Accept" in t.card_text


@pytest.mark.parametrize("ruleset", ["revisited", "xceptional"])
async def test_treat_one_asks_a_player_with_two_characters_which_is_the_healer(world, ruleset):
    t = await party(world, ruleset)
    await t.create(t.ann, "Pip", *(FIFTH if ruleset == "revisited" else XCEPTIONAL)["Mira"])
    await t.adjust("Odo", **({"hp": 5} if ruleset == "revisited" else {"grace": 2}))
    await t.rest("long" if ruleset == "revisited" else None)
    asked = await t.press(t.ann, t.card, "Treat one")
    assert "Who is the healer?" in asked
    assert "does Pip" in await t.press(t.ann, asked, "Pip")


async def test_a_night_with_someone_unconscious_and_no_medic_says_so_on_the_request(xceptional):
    await xceptional.adjust("Bran", grace=0)
    assert "no medic" not in await xceptional.do(xceptional.ann, "rest")
    await xceptional.adjust("Mira", grace=0)
    assert "no medic is conscious" in xceptional.card_text
    assert "in progress" in await xceptional.press(xceptional.gm, xceptional.card, "Approve")


async def test_accepting_never_spends_a_kit_that_the_plan_did_not_show(revisited):
    await revisited.create(revisited.cy, "Odo", *BRAN)
    await revisited.order(revisited.cy, "Odo", healing="at Finish")
    await revisited.adjust("Bran", kits=2)
    await revisited.adjust("Odo", hp=40)
    await revisited.rest("short")
    old = await revisited.refused(
        revisited.press(revisited.bob, revisited.card, "Suggest"), ": Medicine check by Mira"
    )
    await revisited.adjust("Odo", hp=5)
    await revisited.refused(
        revisited.press(revisited.bob, old, "Accept"), "more than the card showed", "1 kit use"
    )
    await revisited.refused(accept_plan(revisited, revisited.ann), "nothing more")
    await revisited.press(revisited.gm, revisited.card, "Finish", [1])  # Mira's free check
    assert (revisited["Bran"].kits, revisited["Mira"].kits) == (2, 10)


async def test_a_kit_that_would_add_nothing_is_queried_and_a_worthless_check_is_not(revisited):
    await revisited.adjust("Bran", hp=39)
    await revisited.rest("long")
    await revisited.refused(
        revisited.do(revisited.bob, "heal", patient="Bran", method="kit"), "add nothing"
    )
    assert not (
        await revisited.do(revisited.ann, "heal", [1, 1], patient="Bran", method="check")
    ).private
