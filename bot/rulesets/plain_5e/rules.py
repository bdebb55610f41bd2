"""W2 to W6: the short and the long rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from bot.dnd5e.rules import hit_dice
from bot.dnd5e.rules.editions import Edition
from bot.dnd5e.rules.hit_dice import Regained, Way
from bot.dnd5e.rules.hit_points import regain_hp
from bot.dnd5e.rules.rest import TRANCE_HOURS, Asked, Bar, Offer, Progress, RestRules, Slept
from bot.dnd5e.rules.sheet import Sheet
from bot.dnd5e.rules.time import DAWN, until
from bot.engine.state import DAY, HOUR

_SHORT_HOURS = {"normal": range(1, 8), "gritty": range(8, 168), "epic": range(0)}
_LONG_HOURS = {"normal": range(8, 25), "gritty": range(168, 337), "epic": range(1, 25)}
_EPIC_SHORT_REST = 5  # minutes


def without_hp_for(sheet: Sheet, edition: Edition) -> int:
    """The minutes until they have the 1 HP that a rest needs at its start."""
    return 0 if sheet.knocked_out and edition.knockout_leaves_hp else sheet.wakes_in


def dice_back(sheet: Sheet, edition: Edition) -> Regained[Sheet]:
    """W4."""
    return hit_dice.regain(
        sheet, sheet.level if edition.all_dice_come_back else max(1, sheet.level // 2), "W4"
    )


@dataclass(frozen=True)
class PlainRest(RestRules):
    pace: str = "normal"
    needs_kit: bool = False

    def offer(self, progress: Progress) -> Offer:
        """W2: any number of dice, deciding after each."""
        return (
            Offer((Way.PLAIN,), "W2")
            if self.spends_dice and (progress.kit or not self.needs_kit)
            else Offer()
        )


@dataclass(frozen=True)
class ShortRest(PlainRest):
    is_long = False

    @property
    def hours(self) -> range:
        return _SHORT_HOURS[self.pace]

    def least_length(self, asked: Asked) -> int:
        return super().least_length(asked) or _EPIC_SHORT_REST

    def barred(self, sheet: Sheet, asked: Asked, minutes: int) -> Bar | None:
        """W2: in 2024 it needs 1 HP at the start."""
        needs_hp = self.edition.short_rest_needs_hp and without_hp_for(sheet, self.edition)
        return Bar("W2", "no HP") if needs_hp else None

    def sleep(self, sheet: Sheet, now: int, minutes: int, restores: bool) -> Slept[Sheet]:
        passed = self.lie_down(sheet, now, minutes, restores)
        return Slept(passed.sheet, passed)


@dataclass(frozen=True)
class LongRest(PlainRest):
    heals: bool = True

    is_long = True

    @property
    def hours(self) -> range:
        return _LONG_HOURS[self.pace]

    @property
    def spends_dice(self) -> bool:
        return not self.heals

    def needed(self, sheet: Sheet) -> int:
        """W3: the minutes that it takes, once they have 1 HP."""
        return (
            TRANCE_HOURS if self.allows_trance and sheet.traits.trance else self.hours.start
        ) * HOUR

    def earliest_end(self, sheet: Sheet) -> int | None:
        """W6."""
        if self.pace != "normal" or sheet.long_rest_ended is None:
            return None
        if self.edition.long_rests_apart == "24 hours, end to end":
            return sheet.long_rest_ended + DAY
        return sheet.long_rest_ended + 16 * HOUR + self.needed(sheet)

    def _delay(self, asked: Asked) -> int:
        return asked.interruptions * HOUR if self.edition.interruptions_cost_an_hour else 0

    def length(self, asked: Asked, sleepers: Sequence[Sheet]) -> int:
        """With no hours: until morning, or as much later as everyone needs."""
        if asked.hours:
            return asked.hours * HOUR + self._delay(asked)
        lengths = [until(asked.now, DAWN) if self.pace == "normal" else 0]
        for sheet in sleepers:
            lengths.append(without_hp_for(sheet, self.edition) + self.needed(sheet))
            if (end := self.earliest_end(sheet)) is not None:
                lengths.append(end - asked.now)
        return max(lengths) + self._delay(asked)

    def barred(self, sheet: Sheet, asked: Asked, minutes: int) -> Bar | None:
        minutes -= self._delay(asked)
        if (end := self.earliest_end(sheet)) is not None and asked.now + minutes < end:
            return Bar("W6", self.edition.long_rests_apart)
        if (wait := without_hp_for(sheet, self.edition)) and minutes < wait + self.needed(sheet):
            return Bar("W3", "no HP")
        return None

    def sleep(self, sheet: Sheet, now: int, minutes: int, restores: bool) -> Slept[Sheet]:
        """W5 lifts a level of exhaustion, W3 restores all HP, and W4 returns dice."""
        passed = self.lie_down(sheet, now, minutes, restores)
        if not restores:
            return Slept(passed.sheet, passed)
        after = replace(
            passed.sheet, exhaustion=max(0, sheet.exhaustion - 1), long_rest_ended=now + minutes
        )
        if self.heals:
            after = regain_hp(after, after.missing(self.edition), self.edition)
        regained = dice_back(after, self.edition)
        applied = {"W3": after.hp > passed.sheet.hp, "W4": regained.dice, "W5": sheet.exhaustion}
        return Slept(
            regained.sheet, passed, tuple(rule for rule in applied if applied[rule]), regained.dice
        )

    def nights_in(self, sheet: Sheet, days: int) -> int:
        """As many long rests as fit."""
        if self.pace == "normal":
            return days
        return (days * DAY - without_hp_for(sheet, self.edition)) // self.needed(sheet)
