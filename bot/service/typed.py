"""Telling the commands that the bot recommends from those that a user's text only spells."""

import re
from collections.abc import Sequence

import msgspec

from bot.engine.actions import Move
from bot.engine.state import AnyCampaign
from bot.engine.text.cards import Line
from bot.engine.text.parsing import folded

_WORD = re.compile(r"/([a-z]+)")


def commands(*campaigns: AnyCampaign, move: Move | None = None) -> frozenset[str]:
    """Return every word after a slash in what users have stored or have just typed."""
    stored = msgspec.json.encode(campaigns).decode()
    typed = msgspec.json.encode(move).decode()
    # The rules may repeat typed text as it came, or folded.
    return frozenset(_WORD.findall(stored + typed + folded(typed)))


def in_lines(lines: Sequence[Line]) -> frozenset[str]:
    """Return every word after a slash in lines that tell of another campaign."""
    return frozenset(_WORD.findall(msgspec.json.encode(lines).decode()))
