"""Treatment during a rest: who can be given a healer's kit or a Medicine check, and the result."""

from bot.games.dnd5e.rules import d20, offers
from bot.games.dnd5e.rules.d20 import D20, NO_SITUATION, Situation
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.rules.sheet import Sheet


def half_hp_still_possible(patient: Patient) -> bool:
    """R13: return whether the rest offers half of max HP, and the patient is yet to heal in it."""
    progress, kind = patient.progress, patient.kind
    allowed = kind.has_checks and kind.is_long and patient.house.half == "max-hp"
    return allowed and not (progress.spent or progress.took_half_hp)


def half_hp_healing(patient: Patient) -> int | None:
    """R13: return the HP that taking half of max HP gives, or None if the patient may not."""
    progress, house = patient.progress, patient.house
    treated = progress.kit or (progress.check and not patient.kind.needs_kit)
    if not (patient.can_gain and treated and half_hp_still_possible(patient)):
        return None
    half = patient.status.max_hp // 2
    return max(house.edition.least_a_die_heals, half + patient.sheet.con)


def can_heal(patient: Patient) -> bool:
    """Return whether the patient can spend a Hit Die now, or take half of max HP."""
    return bool(patient.offer.ways) or half_hp_healing(patient) is not None


def can_be_woken(patient: Patient) -> bool:
    """R2: return whether a kit with a passed check would wake the patient."""
    wakes = patient.kind.has_checks and patient.house.kit_and_check == "wakes"
    return wakes and patient.sheet.stable


def _can_use_treatment(patient: Patient) -> bool:
    """Return whether the patient has Hit Dice, or half of max HP, for treatment to unlock."""
    return bool(patient.usable_dice) or half_hp_still_possible(patient)


def can_be_treated(patient: Patient) -> bool:
    """Return whether treatment can still help. R9: one kit, then one check, before any die."""
    progress, kind = patient.progress, patient.kind
    if not patient.can_gain:
        return False
    if not kind.has_checks:
        return kind.needs_kit and not progress.kit and bool(patient.usable_dice)
    if progress.check is not None or progress.spent or progress.took_half_hp:
        return False
    return _can_use_treatment(patient) or can_be_woken(patient)


def needs_kit_first(patient: Patient) -> bool:
    """Return whether a check with no kit before it would do nothing but use itself up."""
    return not patient.progress.kit and (patient.kind.needs_kit or not _can_use_treatment(patient))


def own_check_backfires(patient: Patient, kit: bool) -> bool:
    """Return whether, by R8, the patient's own check could only make a kit's die worse."""
    return not patient.kind.is_long and (kit or patient.progress.kit)


def treatment_rule_number(patient: Patient) -> str:
    """Return the number of the rule for what the patient's treatment has earned, or "" if none."""
    if not patient.kind.has_checks:
        return ""
    if not patient.kind.is_long:
        return "R8"
    if patient.progress.check is False:
        return "R15"
    return offers.next_die_offer(patient.kind, patient.progress, patient.house).rule


def treatment_check(
    patient: Patient, healer: Sheet, own: bool, kit: bool, situation: Situation = NO_SITUATION
) -> D20:
    """Return the healer's check. On oneself (`own`) with no kit, it is at disadvantage."""
    awkward = own and not (kit or patient.progress.kit)
    return d20.medicine_check(healer, patient.house, situation, awkward)


def treat(patient: Patient, kit: bool, passed: bool | None, own: bool) -> Patient:
    """Record a kit, a check (`own` if on oneself; `passed` None if none), and any R2 waking."""
    patient = patient.with_progress(kit=patient.progress.kit or kit)
    if passed is None:
        return patient
    patient = patient.with_progress(check=passed, own_check=own)
    if patient.progress.kit and passed and can_be_woken(patient):
        return patient.healed(1).with_progress(woken=True)
    return patient
