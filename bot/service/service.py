"""The way in for every command, press and form."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from bot.rules import actions, engine, rest_card, table_dice
from bot.rules.actions import Action, Move
from bot.rules.cards import Card, Field, Form
from bot.rules.dice import Dice
from bot.rules.engine import Outcome
from bot.rules.ruleset import DICE
from bot.rules.state import Actor
from bot.rules.stops import Ask, Fill, Refusal
from bot.rules.table_dice import DiceWanted, TableDice
from bot.service import admin, guidance, log, privacy, transfer, undo
from bot.service.job import Job, is_gm, stamp_of
from bot.service.messages import Caller, Reply, RestUpdate, Stamp, refusal
from bot.service.tickets import Ticket, Tickets
from bot.service.uploads import Upload
from bot.store import campaigns, journal
from bot.store.campaigns import Record
from bot.store.database import Session, Store
from bot.store.errors import StoreError

logger = logging.getLogger("respite")

# Actions that need more than the rules: the journal, channels, or other campaigns.
DESK: Mapping[type[Action], Callable[[Job, Any], Awaitable[Reply]]] = {
    admin.SetRuleset: admin.set_ruleset,
    admin.SetGM: admin.set_gm,
    admin.ShowConfig: admin.show,
    admin.Share: admin.share,
    admin.DeleteCampaign: admin.delete,
    undo.Undo: undo.undo,
    log.ShowLog: log.show,
    privacy.ShowPrivacy: privacy.show,
    privacy.Erase: privacy.erase,
    actions.Help: guidance.help_card,
    actions.Cancel: guidance.cancel,
}


class _Answered(Exception):
    """The request is settled before the rules see it."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class Service:
    def __init__(self, store: Store, dice: Dice) -> None:
        self.store, self._dice = store, dice
        own = [action for ruleset in store.rulesets.values() for action in ruleset.handlers]
        self.tickets = Tickets([*DESK, *engine.SHARED, *own])
        self._queues: dict[int, asyncio.Lock] = {}
        self._queued = Counter[int]()

    async def perform(self, caller: Caller, action: Action) -> Reply:
        return await self.queue(caller, lambda: self._handle(caller, Ticket(Move(action))))

    async def press(
        self, caller: Caller, text: str, message: int | None, answers: Sequence[str] | None
    ) -> Reply:
        """A button, menu or form. `message` is the one that it was on."""
        return await self.queue(caller, lambda: self._press(caller, text, message, answers))

    async def export(self, caller: Caller) -> Reply:
        return await self.queue(caller, lambda: transfer.export(self.store, caller))

    async def adopt(self, caller: Caller, upload: Upload) -> Reply:
        return await self.queue(caller, lambda: transfer.adopt(self.store, caller, upload))

    async def bring(self, caller: Caller, upload: Upload, name: str | None) -> Reply:
        """A character file. It is fetched and read away from the lock, and then dropped."""

        async def preview() -> Reply:
            async with self.store.session() as db:
                job = await Job.load(db, caller)
            read = job.record.ruleset.file_reader()
            action = await asyncio.to_thread(read, await upload.read(), name)
            return await self._handle(caller, Ticket(Move(action)))

        return await self.queue(caller, preview)

    async def remember_card(self, campaign: int, channel: int, message: int) -> None:
        async with self.store.session() as db:
            await campaigns.set_card(db, campaign, channel, message)

    async def queue(self, caller: Caller, work: Callable[[], Awaitable[Reply]]) -> Reply:
        """Each user waits in a line of their own, so a flood takes one place at the database."""
        user = caller.user
        self._queued[user] += 1
        try:
            async with self._queues.setdefault(user, asyncio.Lock()):
                return await work()
        except Refusal as refused:
            return refusal(str(refused))
        except StoreError as error:
            logger.error("%s", error)
            result = "Nothing was changed." if error.certain else "Check /log before trying again."
            return refusal(
                f"I could not do that: {error.cause}. {result} Tell whoever hosts the bot."
            )
        finally:
            self._queued[user] -= 1
            if not self._queued[user]:
                del self._queued[user], self._queues[user]

    async def _press(
        self, caller: Caller, text: str, message: int | None, answers: Sequence[str] | None
    ) -> Reply:
        ticket = self.tickets.unpack(text)
        stamp = ticket.stamp or Stamp()
        # A press on the rest card uses up that button for that user. Any other uses up its card.
        step = (
            f"{caller.user}:{text}" if ticket.shared else message and f"{message}:{stamp.revision}"
        )
        ticket = replace(ticket, step=ticket.step or step or None)
        if answers is None:
            return await self._handle(caller, ticket)
        if not ticket.asking:
            move = replace(ticket.move, answers=tuple(answers))
            return await self._handle(caller, replace(ticket, move=move))
        try:
            entered = ticket.entered + table_dice.read_faces(ticket.asking, answers)
        except Refusal as mistake:
            again = self.tickets.pack(replace(ticket, mistyped=tuple(answers)))
            return Reply(Card("Check the dice", [str(mistake)], private=True), ticket=again)
        return await self._handle(caller, replace(ticket, entered=entered, asking=(), mistyped=()))

    async def _handle(self, caller: Caller, ticket: Ticket) -> Reply:
        action, record, early = ticket.move.action, None, None
        try:
            if action.slow:
                async with self.store.session() as db:
                    record = (await self._admit(db, caller, ticket)).record
                early = await asyncio.to_thread(self._apply, caller, record, ticket)
                if not early.events:
                    return _reply(caller, ticket, record, early)
            async with self.store.session() as db:
                job = await self._admit(db, caller, ticket)
                overtaken, record = job.found != record, job.found
                if type(action) in DESK:
                    return await DESK[type(action)](job, action)
                old = job.record
                outcome = early if early and not overtaken else self._apply(caller, old, ticket)
                new = replace(old, state=outcome.campaign)
                if outcome.events:
                    new = await journal.save(db, old, new, outcome.events, job.author, True)
            return _reply(caller, ticket, new, outcome)
        except _Answered as answered:
            return answered.reply
        except Ask as ask:
            return Reply(ask.card, stamp_of(record))
        except Fill as fill:
            again = Ticket(fill.move, ticket.stamp or stamp_of(record), ticket.shared)
            return Reply(form=fill.form, ticket=self.tickets.pack(again))
        except DiceWanted:
            assert record
            return self._ask_for_dice(caller, record, ticket)

    def _apply(
        self, caller: Caller, record: Record, ticket: Ticket, dice: Dice | None = None
    ) -> Outcome:
        if dice is None:
            at_table = DICE.value_in(record.state.settings) == "table"
            dice = TableDice(ticket.entered) if at_table else self._dice
        actor, serial = Actor(caller.user, is_gm(caller, record)), record.revision + 1
        return engine.apply(record.ruleset, record.state, actor, ticket.move, dice, serial)

    def _ask_for_dice(self, caller: Caller, record: Record, ticket: Ticket) -> Reply:
        throws = table_dice.wanted(lambda d: self._apply(caller, record, ticket, d), ticket.entered)
        fields = [Field(f"{table_dice.notation(t)}: {t.why}", table_dice.hint(t)) for t in throws]
        again = replace(ticket, stamp=ticket.stamp or stamp_of(record), asking=throws, mistyped=())
        form = Form("Roll, and enter the faces", fields, ticket.mistyped)
        return Reply(form=form, ticket=self.tickets.pack(again))

    async def _admit(self, db: Session, caller: Caller, ticket: Ticket) -> Job:
        """Load the channel's campaign, and turn away what is stale or has already been done."""
        found = await campaigns.in_channel(
            db, caller.guild, caller.channel, caller.parent, caller.interaction, ticket.step
        )
        record, stamp, lasts = found.record, ticket.stamp, ticket.move.action.lasts
        if (
            record
            and found.redelivered
            and (was := await journal.entry(db, record.id, found.redelivered))
        ):
            raise _Answered(Reply(log.retell(record, was)))
        if stamp and lasts != "always":
            if stamp.campaign != (record.id if record else 0):
                raise Refusal("That belongs to a campaign that is not played here now. See /help.")
            if record and (why := await _staleness(db, record, ticket, found.repeated)):
                raise _Answered(_stale(record, ticket, why))
        return Job(db, caller, ticket.move, record, ticket.step)


