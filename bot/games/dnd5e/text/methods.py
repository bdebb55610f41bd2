"""The methods of /heal, and the `modifier` and `roll` options of a check or a death save."""

from msgspec import Struct

from bot.engine.amounts import amount
from bot.engine.dice.evaluation import TooCostly
from bot.engine.parsing import read_choice
from bot.engine.refusal import Refusal
from bot.games.dnd5e.rules.d20 import Situation
from bot.games.dnd5e.rules.sheet import Edge

# The commonest first.
METHODS = {
    "magic": "an amount of HP from a spell",
    "potion": "a potion of healing. For another, give greater, superior or supreme as the amount",
    "kit": "spend a kit use, with no roll",
    "check": "a Medicine check",
    "both": "a kit use and a check",
    "temp": "an amount of temporary HP",
    "aid": "raise max and current HP for 8 hours",
    "feast": "Heroes' Feast: raise max and current HP for 24 hours",
    "stabilise": "Spare the Dying, with no kit or roll",
    "treat": "end an injury with a Medicine check, one try a day",
    "cure": "end an injury by magic, if a GM approves",
    "revive": "bring back the dead, if a GM approves",
    "healer-feat": "heal with a kit use, for those with the Healer trait",
    "hit-die": "spend your own Hit Die, with 2024's Durable or a house rule",
}
AMOUNT_METHODS = ("magic", "temp", "aid", "feast")  # these also take a list of patients


class KitOrCheck(Struct, frozen=True):
    """A method that uses a kit, a Medicine check, or both."""

    label: str
    kit: bool
    check: bool


CARE = {
    "check": KitOrCheck("Check", kit=False, check=True),
    "kit": KitOrCheck("Kit", kit=True, check=False),
    "both": KitOrCheck("Kit and check", kit=True, check=True),
}


ROLLS = {"advantage": "keep the higher of two d20", "disadvantage": "keep the lower of two d20"}
_EDGES: dict[str, Edge] = {"advantage": "advantage", "disadvantage": "disadvantage"}
_MAX_BONUS = 30
_MAX_DICE = 5


def read_situation(modifier: str | None, roll: str | None) -> Situation:
    """Parse the `modifier` and `roll` options into a d20's bonus and advantage, or refuse them."""
    edge = _EDGES[read_choice("a way to roll", roll, ROLLS)] if roll else None
    if modifier is None:
        return Situation(None, edge)
    expression = amount.read_modifier(modifier)
    largest = max(-expression.lowest, expression.highest)
    if largest > _MAX_BONUS or expression.dice_count > _MAX_DICE:
        bounds = f"−{_MAX_BONUS} to {_MAX_BONUS}"
        raise Refusal(f"The modifier must be from {bounds}, with {_MAX_DICE} dice at most.")
    try:
        expression.chances()  # warnings and odds need them
    except TooCostly:
        raise Refusal("The modifier has too many possible rolls. Use smaller dice.") from None
    return Situation(None if expression.lowest == expression.highest == 0 else expression, edge)
