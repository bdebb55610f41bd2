"""Tickets: moves packed into the 100-character id of a button or form, with any real dice typed."""

import re
import secrets
import time
from collections import Counter
from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bot.engine import real_dice
from bot.engine.actions import Action, Cancel, Move
from bot.engine.cards import Button, Card, Menu
from bot.engine.dice.rolls import Dice, Entered, Throw
from bot.engine.formatting import join_and
from bot.engine.outcome import Outcome, Placement
from bot.engine.real_dice import DiceWanted, TableDice
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.settings import DICE
from bot.play.moves import actions_of
from bot.service.caller import Caller, Stamp
from bot.service.replies import Reply
from bot.store.campaigns import Record, as_json

HELD_SECONDS = 3600
_MAX_HELD_SIZE = 4_000_000  # characters, over all servers
_OVERHEAD_PER_TICKET = 300

_EXPIRED = "That has expired, and nothing was changed. Start it again."

_MAX_ID_LENGTH = 100
# The stamp, any ruleset, and then the move as JSON. It starts with c on a rest card, or else p.
_PACKED = re.compile(
    r"(?P<place>[cp])(?P<reusable>\+)?"
    r"(?P<campaign>[0-9]{1,13}):(?P<revision>[0-9]{1,13}):(?P<rest>[0-9]{1,13})"
    r"(?:\.(?P<era>[0-9a-f]{1,8}))?:(?P<ruleset>[^\[]*)(?P<body>.*)",
    re.DOTALL,
)
_FORM_NONCE = re.compile(r"^[\w-]{4}~")  # tells one opening of a form from another
_EXTRAS = msgspec.json.Decoder(tuple[msgspec.Raw, tuple[int, ...], tuple[str, ...] | None])


class Unreadable(Action, frozen=True):
    """Takes the place of an action on a rest card that another version of the bot drew."""


class Ticket(Struct, frozen=True):
    """A move, with the stamp of the button or form that carries it and the details of its press."""

    move: Move
    stamp: Stamp | None = None  # None: typed as a command
    on_rest_card: bool = False  # on the rest card, where everyone has a press of their own
    # Real dice: what the form asks for, and a mistyped answer to it.
    dice_wanted: tuple[Throw, ...] = ()
    mistyped: tuple[str, ...] = ()
    press_key: str | None = None  # a later press with the same key is a repeat
    reusable: bool = False  # it began with a button that can be pressed again and again
    message: int | None = None  # the id of the message that it was pressed on

    @property
    def repeats(self) -> bool:
        """Return whether a later press means "do it again", as a button with no answers may."""
        move = self.move
        return move.action.uses_up == "button" and move == Move(move.action, entered=move.entered)


def _is_reusable(ticket: Ticket) -> bool:
    """Return whether the button can be pressed again. One that carries an answer cannot."""
    move = ticket.move
    if move.confirmed or move.entered or move.draft is not None or move.answers is not None:
        return False
    return ticket.reusable or move.action.uses_up == "nothing"


def message_press_key(message: int, drawn: Stamp) -> str:
    """Return the press key for a message on which one press uses up every button."""
    return f"{message}:{drawn.revision}"


def _press_key(ticket: Ticket, text: str, user: int, message: int | None) -> str | None:
    """Return the key by which a repeat of this press is noticed, or None if none need be."""
    if _is_reusable(ticket) and not ticket.dice_wanted:
        return None
    if ticket.repeats:  # not by its text, which changes when the board is redrawn between two taps
        return f"{user}:{message}:{as_json(ticket.move.action)}"
    if ticket.on_rest_card or ticket.move.action.uses_up == "button" or _is_reusable(ticket):
        return f"{user}:{_FORM_NONCE.sub('', text)}"
    return message_press_key(message, ticket.stamp or Stamp()) if message else None


