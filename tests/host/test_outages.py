"""The real process loses Discord, or shares it with another copy."""

import asyncio
import signal

import pytest

from tests.support.hosted import RUN, until
from tests.wire.model import Fault

HASTE = 20
LOST = "Discord is out of reach"


@pytest.fixture
def haste():
    return HASTE


async def let_pass(bot, seconds):
    """Wait for so many of the bot's seconds. All but the first and last 30 are fast-forwarded."""
    await asyncio.sleep(30 / HASTE)
    if seconds > 60:
        bot.child.send_signal(signal.SIGUSR1)
        await asyncio.sleep((seconds - 60) / HASTE / 10)
        bot.child.send_signal(signal.SIGUSR1)
    await asyncio.sleep(30 / HASTE)


@pytest.mark.parametrize(
    ("kind", "seconds"), [("cut", 60), ("silent", 60), ("gateway", 60), ("cut", 600)]
)
async def test_it_is_back_within_15_seconds_with_one_warning(wire, bot, party, kind, seconds):
    logged, used = len(bot.log), wire.gateway.identifies
    async with wire.outage(kind):
        await let_pass(bot, seconds)
        (line,) = bot.log[logged:].splitlines()
        assert LOST in line
    await until(lambda: wire.gateway.synced, 15 / HASTE)
    assert (await party.do("damage", character="Bran", amount=1)).acked
    assert party.sheet("Bran")["hp"] == 9998 and wire.gateway.identifies == used + 1
    assert [each for each in bot.log[logged:].splitlines() if " INFO " not in each] == [line]
    assert await bot.stop() == 0


async def test_each_shard_connects_once_after_each_outage(wire):
    wire.api.shards = 3
    bot = await wire.start_bot(RUN)
    await until(lambda: "Ready" in bot.log)
    used = wire.gateway.identifies
    for outages in (1, 2):
        async with wire.outage("cut"):
            await until(lambda n=outages: bot.log.count(LOST) == n)
        await until(lambda: wire.gateway.synced)
        await asyncio.sleep(30 / HASTE)
        assert wire.gateway.identifies == used + 3 * outages
    for guild in wire.guilds:
        assert (await wire.slash(wire.user(), guild.channels[0], "help")).acked


async def test_chores_begin_though_the_gateway_was_down_at_the_start(wire):
    async with wire.outage("gateway"):
        bot = await wire.launch(RUN)
        await until(lambda: LOST in bot.log, 60)
        await asyncio.sleep(20 / HASTE)
    await until(lambda: "Ready" in bot.log)


async def test_it_does_not_come_back_on_the_last_of_the_days_connections(wire, bot, party):
    used = wire.gateway.identifies
    async with wire.outage("cut"):
        await until(lambda: LOST in bot.log)
        wire.api.connections["remaining"] = 40
    await until(lambda: bot.log.count("Only 40 of") > 1)
    assert wire.gateway.identifies == used
    wire.api.connections["remaining"] = 1000
    await until(lambda: wire.gateway.synced)


async def test_a_token_reset_during_an_outage_is_named(wire, bot, party):
    async with wire.outage("cut"):
        await until(lambda: LOST in bot.log)
        wire.api.faults.append(Fault(match="/gateway/bot", status=401, times=100))
    assert await bot.wait() == 1 and "rejected the token" in bot.log.splitlines()[-1]


@pytest.mark.parametrize("seconds", [3, 20])
async def test_it_can_be_stopped_during_an_outage(wire, bot, party, seconds):
    async with wire.outage("silent"):
        await asyncio.sleep(seconds / HASTE)
        assert await bot.stop() == 0 and "Traceback" not in bot.log


async def test_an_interaction_answered_already_names_a_second_copy(wire, bot, party):
    await wire.redeliver(await party.do("party"))
    await until(lambda: "another copy of the bot is running with the same token" in bot.log)
