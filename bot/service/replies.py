"""What goes back from the service."""

from collections.abc import Container

from msgspec import Struct

from bot.engine.outcome import Placement
from bot.engine.text.cards import Card, Form, Mention
from bot.play.rests import rest_card
from bot.service.caller import Stamp, stamp_of
from bot.store.campaigns import Record


class RestUpdate(Struct, frozen=True):
    """The rest card as it should now read, and how the reply relates to it."""

    card: Card
    at: tuple[int, int] | None  # the channel and message where it was last posted
    place: Placement = Placement.MESSAGE
    ping: tuple[Mention, ...] = ()
    pressed: bool = False  # the request began with one of its buttons
    gms: tuple[Mention, ...] = ()
    awaited: tuple[int, ...] = ()  # the characters that it waits for, if the rules have said


class Ping(Struct, frozen=True):
    who: tuple[Mention, ...]
    text: str
    at: tuple[int, int] | None  # the rest card


class Notice(Struct, frozen=True):
    """A public card for a channel other than the caller's. It has no buttons."""

    channel: int
    card: Card


class Setup(Struct, frozen=True):
    """A channel and its GMs. The card is to name whatever Discord forbids the bot there."""

    channel: int
    gms: tuple[Mention, ...]


class Reply(Struct, frozen=True):
    """Everything that one request shows and changes.

    With `form`, `ticket` submits it. With `ticket` alone, a button under the card opens it.
    With nothing to show, it takes away the prompt that was pressed.
    """

    card: Card | None = None
    stamp: Stamp = Stamp()
    rest: RestUpdate | None = None
    form: Form | None = None
    ticket: str | None = None
    refused: bool = False
    disarm: bool = False  # the pressed message is of a rest that is over
    notices: tuple[Notice, ...] = ()
    changed: tuple[Record, ...] = ()  # campaigns whose rest card and board are now behind
    setup: Setup | None = None
    needs_member: bool = False  # it fell short for want of a look at another channel
    board: Record | None = None  # to post a new party board for
    ping: Ping | None = None
    # Commands that users' text on the cards may spell. None: any might be, so none is clickable.
    typed: Container[str] | None = None


def following(record: Record) -> Reply | None:
    """Return the open rest's card, if any, after a change that was made from elsewhere."""
    if card := rest_card.current(record.ruleset, record.state):
        return Reply(None, stamp_of(record), RestUpdate(card, record.card, gms=record.gms))
    return None


def refusal(text: str) -> Reply:
    return Reply(Card("", text.splitlines(), tone="warning", private=True), refused=True)
