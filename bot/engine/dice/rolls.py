"""The `Dice` protocol, and dice that are fair, rigged, recorded or replayed."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Protocol, runtime_checkable

from msgspec import Struct
from msgspec.structs import replace

from bot.engine import budget
from bot.engine.state import Roll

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
    """A request to roll dice. `note` is a hint for real dice, and `by_bot` rules real dice out.

    `perils` are the totals that a trial must try, such as one for each harmful row of a table.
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
    source: str = ""  # an id for what calls for it, where `sides` cannot tell; never shown

    @property
    def title(self) -> str:
        what = f"{self.by}'s {self.why}" if self.by else self.why
        return f"{what} for {self.whose}" if self.whose else what


Entered = tuple[tuple[Throw, Faces], ...]  # real dice, each with the roll that it was typed for
Kept = tuple[tuple[str, Faces], ...]  # by what they were rolled for


class Dice(Protocol):
    """A source of faces. `judge` reduces them to what the rule cares about, for exact odds."""

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces: ...


class FairDice:
    def __init__(self, randint: Callable[[int, int], int]) -> None:
        self._randint = randint

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        return tuple(self._randint(1, throw.sides) for _ in range(throw.count))


# For trying a rule out, when what it would roll does not matter or must be at one extreme.
LOWEST_DICE, HIGHEST_DICE = FairDice(min), FairDice(max)


def purpose(throw: Throw) -> str:
    """Return a throw's die and reason, as a key for `ReplayDice` that can be stored."""
    return f"d{throw.sides} {throw.why}"


class ReplayDice:
    """`Dice` that repeat their faces after `rewind`, in order, to throws with the same `key`."""

    def __init__(self, dice: Dice, key: Callable[[Throw], str] = repr, kept: Kept = ()) -> None:
        self._dice, self._key, self._faces, self._used = dice, key, dict(kept), Counter[str]()

    @property
    def kept(self) -> Kept:
        """Return the faces rolled so far, by key, from which new `ReplayDice` can repeat them."""
        return tuple(self._faces.items())

    def rewind(self) -> None:
        self._used.clear()

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        key = self._key(throw)
        faces, start = self._faces.get(key, ()), self._used[key]
        self._used[key] = end = start + throw.count
        if len(faces) < end:
            more = self._dice.roll(replace(throw, count=end - len(faces)), judge)
            self._faces[key] = faces = (*faces, *more)
        return tuple(min(face, throw.sides) for face in faces[start:end])


class RecordingDice:
    """`Dice` that record every roll, and reuse the `earlier_rolls` that came before a question."""

    def __init__(self, dice: Dice, earlier_rolls: Sequence[Roll]) -> None:
        self._dice, self._earlier = dice, earlier_rolls
        self._bot_has_rolled = False
        self.rolls: list[Roll] = []
        self.entered_for = Counter[str]()  # how many rolls were typed in, by `Throw.whose`

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        # Asking the table replays the move, which would roll the bot's dice again.
        self._bot_has_rolled |= throw.by_bot
        if self._bot_has_rolled:
            throw = replace(throw, by_bot=True)
        budget.spend(120 + 12 * throw.count)
        roll = self._earlier[len(self.rolls)] if len(self.rolls) < len(self._earlier) else None
        if roll is None or (roll.sides, len(roll.faces)) != (throw.sides, throw.count):
            self._earlier, roll = (), None
        # A typed roll is found by what it was for, since its place in the order may have changed.
        if roll is None or roll.entered:
            faces = self._dice.roll(throw, judge)
            roll = Roll(throw.sides, tuple(faces), isinstance(faces, EnteredFaces))
        self.rolls.append(roll)
        self.entered_for[throw.whose] += roll.entered
        return roll.faces


class LabelledDice(Struct, frozen=True):
    """`Dice` that label each throw with whom it is for, who makes it, and why."""

    dice: Dice
    whose: str
    by: str
    by_bot: bool
    because: str

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        named = replace(
            throw, whose=self.whose, by=self.by, by_bot=self.by_bot, because=self.because
        )
        return self.dice.roll(named, judge)


class _RiggedDice:
    """`Dice` at their lowest or highest, which land on one of a throw's `perils` if it has any."""

    def __init__(self, high_d20: bool, high: bool, peril: int) -> None:
        self._high_d20, self._high, self._peril = high_d20, high, peril
        self.thrown: list[Throw] = []

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        self.thrown.append(throw)
        if throw.perils:
            face, extra = divmod(throw.perils[self._peril % len(throw.perils)], throw.count)
            return (face + 1,) * extra + (face,) * (throw.count - extra)
        high = self._high_d20 if throw.sides == 20 else self._high
        return (throw.sides if high else 1,) * throw.count


def extreme_dice() -> Iterator[Dice]:
    """Yield rigged dice for each extreme of luck, stopping early if the caller rolls none.

    Roll with each before taking the next, since its throws decide which dice follow.
    """
    for high_d20, high in ((False, False), (False, True), (True, False), (True, True)):
        yield (first := _RiggedDice(high_d20, high, 0))
        if not first.thrown:
            return
        for peril in range(1, max(len(throw.perils) for throw in first.thrown)):
            yield _RiggedDice(high_d20, high, peril)
