"""A command's way to the rest of the bot."""

from typing import Protocol, cast

from discord import Interaction

from bot.engine.actions import Action
from bot.ui.front import Front


class _Client(Protocol):
    front: Front


def front_of(interaction: Interaction) -> Front:
    return cast(_Client, interaction.client).front


async def perform(interaction: Interaction, action: Action) -> None:
    await front_of(interaction).perform(interaction, action)


async def refuse(interaction: Interaction, why: str) -> None:
    await front_of(interaction).refuse(interaction, why)
