"""A move packed into the 100 characters of a button or form, with any real dice so far."""

import re
import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bot.engine import real_dice
from bot.engine.actions import Action, Cancel, Move
from bot.engine.cards import Button, Card, Menu
from bot.engine.dice.rolls import Dice, Entered, Throw
from bot.engine.formatting import every
from bot.engine.outcome import Outcome, Placement
from bot.engine.real_dice import DiceWanted, TableDice
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.settings import DICE
from bot.play.moves import actions_of
from bot.service.caller import Caller, Stamp, stamp_of
from bot.service.replies import Reply
from bot.store.campaigns import Record

T = TypeVar("T")

HELD_SECONDS = 3600
_HELD_ROOM = 4_000_000  # characters, over all servers
_OVERHEAD = 300

_EXPIRED = "That has expired, and nothing was changed. Start it again."

_ROOM = 100
_PACKED = re.compile(
    r"(?P<shared>[cp])(?P<reusable>\+)?"
    r"(?P<campaign>[0-9]{1,13}):(?P<revision>[0-9]{1,13}):(?P<rest>[0-9]{1,13})"
    r"(?:\.(?P<era>[0-9a-f]{1,8}))?:(?P<ruleset>[^\[]*)(?P<body>.*)",
    re.DOTALL,
)
_OPENING = re.compile(r"^[\w-]{4}~")  # tells one opening of a form from another
_EXTRAS = msgspec.json.Decoder(tuple[msgspec.Raw, tuple[int, ...], tuple[str, ...] | None])


class _Held(Generic[T]):
    """Values under random keys. When it is full, the server that holds most loses its oldest."""

    def __init__(self) -> None:
        self._by_guild: dict[int, dict[str, tuple[float, int, T]]] = {}
        self._sizes = Counter[int]()
        self._guild_of: dict[str, int] = {}
        self._size = 0

    def put(self, guild: int, value: T) -> str:
        key, size = f"h{secrets.token_hex(12)}", _OVERHEAD + len(repr(value))
        while self._sizes and self._size + size > _HELD_ROOM:
            self._drop_oldest(self._sizes.most_common(1)[0][0])
        self._by_guild.setdefault(guild, {})[key] = time.monotonic() + HELD_SECONDS, size, value
        self._guild_of[key] = guild
        self._sizes[guild] += size
        self._size += size
        return key

    def get(self, key: str) -> T | None:
        if key not in self._guild_of:
            return None
        until, _, value = self._by_guild[self._guild_of[key]][key]
        return value if time.monotonic() < until else None

    def expire(self) -> None:
        now = time.monotonic()
        for guild, held in list(self._by_guild.items()):
            while held and next(iter(held.values()))[0] <= now:
                self._drop_oldest(guild)

    def _drop_oldest(self, guild: int) -> None:
        held = self._by_guild[guild]
        key = next(iter(held))
        _, size, _ = held.pop(key)
        del self._guild_of[key]
        self._sizes[guild] -= size
        self._size -= size
        if not held:
            del self._by_guild[guild], self._sizes[guild]


class Unreadable(Action, frozen=True):
    """Stands for a rest card's button that another version of the bot drew."""


class Ticket(Struct, frozen=True):
    move: Move
    stamp: Stamp | None = None  # None: typed as a command
    shared: bool = False  # on the rest card, where everyone has a press of their own
    # Real dice: what the form asks for, and a mistyped answer to it.
    asking: tuple[Throw, ...] = ()
    mistyped: tuple[str, ...] = ()
    step: str | None = None  # what carrying it out uses up
    reusable: bool = False  # it began with a button that can be pressed again and again
    message: int | None = None  # that it was pressed on

    @property
    def repeats(self) -> bool:
        """Return whether a later press means "once more". A prompt's answer counts only once."""
        move = self.move
        return move.action.uses_up == "button" and move == Move(move.action, entered=move.entered)

    def form(self, move: Move, now: Stamp) -> "Ticket":
        """Return the ticket of the form that it opens. A reusable one's is as new as the press."""
        stamp = now if self.reusable else self.stamp or now
        return Ticket(move, stamp, self.shared, reusable=self.reusable)


