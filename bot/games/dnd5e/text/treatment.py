"""A check, and where a patient stands in a rest, in words."""

from collections.abc import Iterable

from bot.engine.text.formatting import either, number, signed
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.rules.d20 import D20Result
from bot.games.dnd5e.rules.hit_dice import Way
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.state import Character5e
from bot.games.dnd5e.text import rolls
from bot.games.dnd5e.text.rolls import HOW

NOBODY_WAITS = "Nobody is waiting for treatment. The rest card shows what is left."
SHORT_REST_DICE = "A short rest gives one Hit Die after treatment, and more only on a maximum."


def roll_label(patients: Iterable[Patient]) -> str:
    """Return the label of the button that spends their dice, which promises only what it does."""
    one_each = all(patient.needs_maximum for patient in patients)
    return "Roll a Hit Die" if one_each else "Roll until full"


def skill(healer: Character5e) -> str:
    return f"Medicine {signed(healer.sheet.medicine)}, Kits {healer.sheet.kits}"


def check(rolled: D20Result) -> str:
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
    if treatment.half_hp(patient) is not None:
        options.append("take half max HP")
    can = ", or ".join(options)
    if treatment.treatable(patient) and progress.kit:
        return f"Can have a check, for dice at maximum, or {can}"
    if treatment.treatable(patient):
        return f"Can be treated, or {can}"
    if ways and progress.check is False and not progress.spent:
        return f"Can still {can} ({'no maximum' if progress.kit else 'no advantage'})"
    return f"Can {can}"


def what_is_open(patient: Patient) -> str:
    """Return the choices of a patient who can heal now."""
    ways = patient.offer.ways
    if not patient.kind.has_checks:
        return f"Can spend Hit Dice{HOW[ways[0]]}"
    return (
        _in_long_rest(patient, ways) if patient.kind.is_long else _in_short_rest(patient, ways[0])
    )


def what_is_needed(patient: Patient) -> str:
    """Return what a patient must have before they can heal."""
    care = "a kit use" if patient.kind.needs_kit else "a passed check or a kit"
    if patient.usable_dice:
        return f"Needs {care} to spend {'a Hit Die' if patient.needs_maximum else 'Hit Dice'}"
    if treatment.half_hp_open(patient):
        return f"Needs {care} to take half max HP"
    if patient.progress.kit:
        return "Needs a passed check to wake"
    return "Needs a kit and a passed check to wake"


def why_no_dice(patient: Patient) -> str:
    progress = patient.progress
    if not progress.restores:
        return "This rest has nothing more for them."
    if not patient.missing:
        return "They are at full HP."
    if treatment.treatable(patient):
        if not patient.kind.has_checks:
            return "Hit Dice need a kit use first."
        if treatment.needs_kit_first(patient) or not patient.usable_dice:
            return f"{what_is_needed(patient)}: a healer can use /heal."
        return "Treatment comes first: a healer can press Treat everyone."
    if progress.took_half_hp:
        return "Taking half ends their healing in this rest."
    if not patient.kind.spends_dice:
        return "No Hit Dice are spent in this kind of rest. Magic still works."
    if not patient.sheet.dice_left:
        return "No Hit Dice left. Magic still works."
    if not patient.usable_dice:
        return "This rest allows no more Hit Dice. Magic still works."
    if progress.spent:
        return "One Hit Die, and more only on a maximum."
    return "The failed check means no Hit Die this rest. Magic still works."


def why_untreatable(patient: Patient) -> str:
    progress = patient.progress
    if not progress.restores:
        return "gets nothing more from this rest"
    if not patient.kind.has_checks:
        return "has had a kit use already" if progress.kit else "needs no treatment in this rest"
    if progress.check is not None:
        return "has had this rest's one check, and no kit can follow it"
    if progress.spent or progress.took_half_hp:
        return "has begun to heal, and treatment comes before that"
    return "has no Hit Dice left to spend, so treatment would give nothing"
