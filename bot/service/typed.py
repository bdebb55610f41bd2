"""Telling the commands that the bot recommends from those that a user's text only spells."""

import re
from functools import cached_property

import msgspec

from bot.engine.actions import Move
from bot.engine.state import AnyCampaign
from bot.engine.text.parsing import folded

_WORD = re.compile(r"/([a-z]+)")


class Commands:
    """Every word after a slash in what users have stored or just typed. Most cards never ask."""

    def __init__(self, *campaigns: AnyCampaign, move: Move | None = None) -> None:
        self._campaigns, self._move = campaigns, move

    @cached_property
    def _words(self) -> frozenset[str]:
        text = msgspec.json.encode(self._campaigns).decode()
        typed = msgspec.json.encode(self._move).decode()
        if not typed.isascii():
            typed += folded(typed)  # as the rules may repeat it
        return frozenset(_WORD.findall(text + typed))

    def __contains__(self, command: object) -> bool:
        return command in self._words
