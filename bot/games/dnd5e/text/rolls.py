"""How rolls are written: what counted for the card, and all the working for the log."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby

from bot.engine.state import HOUR
from bot.engine.text.formatting import count, number, percent, plus
from bot.games.dnd5e.rules import d20
from bot.games.dnd5e.rules.d20 import D20Result
from bot.games.dnd5e.rules.hit_dice import Spent, Way
from bot.games.dnd5e.rules.patient import Bonus
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.text.traits import TITLES

HOW = {
    Way.PLAIN: "",
    Way.ADVANTAGE: " with advantage",
    Way.DISADVANTAGE: " with disadvantage",
    Way.HALF: " at half",
    Way.MAXIMUM: " at maximum",
    Way.AVERAGE: " at average",
}
ORDINALS = (
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
)
BONUSES = {"bonus": "Extra healing", "song": "Song of Rest", "meal": "Chef's meal"}


def _sum(rolled: D20Result, die: str) -> str:
    test = rolled.d20
    terms = plus(test.bonus) if test.bonus else ""
    if rolled.modifier:
        what = f"({test.modifier})" if rolled.modifier.rolls else "modifier"
        terms += f"{plus(rolled.modifier.total)} {what}"
    if test.penalty:
        terms += f"{plus(-test.penalty)} exhaustion"
    return f"{die}{terms} = {number(rolled.total)}" if terms else die


def traits_in(rolled: D20Result) -> list[str]:
    """Return the traits that had a part in a roll."""
    test = rolled.d20
    traits = [TITLES[field] for field in test.advantage_from]
    if traits and test.edge is None:
        traits[-1] += ", cancelled by disadvantage"
    if test.is_save and test.bonus:
        traits.insert(0, TITLES["save_bonus"])
    if rolled.rerolled is not None:
        traits.append(TITLES["halfling_luck"])
    if rolled.counted != rolled.kept:
        traits.append(TITLES["periapt" if test.is_save else "reliable_talent"])
    return traits


def in_brackets(traits: Sequence[str]) -> str:
    return f" ({', '.join(traits)})" if traits else ""


def d20_counted(rolled: D20Result) -> str:
    edge = f", with {rolled.d20.edge}" if rolled.d20.edge else ""
    traits = in_brackets(traits_in(rolled))
    return f"🎲 {_sum(rolled, str(rolled.counted))} against DC {rolled.d20.dc}{edge}{traits}"


def d20_working(rolled: D20Result) -> str:
    test, faces = rolled.d20, rolled.faces
    die = str(rolled.kept)
    if rolled.rerolled is not None:
        die += f" (rolled {' and '.join(map(str, faces))}, then {rolled.rerolled} for the 1)"
    elif len(faces) > 1:
        die += f" (not {sum(faces) - rolled.kept})"
    if rolled.counted != rolled.kept:
        die += f", counted as {rolled.counted}"
    name = f"d20 with {test.edge}" if test.edge else "d20"
    chance = f"DC {test.dc}, {percent(d20.chance(test))} to pass"
    return f"🎲 {name}: {_sum(rolled, die)} · {chance}{in_brackets(traits_in(rolled))}"


def waking_time(sheet: Sheet) -> str:
    """Return when someone wakes who has just become stable, or been knocked out."""
    if sheet.hp:
        return "Unconscious until any healing, a passed Medicine check, or an hour has gone by"
    return f"Wakes with 1 HP in {count(sheet.wakes_in // HOUR, 'hour')} (a d4)"


def die(size: int, way: Way) -> str:
    return f"d{size}{HOW[way]}"


def die_traits(dice: Sequence[Spent]) -> list[str]:
    traits = []
    if any(d.healing.durable and d.kept + d.healing.added < d.healing.least for d in dice):
        traits.append(TITLES["durable"])
    if any(d.healing.doubled for d in dice):
        traits.append(TITLES["periapt"])
    return traits


def dice_counted(dice: Sequence[Spent]) -> str:
    kept = ", ".join(str(spent.kept) for spent in dice)
    return f"Hit {'Dice' if len(dice) > 1 else 'Die'} {kept}{in_brackets(die_traits(dice))}"


def die_sum(spent: Spent) -> str:
    kept, total = str(spent.kept), spent.kept + spent.healing.added
    if len(spent.faces) > 1:
        kept += f" (not {sum(spent.faces) - spent.kept})"
    text = f"{kept}{plus(spent.healing.added)} = {number(total)}" if spent.healing.added else kept
    return text if spent.healed == total else f"{text}, so {spent.healed}"


def dice_working(dice: Sequence[Spent]) -> list[str]:
    """Return one line for each run of like dice."""
    runs = groupby(dice, lambda spent: die(spent.size, spent.way))
    return [f"🎲 {name}: {'; '.join(map(die_sum, run))}" for name, run in runs]


def bonus(extra: Bonus) -> str:
    dice = f"{extra.count}d{extra.sides}" if extra.count else ""
    return " + ".join(filter(None, [dice, str(extra.amount or "")]))


def tenths(value: Fraction) -> str:
    return f"{float(value):.1f}".removesuffix(".0")


def average(hp: Fraction) -> str:
    return f"+{tenths(hp)} HP"


def dice_used(dice: Fraction) -> str:
    return "1 die" if tenths(dice) == "1" else f"{tenths(dice)} dice"
