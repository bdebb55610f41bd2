"""What Suggest, Finish, the rest card and /odds say of the medics is what the medics then do.

Mira heals at target 6, or 3 on the unconscious. Odo is unskilled: 1, or 0 on the unconscious.
"""

import random
from collections import defaultdict
from fractions import Fraction

import pytest

from bot.engine.actions import Accept, Finish, Move
from bot.engine.dice.probability import outcomes
from bot.engine.prompts import Ask
from bot.engine.state import Actor, Campaign, Character, Member, Rest
from bot.games.xceptional import chances, plans
from bot.games.xceptional.rules import Night, Sheet
from bot.games.xceptional.ruleset import Xceptional
from bot.play import moves
from tests.rulesets.steps import FAIL, PASS, confirm_finish, details, leave_out, logged, on_card
from tests.support.seeds import seeds
from tests.support.table import LoadedDice

CHANGED = "The plan has changed, and nothing is rolled"
GM = Actor(1, gm=True)


async def add_odo(table, precognition="2", healing=""):
    await table.create(table.cy, "Odo", "2", precognition, "2", healing, "")


async def night_with(table, **bran):
    await table.adjust("Bran", **bran)
    await table.rest()


async def odds_of_bran(table):
    return await table.do(table.ann, "odds", character="Bran")


def night_of(*sheets):
    characters = {n: Character(n, f"Hero {n}", sheet) for n, sheet in enumerate(sheets, 1)}
    members = {n: Member(c.sheet, Night()) for n, c in characters.items()}
    return Campaign(1, characters, rest=Rest(1, "night", 1, approved=True, members=members))


# Accept makes the rolls that were shown


@pytest.mark.real_bot
async def test_suggest_shows_each_roll_with_its_target(xceptional):
    await night_with(xceptional, grace=0)
    plan = await on_card(xceptional, xceptional.bob, "Suggest")
    assert "Healing by Mira (Target 3), then Guided Recovery by Mira (Target 3, or 6 if" in plan
    await xceptional.press(xceptional.bob, plan, "Accept", PASS + FAIL)
    assert "Guided Recovery by Mira: failed\n🎲 5 × 5 = 25 · Target 6" in await logged(xceptional)


async def test_accept_rolls_nothing_once_the_patient_is_knocked_out(xceptional):
    await night_with(xceptional, grace=1)
    plan = await on_card(xceptional, xceptional.bob, "Suggest")
    await xceptional.adjust("Bran", grace=0)
    accept = xceptional.press(xceptional.bob, plan, "Accept")
    again = await xceptional.refused(accept, CHANGED, "Healing by Mira (Target 3)")
    await xceptional.press(xceptional.bob, again, "Accept", FAIL + FAIL)


async def test_accept_rolls_nothing_once_the_medic_is_hurt(xceptional):
    await xceptional.adjust("Mira", rage=1, attempts=2)  # so that only a target changes
    await night_with(xceptional, grace=0)
    plan = await on_card(xceptional, xceptional.bob, "Suggest")
    await xceptional.adjust("Mira", precognition=2)
    accept = xceptional.press(xceptional.bob, plan, "Accept")
    await xceptional.refused(accept, CHANGED, "Healing by Mira (Target 2)")


async def test_accept_goes_ahead_after_a_change_that_alters_no_roll(xceptional):
    await night_with(xceptional, grace=2)
    plan = await on_card(xceptional, xceptional.bob, "Suggest")
    await xceptional.adjust("Bran", grace=1)
    await xceptional.press(xceptional.bob, plan, "Accept", PASS * 2)
    assert xceptional["Bran"].scores == (3, 2, 3)


async def test_real_dice_are_asked_for_again_when_the_target_has_changed(xceptional):
    await xceptional.house(dice="table")
    await xceptional.adjust("Bran", grace=1)
    form = await xceptional.do(xceptional.bob, "heal", patient="Bran")
    await xceptional.adjust("Mira", precognition=2)
    again = await xceptional.refused(xceptional.submit(xceptional.bob, form, "2 3"), "Target 4")
    form = await xceptional.press(xceptional.bob, again, again.buttons[0])
    assert "2 × 2 = 4 against Target 4" in await xceptional.submit(xceptional.bob, form, "2 2")


async def test_real_dice_for_a_plan_that_has_changed_are_not_used(xceptional):
    await xceptional.house(dice="table")
    await night_with(xceptional, grace=1, attempts=2)
    plan = await on_card(xceptional, xceptional.bob, "Suggest")
    form = await xceptional.press(xceptional.bob, plan, "Accept")
    await xceptional.adjust("Bran", grace=0)
    await xceptional.refused(xceptional.submit(xceptional.bob, form, "2 3"), CHANGED)


