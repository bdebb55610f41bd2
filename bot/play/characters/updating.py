"""Putting new values on sheets after a fight that was played elsewhere, however they arrive."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice, FairDice
from bot.engine.prompts import pick
from bot.engine.refusal import Refusal
from bot.engine.rests import Beginning
from bot.engine.ruleset import Ruleset
from bot.engine.sheets import Gauge
from bot.engine.state import MAX_AMOUNT, AnyCampaign, AnyCharacter, Condition
from bot.engine.text.cards import Card, Line
from bot.engine.text.formatting import changes, every
from bot.engine.text.parsing import within
from bot.engine.turn import AnyTurn
from bot.play.characters import choose
from bot.play.characters.gauges import STABLE

BEFORE_THE_REST = "These are from before the rest, which is played again with the same dice."
Values = Mapping[str, Gauge]  # as typed, by label
_TRIAL_DICE = FairDice(min)


def as_of(campaign: AnyCampaign) -> int:
    """Return the game time that HP from a fight elsewhere would be from."""
    return campaign.rest.began if campaign.rest and campaign.rest.approved else campaign.clock


def _beginning(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter) -> Beginning[Any] | None:
    if character.away or character.id not in turn.campaign.resting:
        return None
    return ruleset.rests.beginning(turn.campaign, character)


def means_before(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter) -> bool:
    """Return whether their numbers are taken, unasked, to be from before the open rest."""
    began = _beginning(ruleset, turn, character)
    return began is not None and began.untouched


def sheet_meant(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter) -> Any:
    """Return the sheet to show for an update. Early in a rest, that is the one from before it."""
    began = _beginning(ruleset, turn, character)
    return began.sheet if began and began.untouched else character.sheet


def require_updatable(turn: AnyTurn, character: AnyCharacter) -> None:
    choose.require_alive(choose.authorised(turn, character))


def gauges_of(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter) -> dict[str, Gauge]:
    if not (found := turn.sheets.gauges(turn.campaign, sheet_meant(ruleset, turn, character))):
        raise Refusal("These rules have nothing to update that way. Use /damage and /heal.")
    return found


def is_hidden(turn: AnyTurn, character: AnyCharacter, gauge: Gauge) -> bool:
    """Return whether the rules keep this value from the actor."""
    audience = turn.sheets.audience(turn.campaign)
    return gauge.secret and audience is not None and not turn.actor.may_know(character, audience)


def _with_values(
    turn: AnyTurn, character: AnyCharacter, sheet: Any, values: Values, dice: Dice = _TRIAL_DICE
) -> Any:
    """Return the sheet with these values, which are set in the order of its gauges.

    A reader of another bot's messages may add a field of /adjust, such as what Aid adds to max
    HP. That is set first.
    """
    gauges = turn.sheets.gauges(turn.campaign, sheet)
    fields = [label for label in values if label in turn.sheets.adjustable and label not in gauges]
    for field in fields:
        so_far = replace(character, sheet=sheet)
        sheet = turn.sheets.adjust(turn.campaign, so_far, field, str(values[field].now), dice)
    values = {label: value for label, value in values.items() if label not in fields}
    now = turn.sheets.gauges(turn.campaign, sheet)
    for label, value in values.items():
        if label not in now:
            raise Refusal(f"The sheet has no {label} any more. Take it out.")
        if is_hidden(turn, character, now[label]):
            raise Refusal(f"{label} are hidden here, so only a GM can set them. Ask yours.")
        if value.full not in (None, now[label].full):
            raise Refusal(f"{label} is not out of {value.full}. /character edit changes a maximum.")
        within(label, value.now, 0, now[label].full or MAX_AMOUNT)
    for label in filter(values.__contains__, now):
        sheet = turn.sheets.with_gauge(turn.campaign, sheet, label, values[label].now, dice)
    return sheet


def tried(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter, values: Values) -> Any:
    """Return the sheet meant as these values would leave it, or refuse them. Nothing is rolled."""
    return _with_values(turn, character, sheet_meant(ruleset, turn, character), values)


class _Update(Struct, frozen=True):
    """Typed values, and the sheet that they go on: from `before` the rest, or as it is."""

    character: AnyCharacter
    values: Values
    sheet: Any
    before: bool = False


def _is_down(turn: AnyTurn, sheet: Any) -> bool:
    return turn.sheets.condition(turn.campaign, sheet) in (Condition.DYING, Condition.DEAD)


def _from_before(turn: AnyTurn, character: AnyCharacter, sheet: Any, values: Values) -> _Update:
    """Return the update as one from before the rest, or refuse if it cannot have been so."""
    if _is_down(turn, _with_values(turn, character, sheet, values)):
        # Nobody begins a rest dying, so 0 HP with no more said means stable.
        values = {STABLE: Gauge(1), **values}
        after = _with_values(turn, character, sheet, values)
        held = turn.sheets.gauges(turn.campaign, after)
        if _is_down(turn, after) or any(held.get(k, v).now != v.now for k, v in values.items()):
            raise Refusal("Nobody begins a rest dying.")
    return _Update(character, values, sheet, before=True)


def _readings(
    ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter, values: Values
) -> list[_Update]:
    """Return what the values could mean: one thing, or else before the rest and then now."""
    now, began = _Update(character, values, character.sheet), _beginning(ruleset, turn, character)
    if began is None:
        return [now]
    try:
        before = _from_before(turn, character, began.sheet, values)
        if began.untouched and before.values == values:
            return [before]
        was = _with_values(turn, character, began.sheet, before.values)
        outcome = ruleset.rests.outcome(turn.campaign, character, was)
    except Refusal:
        return [now]
    return [now] if outcome == _with_values(turn, character, now.sheet, values) else [before, now]


def _ask_when(turn: AnyTurn, unclear: Sequence[_Update], typed: Mapping[int, Values]) -> int:
    """Return 0 if these are from before the rest, and 1 if they are from now."""
    names = every([update.character.name for update in unclear])
    if all(update.values != typed[update.character.id] for update in unclear):
        lines = ["Someone who is stable can rest. Someone who is dying gets no more from it."]
        title = f"{'Were' if len(unclear) > 1 else 'Was'} {names} stable before the rest?"
        return pick(turn.move, title, lines, ["Stable before the rest", "On 0 HP now"])
    lines = [
        f"Things have happened to {names} in this rest.",
        "Before the rest: their part is played again from there, with the same dice. 0 is stable.",
        "Now: the sheet says what you gave, in place of what the rest has done.",
    ]
    return pick(turn.move, "When are those numbers from?", lines, ["Before the rest", "Now"])


def _working(small_print: Mapping[str, str], labels: Sequence[str]) -> list[str]:
    return [f"{label} {small_print[label]}" for label in labels if label in small_print]


def _left_unsaid(turn: AnyTurn, character: AnyCharacter, began: Any) -> list[str]:
    """Return the update's changes that a story from how they `began` the rest does not show."""
    sheets, campaign = turn.sheets, turn.campaign
    old, start, new = (
        sheets.values(campaign, sheet) | sheets.particulars(campaign, sheet)
        for sheet in (character.sheet, began, turn.now(character).sheet)
    )
    unshown = [label for label in old | new if start.get(label) == new.get(label)]
    changed = changes(*({k: side[k] for k in unshown if k in side} for side in (old, new)))
    return [" · ".join(changed)] if changed else []


