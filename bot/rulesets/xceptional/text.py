"""How Xceptional's values and rolls are written."""

from math import prod

from bot.engine.text.formatting import number, percent, pips, signed
from bot.rulesets.xceptional.rules.ladder import LOWEST_TARGET, Trial, chance, reading
from bot.rulesets.xceptional.rules.sheet import SCORES, Sheet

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
    return " · ".join(parts) or "no Hits"


def odds(target: int) -> str:
    return f"Target {number(target)}, {percent(chance(target))}"


def _product(trial: Trial) -> str:
    read = [reading(face) for face in trial.faces]
    faces = " × ".join("0 (a 6)" if value == 0 else str(value) for value in read)
    return f"{faces} = {prod(read)}" if len(read) > 1 else faces


def verdict(trial: Trial) -> str:
    return "passed" if trial.passed else "failed"


def rolled(trial: Trial, shift: int = 0) -> str:
    """For a card of its own, where there is room to say how a test works."""
    how = "only a 6 passes" if trial.target == LOWEST_TARGET else "lower is better"
    if shift:
        how = f"shift {signed(shift)}; {how}"
    return f"🎲 {_product(trial)} against Target {number(trial.target)} ({how}): {verdict(trial)}"


def in_story(title: str, trial: Trial) -> str:
    total = prod(map(reading, trial.faces))
    return f"{title} {total} against Target {number(trial.target)}, {verdict(trial)}"


def working(title: str, trial: Trial, shift: int = 0) -> list[str]:
    shifted = f", shift {signed(shift)}" if shift else ""
    return [
        f"{title}{shifted}: {verdict(trial)}",
        f"🎲 {_product(trial)} · {odds(trial.target)} to pass",
    ]
