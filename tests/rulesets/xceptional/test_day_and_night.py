"""X1 to X16 and their rulings. Bran is 3/2/3 with Survival 2; Mira heals at target 6."""

import pytest

from tests.rulesets.steps import FAIL, PASS, confirm_finish, details, logged


async def hit(xceptional, **hits):
    for score, amount in hits.items():
        await xceptional.do(xceptional.ann, "damage", character="Bran", amount=amount, kind=score)


async def heal(xceptional, roll=(), **options):
    return await xceptional.do(xceptional.bob, "heal", roll, patient="Bran", **options)


async def guide(xceptional, roll=()):
    return await heal(xceptional, roll, method="guided")


async def medic_fails(xceptional):
    """Both of the night's chances for the unconscious."""
    await heal(xceptional, FAIL, method="healing")
    await heal(xceptional, FAIL, method="guided")


async def test_x1_scores_run_from_1_to_4_and_skills_may_be_unskilled(xceptional):
    await xceptional.create(xceptional.cy, "Odo", "1", "4", "2", "Unskilled", "0")
    sheet = await xceptional.do(xceptional.cy, "character sheet")
    assert all(t in sheet for t in ("Rage 1/1", "Precognition 4/4", "Healing unskilled", "healthy"))
    opened = await xceptional.do(xceptional.dee, "character create", name="Pip")
    await xceptional.refused(
        xceptional.submit(xceptional.dee, opened, "0", "5", "2", "5", ""),
        "Rage",
        "Precognition",
        "Healing",
    )


async def test_x2_tests_use_the_damaged_score_and_shifts_add_up(xceptional):
    await hit(xceptional, rage=2)
    await xceptional.do(xceptional.bob, "damage", character="Mira", amount=1, kind="precognition")
    assert "Target 4" in await heal(xceptional, FAIL)
    second = await heal(xceptional, FAIL, modifier=2)
    assert "Target 6" in second and "shift +2" in second


async def test_x3_target_minus_1_rolls_one_die_and_passes_on_the_6(xceptional):
    await xceptional.create(xceptional.cy, "Odo", "3", "1", "3", "", "")
    await xceptional.adjust("Mira", state="dead")
    await xceptional.adjust("Bran", state="dead")
    await xceptional.adjust("Odo", rage=1)
    await xceptional.do(xceptional.cy, "heal", FAIL, patient="Odo")
    seen = await xceptional.do(xceptional.cy, "heal", [6], patient="Odo")
    assert "Target −1" in seen and xceptional["Odo"].scores[0] == 2


async def test_x4_a_score_at_0_knocks_out_and_damage_never_kills(xceptional):
    seen = await xceptional.do(
        xceptional.ann, "damage", character="Bran", amount=9999, kind="grace"
    )
    assert "Grace 3 → 0/3" in seen and "unconscious" in seen
    await hit(xceptional, rage=9, precognition=9, grace=1)
    assert xceptional["Bran"].scores == (0, 0, 0) and not xceptional["Bran"].dead


async def test_x5_example_3_only_a_damaged_score_is_raised(xceptional):
    await xceptional.create(xceptional.cy, "Odo", "4", "2", "3", "", "")
    await xceptional.adjust("Odo", rage=3)
    assert "Rage 3 → 4/4" in await xceptional.do(xceptional.bob, "heal", (2, 3), patient="Odo")


@pytest.mark.parametrize(
    ("hits", "after"),
    [
        ({"rage": 1, "grace": 2}, (2, 2, 2)),
        ({"rage": 2, "precognition": 1, "grace": 2}, (2, 1, 1)),
        ({"precognition": 1, "grace": 2}, (3, 2, 1)),
    ],
)
async def test_x5_the_lowest_is_raised_and_ties_follow_the_sheet(xceptional, hits, after):
    await hit(xceptional, **hits)
    await heal(xceptional, PASS)
    assert xceptional["Bran"].scores == after


@pytest.mark.real_bot
async def test_x6_example_1_two_attempts_the_second_shifted_down(xceptional):
    await hit(xceptional, rage=2, grace=1)
    assert "2 × 3 = 6 against Target 6" in await heal(xceptional, (2, 3))
    assert "Target 3" in await heal(xceptional, (2, 2))
    log = await logged(xceptional)
    assert "2 × 3 = 6 · Target 6, 64%" in log and "Target 3, 44%" in log and "X6" in log
    assert xceptional["Bran"].scores == (2, 2, 2)
    await xceptional.refused(heal(xceptional), "both of today's attempts", "/rest")
    await xceptional.refused(xceptional.do(xceptional.ann, "heal", patient="Bran"), "both of")


