"""Reading untrusted JSON, where anything may be missing, null, or a number in a string."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

from bot.engine.parsing import folded, normalise_text
from bot.engine.refusal import Refusal

MAX_NUMBER = 99_999
_MAX_ENTRIES_VISITED = 30_000
_NUMBER = re.compile(r"[+-]? ?[0-9]+(?:\.[0-9]*)?")


class JsonNode:
    """A JSON value. `node["a.b"]` follows a path, and gives an empty node if it is missing."""

    def __init__(self, value: object, key: str = "", visited: list[int] | None = None) -> None:
        self.value, self.key = value, key
        self._visited = visited or [0]  # one count for the whole file, to bound the work

    def __getitem__(self, path: str) -> JsonNode:
        value = self.value
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return JsonNode(value, path, self._visited)

    def __iter__(self) -> Iterator[JsonNode]:
        """Yield the entries of a list or an object. Refuse once the file has yielded too many."""
        if isinstance(self.value, list | dict):
            entries = self.value.values() if isinstance(self.value, dict) else self.value
            self._visited[0] += len(self.value)
            if self._visited[0] > _MAX_ENTRIES_VISITED:
                raise Refusal("That file lists far more than any character has. Export it again.")
            yield from (JsonNode(entry, self.key, self._visited) for entry in entries)

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def is_given(self) -> bool:
        """Return whether the value is neither missing, null nor "". Zero and false are given."""
        return self.value not in (None, "")

    @property
    def text(self) -> str:
        """Return a scalar as text, or else "". Ids are compared as text, as their type varies."""
        value = self.value
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        text = str(value)[:200] if isinstance(value, str | int | float) else ""
        return text.encode(errors="ignore").decode()  # JSON can hold half an emoji

    @property
    def keyword(self) -> str:
        """Return `text` normalised, for comparing with a word such as "feat"."""
        return folded(self.text)

    @property
    def is_number(self) -> bool:
        if isinstance(self.value, str):
            return bool(_NUMBER.fullmatch(normalise_text(self.text)))
        if isinstance(self.value, float):
            return not math.isnan(self.value)
        return isinstance(self.value, int) and not isinstance(self.value, bool)

    def as_float(self) -> float:
        """Return the number, or 0 if none is given. Refuse anything else, or an absurd number."""
        if not self.is_given:
            return 0
        if not self.is_number:
            raise Refusal(f"In that file, {self.key} is not a number. Export the character again.")
        value = self.value
        if not isinstance(value, int | float):
            value = float(normalise_text(self.text).replace(" ", ""))
        if abs(value) > MAX_NUMBER:
            raise Refusal(
                f"In that file, {self.key} is absurdly large. Export the character again."
            )
        return value

    def as_int(self, default: int = 0) -> int:
        """Return the whole number, or `default` if none is given. Refuse as `as_float` does."""
        return int(self.as_float()) if self.is_given else default

    def required_int(self, what: str) -> int:
        """Return the integer, or refuse by saying that the file has no `what`."""
        if not self.is_given:
            raise Refusal(f"That file has no {what}. Finish the character, and export it again.")
        return self.as_int()
