"""Exact chances, found by running the rules themselves over every possible roll."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import TypeVar

from bot.engine import budget
from bot.engine.dice.rolls import Dice, Faces, Judge, Throw

T = TypeVar("T", bound=Hashable)

# A healer is clearly better when their chance is higher by this much.
CLEARLY_BETTER = Fraction(15, 100)


class _Fork(Exception):
    def __init__(self, branches: list[tuple[Faces, Fraction]]) -> None:
        self.branches = branches


class _Path:
    def __init__(self, rolled: tuple[Faces, ...]) -> None:
        self._rolled = iter(rolled)

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        for faces in self._rolled:
            return faces
        raise _Fork(_branches(throw.count, throw.sides, judge))


@lru_cache(maxsize=1024)
def _branches(count: int, sides: int, judge: Judge) -> list[tuple[Faces, Fraction]]:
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
            result = play(_Path(rolled))
        except _Fork as fork:
            paths += [((*rolled, faces), chance * share) for faces, share in fork.branches]
        else:
            found[result] += chance
    return dict(found)


def chance_that(play: Callable[[Dice], bool]) -> Fraction:
    return outcomes(play).get(True, Fraction(0))
