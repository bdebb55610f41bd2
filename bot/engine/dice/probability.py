"""Exact chances, found by running the rules themselves over every possible roll."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from fractions import Fraction
from itertools import product
from typing import TypeVar

from bot.engine import budget
from bot.engine.dice.rolls import Dice, Faces, Judge, Throw

T = TypeVar("T", bound=Hashable)

# A healer is clearly better when their chance is higher by this much.
CLEARLY_BETTER = Fraction(15, 100)


class _UnrolledThrow(Exception):
    """Stops a run at a throw with no faces yet. `branches` has each result, with its chance."""

    def __init__(self, branches: list[tuple[Faces, Fraction]]) -> None:
        self.branches = branches


class _ScriptedDice:
    """`Dice` that give these faces in order, and then raise with each way the next throw can go."""

    def __init__(self, rolled: tuple[Faces, ...]) -> None:
        self._rolled = iter(rolled)

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        for faces in self._rolled:
            return faces
        raise _UnrolledThrow(_distinct_rolls(throw.count, throw.sides, judge))


def _distinct_rolls(count: int, sides: int, judge: Judge) -> list[tuple[Faces, Fraction]]:
    """Return one example of each result that `judge` tells apart, with its chance."""
    examples: dict[Hashable, Faces] = {}
    ways = Counter(
        examples.setdefault(judge(faces), faces)
        for faces in product(range(1, sides + 1), repeat=count)
    )
    return [(faces, Fraction(n, sides**count)) for faces, n in ways.items()]


def outcomes(play: Callable[[Dice], T]) -> dict[T, Fraction]:
    """Return everything that `play` can return, with its chance."""
    found: dict[T, Fraction] = defaultdict(Fraction)
    paths: list[tuple[tuple[Faces, ...], Fraction]] = [((), Fraction(1))]
    while paths:
        rolled, chance = paths.pop()
        budget.spend(25)
        try:
            result = play(_ScriptedDice(rolled))
        except _UnrolledThrow as unrolled:
            paths += [((*rolled, faces), chance * share) for faces, share in unrolled.branches]
        else:
            found[result] += chance
    return dict(found)


def chance_that(play: Callable[[Dice], bool]) -> Fraction:
    return outcomes(play).get(True, Fraction(0))
