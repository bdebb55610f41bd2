"""Telling Discord the slash commands, only when they have changed."""

import logging
from collections.abc import Mapping
from typing import Any

import discord
from discord import app_commands

logger = logging.getLogger("respite")

_COMPARED = ("name", "type", "description", "required", "autocomplete", "choices")
_BOUNDS = ("min_value", "max_value", "min_length", "max_length", "default_member_permissions")


def _outline(command: Mapping[str, Any]) -> list[object]:
    """Return what the bot sets of a command. Discord leaves out defaults, and adds fields."""
    return [
        *(str(command.get(key) or "") for key in _COMPARED),
        *(str(command.get(key)) for key in _BOUNDS),
        sorted(command.get("channel_types") or ()),
        [_outline(option) for option in command.get("options") or ()],
    ]


def _as_sent(command: app_commands.AppCommand) -> dict[str, Any]:
    needs = command.default_member_permissions
    return {**command.to_dict(), "default_member_permissions": needs and needs.value}


async def sync_if_changed(
    tree: app_commands.CommandTree[Any], home: int | None
) -> list[app_commands.AppCommand]:
    """Return the commands as Discord has them. With `home`, they go to that one server."""
    guild = discord.Object(home) if home else None
    theirs = await tree.fetch_commands(guild=guild)
    if guild:
        tree.copy_global_to(guild=guild)
        tree.clear_commands(guild=None)
        if await tree.fetch_commands():  # which that server would show as well
            await tree.sync()
            logger.info("Removed the commands from every server but RESPITE_GUILD")
    ours = [_outline(command.to_dict(tree)) for command in tree.get_commands(guild=guild)]
    if sorted(ours, key=str) == sorted((_outline(_as_sent(c)) for c in theirs), key=str):
        return theirs
    synced = await tree.sync(guild=guild)
    logger.info("Synced %d commands", len(synced))
    return synced
