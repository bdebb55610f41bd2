"""What the hours do to anyone, resting or not. Times are minutes since midnight on day 1."""

from typing import Generic

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.state import DAY, HOUR
from bot.games.dnd5e.rules.editions import Edition
from bot.games.dnd5e.rules.hit_points import capped, regain_hp
from bot.games.dnd5e.rules.sheet import AnySheet

START = 8 * HOUR
DAWN = 6 * HOUR


class Passed(Struct, Generic[AnySheet], frozen=True):
    """A sheet after some hours. `lost` is the HP that went with the end of Aid."""

    sheet: AnySheet
    woke: bool = False
    aid_ended: bool = False
    lost: int = 0
    rules: tuple[str, ...] = ()


def until(now: int, time_of_day: int) -> int:
    """Minutes to the first such time strictly after now."""
    return DAY - (now - time_of_day) % DAY


def come_round(sheet: AnySheet, minutes: int, edition: Edition) -> AnySheet:
    """B5: the stable regain 1 HP once their hours are up."""
    if not sheet.stable:
        return sheet
    if minutes >= sheet.wakes_in:
        return regain_hp(sheet, 1, edition)
    return replace(sheet, wakes_in=sheet.wakes_in - minutes)


def hours_pass(sheet: AnySheet, minutes: int, edition: Edition) -> Passed[AnySheet]:
    """B5 and B7: the stable wake, and Aid runs out, which only caps their HP."""
    woken = come_round(sheet, minutes, edition)
    woke = woken.hp > sheet.hp
    rules = ("B5",) if woke else ()
    if not sheet.aid:
        return Passed(woken, woke, rules=rules)
    if minutes < sheet.aid_ends_in:
        return Passed(replace(woken, aid_ends_in=sheet.aid_ends_in - minutes), woke, rules=rules)
    after = capped(replace(woken, aid=0, aid_ends_in=0), edition)
    return Passed(after, woke, True, woken.hp - after.hp, (*rules, "B7"))
