"""The entry point for every command, button press and form."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable, Sequence
from functools import partial
from weakref import WeakValueDictionary

from msgspec.structs import replace

from bot.engine import real_dice
from bot.engine.actions import Action, LoadRules, Move, Offered
from bot.engine.budget import QUICK, REQUEST, Budget, OverBudget
from bot.engine.cards import Mention
from bot.engine.dice.rolls import Dice, ReplayDice
from bot.engine.outcome import Outcome
from bot.engine.prompts import Ask, ShowForm
from bot.engine.real_dice import DiceWanted
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_RULES_FILE
from bot.play import moves
from bot.play.rests import rest_card
from bot.service import (
    blocking,
    config,
    groups,
    guidance,
    log,
    moving,
    pings,
    privacy,
    replies,
    tickets,
    transfer,
    unattended,
    undo,
)
from bot.service.admission import admit
from bot.service.caller import Caller, ChannelVisibility, actor_in, stamp_of
from bot.service.erasing import Presence
from bot.service.job import Commands, Job
from bot.service.replies import Reply, outcome_reply, refusal_reply
from bot.service.tickets import Ticket, Tickets
from bot.service.uploads import FileQueue, Upload
from bot.store import campaigns
from bot.store.campaigns import Record
from bot.store.database import Store, StoreError

logger = logging.getLogger("respite")

# Actions that need more than the rules: the journal, channels, or other campaigns.
SERVICE_COMMANDS: Commands = {
    **config.COMMANDS,
    **blocking.COMMANDS,
    **moving.COMMANDS,
    **groups.COMMANDS,
    **undo.COMMANDS,
    **log.COMMANDS,
    **privacy.COMMANDS,
    **guidance.COMMANDS,
    **pings.COMMANDS,
}
# The other service commands repeat old or imported text, in which nothing may become a link.
_MAY_LINK_COMMANDS = {*config.COMMANDS, *guidance.COMMANDS, *pings.COMMANDS}

# Charged for each retry, besides the work that is lost, so that cheap work cannot retry for ever.
_RETRY_COST = REQUEST // 10
_KEPT_CHANGING = (
    "The campaign kept changing while I worked that out, so nothing was changed. Try again."
)


class _PlayAgain(Exception):
    """The move must be replayed without the lock: it proved slow, or its campaign has changed."""


class Service:
    """Carries out requests, one at a time for each user, and returns what to show for each."""

    def __init__(self, store: Store, dice: Dice) -> None:
        self.store, self._dice = store, dice
        self.tickets = Tickets(SERVICE_COMMANDS, store.rulesets.values())
        self.timers = unattended.Timers(store, dice)
        self._presence, self._news = Presence(store), guidance.UpgradeNews(store)
        self._user_locks = WeakValueDictionary[Hashable, asyncio.Lock]()
        self._campaign_files = FileQueue(store, store.importing)
        self._character_files = FileQueue(store, asyncio.Lock())

    async def perform(self, caller: Caller, action: Action) -> Reply:
        """Carry out a slash command's action."""
        return await self._run_queued(caller, lambda: self._handle(caller, Ticket(Move(action))))

    async def press(
        self, caller: Caller, text: str, message: int | None, answers: Sequence[str] | None
    ) -> Reply:
        """Carry out the button, menu or form whose id is `text`, and which was on `message`."""
        try:
            ticket = self.tickets.unpack_press(text, caller, message)
        except Refusal as refused:
            return refusal_reply(str(refused))
        work = partial(self._press, caller, ticket, answers)
        return await self._run_queued(caller, work, ticket.move.action.forecasts)

    async def export(self, caller: Caller) -> Reply:
        return await self._run_queued(caller, lambda: transfer.export(self.store, caller))

    async def import_campaign(self, caller: Caller, upload: Upload) -> Reply:
        work = partial(transfer.import_campaign, self.store, self._campaign_files, caller, upload)
        reply = await self._run_queued(caller, work)
        self._news.refresh()
        return reply

    async def preview_character(self, caller: Caller, upload: Upload, name: str | None) -> Reply:
        """Preview a character file. It is fetched and read without the lock, and is not kept."""

        async def preview() -> Reply:
            job = await self.store.in_session(Job.load, caller)
            read = job.record.ruleset.file_reader()
            async with self._character_files.file(caller.guild, upload) as data:
                action = await self.store.slow_work.run("characters", partial(read, data, name))
                del data  # the file may be large, and the preview may have to wait
            return await self._handle(caller, Ticket(Move(action)))

        return await self._run_queued(caller, preview)

    async def load_rules(
        self, caller: Caller, upload: Upload, is_only_option: bool, form: str = ""
    ) -> Reply:
        """Preview a house rules file for a GM. Refuse if the command had other options too.

        `form` is the id of the form in which the file was uploaded, or "" for a command.
        """

        async def preview() -> Reply:
            (await self.store.in_session(Job.load, caller)).require_gm("change the house rules")
            if not is_only_option:
                raise Refusal("Give a file, or a name and a value, but not both at once.")
            action = LoadRules(await upload.read_text(MAX_RULES_FILE))
            ticket = self.tickets.unpack_press(form, caller, None) if form else Ticket(Move(action))
            move = Move(action, ticket.move.confirmed)
            return await self._handle(caller, replace(ticket, move=move))

        return await self._run_queued(caller, preview)

    async def _run_queued(
        self, caller: Caller, work: Callable[[], Awaitable[Reply]], forecasts: bool = False
    ) -> Reply:
        """Run `work` after the user's earlier requests, so a flood takes one place at the lock.

        A refusal or a failure of storage becomes a reply. A user's `forecasts` queue separately.
        """
        lock = self._user_locks.setdefault((caller.user, forecasts), asyncio.Lock())
        try:
            async with lock:
                await self._presence.note_play(caller.guild)
                return await work()
        except Refusal as refused:
            return refusal_reply(str(refused))
        except StoreError as error:
            logger.error("%s", error)
            result = "Nothing was changed." if error.certain else "Check /log before trying again."
            return refusal_reply(
                f"I could not do that: {error.cause}. {result} Tell whoever hosts the bot."
            )

    async def _press(self, caller: Caller, ticket: Ticket, answers: Sequence[str] | None) -> Reply:
        """Handle a pressed ticket with any answers from its menu or form."""
        answered = self.tickets.add_answers(ticket, answers)
        reply = answered if isinstance(answered, Reply) else await self._handle(caller, answered)
        if ticket.stamp and isinstance(ticket.move.action, Offered):
            return replace(reply, pressed_offer=(ticket.stamp, ticket.move.action))
        return reply

    async def _handle(self, caller: Caller, ticket: Ticket) -> Reply:
        """Attempt the move until it has a reply, then add any slow rest card, notes and news.

        Retries share one budget, and roll the same dice.
        """
        budget, dice, slow = Budget(), ReplayDice(self._dice), ticket.move.action.slow
        retrying = False
        while True:
            dice.rewind()
            try:
                budget.spend(_RETRY_COST if retrying else 0)
                reply = await self._attempt(caller, ticket, budget, dice, slow)
            except _PlayAgain:
                retrying = slow  # it was already played without the lock, so the campaign changed
                slow = True
                continue
            except OverBudget as over:
                reply = refusal_reply(_KEPT_CHANGING if retrying else str(over))
            reply = await self._draw_slow_rest_card(reply)
            reply = await groups.annotate_rules_page(self.store, caller, ticket.move, reply)
            # After any other press, the news would take a private card's place.
            if ticket.message is None or ticket.on_rest_card:
                reply = await self._news.add_to(reply, caller)
            if reply.changed:
                return reply
            return tickets.keep_or_report_dice(reply, ticket.move.entered)

    async def _draw_slow_rest_card(self, reply: Reply) -> Reply:
        """Fill in a rest card whose plan was too slow to work out under the database lock."""
        stamp = reply.stamp
        if not reply.rest or reply.rest.card is not rest_card.NOT_YET:
            return reply
        record = await self.store.in_session(campaigns.by_id, stamp.guild, stamp.campaign)
        drawn = record and await replies.rest_card_reply(self.store, record)
        if not (drawn and drawn.rest):
            return reply
        return replace(reply, rest=replace(reply.rest, card=drawn.rest.card))

    async def _attempt(
        self, caller: Caller, ticket: Ticket, budget: Budget, dice: Dice, slow: bool
    ) -> Reply:
        """Admit, play and save the move once, or return the refusal or question that it stops at.

        With `slow`, it is played without the lock, and saved only if the campaign is unchanged.
        """
        action, record, slow_outcome = ticket.move.action, None, None
        caller = await config.look_up_access(self.store, caller, action)
        try:
            if slow:
                job = await self.store.in_session(admit, caller, ticket, self._dice)
                if isinstance(job, Reply):
                    return job
                record = job.record
                dice = tickets.dice_for(record, ticket, dice)
                work = partial(_apply_move, caller, record, ticket, dice)
                queue = (caller.guild, "forecasts") if action.forecasts else caller.guild
                slow_outcome = await self.store.slow_work.run(queue, work, budget)
                if not slow_outcome.events:
                    return _reply_to_move(ticket, record, slow_outcome, (), record)
            async with self.store.session() as db:
                job = await admit(db, caller, ticket, self._dice)
                if isinstance(job, Reply):
                    return job
                if slow_outcome and job.record_or_none != record:
                    raise _PlayAgain
                record = job.record_or_none
                if type(action) in SERVICE_COMMANDS:
                    reply = await _run_service_command(job, ticket)
                else:
                    old = job.record
                    outcome = slow_outcome or _apply_if_quick(caller, old, ticket, dice, budget)
                    ping = await pings.who_to_ping_for_request(job, action, outcome)
                    make_reply = partial(_reply_to_move, ticket, old, outcome, ping)
                    reply = await groups.commit(job, outcome, make_reply)
            if not isinstance(action, undo.Redo):  # a further Redo begins it, with the same dice
                reply = await unattended.begin_rests_needing_no_gm(
                    self.store, self._dice, budget, record, reply
                )
            if type(action) not in SERVICE_COMMANDS:
                return reply
        except (Refusal, Ask) as why:
            reply = Reply(why.card) if isinstance(why, Ask) else refusal_reply(str(why))
            reply = replace(reply, stamp=stamp_of(record))
            reply = await guidance.with_whereabouts(reply, self.store, record, caller, why)
        except ShowForm as fill:
            form_id = self.tickets.pack_form(ticket, fill.move, stamp_of(record))
            return Reply(None, stamp_of(record), form=fill.form, ticket=form_id)
        except DiceWanted as stop:
            assert record
            play = partial(_apply_move, caller, record, ticket)
            find_throws = partial(real_dice.predict_throws, play, ticket.move.entered)
            throws = await self.store.slow_work.run(caller.guild, find_throws, budget)
            return self.tickets.ask_for_dice(stamp_of(record), ticket, stop, throws)
        reply = replace(reply, needs_member=ChannelVisibility.UNKNOWN in caller.access.values())
        return _note_typed_commands(reply, ticket, record)


