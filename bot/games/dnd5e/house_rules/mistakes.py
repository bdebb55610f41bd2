"""Collecting all that is wrong with a file, so that it can be reported at once."""

import difflib
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from bot.engine.refusal import Refusal
from bot.engine.text.formatting import count, either, quoted
from bot.engine.text.parsing import folded

# Stands for a value whose mistake is noted already, so that its key does not seem to be missing.
UNREAD = "\0"

NOTHING_CHANGED = "Nothing was changed."
_MOST_LISTED = 60
_ALSO_SPELLED = {
    "stabilized": "stabilised",
    "stabilizes": "stabilises",
    "sleeping_in_armor": "sleeping_in_armour",
    "armor": "armour",
    "maximum": "max",
    "long_rest": "long",
    "short_rest": "short",
}


class Mistakes:
    def __init__(self) -> None:
        self._found: list[str] = []
        self._keys: set[str] = set()

    def add(self, where: str, what: str) -> None:
        self._found.append(f"{where}: {what}")

    @contextmanager
    def at(self, where: str) -> Iterator[None]:
        """Note a refusal under this key, unless it has one already, and go on."""
        try:
            yield
        except Refusal as mistake:
            if where == "use" or where not in self._keys:
                self.add(where, str(mistake))
            self._keys.add(where)

    def require_none(self) -> None:
        if len(self._found) > _MOST_LISTED:
            more = count(len(self._found) - _MOST_LISTED, "more mistake")
            self._found[_MOST_LISTED:] = [f"And {more}."]
        if self._found:
            raise Refusal("\n".join([*self._found, NOTHING_CHANGED]))


def as_key(text: str) -> str:
    """Return a key or word in one spelling, whatever its case, hyphens and spaces."""
    return re.sub("[ _-]+", "_", folded(text))


def one_of(what: str, text: str, choices: Collection[str]) -> str:
    """Return the choice that `text` spells, or refuse with the nearest right spelling."""
    spelled = {as_key(choice): choice for choice in choices}
    typed = as_key(text[:100])
    if (typed := typed if typed in spelled else _ALSO_SPELLED.get(typed, typed)) in spelled:
        return spelled[typed]
    if near := difflib.get_close_matches(typed, spelled, 1):
        raise Refusal(f"{quoted(text)} is not {what}. Did you mean {spelled[near[0]]}?")
    known = f"Use {either(list(choices))}." if choices else "There are none."
    raise Refusal(f"{quoted(text)} is not {what}. {known}")
