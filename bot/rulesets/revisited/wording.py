"""How Healing Revisited's values and rolls are written."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby

from bot.engine.state import DAY, HOUR
from bot.engine.text.formatting import bar, changes, count, number, percent, plus
from bot.rulesets.revisited import clock, d20
from bot.rulesets.revisited.d20 import Rolled
from bot.rulesets.revisited.hit_dice import Extra, Spent, Way
from bot.rulesets.revisited.house import House
from bot.rulesets.revisited.sheet import Sheet

_HOW = {
    Way.PLAIN: "",
    Way.ADVANTAGE: " with advantage",
    Way.DISADVANTAGE: " with disadvantage",
    Way.HALF: " at half",
    Way.MAXIMUM: " at maximum",
}
_LONG_RULES = {Way.PLAIN: "R12", Way.MAXIMUM: "R14"}


def game_time(now: int) -> str:
    return f"Day {clock.day(now)}, {now % DAY // HOUR:02}:{now % HOUR:02}"


def span(minutes: int) -> str:
    hours, left = divmod(minutes, HOUR)
    if hours >= 96 and minutes % DAY == 0:
        return count(minutes // DAY, "day")
    parts = [count(hours, "hour")] * bool(hours or not left) + [count(left, "minute")] * bool(left)
    return " ".join(parts)


def values(sheet: Sheet, house: House) -> dict[str, str]:
    return {
        "HP": f"{sheet.hp}/{sheet.ceiling(house)}",
        "Temp": str(sheet.temp),
        **{f"d{pool.size}": f"{pool.left}/{pool.total}" for pool in sheet.dice},
        "Kits": str(sheet.kits),
        "Exhaustion": str(sheet.exhaustion),
    }


def saves(sheet: Sheet) -> str:
    return f"Successes {sheet.successes}/3 · Failures {sheet.failures}/3"


@lru_cache(maxsize=256)
def status(sheet: Sheet, house: House) -> str:
    parts = [f"{label} {value}" for label, value in values(sheet, house).items() if value != "0"]
    if sheet.dying:
        parts.append(saves(sheet))
    elif sheet.stable:
        parts.append(f"Wakes in {span(sheet.wakes_in)}")
    return f"{bar(sheet.hp, sheet.ceiling(house))} {' · '.join(parts)}"


def difference(before: Sheet, after: Sheet, house: House) -> list[str]:
    change = changes(values(before, house), values(after, house))
    return [" · ".join(change)] if change else []


def stabilised(before: Sheet, after: Sheet) -> list[str]:
    if not after.stable or before.stable:
        return []
    hours = after.wakes_in // HOUR
    return [f"🎲 d4 {hours}: wakes with 1 HP in {count(hours, 'hour')} (B5)"]


def _kept(kept: int, faces: Sequence[int]) -> str:
    return f"{kept} (not {sum(faces) - kept})" if len(faces) > 1 else str(kept)


def roll(rolled: Rolled) -> str:
    test = rolled.d20
    terms = plus(test.bonus) if test.bonus else ""
    terms += f"{plus(test.modifier)} modifier" if test.modifier else ""
    terms += f"{plus(-test.penalty)} exhaustion" if test.penalty else ""
    total = f"{terms} = {number(test.total(rolled.faces))}" if terms else ""
    die = "d20 with disadvantage" if test.disadvantage else "d20"
    kept = _kept(min(rolled.faces), rolled.faces)
    return f"🎲 {die}: {kept}{total} · DC {test.dc}, {percent(d20.chance(test))} to pass"


def die(size: int, way: Way) -> str:
    return f"d{size}{_HOW[way]}"


def how(way: Way) -> str:
    return _HOW[way]


def average(hp: Fraction) -> str:
    return f"+{float(hp):.1f} HP".replace(".0 ", " ")


def dice_spent(dice: Sequence[Spent], con: int, kind: str, earlier: int) -> list[str]:
    """One line for each run of like dice. `earlier` dice were spent in this rest before."""

    def rule(index: int, way: Way) -> str:
        if kind == "long":
            return _LONG_RULES.get(way, "R13")
        return "R10" if index else "R8"

    def term(spent: Spent) -> str:
        total = spent.kept + con
        floor = f", so {spent.healed}" if spent.healed != total else ""
        return f"{_kept(spent.kept, spent.faces)}{plus(con)} = {number(total)}{floor}"

    runs = groupby(enumerate(dice, earlier), lambda n: (n[1].size, n[1].way, rule(n[0], n[1].way)))
    return [
        f"🎲 {die(size, way)} ({why}): " + "; ".join(term(spent) for _, spent in run)
        for (size, way, why), run in runs
    ]


def bonus(extra: Extra) -> str:
    parts = [f"{extra.count}d{extra.sides}"] * bool(extra.count)
    return " + ".join(parts + [str(extra.amount)] * bool(extra.amount))
