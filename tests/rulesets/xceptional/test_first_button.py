"""The night's card holds the plan, and its first button plays the presser's part.

Mira heals at target 6, or 3 on the unconscious. Odo is unskilled: 1, or 0 on the unconscious.
"""

import pytest

from tests.rulesets.steps import FAIL, PASS, confirm_finish, on_card
from tools import rest_plans


async def first_button(t, who, *roll):
    return await on_card(t, who, t.card_buttons[0], *roll)


@pytest.fixture
async def t(xceptional):
    await xceptional.create(xceptional.cy, "Odo", "2", "2", "2", "", "")
    return xceptional


@pytest.fixture
async def mira_down(t):
    for name in ("Bran", "Mira"):
        await t.adjust(name, grace=0)
    return t


# The day's Healing


async def test_one_command_tries_every_attempt_on_everyone_who_needs_it(t):
    await t.adjust("Bran", rage=1)
    await t.adjust("Odo", grace=1)
    seen = await t.do(t.bob, "heal", FAIL + PASS + PASS, patient="party")
    assert "25 against Target 6, failed · Mira's Healing 6×6 = 0 against Target 3, passed" in seen
    assert (t["Bran"].scores, t["Bran"].attempts) == ((2, 2, 3), 2)
    assert (t["Odo"].hits, t["Odo"].attempts) == (0, 1) and seen.in_bold == ["Bran", "Odo"]
    await t.refused(t.do(t.bob, "heal", patient="party"), "None of them", "/rest")


async def test_one_test_offers_the_rest_of_the_days_healing(t):
    await t.adjust("Bran", rage=2)
    seen = await t.do(t.bob, "heal", FAIL, patient="Bran")
    await t.press(t.bob, seen, "Treat everyone", PASS)
    assert not t["Bran"].hits


async def test_a_medic_mends_their_own_precognition_before_anyone_else(t):
    await t.adjust("Bran", grace=0)
    await t.adjust("Mira", precognition=2)
    seen = await t.do(t.bob, "heal", PASS + FAIL, patient="party")
    assert "Own Healing 6×6 = 0 against Target 4" in seen and "25 against Target 3" in seen


async def test_a_gm_who_names_no_healer_gets_the_best_even_one_just_woken(mira_down):
    seen = await mira_down.do(mira_down.gm, "heal", PASS + FAIL, patient="party")
    assert "Odo's Healing 6×6 = 0 against Target 0" in seen and "Mira's Healing 5×5" in seen


async def test_a_poor_medic_is_asked_before_using_up_everyones_attempts(t):
    await t.adjust("Bran", rage=1)
    await t.refused(t.do(t.cy, "heal", patient="party"), "better medic", "Mira: 64%")


async def test_heal_with_no_method_takes_the_plans_next_test(t):
    await t.adjust("Bran", rage=1)
    await t.rest()
    for test in ("First attempt", "Second attempt", "Guided Recovery"):
        assert test in await t.do(t.bob, "heal", FAIL, patient="Bran")


async def test_heal_with_no_method_asks_to_wake_the_better_medic_first(mira_down):
    t = mira_down
    asked = await t.refused(t.do(t.cy, "heal", patient="Bran"), "Try to wake Mira first?")
    await t.press(t.cy, asked, "Heal Mira", PASS)
    assert t["Mira"].conscious and not t["Bran"].tried_unconscious


# The night


@pytest.mark.real_bot
async def test_nobody_is_told_to_fight_while_the_best_medic_may_yet_wake(mira_down):
    t = mira_down
    approved = await t.rest()
    assert "Odo: press Accept" in t.card_text and "Fight for Life" not in t.card_text
    assert "Fight for Life" not in t.card_buttons
    assert t.cy.mention in approved.pings[0] and t.ann.mention not in approved.pings[0]
    await t.refused(first_button(t, t.ann), "waiting for Odo")
    await first_button(t, t.cy, *PASS)
    assert "Mira: press Accept" in t.card_text and "Fight for Life" not in t.card_text
    await first_button(t, t.bob, *FAIL, *FAIL, *PASS)
    assert "Bran: press Fight for Life" in t.card_text and "36% to die" in t.card_text
    await first_button(t, t.ann, *PASS, *PASS)
    assert t.state.rest is None and t["Bran"].conscious


async def test_odds_say_who_must_be_woken_first(mira_down):
    # With only Odo, both tests fail 25 times in 36, and the fight 13 times: 17%.
    seen = await mira_down.do(mira_down.ann, "odds")
    assert seen.lines[1] == "**Best tended:** 15% to die tonight. Untended, 36%."
    assert "Odo first trying to wake Mira" in seen and "31% to pass" in seen
    assert "If that fails, it is 17%" in seen


