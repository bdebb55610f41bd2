"""The exhaustion clock: what going without rest costs."""

from bisect import bisect

from msgspec.structs import replace

from bot.engine.state import DAY, HOUR
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.hit_points import with_exhaustion
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.rules.time import HoursPassed, advance_timers

_SLEEPLESS = (36 * HOUR, 48 * HOUR, 60 * HOUR, 72 * HOUR)
_DEBT_HOURS = 72


def _levels_gained(sheet: Sheet, minutes: int) -> dict[str, int]:
    """Return the levels of exhaustion that these minutes awake add, by the rule that adds them.

    R6: a level at 36, 48, 60 and 72 hours with no rest, until R7 begins.
    R7: a level for each hour after 72 with no long rest.
    """
    until_debt = _DEBT_HOURS * HOUR - sheet.since_long_rest
    hours_before, hours = sheet.since_long_rest // HOUR, (sheet.since_long_rest + minutes) // HOUR
    return {
        "R6": sum(0 < mark - sheet.awake <= min(minutes, until_debt) for mark in _SLEEPLESS),
        "R7": max(0, hours - max(_DEBT_HOURS, hours_before)),
    }


def stay_awake(sheet: Sheet, minutes: int, awake_for: int, house: HouseRules) -> HoursPassed:
    """Run the sheet's timers for `minutes`, and add any exhaustion for `awake_for` minutes."""
    passed = advance_timers(sheet, minutes, house)
    if passed.sheet.dead or not house.exhaustion_clock:
        return passed
    levels = _levels_gained(sheet, awake_for)
    after = with_exhaustion(passed.sheet, sheet.exhaustion + sum(levels.values()), house)
    after = replace(
        after, awake=sheet.awake + awake_for, since_long_rest=sheet.since_long_rest + awake_for
    )
    applied = [rule for rule, added in levels.items() if added]
    return replace(passed, sheet=after, rules=(*passed.rules, *applied))


def until_next_level(sheet: Sheet) -> int:
    """Return the minutes until the character's next level of exhaustion, if they do not rest."""
    return bisect(range(4 * DAY), 0, key=lambda wait: sum(_levels_gained(sheet, wait).values()))


def reset_clock_after_rest(sheet: Sheet, slept: bool, house: HouseRules) -> Sheet:
    """Restart the exhaustion clock. With no sleep, R7's count restarts only after 72 hours."""
    debt = min(sheet.since_long_rest, _DEBT_HOURS * HOUR)
    if slept or (debt == _DEBT_HOURS * HOUR and house.sleep_debt == "restart"):
        debt = 0
    return replace(sheet, awake=0, since_long_rest=debt)
