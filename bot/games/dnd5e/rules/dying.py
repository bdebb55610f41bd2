"""Death saves, becoming stable, and first aid."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice, Throw
from bot.engine.state import HOUR
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import d20
from bot.games.dnd5e.rules.d20 import NO_SITUATION, D20Result, Situation
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.hit_points import clear_saves, die, regain_hp
from bot.games.dnd5e.rules.sheet import Sheet

SaveResult = Literal["wakes", "stable", "success", "failure", "two failures", "dies", "periapt"]


class DeathSaveResult(Struct, frozen=True):
    sheet: Sheet
    result: SaveResult
    rolled: D20Result | None = None


def stabilise(sheet: Sheet, house: HouseRules, dice: Dice) -> Sheet:
    """B5 and B9: unless already stable, set HP to 0, clear saves, and roll 1d4 hours to wake."""
    if sheet.stable:
        return sheet
    (hours,) = dice.roll(Throw(1, 4, "Hours until waking"))
    return replace(clear_saves(sheet, house), hp=0, wakes_in=hours * HOUR)


def fail_saves(sheet: Sheet, failures: int, house: HouseRules) -> Sheet:
    """B3: add failed death saves. Enough of them kill, and any at 0 HP ends being stable."""
    total = sheet.failures + failures
    if total >= house.saves_to_die:
        return die(sheet)
    if sheet.hp:
        return replace(sheet, failures=total)
    return replace(sheet, failures=total, wakes_in=0, knocked_out=False)


def with_state(sheet: Sheet, state: str, house: HouseRules, dice: Dice) -> Sheet:
    """Make a living character `stable` or `dying` on 0 HP, or else awake on at least 1 HP."""
    if state == "stable":
        return stabilise(sheet, house, dice)
    if state == "dying":
        return replace(sheet, hp=0, wakes_in=0, knocked_out=False)
    if sheet.hp:
        return replace(sheet, wakes_in=0, knocked_out=False)
    return regain_hp(sheet, 1, house)


def undo_death(before: Sheet, dead: Sheet, damage: int, house: HouseRules) -> Sheet:
    """Return a character just killed by damage or a save as dying, one failure short of death."""
    return replace(
        dead,
        dead=False,
        failures=house.saves_to_die - 1,
        successes=before.successes,
        temp=max(0, before.temp - damage),
        drained=dead.drained + min(0, dead.adjusted_max_hp - 1),
    )


def apply_save(
    sheet: Sheet, counted: int, passed: bool, house: HouseRules, dice: Dice
) -> DeathSaveResult:
    """B3: apply a death save's result. `counted` is the die alone, for B11's natural 1 or 20."""
    if counted == 20:
        return DeathSaveResult(regain_hp(sheet, 1, house), "wakes")
    if counted == 1:
        after = fail_saves(sheet, 2, house)
        return DeathSaveResult(after, "dies" if after.dead else "two failures")
    if not passed:
        after = fail_saves(sheet, 1, house)
        return DeathSaveResult(after, "dies" if after.dead else "failure")
    if sheet.successes + 1 >= house.saves_to_live:
        return DeathSaveResult(stabilise(sheet, house, dice), "stable")
    return DeathSaveResult(replace(sheet, successes=sheet.successes + 1), "success")


def needs_no_save(sheet: Sheet, house: HouseRules) -> bool:
    """Return whether a 2014 Periapt of Wound Closure stabilises the character with no roll."""
    return sheet.traits.periapt and house.edition.periapt == "stabilises"


def roll_death_save(
    sheet: Sheet, scene: Scene, situation: Situation = NO_SITUATION
) -> DeathSaveResult:
    """Roll a death save and apply it. A 2014 periapt stabilises the character with no roll."""
    house, dice = scene.house, scene.dice
    if needs_no_save(sheet, house):
        return DeathSaveResult(stabilise(sheet, house, dice), "periapt")
    rolled = d20.roll(d20.death_save(sheet, scene, situation), "Death save", dice)
    return replace(apply_save(sheet, rolled.counted, rolled.passed, house, dice), rolled=rolled)


class FirstAidResult(Struct, frozen=True):
    sheet: Sheet
    result: Literal["stable", "woken", "woken by the feat", "roused", "no change"]
    rule: str


def first_aid(
    patient: Sheet, healer: Sheet, kit: bool, passed: bool, house: HouseRules, dice: Dice
) -> FirstAidResult:
    """R1, R2 and W1: apply a kit or a check, which may stabilise, wake, or end a 2024 knockout."""
    rule = house.rule_number("first aid")
    if patient.hp and passed:
        return FirstAidResult(replace(patient, wakes_in=0, knocked_out=False), "roused", "")
    if patient.hp:
        return FirstAidResult(patient, "no change", "")
    # R2: a kit with a passed check gives 1 HP.
    if kit and passed and house.kit_and_check == "wakes":
        return FirstAidResult(regain_hp(patient, 1, house), "woken", "R2")
    if not (patient.dying and (kit or passed)):
        return FirstAidResult(patient, "no change", rule)
    if kit and healer.traits.healer and house.edition.healer == "heals a d6":
        return FirstAidResult(regain_hp(patient, 1, house), "woken by the feat", rule)
    return FirstAidResult(stabilise(patient, house, dice), "stable", rule)
