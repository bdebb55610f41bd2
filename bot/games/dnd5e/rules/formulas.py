"""The names that a house rule's formula can use, and evaluating a formula for a character."""

from collections.abc import Callable
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.evaluation import PoolRoll
from bot.engine.dice.expressions import Formula
from bot.engine.dice.rolls import Dice, FairDice
from bot.engine.state import DAY, HOUR
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.sheet import START, Sheet


class Scene(Struct, frozen=True):
    """The context of a formula or a rule: everything that it needs besides the sheet."""

    house: HouseRules
    dice: Dice
    now: int = START  # game time
    spent_now: int = 0  # Hit Dice spent in the current rest
    damage: int = 0
    hp_before: int = 0
    runs_rules: bool = True  # False for a benched character, and in downtime if the GM says so
    wakings: tuple[int, ...] = ()  # the times at which a party's hours pause for `wakes` rules
    built_ins_first: bool = False  # built-in names take precedence over counters
    missed_supply: str = ""  # the supply that a `without` rule is about
    over: int = 0  # damage past 0 HP
    roll: int = 0
    margin: int = 0
    hit_dice_spent: tuple[int, ...] = ()  # the sizes that an action spends, which `hd()` rolls
    only_heals: bool = False  # a negative `hp` effect counts as 0
    rolls: list[PoolRoll] | None = None  # if set, it collects the dice that formulas roll

    def with_damage(self, before: Sheet, damage: int) -> Self:
        """Return the scene with the values that formulas read about damage to `before`."""
        over = max(0, damage - before.temp - before.hp)
        return replace(self, damage=damage, hp_before=before.hp, over=over)

    def evaluate(self, formula: Formula, sheet: Sheet, why: str) -> int:
        """Return the formula's value for the character. `why` labels any dice that it rolls."""
        if formula.constant is not None:
            return formula.constant
        values = {name: self._value_of(name, sheet) for name in formula.names}
        size = self.hit_dice_spent[-1] if self.hit_dice_spent else sheet.dice[0].size
        result = formula.roll(values, size, why, self.dice, self.hit_dice_spent)
        if self.rolls is not None:
            self.rolls.extend(result.rolls)
        return result.total

    def _value_of(self, name: str, sheet: Sheet) -> int:
        if name in self.house.counters and not (self.built_ins_first and name in FORMULA_NAMES):
            return sheet.counter_values(self.house)[name]
        return FORMULA_NAMES[name].value(sheet, self)


class FormulaName(Struct, frozen=True):
    """A built-in name of the formula language, such as `max_hp`."""

    noun: str  # what a sentence calls it; if empty, a condition that uses it stays a formula
    value: Callable[[Sheet, Scene], int]
    needs: Literal["damage", "d20", None] = None  # it is 0 in a rule whose event lacks this
    signed: bool = False  # it can be negative


def _hours_since(moment: int, scene: Scene) -> int:
    return max(0, scene.now - moment) // HOUR


def _days_without(sheet: Sheet, scene: Scene) -> int:
    """Return the days without the scene's missed supply, or else the most without any supply."""
    days = dict(sheet.without)
    return days.get(scene.missed_supply) or max(days.values(), default=0)


# No counter may take one of these names. Reserving another would break the tables that use it.
RESERVED_NAMES = {
    "level": FormulaName("level", lambda sheet, _: sheet.level),
    "prof": FormulaName("proficiency bonus", lambda sheet, _: sheet.proficiency),
    "con": FormulaName("Con modifier", lambda sheet, _: sheet.con, signed=True),
    "hp": FormulaName("current HP", lambda sheet, _: sheet.hp),
    "max_hp": FormulaName("max HP", lambda sheet, scene: sheet.status(scene.house).max_hp),
    "missing": FormulaName("missing HP", lambda sheet, scene: sheet.status(scene.house).missing),
    "temp": FormulaName("temporary HP", lambda sheet, _: sheet.temp),
    "exhaustion": FormulaName("exhaustion", lambda sheet, _: sheet.exhaustion),
    "failures": FormulaName("failed death saves", lambda sheet, _: sheet.failures),
    "kits": FormulaName("kit uses", lambda sheet, _: sheet.kits),
    "dice": FormulaName("Hit Dice left", lambda sheet, _: sheet.level - sheet.dice_spent),
    "spent": FormulaName("spent Hit Dice", lambda sheet, _: sheet.dice_spent),
    "spent_now": FormulaName("Hit Dice spent in this rest", lambda _, scene: scene.spent_now),
    "hours_since_long": FormulaName(
        "hours since a long rest", lambda sheet, scene: _hours_since(sheet.last_rested, scene)
    ),
    "damage": FormulaName("the damage", lambda _, scene: scene.damage, needs="damage"),
    "hp_before": FormulaName("HP beforehand", lambda _, scene: scene.hp_before),
}
# Add a new name here. At a table that has a counter of the same name, it means the counter.
FORMULA_NAMES = RESERVED_NAMES | {
    "hours_awake": FormulaName(
        "hours awake", lambda sheet, scene: _hours_since(sheet.awake_since, scene)
    ),
    "days_without": FormulaName("days without", _days_without),
    "haven": FormulaName("", lambda _, scene: int(scene.house.haven)),
    "injuries": FormulaName("", lambda sheet, _: len(sheet.injuries)),
    "day": FormulaName("the day's number", lambda _, scene: scene.now // DAY + 1),
    "over": FormulaName("the damage past 0 HP", lambda _, scene: scene.over, needs="damage"),
    "roll": FormulaName("the die", lambda _, scene: scene.roll, needs="d20"),
    "margin": FormulaName(
        "the margin over the DC", lambda _, scene: scene.margin, needs="d20", signed=True
    ),
}

# Dice that always roll their middle face, for forecasts that do not branch on a formula's dice.
MIDDLING_DICE = FairDice(lambda low, high: (low + high) // 2)
