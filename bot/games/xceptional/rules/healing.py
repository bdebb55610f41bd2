"""Taking Hits, and the Healing test that gives them back by day."""

from msgspec.structs import replace

from bot.engine.dice.rolls import Dice
from bot.games.xceptional.rules.ladder import Trial, roll_test, target
from bot.games.xceptional.rules.sheet import PRECOGNITION, RAGE, Sheet


def with_score(sheet: Sheet, score: int, value: int) -> Sheet:
    return replace(sheet, scores=(*sheet.scores[:score], value, *sheet.scores[score + 1 :]))


def take_hits(sheet: Sheet, score: int, hits: int) -> Sheet:
    """X4: lower one score by 1 for each Hit, stopping at 0."""
    return with_score(sheet, score, max(0, sheet.scores[score] - hits))


def regain_hits(sheet: Sheet, hits: int, favourite: int = RAGE) -> Sheet:
    """X5: each Hit removed gives 1 back to the lowest of the damaged scores.

    A tie goes to the `favourite` score, and then to the first on the sheet.
    """
    for _ in range(min(hits, sheet.hits)):
        damaged = [score for score, full in enumerate(sheet.full) if sheet.scores[score] < full]
        lowest = min(damaged, key=lambda score: (sheet.scores[score], score != favourite))
        sheet = with_score(sheet, lowest, sheet.scores[lowest] + 1)
    return sheet


def _attempt_shifts(patient: Sheet) -> tuple[int, ...]:
    """X6 to X8: return the rank shift of each Healing attempt that the patient has left today."""
    if patient.woke_today:  # X8: Healing that wakes a patient is their last that day
        return ()
    if patient.unconscious:  # X7: one attempt a day, shifted down
        return () if patient.tried_unconscious else (-1,)
    return (0, -1)[patient.attempts :]  # X6: two attempts a day, the second shifted down


def attempts_left(patient: Sheet) -> int:
    return len(_attempt_shifts(patient))


def can_be_healed(patient: Sheet) -> bool:
    """Return whether the patient is alive and hurt, with a Healing attempt left today."""
    return not patient.dead and patient.hits > 0 and attempts_left(patient) > 0


def healing_target(healer: Sheet, patient: Sheet, shift: int = 0) -> int:
    """Return the healer's target for the patient's next attempt."""
    attempt_shift = next(iter(_attempt_shifts(patient)), 0)
    return target(healer.scores[PRECOGNITION], healer.healing, shift + attempt_shift)


def heal(
    healer: Sheet, patient: Sheet, shift: int, favourite: int, dice: Dice
) -> tuple[Sheet, Trial]:
    """X5 to X8: roll the patient's next Healing attempt. Return their new sheet, and the roll."""
    trial = roll_test(healing_target(healer, patient, shift), "Healing", dice)
    after = regain_hits(patient, trial.passed, favourite)
    if patient.unconscious:
        return replace(after, tried_unconscious=True, woke_today=after.conscious), trial
    return replace(after, attempts=patient.attempts + 1), trial
