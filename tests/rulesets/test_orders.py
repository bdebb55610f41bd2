"""Standing orders."""

import pytest

from tests.rulesets.steps import details


@pytest.fixture
async def resting(revisited):
    await revisited.adjust("Bran", hp=20)
    return revisited


async def finish(revisited, *roll):
    return await revisited.press(revisited.gm, revisited.card, "Finish", roll)


@pytest.mark.parametrize("kind", ["short", "long"])
async def test_with_no_orders_no_kit_or_die_is_spent(resting, kind):
    revisited = resting
    await revisited.rest(kind)
    await finish(revisited)
    assert (len(revisited["Bran"].dice_left), revisited["Mira"].kits) == (5, 10)


@pytest.mark.real_bot
async def test_finish_carries_them_out_and_says_so(resting):
    t = resting
    await t.order(t.ann, "Bran", healing="my part")
    await t.order(t.bob, "Mira", Treating="checks and kits")
    await t.adjust("Bran", d10=2)
    assert "play my part at Finish" in await t.do(t.bob, "character sheet", character="Bran")
    await t.rest("long")
    await finish(t, 5)
    assert "📜 Sleep +3 · Kit · Check 10, passed · 2 dice +21" in t.card_text
    assert "📜 marks what standing orders did" in t.card_text
    working = await details(t)
    assert "Mira treats Bran, by Mira's standing orders" in working
    assert "Bran spends 2 Hit Dice, by standing orders" in working
    assert (t["Bran"].hp, len(t["Bran"].dice_left), t["Mira"].kits) == (44, 3, 9)


@pytest.mark.real_bot
async def test_a_healer_with_no_orders_makes_the_check_and_keeps_the_kit(resting):
    t = resting
    await t.order(t.ann, "Bran", healing="my part")
    await t.rest("short")
    await finish(t, 5, 4)
    assert (t["Bran"].hp, t["Mira"].kits) == (26, 10)
    assert "Mira treats Bran, by Bran's standing orders" in await details(t)


@pytest.mark.parametrize(
    ("treating", "faces", "kits"), [("ask me", [5, 4], 2), ("checks and kits", [5, 1, 4], 1)]
)
async def test_orders_to_heal_spend_an_own_kit_only_with_orders_to_treat(
    resting, treating, faces, kits
):
    t = resting
    await t.adjust("Bran", kits=2)
    await t.order(t.ann, "Bran", healing="my part", Treating=treating)
    await t.rest("short")
    await finish(t, *faces)
    assert (t["Bran"].hp, t["Bran"].kits, t["Mira"].kits) == (26, kits, 10)


async def test_no_kit_goes_to_someone_who_has_neither_accepted_nor_left_orders(resting):
    t = resting
    await t.order(t.bob, "Mira", Treating="checks and kits")
    await t.rest("short")
    await finish(t)
    assert (t["Bran"].hp, t["Mira"].kits) == (20, 10)


async def test_with_no_medic_a_spender_checks_themself(resting):
    t = resting
    await t.order(t.bob, "Mira", Treating="nobody else")
    await t.order(t.ann, "Bran", healing="my part")
    await t.rest("short")
    await finish(t, 10, 11, 4)
    assert t["Bran"].hp == 26


async def test_done_sets_them_aside(resting):
    revisited = resting
    await revisited.order(revisited.ann, "Bran", healing="my part")
    await revisited.rest("long")
    await revisited.press(revisited.ann, revisited.card, "Done")
    assert (revisited["Bran"].hp, revisited.state.rest) == (23, None)


@pytest.mark.real_bot
async def test_xceptional_orders_break_ties_and_bench_a_medic(xceptional):
    await xceptional.adjust("Bran", rage=1, grace=1)
    await xceptional.order(xceptional.ann, "Bran", tie="Grace")
    await xceptional.order(xceptional.bob, "Mira", medic="nobody")
    await xceptional.rest()
    await finish(xceptional, 6, 6)
    seen = xceptional.card_text
    assert (
        "Guided Recovery by Bran" in await details(xceptional)
        and "📜 Guided 6×6 ✓ · Dawn +1" in seen
    )
    assert "Standing orders chose" in seen
    assert xceptional["Bran"].scores == (1, 2, 2)


async def test_no_kit_is_ordered_where_it_would_add_nothing(revisited):
    await revisited.adjust("Bran", hp=39)
    await revisited.order(revisited.ann, "Bran", healing="my part")
    await revisited.order(revisited.bob, "Mira", Treating="checks and kits")
    await revisited.rest("long")
    await finish(revisited, 1)
    assert (revisited["Bran"].hp, revisited["Mira"].kits) == (44, 10)


async def test_a_free_half_is_never_lost_by_pressing_done(resting):
    revisited = resting
    await revisited.house(half="max-hp")
    await revisited.rest("long")
    await revisited.do(revisited.bob, "heal", [5], patient="Bran", method="check")
    await revisited.press(revisited.ann, revisited.card, "Done")
    assert revisited["Bran"].hp == 44


@pytest.mark.real_bot
async def test_a_medic_with_orders_not_to_help_is_warned_of_and_can_still_choose_to(xceptional):
    await xceptional.adjust("Bran", grace=0)
    await xceptional.order(xceptional.bob, "Mira", medic="nobody")
    assert "no medic has orders to help" in await xceptional.do(xceptional.ann, "rest")
    await xceptional.press(xceptional.gm, xceptional.card, "Approve")
    assert await xceptional.rest_buttons(xceptional.gm) == [
        "Fight for Life", "Done", "Finish", "More…",
        "Update HP", "Nudge", "Treat everyone", "Treat one…", "Details",
    ]  # fmt: skip
    await xceptional.press(xceptional.bob, xceptional.card, "Treat everyone", [5, 5, 6, 6])
    assert "Guided Recovery by Mira: passed" in await details(xceptional)
