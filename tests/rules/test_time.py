"""R3 to R7, and the rulings on game time."""

import pytest


async def wait(r, duration):
    return await r.do(r.gm, "time advance", duration=duration)


async def now(r):
    return (await r.do(r.gm, "party")).message.embeds[0].description.splitlines()[0]


async def test_r3_least_lengths_and_the_day_turning_at_six(r):
    assert await now(r) == "Day 1, 08:00"
    await r.rest("short")
    assert await now(r) == "Day 1, 09:00"
    await r.rest("long")
    assert await now(r) == "Day 2, 06:00"
    await r.rest("long")
    assert await now(r) == "Day 3, 06:00"
    await wait(r, "23h")
    assert await now(r) == "Day 3, 05:00"
    await r.rest("long")
    assert await now(r) == "Day 4, 13:00"
    await r.rest(hours=7)
    await r.rest(hours=8)
    assert await now(r) == "Day 4, 04:00"


@pytest.mark.parametrize(("kind", "hours"), [("short", 0), ("short", 8), ("long", 7), ("long", 25)])
async def test_r3_hours_out_of_range(r, kind, hours):
    await r.refused(r.do(r.ann, "rest", kind=kind, hours=hours), "hours")


async def test_r4_a_fourth_rest_restores_nothing_and_says_why_and_the_next_day_works(r):
    await r.rest("short")
    await r.rest("short")
    assert "third rest" in await r.do(r.ann, "rest", kind="short")
    await r.press(r.gm, r.card, "Approve")
    await r.adjust("Bran", hp=10, d10=1, exhaustion=2, temp=3, awake=30)
    assert "only three rests a day" in await r.do(r.ann, "rest", kind="long")
    assert "only three rests a day" in await r.press(r.gm, r.card, "Approve")
    bran = r["Bran"]
    assert (bran.hp, bran.dice[0].left, bran.exhaustion, bran.temp, bran.awake) == (10, 1, 2, 0, 0)
    await r.rest("long")
    assert (r["Bran"].hp, r["Bran"].exhaustion) == (13, 0)


async def test_r4_is_counted_per_character_and_the_gm_may_allow_it_in_full(r):
    await r.adjust("Bran", short_rests=3, exhaustion=2)
    await r.adjust("Mira", exhaustion=2)
    await r.rest("short")
    assert (r["Bran"].exhaustion, r["Mira"].exhaustion) == (2, 1)
    await r.press(r.gm, await r.do(r.ann, "rest", kind="short"), "Allow in full")
    assert r["Bran"].exhaustion == 1


async def test_one_long_rest_a_day_restores(r):
    await r.rest("long", hours=8)
    await r.adjust("Bran", hp=10)
    assert "one long rest a day" in await r.rest("long", hours=8)
    assert r["Bran"].hp == 10


@pytest.mark.parametrize(("counts", "exhaustion"), [(None, 1), ("no", 0)])
async def test_setting_long_rest_counts(r, counts, exhaustion):
    if counts:
        await r.house(long_rest_counts=counts)
    await r.rest("long", hours=8)
    await r.adjust("Bran", exhaustion=3)
    for _ in range(3):
        await r.rest("short")
    assert r["Bran"].exhaustion == exhaustion


async def test_r5_a_short_rest_lifts_one_level_and_a_long_rest_all(r):
    await r.adjust("Bran", exhaustion=3)
    await r.rest("short")
    assert r["Bran"].exhaustion == 2
    await r.rest("long")
    assert r["Bran"].exhaustion == 0


async def test_a_rest_that_ends_while_max_hp_is_reduced_does_not_lower_hp(r):
    await r.adjust("Bran", exhaustion=5)
    await r.rest("short")
    assert (r["Bran"].hp, r["Bran"].exhaustion) == (22, 4)
    await r.rest("short")
    assert "HP 22/44" in r.card_text


async def test_r6_r7_example_4_never_resting(r):
    for hours, level in [(35, 0), (1, 1), (11, 1), (1, 2), (12, 3), (12, 4), (1, 5)]:
        await wait(r, f"{hours}h")
        assert r["Bran"].exhaustion == level
    asked = await r.refused(wait(r, "1h"), "Bran would die", "Mira would die")
    await r.press(r.gm, asked, "Confirm")
    assert r["Bran"].dead


async def test_one_long_step_equals_many_short_ones(r):
    await wait(r, "73h")
    assert r["Bran"].exhaustion == 5


