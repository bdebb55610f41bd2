"""What an interaction brings, in the service's own terms."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import discord

from bot.engine.actions import Embed, Message
from bot.engine.refusal import Refusal
from bot.service.caller import Caller, Sight
from bot.service.uploads import Upload
from bot.ui.channels import UNREACHABLE


async def _look(member: discord.Member, id: int) -> Sight:
    guild = member.guild
    try:
        # Archived threads are not cached, so only Discord can say that a channel is gone.
        channel = guild.get_channel_or_thread(id) or await guild.fetch_channel(id)
        if not await _sees(member, channel):
            # A channel that the bot cannot view is obfuscated: its overwrites deny everyone.
            return Sight.HIDDEN if channel.permissions_for(guild.me).view_channel else Sight.UNKNOWN
    except discord.NotFound:
        return Sight.GONE
    except discord.Forbidden:
        return Sight.SEEN if member.guild_permissions.administrator else Sight.UNKNOWN
    except (discord.HTTPException, discord.ClientException, OSError, TimeoutError):
        raise Refusal("Discord would not say who can see a channel. Try again shortly.") from None
    return Sight.OPEN if _takes_posts(channel) else Sight.SEEN


async def _sees(member: discord.Member, channel: discord.abc.GuildChannel | discord.Thread) -> bool:
    allowed = channel.permissions_for(member)
    if not allowed.view_channel:
        return False
    if isinstance(channel, discord.Thread) and channel.is_private() and not allowed.manage_threads:
        try:
            await channel.fetch_member(member.id)
        except discord.NotFound:
            return False
    return True


def _takes_posts(channel: discord.abc.GuildChannel | discord.Thread) -> bool:
    allowed = channel.permissions_for(channel.guild.me)
    if isinstance(channel, discord.Thread):
        return allowed.send_messages_in_threads and allowed.embed_links and not channel.locked
    is_forum = isinstance(channel, discord.ForumChannel)
    return allowed.send_messages and allowed.embed_links and not is_forum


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
        look=partial(_look, user),
    )


def _upload(size: int, read: Callable[[], Awaitable[bytes]]) -> Upload:
    async def download() -> bytes:
        try:
            return await read()
        except UNREACHABLE:
            raise Refusal("Discord would not give me that file. Upload it again.") from None

    return Upload(size, download)


def upload(attachment: discord.Attachment) -> Upload:
    return _upload(attachment.size, attachment.read)


def upload_in_form(interaction: discord.Interaction) -> Upload | None:
    """Return the file that a submitted form brings, if any."""
    data: Any = interaction.data
    for file in data.get("resolved", {}).get("attachments", {}).values():
        return _upload(file["size"], partial(interaction.client.http.get_from_cdn, file["url"]))
    return None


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
