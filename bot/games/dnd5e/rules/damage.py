"""What a blow does."""

from typing import Generic, Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice
from bot.games.dnd5e.rules.dying import fail_saves, stabilise
from bot.games.dnd5e.rules.editions import Edition
from bot.games.dnd5e.rules.hit_points import capped, die
from bot.games.dnd5e.rules.sheet import AnySheet

Result = Literal[
    "hurt", "falls", "relentless", "fails a save", "third failure", "killed outright",
    "knocked out", "drained to nothing",
]  # fmt: skip


class Blow(Struct, Generic[AnySheet], frozen=True):
    sheet: AnySheet
    result: Result
    rules: tuple[str, ...] = ()


def _absorb(sheet: AnySheet, amount: int) -> tuple[AnySheet, int]:
    """B1: temporary HP go first. Returns the damage that gets through."""
    absorbed = min(sheet.temp, amount)
    return replace(sheet, temp=sheet.temp - absorbed), amount - absorbed


def _while_conscious(sheet: AnySheet, amount: int, edition: Edition) -> Blow[AnySheet]:
    """B2: 0 HP is dying, and damage left over of max HP or more kills."""
    if amount < sheet.hp:
        return Blow(replace(sheet, hp=sheet.hp - amount), "hurt")
    if amount - sheet.hp >= sheet.full_hp(edition):
        return Blow(die(sheet), "killed outright", ("B2",))
    if sheet.traits.relentless and not sheet.relentless_used:
        return Blow(replace(sheet, hp=1, relentless_used=True), "relentless")
    return Blow(replace(sheet, hp=0), "falls", ("B2",))


def _at_0_hp(sheet: AnySheet, amount: int, critical: bool, edition: Edition) -> Blow[AnySheet]:
    """B4: a failed save, or two from a critical hit. Max HP or more kills."""
    if amount >= sheet.full_hp(edition):
        return Blow(die(sheet), "killed outright", ("B4",))
    sheet = fail_saves(sheet, 2 if critical else 1)
    return Blow(sheet, "third failure" if sheet.dead else "fails a save", ("B4",))


def take_damage(sheet: AnySheet, amount: int, critical: bool, edition: Edition) -> Blow[AnySheet]:
    sheet, through = _absorb(sheet, amount)
    if through == 0:
        blow = Blow(sheet, "hurt")
    elif sheet.conscious:
        blow = _while_conscious(sheet, through, edition)
    else:
        blow = _at_0_hp(sheet, through, critical, edition)
    return blow if through == amount else replace(blow, rules=("B1", *blow.rules))


def drain(sheet: AnySheet, amount: int, edition: Edition) -> Blow[AnySheet]:
    """B8. The blow is judged against the old maximum, which then falls by the whole amount."""
    blow = take_damage(sheet, amount, False, edition)
    drained = sheet.drained + min(amount, sheet.changed_max)
    after = capped(replace(blow.sheet, drained=drained), edition)
    result = "drained to nothing" if after.dead and not blow.sheet.dead else blow.result
    return Blow(after, result, (*blow.rules, "B8"))


def knock_out(sheet: AnySheet, amount: int, dice: Dice) -> Blow[AnySheet]:
    """At 0 HP and stable, whatever the amount."""
    sheet = stabilise(_absorb(sheet, amount)[0], dice)
    return Blow(replace(sheet, knocked_out=True), "knocked out", ("B5",))
