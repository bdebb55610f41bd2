"""Whole days of play through the real bot, with nothing corrected by /adjust."""

import discord
import pytest

from tests.support.fifth_edition import clock, give, hurt, start
from tests.support.table import Table

PARTY = {
    "Mira": ("bob", ("33", "5d8", "+1", "+7", ""), {}),  # the cleric
    "Lark": ("cy", ("33", "5d8", "+1", "+1", ""), {"song_of_rest": "d6"}),
    "Dorn": ("ann", ("54", "5d10", "+4", "0", ""), {"durable": True}),
    "Grull": ("dee", ("55", "5d12", "+3", "0", ""), {"relentless": True, "save_bonus": "+1"}),
    "Wren": ("outsider", ("38", "5d8", "+2", "+4", "10"), {"healer": True}),
}


async def gather(table, *names):
    for name in names:
        player, form, traits = PARTY[name]
        await table.create(getattr(table, player), name, *form)
        await give(table, name, **traits)
    return table


def hp(table):
    return {c.name: c.sheet.hp for c in table.state.characters.values()}


async def thread_of(table, name):
    parent = table.world.env.bot.get_channel(table.channel.id)
    await parent.create_thread(name=name, type=discord.ChannelType.public_thread)
    await table.world.env.settle()
    return Table(table.server, table.channel.threads[-1])


async def a_wraith_a_death_and_a_revival(t):
    await t.do(t.bob, "heal", patient="Dorn, Grull, Lark", method="aid")
    await hurt(t, "Dorn", "4d8+3 wraith", [8, 4, 3, 3], kind="drain")
    await hurt(t, "Dorn", 20)
    assert "Relentless" in await hurt(t, "Grull", 70)
    fallen = await hurt(t, "Grull", 5)
    await t.press(t.dee, fallen, "Death save", [9])
    assert t["Grull"].successes == 1
    await t.press(t.outsider, await t.press(t.outsider, fallen, "First aid"), "Kit · wakes them")
    await t.do(t.outsider, "heal", [3], patient="Grull", method="healer-feat")
    await hurt(t, "Lark", 38)
    await hurt(t, "Lark", 9, kind="critical")
    await t.do(t.cy, "fightforlife", [4])
    assert t["Lark"].dead
    await t.press(t.gm, await t.do(t.bob, "heal", patient="Lark", method="revive"), "Approve")
    assert hp(t) == {"Mira": 33, "Lark": 1, "Dorn": 18, "Grull": 13, "Wren": 38}


async def a_short_rest_with_a_song(t):
    await t.rest("short")
    await t.press(t.bob, t.card, "Treat everyone", [10, 10, 10])
    await t.press(t.cy, t.card, "Roll", [5, 2])
    await t.press(t.ann, t.card, "Roll", [1, 6])
    await t.press(t.dee, t.card, "Roll", [12, 1])
    await t.press(t.dee, t.card, "Roll", [4])
    assert hp(t) == {"Mira": 33, "Lark": 9, "Dorn": 32, "Grull": 36, "Wren": 38}
    assert t.state.rest is None


async def an_ambushed_night(t):
    await t.do(t.gm, "time advance", duration="20:00")
    assert (t["Dorn"].adjusted_max_hp, t["Grull"].adjusted_max_hp) == (33, 55)
    await t.do(t.ann, "rest", kind="long")
    interrupted = await t.press(t.gm, t.card, "Interrupt")
    await hurt(t, "Mira, Wren", 10, half="Wren")
    await t.press(t.gm, interrupted, "Resume")
    await t.press(t.gm, t.card, "Approve")
    await t.insist(t.cy, t.press(t.cy, t.card, "Roll until full"), [2, 2, 2, 2])
    await t.press(t.gm, t.card, "Finish")
    assert hp(t) == {"Mira": 25, "Lark": 23, "Dorn": 37, "Grull": 40, "Wren": 36}
    assert (t["Dorn"].adjusted_max_hp, t["Grull"].relentless_used) == (54, False)


