"""A move packed into the 100 characters that a button or form can carry."""

import re
import secrets
import time
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from bot.engine.actions import Action, Move
from bot.engine.dice.real_dice import Entered
from bot.engine.dice.rolls import Throw
from bot.engine.refusal import Refusal
from bot.engine.ruleset import AnyRuleset
from bot.play.moves import actions_of
from bot.service.caller import Stamp

_ROOM = 100
_MOST_HELD = 5000
_HELD_SECONDS = 3600
_PACKED = re.compile(r"([cp])([0-9]{1,12}):([0-9]{1,12}):([0-9]{1,12}):(.*)", re.DOTALL)
_EXTRAS = msgspec.json.Decoder(tuple[msgspec.Raw, tuple[int, ...], tuple[str, ...] | None])


class Ticket(Struct, frozen=True):
    move: Move
    stamp: Stamp | None = None  # None: typed as a command
    shared: bool = False  # on the rest card, where everyone has a press of their own
    # Real dice: what has been entered, what the form asks for, and a mistyped answer to it.
    entered: Entered = ()
    asking: tuple[Throw, ...] = ()
    mistyped: tuple[str, ...] = ()
    step: str | None = None


class Tickets:
    """A ticket that fits is whole in its text, and outlives restarts. Others are held an hour."""

    def __init__(self, common: Iterable[type[Action]], rulesets: Iterable[AnyRuleset]) -> None:
        actions = [*common, *(action for ruleset in rulesets for action in actions_of(ruleset))]
        self._actions = {action.__name__: action for action in actions}
        self._held: dict[str, tuple[float, Ticket]] = {}

    def pack(self, ticket: Ticket) -> str:
        move, stamp = ticket.move, ticket.stamp or Stamp()
        if not ticket.asking and move.answers is None:
            extras = move.confirmed or move.draft
            body = (move.action, move.confirmed, move.draft) if extras else move.action
            text = (
                f"{'c' if ticket.shared else 'p'}{stamp.campaign}:{stamp.revision}:{stamp.rest}:"
                f"{msgspec.json.encode(body).decode()}"
            )
            if len(text.encode()) <= _ROOM:
                return text
        self.expire()
        key = f"h{secrets.token_hex(12)}"
        self._held[key] = time.monotonic(), ticket
        return key

    def expire(self) -> None:
        oldest = time.monotonic() - _HELD_SECONDS
        while self._held and (
            len(self._held) >= _MOST_HELD or next(iter(self._held.values()))[0] < oldest
        ):
            del self._held[next(iter(self._held))]

    def unpack(self, text: str) -> Ticket:
        if text in self._held:
            return self._held[text][1]
        if packed := _PACKED.fullmatch(text):
            kind, campaign, revision, rest, body = packed.groups()
            try:
                raw, confirmed, draft = _EXTRAS.decode(
                    body if body[:2] == "[[" else f"[{body},[],null]"
                )
                fields = msgspec.json.decode(raw, type=list[object])
                action = msgspec.convert(fields, self._actions[str(fields[0])])
            except (msgspec.DecodeError, LookupError):
                pass
            else:
                stamp = Stamp(int(campaign), int(revision), int(rest))
                return Ticket(Move(action, confirmed, None, draft), stamp, kind == "c")
        raise Refusal("That has expired, and nothing was changed. Start it again.")
