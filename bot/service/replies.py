"""What goes back from the service."""

from msgspec import Struct

from bot.engine.outcome import Place
from bot.engine.text.cards import Card, Form, Mention
from bot.service.caller import Stamp
from bot.store.campaigns import Record


class RestUpdate(Struct, frozen=True):
    card: Card
    at: tuple[int, int] | None  # the channel and message where it was last posted
    place: Place = Place.MESSAGE
    ping: tuple[Mention, ...] = ()
    pressed: bool = False  # the request began with one of its buttons


class Notice(Struct, frozen=True):
    """A public card for a channel other than the caller's. It has no buttons."""

    channel: int
    card: Card


class Setup(Struct, frozen=True):
    """A channel and its GMs. The card is to name whatever Discord forbids the bot there."""

    channel: int
    gms: tuple[Mention, ...]


class Reply(Struct, frozen=True):
    """With `form`, `ticket` submits it. With `ticket` alone, a button under the card opens it."""

    card: Card | None = None
    stamp: Stamp = Stamp()
    rest: RestUpdate | None = None
    form: Form | None = None
    ticket: str | None = None
    file: tuple[str, bytes] | None = None
    refused: bool = False
    disarm: bool = False  # the pressed message is of a rest that is over
    notices: tuple[Notice, ...] = ()
    changed: tuple[Record, ...] = ()  # other campaigns, whose rest card and board are now behind
    setup: Setup | None = None


def refusal(text: str) -> Reply:
    return Reply(Card("", [text], tone="warning", private=True), refused=True)