async def a_day_apart(t):
    crypt, tavern = await thread_of(t, "crypt"), await thread_of(t, "tavern")
    await t.do(t.gm, "character move", character="Mira, Dorn, Grull", to=crypt.channel)
    await t.do(t.gm, "character move", character="Lark, Wren", to=tavern.channel)
    fallen = await hurt(crypt, "Dorn", 40)
    await tavern.rest("long")
    await tavern.press(t.gm, tavern.card, "Finish")
    await crypt.press(t.bob, await crypt.press(t.bob, fallen, "First aid"), "Spare the Dying", [2])
    await crypt.rest("long")
    await crypt.press(t.ann, crypt.card, "Roll until full", [1] * 5)
    await crypt.press(t.gm, crypt.card, "Finish")
    await t.do(t.gm, "time advance", duration="1d")
    for thread in (crypt, tavern):
        await thread.do(t.gm, "character move", character="party", to=t.channel)
    assert hp(t) == {"Mira": 27, "Lark": 25, "Dorn": 46, "Grull": 44, "Wren": 38}


async def a_forced_march_and_a_week_off(t):
    await t.do(t.gm, "time advance", duration="10pm")
    await t.do(t.gm, "exhaustion", levels=2, character="party")
    assert clock(t) == "Day 3, 22:00" and t["Wren"].exhaustion == 2
    t.world.dice.unload()
    await t.do(t.gm, "time skip", days=7)
    assert hp(t) == {name: int(form[0]) for name, (_, form, _) in PARTY.items()}
    assert all(len(t[name].dice_left) == 5 and not t[name].exhaustion for name in PARTY)
    assert (clock(t), t["Wren"].kits) == ("Day 10, 22:00", 8)


@pytest.mark.real_bot
async def test_three_days_of_healing_revisited(world):
    table = await gather(await world.server.table("revisited"), *PARTY)
    await a_wraith_a_death_and_a_revival(table)
    await a_short_rest_with_a_song(table)
    await an_ambushed_night(table)
    await a_day_apart(table)
    await a_forced_march_and_a_week_off(table)


async def test_a_day_and_a_night_as_written_beside_healing_revisited(world, edition):
    beside, t = await start(world, "revisited"), await world.server.table("5e")
    if edition == "2014":
        await t.house(edition=edition)
    await gather(t, "Mira", "Lark", "Dorn", "Grull")
    await hurt(beside, "Mira", 20)
    await beside.rest("long")
    open_rest = beside.state

    fallen = await hurt(t, "party", "8d6 fireball", [6] * 5 + [1] * 3, half="Mira, Grull")
    await t.press(t.bob, await t.press(t.bob, fallen, "First aid"), "Check", [3, 1])
    await t.do(t.bob, "heal", [1, 1], patient="Lark", amount="potion")
    assert hp(t) == {"Mira": 17, "Lark": 4, "Dorn": 21, "Grull": 39}

    await t.do(t.ann, "rest", kind="short")
    await t.press(t.gm, t.card, "Approve")
    await t.press(t.bob, t.card, "Roll", [8, 1, 5])
    await t.press(t.cy, t.card, "Roll", [1, 2, 1, 1, 1, 1])
    await t.press(t.ann, t.card, "Roll", [1, 1, 10, 10])
    await t.press(t.dee, t.card, "Done")
    assert hp(t) == {"Mira": 33, "Lark": 16, "Dorn": 54, "Grull": 39} and t.state.rest is None

    await t.do(t.gm, "exhaustion", levels=2, character="Grull")
    await t.do(t.ann, "rest", kind="long")
    await t.press(t.gm, t.card, "Approve")
    assert hp(t) == {"Mira": 33, "Lark": 33, "Dorn": 54, "Grull": 55} and t.state.rest is None
    assert len(t["Lark"].dice_left) == {"2014": 2, "2024": 5}[edition]
    assert (t["Grull"].exhaustion, clock(t)) == (1, "Day 2, 06:00")

    assert beside.state == open_rest
    await beside.press(beside.gm, beside.card, "Finish")
    assert beside["Mira"].hp == 15
