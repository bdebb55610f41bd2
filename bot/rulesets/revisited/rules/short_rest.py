"""The short rest."""

from dataclasses import dataclass

from msgspec.structs import replace

from bot.games.dnd5e.rules import hit_dice
from bot.games.dnd5e.rules.hit_dice import Regained, Way
from bot.games.dnd5e.rules.hit_points import with_exhaustion
from bot.games.dnd5e.rules.rest import Asked, Bar, Offer, Slept
from bot.rulesets.revisited.rules import daily_limit, sleeplessness
from bot.rulesets.revisited.rules.sheet import Progress, Sheet
from bot.rulesets.revisited.rules.treatment import TreatedRest


def first_die(progress: Progress) -> Way | None:
    """R8: treatment earns one Hit Die, and says how it is rolled. None is no die."""
    if not progress.kit or progress.check is None:
        return Way.PLAIN if progress.kit or progress.check else None
    if progress.own_check:
        return Way.PLAIN if progress.check else Way.DISADVANTAGE
    return Way.ADVANTAGE if progress.check else Way.PLAIN


def another_die(progress: Progress) -> Way | None:
    """R10: a die that shows its maximum earns another, which is a plain roll."""
    return Way.PLAIN if progress.rolled_maximum else None


@dataclass(frozen=True)
class ShortRest(TreatedRest):
    is_long = False
    needs_maximum = True

    def barred(self, sheet: Sheet, asked: Asked, minutes: int) -> Bar | None:
        if daily_limit.is_reached(sheet, asked.now, False, self.house):
            return Bar("R4", "limit")
        return None

    def sleep(self, sheet: Sheet, now: int, minutes: int, restores: bool) -> Slept[Sheet]:
        debt = sleeplessness.debt_after_short_rest(sheet, self.house)
        sheet = replace(sheet, awake=0, since_long_rest=debt)
        sheet = daily_limit.count_short_rest(sheet, now, restores)
        passed = self.lie_down(sheet, now, minutes, restores)
        if not (restores and sheet.exhaustion):
            return Slept(passed.sheet, passed)
        level = sleeplessness.exhaustion_after_rest(sheet.exhaustion, long=False)
        return Slept(with_exhaustion(passed.sheet, level, self.edition), passed, ("R5",))

    def offer(self, progress: Progress) -> Offer:
        way = another_die(progress) if progress.spent else first_die(progress)
        return Offer((way,) if way else (), "R10" if progress.spent else "R8")

    def dice_back(self, sheet: Sheet, progress: Progress) -> Regained[Sheet]:
        """R11: whoever spends no Hit Die regains one, the largest that is missing."""
        return hit_dice.regain(sheet, 0 if progress.spent else 1, "R11")

    def treatment_rule(self, progress: Progress) -> str:
        return "R8"

    def own_check_backfires(self, kit: bool) -> bool:
        """By R8, one's own check on top of a kit can only make the die worse."""
        return kit
