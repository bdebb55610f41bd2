"""Setting values on a sheet by hand: the fields of /adjust, and death saves in Update HP."""

import re

from msgspec.structs import replace

from bot.engine.dice.rolls import Dice
from bot.engine.formatting import capitalised, titled
from bot.engine.parsing import folded, read_change, read_choice, read_yes_or_no, strip_invisible
from bot.engine.refusal import NamedRefusal, Refusal
from bot.engine.state import HOUR, MAX_AMOUNT
from bot.games.dnd5e.commands.sheet_form import read_hit_dice
from bot.games.dnd5e.house_rules import keys
from bot.games.dnd5e.house_rules.keys import MAX_INJURY, KnownNames
from bot.games.dnd5e.house_rules.layer import as_key
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import dying, hit_dice, hit_points, limits
from bot.games.dnd5e.rules.effects import Injure, effect_keys
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.hit_dice import replace_pools
from bot.games.dnd5e.rules.sheet import (
    CON_RANGE,
    MAX_INJURIES,
    MAX_NEED,
    MEDICINE_RANGE,
    SIZES,
    Boost,
    Sheet,
)
from bot.games.dnd5e.state import Character5e
from bot.games.dnd5e.text import supply_text
from bot.play.characters.gauges import STABLE

FIELDS = {
    "hp": "current HP",
    "state": "dead, alive, stable or dying",
    "exhaustion": "exhaustion level",
    "temp": "temporary HP",
    "kits": "kit uses",
    **{f"d{size}": f"d{size} Hit Dice left" for size in sorted(SIZES)},
    "max_hp": "the lasting max HP",
    "aid": "what Aid adds to max HP",
    "feast": "what Heroes' Feast adds to max HP",
    "drained": "what life drain takes off max HP",
    "hit_dice": "all Hit Dice, such as 5d10",
    "con": "Con modifier",
    "medicine": "Medicine bonus",
    "successes": "death-save successes",
    "failures": "death-save failures",
    "wakes_in": "hours until a stable character wakes",
    "relentless_used": "has used Relentless since a long rest, yes or no",
    "had_healer_feat": "has had the Healer feat since a rest, yes or no",
    "short_rests": "short rests had today",
    "long_rested": "had today's long rest, yes or no",
    "awake": "hours without rest, for exhaustion",
    "since_long_rest": "hours without a long rest, for exhaustion",
    "injury": "add an injury, such as Limp for 3 days, max HP -5, treat DC 12",
    "cure": "take an injury off the sheet, or all",
}
_NUMBER_RANGES = {
    "temp": (0, MAX_AMOUNT),
    "kits": (0, MAX_AMOUNT),
    "con": CON_RANGE,
    "medicine": MEDICINE_RANGE,
}
_MAX_HP_PARTS = {"max_hp": 1, "aid": 0, "feast": 0, "drained": 0}  # the least value of each
_STATES = {state: state for state in ("dead", "alive", "stable", "dying")}


def _with_life_state(sheet: Sheet, state: str, house: HouseRules, dice: Dice) -> Sheet:
    if state == "dead":
        return hit_points.die(sheet)
    if sheet.dead:
        sheet = hit_points.alive_again(sheet, house)
    return dying.with_state(sheet, state, house, dice)


def _with_death_saves(
    character: Character5e, field: str, text: str, house: HouseRules, dice: Dice
) -> Sheet:
    """Set successes or failures. Reaching the limit makes the character stable or dead."""
    sheet = character.sheet
    if not (sheet.dying or (field == "failures" and house.keeps_failures and not sheet.dead)):
        raise NamedRefusal(f"{character.name} is not dying. Adjust their state to dying first.")
    limit = house.saves_to_die if field == "failures" else house.saves_to_live
    saves = read_change(field.title(), text, getattr(sheet, field), 0, limit)
    if saves < limit:
        return replace(sheet, **{field: saves})
    return _with_life_state(sheet, "dead" if field == "failures" else "stable", house, dice)


def _with_max_hp_part(sheet: Sheet, field: str, text: str, house: HouseRules) -> Sheet:
    """Set one of `_MAX_HP_PARTS`. Current HP changes only if it would exceed the new maximum."""
    label = capitalised(FIELDS[field])
    value = read_change(label, text, getattr(sheet, field), _MAX_HP_PARTS[field], MAX_AMOUNT)
    if field == "aid":
        aid = Boost(value, sheet.aid_ends_in or hit_points.AID_LASTS)
        sheet = hit_points.with_aids(sheet, [aid] if value else [])
    elif field == "feast":
        feast = Boost(value, sheet.feasts[0].ends_in if sheet.feasts else hit_points.FEAST_LASTS)
        sheet = replace(sheet, feasts=(feast,) if value else ())
    else:
        sheet = replace(sheet, **{field: value})
    return hit_points.cap_hp(sheet, house)


def _with_injury(character: Character5e, text: str, scene: Scene) -> Sheet:
    """Add the injury described. Text such as "none" or "cure Limp" removes injuries instead."""
    name, sheet = character.name, character.sheet
    if not 0 < len(text := strip_invisible(text)) <= MAX_INJURY:
        raise Refusal(f"Describe the injury in 1 to {MAX_INJURY} characters.")
    if folded(text) in ("none", "no", "nothing", "clear", "0"):
        return _without_injury(character, "all", scene.house)
    if removed := re.fullmatch(r"(?i)(?:- ?|(?:cure|remove) )(\D.*)", text):
        return _without_injury(character, removed[1], scene.house)
    if len(sheet.injuries) >= MAX_INJURIES:
        limit = f"{MAX_INJURIES} injuries, which is the limit"
        raise NamedRefusal(f"{name} has {limit}. Cure one first.")
    known = KnownNames(scene.house.counters, scene.house.rests, ())
    injure = Injure()
    effects = keys.parse_fields(injure.from_form(text, known), effect_keys(()), known)
    return injure.apply(sheet, injure.evaluate(effects, sheet, scene), scene.house)


