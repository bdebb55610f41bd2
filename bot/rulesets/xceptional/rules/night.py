"""Recovery overnight. `slept` is a sheet as it stood before sleep, which sets every target."""

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice
from bot.rulesets.xceptional.rules.healing import attempts_left, regain_hits
from bot.rulesets.xceptional.rules.ladder import Trial, roll_test, target
from bot.rulesets.xceptional.rules.sheet import PRECOGNITION, RAGE, Night, Sheet


def can_be_guided(patient: Sheet, night: Night) -> bool:
    """X10, whatever the day's attempts (X9). Rolling anything else gives it up."""
    return not patient.dead and patient.hits > 0 and night == Night()


def can_have_last_attempt(patient: Sheet, night: Night) -> bool:
    """X7: the day's unused attempt on the unconscious, which may yet spare them the fight."""
    return must_fight(patient, night) and attempts_left(patient) > 0


def guided_target(medic: Sheet, patient: Sheet, shift: int = 0) -> int:
    """X11."""
    return target(medic.scores[PRECOGNITION], medic.healing, shift - patient.unconscious)


def guided_recovery(target: int, dice: Dice) -> tuple[Night, Trial]:
    """X10."""
    trial = roll_test(target, "Guided Recovery", dice)
    return Night(guided=trial.passed), trial


def must_fight(sheet: Sheet, night: Night) -> bool:
    """X12 and X14."""
    return sheet.unconscious and not night.guided and not night.fought


def may_recover(sheet: Sheet, night: Night) -> bool:
    """X12 and X13."""
    return not sheet.dead and sheet.hits > 0 and not night.guided and night.natural is None


def survival_targets(slept: Sheet, survival_score: str) -> tuple[int, int]:
    """Fight for Life is unshifted (X14), and Natural Recovery is shifted down (X13)."""
    now = slept.scores[RAGE]
    rage = {"current": now, "at-least-1": max(1, now), "full": slept.full[RAGE]}[survival_score]
    return target(rage, slept.survival), target(rage, slept.survival, -1)


class Recovery(Struct, frozen=True):
    sheet: Sheet
    night: Night
    fight: Trial | None
    natural: Trial | None


def recover(sheet: Sheet, night: Night, targets: tuple[int, int], dice: Dice) -> Recovery:
    """Whatever is owed: Fight for Life (X14), and at once (X15) Natural Recovery (X13)."""
    fight = natural = None
    if must_fight(sheet, night):
        fight = roll_test(targets[0], "Fight for Life", dice)
        sheet, night = replace(sheet, dead=not fight.passed), replace(night, fought=True)
    if may_recover(sheet, night):
        natural = roll_test(targets[1], "Natural Recovery", dice)
        night = replace(night, natural=natural.passed)
    return Recovery(sheet, night, fight, natural)


def dawn(sheet: Sheet, night: Night, favourite: int = RAGE) -> Sheet:
    """X12, X13 and X16: one Hit back at most, and a new day's attempts."""
    if not sheet.dead and (night.guided or night.natural):
        sheet = regain_hits(sheet, 1, favourite)
    return replace(sheet, attempts=0, tried_unconscious=False, woke_today=False)
