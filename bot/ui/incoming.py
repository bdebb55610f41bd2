"""What an interaction brings, in the service's own terms."""

import json
from functools import partial

import discord

from bot.engine.messages import Embed, Message
from bot.engine.refusal import Refusal
from bot.service.caller import Caller
from bot.service.uploads import Upload
from bot.ui import sight
from bot.ui.delivery.channels import UNREACHABLE


def drop_half_emoji(interaction: discord.Interaction) -> None:
    """Remove lone surrogates, which a keyboard can leave and UTF-8 cannot hold, from its data."""
    text = json.dumps(interaction.data, ensure_ascii=False)
    interaction.data = json.loads(text.encode(errors="ignore"))


def caller_of(interaction: discord.Interaction) -> Caller | None:
    """Return who is asking, or None outside a server."""
    user, channel = interaction.user, interaction.channel
    if not (isinstance(user, discord.Member) and interaction.guild_id and interaction.channel_id):
        return None
    return Caller(
        interaction.id,
        user.id,
        interaction.guild_id,
        interaction.channel_id,
        channel.parent_id if isinstance(channel, discord.Thread) else None,
        # The payload's own list. `Member.roles` leaves out whatever is not cached yet.
        user._roles,
        interaction.permissions.manage_guild or interaction.permissions.administrator,
        look=partial(sight.look, user),
    )


def upload(attachment: discord.Attachment) -> Upload:
    async def download() -> bytes:
        try:
            return await attachment.read()
        except UNREACHABLE:
            raise Refusal("Discord would not give me that file. Upload it again.") from None

    return Upload(attachment.size, download)


def text_of(message: discord.Message) -> Message:
    """Return the text of a message, or of the one that it forwards."""
    source = message.message_snapshots[0] if message.message_snapshots else message
    embeds = [
        Embed(
            embed.author.name or "",
            embed.description or "",
            tuple((field.name or "", field.value or "") for field in embed.fields),
            embed.footer.text or "",
            embed.title or "",
        )
        for embed in source.embeds
    ]
    return Message(source.content, tuple(embeds))
