"""The result of a move, and the message in which its card is shown."""

from enum import Enum

from msgspec import Struct

from bot.engine.cards import Card
from bot.engine.rests import RestView
from bot.engine.state import Campaign, Event


class Placement(Enum):
    MESSAGE = "a message of its own, with any open rest's card brought up to date"
    REST_CARD = "the rest card, which tells the table all that happened"
    SUMMARY = "the rest card, which now says how the rest ended"
    NEW_REST_CARD = "a new copy of the rest card"
    NEW_BOARD = "a new party board, which retires the old one"


class PlacedCard(Struct, frozen=True):
    """A command's result, when it belongs on the rest card or a board and not in a new message."""

    place: Placement
    card: Card | None = None


def on_rest_card(card: Card | None = None) -> PlacedCard:
    """Return a result for the rest card. `card` is the reply if the move was made elsewhere."""
    return PlacedCard(Placement.REST_CARD, card)


class Outcome(Struct, frozen=True):
    """The campaign after a move, the events to log, and a card. No events means no change."""

    campaign: Campaign
    events: tuple[Event, ...]
    card: Card | None
    place: Placement = Placement.MESSAGE
    rest_step: bool = False  # part of playing the rest, and not just done while one was open
    rest_ending: Card | None = None  # the last card of a rest that it ended
    rest_view: RestView | None = None  # of the open rest, if its card is to be shown
