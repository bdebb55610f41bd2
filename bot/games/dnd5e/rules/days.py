"""Passing game time for a party: the hours, each dawn's meal, and the house rules at dawn.

Each character's time is a generator, which pauses wherever a rule may act. The party's generators
are stepped side by side, so that they can share a meal and stop together. Rests and /time use this.
"""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from bot.engine import budget
from bot.engine.state import DAY
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import events, sleeplessness, supplies
from bot.games.dnd5e.rules.events import RuleResult
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.rules.supplies import Meal
from bot.games.dnd5e.rules.time import DAWN, HoursPassed, minutes_until

T = TypeVar("T")

# One character's passage of time. At each pause it yields the time and the sheet, and is sent a
# meal. It then yields them again after any dawn's rules, and is sent whether to stop there.
Timeline = Generator[tuple[int, Sheet], Any, T]


class TimelineResult(Struct, frozen=True):
    """What time did to a character. `passed` has the final sheet; `fired`, the rules that ran."""

    passed: HoursPassed
    minutes: int
    fired: Sequence[RuleResult] = ()
    meals: Sequence[Meal] = ()


class Pause(Struct, frozen=True):
    """The party's sheets at a dawn or a waking: before any meal, and after the rules."""

    time: int
    before: Mapping[int, Sheet]
    after: Mapping[int, Sheet]

    def leaves_someone_dying(self) -> bool:
        return any(sheet.dying for sheet in self.after.values())


def dawns(start: int, minutes: int) -> range:
    """Return each 06:00 after the start, up to and including the end."""
    return range(start + minutes_until(start, DAWN), start + minutes + 1, DAY)


def wakings(sheets: Iterable[Sheet], now: int, house: HouseRules) -> tuple[int, ...]:
    """Return the times at which stable characters will wake, if a house rule acts on that."""
    if not house.has_rule_for("wakes"):
        return ()
    return tuple(now + sheet.wakes_in for sheet in sheets if sheet.wakes_in)


def _combine_passed(earlier: HoursPassed, later: HoursPassed, sheet: Sheet) -> HoursPassed:
    return HoursPassed(
        sheet,
        earlier.woke or later.woke,
        tuple(dict.fromkeys(earlier.ended + later.ended)),
        earlier.lost + later.lost,
        tuple(dict.fromkeys(earlier.rules + later.rules)),
        earlier.mended + later.mended,
    )


def pause_hours_awake(sheet: Sheet, minutes: int, house: HouseRules) -> Sheet:
    """Return the sheet adjusted so that these minutes do not add to a formula's `hours_awake`."""
    if "hours_awake" not in house.reads:
        return sheet
    return replace(sheet, woke=sheet.awake_since + minutes)


def pass_time(sheet: Sheet, minutes: int, awake_for: int, scene: Scene) -> Timeline[TimelineResult]:
    """Pass `minutes` for one character, with each dawn's meal and any house rules set off.

    The first `awake_for` minutes count on the exhaustion clock.
    """
    house, start, end = scene.house, scene.now, scene.now + minutes
    rules_act = not sheet.dead and (scene.wakings or house.has_rule_for("dawn"))
    pauses = set[int]()
    if scene.runs_rules and (house.supplies or rules_act):
        pauses = {*dawns(start, minutes), *(at for at in scene.wakings if start < at <= end)}
    passed, fired, meals, now = HoursPassed(sheet), list[RuleResult](), list[Meal](), start
    for stop in sorted({*pauses, end}):
        budget.spend(40)
        awake = max(0, min(stop, start + awake_for) - now)
        step = sleeplessness.stay_awake(passed.sheet, stop - now, awake, house)
        then, now = replace(scene, now=stop), stop
        changes = events.events_between(passed.sheet, step.sheet)
        after, on_waking = events.run_event_rules(step.sheet, changes, then)
        fired += on_waking
        meal = (yield stop, after) if stop in pauses else None
        if meal is not None and stop % DAY == DAWN:
            meals.append(meal)
            after = supplies.eat(after, meal, house)
            for happened in ([f"without:{name}" for name in meal.without], ["dawn"]):
                after, by_rules = events.run_event_rules(after, Counter(happened), then)
                fired += by_rules
        passed = _combine_passed(passed, step, after)
        if stop in pauses and (yield stop, after):
            break
    return TimelineResult(passed, now - start, fired, meals)


def run_timelines(
    timelines: Mapping[int, Timeline[T]],
    house: HouseRules,
    stops: Callable[[Pause], bool] = lambda pause: False,
) -> dict[int, T]:
    """Run each character's timeline, sharing meals. End early at a pause if `stops` says so."""
    ended: dict[int, T] = {}

    def resume(answers: Mapping[int, Any]) -> tuple[int, dict[int, Sheet]]:
        """Send each timeline its answer. Return the time and sheets of those that pause again."""
        time, paused = 0, {}
        for id, answer in answers.items():
            try:
                time, paused[id] = timelines[id].send(answer)
            except StopIteration as end:
                ended[id] = end.value
        return time, paused

    time, party = resume(dict.fromkeys(timelines))
    while party:
        _, after = resume(supplies.share_meal(party, house))
        time, party = resume(dict.fromkeys(party, stops(Pause(time, party, after))))
    return {id: ended[id] for id in timelines}