@pytest.mark.parametrize(("rank", "first", "second"), [(1, 3, 2), (0, 2, 1)])
async def test_x6_example_2_low_ranks(xceptional, rank, first, second):
    await xceptional.adjust("Mira", healing=rank)
    await hit(xceptional, rage=1)
    assert f"Target {first} " in await heal(xceptional, FAIL)
    assert f"Target {second} " in await heal(xceptional, FAIL)


async def test_x7_example_4_one_shifted_attempt_on_the_unconscious(xceptional):
    await hit(xceptional, rage=3, grace=3)
    seen = await heal(xceptional, PASS)
    assert "Target 3" in seen and "unconscious" in seen and xceptional["Bran"].scores == (1, 2, 0)
    await xceptional.refused(heal(xceptional), "one attempt while unconscious")


async def test_x6_and_x7_are_counted_apart(xceptional):
    await hit(xceptional, rage=1)
    await heal(xceptional, FAIL)
    await heal(xceptional, FAIL)
    await hit(xceptional, rage=2)
    assert "Target 3" in await heal(xceptional, FAIL)


async def test_x8_waking_ends_the_days_healing_even_after_a_second_knockout(xceptional):
    await hit(xceptional, grace=3)
    assert "Awake" in await heal(xceptional, PASS)
    await xceptional.refused(heal(xceptional), "woken by Healing")
    await hit(xceptional, grace=1)
    await xceptional.refused(heal(xceptional), "woken by Healing")


async def test_x9_spent_attempts_do_not_block_the_night_and_dawn_renews_them(xceptional):
    await hit(xceptional, rage=2)
    await heal(xceptional, FAIL)
    await heal(xceptional, FAIL)
    await xceptional.rest()
    assert "Target 6" in await heal(xceptional, PASS)
    assert xceptional["Bran"].scores == (2, 2, 3) and xceptional.state.clock == 2
    assert "Target 6" in await heal(xceptional, FAIL)


async def test_healers_must_be_conscious_and_patients_hurt_and_alive(xceptional):
    await xceptional.refused(heal(xceptional), "not hurt")
    await hit(xceptional, rage=3)
    await xceptional.refused(
        xceptional.do(xceptional.ann, "heal", patient="Bran"), "unconscious", "cannot heal"
    )
    await xceptional.adjust("Bran", state="dead")
    await xceptional.refused(heal(xceptional), "dead")
    await xceptional.refused(
        xceptional.do(xceptional.gm, "damage", character="Bran", amount=1, kind="rage"), "dead"
    )


async def test_a_power_heals_lowest_first_with_no_test_or_attempt(xceptional):
    await hit(xceptional, rage=1, grace=3)
    await heal(xceptional, method="power", amount=3)
    assert xceptional["Bran"].scores == (3, 2, 2) and xceptional["Bran"].attempts == 0
    await xceptional.press(xceptional.bob, await heal(xceptional, method="power"), "1 Hit")
    assert xceptional["Bran"].scores == (3, 2, 3)


async def test_x10_one_guided_recovery_a_night_apart_from_the_days_attempts(xceptional):
    await hit(xceptional, rage=2)
    await xceptional.refused(heal(xceptional, method="guided"), "/rest")
    await xceptional.rest()
    await guide(xceptional, FAIL)
    await xceptional.refused(guide(xceptional), "has had tonight's Guided Recovery")
    assert "First attempt" in await heal(xceptional, FAIL, method="healing")


async def test_x11_x12_a_pass_is_shifted_down_spares_the_fight_and_waits_for_dawn(xceptional):
    await hit(xceptional, rage=3, grace=3)
    await xceptional.rest()
    assert "Target 3" in await guide(xceptional, (1, 3))
    assert xceptional["Bran"].scores == (0, 2, 0)
    await xceptional.refused(xceptional.do(xceptional.ann, "fightforlife"), "Guided Recovery")
    await xceptional.press(xceptional.gm, xceptional.card, "Finish", FAIL)  # the day's Healing
    assert xceptional["Bran"].scores == (1, 2, 0) and "unconscious" in xceptional.card_text