def _is_reusable(ticket: Ticket) -> bool:
    """Return whether it can be pressed again. One that carries an answer counts only once."""
    move = ticket.move
    if move.confirmed or move.entered or move.draft is not None or move.answers is not None:
        return False
    return ticket.reusable or move.action.uses_up == "nothing"


def whole_card(message: int, drawn: Stamp) -> str:
    """Return the step that a press takes when it uses up every button of a message."""
    return f"{message}:{drawn.revision}"


def _step(ticket: Ticket, text: str, user: int, message: int | None) -> str | None:
    if _is_reusable(ticket) and not ticket.asking:
        return None
    if ticket.repeats:  # not by its text, which changes when the board is redrawn between two taps
        return f"{user}:{message}:{msgspec.json.encode(ticket.move.action).decode()}"
    if ticket.shared or ticket.move.action.uses_up == "button" or _is_reusable(ticket):
        return f"{user}:{text}"
    return whole_card(message, ticket.stamp or Stamp()) if message else None


def _head(ticket: Ticket, stamp: Stamp) -> str:
    kind = ("c" if ticket.shared else "p") + ("+" if ticket.reusable else "")
    era = f".{stamp.era:x}" if stamp.era else ""
    return f"{kind}{stamp.campaign}:{stamp.revision}:{stamp.rest}{era}:"


class Tickets:
    """Packs and unpacks tickets. One that fits outlives restarts, and others are held an hour."""

    def __init__(self, common: Iterable[type[Action]], rulesets: Iterable[Ruleset]) -> None:
        # An action goes by its class's name. If that is taken, its ruleset's key goes in front.
        self._actions: dict[tuple[str, str], type[Action]] = {}
        self._prefixes: dict[type[Action], str] = {}
        for action in common:
            self._learn(action, "")
        for ruleset in rulesets:
            for action in actions_of(ruleset):
                self._learn(action, ruleset.key)
        self._held = _Held[Ticket]()

    def _learn(self, action: type[Action], ruleset: str) -> None:
        for prefix in (ruleset, ""):
            if self._actions.setdefault((prefix, action.__name__), action) is action:
                if action not in self._prefixes or not prefix:
                    self._prefixes[action] = prefix
            elif prefix == ruleset:
                raise TypeError(f"Two actions are called {action.__name__}")

    def pack(self, ticket: Ticket, room: int = _ROOM) -> str:
        """Return the ticket as text, or the key that it is held under if it does not fit."""
        move, stamp = ticket.move, ticket.stamp or Stamp()
        if not ticket.asking and move.answers is None and not (move.rolled or move.entered):
            extras = move.confirmed or move.draft
            body = (move.action, move.confirmed, move.draft) if extras else move.action
            prefix = self._prefixes.get(type(move.action), "")
            text = _head(ticket, stamp) + prefix + msgspec.json.encode(body).decode()
            if len(text.encode()) <= room:
                return text
        return self._held.put(stamp.guild, ticket)

    def for_control(self, stamp: Stamp, shared: bool, move: Action | Move) -> str:
        """Return the id of a button or menu on a card."""
        return self.pack(Ticket(Move(move) if isinstance(move, Action) else move, stamp, shared))

    def for_form(self, ticket: Ticket) -> str:
        """Return a new id for a form. A phone shows what it first saw under an id, ever after."""
        opening = f"{secrets.token_urlsafe(3)}~"
        return opening + self.pack(ticket, _ROOM - len(opening))

    def expire(self) -> None:
        self._held.expire()

    def unpack(self, text: str) -> Ticket:
        text = _OPENING.sub("", text)
        if held := self._held.get(text):
            return held
        if not (packed := _PACKED.fullmatch(text)):
            raise Refusal(_EXPIRED)
        campaign, revision, rest = map(int, packed.group("campaign", "revision", "rest"))
        stamp = Stamp(campaign, revision, rest, int(packed["era"] or "0", 16))
        shared = packed["shared"] == "c"
        try:
            move = self._read(packed["ruleset"], packed["body"])
        except (msgspec.DecodeError, LookupError):
            if not shared:
                raise Refusal(_EXPIRED) from None
            move = Move(Unreadable())
        return Ticket(move, stamp, shared, reusable=bool(packed["reusable"]))

    def _read(self, ruleset: str, body: str) -> Move:
        raw, confirmed, draft = _EXTRAS.decode(body if body[:2] == "[[" else f"[{body},[],null]")
        fields = msgspec.json.decode(raw, type=list[object])
        action = msgspec.convert(fields, self._actions[ruleset, str(fields[0])])
        return Move(action, confirmed, None, draft)

    def pressed(self, text: str, caller: Caller, message: int | None) -> Ticket:
        """Return the ticket, with what this press on this message uses up."""
        ticket = self.unpack(text)
        return replace(
            ticket,
            stamp=replace(ticket.stamp or Stamp(), guild=caller.guild),
            step=ticket.step or _step(ticket, _OPENING.sub("", text), caller.user, message),
            reusable=_is_reusable(ticket),
            message=message,
        )


