"""Each preset takes the other's settings, and its rules say so."""

import pytest

from tests.support.fifth_edition import clock, hurt, start


async def test_healing_revisited_with_gritty_rests(world):
    table = await start(world, "revisited", rest_length="gritty")
    await hurt(table, "Bran", 30)
    await table.rest("long")
    assert (clock(table), table["Bran"].hp) == ("Day 8, 08:00", 17)
    assert "Treat everyone" in await table.rest_buttons(table.bob)


@pytest.mark.real_bot
async def test_plain_5e_with_the_exhaustion_clock(world):
    table = await start(world, "5e", exhaustion_clock="on")
    asked = await table.do(table.gm, "time advance", duration="48h")
    await table.press(table.gm, asked, "Stay awake")
    assert table["Bran"].exhaustion == 2
    assert "at 36, 48, 60 and 72 hours" in await table.do(table.gm, "log")


async def test_plain_5e_with_a_harder_check_that_wakes(world):
    table = await start(world, "5e", medicine_dc="15", kit_and_check="wakes")
    await hurt(table, "Bran", 44)
    await table.do(table.bob, "heal", [9], patient="Bran", method="check")
    assert table["Bran"].dying
    await table.do(table.bob, "heal", [10], patient="Bran", method="both")
    assert table["Bran"].hp == 1


async def test_healing_revisited_where_hit_dice_need_a_kit(world):
    table = await start(world, "revisited", kit_dependency="on")
    await hurt(table, "Bran", 30)
    await table.rest("long")
    await table.refused(table.do(table.bob, "heal", patient="Bran", method="check"), "a kit use")
    await table.do(table.bob, "heal", [15], patient="Bran", method="both")
    await table.press(table.ann, table.card, "Roll until full")
    assert table["Bran"].hp == 44


@pytest.mark.parametrize(
    ("ruleset", "number", "usual"),
    [("5e", "W3", "8 hours or more restores"), ("revisited", "R3", "eight")],
)
async def test_the_rules_give_a_rest_as_it_is_set(world, ruleset, number, usual):
    table = await start(world, ruleset)
    assert usual in await table.do(table.ann, "rules", topic=number)
    await table.house(rest_length="gritty")
    seen = await table.do(table.ann, "rules", topic=number)
    assert "7 days" in seen and usual not in seen


@pytest.mark.real_bot
async def test_so_does_the_log(world):
    table = await start(world, "5e")
    await hurt(table, "Bran", 30)
    await table.rest("long")
    assert "long rest of 8 hours" in await table.do(table.gm, "log")
    await table.house(rest_length="gritty")
    await hurt(table, "Bran", 30)
    await table.rest("long")
    seen = await table.do(table.gm, "log")
    assert "it takes 7 days" in seen and "long rest of 8 hours" not in seen
