"""What goes back from the service."""

from msgspec import Struct

from bot.engine.outcome import Place
from bot.engine.text.cards import Card, Form, Mention
from bot.service.caller import Stamp


class RestUpdate(Struct, frozen=True):
    card: Card
    at: tuple[int, int] | None  # the channel and message where it was last posted
    place: Place = Place.MESSAGE
    ping: tuple[Mention, ...] = ()
    pressed: bool = False  # the request began with one of its buttons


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


def refusal(text: str) -> Reply:
    return Reply(Card("", [text], tone="warning", private=True), refused=True)
