"""Showing and correcting the counts that Healing Revisited adds to a sheet."""

from typing import ClassVar

from msgspec.structs import replace

from bot.engine.dice.rolls import Dice
from bot.engine.state import HOUR, MAX_AMOUNT, AnyCampaign, AnyCharacter
from bot.engine.text.formatting import capitalised
from bot.engine.text.parsing import read_change, read_yes
from bot.games.dnd5e.rules import sheet as base
from bot.games.dnd5e.sheets.sheets import Sheets5e
from bot.games.dnd5e.text.times import span
from bot.rulesets.revisited.rules import daily_limit
from bot.rulesets.revisited.rules.sheet import Sheet
from bot.rulesets.revisited.settings import house_rules

_FIELDS = {
    "short_rests": "short rests had today",
    "long_rested": "had today's long rest, yes or no",
    "awake": "hours without rest, for exhaustion",
    "since_long_rest": "hours without a long rest, for exhaustion",
}


class RevisitedSheets(Sheets5e):
    adjustable: ClassVar = {**Sheets5e.adjustable, **_FIELDS}

    def adjust(
        self, campaign: AnyCampaign, character: AnyCharacter, field: str, text: str, dice: Dice
    ) -> base.Sheet:
        if field not in _FIELDS:
            return super().adjust(campaign, character, field, text, dice)
        sheet: Sheet = character.sheet
        label, today = capitalised(_FIELDS[field]), daily_limit.on_day(sheet, campaign.clock)
        if field == "short_rests":
            rests = read_change(label, text, today.short_rests, 0, daily_limit.RESTS_A_DAY)
            return replace(today, short_rests=rests, short_rests_beyond=0)
        if field == "long_rested":
            return replace(today, long_rested=read_yes(text), long_rests_beyond=0)
        hours = read_change(label, text, getattr(sheet, field) // HOUR, 0, MAX_AMOUNT)
        return replace(sheet, **{field: hours * HOUR})

    def small_print(self, campaign: AnyCampaign, sheet: base.Sheet) -> dict[str, str]:
        assert isinstance(sheet, Sheet)
        found = super().small_print(campaign, sheet)
        today = daily_limit.on_day(sheet, campaign.clock)
        short = today.short_rests + today.short_rests_beyond
        long = today.long_rested + today.long_rests_beyond
        found["Rests today:"] = f"{short} short, {long} long"
        if house_rules(campaign.settings).exhaustion_clock:
            found["Towards exhaustion:"] = (
                f"{span(sheet.awake)} with no rest, {span(sheet.since_long_rest)} with no long rest"
            )
        return found
