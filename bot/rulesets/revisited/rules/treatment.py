"""Kits and checks in a rest of either kind."""

from abc import abstractmethod
from dataclasses import dataclass

from bot.games.dnd5e.rules import patient as base
from bot.games.dnd5e.rules.d20 import D20, USUAL, Situation, medicine_check
from bot.games.dnd5e.rules.rest import RestRules
from bot.games.dnd5e.rules.sheet import Sheet
from bot.rulesets.revisited.rules import first_aid
from bot.rulesets.revisited.rules.house import House
from bot.rulesets.revisited.rules.sheet import Progress


@dataclass(frozen=True)
class TreatedRest(RestRules):
    house: House

    @property
    def hours(self) -> range:
        """R3: a short rest takes at least 1 hour, and a long rest at least 8."""
        return range(8, 25) if self.is_long else range(1, 8)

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


def _can_use_treatment(patient: Patient) -> bool:
    return patient.sheet.has_dice or patient.rest.half_hp_open(patient.progress)


def treatable(patient: Patient) -> bool:
    """R9: one kit and one check, the kit first. Both come before any die."""
    progress = patient.progress
    too_late = progress.check is not None or progress.spent or progress.took_half_hp
    if too_late or not patient.can_gain:
        return False
    return _can_use_treatment(patient) or can_be_woken(patient)


def needs_kit_first(patient: Patient) -> bool:
    """Whether waking is all that treatment can do, so that a check alone would only use it up."""
    return not (patient.progress.kit or _can_use_treatment(patient))


def check_on(
    patient: Patient, healer: Sheet, own: bool, kit: bool, situation: Situation = USUAL
) -> D20:
    """In either rest, a check on oneself is at disadvantage unless there is a kit."""
    awkward, house = own and not (kit or patient.progress.kit), patient.rest.house
    return medicine_check(healer, house.edition, house.dc, situation, awkward)


def treat(patient: Patient, kit: bool, passed: bool | None, own: bool) -> Patient:
    """`passed` is None with no check. In a rest too, R2 wakes the stable."""
    patient = patient.having(kit=patient.progress.kit or kit)
    if passed is None:
        return patient
    patient = patient.having(check=passed, own_check=own)
    if first_aid.wakes(patient.progress.kit, passed, can_be_woken(patient)):
        return patient.healed(1).having(woken=True)
    return patient
