"""Living through a stretch of time, with the house rules for each dawn and each waking."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from bot.engine import budget
from bot.engine.state import DAY
from bot.games.dnd5e.rules import events, sleeplessness
from bot.games.dnd5e.rules.events import Fired
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.rules.time import DAWN, Passed, until


class Lived(Struct, frozen=True):
    """`passed` is what the hours did, and holds the final sheet. `fired` is what the rules did."""

    passed: Passed
    minutes: int
    fired: Sequence[Fired] = ()


def dawns(start: int, minutes: int) -> range:
    """Return each 06:00 after the start, up to and including the end."""
    return range(start + until(start, DAWN), start + minutes + 1, DAY)


def _joined(earlier: Passed, later: Passed, sheet: Sheet) -> Passed:
    return Passed(
        sheet,
        earlier.woke or later.woke,
        tuple(dict.fromkeys(earlier.ended + later.ended)),
        earlier.lost + later.lost,
        tuple(dict.fromkeys(earlier.rules + later.rules)),
        earlier.mended + later.mended,
    )


def _stretches(sheet: Sheet, minutes: int, awake_for: int, scene: Scene) -> Iterator[Lived]:
    """Yield how they stand at each dawn that has rules, and at the end."""
    start, end = scene.now, scene.now + minutes
    has_rules = (
        scene.runs_rules and not sheet.dead and any(r.when == "dawn" for r in scene.house.rules)
    )
    mornings = dawns(start, minutes) if has_rules else range(0)
    passed, fired, now = Passed(sheet), list[Fired](), start
    for stop in dict.fromkeys([*mornings, end]):
        budget.spend(40)
        felt = max(0, min(stop, start + awake_for) - now)
        step = sleeplessness.stay_awake(passed.sheet, stop - now, felt, scene.house)
        then, now = replace(scene, now=stop), stop
        after, on_waking = events.run(step.sheet, events.between(passed.sheet, step.sheet), then)
        after, at_dawn = events.run(after, Counter(["dawn"] if stop in mornings else []), then)
        passed = _joined(passed, step, after)
        fired += [*on_waking, *at_dawn]
        yield Lived(passed, stop - start, fired)


def live(sheet: Sheet, minutes: int, awake_for: int, scene: Scene) -> Lived:
    """Let `minutes` pass from the scene's time, of which they feel the first `awake_for`."""
    *_, lived = _stretches(sheet, minutes, awake_for, scene)
    return lived


def live_together(party: Sequence[tuple[Sheet, Scene]], minutes: int) -> Sequence[Lived]:
    """Keep the living awake for `minutes`, or until a dawn at which a rule leaves one dying."""
    so_far: Sequence[Lived] = ()
    each = (_stretches(sheet, minutes, minutes, scene) for sheet, scene in party)
    for so_far in zip(*each, strict=True):
        if any(lived.passed.sheet.dying for lived in so_far):
            break
    return so_far
