"""Who is in play: /character use, /character away and /character delete."""

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.state import MAX_CHARACTERS, MAX_PRESENT, AnyCampaign
from bot.engine.text.cards import Button, Card
from bot.engine.turn import AnyTurn
from bot.play.characters import choose


def _require_seat(campaign: AnyCampaign) -> None:
    if len(campaign.present) >= MAX_PRESENT:
        raise Refusal(
            f"{MAX_PRESENT} characters are in play, which is the limit. "
            "Bench one with /character away first."
        )


def require_room(campaign: AnyCampaign) -> None:
    if len(campaign.characters) >= MAX_CHARACTERS:
        raise Refusal(
            f"A campaign holds {MAX_CHARACTERS} characters. Make room with /character delete."
        )
    _require_seat(campaign)


def use(turn: AnyTurn, action: actions.Use) -> Card:
    owned = [c for c in turn.campaign.living if turn.may_act_for(c)]
    if action.who is None and len(owned) > 1:
        choose.ask_who("Who will you play?", owned, actions.Use)
    character = choose.mine(turn, action.who, actions.Use)
    if character.sheet.dead:
        raise Refusal(
            f"{character.name} is dead, so your commands cannot use them. "
            "Pick someone else, or use /character create."
        )
    if character.away:
        raise Refusal(f"{character.name} is away. Bring them back with /character away first.")
    turn.change(active={**turn.campaign.active, turn.actor.user: character.id})
    headline = f"{character.name} is now the active character"
    turn.log(headline, [], character)
    return Card(headline, ["Your commands use them when you name nobody."], private=True)


def _ask_which_way(turn: AnyTurn) -> None:
    """With one character benched and another in play, the bare command could mean either."""
    owned = [c for c in turn.campaign.characters.values() if c.owner == turn.actor.user]
    owned = [c for c in owned if not c.sheet.dead]
    if len({c.away for c in owned}) > 1:
        buttons = [
            Button(
                f"Bring back {c.name}" if c.away else f"Bench {c.name}",
                actions.Away(c.id, not c.away),
            )
            for c in sorted(owned, key=lambda c: not c.away)
        ]
        raise Ask("Which character?", [], buttons)


def away(ruleset: Ruleset, turn: AnyTurn, action: actions.Away) -> Card:
    if action.who is None:
        _ask_which_way(turn)
    character = choose.mine(turn, action.who, lambda id: actions.Away(id, True))
    if action.away == character.away:
        state = "benched" if character.away else "in play"
        raise Refusal(f"{character.name} is {state} already, so nothing changed.")
    if character.away:
        _require_seat(turn.campaign)
        headline, lines = f"{character.name} is back", []
    else:
        if turn.campaign.rest and ruleset.rests.must_rest(character.sheet) and not turn.actor.gm:
            raise Refusal(
                f"{character.name} is {turn.condition(character)}, and must see this rest through. "
                "Only a GM can bench them now."
            )
        headline = f"{character.name} is away"
        lines = ["Rests pass them by until /character away brings them back."]
    turn.log(headline, [], turn.put(replace(character, away=not character.away)))
    return Card(headline, [turn.line(character), *lines])


def delete(turn: AnyTurn, action: actions.Delete) -> Card:
    character = choose.mine(turn, action.who, actions.Delete)
    lines = ["To keep them for later, use /character away instead."]
    move = replace(turn.move, action=actions.Delete(character.id))
    confirm(move, f"Delete {character.name}?", lines)
    headline = f"{character.name} is deleted"
    turn.log(headline, [], character)
    turn.campaign = turn.campaign.without({character.id})
    return Card(headline, ["/undo brings them back."], tone="bad")
