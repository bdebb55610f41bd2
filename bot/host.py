"""`respite run`: connecting to Discord, and living as a long-lived process."""

import asyncio
import gc
import logging
import math
import signal
import ssl
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path

import aiohttp
import discord
import truststore
from discord.ext import tasks

from bot.catalogue import RULESETS
from bot.client import Respite
from bot.engine.formatting import count
from bot.environment import CannotRun
from bot.service import erasing
from bot.service.replies import Reply
from bot.service.unattended import Post
from bot.store import backups, opening, removal
from bot.store.database import Stopping, Store, StoreError
from bot.store.opening import open_store

logger = logging.getLogger("respite")

CONNECTION_ERRORS = (discord.DiscordException, aiohttp.ClientError, OSError)
_TOKEN_REVOKED, _UNAUTHORISED = 4004, 401
_RESERVED_SHARE = 0.1  # of the day's gateway connections, for every shard and its reconnections
_STALLED_SECONDS = 10  # discord.py pauses for 5 between one shard's connection and the next
_PROBE_SECONDS = 4

_DRAIN_SECONDS = 20
_LAST_BACKUP_SECONDS = 10


def _check_application(application: discord.AppInfo) -> None:
    """Warn of Developer Portal settings that break invitations. Refuse one that stops the bot."""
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


async def _wait_for_spare_connections(client: discord.AutoShardedClient) -> None:
    """Wait while few of the day's gateway connections remain. Using them all resets the token."""
    while True:
        limits = await client.fetch_session_start_limits()
        if limits.remaining > limits.total * _RESERVED_SHARE:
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


async def _wait_for_discord(client: discord.AutoShardedClient) -> None:
    """Wait until Discord answers and has gateway connections to spare. Polling uses up none."""
    while True:
        try:
            await asyncio.wait_for(client.fetch_session_start_limits(), _PROBE_SECONDS)
            return await _wait_for_spare_connections(client)
        except CONNECTION_ERRORS as error:
            cause = error.__cause__
            if isinstance(cause, discord.HTTPException) and cause.status == _UNAUTHORISED:
                raise discord.LoginFailure from error
        await asyncio.sleep(_PROBE_SECONDS)


async def _connect_until_stalled(client: discord.AutoShardedClient) -> bool:
    """Stay connected until discord.py stalls in reconnecting. Return whether all shards came up."""
    connection = asyncio.create_task(client.connect())
    was_up, up_before, stalled = False, 0, 0
    try:
        while stalled < _STALLED_SECONDS:
            await asyncio.wait([connection], timeout=1)
            if connection.done():
                connection.result()
                raise ConnectionError("it closed the connection")
            up = sum(not shard.is_closed() for shard in client.shards.values())
            was_up |= up == client.shard_count
            stalled = 0 if up == client.shard_count or up > up_before else stalled + 1
            up_before = up
        return was_up
    finally:
        while connection.cancel():  # discord.py ignores one that comes while it is reconnecting
            await asyncio.wait([connection], timeout=1)


async def _stay_connected(client: discord.AutoShardedClient) -> None:
    """Connect afresh after each outage, since discord.py's own pauses grow to 17 minutes."""
    logging.getLogger("discord.shard").addFilter(lambda record: not record.exc_info)
    first = True
    async with AsyncExitStack() as entered:
        while True:
            if await _connect_until_stalled(client) or first:
                logger.warning("Discord is out of reach; the bot will connect as soon as it can.")
            first = False
            for shard in client.shards.values():
                await shard.disconnect()
            await _wait_for_discord(client)
            # Entering again drops the old shards' pending retries, which would connect them twice.
            await entered.enter_async_context(client)


def make_connector() -> aiohttp.TCPConnector:
    """Return a pool of connections whose certificates the operating system verifies."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_default_verify_paths()  # for SSL_CERT_FILE
    return aiohttp.TCPConnector(limit=0, ssl=context)


def explain_connection_error(error: Exception, home: int | None) -> str:
    """Return a failure to connect as one sentence, with its fix. `home` is as for `serve`."""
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
            "on Linux install ca-certificates, or name your network's own certificates in "
            "SSL_CERT_FILE."
        )
    return f"Could not connect to Discord ({error}); check the network, and try again."


def watch_stop_signals() -> asyncio.Event:
    """Return an event that SIGTERM, Ctrl-C or the closing of the terminal sets."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    numbers = [signal.SIGTERM, signal.SIGINT]
    # `nohup` ignores SIGHUP, so that the bot outlives its terminal.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    for number in numbers:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop


async def _owns_database(bot: Respite, joined: list[int]) -> bool:
    """Return whether the database is this application's.

    One with no owner is claimed if it has no servers, or most of them are among the `joined` ids.
    """
    assert bot.application_id
    async with bot.store.session() as db:
        return await opening.recognise_application(db, bot.application_id, joined)


async def _erase_departed_servers(bot: Respite) -> None:
    """Note which servers have removed the bot, and erase those whose grace period is over."""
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


async def _back_up(store: Store, give_up: Callable[[], bool], anyway: bool = False) -> None:
    """Rotate the backups, with a new one if the database has changed or `anyway` is set.

    The new one is abandoned as soon as `give_up` returns True.
    """
    async with store.session() as db:
        changes = await db.count_changes()
    changed = anyway or changes != store.changes_at_backup
    if made := await asyncio.to_thread(backups.rotate, store.path, changed, give_up):
        store.changes_at_backup = changes
        logger.info("Backed up to %s", made)


