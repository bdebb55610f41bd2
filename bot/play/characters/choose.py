"""Which character a command means, and whether its sender may act for them."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from bot.engine.actions import Action, Many, Who
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.sheets import SheetT
from bot.engine.state import Actor, AnyCharacter, Campaign, Character
from bot.engine.text.cards import Button
from bot.engine.turn import AnyTurn, Turn
from bot.play.names import find, find_all

# The same action again, with the chosen character's id in it.
Again = Callable[[int], Action]


def active(campaign: Campaign[SheetT, Any], actor: Actor) -> Character[SheetT] | None:
    """The one picked with /character use, or else the first made that is still in play."""
    picked = campaign.characters.get(campaign.active.get(actor.user, -1))
    if picked and actor.may_act_for(picked) and not picked.sheet.dead:
        return picked
    owned = [c for c in campaign.characters.values() if c.owner == actor.user]
    return min(owned, key=lambda c: (c.sheet.dead, c.away), default=None)


def ask_who(
    question: str,
    among: Sequence[Character[SheetT]],
    again: Again,
    worth: Callable[[Character[SheetT]], str] | None = None,
) -> NoReturn:
    if not among:
        raise Refusal("Nobody is in play yet. Add someone with /character create.")
    buttons = [Button(f"{c.name} · {worth(c)}" if worth else c.name, again(c.id)) for c in among]
    raise Ask(question, [], buttons)


def anyone(turn: Turn[SheetT, Any], who: Who, again: Again) -> Character[SheetT]:
    """The named character, or the active one, or else ask."""
    if who is not None:
        return find(turn.campaign, who)
    if character := active(turn.campaign, turn.actor):
        return character
    ask_who("Which character?", turn.campaign.present, again)


def authorised(turn: AnyTurn, character: Character[SheetT]) -> Character[SheetT]:
    if not turn.may_act_for(character):
        keeper = "a GM" if character.owner is None else "their player or a GM"
        raise Refusal(f"{character.name} is not your character. Ask {keeper} to do this.")
    return character


def mine(turn: Turn[SheetT, Any], who: Who, again: Again) -> Character[SheetT]:
    """Like `anyone`, but the actor must be allowed to act for them."""
    if who is None and not turn.actor.gm and active(turn.campaign, turn.actor) is None:
        raise Refusal("You have no character here yet. Make one with /character create.")
    return authorised(turn, anyone(turn, who, again))


def all_mine(turn: Turn[SheetT, Any], who: Many, again: Again) -> list[Character[SheetT]]:
    """Like `mine`, for a list. One that is not the actor's refuses them all."""
    if who is None:
        return [mine(turn, None, again)]
    return [authorised(turn, character) for character in find_all(turn.campaign, who)]


def in_play(turn: Turn[SheetT, Any]) -> list[Character[SheetT]]:
    """Everyone alive and in play whom the actor may act for."""
    if theirs := [c for c in turn.campaign.living if turn.may_act_for(c)]:
        return theirs
    raise Refusal(
        "You have nobody alive and in play here. Use /character create, or /character away."
    )


def one_of(
    turn: AnyTurn, able: Sequence[Character[SheetT]], again: Again, question: str = "For whom?"
) -> Character[SheetT] | None:
    """For a shared button: the presser's one character who is able, or else ask."""
    theirs = [c for c in able if turn.may_act_for(c)]
    if not theirs:
        return None
    if len(theirs) == 1 and theirs[0].owner in (turn.actor.user, None):
        return theirs[0]
    ask_who(question, theirs, again)


def require_alive(character: AnyCharacter) -> None:
    if character.sheet.dead:
        raise Refusal(f"{character.name} is dead. A GM can change that with /undo or /adjust.")
