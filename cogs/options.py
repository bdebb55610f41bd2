"""What the cogs share: their base, and options that autocomplete or name a person or place."""

from collections.abc import Callable, Coroutine
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands

from bot.client import Respite
from bot.engine.cards import Mention
from bot.play.autocomplete import Subject

Autocomplete = Callable[
    [discord.Interaction[Respite], str], Coroutine[Any, Any, list[app_commands.Choice[str]]]
]


class Cog(commands.Cog):
    def __init__(self, bot: Respite) -> None:
        self.handler, self.service = bot.handler, bot.service


def suggest(subject: Subject) -> Autocomplete:
    """Return an autocomplete callback, which takes its choices from the channel's ruleset."""

    async def callback(
        interaction: discord.Interaction[Respite], typed: str
    ) -> list[app_commands.Choice[str]]:
        return await interaction.client.handler.suggest(interaction, subject, typed)

    return callback


def to_mention(who: discord.User | discord.Member | discord.Role) -> Mention:
    return Mention("role" if isinstance(who, discord.Role) else "user", who.id)


class _ChannelTransformer(app_commands.Transformer[discord.Client]):
    """An option for a channel that can be played in. It is left partial, so it needs no cache."""

    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.channel

    @property
    def channel_types(self) -> list[discord.ChannelType]:
        names = ("text", "forum", "voice", "news", "public_thread", "private_thread")
        return [discord.ChannelType[name] for name in names]

    async def transform(self, interaction: discord.Interaction, value: Any) -> Any:
        return value


ChannelOption = app_commands.Transform[
    app_commands.AppCommandChannel | app_commands.AppCommandThread, _ChannelTransformer
]