@pytest.mark.parametrize(("roll", "grace"), [((1, 3), 2), ((2, 2), 1)])
async def test_x13_natural_recovery_is_survival_shifted_down(xceptional, roll, grace):
    await hit(xceptional, grace=2)
    await xceptional.rest()
    await guide(xceptional, FAIL)
    assert "Target 3" in await xceptional.press(
        xceptional.ann, xceptional.card, "Natural Recovery", roll
    )
    await xceptional.press(xceptional.gm, xceptional.card, "Finish")
    assert xceptional["Bran"].scores == (3, 2, grace)


async def test_x14_failing_the_fight_is_death(xceptional):
    await hit(xceptional, grace=3)
    await xceptional.refused(xceptional.do(xceptional.ann, "fightforlife"), "/rest")
    await xceptional.rest()
    await medic_fails(xceptional)
    seen = await xceptional.do(xceptional.ann, "fightforlife", (2, 4))
    assert "Target 6" in seen and "dead" in seen and not seen.private
    assert xceptional["Bran"].dead and xceptional["Bran"].scores == (3, 2, 0)


async def test_x15_a_won_fight_rolls_recovery_at_once_and_only_once_a_night(xceptional):
    await hit(xceptional, grace=3)
    await xceptional.adjust("Mira", grace=1)  # which keeps the night open
    await xceptional.rest()
    await medic_fails(xceptional)
    seen = await xceptional.do(xceptional.ann, "fightforlife", (2, 3, 2, 2))
    assert "Target 6" in seen and "Target 3" in seen
    await xceptional.refused(xceptional.do(xceptional.ann, "fightforlife"), "already")
    await xceptional.press(xceptional.gm, xceptional.card, "Accept", PASS)
    assert xceptional["Bran"].unconscious


@pytest.mark.real_bot
async def test_x16_recovery_wakes_at_dawn(xceptional):
    await hit(xceptional, grace=3)
    await xceptional.rest()
    await medic_fails(xceptional)
    await xceptional.press(xceptional.ann, xceptional.card, "Fight for Life", PASS + PASS)
    assert (
        xceptional["Bran"].conscious
        and "X16" in await details(xceptional)
        and "Grace 0 → 1/3" in xceptional.card_text
    )


async def test_rolling_alone_warns_first_and_gives_up_the_guided_attempt(xceptional):
    await hit(xceptional, grace=3)
    await xceptional.rest()
    await xceptional.insist(
        xceptional.ann, xceptional.do(xceptional.ann, "fightforlife"), PASS + FAIL
    )
    await xceptional.refused(guide(xceptional), "already rolled")


async def test_daytime_healing_does_not_spare_the_fight(xceptional):
    await hit(xceptional, rage=3, grace=3)
    await heal(xceptional, PASS)
    await xceptional.rest()
    await confirm_finish(xceptional, *FAIL, *FAIL)
    assert xceptional["Bran"].dead


async def test_the_nights_tests_use_the_scores_from_before_sleep(xceptional):
    await hit(xceptional, grace=1)
    await xceptional.rest()
    await hit(xceptional, rage=2)
    await xceptional.do(xceptional.bob, "damage", character="Mira", amount=2, kind="precognition")
    assert "Target 6" in await guide(xceptional, FAIL)
    assert "Target 3" in await xceptional.press(
        xceptional.ann, xceptional.card, "Natural Recovery", FAIL
    )


@pytest.mark.real_bot
async def test_finish_has_the_best_medic_try_then_rolls_what_is_owed(xceptional):
    await hit(xceptional, grace=3)
    await xceptional.rest()
    seen = await confirm_finish(xceptional, *FAIL, *FAIL, *PASS, *PASS)
    assert not seen.private and "Guided Recovery by Mira" in await details(xceptional)
    assert xceptional["Bran"].scores == (3, 2, 1) and xceptional.card_buttons == [
        "Update HP",
        "Details",
    ]


async def test_the_left_out_and_the_away_roll_nothing_but_their_attempts_reset(xceptional):
    await xceptional.create(xceptional.cy, "Odo", "2", "2", "2", "", "")
    await xceptional.adjust("Odo", rage=0)
    await xceptional.do(xceptional.cy, "character away")
    await hit(xceptional, rage=1)
    await heal(xceptional, FAIL)
    await xceptional.adjust("Mira", grace=1)
    card = await xceptional.do(xceptional.ann, "rest")
    await xceptional.choose(xceptional.gm, card, "leave", "Bran")
    await xceptional.press(xceptional.gm, xceptional.card, "Approve")
    await xceptional.refused(guide(xceptional), "not part")
    await xceptional.press(xceptional.gm, xceptional.card, "Accept", PASS)
    assert (xceptional["Bran"].scores, xceptional["Bran"].attempts, xceptional["Odo"].dead) == (
        (2, 2, 3),
        0,
        False,
    )


