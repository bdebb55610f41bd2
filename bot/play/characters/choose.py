"""Which character or healer a command means, and whether its sender may act for them."""

from collections.abc import Callable, Sequence
from typing import NoReturn

from msgspec.structs import replace

from bot.engine.actions import Action, Away, Cancel, Many, TreatAll, Use, Who
from bot.engine.cards import Button
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import NamedRefusal, Refusal
from bot.engine.sheets import Deed, SheetT
from bot.engine.state import Campaign, Character
from bot.engine.turn import Turn
from bot.play.names import Named, find, find_all, means_party
from bot.play.names import active as active

# Makes the action for a question's button: the same action, with the chosen character's id in it.
ActionFor = Callable[[int], Action]
Describe = Callable[[Character], str]  # gives what follows a character's name on their button


def ask_who(
    question: str, among: Sequence[Character], again: ActionFor, describe: Describe | None = None
) -> NoReturn:
    """Stop to ask the actor to pick a character, or refuse if there is nobody to pick."""
    if not among:
        raise Refusal("Nobody is in play yet. Add someone with /character create.")
    buttons = [
        Button(f"{c.name} · {describe(c)}" if describe else c.name, again(c.id)) for c in among
    ]
    raise Ask(question, [], buttons)


def any_character(turn: Turn[SheetT], who: Who, again: ActionFor) -> Character[SheetT]:
    """Return the named character, whoever plays them, or else the active one, or else ask."""
    if who is not None:
        return find(turn.campaign, who, turn.actor)
    if character := active(turn.campaign, turn.actor):
        return character
    ask_who("Which character?", turn.campaign.present, again)


def require_control(turn: Turn, character: Character[SheetT]) -> Character[SheetT]:
    """Return the character, or refuse if the actor may not act for them."""
    if not turn.may_act_for(character):
        keeper = "a GM" if character.owner is None else "their player or a GM"
        raise NamedRefusal(f"{character.name} is not your character. Ask {keeper} to do this.")
    return character


def own_character(turn: Turn[SheetT], who: Who, again: ActionFor) -> Character[SheetT]:
    """Return `any_character`, or refuse unless the actor may act for that character.

    An active character who is benched is used only once the actor has confirmed that.
    """
    if who is None and not turn.actor.gm and active(turn.campaign, turn.actor) is None:
        raise Refusal("You have no character here yet. Make one with /character create.")
    character = require_control(turn, any_character(turn, who, again))
    # Away and Use have their own messages for a benched character.
    if who is None and character.away and not isinstance(turn.move.action, Away | Use):
        raise Ask(
            f"{character.name} is away",
            ["Do you mean them? /character away brings them back."],
            [Button(character.name, again(character.id)), Button("Cancel", Cancel())],
        )
    return character


def named_characters(turn: Turn[SheetT], who: Named) -> list[Character[SheetT]]:
    """Return the listed characters, whoever plays them. `party` also sets `turn.for_party`."""
    turn.for_party |= means_party(turn.campaign, who)
    return find_all(turn.campaign, who, turn.actor)


def own_characters(turn: Turn[SheetT], who: Many, again: ActionFor) -> list[Character[SheetT]]:
    """Return the listed characters, or else the active one. Refuse any not the actor's to play."""
    if who is None:
        return [own_character(turn, None, again)]
    return [require_control(turn, character) for character in named_characters(turn, who)]


def own_living(turn: Turn[SheetT]) -> list[Character[SheetT]]:
    """Return everyone alive and in play whom the actor may act for, or refuse if there is none."""
    if theirs := [c for c in turn.campaign.living if turn.may_act_for(c)]:
        return theirs
    raise Refusal(
        "You have nobody alive and in play here. Use /character create, or /character away."
    )


def pressers_character(
    turn: Turn, able: Sequence[Character[SheetT]], again: ActionFor, question: str = "For whom?"
) -> Character[SheetT] | None:
    """Return the one of `able` whom the actor may act for, or None if there is none.

    Ask if there are several, or if the only one is another player's.
    """
    theirs = [c for c in able if turn.may_act_for(c)]
    if not theirs:
        return None
    if len(theirs) == 1 and theirs[0].owner in (turn.actor.user, None):
        return theirs[0]
    ask_who(question, theirs, again)


