"""A night skips nobody, asks before it gives up a medic, and tells every roll.

Mira heals at target 6, or 3 on the unconscious. Odo is unskilled: 1, or 0 on the unconscious.
Bran fights at target 6, and recovers at 3.
"""

import pytest

from bot.catalogue import BY_KEY
from bot.engine.actions import Done, Move, Odds
from bot.engine.budget import Budget
from bot.engine.prompts import Confirm
from bot.engine.state import Actor, Campaign, Character
from bot.games.xceptional.rules import Sheet
from bot.games.xceptional.ruleset import Xceptional
from bot.play import moves
from tests.rulesets.steps import FAIL, PASS, confirm_finish, leave_out, on_card
from tests.support.seen import text_of

NOBODY_ELSE = "Mira is the best medic, but has orders to treat nobody else."


@pytest.fixture
def t(xceptional):
    return xceptional


async def add_odo(t, precognition="2", healing=""):
    await t.create(t.cy, "Odo", "2", precognition, "2", healing, "")


async def night_with(t, **bran):
    await t.adjust("Bran", **bran)
    await t.rest()


def line_of(t, name):
    return next(line for line in t.card_text.splitlines() if f"**{name}** ▰" in line)


# Who is in the night


@pytest.mark.parametrize("who", ["Mira", "Bran"])
async def test_who_is_refused_while_anyone_in_play_is_unconscious(t, who):
    await t.adjust("Bran", grace=0)
    await t.refused(t.do(t.gm, "rest", who=who), "could kill Bran", "Leave out who")


async def test_who_is_allowed_once_the_unconscious_are_benched(t):
    await t.adjust("Bran", grace=0)
    await t.do(t.ann, "character away")
    await t.rest(who="Mira")
    assert t.state.clock == 2 and t["Bran"].unconscious


@pytest.mark.parametrize("when", ["requested", "interrupted", "approved"])
async def test_someone_whom_who_omits_must_fight_if_they_fall(t, when):
    await t.adjust("Mira", grace=1)
    await t.do(t.gm, "rest", who="Mira")
    if when != "requested":
        await on_card(t, t.gm, "Approve" if when == "approved" else "Interrupt")
    await t.adjust("Bran", grace=0)
    if when == "interrupted":
        await on_card(t, t.gm, "Resume")
    if when != "approved":
        await on_card(t, t.gm, "Approve")
    await confirm_finish(t, *FAIL * 5)
    assert t["Bran"].dead


async def test_a_fight_names_the_better_medic_whom_who_omits(t):
    await add_odo(t)
    await t.adjust("Odo", grace=1)
    await t.rest(who="Odo")
    await t.adjust("Bran", grace=0)
    said = ("Odo could still try Healing on Bran", "Mira is the best medic, but is left out.")
    await t.refused(on_card(t, t.ann, "Fight for Life"), *said)


async def test_a_night_for_some_calls_in_a_medic_when_nobody_in_it_is_awake(t):
    await t.adjust("Bran", grace=1)
    await t.rest(who="Bran")
    await t.adjust("Bran", grace=0)
    await t.refused(on_card(t, t.ann, "Fight for Life"), "Mira could still try Healing on Bran")
    await on_card(t, t.bob, "Accept", *PASS, *PASS)
    assert t["Bran"].scores[2] == 2


# A medic who treats nobody else


async def test_heal_party_says_why_it_skips_someone(t):
    await add_odo(t)
    await t.order(t.bob, "Mira", medic="nobody")
    await t.adjust("Bran", grace=0)
    await t.adjust("Odo", grace=0)
    await t.adjust("Mira", grace=1)
    seen = await t.do(t.gm, "heal", FAIL * 2, patient="party")
    assert f"No test was made. {NOBODY_ELSE}" in seen


async def test_treat_everyone_is_offered_only_while_it_has_a_test_to_make(t):
    await add_odo(t)
    await t.order(t.bob, "Mira", medic="nobody")
    await t.adjust("Bran", grace=0)
    await t.adjust("Odo", grace=0)
    assert not (await t.do(t.bob, "heal", FAIL, patient="Bran")).buttons


@pytest.fixture
async def unwilling(t):
    await t.order(t.bob, "Mira", medic="nobody")
    await night_with(t, grace=0)
    return t


