"""/campaign."""

import discord
from discord import Interaction, app_commands
from discord.ext.commands import GroupCog

from bot.client import Respite
from bot.service import blocking
from bot.ui.incoming import upload
from cogs.options import Cog


class Campaign(Cog, GroupCog, name="campaign", description="Export, import, and block members"):
    """Saving and loading a whole campaign, and shutting members out of it."""

    @app_commands.command(description="GM: save the whole campaign as a file")
    async def export(self, interaction: Interaction) -> None:
        await self.handler.answer(interaction, self.service.export)

    @app_commands.command(name="import", description="Admin: load an exported campaign here")
    @app_commands.describe(file="The file from /campaign export")
    async def adopt(self, interaction: Interaction, file: discord.Attachment) -> None:
        await self.handler.answer(
            interaction, lambda caller: self.service.adopt(caller, upload(file))
        )

    @app_commands.command(description="GM: shut a member out, and bench their characters")
    @app_commands.describe(who="The member", remove="Lift the block instead")
    async def block(
        self, interaction: Interaction, who: discord.Member | discord.User, remove: bool = False
    ) -> None:
        if remove:
            await self.handler.perform(interaction, blocking.Unblock(who.id))
        else:
            # The payload's own list. `Member.roles` leaves out whatever is not cached yet.
            roles = tuple(who._roles) if isinstance(who, discord.Member) else ()
            await self.handler.perform(interaction, blocking.Block(who.id, roles))


async def setup(bot: Respite) -> None:
    await bot.add_cog(Campaign(bot))
