"""The automatic benefits of a rest: HP, Hit Dice and less exhaustion. Presets set the amounts."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import asdict, replace

from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import custom_actions, days, events, hit_dice, limits, sleeplessness
from bot.games.dnd5e.rules.days import TimelineResult
from bot.games.dnd5e.rules.events import RuleResult
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.hit_points import die, regain_hp, with_exhaustion, with_injuries
from bot.games.dnd5e.rules.rest_length import RequestedRest
from bot.games.dnd5e.rules.sheet import MAX_INJURIES, Sheet


class RestBenefits(Struct, frozen=True):
    """The sheet after a rest's benefits, what they were, and the numbers of their rules."""

    sheet: Sheet
    healed: int = 0
    dice_back: int = 0
    rules: tuple[str, ...] = ()
    most_dice: int | None = None
    mended: tuple[str, ...] = ()  # injuries
    fired: Sequence[RuleResult] = ()  # the rules for waking, if the healing woke the character


def begin_rest(
    sheet: Sheet, asked: RequestedRest, minutes: int, restores: bool, house: HouseRules
) -> Sheet:
    """Count the rest and reset its clocks. If it `restores`, recharge traits.

    B1: a long rest that restores ends temporary HP here, so any that a dawn's rule gives will last.
    """
    kind, end = asked.kind, asked.now + minutes
    sheet = limits.count_rest(sheet, asked.now, kind, restores, house)
    if kind.is_sleep:
        sheet = replace(sheet, woke=None if restores and kind.is_long else end)
    if kind.is_sleep or kind.counts_as != "nothing":
        sheet = sleeplessness.reset_clock_after_rest(sheet, kind.is_sleep, house)
    if kind.counts_as == "nothing":
        return sheet
    sheet = replace(sheet, rest_ended=end)
    if restores:
        sheet = replace(sheet, had_healer_feat=False)
    if restores and kind.is_long:
        sheet = replace(sheet, temp=0, relentless_used=False, long_rest_ended=end)
    return sheet


def _dice_to_regain(sheet: Sheet, kind: RestKind, scene: Scene, when: str) -> int:
    """W4, R11, R17 and R18: return the Hit Dice due back `when`: "before" or "after" spending."""
    if kind.dice_back_when != when:
        return 0
    return max(0, scene.evaluate(kind.dice_back, sheet, "Hit Dice back"))


def _sheet_for_formulas(sheet: Sheet, kind: RestKind, at_bedtime: Sheet) -> Sheet:
    """Return the sheet that a rest's formulas read. `at_bedtime` is from before the rest began.

    The formulas still see the temporary HP that a long rest ends, and count hours from the long
    rest before. After a sleep, `hours_awake` comes from `at_bedtime`, which the caller has paused.
    """
    temp = max(sheet.temp, at_bedtime.temp) if kind.is_long else sheet.temp
    woke = at_bedtime.woke if kind.is_sleep else sheet.woke
    return replace(sheet, temp=temp, woke=woke, long_rest_ended=at_bedtime.long_rest_ended)


def recover(sheet: Sheet, kind: RestKind, scene: Scene, at_bedtime: Sheet) -> RestBenefits:
    """Lift exhaustion unless hungry (W5, R5), clear injuries and saves, heal, and return dice.

    A long rest first ends life drain (B8). Every formula is evaluated before any is applied. If the
    healing wakes the character, the rules for waking run. `_sheet_for_formulas` has `at_bedtime`.
    """
    if kind.is_long and sheet.drained:
        sheet = replace(sheet, drained=0)
    house, seen = scene.house, _sheet_for_formulas(sheet, kind, at_bedtime)
    lifted = max(0, scene.evaluate(kind.exhaustion_lifted, seen, "Exhaustion lifted"))
    if sheet.without:
        lifted = 0
    hp = max(0, scene.evaluate(kind.hp, seen, "Healing from the rest"))
    due = _dice_to_regain(seen, kind, scene, "before")
    most = max(0, scene.evaluate(kind.dice, seen, "Hit Dice allowed"))
    mended = tuple(injury.text for injury in sheet.injuries if kind.clears(injury.until))
    rested = replace(
        sheet,
        exhaustion=max(0, sheet.exhaustion - lifted),
        failures=0 if kind.clears(house.failures_clear) else sheet.failures,
    )
    rested = with_injuries(rested, (i for i in sheet.injuries if not kind.clears(i.until)), house)
    after = hit_dice.regain(regain_hp(rested, hp, house), due)
    healed, back = after.hp - sheet.hp, sheet.dice_spent - after.dice_spent
    given = {"exhaustion_lifted": lifted and sheet.exhaustion, "hp": healed, "dice_back": back}
    rules = tuple(house.rule_number(f"{kind.key}.{field}") for field, some in given.items() if some)
    after, fired = events.run_event_rules(after, events.events_between(sheet, after), scene)
    allowed = most if kind.dice.constant is None else None
    return RestBenefits(after, healed, back, rules, allowed, mended, fired)


