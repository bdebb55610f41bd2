"""The dice of one action: kept for the log, and paid for."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from bot.engine import budget
from bot.engine.dice.rolls import Dice, EnteredFaces, Faces, Judge, Throw
from bot.engine.state import Roll


class RollRecord:
    """Every roll so far. Those in `standing` came before a question, and are not made again."""

    def __init__(self, dice: Dice, standing: Sequence[Roll]) -> None:
        self._dice, self._standing = dice, standing
        self._bot_has_rolled = False
        self.rolls: list[Roll] = []

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        # Asking the table replays the move, which would roll the bot's dice again.
        self._bot_has_rolled |= throw.by_bot
        if self._bot_has_rolled:
            throw = replace(throw, by_bot=True)
        budget.spend(120 + 12 * throw.count)
        roll = next(iter(self._standing[len(self.rolls) : len(self.rolls) + 1]), None)
        if roll is None or (roll.sides, len(roll.faces)) != (throw.sides, throw.count):
            self._standing, roll = (), None
        # A typed roll is found by what it was for, since its place in the order may have changed.
        if roll is None or roll.entered:
            faces = self._dice.roll(throw, judge)
            roll = Roll(throw.sides, tuple(faces), isinstance(faces, EnteredFaces))
        self.rolls.append(roll)
        return roll.faces


class DiceFor(Struct, frozen=True):
    """Dice whose every roll says whom it is for, who makes it, and why."""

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


Kept = tuple[tuple[str, Faces], ...]  # by what they were rolled for


class KeptDice:
    """Dice for something that may be played again. A roll takes the faces that it had before."""

    def __init__(self, dice: Dice, kept: Kept = ()) -> None:
        self._dice, self._faces, self._used = dice, dict(kept), Counter[str]()

    @property
    def rolled(self) -> Kept:
        return tuple(self._faces.items())

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        key = f"d{throw.sides} {throw.why}"
        faces, start = self._faces.get(key, ()), self._used[key]
        self._used[key] = end = start + throw.count
        if len(faces) < end:
            more = self._dice.roll(replace(throw, count=end - len(faces)), judge)
            self._faces[key] = faces = (*faces, *more)
        return tuple(min(face, throw.sides) for face in faces[start:end])
