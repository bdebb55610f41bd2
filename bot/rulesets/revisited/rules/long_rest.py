"""The long rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from bot.games.dnd5e.rules.hit_dice import Regained, Way
from bot.games.dnd5e.rules.hit_points import regain_hp
from bot.games.dnd5e.rules.rest import Asked, Bar, Offer, Slept
from bot.games.dnd5e.rules.time import DAWN, until
from bot.rulesets.revisited.rules import daily_limit, sleeplessness
from bot.rulesets.revisited.rules.house import House
from bot.rulesets.revisited.rules.sheet import Progress, Sheet
from bot.rulesets.revisited.rules.treatment import Patient, TreatedRest


def untreated() -> Offer:
    """R12: anyone stable may roll any number of their Hit Dice."""
    return Offer((Way.PLAIN,), "R12")


def kit_or_check(house: House) -> Offer:
    """R13: either one gives the choice of advantage or half. `half_hp` is the house rule's half."""
    if house.half_of_max_hp:
        return Offer((Way.ADVANTAGE,), "R13")
    return Offer((Way.ADVANTAGE, Way.HALF), "R13")


def kit_and_check() -> Offer:
    """R14: with both, each die gives its maximum."""
    return Offer((Way.MAXIMUM,), "R14")


def failed_check(kit: bool, house: House) -> Offer:
    """R15: a failed check takes nothing away, so R12 remains, or R13 after a kit."""
    return kit_or_check(house) if kit else untreated()


def natural_healing(sheet: Sheet) -> int:
    """R16: 1 + Con, and at least 1."""
    return max(1, 1 + sheet.con)


def all_dice_back(sheet: Sheet) -> Sheet:
    """R17: with no Hit Die spent, all are regained."""
    return replace(sheet, dice=tuple(replace(pool, left=pool.total) for pool in sheet.dice))


def other_dice_back(sheet: Sheet, spent: Sequence[int]) -> Sheet:
    """R18: all are regained but those spent in this rest."""
    tonight = Counter(spent)
    # Dice of a size that has since been edited off the sheet are still owed.
    strays = (tonight - Counter({pool.size: pool.total for pool in sheet.dice})).total()
    pools = []
    for pool in sheet.dice:
        back = max(0, pool.total - tonight[pool.size] - pool.left)
        owed = min(strays, back)
        strays -= owed
        pools.append(replace(pool, left=pool.left + back - owed))
    return replace(sheet, dice=tuple(pools))


def half_hp(patient: Patient) -> int | None:
    """What R13 gives where half means half max HP. None if they may not take it."""
    progress, rest = patient.progress, patient.rest
    if not (patient.can_gain and (progress.kit or progress.check) and rest.half_hp_open(progress)):
        return None
    half = patient.sheet.full_hp(rest.edition) // 2
    return max(rest.edition.least_a_die_heals, half + patient.sheet.con)


@dataclass(frozen=True)
class LongRest(TreatedRest):
    is_long = True

    def length(self, asked: Asked, sleepers: Sequence[Sheet]) -> int:
        """With no stated length it also lasts until the next dawn."""
        return max(self.least_length(asked), 0 if asked.hours else until(asked.now, DAWN))

    def barred(self, sheet: Sheet, asked: Asked, minutes: int) -> Bar | None:
        if daily_limit.on_day(sheet, asked.now).long_rested:
            return Bar("", "second long rest")
        if daily_limit.is_reached(sheet, asked.now, True, self.house):
            return Bar("R4", "limit")
        return None

    def sleep(self, sheet: Sheet, now: int, minutes: int, restores: bool) -> Slept[Sheet]:
        """Exhaustion lifts first, so that natural healing meets the whole of max HP."""
        sheet = replace(sheet, awake=0, since_long_rest=0, long_rest_ended=now + minutes)
        sheet = daily_limit.count_long_rest(sheet, now, restores)
        passed = self.lie_down(sheet, now, minutes, restores)
        if not restores:
            return Slept(passed.sheet, passed)
        level = sleeplessness.exhaustion_after_rest(sheet.exhaustion, long=True)
        rested = replace(passed.sheet, exhaustion=level)
        after = regain_hp(rested, natural_healing(sheet), self.edition)
        rules = ("R5" if sheet.exhaustion else "", "R16" if after.hp > rested.hp else "")
        return Slept(after, passed, rules)

    def offer(self, progress: Progress) -> Offer:
        if progress.took_half_hp:
            return Offer()
        if progress.check is False:
            return failed_check(progress.kit, self.house)
        if progress.kit and progress.check:
            return kit_and_check()
        if progress.kit or progress.check:
            return kit_or_check(self.house)
        return untreated()

    def dice_back(self, sheet: Sheet, progress: Progress) -> Regained[Sheet]:
        if progress.spent:
            after, rule = other_dice_back(sheet, progress.spent), "R18"
        else:
            after, rule = all_dice_back(sheet), "R17"
        return Regained(after, len(after.dice_left) - len(sheet.dice_left), rule)

    def treatment_rule(self, progress: Progress) -> str:
        return "R15" if progress.check is False else self.offer(progress).rule

    def half_hp_open(self, progress: Progress) -> bool:
        return self.house.half_of_max_hp and not (progress.spent or progress.took_half_hp)
