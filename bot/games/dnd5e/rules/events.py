"""What has happened to a character, and what the house rules make of it."""

from bisect import bisect_left
from collections import Counter
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from bot.engine import budget
from bot.engine.dice.rolls import Throw
from bot.engine.formatting import titled
from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.house_rules.event_rules import Effects, EventRule
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import d20, dying, hit_points
from bot.games.dnd5e.rules.d20 import D20Result
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import Injury, Sheet


class Fired(Struct, frozen=True):
    """One rule that applied. With a passed `save`, it did nothing.

    `injuries` are those that it gave, even if the sheet had no room for them.
    """

    rule: EventRule
    before: Sheet
    after: Sheet
    save: D20Result | None = None
    effects: tuple[Effects, ...] = ()
    injuries: tuple[Injury, ...] = ()


def between(before: Sheet, after: Sheet, damage: int = 0, critical: bool = False) -> Counter[str]:
    """Return how often each event has happened. The dead raise none."""
    if after.dead:
        return Counter()
    if before.dead:
        return Counter(["revived"])
    happened = {
        "damaged": damage > 0,
        "critical": damage > 0 and critical,
        "falls": before.hp > 0 and not after.hp,
        "fails-save": max(0, after.failures - before.failures),
        "stabilised": before.dying and after.stable,
        "wakes": after.conscious and not before.conscious,
    }
    return Counter({event: int(times) for event, times in happened.items() if times})


def end_of(kind: RestKind) -> Counter[str]:
    return Counter({"rest", f"rest:{kind.key}", f"rest:{kind.counts_as}"})


def _added(sheet: Sheet, name: str, amount: int, house: HouseRules) -> Sheet:
    """Add to one value, within its bounds."""
    if sheet.dead or not amount:
        return sheet
    match name:
        case "exhaustion":
            return hit_points.with_exhaustion(sheet, sheet.exhaustion + amount, house)
        case "hp" if amount > 0:
            return hit_points.regain_hp(sheet, amount, house)
        case "hp" if -amount < sheet.hp:
            return replace(sheet, hp=sheet.hp + amount)
        case "hp":
            return hit_points.set_hp(sheet, 0, house)
        case "failures" if amount > 0:
            return dying.fail_saves(sheet, amount, house)
        case "failures":
            return replace(sheet, failures=max(0, sheet.failures + amount))
    return sheet.with_counters({name: min(MAX_AMOUNT, max(0, sheet.counted(house)[name] + amount))})


def injury_from(effects: Effects, sheet: Sheet, scene: Scene) -> Injury:
    lasts = effects.lasts
    if lasts.amount is None:
        return Injury(effects.injury, until=lasts.until)
    return Injury(
        effects.injury, max(1, scene.read(lasts.amount, sheet, "How long it lasts")) * lasts.unit
    )


def _apply(fired: Fired, effects: Effects, scene: Scene) -> Fired:
    """Apply a rule's or a row's effects. Each formula is read before any of them."""
    sheet, injuries = fired.after, fired.injuries
    amounts = {name: scene.read(f, sheet, titled(name)) for name, f in effects.added.items()}
    if effects.temp:
        sheet = hit_points.gain_temp_hp(sheet, scene.read(effects.temp, sheet, "Temporary HP"))
    if effects.injury:
        injuries += (injury_from(effects, fired.after, scene),)
        sheet = hit_points.injured(sheet, injuries[-1])
    for name, amount in amounts.items():
        sheet = _added(sheet, name, amount, scene.house)
    after = hit_points.die(sheet) if effects.dies else sheet
    return replace(fired, after=after, effects=(*fired.effects, effects), injuries=injuries)


def _draw(table: str, scene: Scene) -> Effects:
    rows = scene.house.tables[table]
    reach = list(accumulate(row.weight for row in rows))
    if len(rows) == 1:
        return rows[0].effects
    perils = (
        n for n, row in zip(reach, rows, strict=True) if row.effects.dies or row.effects.added
    )
    (face,) = scene.dice.roll(Throw(1, reach[-1], f"{titled(table)} table", perils=tuple(perils)))
    return rows[bisect_left(reach, face)].effects


def _fire(rule: EventRule, sheet: Sheet, scene: Scene) -> Fired | None:
    budget.spend(20)
    if rule.only_if and scene.read(rule.only_if, sheet, rule.effects.name or "House rule") <= 0:
        return None
    budget.spend(200)
    fired = Fired(rule, sheet, sheet)
    if rule.save:
        save = d20.constitution_save(
            sheet, scene.read(rule.save, sheet, "The save's DC"), scene.house
        )
        rolled = d20.roll(save, "Constitution save", scene.dice)
        fired = replace(fired, save=rolled)
        if rolled.passed:
            return fired
    fired = _apply(fired, rule.effects, scene)
    if rule.roll_on and not fired.after.dead:
        fired = _apply(fired, _draw(rule.roll_on, scene), scene)
    return fired


def run(sheet: Sheet, happened: Counter[str], scene: Scene) -> tuple[Sheet, list[Fired]]:
    """Run the rules for these events, in order. What they do raises no more, so nothing loops."""
    found: list[Fired] = []
    for rule in scene.house.rules if happened and scene.runs_rules else ():
        for _ in range(happened.get(rule.when, 0)):
            if not sheet.dead and (fired := _fire(rule, sheet, scene)):
                sheet = fired.after
                found.append(fired)
    return sheet, found
