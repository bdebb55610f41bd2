"""Injuries and hunger, crossed with an open rest, its updates, and a party that splits."""

import pytest

from tests.support.fifth_edition import hurt, play_by, start, use
from tests.support.town import thread_of

cases = pytest.mark.parametrize
GASH = '[[rules]]\nwhen = "falls"\ninjury = "Gash"\nmax_hp = -10\ntreat = 15'


def treat(table, *roll):
    return table.do(table.bob, "heal", roll, patient="Bran", method="treat")


async def gashed(world):
    """A short rest, before which Bran turns out to have fallen."""
    table = await play_by(world, GASH)
    await hurt(table, "party", 15)
    await table.rest("short")
    await table.do(table.ann, "hp", value="5, fell once")
    return table


async def test_a_failed_treatment_stands_after_a_correction(world):
    table = await gashed(world)
    await treat(table, 2)
    await table.do(table.ann, "hp", value="7")
    assert [injury.text for injury in table["Bran"].injuries] == ["Gash"]
    await table.refused(treat(table), "has had today's treatment")


@cases("how", ["treat", "cure", "adjust"])
async def test_an_injury_that_was_ended_stays_ended_and_a_second_does_not(world, how):
    table = await gashed(world)
    if how == "adjust":
        await table.adjust("Bran", cure="gash")
    elif how == "cure":
        await table.do(table.gm, "heal", patient="Bran", method="cure")
    else:
        await treat(table, 20)
    for hp, falls, left in ((6, 1, 0), (7, 2, 1)):
        asked = await table.do(table.ann, "hp", value=f"{hp}, fell {falls}")
        await table.press(table.ann, asked, f"{falls} in all")
        assert len(table["Bran"].injuries) == left
    assert "Injuries 2 → 1" in table.card_text


async def test_healing_after_a_cure_counts_in_full_under_the_higher_maximum(world):
    table = await gashed(world)
    await treat(table, 20)
    await table.do(table.gm, "heal", patient="Bran", amount="35")
    asked = await table.do(table.ann, "hp", value="7")
    await table.press(table.ann, asked, "Before the rest")
    assert table["Bran"].hp == 7 + 35


async def test_the_next_try_names_its_day(table):
    await table.adjust("Bran", injury="Limp until treated")
    assert "Try again after Day 2, 06:00" in await treat(table, 1)
    await table.refused(treat(table), "Try again after Day 2, 06:00")


async def limping(world):
    """A long rest that heals 2, in which Bran's maximum goes from 34 back to 44."""
    table = await play_by(world, '[rests.long]\nhp = 2\ndice = "all"')
    await table.adjust("Bran", injury="Limp for 2 hours, max HP -10")
    await hurt(table, "Mira", 15)
    return table


async def test_hp_that_can_only_be_from_now_say_so_and_are_not_wiped_unasked(world):
    table = await limping(world)
    await table.rest("long")
    asked = await table.refused(table.do(table.ann, "hp", value="40"), "only be how they are now")
    await table.press(table.ann, asked, "Now")
    assert "HP 40/44" in str((await table.do(table.ann, "hp")).fields)
    await table.refused(table.do(table.ann, "hp", value="15"), "When are those numbers from?")
    assert table["Bran"].hp == 40


@cases(("typed", "hp"), [("HP 5/34", 5), ("HP 99/34", 34)])
async def test_a_form_that_outlasts_its_maximum_is_saved_or_kept(world, typed, hp):
    table = await limping(world)
    form = await table.do(table.ann, "hp")
    await table.do(table.gm, "time advance", duration="3h")
    asked = await table.submit(table.ann, form, f"Bran: {typed}")
    seen = await table.press(table.ann, asked, "Save anyway")
    assert table["Bran"].hp == hp
    if seen.private:
        assert typed in str((await table.press(table.ann, seen, "Fix it")).fields)


@pytest.fixture(params=["5e", "revisited"])
async def wild(world, request):
    table = await start(world, request.param)
    await use(table, "safe-havens", "rations")
    return table