async def test_the_unconscious_cannot_be_left_out(xceptional):
    await xceptional.choose(
        xceptional.gm, await xceptional.do(xceptional.ann, "rest"), "leave", "Bran"
    )
    assert "left out" in xceptional.card_text
    await hit(xceptional, grace=3)
    assert "left out" not in xceptional.card_text
    await xceptional.press(xceptional.gm, xceptional.card, "Approve")
    assert "Fight for Life" in await xceptional.rest_buttons(xceptional.ann)


async def test_interrupt_cancels_the_night(xceptional):
    await hit(xceptional, rage=1)
    await heal(xceptional, FAIL)
    await xceptional.press(xceptional.gm, await xceptional.do(xceptional.ann, "rest"), "Interrupt")
    assert (xceptional.state.rest, xceptional.state.clock, xceptional["Bran"].attempts) == (
        None,
        1,
        1,
    )


async def test_skip_plays_nights_as_finish_would_and_the_clock_has_no_hours(xceptional):
    await hit(xceptional, grace=3)
    await xceptional.refused(
        xceptional.do(xceptional.gm, "time advance", duration="3h"), "/time skip"
    )
    asked = await xceptional.refused(xceptional.do(xceptional.gm, "time skip", days=365), "Bran")
    seen = await xceptional.press(xceptional.gm, asked, "Confirm", FAIL + PASS + FAIL + PASS + PASS)
    assert "Grace 0 → 3/3" in seen and xceptional.state.clock == 366


@pytest.mark.parametrize(
    ("setting", "targets"), [(None, (0, 0)), ("at-least-1", (2, 1)), ("full", (6, 3))]
)
async def test_setting_survival_score(xceptional, setting, targets):
    if setting:
        await xceptional.house(survival_score=setting)
    await hit(xceptional, rage=3)
    await xceptional.rest()
    await medic_fails(xceptional)
    seen = await xceptional.do(xceptional.ann, "fightforlife", PASS + FAIL)
    assert seen.text.index(f"Target {targets[0]} ") < seen.text.rindex(f"Target {targets[1]} ")


async def test_someone_left_out_who_falls_in_the_night_must_still_fight(xceptional):
    await xceptional.adjust("Mira", grace=1)
    await xceptional.choose(
        xceptional.gm, await xceptional.do(xceptional.ann, "rest"), "leave", "Bran"
    )
    await xceptional.press(xceptional.gm, xceptional.card, "Approve")
    await hit(xceptional, grace=3)
    await confirm_finish(xceptional, *FAIL * 5)
    assert xceptional["Bran"].dead


async def test_skipping_from_an_open_night_gives_the_risk_of_the_nights_after_it(xceptional):
    await hit(xceptional, precognition=2, grace=3)
    await xceptional.rest()
    await guide(xceptional, PASS)
    asked = await xceptional.refused(xceptional.do(xceptional.gm, "time skip", days=1))
    # Tonight's Healing, and tomorrow's Healing and Guided Recovery, each fail 20 times in 36.
    # The fight then fails 13 times in 36.
    assert "6% to die in the next 2 nights" in asked


@pytest.mark.parametrize(
    "typed",
    [
        "1 grace, 2 rage",
        "2 Rage and 1 Grace",
        "1 grace 2 rage",
        "1 hit to grace + 2 hits to rage",
        "grace 1, rage 2",
        "1 rage, 1 grace, 1 rage",
        "1 grace, 2 rage from a [troll]",
    ],
)
@pytest.mark.real_bot
async def test_hits_to_several_scores_are_one_wound(xceptional, typed):
    t = xceptional
    seen = await t.do(t.gm, "damage", character="Bran", amount=typed)
    assert t["Bran"].scores == (1, 2, 2) and "Rage 3 → 1/3 · Grace 3 → 2/3" in seen
    assert "Bran takes 3 Hits" in await logged(t)
    await t.do(t.gm, "undo")
    assert t["Bran"].scores == (3, 2, 3)