def require_alive(character: Character) -> None:
    if character.sheet.dead:
        raise NamedRefusal(f"{character.name} is dead. A GM can change that with /undo or /adjust.")


WHO_HEALS = "Who is the healer?"


def is_outside_rest(campaign: Campaign, character: Character) -> bool:
    """Return whether the character is outside the open rest, and so can help nobody in it."""
    rest = campaign.rest
    if rest is None or character.id in rest.members:
        return False
    return character.id in rest.left_out or campaign.is_absent(character)


def _why_cannot_heal(turn: Turn, healer: Character, in_rest: bool, deed: Deed) -> str | None:
    """Return the reason for which `require_fit` would refuse this healer, or None."""
    if healer.away:
        return f"{healer.name} is away. Bring them back with /character away first."
    if not turn.sheets.can(healer.sheet, deed):
        state = turn.condition(healer)
        if turn.sheets.can(healer.sheet, "act"):
            return f"{healer.name} is {state}, and too weak for that. Someone else must do it."
        return f"{healer.name} is {state} and cannot heal. Someone conscious must do it."
    if in_rest and is_outside_rest(turn.campaign, healer):
        return f"{healer.name} is left out of this rest. Someone who is in it must do that."
    return None


def _possible_healers(turn: Turn[SheetT], in_rest: bool, deed: Deed) -> list[Character[SheetT]]:
    """Return the actor's characters who could heal. A companion heals only when named."""
    theirs = (c for c in turn.campaign.present if turn.may_act_for(c) and not c.is_companion)
    return [c for c in theirs if not _why_cannot_heal(turn, c, in_rest, deed)]


def require_fit(
    turn: Turn, healer: Character[SheetT], in_rest: bool = False, deed: Deed = "give aid"
) -> Character[SheetT]:
    """Return the healer, or refuse if they are away, unable, or (with `in_rest`) left out."""
    if reason := _why_cannot_heal(turn, healer, in_rest, deed):
        raise Refusal(reason)
    return healer


def choose_healer(
    turn: Turn[SheetT],
    who: Who,
    again: ActionFor,
    describe: Describe | None = None,
    in_rest: bool = False,
    deed: Deed = "give aid",
) -> Character[SheetT]:
    """Return the named or active character as healer. Refuse one unfit, or not the actor's.

    If nobody is named, and only the actor's other characters could heal, ask which.
    """
    if who is None:
        able = _possible_healers(turn, in_rest, deed)
        own = active(turn.campaign, turn.actor)
        if able and own not in able:
            ask_who(WHO_HEALS, able, again, describe)
        if own:
            return require_fit(turn, own, in_rest, deed)
    return require_fit(turn, own_character(turn, who, again), in_rest, deed)


def magic_healer(turn: Turn[SheetT], who: Who, again: ActionFor) -> Character[SheetT] | None:
    """Return who gives a potion or spell, or None for a GM who names nobody.

    It asks or refuses as `choose_healer` does.
    """
    return None if turn.actor.gm and who is None else choose_healer(turn, who, again, deed="act")


def healer_on_card(
    turn: Turn[SheetT], who: Who, again: ActionFor, describe: Describe
) -> Character[SheetT]:
    """Return the healer for a rest card's button: the one named, or the actor's only, or ask.

    Refuse unless the healer is the actor's to act for, fit to give aid, and in the rest.
    """
    if who is not None:
        return require_fit(turn, require_control(turn, find(turn.campaign, who)), in_rest=True)
    able = _possible_healers(turn, in_rest=True, deed="give aid")
    if not able:
        raise Refusal(
            "You have nobody conscious in this rest to do that. Another player or a GM can."
        )
    if len(able) == 1 and able[0].owner in (turn.actor.user, None):
        return able[0]
    ask_who(WHO_HEALS, able, again, describe)


def confirm_worse_healer(
    turn: Turn, healer: Character, best: Character, title: str, lines: Sequence[str]
) -> None:
    """Ask for confirmation of Treat everyone by `healer`, and offer `best` in their place."""
    instead = []
    if turn.may_act_for(best):
        instead.append(Button(f"Let {best.name} do it", TreatAll(best.id), "primary"))
    move = replace(turn.move, action=TreatAll(healer.id))
    confirm(move, title, lines, "Go ahead", *instead)
