"""Connecting to Discord, and telling the host what stands in the way."""

import asyncio
import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

from bot.environment import CannotRun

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