async def test_a_fight_is_asked_about_beside_a_medic_who_has_orders_not_to_treat(unwilling):
    t = unwilling
    fight = on_card(t, t.ann, "Fight for Life")
    asked = await t.refused(fight, "Mira could still try Healing on Bran: 44%", NOBODY_ELSE)
    await t.refused(on_card(t, t.gm, "Finish"), "36% to die", NOBODY_ELSE)
    await t.press(t.ann, asked, "Go ahead", FAIL)
    assert t["Bran"].dead


async def test_odds_say_why_the_only_medic_is_not_counted(unwilling):
    seen = await unwilling.do(unwilling.ann, "odds")
    assert "Unless a medic steps in:** 36% to die tonight" in seen
    assert NOBODY_ELSE in seen and "Mira: Healing 44%" in seen


async def test_suggest_says_why_it_passes_over_a_better_medic(unwilling):
    await add_odo(unwilling)
    plan = await on_card(unwilling, unwilling.cy, "Suggest")
    assert "Healing by Odo (Target 0)" in plan and NOBODY_ELSE in plan


async def test_odds_say_that_the_better_medic_is_left_out(t):
    await t.adjust("Bran", grace=1)
    await leave_out(t, "Mira")
    assert "Mira is the best medic, but is left out." in await t.do(t.ann, "odds")


# Every roll is told


async def test_a_power_is_told_apart_from_a_healing_test(t):
    await night_with(t, grace=1)
    await t.do(t.bob, "heal", patient="Bran", amount="1")
    assert "\nPower +1" in t.card_text


async def test_suggest_gives_no_figure_that_the_plan_cannot_move(t):
    await night_with(t, grace=1)
    await t.do(t.bob, "heal", PASS, patient="Bran", method="guided")
    plan = await on_card(t, t.bob, "Suggest")
    assert "Healing by Mira (Target 3).\n" in plan


@pytest.mark.parametrize(
    ("bran", "to"), [(3, "treat their own Hits\n"), (1, "treat their own Hits first\n")]
)
async def test_the_card_tells_a_medic_to_treat_their_own_hits(t, bran, to):
    await t.adjust("Mira", precognition=2)
    if bran < 3:
        await t.adjust("Bran", grace=bran)
    await t.rest()
    assert f"Mira: press Accept**, to {to}" in t.card_text


async def test_heal_party_shows_both_faces_and_who_woke(t):
    await add_odo(t)
    await t.adjust("Bran", grace=0)
    await t.adjust("Odo", grace=0)
    seen = await t.do(t.bob, "heal", (1, 3, 4, 4), patient="party")
    assert "Healing 1×3 = 3 against Target 3, passed" in seen and "**Bran** woke." in seen
    assert "Healing 4×4 = 16 against Target 3, failed" in seen


async def test_treat_everyone_at_night_shows_both_faces_and_who_woke(t):
    await night_with(t, grace=0)
    await on_card(t, t.bob, "Treat everyone", 1, 3, 4, 4)
    assert "Healing 1×3 +1, woke · Guided 4×4 ✗" in t.card_text


async def test_a_night_played_by_orders_has_every_roll_marked_on_its_summary(t):
    await add_odo(t)
    await t.adjust("Bran", rage=1)
    await t.adjust("Odo", rage=1)
    for who, name in ((t.ann, "Bran"), (t.bob, "Mira"), (t.cy, "Odo")):
        await t.order(who, name, night="my part")
    await t.do(t.gm, "rest")
    await on_card(t, t.gm, "Approve", 2, 4, 3, 4, 4, 4, 3, 5, 4, 5, 5, 5, 2, 2, 1)
    assert t.state.rest is None
    assert "📜 Healing 2×4 ✗ · Healing 4×4 ✗ · Guided 4×5 ✗ · Natural 2×2 ✗" in t.card_text
    assert "📜 Healing 3×4 ✗ · Healing 3×5 ✗ · Guided 5×5 ✗ · Natural 1 ✗" in t.card_text


async def test_a_patients_early_accept_says_whom_it_waits_for_and_what_finish_does(t):
    await night_with(t, rage=1)
    said = ("waiting for Mira", "Bran's Natural Recovery follows", "makes Guided Recovery")
    seen = await on_card(t, t.ann, "Accept")
    assert seen.messages[-1].ephemeral and all(
        words in text_of(seen.messages[-1]) for words in said
    )
    assert "accepted" in line_of(t, "Bran")
    await t.refused(on_card(t, t.ann, "Accept"), *said)
    await on_card(t, t.bob, "Accept", *FAIL * 3, 1, 1)  # with Rage 1, his target is 1
    assert "Healing 5×5 ✗ · Healing 5×5 ✗ · Guided 5×5 ✗ · Natural 1×1 ✓" in t.card_text


