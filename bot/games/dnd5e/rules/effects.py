"""What a house rule can do to a character. An effect is declared here, and nowhere else.

Each is one class, with its reading, its working and its wording, and a place in `every_effect`.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from msgspec.structs import replace

from bot.engine.dice.expressions import Formula
from bot.engine.formatting import signed, titled
from bot.engine.refusal import Refusal
from bot.engine.state import DAY, HOUR, MAX_AMOUNT
from bot.games.dnd5e.house_rules import keys
from bot.games.dnd5e.house_rules.event_rules import Effects
from bot.games.dnd5e.house_rules.keys import MAX_INJURY, MAX_SAID, Key, Known, Lasts
from bot.games.dnd5e.house_rules.kinds import a_rest, span
from bot.games.dnd5e.house_rules.layer import Fields
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import dying, hit_points
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import MAX_INJURIES, Injury, Sheet


class Effect:
    """One key of a rule or a row. Unless a subclass says otherwise, it is a formula to add."""

    key: str
    about: str  # in the form's menu
    noun: str  # in the rule's sentence
    can_kill: ClassVar[bool] = False
    marks_the_dead: ClassVar[bool] = False  # it applies even if an earlier effect has killed
    details: ClassVar[Mapping[str, Key]] = {}  # further keys, that mean nothing without it

    def read(self, text: str, known: Known) -> Any:
        return known.formula(text)

    def from_form(self, text: str, known: Known) -> Fields:
        """Return the keys that the form's one box stands for."""
        return {self.key: text or "1"}

    def settle(self, effects: Effects, sheet: Sheet, scene: Scene) -> Any:
        """Return what it comes to this time, rolling any dice."""
        return scene.read(effects[self.key], sheet, titled(self.key))

    def apply(self, sheet: Sheet, settled: Any, house: HouseRules) -> Sheet:
        return sheet

    def worded(self, effects: Effects, house: HouseRules) -> str:
        """Return its part of the rule's sentence."""
        formula = effects[self.key]
        if formula.constant is None:
            return f"{self.noun} changed by {formula}"
        return f"{self.noun} {signed(formula.constant)}"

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
    can_kill = True

    def apply(self, sheet: Sheet, settled: int, house: HouseRules) -> Sheet:
        if settled > 0:
            return hit_points.regain_hp(sheet, settled, house)
        if -settled < sheet.hp:
            return replace(sheet, hp=sheet.hp + settled)
        return hit_points.set_hp(sheet, 0, house)

    def gained(self, before: Sheet, after: Sheet, house: HouseRules) -> dict[str, int]:
        return {} if after.dead else {"HP": after.hp - before.hp}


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
            return ["it changes their failed death saves"] if settled else []
        if after.dead or after.failures == before.failures:
            return []
        return [f"Failures {after.failures}/{house.saves_to_die}"]


class Count(Effect):
    """A change to one of the table's own counters."""

    def __init__(self, name: str) -> None:
        self.key, self.about, self.noun = name, f"Add to {titled(name)}", name.replace("_", " ")

    def apply(self, sheet: Sheet, settled: int, house: HouseRules) -> Sheet:
        total = sheet.counted(house)[self.key] + settled
        return sheet.with_counters({self.key: min(MAX_AMOUNT, max(0, total))})

    def gained(self, before: Sheet, after: Sheet, house: HouseRules) -> dict[str, int]:
        return {titled(self.key): after.counted(house)[self.key] - before.counted(house)[self.key]}


class TemporaryHitPoints(Effect):
    key, about = "temp", "Give temporary HP"

    def settle(self, effects: Effects, sheet: Sheet, scene: Scene) -> int:
        return scene.read(effects["temp"], sheet, "Temporary HP")

    def apply(self, sheet: Sheet, settled: int, house: HouseRules) -> Sheet:
        return hit_points.gain_temp_hp(sheet, settled)

    def worded(self, effects: Effects, house: HouseRules) -> str:
        return f"{effects['temp']} temporary HP"

    def gained(self, before: Sheet, after: Sheet, house: HouseRules) -> dict[str, int]:
        return {} if after.dead else {"Temp": after.temp - before.temp}


class Injure(Effect):
    key, about = "injury", "Add an injury"
    marks_the_dead = True
    details: ClassVar = {"lasts": Key("how long an injury stays", keys.read_lasts)}

    def read(self, text: str, known: Known) -> str:
        return keys.read_text(text, MAX_INJURY)

    def from_form(self, text: str, known: Known) -> Fields:
        return keys.split_injury(text, known)

    def settle(self, effects: Effects, sheet: Sheet, scene: Scene) -> Injury:
        lasts, minutes = effects.get("lasts", Lasts()), 0
        if lasts.amount:
            minutes = max(1, scene.read(lasts.amount, sheet, "How long it lasts")) * lasts.unit
        return Injury(effects["injury"], minutes, lasts.until)

    def apply(self, sheet: Sheet, settled: Injury, house: HouseRules) -> Sheet:
        return replace(sheet, injuries=(*sheet.injuries, settled)[:MAX_INJURIES])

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
            how_long = f"for {lasts.amount} {unit}"
        return f"the injury “{effects['injury']}”, {how_long}"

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
        return keys.read_text(text, MAX_SAID)

    def from_form(self, text: str, known: Known) -> Fields:
        return {"say": text}

    def settle(self, effects: Effects, sheet: Sheet, scene: Scene) -> str:
        return str(effects["say"])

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
        return keys.read_yes(text)

    def from_form(self, text: str, known: Known) -> Fields:
        if text:
            raise Refusal(NO_AMOUNT)
        return {"dies": "true"}

    def settle(self, effects: Effects, sheet: Sheet, scene: Scene) -> bool:
        return True

    def apply(self, sheet: Sheet, settled: bool, house: HouseRules) -> Sheet:
        return hit_points.die(sheet)

    def worded(self, effects: Effects, house: HouseRules) -> str:
        return "they die"

    def told(
        self, settled: Sequence[bool], before: Sheet, after: Sheet, house: HouseRules
    ) -> list[str]:
        if not after.dead:
            return []
        return [f"They die, from {before.hp} HP" if before.hp else "They die"]


def every_effect(counters: Iterable[str]) -> list[Effect]:
    """Return them in the order in which they are rolled, applied and worded."""
    return [
        Exhaustion(),
        HitPoints(),
        Failures(),
        *map(Count, counters),
        TemporaryHitPoints(),
        Injure(),
        Say(),
        Die(),
    ]


def effect_keys(counters: Iterable[str]) -> dict[str, Key]:
    found: dict[str, Key] = {}
    for effect in every_effect(counters):
        found |= {effect.key: Key(effect.about, effect.read), **effect.details}
    return found


def given(effects: Effects, house: HouseRules) -> list[Effect]:
    """Return those that a rule or a row has."""
    return [effect for effect in every_effect(house.counters) if effects.get(effect.key)]


def formulas_in(effects: Effects) -> list[Formula]:
    values = (value.amount if isinstance(value, Lasts) else value for value in effects.values())
    return [value for value in values if isinstance(value, Formula)]
