"""What Discord allows the bot in a channel, and the warnings that say what it lacks."""

from collections.abc import Iterator, Sequence
from typing import Any

import discord
from cachetools import TTLCache

from bot.engine.text.cards import Line, Link, Mention
from bot.engine.text.formatting import either

# Answers need none of these. Whatever is posted or edited later does.
PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
)
_IN_THREAD = "a place in this private thread"
_IN_SERVER = "a place in this server"
_NOTED_SECONDS = 15 * 60


def invite_url(client: discord.Client) -> str:
    return discord.utils.oauth_url(client.application_id or 0, permissions=PERMISSIONS)


class Access:
    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._noted: TTLCache[int, tuple[Any, discord.Permissions]] = TTLCache(2000, _NOTED_SECONDS)

    def _cached(self, channel: int) -> Any:
        found = self._client.get_channel(channel)
        return None if isinstance(found, discord.Thread) and found.parent is None else found

    def note(self, interaction: discord.Interaction) -> None:
        """Remember what an interaction says of its channel, if the gateway has not described it."""
        if interaction.guild and interaction.channel and not self._cached(interaction.channel.id):
            self._noted[interaction.channel.id] = interaction.channel, interaction.app_permissions

    def _standing(self, channel: int) -> tuple[Any, discord.Permissions]:
        """Return the channel and the bot's permissions in it. An unknown one is worth trying."""
        if found := self._cached(channel):
            return found, found.permissions_for(found.guild.me)
        return self._noted.get(channel, (None, PERMISSIONS))

    def is_member(self, guild: int) -> bool:
        """Return False for a server that has added only the commands."""
        return self._client.get_guild(guild) is not None

    async def parent_of(self, channel: int) -> int | None:
        """Return a thread's channel. Discord is asked about one that is not cached."""
        place = self._standing(channel)[0] or await self._client.fetch_channel(channel)
        return place.parent_id if isinstance(place, discord.Thread) else None

    def missing(self, channel: int) -> list[str]:
        """Return what the bot needs to post and edit cards there, and does not have."""
        place, allowed = self._standing(channel)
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
        missing = self.missing(channel)
        if _IN_THREAD in missing:
            missing.remove(_IN_THREAD)
            yield "⚠️ I am not in this private thread, so cards can fall behind. Mention me in it."
        if missing:
            lack = f"⚠️ I lack {either(missing, 'and')} in "
            yield lack, Mention("channel", channel), ", so cards can fall behind. Ask an admin."
        for gm in gms:
            role = guild.get_role(gm.id) if gm.kind == "role" else None
            if role and not (role.mentionable or self._standing(channel)[1].mention_everyone):
                fix = ". An admin can turn on “Allow anyone to @mention this role”."
                yield "⚠️ I cannot ping ", gm, fix
