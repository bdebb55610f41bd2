"""The message command, Read into Respite."""

import discord
from discord import Interaction, app_commands

from bot.client import Respite
from bot.engine import actions
from bot.ui.incoming import text_of


@app_commands.context_menu(name="Read into Respite")
async def read(interaction: Interaction[Respite], message: discord.Message) -> None:
    await interaction.client.handler.perform(interaction, actions.ReadMessage(text_of(message)))


async def setup(bot: Respite) -> None:
    bot.tree.add_command(read)
