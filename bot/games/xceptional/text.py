"""How Xceptional's values, rolls and next steps are written."""

from math import prod

from bot.engine.text.formatting import capitalised, number, percent, pips, signed
from bot.games.xceptional.rules import night
from bot.games.xceptional.rules.ladder import LOWEST_TARGET, Trial, chance, reading
from bot.games.xceptional.rules.sheet import SCORES, Night, Sheet

LOWER_IS_BETTER = "Rolls pass at or under the Target: lower is better."
NOBODY_WAITS = "Nobody is waiting for a medic. The card shows what is left."
ATTEMPTS = {
    "first": "First attempt today",
    "second": "Second attempt today, one rank lower",
    "unconscious": "The day's one attempt on the unconscious, one rank lower",
}


def values(sheet: Sheet) -> dict[str, str]:
    return {name: f"{sheet.scores[i]}/{sheet.full[i]}" for i, name in enumerate(SCORES)}


def status(sheet: Sheet) -> str:
    return " · ".join(
        f"{name} {now}/{full} {pips(now, full)}"
        for name, now, full in zip(SCORES, sheet.scores, sheet.full, strict=True)
    )


def change(before: Sheet, after: Sheet) -> str:
    """The scores that are damaged, or have changed."""
    parts = []
    for name, was, now, full in zip(SCORES, before.scores, after.scores, after.full, strict=True):
        if was != now:
            parts.append(f"{name} {was} → {now}/{full}")
        elif now < full:
            parts.append(f"{name} {now}/{full}")
    return " · ".join(parts) or "has no Hits"


def odds(target: int) -> str:
    return f"Target {number(target)}, {percent(chance(target))}"


def chance_of(name: str, target: int) -> str:
    return f"{name}: {percent(chance(target))} to pass"


def medics_tests(sheet: Sheet, progress: Night) -> str:
    """What a medic could still try tonight."""
    tests = []
    if night.can_have_last_attempt(sheet, progress):
        tests.append("Healing")
    if night.can_be_guided(sheet, progress):
        tests.append("Guided Recovery")
    return " and ".join(tests)


def next_step(sheet: Sheet, progress: Night, has_medic: bool) -> str:
    owed = night.must_fight(sheet, progress)
    if owed or night.may_recover(sheet, progress):
        step = "must Fight for Life" if owed else "can roll Natural Recovery"
        if has_medic and (tests := medics_tests(sheet, progress)):
            return f"Needs a medic for {tests}, or else {step}"
        return capitalised(step)
    if not sheet.hits:
        return ""
    if progress.guided or progress.natural:
        return "One Hit comes back at dawn."
    return "No Hit comes back tonight. A power still works."


def titled(recovery: night.Recovery) -> dict[str, Trial]:
    """The tests that were rolled, by name."""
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
    """For a card of its own, where there is room to say how a test works."""
    how = "only a 6 passes" if trial.target == LOWEST_TARGET else "lower is better"
    if shift:
        how = f"shift {signed(shift)}; {how}"
    return f"🎲 {_product(trial)} against Target {number(trial.target)} ({how}): {verdict(trial)}"


def in_story(title: str, trial: Trial) -> str:
    if trial.target == LOWEST_TARGET:
        return f"{title} {trial.faces[0]} at Target −1, which needs a 6, {verdict(trial)}"
    total = prod(map(reading, trial.faces))
    return f"{title} {total} against Target {number(trial.target)}, {verdict(trial)}"


def working(title: str, trial: Trial, shift: int = 0) -> list[str]:
    shifted = f", shift {signed(shift)}" if shift else ""
    return [
        f"{title}{shifted}: {verdict(trial)}",
        f"🎲 {_product(trial)} · {odds(trial.target)} to pass",
    ]