async def _staleness(db: Session, record: Record, ticket: Ticket, repeated: int) -> str | None:
    assert ticket.stamp
    if ticket.stamp.revision < record.undone_at and ticket.move.action.lasts != "campaign":
        return "The GM has used /undo since that was shown. Use the current card, or start again."
    if repeated and (was := await journal.entry(db, record.id, repeated)):
        return f"That has already been done: {was.headline}. Nothing more was changed."
    rest = ticket.stamp.rest
    if ticket.move.action.lasts == "rest" and rest not in (0, stamp_of(record).rest):
        last = await journal.last_of_rest(db, record.id, rest)
        ending = f" Its last step was: {last.headline}." if last else ""
        return f"That rest is over.{ending} /log has the details, and /rest asks for another."
    return None


def _stale(record: Record, ticket: Ticket, why: str) -> Reply:
    """A stale press on a copy of a rest card also brings that copy up to date."""
    assert ticket.stamp
    stamp, rest = stamp_of(record), None
    card = rest_card.current(record.ruleset, record.state)
    if ticket.shared and card and ticket.stamp.rest == stamp.rest:
        rest = RestUpdate(card, record.card)
    over = ticket.shared and rest is None
    return replace(refusal(why), stamp=stamp, rest=rest, disarm=over)


def _reply(caller: Caller, ticket: Ticket, record: Record, outcome: Outcome) -> Reply:
    rest = None
    if outcome.rest_card:
        asked = outcome.post_card and outcome.events
        ping = tuple(gm for gm in record.gms if gm.id != caller.user) if asked else ()
        at = None if asked else record.card
        rest = RestUpdate(
            outcome.rest_card, at, outcome.post_card, outcome.on_card, ping, ticket.shared
        )
    return Reply(outcome.card, stamp_of(record), rest)
