"""What the hours do to anyone, resting or not. Times are minutes since midnight on day 1."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.state import DAY, HOUR
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.hit_points import capped, with_aids, with_injuries
from bot.games.dnd5e.rules.sheet import Boost, Sheet

DAWN = 6 * HOUR


class Passed(Struct, frozen=True):
    """A sheet after some hours. `lost` is the HP that went with what has ended."""

    sheet: Sheet
    woke: bool = False
    ended: tuple[Literal["aid", "feast"], ...] = ()
    lost: int = 0
    rules: tuple[str, ...] = ()
    mended: tuple[str, ...] = ()  # injuries


def until(now: int, time_of_day: int) -> int:
    """Return the minutes to the first such time strictly after now."""
    return DAY - (now - time_of_day) % DAY


def come_round(sheet: Sheet, minutes: int) -> Sheet:
    """B5: the stable regain 1 HP once their hours are up, and the knocked out wake."""
    if minutes >= sheet.wakes_in > 0:
        return replace(sheet, hp=max(1, sheet.hp), wakes_in=0, knocked_out=False)
    return replace(sheet, wakes_in=max(0, sheet.wakes_in - minutes))


def _later(boosts: Iterable[Boost], minutes: int) -> tuple[Boost, ...]:
    return tuple(Boost(b.amount, b.ends_in - minutes) for b in boosts if b.ends_in > minutes)


def hours_pass(sheet: Sheet, minutes: int, house: HouseRules) -> Passed:
    """B5 and B7: the stable wake, and Aid and Heroes' Feast run out, which only caps their HP."""
    woken = come_round(sheet, minutes)
    woke = sheet.down and not woken.down
    after = with_aids(woken, _later(sheet.aids, minutes))
    after = capped(replace(after, feasts=_later(sheet.feasts, minutes)), house)
    ended: tuple[Literal["aid", "feast"], ...] = ("aid",) if after.aid < sheet.aid else ()
    if after.feast < sheet.feast:
        ended += ("feast",)
    rules = ("B5" if woken.hp > sheet.hp else "", "B7" if ended else "")
    mended = tuple(injury.text for injury in sheet.injuries if 0 < injury.ends_in <= minutes)
    if sheet.injuries:
        left = (i for i in sheet.injuries if not 0 < i.ends_in <= minutes)
        older = (replace(i, ends_in=max(0, i.ends_in - minutes)) for i in left)
        after = with_injuries(after, older, house)
    return Passed(after, woke, ended, woken.hp - after.hp, tuple(filter(None, rules)), mended)
