"""What the cogs share: their base, and options that autocomplete or name a person or place."""

from collections.abc import Callable
from typing import Any, TypeVar

import discord
from discord import Interaction, app_commands
from discord.app_commands import Choice
from discord.ext import commands

from bot.client import Respite
from bot.engine.cards import Mention
from bot.play.autocomplete import Subject

CommandT = TypeVar("CommandT")


class Cog(commands.Cog):
    def __init__(self, bot: Respite) -> None:
        self.handler, self.service = bot.handler, bot.service


def suggest(**subjects: Subject) -> Callable[[CommandT], CommandT]:
    """Make each named option autocomplete, with the channel's choices for its subject."""

    def callback_for(subject: Subject) -> Any:
        async def callback(interaction: Interaction[Respite], typed: str) -> list[Choice[str]]:
            return await interaction.client.handler.suggest(interaction, subject, typed)

        return callback

    callbacks = {option: callback_for(subject) for option, subject in subjects.items()}
    return app_commands.autocomplete(**callbacks)


def to_mention(who: discord.User | discord.Member | discord.Role) -> Mention:
    return Mention("role" if isinstance(who, discord.Role) else "user", who.id)


class _ChannelTransformer(app_commands.Transformer[discord.Client]):
    """A `Transformer` for a playable channel. It leaves that unresolved, so needs no cache."""

    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.channel

    @property
    def channel_types(self) -> list[discord.ChannelType]:
        names = ("text", "forum", "voice", "news", "public_thread", "private_thread")
        return [discord.ChannelType[name] for name in names]

    async def transform(self, interaction: Interaction, value: Any) -> Any:
        return value


ChannelOption = app_commands.Transform[
    app_commands.AppCommandChannel | app_commands.AppCommandThread, _ChannelTransformer
]
