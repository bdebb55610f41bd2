"""The short rest."""

from dataclasses import dataclass

from bot.games.dnd5e.rules.rest import Asked, Bar, Slept
from bot.games.dnd5e.rules.sheet import Sheet
from bot.rulesets.plain_5e.rules.rest import PlainRest

_HOURS = {"normal": range(1, 8), "gritty": range(8, 168), "epic": range(0)}
_EPIC_MINUTES = 5


@dataclass(frozen=True)
class ShortRest(PlainRest):
    is_long = False

    @property
    def hours(self) -> range:
        return _HOURS[self.pace]

    def least_length(self, asked: Asked) -> int:
        return super().least_length(asked) or _EPIC_MINUTES

    def barred(self, sheet: Sheet, asked: Asked, minutes: int) -> Bar | None:
        """W2: there is no limit on short rests, but in 2024 one needs 1 HP at the start."""
        if self.edition.short_rest_needs_hp and self.wait_for_hp(sheet):
            return Bar("W2", "no HP")
        return None

    def sleep(self, sheet: Sheet, now: int, minutes: int, restores: bool) -> Slept[Sheet]:
        passed = self.lie_down(sheet, now, minutes, restores)
        return Slept(passed.sheet, passed)
