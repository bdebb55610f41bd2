"""The text of skill tests, and of what a patient can still do in a night."""

from math import prod

from bot.engine.formatting import capitalised, join_and, number, percent, signed
from bot.games.xceptional import rules
from bot.games.xceptional.rules import LOWEST_TARGET, Night, Sheet, Trial, chance, face_value

LOWER_IS_BETTER = "Dice multiply, a 6 counts as 0, and lower is better."


def attempt_title(patient: Sheet) -> str:
    """Return the title of the patient's next Healing attempt."""
    if patient.unconscious:
        return "The day's one attempt on the unconscious, one rank lower"
    return "Second attempt today, one rank lower" if patient.attempts else "First attempt today"


def trials_by_title(recovery: rules.Recovery) -> dict[str, Trial]:
    """Return the Fight for Life and Natural Recovery that were rolled, by their titles."""
    trials = {"Fight for Life": recovery.fight, "Natural Recovery": recovery.natural}
    return {title: trial for title, trial in trials.items() if trial}


def _format_product(trial: Trial) -> str:
    if trial.target == LOWEST_TARGET:
        return str(trial.faces[0])
    read = [face_value(face) for face in trial.faces]
    faces = " × ".join("0 (a 6)" if value == 0 else str(value) for value in read)
    return f"{faces} = {prod(read)}"


def format_test(trial: Trial, shift: int = 0) -> str:
    """Return a test's dice, target and result, with how to read them, for a card of one test."""
    how = "only a 6 passes" if trial.target == LOWEST_TARGET else "lower is better"
    if shift:
        how = f"shift {signed(shift)}; {how}"
    dice = _format_product(trial)
    return f"🎲 {dice} against Target {number(trial.target)} ({how}): {trial.verdict}"


def format_brief_test(title: str, trial: Trial) -> str:
    """Return a test's dice, target and result in a phrase, for a card that has several tests."""
    faces, total = "×".join(map(str, trial.faces)), prod(map(face_value, trial.faces))
    if trial.target == LOWEST_TARGET:
        return f"{title} {faces} at Target −1, which needs a 6, {trial.verdict}"
    return f"{title} {faces} = {total} against Target {trial.target}, {trial.verdict}"


def format_story_test(title: str, trial: Trial, passed: str = "✓") -> str:
    """Return a test in few words for the rest's story. `passed` is the text for a pass."""
    return f"{title} {'×'.join(map(str, trial.faces))} {passed if trial.passed else '✗'}"


def format_log_lines(title: str, trial: Trial, shift: int = 0) -> list[str]:
    """Return a test in full for the log, with its shift and its chance."""
    shifted = f", shift {signed(shift)}" if shift else ""
    odds = f"Target {number(trial.target)}, {percent(chance(trial.target))} to pass"
    return [f"{title}{shifted}: {trial.verdict}", f"🎲 {_format_product(trial)} · {odds}"]


def describe_dawn(sheet: Sheet, progress: Night) -> str:
    """Return what dawn will bring a patient with nothing to roll, or "" if unhurt or dead."""
    if sheet.dead or not sheet.hits:
        return ""
    if progress.guided or progress.natural:
        return "one Hit comes back at dawn"
    if rules.open_tests(sheet, progress):
        return "no Hit comes back at dawn"
    return "only a power can help tonight"


def describe_next_step(sheet: Sheet, progress: Night, has_medic: bool) -> str:
    """Return what is left for a patient tonight, for the card of a single roll."""
    if rules.must_fight(sheet, progress):
        step = "Must Fight for Life"
    elif rules.may_recover(sheet, progress):
        step = "Can roll Natural Recovery"
    else:
        step = capitalised(describe_dawn(sheet, progress))
    if has_medic and (left := rules.open_tests(sheet, progress)):
        return f"{step}. A medic can still try {join_and(left)}."
    return step and f"{step}."
