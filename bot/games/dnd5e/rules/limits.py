"""Limits on how often a rest restores, or an injury is treated. A day starts at 06:00."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.state import DAY, MAX_AMOUNT
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import rest_length
from bot.games.dnd5e.rules.rest_length import RequestedRest
from bot.games.dnd5e.rules.sheet import MAX_KEPT, Injury, RestCount, Sheet
from bot.games.dnd5e.rules.time import DAWN

RESTS_A_DAY = 3


class RestBlock(Struct, frozen=True):
    """Why a rest would restore nothing for a character, and the number of the rule behind it."""

    rule: str
    cause: Literal[
        "no HP",
        "24 hours, end to end",
        "16 hours between",
        "three a day",
        "one long rest a day",
        "its limit",
        "stopped early",
    ]


def day_number(now: int) -> int:
    """Return the number of the day for daily limits, which changes at 06:00 and not at midnight."""
    return (now - DAWN) // DAY + 1


def reset_daily_counts(sheet: Sheet, now: int) -> Sheet:
    """Return the sheet with R4's counts of rests reset, if they are from another day."""
    if sheet.rest_day == day_number(now):
        return sheet
    return replace(
        sheet,
        rest_day=max(0, day_number(now)),
        short_rests=0,
        long_rested=False,
        short_rests_beyond=0,
        long_rests_beyond=0,
    )


def three_a_day_block(
    sheet: Sheet, now: int, kind: RestKind, house: HouseRules
) -> RestBlock | None:
    """R4: return the block if the day's three rests or one long rest are used up, or None."""
    if house.rest_limit != "three-a-day" or kind.counts_as == "nothing":
        return None
    sheet = reset_daily_counts(sheet, now)
    if kind.is_long and sheet.long_rested:
        return RestBlock("", "one long rest a day")
    if kind.is_long and not house.long_rest_counts:
        return None
    had = sheet.short_rests + (sheet.long_rested and house.long_rest_counts)
    return RestBlock("R4", "three a day") if had >= RESTS_A_DAY else None


def _rest_count(sheet: Sheet, now: int, kind: RestKind) -> RestCount:
    """Return the character's count of that kind of rest, with its daily part up to date."""
    found = next((c for c in sheet.rest_counts if c.kind == kind.key), RestCount(kind.key, 0, 0, 0))
    today = day_number(now)
    return found if found.day == today else replace(found, day=today, that_day=0)


def rests_towards_limit(sheet: Sheet, now: int, kind: RestKind) -> int:
    """Return how many rests the character has had that count towards the kind's own limit."""
    found = _rest_count(sheet, now, kind)
    return found.that_day if kind.limit and kind.limit.per == "day" else found.since_long


def _count_towards_limit(sheet: Sheet, now: int, kind: RestKind) -> Sheet:
    """Count a rest towards its kind's limit. A long one resets other kinds' `since_long` counts."""
    counts = [c for c in sheet.rest_counts if c.kind != kind.key]
    if kind.is_long:
        counts = [replace(c, since_long=0) for c in counts]
    if kind.limit:
        current = _rest_count(sheet, now, kind)
        more = [min(MAX_AMOUNT, n + 1) for n in (current.that_day, current.since_long)]
        counts.append(RestCount(kind.key, current.day, *more))
    return replace(sheet, rest_counts=tuple(counts[-MAX_KEPT:]))


def find_block(
    sheet: Sheet, asked: RequestedRest, minutes: int, house: HouseRules
) -> RestBlock | None:
    """Return why a rest of that many minutes would restore nothing, or None if it would restore."""
    kind, wait = asked.kind, rest_length.wait_for_hp(sheet, asked.kind, house)
    minutes -= rest_length.interruption_minutes(asked, house)
    end = rest_length.earliest_end(sheet, kind, house)
    if end is not None and asked.now + minutes < end:
        return RestBlock("W6", house.edition.long_rests_apart)
    if wait and not (kind.is_sleep and minutes >= wait + rest_length.minutes_needed(sheet, kind)):
        return RestBlock("W3" if kind.is_long else "W2", "no HP")
    if kind.limit and rests_towards_limit(sheet, asked.now, kind) >= kind.limit.most:
        return RestBlock("", "its limit")
    return three_a_day_block(sheet, asked.now, kind, house)


def count_rest(sheet: Sheet, now: int, kind: RestKind, restores: bool, house: HouseRules) -> Sheet:
    """Add a rest that begins now to the character's counts, as one that `restores` or not."""
    if restores:
        sheet = _count_towards_limit(sheet, now, kind)
    if house.rest_limit != "three-a-day" or kind.counts_as == "nothing":
        return sheet
    sheet = reset_daily_counts(sheet, now)
    if kind.is_long and restores and not sheet.long_rested:
        return replace(sheet, long_rested=True)
    if kind.is_long:
        return replace(sheet, long_rests_beyond=min(MAX_AMOUNT, sheet.long_rests_beyond + 1))
    if restores and sheet.short_rests < RESTS_A_DAY:
        return replace(sheet, short_rests=sheet.short_rests + 1)
    return replace(sheet, short_rests_beyond=min(MAX_AMOUNT, sheet.short_rests_beyond + 1))


def was_tried_today(injury: Injury, now: int) -> bool:
    """Return whether the injury has had its one Medicine check of the day."""
    return injury.tried == day_number(now)


def treatable_injuries(sheet: Sheet, now: int) -> list[Injury]:
    """Return the injuries that a Medicine check can end, and that have not been tried today."""
    return [each for each in sheet.injuries if each.treat and not was_tried_today(each, now)]


def shift_to_clock(sheet: Sheet, then: int, now: int) -> Sheet:
    """Move a sheet from a campaign at time `then` to one at `now`, keeping today's counts."""
    today = day_number(now)
    days = today - day_number(then)
    counts = tuple(replace(c, day=c.day + days) for c in sheet.rest_counts)
    uses = tuple(replace(u, day=u.day + days, last=u.last + now - then) for u in sheet.uses)
    moved = (replace(i, tried=today if was_tried_today(i, then) else None) for i in sheet.injuries)
    sheet = replace(reset_daily_counts(sheet, then), injuries=tuple(moved))
    return replace(sheet, rest_day=max(0, today), rest_counts=counts, uses=uses)
