"""Whether a member can see a channel other than the one that they are in."""

import discord

from bot.engine.refusal import Refusal
from bot.service.caller import Sight


async def look(member: discord.Member, id: int) -> Sight:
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
