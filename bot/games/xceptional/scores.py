"""Xceptional's sheets: the form, the GM's corrections, and how they are shown."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine import parsing
from bot.engine.cards import Field
from bot.engine.dice.rolls import Dice
from bot.engine.formatting import bar, count, pips
from bot.engine.refusal import Refusal
from bot.engine.sheets import Gauge, Sheets
from bot.engine.state import Condition
from bot.games.xceptional.rules import SCORES, TOP, CharacterX, Sheet, new_sheet, with_score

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
    """Return a typed score or skill rank, where 0 is unskilled. Refuse one out of range."""
    if field.required:
        return parsing.read_number(field.label, text, 1, TOP)
    unskilled = parsing.folded(text) in ("", "unskilled", "none", "-")
    return 0 if unskilled else parsing.read_number(field.label, text, 0, TOP)


def _with_full_score(sheet: Sheet, score: int, full: int, now: int) -> Sheet:
    """Return the sheet with both the full and the current value of `SCORES[score]` set."""
    sheet = replace(sheet, full=(*sheet.full[:score], full, *sheet.full[score + 1 :]))
    return with_score(sheet, score, now)


class XceptionalSheets(Sheets[Sheet]):
    """Xceptional's sheets. `Sheets` has the contract of each method."""

    has_hp = False
    form = FORM

    def read_form(self, answers: Sequence[str]) -> Sheet:
        return new_sheet(*parsing.read_form_answers(_read_field, FORM, answers))

    def form_values(self, sheet: Sheet) -> list[str]:
        return [str(value or "unskilled") for value in (*sheet.full, sheet.healing, sheet.survival)]

    def revise(self, old: Sheet, new: Sheet, by_gm: bool) -> Sheet:
        """Return `old` edited to `new`, keeping its Hits and which scores are at 0, or refuse."""
        sheet = replace(old, healing=new.healing, survival=new.survival)
        for score, name in enumerate(SCORES):
            full, hits = new.full[score], old.full[score] - old.scores[score]
            now = old.scores[score] and max(1, full - hits)
            if full - now > hits:
                raise Refusal(
                    f"{name} is at 0, so raising it would either add Hits or bring it off 0. "
                    "Heal first, or a GM can /adjust it."
                )
            if full - now < hits and not by_gm:
                raise Refusal(
                    f"{name}: {full} is too low to keep the {count(hits, 'Hit')} taken. "
                    "Heal first, or ask a GM to /adjust it."
                )
            sheet = _with_full_score(sheet, score, full, now)
        return sheet

    def adjustable(self) -> dict[str, str]:
        return ADJUSTABLE

    def adjust(self, character: CharacterX, field: str, text: str, dice: Dice) -> Sheet:
        sheet, name = character.sheet, field.removeprefix("max_").title()
        if name in SCORES:
            score = SCORES.index(name)
            now, full = sheet.scores[score], sheet.full[score]
            if field.startswith("max_"):  # the current score is only capped
                full = parsing.read_change(f"Full {name}", text, full, 1, TOP)
                return _with_full_score(sheet, score, full, min(now, full))
            return with_score(sheet, score, parsing.read_change(name, text, now, 0, full))
        if field == "state":
            state = parsing.read_choice("a state", text, {"dead": "dead", "alive": "alive"})
            return replace(sheet, dead=state == "dead")
        if field in ("tried_unconscious", "woke_today"):
            return replace(sheet, **{field: parsing.read_yes_or_no(text)})
        top = 2 if field == "attempts" else TOP
        value = parsing.read_change(name, text, getattr(sheet, field), 0, top)
        return replace(sheet, **{field: value})

    def gauges(self, sheet: Sheet) -> dict[str, Gauge]:
        return {name: Gauge(sheet.scores[i], sheet.full[i]) for i, name in enumerate(SCORES)}

    def with_gauge(self, sheet: Sheet, label: str, value: int, dice: Dice) -> Sheet:
        return with_score(sheet, SCORES.index(label), value)

    def faults(self) -> list[str]:
        sheets = [c.sheet for c in self.campaign.characters.values()]
        sheets += [member.before for member in self.campaign.resting.values()]
        if any(now > full for s in sheets for now, full in zip(s.scores, s.full, strict=True)):
            return ["a score is above its full value"]
        return []

    def condition(self, sheet: Sheet) -> Condition:
        return sheet.condition

    def hit_points(self, sheet: Sheet) -> int:
        return sum(sheet.scores)

    def values(self, sheet: Sheet) -> dict[str, str]:
        return {name: f"{sheet.scores[i]}/{sheet.full[i]}" for i, name in enumerate(SCORES)}

    def summary(self, sheet: Sheet) -> str:
        return " · ".join(
            f"{name} {now}/{full} {pips(now, full)}"
            for name, now, full in zip(SCORES, sheet.scores, sheet.full, strict=True)
        )

    def describe_change(self, before: Sheet, after: Sheet, resting: bool) -> str:
        parts = []
        for score, name in enumerate(SCORES):
            was, now, full = before.scores[score], after.scores[score], after.full[score]
            if was != now:
                parts.append(f"{name} {was} → {now}/{full}")
            elif now < full:
                parts.append(f"{name} {now}/{full}")
        return " · ".join(parts) or "has no Hits"

    def bar(self, sheet: Sheet) -> str:
        return bar(0 if sheet.dead else sum(sheet.scores), sum(sheet.full))

    def details(self, sheet: Sheet) -> dict[str, str]:
        today = [f"{sheet.attempts}/2"]
        if sheet.tried_unconscious:
            today.append("one while unconscious")
        if sheet.woke_today:
            today.append("woken by Healing")
        healing, survival = self.form_values(sheet)[len(SCORES) :]
        return {"Healing": healing, "Survival": survival, "Attempts today": ", ".join(today)}
