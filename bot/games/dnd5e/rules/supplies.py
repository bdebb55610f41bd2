"""Supplies: what a party carries, how it shares a meal, and who goes without."""

from collections.abc import Collection, Mapping

from msgspec import Struct
from msgspec.structs import replace

from bot.engine import budget
from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.sheet import Sheet


class Meal(Struct, frozen=True):
    """One character's part in a meal: the supplies that left their pack, and those they missed."""

    paid: tuple[tuple[str, int], ...] = ()
    without: tuple[str, ...] = ()


def need(sheet: Sheet, name: str) -> int:
    """Return how much of the supply the character uses each day, which is none if dead."""
    return 0 if sheet.dead else sheet.need(name)


def daily_need(party: Collection[Sheet], name: str) -> int:
    return sum(need(sheet, name) for sheet in party)


def total_carried(party: Collection[Sheet], name: str, house: HouseRules) -> int:
    return sum(sheet.counter_values(house)[name] for sheet in party)


def _who_eats(party: Mapping[int, Sheet], name: str, packs: Mapping[int, int]) -> dict[int, int]:
    """Return the amount eaten by each character who gets their full need of the supply, by id.

    Those who carry their own come first, then the most exhausted, and then whoever has waited
    longest. Companions come after everyone else.
    """

    def place_in_queue(id: int) -> tuple[bool, bool, int, int]:
        sheet = party[id]
        waited = dict(sheet.without).get(name, 0)
        return sheet.is_companion, packs[id] < need(sheet, name), -sheet.exhaustion, -waited

    fed, left = {}, sum(packs.values())
    for id in sorted(party, key=place_in_queue):
        if (wanted := need(party[id], name)) <= left:
            fed[id] = wanted
            left -= wanted
    return fed


def share_meal(party: Mapping[int, Sheet], house: HouseRules) -> dict[int, Meal]:
    """Share out one meal, and return each character's part by id.

    Each eats from their own pack first, then from those of companions and of anyone who needs none,
    and then from the fullest.
    """
    if house.haven or not house.supplies:
        return dict.fromkeys(party, Meal())
    budget.spend(15 * len(party) * len(house.supplies))
    counts = {id: sheet.counter_values(house) for id, sheet in party.items()}
    paid: dict[int, list[tuple[str, int]]] = {id: [] for id in party}
    without: dict[int, list[str]] = {id: [] for id in party}
    for name in house.supplies:
        packs = {id: counts[id][name] for id in party}
        fed = _who_eats(party, name, packs)
        left = {id: max(0, packs[id] - fed.get(id, 0)) for id in party}
        spare = {id for id, sheet in party.items() if sheet.is_companion or not need(sheet, name)}
        for _ in range(sum(max(0, wanted - packs[id]) for id, wanted in fed.items())):
            budget.spend(2 * len(party))
            left[max(left, key=lambda id: (left[id] > 0, id in spare, left[id]))] -= 1
        for id in party:
            if left[id] < packs[id]:
                paid[id].append((name, packs[id] - left[id]))
            if id not in fed:
                without[id].append(name)
    return {id: Meal(tuple(paid[id]), tuple(without[id])) for id in party}


def eat(sheet: Sheet, meal: Meal, house: HouseRules) -> Sheet:
    """Take the meal's supplies from the pack, and update the days gone without each supply."""
    if meal.paid:
        pack = sheet.counter_values(house)
        sheet = sheet.with_counters({name: pack[name] - n for name, n in meal.paid})
    days = dict(sheet.without)
    lacking = ((name, min(MAX_AMOUNT, days.get(name, 0) + 1)) for name in meal.without)
    return replace(sheet, without=tuple(lacking))


def clear_needless_hunger(sheet: Sheet, house: HouseRules) -> Sheet:
    """Clear the days gone without a supply, if in a haven or the character no longer needs it."""
    needed = [name for name in house.supplies if need(sheet, name) and not house.haven]
    return replace(sheet, without=tuple(pair for pair in sheet.without if pair[0] in needed))
