"""Posting and editing without an interaction to answer, and what Discord allows there."""

import asyncio
import logging
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from types import SimpleNamespace
from typing import Any

import aiohttp
import discord
from cachetools import TTLCache

from bot.engine.cards import Line, Link, Mention
from bot.engine.formatting import either
from bot.ui.builder import MessageRef, OutgoingMessage

logger = logging.getLogger("respite")


# Answers need none of these. Whatever is posted or edited later does.
_PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
)
_IN_THREAD = "a place in this private thread"
_IN_SERVER = "a place in this server"
_NOTED_SECONDS = 15 * 60

UNREACHABLE = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)
_MALFORMED = 50035
_TOKEN_SECONDS = 14 * 60
# Discord allows about 3 edits in 6 seconds, in each channel, to messages over an hour old.
_OLD_SECONDS, _OLD_EDIT_GAP = 59 * 60, 2.2


def invite_url(client: discord.Client) -> str:
    return discord.utils.oauth_url(client.application_id or 0, permissions=_PERMISSIONS)


class Access:
    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._noted: TTLCache[int, tuple[Any, discord.Permissions]] = TTLCache(2000, _NOTED_SECONDS)

    def _cached(self, guild: int, channel: int) -> Any:
        # Not `Client.get_channel`, which searches every server in turn.
        server = self._client.get_guild(guild)
        found = server.get_channel_or_thread(channel) if server else None
        return None if isinstance(found, discord.Thread) and found.parent is None else found

    def note(self, interaction: discord.Interaction) -> None:
        """Remember what an interaction says of its channel, if the gateway has not described it."""
        guild, channel = interaction.guild_id, interaction.channel
        if guild and channel and not self._cached(guild, channel.id):
            self._noted[channel.id] = channel, interaction.app_permissions

    def _standing(self, guild: int, channel: int) -> tuple[Any, discord.Permissions]:
        """Return the channel and the bot's permissions in it. An unknown one is worth trying."""
        if found := self._cached(guild, channel):
            return found, found.permissions_for(found.guild.me)
        return self._noted.get(channel, (None, _PERMISSIONS))

    def is_member(self, guild: int) -> bool:
        """Return False for a server that has added only the commands."""
        return self._client.get_guild(guild) is not None

    async def parent_of(self, guild: int, channel: int) -> int | None:
        """Return a thread's channel. Discord is asked about one that is not cached."""
        place = self._standing(guild, channel)[0] or await self._client.fetch_channel(channel)
        return place.parent_id if isinstance(place, discord.Thread) else None

    def missing(self, guild: int, channel: int) -> list[str]:
        """Return what the bot needs to post and edit cards there, and does not have."""
        place, allowed = self._standing(guild, channel)
        if place and not self.is_member(place.guild.id):
            return [_IN_SERVER]
        needs = {"View Channel": allowed.view_channel}
        if isinstance(place, discord.Thread | discord.ForumChannel):
            needs["Send Messages in Threads"] = allowed.send_messages_in_threads
        else:
            needs["Send Messages"] = allowed.send_messages
        needs["Embed Links"] = allowed.embed_links
        if isinstance(place, discord.Thread) and place.is_private():
            # Discord tells a bot of just those private threads that it can enter.
            needs[_IN_THREAD] = place.guild.get_thread(place.id) is not None
        return [name for name, held in needs.items() if not held]

    def invitation(self, guild: int) -> list[Line]:
        """Return a line with the invite link, unless the bot is a member already."""
        if self.is_member(guild):
            return []
        warning = (
            "⚠️ I am not a member of this server, so cards can fall behind, and I cannot see or "
            "post in other channels. An admin can "
        )
        return [(warning, Link("invite me", invite_url(self._client)), ".")]

    def warnings(self, guild_id: int, channel: int, gms: Sequence[Mention]) -> Iterator[Line]:
        """Yield a line for each thing that Discord forbids the bot at this table."""
        guild = self._client.get_guild(guild_id)
        if guild is None:
            yield from self.invitation(guild_id)
            return
        missing = self.missing(guild_id, channel)
        if _IN_THREAD in missing:
            missing.remove(_IN_THREAD)
            yield "⚠️ I am not in this private thread, so cards can fall behind. Mention me in it."
        if missing:
            lack = f"⚠️ I lack {either(missing, 'and')} in "
            yield lack, Mention("channel", channel), ", so cards can fall behind. Ask an admin."
        for gm in gms:
            role = guild.get_role(gm.id) if gm.kind == "role" else None
            if role is None or role.mentionable:
                continue
            if not self._standing(guild_id, channel)[1].mention_everyone:
                fix = ". An admin can turn on “Allow anyone to @mention this role”."
                yield "⚠️ I cannot ping ", gm, fix


