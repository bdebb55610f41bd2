"""Slow work is done away from the database lock, even when something else gets in first."""

import asyncio
import threading

from bot.engine.actions import Damage, Skip
from bot.engine.dice.rolls import FairDice
from bot.service.caller import Caller
from bot.service.service import Service
from bot.store import database
from bot.store.upkeep import backups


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
