"""Real dice. An action is run again from the start each time more faces are entered."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice, Entered, EnteredFaces, Faces, HasVerdict, Judge, Throw
from bot.engine.prompts import Ask, Fill
from bot.engine.refusal import Refusal

FORM_SIZE = 5


class Made(Struct, frozen=True):
    """An entered roll that has been used, and how it went if it could pass or fail."""

    throw: Throw
    faces: Faces
    verdict: str


class DiceWanted(Exception):
    """The action needs a roll that has not been entered.

    `outdated` means that faces were entered for a roll that is no longer the one to make.
    """

    def __init__(self, throw: Throw, made: Sequence[Made] = (), outdated: bool = False) -> None:
        self.throw, self.made, self.outdated = throw, made, outdated


def same_roll(one: Throw, other: Throw) -> bool:
    """Return whether faces for one will do for the other. The note holds the target."""
    return replace(one, by_bot=other.by_bot, because=other.because) == other


class TableDice:
    """Hands out entered faces, each only to the roll that it was entered for.

    Any other roll is asked for, or made by `bot` if it is not the table's to make.
    """

    def __init__(self, entered: Entered, bot: Dice, ask: bool = True) -> None:
        self._left, self._bot, self._ask = list(entered), bot, ask
        self._made: list[Made] = []

    @property
    def unused(self) -> list[Throw]:
        """Return the rolls that were entered, and have not been called for."""
        return [throw for throw, _ in self._left]

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        for index, (entered_for, faces) in enumerate(self._left):
            if same_roll(entered_for, throw):
                del self._left[index]
                verdict = judge.verdict(faces) if isinstance(judge, HasVerdict) else ""
                self._made.append(Made(throw, faces, verdict))
                return EnteredFaces(faces)
        if self._ask and not throw.by_bot:
            outdated = any((t.why, t.whose) == (throw.why, throw.whose) for t, _ in self._left)
            raise DiceWanted(throw, self._made, outdated)
        return self._bot.roll(throw, judge)


class _Guess:
    """Gives every die the same face, and notes what was asked for."""

    def __init__(self, face: Callable[[int], int]) -> None:
        self._face = face
        self.wanted: list[Throw] = []

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        if not throw.by_bot:
            self.wanted.append(throw)
        if len(self.wanted) == FORM_SIZE:
            raise DiceWanted(throw)
        return (self._face(throw.sides),) * throw.count


def wanted(play: Callable[[Dice], object], entered: Entered) -> tuple[Throw, ...]:
    """Return the next rolls, as far as they agree whether the dice fall low, high or highest."""
    guesses = [_Guess(face) for face in (lambda _: 1, lambda n: n - 1, lambda n: n)]
    for guess in guesses:
        with suppress(DiceWanted, Ask, Fill, Refusal):
            play(TableDice(entered, guess, ask=False))
    agreed = []
    for throws in zip(*(guess.wanted for guess in guesses), strict=False):
        if not all(same_roll(throws[0], other) for other in throws):
            break
        agreed.append(throws[0])
    return tuple(agreed)
