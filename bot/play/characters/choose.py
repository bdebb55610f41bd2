"""Which character a command means, and whether its sender may act for them."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from bot.engine.actions import Action, Away, Cancel, Many, Use, Who
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.sheets import SheetT
from bot.engine.state import AnyCharacter, Character
from bot.engine.text.cards import Button
from bot.engine.turn import AnyTurn, Turn
from bot.play.names import active as active
from bot.play.names import find, find_all

# The same action again, with the chosen character's id in it.
Again = Callable[[int], Action]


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
    """Return the named character, or the active one, or else ask."""
    if who is not None:
        return find(turn.campaign, who, turn.actor)
    if character := active(turn.campaign, turn.actor):
        return character
    ask_who("Which character?", turn.campaign.present, again)


def authorised(turn: AnyTurn, character: Character[SheetT]) -> Character[SheetT]:
    if not turn.may_act_for(character):
        keeper = "a GM" if character.owner is None else "their player or a GM"
        raise Refusal(f"{character.name} is not your character. Ask {keeper} to do this.")
    return character


def mine(turn: Turn[SheetT, Any], who: Who, again: Again) -> Character[SheetT]:
    """Return the character meant, if the actor may act for them. A benched one is asked about."""
    if who is None and not turn.actor.gm and active(turn.campaign, turn.actor) is None:
        raise Refusal("You have no character here yet. Make one with /character create.")
    character = authorised(turn, anyone(turn, who, again))
    # These two are about the bench itself, and say so.
    if who is None and character.away and not isinstance(turn.move.action, Away | Use):
        raise Ask(
            f"{character.name} is away",
            ["Do you mean them? /character away brings them back."],
            [Button(character.name, again(character.id)), Button("Cancel", Cancel())],
        )
    return character


def all_mine(turn: Turn[SheetT, Any], who: Many, again: Again) -> list[Character[SheetT]]:
    """Return the characters in a list. One that is not the actor's refuses them all."""
    if who is None:
        return [mine(turn, None, again)]
    return [authorised(turn, character) for character in find_all(turn.campaign, who, turn.actor)]


def in_play(turn: Turn[SheetT, Any]) -> list[Character[SheetT]]:
    """Return everyone alive and in play whom the actor may act for."""
    if theirs := [c for c in turn.campaign.living if turn.may_act_for(c)]:
        return theirs
    raise Refusal(
        "You have nobody alive and in play here. Use /character create, or /character away."
    )


def one_of(
    turn: AnyTurn, able: Sequence[Character[SheetT]], again: Again, question: str = "For whom?"
) -> Character[SheetT] | None:
    """Return the presser's one able character, for a shared button. Ask if they have several."""
    theirs = [c for c in able if turn.may_act_for(c)]
    if not theirs:
        return None
    if len(theirs) == 1 and theirs[0].owner in (turn.actor.user, None):
        return theirs[0]
    ask_who(question, theirs, again)


def require_alive(character: AnyCharacter) -> None:
    if character.sheet.dead:
        raise Refusal(f"{character.name} is dead. A GM can change that with /undo or /adjust.")
