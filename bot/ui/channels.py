"""Posting, editing and deleting outside an interaction, and the permissions that those need."""

import asyncio
import logging
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from types import SimpleNamespace
from typing import Any

import aiohttp
import discord
from cachetools import TTLCache

from bot.engine.cards import Line, Link, Mention
from bot.engine.formatting import join_or
from bot.store.database import StoreError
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
_REMEMBERED_SECONDS = 15 * 60
_ChannelInfo = tuple[Any, discord.Permissions]

REQUEST_ERRORS = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)
_INVALID_FORM_BODY = 50035
_TOKEN_SECONDS = 14 * 60
# Discord allows about 3 edits in 6 seconds, in each channel, to messages over an hour old.
_OLD_SECONDS, _OLD_EDIT_GAP = 59 * 60, 2.2


def invite_url(client: discord.Client) -> str:
    return discord.utils.oauth_url(client.application_id or 0, permissions=_PERMISSIONS)


class ChannelAccess:
    """Answers what the bot may do in a channel, and words the warnings about what it may not."""

    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._remembered: TTLCache[int, _ChannelInfo] = TTLCache(2000, _REMEMBERED_SECONDS)

    def _cached_channel(self, guild: int, channel: int) -> Any:
        """Return the channel from discord.py's cache, or None if it or its parent is not there."""
        # Not `Client.get_channel`, which searches every server in turn.
        server = self._client.get_guild(guild)
        found = server.get_channel_or_thread(channel) if server else None
        return None if isinstance(found, discord.Thread) and found.parent is None else found

    def remember_channel(self, interaction: discord.Interaction) -> None:
        """Remember an interaction's channel and permissions, if the gateway has not given them."""
        guild, channel = interaction.guild_id, interaction.channel
        if guild and channel and not self._cached_channel(guild, channel.id):
            self._remembered[channel.id] = channel, interaction.app_permissions

    def _channel_and_permissions(self, guild: int, channel: int) -> _ChannelInfo:
        """Return the channel and the bot's permissions there: if unknown, None and all it needs."""
        if found := self._cached_channel(guild, channel):
            return found, found.permissions_for(found.guild.me)
        return self._remembered.get(channel, (None, _PERMISSIONS))

    def is_member(self, guild: int) -> bool:
        """Return whether the bot is in the server, which may have added only its commands."""
        return self._client.get_guild(guild) is not None

    async def fetch_parent_id(self, guild: int, channel: int) -> int | None:
        """Return a thread's parent, or None for a channel. Ask Discord if it is not cached."""
        known, _ = self._channel_and_permissions(guild, channel)
        place = known or await self._client.fetch_channel(channel)
        return place.parent_id if isinstance(place, discord.Thread) else None

    def missing_permissions(self, guild: int, channel: int) -> list[str]:
        """Return what the bot needs to post and edit cards there, and does not have."""
        place, allowed = self._channel_and_permissions(guild, channel)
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

    def membership_warning(self, guild: int) -> list[Line]:
        """Return a line with the invite link, unless the bot is a member already."""
        if self.is_member(guild):
            return []
        warning = (
            "⚠️ I am not a member of this server, so cards can fall behind, and I cannot see or "
            "post in other channels. An admin can "
        )
        return [(warning, Link("invite me", invite_url(self._client)), ".")]

    def permission_warnings(
        self, guild_id: int, channel: int, gms: Sequence[Mention]
    ) -> Iterator[Line]:
        """Yield a line for each permission that the bot lacks to post here, or to ping the GMs."""
        guild = self._client.get_guild(guild_id)
        if guild is None:
            yield from self.membership_warning(guild_id)
            return
        missing = self.missing_permissions(guild_id, channel)
        if _IN_THREAD in missing:
            missing.remove(_IN_THREAD)
            yield "⚠️ I am not in this private thread, so cards can fall behind. Mention me in it."
        if missing:
            lack = f"⚠️ I lack {join_or(missing, 'and')} in "
            yield lack, Mention("channel", channel), ", so cards can fall behind. Ask an admin."
        for gm in gms:
            role = guild.get_role(gm.id) if gm.kind == "role" else None
            if role is None or role.mentionable:
                continue
            if not self._channel_and_permissions(guild_id, channel)[1].mention_everyone:
                fix = ". An admin can turn on “Allow anyone to @mention this role”."
                yield "⚠️ I cannot ping ", gm, fix


class DiscordClock:
    """Tracks how far Discord's time is ahead of the monotonic clock, by ids and Date headers."""

    def __init__(self) -> None:
        self._offset = -math.inf
        self.trace = aiohttp.TraceConfig()
        self.trace.on_request_start.append(self._on_request_start)
        self.trace.on_request_end.append(self._on_request_end)

    def age(self, id: int) -> float:
        """Return how many seconds ago Discord made this id. A newer id corrects the clock."""
        offset = discord.utils.snowflake_time(id).timestamp() - time.monotonic()
        self._offset = max(self._offset, offset)
        return self._offset - offset

    async def _on_request_start(
        self, session: object, request: SimpleNamespace, details: object
    ) -> None:
        request.sent = time.monotonic()

    async def _on_request_end(
        self, session: object, request: SimpleNamespace, details: aiohttp.TraceRequestEndParams
    ) -> None:
        """Correct the offset by the response's Date header."""
        if date := details.response.headers.get("Date"):
            second = parsedate_to_datetime(date).timestamp()
            # The upper bound keeps a host's clock that runs fast from adding up over the weeks.
            least, most = second - time.monotonic(), second + 1 - request.sent
            self._offset = min(max(self._offset, least), most)


