"""Reading an interaction into the service's types: its caller, uploads and message text."""

import json
from functools import partial
from typing import Any

import discord
from cachetools import TTLCache

from bot.engine.actions import Embed, Message
from bot.engine.refusal import Refusal
from bot.service.caller import Caller, ChannelVisibility
from bot.service.uploads import Upload
from bot.ui.channels import REQUEST_ERRORS

_Channel = discord.abc.GuildChannel | discord.Thread


async def _check_visibility(member: discord.Member, channel_id: int) -> ChannelVisibility:
    """Return whether the member can see a channel and the bot can post. Refuse in an outage."""
    guild = member.guild
    try:
        # Archived threads are not cached, so only Discord can say that a channel is gone.
        channel = guild.get_channel_or_thread(channel_id) or await guild.fetch_channel(channel_id)
        if not await _can_view(member, channel):
            # A channel that the bot cannot view is obfuscated: its overwrites deny everyone.
            bot_can_view = channel.permissions_for(guild.me).view_channel
            return ChannelVisibility.HIDDEN if bot_can_view else ChannelVisibility.UNKNOWN
    except discord.NotFound:
        return ChannelVisibility.GONE
    except discord.Forbidden:
        is_admin = member.guild_permissions.administrator
        return ChannelVisibility.SEEN if is_admin else ChannelVisibility.UNKNOWN
    except (discord.HTTPException, discord.ClientException, OSError, TimeoutError):
        raise Refusal("Discord would not say who can see a channel. Try again shortly.") from None
    return ChannelVisibility.OPEN if _bot_can_post(channel) else ChannelVisibility.SEEN


async def _can_view(member: discord.Member, channel: _Channel) -> bool:
    allowed = channel.permissions_for(member)
    if not allowed.view_channel:
        return False
    if isinstance(channel, discord.Thread) and channel.is_private() and not allowed.manage_threads:
        try:
            await channel.fetch_member(member.id)
        except discord.NotFound:
            return False
    return True


def _bot_can_post(channel: _Channel) -> bool:
    allowed = channel.permissions_for(channel.guild.me)
    if isinstance(channel, discord.Thread):
        return allowed.send_messages_in_threads and allowed.embed_links and not channel.locked
    is_forum = isinstance(channel, discord.ForumChannel)
    return allowed.send_messages and allowed.embed_links and not is_forum


def drop_lone_surrogates(interaction: discord.Interaction) -> None:
    """Remove halves of emoji, which UTF-8 cannot encode, from the interaction's data."""
    text = json.dumps(interaction.data, ensure_ascii=False)
    interaction.data = json.loads(text.encode(errors="ignore"))


class CallerReader:
    """Reads who sent an interaction, taking their roles from the raw gateway event.

    `Member.roles` omits uncached roles, which is all of them just after connecting, or in a server
    that has added only the commands. A GM by role must be a GM there too.
    """

    def __init__(self) -> None:
        self._roles_by_interaction: TTLCache[int, list[int]] = TTLCache(10_000, 60)

    def record_roles(self, gateway_event: str) -> None:
        """If the event is a member's interaction, hold their role ids until `read` takes them."""
        if "INTERACTION_CREATE" not in gateway_event:  # saves parsing every other event twice
            return
        event = json.loads(gateway_event)
        if event["t"] == "INTERACTION_CREATE" and (member := event["d"].get("member")):
            self._roles_by_interaction[int(event["d"]["id"])] = list(map(int, member["roles"]))

    def read(self, interaction: discord.Interaction) -> Caller | None:
        """Return who sent the interaction, or None outside a server."""
        user, channel = interaction.user, interaction.channel
        if not (isinstance(user, discord.Member) and interaction.channel_id):
            return None
        roles = self._roles_by_interaction.pop(interaction.id, None)
        if roles is None:  # the demo has no gateway, and caches every role
            roles = [role.id for role in user.roles if not role.is_default()]
        return Caller(
            interaction.id,
            user.id,
            user.guild.id,
            interaction.channel_id,
            channel.parent_id if isinstance(channel, discord.Thread) else None,
            roles,
            interaction.permissions.manage_guild or interaction.permissions.administrator,
            check_access=partial(_check_visibility, user),
        )


def option_role_ids(interaction: discord.Interaction, user_id: int) -> tuple[int, ...]:
    """Return the role ids, cached or not, of a user who was given as a command's option."""
    data: Any = interaction.data
    member = data["resolved"].get("members", {}).get(str(user_id))
    return tuple(map(int, member["roles"])) if member else ()


def to_upload(attachment: discord.Attachment) -> Upload:
    """Wrap an attachment so that a failure to download it is a refusal."""

    async def download() -> bytes:
        try:
            return await attachment.read()
        except REQUEST_ERRORS:
            raise Refusal("Discord would not give me that file. Upload it again.") from None

    return Upload(attachment.size, download)


def read_modal_upload(interaction: discord.Interaction) -> Upload | None:
    """Return the file that was submitted in a modal, if any."""
    data: Any = interaction.data
    for id in data.get("resolved", {}).get("attachments", {}):
        # discord.py fills in `FileUpload.values` only for a modal that it has stored, which a
        # restart would lose. So the file is resolved as a command's attachment option is.
        kind = discord.AppCommandOptionType.attachment.value
        option: Any = {"name": "file", "type": kind, "value": id}
        options = discord.app_commands.Namespace(interaction, data["resolved"], [option])
        return to_upload(options.file)
    return None


def read_message_text(message: discord.Message) -> Message:
    """Return the text of a message, or of the one that it forwards."""
    source = message.message_snapshots[0] if message.message_snapshots else message
    embeds = []
    for embed in source.embeds:
        author, footer = embed.author.name or "", embed.footer.text or ""
        fields = tuple((field.name or "", field.value or "") for field in embed.fields)
        embeds.append(Embed(author, embed.description or "", fields, footer, embed.title or ""))
    return Message(source.content, tuple(embeds))
