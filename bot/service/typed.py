"""Telling the commands that the bot recommends from those that a user's text only spells."""

import re

import msgspec

from bot.engine.actions import Move
from bot.engine.state import AnyCampaign
from bot.engine.text.parsing import folded

_WORD = re.compile(r"/([a-z]+)")


def commands_in(*campaigns: AnyCampaign, move: Move | None = None) -> frozenset[str]:
    """Every word after a slash in what users have stored or just typed."""
    text = msgspec.json.encode(campaigns).decode()
    typed = msgspec.json.encode(move).decode()
    if not typed.isascii():
        typed += folded(typed)  # as the rules may repeat it
    return frozenset(_WORD.findall(text + typed))
