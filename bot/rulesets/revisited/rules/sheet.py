"""What Healing Revisited adds to a sheet, and to a character's progress through a rest."""

from typing import Annotated, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from bot.engine.state import MAX_PRESENT, Amount, Serial
from bot.games.dnd5e.rules import rest, sheet


class Sheet(sheet.Sheet, frozen=True):
    awake: Serial = 0  # the minutes that count for R6
    since_long_rest: Serial = 0  # and for R7
    rest_day: Serial = 0  # the day that the next four count
    short_rests: Literal[0, 1, 2, 3] = 0
    long_rested: bool = False
    short_rests_beyond: Amount = 0  # those past R4's limit
    long_rests_beyond: Amount = 0

    def restarted(self) -> Self:
        return replace(self, awake=0, since_long_rest=0)


class Progress(rest.Progress, frozen=True):
    """`check` is None until one is made. Ids are 0 for nobody.

    The last three are what they agreed to in a plan: who treats them, and whom they will check.
    """

    check: bool | None = None
    own_check: bool = False
    took_half_hp: bool = False
    woken: bool = False  # by the kit and the check
    checked_by: Serial = 0
    kit_from: Serial = 0
    check_from: Serial = 0
    will_check: Annotated[tuple[Serial, ...], Meta(max_length=MAX_PRESENT)] = ()