def finish_rest(
    sheet: Sheet, kind: RestKind, spent: Sequence[int], scene: Scene, at_bedtime: Sheet
) -> RestBenefits:
    """Give back the Hit Dice due after spending, and renew actions limited to a short rest."""
    seen = _sheet_for_formulas(sheet, kind, at_bedtime)
    due = _dice_to_regain(seen, kind, replace(scene, spent_now=len(spent)), "after")
    after, step = hit_dice.regain(sheet, due, last=spent), f"{kind.key}.dice_back"
    if after.uses and kind.counts_as != "nothing":
        after = custom_actions.renew_short_rest_uses(after, scene.house)
    with_some_spent = scene.house.rule_number(f"{step}, with some spent") if spent else ""
    rule = with_some_spent or scene.house.rule_number(step)
    return RestBenefits(after, 0, sheet.dice_spent - after.dice_spent, (rule,))


def wake_from_rest(
    lived: TimelineResult, at_bedtime: Sheet, kind: RestKind, restores: bool, scene: Scene
) -> RestBenefits:
    """After a rest's hours (`lived`), give its benefits if it restores, unless dead or dying."""
    later = lived.passed.sheet
    if later.dead or later.dying or not restores:
        return RestBenefits(later)
    morning = replace(scene, now=scene.now + lived.minutes)
    at_bedtime = days.pause_hours_awake(at_bedtime, lived.minutes, scene.house)
    return recover(later, kind, morning, at_bedtime)


def pass_rest_hours_alone(
    sheet: Sheet, asked: RequestedRest, minutes: int, restores: bool, scene: Scene
) -> TimelineResult:
    """Return what a rest's hours do to one character, with no meal and no house rule."""
    in_bed = begin_rest(sheet, asked, minutes, restores, scene.house)
    life = days.pass_time(in_bed, minutes, 0, replace(scene, now=asked.now, runs_rules=False))
    return days.run_timelines({0: life}, scene.house)[0]


def _uncapped_hp(sheet: Sheet) -> int:
    """Return HP plus the healing that max HP has cut off in this rest."""
    return sheet.hp + (sheet.over_max or 0)


def with_difference(sheet: Sheet, old: Sheet, new: Sheet, house: HouseRules) -> Sheet:
    """Return `sheet`, which is a later state of `old`, as it would be had it started as `new`.

    Numbers move by the difference, and HP is capped once. Any other field takes its `new` value
    only if it still has its `old` one.
    """

    def moved(now: int, was: int, should_be: int, most: int = MAX_AMOUNT) -> int:
        return min(most, max(0, now + should_be - was))

    was, now = asdict(old), asdict(sheet)
    fields = {name: value for name, value in asdict(new).items() if now[name] == was[name]}
    for name in ("kits", "drained", "exhaustion"):
        fields[name] = moved(now[name], was[name], getattr(new, name))
    fields["dice"] = tuple(
        replace(pool, left=moved(pool.left, a.left, b.left, pool.total))
        for pool, a, b in zip(sheet.dice, old.dice, new.dice, strict=True)
    )
    if sheet.injuries != old.injuries:
        injuries = Counter(sheet.injuries) + Counter(new.injuries) - Counter(old.injuries)
        fields["injuries"] = tuple(injuries.elements())[:MAX_INJURIES]
    hp = max(0, _uncapped_hp(sheet) + _uncapped_hp(new) - _uncapped_hp(old))
    result = replace(sheet, **fields | {"hp": hp, "over_max": 0})
    counts, a, b = (each.counter_values(house) for each in (sheet, old, new))
    result = result.with_counters({k: moved(counts[k], a[k], b[k]) for k in counts if a[k] != b[k]})
    if hp and not sheet.hp:
        result = replace(result, wakes_in=new.wakes_in, knocked_out=new.knocked_out)
    if new.dead or sheet.dead:
        return die(result)
    return with_exhaustion(result, result.exhaustion, house)
