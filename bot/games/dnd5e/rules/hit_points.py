"""Changing a character's HP and max HP: healing, exhaustion, Aid, death and revival."""

from collections.abc import Iterable

from msgspec.structs import replace

from bot.engine.state import DAY, HOUR
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.sheet import MAX_BOOSTS, Boost, Injury, Sheet

AID_LASTS, FEAST_LASTS = 8 * HOUR, DAY


def die(sheet: Sheet) -> Sheet:
    """Return the sheet of the character once dead."""
    return replace(
        sheet, dead=True, hp=0, temp=0, successes=0, failures=0, wakes_in=0, knocked_out=False
    )


def clear_saves(sheet: Sheet, house: HouseRules) -> Sheet:
    """Clear passed death saves, and failed ones unless the house rules keep them."""
    return replace(sheet, successes=0, failures=sheet.failures if house.keeps_failures else 0)


def _with_hp(sheet: Sheet, hp: int, most: int) -> Sheet:
    """Set HP, capped at `most`. During a rest, add whatever is cut off to `over_max`."""
    if hp <= most or sheet.over_max is None:
        return replace(sheet, hp=min(hp, most))
    return replace(sheet, hp=most, over_max=sheet.over_max + hp - most)


def regain_hp(sheet: Sheet, amount: int, house: HouseRules) -> Sheet:
    """B3: heal the living, up to max HP. Any HP wakes the character, and calls `clear_saves`."""
    if amount == 0 or sheet.dead:
        return sheet
    healed = _with_hp(sheet, sheet.hp + amount, sheet.status(house).max_hp)
    return replace(clear_saves(healed, house), wakes_in=0, knocked_out=False)


def set_hp(sheet: Sheet, hp: int, house: HouseRules) -> Sheet:
    """Set current HP. 0 leaves the character dying, unless they were on 0 already."""
    if hp == sheet.hp:
        return sheet
    return regain_hp(replace(sheet, hp=0, wakes_in=0, knocked_out=False), hp, house)


def correct_hp(sheet: Sheet, hp: int, house: HouseRules) -> Sheet:
    """Set HP as a correction. It is not healing or damage, so `hp + over_max` stays the same."""
    after = set_hp(sheet, hp, house)
    if sheet.over_max is None:
        return after
    return replace(after, over_max=sheet.over_max + sheet.hp - after.hp)


def gain_temp_hp(sheet: Sheet, amount: int) -> Sheet:
    """B1: give temporary HP. They do not add up, so the larger amount is kept."""
    return replace(sheet, temp=max(sheet.temp, amount))


def cap_hp(sheet: Sheet, house: HouseRules) -> Sheet:
    """Cap current HP, after max HP has fallen. B8: a maximum of 0 is death."""
    if sheet.adjusted_max_hp <= 0:
        return die(sheet)
    return _with_hp(sheet, sheet.hp, sheet.status(house).max_hp)


def with_injuries(sheet: Sheet, injuries: Iterable[Injury], house: HouseRules) -> Sheet:
    """Replace the character's injuries. A max HP that rises as a result gives no HP back."""
    return cap_hp(replace(sheet, injuries=tuple(injuries)), house)


def with_exhaustion(sheet: Sheet, level: int, house: HouseRules) -> Sheet:
    """B6: set the level of exhaustion. The last level kills, and a lower one may halve max HP."""
    if level >= house.exhaustion_kills:
        return die(replace(sheet, exhaustion=house.exhaustion_kills))
    return cap_hp(replace(sheet, exhaustion=max(0, level)), house)


def _effective_boosts(boosts: Iterable[Boost]) -> tuple[Boost, ...]:
    """Return the boosts that will ever count, largest first: each outlasts every larger one."""
    kept: list[Boost] = []
    for boost in sorted(boosts, key=lambda b: (-b.amount, -b.ends_in)):
        if boost.ends_in > (kept[-1].ends_in if kept else 0):
            kept.append(boost)
    return tuple(kept[:MAX_BOOSTS])


def with_aids(sheet: Sheet, aids: Iterable[Boost]) -> Sheet:
    """Replace the character's Aids, dropping any that will never count. Current HP is unchanged."""
    largest, *lesser = _effective_boosts(aids) or [Boost(0, 0)]
    return replace(
        sheet, aid=largest.amount, aid_ends_in=largest.ends_in, lesser_aids=tuple(lesser)
    )


def cast_aid(sheet: Sheet, amount: int, house: HouseRules) -> Sheet:
    """B7: raise max and current HP for 8 hours. The largest Aid that is running counts."""
    raised = with_aids(sheet, [*sheet.aids, Boost(amount, AID_LASTS)])
    return regain_hp(raised, raised.aid - sheet.aid, house)


def eat_feast(sheet: Sheet, amount: int, house: HouseRules) -> Sheet:
    """B7: Heroes' Feast raises max and current HP for 24 hours, and adds to Aid."""
    raised = replace(sheet, feasts=_effective_boosts([*sheet.feasts, Boost(amount, FEAST_LASTS)]))
    return regain_hp(raised, raised.feast - sheet.feast, house)


def revive(sheet: Sheet, hp: int, house: HouseRules) -> Sheet:
    """B10: bring the character back with that many HP, and perhaps one level less exhaustion."""
    lifts = house.edition.revival_lifts_a_level or sheet.exhaustion >= house.exhaustion_kills
    exhaustion = max(0, sheet.exhaustion - 1) if lifts else sheet.exhaustion
    return regain_hp(alive_again(replace(sheet, exhaustion=exhaustion), house), hp, house)


def alive_again(sheet: Sheet, house: HouseRules) -> Sheet:
    """Return the character alive at 0 HP, with nothing left that would kill them again at once."""
    return replace(
        sheet,
        awake=0,
        since_long_rest=0,
        dead=False,
        exhaustion=min(sheet.exhaustion, house.exhaustion_kills - 1),
        drained=min(sheet.drained, sheet.max_hp - 1),
    )
