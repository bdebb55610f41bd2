"""What comes into the service, and what goes back."""

from collections.abc import Collection

from msgspec import Struct

from bot.rules.cards import Card, Form, Mention


class Caller(Struct, frozen=True):
    interaction: int
    user: int
    guild: int
    channel: int
    parent: int | None = None  # of a thread or forum post
    roles: Collection[int] = ()
    admin: bool = False


class Stamp(Struct, frozen=True):
    """The moment that a button was drawn in."""

    campaign: int = 0
    revision: int = 0
    rest: int = 0


class RestUpdate(Struct, frozen=True):
    card: Card
    at: tuple[int, int] | None  # the channel and message where it was last posted
    post: bool = False  # as a new message
    enough: bool = False  # it tells the table what happened, with no other public message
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
