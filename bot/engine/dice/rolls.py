"""Where rolls come from."""

from collections.abc import Callable, Hashable
from typing import Protocol

from msgspec import Struct

Faces = tuple[int, ...]
# Reduces faces to all that the rule cares about, so that odds need try only one of each kind.
Judge = Callable[[Faces], Hashable]


class EnteredFaces(Faces):
    """Faces that someone rolled at the table."""


class Throw(Struct, frozen=True):
    """`note` tells whoever rolls real dice what they need. `by_bot` is never asked of them."""

    count: int
    sides: int
    why: str
    note: str = ""
    by_bot: bool = False


class Dice(Protocol):
    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces: ...


class FairDice:
    def __init__(self, randint: Callable[[int, int], int]) -> None:
        self._randint = randint

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        return tuple(self._randint(1, throw.sides) for _ in range(throw.count))
