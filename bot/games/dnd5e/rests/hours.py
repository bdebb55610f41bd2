"""Passing a rest's hours, with its meals, for the characters who rest and those who do not."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from bot.engine import budget
from bot.engine.dice.rolls import Dice, ReplayDice, extreme_dice, purpose
from bot.engine.formatting import count, gains, join_and, join_some, signed
from bot.engine.refusal import Refusal
from bot.games.dnd5e import consequences
from bot.games.dnd5e.consequences import Cause
from bot.games.dnd5e.house_rules.kinds import RestKind, format_duration
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rests.open_rest import OpenRest
from bot.games.dnd5e.rules import days, limits, recovery, supplies
from bot.games.dnd5e.rules.days import Timeline, TimelineResult
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.limits import RestBlock
from bot.games.dnd5e.rules.recovery import RestBenefits
from bot.games.dnd5e.rules.rest import Progress, Sleep
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.rules.supplies import Meal
from bot.games.dnd5e.rules.time import HoursPassed
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e
from bot.games.dnd5e.text import rest_kinds, supply_text

FELL = "Fell, which ends their rest"
_MOST_NAMED = 3
_SPELLS = {"aid": "Aid", "feast": "Heroes' Feast"}


def require_nobody_dying(turn: Turn5e) -> None:
    if dying := [c.name for c in turn.campaign.in_camp if c.sheet.dying]:
        raise Refusal(
            f"Time cannot pass while someone is dying: {join_some(dying)}. "
            "Settle it with /heal or /fightforlife, or bench them with /character away."
        )


def _time_story(passed: HoursPassed) -> list[str]:
    """Return story parts for waking, spells ending and injuries healing as time passed."""
    parts = []
    if passed.woke:
        parts.append("Wakes +1" if "B5" in passed.rules else "Wakes")
    if passed.ended:
        spells = join_and([_SPELLS[spell] for spell in passed.ended])
        ends = f"{spells} {'end' if len(passed.ended) > 1 else 'ends'}"
        parts.append(f"{ends} {signed(-passed.lost)}" if passed.lost else ends)
    elif passed.lost:  # with an injury that had raised their maximum
        parts.append(f"Max HP falls {signed(-passed.lost)}")
    return parts + _injuries_story(passed.mended)


def _injuries_story(injuries: Sequence[str]) -> list[str]:
    if len(injuries) > _MOST_NAMED:
        return [f"{len(injuries)} injuries heal"]
    return [f"Injury healed ({text.partition(':')[0]})" for text in injuries]


def healed_since(before: Sheet, after: Sheet) -> list[str]:
    """Return story parts for the injuries that `before` has and `after` does not."""
    had, has = (Counter(each.text for each in sheet.injuries) for sheet in (before, after))
    return _injuries_story(list((had - has).elements()))


def format_dice_back(dice: int) -> str:
    return f"{count(dice, 'die', 'dice')} back"


def waking_hours(
    campaign: Campaign5e, character: Character5e, minutes: int, awake_for: int, scene: Scene
) -> Timeline[TimelineResult]:
    """Return the timeline of `minutes` passing for a character who is not resting.

    `awake_for` of the minutes count as time without rest, unless the character is absent or dead.
    """
    sheet, passed_by = character.sheet, campaign.is_absent(character)
    if passed_by or sheet.dead:
        sheet, awake_for = days.pause_hours_awake(sheet, minutes, scene.house), 0
    return days.pass_time(sheet, minutes, awake_for, replace(scene, runs_rules=not passed_by))


def pass_time_away(turn: Turn5e, character: Character5e, minutes: int) -> list[str]:
    """Pass time that does not tire a character. Store and log it, and return its story parts."""
    scene = consequences.scene_for(turn, character)
    life = waking_hours(turn.campaign, character, minutes, 0, scene)
    lived = days.run_timelines({character.id: life}, turn.house)[character.id]
    return _record_time(turn, character, lived)


def record_time_passed(
    turn: Turn5e, character: Character5e, lived: TimelineResult | None, minutes: int
) -> list[str]:
    """Store and log the `minutes` that passed for a character, and return its story parts.

    A timeline that never pauses runs on past an early stop, so its time is passed again.
    """
    if lived and lived.minutes == minutes:
        return _record_time(turn, character, lived)
    return pass_time_away(turn, character, minutes)


def hour_warnings(rest: OpenRest) -> tuple[dict[int, Sequence[Meal]], set[int]]:
    """Return the meals, by id, of all who could go hungry, and the ids of all who could fall.

    The rest's hours are tried with the best and the worst dice. To fall is to start dying.
    """
    without, dying, party = dict[int, Sequence[Meal]](), set[int](), rest.campaign.characters
    house, dawns = rest.house, days.dawns(rest.asked.now, rest.length)
    if not ((dawns and (house.rules or house.supplies)) or house.has_rule_for("wakes")):
        return without, dying  # no meal is eaten in these hours, and no rule acts
    if house.hides_saves:  # a warning must not give them away
        party = {id: replace(c, sheet=replace(c.sheet, failures=0)) for id, c in party.items()}
        rest = OpenRest(house, replace(rest.campaign, characters=party))
    restored = [c.id for c in rest.sleepers if not rest.why_no_benefit(c)]
    with budget.allowance(budget.REQUEST // 4):  # costly rules must not make the card unreachable
        for luck in extreme_dice():
            dice = dict.fromkeys(party, luck)
            for id, lived in _simulate_rest_hours(rest, restored, dice).items():
                if any(meal.without for meal in lived.meals):
                    without.setdefault(id, lived.meals)
                if lived.passed.sheet.dying and not party[id].sheet.dying:
                    dying.add(id)
    return without, dying


def supply_lines(campaign: Campaign5e, house: HouseRules) -> list[str]:
    return supply_text.totals([c.sheet for c in campaign.present], house)


def restocked_lines(campaign: Campaign5e, house: HouseRules) -> list[str]:
    """Return lines on the party's supplies, and on when any hunger will end."""
    lines = supply_lines(campaign, house)
    if hungry := [c.name for c in campaign.living if c.sheet.without]:
        when = "Hunger ends at the next dawn on which they eat, or in a haven"
        lines.append(f"Still going without: {join_some(hungry)}. {when}.")
    return lines


