"""Standing orders."""

import pytest


@pytest.fixture
async def resting(r):
    await r.adjust("Bran", hp=20)
    return r


async def finish(r, *roll):
    return await r.press(r.gm, r.card, "Finish", roll)


@pytest.mark.parametrize("kind", ["short", "long"])
async def test_with_no_orders_no_kit_or_die_is_spent(resting, kind):
    r = resting
    await r.rest(kind)
    await finish(r)
    assert (len(r["Bran"].dice_left), r["Mira"].kits) == (5, 10)


async def test_finish_carries_them_out_and_says_so(resting):
    r = resting
    await r.order(r.ann, "Bran", Hit="until full")
    await r.order(r.bob, "Mira", Treating="checks and kits")
    assert "spend until full" in await r.do(r.bob, "character sheet", character="Bran")
    await r.rest("long")
    assert (await finish(r, 5)).text.count("Standing orders") == 2
    assert (r["Bran"].hp, len(r["Bran"].dice_left), r["Mira"].kits) == (44, 3, 9)


async def test_checks_only_spends_no_kit(resting):
    r = resting
    await r.order(r.ann, "Bran", Hit="until full")
    await r.order(r.bob, "Mira", Treating="with checks")
    await r.rest("short")
    await finish(r, 5, 4)
    assert (r["Bran"].hp, r["Mira"].kits) == (26, 10)


async def test_no_kit_goes_to_someone_who_saves_their_dice(resting):
    r = resting
    await r.order(r.bob, "Mira", Treating="checks and kits")
    await r.rest("short")
    await finish(r, 5)
    assert (r["Bran"].hp, r["Mira"].kits) == (20, 10)


async def test_with_no_medic_a_spender_checks_themself(resting):
    r = resting
    await r.order(r.ann, "Bran", Hit="until full")
    await r.rest("short")
    await finish(r, 10, 11, 4)
    assert r["Bran"].hp == 26


async def test_done_sets_them_aside(resting):
    r = resting
    await r.order(r.ann, "Bran", Hit="until full")
    await r.rest("long")
    await r.press(r.ann, r.card, "Done")
    assert (r["Bran"].hp, r.state.rest) == (23, None)


async def test_they_can_follow_the_suggestion(resting):
    r = resting
    await r.order(r.ann, "Bran", Hit="suggestion")
    await r.order(r.bob, "Mira", Treating="suggestion")
    await r.rest("short")
    await finish(r, 5, 1, 7)
    assert (r["Bran"].hp, r["Mira"].kits) == (29, 9)


async def test_xceptional_orders_break_ties_and_bench_a_medic(x):
    await x.adjust("Bran", rage=1, grace=1)
    await x.order(x.ann, "Bran", tie="Grace")
    await x.order(x.bob, "Mira", medic="nobody")
    await x.rest()
    seen = await finish(x, 6, 6)
    assert "Guided Recovery by Bran" in seen and "Standing orders" in seen
    assert x["Bran"].scores == (1, 2, 2)


async def test_a_follower_of_the_suggestion_is_treated_by_the_ordered_medic(resting):
    r = resting
    await r.order(r.ann, "Bran", Hit="suggestion", Treating="suggestion")
    await r.order(r.bob, "Mira", Treating="checks and kits")
    await r.rest("short")
    assert "Mira's check: passed" in await finish(r, 5, 1, 7)


async def test_no_kit_is_ordered_where_it_would_add_nothing(r):
    await r.adjust("Bran", hp=40)
    await r.order(r.ann, "Bran", Hit="until full")
    await r.order(r.bob, "Mira", Treating="checks and kits")
    await r.rest("long")
    await finish(r, 4, 1)
    assert (r["Bran"].hp, r["Mira"].kits) == (44, 10)


async def test_a_free_half_is_never_lost_by_pressing_done(resting):
    r = resting
    await r.house(half="max-hp")
    await r.rest("long")
    await r.do(r.bob, "heal", [5], patient="Bran", method="check")
    await r.press(r.ann, r.card, "Done")
    assert r["Bran"].hp == 44


async def test_a_medic_with_orders_not_to_help_is_warned_of_and_can_still_choose_to(x):
    await x.adjust("Bran", grace=0)
    await x.order(x.bob, "Mira", medic="nobody")
    assert "No medic has orders to help" in await x.do(x.ann, "rest")
    await x.press(x.gm, x.card, "Approve")
    assert "Mira tends" in await x.press(x.bob, x.card, "Suggest")
