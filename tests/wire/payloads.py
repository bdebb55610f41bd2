"""Discord's JSON for the things in the model."""

import itertools
import time

from tests.wire.model import APP_ID, BASE_ID, BOT, EVERYDAY, WHEN, Channel, Guild, Json, User

_serial = itertools.count(1)


def snowflake(ago: float = 0) -> int:
    return (int((time.time() - ago) * 1000) - 1_420_070_400_000) << 22 | next(_serial) % (1 << 22)


def user_json(user: User) -> Json:
    return {"id": str(user.id), "username": user.name, "discriminator": "0", "avatar": None,
            "global_name": None, "bot": user.id == APP_ID}  # fmt: skip


def member_json(user: User) -> Json:
    return {"user": user_json(user), "roles": [str(r) for r in user.roles], "flags": 0,
            "joined_at": WHEN, "permissions": str(user.permissions)}  # fmt: skip


def role_json(role_id: int, name: str, mentionable: bool = True) -> Json:
    return {"id": str(role_id), "name": name, "permissions": str(EVERYDAY), "position": 0,
            "mentionable": mentionable}  # fmt: skip


def channel_json(channel: Channel) -> Json:
    if channel.guild_id is None:
        return {"id": str(channel.id), "type": 1, "recipients": []}
    if channel.parent_id:
        metadata = {"archived": False, "auto_archive_duration": 60, "archive_timestamp": WHEN}
        kind = 12 if channel.private else 11
        return {"id": str(channel.id), "type": kind, "guild_id": str(channel.guild_id),
                "parent_id": str(channel.parent_id), "owner_id": str(BASE_ID), "name": "thread",
                "message_count": 0, "member_count": 0, "thread_metadata": metadata,
                "permissions": str(EVERYDAY)}  # fmt: skip
    return {"id": str(channel.id), "type": 0, "guild_id": str(channel.guild_id), "position": 0,
            "name": f"table-{channel.id % 1000}", "permission_overwrites": [],
            "permissions": str(EVERYDAY)}  # fmt: skip


def channel_of(interaction: Json) -> Channel:
    channel = interaction["channel"]
    guild, parent = (int(channel.get(key) or 0) or None for key in ("guild_id", "parent_id"))
    return Channel(int(channel["id"]), guild, parent, private=channel["type"] == 12)


def guild_json(g: Guild) -> Json:
    roles = [role_json(g.id, "@everyone"), role_json(g.gm_role, "GM")]
    return {
        "id": str(g.id), "name": f"guild-{(g.id - BASE_ID) >> 22}", "unavailable": False,
        "owner_id": str(BASE_ID), "member_count": 20, "roles": roles, "joined_at": WHEN,
        "channels": [channel_json(c) for c in g.channels], "members": [member_json(BOT)],
        "emojis": [], "stickers": [], "threads": [], "features": [],
    }  # fmt: skip


def interaction_json(kind: int, user: User, channel: Channel, data: Json) -> Json:
    number, guild = snowflake(), channel.guild_id
    payload = {
        "id": str(number), "application_id": str(APP_ID), "type": kind, "data": data,
        "token": f"t{number}", "version": 1, "locale": "en-US", "entitlements": [],
        "channel_id": str(channel.id), "channel": channel_json(channel),
        "app_permissions": str(EVERYDAY), "attachment_size_limit": 10 << 20,
        "authorizing_integration_owners": {"0": str(guild or 0)}, "context": 0 if guild else 1,
    }  # fmt: skip
    if guild is None:
        return payload | {"user": user_json(user)}
    return payload | {"guild_id": str(guild), "guild_locale": "en-US",
                      "guild": {"id": str(guild), "features": []},
                      "member": member_json(user)}  # fmt: skip
