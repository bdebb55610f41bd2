"""What the service returns for a request: cards, forms and pings, and where each goes."""

import re
from contextlib import suppress
from functools import partial

from msgspec import Struct

from bot.engine.actions import Move, Offered
from bot.engine.cards import Card, Form, Line, Mention
from bot.engine.outcome import Outcome, Placement
from bot.engine.parsing import folded
from bot.engine.state import Campaign
from bot.play.rests import rest_card
from bot.service.caller import Stamp, stamp_of
from bot.store.campaigns import Record, as_json
from bot.store.database import Stopping, Store

_COMMAND_WORD = re.compile(r"/([a-z]+)")


class RestUpdate(Struct, frozen=True):
    """The rest card as it should now read, and where to post or edit it."""

    card: Card
    at: tuple[int, int] | None  # the channel and message where it was last posted
    place: Placement = Placement.MESSAGE
    ping: tuple[Mention, ...] = ()
    pressed: bool = False  # the request began with one of the rest card's buttons
    gms: tuple[Mention, ...] = ()


class Ping(Struct, frozen=True):
    """A message that tells people that a rest is waiting for them."""

    who: tuple[Mention, ...]
    text: str
    at: tuple[int, int] | None  # the rest card's channel and message
    turns: frozenset[int]  # character ids; the ping is over once the rest waits for none of them


class Notice(Struct, frozen=True):
    """A public card for a channel other than the caller's. It has no buttons."""

    guild: int
    channel: int
    card: Card


class Setup(Struct, frozen=True):
    """A channel and its GMs, for which the UI adds warnings of missing permissions to the card."""

    channel: int
    gms: tuple[Mention, ...]


class Reply(Struct, frozen=True):
    """Everything that one request shows and changes.

    With `form`, `ticket` is the form's id. With `ticket` alone, a button under the card opens a
    form. An empty reply removes the prompt that was pressed.
    """

    card: Card | None = None
    stamp: Stamp = Stamp()
    rest: RestUpdate | None = None
    form: Form | None = None
    ticket: str | None = None
    refused: bool = False
    remove_buttons: bool = False  # take the buttons off the pressed message, whose rest is over
    pressed_offer: tuple[Stamp, Offered] | None = None  # the offer pressed, even if it was refused
    notices: tuple[Notice, ...] = ()
    changed: tuple[Record, ...] = ()  # campaigns whose rest card and board need redrawing
    setup: Setup | None = None
    needs_member: bool = False  # it is incomplete, as the bot could not see another channel
    board: Record | None = None  # to post a new party board for
    ping: Ping | None = None
    must_answer: tuple[Mention, ...] = ()  # who must answer the card, and is pinged on it
    # For the caller alone. It is a command's own answer, so the public card is then posted apart.
    aside: Card | None = None
    follow_ups: tuple[tuple[int, "Reply"], ...] = ()  # further replies, each with its channel
    # Commands that users' text on the cards may spell. None: any might be, so none is clickable.
    slash_words: frozenset[str] | None = None


def outcome_reply(
    record: Record, outcome: Outcome, ping: tuple[Mention, ...] = (), pressed: bool = False
) -> Reply:
    """Return the reply that shows an outcome. `record` is the campaign after that outcome.

    `ping` is who must answer the outcome's card or, if that calls nobody, the rest card. `pressed`
    means that the request began with one of the rest card's buttons.
    """
    stamp, rest, asks = stamp_of(record), None, tuple[Mention, ...]()
    if outcome.card and outcome.card.calls:
        asks, ping = ping, ()
    if outcome.place is Placement.NEW_BOARD:
        return Reply(None, stamp, board=record)
    if card := rest_card.card_after_move(record.ruleset, outcome, record.deadline):
        newest = record.state.rest or record.state.finished
        is_new_rest = outcome.events and newest and newest.id == stamp.revision
        at = None if is_new_rest else record.card
        rest = RestUpdate(card, at, outcome.place, ping, pressed, record.gms)
    changed = (record,) if outcome.events else ()
    return Reply(outcome.card, stamp, rest, changed=changed, must_answer=asks)


async def rest_card_reply(store: Store, record: Record) -> Reply | None:
    """Return a reply that redraws the open rest's card, if any. Call it without the lock."""
    if (card := rest_card.current_card_if_quick(record.game, record.deadline)) is rest_card.NOT_YET:
        draw = partial(rest_card.current_card, record.game, record.deadline)
        with suppress(Stopping):  # the next start draws every card
            card = await store.slow_work.run(record.guild, draw)
    if card:
        return Reply(None, stamp_of(record), RestUpdate(card, record.card, gms=record.gms))
    return None


def refusal_reply(text: str) -> Reply:
    return Reply(Card("", text.splitlines(), tone="warning", private=True), refused=True)


def find_slash_words(*sources: Campaign | Line, move: Move | None = None) -> frozenset[str]:
    """Return every word after a slash in these campaigns or lines, and in what a move has typed."""
    stored, typed = as_json(sources), as_json(move)
    # The rules may repeat typed text as it came, or folded.
    return frozenset(_COMMAND_WORD.findall(stored + typed + folded(typed)))
