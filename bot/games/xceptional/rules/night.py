"""Recovery overnight. Every target is set by the scores from before sleep."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice
from bot.games.xceptional.rules.healing import can_be_healed, regain_hits
from bot.games.xceptional.rules.ladder import Trial, roll_test, target
from bot.games.xceptional.rules.sheet import PRECOGNITION, RAGE, Night, Sheet


class MedicTest(StrEnum):
    """The tests that a medic rolls for a patient, in the order that the night makes them."""

    HEALING = "Healing"
    GUIDED = "Guided Recovery"


def can_be_guided(patient: Sheet, night: Night) -> bool:
    """X9: Guided Recovery is open until a roll is made tonight, whatever the day's attempts."""
    return not patient.dead and patient.hits > 0 and night == Night()


def can_have_last_attempt(patient: Sheet, night: Night) -> bool:
    """Return whether they are unconscious, with the day's attempt unused, and yet to fight."""
    return patient.unconscious and not night.fought and can_be_healed(patient)


def due_tests(patient: Sheet, night: Night) -> list[MedicTest]:
    """Return the tests that Finish would have a medic make."""
    due = {
        MedicTest.HEALING: can_have_last_attempt(patient, night),
        MedicTest.GUIDED: can_be_guided(patient, night),
    }
    return [test for test in MedicTest if due[test]]


def open_tests(patient: Sheet, night: Night) -> list[MedicTest]:
    """Return every test that a medic could still try: the day lasts until the night ends."""
    is_open = {
        MedicTest.HEALING: can_be_healed(patient),
        MedicTest.GUIDED: can_be_guided(patient, night),
    }
    return [test for test in MedicTest if is_open[test]]


def guided_target(medic: Sheet, patient: Sheet, shift: int = 0) -> int:
    """X11: the medic's Healing, shifted down if the patient is unconscious."""
    return target(medic.scores[PRECOGNITION], medic.healing, shift - patient.unconscious)


def guided_recovery(target: int, dice: Dice) -> tuple[Night, Trial]:
    """X10: one Healing test for each patient before sleep, apart from the day's attempts."""
    trial = roll_test(target, "Guided Recovery", dice)
    return Night(guided=trial.passed), trial


def is_cared_for(night: Night) -> bool:
    """X12: a passed Guided Recovery brings a Hit back at dawn, and nothing else is rolled."""
    return night.guided is True


def must_fight(sheet: Sheet, night: Night) -> bool:
    return sheet.unconscious and not is_cared_for(night) and not night.fought


def may_recover(sheet: Sheet, night: Night) -> bool:
    return not sheet.dead and sheet.hits > 0 and not is_cared_for(night) and night.natural is None


def survival_targets(sheet: Sheet, survival_score: str) -> tuple[int, int]:
    """Return the targets of Fight for Life, unshifted, and Natural Recovery, shifted down."""
    now = sheet.scores[RAGE]
    rage = {"current": now, "at-least-1": max(1, now), "full": sheet.full[RAGE]}[survival_score]
    return target(rage, sheet.survival), target(rage, sheet.survival, -1)


def natural_recovery(night: Night, target: int, dice: Dice) -> tuple[Night, Trial]:
    """X13: Survival, shifted down. A pass brings a Hit back at dawn."""
    trial = roll_test(target, "Natural Recovery", dice)
    return replace(night, natural=trial.passed), trial


def fight_for_life(sheet: Sheet, target: int, dice: Dice) -> tuple[Sheet, Trial]:
    """X14: Survival, unshifted. A failure is death."""
    trial = roll_test(target, "Fight for Life", dice)
    return replace(sheet, dead=not trial.passed), trial


class Recovery(Struct, frozen=True):
    sheet: Sheet
    night: Night
    fight: Trial | None
    natural: Trial | None


def recover(sheet: Sheet, night: Night, targets: tuple[int, int], dice: Dice) -> Recovery:
    """X15: a fight that is won is followed at once by Natural Recovery. Rolls all that is owed."""
    fight = natural = None
    if must_fight(sheet, night):
        sheet, fight = fight_for_life(sheet, targets[0], dice)
        night = replace(night, fought=True)
    if may_recover(sheet, night):
        night, natural = natural_recovery(night, targets[1], dice)
    return Recovery(sheet, night, fight, natural)


def dawn(sheet: Sheet, night: Night, favourite: int = RAGE) -> Sheet:
    """X16: one Hit back at most, which wakes anyone it leaves with no 0. Attempts start again."""
    if not sheet.dead and (is_cared_for(night) or night.natural):
        sheet = regain_hits(sheet, 1, favourite)
    return replace(sheet, attempts=0, tried_unconscious=False, woke_today=False)
