"""Telling a double tap from a button that is pressed again on purpose."""

import pytest

from tests.support.table import BRAN

ROUND = 6  # seconds


@pytest.fixture
async def fall(revisited):
    """The card on which Bran and Mira drop to 0 HP."""
    await revisited.adjust("Bran", hp=1)
    await revisited.adjust("Mira", hp=1)
    return await revisited.do(revisited.gm, "damage", character="Bran, Mira", amount=1)


async def test_a_death_save_a_round_later_is_a_roll_and_each_double_tap_is_not(revisited, fall):
    t = revisited
    for successes in (1, 2):
        await t.press(t.ann, fall, "Death save", [12])
        await t.world.env.advance_time(1)
        await t.refused(t.press(t.ann, fall, "Death save"), "already been done")
        assert t["Bran"].successes == successes
        await t.world.env.advance_time(ROUND)


async def test_it_is_a_roll_once_something_else_has_been_done(revisited, fall):
    t = revisited
    await t.create(t.cy, "Odo", *BRAN)
    await t.press(t.ann, fall, "Death save", [12])
    await t.do(t.gm, "damage", character="Odo", amount=3)
    await t.press(t.ann, fall, "Death save", [12])
    assert t["Bran"].successes == 2


async def test_two_players_double_taps_that_cross_roll_once_each(revisited, fall):
    t = revisited
    for player in (t.ann, t.bob):
        await t.press(player, fall, "Death save", [12])
    for player in (t.ann, t.bob):
        await t.refused(t.press(player, fall, "Death save"), "already been done")
    assert t["Bran"].successes == t["Mira"].successes == 1


async def test_with_real_dice_each_round_asks_for_its_own_roll(revisited, fall):
    t = revisited
    await t.house(dice="table")
    for face in ("12", "3"):
        form = await t.press(t.ann, fall, "Death save")
        await t.submit(t.ann, form, face)
        await t.world.env.advance_time(ROUND)
    assert (t["Bran"].successes, t["Bran"].failures) == (1, 1)


async def test_first_aid_is_offered_again_from_the_same_card(revisited, fall):
    t = revisited
    await t.create(t.cy, "Odo", *BRAN)
    for name in ("Bran", "Mira"):
        ways = await t.press(t.cy, fall, "First aid")
        if name in ways.buttons:
            ways = await t.press(t.cy, ways, name)
        await t.press(t.cy, ways, "Spare the Dying", [2])
        assert t[name].stable
