"""Medicine checks and death saves as rolls, with exhaustion's penalties (B6)."""

from fractions import Fraction
from functools import lru_cache

from msgspec import Struct

from bot.engine.dice.probability import chance_that
from bot.engine.dice.rolls import Dice, Faces, Throw
from bot.rulesets.revisited.house import House
from bot.rulesets.revisited.sheet import Sheet

DEATH_SAVE_DC = 10


class D20(Struct, frozen=True):
    """A roll waiting to be made."""

    dc: int
    bonus: int = 0
    modifier: int = 0
    penalty: int = 0
    disadvantage: bool = False

    def total(self, faces: Faces) -> int:
        return min(faces) + self.bonus + self.modifier - self.penalty

    def __call__(self, faces: Faces) -> tuple[bool, bool, bool]:
        return self.total(faces) >= self.dc, min(faces) == 1, min(faces) == 20

    def roll(self, why: str, dice: Dice) -> "Rolled":
        faces = dice.roll(Throw(1 + self.disadvantage, 20, why), self)
        return Rolled(self, faces, *self(faces))


class Rolled(Struct, frozen=True):
    d20: D20
    faces: Faces
    passed: bool
    natural_1: bool
    natural_20: bool


def _penalty(sheet: Sheet, house: House) -> int:
    return 2 * sheet.exhaustion if house.rules_2024 else 0


def medicine_check(
    healer: Sheet, house: House, dc: int, modifier: int = 0, awkward: bool = False
) -> D20:
    tired = healer.exhaustion >= 1 and not house.rules_2024
    return D20(dc, healer.medicine, modifier, _penalty(healer, house), tired or awkward)


def death_save_roll(sheet: Sheet, house: House) -> D20:
    tired = sheet.exhaustion >= 3 and not house.rules_2024
    return D20(DEATH_SAVE_DC, penalty=_penalty(sheet, house), disadvantage=tired)


@lru_cache(maxsize=1024)
def chance(d20: D20) -> Fraction:
    return chance_that(lambda dice: d20.roll("", dice).passed)
