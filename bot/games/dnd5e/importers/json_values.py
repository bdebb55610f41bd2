"""Walking a stranger's JSON, where anything may be missing, null, or a number in a string."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

from bot.engine.parsing import folded, plain
from bot.engine.refusal import Refusal

LARGEST = 99_999
_MOST_ENTRIES = 30_000
_NUMBER = re.compile(r"[+-]? ?[0-9]+(?:\.[0-9]*)?")


class Node:
    def __init__(self, value: object, key: str = "", visited: list[int] | None = None) -> None:
        self.value, self.key = value, key
        self._visited = visited or [0]

    def __getitem__(self, path: str) -> Node:
        value = self.value
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return Node(value, path, self._visited)

    def __iter__(self) -> Iterator[Node]:
        """Yield the entries of a list, or of an object keyed by id."""
        if isinstance(self.value, list | dict):
            entries = self.value.values() if isinstance(self.value, dict) else self.value
            self._visited[0] += len(self.value)
            if self._visited[0] > _MOST_ENTRIES:
                raise Refusal("That file lists far more than any character has. Export it again.")
            yield from (Node(entry, self.key, self._visited) for entry in entries)

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def given(self) -> bool:
        return self.value not in (None, "")

    @property
    def text(self) -> str:
        """Return it as text. Ids are compared so, since they come as numbers and as strings."""
        value = self.value
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        text = str(value)[:200] if isinstance(value, str | int | float) else ""
        return text.encode(errors="ignore").decode()  # JSON can hold half an emoji

    @property
    def keyword(self) -> str:
        return folded(self.text)

    @property
    def is_number(self) -> bool:
        if isinstance(self.value, str):
            return bool(_NUMBER.fullmatch(plain(self.text)))
        if isinstance(self.value, float):
            return not math.isnan(self.value)
        return isinstance(self.value, int) and not isinstance(self.value, bool)

    def decimal(self) -> float:
        if not self.given:
            return 0
        if not self.is_number:
            raise Refusal(f"In that file, {self.key} is not a number. Export the character again.")
        value = (
            self.value
            if isinstance(self.value, int | float)
            else float(plain(self.text).replace(" ", ""))
        )
        if abs(value) > LARGEST:
            raise Refusal(
                f"In that file, {self.key} is absurdly large. Export the character again."
            )
        return value

    def number(self, otherwise: int = 0) -> int:
        return int(self.decimal()) if self.given else otherwise

    def required(self, what: str) -> int:
        if not self.given:
            raise Refusal(f"That file has no {what}. Finish the character, and export it again.")
        return self.number()
