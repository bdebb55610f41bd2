"""Timers on a sheet: waking, Aid, feasts and injuries. Time is minutes since day 1's midnight."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.state import DAY, HOUR
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.hit_points import cap_hp, with_aids, with_injuries
from bot.games.dnd5e.rules.sheet import Boost, Sheet

DAWN = 6 * HOUR


class HoursPassed(Struct, frozen=True):
    """The sheet after some hours, and what ended. `lost` is HP lost as Aid or a feast ends."""

    sheet: Sheet
    woke: bool = False
    ended: tuple[Literal["aid", "feast"], ...] = ()
    lost: int = 0
    rules: tuple[str, ...] = ()
    mended: tuple[str, ...] = ()  # injuries


def minutes_until(now: int, time_of_day: int) -> int:
    """Return the minutes from `now` to the next `time_of_day`, which is never 0."""
    return DAY - (now - time_of_day) % DAY


def _count_down_to_waking(sheet: Sheet, minutes: int) -> Sheet:
    """B5: count down to waking. A stable character then regains 1 HP, and a knockout ends."""
    if minutes >= sheet.wakes_in > 0:
        return replace(sheet, hp=max(1, sheet.hp), wakes_in=0, knocked_out=False)
    return replace(sheet, wakes_in=max(0, sheet.wakes_in - minutes))


def _age_boosts(boosts: Iterable[Boost], minutes: int) -> tuple[Boost, ...]:
    return tuple(Boost(b.amount, b.ends_in - minutes) for b in boosts if b.ends_in > minutes)


def advance_timers(sheet: Sheet, minutes: int, house: HouseRules) -> HoursPassed:
    """B5 and B7: wake the stable, and end Aid, Heroes' Feast and injuries whose time is up."""
    woken = _count_down_to_waking(sheet, minutes)
    woke = sheet.down and not woken.down
    after = with_aids(woken, _age_boosts(sheet.aids, minutes))
    after = cap_hp(replace(after, feasts=_age_boosts(sheet.feasts, minutes)), house)
    ended: tuple[Literal["aid", "feast"], ...] = ("aid",) if after.aid < sheet.aid else ()
    if after.feast < sheet.feast:
        ended += ("feast",)
    rules = ("B5" if woken.hp > sheet.hp else "", "B7" if ended else "")
    mended = tuple(injury.text for injury in sheet.injuries if 0 < injury.ends_in <= minutes)
    left = (i for i in sheet.injuries if not 0 < i.ends_in <= minutes)
    older = (replace(i, ends_in=max(0, i.ends_in - minutes)) for i in left)
    after = with_injuries(after, older, house)
    return HoursPassed(after, woke, ended, woken.hp - after.hp, tuple(filter(None, rules)), mended)
