"""R3 to R7, and the rulings on game time."""

import pytest
from msgspec.structs import replace


async def wait(revisited, duration):
    return await revisited.do(revisited.gm, "time advance", duration=duration)


async def now(revisited):
    return (await revisited.do(revisited.gm, "party")).message.embeds[0].description.splitlines()[0]


async def test_r3_least_lengths_and_the_date_turning_at_midnight(revisited):
    assert await now(revisited) == "Day 1, 08:00"
    await revisited.rest("short")
    assert await now(revisited) == "Day 1, 09:00"
    await revisited.rest("long")
    assert await now(revisited) == "Day 2, 06:00"
    await revisited.rest("long")
    assert await now(revisited) == "Day 3, 06:00"
    await wait(revisited, "23h")
    assert await now(revisited) == "Day 4, 05:00"
    await revisited.rest("long")
    assert await now(revisited) == "Day 4, 13:00"
    await revisited.rest(hours=7)
    await revisited.rest(hours=8)
    assert await now(revisited) == "Day 5, 04:00"


@pytest.mark.parametrize(("kind", "hours"), [("short", 0), ("short", 8), ("long", 7), ("long", 25)])
async def test_r3_hours_out_of_range(revisited, kind, hours):
    await revisited.refused(revisited.do(revisited.ann, "rest", kind=kind, hours=hours), "hours")


async def test_r4_a_fourth_rest_restores_nothing_and_says_why_and_the_next_day_works(revisited):
    await revisited.rest("short")
    await revisited.rest("short")
    assert "third rest" in await revisited.do(revisited.ann, "rest", kind="short")
    await revisited.press(revisited.gm, revisited.card, "Approve")
    await revisited.adjust("Bran", hp=10, d10=1, exhaustion=2, temp=3, awake=30)
    assert "the limit is three rests a day" in await revisited.do(
        revisited.ann, "rest", kind="long"
    )
    assert "the limit is three rests a day" in await revisited.press(
        revisited.gm, revisited.card, "Approve"
    )
    bran = revisited["Bran"]
    assert (bran.hp, bran.dice[0].left, bran.exhaustion, bran.temp, bran.awake) == (10, 1, 2, 3, 0)
    await revisited.rest("long")
    assert (revisited["Bran"].hp, revisited["Bran"].exhaustion) == (13, 0)


async def test_r4_is_counted_per_character_and_the_gm_may_allow_it_in_full(revisited):
    await revisited.adjust("Bran", short_rests=3, exhaustion=2)
    await revisited.adjust("Mira", exhaustion=2)
    await revisited.rest("short")
    assert (revisited["Bran"].exhaustion, revisited["Mira"].exhaustion) == (2, 1)
    await revisited.press(
        revisited.gm, await revisited.do(revisited.ann, "rest", kind="short"), "Allow in full"
    )
    assert revisited["Bran"].exhaustion == 1


async def test_one_long_rest_a_day_restores(revisited):
    await revisited.rest("long", hours=8)
    await revisited.adjust("Bran", hp=10)
    assert "one long rest a day" in await revisited.rest("long", hours=8)
    assert revisited["Bran"].hp == 10


@pytest.mark.parametrize(("counts", "exhaustion"), [(None, 1), ("no", 0)])
async def test_setting_long_rest_counts(revisited, counts, exhaustion):
    if counts:
        await revisited.house(long_rest_counts=counts)
    await revisited.rest("long", hours=8)
    await revisited.adjust("Bran", exhaustion=3)
    for _ in range(3):
        await revisited.rest("short")
    assert revisited["Bran"].exhaustion == exhaustion


async def test_r5_a_short_rest_lifts_one_level_and_a_long_rest_all(revisited):
    await revisited.adjust("Bran", exhaustion=3)
    await revisited.rest("short")
    assert revisited["Bran"].exhaustion == 2
    await revisited.rest("long")
    assert revisited["Bran"].exhaustion == 0


async def test_a_rest_that_ends_while_max_hp_is_reduced_does_not_lower_hp(revisited):
    await revisited.adjust("Bran", exhaustion=5)
    await revisited.rest("short")
    assert (revisited["Bran"].hp, revisited["Bran"].exhaustion) == (22, 4)
    await revisited.rest("short")
    assert "22/44" in revisited.card_text


async def test_r6_r7_example_4_never_resting(revisited):
    for hours, level in [(35, 0), (1, 1), (11, 1), (1, 2), (12, 3), (12, 4), (1, 5)]:
        await wait(revisited, f"{hours}h")
        assert revisited["Bran"].exhaustion == level
    asked = await revisited.refused(wait(revisited, "1h"), "Bran and Mira would die")
    await revisited.press(revisited.gm, asked, "Confirm")
    assert revisited["Bran"].dead


async def test_one_long_step_equals_many_short_ones(revisited):
    await wait(revisited, "73h")
    assert revisited["Bran"].exhaustion == 5


async def short_rests_for_three_days(revisited):
    for _ in range(2):
        await wait(revisited, "24h")
        await revisited.rest("short")
    await wait(revisited, "24h")


async def test_r7_example_5_short_rests_alone(revisited):
    await short_rests_for_three_days(revisited)
    for level in range(4):
        assert revisited["Bran"].exhaustion == level
        await wait(revisited, "1h")


