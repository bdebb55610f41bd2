"""/heal: working out whether a Healing test, Guided Recovery or a power is meant."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Heal
from bot.engine.outcome import PlacedCard
from bot.engine.refusal import Refusal
from bot.engine.state import Character
from bot.engine.text.cards import Card
from bot.engine.text.parsing import read_choice, read_number
from bot.games.xceptional.advice.medics import XceptionalCampaign
from bot.games.xceptional.commands import guards
from bot.games.xceptional.commands.actions import Attempt, Guide
from bot.games.xceptional.commands.attempt import attempt
from bot.games.xceptional.commands.night.guide import guide
from bot.games.xceptional.commands.power import power
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.ladder import BEST, WEAK
from bot.games.xceptional.rules.sheet import Sheet
from bot.play.names import find_all

METHODS = {
    "healing": "a Healing test by day",
    "guided": "Guided Recovery, during the night",
    "power": "an amount of Hits back, with no test",
}


def _usual_method(turn: XceptionalTurn, patient: Character[Sheet]) -> str:
    """Return the method that /heal means when none is given."""
    if not turn.campaign.in_rest:
        return "healing"
    member = turn.campaign.resting.get(patient.id)
    if member is None or night.can_be_guided(patient.sheet, member.progress):
        return "guided"
    return "healing" if night.can_have_last_attempt(patient.sheet, member.progress) else "guided"


def open_methods(campaign: XceptionalCampaign, patients: Sequence[Character[Sheet]]) -> list[str]:
    """Return the methods that would do something for these patients, the commonest first."""
    methods = []
    if len(patients) == 1 and not (patient := patients[0]).away:
        member = campaign.resting.get(patient.id)
        if member and night.can_be_guided(patient.sheet, member.progress):
            methods.append("guided")
        if healing.can_be_healed(patient.sheet):
            methods.append("healing")
    if any(c.sheet.hits and not (c.sheet.dead or c.away) for c in patients):
        methods.append("power")
    return methods


def heal(turn: XceptionalTurn, action: Heal) -> Card | PlacedCard:
    if action.roll:
        raise Refusal("Xceptional has no advantage. Give a rank shift as the modifier instead.")
    method = read_choice("a method", action.method, METHODS) if action.method else None
    shift = read_number("A rank shift", action.modifier or "0", WEAK - BEST, BEST - WEAK)
    if action.patient is None:
        return guide(turn, Guide(healer=action.healer))
    patients = find_all(turn.campaign, action.patient, turn.actor)
    if method == "power" or (method is None and action.amount is not None):
        if shift:
            raise Refusal("A power rolls no test, so it takes no modifier. Leave that out.")
        ids = tuple(c.id for c in patients)
        return power(turn, replace(action, patient=ids, method="power"), patients)
    if action.amount is not None:
        raise Refusal("A test heals one Hit. Leave out amount, or choose the method power.")
    if len(patients) > 1:
        raise Refusal("A list needs an amount. For a test, name one patient at a time.")
    (patient,) = patients
    guards.require_hurt(patient)
    if (method or _usual_method(turn, patient)) == "guided":
        return guide(turn, Guide(patient.id, action.healer, shift))
    left = healing.attempts_left(patient.sheet)
    return attempt(turn, Attempt(patient.id, left, action.healer, shift))
