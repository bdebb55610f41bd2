"""Collecting all that is wrong with a file, so that it can be reported at once."""

import difflib
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from bot.engine.refusal import Refusal
from bot.engine.text.formatting import count, either, quoted
from bot.engine.text.parsing import folded

_MOST_LISTED = 60


class Mistakes:
    def __init__(self) -> None:
        self._found: list[str] = []

    def add(self, where: str, what: str) -> None:
        self._found.append(f"{where}: {what}")

    @contextmanager
    def at(self, where: str) -> Iterator[None]:
        """Note a refusal under this key, and go on."""
        try:
            yield
        except Refusal as mistake:
            self.add(where, str(mistake))

    def require_none(self) -> None:
        if len(self._found) > _MOST_LISTED:
            more = count(len(self._found) - _MOST_LISTED, "more mistake")
            self._found[_MOST_LISTED:] = [f"And {more}."]
        if self._found:
            raise Refusal("\n".join([*self._found, "Nothing was changed."]))


def as_key(text: str) -> str:
    """Return a key or word in one spelling, whatever its case, hyphens and spaces."""
    return re.sub("[ _-]+", "_", folded(text))


def one_of(what: str, text: str, choices: Collection[str]) -> str:
    """Return the choice that `text` spells, or refuse with the nearest right spelling."""
    spelled = {as_key(choice): choice for choice in choices}
    if (typed := as_key(text[:100])) in spelled:
        return spelled[typed]
    if near := difflib.get_close_matches(typed, spelled, 1):
        raise Refusal(f"{quoted(text)} is not {what}. Did you mean {spelled[near[0]]}?")
    known = f"Use {either(list(choices))}." if choices else "There are none."
    raise Refusal(f"{quoted(text)} is not {what}. {known}")
