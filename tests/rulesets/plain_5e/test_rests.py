"""Rests as written, with the usual settings, through the real bot."""

import pytest

from tests.rulesets.steps import lost_by_finish
from tests.support.fifth_edition import clock, hurt, start


@pytest.mark.real_bot
async def test_a_new_campaign_says_its_edition_and_offers_the_other(world):
    table = await world.server.table()
    seen = await table.do(table.admin, "config ruleset", ruleset="5e", gm=table.gm)
    assert "2024 rules" in seen
    await table.press(table.gm, seen, "Play the 2014 rules")
    assert table.state.settings == {"edition": "2014"}


async def test_example_1_is_one_command_and_one_press(plain, edition):
    await plain.adjust("Bran", hp=10, d10=0, exhaustion=2, temp=3)
    await plain.do(plain.ann, "rest", kind="long")
    assert "until morning" in plain.card_text
    await plain.press(plain.gm, plain.card, "Approve")
    sheet = plain["Bran"]
    assert (sheet.hp, sheet.exhaustion, sheet.temp) == (44, 1, 0)
    assert len(sheet.dice_left) == {"2014": 2, "2024": 5}[edition]
    assert plain.state.rest is None and "Day 1, 08:00 → Day 2, 06:00" in plain.card_text


async def test_example_2(world):
    table = await start(world, "5e", edition="2014")
    await table.adjust("Bran", hit_dice="1d10", d10=0)
    await table.adjust("Mira", hit_dice="3d8 + 2d6", d8=0, d6=0)
    await table.rest("long")
    assert (table["Bran"].dice_left, table["Mira"].dice_left) == ((10,), (8, 8))


async def test_example_3(plain, edition):
    await plain.adjust("Bran", con="=-2", hp=10, d10=1)
    await plain.rest("short")
    await plain.press(plain.ann, plain.card, "Roll until full", [1])
    assert plain["Bran"].hp == {"2014": 10, "2024": 11}[edition]


async def test_example_4(plain):
    for _ in range(2):
        await hurt(plain, "Bran", 30)
        await plain.rest("long")
        assert plain["Bran"].hp == 44
    assert clock(plain) == "Day 3, 06:00"


async def test_a_routine_short_rest_adds_one_press_for_each_player(plain):
    await hurt(plain, "party", 12)
    await plain.rest("short")
    await plain.press(plain.ann, plain.card, "Roll until full", [3, 9])
    await plain.press(plain.bob, plain.card, "Roll until full", [8, 1])
    assert (plain["Bran"].hp, plain["Mira"].hp, clock(plain)) == (44, 32, "Day 1, 09:00")
    assert plain.state.rest is None and "1 HP short" in plain.card_text


async def test_short_rests_have_no_limit_and_give_nothing_but_dice(plain):
    await plain.adjust("Bran", hp=1, exhaustion=1, temp=2)
    for _ in range(4):
        await plain.rest("short")
        panel = await plain.press(plain.ann, plain.card, "Hit Dice")
        await plain.press(plain.ann, await plain.press(plain.ann, panel, "One", [4]), "Done")
    sheet = plain["Bran"]
    assert (sheet.hp, sheet.dice_left, sheet.exhaustion, sheet.temp) == (25, (10,), 1, 2)


async def test_kits_and_checks_stabilise_and_do_nothing_else(plain):
    def heal(method, *faces):
        return plain.do(plain.bob, "heal", faces, patient="Bran", method=method)

    await hurt(plain, "Bran", 44)
    await heal("check", 4)
    assert plain["Bran"].dying
    await heal("both", 20, 1)
    assert (plain["Bran"].hp, plain["Bran"].wakes_in) == (0, 60)
    await plain.refused(heal("both"), "already stable")
    await plain.do(plain.gm, "time advance", duration="1h")
    await plain.refused(heal("kit"), "do nothing")
    await plain.rest("short")
    await plain.refused(heal("kit"), "needs no treatment")


async def stabilised(table, hours):
    await hurt(table, "Bran", 44)
    await table.do(table.bob, "heal", [hours], patient="Bran", method="kit")


async def test_the_stable_in_a_short_rest(plain, edition):
    await stabilised(plain, 3)
    await plain.do(plain.gm, "rest", kind="short")
    assert ("Bran: this rest would restore nothing" in plain.card_text) == (edition == "2024")
    await plain.press(plain.gm, plain.card, {"2014": "Approve", "2024": "Allow in full"}[edition])
    await plain.press(plain.ann, plain.card, "Roll until full", [10] * 4)
    assert plain["Bran"].hp == 44


