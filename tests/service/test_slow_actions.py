"""Slow work has a budget, and is done away from the database lock, with servers taken in turn."""

import asyncio
import threading

import pytest

from bot.engine import budget
from bot.engine.actions import Approve, AskRest, Damage, Skip
from bot.engine.dice.rolls import FairDice
from bot.games.dnd5e.house_rules.loading import READY_MADE
from bot.service.caller import Caller
from bot.service.service import Service
from bot.store import backups, database
from tests.support.fifth_edition import play_by, use
from tests.support.table import BRAN

MANY_DICE, MANY_STEPS = "min(1, 100d100)", f"min(1,{'+'.join(['hp'] * 30)})"


def rules(when, formula):
    fields = "".join(f'{key} = "{formula}"\n' for key in ("if", "hp", "temp"))
    return f'[[rules]]\nwhen = "{when}"\n{fields}' * 30


async def crowded(world, text, ruleset="5e"):
    """A table of 25 that plays by this file."""
    table = await play_by(world, text, ruleset)
    for n in range(len(table.state.characters), 25):
        await table.create(table.gm, f"Hero {n}", "200", "20d10", "+2", str(n % 10), "9")
    world.dice.unload()
    return table


async def perform(table, action, interaction=1):
    """The service's reply to the GM. SimCord would not wait for so much work on a busy machine."""
    caller = Caller(interaction, table.gm.id, table.server.guild.id, table.channel.id)
    return await table.world.env.bot.service.perform(caller, action)


async def test_overtaken_work_is_done_again_in_a_thread_and_loses_nothing(revisited, tmp_path):
    t, copy = revisited, tmp_path / "copy.db"
    await t.adjust("Bran", hp=1)
    backups.copy(t.world.path, copy)
    rolling, go_on, threads = threading.Event(), threading.Event(), set()

    def highest(low, high):
        threads.add(threading.current_thread())
        rolling.set()
        assert go_on.wait(30)
        return high

    def caller(number, who):
        return Caller(number, who.id, t.server.guild.id, t.channel.id)

    async with database.connect(copy, t.world.store.rulesets) as store:
        service = Service(store, FairDice(highest))
        skip = asyncio.create_task(service.perform(caller(1, t.gm), Skip(3)))
        assert await asyncio.to_thread(rolling.wait, 30)
        await service.perform(caller(2, t.bob), Damage("Mira", "1"))
        go_on.set()
        (record,) = (await skip).changed
    assert record.revision == t.world.sql("SELECT max(seq) FROM journal")[0][0] + 2
    assert [c.sheet.hp for c in record.state.living] == [44, 33]
    assert threading.main_thread() not in threads


@pytest.mark.slow
@pytest.mark.parametrize("formula", [MANY_DICE, MANY_STEPS], ids=["dice", "steps"])
async def test_a_year_of_costly_dawns_is_refused_and_a_day_is_not(world, formula):
    table = await crowded(world, rules("dawn", formula))
    before = world.dump()
    asked = await table.do(table.gm, "time skip", days=365)
    assert "in shorter steps" in await table.press(table.gm, asked, "Go ahead")
    assert world.dump() == before
    assert "1 day skipped" in await table.do(table.gm, "time skip", days=1, rules=True)


@pytest.mark.slow
@pytest.mark.parametrize("ruleset", ["5e", "revisited"])
async def test_a_year_for_25_under_every_ready_made_rule_fits(world, ruleset):
    table = await crowded(
        world, 'rest_length = "epic"\n[supplies]\nrations = 999\nwater = 999', ruleset
    )
    await use(table, *READY_MADE)
    await table.do(table.gm, "damage", character="party", amount=20)
    asked = table.do(table.gm, "time skip", days=365)
    assert "365 days skipped" in await table.insist(table.gm, asked)


