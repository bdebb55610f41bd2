"""`Sheets5e`: how the code that all games share reads, changes and shows a fifth-edition sheet."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from bot.engine.actions import Peek
from bot.engine.cards import Button
from bot.engine.dice.rolls import Dice
from bot.engine.formatting import capitalised, titled
from bot.engine.parsing import folded, read_change, read_choice, read_yes_or_no, strip_invisible
from bot.engine.refusal import NamedRefusal, Refusal
from bot.engine.sheets import Deed, Gauge
from bot.engine.state import HOUR, MAX_AMOUNT, Audience, Condition
from bot.games.dnd5e.actions import DeathSave, GiveFirstAid
from bot.games.dnd5e.commands import sheet_form, traits
from bot.games.dnd5e.house_rules import keys
from bot.games.dnd5e.house_rules.keys import MAX_INJURY, KnownNames
from bot.games.dnd5e.house_rules.layer import as_key
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import dying, hit_dice, hit_points, limits
from bot.games.dnd5e.rules.effects import Injure, effect_keys
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import (
    CON_RANGE,
    MAX_DICE,
    MAX_INJURIES,
    MAX_NEED,
    MEDICINE_RANGE,
    SIZES,
    Boost,
    Sheet,
)
from bot.games.dnd5e.state import Campaign5e, Character5e
from bot.games.dnd5e.text import action_text, supply_text
from bot.games.dnd5e.text.sheet_text import SheetText
from bot.play.characters.gauges import FELL, STABLE

_ADJUSTABLE = {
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
    """Return the sheet made "dead", "alive", "stable" or "dying", reviving it if need be."""
    if state == "dead":
        return hit_points.die(sheet)
    if sheet.dead:
        sheet = hit_points.alive_again(sheet, house)
    return dying.with_state(sheet, state, house, dice)


def _with_death_saves(
    character: Character5e, field: str, text: str, house: HouseRules, dice: Dice
) -> Sheet:
    """Set successes or failures, or refuse if not dying. Reaching the limit stabilises or kills."""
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
    label = capitalised(_ADJUSTABLE[field])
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
    """Remove the injury that the text names, or every injury for "all". Refuse if there is none."""
    injuries = list(character.sheet.injuries)
    if not injuries:
        raise NamedRefusal(f"{character.name} has no injuries, so nothing changed.")
    names = [injury.text for injury in injuries]
    if folded(text) == "all" and "all" not in names:
        return hit_points.with_injuries(character.sheet, (), house)
    del injuries[names.index(read_choice("an injury", text, dict.fromkeys(names, "")))]
    return hit_points.with_injuries(character.sheet, injuries, house)


def _daily_need_fields(house: HouseRules) -> dict[str, str]:
    """Map each /adjust field such as "rations a day" to the name of its supply."""
    return {f"{supply_text.format_names([name])} a day": name for name in house.supplies}


def _with_dying_gauge(sheet: Sheet, label: str, value: int, house: HouseRules, dice: Dice) -> Sheet:
    """Set Update HP's Failures, Successes or Stable, which may kill. Refuse an impossible state."""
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


def _impossible_states(sheet: Sheet, house: HouseRules) -> Iterator[str]:
    sizes = [pool.size for pool in sheet.dice]
    if sheet.status(house).missing < 0:
        yield "someone has more HP than their maximum"
    overfull = any(pool.left > pool.total for pool in sheet.dice)
    if overfull or sizes != sorted(set(sizes), reverse=True) or sheet.level > MAX_DICE:
        yield "someone's Hit Dice do not add up"
    should_be_dead = sheet.exhaustion >= house.exhaustion_kills or sheet.adjusted_max_hp <= 0
    if (
        (sheet.dead and (sheet.hp or sheet.wakes_in or sheet.failures))
        or (should_be_dead and not sheet.dead)
        or (sheet.hp and sheet.wakes_in and not sheet.knocked_out)
        or (sheet.successes and not sheet.dying)
        or sheet.failures >= house.saves_to_die
    ):
        yield "someone is in two states at once"


