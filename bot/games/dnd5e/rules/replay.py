"""A character's part in a rest, played again from other numbers with the dice already rolled."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import damage, hit_dice, hit_points, treatment
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.hit_dice import Spent
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.rules.rest import Step
from bot.games.dnd5e.rules.sheet import MAX_INJURIES, Sheet

# Whether they are up or down goes together with their HP.
_STATE = ("hp", "wakes_in", "knocked_out", "successes")


class Replayed(Struct, frozen=True):
    """`steps` have what each gains this time. `woke` is the HP that treatment gave (R2)."""

    patient: Patient
    steps: Sequence[Step]
    woke: int = 0


def _moved(now: int, old: int, new: int, most: int = MAX_AMOUNT) -> int:
    return min(most, max(0, now + new - old))


def _with_state_of(sheet: Sheet, other: Sheet) -> Sheet:
    return replace(sheet, **{field: getattr(other, field) for field in _STATE})


def _merged(now: Sheet, old: Sheet, new: Sheet, house: HouseRules) -> Sheet:
    """Return `now`, as it would be had they woken from the rest's hours as `new` and not `old`.

    Whatever has happened since stands: a kit stays used, and a die spent. HP is left as it is.
    """
    was, since = asdict(old), asdict(now)
    fields: dict[str, Any] = {
        field: value
        for field, value in asdict(new).items()
        if value != was[field] and since[field] == was[field] and field not in _STATE
    }
    injuries = list(now.injuries)
    for injury in old.injuries:
        if injury in injuries and injury not in new.injuries:
            injuries.remove(injury)
    injuries += [injury for injury in new.injuries if injury not in old.injuries]
    fields |= {
        "kits": _moved(now.kits, old.kits, new.kits),
        "temp": max(now.temp, new.temp)
        if now.temp > old.temp
        else _moved(now.temp, old.temp, new.temp),
        "drained": _moved(now.drained, old.drained, new.drained),
        "failures": _moved(now.failures, old.failures, new.failures, house.saves_to_die - 1),
        "injuries": tuple(injuries[:MAX_INJURIES]),
        "dice": tuple(
            replace(pool, left=_moved(pool.left, a.left, b.left, pool.total))
            for pool, a, b in zip(now.dice, old.dice, new.dice, strict=True)
        ),
    }
    sheet = replace(now, **fields)
    if now.counters != old.counters != new.counters:
        counts, a, b = (each.counted(house) for each in (now, old, new))
        moved = {k: _moved(counts[k], a[k], b[k]) for k in counts if a[k] != b[k]}
        sheet = sheet.with_counters(moved)
    exhaustion = _moved(now.exhaustion, old.exhaustion, new.exhaustion)
    return (
        hit_points.die(sheet) if new.dead else hit_points.with_exhaustion(sheet, exhaustion, house)
    )


def _taken_back(patient: Patient, steps: Sequence[Step]) -> Patient:
    """Return the patient with the dice, bonuses and half of these steps still to come."""
    sheet, spent = patient.sheet, list(patient.progress.spent)
    for step in steps:
        if step.size and not step.unused and step.size in spent:
            spent.remove(step.size)
            if any(pool.size == step.size and pool.left < pool.total for pool in sheet.dice):
                sheet = hit_dice.with_left(sheet, step.size, 1)
    flags = {step.flag: False for step in steps if step.flag}
    return replace(patient, sheet=sheet).having(spent=tuple(spent), woken=False, **flags)


def die_of(step: Step, patient: Patient) -> Spent:
    return Spent(step.size, step.way, step.amount, step.faces, patient.healing)


def _take(patient: Patient, step: Step, scene: Scene) -> Patient | None:
    """Return the patient after a step, or None if they would not have taken it."""
    if step.size:
        if not (patient.offer.ways and step.size in patient.usable_dice):
            return None
        return patient.spending(die_of(step, patient))
    if step.flag == "took_half_hp":
        half = treatment.half_hp(patient)
        return None if half is None else patient.healed(half).having(took_half_hp=True)
    if step.flag:
        due = patient.progress.spent and patient.can_gain
        return patient.healed(step.amount).having(**{step.flag: True}) if due else None
    if step.amount >= 0:
        return patient.healed(step.amount)
    # The amount is what got past their temporary HP.
    sheet = patient.sheet
    blow = damage.take_damage(replace(sheet, temp=0), -step.amount, False, scene)
    hurt = replace(patient, sheet=replace(blow.sheet, temp=0 if blow.sheet.dead else sheet.temp))
    fell = patient.progress.restores and (blow.sheet.dying or blow.sheet.dead)
    return hurt.having(restores=False, fell=True) if fell else hurt


def replay(
    patient: Patient, old: Sheet, new: Sheet, steps: Sequence[Step], scene: Scene
) -> Replayed:
    """Play their treatment and steps again, as if they had woken as `new` and not as `old`."""
    now, progress, house = patient.sheet, patient.progress, patient.house
    merged = sheet = _merged(now, old, new, house)
    if not merged.dead:
        sheet = hit_points.capped(_with_state_of(merged, new), house)
    if any(step.amount < 0 for step in steps):  # the blows are struck again
        sheet = replace(sheet, failures=0, relentless_used=new.relentless_used)
    patient = _taken_back(replace(patient, sheet=sheet), steps)
    if progress.restores:
        patient = treatment.treat(patient, progress.kit, progress.check, progress.own_check)
    woke, played = patient.sheet.hp - sheet.hp, []
    for step in steps:
        after = None if patient.sheet.dead else _take(patient, step, scene)
        gain = after.sheet.hp - patient.sheet.hp if after else 0
        played.append(replace(step, gain=gain, unused=after is None))
        patient = after or patient
    sheet = patient.sheet
    # Death saves, first aid and a knockout are no steps. They stand if they still apply.
    stands = sheet.hp == now.hp and (old.hp == new.hp or (sheet.dying and not now.hp))
    if not sheet.dead and stands:
        sheet = replace(_with_state_of(sheet, now), failures=merged.failures)
    elif not sheet.dead and house.keeps_failures:
        sheet = replace(sheet, failures=merged.failures)
    return Replayed(replace(patient, sheet=sheet), played, woke)
