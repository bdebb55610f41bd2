"""Healing that spends a die at any time: the Healer feat, 2024's Durable, and `field_dice`."""

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice, Throw
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import hit_dice
from bot.games.dnd5e.rules.hit_dice import Healing, RollMode, SpentDie
from bot.games.dnd5e.rules.hit_points import regain_hp
from bot.games.dnd5e.rules.sheet import Sheet


class FeatHealing(Struct, frozen=True):
    sheet: Sheet
    die: SpentDie
    used_hit_die: bool = True


def healer_2014(patient: Sheet, house: HouseRules, dice: Dice) -> FeatHealing:
    """Heal 1d6 + 4 + the patient's level, and set `had_healer_feat`, which a rest clears."""
    faces = dice.roll(Throw(1, 6, "Healer feat"))
    die = SpentDie(6, RollMode.PLAIN, faces[0], faces, Healing(4 + patient.level))
    sheet = replace(regain_hp(patient, die.healed, house), had_healer_feat=True)
    return FeatHealing(sheet, die, used_hit_die=False)


def _roll_largest(sheet: Sheet, healing: Healing, dice: Dice) -> SpentDie:
    return hit_dice.roll(sheet.dice_left[0], RollMode.PLAIN, healing, dice)


def healer_2024(patient: Sheet, healer: Sheet, house: HouseRules, dice: Dice) -> FeatHealing:
    """Heal by the patient's largest Hit Die (rerolling a 1) plus the healer's proficiency bonus."""
    die = _roll_largest(patient, Healing(healer.proficiency, doubled=patient.traits.periapt), dice)
    if die.kept == 1:
        (again,) = dice.roll(Throw(1, die.size, "Hit Die again", "Healer feat"))
        die = replace(die, kept=again, faces=(*die.faces, again))
    return FeatHealing(hit_dice.spend(patient, die, house), die)


def has_speedy_recovery(sheet: Sheet, house: HouseRules) -> bool:
    return sheet.traits.durable and house.edition.durable == "helps death saves"


def speedy_recovery(sheet: Sheet, house: HouseRules, dice: Dice) -> FeatHealing:
    """Use 2024's Durable feat: spend the largest Hit Die, and heal the roll with no Con."""
    die = _roll_largest(sheet, Healing(0, doubled=sheet.traits.periapt), dice)
    return FeatHealing(hit_dice.spend(sheet, die, house), die)


def roll_field_dice(
    sheet: Sheet, most: int, house: HouseRules, dice: Dice
) -> tuple[Sheet, list[SpentDie]]:
    """Spend up to `most` Hit Dice outside a rest, each plus Con, largest first, until full."""
    spent: list[SpentDie] = []
    while len(spent) < most and sheet.dice_left and sheet.status(house).missing:
        spent.append(_roll_largest(sheet, hit_dice.healing_in_rest(sheet, house), dice))
        sheet = hit_dice.spend(sheet, spent[-1], house)
    return sheet, spent