def _apply_move(caller: Caller, record: Record, ticket: Ticket, dice: Dice) -> Outcome:
    """Play the ticket's move as the caller, and return its outcome without saving it."""
    actor, serial = actor_in(record, caller), record.revision + 1
    outcome = moves.apply(record.ruleset, record.state, actor, ticket.move, dice, serial)
    return tickets.note_unused_dice(outcome, dice)


def _apply_if_quick(
    caller: Caller, record: Record, ticket: Ticket, dice: Dice, budget: Budget
) -> Outcome:
    """Play the move under the lock, or raise `_PlayAgain` if it needs over `QUICK` steps."""
    try:
        with budget, Budget(QUICK):
            return _apply_move(caller, record, ticket, tickets.dice_for(record, ticket, dice))
    except OverBudget:
        raise _PlayAgain from None


async def _run_service_command(job: Job, ticket: Ticket) -> Reply:
    """Run a service command, and add any change to the caller's campaign to its reply."""
    action, old = ticket.move.action, job.record_or_none
    reply = await SERVICE_COMMANDS[type(action)](job, action)
    new = old and await campaigns.by_id(job.db, old.guild, old.id)
    if old is None or new is None or new.revision == old.revision:
        return reply
    if type(action) in undo.COMMANDS:
        reply = await groups.warn_after_undo(job, old, new, reply)
    rest = reply.rest and replace(reply.rest, pressed=ticket.on_rest_card, gms=new.gms)
    others = [record for record in reply.changed if record.id != new.id]
    return replace(reply, rest=rest, changed=(new, *others))


