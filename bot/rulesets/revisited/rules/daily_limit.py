"""How many rests restore anything in a day, which runs from 06:00 to 06:00."""

from msgspec.structs import replace

from bot.engine.state import DAY, MAX_AMOUNT
from bot.games.dnd5e.rules.time import DAWN
from bot.rulesets.revisited.rules.house import House
from bot.rulesets.revisited.rules.sheet import Sheet

RESTS_A_DAY = 3


def day(now: int) -> int:
    return (now - DAWN) // DAY + 1


def on_day(sheet: Sheet, now: int) -> Sheet:
    """With the count of rests brought up to this day."""
    if sheet.rest_day == day(now):
        return sheet
    return replace(
        sheet,
        rest_day=max(0, day(now)),
        short_rests=0,
        long_rested=False,
        short_rests_beyond=0,
        long_rests_beyond=0,
    )


def is_reached(sheet: Sheet, now: int, long: bool, house: House) -> bool:
    """R4: only three rests a day restore anything."""
    sheet = on_day(sheet, now)
    if long and not house.long_rest_counts:
        return False
    return sheet.short_rests + (sheet.long_rested and house.long_rest_counts) >= RESTS_A_DAY


def count_short_rest(sheet: Sheet, now: int, restores: bool) -> Sheet:
    sheet = on_day(sheet, now)
    if restores and sheet.short_rests < RESTS_A_DAY:
        return replace(sheet, short_rests=sheet.short_rests + 1)
    return replace(sheet, short_rests_beyond=min(MAX_AMOUNT, sheet.short_rests_beyond + 1))


def count_long_rest(sheet: Sheet, now: int, restores: bool) -> Sheet:
    sheet = on_day(sheet, now)
    if restores and not sheet.long_rested:
        return replace(sheet, long_rested=True)
    return replace(sheet, long_rests_beyond=min(MAX_AMOUNT, sheet.long_rests_beyond + 1))