async def short_rests_for_three_days(r):
    for _ in range(2):
        await wait(r, "24h")
        await r.rest("short")
    await wait(r, "24h")


async def test_r7_example_5_short_rests_alone(r):
    await short_rests_for_three_days(r)
    for level in range(4):
        assert r["Bran"].exhaustion == level
        await wait(r, "1h")


async def test_r6_and_r7_never_add_up(r):
    await r.adjust("Bran", awake=34, since_long_rest=71)
    await wait(r, "3h")
    assert r["Bran"].exhaustion == 2


@pytest.mark.parametrize(("debt", "level"), [(None, 1), ("resume", 3)])
async def test_setting_sleep_debt(r, debt, level):
    if debt:
        await r.house(sleep_debt=debt)
    await short_rests_for_three_days(r)
    await wait(r, "2h")
    await r.rest("short")
    await wait(r, "2h")
    assert r["Bran"].exhaustion == level


async def test_setting_exhaustion_clock_off(r):
    await r.house(exhaustion_clock="off")
    await wait(r, "30d")
    await r.house(exhaustion_clock="on")
    await wait(r, "35h")
    assert r["Bran"].exhaustion == 0


async def test_the_counts_start_at_creation_or_revival_and_stand_still_while_away(r):
    await r.do(r.bob, "character away")
    await wait(r, "40h")
    await r.do(r.bob, "character away")
    await r.create(r.cy, "Odo", "9", "d6", "0", "0", "")
    await r.adjust("Bran", state="dead")
    await r.adjust("Bran", state="alive")
    await wait(r, "35h")
    assert [r[name].exhaustion for name in ("Bran", "Mira", "Odo")] == [1, 0, 0]


@pytest.mark.parametrize(("options", "awake"), [({}, 8), ({"hours": 12}, 12)])
async def test_the_left_out_are_awake_for_the_stated_or_least_hours(r, options, awake):
    await r.adjust("Bran", hp=10)
    await r.choose(r.gm, await r.do(r.ann, "rest", kind="long", **options), "leave", "Bran")
    await r.press(r.gm, r.card, "Approve")
    assert (r["Bran"].awake, r["Bran"].hp) == (awake * 60, 10)


async def test_approving_a_rest_that_would_kill_the_watch_waits_for_confirm(r):
    await r.adjust("Bran", since_long_rest=72)
    assert "dead" in await r.choose(r.gm, await r.do(r.ann, "rest", kind="long"), "leave", "Bran")
    await r.press(r.gm, await r.refused(r.press(r.gm, r.card, "Approve"), "Bran"), "Confirm")
    assert r["Bran"].dead and "Dies of exhaustion" in r.card_text


async def test_skip_is_one_untreated_long_rest_a_day(r):
    await r.adjust("Bran", hp=10, d10=0, exhaustion=3)
    assert "HP 10/44 → 25/44" in await r.do(r.gm, "time skip", days=5)
    assert (r["Bran"].dice[0].left, r["Bran"].exhaustion, await now(r)) == (5, 0, "Day 6, 08:00")
    assert "Restores nothing" not in await r.do(r.ann, "rest", kind="long")


async def test_the_dying_block_approval_and_the_clock_until_settled_or_away(r):
    await r.adjust("Bran", hp=0)
    await r.refused(wait(r, "1h"), "dying", "Bran")
    await r.refused(r.do(r.gm, "time skip", days=1), "dying")
    assert "Dying" in await r.do(r.bob, "rest", kind="long")
    await r.refused(r.press(r.gm, r.card, "Approve"), "dying")
    await r.do(r.ann, "character away")
    await r.press(r.gm, r.card, "Approve")
    assert r["Bran"].dying and await now(r) == "Day 2, 06:00"


async def test_an_interrupted_rest_does_not_count_and_passes_no_time(r):
    before = r.state
    await r.press(r.gm, await r.do(r.ann, "rest", kind="long"), "Interrupt")
    assert r.state == before and "interrupted" in r.card_text and r.card_buttons == []


async def test_moving_the_clock_or_asking_again_during_a_rest_offers_finish(r):
    await r.adjust("Bran", hp=10, d10=1)
    await r.rest("short")
    again = await r.do(r.gm, "rest", kind="long")
    assert "already open" in again and "Finish" in again.buttons
    await r.press(r.gm, await r.refused(wait(r, "2h"), "still open"), "Finish")
    assert (r["Bran"].dice[0].left, await now(r), r.card_buttons) == (2, "Day 1, 11:00", [])
