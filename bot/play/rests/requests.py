"""A rest before it begins: asked for, and then approved or called off."""

from collections.abc import Sequence
from typing import NoReturn

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.cards import Button, Card
from bot.engine.outcome import PlacedCard, Placement, on_rest_card
from bot.engine.parsing import read_display_name
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_AMOUNT, Rest
from bot.engine.turn import Turn
from bot.play import place
from bot.play.characters import choose
from bot.play.names import find_all


def _resolve_who(turn: Turn, who: actions.Many) -> tuple[int, ...] | None:
    """Return the ids in `who`, or None for all. Refuse any not the actor's, alive and in play."""
    if who is None:
        return None
    named = find_all(turn.campaign, who, turn.actor)
    for character in named:
        if not turn.may_act_for(character):
            raise Refusal(
                f"{character.name} is not your character. Leave out who to ask for a rest for all."
            )
        choose.require_alive(character)
        if character.away:
            raise Refusal(f"{character.name} is away. Bring them back with /character away first.")
    return tuple(character.id for character in named)


def _open_request(turn: Turn, rest: Rest) -> PlacedCard:
    """Open and log this requested rest, and forget any interrupted or finished one."""
    turn.change_campaign(rest=rest, interrupted=None, finished=None)
    turn.log(f"{turn.game.rest.name()} requested")
    return PlacedCard(Placement.NEW_REST_CARD)


def _ask_kind(turn: Turn, meant: actions.AskRest) -> NoReturn:
    """Ask which of the rests allowed here is meant, or ask a GM whether the party has moved."""
    kinds, elsewhere = turn.game.kinds_of_rest(), turn.game.rests_elsewhere()
    for_gms = () if turn.actor.gm else turn.game.rests_for_gms()
    buttons = [
        Button(kinds[key], actions.AskRest(key, who=meant.who), "primary")
        for key in kinds
        if key not in (*for_gms, *elsewhere)
    ]
    reasons = {key: f"Only a GM can give “{kinds[key]}” at this table." for key in for_gms}
    for key, where in elsewhere.items():
        reasons[key] = f"“{kinds[key]}” can be had only {place.PLACES[where]}."
    lines = [reason for key, reason in reasons.items() if meant.kind in (key, None)]
    if turn.actor.gm and meant.kind and meant.kind in elsewhere:
        where = elsewhere[meant.kind]
        yes = Button(f"Yes: {kinds[meant.kind]}", replace(meant, where=where), "good")
        gone = "reached a haven" if where == "haven" else "left its haven"
        raise Ask(f"Has the party {gone}?", lines, [yes], buttons)
    raise Ask("Which kind of rest?", lines, buttons)


def ask(turn: Turn, action: actions.AskRest) -> PlacedCard:
    """Request a rest, asking which kind if need be, or show the card of the one that is open.

    With `where`, a GM moves the party first. Refuses a player with nobody alive and in play.
    """
    campaign, kinds = turn.campaign, turn.game.kinds_of_rest()
    if not (turn.actor.gm and campaign.rest):  # a GM can always reach an open rest, to end it
        choose.own_living(turn)
    kind = action.kind and read_display_name("a kind of rest", action.kind, kinds)
    if campaign.rest and (kind or action.hours or action.who):
        step = "It must finish" if campaign.rest.approved else "A GM must press Approve or Deny"
        lines = [f"Here is its card. {step} before another can be asked for."]
        notice = Card("A rest is already open", lines, private=True)
        return PlacedCard(Placement.NEW_REST_CARD, notice)
    if campaign.rest:
        return PlacedCard(Placement.NEW_REST_CARD)
    only = _resolve_who(turn, action.who)
    kind = turn.game.kind_for(kind, action.hours)
    if action.where is not None:
        place.move_party(turn, action.where)
    barred = () if turn.actor.gm else turn.game.rests_for_gms()
    if kind is None or kind in barred or kind in turn.game.rests_elsewhere():
        _ask_kind(turn, actions.AskRest(kind, action.hours, only))
    rest: Rest = Rest(turn.serial, kind, campaign.clock, action.hours, turn.actor.user, only=only)
    return _open_request(turn, rest)


def resume(turn: Turn, action: actions.Resume) -> PlacedCard:
    """Let a GM request the interrupted rest again, or the kind that it earned `instead`."""
    turn.require_gm("resume a rest")
    rest = turn.campaign.interrupted
    if rest is None or rest.id != action.rest:
        raise Refusal(
            "Another rest has been asked for since that one. /rest shows any that is open."
        )
    choose.own_living(turn)
    again = replace(rest, id=turn.serial, began=turn.campaign.clock, asker=turn.actor.user)
    if action.instead is not None:
        as_interrupted = turn.ruleset.bind(replace(turn.campaign, rest=rest))
        if action.instead != as_interrupted.rest.earned_if_interrupted():
            raise Refusal("The rules have changed since that was offered. Use /rest.")
        again = replace(again, kind=action.instead, hours=None, interruptions=0, kinds={})
    return _open_request(turn, again)