async def test_each_score_of_a_wound_is_rolled_once_and_halved_by_itself(xceptional):
    t = xceptional
    await t.do(t.gm, "damage", [2], character="Bran", half="Mira", amount="1d4 grace, 1 rage")
    assert (t["Bran"].scores, t["Mira"].scores) == ((2, 2, 1), (2, 3, 1))
    both = t.do(t.gm, "damage", character="Bran", amount="1 grace, 1 rage", kind="rage")
    await t.refused(both, "What does “grace” mean")


async def test_hp_takes_a_named_score(xceptional):
    await xceptional.do(xceptional.ann, "hp", value="rage 1")
    assert xceptional["Bran"].scores[0] == 1


@pytest.mark.parametrize(
    ("typed", "said", "when", "before", "now"),
    [
        (
            "rage 1, grace 2",
            "Before the rest gives Rage 2/3, Grace 2/3. Now gives Rage 1/3, Grace 2/3.",
            "Before the rest",
            (1, 2, 2),
            (2, 2, 2),
        ),
        (
            "rage 3, grace 1",
            "Before the rest gives Rage 3/3, Grace 2/3. Now gives Rage 3/3, Grace 1/3.",
            "Before the rest",
            (3, 2, 1),
            (3, 2, 2),
        ),
        (
            "rage 0",
            "this can only be how they are now: Rage 0/3 (unconscious).",
            "Now",
            (1, 2, 3),
            (0, 2, 3),
        ),
        (
            "rage 1",
            "Before the rest gives Rage 2/3. Now gives Rage 1/3.",
            "Now",
            (1, 2, 3),
            (1, 2, 3),
        ),
    ],
)
async def test_an_update_after_healing_asks_when_and_the_test_stands(
    xceptional, typed, said, when, before, now
):
    t = xceptional
    await hit(t, rage=2)
    await t.rest()
    await heal(t, PASS, method="healing")
    asked = await t.refused(t.do(t.ann, "hp", value=typed), "When are those numbers from?")
    assert asked.lines[1:-1] == [f"Bran: {said}"]
    await t.press(t.ann, asked, when)
    began = next(iter(t.state.resting.values())).before
    assert (began.scores, t["Bran"].scores, t["Bran"].attempts) == (before, now, 1)


async def test_repeating_the_score_from_before_the_night_keeps_the_passed_test(xceptional):
    t = xceptional
    await hit(t, rage=2)
    await t.rest()
    await heal(t, PASS, method="healing")
    asked = await t.refused(t.do(t.ann, "hp", value="rage 1"))
    await t.refused(t.press(t.ann, asked, "Before the rest"), "nothing changed")
    assert t["Bran"].scores == (2, 2, 3)


async def healed_and_then_knocked_out(t):
    await hit(t, rage=2)
    await t.rest()
    await heal(t, PASS, method="healing")
    await hit(t, grace=3)
    assert t["Bran"].scores == (2, 2, 0)


async def test_an_update_moves_no_earlier_healing_to_a_later_hit(xceptional):
    t = xceptional
    await hit(t, rage=1, grace=1)
    await t.rest()
    await heal(t, PASS, method="healing")
    await hit(t, precognition=1)
    asked = await t.refused(t.do(t.ann, "hp", value="rage 3, grace 2"))
    await t.press(t.ann, asked, "Before the rest")
    assert t["Bran"].scores == (3, 1, 3)


async def test_an_update_after_a_knockout_in_the_night_can_only_be_now(xceptional):
    t = xceptional
    await healed_and_then_knocked_out(t)
    asked = await t.refused(t.do(t.ann, "hp", value="rage 1"))
    assert asked.buttons == ["Now", "Cancel"]
    await t.press(t.ann, asked, "Now")
    assert t["Bran"].scores == (1, 2, 0)


async def test_a_form_sent_back_as_it_was_asks_nothing_and_changes_nothing(xceptional):
    t = xceptional
    await healed_and_then_knocked_out(t)
    form = await t.do(t.ann, "hp")
    await t.refused(t.submit(t.ann, form), "nothing changed")
    assert t["Bran"].scores == (2, 2, 0)


@pytest.mark.parametrize(("when", "target"), [("Before the rest", 2), ("Now", 6)])
async def test_an_update_after_a_failed_test_asks_since_it_may_set_the_fights_target(
    xceptional, when, target
):
    t = xceptional
    await hit(t, grace=3)
    await t.rest()
    await medic_fails(t)
    await t.press(t.ann, await t.refused(t.do(t.ann, "hp", value="rage 1")), when)
    assert f"Target {target} " in await t.do(t.ann, "fightforlife", FAIL)
