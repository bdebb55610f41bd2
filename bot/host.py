"""`respite run`: the bot as a long-lived process."""

import asyncio
import gc
import logging
import signal
import sys
from contextlib import suppress
from pathlib import Path

import aiohttp
import discord

from bot.client import RULESETS, Respite
from bot.service import privacy
from bot.store import backups
from bot.store.errors import StoreError
from bot.store.opening import open_store

logger = logging.getLogger("respite")

HOUSEKEEPING_SECONDS = 3600
DRAIN_SECONDS = 20


class CannotRun(Exception):
    """One sentence, with the next step."""


def stop_requested() -> asyncio.Event:
    """Set by SIGTERM or Ctrl-C."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop


async def _keep_house(bot: Respite) -> None:
    await bot.wait_until_ready()
    logger.info("Ready in %d servers", len(bot.guilds))
    while True:
        bot.front.service.tickets.expire()
        try:
            if erased := await privacy.sweep(bot.store, lambda: [g.id for g in bot.guilds]):
                logger.info("Erased the data of %d servers that removed the bot", erased)
            if made := await asyncio.to_thread(backups.rotate, bot.store.path):
                logger.info("Backed up to %s", made)
        except (StoreError, OSError) as error:
            logger.error("Housekeeping failed, and will be tried again in an hour: %s", error)
        await asyncio.sleep(HOUSEKEEPING_SECONDS)


async def _connect(bot: Respite, token: str, home: int | None) -> None:
    try:
        await bot.start(token)
    except discord.LoginFailure:
        raise CannotRun(
            "Discord rejected the token; reset it on the Bot page of the Developer Portal, and "
            "put the new one in DISCORD_TOKEN."
        ) from None
    except (discord.HTTPException, aiohttp.ClientError, OSError) as error:
        if home and isinstance(error, discord.Forbidden | discord.NotFound):
            raise CannotRun(
                f"The bot is not in server {home}; invite it with the link above, or correct "
                "RESPITE_GUILD."
            ) from None
        raise CannotRun(
            f"Discord could not be reached ({error}); check the network, and try again."
        ) from None


async def serve(token: str, path: Path, home: int | None) -> None:
    stop = stop_requested()
    # Odds and imports run in threads. Other tables need the interpreter back many times an answer.
    sys.setswitchinterval(0.0005)
    gc.freeze()  # everything imported so far lives for good, so the collector can skip it
    async with open_store(path, RULESETS) as store, Respite(store, home=home) as bot:
        running = asyncio.create_task(_connect(bot, token, home))
        chores = asyncio.create_task(_keep_house(bot))
        stopping = asyncio.create_task(stop.wait())
        await asyncio.wait([running, stopping], return_when=asyncio.FIRST_COMPLETED)
        with suppress(TimeoutError):
            await asyncio.wait_for(bot.front.drain(), DRAIN_SECONDS)
        for task in (chores, stopping, running):
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task
    logger.info("Stopped")