async def test_a_blow_that_turns_out_slow_leaves_the_event_loop_and_rolls_each_die_once(world):
    table = await play_by(world, '[[rules]]\nwhen = "damaged"\ntemp = "100d2 - 99"\n' * 30)
    threads, roll = [], world.dice.roll

    def watched(throw, judge):
        threads.append(threading.current_thread())
        return roll(throw, judge)

    world.dice.roll = watched
    await table.do(table.gm, "damage", [1] * 3000, character="Bran", amount=1)
    assert table["Bran"].temp == 1
    assert len(threads) == 30
    assert threads[-1] is not threading.main_thread()


def endless(begun, until=None):
    """Return work that spends until it is told to stop."""

    def work():
        begun.set()
        while not (until and until.is_set()):
            budget.spend(1)

    return work


async def test_a_server_waits_behind_its_own_work_and_not_behind_that_of_others(world):
    queue, enough, served = world.store.slow_work, threading.Event(), []
    begun = [threading.Event() for _ in range(8)]
    long = [queue.run(server, endless(begun[server], enough)) for server in range(8)]
    behind = [queue.run(0, lambda n=n: served.append(f"Busy server, {n}")) for n in (1, 2)]
    everything = asyncio.gather(*long, *behind)

    def short():
        for _ in range(20):
            budget.spend(10_000)
        served.append("Another server")

    try:
        assert await asyncio.to_thread(lambda: all(event.wait(30) for event in begun))
        await asyncio.wait_for(queue.run(8, short), 30)
    finally:
        enough.set()
    await everything
    assert served == ["Another server", "Busy server, 1", "Busy server, 2"]


async def test_work_that_never_pauses_holds_nobody_up(world):
    queue, freed = world.store.slow_work, threading.Event()

    def free():
        budget.spend(10_000)
        freed.set()

    stuck, _ = await asyncio.gather(queue.run(1, lambda: freed.wait(30)), queue.run(2, free))
    assert stuck


async def test_stopping_drops_work_under_way_and_work_that_waits(world):
    queue, begun, ran = world.store.slow_work, threading.Event(), []
    work = [queue.run(1, endless(begun), budget.Budget(10**8)), queue.run(1, lambda: ran.append(1))]
    both = asyncio.gather(*work, return_exceptions=True)
    assert await asyncio.to_thread(begun.wait, 30)
    world.store.stopping.set()
    assert [type(result) for result in await both] == [database.Stopping] * 2
    assert not ran


@pytest.mark.slow
async def test_the_trials_before_a_rest_with_no_gm_share_one_budget(world):
    table = await crowded(world, '[rests.long]\nlength = "2d"\n' + rules("dawn", MANY_DICE))
    await table.house(approval="none")
    asked = await perform(table, AskRest(kind="long"))
    assert asked.card.title == "This rest waits for a GM"
    assert "too much work" in asked.card.lines[0]
    assert not table.state.rest.approved
    await perform(table, Approve(), 2)  # one play of it fits
    assert table.state.clock > asked.changed[0].state.clock


async def test_a_busy_server_does_not_hold_up_the_timer_of_another(world):
    tables, posted = [], asyncio.Queue()
    for server in (world.server, await world.new_server()):
        tables.append(table := await server.table("5e"))
        await table.create(table.ann, "Bran", *BRAN)
        await table.adjust("Bran", hp=10)
        await table.house(finish_after="1h")
        await table.rest("short")
    world.dice.unload()
    busy, other = (table.server.guild.id for table in tables)
    freed, service = threading.Event(), world.env.bot.service
    work = asyncio.create_task(world.store.slow_work.run(busy, lambda: freed.wait(30)))

    async def post(reply, guild, channel):
        posted.put_nowait(guild)

    await service.timers.finish_overdue(post, 2**40, wait=0)
    assert await posted.get() == other
    assert [table.state.rest is None for table in tables] == [False, True]
    freed.set()
    await asyncio.gather(work, service.timers.finish_overdue(post, 2**40))
    assert (posted.get_nowait(), posted.empty()) == (busy, True)
