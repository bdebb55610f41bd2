"""Who eats at dawn, how much, and from whose pack."""

import pytest

from tests.dnd5e.house_rules.test_the_wild import night, packs, tired
from tests.support.fifth_edition import clock, give, hurt, play_by, start, use
from tests.support.town import thread_of

cases = pytest.mark.parametrize


async def set_need(table, name, n, supply="rations"):
    return await table.do(table.gm, "adjust", character=name, field=f"{supply} a day", value=str(n))


async def set_packs(table, **rations):
    for name, n in rations.items():
        await table.adjust(name, rations=n)


def hungry(table):
    return [c.name for c in table.state.characters.values() if c.sheet.without]


@pytest.fixture
async def wild(world):
    table = await start(world, "5e")
    await use(table, "safe-havens", "rations")
    return table


@pytest.fixture
async def mule(wild):
    """Bran and Mira have 10 rations each, and a mule that carries none needs 4 a day."""
    await wild.create(wild.gm, "Mule", "11", "2d8", "+1", "+0", "", npc=True)
    await give(wild, "Mule", companion="on")
    await set_need(wild, "Mule", 4)
    return wild


@cases("source", ["bought", "foraged"])
async def test_one_ration_a_day_is_enough_after_a_missed_dawn(world, source):
    t = await play_by(world, 'use = ["rations", "foraging"]')
    await t.do(t.bob, "character away")
    await t.adjust("Bran", rations=0, survival=2)
    await night(t, "long")
    assert (t["Bran"].exhaustion, hungry(t)) == (1, ["Bran"])
    for _ in range(6):
        if source == "bought":
            await t.do(t.ann, "supplies", amount="+1 rations")
        else:
            await t.do(t.ann, "do", [19, 1], action="forage")
        assert packs(t)["Bran"] == 1
        await night(t, "long")
        assert (t["Bran"].exhaustion, hungry(t), packs(t)["Bran"]) == (0, [], 0)


async def test_whoever_holds_the_last_rations_eats_one(wild):
    for user, name in ((wild.cy, "Odo"), (wild.gm, "Pim"), (wild.dee, "Wren")):
        await wild.create(user, name, "27", "5d8", "+1", "+0", "")
    for name, level in (("Bran", 1), ("Mira", 2), ("Odo", 2), ("Pim", 2)):
        await wild.adjust(name, rations=0, exhaustion=level)
    await set_packs(wild, Wren=4)
    await night(wild)
    assert (hungry(wild), sum(packs(wild).values())) == (["Bran"], 0)


@pytest.mark.real_bot
async def test_a_need_is_shown_counted_and_undone(mule):
    assert "4 rations a day" in await mule.do(mule.gm, "character sheet", character="Mule")
    assert "Rations: 20, enough for 3 days" in await mule.do(mule.gm, "party")
    assert "0 rations a day" in await set_need(mule, "Mira", 0)
    assert "Rations: 20, enough for 4 days" in await mule.do(mule.gm, "party")
    await mule.do(mule.gm, "undo")
    assert (mule["Mira"].needs, mule["Mule"].needs) == ((), (("rations", 4),))


async def test_only_a_gm_sets_a_need_and_only_from_0_to_20(wild):
    for value in ("21", "-2", "lots"):
        await wild.refused(set_need(wild, "Bran", value), "Rations a day")
    await wild.refused(set_need(wild, "Bran", 2, "water"), "field")
    step = wild.do(wild.ann, "adjust", character="Bran", field="rations a day", value="0")
    await wild.refused(step, "Only a GM")


@cases(
    ("carried", "left", "without"),
    [(6, 0, []), (5, 3, ["Mule"]), (4, 2, ["Mule"]), (1, 0, ["Mira", "Mule"])],
)
async def test_a_companion_eats_last_and_never_part_of_its_need(mule, carried, left, without):
    await set_packs(mule, Bran=0, Mira=0, Mule=carried)
    await mule.adjust("Mule", exhaustion=2)
    await night(mule)
    assert (packs(mule)["Mule"], hungry(mule)) == (left, without)


async def test_a_need_that_cannot_be_met_leaves_the_food_for_a_smaller_one(wild):
    await set_need(wild, "Bran", 3)
    await wild.adjust("Bran", rations=2, exhaustion=1)
    await set_packs(wild, Mira=0)
    await night(wild)
    assert (packs(wild), hungry(wild)) == ({"Bran": 1, "Mira": 0}, ["Bran"])
    await set_need(wild, "Bran", 0)
    assert hungry(wild) == []


