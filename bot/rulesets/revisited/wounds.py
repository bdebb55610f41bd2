"""Damage, dying and first aid."""

from msgspec.structs import replace

from bot.engine.dice.rolls import Dice, Throw
from bot.engine.state import HOUR
from bot.rulesets.revisited.d20 import D20, Rolled, death_save_roll
from bot.rulesets.revisited.house import House
from bot.rulesets.revisited.sheet import FATAL_EXHAUSTION, Sheet


def die(sheet: Sheet) -> Sheet:
    return replace(sheet, dead=True, hp=0, temp=0, successes=0, failures=0, wakes_in=0)


def regain_hp(sheet: Sheet, amount: int, house: House) -> Sheet:
    """B3 and R19: any HP wakes the dying and clears their saves."""
    if amount == 0:
        return sheet
    hp = min(sheet.ceiling(house), sheet.hp + amount)
    return replace(sheet, hp=hp, successes=0, failures=0, wakes_in=0)


def gain_temp_hp(sheet: Sheet, amount: int) -> Sheet:
    """B1."""
    return replace(sheet, temp=max(sheet.temp, amount))


def stabilise(sheet: Sheet, dice: Dice) -> Sheet:
    """B3 and B5."""
    if sheet.stable:
        return sheet
    (hours,) = dice.roll(Throw(1, 4, "Hours until waking"))
    return replace(sheet, hp=0, successes=0, failures=0, wakes_in=hours * HOUR)


def fail_saves(sheet: Sheet, failures: int) -> Sheet:
    """B3."""
    total = sheet.failures + failures
    return die(sheet) if total >= 3 else replace(sheet, failures=total, wakes_in=0)


def absorb(sheet: Sheet, amount: int) -> tuple[Sheet, int]:
    """B1. Returns the damage that gets through."""
    absorbed = min(sheet.temp, amount)
    return replace(sheet, temp=sheet.temp - absorbed), amount - absorbed


def take_damage(sheet: Sheet, amount: int, critical: bool, house: House) -> Sheet:
    """B2 and B4."""
    sheet, amount = absorb(sheet, amount)
    if amount - sheet.hp >= sheet.ceiling(house):
        return die(sheet)
    if sheet.conscious or amount == 0:
        return replace(sheet, hp=max(0, sheet.hp - amount))
    return fail_saves(sheet, 2 if critical else 1)


def knock_out(sheet: Sheet, amount: int, dice: Dice) -> Sheet:
    return stabilise(absorb(sheet, amount)[0], dice)


def death_save(sheet: Sheet, house: House, dice: Dice) -> tuple[Sheet, Rolled]:
    """B3."""
    save = death_save_roll(sheet, house).roll("Death save", dice)
    if save.natural_20:
        return regain_hp(sheet, 1, house), save
    if not save.passed:
        return fail_saves(sheet, 2 if save.natural_1 else 1), save
    if sheet.successes == 2:
        return stabilise(sheet, dice), save
    return replace(sheet, successes=sheet.successes + 1), save


def with_exhaustion(sheet: Sheet, level: int, house: House) -> Sheet:
    """B6."""
    if level >= FATAL_EXHAUSTION:
        return die(replace(sheet, exhaustion=FATAL_EXHAUSTION))
    sheet = replace(sheet, exhaustion=max(0, level))
    return replace(sheet, hp=min(sheet.hp, sheet.ceiling(house)))


def first_aid(
    patient: Sheet, kit: bool, check: D20 | None, house: House, dice: Dice
) -> tuple[Sheet, Rolled | None]:
    """R1 and R2."""
    rolled = check.roll("Medicine check", dice) if check else None
    passed = rolled is not None and rolled.passed
    if kit and passed and house.kit_and_check_wakes:
        return regain_hp(patient, 1, house), rolled
    return (stabilise(patient, dice) if kit or passed else patient), rolled
