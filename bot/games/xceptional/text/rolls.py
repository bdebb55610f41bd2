"""How a test's target, dice and result are written."""

from collections.abc import Sequence
from math import prod

from bot.engine.text.formatting import number, percent, signed
from bot.games.xceptional.rules import night
from bot.games.xceptional.rules.ladder import LOWEST_TARGET, Trial, chance, reading

LOWER_IS_BETTER = "Rolls pass at or under the Target: lower is better."
ATTEMPTS = {
    "first": "First attempt today",
    "second": "Second attempt today, one rank lower",
    "unconscious": "The day's one attempt on the unconscious, one rank lower",
}


def odds(target: int) -> str:
    return f"Target {number(target)}, {percent(chance(target))}"


def planned(test: str, medic: str, targets: Sequence[int]) -> str:
    """Word a roll to come. A second target applies if Healing wakes the patient first."""
    shown = ", or ".join(map(number, targets))
    if len(targets) > 1:
        shown += " if woken"
    return f"{test} by {medic} (Target {shown})"


def chance_of(name: str, target: int) -> str:
    return f"{name}: {percent(chance(target))} to pass"


def titled(recovery: night.Recovery) -> dict[str, Trial]:
    """Return the tests that were rolled, by name."""
    trials = {"Fight for Life": recovery.fight, "Natural Recovery": recovery.natural}
    return {title: trial for title, trial in trials.items() if trial}


def _product(trial: Trial) -> str:
    if trial.target == LOWEST_TARGET:
        return str(trial.faces[0])
    read = [reading(face) for face in trial.faces]
    faces = " × ".join("0 (a 6)" if value == 0 else str(value) for value in read)
    return f"{faces} = {prod(read)}"


def verdict(trial: Trial) -> str:
    return "passed" if trial.passed else "failed"


def rolled(trial: Trial, shift: int = 0) -> str:
    """Word a test for a card of its own, where there is room to say how it works."""
    how = "only a 6 passes" if trial.target == LOWEST_TARGET else "lower is better"
    if shift:
        how = f"shift {signed(shift)}; {how}"
    return f"🎲 {_product(trial)} against Target {number(trial.target)} ({how}): {verdict(trial)}"


def in_story(title: str, trial: Trial) -> str:
    """Word a test briefly, for the rest card."""
    if trial.target == LOWEST_TARGET:
        return f"{title} {trial.faces[0]} at Target −1, which needs a 6, {verdict(trial)}"
    total = prod(map(reading, trial.faces))
    return f"{title} {total} against Target {number(trial.target)}, {verdict(trial)}"


def working(title: str, trial: Trial, shift: int = 0) -> list[str]:
    """Word a test in full, for the log."""
    shifted = f", shift {signed(shift)}" if shift else ""
    return [
        f"{title}{shifted}: {verdict(trial)}",
        f"🎲 {_product(trial)} · {odds(trial.target)} to pass",
    ]