async def test_accept_never_rolls_a_fight(t):
    await t.adjust("Bran", grace=0)
    await t.adjust("Odo", grace=1, attempts=2)
    await t.rest()
    await first_button(t, t.bob, *FAIL * 3)
    asked = await t.refused(on_card(t, t.ann, "Accept"), "Bran: 36% to die")
    await t.press(t.ann, asked, "Fight for Life", FAIL)
    assert t["Bran"].dead and t.state.in_rest


async def test_a_patient_who_presses_first_needs_no_second_press(t):
    await t.adjust("Bran", rage=1)
    await t.rest()
    await first_button(t, t.ann)
    await first_button(t, t.bob, *FAIL * 3, *PASS)
    assert t.state.rest is None and t["Bran"].scores == (2, 2, 3)


async def test_real_dice_are_left_for_their_own_player(t):
    await t.house(dice="table")
    await t.adjust("Bran", rage=1, attempts=2)
    await t.rest()
    await t.refused(first_button(t, t.ann), "waiting for Mira")
    await t.submit(t.bob, await first_button(t, t.bob), "5 5")
    await t.submit(t.ann, await first_button(t, t.ann), "6 6")
    assert t.state.rest is None and t["Bran"].scores == (2, 2, 3)


async def test_a_gm_who_plays_everyone_needs_one_press_after_approve(t):
    for name in ("Bran", "Odo"):
        await t.adjust(name, rage=1)
    await t.rest()
    await first_button(t, t.gm, *FAIL * 6, *PASS, 6)  # at Target −1, Odo rolls one die
    assert t.state.rest is None and (t["Bran"].scores[0], t["Odo"].scores[0]) == (2, 2)


@pytest.mark.parametrize(("grace", "rolls", "ends"), [(1, 4, True), (0, 2, False)])
async def test_with_standing_orders_approve_plays_all_but_a_fight(t, grace, rolls, ends):
    await t.adjust("Bran", grace=grace)
    await t.order(t.ann, "Bran", night="my part")
    await t.order(t.bob, "Mira", night="my part")
    await t.do(t.gm, "rest")
    await on_card(t, t.gm, "Approve", *FAIL * rolls)
    assert (t.state.rest is None) == ends and not t["Bran"].dead


async def test_a_medic_who_is_done_leaves_the_unconscious_to_finish(t):
    await t.adjust("Bran", grace=0)
    await t.rest()
    await t.refused(on_card(t, t.ann, "Done"), "Bran cannot be done yet", "Fight for Life")
    await on_card(t, t.bob, "Done")
    assert "Healing, then Guided Recovery at Finish" in t.card_text
    assert "Waiting for a GM to press Finish" in t.card_text
    await confirm_finish(t, *PASS, *PASS)
    assert t.state.rest is None and t["Bran"].scores[2] == 2


async def test_a_hurt_medic_is_asked_before_done_beside_the_unconscious(t):
    await t.adjust("Bran", grace=0)
    await t.adjust("Mira", grace=1)
    await t.rest()
    asked = await t.refused(on_card(t, t.bob, "Done"), "Done already?", "Healing on themself")
    await t.press(t.bob, asked, "Go ahead")
    assert [m.done for m in t.state.rest.members.values()].count(True) == 1


async def test_a_night_with_nobody_hurt_ends_as_it_is_approved(t):
    await t.rest()
    assert (t.state.rest, t.state.clock) == (None, 2)


async def test_finish_asks_before_it_gives_up_the_days_healing(t):
    await t.adjust("Bran", rage=1)
    await t.rest()
    assert "lose" not in t.card_text
    finish = t.press(t.gm, t.card, "Finish", heed=True)
    asked = await t.refused(finish, "Bran would lose today's unused Healing")
    await t.press(t.gm, asked, "Go ahead", PASS)
    assert t.state.rest is None


@pytest.mark.slow
def test_over_200_nights_the_first_button_does_as_well_as_the_plan():
    card, plan, _ = rest_plans.compare("xceptional")
    assert card == plan and card["scores"] > 0


# A second medic, with standing orders


@pytest.fixture
async def two_medics(xceptional):
    """Tess would be the better medic if Mira healed her, so her orders wait for Mira."""
    t = xceptional
    await t.create(t.dee, "Tess", "3", "4", "2", "3", "3")
    await t.order(t.dee, "Tess", night="my part")
    await t.adjust("Bran", grace=2)
    await t.adjust("Tess", precognition=2)
    t.world.dice.unload()
    await t.rest()
    return t


async def test_orders_take_over_the_tests_of_a_medic_who_is_done(two_medics):
    t = two_medics
    assert "Mira: press Accept" in t.card_text
    await t.press(t.bob, t.card, "Done")
    assert "📜 Healing" in t.card_text


async def test_one_accept_makes_the_tests_that_anothers_orders_bring_due(two_medics):
    t = two_medics
    assert "Mira: press Accept" in t.card_text
    await t.press(t.bob, t.card, "Accept")
    assert "Mira: press Accept" not in t.card_text