class _HeldTickets:
    """Tickets in memory, by random key. When full, the server that holds most loses its oldest."""

    def __init__(self) -> None:
        # By server and then by key, oldest first: the time of expiry, the size, and the ticket.
        self._by_guild: dict[int, dict[str, tuple[float, int, Ticket]]] = {}
        self._sizes = Counter[int]()
        self._guild_of: dict[str, int] = {}

    def put(self, guild: int, ticket: Ticket) -> str:
        """Hold the ticket for `HELD_SECONDS`, and return its new key."""
        key, size = f"h{secrets.token_hex(12)}", _OVERHEAD_PER_TICKET + len(repr(ticket))
        while self._sizes and self._sizes.total() + size > _MAX_HELD_SIZE:
            self._drop_oldest(self._sizes.most_common(1)[0][0])
        self._by_guild.setdefault(guild, {})[key] = time.monotonic() + HELD_SECONDS, size, ticket
        self._guild_of[key] = guild
        self._sizes[guild] += size
        return key

    def get(self, key: str) -> Ticket | None:
        if key not in self._guild_of:
            return None
        until, _, ticket = self._by_guild[self._guild_of[key]][key]
        return ticket if time.monotonic() < until else None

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
        if not held:
            del self._by_guild[guild], self._sizes[guild]


class Tickets:
    """Packs and unpacks tickets. One that fits in an id outlives restarts; others last an hour."""

    def __init__(self, common: Iterable[type[Action]], rulesets: Iterable[Ruleset]) -> None:
        # An action goes by its class's name. If that is taken, its ruleset's key goes in front.
        self._actions: dict[tuple[str, str], type[Action]] = {}
        self._prefixes: dict[type[Action], str] = {}
        for action in common:
            self._register(action, "")
        for ruleset in rulesets:
            for action in actions_of(ruleset):
                self._register(action, ruleset.key)
        self._held = _HeldTickets()

    def _register(self, action: type[Action], ruleset: str) -> None:
        """Register an action under its ruleset's key, and with no prefix too if that is free."""
        for prefix in (ruleset, ""):
            if self._actions.setdefault((prefix, action.__name__), action) is action:
                if action not in self._prefixes or not prefix:
                    self._prefixes[action] = prefix
            elif prefix == ruleset:
                raise TypeError(f"Two actions are called {action.__name__}")

    def pack(self, ticket: Ticket, max_length: int = _MAX_ID_LENGTH) -> str:
        """Return the ticket as text or, if it cannot fit, hold it in memory and return its key."""
        move, stamp = ticket.move, ticket.stamp or Stamp()
        if not ticket.dice_wanted and move.answers is None and not (move.rolled or move.entered):
            extras = move.confirmed or move.draft
            body = (move.action, move.confirmed, move.draft) if extras else move.action
            kind = ("c" if ticket.on_rest_card else "p") + ("+" if ticket.reusable else "")
            era = f".{stamp.era:x}" if stamp.era else ""
            prefix = self._prefixes.get(type(move.action), "")
            text = f"{kind}{stamp.campaign}:{stamp.revision}:{stamp.rest}{era}:{prefix}"
            text += as_json(body)
            if len(text.encode()) <= max_length:
                return text
        return self._held.put(stamp.guild, ticket)

    def pack_control(self, stamp: Stamp, on_rest_card: bool, move: Action | Move) -> str:
        """Return the id of a button or menu on a card."""
        move = Move(move) if isinstance(move, Action) else move
        return self.pack(Ticket(move, stamp, on_rest_card))

    def pack_form(self, opener: Ticket, move: Move, now: Stamp) -> str:
        """Return the id of a form for `move`, which the press or command `opener` asked for.

        It keeps the opener's stamp, or takes `now` if that has none or is a reusable button.
        """
        stamp = now if opener.reusable else opener.stamp or now
        ticket = Ticket(move, stamp, opener.on_rest_card, reusable=opener.reusable)
        nonce = f"{secrets.token_urlsafe(3)}~"  # a phone shows the form it first saw under an id
        return nonce + self.pack(ticket, _MAX_ID_LENGTH - len(nonce))

    def expire(self) -> None:
        self._held.expire()

    def unpack(self, text: str) -> Ticket:
        """Return the ticket that an id holds or is the key of, or refuse if it has expired."""
        text = _FORM_NONCE.sub("", text)
        if held := self._held.get(text):
            return held
        if not (packed := _PACKED.fullmatch(text)):
            raise Refusal(_EXPIRED)
        campaign, revision, rest = map(int, packed.group("campaign", "revision", "rest"))
        stamp = Stamp(campaign, revision, rest, int(packed["era"] or "0", 16))
        on_rest_card = packed["place"] == "c"
        try:
            move = self._decode_move(packed["ruleset"], packed["body"])
        except (msgspec.DecodeError, LookupError):
            if not on_rest_card:
                raise Refusal(_EXPIRED) from None
            move = Move(Unreadable())
        return Ticket(move, stamp, on_rest_card, reusable=bool(packed["reusable"]))

    def _decode_move(self, ruleset: str, body: str) -> Move:
        raw, confirmed, draft = _EXTRAS.decode(body if body[:2] == "[[" else f"[{body},[],null]")
        fields = msgspec.json.decode(raw, type=list[object])
        action = msgspec.convert(fields, self._actions[ruleset, str(fields[0])])
        return Move(action, confirmed, None, draft)

    def unpack_press(self, text: str, caller: Caller, message: int | None) -> Ticket:
        """Unpack the ticket of a press on `message`, and fill in the server and the press key."""
        ticket = self.unpack(text)
        stamp = replace(ticket.stamp or Stamp(), guild=caller.guild)
        key = ticket.press_key or _press_key(ticket, text, caller.user, message)
        reusable = _is_reusable(ticket)
        return replace(ticket, stamp=stamp, press_key=key, reusable=reusable, message=message)

    def ask_for_dice(
        self, now: Stamp, ticket: Ticket, stop: DiceWanted, throws: tuple[Throw, ...]
    ) -> Reply:
        """Return a form for the real dice that the move stopped for, and any sure to follow."""
        form = real_dice.build_dice_form(throws, stop, ticket.mistyped)
        again = replace(ticket, stamp=ticket.stamp or now, dice_wanted=throws, mistyped=())
        return Reply(None, now, form=form, ticket=self.pack(again))

    def add_answers(self, ticket: Ticket, answers: Sequence[str] | None) -> Ticket | Reply:
        """Return the ticket with any answers or typed dice, or a reply about mistyped dice."""
        move = ticket.move
        if answers is None:
            return ticket
        if not ticket.dice_wanted:
            return replace(ticket, move=replace(move, answers=tuple(answers)))
        try:
            entered = move.entered + real_dice.read_faces(ticket.dice_wanted, answers)
        except Refusal as mistake:
            card = Card("Check the dice", str(mistake).splitlines(), private=True)
            return Reply(card, ticket=self.pack(replace(ticket, mistyped=tuple(answers))))
        return replace(ticket, move=replace(move, entered=entered), dice_wanted=(), mistyped=())


