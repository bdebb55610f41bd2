"""Putting new values on sheets after a fight that was played elsewhere, however they arrive."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.sheets import Gauge
from bot.engine.state import MAX_AMOUNT, AnyCharacter
from bot.engine.text.cards import Card, Line
from bot.engine.text.parsing import within
from bot.engine.turn import AnyTurn
from bot.play.characters import choose

BEFORE_THE_REST = "Until someone is treated or spends a die, these are from before the rest."
IN_REST = "This rest is too far along for that, so only a GM can update them now. Ask yours."


def sheet_meant(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter) -> Any:
    """Return the sheet to update. Early in a rest, that is the one from before it."""
    if ruleset.rests.can_restate(turn.campaign, character):
        return turn.rest.members[character.id].before
    return character.sheet


def is_past_restating(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter) -> bool:
    """Return whether new values would overwrite what the open rest has done for them."""
    resting = character.id in turn.campaign.resting
    return resting and not ruleset.rests.can_restate(turn.campaign, character)


def may_update(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter) -> bool:
    return turn.actor.gm or not is_past_restating(ruleset, turn, character)


def require_updatable(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter) -> None:
    choose.require_alive(choose.authorised(turn, character))
    if not may_update(ruleset, turn, character):
        raise Refusal(IN_REST)


def gauges_of(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter) -> dict[str, Gauge]:
    if not (found := turn.sheets.gauges(turn.campaign, sheet_meant(ruleset, turn, character))):
        raise Refusal("These rules have nothing to update that way. Use /damage and /heal.")
    return found


def is_hidden(turn: AnyTurn, character: AnyCharacter, gauge: Gauge) -> bool:
    """Return whether the rules keep this value from the actor."""
    audience = turn.sheets.audience(turn.campaign)
    return gauge.secret and audience is not None and not turn.actor.may_know(character, audience)


def updated(
    ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter, values: Mapping[str, Gauge]
) -> Any:
    """Return their sheet with these values, which are set in the order of its gauges."""
    sheet, now = sheet_meant(ruleset, turn, character), gauges_of(ruleset, turn, character)
    for label, value in values.items():
        if label not in now:
            raise Refusal(f"The sheet has no {label} any more. Take it out.")
        if is_hidden(turn, character, now[label]):
            raise Refusal(f"{label} are hidden here, so only a GM can set them. Ask yours.")
        if value.full not in (None, now[label].full):
            raise Refusal(f"{label} is not out of {value.full}. /character edit changes a maximum.")
        within(label, value.now, 0, now[label].full or MAX_AMOUNT)
    for label in filter(values.__contains__, now):
        dice = turn.dice(character)
        sheet = turn.sheets.with_gauge(turn.campaign, sheet, label, values[label].now, dice)
    return sheet


def _save_one(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter, sheet: Any) -> list[Line]:
    """Put the sheet in place, and return the card's lines about it."""
    if ruleset.rests.can_restate(turn.campaign, character):
        ruleset.rests.restate(turn, character, sheet)
        return turn.story(character, before=turn.rest.members[character.id].before)
    was, now = (turn.sheets.small_print(turn.campaign, s) for s in (character.sheet, sheet))
    working = [f"{label} {value}" for label, value in now.items() if value != was.get(label)]
    turn.set_sheet(character, sheet)
    turn.log(f"{character.name} is brought up to date", working, character)
    remarks = turn.take_remarks()  # a house rule may have overtaken the working
    return [turn.line(character), *(remarks or working)]


def save(ruleset: Ruleset, turn: AnyTurn, sheets: Mapping[int, Any], confirms: bool) -> Card:
    """Save the sheets, by their characters' ids, and note that their HP is up to date.

    With `confirms`, that note is worth saving even if no number has changed.
    """
    named = [c for c in turn.campaign.characters.values() if c.id in sheets]
    changed = [c for c in named if sheet_meant(ruleset, turn, c) != sheets[c.id]]
    unmarked = [c for c in named if turn.sheets.has_hp and not c.hp_updated]
    if not (changed or (confirms and unmarked)):
        raise Refusal("Those are the numbers that I have already, so nothing changed.")
    for character in unmarked:
        turn.put(replace(character, hp_updated=True))
    lines: list[Line] = []
    for character in named:
        if character in changed:
            lines += _save_one(ruleset, turn, character, sheets[character.id])
        elif character in unmarked and confirms:
            turn.log(f"{character.name}'s HP is confirmed", [], character)
            lines.append(turn.line(character, "no change"))
    early = any(ruleset.rests.can_restate(turn.start, c) for c in changed)
    return Card("📝 Updated", lines, footer=BEFORE_THE_REST if early else "")
