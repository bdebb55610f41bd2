"""The `dice` setting. The bot's own dice are empty here, so any roll of theirs would fail."""

import pytest


async def test_a_roll_asks_for_its_faces_and_is_marked_as_entered(x):
    await x.house(dice="table")
    await x.adjust("Bran", rage=1)
    before = x.world.dump()
    form = await x.do(x.bob, "heal", patient="Bran")
    assert list(form.fields) == ["2d6: Healing for Bran"] and x.world.dump() == before
    seen = await x.submit(x.bob, form, "6, 4")
    assert "entered" in seen and "Rage 1/3 → 2/3" in seen and not seen.private
    assert "entered" in await x.do(x.ann, "log")


@pytest.mark.parametrize("typed", ["7 1", "3", "1 2 3", "0 1", "two three", "2.5 1"])
async def test_faces_are_checked_and_the_form_comes_back(x, typed):
    await x.house(dice="table")
    await x.adjust("Bran", rage=1)
    form = await x.do(x.bob, "heal", patient="Bran")
    mistake = await x.refused(x.submit(x.bob, form, typed), "2 faces", "1 to 6")
    again = await x.press(x.bob, mistake, "Continue")
    assert list(again.fields.values()) == [typed]
    assert "2 × 3 = 6" in await x.submit(x.bob, again, "2x3")


async def test_a_roll_that_depends_on_another_is_asked_for_afterwards(r):
    await r.house(dice="table")
    await r.adjust("Bran", hp=0)
    form = await r.do(r.bob, "heal", patient="Bran", method="check")
    halfway = await r.refused(r.submit(r.bob, form, "15"), "1d4")
    seen = await r.submit(r.bob, await r.press(r.bob, halfway, "Continue"), "3")
    assert "15 + 5 = 20" in seen and r["Bran"].wakes_in == 180


async def test_independent_rolls_share_a_form_and_the_card_is_updated(r):
    await r.house(dice="table")
    await r.adjust("Bran", hp=10)
    await r.adjust("Mira", hp=10)
    await r.rest("short")
    form = await r.press(r.bob, r.card, "Treat everyone")
    assert list(form.fields) == ["1d20: Medicine check for Bran", "2d20: Medicine check for Mira"]
    await r.submit(r.bob, form, "5", "4 20")
    halfway = await r.submit(r.ann, await r.press(r.ann, r.card, "Roll until full"), "10")
    await r.submit(r.ann, await r.press(r.ann, halfway, "Continue"), "3")
    assert r["Bran"].hp == 27 and "finished" in r.card_text


async def test_a_confirmation_is_kept_while_the_dice_are_entered(x):
    await x.house(dice="table")
    await x.adjust("Bran", grace=0)
    await x.rest()
    form = await x.press(x.gm, await x.press(x.gm, x.card, "Finish"), "Confirm")
    form = await x.press(x.gm, await x.submit(x.gm, form, "5 5"), "Continue")
    assert "Bran died" in await x.submit(x.gm, form, "5 5")


async def test_going_back_to_the_bots_dice(r):
    await r.house(dice="table")
    await r.house(dice="bot")
    await r.adjust("Bran", hp=0)
    assert "entered" not in await r.do(r.ann, "fightforlife", [10])
