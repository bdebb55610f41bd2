"""Hits, and healing them by day."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice
from bot.rulesets.xceptional.rules.ladder import Trial, roll_test, target
from bot.rulesets.xceptional.rules.sheet import PRECOGNITION, RAGE, Sheet


def with_score(sheet: Sheet, score: int, value: int) -> Sheet:
    return replace(sheet, scores=(*sheet.scores[:score], value, *sheet.scores[score + 1 :]))


def take_hits(sheet: Sheet, score: int, hits: int) -> Sheet:
    """X4."""
    return with_score(sheet, score, max(0, sheet.scores[score] - hits))


def lowest_damaged_score(sheet: Sheet, favourite: int) -> int:
    """X5. A tie goes to the favourite, then in the order of the sheet."""
    damaged = [score for score, full in enumerate(sheet.full) if sheet.scores[score] < full]
    return min(damaged, key=lambda score: (sheet.scores[score], score != favourite))


def regain_hits(sheet: Sheet, hits: int, favourite: int = RAGE) -> Sheet:
    """X5."""
    for _ in range(min(hits, sheet.hits)):
        score = lowest_damaged_score(sheet, favourite)
        sheet = with_score(sheet, score, sheet.scores[score] + 1)
    return sheet


def attempts_left(patient: Sheet) -> int:
    """X6 to X8."""
    if patient.woke_today:
        return 0
    return 1 - patient.tried_unconscious if patient.unconscious else 2 - patient.attempts


def healing_target(healer: Sheet, patient: Sheet, shift: int = 0) -> int:
    """X6 and X7: a second attempt, or one on the unconscious, is shifted down."""
    harder = patient.unconscious or patient.attempts > 0
    return target(healer.scores[PRECOGNITION], healer.healing, shift - harder)


class Attempt(Struct, frozen=True):
    sheet: Sheet
    trial: Trial
    which: Literal["first", "second", "unconscious"]
    rules: tuple[str, ...]


def heal(healer: Sheet, patient: Sheet, shift: int, favourite: int, dice: Dice) -> Attempt:
    """X5 to X8."""
    trial = roll_test(healing_target(healer, patient, shift), "Healing", dice)
    after = regain_hits(patient, trial.passed, favourite)
    if patient.unconscious:
        after = replace(after, tried_unconscious=True, woke_today=after.conscious)
        return Attempt(
            after, trial, "unconscious", ("X5", "X7", "X8") if after.conscious else ("X5", "X7")
        )
    after = replace(after, attempts=patient.attempts + 1)
    return Attempt(after, trial, "second" if patient.attempts else "first", ("X5", "X6"))
