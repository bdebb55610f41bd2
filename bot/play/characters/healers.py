"""Who does the healing. In every ruleset it must be someone here and conscious."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from bot.engine.actions import TreatAll, Who
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.sheets import SheetT
from bot.engine.state import AnyCampaign, AnyCharacter, Character
from bot.engine.text.cards import Button
from bot.engine.turn import AnyTurn, Turn
from bot.play.characters import choose
from bot.play.characters.choose import Again
from bot.play.names import find

QUESTION = "Who is the healer?"


def is_elsewhere(campaign: AnyCampaign, character: AnyCharacter) -> bool:
    """Return whether they are left out of the open rest, and so can help nobody in it."""
    rest = campaign.rest
    if rest is None or character.id in rest.members:
        return False
    return character.id in rest.left_out or campaign.is_passed_by(character)


def _unfit(turn: AnyTurn, healer: AnyCharacter, in_rest: bool) -> str | None:
    if healer.away:
        return f"{healer.name} is away. Bring them back with /character away first."
    if not (state := turn.condition(healer)).conscious:
        return f"{healer.name} is {state} and cannot heal. Someone conscious must do it."
    if in_rest and is_elsewhere(turn.campaign, healer):
        return f"{healer.name} is left out of this rest. Someone who is in it must do that."
    return None


def _offered(turn: Turn[SheetT, Any], in_rest: bool) -> list[Character[SheetT]]:
    """Return the actor's characters who could heal. A companion heals only when named."""
    theirs = (c for c in turn.campaign.present if turn.may_act_for(c) and not c.is_companion)
    return [c for c in theirs if not _unfit(turn, c, in_rest)]


def require_fit(
    turn: AnyTurn, healer: Character[SheetT], in_rest: bool = False
) -> Character[SheetT]:
    if reason := _unfit(turn, healer, in_rest):
        raise Refusal(reason)
    return healer


def choose_healer(
    turn: Turn[SheetT, Any],
    who: Who,
    again: Again,
    worth: Callable[[Character[SheetT]], str] | None = None,
    in_rest: bool = False,
) -> Character[SheetT]:
    """Return the healer named, or the active character if they can heal, or else ask."""
    if who is None:
        able = _offered(turn, in_rest)
        active = choose.active(turn.campaign, turn.actor)
        if able and active not in able:
            choose.ask_who(QUESTION, able, again, worth)
        if active:
            return require_fit(turn, active, in_rest)
    return require_fit(turn, choose.mine(turn, who, again), in_rest)


def magic_healer(turn: Turn[SheetT, Any], who: Who, again: Again) -> Character[SheetT] | None:
    """Return who gives a potion or spell. A GM's needs nobody."""
    return None if turn.actor.gm and who is None else choose_healer(turn, who, again)


def healer_on_card(
    turn: Turn[SheetT, Any], who: Who, again: Again, worth: Callable[[Character[SheetT]], str]
) -> Character[SheetT]:
    """Return the healer for a rest card's button, where being active counts for nothing."""
    if who is not None:
        return require_fit(turn, choose.authorised(turn, find(turn.campaign, who)), in_rest=True)
    able = _offered(turn, in_rest=True)
    if not able:
        raise Refusal(
            "You have nobody conscious in this rest to do that. Another player or a GM can."
        )
    if len(able) == 1 and able[0].owner in (turn.actor.user, None):
        return able[0]
    choose.ask_who(QUESTION, able, again, worth)


def confirm_worse_of_all(
    turn: AnyTurn, healer: AnyCharacter, best: AnyCharacter, title: str, lines: Sequence[str]
) -> None:
    """Ask before Treat everyone by someone who is clearly not the best for it."""
    instead = []
    if turn.may_act_for(best):
        instead.append(Button(f"Let {best.name} do it", TreatAll(best.id), "primary"))
    move = replace(turn.move, action=TreatAll(healer.id))
    confirm(move, title, lines, "Go ahead", *instead)
