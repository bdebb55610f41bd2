"""Game time: exhaustion, waking, and what the hours of a rest do. Times are in minutes."""

from msgspec.structs import replace

from bot.engine.state import DAY, HOUR
from bot.rulesets.revisited.house import House
from bot.rulesets.revisited.sheet import Sheet
from bot.rulesets.revisited.wounds import regain_hp, with_exhaustion

START = 8 * HOUR
DAWN = 6 * HOUR
SHORT_HOURS = (1, 7)
LONG_HOURS = (8, 24)
RESTS_A_DAY = 3
_SLEEPLESS = (36 * HOUR, 48 * HOUR, 60 * HOUR, 72 * HOUR)
_DEBT_HOURS = 72


def day(clock: int) -> int:
    return (clock - DAWN) // DAY + 1


def least_length(kind: str, hours: int | None) -> int:
    """R3."""
    return (hours or (LONG_HOURS if kind == "long" else SHORT_HOURS)[0]) * HOUR


def rest_length(clock: int, kind: str, hours: int | None) -> int:
    """A long rest of no stated length also lasts until the next dawn."""
    until_dawn = DAY - (clock - DAWN) % DAY if kind == "long" and hours is None else 0
    return max(least_length(kind, hours), until_dawn)


def exhaustion_gained(sheet: Sheet, minutes: int) -> int:
    """R6 and R7, which never add up."""
    until_debt = _DEBT_HOURS * HOUR - sheet.since_long_rest
    sleepless = sum(0 < mark - sheet.awake <= min(minutes, until_debt) for mark in _SLEEPLESS)
    hours_before, hours = sheet.since_long_rest // HOUR, (sheet.since_long_rest + minutes) // HOUR
    return sleepless + max(0, hours - max(_DEBT_HOURS, hours_before))


def stay_awake(sheet: Sheet, minutes: int, house: House) -> Sheet:
    if sheet.dead or not house.exhaustion_clock:
        return sheet
    sheet = with_exhaustion(sheet, sheet.exhaustion + exhaustion_gained(sheet, minutes), house)
    return replace(
        sheet, awake=sheet.awake + minutes, since_long_rest=sheet.since_long_rest + minutes
    )


def come_round(sheet: Sheet, minutes: int, house: House) -> Sheet:
    """B5."""
    if not sheet.stable:
        return sheet
    if minutes >= sheet.wakes_in:
        return regain_hp(sheet, 1, house)
    return replace(sheet, wakes_in=sheet.wakes_in - minutes)


def on_day(sheet: Sheet, clock: int) -> Sheet:
    """With the count of rests brought up to this day."""
    if sheet.rest_day == day(clock):
        return sheet
    return replace(sheet, rest_day=day(clock), short_rests=0, long_rested=False)


def restores(sheet: Sheet, kind: str, clock: int, house: House) -> bool:
    """R4, and 5e's one long rest a day."""
    sheet = on_day(sheet, clock)
    if kind == "long":
        crowded_out = house.long_rest_counts and sheet.short_rests >= RESTS_A_DAY
        return not (sheet.long_rested or crowded_out)
    return sheet.short_rests + (sheet.long_rested and house.long_rest_counts) < RESTS_A_DAY


def natural_healing(sheet: Sheet) -> int:
    """R16."""
    return max(1, 1 + sheet.con)


def _refreshed(sheet: Sheet, kind: str, house: House) -> Sheet:
    """Any rest, restorative or not, resets R6, and may reset R7. A long one ends temporary HP."""
    if kind == "long":
        return replace(sheet, awake=0, since_long_rest=0, temp=0)
    debt = sheet.since_long_rest
    if debt >= _DEBT_HOURS * HOUR:
        debt = 0 if house.debt_restarts else _DEBT_HOURS * HOUR
    return replace(sheet, awake=0, since_long_rest=debt)


def sleep(
    sheet: Sheet, kind: str, clock: int, minutes: int, restorative: bool, house: House
) -> Sheet:
    """All that a rest does before any treatment: B5, R5 and R16."""
    sheet = _refreshed(come_round(on_day(sheet, clock), minutes, house), kind, house)
    if not restorative:
        return sheet
    if kind == "short":
        sheet = replace(sheet, short_rests=min(RESTS_A_DAY, sheet.short_rests + 1))
        return with_exhaustion(sheet, sheet.exhaustion - 1, house)
    sheet = with_exhaustion(replace(sheet, long_rested=True), 0, house)
    return regain_hp(sheet, natural_healing(sheet), house)
