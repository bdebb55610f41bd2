"""The long rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from bot.engine.state import DAY, HOUR, MAX_DAYS
from bot.games.dnd5e.rules import hit_dice
from bot.games.dnd5e.rules.editions import Edition
from bot.games.dnd5e.rules.hit_dice import Regained
from bot.games.dnd5e.rules.hit_points import regain_hp
from bot.games.dnd5e.rules.rest import TRANCE_HOURS, Asked, Bar, Slept
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.rules.time import DAWN, until
from bot.rulesets.plain_5e.rules.rest import PlainRest

_HOURS = {"normal": range(8, 25), "gritty": range(168, 337), "epic": range(1, 25)}


def restore_hp(sheet: Sheet, edition: Edition) -> Sheet:
    """W3: all HP."""
    return regain_hp(sheet, sheet.missing(edition), edition)


def return_dice(sheet: Sheet, edition: Edition) -> Regained[Sheet]:
    """W4: half of their Hit Dice and at least one, or all of them."""
    most = sheet.level if edition.all_dice_come_back else max(1, sheet.level // 2)
    return hit_dice.regain(sheet, most, "W4")


def lift_exhaustion(sheet: Sheet) -> Sheet:
    """W5: one level."""
    return replace(sheet, exhaustion=max(0, sheet.exhaustion - 1))


@dataclass(frozen=True)
class LongRest(PlainRest):
    heals: bool = True

    is_long = True

    @property
    def hours(self) -> range:
        return _HOURS[self.pace]

    @property
    def spends_dice(self) -> bool:
        return not self.heals

    def needed(self, sheet: Sheet) -> int:
        """W3: the minutes that it takes, once they have 1 HP."""
        if self.allows_trance and sheet.traits.trance:
            return TRANCE_HOURS * HOUR
        return self.hours.start * HOUR

    def earliest_end(self, sheet: Sheet) -> int | None:
        """W6: when their next long rest can end, if it is to do any good."""
        if self.pace != "normal" or sheet.long_rest_ended is None:
            return None
        if self.edition.long_rests_apart == "24 hours, end to end":
            return sheet.long_rest_ended + DAY
        return sheet.long_rest_ended + 16 * HOUR + self.needed(sheet)

    def delay(self, asked: Asked) -> int:
        return asked.interruptions * HOUR if self.edition.interruptions_cost_an_hour else 0

    def length(self, asked: Asked, sleepers: Sequence[Sheet]) -> int:
        """With no hours: until morning, or as much later as everyone needs."""
        if asked.hours:
            return asked.hours * HOUR + self.delay(asked)
        lengths = [until(asked.now, DAWN) if self.pace == "normal" else 0]
        for sheet in sleepers:
            lengths.append(self.wait_for_hp(sheet) + self.needed(sheet))
            if (end := self.earliest_end(sheet)) is not None:
                lengths.append(end - asked.now)
        return max(lengths) + self.delay(asked)

    def barred(self, sheet: Sheet, asked: Asked, minutes: int) -> Bar | None:
        minutes -= self.delay(asked)
        if (end := self.earliest_end(sheet)) is not None and asked.now + minutes < end:
            return Bar("W6", self.edition.long_rests_apart)
        if (wait := self.wait_for_hp(sheet)) and minutes < wait + self.needed(sheet):
            return Bar("W3", "no HP")
        return None

    def sleep(self, sheet: Sheet, now: int, minutes: int, restores: bool) -> Slept[Sheet]:
        passed = self.lie_down(sheet, now, minutes, restores)
        if not restores:
            return Slept(passed.sheet, passed)
        # Exhaustion lifts first, since it may be halving max HP.
        after = lift_exhaustion(replace(passed.sheet, long_rest_ended=now + minutes))
        if self.heals:
            after = restore_hp(after, self.edition)
        regained = return_dice(after, self.edition)
        applied = {"W3": after.hp > passed.sheet.hp, "W4": regained.dice, "W5": sheet.exhaustion}
        rules = tuple(rule for rule, applies in applied.items() if applies)
        return Slept(regained.sheet, passed, rules, regained.dice)

    def nights_in(self, sheet: Sheet, days: int) -> int:
        """As many long rests as fit, up to the nights of a year."""
        if self.pace == "normal":
            return days
        return min(MAX_DAYS, (days * DAY - self.wait_for_hp(sheet)) // self.needed(sheet))
