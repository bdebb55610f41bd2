"""/config, for admins."""

import discord
from discord import Interaction, app_commands

from bot.service.config import admin, sharing
from cogs.handing_over import perform, refuse
from cogs.options import ChannelId, mention, offer

_NUMBER = "Its number in /config show. This channel's campaign if left out"
_NOT_A_BOT = "A bot cannot be the GM. Name a person or a role."


config = app_commands.Group(
    name="config",
    description="Admin: set up campaigns",
    default_permissions=discord.Permissions(manage_guild=True),
)


@config.command(description="Start or resume a ruleset in a channel")
@app_commands.describe(
    ruleset="Which rules to play",
    channel="A channel or forum. This one if left out",
    gm="A person or role. You, if left out for a new campaign",
)
@app_commands.autocomplete(ruleset=offer("ruleset"))
async def ruleset(
    interaction: Interaction,
    ruleset: str,
    channel: ChannelId | None = None,
    gm: discord.Member | discord.User | discord.Role | None = None,
) -> None:
    if getattr(gm, "bot", False):
        await refuse(interaction, _NOT_A_BOT)
    else:
        action = admin.SetRuleset(ruleset, channel, mention(gm) if gm else None)
        await perform(interaction, action)


@config.command(description="Name or remove a GM for this channel's campaign")
@app_commands.describe(who="A person or role", remove="Remove them instead")
async def gm(
    interaction: Interaction,
    who: discord.Member | discord.User | discord.Role,
    remove: bool = False,
) -> None:
    if getattr(who, "bot", False):
        await refuse(interaction, _NOT_A_BOT)
    else:
        await perform(interaction, admin.SetGM(mention(who), remove))


@config.command(description="List this server's campaigns")
async def show(interaction: Interaction) -> None:
    await perform(interaction, sharing.ShowConfig())


@config.command(description="Play this campaign in another channel too")
@app_commands.describe(channel="The other channel", campaign=_NUMBER)
async def share(interaction: Interaction, channel: ChannelId, campaign: int | None = None) -> None:
    await perform(interaction, sharing.Share(channel, campaign))


@config.command(description="Delete this campaign, after confirmation")
@app_commands.describe(campaign=_NUMBER)
async def delete(interaction: Interaction, campaign: int | None = None) -> None:
    await perform(interaction, sharing.DeleteCampaign(campaign))