def error_code(error: Exception) -> int:
    """Return Discord's own code for the error (not the HTTP status), or 0 if it has none."""
    return error.code if isinstance(error, discord.HTTPException) else 0


def log_failure(error: Exception, purpose: str) -> None:
    """Log a failure as a warning, but raise it if the request was malformed, which is a bug."""
    if error_code(error) == _INVALID_FORM_BODY:
        raise error
    logger.warning("Could not %s: %s", purpose, error)


@contextmanager
def log_failure_to(purpose: str) -> Iterator[None]:
    """Suppress and log a failure of Discord or of the disk. A malformed request still raises."""
    try:
        yield
    except (*REQUEST_ERRORS, StoreError) as error:
        log_failure(error, purpose)


class Channels:
    """Posts, edits and deletes the bot's messages, within its permissions and rate limits."""

    def __init__(self, client: discord.Client, clock: DiscordClock) -> None:
        self._client, self._clock = client, clock
        self.access = ChannelAccess(client)
        self._tokens: TTLCache[int, str] = TTLCache(2000, _TOKEN_SECONDS)
        self._next_old_edit: TTLCache[int, float] = TTLCache(10_000, 60)

    async def send(self, guild: int, channel: int, message: OutgoingMessage) -> MessageRef | None:
        """Post a message and return where, or None if the bot may not. An outage raises."""
        if self.access.missing_permissions(guild, channel):
            return None
        target = self._client.get_partial_messageable(channel)
        try:
            sent = await target.send(**message.send_keywords())
        except discord.DiscordServerError:
            raise
        except discord.HTTPException as error:
            log_failure(error, "post in a channel")
            return None
        return MessageRef(guild, channel, sent.id)

    async def try_send(
        self, guild: int, channel: int, message: OutgoingMessage
    ) -> MessageRef | None:
        """Like `send`, but an outage returns None too. A malformed request still raises."""
        with log_failure_to("post in a channel"):
            return await self.send(guild, channel, message)
        return None

    def keep_token(self, message: int, token: str) -> None:
        """Keep an interaction's token, which can edit its message whatever the channel allows."""
        self._tokens[message] = token

    def _may_post_in(self, at: MessageRef) -> bool:
        access = self.access
        return access.is_member(at.guild) and not access.missing_permissions(at.guild, at.channel)

    def may_edit(self, at: MessageRef) -> bool:
        """Return whether the bot has a token for the message, or may post in its channel."""
        return at.id in self._tokens or self._may_post_in(at)

    async def wait_to_edit(self, at: MessageRef) -> None:
        """Wait for a turn under the channel's limit on edits to old messages."""
        if self._clock.age(at.id) > _OLD_SECONDS:
            now = time.monotonic()
            turn = max(now, self._next_old_edit.get(at.channel, now))
            self._next_old_edit[at.channel] = turn + _OLD_EDIT_GAP
            await asyncio.sleep(turn - now)

    async def edit(self, at: MessageRef, message: OutgoingMessage) -> bool:
        """Edit a message, or return False if the bot may not. Raises `NotFound` if it is gone."""
        if token := self._tokens.get(at.id):
            # Even "Unknown message" proves nothing here: a token is only promised its own messages.
            with suppress(*REQUEST_ERRORS):
                await self._webhook(token).edit_message(at.id, **message.edit_keywords())
                return True
            self._tokens.pop(at.id, None)
        if not self._may_post_in(at):
            return False
        await self._partial_message(at).edit(**message.edit_keywords())
        return True

    async def retire(self, at: MessageRef, message: OutgoingMessage) -> bool:
        """Make the last edit to a message. Return whether it is done, or the message is gone."""
        await self.wait_to_edit(at)
        with suppress(discord.NotFound):
            return await self.edit(at, message)
        return True

    async def delete(self, at: MessageRef) -> bool:
        """Delete a message of the bot's own. Return whether it is gone."""
        with suppress(discord.NotFound):
            if token := self._tokens.get(at.id):
                await self._webhook(token).delete_message(at.id)
            elif self._may_post_in(at):
                await self._partial_message(at).delete()
            else:
                return False
        return True

    def _partial_message(self, at: MessageRef) -> discord.PartialMessage:
        return self._client.get_partial_messageable(at.channel).get_partial_message(at.id)

    def _webhook(self, token: str) -> discord.Webhook:
        return discord.Webhook.partial(self._client.application_id or 0, token, client=self._client)
