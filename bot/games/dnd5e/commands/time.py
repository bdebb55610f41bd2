"""/time advance and /time skip."""

from collections import Counter

from bot.engine.actions import Advance, Skip
from bot.engine.rests import AnyRests
from bot.engine.state import DAY, MAX_DAYS
from bot.engine.text.cards import Card, Line
from bot.engine.text.formatting import count, every
from bot.engine.text.parsing import read_duration, read_time_of_day, within
from bot.games.dnd5e.commands.rests import hours
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import sleeplessness, time
from bot.games.dnd5e.rules.downtime import downtime, nights
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import rolls
from bot.games.dnd5e.text.times import span
from bot.play.rests import finishing

_NIGHTS_LOGGED = 30


def _move_clock(turn: Turn5e, title: str, minutes: int) -> list[Line]:
    start = turn.campaign.clock
    line = f"{turn.clock.time(start)} → {turn.clock.time(start + minutes)}"
    turn.log(title, [line])
    turn.change(clock=start + minutes)
    return [line]


def advance(rests: AnyRests, house: HouseRules, turn: Turn5e, action: Advance) -> Card:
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
        sheet = sleeplessness.stay_awake(character.sheet, minutes, minutes, house).sheet
        if sheet.dead:
            cause = ": once Aid ends, their max HP is 0" if sheet.changed_max <= 0 else ""
            doomed[character.id] = f"{character.name} would die{cause}."
    finishing.before_time_passes(rests, turn, f"Stay awake for {span(minutes)}?", doomed)
    title = f"The clock moves {span(minutes)}"
    lines = _move_clock(turn, title, minutes)
    for character in turn.campaign.characters.values():
        if parts := hours.stay_awake(house, turn, character, minutes, minutes):
            lines += [turn.line(character), " · ".join(parts)]
    return Card(f"🕰️ {title}", lines, tone="rest")


def _recover(
    house: HouseRules, turn: Turn5e, character: Character5e, start: int, days: int
) -> bool:
    """Play their downtime, and return whether it changed anything that a card shows."""
    campaign, before = turn.campaign, character.sheet
    rests = nights(before, house.rests["long"], days, house)
    result = downtime(
        before, rests, days * DAY, Scene(house, turn.dice(character, by_bot=True), start)
    )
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
    turn.log(f"{character.name} recovers", working, character)
    return True


def _how_they_rested(house: HouseRules, turn: Turn5e, days: int) -> str:
    each = [nights(c.sheet, house.rests["long"], days, house) for c in turn.start.living]
    kinds = max(each, key=len, default=[])
    if not kinds:
        return ""
    counts = Counter(kind.name.lower() for kind in kinds)
    rests = every([count(n, name) for name, n in counts.items()])
    if any(kind.has_checks for kind in kinds):
        rests += ", with no treatment"
    rolled = any(event.rolls for event in turn.events)
    return f"{rests}. /log has the dice." if rolled else f"{rests}."


def skip(rests: AnyRests, house: HouseRules, turn: Turn5e, action: Skip) -> Card:
    turn.require_gm("skip days")
    days = within("Days", action.days, 1, MAX_DAYS)
    hours.require_nobody_dying(turn)
    finishing.before_time_passes(rests, turn, "", {})
    start, title = turn.campaign.clock, f"{count(days, 'day')} skipped"
    lines = _move_clock(turn, title, days * DAY)
    for character in turn.campaign.characters.values():
        if character.away or character.sheet.dead:
            changed = bool(hours.stay_awake(house, turn, character, days * DAY, 0))
        else:
            changed = _recover(house, turn, character, start, days)
        if changed:
            lines.append(turn.line(character))
    return Card(f"🕰️ {title}", lines, footer=_how_they_rested(house, turn, days), tone="rest")
