"""The formulas of house rules: numbers, dice and names, with functions and comparisons."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property, lru_cache

from msgspec import Struct

from bot.engine import budget
from bot.engine.dice import evaluation, reader, terms
from bot.engine.dice.evaluation import Result, Scope, TooCostly
from bot.engine.dice.rolls import Dice
from bot.engine.dice.terms import Call, Name, Pool, Term

__all__ = ["MAX_STEP", "Formula", "Result", "TooCostly", "read"]

MAX_STEP = 9_999

_HOW = "Use whole numbers, dice and names with + - * / and brackets, such as max(1, level / 2)."
# Spaces that part no two words, and the 1 of 1d6.
_NOT_NEEDED = re.compile(r"(?<!\w) | (?!\w)|\b1(?=d[0-9])")


class Formula(Struct, frozen=True, dict=True):
    """A formula that has been read. Its text reads back as an equal formula."""

    term: Term

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(part.name for part in terms.walk(self.term) if isinstance(part, Name))

    @cached_property
    def has_dice(self) -> bool:
        return any(
            isinstance(part, Pool) or (isinstance(part, Call) and part.function == "hd")
            for part in terms.walk(self.term)
        )

    @cached_property
    def constant(self) -> int | None:
        """Return its value, or None if it has names or dice."""
        if self.names or self.has_dice:
            return None
        (value,) = self.chances({}, 0)
        return value

    @cached_property
    def _steps(self) -> int:
        return 20 + 4 * sum(1 for _ in terms.walk(self.term))

    def roll(self, values: Mapping[str, int], hit_die: int, why: str, dice: Dice) -> Result:
        """Work it out once. Only the names that it uses are looked up in `values`."""
        budget.spend(self._steps)
        return evaluation.roll(self.term, Scope(MAX_STEP, values, hit_die), why, dice)

    def chances(self, values: Mapping[str, int], hit_die: int) -> dict[int, Fraction]:
        """Return the chance of each total, or raise `TooCostly`."""
        return evaluation.chances(self.term, Scope(MAX_STEP, values, hit_die))

    def __str__(self) -> str:
        text = terms.written(self.term)
        return text if len(text) <= reader.MAX_LENGTH else _NOT_NEEDED.sub("", text)


@lru_cache(maxsize=1024)
def read(text: str, names: frozenset[str]) -> Formula:
    """Return the formula that `text` spells with these names, or refuse with what is wrong."""
    language = reader.Language(_HOW, {name: Name(name) for name in names}, is_formula=True)
    return Formula(reader.parse(text, language))
