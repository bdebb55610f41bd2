"""/time advance and /time skip: moving the clock, with a warning first if it would do harm."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from bot.engine import budget
from bot.engine.actions import Advance, Cancel, Skip
from bot.engine.cards import Button, Card, Line
from bot.engine.dice.rolls import Dice, ReplayDice, extreme_dice, purpose
from bot.engine.formatting import count, join_and
from bot.engine.parsing import read_display_name, read_duration, read_time_of_day, require_in_range
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.engine.state import DAY, MAX_DAYS
from bot.games.dnd5e import consequences
from bot.games.dnd5e.house_rules.kinds import RestKind, format_duration
from bot.games.dnd5e.rests import hours
from bot.games.dnd5e.rests.request import SUPPLIES
from bot.games.dnd5e.rules import days, downtime, sleeplessness, time
from bot.games.dnd5e.rules.downtime import Downtime, SheetObserver, WouldDie
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import action_text, roll_text, supply_text
from bot.play import place
from bot.play.rests import finishing

_NIGHTS_LOGGED = 30
_TRIAL_STEPS = 3_000_000  # most of a request's budget is left for the days themselves


def _log_clock_move(turn: Turn5e, title: str, minutes: int) -> str:
    """Log that the clock moves by `minutes`, and return the line with the old and new times."""
    start = turn.campaign.clock
    line = f"{turn.ruleset.clock.time(start)} → {turn.ruleset.clock.time(start + minutes)}"
    turn.log(title, [line])
    return line


def _finish_open_rest(turn: Turn5e) -> Card | None:
    """Finish an approved rest once confirmed, or refuse if a rest awaits approval.

    Return None, or a card saying that time cannot pass if the rest leaves someone dying. That is no
    `Refusal`, since the end of the rest and its rolls must be kept.
    """
    finishing.before_time_passes(turn, "", {})
    if not any(c.sheet.dying for c in turn.campaign.living):
        return None
    return Card("The clock has not moved", ["Time cannot pass while someone is dying."])


def _choose_place(turn: Turn5e, action: Advance | Skip, minutes: int) -> list[Line]:
    """Move the party to `action.where`, or ask before a long stay in a haven. Return any line."""
    if action.where is not None:
        return [*place.move_party(turn, action.where)]
    if turn.campaign.haven and turn.house.place_matters and minutes >= DAY:
        buttons = [
            Button("Stay in the haven", replace(action, where="haven"), "primary"),
            Button("Travel in the wild", replace(action, where="wild"), "primary"),
            Button("Cancel", Cancel()),
        ]
        raise Ask("Does the party stay or travel?", ["It is in a haven now."], buttons)
    return []


def _ask_about_sleep(turn: Turn5e, action: Advance, minutes: int) -> None:
    """Before a day or more passes, ask whether the party sleeps, if staying awake can harm it."""
    house = turn.house
    # In plain Healing Revisited, /time advance is meant to run the exhaustion clock: do not ask.
    is_plain_revisited = not (house.preset.rests_as_written or turn.campaign.house_rules)
    is_customised = not is_plain_revisited or house.rests["short"].is_sleep
    harms = "hours_awake" in house.reads or (house.exhaustion_clock and is_customised)
    if action.sleep is None and minutes >= DAY and harms and house.night_rest:
        buttons = [
            Button("Sleep each night", replace(action, sleep=True), "primary"),
            Button("Stay awake", replace(action, sleep=False), "danger"),
            Button("Cancel", Cancel()),
        ]
        risk = f"Staying awake for {format_duration(minutes)} can bring exhaustion at this table."
        raise Ask("Does the party sleep?", [risk], buttons)


def _simulate_awake(
    turn: Turn5e, minutes: int, dice: Dice | None = None, watch: SheetObserver = lambda *_: None
) -> dict[int, days.TimelineResult]:
    """Return what staying awake would do to each character in play, until any is dying.

    No sheet is stored. `dice` replace the turn's, for a trial. `watch` is given each sheet at each
    dawn or waking, and at the end.
    """
    lives, campaign = {}, turn.campaign
    wakings = days.wakings((c.sheet for c in campaign.present), campaign.clock, turn.house)
    for character in campaign.present:
        scene = consequences.scene_for(turn, character)
        scene = replace(scene, dice=dice or scene.dice, wakings=wakings)
        lives[character.id] = hours.waking_hours(campaign, character, minutes, minutes, scene)

    def stops_at(pause: days.Pause) -> bool:
        for id, sheet in pause.after.items():
            watch(id, pause.time, sheet)
        return pause.leaves_someone_dying()

    lived = days.run_timelines(lives, turn.house, stops_at)
    for id, each in lived.items():
        watch(id, campaign.clock + each.minutes, each.passed.sheet)
    return lived


def _supplies_missed(before: Sheet, *results: Sheet) -> list[str]:
    """Return the supplies that any later sheet has gone without for more days than `before` had."""
    days_without = dict(before.without)
    missed = (
        name for after in results for name, n in after.without if n > days_without.get(name, 0)
    )
    return list(dict.fromkeys(missed))


def _describe_harms(before: Sheet, *results: Sheet) -> list[str]:
    """Return a phrase to follow "would" for each way in which any of the later sheets is worse."""
    if dead := [after for after in results if after.dead]:
        by_aid = before.aid and dead[0].adjusted_max_hp <= 0
        return ["die: once Aid ends, their max HP is 0" if by_aid else "die"]
    had, *has = (Counter(each.text for each in sheet.injuries) for sheet in (before, *results))
    missed = _supplies_missed(before, *results)
    exhaustion = max(after.exhaustion for after in results)
    harms = {
        "start dying": any(after.dying for after in results) and not before.dying,
        f"go without {supply_text.format_names(missed)}": missed,
        f"reach Exhaustion {exhaustion}": exhaustion > before.exhaustion,
        "be injured": any(injuries - had for injuries in has),
        "lose HP": any(after.hp < before.hp for after in results),
    }
    return [phrase for phrase, happens in harms.items() if happens]


def _hunger_buttons(turn: Turn5e, missed: list[str]) -> list[Button]:
    """Return buttons for getting the `missed` supplies, as the campaign was at the turn's start."""
    if turn.start.haven:
        return [SUPPLIES]
    foraging = action_text.foraging_buttons(turn.start, turn.house, missed)
    return [*foraging, SUPPLIES, place.travel_button(haven=False)]


