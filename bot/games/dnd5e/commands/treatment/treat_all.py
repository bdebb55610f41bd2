"""Treat everyone: one healer's check on each patient, and no kits."""

from collections.abc import Sequence

from bot.engine.actions import TreatAll
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Card
from bot.engine.text.formatting import every, percent
from bot.games.dnd5e.advice import warnings
from bot.games.dnd5e.advice.cases import Case
from bot.games.dnd5e.commands.treatment import steps
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import treatment as words
from bot.play.characters import healers


def _warn_of_poor_healer(
    rest: OpenRest, turn: Turn5e, healer: Character5e, cases: Sequence[Case]
) -> None:
    to_weigh = [case for case in cases if case.character.id != healer.id]
    # The card warns of a medic's own check, so that a routine night needs no extra press.
    if not warnings.is_medic(rest, healer):
        to_weigh += [case for case in cases if case.character.id == healer.id]
    for case in to_weigh:
        if best := warnings.better_checker(case, healer):
            names = every([each.character.name for each in cases])
            lines = [
                f"This uses up the rest's one check for {names}, and no kit can follow it.",
                f"{healer.name}: {percent(case.chance(healer))} to pass",
                f"{best.name}: {percent(case.chance(best))} to pass",
            ]
            healers.confirm_worse_of_all(turn, healer, best, "There is a better healer", lines)
            return


def treat_all(house: HouseRules, turn: Turn5e, action: TreatAll) -> PlacedCard:
    turn.require_approved()
    rest = OpenRest(house, turn.campaign)
    waiting = [Case(rest, c) for c in rest.untreated]
    if not waiting:
        raise Refusal(words.NOBODY_WAITS)
    cases = [case for case in waiting if not treatment.needs_kit_first(case.patient)]
    if not cases:
        raise Refusal("A check alone would do nothing for anyone now. Press Use kits first.")
    healer = healers.healer_on_card(turn, action.healer, TreatAll, words.skill)
    cases = [case for case in cases if not case.backfires(healer)]
    if not cases:
        roll = words.roll_label([rest.patient(healer)])
        raise Refusal(f"{healer.name}'s own check cannot improve on their kit. Press {roll}.")
    _warn_of_poor_healer(rest, turn, healer, cases)
    for case in cases:
        steps.give_care(house, turn, case.character, None, healer)
    return on_rest_card(Card(f"{healer.name} treats everyone", steps.told(turn)))
