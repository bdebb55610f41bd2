"""One Hit Die: how it is rolled, what it heals, and how it comes back."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice, Faces, Throw
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.hit_points import regain_hp
from bot.games.dnd5e.rules.sheet import Pool, Sheet


class RollMode(StrEnum):
    PLAIN = "plain"
    ADVANTAGE = "advantage"
    DISADVANTAGE = "disadvantage"
    HALF = "half"
    MAXIMUM = "maximum"
    AVERAGE = "average"


class Healing(Struct, frozen=True):
    """How a Hit Die's roll becomes HP for one character: a bonus, a minimum and any doubling."""

    added: int
    least: int = 0
    doubled: bool = False
    durable: bool = False  # `least` comes from the feat

    def of(self, kept: int) -> int:
        """Return the HP healed by a die that counts as `kept`."""
        healed = max(self.least, kept + self.added)
        return 2 * healed if self.doubled else healed


class SpentDie(Struct, frozen=True):
    size: int
    way: RollMode
    kept: int
    faces: Faces
    healing: Healing

    @property
    def rolled_maximum(self) -> bool:
        """Return whether the die was rolled and shows its highest face. A fixed maximum is not."""
        return bool(self.faces) and self.kept == self.size

    @property
    def healed(self) -> int:
        return self.healing.of(self.kept)


def healing_in_rest(sheet: Sheet, house: HouseRules) -> Healing:
    """Return how a Hit Die heals: roll + Con. Durable raises the minimum, and a periapt doubles."""
    durable = sheet.traits.durable and house.edition.durable == "raises the least"
    least = max(2, 2 * sheet.con) if durable else house.edition.least_a_die_heals
    return Healing(sheet.con, least, sheet.traits.periapt, durable)


def roll(size: int, way: RollMode, healing: Healing, dice: Dice) -> SpentDie:
    """Roll one Hit Die, or take the fixed number that its `way` gives."""
    if way is RollMode.MAXIMUM:
        return SpentDie(size, way, size, (), healing)
    if way is RollMode.HALF:
        return SpentDie(size, way, size // 2, (), healing)
    if way is RollMode.AVERAGE:
        return SpentDie(size, way, size // 2 + 1, (), healing)
    if way is RollMode.PLAIN:
        faces = dice.roll(Throw(1, size, "Hit Die"))
        return SpentDie(size, way, faces[0], faces, healing)
    keep = min if way is RollMode.DISADVANTAGE else max
    faces = dice.roll(Throw(2, size, "Hit Die", way.value), keep)
    return SpentDie(size, way, keep(faces), faces, healing)


def adjust_dice_left(sheet: Sheet, size: int, change: int) -> Sheet:
    pools = (replace(p, left=p.left + change) if p.size == size else p for p in sheet.dice)
    return replace(sheet, dice=tuple(pools))


def spend(sheet: Sheet, die: SpentDie, house: HouseRules) -> Sheet:
    """Take the rolled Hit Die off the sheet, and heal by it."""
    return regain_hp(adjust_dice_left(sheet, die.size, -1), die.healed, house)


def regain(sheet: Sheet, most: int, last: Sequence[int] = ()) -> Sheet:
    """Give back up to `most` Hit Dice, largest first. The sizes in `last` come back last."""
    for held_back in (Counter(last), Counter[int]()):
        for pool in sheet.dice:
            back = min(most, max(0, pool.total - pool.left - held_back[pool.size]))
            sheet, most = adjust_dice_left(sheet, pool.size, back), most - back
    return sheet


def lose(sheet: Sheet, most: int) -> Sheet:
    """Take away up to `most` Hit Dice, largest first."""
    for size in sheet.dice_left[:most]:
        sheet = adjust_dice_left(sheet, size, -1)
    return sheet


def replace_pools(sheet: Sheet, pools: tuple[Pool, ...]) -> Sheet:
    """Replace the Hit Dice pools, keeping as many spent: of the same size, or else the largest."""
    was = {pool.size: pool.total - pool.left for pool in sheet.dice}
    kept = [replace(p, left=max(0, p.total - was.get(p.size, 0))) for p in pools]
    owed = sheet.dice_spent - sum(p.total - p.left for p in kept)
    return lose(replace(sheet, dice=tuple(kept)), owed)