@cases(("where", "hunger"), [("haven", ()), ("wild", (("rations", 1),))])
@pytest.mark.real_bot
async def test_hunger_ends_on_arrival_only_in_a_haven(wild, where, hunger):
    scouts = await thread_of(wild)
    await wild.do(wild.gm, "character move", character="Mira", to=scouts.channel)
    await scouts.adjust("Mira", rations=0)
    await scouts.rest("camp")
    assert scouts["Mira"].without
    if where == "haven":
        await wild.do(wild.gm, "party", where=where)
    await scouts.do(wild.gm, "character move", character="Mira", to=wild.channel)
    assert wild["Mira"].without == hunger
    assert dict(wild["Bran"].counters).get("rations", 10) == 10


async def test_food_bought_in_a_rest_waits_for_the_next_dawn(wild):
    await wild.adjust("party", rations=0)
    await hurt(wild, "party", 15)
    await wild.rest("camp")
    seen = await wild.do(wild.ann, "supplies", amount="+5 rations")
    assert "Still going without: Bran and Mira. Hunger ends at the next dawn" in seen
    assert "Rations 0 → 5" in seen and wild["Bran"].without


async def test_a_rest_for_some_counts_only_their_packs(wild):
    await wild.adjust("Bran", rations=0)
    await wild.do(wild.ann, "rest", kind="camp", who="Bran")
    assert "Rations: none (those in this rest)" in wild.card_text


async def test_starving_is_told_in_the_order_that_it_happens(world):
    rule = '[supplies]\nfood = 0\n[[rules]]\nwhen = "without:food"\ndies = true'
    table = await play_by(world, rule)
    await table.adjust("Mira", food=1)
    await table.press(table.gm, await table.rest("long"), "Confirm")
    assert "Goes without food · ⚖️ House rule: They die with 44 HP left" in table.card_lines


@pytest.mark.real_bot
async def test_an_injury_and_hunger_are_each_one_plain_change(wild):
    value = "Limp for 3 days, max HP -5"
    seen = await wild.do(wild.gm, "adjust", character="Bran", field="injury", value=value)
    assert seen.lines[2:] == ["HP 44/44 → 39/39", "Injuries: none → Limp (max HP −5, for 72 hours)"]
    assert [injury.ends_in for injury in wild["Bran"].injuries] == [3 * 24 * 60]
    await wild.adjust("party", rations=0)
    await wild.rest("camp")
    await wild.do(wild.gm, "party", where="haven")
    assert "Days without rations none → 1" in await wild.do(wild.gm, "undo")


async def test_someone_conscious_at_0_hp_has_no_waking_to_do(world):
    table = await start(world, "5e", at_zero="conscious")
    await hurt(table, "Bran", 44)
    seen = await table.do(table.bob, "heal", [3], patient="Bran", method="stabilise")
    sheet = await table.do(table.ann, "character sheet")
    assert seen.lines[2:] == ["Spare the Dying", "Has 1 HP in 3 hours (a d4)"]
    assert [line for line in sheet.lines if "3 hours" in line] == [
        "▱▱▱▱▱▱▱▱ HP 0/44 · d10 5/5 · Has 1 HP in 3 hours",
        "Has 1 HP in 3 hours",
    ]


async def test_dice_that_come_back_afterwards_see_the_temporary_hp_that_the_rest_ended(world):
    table = await play_by(world, '[rests.long]\ndice_back = "temp"\ndice_back_when = "after"')
    await table.adjust("Bran", d10=0, temp=3)
    await table.rest("long")
    assert (table["Bran"].dice[0].left, table["Bran"].temp) == (3, 0)


@cases("was_counter", [False, True])
async def test_a_supply_is_declared_and_dropped_with_no_file(table, was_counter):
    if was_counter:
        await table.do(table.gm, "houserules", name="counters.torches", value="5")
    seen = await table.do(table.gm, "houserules", name="supplies.torches", value="5")
    if was_counter:
        assert "would become a supply" in seen
        seen = await table.press(table.gm, seen, "Confirm")
    assert "Torches: a daily supply, starting at 5" in seen
    await table.rest("long")
    assert table["Bran"].counters == (("torches", 4),)
    assert "Torches" in await table.do(table.ann, "party")
    await table.do(table.gm, "houserules", name="drop", value="supplies.torches")
    assert "Torches" not in await table.do(table.ann, "party")
