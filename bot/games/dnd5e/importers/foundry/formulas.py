"""Working out the formulas that Foundry keeps in place of numbers."""

import re
from collections.abc import Mapping

from bot.engine.dice import expressions
from bot.engine.refusal import Refusal
from bot.games.dnd5e.importers.json_values import Node

# Foundry keeps fractions until the end, so rounding each division down would spoil `1/2*@prof`.
_USES_A_FRACTION = re.compile(r"/.*[*/]")


def evaluate(formula: Node, names: Mapping[str, int]) -> float | None:
    """Return a formula's value, or None unless it is arithmetic on numbers and `names`."""
    if not formula.given or formula.is_number:
        return formula.decimal()
    text = formula.text.replace("floor(", "(")
    if _USES_A_FRACTION.search(text):
        return None
    try:
        expression = expressions.read(text, {n: v for n, v in names.items() if n in text})
    except Refusal:
        return None
    return None if expression.has_dice else expression.lowest
