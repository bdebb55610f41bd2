"""A rest's request, and its approval."""

from msgspec.structs import replace

from bot.engine.actions import Approve
from bot.engine.refusal import Refusal
from bot.engine.rests import Request
from bot.engine.state import HOUR
from bot.engine.text.cards import Button
from bot.engine.text.formatting import listed
from bot.engine.text.parsing import within
from bot.games.dnd5e.actions import RestDifferently
from bot.games.dnd5e.commands import fights
from bot.games.dnd5e.commands.rests import differently, extra_healing, hours
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules import limits, rest_length, sleeplessness
from bot.games.dnd5e.rules.rest_length import TRANCE_HOURS
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.rules.time import DAWN, until
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e
from bot.games.dnd5e.text.limits import why
from bot.games.dnd5e.text.times import Clock5e, span


def kind_for(
    house: HouseRules, campaign: Campaign5e, key: str | None, asked: int | None
) -> str | None:
    """Return the kind of rest that is meant, once the hours asked for have been checked."""
    if asked is None:
        return key
    key = key or ("long" if asked * HOUR >= house.rests["long"].length else "short")
    kind = house.rests[key]
    if not (allowed := rest_length.hours_allowed(kind, house)):
        raise Refusal(f"A {kind.name.lower()} here takes {span(kind.length)}. Leave out hours.")
    trance = kind.is_night and any(c.sheet.traits.trance for c in campaign.living)
    least = TRANCE_HOURS if trance else allowed.start
    within(f"The hours of a {kind.name.lower()}", asked, least, allowed[-1])
    return key


def _too_short_for(rest: OpenRest) -> list[Character5e]:
    """Return those for whom the hours asked for are too few: a trance's, or other rules'."""
    asked = rest.asked
    if asked.hours is None:
        return []
    return [
        c for c in rest.sleepers if asked.hours * HOUR < rest_length.needed(c.sheet, asked.kind)
    ]


def _length_lines(rest: OpenRest) -> list[str]:
    asked, length = rest.asked, rest.length
    end, delay = Clock5e().time(asked.now + length), rest_length.delay(asked, rest.house)
    if asked.hours or not rest.kind.is_long:
        lines = [f"It lasts {span(length)}, until {end}."]
    elif length == until(asked.now, DAWN):
        lines = [f"It lasts until morning: {end}."]
    else:
        lines = [f"It lasts until {end}."]
    if rest.kind.is_night and length - delay < rest.kind.length:
        lines.append(f"With Trance, {TRANCE_HOURS} hours are enough.")
    if delay:
        lines.append(f"Being interrupted has added {span(delay)}.")
    return lines


def _caution(rest: OpenRest, sheet: Sheet, kind: RestKind) -> str | None:
    """Return a warning for someone whom the rest would restore."""
    house, now, long = rest.house, rest.asked.now, rest.house.rests["long"]
    if kind.needs_kit and sheet.missing(house) and not any(c.sheet.kits for c in rest.sleepers):
        return "Hit Dice need a kit use, and nobody in the rest has one. /kits adds some."
    afterwards = limits.counted(sheet, now, kind, True, house)
    if (
        not kind.is_long
        and not limits.three_a_day(sheet, now, long, house)
        and limits.three_a_day(afterwards, now, long, house)
    ):
        return "a third rest today, so a long rest before 06:00 would restore nothing."
    return None


def _left_awake(rest: OpenRest, sheet: Sheet) -> str | None:
    tired = sleeplessness.stay_awake(sheet, rest.length, rest.asked.least_length, rest.house).sheet
    if tired.exhaustion <= sheet.exhaustion:
        return None
    return (
        f"staying awake means Exhaustion {tired.exhaustion}{', and death' if tired.dead else ''}."
    )


def request(rest: OpenRest) -> Request:
    too_short, warnings, buttons, urgent = _too_short_for(rest), {}, [], []
    for c in rest.campaign.in_camp:
        warning: str | None
        if c.sheet.dying:
            warning = "dying, so the rest cannot begin."
        elif c in too_short:
            warning = "too few hours for them. Leave them out under More…, or ask for longer."
        elif c not in rest.sleepers:
            warning = _left_awake(rest, c.sheet)
        elif bar := rest.bar(c):
            warning = f"this rest would restore nothing, because {why(bar, rest.kind_of(c))}."
            urgent = [Button("Allow in full", Approve(in_full=True))]
        else:
            warning = _caution(rest, c.sheet, rest.kind_of(c))
        if warning:
            warnings[c.id] = warning
    if rest.kind.spends_dice:
        buttons.append(extra_healing.BUTTON)
    if rest.campaign.house_rules:
        about = "another kind of rest, for all or some"
        buttons.append(Button("Rest differently…", RestDifferently(), about=about))
    lines = _length_lines(rest) + differently.described(rest) + extra_healing.described(rest)
    return Request(
        lines + fights.out_of_date(rest.campaign, rest.sleepers), warnings, buttons, urgent
    )


def begin(house: HouseRules, turn: Turn5e, in_full: bool) -> None:
    hours.require_nobody_dying(turn)
    rest = OpenRest(house, replace(turn.campaign, rest=replace(turn.rest, approved=False)))
    if too_short := _too_short_for(rest):
        names = listed([c.name for c in too_short])
        raise Refusal(
            f"That is too few hours for {names}. Leave them out, or press Deny and ask for longer."
        )
    for character in [c for c in turn.campaign.characters.values() if c not in rest.sleepers]:
        hours.stay_awake(house, turn, character, rest.length, rest.asked.least_length)
    for character in rest.sleepers:
        hours.sleep(rest, turn, character, rest.length, None if in_full else rest.bar(character))
    turn.change(clock=rest.asked.now + rest.length)
