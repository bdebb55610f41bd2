"""Where rolls come from."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from typing import Protocol, runtime_checkable

from msgspec import Struct

Faces = tuple[int, ...]
# Reduces faces to all that the rule cares about, so that odds need try only one of each kind.
Judge = Callable[[Faces], Hashable]


@runtime_checkable
class HasVerdict(Protocol):
    """A judge that can also say how a roll went, for whoever has entered real dice."""

    def verdict(self, faces: Faces) -> str: ...


class EnteredFaces(Faces):
    """Faces that someone rolled at the table."""


class Throw(Struct, frozen=True):
    """`note` tells whoever rolls real dice what they need. `by_bot` is never asked of them.

    For a roll on a table, `perils` has a face for each row that might do harm.
    """

    count: int
    sides: int
    why: str
    note: str = ""
    by_bot: bool = False
    whose: str = ""  # the character that it is for
    by: str = ""  # the character who makes it, if that is another
    because: str = ""  # why it follows an earlier roll
    perils: Faces = ()

    @property
    def title(self) -> str:
        what = f"{self.by}'s {self.why}" if self.by else self.why
        return f"{what} for {self.whose}" if self.whose else what


Entered = tuple[tuple[Throw, Faces], ...]  # real dice, each with the roll that it was typed for


class Dice(Protocol):
    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces: ...


class FairDice:
    def __init__(self, randint: Callable[[int, int], int]) -> None:
        self._randint = randint

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        return tuple(self._randint(1, throw.sides) for _ in range(throw.count))


class KeptDice:
    """Dice for a move that may have to be played again, when each roll must fall as it did."""

    def __init__(self, dice: Dice) -> None:
        self._dice = dice
        self._kept = defaultdict[Throw, list[Faces]](list)
        self._used = Counter[Throw]()

    def rewind(self) -> None:
        self._used.clear()

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        kept, used = self._kept[throw], self._used[throw]
        if used == len(kept):
            kept.append(self._dice.roll(throw, judge))
        self._used[throw] = used + 1
        return kept[used]