def rest_supply_lines(rest: OpenRest) -> list[str]:
    """Return lines on the supplies of everyone who is not absent from the rest, dead or alive."""
    packs = [c for c in rest.campaign.characters.values() if not rest.campaign.is_absent(c)]
    whose = " (those in this rest)" if len(packs) < len(rest.campaign.present) else ""
    return [line + whose for line in supply_text.totals([c.sheet for c in packs], rest.house)]


def end_needless_hunger(turn: Turn5e) -> None:
    """End the hunger of each character who is in a haven, or has no need of the missing supply."""
    fed = []
    for c in turn.campaign.present:
        if c.sheet.without:
            sheet = supplies.clear_needless_hunger(c.sheet, turn.house)
            turn.set_sheet(c, sheet)
            fed += [c] if not (sheet.without or sheet.dead) else []
    if fed:
        turn.log(f"Hunger ends for {join_some([c.name for c in fed])}", [], *fed)


def _paid_for_meal(lived: TimelineResult) -> bool:
    return any(meal.paid for meal in lived.meals)


def _record_time(turn: Turn5e, character: Character5e, lived: TimelineResult) -> list[str]:
    """Store and log what time has done to a character, and return it as story parts."""
    passed = lived.passed
    by_rules = sum(fired.after.hp - fired.before.hp for fired in lived.fired)
    gain = passed.sheet.hp - turn.current(character).sheet.hp
    worn_down = gain - ("B5" in passed.rules) + passed.lost - by_rules
    parts = _time_story(passed)
    if {"R6", "R7"} & set(passed.rules):
        parts.append(f"Stays awake {signed(worn_down)}" if worn_down else "Stays awake")
    parts += supply_text.meal_story(turn.current(character).sheet, lived.meals)
    headline = f"Time passes for {character.name}" if parts or _paid_for_meal(lived) else ""
    cause = Cause(headline, _injuries_story(passed.mended), passed.rules, " · ".join(parts))
    consequences.record(turn.house, turn, character, passed.sheet, lived.fired, cause)
    return parts


def _routine_parts(kind: RestKind, rested: RestBenefits) -> list[str]:
    """Return story parts for the HP and Hit Dice that a rest gave back."""
    parts = gains({"Sleep" if kind.is_long else "Rest": rested.healed})
    return [*parts, format_dice_back(rested.dice_back)] if rested.dice_back else parts


def _sleep_story(
    rest: OpenRest,
    character: Character5e,
    lived: TimelineResult,
    rested: RestBenefits,
    bar: RestBlock | None,
    hours: list[str],
) -> list[str]:
    """Return story parts for a rest's approval: those for its `hours`, and then its benefits."""
    house, kind, before = rest.house, rest.kind_of(character), character.sheet
    parts = list(hours)
    if before.drained and not rested.sheet.drained:
        parts.append("Drain ends")
    parts += _routine_parts(kind, rested)
    parts += _injuries_story(rested.mended)
    if before.failures > rested.sheet.failures and not rested.sheet.down and not house.hides_saves:
        parts.append("Failed saves clear")
    # Their line shows the change, unless it only takes back what a rule has just done.
    lifted = rested.sheet.exhaustion < lived.passed.sheet.exhaustion
    if lifted and (lived.fired or not parts):
        parts.append("Exhaustion lifts")
    if not parts and rested.sheet.temp < before.temp:
        parts.append("Temporary HP end")
    if kind is not rest.kind:
        parts.insert(0, kind.name)
    if bar:
        parts.append(f"Restores nothing: {rest_kinds.describe_block(bar, kind)}")
    return parts


