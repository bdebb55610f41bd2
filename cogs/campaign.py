"""/campaign."""

import discord
from discord import Interaction, app_commands

from bot.service.roster import blocking
from bot.ui.front import upload
from cogs.handing_over import front_of, perform

campaign = app_commands.Group(name="campaign", description="Export, import, and block members")


@campaign.command(description="GM: save the whole campaign as a file")
async def export(interaction: Interaction) -> None:
    front = front_of(interaction)
    await front.answer(interaction, front.service.export)


@campaign.command(name="import", description="Admin: load an exported campaign here")
@app_commands.describe(file="The file from /campaign export")
async def adopt(interaction: Interaction, file: discord.Attachment) -> None:
    front = front_of(interaction)
    await front.answer(interaction, lambda caller: front.service.adopt(caller, upload(file)))


@campaign.command(description="GM: shut a member out, and bench their characters")
@app_commands.describe(who="The member", remove="Lift the block instead")
async def block(
    interaction: Interaction, who: discord.Member | discord.User, remove: bool = False
) -> None:
    if remove:
        await perform(interaction, blocking.Unblock(who.id))
    else:
        # The payload's own list. `Member.roles` leaves out whatever is not cached yet.
        roles = tuple(who._roles) if isinstance(who, discord.Member) else ()
        await perform(interaction, blocking.Block(who.id, roles))
