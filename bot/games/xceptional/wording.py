"""How scores, tests and a patient's next step are written."""

from collections.abc import Sequence
from math import prod

from bot.engine.formatting import capitalised, every, listed, number, percent, pips, signed
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.ladder import LOWEST_TARGET, Trial, chance, reading
from bot.games.xceptional.rules.sheet import SCORES, Night, Sheet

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


def nothing_due(treatable: Sequence[str]) -> str:
    """Say that no test is due from a medic, and name those who could still have Healing."""
    if treatable:
        return f"Only Healing by hand is left, for {listed(treatable)}. Use Treat one…, or /heal."
    return "Nobody is waiting for a medic. The card shows what is left."


def _own_step(sheet: Sheet, progress: Night) -> str | None:
    if night.must_fight(sheet, progress):
        return "must Fight for Life"
    return "can roll Natural Recovery" if night.may_recover(sheet, progress) else None


def next_step(sheet: Sheet, progress: Night, has_medic: bool) -> str:
    """Word what is left for a patient tonight, or else what dawn will bring."""
    if not sheet.hits:
        return ""
    step, due = _own_step(sheet, progress), night.due_tests(sheet, progress)
    if step and due and has_medic:
        return f"Needs a medic for {every(due)}, or else {step}"
    can_heal = has_medic and healing.can_be_healed(sheet)
    if step:
        return capitalised(f"{step}, and a medic can still try Healing" if can_heal else step)
    returns = progress.guided or progress.natural
    dawn = "One Hit comes back at dawn." if returns else "No Hit comes back tonight."
    if can_heal:
        return f"{dawn} A medic can still try Healing."
    return dawn if returns else f"{dawn} A power still works."


def values(sheet: Sheet) -> dict[str, str]:
    return {name: f"{sheet.scores[i]}/{sheet.full[i]}" for i, name in enumerate(SCORES)}


def status(sheet: Sheet) -> str:
    return " · ".join(
        f"{name} {now}/{full} {pips(now, full)}"
        for name, now, full in zip(SCORES, sheet.scores, sheet.full, strict=True)
    )


def change(before: Sheet, after: Sheet) -> str:
    """Word the scores that are damaged, or have changed."""
    parts = []
    for name, was, now, full in zip(SCORES, before.scores, after.scores, after.full, strict=True):
        if was != now:
            parts.append(f"{name} {was} → {now}/{full}")
        elif now < full:
            parts.append(f"{name} {now}/{full}")
    return " · ".join(parts) or "has no Hits"