def dice_for(record: Record, ticket: Ticket, bot_dice: Dice) -> Dice:
    """Return the table's real dice or the bot's. A move that began with real dice keeps them."""
    if ticket.move.entered or ticket.dice_wanted or DICE.value_in(record.state.settings) == "table":
        return TableDice(ticket.move.entered, bot_dice)
    return bot_dice


def note_unused_dice(outcome: Outcome, dice: Dice) -> Outcome:
    """Return the outcome, with a line that names any typed rolls that the move did not use."""
    if not (outcome.events and isinstance(dice, TableDice) and dice.unused):
        return outcome
    rolls = join_and(list(dict.fromkeys(throw.title for throw in dice.unused)))
    card = outcome.card or Card("")
    lines = [*card.lines, f"✍️ Entered, but not used as things turned out: {rolls}."]
    return replace(outcome, card=replace(card, lines=lines), place=Placement.MESSAGE)


def _with_entered_dice(button: Button, entered: Entered) -> Button:
    move = button.move if isinstance(button.move, Move) else Move(button.move)
    if isinstance(move.action, Cancel):
        return button
    return replace(button, move=replace(move, entered=entered))


def keep_or_report_dice(reply: Reply, entered: Entered) -> Reply:
    """On a private card, pass typed dice on to its buttons, or else say that they went unused."""
    card = reply.card
    if not (entered and card and card.private):  # a public card repeats an earlier result
        return reply
    typed = real_dice.format_entered_rolls(entered)
    if reply.refused or not any(card.controls):
        lines = [*card.lines, "The dice that you typed were not used:", *typed]
        return replace(reply, card=replace(card, lines=lines))
    rows = [
        row if isinstance(row, Menu) else [_with_entered_dice(button, entered) for button in row]
        for row in card.controls
    ]
    lines = [*card.lines, "If you go on, the dice that you typed are kept:", *typed]
    return replace(reply, card=replace(card, lines=lines, controls=rows))
