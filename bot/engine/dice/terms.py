"""The parts of an expression. Each knows its bounds, its chances and how to roll itself."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable
from itertools import accumulate

from msgspec import Struct

# For each total, the number of ways to roll it.
Ways = dict[int, int]

_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "−": operator.sub,
    "×": operator.mul,
    "/": operator.floordiv,
}
_SUM, _PRODUCT, _SIGN, _SINGLE = range(4)


class Number(Struct, frozen=True):
    value: int

    def bounds(self) -> tuple[int, int]:
        return self.value, self.value

    def total(self, roll: Callable[[Pool], int]) -> int:
        return self.value

    def ways(self) -> Ways:
        return {self.value: 1}

    def __str__(self) -> str:
        return str(self.value)


class Pool(Struct, frozen=True):
    count: int
    sides: int

    def bounds(self) -> tuple[int, int]:
        return self.count, self.count * self.sides

    def total(self, roll: Callable[[Pool], int]) -> int:
        return roll(self)

    def ways(self) -> Ways:
        ways = [1]
        for _ in range(self.count):
            # With one more die, a total comes from any of the `sides` totals below it.
            running = list(accumulate(ways + [0] * (self.sides - 1)))
            behind = [0] * self.sides + running
            ways = [now - then for now, then in zip(running, behind, strict=False)]
        return dict(enumerate(ways, self.count))

    def __str__(self) -> str:
        return f"{self.count}d{self.sides}"


class Negative(Struct, frozen=True):
    of: Term

    def bounds(self) -> tuple[int, int]:
        lowest, highest = self.of.bounds()
        return -highest, -lowest

    def total(self, roll: Callable[[Pool], int]) -> int:
        return -self.of.total(roll)

    def ways(self) -> Ways:
        return {-total: ways for total, ways in self.of.ways().items()}

    def __str__(self) -> str:
        return f"−{_bracketed(self.of, _SINGLE)}"


class Operation(Struct, frozen=True):
    left: Term
    sign: str
    right: Term

    def bounds(self) -> tuple[int, int]:
        """The two sides roll apart and no divisor crosses 0, so the extremes are at the corners."""
        rights = self.right.bounds()
        corners = [_OPERATIONS[self.sign](a, b) for a in self.left.bounds() for b in rights]
        return min(corners), max(corners)

    def total(self, roll: Callable[[Pool], int]) -> int:
        return _OPERATIONS[self.sign](self.left.total(roll), self.right.total(roll))

    def ways(self) -> Ways:
        ways, rights = Counter[int](), self.right.ways()
        for left, left_ways in self.left.ways().items():
            for right, right_ways in rights.items():
                ways[_OPERATIONS[self.sign](left, right)] += left_ways * right_ways
        return ways

    def __str__(self) -> str:
        binding = _binding(self)
        return f"{_bracketed(self.left, binding)}{self.sign}{_bracketed(self.right, binding + 1)}"


Term = Number | Pool | Negative | Operation


def _binding(term: Term) -> int:
    if isinstance(term, Operation):
        return _SUM if term.sign in "+−" else _PRODUCT
    return _SIGN if isinstance(term, Negative) else _SINGLE


def _bracketed(term: Term, binding: int) -> str:
    return f"({term})" if _binding(term) < binding else str(term)


def pools(term: Term) -> list[Pool]:
    if isinstance(term, Operation):
        return pools(term.left) + pools(term.right)
    if isinstance(term, Negative):
        return pools(term.of)
    return [term] if isinstance(term, Pool) else []


def addends(term: Term) -> list[Term]:
    """The terms that add up to this one."""
    if isinstance(term, Operation) and term.sign == "+":
        return addends(term.left) + addends(term.right)
    if isinstance(term, Operation) and term.sign == "−":
        return [*addends(term.left), Negative(term.right)]
    return [term]