def _reply_to_move(
    ticket: Ticket, old: Record, outcome: Outcome, ping: tuple[Mention, ...], new: Record
) -> Reply:
    """Return the reply to a move that made `old` into `new`, keeping secret options private."""
    # An offer, such as Resume, is on the last card of a rest, and not on a copy of the next one's.
    pressed = ticket.on_rest_card and not isinstance(ticket.move.action, Offered)
    reply = outcome_reply(new, outcome, ping, pressed)
    is_private = outcome.card and outcome.card.private
    is_command = ticket.message is None
    if is_command and not is_private and log.options_reveal_secrets(old, ticket.move.action):
        reply = replace(reply, aside=log.PRIVATE_ANSWER)
    return _note_typed_commands(reply, ticket, old)


def _note_typed_commands(reply: Reply, ticket: Ticket, before: Record | None) -> Reply:
    """Set the reply's `slash_words`: commands that users' text may spell, so are not linked."""
    kind = type(ticket.move.action)
    if kind in SERVICE_COMMANDS and kind not in _MAY_LINK_COMMANDS:
        return replace(reply, slash_words=None)
    states = [record.state for record in (before, *reply.changed) if record]
    words = replies.find_slash_words(*states, move=ticket.move)
    return replace(reply, slash_words=words.union(reply.slash_words or ()))
