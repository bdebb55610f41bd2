"""The effects that a house rule can have on a character, such as `hp` or `injury`.

Each is one class that parses, applies and describes it, and is listed in `every_effect`.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.expressions import Formula
from bot.engine.formatting import titled
from bot.engine.refusal import Refusal
from bot.engine.state import DAY, HOUR, MAX_AMOUNT
from bot.games.dnd5e.house_rules import keys, wording
from bot.games.dnd5e.house_rules.event_rules import Effects
from bot.games.dnd5e.house_rules.keys import INJURY_KEYS, RULE_KEYS, InjuryDuration, Key, KnownNames
from bot.games.dnd5e.house_rules.kinds import format_duration, format_rest_name
from bot.games.dnd5e.house_rules.layer import OTHERWISE, Fields, match_choice
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import dying, hit_dice, hit_points
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import MAX_INJURIES, Injury, Sheet


class SetTo(Struct, frozen=True):
    """An effect's value that begins with =. It sets a number, where others add to it."""

    target: Any  # a formula until the effect is evaluated, and then a number


class SameAs(Struct, frozen=True):
    """A value such as "as rations": add the same amount as that counter gets, with no new roll."""

    counter: str


SAME_AS = re.compile("as (.+)", re.IGNORECASE)


class Effect:
    """Base of the effects, with their methods' contracts. By default it adds to the field `key`."""

    key: str
    about: str  # in the form's menu
    noun: str  # in the rule's sentence
    card_label = ""  # set it for the card to show any change in its number, as in "HP +3"
    cleared_by_death: ClassVar[bool] = False  # so a death does not show as a change in it
    dice_label = ""  # what its dice are called, if not by its key
    can_kill: ClassVar[bool] = False  # or can decide whether a dying character lives
    is_resource: ClassVar[bool] = False  # an action cannot take more than the character has
    applies_to_dead: ClassVar[bool] = False  # it applies even if an earlier effect has killed
    details: ClassVar[Mapping[str, Key]] = {}  # further keys, that mean nothing without it

    def read(self, text: str, known: KnownNames) -> Any:
        """Parse the effect's value as a rules file has it."""
        return SetTo(known.formula(text[1:])) if text.startswith("=") else known.formula(text)

    def from_form(self, text: str, known: KnownNames) -> Fields:
        """Return the rule's fields for the text typed in the form's one box. It may refuse."""
        return {self.key: text or "1"}

    def evaluate(self, effects: Effects, sheet: Sheet, scene: Scene) -> Any:
        """Evaluate the effect's value for this character, rolling any dice."""
        value, why = effects[self.key], self.dice_label or titled(self.key)
        if isinstance(value, SetTo):
            return SetTo(max(0, scene.evaluate(value.target, sheet, why)))
        return scene.evaluate(value, sheet, why) if isinstance(value, Formula) else value

    def number(self, sheet: Sheet, house: HouseRules) -> int:
        """Return the character's current value of the number that the effect changes."""
        return int(getattr(sheet, self.key))

    def apply_in_scene(self, sheet: Sheet, value: Any, scene: Scene) -> Sheet:
        """Apply the evaluated value to the sheet. Override `apply` instead, unless it rolls."""
        if isinstance(value, SetTo):
            value = value.target - self.number(sheet, scene.house)
        return self.apply(sheet, value, scene.house) if value else sheet

    def apply(self, sheet: Sheet, value: Any, house: HouseRules) -> Sheet:
        """Apply an evaluated value that is neither 0 nor a `SetTo`."""
        return sheet

    def describe(self, effects: Effects, house: HouseRules) -> str:
        """Describe the effect, as part of the rule's description."""
        formula = effects[self.key]
        if isinstance(formula, SetTo):
            assignment = wording.describe_assignment(formula.target, self.key, house.counters)
            return f"{self.noun} {assignment}"
        return f"{self.noun} {wording.describe_change(formula, self.key, house.counters)}"

    def result_phrases(
        self, values: Sequence[Any], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        """Return more phrases for the card. `values` has what this effect came to, if it ran."""
        return []


class Exhaustion(Effect):
    key, about, noun = "exhaustion", "Add exhaustion", "exhaustion"
    card_label = "Exhaustion"
    can_kill = True

    def apply(self, sheet: Sheet, value: int, house: HouseRules) -> Sheet:
        return hit_points.with_exhaustion(sheet, sheet.exhaustion + value, house)


class HitPoints(Effect):
    key, about, noun = "hp", "Add HP", "HP"
    card_label = dice_label = "HP"
    can_kill = is_resource = cleared_by_death = True

    def evaluate(self, effects: Effects, sheet: Sheet, scene: Scene) -> Any:
        value = super().evaluate(effects, sheet, scene)
        return max(0, value) if scene.only_heals else value

    def apply(self, sheet: Sheet, value: int, house: HouseRules) -> Sheet:
        if value > 0:
            return hit_points.regain_hp(sheet, value, house)
        if -value < sheet.hp:
            return replace(sheet, hp=sheet.hp + value)
        return hit_points.set_hp(sheet, 0, house)


class HitDice(Effect):
    key, about, noun = "dice", "Add Hit Dice", "Hit Dice"
    card_label = dice_label = "Hit Dice"
    is_resource = True

    def number(self, sheet: Sheet, house: HouseRules) -> int:
        return len(sheet.dice_left)

    def apply(self, sheet: Sheet, value: int, house: HouseRules) -> Sheet:
        return hit_dice.regain(sheet, value) if value > 0 else hit_dice.lose(sheet, -value)


class Failures(Effect):
    key, about, noun = "failures", "Mark failed death saves", "failed death saves"
    can_kill = True

    def apply(self, sheet: Sheet, value: int, house: HouseRules) -> Sheet:
        if value > 0:
            return dying.fail_saves(sheet, value, house)
        return replace(sheet, failures=max(0, sheet.failures + value))

    def result_phrases(
        self, values: Sequence[int], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        if house.hides_saves:
            return ["Failures are marked in secret"] if values else []
        if after.dead or after.failures == before.failures:
            return []
        return [f"Failures {after.failures}/{house.saves_to_die}"]


class Successes(Effect):
    """Passed death saves. Only a dying character has any, and enough of them stabilise."""

    key, about, noun = "successes", "Mark passed death saves", "passed death saves"
    can_kill = True

    def apply_in_scene(self, sheet: Sheet, value: int | SetTo, scene: Scene) -> Sheet:
        total = value.target if isinstance(value, SetTo) else sheet.successes + value
        if not sheet.dying:
            return sheet
        if total >= scene.house.saves_to_live:
            return dying.stabilise(sheet, scene.house, scene.dice)
        return replace(sheet, successes=max(0, total))

    def result_phrases(
        self, values: Sequence[int], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        if not (values and after.dying):
            return []
        if house.hides_saves:
            return ["Successes are marked in secret"]
        changed = after.successes != before.successes
        return [f"Successes {after.successes}/{house.saves_to_live}"] if changed else []


class State(Effect):
    key, about = "state", "Make them stable, dying or awake"
    can_kill = True

    def read(self, text: str, known: KnownNames) -> str:
        return match_choice("a state", text.removeprefix("="), ("stable", "dying", "awake"))

    def from_form(self, text: str, known: KnownNames) -> Fields:
        if not text:
            raise Refusal("Say which: stable, dying or awake.")
        return {"state": text}

    def apply_in_scene(self, sheet: Sheet, value: str, scene: Scene) -> Sheet:
        return dying.with_state(sheet, value, scene.house, scene.dice)

    def describe(self, effects: Effects, house: HouseRules) -> str:
        state = effects["state"]
        return "they are awake, on at least 1 HP" if state == "awake" else f"they are {state}"

    def result_phrases(
        self, values: Sequence[str], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        if after.stable and not before.stable:  # by this effect, or by passed saves
            return [f"Stable, and has 1 HP in {format_duration(after.wakes_in)}"]
        if values and after.dying and not before.dying:
            return ["Dying"]
        return ["Awake"] if values and before.down and not after.down else []


class CounterChange(Effect):
    """A change to one of the table's own counters."""

    is_resource = True

    def __init__(self, name: str) -> None:
        self.key, self.about, self.noun = name, f"Add to {titled(name)}", name.replace("_", " ")
        self.card_label = titled(name)

    def read(self, text: str, known: KnownNames) -> Any:
        if same := SAME_AS.match(text):
            return SameAs(match_choice("a counter", same[1], known.counters))
        return super().read(text, known)

    def describe(self, effects: Effects, house: HouseRules) -> str:
        if isinstance(value := effects[self.key], SameAs):
            return f"as much {self.noun} as {value.counter.replace('_', ' ')}"
        return super().describe(effects, house)

    def number(self, sheet: Sheet, house: HouseRules) -> int:
        return sheet.counter_values(house)[self.key]

    def apply(self, sheet: Sheet, value: int, house: HouseRules) -> Sheet:
        total = self.number(sheet, house) + value
        return sheet.with_counters({self.key: min(MAX_AMOUNT, max(0, total))})


class TemporaryHitPoints(Effect):
    key, about, noun = "temp", "Give temporary HP", "temporary HP"
    card_label, dice_label = "Temp", "Temporary HP"
    cleared_by_death = True

    def apply_in_scene(self, sheet: Sheet, value: int | SetTo, scene: Scene) -> Sheet:
        if isinstance(value, SetTo):
            return replace(sheet, temp=value.target)
        return hit_points.gain_temp_hp(sheet, value)

    def describe(self, effects: Effects, house: HouseRules) -> str:
        if isinstance(effects["temp"], SetTo):
            return super().describe(effects, house)
        return wording.describe_amount(effects["temp"], house.counters, "temporary HP")


class Injure(Effect):
    key, about = "injury", "Add an injury"
    applies_to_dead = True
    details: ClassVar = INJURY_KEYS

    def _detail_formulas(self, effects: Effects, house: HouseRules) -> dict[str, Formula]:
        """Return the formulas of the injury's details, except any key that names a counter."""
        names = (name for name in ("max_hp", "penalty", "treat") if name not in house.counters)
        return {name: effects[name] for name in names if name in effects}

    def read(self, text: str, known: KnownNames) -> str:
        return keys.require_length(text, keys.MAX_INJURY)

    def from_form(self, text: str, known: KnownNames) -> Fields:
        return keys.parse_injury_phrase(text, known)

    def evaluate(self, effects: Effects, sheet: Sheet, scene: Scene) -> Injury:
        lasts, minutes = effects.get("lasts", InjuryDuration()), 0
        if lasts.amount:
            minutes = max(1, scene.evaluate(lasts.amount, sheet, "How long it lasts")) * lasts.unit
        formulas = {
            name: scene.evaluate(formula, sheet, f"The injury's {name.replace('_hp', ' HP')}")
            for name, formula in self._detail_formulas(effects, scene.house).items()
        }
        return Injury(
            effects["injury"],
            minutes,
            lasts.until,
            max_hp=formulas.get("max_hp", 0),
            penalty=max(0, formulas.get("penalty", 0)),
            treat=max(1, formulas["treat"]) if "treat" in formulas else 0,
        )

    def apply(self, sheet: Sheet, value: Injury, house: HouseRules) -> Sheet:
        return hit_points.with_injuries(sheet, (*sheet.injuries, value)[:MAX_INJURIES], house)

    def describe(self, effects: Effects, house: HouseRules) -> str:
        lasts = effects.get("lasts", InjuryDuration())
        if lasts.until:
            how_long = f"until {format_rest_name(house.rests[lasts.until])}"
        elif lasts.amount is None:
            how_long = "until cured"
        elif lasts.amount.constant is not None:
            how_long = f"for {format_duration(max(1, lasts.amount.constant) * lasts.unit)}"
        else:
            unit = {1: "minutes", HOUR: "hours", DAY: "days"}.get(lasts.unit, "weeks")
            how_long = f"for {wording.describe_amount(lasts.amount, house.counters, unit)}"
        formulas = self._detail_formulas(effects, house)
        parts = [f"the injury “{effects['injury']}”"]
        if change := formulas.get("max_hp"):
            parts.append(f"with max HP {wording.describe_change(change, '', house.counters)}")
        if "penalty" in formulas:
            penalty = wording.describe_amount(formulas["penalty"], house.counters)
            parts.append(f"taking {penalty} off checks and Con saves")
        if "treat" in formulas:
            dc = wording.describe_dc(formulas["treat"], house.counters)
            how_long += f" or until a Medicine check against {dc} treats it"
        return ", ".join([*parts, how_long])

    def result_phrases(
        self, values: Sequence[Injury], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        room = MAX_INJURIES - len(before.injuries)
        return [
            *(f"Injury: {injury.describe(house)}" for injury in values[:room]),
            *(f"Injury, with no room on the sheet: {injury.text}" for injury in values[room:]),
        ]


class Say(Effect):
    key, about = "say", "Say something on the card"

    def read(self, text: str, known: KnownNames) -> str:
        return keys.require_length(text, keys.MAX_SENTENCE)

    def from_form(self, text: str, known: KnownNames) -> Fields:
        return {"say": text}

    def describe(self, effects: Effects, house: HouseRules) -> str:
        return f"the card says “{effects['say'].rstrip('.')}”"

    def result_phrases(
        self, values: Sequence[str], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        return list(values)


NO_AMOUNT = "That effect takes no amount or words. Leave that box blank."


class Die(Effect):
    key, about = "dies", "They die"
    can_kill = True

    def read(self, text: str, known: KnownNames) -> bool:
        word = match_choice("true or false", text, ("true", "false", "yes", "no"))
        return word in ("true", "yes")

    def from_form(self, text: str, known: KnownNames) -> Fields:
        if text:
            raise Refusal(NO_AMOUNT)
        return {"dies": "true"}

    def apply(self, sheet: Sheet, value: bool, house: HouseRules) -> Sheet:
        return hit_points.die(sheet)

    def describe(self, effects: Effects, house: HouseRules) -> str:
        return "they die"

    def result_phrases(
        self, values: Sequence[bool], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        if not after.dead:
            return []
        return [f"They die with {before.hp} HP left" if before.hp else "They die"]


def every_effect(counters: Iterable[str]) -> list[Effect]:
    """Return every effect, in the order in which they are rolled, applied and described."""
    return [
        Exhaustion(),
        HitPoints(),
        HitDice(),
        Failures(),
        Successes(),
        State(),
        *map(CounterChange, counters),
        TemporaryHitPoints(),
        Injure(),
        Say(),
        Die(),
    ]


def effect_keys(counters: Iterable[str]) -> dict[str, Key]:
    """Return the keys of a table row's effects. A counter wins over a detail of the same name."""
    found: dict[str, Key] = {}
    for effect in every_effect(counters):
        found[effect.key] = Key(effect.about, effect.read)
        found |= {name: key for name, key in effect.details.items() if name not in found}
    return found


def rule_effect_keys(counters: Iterable[str]) -> dict[str, Key]:
    """Return the keys of a rule's effects, and of those in its `otherwise`."""
    direct = effect_keys(counters)
    nested = direct | {"roll_on": RULE_KEYS["roll_on"]}
    return direct | {OTHERWISE + name: key for name, key in nested.items()}


def effects_present(effects: Effects, house: HouseRules) -> list[Effect]:
    return [effect for effect in every_effect(house.counters) if effects.get(effect.key)]


def formulas_in(effects: Effects) -> list[Formula]:
    """Return every formula in the effects, including a `SetTo`'s and an injury's duration."""
    values = (v.amount if isinstance(v, InjuryDuration) else v for v in effects.values())
    values = (value.target if isinstance(value, SetTo) else value for value in values)
    return [value for value in values if isinstance(value, Formula)]
