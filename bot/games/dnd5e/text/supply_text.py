"""Supplies in words: what the party has, and who has gone without."""

from collections import Counter
from collections.abc import Collection, Sequence

from bot.engine.formatting import count, join_and, number, titled
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import supplies
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.rules.supplies import Meal


def format_names(names: Sequence[str]) -> str:
    """Return the keys of supplies as a phrase, such as "rations and lamp oil"."""
    return join_and([name.replace("_", " ") for name in names])


def format_amount(n: int, name: str) -> str:
    return f"{number(n)} {'ration' if (n, name) == (1, 'rations') else format_names([name])}"


def totals(party: Collection[Sheet], house: HouseRules) -> list[str]:
    """Return a line for each supply: the party's total, and how many days it will last."""
    lines = []
    for name in house.supplies if party else ():
        total, daily = supplies.total_carried(party, name, house), supplies.daily_need(party, name)
        line = f"🎒 {titled(name)}: {number(total) if total else 'none'}"
        if total and daily:
            days = count(total // daily, "day") if total >= daily else "less than a day"
            line += f", enough for {days}{' in the wild' if house.haven else ''}"
        lines.append(line)
    return lines


def describe_missed(meals: Sequence[Meal]) -> str:
    """Return the supplies missed at these meals, as in "rations for 2 days and water", or ""."""
    missed = Counter(name for meal in meals for name in meal.without)
    spans = {name: f" for {n} days" if n > 1 else "" for name, n in missed.items()}
    return join_and([format_names([name]) + span for name, span in spans.items()])


def meal_story(sheet: Sheet, meals: Sequence[Meal]) -> list[str]:
    """Return what a character shared or went without at these meals, for a rest's story."""
    given = Counter[str]()
    for meal in meals:
        for name, n in meal.paid:
            eaten = 0 if name in meal.without else supplies.need(sheet, name)
            given[name] += max(0, n - eaten)
    shared = join_and([format_amount(n, name) for name, n in given.items() if n])
    parts = [f"{'Their pack gives' if sheet.dead else 'Shares'} {shared}"] if shared else []
    return [*parts, f"Goes without {missed}"] if (missed := describe_missed(meals)) else parts


def describe_hunger(sheet: Sheet, house: HouseRules) -> str:
    """Return what a character is going without, such as "water for 2 days", or ""."""
    lacking = [(name, n) for name, n in sheet.without if name in house.supplies and not sheet.dead]
    return join_and([f"{format_names([name])} for {count(n, 'day')}" for name, n in lacking])