# The best medic may be among the unconscious


@pytest.fixture
async def mira_down(xceptional):
    await add_odo(xceptional)
    await xceptional.adjust("Mira", grace=0)
    await night_with(xceptional, grace=0)
    return xceptional


@pytest.mark.real_bot
async def test_finish_wakes_the_best_medic_first_and_goes_on_with_her(mira_down):
    await confirm_finish(mira_down, *PASS, *FAIL, *(1, 3), *(2, 3))
    assert "Healing 5×5 ✗ · Guided 1×3 ✓" in mira_down.card_text
    working = await details(mira_down)
    assert all(roll in working for roll in ("25 · Target 3", "3 · Target 3", "6 · Target 6"))


@pytest.mark.real_bot
async def test_finish_goes_on_with_the_weak_medic_if_she_does_not_wake(mira_down):
    await confirm_finish(mira_down, *FAIL, *FAIL, *PASS, *PASS)
    assert (await details(mira_down)).text.count("Guided Recovery by Odo: passed") == 2


async def test_the_risk_that_is_shown_counts_the_medic_who_may_wake(mira_down):
    # Mira wakes 11 times in 36. Both of her tests then fail 20 times in 36, and otherwise both of
    # Odo's fail 25 times. The fight fails 13 times. That is 15%, and would be 17% with only Odo.
    risk = "Bran may have to Fight for Life: 15% to die"
    await mira_down.refused(on_card(mira_down, mira_down.gm, "Finish"), risk)
    assert "15% to die tonight" in await odds_of_bran(mira_down)


async def test_the_risk_counts_her_before_the_night_has_begun(xceptional):
    await add_odo(xceptional)
    for name in ("Bran", "Mira"):
        await xceptional.adjust(name, grace=0)
    skip = xceptional.do(xceptional.gm, "time skip", days=1)
    await xceptional.refused(skip, "Bran may have to Fight for Life: 15% to die")


async def test_a_plan_stops_at_the_roll_that_decides_who_the_best_medic_is(mira_down):
    plan = await on_card(mira_down, mira_down.gm, "Suggest")
    assert "Healing by Odo (Target 0)" in plan and plan.in_bold == ["Mira"]
    await mira_down.press(mira_down.gm, plan, "Accept", PASS)
    assert "Healing by Mira (Target 3)" in await on_card(mira_down, mira_down.gm, "Suggest")


async def test_treat_everyone_leaves_the_rest_to_a_better_medic_whom_it_wakes(mira_down):
    seen = await on_card(mira_down, mira_down.cy, "Treat everyone", *PASS)
    assert "Odo leaves Bran and Mira to them" in seen
    assert "Mira: press Accept" in mira_down.card_text


async def test_treat_everyone_carries_on_if_she_does_not_wake(mira_down):
    await on_card(mira_down, mira_down.cy, "Treat everyone", *FAIL * 4)
    assert "Bran and Mira: press Fight for Life" in mira_down.card_text


def played(campaign, move):
    """Each character's chance of each sheet, with the move made for every roll of the dice."""

    def play(dice):
        after = moves.apply(Xceptional(), campaign, GM, move, dice, 2, quiet=True).campaign
        assert after.rest is None
        return tuple((id, c.sheet) for id, c in after.characters.items())

    spreads = defaultdict(lambda: defaultdict(Fraction))
    for party, chance in outcomes(play).items():
        for id, sheet in party:
            spreads[id][sheet] += chance
    return spreads


@seeds(25, quick=3)
def test_the_odds_of_finish_are_those_of_playing_it_with_every_roll(seed):
    pick = random.Random(seed)

    def hero(grace):
        return Sheet((2, 4, 2), (2, pick.randint(1, 4), grace), pick.randint(0, 4), 1)

    campaign = night_of(Sheet((2, 2, 2), (2, 2, 2)), hero(0), hero(pick.randint(0, 1)))
    with pytest.raises(Ask) as asked:
        moves.apply(Xceptional(), campaign, GM, Move(Finish()), LoadedDice(), 2)
    confirmed = asked.value.card.controls[0][0].move
    odds = chances.dawn_chances_by_id(campaign, campaign.present, plans.finish_rolls)
    assert odds == played(campaign, confirmed)


