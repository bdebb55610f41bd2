"""Posting and editing without an interaction to answer."""

import asyncio
import logging
import time
from contextlib import suppress

import aiohttp
import discord
from cachetools import TTLCache

from bot.ui.delivery.access import Access
from bot.ui.delivery.clock import DiscordClock
from bot.ui.message import MessageRef, OutgoingMessage

logger = logging.getLogger("respite")

UNREACHABLE = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)
_MALFORMED = 50035
_TOKEN_SECONDS = 14 * 60
# Discord allows about 3 edits in 6 seconds, in each channel, to messages over an hour old.
_OLD_SECONDS, _OLD_EDIT_GAP = 59 * 60, 2.2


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

    async def send(self, channel: int, message: OutgoingMessage) -> int | None:
        """Post a message and return its id, or None if the bot may not. An outage raises."""
        if self.access.missing(channel):
            return None
        try:
            sent = await self._client.get_partial_messageable(channel).send(**message.to_send())
        except discord.DiscordServerError:
            raise
        except discord.HTTPException as error:
            note_failure(error, "post in a channel")
            return None
        return sent.id

    async def try_send(self, channel: int, message: OutgoingMessage) -> int | None:
        """Post a message and return its id, or None if that failed for any reason."""
        try:
            return await self.send(channel, message)
        except UNREACHABLE as error:
            note_failure(error, "post in a channel")
            return None

    def keep_token(self, message: int, token: str) -> None:
        """Remember a token, which can edit its message whatever the channel allows."""
        self._tokens[message] = token

    def _is_open(self, at: MessageRef) -> bool:
        return self.access.is_member(at.guild) and not self.access.missing(at.channel)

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
