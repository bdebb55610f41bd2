"""How a character's scores are written."""

from bot.engine.text.formatting import pips
from bot.games.xceptional.rules.sheet import SCORES, Sheet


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