class DiscordClock:
    """Tracks how far Discord's time is ahead of the monotonic clock, by ids and Date headers."""

    def __init__(self) -> None:
        self._ahead = -math.inf
        self.trace = aiohttp.TraceConfig()
        self.trace.on_request_start.append(self._sent)
        self.trace.on_request_end.append(self._answered)

    def age(self, id: int) -> float:
        """Return how many seconds ago Discord made this id."""
        ahead = discord.utils.snowflake_time(id).timestamp() - time.monotonic()
        self._ahead = max(self._ahead, ahead)
        return self._ahead - ahead

    async def _sent(self, session: object, request: SimpleNamespace, details: object) -> None:
        request.sent = time.monotonic()

    async def _answered(
        self,
        session: object,
        request: SimpleNamespace,
        details: aiohttp.TraceRequestEndParams,
    ) -> None:
        if date := details.response.headers.get("Date"):
            second = parsedate_to_datetime(date).timestamp()
            # The upper bound keeps a host's clock that runs fast from adding up over the weeks.
            least, most = second - time.monotonic(), second + 1 - request.sent
            self._ahead = min(max(self._ahead, least), most)


def code_of(error: Exception) -> int:
    return error.code if isinstance(error, discord.HTTPException) else 0


def note_failure(error: Exception, deed: str) -> None:
    """Log a failure that is not the bot's own, and raise one that is."""
    if code_of(error) == _MALFORMED:
        raise error
    logger.warning("Could not %s: %s", deed, error)


class Channels:
    def __init__(self, client: discord.Client, clock: DiscordClock) -> None:
        self._client, self._clock = client, clock
        self.access = Access(client)
        self._tokens: TTLCache[int, str] = TTLCache(2000, _TOKEN_SECONDS)
        self._next_old_edit: TTLCache[int, float] = TTLCache(10_000, 60)

    async def send(self, guild: int, channel: int, message: OutgoingMessage) -> int | None:
        """Post a message and return its id, or None if the bot may not. An outage raises."""
        if self.access.missing(guild, channel):
            return None
        try:
            sent = await self._client.get_partial_messageable(channel).send(**message.to_send())
        except discord.DiscordServerError:
            raise
        except discord.HTTPException as error:
            note_failure(error, "post in a channel")
            return None
        return sent.id

    async def try_send(self, guild: int, channel: int, message: OutgoingMessage) -> int | None:
        """Post a message and return its id, or None if that failed for any reason."""
        try:
            return await self.send(guild, channel, message)
        except UNREACHABLE as error:
            note_failure(error, "post in a channel")
            return None

    def keep_token(self, message: int, token: str) -> None:
        """Remember a token, which can edit its message whatever the channel allows."""
        self._tokens[message] = token

    def _is_open(self, at: MessageRef) -> bool:
        return self.access.is_member(at.guild) and not self.access.missing(at.guild, at.channel)

    def may_edit(self, at: MessageRef) -> bool:
        return at.id in self._tokens or self._is_open(at)

    async def wait_to_edit(self, at: MessageRef) -> None:
        """Wait for a turn under the channel's limit on edits to old messages."""
        if self._clock.age(at.id) > _OLD_SECONDS:
            now = time.monotonic()
            turn = max(now, self._next_old_edit.get(at.channel, now))
            self._next_old_edit[at.channel] = turn + _OLD_EDIT_GAP
            await asyncio.sleep(turn - now)

    async def edit(self, at: MessageRef, message: OutgoingMessage) -> bool:
        """Replace a message, or return False if the bot may not. `NotFound` means it is deleted."""
        if token := self._tokens.get(at.id):
            # Even "Unknown message" proves nothing here: a token is only promised its own messages.
            with suppress(*UNREACHABLE):
                await self._webhook(token).edit_message(at.id, **message.to_edit())
                return True
            self._tokens.pop(at.id, None)
        if not self._is_open(at):
            return False
        channel = self._client.get_partial_messageable(at.channel)
        await channel.get_partial_message(at.id).edit(**message.to_edit())
        return True

    async def retire(self, at: MessageRef, message: OutgoingMessage) -> bool:
        """Make the last edit to a message. Returns whether it is done, or the message is gone."""
        await self.wait_to_edit(at)
        with suppress(discord.NotFound):
            return await self.edit(at, message)
        return True

    async def delete(self, at: MessageRef) -> bool:
        """Delete a message of the bot's own. Return whether it is gone."""
        with suppress(discord.NotFound):
            if token := self._tokens.get(at.id):
                await self._webhook(token).delete_message(at.id)
            elif self._is_open(at):
                channel = self._client.get_partial_messageable(at.channel)
                await channel.get_partial_message(at.id).delete()
            else:
                return False
        return True

    def _webhook(self, token: str) -> discord.Webhook:
        return discord.Webhook.partial(self._client.application_id or 0, token, client=self._client)
