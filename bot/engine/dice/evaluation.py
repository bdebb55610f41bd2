"""Evaluating a parsed term: rolling it once, or finding the exact chance of each total."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from msgspec import Struct

from bot.engine.dice import reader
from bot.engine.dice.reader import OPERATIONS, Call, Name, Negative, Number, Operation, Pool, Term
from bot.engine.dice.rolls import Dice, Faces, Throw

# For each total, the number of ways to roll it.
Ways = dict[int, int]

# How many pairs of totals exact chances may combine: a few milliseconds' work.
_MAX_WORK = 6_000


class TooCostly(Exception):
    """Exact chances would take too long to work out."""


class PoolRoll(NamedTuple):
    """One pool of dice, and the faces that it showed."""

    throw: Throw
    faces: Faces

    @property
    def notation(self) -> str:
        return f"{self.throw.count}d{self.throw.sides}"


class RollResult(Struct, frozen=True):
    total: int
    rolls: tuple[PoolRoll, ...]


class Roller(Struct, dict=True):
    """One roll of a term, whose every step is clamped to ±`limit`. `why` titles each throw."""

    root: Term
    limit: int
    why: str
    dice: Dice
    values: Mapping[str, int] = {}  # of a formula's names
    hit_die: int = 0
    first_dice: tuple[int, ...] = ()  # the sizes that a roll of `hd()` takes before `hit_die`
    _rolls: list[PoolRoll] = []

    def roll(self) -> RollResult:
        """Roll the term, with one throw for each pool of dice."""
        total = self._evaluate(self.root)
        return RollResult(total, tuple(self._rolls))

    @cached_property
    def _hit_dice_left(self) -> int:
        """Return how many dice `hd()` may roll. This is lazy because few terms call `hd()`."""
        return reader.MAX_DICE - reader.count_dice(self.root)

    def _evaluate(self, term: Term, round_up: bool = False) -> int:
        """Return a term's value. Inside `up()`, every division rounds up."""
        match term:
            case Number(number):
                return self._clamp(number)
            case Name(name):
                return self._clamp(self.values[name])
            case Pool(count, sides):
                return self._roll_pool(count, sides)
            case Negative(of):
                return self._clamp(-self._evaluate(of, round_up))
            case Operation(left, "*", right) if self.values:
                return self._multiply_lazily(left, right, round_up)
            case Operation(Pool(count, sides), "=", Number(n)) if count < n < count * sides:
                # Neither the lowest dice nor the highest meet it, so a trial must be told of it.
                return int(self._roll_pool(count, sides, perils=(n, count)) == n)
            case Operation(left, sign, right):
                a, b = self._evaluate(left, round_up), self._evaluate(right, round_up)
                if round_up and sign == "/":
                    return self._clamp(-OPERATIONS["/"](-a, b))
                return self._clamp(OPERATIONS[sign](a, b))
            case Call(function, arguments):
                values = [self._evaluate(each, round_up or function == "up") for each in arguments]
                if function == "hd":
                    return self._roll_hit_dice(values[0])
                if function == "up":
                    return values[0]
                return self._clamp(min(values) if function == "min" else max(values))

    def _clamp(self, value: int) -> int:
        return max(-self.limit, min(self.limit, int(value)))

    def _multiply_lazily(self, first: Term, second: Term, round_up: bool) -> int:
        """Multiply two of a formula's terms, without rolling dice that are multiplied by 0."""
        binding = reader.BINDINGS[second.sign] if isinstance(second, Operation) else reader.SINGLE
        if binding <= reader.COMPARISON or not reader.has_dice(second):  # a condition goes first
            first, second = second, first
        factor = self._evaluate(first, round_up)
        return factor and self._clamp(factor * self._evaluate(second, round_up))

    def _roll_pool(self, count: int, sides: int, perils: tuple[int, ...] = ()) -> int:
        """Roll and record a pool, and return its total. `perils` is the field of `Throw`."""
        throw = Throw(count, sides, self.why, perils=perils, source=f"{count}d{sides}")
        faces = self.dice.roll(throw, sum)
        self._rolls.append(PoolRoll(throw, faces))
        return self._clamp(sum(faces))

    def _roll_hit_dice(self, count: int) -> int:
        """Roll `count` Hit Dice for `hd()`, or as many as `MAX_DICE` leaves. Return their total."""
        count = max(0, min(count, self._hit_dice_left))
        self._hit_dice_left -= count
        sizes = Counter([*self.first_dice, *[self.hit_die] * count][:count])
        return sum(self._roll_pool(dice, size) for size, dice in sizes.items())


def chances(term: Term) -> dict[int, Fraction]:
    """Return the chance of each total of an `Expression`, lowest first, or raise `TooCostly`."""
    ways = _WayCounter().count(term)
    all_ways = sum(ways.values())
    return {total: Fraction(ways[total], all_ways) for total in sorted(ways)}


class _WayCounter:
    """Counts the ways to roll each total of one term, within a fixed amount of work."""

    def __init__(self) -> None:
        self._work_left = _MAX_WORK

    def count(self, term: Term) -> Ways:
        match term:
            case Number(number):
                return {number: 1}
            case Pool(count, sides):
                return self._count_pool(count, sides)
            case Negative(of):
                return self._combine({0: 1}, "-", self.count(of))
            case Operation(left, sign, right):
                return self._combine(self.count(left), sign, self.count(right))
        raise TypeError(f"Only a formula has {term}")

    def _spend(self, work: int) -> None:
        """Use up some of the work allowed, and raise `TooCostly` if it runs out."""
        self._work_left -= work
        if self._work_left < 0:
            raise TooCostly

    def _count_pool(self, count: int, sides: int) -> Ways:
        # Adding a die to a running list is about a tenth of the work of combining pairs.
        self._spend(count * sides * (count + 10) // 10)
        ways = [1]
        for _ in range(count):
            # With one more die, a total comes from any of the `sides` totals below it.
            running = list(accumulate(ways + [0] * (sides - 1)))
            behind = [0] * sides + running
            ways = [now - then for now, then in zip(running, behind, strict=False)]
        return dict(enumerate(ways, count))

    def _combine(self, left: Ways, sign: str, right: Ways) -> Ways:
        self._spend(len(left) * len(right))
        ways = Counter[int]()
        for a, a_ways in left.items():
            for b, b_ways in right.items():
                ways[OPERATIONS[sign](a, b)] += a_ways * b_ways
        return ways
