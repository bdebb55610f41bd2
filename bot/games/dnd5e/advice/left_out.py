"""The house rules that a forecast does not follow, so that it can say so."""

from collections.abc import Iterable

from bot.engine.dice.formulas import Formula
from bot.engine.text.formatting import every
from bot.games.dnd5e.house_rules.event_rules import EventRule
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.text import event_rules


def note(house: HouseRules, events: tuple[str, ...], formulas: Iterable[Formula] = ()) -> list[str]:
    """Return a line naming the rules for these events that could change the figures."""

    def matters(rule: EventRule) -> bool:
        return any(
            e.dies or e.added.keys() & {"hp", "exhaustion", "failures"}
            for e in house.effects_of(rule)
        )

    rules = [rule for rule in house.rules if rule.when.startswith(events) and matters(rule)]
    names = [
        rule.effects.name or f"the rule for when {event_rules.when(rule.when, house)}"
        for rule in rules
    ]
    if any(formula.has_dice for formula in formulas):
        names.append("the luck of the dice in a formula")
    return [f"These figures leave out {every(list(dict.fromkeys(names)))}."] if names else []


def of_dying(house: HouseRules) -> list[str]:
    return note(house, ("fails-save", "stabilised", "wakes"), [house.death_save_dc])


def of_resting(house: HouseRules) -> list[str]:
    formulas = [
        f for k in house.rests.values() for f in (k.hp, k.dice, k.dice_back, k.exhaustion_lifted)
    ]
    return note(house, ("rest", "dawn", "wakes"), formulas)