def _simulate_rest_hours(
    rest: OpenRest, restored: Collection[int], dice: Mapping[int, Dice]
) -> dict[int, TimelineResult]:
    """Return what a rest's hours would do to each character, if it benefits the `restored` ids.

    For those in play, the hours stop when a rule leaves one of them dying.
    """
    lives, sleepers, length = {}, {c.id for c in rest.sleepers}, rest.length
    wakings = days.wakings((c.sheet for c in rest.campaign.present), rest.asked.now, rest.house)
    for c in sorted(rest.campaign.characters.values(), key=lambda c: c.id in sleepers):
        scene = Scene(rest.house, dice[c.id], rest.asked.now, wakings=wakings)
        if c.id in sleepers:
            sheet, restores = replace(c.sheet, over_max=0), c.id in restored
            in_bed = recovery.begin_rest(sheet, rest.asked_for(c), length, restores, rest.house)
            lives[c.id] = days.pass_time(in_bed, length, 0, scene)
        else:
            lives[c.id] = waking_hours(rest.campaign, c, length, rest.asked.least_length, scene)
    return days.run_timelines(lives, rest.house, days.Pause.leaves_someone_dying)


def _recount_rest(
    rest: OpenRest, sleeper: Character5e, lived: TimelineResult, in_full: bool
) -> tuple[TimelineResult, RestBlock | None]:
    """Count a rest again by its real length, and as restoring nothing for a sleeper left dying.

    Also return any bar to its benefits.
    """
    house, asked, minutes = rest.house, rest.asked_for(sleeper), lived.minutes
    before, restored = sleeper.sheet, in_full or not rest.why_no_benefit(sleeper)
    as_planned = recovery.begin_rest(before, asked, rest.length, restored, house)
    later = replace(lived.passed.sheet, over_max=0)
    if rest.is_long_enough(sleeper, minutes):
        bar = None if in_full else limits.find_block(before, asked, minutes, house)
        begun = recovery.begin_rest(before, asked, minutes, not (bar or later.dying), house)
    else:  # it counts neither as a rest nor as time awake
        bar, begun = RestBlock("", "stopped early"), days.pause_hours_awake(before, minutes, house)
    sheet = recovery.with_difference(later, as_planned, begun, house)
    return replace(lived, passed=replace(lived.passed, sheet=sheet)), bar


def pass_rest_hours(rest: OpenRest, turn: Turn5e, in_full: bool) -> None:
    """Pass a rest's hours, give its benefits and move the clock. `in_full` waives its limits."""
    everyone = rest.campaign.characters
    bars = {c.id: None if in_full else rest.why_no_benefit(c) for c in rest.sleepers}
    dice = {id: turn.dice(c) for id, c in everyone.items()}
    lives = _simulate_rest_hours(rest, [id for id, bar in bars.items() if bar is None], dice)
    minutes = min(lived.minutes for lived in lives.values())
    early = rest.length - minutes
    for id, lived in lives.items():
        c = everyone[id]
        if id in bars:
            if early or lived.passed.sheet.dying:
                lived, bars[id] = _recount_rest(rest, c, lived, in_full)
            _begin_rest_for(rest, turn, c, lived, bars[id])
        else:
            record_time_passed(turn, c, lived, minutes)
        if early and lived.passed.sheet.dying and not c.sheet.dying:
            stops = f"The rest stops {format_duration(early)} early"
            turn.add_to_story(stops, c)
            turn.log(f"{stops}, since {c.name} is dying", [], c)
    turn.change_campaign(clock=rest.asked.now + minutes)


def _begin_rest_for(
    rest: OpenRest, turn: Turn5e, sleeper: Character5e, lived: TimelineResult, bar: RestBlock | None
) -> None:
    """Make a character a member, with the rest's benefits unless a `bar` denies them."""
    before, dice = sleeper.sheet, ReplayDice(turn.dice(sleeper), purpose)
    scene = Scene(rest.house, dice, rest.asked.now)
    rested = recovery.wake_from_rest(lived, before, rest.kind_of(sleeper), bar is None, scene)
    sleep = Sleep(lived.passed.sheet, rested.sheet.hp, dice.kept, sleeper.falls)
    turn.join_rest(sleeper, Progress(bar is None, sleep, rested.most_dice))
    if meals := " · ".join(supply_text.meal_story(before, lived.meals)):
        turn.add_to_story(meals, sleeper)
    hours = _time_story(lived.passed)
    if lived.fired:  # a dawn comes after the hours' story, and before the rest's benefits
        cause = Cause(f"Time passes for {sleeper.name}", hours, part=" · ".join(hours))
        consequences.record(rest.house, turn, sleeper, lived.passed.sheet, lived.fired, cause)
        hours = []
    parts = _sleep_story(rest, sleeper, lived, rested, bar, hours)
    story, is_routine = " · ".join(parts), parts == _routine_parts(rest.kind_of(sleeper), rested)
    rules = [*lived.passed.rules, *rested.rules, bar.rule if bar else ""]
    # Hidden saves may have cleared, and an event only for those who had some would give it away.
    logged = story or meals or _paid_for_meal(lived) or rest.house.hides_saves
    headline, working = f"{sleeper.name} rests" if logged else "", filter(None, [meals, story])
    cause = Cause(headline, list(working), rules, story, "routine" if is_routine else "")
    sheet = replace(rested.sheet, over_max=0)
    consequences.record(rest.house, turn, sleeper, sheet, rested.fired, cause)
