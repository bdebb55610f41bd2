"""How Xceptional's values and rolls are written."""

from math import prod

from bot.engine.text.formatting import changes, number, percent, pips, signed
from bot.rulesets.xceptional.ladder import Trial, chance, reading
from bot.rulesets.xceptional.sheet import SCORES, Sheet


def values(sheet: Sheet) -> dict[str, str]:
    return {name: f"{sheet.scores[i]}/{sheet.full[i]}" for i, name in enumerate(SCORES)}


def status(sheet: Sheet) -> str:
    return " · ".join(
        f"{name} {now}/{full} {pips(now, full)}"
        for name, now, full in zip(SCORES, sheet.scores, sheet.full, strict=True)
    )


def difference(before: Sheet, after: Sheet) -> list[str]:
    return changes(values(before), values(after))


def odds(target: int) -> str:
    return f"Target {number(target)}, {percent(chance(target))}"


def trial(title: str, result: Trial, shift: int = 0) -> list[str]:
    read = [reading(face) for face in result.faces]
    faces = " × ".join("0 (a 6)" if value == 0 else str(value) for value in read)
    total = f" = {prod(read)}" if len(read) > 1 else ""
    shifted = f", shift {signed(shift)}" if shift else ""
    return [
        f"{title}{shifted}: {'passed' if result.passed else 'failed'}",
        f"🎲 {faces}{total} · {odds(result.target)} to pass",
    ]
