"""/campaign."""

import discord
from discord import Interaction, app_commands

from bot.ui.front import upload
from cogs.options import Cog


class Campaign(Cog):
    campaign = app_commands.Group(name="campaign", description="Carry a campaign between servers")

    @campaign.command(description="GM: save the whole campaign as a file")
    async def export(self, interaction: Interaction) -> None:
        await self.front.answer(interaction, self.front.service.export)

    @campaign.command(name="import", description="Admin: load an exported campaign here")
    @app_commands.describe(file="The file from /campaign export")
    async def adopt(self, interaction: Interaction, file: discord.Attachment) -> None:
        service = self.front.service
        await self.front.answer(interaction, lambda caller: service.adopt(caller, upload(file)))
