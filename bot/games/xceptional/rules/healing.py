"""Hits, and healing them by day."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice
from bot.games.xceptional.rules.ladder import Trial, roll_test, target
from bot.games.xceptional.rules.sheet import PRECOGNITION, RAGE, Sheet


def with_score(sheet: Sheet, score: int, value: int) -> Sheet:
    return replace(sheet, scores=(*sheet.scores[:score], value, *sheet.scores[score + 1 :]))


def take_hits(sheet: Sheet, score: int, hits: int) -> Sheet:
    """X4: a Hit lowers one score by 1, as far as 0, where the character is unconscious."""
    return with_score(sheet, score, max(0, sheet.scores[score] - hits))


def lowest_damaged_score(sheet: Sheet, favourite: int) -> int:
    """Return the score that X5 raises. A tie goes to the favourite, then in the sheet's order."""
    damaged = [score for score, full in enumerate(sheet.full) if sheet.scores[score] < full]
    return min(damaged, key=lambda score: (sheet.scores[score], score != favourite))


def regain_hits(sheet: Sheet, hits: int, favourite: int = RAGE) -> Sheet:
    """X5: each Hit removed gives 1 back to the lowest of the damaged scores."""
    for _ in range(min(hits, sheet.hits)):
        score = lowest_damaged_score(sheet, favourite)
        sheet = with_score(sheet, score, sheet.scores[score] + 1)
    return sheet


def conscious_attempts(patient: Sheet) -> tuple[int, ...]:
    """X6: two attempts a day, the second shifted down. Return the shift of each that is left."""
    return (0, -1)[patient.attempts :]


def unconscious_attempts(patient: Sheet) -> tuple[int, ...]:
    """X7: one attempt a day, shifted down."""
    return () if patient.tried_unconscious else (-1,)


def wake(patient: Sheet) -> Sheet:
    """X8: Healing that lifts every score off 0 wakes them, and is their last that day."""
    return replace(patient, woke_today=patient.conscious)


def _shifts_left(patient: Sheet) -> tuple[int, ...]:
    if patient.woke_today:
        return ()
    return unconscious_attempts(patient) if patient.unconscious else conscious_attempts(patient)


def attempts_left(patient: Sheet) -> int:
    return len(_shifts_left(patient))


def can_be_healed(patient: Sheet) -> bool:
    """Return whether they are alive and hurt, with an attempt left today."""
    return not patient.dead and patient.hits > 0 and attempts_left(patient) > 0


def healing_target(healer: Sheet, patient: Sheet, shift: int = 0) -> int:
    """Return the healer's target for the patient's next attempt."""
    own_shift = next(iter(_shifts_left(patient)), 0)
    return target(healer.scores[PRECOGNITION], healer.healing, shift + own_shift)


class HealingResult(Struct, frozen=True):
    sheet: Sheet
    trial: Trial
    which: Literal["first", "second", "unconscious"]
    rules: tuple[str, ...]


def heal(healer: Sheet, patient: Sheet, shift: int, favourite: int, dice: Dice) -> HealingResult:
    """Roll the patient's next Healing attempt, and count it."""
    trial = roll_test(healing_target(healer, patient, shift), "Healing", dice)
    after = regain_hits(patient, trial.passed, favourite)
    if patient.unconscious:
        after = wake(replace(after, tried_unconscious=True))
        rules = ("X5", "X7", "X8") if after.conscious else ("X5", "X7")
        return HealingResult(after, trial, "unconscious", rules)
    after = replace(after, attempts=patient.attempts + 1)
    return HealingResult(after, trial, "second" if patient.attempts else "first", ("X5", "X6"))
