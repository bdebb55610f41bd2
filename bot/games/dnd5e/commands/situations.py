"""The `modifier` and `roll` options of a check or a death save."""

from bot.engine.amounts import reading
from bot.engine.dice.evaluation import TooCostly
from bot.engine.refusal import Refusal
from bot.engine.text.parsing import read_choice
from bot.games.dnd5e.rules.d20 import Edge, Situation

ROLLS = {"advantage": "keep the higher of two d20", "disadvantage": "keep the lower of two d20"}
_EDGES: dict[str, Edge] = {"advantage": "advantage", "disadvantage": "disadvantage"}
_MOST = 30
_MOST_DICE = 5


def read(modifier: str | None, roll: str | None) -> Situation:
    edge = _EDGES[read_choice("a way to roll", roll, ROLLS)] if roll else None
    if modifier is None:
        return Situation(None, edge)
    expression = reading.read_modifier(modifier)
    if expression.lowest < -_MOST or expression.highest > _MOST or expression.dice > _MOST_DICE:
        raise Refusal(
            f"The modifier must be from −{_MOST} to {_MOST}, with {_MOST_DICE} dice at most."
        )
    try:
        expression.chances()  # warnings and odds need them
    except TooCostly:
        raise Refusal("The modifier has too many possible rolls. Use smaller dice.") from None
    return Situation(None if expression.lowest == expression.highest == 0 else expression, edge)
