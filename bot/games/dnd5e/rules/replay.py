"""A character's part in a rest, played again from other numbers with the dice already rolled."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from bot.engine import budget
from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import damage, dying, events, hit_points, treatment
from bot.games.dnd5e.rules.events import Fired
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.hit_dice import Spent
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.rules.rest import Fight, Kind, Step
from bot.games.dnd5e.rules.sheet import MAX_INJURIES, Injury, Sheet

# Whether they are up or down goes together with their HP.
_STATE = ("hp", "wakes_in", "knocked_out", "successes")
_BLOWS = ("damage", "critical", "knockout", "drain", "critical drain")


class Taken(Struct, frozen=True):
    """A step with what it gains this time, and what the house rules then did."""

    step: Step
    fired: Sequence[Fired] = ()


# Keeping what happens


def _state(sheet: Sheet) -> tuple[int, ...]:
    return tuple(getattr(sheet, field) for field in _STATE)


def _identity(injury: Injury) -> Injury:
    """Return it without what a failed try or a change of rules may have altered."""
    return replace(injury, tried=None, until="")


def corrections(cause: str, before: Sheet, after: Sheet) -> list[Step]:
    """Return the steps for values that were simply set."""
    steps, gain = [], after.hp - before.hp
    if before.dead and not after.dead:
        steps.append(Step(cause, 0, 0, kind="revival"))
    cured = Counter(map(_identity, before.injuries)) - Counter(map(_identity, after.injuries))
    steps += [Step(cause, 0, 0, kind="cure", injury=injury) for injury in cured.elements()]
    if after.temp != before.temp:
        steps.append(Step(cause, after.temp, 0, kind="Temp"))
    if _state(after) != _state(before) or (after.dying and after.failures != before.failures):
        saves = (after.successes, after.failures)
        steps.append(Step(cause, after.hp, gain, kind="HP", wakes_in=after.wakes_in, saves=saves))
    return steps


def steps_between(cause: str, before: Sheet, after: Sheet) -> list[Step]:
    """Return the step, if any, for a change in play that the two sheets are enough to explain."""
    gain = after.hp - before.hp
    levels = after.exhaustion - before.exhaustion
    readings: list[tuple[Kind, bool, int]] = [
        ("revival", before.dead and not after.dead, after.hp),
        ("exhaustion", levels != 0, levels),
        ("aid", after.aid > before.aid, after.aid),
        ("feast", after.feast > before.feast, after.feast),
        ("temp", after.temp > before.temp, after.temp),
        ("stable", before.dying and after.stable, 0),
        ("roused", before.down and not after.down and gain <= 1, gain),
        ("healing", gain > 0, gain),
        ("loss", gain < 0, -gain),
    ]
    for kind, fits, amount in readings:
        if fits:
            return [Step(cause, amount, gain, kind=kind, wakes_in=after.wakes_in)]
    return []


# The fight before the rest


def fall_and_rise(sheet: Sheet, times: int, scene: Scene) -> tuple[Sheet, list[Fired]]:
    """Run the rules for falls that they were healed from. They end as they stand now."""
    house, fired = scene.house, list[Fired]()
    for _ in range(times):
        if sheet.dead:
            break
        down = replace(hit_points.saves_cleared(sheet, house), hp=0, wakes_in=0, knocked_out=False)
        down, falling = events.run(down, Counter(["falls"]), scene)
        up = hit_points.regain_hp(down, sheet.hp or 1, house)
        up, waking = events.run(up, Counter(["wakes"]), scene)
        fired += [*falling, *waking]
        if sheet.down and not up.dead:
            failures = up.failures if house.keeps_failures else sheet.failures
            up = replace(_with_state_of(up, sheet), failures=failures)
        sheet = up
    return sheet, fired


def after_fight(fight: Fight, scene: Scene) -> tuple[Sheet, list[Fired]]:
    """Return how they begin the rest, once the rules have acted on what was typed."""
    sheet, approved = fight.typed, fight.approved
    if sheet.stable and approved.stable:
        sheet = replace(sheet, wakes_in=approved.wakes_in)
    elif sheet.stable:
        sheet = dying.stabilise(replace(sheet, wakes_in=0), scene.house, scene.dice)
    happened = events.between(approved, sheet)
    sheet, fired = events.run(sheet, happened, scene)
    sheet, earlier = fall_and_rise(sheet, fight.falls - happened["falls"], scene)
    return sheet, [*fired, *earlier]


# Their steps


def die_of(step: Step, patient: Patient) -> Spent:
    return Spent(step.size, step.way, step.amount, step.faces, patient.healing)


def _struck(sheet: Sheet, step: Step, scene: Scene) -> damage.Blow:
    critical = "critical" in step.kind
    if step.kind == "knockout" and not sheet.down:
        return damage.knock_out(sheet, step.amount, scene)
    if "drain" in step.kind:
        return damage.drain(sheet, step.amount, scene, critical)
    return damage.take_damage(sheet, step.amount, critical, scene)


def _corrected(sheet: Sheet, step: Step, house: HouseRules) -> Sheet:
    successes, failures = step.saves
    sheet = replace(sheet, hp=step.amount, wakes_in=step.wakes_in, successes=successes)
    sheet = replace(sheet, failures=failures, knocked_out=bool(step.amount and step.wakes_in))
    return hit_points.capped(sheet, house)


def _tended(sheet: Sheet, injury: Injury, cured: bool, house: HouseRules) -> Sheet | None:
    """Return the sheet after a try at that injury, or None if they do not have it."""
    injuries = list(sheet.injuries)
    if not (alike := [each for each in injuries if _identity(each) == _identity(injury)]):
        return None
    # Of two that are alike, a cure ends the one that it named, and a try is of one not yet tried.
    place = injuries.index(max(alike, key=lambda each: (each.tried == injury.tried) == cured))
    injuries[place : place + 1] = [] if cured else [injury]
    return hit_points.with_injuries(sheet, injuries, house)


def _befalls(sheet: Sheet, step: Step, scene: Scene) -> Sheet | None:
    """Return the sheet after a step that is no part of resting, or None if it has no place now."""
    house, amount = scene.house, step.amount
    match step.kind:
        case "healing":
            return hit_points.regain_hp(sheet, amount, house)
        case "loss":
            return hit_points.set_hp(sheet, max(0, sheet.hp - amount), house)
        case "temp":
            return hit_points.gain_temp_hp(sheet, amount)
        case "aid" if amount > 0:
            return hit_points.aid(sheet, amount, house)
        case "feast" if amount > 0:
            return hit_points.feast(sheet, amount, house)
        case "exhaustion":
            return hit_points.with_exhaustion(sheet, sheet.exhaustion + amount, house)
        case "passed save" | "failed save" if sheet.dying:
            passed = step.kind == "passed save"
            return dying.settle_save(sheet, amount, passed, house, scene.dice).sheet
        case "stable" if sheet.dying:
            return replace(hit_points.saves_cleared(sheet, house), wakes_in=step.wakes_in)
        case "roused" if sheet.down and sheet.hp:
            return replace(sheet, wakes_in=0, knocked_out=False)
        case "roused" if sheet.down and amount:
            return hit_points.regain_hp(sheet, amount, house)
        case "cure" | "failed cure" if step.injury:
            return _tended(sheet, step.injury, step.kind == "cure", house)
        case "HP":
            return _corrected(sheet, step, house)
        case "Temp":
            return replace(sheet, temp=amount)
    return None


def _take(patient: Patient, step: Step, scene: Scene) -> Patient | None:
    """Return the patient after a step, or None if they would not have taken it."""
    sheet, progress = patient.sheet, patient.progress
    if sheet.dead:
        if step.kind != "revival":
            return None
        if not step.amount:  # a GM's correction, which lifts no exhaustion
            return replace(patient, sheet=hit_points.alive_again(sheet, scene.house))
        return replace(patient, sheet=hit_points.revive(sheet, step.amount, scene.house))
    if step.size and step.kind == "loss":  # an action took the die, whatever the rest allows
        return patient.without_die(step.size) if step.size in sheet.dice_left else None
    if step.size:
        if not (patient.offer.ways and step.size in patient.usable_dice):
            return None
        return patient.spending(die_of(step, patient))
    if step.flag == "took_half_hp":
        half = treatment.half_hp(patient)
        return None if half is None else patient.healed(half).having(took_half_hp=True)
    if step.flag:
        due = progress.spent and patient.can_gain
        return patient.healed(step.amount).having(**{step.flag: True}) if due else None
    if step.kind == "treatment":
        treated = treatment.treat(patient, progress.kit, progress.check, progress.own_check)
        return treated if progress.restores else None
    after = _befalls(sheet, step, scene)
    return None if after is None else replace(patient, sheet=after)


def _occasion(
    patient: Patient, step: Step, scene: Scene
) -> tuple[Patient | None, tuple[str, ...], Scene]:
    """Take a step. Also return the events that its sheets cannot show, and the scene for them."""
    before, house, raised = patient.sheet, scene.house, tuple[str, ...]()
    if step.kind in _BLOWS and not before.dead:
        blow = _struck(before, step, scene)
        if "critical" in step.kind and step.amount:
            raised += ("critical",)
        if blow.sheet.dead:
            raised += events.fatal(before, house, blow.result == "last failure")
        return replace(patient, sheet=blow.sheet), raised, scene.of_blow(before, step.amount)
    after = _take(patient, step, scene)
    if after and step.kind in ("passed save", "failed save"):
        raised = events.fatal(before, house, by_failures=True) if after.sheet.dead else ()
        return after, ("death-save", *raised), replace(scene, roll=step.amount, margin=step.margin)
    healed = step.by_healer and after and after.sheet.hp > before.hp
    return after, ("healed",) if healed else (), scene


def taken_back(patient: Patient, steps: Sequence[Step]) -> Patient:
    """Return the patient with the dice, bonuses and half of these steps still to come."""
    spent = list(patient.progress.spent)
    for step in steps:
        if not step.unused and step.size in spent:
            spent.remove(step.size)
    flags = {step.flag: False for step in steps if step.flag}
    return patient.having(spent=tuple(spent), woken=False, fell=False, **flags)


def _cut_short(patient: Patient) -> Patient:
    fell = patient.progress.restores and (patient.sheet.dying or patient.sheet.dead)
    return patient.having(restores=False, fell=True) if fell else patient


def play(patient: Patient, steps: Sequence[Step], scene: Scene) -> tuple[Patient, list[Taken]]:
    """Take these steps in order, each with the rules that it raises."""
    patient, taken, settled = _cut_short(patient), [], patient.sheet
    for step in steps:
        budget.spend(40)
        after, raised, then = _occasion(patient, step, scene)
        gain = after.sheet.hp - patient.sheet.hp if after else 0
        patient, fired = after or patient, list[Fired]()
        if step.ruled:
            then = replace(then, spent_now=len(patient.progress.spent))
            sheet, fired = events.follow(settled, patient.sheet, raised, then)
            patient = replace(patient, sheet=sheet)
        if step.ruled is not None:
            patient, settled = _cut_short(patient), patient.sheet
        taken.append(Taken(replace(step, gain=gain, unused=after is None), fired))
    return patient, taken


# What no step accounts for


def _moved(now: int, old: int, new: int, most: int = MAX_AMOUNT) -> int:
    return min(most, max(0, now + new - old))


def _with_state_of(sheet: Sheet, other: Sheet) -> Sheet:
    return replace(sheet, **{field: getattr(other, field) for field in _STATE})


def merged(now: Sheet, old: Sheet, new: Sheet, house: HouseRules) -> Sheet:
    """Return `now`, as it would be had their part come to `new` and not to `old`.

    Whatever else has happened stands: a kit stays used, and an injury cured.
    """
    was, since = asdict(old), asdict(now)
    fields: dict[str, Any] = {
        field: value
        for field, value in asdict(new).items()
        if value != was[field] and since[field] == was[field] and field not in _STATE
    }
    had, has = Counter(old.injuries), Counter(new.injuries)
    injuries = list(now.injuries)
    for injury in ((had - has) & Counter(injuries)).elements():
        injuries.remove(injury)
    injuries += (has - had).elements()
    fields |= {
        "kits": _moved(now.kits, old.kits, new.kits),
        "temp": _moved(now.temp, old.temp, new.temp),
        "drained": _moved(now.drained, old.drained, new.drained),
        "failures": _moved(now.failures, old.failures, new.failures, house.saves_to_die - 1),
        "injuries": new.injuries
        if now.injuries == old.injuries
        else tuple(injuries[:MAX_INJURIES]),
        "dice": tuple(
            replace(pool, left=_moved(pool.left, a.left, b.left, pool.total))
            for pool, a, b in zip(now.dice, old.dice, new.dice, strict=True)
        ),
    }
    sheet = replace(now, **fields)
    if _state(now) == _state(old) or now.hp != new.hp:
        sheet = _with_state_of(sheet, new)
    if not (sheet.dying or house.keeps_failures):
        sheet = replace(sheet, failures=0)
    if now.counters != old.counters != new.counters:
        counts, a, b = (each.counted(house) for each in (now, old, new))
        moved = {k: _moved(counts[k], a[k], b[k]) for k in counts if a[k] != b[k]}
        sheet = sheet.with_counters(moved)
    exhaustion = _moved(now.exhaustion, old.exhaustion, new.exhaustion)
    return (
        hit_points.die(sheet) if new.dead else hit_points.with_exhaustion(sheet, exhaustion, house)
    )
