"""Treatment and Hit Dice in a rest."""

from collections import Counter
from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice, Faces, Throw
from bot.rulesets.revisited.d20 import D20, Rolled, medicine_check
from bot.rulesets.revisited.house import House
from bot.rulesets.revisited.sheet import Sheet, Stay
from bot.rulesets.revisited.wounds import regain_hp


class Way(StrEnum):
    PLAIN = "plain"
    ADVANTAGE = "advantage"
    DISADVANTAGE = "disadvantage"
    HALF = "half"
    MAXIMUM = "maximum"
    HALF_HP = "half-hp"


class Extra(Struct, frozen=True):
    """What the GM has set for one rest: a DC, and a bonus for those who spend Hit Dice."""

    dc: int = 0
    count: int = 0
    sides: int = 0
    amount: int = 0

    @classmethod
    def of(cls, terms: Mapping[str, int]) -> "Extra":
        return cls(**terms)

    @property
    def gives_bonus(self) -> bool:
        return bool(self.count or self.amount)


class Bedside(Struct, frozen=True):
    """One patient in one rest."""

    sheet: Sheet
    stay: Stay
    kind: str
    house: House
    extra: Extra = Extra()

    @property
    def missing(self) -> int:
        return self.sheet.missing(self.house)

    @property
    def can_gain(self) -> bool:
        stay = self.stay
        return stay.restores and not stay.took_half_hp and not self.sheet.dead and self.missing > 0

    @property
    def half_hp_open(self) -> bool:
        return self.kind == "long" and self.house.half_of_max_hp and not self.stay.spent


def treatable(at: Bedside) -> bool:
    """R9 and R15: nothing follows the check or a die. A check may follow the kit."""
    useful = at.half_hp_open or any(pool.left for pool in at.sheet.dice)
    return at.can_gain and useful and at.stay.check is None and not at.stay.spent


def treatment_check(at: Bedside, healer: Sheet, own: bool, kit: bool, modifier: int = 0) -> D20:
    """R8 and R15: a check on oneself is at disadvantage, unless there is a kit."""
    awkward = own and not (kit or at.stay.kit)
    return medicine_check(healer, at.house, at.extra.dc or at.house.dc, modifier, awkward)


def treat(
    stay: Stay, kit: bool, check: D20 | None, own: bool, dice: Dice
) -> tuple[Stay, Rolled | None]:
    stay = replace(stay, kit=stay.kit or kit)
    if check is None:
        return stay, None
    rolled = check.roll("Medicine check", dice)
    return replace(stay, check=rolled.passed, own_check=own), rolled


def _short_rest_ways(stay: Stay) -> tuple[Way, ...]:
    """R8 and R10."""
    if stay.spent:
        return (Way.PLAIN,) if stay.rolled_maximum else ()
    if not stay.kit or stay.check is None:
        return (Way.PLAIN,) if stay.kit or stay.check else ()
    if stay.own_check:
        return (Way.PLAIN if stay.check else Way.DISADVANTAGE,)
    return (Way.ADVANTAGE if stay.check else Way.PLAIN,)


def _long_rest_ways(stay: Stay, house: House) -> tuple[Way, ...]:
    """R12 to R15."""
    if stay.kit and stay.check:
        return (Way.MAXIMUM,)
    if stay.kit or stay.check:
        return (Way.ADVANTAGE,) if house.half_of_max_hp else (Way.ADVANTAGE, Way.HALF)
    return (Way.PLAIN,)


def ways(at: Bedside) -> tuple[Way, ...]:
    """How the patient may heal next."""
    if not at.can_gain:
        return ()
    stay = at.stay
    found: tuple[Way, ...] = ()
    if any(pool.left for pool in at.sheet.dice):
        found = _long_rest_ways(stay, at.house) if at.kind == "long" else _short_rest_ways(stay)
    return (*found, Way.HALF_HP) if at.half_hp_open and (stay.kit or stay.check) else found


def roll_hit_die(size: int, way: Way, dice: Dice) -> tuple[int, Faces]:
    """The number that counts, and every face rolled."""
    if way in (Way.HALF, Way.MAXIMUM):
        return size // 2 if way is Way.HALF else size, ()
    keep = min if way is Way.DISADVANTAGE else max
    faces = dice.roll(Throw(1 if way is Way.PLAIN else 2, size, "Hit Die"), keep)
    return keep(faces), faces


def die_healing(kept: int, con: int, house: House) -> int:
    return max(house.least_healed, kept + con)


def earns_another(kept: int, size: int) -> bool:
    """R10."""
    return kept == size


class Spent(Struct, frozen=True):
    size: int
    way: Way
    kept: int
    faces: Faces
    healed: int


def _with_left(sheet: Sheet, size: int, change: int) -> Sheet:
    pools = (replace(p, left=p.left + change) if p.size == size else p for p in sheet.dice)
    return replace(sheet, dice=tuple(pools))


def use_die(at: Bedside, size: int) -> Bedside:
    stay = replace(at.stay, spent=(*at.stay.spent, size))
    return replace(at, sheet=_with_left(at.sheet, size, -1), stay=stay)


def spend_die(at: Bedside, size: int, way: Way, dice: Dice) -> tuple[Bedside, Spent]:
    kept, faces = roll_hit_die(size, way, dice)
    healed = die_healing(kept, at.sheet.con, at.house)
    at = use_die(at, size)
    stay = replace(at.stay, rolled_maximum=earns_another(kept, size))
    at = replace(at, sheet=regain_hp(at.sheet, healed, at.house), stay=stay)
    return at, Spent(size, way, kept, faces, healed)


def half_hp(at: Bedside) -> int:
    """R13, where half means half max HP."""
    return max(at.house.least_healed, at.sheet.ceiling(at.house) // 2 + at.sheet.con)


def take_half_hp(at: Bedside) -> Bedside:
    sheet = regain_hp(at.sheet, half_hp(at), at.house)
    return replace(at, sheet=sheet, stay=replace(at.stay, took_half_hp=True))


def roll_bonus(extra: Extra, dice: Dice) -> tuple[int, Faces]:
    faces = dice.roll(Throw(extra.count, extra.sides, "Bonus healing"), sum) if extra.count else ()
    return sum(faces) + extra.amount, faces


def regain_dice(at: Bedside) -> Sheet:
    """R11, R17 and R18."""
    sheet, stay = at.sheet, at.stay
    if not stay.restores or sheet.dead:
        return sheet
    if at.kind == "long":
        tonight, totals = Counter(stay.spent), Counter({p.size: p.total for p in sheet.dice})
        # Dice of a size that has since been edited off the sheet are still owed.
        strays, pools = (tonight - totals).total(), []
        for pool in sheet.dice:
            back = max(0, pool.total - tonight[pool.size] - pool.left)
            owed = min(strays, back)
            pools.append(replace(pool, left=pool.left + back - owed))
            strays -= owed
        return replace(sheet, dice=tuple(pools))
    largest_missing = next((p.size for p in sheet.dice if p.left < p.total), None)
    return _with_left(sheet, largest_missing, 1) if largest_missing and not stay.spent else sheet
