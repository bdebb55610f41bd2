"""Real dice, when the house rule changes under them. Any roll of the bot's own would fail here."""


async def test_faces_already_entered_count_after_the_gm_switches_to_the_bots_dice(revisited):
    t = revisited
    await t.house(dice="table")
    await t.adjust("Bran", hp=0)
    form = await t.do(t.bob, "heal", patient="Bran", method="check")
    halfway = await t.submit(t.bob, form, "15")
    await t.house(dice="bot")
    await t.submit(t.bob, await t.press(t.bob, halfway, "Continue"), "3")
    assert t["Bran"].wakes_in == 3 * 60


async def test_so_do_faces_that_were_mistyped(xceptional):
    t = xceptional
    await t.house(dice="table")
    await t.adjust("Bran", rage=1)
    mistake = await t.submit(t.bob, await t.do(t.bob, "heal", patient="Bran"), "2 33")
    await t.house(dice="bot")
    again = await t.press(t.bob, mistake, "Continue")
    assert list(again.fields.values()) == ["2 33"]