@seeds(12, quick=2)
def test_the_odds_of_the_plan_are_those_of_pressing_accept_with_every_roll(seed):
    pick = random.Random(seed)

    def hero():
        return Sheet((2, 4, 2), (2, pick.randint(1, 4), pick.randint(1, 2)), pick.randint(0, 3), 1)

    campaign = night_of(hero(), hero())
    odds = chances.dawn_chances_by_id(campaign, campaign.present, plans.plan_rolls)
    assert odds == played(campaign, Move(Accept()))


# Healing stays open until Finish


async def test_a_conscious_patients_healing_is_offered_until_it_is_used_up(xceptional):
    await night_with(xceptional, grace=1)
    await xceptional.do(xceptional.bob, "heal", FAIL, patient="Bran", method="guided")
    # Both attempts fail 13 and 20 times in 36, and Natural Recovery 20 times.
    assert "89% for a Hit back by dawn. Untended, 44%" in await odds_of_bran(xceptional)
    await on_card(xceptional, xceptional.ann, "Natural Recovery", *FAIL)
    for odds_shown in ("64%", "44%"):
        assert "Mira: press Accept" in xceptional.card_text
        choice = await on_card(xceptional, xceptional.bob, "Treat one")
        await xceptional.press(xceptional.bob, choice, f"Bran · Healing {odds_shown}", FAIL)
    assert xceptional.state.rest is None


async def test_healing_is_offered_for_someone_who_has_fought_without_it(xceptional):
    await night_with(xceptional, grace=0)
    await xceptional.insist(
        xceptional.ann, xceptional.do(xceptional.ann, "fightforlife"), PASS + FAIL
    )
    assert "Mira: press Accept" in xceptional.card_text
    assert "44% for a Hit back by dawn. Untended, 0%" in await odds_of_bran(xceptional)
    await xceptional.do(xceptional.bob, "heal", PASS, patient="Bran", method="healing")
    assert xceptional["Bran"].conscious


async def test_treat_another_still_works_after_healing_from_the_same_card(xceptional):
    await xceptional.adjust("Mira", grace=1)
    await night_with(xceptional, grace=1)
    card = await xceptional.do(xceptional.bob, "heal", FAIL, patient="Bran", method="guided")
    await xceptional.press(xceptional.bob, card, "Bran · Healing", FAIL)
    assert "Whom does Mira tend?" in await xceptional.press(xceptional.bob, card, "Treat another")


# Medics are ranked by the test in hand


@pytest.fixture
async def two_medics(xceptional):
    """Mira is hurt in the night: still the better at Guided Recovery, but not at Healing."""
    await add_odo(xceptional, "2", "2")
    await night_with(xceptional, grace=0)
    await xceptional.adjust("Mira", precognition=1, attempts=2)
    return xceptional


async def test_medics_are_ranked_by_healing_when_only_that_is_left(two_medics):
    await two_medics.do(two_medics.bob, "heal", FAIL, patient="Bran", method="guided")
    seen = await odds_of_bran(two_medics)
    assert "Best tended by Odo" in seen
    assert seen.text.index("Odo: Healing 39%") < seen.text.index("Mira: Healing 33%")
    assert "Healing by Odo (Target 2)" in await on_card(two_medics, two_medics.gm, "Suggest")


@pytest.mark.real_bot
async def test_each_test_gets_its_own_best_medic_and_guided_waits_for_healing(two_medics):
    plan = await on_card(two_medics, two_medics.bob, "Suggest")
    assert "Healing by Odo (Target 2), then Guided Recovery by Mira (Target 3, or 6" in plan
    await two_medics.press(two_medics.bob, plan, "Accept", PASS)  # only her own Guided Recovery
    assert "Odo: press Accept" in two_medics.card_text
    await confirm_finish(two_medics, *FAIL, *PASS)
    working = await details(two_medics)
    assert "Odo fails to heal Bran" in working and "Mira tends Bran" in working


async def test_a_medic_left_out_of_tonight_is_counted_for_the_nights_after(xceptional):
    await xceptional.adjust("Bran", grace=0)
    await leave_out(xceptional, "Mira")
    # Tonight's fight fails 13 times in 36. Bran lives but stays down in 23/36 of 20/36, and then
    # dies only if Mira fails twice (20/36 each) and so does the fight: 40%, or 49% without her.
    skip = xceptional.do(xceptional.gm, "time skip", days=1)
    await xceptional.refused(skip, "40% to die in the next 2 nights")
    assert "No medic can help" in await odds_of_bran(xceptional)
