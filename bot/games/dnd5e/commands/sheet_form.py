"""The character form: its fields, reading its answers, and warning of likely typing mistakes."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from bot.engine.cards import Field
from bot.engine.dice import expressions
from bot.engine.formatting import count, quoted, signed
from bot.engine.parsing import folded, normalise_text, read_form_answers, read_number
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.importers.features import KIT_USES
from bot.games.dnd5e.rules.hit_dice import replace_pools
from bot.games.dnd5e.rules.sheet import CON_RANGE, MAX_DICE, MEDICINE_RANGE, SIZES, Pool, Sheet

MAX_HP = Field("Max HP", "44")
HIT_DICE = Field("Hit Dice", "One for each level: 5d10, or 3d8 + 2d6")
CON = Field("Con modifier", "The modifier, not the score: +2")
MEDICINE = Field("Medicine bonus", "+5")
KITS = Field("Kit uses", "A new healer's kit has 10. Blank for none", required=False)
FORM = (MAX_HP, HIT_DICE, CON, MEDICINE, KITS)
_LOOKS_LIKE_A_SCORE = range(8, 31)
# Between pools, people also write a comma, "and", a slash or only a space.
_BETWEEN_POOLS = re.compile(r"(d ?[0-9]+)s?(?:[ ,;+/&]|and)+(?=[0-9]* ?[x×*]? ?d)")


def read_hit_dice(text: str) -> tuple[Pool, ...]:
    """Return full pools of Hit Dice for text such as "3d8 + 2d6", or refuse it."""
    typed = re.sub(r" ?[x×*] ?d", "d", _BETWEEN_POOLS.sub(r"\1+", folded(text))).rstrip("s ,;+")
    try:
        totals, bonus = expressions.read_expression(typed).sum_of_dice() or ({}, 0)
    except Refusal:
        totals, bonus = {}, 0
    if bonus or not totals:
        raise Refusal(
            f"Hit Dice: {quoted(text)} is not a list of dice. Type 5d10 or 3d8 + 2d6, no bonus."
        )
    if strange := [size for size in totals if size not in SIZES]:
        raise Refusal(f"Hit Dice: there is no d{strange[0]} Hit Die. Use d4, d6, d8, d10 or d12.")
    if (level := sum(totals.values())) > MAX_DICE:
        raise Refusal(f"Hit Dice: that is {level} dice. Type from 1 to {MAX_DICE} in all.")
    return tuple(Pool(size, totals[size], totals[size]) for size in SIZES if size in totals)


def _read_con(text: str) -> int:
    """Return the Con modifier typed. Refuse a number that looks like a Constitution score."""
    typed = normalise_text(text)
    if typed in map(str, _LOOKS_LIKE_A_SCORE):
        modifier = signed((int(typed) - 10) // 2)
        raise Refusal(
            f"Con modifier: {typed} looks like a Constitution score. Its modifier is {modifier}; "
            "type the modifier, with its sign."
        )
    return read_number(CON.label, text, *CON_RANGE)


def _read_field(field: Field, text: str) -> Any:
    if field is HIT_DICE:
        return read_hit_dice(text)
    if field is CON:
        return _read_con(text)
    if field is KITS and folded(text) in ("", "none", "-"):
        return 0
    if field is MAX_HP and (typed := re.fullmatch(r"([0-9]+) ?(?:/ ?\1)? ?(?:hp)?", folded(text))):
        text = typed[1]
    limits = {MAX_HP: (1, MAX_AMOUNT), MEDICINE: MEDICINE_RANGE, KITS: (0, MAX_AMOUNT)}
    return read_number(field.label, text, *limits[field])


def read_form(answers: Sequence[str]) -> Sheet:
    """Return a new sheet at full HP from the answers to `FORM`, or refuse any mistakes in them."""
    max_hp, dice, con, medicine, kits = read_form_answers(_read_field, FORM, answers)
    return Sheet(max_hp, max_hp, dice, con, medicine, kits)


def _format_hit_dice(sheet: Sheet) -> str:
    return " + ".join(f"{pool.total}d{pool.size}" for pool in sheet.dice)


def form_values(sheet: Sheet) -> list[str]:
    """Return the sheet's numbers as text, in the order of the fields of `FORM`."""
    dice = _format_hit_dice(sheet)
    return [str(sheet.max_hp), dice, signed(sheet.con), signed(sheet.medicine), str(sheet.kits)]


def _with_max_hp(sheet: Sheet, max_hp: int, house: HouseRules) -> Sheet:
    """Change max HP and keep the damage taken, but never move HP to or from 0."""
    new = replace(sheet, max_hp=max_hp)
    new = replace(new, drained=min(new.drained, max_hp - 1)) if new.adjusted_max_hp <= 0 else new
    hp = max(1, new.status(house).max_hp - sheet.status(house).missing)
    return replace(new, hp=hp if sheet.hp else 0)


def revise(old: Sheet, new: Sheet, house: HouseRules, by_gm: bool) -> Sheet:
    """Return `old` with `new`'s numbers. Refuse a player if that erases damage or spent dice."""
    sheet = replace_pools(_with_max_hp(old, new.max_hp, house), new.dice)
    # Otherwise shrinking a sheet and growing it again would refill it.
    taken = old.status(house).missing
    if not by_gm and sheet.status(house).missing < taken:
        raise Refusal(
            f"Max HP: {new.max_hp} is too low to keep the {taken} damage taken. "
            "Heal first, or ask a GM to /adjust it."
        )
    if not by_gm and sheet.dice_spent < old.dice_spent:
        raise Refusal(
            f"Hit Dice: that is too few to keep the {count(old.dice_spent, 'die', 'dice')} spent. "
            "Rest first, or ask a GM to /adjust it."
        )
    return replace(sheet, con=new.con, medicine=new.medicine, kits=new.kits)


# Tough's 2, and 1 each for a dwarf, a draconic sorcerer and a berserker axe.
_MOST_EXTRA_A_LEVEL = 5
_BOON_OF_FORTITUDE, _BOON_LEVEL = 40, 19
# Beyond expertise: Wisdom's 5, and a few from items.
_MOST_EXTRA_MEDICINE = 8


def suspect_values(sheet: Sheet, old: Sheet | None) -> list[str]:
    """Return a warning for each value that looks mistyped, unless `old` had the same numbers."""
    warnings = []
    least = sheet.level * max(1, 1 + sheet.con)
    most = sum(pool.total * max(1, pool.size + sheet.con) for pool in sheet.dice)
    extra = sheet.level * _MOST_EXTRA_A_LEVEL
    if sheet.level >= _BOON_LEVEL:
        extra += _BOON_OF_FORTITUDE
    same_hp = old and form_values(old)[:3] == form_values(sheet)[:3]  # max HP, Hit Dice and Con
    if not (same_hp or least <= sheet.max_hp <= most + extra):
        warnings.append(
            f"Max HP is {sheet.max_hp}, but {_format_hit_dice(sheet)} with Con {signed(sheet.con)} "
            f"gives {least} to {most}. Hit Dice are one for each level: 5d10 at level 5."
        )
    same_medicine = old and (old.medicine, old.level) == (sheet.medicine, sheet.level)
    if not same_medicine and sheet.medicine > 2 * sheet.proficiency + _MOST_EXTRA_MEDICINE:
        warnings.append(
            f"Medicine {signed(sheet.medicine)} is very high at level {sheet.level}. "
            "It is the bonus added to the d20, not a score."
        )
    if sheet.kits == 1 and not (old and old.kits):
        warnings.append(f"Kit uses is 1, but one new healer's kit has {KIT_USES} uses.")
    return warnings