async def test_a_card_says_what_is_shared_beyond_a_need(wild):
    await set_need(wild, "Bran", 2)
    await set_need(wild, "Mira", 4)
    await set_packs(wild, Mira=1)
    await night(wild)
    assert packs(wild) == {"Bran": 5, "Mira": 0}
    assert "Shares 3 rations" in wild.card_text and wild.card_text.count("Shares") == 1


async def test_warnings_and_skips_count_every_need(mule):
    asked = await mule.refused(mule.do(mule.gm, "time skip", days=10), "shows by Day 5")
    await mule.press(mule.gm, asked, "Skip 3 days")
    assert (clock(mule), sum(packs(mule).values())) == ("Day 4, 08:00", 2)
    asked = await mule.refused(mule.do(mule.gm, "time advance", duration="23h"))
    assert "Mule would go without rations" in asked
    await mule.do(mule.ann, "rest", kind="camp")
    assert "Mule: would go without rations" in mule.card_text


async def test_a_forecast_counts_every_need(mule):
    """20 rations, at 1 + 2 + 4 a day, feed two dawns."""
    await set_need(mule, "Mira", 2)
    seen = await mule.press(mule.gm, await mule.do(mule.gm, "houserules"), "Try these rules")
    assert "not counted → day 3" in seen


@cases("how", ["benched", "dead", "passed by"])
async def test_a_need_counts_only_for_those_at_the_meal(mule, how):
    if how == "benched":
        await mule.do(mule.gm, "character away", character="Mule")
    if how == "dead":
        await mule.adjust("Mule", state="dead")
    options = {"who": "Bran, Mira"} if how == "passed by" else {}
    await mule.do(mule.gm, "rest", kind="camp", **options)
    await mule.press(mule.gm, mule.card, "Approve")
    assert (packs(mule), hungry(mule)) == ({"Bran": 9, "Mira": 9, "Mule": 0}, [])


async def test_a_need_set_in_an_open_rest_starts_at_the_next_dawn(wild):
    await hurt(wild, "Bran", 20)
    await wild.rest("camp")
    await set_need(wild, "Bran", 3)
    await wild.press(wild.gm, wild.card, "Finish")
    assert packs(wild) == {"Bran": 9, "Mira": 9}
    await night(wild)
    assert packs(wild) == {"Bran": 6, "Mira": 8}


@pytest.mark.real_bot
async def test_a_need_survives_export_and_import(mule):
    other = await mule.world.server.table()
    (export,) = (await mule.do(mule.gm, "campaign export")).message.attachments
    await other.do(other.admin, "campaign import", file=("c.json", await export.read()))
    assert other["Mule"].needs == (("rations", 4),)


@pytest.mark.real_bot
async def test_a_need_goes_with_a_split(mule):
    scouts = await thread_of(mule)
    await mule.do(mule.gm, "character move", character="Mira, Mule", to=scouts.channel)
    for group in (mule, scouts):
        await night(group)
    assert (packs(mule), packs(scouts)) == ({"Bran": 9}, {"Mira": 5, "Mule": 0})


async def test_all_empties_each_pack_that_is_named(wild):
    await use(wild, "water")
    await wild.adjust("Mira", water=3)
    seen = await wild.do(wild.gm, "supplies", amount="-all water, +1 rations", character="party")
    assert "each lose all their water" in seen
    assert (packs(wild, "water"), packs(wild)) == ({"Bran": 0, "Mira": 0}, {"Bran": 11, "Mira": 11})
    for options, reason in [
        ({"amount": "-all water"}, "no water"),
        ({"amount": "-all"}, "Say which"),
        ({"amount": "all rations"}, "not an amount"),
        ({"amount": "-all rations", "give_to": "Mira"}, "above 0"),
    ]:
        await wild.refused(wild.do(wild.ann, "supplies", **options), reason)


async def test_unticking_a_supply_ends_the_hunger_for_it(world):
    table = await play_by(world, 'use = ["rations"]')
    await table.adjust("party", rations=0)
    await night(table, "long")
    await table.do(table.gm, "houserules", name="drop", value="rations")
    await night(table, "long")
    assert (hungry(table), tired(table)) == ([], [0, 0])
