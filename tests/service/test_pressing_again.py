"""Telling a double tap from a button that is pressed again on purpose."""

import pytest

from tests.support.seen import controls_of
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


async def test_anothers_action_between_two_taps_does_not_make_them_two_rolls(revisited, fall):
    t = revisited
    await t.create(t.cy, "Odo", *BRAN)
    await t.press(t.ann, fall, "Death save", [12])
    await t.do(t.gm, "damage", character="Odo", amount=3)
    await t.refused(t.press(t.ann, fall, "Death save"), "already been done", "wait a few seconds")


async def test_a_board_that_is_redrawn_between_two_taps_rolls_once(revisited, fall):
    t = revisited
    first = (await t.do(t.gm, "party", live=True)).message

    def board():
        return next(m for m in t.channel.history() if m.id == first.id)

    tapped = controls_of(board())
    await t.press(t.ann, board(), "Death save", [12])
    await t.world.env.advance_time(3)
    assert controls_of(board()) != tapped
    await t.refused(t.press(t.ann, board(), "Death save"), "already been done")
    await t.world.env.advance_time(3)
    await t.press(t.ann, board(), "Death save", [12])
    assert t["Bran"].successes == 2


async def test_the_card_of_one_save_rolls_the_next_at_once(revisited, fall):
    t, card = revisited, fall
    for face in (12, 3, 12):
        card = await t.press(t.ann, card, "Death save", [face])
    assert (t["Bran"].successes, t["Bran"].failures) == (2, 1)


async def test_it_is_a_roll_once_they_have_done_something_else_themselves(revisited, fall):
    t = revisited
    await t.press(t.ann, fall, "Death save", [12])
    await t.do(t.ann, "damage", character="Bran", amount=1)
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
