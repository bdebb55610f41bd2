"""The character form, and the GM's corrections."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from bot.engine.refusal import Refusal
from bot.engine.state import HOUR, MAX_AMOUNT
from bot.engine.text.cards import Field
from bot.engine.text.formatting import count, quoted, signed
from bot.engine.text.parsing import (
    folded,
    plain,
    read_all,
    read_change,
    read_choice,
    read_number,
    read_yes,
)
from bot.rulesets.revisited import clock, wounds
from bot.rulesets.revisited.house import House, house_rules
from bot.rulesets.revisited.sheet import (
    CON_RANGE,
    FATAL_EXHAUSTION,
    MAX_DICE,
    MEDICINE_RANGE,
    SIZES,
    Hero,
    Play,
    Pool,
    Sheet,
)

MAX_HP, HIT_DICE, CON, MEDICINE, KITS = FORM = (
    Field("Max HP", "44"),
    Field("Hit Dice", "5d10, or 3d8 + 2d6"),
    Field("Con modifier", "The modifier, not the score: +2"),
    Field("Medicine bonus", "+5"),
    Field("Kit uses", "A new healer's kit has 10. Blank for none", required=False),
)
ADJUSTABLE = {
    "hp": "current HP",
    "state": "dead, alive, stable or dying",
    "exhaustion": "exhaustion level",
    "temp": "temporary HP",
    "kits": "kit uses",
    **{f"d{size}": f"d{size} Hit Dice left" for size in sorted(SIZES)},
    "max_hp": "max HP",
    "hit_dice": "all Hit Dice, such as 5d10",
    "con": "Con modifier",
    "medicine": "Medicine bonus",
    "successes": "death-save successes",
    "failures": "death-save failures",
    "wakes_in": "hours until a stable character wakes",
    "short_rests": "short rests had today",
    "long_rested": "had today's long rest, yes or no",
    "awake": "hours since any rest",
    "since_long_rest": "hours since a long rest",
}
_NUMBERS = {
    "temp": (0, MAX_AMOUNT),
    "kits": (0, MAX_AMOUNT),
    "con": CON_RANGE,
    "medicine": MEDICINE_RANGE,
    "short_rests": (0, clock.RESTS_A_DAY),
}
_LOOKS_LIKE_A_SCORE = range(8, 31)
_POOL = re.compile(r"([0-9]{0,3}) ?(?:[x×*] ?)?d ?([0-9]{1,3})(?![0-9])s?[ ,;+/&]*(?:and )?")


def read_hit_dice(text: str) -> tuple[Pool, ...]:
    typed, at, totals = folded(text), 0, Counter[int]()
    while pool := _POOL.match(typed, at):
        totals[int(pool[2])] += int(pool[1] or 1)
        at = pool.end()
    if at < len(typed) or not totals:
        raise Refusal(
            f"Hit Dice: {quoted(text)} is not a list of dice. Type 5d10 or 3d8 + 2d6, no bonus."
        )
    if strange := [size for size in totals if size not in SIZES]:
        raise Refusal(f"Hit Dice: there is no d{strange[0]} Hit Die. Use d6, d8, d10 or d12.")
    if not 1 <= totals.total() <= MAX_DICE:
        raise Refusal(f"Hit Dice: that is {totals.total()} dice. Type from 1 to {MAX_DICE} in all.")
    return tuple(Pool(size, totals[size], totals[size]) for size in SIZES if totals[size])


def _read_con(text: str) -> int:
    typed = plain(text)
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
    limits = {MAX_HP: (1, MAX_AMOUNT), MEDICINE: MEDICINE_RANGE, KITS: (0, MAX_AMOUNT)}
    return read_number(field.label, text, *limits[field])


def read_form(answers: Sequence[str]) -> Sheet:
    max_hp, dice, con, medicine, kits = read_all(_read_field, FORM, answers)
    return Sheet(max_hp, max_hp, dice, con, medicine, kits)


def form_values(sheet: Sheet) -> list[str]:
    dice = " + ".join(f"{pool.total}d{pool.size}" for pool in sheet.dice)
    return [str(sheet.max_hp), dice, signed(sheet.con), signed(sheet.medicine), str(sheet.kits)]


def _with_max_hp(sheet: Sheet, max_hp: int, house: House) -> Sheet:
    """Keeps the damage taken, and neither wakes anyone nor drops them."""
    new = replace(sheet, max_hp=max_hp)
    return replace(new, hp=sheet.hp and max(1, new.ceiling(house) - sheet.missing(house)))


def _spent(sheet: Sheet) -> int:
    return sum(pool.total - pool.left for pool in sheet.dice)


def _with_dice(sheet: Sheet, pools: tuple[Pool, ...]) -> Sheet:
    """Keeps the number of dice spent: of the same size where it can, or else the largest."""
    was = {pool.size: pool.total - pool.left for pool in sheet.dice}
    kept = [replace(p, left=max(0, p.total - was.get(p.size, 0))) for p in pools]
    owed = _spent(sheet) - sum(p.total - p.left for p in kept)
    for index, pool in enumerate(kept):
        taken = min(owed, pool.left)
        kept[index], owed = replace(pool, left=pool.left - taken), owed - taken
    return replace(sheet, dice=tuple(kept))


def revise(old: Sheet, new: Sheet, house: House, by_gm: bool) -> Sheet:
    sheet = _with_dice(_with_max_hp(old, new.max_hp, house), new.dice)
    # Otherwise shrinking a sheet and growing it again would refill it.
    if not by_gm and sheet.missing(house) < old.missing(house):
        raise Refusal(
            f"Max HP: {new.max_hp} is too low to keep the {old.missing(house)} damage taken. "
            "Heal first, or ask a GM to /adjust it."
        )
    if not by_gm and _spent(sheet) < _spent(old):
        raise Refusal(
            f"Hit Dice: that is too few to keep the {count(_spent(old), 'die', 'dice')} spent. "
            "Rest first, or ask a GM to /adjust it."
        )
    return replace(sheet, con=new.con, medicine=new.medicine, kits=new.kits)


def _with_state(turn: Play, character: Hero, state: str) -> Sheet:
    sheet = character.sheet
    if state == "dead":
        return wounds.die(sheet)
    if sheet.dead:
        level = min(sheet.exhaustion, FATAL_EXHAUSTION - 1)
        sheet = replace(sheet, dead=False, exhaustion=level, awake=0, since_long_rest=0)
    if state == "stable":
        return wounds.stabilise(sheet, turn.dice(character))
    if state == "dying":
        return replace(sheet, hp=0, wakes_in=0)
    return wounds.regain_hp(sheet, 0 if sheet.hp else 1, house_rules(turn.campaign.settings))


def _with_saves(turn: Play, character: Hero, field: str, text: str) -> Sheet:
    sheet = character.sheet
    if not sheet.dying:
        raise Refusal(f"{character.name} is not dying. Adjust their state to dying first.")
    saves = read_change(field.title(), text, getattr(sheet, field), 0, 3)
    if saves < 3:
        return replace(sheet, **{field: saves})
    return _with_state(turn, character, "dead" if field == "failures" else "stable")


def adjust(turn: Play, character: Hero, field: str, text: str) -> Sheet:
    sheet, house, label = character.sheet, house_rules(turn.campaign.settings), ADJUSTABLE[field]
    label = label[0].upper() + label[1:]
    if field == "state":
        states = {state: state for state in ("dead", "alive", "stable", "dying")}
        return _with_state(turn, character, read_choice("a state", text, states))
    if sheet.dead and field in ("hp", "temp", "exhaustion"):
        raise Refusal(f"{character.name} is dead. To revive them, adjust their state to alive.")
    if field in ("short_rests", "long_rested"):
        sheet = clock.on_day(sheet, turn.campaign.clock)
    if field in _NUMBERS:
        value = read_change(label, text, getattr(sheet, field), *_NUMBERS[field])
        return replace(sheet, **{field: value})
    match field:
        case "hp":
            hp = read_change(label, text, sheet.hp, 0, sheet.ceiling(house))
            return wounds.regain_hp(replace(sheet, hp=0), hp, house)
        case "max_hp":
            return _with_max_hp(
                sheet, read_change("Max HP", text, sheet.max_hp, 1, MAX_AMOUNT), house
            )
        case "hit_dice":
            return _with_dice(sheet, read_hit_dice(text))
        case "exhaustion":
            level = read_change(label, text, sheet.exhaustion, 0, FATAL_EXHAUSTION)
            return wounds.with_exhaustion(sheet, level, house)
        case "successes" | "failures":
            return _with_saves(turn, character, field, text)
        case "long_rested":
            return replace(sheet, long_rested=read_yes(text))
        case "wakes_in":
            if not sheet.stable:
                raise Refusal(
                    f"{character.name} is not stable. Adjust their state to stable first."
                )
            return replace(
                sheet, wakes_in=read_change(label, text, sheet.wakes_in // HOUR, 1, 4) * HOUR
            )
        case "awake" | "since_long_rest":
            hours = read_change(label, text, getattr(sheet, field) // HOUR, 0, MAX_AMOUNT)
            return replace(sheet, **{field: hours * HOUR})
    for pool in sheet.dice:
        if field == f"d{pool.size}":
            left = read_change(f"The {field} dice left", text, pool.left, 0, pool.total)
            return replace(
                sheet, dice=tuple(replace(p, left=left) if p is pool else p for p in sheet.dice)
            )
    raise Refusal(f"{character.name} has no {field} Hit Dice. Adjust hit_dice to give them some.")
