"""What a house rule can do to a character. An effect is declared here, and nowhere else.

Each is one class, with its reading, its working and its wording, and a place in `every_effect`.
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
from bot.games.dnd5e.house_rules.keys import INJURY_KEYS, RULE_KEYS, Key, Known, Lasts
from bot.games.dnd5e.house_rules.kinds import a_rest, span
from bot.games.dnd5e.house_rules.layer import OTHERWISE, Fields, one_of
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import dying, hit_dice, hit_points
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import MAX_INJURIES, Injury, Sheet


class SetTo(Struct, frozen=True):
    """A value that begins with =, which sets a number where others add to it."""

    formula: Formula


class Target(Struct, frozen=True):
    """What a `SetTo` has come to."""

    value: int


class SameAs(Struct, frozen=True):
    """A value such as "as rations": whatever is added to that counter, by the one roll."""

    counter: str


SAME_AS = re.compile("as (.+)", re.IGNORECASE)


class Effect:
    """One key of a rule or a row. Unless a subclass says otherwise, it adds to a number."""

    key: str
    about: str  # in the form's menu
    noun: str  # in the rule's sentence
    rolled_for: ClassVar[str] = ""  # what its dice are called, if not by its key
    can_kill: ClassVar[bool] = False  # or decide whether the dying live
    is_spent: ClassVar[bool] = False  # so an action that takes it needs it to be there
    marks_the_dead: ClassVar[bool] = False  # it applies even if an earlier effect has killed
    details: ClassVar[Mapping[str, Key]] = {}  # further keys, that mean nothing without it

    def read(self, text: str, known: Known) -> Any:
        return SetTo(known.formula(text[1:])) if text.startswith("=") else known.formula(text)

    def from_form(self, text: str, known: Known) -> Fields:
        """Return the keys that the form's one box stands for."""
        return {self.key: text or "1"}

    def settle(self, effects: Effects, sheet: Sheet, scene: Scene) -> Any:
        """Return what it comes to this time, rolling any dice."""
        value, why = effects[self.key], self.rolled_for or titled(self.key)
        if isinstance(value, SetTo):
            return Target(max(0, scene.read(value.formula, sheet, why)))
        return scene.read(value, sheet, why) if isinstance(value, Formula) else value

    def number(self, sheet: Sheet, house: HouseRules) -> int:
        """Return the number that it adds to or sets."""
        return int(getattr(sheet, self.key))

    def take(self, sheet: Sheet, settled: Any, scene: Scene) -> Sheet:
        """Return the sheet afterwards. Override `apply`, unless that needs dice."""
        if isinstance(settled, Target):
            settled = settled.value - self.number(sheet, scene.house)
        return self.apply(sheet, settled, scene.house) if settled else sheet

    def apply(self, sheet: Sheet, settled: Any, house: HouseRules) -> Sheet:
        return sheet

    def worded(self, effects: Effects, house: HouseRules) -> str:
        """Return its part of the rule's sentence."""
        formula = effects[self.key]
        if isinstance(formula, SetTo):
            return f"{self.noun} {wording.set_to(formula.formula, self.key, house.counters)}"
        return f"{self.noun} {wording.change(formula, self.key, house.counters)}"

    def gained(self, before: Sheet, after: Sheet, house: HouseRules) -> dict[str, int]:
        """Return the change in its number, by label, whichever effect made it."""
        return {}

    def told(
        self, settled: Sequence[Any], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        """Return what else the card says. `settled` is empty if the rule had no such effect."""
        return []


class Exhaustion(Effect):
    key, about, noun = "exhaustion", "Add exhaustion", "exhaustion"
    can_kill = True

    def apply(self, sheet: Sheet, settled: int, house: HouseRules) -> Sheet:
        return hit_points.with_exhaustion(sheet, sheet.exhaustion + settled, house)

    def gained(self, before: Sheet, after: Sheet, house: HouseRules) -> dict[str, int]:
        return {"Exhaustion": after.exhaustion - before.exhaustion}


class HitPoints(Effect):
    key, about, noun = "hp", "Add HP", "HP"
    rolled_for = "HP"
    can_kill = is_spent = True

    def settle(self, effects: Effects, sheet: Sheet, scene: Scene) -> Any:
        settled = super().settle(effects, sheet, scene)
        return max(0, settled) if scene.only_heals else settled

    def apply(self, sheet: Sheet, settled: int, house: HouseRules) -> Sheet:
        if settled > 0:
            return hit_points.regain_hp(sheet, settled, house)
        if -settled < sheet.hp:
            return replace(sheet, hp=sheet.hp + settled)
        return hit_points.set_hp(sheet, 0, house)

    def gained(self, before: Sheet, after: Sheet, house: HouseRules) -> dict[str, int]:
        return {} if after.dead else {"HP": after.hp - before.hp}


class HitDice(Effect):
    key, about, noun = "dice", "Add Hit Dice", "Hit Dice"
    rolled_for = "Hit Dice"
    is_spent = True

    def number(self, sheet: Sheet, house: HouseRules) -> int:
        return len(sheet.dice_left)

    def apply(self, sheet: Sheet, settled: int, house: HouseRules) -> Sheet:
        return hit_dice.regain(sheet, settled) if settled > 0 else hit_dice.lose(sheet, -settled)

    def gained(self, before: Sheet, after: Sheet, house: HouseRules) -> dict[str, int]:
        return {"Hit Dice": before.dice_spent - after.dice_spent}


class Failures(Effect):
    key, about, noun = "failures", "Mark failed death saves", "failed death saves"
    can_kill = True

    def apply(self, sheet: Sheet, settled: int, house: HouseRules) -> Sheet:
        if settled > 0:
            return dying.fail_saves(sheet, settled, house)
        return replace(sheet, failures=max(0, sheet.failures + settled))

    def told(
        self, settled: Sequence[int], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        if house.hides_saves:
            return ["Failures are marked in secret"] if settled else []
        if after.dead or after.failures == before.failures:
            return []
        return [f"Failures {after.failures}/{house.saves_to_die}"]


class Successes(Effect):
    """Only the dying have any, and enough of them stabilise."""

    key, about, noun = "successes", "Mark passed death saves", "passed death saves"
    can_kill = True

    def take(self, sheet: Sheet, settled: int | Target, scene: Scene) -> Sheet:
        total = settled.value if isinstance(settled, Target) else sheet.successes + settled
        if not sheet.dying:
            return sheet
        if total >= scene.house.saves_to_live:
            return dying.stabilise(sheet, scene.house, scene.dice)
        return replace(sheet, successes=max(0, total))

    def told(
        self, settled: Sequence[int], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        if not (settled and after.dying):
            return []
        if house.hides_saves:
            return ["Successes are marked in secret"]
        changed = after.successes != before.successes
        return [f"Successes {after.successes}/{house.saves_to_live}"] if changed else []


class State(Effect):
    key, about = "state", "Make them stable, dying or awake"
    can_kill = True

    def read(self, text: str, known: Known) -> str:
        return one_of("a state", text.removeprefix("="), ("stable", "dying", "awake"))

    def from_form(self, text: str, known: Known) -> Fields:
        if not text:
            raise Refusal("Say which: stable, dying or awake.")
        return {"state": text}

    def take(self, sheet: Sheet, settled: str, scene: Scene) -> Sheet:
        return dying.with_state(sheet, settled, scene.house, scene.dice)

    def worded(self, effects: Effects, house: HouseRules) -> str:
        state = effects["state"]
        return "they are awake, on at least 1 HP" if state == "awake" else f"they are {state}"

    def told(
        self, settled: Sequence[str], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        if after.stable and not before.stable:  # by this effect, or by passed saves
            return [f"Stable, and has 1 HP in {span(after.wakes_in)}"]
        if settled and after.dying and not before.dying:
            return ["Dying"]
        return ["Awake"] if settled and before.down and not after.down else []


class Count(Effect):
    """A change to one of the table's own counters."""

    is_spent = True

    def __init__(self, name: str) -> None:
        self.key, self.about, self.noun = name, f"Add to {titled(name)}", name.replace("_", " ")

    def read(self, text: str, known: Known) -> Any:
        if same := SAME_AS.match(text):
            return SameAs(one_of("a counter", same[1], known.counters))
        return super().read(text, known)

    def worded(self, effects: Effects, house: HouseRules) -> str:
        if isinstance(value := effects[self.key], SameAs):
            return f"as much {self.noun} as {value.counter.replace('_', ' ')}"
        return super().worded(effects, house)

    def number(self, sheet: Sheet, house: HouseRules) -> int:
        return sheet.counted(house)[self.key]

    def apply(self, sheet: Sheet, settled: int, house: HouseRules) -> Sheet:
        total = self.number(sheet, house) + settled
        return sheet.with_counters({self.key: min(MAX_AMOUNT, max(0, total))})

    def gained(self, before: Sheet, after: Sheet, house: HouseRules) -> dict[str, int]:
        return {titled(self.key): after.counted(house)[self.key] - before.counted(house)[self.key]}


class TemporaryHitPoints(Effect):
    key, about, noun = "temp", "Give temporary HP", "temporary HP"
    rolled_for = "Temporary HP"

    def take(self, sheet: Sheet, settled: int | Target, scene: Scene) -> Sheet:
        if isinstance(settled, Target):
            return replace(sheet, temp=settled.value)
        return hit_points.gain_temp_hp(sheet, settled)

    def worded(self, effects: Effects, house: HouseRules) -> str:
        if isinstance(effects["temp"], SetTo):
            return super().worded(effects, house)
        return wording.amount(effects["temp"], house.counters, "temporary HP")

    def gained(self, before: Sheet, after: Sheet, house: HouseRules) -> dict[str, int]:
        return {} if after.dead else {"Temp": after.temp - before.temp}


class Injure(Effect):
    key, about = "injury", "Add an injury"
    marks_the_dead = True
    details: ClassVar = INJURY_KEYS

    def _own(self, effects: Effects, house: HouseRules) -> dict[str, Formula]:
        """Return its formulas, but for any whose key is the name of a counter."""
        names = (name for name in ("max_hp", "penalty", "treat") if name not in house.counters)
        return {name: effects[name] for name in names if name in effects}

    def read(self, text: str, known: Known) -> str:
        return keys.read_text(text, keys.MAX_INJURY)

    def from_form(self, text: str, known: Known) -> Fields:
        return keys.split_injury(text, known)

    def settle(self, effects: Effects, sheet: Sheet, scene: Scene) -> Injury:
        lasts, minutes = effects.get("lasts", Lasts()), 0
        if lasts.amount:
            minutes = max(1, scene.read(lasts.amount, sheet, "How long it lasts")) * lasts.unit
        own = {
            name: scene.read(formula, sheet, f"The injury's {name.replace('_hp', ' HP')}")
            for name, formula in self._own(effects, scene.house).items()
        }
        return Injury(
            effects["injury"],
            minutes,
            lasts.until,
            max_hp=own.get("max_hp", 0),
            penalty=max(0, own.get("penalty", 0)),
            treat=max(1, own["treat"]) if "treat" in own else 0,
        )

    def apply(self, sheet: Sheet, settled: Injury, house: HouseRules) -> Sheet:
        return hit_points.with_injuries(sheet, (*sheet.injuries, settled)[:MAX_INJURIES], house)

    def worded(self, effects: Effects, house: HouseRules) -> str:
        lasts = effects.get("lasts", Lasts())
        if lasts.until:
            how_long = f"until {a_rest(house.rests[lasts.until])}"
        elif lasts.amount is None:
            how_long = "until cured"
        elif lasts.amount.constant is not None:
            how_long = f"for {span(max(1, lasts.amount.constant) * lasts.unit)}"
        else:
            unit = {1: "minutes", HOUR: "hours", DAY: "days"}.get(lasts.unit, "weeks")
            how_long = f"for {wording.amount(lasts.amount, house.counters, unit)}"
        own, parts = self._own(effects, house), [f"the injury “{effects['injury']}”"]
        if change := own.get("max_hp"):
            parts.append(f"with max HP {wording.change(change, '', house.counters)}")
        if "penalty" in own:
            penalty = wording.amount(own["penalty"], house.counters)
            parts.append(f"taking {penalty} off checks and Con saves")
        if "treat" in own:
            dc = wording.dc(own["treat"], house.counters)
            how_long += f" or until a Medicine check against {dc} treats it"
        return ", ".join([*parts, how_long])

    def told(
        self, settled: Sequence[Injury], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        room = MAX_INJURIES - len(before.injuries)
        return [
            *(f"Injury: {injury.worded(house)}" for injury in settled[:room]),
            *(f"Injury, with no room on the sheet: {injury.text}" for injury in settled[room:]),
        ]


class Say(Effect):
    key, about = "say", "Say something on the card"

    def read(self, text: str, known: Known) -> str:
        return keys.read_text(text, keys.MAX_SAID)

    def from_form(self, text: str, known: Known) -> Fields:
        return {"say": text}

    def worded(self, effects: Effects, house: HouseRules) -> str:
        return f"the card says “{effects['say'].rstrip('.')}”"

    def told(
        self, settled: Sequence[str], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        return list(settled)


NO_AMOUNT = "That effect takes no amount or words. Leave that box blank."


class Die(Effect):
    key, about = "dies", "They die"
    can_kill = True

    def read(self, text: str, known: Known) -> bool:
        return one_of("true or false", text, ("true", "false", "yes", "no")) in ("true", "yes")

    def from_form(self, text: str, known: Known) -> Fields:
        if text:
            raise Refusal(NO_AMOUNT)
        return {"dies": "true"}

    def apply(self, sheet: Sheet, settled: bool, house: HouseRules) -> Sheet:
        return hit_points.die(sheet)

    def worded(self, effects: Effects, house: HouseRules) -> str:
        return "they die"

    def told(
        self, settled: Sequence[bool], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        if not after.dead:
            return []
        return [f"They die with {before.hp} HP left" if before.hp else "They die"]


def every_effect(counters: Iterable[str]) -> list[Effect]:
    """Return them in the order in which they are rolled, applied and worded."""
    return [
        Exhaustion(),
        HitPoints(),
        HitDice(),
        Failures(),
        Successes(),
        State(),
        *map(Count, counters),
        TemporaryHitPoints(),
        Injure(),
        Say(),
        Die(),
    ]


def effect_keys(counters: Iterable[str]) -> dict[str, Key]:
    """Return the keys of a row's effects. A counter keeps its name, even if a detail has it."""
    found: dict[str, Key] = {}
    for effect in every_effect(counters):
        found[effect.key] = Key(effect.about, effect.read)
        found |= {name: key for name, key in effect.details.items() if name not in found}
    return found


def keys_of_rule(counters: Iterable[str]) -> dict[str, Key]:
    """Return the keys of a rule's effects, and of those in its `otherwise`."""
    own = effect_keys(counters)
    nested = own | {"roll_on": RULE_KEYS["roll_on"]}
    return own | {OTHERWISE + name: key for name, key in nested.items()}


def given(effects: Effects, house: HouseRules) -> list[Effect]:
    """Return those that a rule or a row has."""
    return [effect for effect in every_effect(house.counters) if effects.get(effect.key)]


def formulas_in(effects: Effects) -> list[Formula]:
    values = (value.amount if isinstance(value, Lasts) else value for value in effects.values())
    values = (value.formula if isinstance(value, SetTo) else value for value in values)
    return [value for value in values if isinstance(value, Formula)]