async def _back_up_on_stopping(store: Store) -> None:
    """Checkpoint the database into its one file, and back up any changes if there is time."""
    deadline = time.monotonic() + _LAST_BACKUP_SECONDS
    try:
        async with store.session() as db:
            await db.checkpoint()
            changed = await db.count_changes() != store.changes_at_backup
        if changed:
            await _back_up(store, give_up=lambda: time.monotonic() > deadline)
    except (StoreError, OSError) as error:
        _log_failure(error, "No backup was made on stopping")


async def _expire_ledger(store: Store) -> None:
    """Forget the recorded erasures that are too old for any backup to bring back."""
    async with store.session() as db:
        await backups.expire_ledger(db, store.path)


def _log_failure(error: Exception, message: str) -> None:
    expected = isinstance(error, StoreError | OSError | aiohttp.ClientError | discord.HTTPException)
    logger.error("%s: %s", message, error, exc_info=not expected)


@tasks.loop(hours=1)
async def _hourly_chores(bot: Respite) -> None:
    """Expire old tickets and records of erasure, erase departed servers, and back up."""
    await bot.wait_until_ready()
    bot.service.tickets.expire()
    for chore in (
        partial(_erase_departed_servers, bot),
        # Always at the start, since the last run may have been killed before it could back up.
        partial(_back_up, bot.store, bot.store.stopping.is_set, _hourly_chores.current_loop == 0),
        partial(_expire_ledger, bot.store),
    ):
        try:
            await chore()
        except Exception as error:
            _log_failure(error, "Housekeeping will try again in an hour")


def _run_every(seconds: int, what: str, work: Callable[[], Awaitable[None]]) -> asyncio.Task[None]:
    """Repeat `work` until the bot stops. Log only the first of a run of failures, as `what`."""
    failing = False

    @tasks.loop(seconds=seconds)
    async def repeat() -> None:
        nonlocal failing
        try:
            await work()
            failing = False
        except Stopping:
            repeat.stop()
        except Exception as error:
            if not failing:
                _log_failure(error, f"{what} failed, and will be tried every {seconds} seconds")
            failing = True

    return repeat.start()


def start_rest_timer(bot: Respite, post: Post) -> asyncio.Task[None]:
    """Start the task that finishes each rest when its time is up."""

    async def finish_overdue() -> None:
        await bot.wait_until_ready()
        await bot.service.timers.finish_overdue(post, int(time.time()), wait=1)

    return _run_every(1, "Finishing a rest", finish_overdue)


def _start_chores(bot: Respite) -> list[asyncio.Task[None]]:
    """Start the background work. Whatever needs Discord waits until the bot is ready."""

    async def log_ready() -> None:
        await bot.wait_until_ready()
        gc.freeze()  # or each full collection, which stops every thread, would search all the code
        logger.info("Ready in %d servers", len(bot.guilds))

    async def broadcast(reply: Reply) -> None:
        await bot.wait_until_ready()
        await bot.presenter.broadcast(reply)

    async def retire_strays() -> None:
        await bot.wait_until_ready()
        await bot.presenter.upkeep.retire_strays()

    announce_erasures = partial(erasing.announce_finished, bot.store, broadcast)
    return [
        asyncio.create_task(log_ready()),
        _hourly_chores.start(bot),
        _run_every(2, "A checkpoint", bot.store.checkpoint_if_idle),
        _run_every(2, "An erasure", partial(erasing.finish_interrupted, bot.store)),
        _run_every(2, "Announcing an erasure", announce_erasures),
        _run_every(60, "Deleting a campaign", partial(removal.delete_hidden, bot.store)),
        _run_every(1, "Retiring a card", retire_strays),
        start_rest_timer(bot, bot.presenter.post),
    ]


async def _log_in_and_connect(bot: Respite, token: str, home: int | None) -> None:
    """Log in and stay connected until cancelled. Raise `CannotRun` if that is impossible."""
    try:
        await bot.login(token)
        assert bot.application
        _check_application(bot.application)
        await _owns_database(bot, [])  # a new one is claimed before it has any server
        await _wait_for_spare_connections(bot)
        await _stay_connected(bot)
    except CONNECTION_ERRORS as error:
        raise CannotRun(explain_connection_error(error, home)) from None


async def serve(token: str, path: Path, home: int | None, owner: int | None) -> None:
    """Run the bot until it is stopped.

    `home` is the only server to sync commands to, and `owner` an application to own the database.
    """
    stop = watch_stop_signals()
    # Odds and imports run in threads. Other tables need the interpreter back many times an answer.
    sys.setswitchinterval(0.0005)
    async with (
        open_store(path, RULESETS) as store,
        Respite(store, home=home, connector=make_connector()) as bot,
    ):
        if owner:
            async with store.session() as db:
                await opening.adopt_application(db, owner)
        # `respite restore` has done this already, unless the file was put back by hand.
        if erased := await erasing.reapply_ledger(store, store.path):
            logger.info("Erased again the data of %s", count(erased, "person", "people"))
        running = asyncio.create_task(_log_in_and_connect(bot, token, home))
        chores = _start_chores(bot)
        stopping = asyncio.create_task(stop.wait())
        await asyncio.wait([running, stopping], return_when=asyncio.FIRST_COMPLETED)
        store.stopping.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(bot.handler.drain(), _DRAIN_SECONDS)
        try:
            for task in (*chores, stopping, running):
                task.cancel()
                with suppress(asyncio.CancelledError):
                    await task
        finally:
            await _back_up_on_stopping(store)
    logger.info("Stopped")
