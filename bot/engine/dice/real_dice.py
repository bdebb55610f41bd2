"""Real dice. An action is run again from the start each time more faces are entered."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from bot.engine.dice.rolls import Dice, Faces, Judge, Throw
from bot.engine.prompts import Ask, Fill
from bot.engine.refusal import Refusal
from bot.engine.text.parsing import plain

Entered = tuple[tuple[Throw, Faces], ...]
FORM_SIZE = 5


class DiceWanted(Exception):
    """The action needs a roll that has not been entered."""


class TableDice:
    """Hands out entered faces, each only to the roll that it was entered for."""

    def __init__(self, entered: Entered) -> None:
        self._left = list(entered)

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        for index, (entered_for, faces) in enumerate(self._left):
            if entered_for == throw:
                del self._left[index]
                return faces
        return self._missing(throw)

    def _missing(self, throw: Throw) -> Faces:
        raise DiceWanted


class _Guess(TableDice):
    def __init__(self, entered: Entered, face: Callable[[int], int]) -> None:
        super().__init__(entered)
        self._face = face
        self.wanted: list[Throw] = []

    def _missing(self, throw: Throw) -> Faces:
        self.wanted.append(throw)
        if len(self.wanted) == FORM_SIZE:
            raise DiceWanted
        return (self._face(throw.sides),) * throw.count


def wanted(play: Callable[[Dice], object], entered: Entered) -> tuple[Throw, ...]:
    """The next rolls, as far as they are the same whether the dice fall low, high or highest."""
    guesses = [_Guess(entered, f) for f in (lambda _: 1, lambda n: n - 1, lambda n: n)]
    for guess in guesses:
        with suppress(DiceWanted, Ask, Fill, Refusal):
            play(guess)
    agreed = []
    for throws in zip(*(guess.wanted for guess in guesses), strict=False):
        if len(set(throws)) > 1:
            break
        agreed.append(throws[0])
    return tuple(agreed)


def notation(throw: Throw) -> str:
    return f"{throw.count}d{throw.sides}"


def hint(throw: Throw) -> str:
    return "The face" if throw.count == 1 else f"All {throw.count} faces, with spaces between"


def read_faces(throws: Sequence[Throw], answers: Sequence[str]) -> Entered:
    if len(answers) != len(throws):
        raise Refusal("Some rolls are missing. Enter each one.")
    return tuple((throw, _faces(throw, text)) for throw, text in zip(throws, answers, strict=True))


def _faces(throw: Throw, text: str) -> Faces:
    words = [w for w in re.split(r"[\s,;+/&x×*]+|and", plain(text).lower()) if w]
    allowed = {str(face): face for face in range(1, throw.sides + 1)}
    if len(words) != throw.count or not all(word in allowed for word in words):
        expected = "one face" if throw.count == 1 else f"{throw.count} faces, with a space between,"
        raise Refusal(
            f"{throw.why} ({notation(throw)}): type {expected} from 1 to {throw.sides}, "
            "as the dice show them and with nothing added."
        )
    return tuple(allowed[word] for word in words)