class Sheets5e(SheetText):
    """Fifth edition's sheets in one campaign. `Sheets`, the base class, documents each method."""

    form = sheet_form.FORM
    read_form = staticmethod(sheet_form.read_form)
    form_values = staticmethod(sheet_form.form_values)
    suspect_values = staticmethod(sheet_form.suspect_values)
    welcome = staticmethod(traits.welcome)

    def __init__(self, house: HouseRules, campaign: Campaign5e) -> None:
        self.house, self.campaign = house, campaign

    def revise(self, old: Sheet, new: Sheet, by_gm: bool) -> Sheet:
        return sheet_form.revise(old, new, self.house, by_gm)

    def adjustable(self) -> Mapping[str, str]:
        counters = dict.fromkeys(self.house.counters, "a counter")
        skills = {as_key(skill): f"{skill} bonus" for skill in self.house.skills}
        needs = dict.fromkeys(_daily_need_fields(self.house), "what they need at each dawn")
        return skills | counters | needs | _ADJUSTABLE

    def adjust(self, character: Character5e, field: str, text: str, dice: Dice) -> Sheet:
        house, name, sheet = self.house, character.name, character.sheet
        if field in house.counters:
            current = sheet.counter_values(house)[field]
            value = read_change(titled(field), text, current, 0, MAX_AMOUNT)
            return sheet if value == current else sheet.with_counters({field: value})
        if supply := _daily_need_fields(house).get(field):
            need = read_change(capitalised(field), text, sheet.need(supply), 0, MAX_NEED)
            return sheet.with_need(supply, need)
        if field not in _ADJUSTABLE:
            skill = next(skill for skill in house.skills if as_key(skill) == field)
            bonus = read_change(f"{skill} bonus", text, sheet.skill(skill) or 0, *MEDICINE_RANGE)
            return sheet.with_skill(skill, bonus)
        label = capitalised(_ADJUSTABLE[field])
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
                return hit_dice.replace_pools(sheet, sheet_form.read_hit_dice(text))
            case "exhaustion":
                level = read_change(label, text, sheet.exhaustion, 0, house.exhaustion_kills)
                return hit_points.with_exhaustion(sheet, level, house)
            case "successes" | "failures":
                return _with_death_saves(character, field, text, house, dice)
            case "relentless_used" | "had_healer_feat":
                return replace(sheet, **{field: read_yes_or_no(text)})
            case "injury":
                return _with_injury(character, text, Scene(house, dice, self.campaign.clock))
            case "cure":
                return _without_injury(character, text, house)
            case "short_rests":
                today = limits.reset_daily_counts(sheet, self.campaign.clock)
                rests = read_change(label, text, today.short_rests, 0, limits.RESTS_A_DAY)
                return replace(today, short_rests=rests, short_rests_beyond=0)
            case "long_rested":
                today = limits.reset_daily_counts(sheet, self.campaign.clock)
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

    def gauges(self, sheet: Sheet) -> dict[str, Gauge]:
        """Return the values of Update HP in the order to set them, since death saves need HP."""
        house, is_dying = self.house, sheet.dying
        has_failures = is_dying or house.keeps_failures
        return {
            "HP": Gauge(sheet.hp, sheet.status(house).max_hp),
            "Temp": Gauge(sheet.temp),
            **{f"d{pool.size}": Gauge(pool.left, pool.total) for pool in sheet.dice},
            "Kits": Gauge(sheet.kits, listed=sheet.kits > 0, now_only=True),
            "Failures": Gauge(sheet.failures, house.saves_to_die, listed=has_failures, secret=True),
            "Successes": Gauge(sheet.successes, house.saves_to_live, listed=is_dying, secret=True),
            STABLE: Gauge(int(sheet.stable), 1, listed=sheet.stable),
            **({FELL: Gauge(0, listed=False)} if house.has_fall_rules else {}),
            **{
                titled(name): Gauge(n, pooled=name in house.supplies, now_only=True)
                for name, n in sheet.counter_values(house).items()
            },
        }

    def with_gauge(self, sheet: Sheet, label: str, value: int, dice: Dice) -> Sheet:
        if as_key(label) in self.house.counters:
            return sheet.with_counters({as_key(label): value})
        if label == "HP":
            return hit_points.correct_hp(sheet, value, self.house)
        if label in ("Temp", "Kits"):
            return replace(sheet, **{label.lower(): value})
        if label in ("Failures", "Successes", STABLE):
            return _with_dying_gauge(sheet, label, value, self.house, dice)
        pool = next(pool for pool in sheet.dice if label == f"d{pool.size}")
        return hit_dice.adjust_dice_left(sheet, pool.size, value - pool.left)

    def faults(self) -> list[str]:
        characters = self.campaign.characters.values()
        return [fault for c in characters for fault in _impossible_states(c.sheet, self.house)]

    def condition(self, sheet: Sheet) -> Condition:
        return sheet.status(self.house).condition

    def can(self, sheet: Sheet, deed: Deed) -> bool:
        status = sheet.status(self.house)
        return status.can_act if deed == "act" else status.can_give_aid

    def hit_points(self, sheet: Sheet) -> int:
        return sheet.hp

    def secret_audience(self) -> Audience | None:
        audiences: dict[str, Audience] = {"secret": "owner", "blind": "gm"}
        return audiences.get(self.house.death_saves)

    def at_worst(self, sheet: Sheet) -> Sheet:
        hidden = self.hides_failures(sheet)
        return replace(sheet, failures=self.house.saves_to_die - 1) if hidden else sheet

    def emergency_buttons(self, characters: Sequence[Character5e]) -> list[Button]:
        down = [c for c in characters if c.sheet.down]
        custom = action_text.buttons_for_downed(down, self.campaign, self.house)
        if not any(c.sheet.dying for c in characters):
            return custom
        peek = [Button("Peek", Peek())] if self.secret_audience() else []
        save = Button("Death save", DeathSave(), "danger")
        return [save, Button("First aid", GiveFirstAid(), "primary"), *peek, *custom]