Pack = Callable[[Ticket], str]


def dice_for(record: Record, ticket: Ticket, bots: Dice) -> Dice:
    """Return the dice to play with. A move that began with real dice ends with them."""
    if ticket.move.entered or ticket.asking or DICE.value_in(record.state.settings) == "table":
        return TableDice(ticket.move.entered, bots)
    return bots


def with_unused(outcome: Outcome, dice: Dice) -> Outcome:
    """Return the outcome, with a line for any entered rolls that it had no use for."""
    if not (outcome.events and isinstance(dice, TableDice) and dice.unused):
        return outcome
    rolls = every(list(dict.fromkeys(throw.title for throw in dice.unused)))
    card = outcome.card or Card("")
    lines = [*card.lines, f"✍️ Entered, but not used as things turned out: {rolls}."]
    return replace(outcome, card=replace(card, lines=lines), place=Placement.MESSAGE)


def ask_for_dice(
    record: Record, ticket: Ticket, stop: DiceWanted, throws: tuple[Throw, ...], pack: Pack
) -> Reply:
    """Return the form for the roll that stopped the move, and any that are sure to follow it."""
    form = real_dice.form(throws, stop, ticket.mistyped)
    again = replace(ticket, stamp=ticket.stamp or stamp_of(record), asking=throws, mistyped=())
    return Reply(None, stamp_of(record), form=form, ticket=pack(again))


def read_dice(ticket: Ticket, answers: Sequence[str], pack: Pack) -> Ticket | Reply:
    """Return the ticket with these faces entered, or the way back to the form after a typo."""
    try:
        entered = ticket.move.entered + real_dice.read_faces(ticket.asking, answers)
    except Refusal as mistake:
        card = Card("Check the dice", str(mistake).splitlines(), private=True)
        return Reply(card, ticket=pack(replace(ticket, mistyped=tuple(answers))))
    return replace(ticket, move=replace(ticket.move, entered=entered), asking=(), mistyped=())


def _keeping(button: Button, entered: Entered) -> Button:
    move = button.move if isinstance(button.move, Move) else Move(button.move)
    if isinstance(move.action, Cancel):
        return button
    return replace(button, move=replace(move, entered=entered))


def after_no_change(reply: Reply, entered: Entered) -> Reply:
    """Hand typed dice on to the buttons of a question, or else say that they were not used."""
    card = reply.card
    if not (entered and card and card.private):  # a public one retells what was done before
        return reply
    if reply.refused or not any(card.controls):
        lines = [*card.lines, "The dice that you typed were not used:", *real_dice.retold(entered)]
        return replace(reply, card=replace(card, lines=lines))
    rows = [
        row if isinstance(row, Menu) else [_keeping(button, entered) for button in row]
        for row in card.controls
    ]
    lines = [
        *card.lines,
        "If you go on, the dice that you typed are kept:",
        *real_dice.retold(entered),
    ]
    return replace(reply, card=replace(card, lines=lines, controls=rows))
