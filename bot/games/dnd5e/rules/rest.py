"""What any rest is made of. Each ruleset has a short and a long one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from bot.engine.state import HOUR, Stored
from bot.games.dnd5e.rules.editions import Edition
from bot.games.dnd5e.rules.hit_dice import Regained, Way
from bot.games.dnd5e.rules.sheet import AnySheet, Sheet, Size
from bot.games.dnd5e.rules.time import Passed, hours_pass

TRANCE_HOURS = 4
_MOST_SPENT = 200  # more than a sheet holds, since a GM can hand dice back during a rest


class Progress(Stored, frozen=True):
    """How far a character has come through a rest."""

    restores: bool = True
    kit: bool = False
    spent: Annotated[tuple[Size, ...], Meta(max_length=_MOST_SPENT)] = ()
    rolled_maximum: bool = False
    had_bonus: bool = False
    had_song: bool = False
    had_meal: bool = False

    def with_spent(self, size: int) -> Self:
        return replace(self, spent=(*self.spent, size)[-_MOST_SPENT:])


class Offer(Struct, frozen=True):
    """The ways in which the next Hit Die may be spent, and the rule that says so."""

    ways: tuple[Way, ...] = ()
    rule: str = ""


class Asked(Struct, frozen=True):
    """When a rest starts, and what was said of its length."""

    now: int
    hours: int | None = None
    interruptions: int = 0


class Bar(Struct, frozen=True):
    """Why a rest would restore nothing for someone."""

    rule: str
    cause: str


class Slept(Struct, Generic[AnySheet], frozen=True):
    """A sheet after the hours of a rest, before any treatment or Hit Dice."""

    sheet: AnySheet
    passed: Passed[AnySheet]
    rules: tuple[str, ...] = ()
    dice_back: int = 0

    @property
    def healed(self) -> int:
        return self.sheet.hp - self.passed.sheet.hp


@dataclass(frozen=True)
class RestRules(ABC):
    edition: Edition

    is_long: ClassVar[bool]
    # Whether each die after the first must be earned by rolling the maximum.
    needs_maximum: ClassVar[bool] = False

    @property
    @abstractmethod
    def hours(self) -> range:
        """The hours that may be asked for, without a trance."""

    @property
    def allows_trance(self) -> bool:
        return self.is_long and self.hours.start == 8

    @property
    def spends_dice(self) -> bool:
        return True

    def awaits_kit(self, progress: Progress) -> bool:
        """Whether no Hit Die at all may be spent until a kit use has been."""
        return False

    def delay(self, asked: Asked) -> int:
        """The minutes that interruptions add."""
        return 0

    def least_length(self, asked: Asked) -> int:
        """For how long someone who is left out of it is awake."""
        return (asked.hours or self.hours.start) * HOUR

    def length(self, asked: Asked, sleepers: Sequence[Any]) -> int:
        return self.least_length(asked)

    @abstractmethod
    def barred(self, sheet: Any, asked: Asked, minutes: int) -> Bar | None: ...

    @abstractmethod
    def sleep(self, sheet: Any, now: int, minutes: int, restores: bool) -> Slept[Any]: ...

    @abstractmethod
    def offer(self, progress: Any) -> Offer: ...

    def dice_back(self, sheet: Any, progress: Any) -> Regained[Any]:
        """At Finish."""
        return Regained(sheet)

    def lie_down(self, sheet: AnySheet, now: int, minutes: int, restores: bool) -> Passed[AnySheet]:
        """What every rest does first: B1, B8, the traits' recharge, and the hours themselves."""
        sheet = replace(sheet, rest_ended=now + minutes)
        if restores:
            sheet = replace(sheet, had_healer_feat=False)
        if self.is_long:
            sheet = replace(sheet, temp=0)
        if self.is_long and restores:
            sheet = replace(sheet, drained=0, relentless_used=False)
        return hours_pass(sheet, minutes, self.edition)


def cuts_short(sheet: Sheet) -> bool:
    """Someone who starts dying in a rest loses their remaining steps."""
    return sheet.dying or sheet.dead