def _save_one(ruleset: Ruleset, turn: AnyTurn, update: _Update, sheet: Any) -> list[Line]:
    """Put the sheet in place, and return the card's lines about it."""
    character = turn.now(update.character)
    if update.before:
        ruleset.rests.play_again(turn, character, sheet)
        began = turn.rest.members[character.id].before
        return [*turn.story(character, before=began), *_left_unsaid(turn, character, began)]
    was, now = (turn.sheets.small_print(turn.campaign, s) for s in (character.sheet, sheet))
    labels = [label for label in now if now[label] != was.get(label)]
    turn.set_sheet(character, sheet)
    turn.log(f"{character.name} is brought up to date", _working(now, labels), character)
    now = turn.sheets.small_print(turn.campaign, turn.now(character).sheet)  # after house rules
    return [turn.line(character), *turn.take_remarks(), *_working(now, labels)]


def save(
    ruleset: Ruleset, turn: AnyTurn, typed: Mapping[int, Values], confirms: bool, of_hp: bool = True
) -> Card:
    """Set the typed values, by their characters' ids. If `of_hp`, note that HP is up to date.

    With `confirms`, that note is worth saving even if no number has changed.
    """
    named = [c for c in turn.campaign.characters.values() if c.id in typed]
    readings = [_readings(ruleset, turn, c, typed[c.id]) for c in named]
    unclear = [each[0] for each in readings if len(each) > 1]
    when = _ask_when(turn, unclear, typed) if unclear else 0
    lines: list[Line] = []
    early = False
    for update in (each[when] if len(each) > 1 else each[0] for each in readings):
        character = update.character
        dice = turn.dice(character)
        sheet = _with_values(turn, character, update.sheet, update.values, dice)
        unmarked = of_hp and turn.sheets.has_hp and not character.hp_updated
        if unmarked:
            turn.put(replace(turn.now(character), hp_updated=True))
        if sheet != update.sheet:
            lines += _save_one(ruleset, turn, update, sheet)
            early |= update.before
        elif unmarked and confirms:
            turn.log(f"{character.name}'s HP is confirmed", [], character)
            lines.append(turn.line(character, "no change"))
    if not lines:
        raise Refusal("Those are the numbers that I have already, so nothing changed.")
    return Card("📝 Updated", lines, footer=BEFORE_THE_REST if early else "")
