"""The traits that bear on falling, death saves and first aid, in each edition."""

import pytest

from tests.support.fifth_edition import give, hurt, start


async def fall(table, **traits):
    await give(table, "Bran", **traits)
    return await hurt(table, "Bran", 44)


def check(table, *faces):
    return table.do(table.bob, "heal", faces, patient="Bran", method="check")


async def test_save_advantage(plain):
    await fall(plain, save_advantage=True)
    assert "Left alone, 5% to die" in await plain.do(plain.ann, "odds")
    seen = await plain.do(plain.ann, "fightforlife", [1, 12])
    assert "Save advantage" in seen and plain["Bran"].successes == 1


async def test_a_card_says_when_a_traits_advantage_is_cancelled(world):
    table = await start(world, "5e", edition="2014")
    await table.do(table.ann, "exhaustion", levels=3)
    await fall(table, save_advantage=True)
    assert "cancelled by disadvantage" in await table.do(table.ann, "fightforlife", [12])


async def test_medicine_advantage(plain):
    await give(plain, "Mira", medicine_advantage=True)
    await fall(plain)
    assert "Check by Mira: 96%" in await plain.do(plain.ann, "odds")
    assert "Medicine advantage" in await check(plain, 2, 5, 1) and plain["Bran"].stable


async def test_halfling_luck_rolls_one_natural_1_again_once(plain):
    await give(plain, "Mira", halfling_luck=True, medicine_advantage=True)
    await fall(plain, halfling_luck=True)
    assert "Halfling luck" not in await plain.do(plain.ann, "fightforlife", [10])
    assert "Halfling luck" in await plain.do(plain.ann, "fightforlife", [1, 1])
    assert plain["Bran"].failures == 2
    assert "Halfling luck" in await check(plain, 1, 1, 4) and plain["Bran"].dying


async def test_real_dice_ask_for_the_halflings_second_roll(plain):
    await plain.house(dice="table")
    await fall(plain, halfling_luck=True, save_advantage=True)
    form = await plain.do(plain.ann, "fightforlife")
    assert [label[:4] for label in form.fields] == ["2d20"]
    form = await plain.press(plain.ann, await plain.submit(plain.ann, form, "1 3"), "Continue")
    assert "Halfling luck" in next(iter(form.fields))
    await plain.submit(plain.ann, form, "20")
    assert plain["Bran"].hp == 1


async def test_reliable_talent_helps_checks_and_not_saves(plain):
    await give(plain, "Mira", reliable_talent=True)
    await fall(plain, reliable_talent=True)
    await plain.do(plain.ann, "fightforlife", [9])
    assert plain["Bran"].failures == 1
    assert "Check by Mira: 100%" in await plain.do(plain.ann, "odds")
    seen = await check(plain, 1, 2)
    assert "10 + 5 = 15" in seen and "Reliable Talent" in seen


async def test_relentless_works_once_between_long_rests_that_restore(plain):
    await plain.rest("long")
    assert "Relentless" in await fall(plain, relentless=True) and plain["Bran"].hp == 1
    await give(plain, "Bran", relentless="off")
    await give(plain, "Bran", relentless=True)
    await plain.rest("short")
    await plain.press(plain.gm, plain.card, "Finish")
    await plain.rest(hours=8)
    assert "Relentless is spent" in await plain.do(plain.ann, "character sheet")
    await hurt(plain, "Bran", 1)
    assert plain["Bran"].dying
    await plain.do(plain.bob, "heal", patient="Bran", amount=1)
    await plain.rest("long")
    assert "Relentless" in await hurt(plain, "Bran", 50)


@pytest.mark.parametrize(
    ("command", "options", "faces", "state"),
    [
        ("damage", {"amount": 88}, [], "dead"),
        ("hp", {"value": 0}, [], "dying"),
    ],
)
async def test_what_relentless_does_not_stop(plain, command, options, faces, state):
    await give(plain, "Bran", relentless=True)
    await plain.do(plain.ann, command, faces, character="Bran", **options)
    assert getattr(plain["Bran"], state) and not plain["Bran"].relentless_used


async def test_durable_gives_advantage_on_saves_only_in_2024(plain, edition):
    await fall(plain, durable=True)
    seen = await plain.do(plain.ann, "fightforlife", {"2014": [12], "2024": [3, 12]}[edition])
    assert ("Durable" in seen) == (edition == "2024") and plain["Bran"].successes == 1


async def test_the_periapt_at_0_hp(plain, edition):
    await fall(plain, periapt=True)
    assert "Left alone, 0% to die" in await plain.do(plain.ann, "odds")
    assert "Periapt" in await plain.do(plain.ann, "fightforlife", [1])
    sheet = plain["Bran"]
    assert (sheet.wakes_in, sheet.successes) == {"2014": (60, 0), "2024": (0, 1)}[edition]


async def test_a_healers_kit_gives_1_hp_only_in_2014(plain, edition):
    await give(plain, "Mira", healer=True)
    offer = await plain.press(plain.bob, await fall(plain), "First aid")
    assert "Healer feat" in offer.buttons
    if edition == "2014":
        assert "Healer:" in await plain.press(plain.bob, offer, "Kit · wakes them")
    else:
        await plain.press(plain.bob, offer, "Kit · stable for certain", [2])
    assert (plain["Bran"].hp, plain["Mira"].kits) == ({"2014": 1, "2024": 0}[edition], 9)
