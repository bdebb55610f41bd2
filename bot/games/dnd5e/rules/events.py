"""Detecting events such as a fall, and running the house rules that they trigger."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from bot.engine import budget
from bot.engine.dice.evaluation import PoolRoll
from bot.engine.dice.rolls import Throw
from bot.engine.formatting import titled
from bot.games.dnd5e.house_rules.event_rules import Effects, EventRule, TableRow
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import d20, dying, hit_points
from bot.games.dnd5e.rules.d20 import D20Result
from bot.games.dnd5e.rules.effects import SameAs, effects_present
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import Sheet

_ROUSED = "roused"  # marks a waking from a knockout above 0 HP


class RuleResult(Struct, frozen=True):
    """The result of running one rule. If its `save` passed, only its `otherwise` applied.

    `settled` has each effect's evaluated value, and `rolls` its dice, by the effect's key. `row` is
    the row drawn from the rule's table.
    """

    rule: EventRule
    before: Sheet
    after: Sheet
    save: D20Result | None = None
    settled: tuple[tuple[str, Any], ...] = ()
    row: TableRow | None = None
    check: D20Result | None = None  # an action's
    rolls: tuple[tuple[str, PoolRoll], ...] = ()


def events_between(before: Sheet, after: Sheet, damage: int = 0) -> Counter[str]:
    """Count the events, such as `falls`, that a change to a sheet shows. A death gives none."""
    if after.dead:
        return Counter()
    if before.dead:
        return Counter(["revived"])
    happened = {
        "damaged": damage > 0,
        "falls": before.hp > 0 and not after.hp,
        "fails-save": max(0, after.failures - before.failures),
        "stabilised": before.dying and after.stable,
        "wakes": before.down and not after.down,
        _ROUSED: before.down and not after.down and before.hp > 0,
    }
    return Counter({event: int(times) for event, times in happened.items() if times})


def events_at_end_of(kind: RestKind) -> Counter[str]:
    return Counter({"rest", f"rest:{kind.key}", f"rest:{kind.counts_as}"})


def _apply_effects(fired: RuleResult, effects: Effects, scene: Scene) -> RuleResult:
    """Apply a rule's or a row's effects. Every formula is evaluated before any is applied."""
    sheet, values, rolls = fired.after, {}, fired.rolls
    present = effects_present(effects, scene.house)
    for effect in present:
        rolled: list[PoolRoll] = []
        values[effect.key] = effect.evaluate(effects, sheet, replace(scene, rolls=rolled))
        rolls += tuple((effect.key, roll) for roll in rolled)
    values |= {key: values[v.counter] for key, v in values.items() if isinstance(v, SameAs)}
    for effect in present:
        if values[effect.key] and (effect.applies_to_dead or not sheet.dead):
            sheet = effect.apply_in_scene(sheet, values[effect.key], scene)
    return replace(fired, after=sheet, settled=(*fired.settled, *values.items()), rolls=rolls)


def apply_rule(fired: RuleResult, scene: Scene, otherwise: bool = False) -> RuleResult:
    """Return `fired` after its rule's effects, or its `otherwise`, and any table row they roll."""
    effects = fired.rule.otherwise if otherwise else fired.rule.effects
    fired = _apply_effects(fired, effects, scene)
    if "roll_on" in effects and not fired.after.dead:
        row = _draw_row(effects["roll_on"], scene)
        fired = _apply_effects(replace(fired, row=row), row.effects, scene)
    return fired


def _draw_row(table: str, scene: Scene) -> TableRow:
    """Roll on one of the house rules' tables, by its rows' weights. A single row needs no roll."""
    house, rows = scene.house, scene.house.tables[table]
    reach = list(accumulate(row.weight for row in rows))
    if len(rows) == 1:
        return rows[0]
    perils = []
    for face, row in zip(reach, rows, strict=True):
        # A row can kill by itself, or by a counter that a later rule reads.
        if any(e.can_kill or e.key in house.counters for e in effects_present(row.effects, house)):
            perils.append(face)
    throw = Throw(1, reach[-1], f"{titled(table)} table", perils=tuple(perils), source=table)
    (face,) = scene.dice.roll(throw)
    return rows[bisect_left(reach, face)]


def _run_rule(rule: EventRule, sheet: Sheet, scene: Scene) -> RuleResult | None:
    """Run one rule, or return None if its `where` or its `if` rules it out."""
    budget.spend(20)
    if not scene.house.allows_here(rule.where):
        return None
    if rule.when.startswith("without:"):
        scene = replace(scene, missed_supply=rule.when.removeprefix("without:"))
    if rule.ready_made and (rule.only_if or rule.save):
        scene = replace(scene, built_ins_first=True)
    if rule.only_if and scene.evaluate(rule.only_if, sheet, rule.name or "House rule") <= 0:
        return None
    budget.spend(200)
    return apply_with_save(RuleResult(rule, sheet, sheet), scene)


