"""What the cogs share: their base, and options that autocomplete or name a person or place."""

from collections.abc import Callable, Coroutine
from typing import Any, Literal

import discord
from discord import app_commands
from discord.ext import commands

from bot.client import Respite
from bot.engine.cards import Mention
from bot.play.autocomplete import Subject

Suggest = Callable[
    [discord.Interaction[Respite], str], Coroutine[Any, Any, list[app_commands.Choice[str]]]
]


class Cog(commands.Cog):
    def __init__(self, bot: Respite) -> None:
        self.handler, self.service = bot.handler, bot.service


def offer(subject: Subject) -> Suggest:
    """Return an autocomplete callback, which takes its choices from the channel's ruleset."""

    async def suggest(
        interaction: discord.Interaction[Respite], typed: str
    ) -> list[app_commands.Choice[str]]:
        return await interaction.client.handler.suggest(interaction, subject, typed)

    return suggest


def mention(who: discord.User | discord.Member | discord.Role) -> Mention:
    kind: Literal["user", "role"] = "role" if isinstance(who, discord.Role) else "user"
    return Mention(kind, who.id)


class _Playable(app_commands.Transformer[discord.Client]):
    """A channel's id, which needs no cache."""

    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.channel

    @property
    def channel_types(self) -> list[discord.ChannelType]:
        names = ("text", "forum", "voice", "news", "public_thread", "private_thread")
        return [discord.ChannelType[name] for name in names]

    async def transform(self, interaction: discord.Interaction, value: Any) -> int:
        return int(value.id)


ChannelId = app_commands.Transform[int, _Playable]


class _Place(_Playable):
    """A channel's id, and its parent's if it is a thread."""

    async def transform(self, interaction: discord.Interaction, value: Any) -> Any:
        is_thread = isinstance(value, app_commands.AppCommandThread)
        return int(value.id), value.parent_id if is_thread else None


Place = app_commands.Transform[tuple[int, int | None], _Place]
