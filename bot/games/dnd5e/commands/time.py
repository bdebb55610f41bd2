"""/time advance and /time skip."""

from collections import Counter

from msgspec.structs import replace

from bot.engine.actions import Advance, Skip
from bot.engine.cards import Card, Line
from bot.engine.formatting import count, every
from bot.engine.parsing import read_choice, read_duration, read_time_of_day, within
from bot.engine.refusal import Refusal
from bot.engine.state import DAY, MAX_DAYS
from bot.games.dnd5e import consequences
from bot.games.dnd5e.house_rules.kinds import RestKind, span
from bot.games.dnd5e.rests import hours
from bot.games.dnd5e.rules import days, sleeplessness, time
from bot.games.dnd5e.rules.downtime import downtime, nights
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import roll_text
from bot.play.rests import finishing

_NIGHTS_LOGGED = 30


def _log_clock(turn: Turn5e, title: str, minutes: int) -> list[Line]:
    start = turn.campaign.clock
    line = f"{turn.ruleset.clock.time(start)} → {turn.ruleset.clock.time(start + minutes)}"
    turn.log(title, [line])
    return [line]


def _stopped_by_a_fall(turn: Turn5e) -> Card | None:
    """Return the card if a rule felled someone as the rest ended. Its end and its rolls stand."""
    if not any(c.sheet.dying for c in turn.campaign.living):
        return None
    return Card("The clock has not moved", ["Time cannot pass while someone is dying."])


def advance(turn: Turn5e, action: Advance) -> Card:
    turn.require_gm("move the clock")
    campaign = turn.campaign
    time_of_day = read_time_of_day(action.duration)
    if time_of_day is None:
        minutes = read_duration(action.duration)
    else:
        minutes = time.until(campaign.clock, time_of_day)
    hours.require_nobody_dying(turn)
    doomed = {}
    for character in campaign.living:
        sheet = sleeplessness.stay_awake(character.sheet, minutes, minutes, turn.house).sheet
        if sheet.dead:
            cause = ": once Aid ends, their max HP is 0" if sheet.changed_max <= 0 else ""
            doomed[character.id] = f"{character.name} would die{cause}."
    finishing.before_time_passes(turn, f"Stay awake for {span(minutes)}?", doomed)
    if stopped := _stopped_by_a_fall(turn):
        return stopped
    living = turn.campaign.living
    party = [(c.sheet, consequences.scene_for(turn.house, turn, c)) for c in living]
    lived = dict(zip((c.id for c in living), days.live_together(party, minutes), strict=True))
    asked, minutes = minutes, min((each.minutes for each in lived.values()), default=minutes)
    title = f"The clock moves {span(minutes)}"
    lines = _log_clock(turn, title, minutes)
    if minutes < asked:
        lines.append(f"⚠️ It stops {span(asked - minutes)} early, since someone is dying.")
    for character in turn.campaign.characters.values():
        if character.id in lived:
            parts = hours.record(turn, character, lived[character.id])
        else:
            parts = hours.stay_awake(turn, character, minutes, 0)
        if told := [*filter(None, [" · ".join(parts)]), *turn.remarks_on(character)]:
            lines += [turn.line(character), *told]
    turn.change(clock=campaign.clock + minutes)
    return Card(f"🕰️ {title}", lines, tone="rest")


def _recover(turn: Turn5e, character: Character5e, kind: RestKind, action: Skip) -> bool:
    """Play their downtime, and return whether it changed anything that a card shows."""
    before, scene = (
        character.sheet,
        consequences.scene_for(turn.house, turn, character, by_bot=True),
    )
    rests = nights(before, kind, action.days, turn.house)
    result = downtime(before, rests, action.days * DAY, replace(scene, runs_rules=action.rules))
    if result.fell_on is not None:
        raise Refusal(
            f"A house rule would leave {character.name} dying on day {result.fell_on} of these, "
            "so nothing was changed. Skip no further than that, or leave out the rules option."
        )
    values = [turn.sheets.values(sheet) for sheet in (before, result.sheet)]
    working = [
        f"Night {n}: {' '.join(roll_text.dice_working(dice))}" for n, dice in result.spent.items()
    ]
    if len(working) > _NIGHTS_LOGGED:
        working[_NIGHTS_LOGGED:] = [
            f"And so on, for {count(len(working) - _NIGHTS_LOGGED, 'more night')}"
        ]
    working += (mended := hours.healed_since(before, result.sheet))
    changed = bool(mended) or values[0] != values[1]
    cause = consequences.Cause(f"{character.name} recovers" if changed else "", working)
    consequences.record(turn.house, turn, character, result.sheet, result.fired, cause)
    return changed or bool(result.fired)


def _how_they_rested(turn: Turn5e, kind: RestKind, action: Skip) -> str:
    each = [nights(c.sheet, kind, action.days, turn.house) for c in turn.start.living]
    kinds = max(each, key=len, default=[])
    if not kinds:
        return ""
    counts = Counter(kind.name for kind in kinds)
    rests = every(
        [
            count(n, name.lower()) if name.lower().endswith("rest") else f"{n} × {name}"
            for name, n in counts.items()
        ]
    )
    if any(kind.has_checks for kind in kinds):
        rests += ", with no treatment"
    notes = ["/log has the dice."] if any(event.rolls for event in turn.events) else []
    if not action.rules and any(
        rule.when.startswith(("dawn", "rest", "wakes")) for rule in turn.house.rules
    ):
        notes.append("House rules were not run: the rules option does that.")
    return " ".join([f"{rests}.", *notes])


def skip(turn: Turn5e, action: Skip) -> Card:
    turn.require_gm("skip days")
    length = within("Days", action.days, 1, MAX_DAYS)
    names = {key: kind.name for key, kind in turn.house.rests.items()}
    kind = turn.house.rests[read_choice("a kind of rest", action.kind or "long", names)]
    hours.require_nobody_dying(turn)
    finishing.before_time_passes(turn, "", {})
    if stopped := _stopped_by_a_fall(turn):
        return stopped
    title = f"{count(length, 'day')} skipped"
    lines = _log_clock(turn, title, length * DAY)
    for character in turn.campaign.characters.values():
        if character.away or character.sheet.dead:
            changed = bool(hours.stay_awake(turn, character, length * DAY, 0))
        else:
            changed = _recover(turn, character, kind, action)
        if changed:
            healed = hours.healed_since(character.sheet, turn.now(character).sheet)
            lines += [turn.line(character), *healed, *turn.remarks_on(character)]
    turn.change(clock=turn.campaign.clock + length * DAY)
    return Card(f"🕰️ {title}", lines, footer=_how_they_rested(turn, kind, action), tone="rest")