def apply_with_save(fired: RuleResult, scene: Scene) -> RuleResult:
    """Roll the rule's save, if it has one, then apply its effects, or `otherwise` on a pass."""
    rule, sheet = fired.rule, fired.before
    if rule.save:
        dc = scene.evaluate(rule.save, sheet, "The save's DC")
        save = d20.constitution_save(sheet, dc, scene.house)
        rolled = d20.roll(save, "Constitution save", scene.dice)
        scene = replace(scene, roll=rolled.counted, margin=rolled.total - save.dc)
        return apply_rule(replace(fired, save=rolled), scene, otherwise=rolled.passed)
    return apply_rule(fired, scene)


def run_event_rules(
    sheet: Sheet, happened: Counter[str], scene: Scene
) -> tuple[Sheet, list[RuleResult]]:
    """Run the rules for these events in order. Return the new sheet, and each rule's result.

    No rule runs for the dead, or unless `scene.runs_rules`. A rule's effects raise no events.
    """
    found: list[RuleResult] = []
    if happened[_ROUSED] and scene.house.at_zero == "conscious":  # waking then follows HP alone
        happened = happened - Counter(["wakes"])
    for rule in scene.house.rules if happened and scene.runs_rules else ():
        for _ in range(happened.get(rule.when, 0)):
            if not sheet.dead and (fired := _run_rule(rule, sheet, scene)):
                sheet = fired.after
                found.append(fired)
    return sheet, found


def fatal_events(before: Sheet, house: HouseRules, by_failures: bool) -> tuple[str, ...]:
    """Return `would-die`, and if `by_failures` a `fails-save` for each failure that it took."""
    return ("would-die", *["fails-save"] * (house.saves_to_die - before.failures) * by_failures)


def _run_would_die_rules(
    before: Sheet, dead: Sheet, raised: Counter[str], scene: Scene
) -> tuple[Sheet, list[RuleResult]]:
    """Run the `would-die` rules. If one sets a state, the character lives and other rules run."""
    brink = dying.undo_death(before, dead, scene.damage, scene.house)
    sheet, fired = run_event_rules(brink, Counter(["would-die"]), scene)
    if not fired:
        return dead, []
    if sheet.dead or not any(key == "state" for each in fired for key, _ in each.settled):
        as_dead = [replace(each, after=hit_points.die(each.after)) for each in fired]
        return hit_points.die(sheet), as_dead
    struck = replace(brink, failures=before.failures)
    fired[0] = replace(fired[0], before=struck)  # so that the card shows the new failures
    happened = events_between(before, struck, scene.damage) + raised
    del happened["would-die"]
    sheet, later = run_event_rules(sheet, happened, scene)
    return sheet, [*fired, *later]


def run_rules_for_change(
    before: Sheet, after: Sheet, raised: Iterable[str], scene: Scene
) -> tuple[Sheet, list[RuleResult]]:
    """Run the rules for a change to a sheet. `raised` are events that the sheets cannot show."""
    also = Counter(raised)
    if after.dead and also["would-die"]:
        return _run_would_die_rules(before, after, also, scene)
    return run_event_rules(after, events_between(before, after, scene.damage) + also, scene)


def run_rules_for_past_falls(
    sheet: Sheet, times: int, scene: Scene
) -> tuple[Sheet, list[RuleResult]]:
    """Run the `falls` and `wakes` rules `times` times, for falls that were already healed."""
    house, fired = scene.house, list[RuleResult]()
    for _ in range(times):
        if sheet.dead:
            break
        down = replace(hit_points.clear_saves(sheet, house), hp=0, wakes_in=0, knocked_out=False)
        down, falling = run_event_rules(down, Counter(["falls"]), scene)
        up = hit_points.regain_hp(down, sheet.hp or 1, house)
        up, waking = run_event_rules(up, Counter(["wakes"]), scene)
        fired += [*falling, *waking]
        if sheet.down and not up.dead:
            failures = up.failures if house.keeps_failures else sheet.failures
            up = replace(up, hp=sheet.hp, successes=sheet.successes, failures=failures)
            up = replace(up, wakes_in=sheet.wakes_in, knocked_out=sheet.knocked_out)
        sheet = up
    return sheet, fired
