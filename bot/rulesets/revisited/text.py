"""A check, and where a patient stands in a rest, in words."""

from bot.engine.state import Character
from bot.engine.text.formatting import either, number, signed
from bot.games.dnd5e.rules.d20 import Rolled
from bot.games.dnd5e.rules.hit_dice import Way
from bot.games.dnd5e.text import rolls
from bot.games.dnd5e.text.rolls import HOW
from bot.rulesets.revisited.rules import long_rest, treatment
from bot.rulesets.revisited.rules.sheet import Sheet
from bot.rulesets.revisited.rules.treatment import Patient

NOBODY_WAITS = "Nobody is waiting for treatment. The rest card shows what is left."
SHORT_REST_DICE = "A short rest gives one Hit Die after treatment, and more only on a maximum."


def skill(healer: Character[Sheet]) -> str:
    return f"Medicine {signed(healer.sheet.medicine)}, Kits {healer.sheet.kits}"


def check(rolled: Rolled) -> str:
    edge = f" with {rolled.d20.edge}" if rolled.d20.edge else ""
    traits = rolls.in_brackets(rolls.traits_in(rolled))
    return f"check {number(rolled.total)}{edge}{traits}, {'passed' if rolled.passed else 'failed'}"


def _in_short_rest(patient: Patient, way: Way) -> str:
    if patient.progress.spent:
        return "Rolled the maximum, so can spend another Hit Die"
    if treatment.treatable(patient):
        return "Can spend one Hit Die, with advantage if someone's check passes first"
    return f"Can spend one Hit Die{HOW[way]}"


def _in_long_rest(patient: Patient, ways: tuple[Way, ...]) -> str:
    progress, options = patient.progress, []
    if ways:
        options.append(f"spend Hit Dice {either([HOW[way].strip() for way in ways])}".strip())
    if long_rest.half_hp(patient) is not None:
        options.append("take half max HP")
    can = ", or ".join(options)
    if treatment.treatable(patient) and progress.kit:
        return f"Can have a check, for dice at maximum, or {can}"
    if treatment.treatable(patient):
        return f"Can be treated, or {can}"
    if progress.check is False and not progress.spent:
        cost = "means dice do not give their maximum" if progress.kit else "cost advantage"
        return f"The failed check {cost}. Can still {can}"
    return f"Can {can}"


def what_is_open(patient: Patient) -> str:
    """For a patient who can heal now."""
    ways = patient.offer.ways
    return (
        _in_long_rest(patient, ways) if patient.rest.is_long else _in_short_rest(patient, ways[0])
    )


def what_is_needed(patient: Patient) -> str:
    """For one who must be treated first."""
    if patient.sheet.has_dice:
        return "Needs a passed check or a kit to spend a Hit Die"
    if patient.rest.half_hp_open(patient.progress):
        return "Needs a passed check or a kit to take half max HP"
    if patient.progress.kit:
        return "Needs a passed check to wake"
    return "Needs a kit and a passed check to wake"


def what_is_closed(patient: Patient) -> str | None:
    """Why a hurt patient can do no more, where these rules are the reason."""
    progress = patient.progress
    if progress.took_half_hp:
        return "Taking half ends their healing in this rest."
    if not patient.sheet.has_dice:
        return None
    if progress.spent:
        return "A short rest gives one Hit Die, and another only after a maximum."
    return "The failed check means no Hit Die this rest. Magic still works."


def why_untreatable(patient: Patient) -> str:
    progress = patient.progress
    if not progress.restores:
        return "gets nothing more from this rest"
    if progress.check is not None:
        return "has had this rest's one check, and no kit can follow it"
    if progress.spent or progress.took_half_hp:
        return "has begun to heal, and treatment comes before that"
    return "has no Hit Dice left, so treatment would give nothing"
