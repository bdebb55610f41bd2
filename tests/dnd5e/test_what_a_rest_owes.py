"""A rest gives what it owes, whatever the order in which things are done."""

import pytest

from tests.rulesets.steps import details
from tests.support.fifth_edition import clock, hurt, start


async def test_hp_updated_after_approval_are_from_before_the_rest(world):
    table = await start(world, "revisited")
    await hurt(table, "Bran", 30)
    await table.rest("long")
    seen = await table.do(table.ann, "hp", value="5")
    assert table["Bran"].hp == 8 and "5 → 8/44" in seen and "5 → 8/44" in table.card_text
    await table.do(table.ann, "hp", value="17")  # what the sheet said a moment ago
    assert table["Bran"].hp == 20


async def test_magic_since_approval_is_kept(world):
    table = await start(world, "revisited")
    await hurt(table, "Bran", 30)
    await table.rest("long")
    await table.do(table.bob, "heal", patient="Bran", amount="4")
    opened = await table.do(table.ann, "hp")
    assert "HP 21/44" in str(opened.fields)
    asked = await table.submit(table.ann, opened, "Bran: HP 5")
    await table.press(table.ann, asked, "Before the rest")
    assert table["Bran"].hp == 5 + 3 + 4 and "Sleep +3 · Healing +4" in table.card_text


@pytest.mark.parametrize("change", [{"long_rest_heals": "all"}, {"kit_dependency": "on"}])
@pytest.mark.real_bot
async def test_a_rest_keeps_the_rules_that_it_was_approved_under(world, change):
    table = await start(world, "5e", long_rest_heals="dice")
    await hurt(table, "Bran", 12)
    await table.rest("long")
    await table.house(**change)
    await world.restart()
    await table.press(table.ann, table.card, "Roll until full", roll=[10])
    assert table["Bran"].hp == 44 and table.state.rest is None


@pytest.mark.parametrize(("order", "faces"), [(None, [15, 8, 8]), ("nobody else", [15, 15, 8, 8])])
@pytest.mark.real_bot
async def test_at_finish_the_medic_makes_the_free_checks_unless_ordered_not_to(world, order, faces):
    table = await start(world, "revisited")
    await table.order(table.ann, "Bran", healing="at Finish")
    if order:
        await table.order(table.bob, "Mira", Treating=order)
    await hurt(table, "Bran", 13)
    await table.rest("long")
    await table.press(table.gm, table.card, "Finish", roll=faces)
    assert f"Check {15 if order else 15 + 5}, passed" in table.card_text
    assert ("Own check" if order else "Mira's check") in await details(table)


async def test_interrupting_a_2024_long_rest_offers_the_short_one(world):
    table = await start(world, "5e")
    await hurt(table, "Bran", 12)
    await table.do(table.gm, "rest", kind="long")
    card = table.card
    seen = await table.press(table.gm, card, "Interrupt")
    await table.press(table.gm, seen, "Short rest instead")
    await table.press(table.gm, table.card, "Approve")
    assert (clock(table), table["Bran"].hp) == ("Day 1, 09:00", 32)


async def test_a_long_rest_that_restores_nothing_leaves_temporary_hp(world):
    table = await start(world, "5e")
    await table.rest("long")
    await table.do(table.gm, "heal", patient="Bran", amount="5 temp")
    await table.rest("long", hours=8)
    assert table["Bran"].temp == 5


@pytest.mark.parametrize(
    "settings", [{"rest_length": "gritty"}, {"kit_dependency": "on", "long_rest_heals": "dice"}]
)
async def test_downtime_plays_the_rests_that_fit_and_needs_no_kit(world, settings):
    table = await start(world, "5e", **settings)
    await hurt(table, "Bran", 12)
    await table.do(table.gm, "time skip", [10], days=3)
    assert table["Bran"].hp == 44


async def test_a_2024_knockout_ends_with_a_passed_check(world):
    table = await start(world, "5e")
    assert "unconscious" in await hurt(table, "Bran", 60, kind="knockout")
    await table.do(table.bob, "heal", [2], patient="Bran", method="check")
    assert (table["Bran"].hp, table["Bran"].down) == (1, True)
    await table.do(table.bob, "heal", [10], patient="Bran", method="check")
    assert (table["Bran"].hp, table["Bran"].down) == (1, False)


@pytest.mark.parametrize(
    ("levels", "words"), [(2, "half speed"), (3, "attacks and all saves"), (5, "no speed")]
)
async def test_the_card_gives_the_whole_of_a_2014_level(world, levels, words):
    table = await start(world, "revisited")
    assert words in await table.do(table.ann, "exhaustion", levels=levels)


@pytest.mark.real_bot
async def test_a_request_for_revival_is_stale_after_the_next_death(world):
    table = await start(world, "5e")
    await hurt(table, "Bran", 99)
    asked = await table.do(table.bob, "heal", patient="Bran", method="revive")
    await table.world.restart()  # or the buttons would be taken off
    await table.do(table.gm, "heal", patient="Bran", method="revive")
    await hurt(table, "Bran", 99)
    await table.refused(table.press(table.gm, asked, "Approve"), "died again")


async def old_suggestion(table):
    await hurt(table, "Bran", 30)
    await table.rest("long")
    return await table.press(table.bob, table.card, "Suggest")


@pytest.mark.parametrize(
    ("change", "faces", "total"), [({"exhaustion": 1}, [15, 9], 9 + 5), ({"medicine": 4}, [15], 19)]
)
async def test_accept_rolls_the_check_as_the_medic_now_stands(world, change, faces, total):
    table = await start(world, "revisited")
    plan = await old_suggestion(table)
    await table.adjust("Mira", **change)
    await table.press(table.bob, plan, "Accept", faces)
    assert f"Check {total}, passed" in table.card_text and table["Mira"].kits == 10


async def test_accept_rolls_nothing_once_it_would_take_a_kit_that_was_not_shown(world):
    table = await start(world, "revisited")
    plan = await old_suggestion(table)
    await table.adjust("Bran", hp=2)
    await table.refused(table.press(table.bob, plan, "Accept"), "more than", "Mira: 1 kit use")
