"""Who is in play: /character use, /character away and /character delete."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.cards import Button, Card
from bot.engine.formatting import count, join_and, join_some
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_CHARACTERS, MAX_PRESENT, Campaign, Character
from bot.engine.turn import Turn
from bot.play.characters import choose


def free_seats(campaign: Campaign) -> int:
    """Return how many more characters can be in play."""
    return MAX_PRESENT - len(campaign.present)


def no_room_lines(names: Sequence[str]) -> list[str]:
    """Return a line that says these newcomers are benched for lack of room, if there are any."""
    line = (
        f"On the bench, since {MAX_PRESENT} characters are in play, which is the limit: "
        f"{join_and(names)}. /character away brings them in once there is room."
    )
    return [line] if names else []


def require_room(campaign: Campaign) -> None:
    """Refuse if the campaign cannot hold another character, even on the bench."""
    if len(campaign.characters) >= MAX_CHARACTERS:
        raise Refusal(
            f"A campaign holds {MAX_CHARACTERS} characters. Make room with /character delete."
        )


def set_active(turn: Turn, action: actions.Use) -> Card:
    """Make a character the one whom the actor's commands mean. Refuse the dead or benched."""
    owned = [c for c in turn.campaign.living if turn.may_act_for(c)]
    if action.who is None and len(owned) > 1:
        choose.ask_who("Who will you play?", owned, actions.Use)
    character = choose.own_character(turn, action.who, actions.Use)
    if character.sheet.dead:
        raise Refusal(
            f"{character.name} is dead, so your commands cannot use them. "
            "Pick someone else, or use /character create."
        )
    if character.away:
        raise Refusal(f"{character.name} is away. Bring them back with /character away first.")
    turn.change_campaign(active={**turn.campaign.active, turn.actor.user: character.id})
    headline = f"{character.name} is now the active character"
    turn.log(headline, [], character)
    return Card(headline, ["Your commands use them when you name nobody."], private=True)


def _ask_bench_or_return(turn: Turn) -> None:
    """Ask which is meant, if the actor has one character benched and another in play."""
    alive = [c for c in turn.campaign.characters.values() if not c.sheet.dead]
    owned = [c for c in alive if c.owner == turn.actor.user]
    back = [Button(f"Bring back {c.name}", actions.Away(c.id, False)) for c in owned if c.away]
    bench = [Button(f"Bench {c.name}", actions.Away(c.id, True)) for c in owned if not c.away]
    if back and bench:
        raise Ask("Which character?", [], back + bench)


def _state_phrase(characters: Sequence[Character], state: str) -> str:
    """Return a phrase such as "Bran and Mira are away"."""
    verb = "are" if len(characters) > 1 else "is"
    return f"{join_some([c.name for c in characters])} {verb} {state}"


def _confirm_swap(turn: Turn, leaving: Sequence[Character], returning: Sequence[Character]) -> None:
    """Ask what is meant by a list of which some are benched, and some in play."""
    everyone = tuple(c.id for c in (*leaving, *returning))
    lines = [f"{_state_phrase(leaving, 'in play')}.", f"{_state_phrase(returning, 'benched')}."]
    bench = Button("Bench them all", actions.Away(everyone, True))
    bring_back = Button("Bring them all back", actions.Away(everyone, False))
    confirm(turn.move, "Swap them?", lines, "Swap", bench, bring_back)


def _require_may_be_benched(turn: Turn, character: Character) -> None:
    """Refuse to let anyone but a GM bench a character who must see the open rest through."""
    in_rest = turn.campaign.rest and not turn.campaign.is_absent(character)
    if in_rest and turn.game.rest.must_rest(character.sheet) and not turn.actor.gm:
        raise Refusal(
            f"{character.name} is {turn.condition(character)}, and must see this rest through. "
            "Only a GM can bench them now."
        )


def bench_or_return(turn: Turn, action: actions.Away) -> Card:
    """Bench the actor's characters, or bring them back. Refuse if there is no change or room."""
    if action.who is None:
        _ask_bench_or_return(turn)
    named = choose.own_characters(turn, action.who, lambda id: actions.Away(id, True))
    chosen = [c for c in named if c.away != action.away]
    if not chosen:
        state = "benched" if action.away else "in play"
        raise Refusal(f"{_state_phrase(named, state)} already, so nothing changed.")
    leaving, returning = [c for c in chosen if not c.away], [c for c in chosen if c.away]
    if leaving and returning:
        _confirm_swap(turn, leaving, returning)
    for character in leaving:
        _require_may_be_benched(turn, character)
    free = free_seats(turn.campaign) + len(leaving)
    if len(returning) > free:
        room = f"room for only {count(free, 'character')}" if free else "no room"
        raise Refusal(
            f"There is {room}, since {MAX_PRESENT} can be in play, so nothing changed. Someone "
            "must be benched first, or a GM can take some to a thread with /character move."
        )
    for character in chosen:
        headline = _state_phrase([character], "back" if character.away else "away")
        turn.log(headline, [], turn.put_character(replace(character, away=not character.away)))
    turn.title_if_several("Swapped" if leaving and returning else "Away" if leaving else "Back")
    groups = {"away": leaving, "back": returning}
    news = [_state_phrase(who, state) for state, who in groups.items() if who]
    lines = ["Rests pass them by until /character away brings them back."] if leaving else []
    return Card("; ".join(news), [*map(turn.line, chosen), *lines])


def delete(turn: Turn, action: actions.Delete) -> Card:
    """Delete a character of the actor's, after asking for confirmation."""
    character = choose.own_character(turn, action.who, actions.Delete)
    lines = ["To keep them for later, use /character away instead."]
    move = replace(turn.move, action=actions.Delete(character.id))
    confirm(move, f"Delete {character.name}?", lines)
    headline = f"{character.name} is deleted"
    turn.log(headline, [], character)
    turn.remove_character(character)
    return Card(headline, ["/undo brings them back."], tone="bad")
