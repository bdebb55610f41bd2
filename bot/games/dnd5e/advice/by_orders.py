"""Whom standing orders would have treat, and whom they would reach."""

from bot.games.dnd5e.advice import agreement
from bot.games.dnd5e.advice.habits import THRIFTY, UNTIL_FULL, Habit
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.orders import dice_order, treat_order
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.state import Character5e

HABITS = {"spend": UNTIL_FULL, "suggested": THRIFTY}


def ordered(rest: OpenRest, *orders: str) -> list[Character5e]:
    """Return the healers with one of these orders. Done sets a character's orders aside."""
    return [c for c in rest.able if not rest.is_done(c) and treat_order(rest.house, c) in orders]


def checkers(rest: OpenRest, for_spender: bool) -> list[Character5e]:
    """Return who checks a patient at Finish.

    A check is free, so anyone whose orders allow makes it for someone who will spend dice.
    """
    if for_spender:
        return [c for c in rest.able if treat_order(rest.house, c) not in ("asked", "none")]
    return ordered(rest, "checks", "kits", "suggested")


def habit(rest: OpenRest, character: Character5e) -> Habit | None:
    """Return how Finish spends their Hit Dice, if it does."""
    return None if rest.is_done(character) else HABITS.get(dice_order(rest.house, character))


def most_hurt_first(rest: OpenRest) -> list[Character5e]:
    return sorted(rest.untreated, key=lambda c: -rest.patient(c).missing)


def will_spend(rest: OpenRest, character: Character5e) -> bool:
    """Return whether Finish would spend their dice, by a plan or by their orders."""
    needs, patient = agreement.awaited(rest, character), rest.patient(character)
    if needs and not needs.giver:
        return True
    if not habit(rest, character):
        return False
    if patient.offer.ways:
        return True
    if treatment.needs_kit_first(patient):
        uses = sum(c.sheet.kits for c in ordered(rest, "kits", "suggested"))
        return character in [c for c in most_hurt_first(rest) if habit(rest, c)][:uses]
    return character.sheet.conscious or bool(checkers(rest, for_spender=True))


def covers(rest: OpenRest, character: Character5e) -> bool:
    """Return whether their own orders see to their healing, so that their player is not needed."""
    return bool(character.orders and habit(rest, character) and will_spend(rest, character))