def _confirm_harm(
    turn: Turn5e, minutes: int, trial: Callable[[Dice, SheetObserver], object], skip: Skip | None
) -> list[int]:
    """Run `trial` with the best and worst dice, and ask first if either leaves anyone worse off.

    With no house rules, only a death counts. Return the ids of those who could die. A `skip` is
    offered again with fewer, safe days.
    """
    if turn.quiet:  # a simulation has nobody to ask
        return []
    campaign, before = turn.campaign, dict[int, Sheet]()
    for c in campaign.living:  # a spell that runs out harms nobody
        spells_ended = sleeplessness.stay_awake(c.sheet, minutes, 0, turn.house).sheet
        before[c.id] = replace(c.sheet, hp=min(c.sheet.hp, spells_ended.hp))
    history: dict[int, dict[int, Sheet]] = defaultdict(dict)  # by character, then by time
    harmed: dict[int, list[Sheet]] = defaultdict(list)  # the last sheet of each trial that harms
    first_harm: dict[int, int] = {}
    trial_finished = False
    with budget.allowance(_TRIAL_STEPS):  # leaves the block early if the steps run out
        for luck in extreme_dice():
            history.clear()
            trial(luck, lambda id, at, sheet: history[id].update({at: sheet}))
            deaths = [at for id in before for at, sheet in history[id].items() if sheet.dead]
            stop = min(deaths) if skip and deaths else campaign.clock + minutes + 1
            for id in before.keys() & history.keys():
                # A skip stops short of a death, so that day does nothing to the others.
                reached = [sheet for at, sheet in history[id].items() if at < stop or sheet.dead]
                last = reached[-1] if reached else before[id]
                # A preset's own exhaustion needs no warning, unless it kills.
                if last.dead or (campaign.house_rules and _describe_harms(before[id], last)):
                    at = min(t for t, s in history[id].items() if _describe_harms(before[id], s))
                    first_harm[id] = min(at, first_harm.get(id, at))
                    harmed[id].append(last)
        trial_finished = True
    if not (trial_finished or harmed):
        lines = ["I cannot tell whether anyone would come to harm. Fewer days can be checked."]
        confirm(turn.move_as_rolled(), "That is too long to try out first", lines, "Go ahead")
    if not harmed:
        return []
    names, missed = defaultdict(list), []
    for id in sorted(harmed):
        harms = join_and(_describe_harms(before[id], *harmed[id]))
        names[harms, first_harm[id]].append(campaign.characters[id].name)
        missed += _supplies_missed(before[id], *harmed[id])
    lines = [
        f"⚠️ {join_and(who)} would {harms}. The first harm shows by {turn.ruleset.clock.time(at)}."
        for (harms, at), who in names.items()
    ]
    dead, buttons = [id for id in harmed if any(last.dead for last in harmed[id])], []
    if skip and dead:
        lines.append("A skip stops before anyone dies.")
    if skip and (safe := (min(first_harm.values()) - campaign.clock - 1) // DAY):
        buttons.append(Button(f"Skip {count(safe, 'day')}", replace(skip, days=safe), "primary"))
    if missed:
        lines += hours.supply_lines(campaign, turn.house)
        buttons += _hunger_buttons(turn, list(dict.fromkeys(missed)))
    label = "Go ahead" if skip or not dead else "Confirm"
    title = f"At worst, in {format_duration(minutes)}"
    confirm(turn.move_as_rolled(), title, lines, label, *buttons)
    return dead


def advance(turn: Turn5e, action: Advance) -> Card:
    """Handle a GM's /time advance: pass time awake, or as a skip if the party chooses to sleep."""
    turn.require_gm("move the clock")
    campaign = turn.campaign
    time_of_day = read_time_of_day(action.duration)
    if time_of_day is None:
        minutes = read_duration(action.duration)
    else:
        minutes = time.minutes_until(campaign.clock, time_of_day)
    hours.require_nobody_dying(turn)
    place_lines = _choose_place(turn, action, minutes)
    _ask_about_sleep(turn, action, minutes)
    if action.sleep and minutes >= DAY:
        return _skip_time(turn, Skip(minutes // DAY, where=action.where), minutes, place_lines)
    if stopped := _finish_open_rest(turn):
        return stopped
    trial = partial(_simulate_awake, turn, minutes)
    turn.allow_deaths(_confirm_harm(turn, minutes, trial, skip=None))
    lived = _simulate_awake(turn, minutes)
    asked, minutes = minutes, min((each.minutes for each in lived.values()), default=minutes)
    title = f"The clock moves {format_duration(minutes)}"
    lines = [*place_lines, _log_clock_move(turn, title, minutes)]
    if minutes < asked:
        early = format_duration(asked - minutes)
        lines.append(f"⚠️ It stops {early} early, since someone is dying.")
    for character in turn.campaign.characters.values():
        parts = hours.record_time_passed(turn, character, lived.get(character.id), minutes)
        notes = [*filter(None, [" · ".join(parts)]), *turn.remarks_on(character)]
        if notes or turn.current(character).sheet.counters != character.sheet.counters:
            lines += [turn.line(character), *notes]
    if days.dawns(campaign.clock, minutes):
        lines += hours.supply_lines(turn.campaign, turn.house)
    turn.change_campaign(clock=campaign.clock + minutes)
    return Card(f"🕰️ {title}", lines, tone="rest")


def _record_downtime(turn: Turn5e, character: Character5e, result: Downtime) -> bool:
    """Store and log a character's skipped days. Return whether the card should show a change."""
    before = character.sheet
    values = [turn.sheets.values(sheet) for sheet in (before, result.sheet)]
    working = [
        f"Night {n}: {' '.join(roll_text.dice_working(dice))}" for n, dice in result.spent.items()
    ]
    if len(working) > _NIGHTS_LOGGED:
        more = count(len(working) - _NIGHTS_LOGGED, "more night")
        working[_NIGHTS_LOGGED:] = [f"And so on, for {more}"]
    working += (mended := hours.healed_since(before, result.sheet))
    changed = bool(mended) or values[0] != values[1]
    recovers = not (before.dead or result.sheet.dying)
    headline = f"{character.name} recovers" if recovers else f"Time passes for {character.name}"
    cause = consequences.Cause(headline if changed else "", working)
    consequences.record(turn.house, turn, character, result.sheet, result.fired, cause)
    return changed or bool(result.fired)


def _skip_footer(turn: Turn5e, results: Collection[Downtime], runs_rules: bool) -> str:
    kinds = max((each.rests for each in results), key=len, default=[])
    if not kinds:
        return ""
    standard_names = turn.ruleset.kinds_of_rest.values()
    counts = [
        count(n, name.lower()) if name in standard_names else f"{n} × {name}"
        for name, n in Counter(kind.name for kind in kinds).items()
    ]
    rests = join_and(counts)
    if any(kind.has_checks for kind in kinds):
        rests += ", with no treatment"
    # The turn's own rolls would include those for days that the skip did not reach.
    spent = (die for each in results for night in each.spent.values() for die in night)
    rules_rolled = any(fired.save or fired.rolls for each in results for fired in each.fired)
    notes = ["/log has the dice."] if rules_rolled or any(die.faces for die in spent) else []
    timed = (rule.when.startswith(("dawn", "rest", "wakes")) for rule in turn.house.rules)
    if not runs_rules and (turn.house.supplies or any(timed)):
        notes.append("House rules were not run, as the rules option said.")
    return " ".join([f"{rests}.", *notes])


def _nightly_rest_kind(turn: Turn5e, typed: str | None) -> RestKind:
    """Return the kind of rest typed, or else the night's sleep. Refuse one not allowed here."""
    house = turn.house
    if typed is None:
        if house.night_rest is None:
            raise Refusal(
                f"Nobody can ask for a night's sleep {place.PLACES[turn.campaign.place]}. "
                "Name a kind of rest for /time skip, or use /party where."
            )
        return house.night_rest
    kind = house.rests[read_display_name("a kind of rest", typed, turn.game.kinds_of_rest())]
    if not house.allows_here(kind.where):
        raise Refusal(
            f"“{kind.name}” can be had only {place.PLACES[kind.where]}. "
            "Leave out kind, or say where the party is with /party where."
        )
    return kind


def _simulate_safe_days(
    turn: Turn5e, kind: RestKind, minutes: int, runs_rules: bool
) -> tuple[dict[int, Downtime], int, str]:
    """Roll the days of a skip, stopping before the day of a death, or when someone starts dying.

    Return each character's result, the minutes that passed, and why it stopped early or else "".
    If not even one day is safe, raise `Ask` to say so.
    """
    start, why, party = turn.campaign.clock, "", {}
    dice = {c.id: ReplayDice(turn.dice(c, by_bot=True), purpose) for c in turn.campaign.present}
    for c in turn.campaign.present:
        party[c.id] = c.sheet, Scene(turn.house, dice[c.id], start, runs_rules=runs_rules)
    stop, falls = start + minutes, list[int]()

    def note_fall(id: int, at: int, sheet: Sheet) -> None:
        if sheet.dying:
            falls.append(at)

    while minutes >= DAY:
        falls.clear()
        try:
            results = downtime.play_downtime(party, kind, minutes, stop, note_fall)
            death = None
        except WouldDie as halt:
            death = halt
        if falls and min(falls) < (death.at if death else stop):
            stop, why = min(falls), "a house rule leaves someone dying."
        elif death:
            who = join_and([turn.campaign.characters[id].name for id in death.who])
            why = f"{who} would die on {turn.ruleset.clock.time(death.at)}."
            minutes = (death.at - start - 1) // DAY * DAY
            stop = start + minutes
        else:
            return results, stop - start, why
        for kept in dice.values():  # the shorter run must use the same rolls
            kept.rewind()
    lines = [f"⚠️ {why}", "To go on all the same, play the night with /rest."]
    raise Ask("No day can be skipped", lines)


def _skip_time(turn: Turn5e, action: Skip, asked: int, lines: list[Line]) -> Card:
    """Pass up to `asked` minutes with a rest each night. `lines` go first on the card.

    It first finishes any open rest, and asks for confirmation if the days could do harm.
    """
    kind, rules = _nightly_rest_kind(turn, action.kind), action.rules
    if stopped := _finish_open_rest(turn):
        return stopped

    def trial(luck: Dice, watch: SheetObserver) -> None:
        scene = Scene(turn.house, luck, turn.campaign.clock)
        party = {c.id: (c.sheet, scene) for c in turn.campaign.present}
        # With no meals to share, try each alone: one death would hide the others' harm.
        for group in [party] if turn.house.supplies else [{id: party[id]} for id in party]:
            with suppress(WouldDie):
                downtime.play_downtime(group, kind, asked, scene.now + asked, watch)

    if rules and (turn.house.rules or turn.house.supplies):
        _confirm_harm(turn, asked, trial, action)
    results, minutes, why = _simulate_safe_days(turn, kind, asked, rules)
    title = f"{format_duration(minutes) if minutes % DAY else count(minutes // DAY, 'day')} skipped"
    lines = [*lines, _log_clock_move(turn, title, minutes)]
    if why:
        lines.append(f"⚠️ It stops early: {why}")
    for character in turn.campaign.characters.values():
        if character.away:
            changed = bool(hours.pass_time_away(turn, character, minutes))
        else:
            changed = _record_downtime(turn, character, results[character.id])
        if changed:
            healed = hours.healed_since(character.sheet, turn.current(character).sheet)
            lines += [turn.line(character), *healed, *turn.remarks_on(character)]
    lines += hours.supply_lines(turn.campaign, turn.house)
    turn.change_campaign(clock=turn.campaign.clock + minutes)
    footer = _skip_footer(turn, results.values(), rules)
    return Card(f"🕰️ {title}", lines, footer=footer, tone="rest")


def skip(turn: Turn5e, action: Skip) -> Card:
    """Handle a GM's /time skip: pass whole days, with a rest each night."""
    turn.require_gm("skip days")
    minutes = require_in_range("Days", action.days, 1, MAX_DAYS) * DAY
    hours.require_nobody_dying(turn)
    return _skip_time(turn, action, minutes, _choose_place(turn, action, minutes))