async def test_r6_and_r7_never_add_up(revisited):
    await revisited.adjust("Bran", awake=34, since_long_rest=71)
    await wait(revisited, "3h")
    assert revisited["Bran"].exhaustion == 2


@pytest.mark.parametrize(("debt", "level"), [(None, 1), ("resume", 3)])
async def test_setting_sleep_debt(revisited, debt, level):
    if debt:
        await revisited.house(sleep_debt=debt)
    await short_rests_for_three_days(revisited)
    await wait(revisited, "2h")
    await revisited.rest("short")
    await wait(revisited, "2h")
    assert revisited["Bran"].exhaustion == level


async def test_setting_exhaustion_clock_off(revisited):
    await revisited.house(exhaustion_clock="off")
    await wait(revisited, "30d")
    await revisited.house(exhaustion_clock="on")
    await wait(revisited, "35h")
    assert revisited["Bran"].exhaustion == 0


async def test_the_counts_start_at_creation_or_revival_and_stand_still_while_away(revisited):
    await revisited.do(revisited.bob, "character away")
    await wait(revisited, "40h")
    await revisited.do(revisited.bob, "character away")
    await revisited.create(revisited.cy, "Odo", "9", "d6", "0", "0", "")
    await revisited.adjust("Bran", state="dead")
    await revisited.adjust("Bran", state="alive")
    await wait(revisited, "35h")
    assert [revisited[name].exhaustion for name in ("Bran", "Mira", "Odo")] == [1, 0, 0]


@pytest.mark.parametrize(("options", "awake"), [({}, 8), ({"hours": 12}, 12)])
async def test_the_left_out_are_awake_for_the_stated_or_least_hours(revisited, options, awake):
    await revisited.adjust("Bran", hp=10)
    await revisited.choose(
        revisited.gm,
        await revisited.do(revisited.ann, "rest", kind="long", **options),
        "leave",
        "Bran",
    )
    await revisited.press(revisited.gm, revisited.card, "Approve")
    assert (revisited["Bran"].awake, revisited["Bran"].hp) == (awake * 60, 10)


async def test_approving_a_rest_that_would_kill_someone_left_out_waits_for_confirm(revisited):
    await revisited.adjust("Bran", since_long_rest=72)
    await revisited.choose(
        revisited.gm, await revisited.do(revisited.ann, "rest", kind="long"), "leave", "Bran"
    )
    assert "and death" in revisited.card_text
    await revisited.press(
        revisited.gm,
        await revisited.refused(revisited.press(revisited.gm, revisited.card, "Approve"), "Bran"),
        "Confirm",
    )
    assert revisited["Bran"].dead and "Exhaustion 0 → 6" in revisited.card_text


async def test_skip_is_one_untreated_long_rest_a_day(revisited):
    await revisited.adjust("Bran", hp=10, d10=0, exhaustion=3)
    # Three nights' natural healing, and on the second all five dice, for 1 + 2 each.
    seen = await revisited.do(revisited.gm, "time skip", [1] * 5, days=3)
    assert "10 → 34/44" in seen
    assert (revisited["Bran"].dice[0].left, revisited["Bran"].exhaustion, await now(revisited)) == (
        5,
        0,
        "Day 4, 08:00",
    )
    await revisited.rest("long")
    assert revisited["Bran"].hp == 34 + 3  # a night's natural healing, so this rest restores too


async def test_the_dying_block_approval_and_the_clock_until_settled_or_away(revisited):
    await revisited.adjust("Bran", hp=0)
    await revisited.refused(wait(revisited, "1h"), "dying", "Bran")
    await revisited.refused(revisited.do(revisited.gm, "time skip", days=1), "dying")
    assert "dying, so the rest cannot begin" in await revisited.do(
        revisited.bob, "rest", kind="long"
    )
    await revisited.refused(revisited.press(revisited.gm, revisited.card, "Approve"), "dying")
    await revisited.do(revisited.ann, "character away")
    await revisited.press(revisited.gm, revisited.card, "Approve")
    assert revisited["Bran"].dying and await now(revisited) == "Day 2, 06:00"


async def test_an_interrupted_rest_does_not_count_and_passes_no_time(revisited):
    before = revisited.state
    await revisited.press(
        revisited.gm, await revisited.do(revisited.ann, "rest", kind="long"), "Interrupt"
    )
    assert (
        replace(revisited.state, interrupted=None) == before
        and "interrupted" in revisited.card_text
        and revisited.card_buttons == ["Resume"]
    )


async def test_moving_the_clock_or_asking_again_during_a_rest_offers_finish(revisited):
    await revisited.adjust("Bran", hp=10, d10=1)
    await revisited.rest("short")
    again = await revisited.do(revisited.gm, "rest", kind="long")
    assert "already open" in again and "Finish" in again.buttons
    await revisited.press(
        revisited.gm, await revisited.refused(wait(revisited, "2h"), "still open"), "Finish"
    )
    assert (revisited["Bran"].dice[0].left, await now(revisited), revisited.card_buttons) == (
        2,
        "Day 1, 11:00",
        ["Update HP", "Details"],
    )
