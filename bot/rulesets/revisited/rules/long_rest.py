"""The long rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from bot.dnd5e.rules.hit_dice import Regained, Way
from bot.dnd5e.rules.hit_points import regain_hp
from bot.dnd5e.rules.rest import Asked, Bar, Offer, Slept
from bot.dnd5e.rules.time import DAWN, until
from bot.rulesets.revisited.rules import daily_limit
from bot.rulesets.revisited.rules.sheet import Progress, Sheet
from bot.rulesets.revisited.rules.treatment import Patient, TreatedRest


def natural_healing(sheet: Sheet) -> int:
    """R16."""
    return max(1, 1 + sheet.con)


def half_hp(patient: Patient) -> int | None:
    """R13, where half means half max HP. None if they may not take it."""
    progress, edition = patient.progress, patient.rest.edition
    if not (
        patient.can_gain
        and patient.rest.half_hp_open(progress)
        and (progress.kit or progress.check)
    ):
        return None
    return max(edition.least_a_die_heals, patient.sheet.full_hp(edition) // 2 + patient.sheet.con)


@dataclass(frozen=True)
class LongRest(TreatedRest):
    is_long = True

    @property
    def hours(self) -> range:
        """R3."""
        return range(8, 25)

    def length(self, asked: Asked, sleepers: Sequence[Sheet]) -> int:
        """With no stated length it also lasts until the next dawn."""
        return max(self.least_length(asked), 0 if asked.hours else until(asked.now, DAWN))

    def barred(self, sheet: Sheet, asked: Asked, minutes: int) -> Bar | None:
        if daily_limit.on_day(sheet, asked.now).long_rested:
            return Bar("", "second long rest")
        return (
            Bar("R4", "limit")
            if daily_limit.is_reached(sheet, asked.now, True, self.house)
            else None
        )

    def sleep(self, sheet: Sheet, now: int, minutes: int, restores: bool) -> Slept[Sheet]:
        """R5: it lifts all exhaustion. Natural healing follows."""
        sheet = replace(sheet, awake=0, since_long_rest=0, long_rest_ended=now + minutes)
        passed = self.lie_down(
            daily_limit.count_long_rest(sheet, now, restores), now, minutes, restores
        )
        if not restores:
            return Slept(passed.sheet, passed)
        after = regain_hp(replace(passed.sheet, exhaustion=0), natural_healing(sheet), self.edition)
        return Slept(
            after,
            passed,
            ("R5" if sheet.exhaustion else "", "R16" if after.hp > passed.sheet.hp else ""),
        )

    def offer(self, progress: Progress) -> Offer:
        """R12 to R15."""
        if progress.took_half_hp:
            return Offer()
        if progress.kit and progress.check:
            return Offer((Way.MAXIMUM,), "R14")
        if progress.kit or progress.check:
            return Offer(
                (Way.ADVANTAGE,) if self.house.half_of_max_hp else (Way.ADVANTAGE, Way.HALF), "R13"
            )
        return Offer((Way.PLAIN,), "R12")

    def dice_back(self, sheet: Sheet, progress: Progress) -> Regained[Sheet]:
        """R17 and R18: all of them, but for those spent in this rest."""
        tonight, totals = Counter(progress.spent), Counter({p.size: p.total for p in sheet.dice})
        # Dice of a size that has since been edited off the sheet are still owed.
        strays, pools, regained = (tonight - totals).total(), [], 0
        for pool in sheet.dice:
            back = max(0, pool.total - tonight[pool.size] - pool.left)
            owed = min(strays, back)
            pools.append(replace(pool, left=pool.left + back - owed))
            strays, regained = strays - owed, regained + back - owed
        return Regained(
            replace(sheet, dice=tuple(pools)), regained, "R18" if progress.spent else "R17"
        )

    def treatment_rule(self, progress: Progress) -> str:
        return "R15" if progress.check is False else self.offer(progress).rule

    def half_hp_open(self, progress: Progress) -> bool:
        return self.house.half_of_max_hp and not (progress.spent or progress.took_half_hp)