async def test_the_knocked_out_may_take_a_short_rest(plain, edition):
    await hurt(plain, "Bran", 44, [4] * (edition == "2014"), kind="knockout")
    await plain.rest("short")
    await plain.press(plain.ann, plain.card, "Roll until full", [10] * 4)
    assert plain["Bran"].hp == 44


async def test_a_long_rest_waits_for_the_stable_to_wake(plain):
    await plain.do(plain.gm, "time advance", duration="22:00")
    await stabilised(plain, 3)
    await plain.do(plain.gm, "rest", kind="long")
    assert "until Day 2, 09:00" in plain.card_text
    await plain.press(plain.gm, plain.card, "Approve")
    assert plain["Bran"].hp == 44 and "Wakes +1 · Sleep +43" in plain.card_text


@pytest.mark.parametrize(("button", "hp"), [("Approve", 14), ("Allow in full", 44)])
async def test_with_hours_the_card_warns_of_a_rest_too_soon(plain, button, hp):
    await plain.rest("long")
    await hurt(plain, "Bran", 30)
    await plain.do(plain.gm, "rest", hours=8)
    assert "Bran and Mira: this rest would restore nothing" in plain.card_text
    await plain.press(plain.gm, plain.card, button)
    assert (plain["Bran"].hp, clock(plain)) == (hp, "Day 2, 14:00")
    assert ("Recharge" in plain.card_text) == (hp == 44)


async def test_each_interruption_adds_an_hour_only_in_2024(plain, edition):
    await plain.do(plain.gm, "rest", hours=8)
    for _ in range(2):
        await plain.press(plain.gm, await plain.press(plain.gm, plain.card, "Interrupt"), "Resume")
    assert ("added 2 hours" in plain.card_text) == (edition == "2024")
    await plain.press(plain.gm, plain.card, "Approve")
    assert clock(plain) == {"2014": "Day 1, 16:00", "2024": "Day 1, 18:00"}[edition]


async def test_going_without_rest_costs_nothing(plain):
    await plain.do(plain.gm, "time advance", duration="30d")
    assert plain["Bran"].exhaustion == 0


async def test_standing_orders_are_followed_at_finish(plain):
    await plain.order(plain.ann, "Bran", healing="at Finish")
    await hurt(plain, "party", 12)
    await plain.rest("short")
    assert "Finish now would leave Mira hurt" in await lost_by_finish(plain)
    await plain.press(plain.gm, plain.card, "Finish", [10])
    assert (plain["Bran"].hp, plain["Mira"].hp) == (44, 21)


async def test_real_dice_are_asked_for_one_at_a_time(plain):
    await plain.house(dice="table")
    await hurt(plain, "Bran", 12)
    await plain.rest("short")
    form = await plain.press(plain.ann, plain.card, "Roll until full")
    form = await plain.press(plain.ann, await plain.submit(plain.ann, form, "3"), "Continue")
    await plain.submit(plain.ann, form, "5")
    assert (plain["Bran"].hp, len(plain["Bran"].dice_left)) == (44, 3)


async def test_odds(plain):
    await plain.adjust("Bran", hp=4, d10=2)
    seen = await plain.refused(plain.do(plain.ann, "odds"), "19/44 HP on average", "44/44 HP")
    assert seen.message.attachments
    await plain.refused(plain.do(plain.bob, "odds"), "Nothing to roll for")


async def test_the_rules_follow_the_edition(plain, edition):
    seen = await plain.do(plain.ann, "rules", topic="long-rest")
    assert ("half of your Hit Dice" in seen) == (edition == "2014")
    assert ("16 hours" in seen) == (edition == "2024")


@pytest.mark.real_bot
async def test_an_export_in_mid_rest_carries_on_in_another_server(plain):
    await plain.do(plain.bob, "heal", patient="Bran", method="aid")
    await plain.do(plain.bob, "character traits", trait="chef")
    await hurt(plain, "Bran", 9, kind="drain")
    await hurt(plain, "Bran", 9)
    await plain.rest("short")
    data = await (await plain.do(plain.gm, "campaign export")).message.attachments[0].read()
    abroad = await (await plain.world.new_server()).table()
    await abroad.do(abroad.admin, "campaign import", file=("campaign.json.gz", data))
    assert abroad.state == plain.state
    await abroad.do(abroad.admin, "config gm", who=abroad.gm)
    asked = await abroad.press(abroad.gm, await abroad.do(abroad.gm, "rest"), "Roll until full")
    await abroad.press(abroad.gm, asked, "Bran", [1, 8])
    assert abroad["Bran"].hp == 40
