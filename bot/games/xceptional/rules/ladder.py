"""A skill test: its target on the ladder of ranks, its roll, and its chance of passing."""

from fractions import Fraction
from math import prod

from msgspec import Struct

from bot.engine.dice.probability import chance_that
from bot.engine.dice.rolls import Dice, Faces, Throw

WEAK, UNSKILLED, BEST = -1, 0, 5
LOWEST_TARGET = -1


def target(score: int, rank: int, shift: int = 0) -> int:
    """X2: score × rank, or score − 1 unskilled, or − 2 weak. Shifts stop at the ladder's ends."""
    row = max(WEAK, min(BEST, rank + shift))
    return max(LOWEST_TARGET, score * row if row > UNSKILLED else score - 1 + row)


def face_value(face: int) -> int:
    """Return what a die's face counts as: a 6 is 0."""
    return face % 6


class _Passes(Struct, frozen=True):
    """Judges dice against a target. Unlike a closure it compares by value, so odds can share it."""

    target: int

    def __call__(self, faces: Faces) -> bool:
        return prod(map(face_value, faces)) <= max(0, self.target)

    def verdict(self, faces: Faces) -> str:
        return f"{' and '.join(map(str, faces))}, {'passed' if self(faces) else 'failed'}"


class Trial(Struct, frozen=True):
    """A skill test that has been rolled."""

    target: int
    faces: Faces
    passed: bool

    @property
    def verdict(self) -> str:
        return "passed" if self.passed else "failed"


def roll_test(target: int, why: str, dice: Dice) -> Trial:
    """X3: two d6 multiplied, at or under the target. At −1 one die is rolled, and must read 0."""
    passes, note = _Passes(target), f"Target {target} or less"
    if target == LOWEST_TARGET:
        note = "Target −1: needs a 6"
    faces = dice.roll(Throw(1 if target == LOWEST_TARGET else 2, 6, why, note), passes)
    return Trial(target, faces, passes(faces))


def chance(target: int) -> Fraction:
    """Return the exact chance of passing at this target."""
    return chance_that(lambda dice: roll_test(target, "", dice).passed)
