"""Real dice. An action is run again from the start each time more faces are entered."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from bot.engine.dice.rolls import Dice, EnteredFaces, Faces, Judge, Throw
from bot.engine.prompts import Ask, Fill
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Field, Form
from bot.engine.text.parsing import plain, read_all

Entered = tuple[tuple[Throw, Faces], ...]
FORM_SIZE = 5
_MOST_ON_A_LINE = 20  # a line takes 100 characters


class DiceWanted(Exception):
    """The action needs a roll that has not been entered."""


def _same_roll(one: Throw, other: Throw) -> bool:
    """Return whether a form would show both alike. The note holds the target."""
    return replace(one, by_bot=other.by_bot) == other


class TableDice:
    """Hands out entered faces, each only to the roll that it was entered for.

    Any other roll is asked for, or made by `bot` if it is not the table's to make.
    """

    def __init__(self, entered: Entered, bot: Dice, ask: bool = True) -> None:
        self._left, self._bot, self._ask = list(entered), bot, ask

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        for index, (entered_for, faces) in enumerate(self._left):
            if _same_roll(entered_for, throw):
                del self._left[index]
                return EnteredFaces(faces)
        if self._ask and not throw.by_bot:
            raise DiceWanted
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
            raise DiceWanted
        return (self._face(throw.sides),) * throw.count


def wanted(play: Callable[[Dice], object], entered: Entered) -> tuple[Throw, ...]:
    """Return the next rolls, as far as they agree whether the dice fall low, high or highest."""
    guesses = [_Guess(face) for face in (lambda _: 1, lambda n: n - 1, lambda n: n)]
    for guess in guesses:
        with suppress(DiceWanted, Ask, Fill, Refusal):
            play(TableDice(entered, guess, ask=False))
    agreed = []
    for throws in zip(*(guess.wanted for guess in guesses), strict=False):
        if len(set(throws)) > 1:
            break
        agreed.append(throws[0])
    return tuple(agreed)


def _told_apart(throws: Sequence[Throw]) -> Iterator[Throw]:
    """Yield the throws, numbering any that repeats an earlier one."""
    for index, throw in enumerate(throws):
        repeats = throws[:index].count(throw)
        yield replace(throw, why=f"{throw.why}, roll {repeats + 1}") if repeats else throw


def _field(throw: Throw) -> Field:
    label = f"{throw.count}d{throw.sides}: {throw.why}"
    if throw.note:
        label += f" ({throw.note})"
    if throw.count == 1:
        return Field(label, "The face, with nothing added")
    hint = f"All {throw.count} faces, with spaces between"
    return Field(label, hint, paragraph=throw.count > _MOST_ON_A_LINE)


def form(throws: Sequence[Throw], mistyped: Sequence[str] = ()) -> Form:
    fields = [_field(throw) for throw in _told_apart(throws)]
    return Form("Roll, and enter the faces", fields, mistyped)


def read_faces(throws: Sequence[Throw], answers: Sequence[str]) -> Entered:
    if len(answers) != len(throws):
        raise Refusal("Some rolls are missing. Enter each one.")
    faces = read_all(_faces, list(_told_apart(throws)), answers)
    return tuple(zip(throws, faces, strict=True))


def _faces(throw: Throw, text: str) -> Faces:
    words = [w for w in re.split(r"[\s,;+/&x×*]+|and", plain(text).lower()) if w]
    allowed = {str(face): face for face in range(1, throw.sides + 1)}
    if len(words) != throw.count or not all(word in allowed for word in words):
        expected = "one face" if throw.count == 1 else f"{throw.count} faces, with a space between,"
        raise Refusal(
            f"{throw.why} ({throw.count}d{throw.sides}): type {expected} from 1 to {throw.sides}, "
            "as the dice show them and with nothing added."
        )
    return tuple(allowed[word] for word in words)
