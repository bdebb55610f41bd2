"""Kits and checks in a rest of either kind."""

from abc import abstractmethod
from dataclasses import dataclass

from bot.dnd5e.rules import patient as base
from bot.dnd5e.rules.d20 import D20, USUAL, Situation, medicine_check
from bot.dnd5e.rules.rest import RestRules
from bot.dnd5e.rules.sheet import Sheet
from bot.rulesets.revisited.rules.house import House
from bot.rulesets.revisited.rules.sheet import Progress


@dataclass(frozen=True)
class TreatedRest(RestRules):
    house: House

    @abstractmethod
    def treatment_rule(self, progress: Progress) -> str:
        """The rule that says what this treatment has earned."""

    def own_check_backfires(self, kit: bool) -> bool:
        return False

    def half_hp_open(self, progress: Progress) -> bool:
        return False


Patient = base.Patient[Progress, TreatedRest]


def can_be_woken(patient: Patient) -> bool:
    return patient.sheet.stable and patient.rest.house.kit_and_check_wakes


def treatable(patient: Patient) -> bool:
    """R9 and R15: one kit and one check, the kit first, and both before any die."""
    progress = patient.progress
    if (
        not patient.can_gain
        or progress.check is not None
        or progress.spent
        or progress.took_half_hp
    ):
        return False
    return patient.sheet.has_dice or patient.rest.half_hp_open(progress) or can_be_woken(patient)


def check_on(
    patient: Patient, healer: Sheet, own: bool, kit: bool, situation: Situation = USUAL
) -> D20:
    """R8 and R15: a check on oneself is at disadvantage, unless there is a kit."""
    awkward, house = own and not (kit or patient.progress.kit), patient.rest.house
    return medicine_check(healer, house.edition, house.dc, situation, awkward)


def treat(patient: Patient, kit: bool, passed: bool | None, own: bool) -> Patient:
    """`passed` is None with no check. R2: a kit and a passed check also wake the stable."""
    patient = patient.having(kit=patient.progress.kit or kit)
    if passed is None:
        return patient
    patient = patient.having(check=passed, own_check=own)
    return (
        patient.healed(1) if passed and patient.progress.kit and can_be_woken(patient) else patient
    )