def _without_injury(character: Character5e, text: str, house: HouseRules) -> Sheet:
    """Remove the injury that the text names, or every injury for "all"."""
    injuries = list(character.sheet.injuries)
    if not injuries:
        raise NamedRefusal(f"{character.name} has no injuries, so nothing changed.")
    names = [injury.text for injury in injuries]
    if folded(text) == "all" and "all" not in names:
        return hit_points.with_injuries(character.sheet, (), house)
    del injuries[names.index(read_choice("an injury", text, dict.fromkeys(names, "")))]
    return hit_points.with_injuries(character.sheet, injuries, house)


def daily_need_fields(house: HouseRules) -> dict[str, str]:
    """Map each /adjust field such as "rations a day" to the name of its supply."""
    return {f"{supply_text.format_names([name])} a day": name for name in house.supplies}


def adjust(character: Character5e, field: str, text: str, scene: Scene) -> Sheet:
    """Return the character's sheet with one field of /adjust set from the typed text."""
    house, dice, name, sheet = scene.house, scene.dice, character.name, character.sheet
    if field in house.counters:
        current = sheet.counter_values(house)[field]
        value = read_change(titled(field), text, current, 0, MAX_AMOUNT)
        return sheet if value == current else sheet.with_counters({field: value})
    if supply := daily_need_fields(house).get(field):
        need = read_change(capitalised(field), text, sheet.need(supply), 0, MAX_NEED)
        return sheet.with_need(supply, need)
    if field not in FIELDS:
        skill = next(skill for skill in house.skills if as_key(skill) == field)
        bonus = read_change(f"{skill} bonus", text, sheet.skill(skill) or 0, *MEDICINE_RANGE)
        return sheet.with_skill(skill, bonus)
    label = capitalised(FIELDS[field])
    if sheet.dead and field in ("hp", "temp", "exhaustion"):
        raise NamedRefusal(f"{name} is dead. To revive them, adjust their state to alive.")
    if field in _NUMBER_RANGES:
        value = read_change(label, text, getattr(sheet, field), *_NUMBER_RANGES[field])
        return replace(sheet, **{field: value})
    if field in _MAX_HP_PARTS:
        return _with_max_hp_part(sheet, field, text, house)
    match field:
        case "state":
            return _with_life_state(sheet, read_choice("a state", text, _STATES), house, dice)
        case "hp":
            hp = read_change(label, text, sheet.hp, 0, sheet.status(house).max_hp)
            return hit_points.correct_hp(sheet, hp, house)
        case "hit_dice":
            return replace_pools(sheet, read_hit_dice(text))
        case "exhaustion":
            level = read_change(label, text, sheet.exhaustion, 0, house.exhaustion_kills)
            return hit_points.with_exhaustion(sheet, level, house)
        case "successes" | "failures":
            return _with_death_saves(character, field, text, house, dice)
        case "relentless_used" | "had_healer_feat":
            return replace(sheet, **{field: read_yes_or_no(text)})
        case "injury":
            return _with_injury(character, text, scene)
        case "cure":
            return _without_injury(character, text, house)
        case "short_rests":
            today = limits.reset_daily_counts(sheet, scene.now)
            rests = read_change(label, text, today.short_rests, 0, limits.RESTS_A_DAY)
            return replace(today, short_rests=rests, short_rests_beyond=0)
        case "long_rested":
            today = limits.reset_daily_counts(sheet, scene.now)
            return replace(today, long_rested=read_yes_or_no(text), long_rests_beyond=0)
        case "awake" | "since_long_rest":
            hours = read_change(label, text, getattr(sheet, field) // HOUR, 0, MAX_AMOUNT)
            return replace(sheet, **{field: hours * HOUR})
        case "wakes_in":
            if not sheet.stable:
                raise NamedRefusal(f"{name} is not stable. Adjust their state to stable first.")
            hours = read_change(label, text, sheet.wakes_in // HOUR, 1, 4)
            return replace(sheet, wakes_in=hours * HOUR)
    for pool in sheet.dice:
        if field == f"d{pool.size}":
            left = read_change(f"The {field} dice left", text, pool.left, 0, pool.total)
            return hit_dice.adjust_dice_left(sheet, pool.size, left - pool.left)
    raise NamedRefusal(f"{name} has no {field} Hit Dice. Adjust hit_dice to give them some.")


def with_dying_gauge(sheet: Sheet, label: str, value: int, house: HouseRules, dice: Dice) -> Sheet:
    """Return the sheet with Update HP's Failures, Successes or Stable set. It may kill."""
    if sheet.dead:
        if label == STABLE or value >= house.saves_to_live:
            raise Refusal("That many failures is death, so they cannot also be stable or dying.")
        return sheet
    if label == STABLE:
        if sheet.hp:
            raise Refusal("Only someone on 0 HP is stable or dying. Set HP to 0 too.")
        if value:
            return dying.stabilise(sheet, house, dice)
        return replace(sheet, wakes_in=0, knocked_out=False)
    if label == "Failures" and house.keeps_failures and value < house.saves_to_die:
        return replace(sheet, failures=value)
    if not (value or sheet.dying):
        return sheet
    if sheet.hp:
        raise Refusal("Only someone on 0 HP makes death saves. Set HP to 0 too.")
    if label == "Failures":
        return dying.fail_saves(replace(sheet, failures=0), value, house)
    if value >= house.saves_to_live:
        return dying.stabilise(sheet, house, dice)
    return replace(sheet, successes=value, wakes_in=0, knocked_out=False)
