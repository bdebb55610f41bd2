"""Applying damage to a character: ordinary damage, life drain and knockouts."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.state import HOUR
from bot.games.dnd5e.rules.dying import fail_saves, stabilise
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.hit_points import cap_hp, die, set_hp
from bot.games.dnd5e.rules.sheet import Sheet

Result = Literal[
    "hurt", "falls", "relentless", "fails a save", "last failure", "killed outright",
    "knocked out", "drained to nothing",
]  # fmt: skip


class DamageResult(Struct, frozen=True):
    """The sheet after damage, what happened, and the numbers of the rules that applied."""

    sheet: Sheet
    result: Result
    rules: tuple[str, ...] = ()


def _absorb(sheet: Sheet, amount: int) -> tuple[Sheet, int]:
    """B1: take damage from temporary HP. Return the sheet, and the damage that gets through."""
    absorbed = min(sheet.temp, amount)
    return replace(sheet, temp=sheet.temp - absorbed), amount - absorbed


def _use_relentless(sheet: Sheet) -> DamageResult | None:
    """Leave the character on 1 HP by Relentless Endurance, or return None if it is unavailable."""
    if sheet.traits.relentless and not sheet.relentless_used:
        return DamageResult(replace(sheet, hp=1, relentless_used=True), "relentless")
    return None


def _kills_outright(sheet: Sheet, past_0: int, scene: Scene) -> bool:
    """Return whether damage past 0 HP is instant death. Injuries to max HP are ignored."""
    sheet = replace(sheet, injuries=tuple(replace(each, max_hp=0) for each in sheet.injuries))
    return past_0 >= scene.evaluate(scene.house.instant_death, sheet, "Damage that kills outright")


def _damage_hp(sheet: Sheet, amount: int, critical: bool, scene: Scene) -> DamageResult:
    """Apply the damage that temporary HP let through. Enough past 0 HP (by default max HP) kills.

    B2: reaching 0 HP is dying. B4: damage at 0 HP is a failed save, or two from a critical hit.
    """
    if amount == 0 or amount < sheet.hp:
        return DamageResult(replace(sheet, hp=sheet.hp - amount), "hurt")
    rules = ("B2",) if sheet.hp else ("B4",)
    if _kills_outright(sheet, amount - sheet.hp, scene):
        return DamageResult(die(sheet), "killed outright", rules)
    if sheet.hp:
        return _use_relentless(sheet) or DamageResult(set_hp(sheet, 0, scene.house), "falls", rules)
    sheet = fail_saves(sheet, 2 if critical else 1, scene.house)
    return DamageResult(sheet, "last failure" if sheet.dead else "fails a save", rules)


def take_damage(sheet: Sheet, amount: int, critical: bool, scene: Scene) -> DamageResult:
    scene = scene.with_damage(sheet, amount)
    sheet, through = _absorb(sheet, amount)
    blow = _damage_hp(sheet, through, critical, scene)
    return blow if through == amount else replace(blow, rules=("B1", *blow.rules))


def drain(sheet: Sheet, amount: int, scene: Scene, critical: bool = False) -> DamageResult:
    """B8: drain life. The damage is judged against the old max HP, which then falls by as much."""
    blow = take_damage(sheet, amount, critical, scene)
    drained = sheet.drained + min(amount, sheet.adjusted_max_hp)
    after = cap_hp(replace(blow.sheet, drained=drained), scene.house)
    result = "drained to nothing" if after.dead and not blow.sheet.dead else blow.result
    return DamageResult(after, result, (*blow.rules, "B8"))


def knock_out(sheet: Sheet, amount: int, scene: Scene) -> DamageResult:
    """Apply damage that knocks out in place of a fall to 0 HP, unless 2014's Relentless applies."""
    soaked, through = _absorb(sheet, amount)
    if through < sheet.hp:
        return take_damage(sheet, amount, False, scene)
    if scene.house.edition.knockout_leaves_hp:
        return DamageResult(replace(soaked, hp=1, wakes_in=HOUR, knocked_out=True), "knocked out")
    if spared := _use_relentless(soaked):
        return spared
    stable = stabilise(soaked, scene.house, scene.dice)
    return DamageResult(replace(stable, knocked_out=True), "knocked out", ("B5",))
