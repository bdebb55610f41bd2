"""/time advance and /time skip."""

from bot.engine.actions import Advance, Skip
from bot.engine.state import DAY, MAX_DAYS, AnyCharacter
from bot.engine.text.cards import Card, Line
from bot.engine.text.formatting import count
from bot.engine.text.parsing import read_duration, read_time_of_day, within
from bot.engine.turn import AnyTurn
from bot.games.dnd5e.rests import hours
from bot.games.dnd5e.rests.rests import Rests5e
from bot.games.dnd5e.rules import time
from bot.games.dnd5e.rules.downtime import Schedule, downtime
from bot.games.dnd5e.text import rolls
from bot.games.dnd5e.text.times import span
from bot.games.dnd5e.variant import Variant
from bot.play.rests import finishing

_NIGHTS_LOGGED = 30


def _move_clock(turn: AnyTurn, title: str, minutes: int) -> list[Line]:
    start = turn.campaign.clock
    line = f"{turn.clock.time(start)} → {turn.clock.time(start + minutes)}"
    turn.tell(title, [line])
    turn.change(clock=start + minutes)
    return [line]


def advance(rests: Rests5e, turn: AnyTurn, action: Advance) -> Card:
    turn.require_gm("move the clock")
    variant, campaign = rests.variant, turn.campaign
    time_of_day = read_time_of_day(action.duration)
    if time_of_day is None:
        minutes = read_duration(action.duration)
    else:
        minutes = time.until(campaign.clock, time_of_day)
    hours.require_nobody_dying(turn)
    doomed = {}
    for character in campaign.living:
        sheet = variant.stay_awake(campaign, character.sheet, minutes, minutes).sheet
        if sheet.dead:
            cause = ": once Aid ends, their max HP is 0" if sheet.changed_max <= 0 else ""
            doomed[character.id] = f"{character.name} would die{cause}."
    finishing.before_time_passes(rests, turn, f"Stay awake for {span(minutes)}?", doomed)
    title = f"The clock moves {span(minutes)}"
    lines = _move_clock(turn, title, minutes)
    for character in turn.campaign.characters.values():
        if parts := hours.stay_awake(variant, turn, character, minutes, minutes):
            lines += [turn.line(character), " · ".join(parts)]
    return Card(f"🕰️ {title}", lines, tone="rest")


def _recover(
    variant: Variant, turn: AnyTurn, character: AnyCharacter, start: int, days: int
) -> bool:
    """Whether it changed anything that a card shows."""
    campaign, before = turn.campaign, character.sheet
    nights = variant.nights_in(campaign, before, days)
    schedule = Schedule(
        variant.rest(campaign, "long"), variant.progress_type(), start, start + days * DAY, nights
    )
    result = downtime(before, schedule, turn.dice(character, by_bot=True))
    turn.set_sheet(character, result.sheet)
    if turn.sheets.values(campaign, before) == turn.sheets.values(campaign, result.sheet):
        return False
    working = [
        f"Night {n}: {' '.join(rolls.dice_working(dice))}" for n, dice in result.spent.items()
    ]
    if len(working) > _NIGHTS_LOGGED:
        working[_NIGHTS_LOGGED:] = [
            f"And so on, for {count(len(working) - _NIGHTS_LOGGED, 'more night')}"
        ]
    turn.tell(f"{character.name} recovers", working, character)
    return True


def _how_they_rested(variant: Variant, turn: AnyTurn, days: int) -> str:
    campaign, rest = turn.start, variant.rest(turn.start, "long")
    nights = max((variant.nights_in(campaign, c.sheet, days) for c in campaign.living), default=1)
    if not nights:
        return "Too short for a long rest."
    rests = count(nights, "long rest")
    if rest.awaits_kit(variant.progress_type()):
        return f"{rests}, with no kits, and so no Hit Dice."
    if variant.checks_in_rests:
        rests += ", with no treatment"
    rolled = any(event.rolls for event in turn.events)
    return f"{rests}. /log has the dice." if rolled else f"{rests}."


def skip(rests: Rests5e, turn: AnyTurn, action: Skip) -> Card:
    turn.require_gm("skip days")
    days, variant = within("Days", action.days, 1, MAX_DAYS), rests.variant
    hours.require_nobody_dying(turn)
    finishing.before_time_passes(rests, turn, "", {})
    start, title = turn.campaign.clock, f"{count(days, 'day')} skipped"
    lines = _move_clock(turn, title, days * DAY)
    for character in turn.campaign.characters.values():
        if character.away or character.sheet.dead:
            changed = bool(hours.stay_awake(variant, turn, character, days * DAY, 0))
        else:
            changed = _recover(variant, turn, character, start, days)
        if changed:
            lines.append(turn.line(character))
    return Card(f"🕰️ {title}", lines, footer=_how_they_rested(variant, turn, days), tone="rest")
