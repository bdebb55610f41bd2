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
    """X9: return whether the patient is alive and hurt, and has had no overnight test yet."""
    return not patient.dead and patient.hits > 0 and night == Night()


def due_tests(patient: Sheet, night: Night) -> list[MedicTest]:
    """Return the tests that Finish would have a medic make on the patient."""
    # Finish gives Healing only to the unconscious, and only before their Fight for Life.
    healing_is_due = patient.unconscious and not night.fought
    return [t for t in open_tests(patient, night) if t is MedicTest.GUIDED or healing_is_due]


def open_tests(patient: Sheet, night: Night) -> list[MedicTest]:
    """Return every test that a medic could still try: the day lasts until the night ends."""
    tests = [MedicTest.HEALING] if can_be_healed(patient) else []
    return [*tests, MedicTest.GUIDED] if can_be_guided(patient, night) else tests


def guided_target(medic: Sheet, patient: Sheet, shift: int = 0) -> int:
    """X11: return the medic's Healing target, shifted down if the patient is unconscious."""
    return target(medic.scores[PRECOGNITION], medic.healing, shift - patient.unconscious)


def guided_recovery(target: int, dice: Dice) -> tuple[Night, Trial]:
    """X10: roll Guided Recovery. Return the patient's new record of the night, and the roll."""
    trial = roll_test(target, "Guided Recovery", dice)
    return Night(guided=trial.passed), trial


def must_fight(sheet: Sheet, night: Night) -> bool:
    """X12, X14: the unconscious Fight for Life once a night, unless Guided Recovery has passed."""
    return sheet.unconscious and not night.guided and not night.fought


def may_recover(sheet: Sheet, night: Night) -> bool:
    """X12, X13: the hurt roll Natural Recovery once a night, unless Guided Recovery has passed."""
    return not sheet.dead and sheet.hits > 0 and not night.guided and night.natural is None


def survival_targets(sheet: Sheet, survival_score: str) -> tuple[int, int]:
    """Return the targets of Fight for Life, unshifted, and Natural Recovery, shifted down."""
    now = sheet.scores[RAGE]
    rage = {"current": now, "at-least-1": max(1, now), "full": sheet.full[RAGE]}[survival_score]
    return target(rage, sheet.survival), target(rage, sheet.survival, -1)


class Recovery(Struct, frozen=True):
    """The sheet and night after `recover`, and whichever of its two tests were rolled."""

    sheet: Sheet
    night: Night
    fight: Trial | None
    natural: Trial | None


def recover(sheet: Sheet, night: Night, targets: tuple[int, int], dice: Dice) -> Recovery:
    """Roll the Fight for Life and Natural Recovery that the character still has to make tonight.

    X14: a failed Fight for Life is death. X15: one that is won is followed at once by Natural
    Recovery. `targets` are from `survival_targets`.
    """
    fight = natural = None
    if must_fight(sheet, night):
        fight = roll_test(targets[0], "Fight for Life", dice)
        sheet, night = replace(sheet, dead=not fight.passed), replace(night, fought=True)
    if may_recover(sheet, night):
        natural = roll_test(targets[1], "Natural Recovery", dice)
        night = replace(night, natural=natural.passed)
    return Recovery(sheet, night, fight, natural)


def apply_dawn(sheet: Sheet, night: Night, favourite: int = RAGE) -> Sheet:
    """X16: give back one Hit if a recovery test passed, and reset the day's Healing attempts."""
    if not sheet.dead and (night.guided or night.natural):
        sheet = regain_hits(sheet, 1, favourite)
    return replace(sheet, attempts=0, tried_unconscious=False, woke_today=False)