# Done


async def test_the_best_medics_done_asks_before_a_worse_one_gets_the_healing(t):
    await add_odo(t)
    await night_with(t, rage=1)
    asked = await t.refused(on_card(t, t.bob, "Done"), "Mira could still try Healing on Bran")
    await t.press(t.bob, asked, "Go ahead")
    plan = await on_card(t, t.gm, "Suggest")
    assert "Healing by Bran (Target 1)" in plan and "Mira is the best medic, but is done." in plan


async def test_done_asks_nothing_when_another_medic_is_as_good(t):
    await add_odo(t, "3", "2")
    await night_with(t, rage=1)
    await on_card(t, t.bob, "Done")
    assert "Odo: press Accept" in t.card_text


async def test_done_for_two_equal_medics_at_once_asks(t):
    await t.create(t.bob, "Odo", "2", "3", "2", "2", "1")
    await night_with(t, rage=1)
    both = Done(tuple(c.id for c in t.state.characters.values() if c.owner == t.bob.id))
    with pytest.raises(Confirm) as asked:
        moves.apply(BY_KEY["xceptional"], t.state, Actor(t.bob.id), Move(both), t.world.dice, 99)
    assert "Odo could still try Healing on Bran" in asked.value.card.lines[0]


async def test_nobody_waits_for_a_waking_that_only_finish_will_try(t):
    await add_odo(t, "4", "4")
    await t.adjust("Odo", rage=0)
    await t.order(t.ann, "Bran", medic="nobody")
    await night_with(t, rage=2)
    await t.insist(t.bob, on_card(t, t.bob, "Done"))
    await on_card(t, t.ann, "Accept", 6, 6)
    assert t["Bran"].scores[0] == 3


async def test_nobody_waits_for_a_hurt_medic_who_is_done(t):
    await add_odo(t, "2", "1")
    await t.adjust("Mira", precognition=2)
    await night_with(t, rage=1)
    assert line_of(t, "Bran").endswith("waits for Mira")
    await t.insist(t.bob, on_card(t, t.bob, "Done"))
    assert line_of(t, "Bran").endswith("Healing twice, then Guided Recovery")


# The odds count all that Accept does


async def test_odds_and_suggest_count_the_days_healing(t):
    # Two attempts, Guided Recovery and Natural Recovery fail 13, 20, 13 and 20 times in 36.
    await t.adjust("Bran", grace=2)
    assert "96% for a Hit back by dawn. Untended, 44%" in await t.do(t.ann, "odds")
    await t.rest()
    assert "A Hit back by dawn 44% → 96%" in await on_card(t, t.bob, "Suggest")


def test_the_odds_for_a_crowd_of_hurt_medics_are_within_the_budget():
    medic = Sheet((4, 4, 4), (4, 1, 4), 4, 1)
    campaign = Campaign(1, {n: Character(n, f"Hero {n}", medic) for n in range(1, 26)})
    with Budget():
        outcome = moves.apply(Xceptional(), campaign, Actor(1, True), Move(Odds(25)), None, 2)
    assert outcome.card.chart.panels["Tended"]


# The dead, and undo


async def test_a_dead_characters_line_offers_nothing(t):
    await t.adjust("Mira", grace=1, attempts=2)  # which keeps the night open
    await night_with(t, grace=0)
    await on_card(t, t.bob, "Treat everyone", *FAIL * 3)
    await on_card(t, t.ann, "Fight for Life", *FAIL)
    assert "Grace 0/3, dead\n" in t.card_text and t.state.in_rest


@pytest.mark.parametrize(
    ("press", "named"),
    [("Accept", "The night's plan is accepted"), ("Treat everyone", "Mira tends everyone")],
)
@pytest.mark.real_bot
async def test_undo_names_the_press_that_played_a_whole_night(t, press, named):
    await night_with(t, grace=1, attempts=2)
    await on_card(t, t.bob, press, *PASS)
    assert f"↩️ {named}, and the night ends" in await t.do(t.gm, "undo")
    assert t.state.in_rest and t["Bran"].scores == (3, 2, 1)
