"""Who should make a patient's one check, and whether a check or a kit would help at all."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from bot.engine.dice.probability import CLEARLY_BETTER
from bot.rulesets.revisited import d20, hit_dice, odds
from bot.rulesets.revisited.d20 import D20
from bot.rulesets.revisited.hit_dice import Bedside
from bot.rulesets.revisited.odds import UNTIL_FULL, Habit, Prospect
from bot.rulesets.revisited.sheet import Hero


def check_by(at: Bedside, healer: Hero, patient: Hero, kit: bool, modifier: int = 0) -> D20:
    return hit_dice.treatment_check(at, healer.sheet, healer.id == patient.id, kit, modifier)


def backfires(at: Bedside, healer: Hero, patient: Hero, kit: bool) -> bool:
    """R8: in a short rest, one's own check on top of a kit can only make the die worse."""
    return at.kind == "short" and healer.id == patient.id and (kit or at.stay.kit)


def best_checker(at: Bedside, healers: Sequence[Hero], patient: Hero, kit: bool) -> Hero | None:
    able = [c for c in healers if not backfires(at, c, patient, kit)]
    return max(able, key=lambda c: d20.chance(check_by(at, c, patient, kit)), default=None)


def clearly_better(
    at: Bedside, healers: Sequence[Hero], healer: Hero, patient: Hero, kit: bool, modifier: int = 0
) -> tuple[Hero, Fraction, Fraction] | None:
    """Who should make the check instead of `healer`, with their chance and `healer`'s."""
    best = best_checker(at, healers, patient, kit) or healer
    better = d20.chance(check_by(at, best, patient, kit))
    worse = d20.chance(check_by(at, healer, patient, kit, modifier))
    return (
        (best, better, worse) if best.id != healer.id and better - worse >= CLEARLY_BETTER else None
    )


def checked_by(
    at: Bedside, healer: Hero, patient: Hero, kit: bool, habit: Habit = UNTIL_FULL
) -> Prospect:
    check = check_by(at, healer, patient, kit)
    return odds.from_treatment(at, kit, check, healer.id == patient.id, habit)


def _improves(at: Bedside, **better: bool) -> bool:
    return odds.from_here(replace(at, stay=replace(at.stay, **better))).beats(odds.from_here(at))


def check_helps(at: Bedside, kit: bool) -> bool:
    return _improves(replace(at, stay=replace(at.stay, kit=at.stay.kit or kit)), check=True)


def kit_helps(at: Bedside) -> bool:
    """With a check or without one."""
    passed = replace(at, stay=replace(at.stay, check=True))
    return _improves(at, kit=True) or _improves(passed, kit=True)
