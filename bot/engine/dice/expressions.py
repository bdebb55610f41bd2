"""Dice expressions that people type, and the formulas in house rules."""

import re
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType

from msgspec import Struct

from bot.engine import budget
from bot.engine.dice import evaluation, reader
from bot.engine.dice.evaluation import Roller, RollResult
from bot.engine.dice.reader import OPERATIONS, Name, Negative, Number, Operation, Pool, Term
from bot.engine.dice.rolls import HIGHEST_DICE, Dice
from bot.engine.formatting import quoted
from bot.engine.refusal import Refusal

MAX_TOTAL = 9_999
MAX_STEP = 99_999

_DISPLAY_SIGNS = str.maketrans("-*", "−×", " ")


class Expression(Struct, frozen=True):
    """Arithmetic on numbers and dice, such as 2d4+2, whose bounds are known before rolling."""

    term: Term

    @property
    def lowest(self) -> int:
        return _bounds(self.term)[0]

    @property
    def highest(self) -> int:
        return _bounds(self.term)[1]

    @property
    def has_dice(self) -> bool:
        return self.dice_count > 0

    @property
    def dice_count(self) -> int:
        return reader.count_dice(self.term)

    @property
    def maximum(self) -> int:
        """Return the total with every die on its top face, even one taken off, unlike `highest`."""
        return self.roll("", HIGHEST_DICE).total

    def scaled(self, sign: str, number: int) -> "Expression":
        """Return the whole expression multiplied or divided by a number. Refuse past a limit."""
        term = Operation(self.term, sign, Number(number))
        return _checked_expression(term, str(Expression(term)))

    def sum_of_dice(self) -> tuple[dict[int, int], int] | None:
        """Return the count of dice by size and the constant, or None unless dice are only added."""
        dice, constant = Counter[int](), 0
        for term in reader.addends(self.term):
            if isinstance(term, Pool):
                dice[term.sides] += term.count
            elif reader.count_dice(term):
                return None
            else:
                constant += _bounds(term)[0]
        return dict(dice), constant

    def roll(self, why: str, dice: Dice) -> RollResult:
        return Roller(self.term, MAX_STEP, why, dice).roll()

    def chances(self) -> dict[int, Fraction]:
        """Return the chance of each total, or raise `TooCostly`."""
        return evaluation.chances(self.term)

    def __str__(self) -> str:
        return reader.format_term(self.term).translate(_DISPLAY_SIGNS)


def read_expression(text: str, names: Mapping[str, int] = MappingProxyType({})) -> Expression:
    """Parse an expression, or refuse. `names` stand for numbers, as `@prof` does."""
    numbers = {name: Number(value) for name, value in names.items()}
    return _checked_expression(reader.parse(text, numbers), text)


def _checked_expression(term: Term, text: str) -> Expression:
    """Return the term as an expression. Refuse if it could divide by zero or pass a limit."""
    lowest, highest = _bounds(term, text)
    if highest > MAX_TOTAL:
        raise Refusal(f"{quoted(text)} could pass {MAX_TOTAL:,}, the most allowed. Use less.")
    if lowest < -MAX_TOTAL:
        raise Refusal(
            f"{quoted(text)} could pass −{MAX_TOTAL:,}, the least allowed. Take off less."
        )
    return Expression(term)


def _bounds(term: Term, text: str = "") -> tuple[int, int]:
    """Return the lowest and highest totals, or refuse `text` for an overflow or a zero divisor."""
    match term:
        case Number(value):
            extremes = [value]
        case Pool(count, sides):
            extremes = [count, count * sides]
        case Negative(of):
            extremes = [-bound for bound in _bounds(of, text)]
        case Operation(left, sign, right):
            lefts, rights = _bounds(left, text), _bounds(right, text)
            if sign == "/" and rights[0] <= 0 <= rights[1]:
                raise Refusal(f"{quoted(text)} could divide by zero. Divide by 1 or more.")
            # The two sides roll apart and no divisor crosses 0, so the extremes are at corners.
            extremes = [OPERATIONS[sign](a, b) for a in lefts for b in rights]
        case _:
            raise TypeError(f"Only a formula has {term}")
    if max(map(abs, extremes)) > MAX_STEP:
        raise Refusal(f"A step of {quoted(text)} could pass {MAX_STEP:,}. Use smaller numbers.")
    return min(extremes), max(extremes)


MAX_FORMULA_STEP = 9_999

# Spaces that do not separate two words, and the 1 of 1d6.
_OPTIONAL_CHARACTERS = re.compile(r"(?<!\w) | (?!\w)|\b1(?=d[0-9])")


class Formula(Struct, frozen=True, dict=True):
    """A parsed formula, which may use names and functions. `str` of it parses to an equal one."""

    term: Term

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(part.name for part in reader.walk(self.term) if isinstance(part, Name))

    @cached_property
    def has_dice(self) -> bool:
        return reader.has_dice(self.term)

    @cached_property
    def constant(self) -> int | None:
        """Return the formula's value, or None if it has names or dice."""
        if self.names or self.has_dice:
            return None
        return Roller(self.term, MAX_FORMULA_STEP, "", HIGHEST_DICE).roll().total

    @cached_property
    def _budget_cost(self) -> int:
        return 20 + 4 * sum(1 for _ in reader.walk(self.term))

    def roll(
        self,
        values: Mapping[str, int],
        hit_die: int,
        why: str,
        dice: Dice,
        first_dice: tuple[int, ...] = (),
    ) -> RollResult:
        """Evaluate the formula with these `values`. `hd()` rolls `first_dice`, then `hit_die`."""
        budget.spend(self._budget_cost)
        return Roller(self.term, MAX_FORMULA_STEP, why, dice, values, hit_die, first_dice).roll()

    def __str__(self) -> str:
        text = reader.format_term(self.term)
        return text if len(text) <= reader.MAX_LENGTH else _OPTIONAL_CHARACTERS.sub("", text)


def read_formula(text: str, names: frozenset[str]) -> Formula:
    """Parse a formula that may use these names, or refuse with what is wrong."""
    return Formula(reader.parse(text, {name: Name(name) for name in names}, is_formula=True))
