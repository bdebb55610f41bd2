"""Posting and editing without an interaction to answer, and what Discord allows there."""

import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import aiohttp
import discord
from cachetools import TTLCache

from bot.engine.text.cards import Line, Mention
from bot.engine.text.formatting import either
from bot.ui.message import Message

logger = logging.getLogger("respite")

UNREACHABLE = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)
# Answers need none of these. Whatever is posted or edited later does.
PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
)
_MALFORMED = 50035
_GONE = (10003, 10008)  # the channel, or the message
_TOKEN_SECONDS = 14 * 60
_IN_THREAD = "a place in this private thread"


class Spot(NamedTuple):
    channel: int
    message: int


class Gone(Exception):
    """The message has been deleted."""


def code_of(error: Exception) -> int:
    return error.code if isinstance(error, discord.HTTPException) else 0


def note_failure(error: Exception, deed: str) -> None:
    if code_of(error) == _MALFORMED:
        raise error  # which is a bug
    logger.warning("Could not %s: %s", deed, error)


class Channels:
    """The channels that the bot can reach. `here` is an interaction that may know better."""

    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._tokens: TTLCache[int, str] = TTLCache(2000, _TOKEN_SECONDS)

    def _standing(self, channel: int, here: discord.Interaction | None) -> tuple[Any, Any]:
        """The channel and the bot's permissions in it, as far as they are known."""
        if here and here.channel_id == channel:
            return here.channel, here.app_permissions
        found: Any = self._client.get_channel(channel)
        if found is None or (isinstance(found, discord.Thread) and found.parent is None):
            return None, PERMISSIONS
        return found, found.permissions_for(found.guild.me)

    def missing(self, channel: int, here: discord.Interaction | None = None) -> list[str]:
        """What the bot needs to post and edit cards there, and does not have."""
        place, allowed = self._standing(channel, here)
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

    def warnings(
        self, channel: int, gms: Sequence[Mention], here: discord.Interaction | None
    ) -> Iterator[Line]:
        missing = self.missing(channel, here)
        if _IN_THREAD in missing:
            missing.remove(_IN_THREAD)
            yield "⚠️ I am not in this private thread, so cards can fall behind. Mention me in it."
        if missing:
            lack = f"⚠️ I lack {either(missing, 'and')} in "
            yield lack, Mention("channel", channel), ", so cards can fall behind. Ask an admin."
        guild = here.guild if here else None
        for gm in gms:
            role = guild.get_role(gm.id) if guild and gm.kind == "role" else None
            if role and not (role.mentionable or self._standing(channel, here)[1].mention_everyone):
                fix = ". An admin can turn on “Allow anyone to @mention this role”."
                yield "⚠️ I cannot ping ", gm, fix

    async def post(
        self, channel: int, message: Message, here: discord.Interaction | None = None
    ) -> Spot | None:
        if self.missing(channel, here):
            return None
        try:
            sent = await self._client.get_partial_messageable(channel).send(**message.to_send())
        except UNREACHABLE as error:
            note_failure(error, "post in a channel")
            return None
        return Spot(channel, sent.id)

    def keep(self, message: int, token: str) -> None:
        """An interaction's token can edit its message for a while, whatever the channel allows."""
        self._tokens[message] = token

    def may_edit(self, at: Spot, here: discord.Interaction | None = None) -> bool:
        return at.message in self._tokens or not self.missing(at.channel, here)

    async def edit(
        self, at: Spot, message: Message, here: discord.Interaction | None = None
    ) -> bool:
        """Raises `Gone` if there is no such message."""
        editors: list[Callable[..., Awaitable[object]]] = []
        if token := self._tokens.get(at.message):
            application = self._client.application_id or 0
            webhook = discord.Webhook.partial(application, token, client=self._client)
            editors.append(partial(webhook.edit_message, at.message))
        if not self.missing(at.channel, here):
            channel = self._client.get_partial_messageable(at.channel)
            editors.append(channel.get_partial_message(at.message).edit)
        for editor in editors:
            try:
                await editor(**message.to_edit())
            except UNREACHABLE as error:
                self._tokens.pop(at.message, None)
                if code_of(error) in _GONE:
                    raise Gone from None
                note_failure(error, "update a card")
            else:
                return True
        return False
