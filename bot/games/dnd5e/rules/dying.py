"""Death saves, becoming stable, and first aid."""

from dataclasses import dataclass
from typing import Generic, Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice, Throw
from bot.engine.state import HOUR
from bot.games.dnd5e.rules import d20
from bot.games.dnd5e.rules.d20 import USUAL, Rolled, Situation
from bot.games.dnd5e.rules.editions import Edition
from bot.games.dnd5e.rules.hit_points import die, regain_hp
from bot.games.dnd5e.rules.sheet import AnySheet, Sheet

SaveResult = Literal["wakes", "stable", "success", "failure", "two failures", "dies", "periapt"]


class Save(Struct, Generic[AnySheet], frozen=True):
    sheet: AnySheet
    result: SaveResult
    rolled: Rolled | None = None


def stabilise(sheet: AnySheet, dice: Dice) -> AnySheet:
    """B5 and B9: both counts clear, and they will wake in 1d4 hours."""
    if sheet.stable:
        return sheet
    (hours,) = dice.roll(Throw(1, 4, "Hours until waking"))
    return replace(sheet, hp=0, successes=0, failures=0, wakes_in=hours * HOUR)


def fail_saves(sheet: AnySheet, failures: int) -> AnySheet:
    """B3: the third failure kills."""
    total = sheet.failures + failures
    if total >= 3:
        return die(sheet)
    return replace(sheet, failures=total, wakes_in=0, knocked_out=False)


def settle_save(
    sheet: AnySheet, counted: int, passed: bool, edition: Edition, dice: Dice
) -> Save[AnySheet]:
    """B3. By B11 a natural 1 or 20 goes by the die, whatever is added to it."""
    if counted == 20:
        return Save(regain_hp(sheet, 1, edition), "wakes")
    if counted == 1:
        after = fail_saves(sheet, 2)
        return Save(after, "dies" if after.dead else "two failures")
    if not passed:
        after = fail_saves(sheet, 1)
        return Save(after, "dies" if after.dead else "failure")
    if sheet.successes == 2:
        return Save(stabilise(sheet, dice), "stable")
    return Save(replace(sheet, successes=sheet.successes + 1), "success")


def needs_no_save(sheet: Sheet, edition: Edition) -> bool:
    return sheet.traits.periapt and edition.periapt == "stabilises"


def death_save(
    sheet: AnySheet, edition: Edition, dice: Dice, situation: Situation = USUAL
) -> Save[AnySheet]:
    """One whole save: the roll, and what comes of it."""
    if needs_no_save(sheet, edition):
        return Save(stabilise(sheet, dice), "periapt")
    rolled = d20.roll(d20.death_save(sheet, edition, situation), "Death save", dice)
    return replace(settle_save(sheet, rolled.counted, rolled.passed, edition, dice), rolled=rolled)


class Aided(Struct, Generic[AnySheet], frozen=True):
    sheet: AnySheet
    result: Literal["stable", "woken", "woken by the feat", "no change"]
    rule: str


@dataclass(frozen=True)
class FirstAid:
    """Kits and checks on someone at 0 HP. A ruleset may let them do more."""

    edition: Edition
    dc: int
    rule: str

    def both_can_wake(self) -> bool:
        return False

    def give(
        self, patient: AnySheet, healer: Sheet, kit: bool, passed: bool, dice: Dice
    ) -> Aided[AnySheet]:
        """R1 and W1: a kit, or a passed check, stabilises the dying."""
        if not (patient.dying and (kit or passed)):
            return Aided(patient, "no change", self.rule)
        if kit and healer.traits.healer and self.edition.healer == "heals a d6":
            return Aided(regain_hp(patient, 1, self.edition), "woken by the feat", self.rule)
        return Aided(stabilise(patient, dice), "stable", self.rule)