def _require_requested(turn: Turn) -> None:
    """Refuse if the open rest has already been approved."""
    if turn.rest.approved:
        raise Refusal("That rest has already been approved. Carry on from its card, or /rest.")


def leave_out(turn: Turn, action: actions.LeaveOut) -> PlacedCard:
    """Let a GM set who is left out of the requested rest. Refuse to leave out one who must rest."""
    turn.require_gm("leave characters out")
    _require_requested(turn)
    chosen = [c for c in turn.campaign.in_camp if str(c.id) in (turn.move.answers or ())]
    for character in chosen:
        if turn.game.rest.must_rest(character.sheet):
            raise Refusal(
                f"{character.name} is {turn.condition(character)} and cannot be left out. "
                "Heal them first, or bench them with /character away."
            )
    turn.change_rest(left_out=tuple(c.id for c in chosen))
    headline = "Left out of the rest" if chosen else "Nobody is left out of the rest"
    turn.log(headline, [c.name for c in chosen], *chosen)
    return on_rest_card()


def approve(turn: Turn, action: actions.Approve) -> PlacedCard:
    """Let a GM begin the requested rest. Refuse if nobody would rest."""
    turn.require_gm("approve a rest")
    _require_requested(turn)
    sleepers = turn.game.rest.sleepers
    if not sleepers:
        raise Refusal("Nobody would rest. Put someone back in, or press Deny.")
    name = turn.game.rest.name()
    turn.log(f"{name} approved in full" if action.in_full else f"{name} approved")
    others = [c for c in turn.campaign.characters.values() if c not in sleepers]
    outside = {c.id: c.sheet for c in others if not c.sheet.dead or turn.game.has_supplies()}
    on_card = {c.id for c in turn.campaign.in_camp}
    clock, haven = turn.campaign.clock, turn.campaign.haven
    turn.change_rest(approved=True, began=clock, outside=outside, haven=haven)
    turn.game.rest.begin(turn, action.in_full)
    # An absent character is on the card only if the hours of the rest affected them.
    on_card.update(note.about[0] for note in turn.new_story_parts)
    turn.change_rest(outside={id: sheet for id, sheet in outside.items() if id in on_card})
    return on_rest_card()


def _call_off(
    turn: Turn, how: str, meaning: str, notes: Sequence[str] = (), buttons: Sequence[Button] = ()
) -> PlacedCard:
    """End and log an unapproved rest, or refuse, and return its last card.

    `how` is "denied" or the like, and `meaning` is a sentence that explains that word.
    """
    _require_requested(turn)
    headline = f"{turn.game.rest.name()} {how}"
    turn.log(headline)
    turn.change_campaign(rest=None)
    lines = [meaning, "It does not count, and no time passes.", *notes]
    turn.rest_ending = Card(headline, lines, controls=[buttons] if buttons else (), tone="warning")
    return on_rest_card(turn.rest_ending)


def deny(turn: Turn, action: actions.Deny) -> PlacedCard:
    turn.require_gm("deny a rest")
    return _call_off(turn, "denied", "A GM says no, for now. /rest asks again.")


def withdraw(turn: Turn, action: actions.Withdraw) -> PlacedCard:
    """Call off the requested rest. Only whoever asked for it, or a GM, may."""
    if turn.rest.asker != turn.actor.user and not turn.actor.gm:
        raise Refusal("Only whoever asked for this rest can withdraw it. A GM can deny it.")
    return _call_off(turn, "withdrawn", "The request was taken back. /rest asks again.")


def interrupt(turn: Turn, action: actions.Interrupt) -> PlacedCard:
    """Let a GM call off a rest that is not yet approved, and keep it for the Resume button."""
    turn.require_gm("interrupt a rest")
    rest = turn.rest
    interruptions = min(MAX_AMOUNT, rest.interruptions + 1)
    turn.change_campaign(interrupted=replace(rest, asker=None, interruptions=interruptions))
    notes = turn.game.rest.interruption_notes()
    buttons = [Button("Resume", actions.Resume(rest.id), "primary")]
    if kind := turn.game.rest.earned_if_interrupted():
        name = turn.game.kinds_of_rest()[kind]
        notes.append(f"If they had rested long enough, they have earned this instead: {name}.")
        buttons.append(Button(f"{name} instead", actions.Resume(rest.id, kind)))
    meaning = "Something breaks in. Once that is dealt with, a GM can press Resume."
    return _call_off(turn, "interrupted", meaning, notes, buttons)
