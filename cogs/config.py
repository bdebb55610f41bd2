"""/config, for admins."""

import discord
from discord import Interaction, app_commands
from discord.ext.commands import GroupCog

from bot.service import config
from cogs.options import ChannelOption, Cog, suggest, to_mention

_NUMBER = "Its number in /config show. This channel's campaign if left out"
_NOT_A_BOT = "A bot cannot be the GM. Name a person or a role."


@app_commands.default_permissions(manage_guild=True)
class Config(Cog, GroupCog, name="config", description="Admin: set up campaigns"):
    @app_commands.command(description="Start or resume a ruleset in a channel")
    @app_commands.describe(
        ruleset="Which rules to play",
        channel="A channel or forum. This one if left out",
        gm="A person or role. You, if left out for a new campaign",
    )
    @suggest(ruleset="ruleset")
    async def ruleset(
        self,
        interaction: Interaction,
        ruleset: str,
        channel: ChannelOption | None = None,
        gm: discord.Member | discord.User | discord.Role | None = None,
    ) -> None:
        if getattr(gm, "bot", False):
            await self.handler.refuse(interaction, _NOT_A_BOT)
        else:
            channel_id = channel.id if channel else None
            action = config.SetRuleset(ruleset, channel_id, to_mention(gm) if gm else None)
            await self.handler.perform(interaction, action)

    @app_commands.command(description="Name or remove a GM for this channel's campaign")
    @app_commands.describe(who="A person or role", remove="Remove them instead")
    async def gm(
        self,
        interaction: Interaction,
        who: discord.Member | discord.User | discord.Role,
        remove: bool = False,
    ) -> None:
        if getattr(who, "bot", False):
            await self.handler.refuse(interaction, _NOT_A_BOT)
        else:
            await self.handler.perform(interaction, config.SetGM(to_mention(who), remove))

    @app_commands.command(description="List this server's campaigns")
    async def show(self, interaction: Interaction) -> None:
        await self.handler.perform(interaction, config.ShowConfig())

    @app_commands.command(description="Play this campaign in another channel too")
    @app_commands.describe(channel="The other channel", campaign=_NUMBER)
    async def share(
        self, interaction: Interaction, channel: ChannelOption, campaign: int | None = None
    ) -> None:
        await self.handler.perform(interaction, config.Share(channel.id, campaign))

    @app_commands.command(description="Delete this campaign, after confirmation")
    @app_commands.describe(campaign=_NUMBER)
    async def delete(self, interaction: Interaction, campaign: int | None = None) -> None:
        await self.handler.perform(interaction, config.DeleteCampaign(campaign))
