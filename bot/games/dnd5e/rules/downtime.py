"""Downtime for /time skip: days in which the party does nothing but rest and recover."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from bot.engine import budget
from bot.engine.state import DAY, HOUR, MAX_AMOUNT, MAX_DAYS
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import days, events, recovery, rest_length
from bot.games.dnd5e.rules.events import RuleResult
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.hit_dice import SpentDie
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.rules.rest import Progress
from bot.games.dnd5e.rules.rest_length import RequestedRest
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.rules.time import DAWN

_SHORTEST_NIGHT = 4 * HOUR


# A callback, given a character's id, a game time, and their sheet at that time.
SheetObserver = Callable[[int, int, Sheet], None]


class WouldDie(Exception):
    """The skip must end before the time `at`, when the characters in `who` would die."""

    def __init__(self, at: int, who: Sequence[int]) -> None:
        self.at, self.who = at, who


class Downtime(Struct, frozen=True):
    """What downtime did to one character: the final sheet, Hit Dice spent, and rules that ran."""

    sheet: Sheet
    spent: dict[int, list[SpentDie]]  # by night, from 1
    fired: list[RuleResult]
    rests: list[RestKind]  # those that were had in full


def _rests_that_fit(sheet: Sheet, kind: RestKind, length: int, house: HouseRules) -> list[RestKind]:
    """Return the rests that fit in `length` days, in order. Days left over get a short rest."""
    free = length * DAY - rest_length.wait_for_hp(sheet, kind, house)
    # A rule for a rest's end is meant for a night, and not for each hour of an epic day.
    nightly = any(rule.when.startswith("rest") for rule in house.rules)
    if kind.is_long and kind.length < _SHORTEST_NIGHT and not nightly:
        return [kind] * min(MAX_DAYS, free // kind.length)
    if kind.length <= DAY:
        return [kind] * length
    whole, short = [kind] * (free // kind.length), house.rests["short"]
    if not house.allows_here(short.where):
        return whole
    others = [short] * ((length * DAY - len(whole) * kind.length) // max(DAY, short.length))
    # Hit Dice are not spent ahead of a rest that heals anyway.
    return whole + others if kind.hp.constant == MAX_AMOUNT else others + whole


def _spend_dice(
    sheet: Sheet, kind: RestKind, most: int | None, scene: Scene
) -> tuple[Sheet, list[SpentDie]]:
    """Spend up to `most` Hit Dice (None: the kind's limit) until nearly full, assuming a kit."""
    one_die = kind.has_checks and not kind.is_long
    easy = kind if one_die else replace(kind, needs="nothing")
    patient, spent = Patient(sheet, Progress(kit=True, most_dice=most), easy, scene.house), []
    while patient.offer.ways and not patient.nearly_full:
        budget.spend(50)
        patient, die = patient.spend(patient.usable_dice[0], patient.offer.ways[0], scene.dice)
        spent.append(die)
    return patient.sheet, spent


def _take_rest(
    sheet: Sheet, kind: RestKind, spends: bool, scene: Scene, at_bedtime: Sheet
) -> tuple[Sheet, list[SpentDie], list[RuleResult]]:
    """Apply one rest's benefits and its rules. Spend Hit Dice too if `spends`."""
    rested = recovery.recover(sheet, kind, scene, at_bedtime)
    sheet, dice = _spend_dice(rested.sheet, kind, rested.most_dice if spends else 0, scene)
    sheet = recovery.finish_rest(sheet, kind, [die.size for die in dice], scene, at_bedtime).sheet
    scene = replace(scene, spent_now=len(dice))
    sheet, fired = events.run_event_rules(sheet, events.events_at_end_of(kind), scene)
    return sheet, dice, [*rested.fired, *fired]


def _last_waking(sheet: Sheet, start: int, end: int) -> int:
    """Return when the last rest ends: the final dawn, or later to keep whole days between rests."""
    morning = end - (end - DAWN) % DAY
    before = start - DAY if sheet.long_rest_ended is None else sheet.long_rest_ended
    return min(end, max(morning, before + end - start))


def _pass_night(
    sheet: Sheet, kind: RestKind, minutes: int, is_whole: bool, scene: Scene
) -> days.Timeline[tuple[Sheet, Sequence[RuleResult]]]:
    """Begin a rest and pass its hours. Return the sheet, and the house rules that ran.

    The rest restores nothing if it is cut short (not `is_whole`), or leaves the character dying.
    """
    asked, house = RequestedRest(kind, scene.now), scene.house
    in_bed = recovery.begin_rest(sheet, asked, minutes, True, house)
    lived = yield from days.pass_time(in_bed, minutes, 0, scene)
    later = lived.passed.sheet
    if not is_whole:  # it counts neither as a rest nor as time awake
        unrested = days.pause_hours_awake(sheet, minutes, house)
    elif later.dying:
        unrested = recovery.begin_rest(sheet, asked, minutes, False, house)
    else:
        return later, lived.fired
    later = recovery.with_difference(later, in_bed, unrested, house)
    return replace(later, over_max=None), lived.fired


def _downtime_timeline(
    id: int,
    sheet: Sheet,
    kind: RestKind,
    minutes: int,
    stop: int,
    scene: Scene,
    watch: SheetObserver,
) -> days.Timeline[Downtime]:
    """Take one character's rests in turn, calling `watch` after each. Raise `WouldDie` on a death.

    Hit Dice are spent in every rest but a last long one, unless that is the only chance to heal.
    """
    house, start = scene.house, scene.now
    # The dead take no rests, but their packs still feed the party.
    rests = [] if sheet.dead else _rests_that_fit(sheet, kind, minutes // DAY, house)
    result, woke_last = Downtime(sheet, {}, [], []), _last_waking(sheet, start, start + minutes)
    long = any(kind.is_long for kind in rests)
    day_by_day = scene.runs_rules and bool(house.rules or house.supplies)
    if not (day_by_day and rests):
        lived = yield from days.pass_time(sheet, stop - start, 0, scene)
        sheet = lived.passed.sheet
        result.fired.extend(lived.fired)
    # The time is shared among the rests, by the days that each takes.
    shares = [0, *accumulate(max(DAY, kind.length) for kind in rests)]
    for night, kind in enumerate(rests, 1):
        budget.spend(60)
        begins, planned_end = (
            start + shares[n] * minutes // shares[-1] for n in (night - 1, night)
        )
        ends = min(planned_end, stop)
        length, evening = ends - begins, replace(scene, now=begins)
        is_whole = ends == planned_end or length >= rest_length.minutes_needed(sheet, kind)
        at_bedtime = replace(sheet, woke=begins + kind.length)  # awake for the rest of that day
        if day_by_day:
            sheet, at_dawns = yield from _pass_night(sheet, kind, length, is_whole, evening)
            result.fired.extend(at_dawns)
        else:
            sheet = recovery.begin_rest(sheet, RequestedRest(kind, begins), length, True, house)
        if is_whole and not (sheet.dead or sheet.dying):
            only_chance = len(rests) == 1 and kind.hp.constant == 0
            spends = night < len(rests) or only_chance or not kind.is_long
            sheet, dice, fired = _take_rest(
                sheet, kind, spends, replace(scene, now=ends), at_bedtime
            )
            result.fired.extend(fired)
            result.rests.append(kind)
            if dice:
                result.spent[night] = dice
        watch(id, ends, sheet)
        if sheet.dead:
            raise WouldDie(ends, [id])
        if sheet.dying or ends == stop < start + minutes:
            return replace(result, sheet=sheet)
        is_recovered = not (sheet.dice_spent or sheet.exhaustion or sheet.status(house).missing)
        if is_recovered and not day_by_day and (kind.is_long or not long):
            break
    if any(kind.counts_as != "nothing" for kind in rests):
        sheet = replace(sheet, rest_ended=woke_last)
    if any(kind.is_sleep for kind in rests):
        sheet = replace(sheet, woke=None if long else woke_last)
    sheet = replace(sheet, long_rest_ended=woke_last) if long else sheet
    return replace(result, sheet=sheet, rests=rests)


def play_downtime(
    party: Mapping[int, tuple[Sheet, Scene]],
    kind: RestKind,
    minutes: int,
    stop: int,
    watch: SheetObserver,
) -> dict[int, Downtime]:
    """Play a party's downtime, and return each result by id. Raise `WouldDie` on a death.

    The rests are those of `minutes` in all, but nothing is played after the time `stop`.
    `watch` is shown each sheet after each rest, and at each dawn or waking that is played.
    """
    if not party:
        return {}
    scene = next(iter(party.values()))[1]
    wakings = days.wakings((sheet for sheet, _ in party.values()), scene.now, scene.house)
    timelines = {
        id: _downtime_timeline(
            id, sheet, kind, minutes, stop, replace(theirs, wakings=wakings), watch
        )
        for id, (sheet, theirs) in party.items()
    }

    def raise_on_death(pause: days.Pause) -> bool:
        """Show each sheet to `watch`, and raise `WouldDie` if any has died. Otherwise go on."""
        for id, sheet in pause.after.items():
            watch(id, pause.time, sheet)
        if dead := [
            id for id, now in pause.after.items() if now.dead and not pause.before[id].dead
        ]:
            raise WouldDie(pause.time, dead)
        return False

    return days.run_timelines(timelines, scene.house, raise_on_death)
