"""`respite run`: connecting to Discord, and living as a long-lived process."""

import asyncio
import gc
import logging
import math
import signal
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import aiohttp
import discord

from bot.catalogue import RULESETS
from bot.client import Respite
from bot.engine.formatting import count
from bot.environment import CannotRun
from bot.service import erasing
from bot.service.repeating import every
from bot.service.replies import Reply
from bot.service.unattended import Post
from bot.store import backups, opening
from bot.store.database import Store, StoreError
from bot.store.opening import open_store

logger = logging.getLogger("respite")

_TOKEN_REVOKED = 4004
_KEPT_BACK = 0.1  # of the day's gateway connections, for every shard and its reconnections


def check_application(application: discord.AppInfo) -> None:
    """Name each setting in the Developer Portal that would stop the bot, or its invitations."""
    if application.bot_require_code_grant:
        logger.warning(
            "No invite link will work; turn off Requires OAuth2 Code Grant on the Bot page of the "
            "Developer Portal."
        )
    in_servers = application.guild_integration_config
    defaults = (in_servers and in_servers.oauth2_install_params) or application.install_params
    if defaults and "bot" not in defaults.scopes:
        logger.warning(
            "The Add App button adds the commands without the bot, so cards there can fall behind; "
            "add the bot scope under Default Install Settings, on the Installation page of the "
            "Developer Portal."
        )
    if application.interactions_endpoint_url:
        raise CannotRun(
            "Discord sends this application's commands to a web address, and not to the bot; clear "
            "Interactions Endpoint URL on the General Information page of the Developer Portal."
        )


async def wait_for_connections(client: discord.AutoShardedClient) -> None:
    """Wait while few of the day's gateway connections remain. Using them all resets the token."""
    while True:
        limits = await client.fetch_session_start_limits()
        if limits.remaining > limits.total * _KEPT_BACK:
            return
        seconds = limits.reset_after / 1000 + 1
        logger.warning(
            "Only %d of the day's %d gateway connections remain, so the bot will wait %d min for "
            "more; look earlier in this log for what keeps restarting it.",
            limits.remaining,
            limits.total,
            math.ceil(seconds / 60),
        )
        await asyncio.sleep(seconds)


def _diagnosis(error: Exception, home: int | None) -> str:
    revoked = isinstance(error, discord.ConnectionClosed) and error.code == _TOKEN_REVOKED
    if revoked or isinstance(error, discord.LoginFailure):
        return (
            "Discord rejected the token; reset it on the Bot page of the Developer Portal, "
            "and put the new one in DISCORD_TOKEN."
        )
    if home and isinstance(error, discord.Forbidden | discord.NotFound):
        return (
            f"The bot is not in server {home}; invite it with the link above, or correct "
            "RESPITE_GUILD."
        )
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return (
            "Python could not verify Discord's certificate; check this machine's clock, and "
            "install ca-certificates (on macOS, run Python's Install Certificates.command), or "
            "name your network's own certificates in SSL_CERT_FILE."
        )
    return f"Could not connect to Discord ({error}); check the network, and try again."


@contextmanager
def diagnosed(home: int | None) -> Iterator[None]:
    """Turn a failure to connect into one sentence, with its fix."""
    try:
        yield
    except (discord.DiscordException, aiohttp.ClientError, OSError) as error:
        raise CannotRun(_diagnosis(error, home)) from None


HOUSEKEEPING_SECONDS = 3600
DRAIN_SECONDS = 20
STRAY_SECONDS = 1
DEADLINE_SECONDS = 1


