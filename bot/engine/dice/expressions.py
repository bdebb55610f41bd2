"""Whole numbers and dice with + - * / and brackets, whose bounds are known before rolling."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from types import MappingProxyType

from msgspec import Struct

from bot.engine.dice import evaluation, reader, terms
from bot.engine.dice.evaluation import Result, Scope
from bot.engine.dice.rolls import Dice, FairDice
from bot.engine.dice.terms import OPERATIONS, Negative, Number, Operation, Pool, Term
from bot.engine.refusal import Refusal
from bot.engine.text.formatting import quoted

__all__ = ["Expression", "Result", "read"]

MAX_TOTAL = 9_999
MAX_STEP = 99_999

_HOW = "Type whole numbers and dice with + - * / and brackets, such as 7, 2d4+2 or 28/2."
_AS_SHOWN = str.maketrans("-*", "−×", " ")


class Expression(Struct, frozen=True):
    term: Term

    @property
    def lowest(self) -> int:
        return _bounds(self.term)[0]

    @property
    def highest(self) -> int:
        return _bounds(self.term)[1]

    @property
    def has_dice(self) -> bool:
        return self.dice > 0

    @property
    def dice(self) -> int:
        return terms.count_dice(self.term)

    @property
    def maximum(self) -> int:
        """Return the total with every die at its highest, even one that is taken off."""
        return self.roll("", FairDice(max)).total

    def then(self, sign: str, number: int) -> "Expression":
        """Return the whole of this expression, multiplied or divided by a number."""
        term = Operation(self.term, sign, Number(number))
        return _bounded(term, str(Expression(term)))

    def sum_of_dice(self) -> tuple[dict[int, int], int] | None:
        """Return how many dice of each size, and the constant, if dice are simply added."""
        dice, constant = Counter[int](), 0
        for term in terms.addends(self.term):
            if isinstance(term, Pool):
                dice[term.sides] += term.count
            elif terms.count_dice(term):
                return None
            else:
                constant += _bounds(term)[0]
        return dict(dice), constant

    def roll(self, why: str, dice: Dice) -> Result:
        return evaluation.roll(self.term, Scope(MAX_STEP), why, dice)

    def chances(self) -> dict[int, Fraction]:
        """Return the chance of each total, or raise `TooCostly`."""
        return _chances(self.term)

    def __str__(self) -> str:
        return terms.written(self.term).translate(_AS_SHOWN)


@lru_cache(maxsize=32)  # a warning compares every healer under the same modifier
def _chances(term: Term) -> dict[int, Fraction]:
    return evaluation.chances(term, Scope(MAX_STEP))


def read(text: str, names: Mapping[str, int] = MappingProxyType({})) -> Expression:
    """Return the expression that `text` spells. `names` stand for numbers, as `@prof` does."""
    language = reader.Language(_HOW, {name: Number(value) for name, value in names.items()})
    return _bounded(reader.parse(text, language), text)


def _bounded(term: Term, text: str) -> Expression:
    try:
        lowest, highest = _bounds(term)
    except ZeroDivisionError:
        raise Refusal(f"{quoted(text)} could divide by zero. Divide by 1 or more.") from None
    except OverflowError:
        raise Refusal(
            f"A step of {quoted(text)} could pass {MAX_STEP:,}. Use smaller numbers."
        ) from None
    if highest > MAX_TOTAL:
        raise Refusal(f"{quoted(text)} could pass {MAX_TOTAL:,}, the most allowed. Use less.")
    if lowest < -MAX_TOTAL:
        raise Refusal(
            f"{quoted(text)} could pass −{MAX_TOTAL:,}, the least allowed. Take off less."
        )
    return Expression(term)


def _bounds(term: Term) -> tuple[int, int]:
    """Return the lowest and highest totals. Raise if a step could overflow or divide by zero."""
    match term:
        case Number(value):
            extremes = [value]
        case Pool(count, sides):
            extremes = [count, count * sides]
        case Negative(of):
            extremes = [-bound for bound in _bounds(of)]
        case Operation(left, sign, right):
            lefts, rights = _bounds(left), _bounds(right)
            if sign == "/" and rights[0] <= 0 <= rights[1]:
                raise ZeroDivisionError
            # The two sides roll apart and no divisor crosses 0, so the extremes are at corners.
            extremes = [OPERATIONS[sign](a, b) for a in lefts for b in rights]
        case _:
            raise TypeError(f"Only a formula has {term}")
    if max(map(abs, extremes)) > MAX_STEP:
        raise OverflowError
    return min(extremes), max(extremes)
