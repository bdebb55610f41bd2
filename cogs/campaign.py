"""/campaign."""

import discord
from discord import Interaction, app_commands

from bot.service.roster import blocking
from bot.ui.front import upload
from cogs.options import Cog


class Campaign(Cog):
    campaign = app_commands.Group(name="campaign", description="Export, import, and block members")

    @campaign.command(description="GM: save the whole campaign as a file")
    async def export(self, interaction: Interaction) -> None:
        await self.front.answer(interaction, self.front.service.export)

    @campaign.command(name="import", description="Admin: load an exported campaign here")
    @app_commands.describe(file="The file from /campaign export")
    async def adopt(self, interaction: Interaction, file: discord.Attachment) -> None:
        service = self.front.service
        await self.front.answer(interaction, lambda caller: service.adopt(caller, upload(file)))

    @campaign.command(description="GM: shut a member out, and bench their characters")
    @app_commands.describe(who="The member", remove="Lift the block instead")
    async def block(
        self, interaction: Interaction, who: discord.Member | discord.User, remove: bool = False
    ) -> None:
        if remove:
            await self.front.perform(interaction, blocking.Unblock(who.id))
        else:
            # The payload's own list. `Member.roles` leaves out whatever is not cached yet.
            roles = tuple(who._roles) if isinstance(who, discord.Member) else ()
            await self.front.perform(interaction, blocking.Block(who.id, roles))
