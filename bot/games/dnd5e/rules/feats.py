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
    """Heal 1d6 + 4 + the patient's total Hit Dice. It works once between the patient's rests."""
    faces = dice.roll(Throw(1, 6, "Healer feat"))
    die = SpentDie(6, RollMode.PLAIN, faces[0], faces, Healing(4 + patient.level))
    sheet = replace(regain_hp(patient, die.healed, house), had_healer_feat=True)
    return FeatHealing(sheet, die, used_hit_die=False)


def healer_2024(patient: Sheet, healer: Sheet, house: HouseRules, dice: Dice) -> FeatHealing:
    """Spend the patient's largest Hit Die, rerolling a 1, plus the healer's proficiency bonus."""
    size = patient.dice_left[0]
    kept, faces = hit_dice.roll(size, RollMode.PLAIN, dice)
    if kept == 1:
        (kept,) = dice.roll(Throw(1, size, "Hit Die again", "Healer feat"))
        faces = (*faces, kept)
    healing = Healing(healer.proficiency, doubled=patient.traits.periapt)
    die = SpentDie(size, RollMode.PLAIN, kept, faces, healing)
    return FeatHealing(hit_dice.spend(patient, die, house), die)


def has_speedy_recovery(sheet: Sheet, house: HouseRules) -> bool:
    return sheet.traits.durable and house.edition.durable == "helps death saves"


def speedy_recovery(sheet: Sheet, house: HouseRules, dice: Dice) -> FeatHealing:
    """Use 2024's Durable feat: spend the largest Hit Die, and heal the roll with no Con."""
    size = sheet.dice_left[0]
    kept, faces = hit_dice.roll(size, RollMode.PLAIN, dice)
    die = SpentDie(size, RollMode.PLAIN, kept, faces, Healing(0, doubled=sheet.traits.periapt))
    return FeatHealing(hit_dice.spend(sheet, die, house), die)


def roll_field_dice(
    sheet: Sheet, most: int, house: HouseRules, dice: Dice
) -> tuple[Sheet, list[SpentDie]]:
    """Spend up to `most` Hit Dice outside a rest, each plus Con, largest first, until full."""
    spent: list[SpentDie] = []
    while len(spent) < most and sheet.dice_left and sheet.status(house).missing:
        size = sheet.dice_left[0]
        kept, faces = hit_dice.roll(size, RollMode.PLAIN, dice)
        spent.append(
            SpentDie(size, RollMode.PLAIN, kept, faces, hit_dice.healing_in_rest(sheet, house))
        )
        sheet = hit_dice.spend(sheet, spent[-1], house)
    return sheet, spent
