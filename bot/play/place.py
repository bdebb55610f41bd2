"""Where a group is: in the wild, or in a haven."""

from bot.engine.actions import GoTo
from bot.engine.cards import Button, Card
from bot.engine.parsing import folded, read_choice
from bot.engine.refusal import AlreadySo, Refusal
from bot.engine.ruleset import Game
from bot.engine.state import Campaign
from bot.engine.turn import Turn

PLACES = {"wild": "in the wild", "haven": "in a haven"}
_SYNONYMS = {"wilds": "wild", "wilderness": "wild", "safe haven": "haven"}
_HEADLINES = {"wild": "The party sets out into the wild", "haven": "The party reaches a haven"}
_ICONS = {"wild": "🌲", "haven": "🏠"}


def format_place(campaign: Campaign) -> str:
    return f"{_ICONS[campaign.place]} {PLACES[campaign.place].capitalize()}"


def place_lines(game: Game) -> list[str]:
    """Return a line for the party's place and for each supply, if any rule depends on the place."""
    return [format_place(game.campaign), *game.supply_lines()] if game.place_matters() else []


def travel_button(haven: bool) -> Button:
    """Return the button that leaves a haven if the party is in one, or else reaches one."""
    if haven:
        return Button("Into the wild", GoTo("wild"), about="the party leaves its haven")
    return Button("Reach a haven", GoTo("haven"), about="the party is no longer in the wild")


def read_place(text: str) -> str:
    """Return "wild" or "haven" for a typed place, or refuse."""
    typed = folded(text).removeprefix("in ").removeprefix("the ").removeprefix("a ")
    return _SYNONYMS.get(typed) or read_choice("a place", typed, PLACES)


def move_party(turn: Turn, typed: str) -> list[str]:
    """Move the party and log it, for a GM only. Return a line on that, or [] if already there."""
    turn.require_gm("say where the party is")
    if GoTo not in turn.ruleset.commands:
        raise Refusal(f"{turn.ruleset.title} has no havens, so it does not ask where the party is.")
    if (where := read_place(typed)) == turn.campaign.place:
        return []
    turn.change_campaign(haven=where == "haven")
    turn.log(_HEADLINES[where])
    return [f"{_ICONS[where]} {_HEADLINES[where]}"]


def _adapt_requested_rest(turn: Turn) -> list[str]:
    """Fit a requested night's rest to the party's new place. Log and return any line on that."""
    rest, elsewhere = turn.campaign.rest, turn.game.rests_elsewhere()
    if rest is None or rest.approved:
        return []
    if (night := turn.game.night_in_place_of(rest.kind)) == rest.kind:
        return []
    kinds = {id: kind for id, kind in rest.kinds.items() if kind not in (night, *elsewhere)}
    turn.change_rest(kind=night, kinds=kinds, hours=None)
    turn.log(line := f"The party's rest is now: {turn.game.rest.name()}")
    return [f"{line}."]


def go_to(turn: Turn, action: GoTo) -> Card:
    """Move the party for a GM, and fit any requested rest to the place. Refuse if already there."""
    if not (gone := move_party(turn, action.where)):
        raise AlreadySo(f"The party is {PLACES[turn.campaign.place]} already.")
    news = [*_adapt_requested_rest(turn), *turn.game.supply_lines()]
    if turn.campaign.in_rest:
        news.append("The rest that is under way goes on as it began.")
    if not turn.game.place_matters():
        news.append("No rule at this table depends on that. /houserules has some that do.")
    return Card(gone[0], news)