def stop_requested() -> asyncio.Event:
    """Return an event that SIGTERM or Ctrl-C sets."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop


async def _owns_database(bot: Respite, joined: list[int]) -> bool:
    assert bot.application_id
    async with bot.store.session() as db:
        return await opening.recognise_application(db, bot.application_id, joined)


async def _sweep(bot: Respite) -> None:
    # Asked afresh: the cache keeps a server that removed the bot while it was reconnecting.
    joined = [guild.id async for guild in bot.fetch_guilds(limit=None, with_counts=False)]
    joined += [guild.id for guild in bot.guilds if guild.unavailable]
    if not await _owns_database(bot, joined):
        logger.warning(
            "This database seems to be another application's, so no server is counted as having "
            "removed the bot. If it is this one's now, set RESPITE_APPLICATION=%d and restart",
            bot.application_id,
        )
    elif erased := await erasing.sweep_servers(bot.store, joined):
        logger.info("Erased the data of %d servers that removed the bot", erased)


async def _back_up(bot: Respite) -> None:
    if made := await asyncio.to_thread(backups.rotate, bot.store.path):
        logger.info("Backed up to %s", made)


async def _expire_ledger(bot: Respite) -> None:
    async with bot.store.session() as db:
        await backups.expire_ledger(db, bot.store.path)


async def _finish_erasures(bot: Respite) -> None:
    async def tell(reply: Reply) -> None:
        await bot.wait_until_ready()
        await bot.presenter.broadcast(reply)

    await erasing.keep_finishing(bot.store, tell)


async def _retire_strays(bot: Respite) -> None:
    await bot.wait_until_ready()
    await every(STRAY_SECONDS, "Retiring a card", bot.presenter.upkeep.retire_strays)


async def keep_deadlines(bot: Respite, post: Post) -> None:
    """Finish each rest when its time is up, for as long as the bot runs."""

    async def finish_overdue() -> None:
        await bot.service.finish_overdue(post, int(time.time()), DEADLINE_SECONDS)

    await every(DEADLINE_SECONDS, "Finishing a rest", finish_overdue)


async def _finish_rests(bot: Respite) -> None:
    await bot.wait_until_ready()
    await keep_deadlines(bot, bot.presenter.post)


async def _hourly(bot: Respite, *chores: Callable[[Respite], Awaitable[None]]) -> None:
    while True:
        for chore in chores:
            try:
                await chore(bot)
            except Exception as error:
                plain = isinstance(error, StoreError | OSError | discord.HTTPException)
                logger.error(
                    "Housekeeping will try again in an hour: %s", error, exc_info=not plain
                )
        await asyncio.sleep(HOUSEKEEPING_SECONDS)


async def _expire_tickets(bot: Respite) -> None:
    bot.service.tickets.expire()


async def _keep_house(bot: Respite) -> None:
    await bot.wait_until_ready()
    gc.freeze()  # or each full collection, which stops every thread, would search all the code
    logger.info("Ready in %d servers", len(bot.guilds))
    await _hourly(bot, _expire_tickets, _sweep, _back_up, _expire_ledger)


async def _connect(bot: Respite, token: str, home: int | None) -> None:
    with diagnosed(home):
        await bot.login(token)
        assert bot.application
        check_application(bot.application)
        await _owns_database(bot, [])  # a new one is claimed before it has any server
        await wait_for_connections(bot)
        await bot.connect()


async def _prepare(store: Store, owner: int | None) -> None:
    if owner:
        async with store.session() as db:
            await opening.adopt_application(db, owner)
    # `respite restore` has done this already, unless the file was put back by hand.
    if erased := await erasing.erase_again(store, store.path):
        logger.info("Erased again the data of %s", count(erased, "person", "people"))


async def serve(token: str, path: Path, home: int | None, owner: int | None) -> None:
    """Run the bot until it is stopped. `owner` is the application that the database belongs to."""
    stop = stop_requested()
    # Odds and imports run in threads. Other tables need the interpreter back many times an answer.
    sys.setswitchinterval(0.0005)
    async with open_store(path, RULESETS) as store, Respite(store, home=home) as bot:
        await _prepare(store, owner)
        running = asyncio.create_task(_connect(bot, token, home))
        chores = [
            asyncio.create_task(chore(bot))
            for chore in (_keep_house, _finish_erasures, _retire_strays, _finish_rests)
        ]
        stopping = asyncio.create_task(stop.wait())
        await asyncio.wait([running, stopping], return_when=asyncio.FIRST_COMPLETED)
        store.stopping.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(bot.handler.drain(), DRAIN_SECONDS)
        for task in (*chores, stopping, running):
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task
    logger.info("Stopped")
