"""The character form, and the GM's corrections."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.refusal import Refusal
from bot.engine.text.cards import Field
from bot.engine.text.formatting import count
from bot.engine.text.parsing import (
    folded,
    read_all,
    read_change,
    read_choice,
    read_number,
    read_yes,
)
from bot.rulesets.xceptional.healing import with_score
from bot.rulesets.xceptional.sheet import SCORES, TOP, Sheet

FORM = (
    *(Field(score, "Full value, 1 to 4") for score in SCORES),
    Field("Healing", "Rank 1 to 4, or blank for unskilled", required=False),
    Field("Survival", "Rank 1 to 4, or blank for unskilled", required=False),
)
ADJUSTABLE = {
    **{score.lower(): f"current {score}" for score in SCORES},
    **{f"max_{score.lower()}": f"full {score}" for score in SCORES},
    "healing": "Healing rank",
    "survival": "Survival rank",
    "attempts": "Healing attempts had today while conscious",
    "tried_unconscious": "had today's attempt while unconscious, yes or no",
    "woke_today": "woken by Healing today, yes or no",
    "state": "dead or alive",
}


def _read_field(field: Field, text: str) -> int:
    if field.required:
        return read_number(field.label, text, 1, TOP)
    unskilled = folded(text) in ("", "unskilled", "none", "-")
    return 0 if unskilled else read_number(field.label, text, 0, TOP)


def read_form(answers: Sequence[str]) -> Sheet:
    rage, precognition, grace, healing, survival = read_all(_read_field, FORM, answers)
    return Sheet((rage, precognition, grace), (rage, precognition, grace), healing, survival)


def form_values(sheet: Sheet) -> list[str]:
    return [str(value or "unskilled") for value in (*sheet.full, sheet.healing, sheet.survival)]


def _with_full(sheet: Sheet, score: int, full: int) -> Sheet:
    """Keeps the Hits taken, and neither wakes anyone nor knocks them out."""
    now, hits = sheet.scores[score], sheet.full[score] - sheet.scores[score]
    sheet = replace(sheet, full=(*sheet.full[:score], full, *sheet.full[score + 1 :]))
    return with_score(sheet, score, now and max(1, full - hits))


def revise(old: Sheet, new: Sheet, by_gm: bool) -> Sheet:
    sheet = replace(old, healing=new.healing, survival=new.survival)
    for score, name in enumerate(SCORES):
        sheet = _with_full(sheet, score, new.full[score])
        hits = old.full[score] - old.scores[score]
        if sheet.full[score] - sheet.scores[score] < hits and not by_gm:
            raise Refusal(
                f"{name}: {new.full[score]} is too low to keep the {count(hits, 'Hit')} taken. "
                "Heal first, or ask a GM to /adjust it."
            )
    return sheet


def adjust(sheet: Sheet, field: str, text: str) -> Sheet:
    name = field.removeprefix("max_").title()
    if name in SCORES:
        score = SCORES.index(name)
        if field.startswith("max_"):
            full = read_change(f"Full {name}", text, sheet.full[score], 1, TOP)
            return _with_full(sheet, score, full)
        now = read_change(name, text, sheet.scores[score], 0, sheet.full[score])
        return with_score(sheet, score, now)
    if field == "state":
        state = read_choice("a state", text, {"dead": "dead", "alive": "alive"})
        return replace(sheet, dead=state == "dead")
    if field in ("tried_unconscious", "woke_today"):
        return replace(sheet, **{field: read_yes(text)})
    top = 2 if field == "attempts" else TOP
    return replace(sheet, **{field: read_change(name, text, getattr(sheet, field), 0, top)})
