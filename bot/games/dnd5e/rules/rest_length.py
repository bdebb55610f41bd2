"""How long a rest lasts."""

import math
from collections.abc import Sequence

from msgspec import Struct

from bot.engine.state import DAY, HOUR, MAX_REST_HOURS
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.rules.time import DAWN, minutes_until

TRANCE_HOURS = 4


class RequestedRest(Struct, frozen=True):
    """A rest as requested: its kind, its start time, and any hours and interruptions given."""

    kind: RestKind
    now: int
    hours: int | None = None
    interruptions: int = 0

    @property
    def least_length(self) -> int:
        """Return the minutes asked for, or else the kind's. Anyone left out is awake this long."""
        return self.hours * HOUR if self.hours else self.kind.length


def hours_allowed(kind: RestKind, house: HouseRules) -> range:
    """Return the hours that may be asked for. A short rest stops where a long one would begin."""
    least, long = math.ceil(kind.length / HOUR), house.rests["long"].length
    if kind.key == "short" and kind.length < long:
        return range(least, min(MAX_REST_HOURS + 1, math.ceil(long / HOUR)))
    return range(least, min(MAX_REST_HOURS, max(24, 2 * least)) + 1)


def minutes_needed(sheet: Sheet, kind: RestKind) -> int:
    """Return the minutes that the character needs for the rest. A trance shortens a night."""
    return TRANCE_HOURS * HOUR if kind.is_night and sheet.traits.trance else kind.length


def wait_for_hp(sheet: Sheet, kind: RestKind, house: HouseRules) -> int:
    """W2 and W3: return the minutes until the character wakes with the 1 HP that the rest needs.

    It is 0 if they have HP or the rest needs none, and also if no timer runs, as for the dying.
    """
    knocked_out = sheet.knocked_out and house.edition.knockout_leaves_hp
    if sheet.hp or knocked_out or not house.preset.rests_as_written:
        return 0
    return sheet.wakes_in if kind.is_long or house.edition.short_rest_needs_hp else 0


def earliest_end(sheet: Sheet, kind: RestKind, house: HouseRules) -> int | None:
    """W6: return the earliest game time that the rest can end and restore. None means no limit."""
    if not kind.is_night or house.rest_limit != "as-written" or sheet.long_rest_ended is None:
        return None
    if house.edition.long_rests_apart == "24 hours, end to end":
        return sheet.long_rest_ended + DAY
    return sheet.long_rest_ended + 16 * HOUR + minutes_needed(sheet, kind)


def interruption_minutes(asked: RequestedRest, house: HouseRules) -> int:
    """Return the minutes that interruptions add: an hour each to a 2024 long rest as written."""
    costs = house.preset.rests_as_written and house.edition.interruptions_cost_an_hour
    return asked.interruptions * HOUR if costs and asked.kind.is_long else 0


def rest_minutes(asked: RequestedRest, sleepers: Sequence[Sheet], house: HouseRules) -> int:
    """Return the rest's length. With no hours given, a sleep lasts until all have slept enough."""
    kind = asked.kind
    if asked.hours or not kind.is_sleep:
        return asked.least_length + interruption_minutes(asked, house)
    lengths = [minutes_until(asked.now, DAWN) if kind.runs_to_dawn else 0]
    if not (sleepers and house.preset.rests_as_written):
        lengths.append(kind.length)
    for sheet in sleepers:
        lengths.append(wait_for_hp(sheet, kind, house) + minutes_needed(sheet, kind))
        if (end := earliest_end(sheet, kind, house)) is not None:
            lengths.append(end - asked.now)
    return max(lengths) + interruption_minutes(asked, house)
