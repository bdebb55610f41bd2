"""The bot's own presses: Approve where a table needs no approval, and Finish when time is up.

Each is a journal entry of its own with no actor, and is rolled with the bot's dice.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import groupby
from operator import itemgetter

from msgspec.structs import replace

from bot.engine.budget import Budget, OverBudget
from bot.engine.cards import Card
from bot.engine.dice.rolls import Dice
from bot.engine.outcome import Outcome, Placement
from bot.engine.ruleset import Game
from bot.play import unattended
from bot.play.unattended import NeedsGM
from bot.service.caller import stamp_of
from bot.service.replies import Reply, find_slash_words, outcome_reply, rest_card_reply
from bot.store import campaigns, journal, posts
from bot.store.campaigns import Record
from bot.store.database import Session, Stopping, Store, StoreError

logger = logging.getLogger("respite")

Press = Callable[[Game, Dice, int], Outcome]
Post = Callable[[Reply, int, int], Awaitable[None]]  # takes a reply, a server and a channel

_THE_BOT = journal.Author(None, gm=True)
_MAX_CONCURRENT = 16


async def _play_and_save(
    store: Store, dice: Dice, budget: Budget, old: Record, press: Press
) -> Reply | None:
    """Play the bot's press without the lock, and save it. None if the campaign has changed.

    Raises `NeedsGM` if the press must be left to a GM, or is too much work to check.
    """
    work = partial(press, old.game, dice, old.revision + 1)
    try:
        outcome = await store.slow_work.run(old.guild, work, budget)
    except OverBudget:
        raise NeedsGM("It is too much work to check that it could kill nobody.") from None
    async with store.session() as db:
        current = await campaigns.by_id(db, old.guild, old.id)
        if current is None or (current.revision, current.state) != (old.revision, old.state):
            return None
        new = replace(current, state=outcome.campaign)
        change = journal.prepare(current, new, outcome.events, _THE_BOT, True, rest_step=True)
        reply = outcome_reply(change.record, outcome)
        async with db.transaction():
            await journal.commit(db, change)
            if outcome.rest_ending and current.card:
                await posts.put_ending(db, current.id, stamp_of(current).rest, *current.card)
    return replace(reply, slash_words=find_slash_words(old.state, new.state))


def _needs_no_approval(record: Record) -> bool:
    """Return whether a rest has been asked for that the settings let begin by itself."""
    rest = record.state.rest
    return bool(rest and not rest.approved and unattended.waives_approval(record.game))


async def _approve_request(
    store: Store, dice: Dice, budget: Budget, request: Record
) -> Reply | None:
    """Approve the rest requested in this record, or raise `NeedsGM`. Retry if the campaign changes.

    Return None if that rest has meanwhile gone, been approved, or come to need approval.
    """
    record: Record | None = request
    while record and _needs_no_approval(record) and stamp_of(record).rest == stamp_of(request).rest:
        if reply := await _play_and_save(store, dice, budget, record, unattended.approve):
            return reply
        record = await store.in_session(campaigns.by_id, request.guild, request.id)
    return None


async def _begin_new_request(store: Store, dice: Dice, budget: Budget, reply: Reply) -> Reply:
    """Begin a newly requested rest if it needs no GM. Return what to show in place of `reply`."""
    try:
        begun = await _approve_request(store, dice, budget, reply.changed[0])
    except NeedsGM as why:
        lines = [str(why), "It begins by itself once that is put right."]
        return replace(reply, card=Card("This rest waits for a GM", lines, private=True))
    if not (begun and begun.rest and reply.rest):
        return reply
    rest = replace(begun.rest, at=None, place=Placement.NEW_REST_CARD, pressed=reply.rest.pressed)
    return replace(begun, rest=rest)


def _was_held_up(before: Record, now: Record) -> bool:
    """Return whether the rest requested in `now` could not have begun by itself in `before`.

    False for a request that an undo has just put back, so that the GM's undo is not reversed.
    """
    if before.state.in_rest or stamp_of(before).rest != stamp_of(now).rest:
        return False
    try:
        unattended.require_can_begin(before.game, before.revision + 1)
    except NeedsGM:
        return True
    return not _needs_no_approval(before)


async def _begin_held_up_request(
    store: Store, dice: Dice, budget: Budget, before: Record | None, now: Record
) -> Reply | None:
    """Begin a requested rest if the change from `before` to `now` removed its last obstacle."""
    if not _needs_no_approval(now):
        return None
    try:
        if before and before.id == now.id:
            held_up = partial(_was_held_up, before, now)
            if not await store.slow_work.run(now.guild, held_up, budget):
                return None
        begun = await _approve_request(store, dice, budget, now)
    except (NeedsGM, OverBudget):
        return None
    if not (begun and begun.rest):
        return None
    # The request's card may be far up the channel by now.
    return replace(begun, rest=replace(begun.rest, place=Placement.NEW_REST_CARD))


async def begin_rests_needing_no_gm(
    store: Store, dice: Dice, budget: Budget, before: Record | None, reply: Reply
) -> Reply:
    """Approve each rest that needs no GM after a change, and add that to the change's reply."""
    try:
        for now in reply.changed:
            if reply.rest and stamp_of(now).rest == now.revision:  # this change asked for the rest
                return await _begin_new_request(store, dice, budget, reply)
            if begun := await _begin_held_up_request(store, dice, budget, before, now):
                channel = await store.in_session(_rest_channel, now)
                if channel:
                    reply = replace(reply, follow_ups=(*reply.follow_ups, (channel, begun)))
    except StoreError as error:  # the change has been saved, and must be shown
        logger.error("%s", error)
    except Stopping:
        pass  # likewise
    return reply


async def _rest_channel(db: Session, record: Record) -> int | None:
    """Return the channel to post about the campaign's rest in, or None if it is parked."""
    channel = await campaigns.home_channel(db, record.id)
    return record.card[0] if channel and record.card else channel


async def _leave_to_gm(store: Store, record: Record) -> Reply | None:
    """Mark an overdue rest as needing a GM. Return its card's update the first time, else None."""
    async with store.session() as db:
        current = await campaigns.by_id(db, record.guild, record.id)
        if current is None or current.revision != record.revision or current.deadline is None:
            return None
        await journal.hold_deadline(db, current)
    held = replace(current, deadline=replace(current.deadline, held=True))
    reply = None if current.deadline.held else await rest_card_reply(store, held)
    return reply and replace(reply, changed=(held,), slash_words=find_slash_words(current.state))


async def _finish_if_due(
    store: Store, dice: Dice, guild: int, id: int, now: int
) -> tuple[Reply, int] | None:
    """Finish a campaign's rest if still due, or leave it to a GM. Return any reply and channel."""
    async with store.session() as db:
        record = await campaigns.by_id(db, guild, id)
        channel = await _rest_channel(db, record) if record else None
    if not (record and channel and record.deadline and record.deadline.at <= now):
        return None
    try:
        reply = await _play_and_save(store, dice, Budget(), record, unattended.finish)
    except NeedsGM:
        reply = await _leave_to_gm(store, record)
    if reply and reply.card:
        reply = replace(reply, card=replace(reply.card, footer="Its time was up."))
    return (reply, channel) if reply else None


class Timers:
    """Finishes the rests whose time is up, in a separate task for each server."""

    def __init__(self, store: Store, dice: Dice) -> None:
        self._store, self._dice = store, dice
        self._tasks: dict[int, asyncio.Task[list[BaseException | None]]] = {}
        # After an outage, very many may be due. Play must not wait behind them all.
        self._slots = asyncio.Semaphore(_MAX_CONCURRENT)

    async def finish_overdue(self, post: Post, now: int, wait: float | None = None) -> None:
        """Finish every rest that is due. A failure stops no other rest, and is raised at the end.

        A server's task that takes over `wait` seconds carries on, and a later call gets its result.
        """
        due = await self._store.in_session(journal.find_overdue_rests, now)
        for guild, rows in groupby(sorted(due, key=itemgetter(0)), itemgetter(0)):
            if guild not in self._tasks:
                work = self._finish_in_guild(guild, [id for _, id in rows], post, now)
                self._tasks[guild] = asyncio.create_task(work)
        if self._tasks:
            await asyncio.wait(self._tasks.values(), timeout=wait)
        done = [guild for guild, task in self._tasks.items() if task.done()]
        failures = [error for guild in done for error in self._tasks.pop(guild).result()]
        if failure := next(filter(None, failures), None):
            raise failure

    async def _finish_in_guild(
        self, guild: int, ids: list[int], post: Post, now: int
    ) -> list[BaseException | None]:
        """Finish and post these campaigns' rests. Return the errors, and a None for each post."""
        posting, failures = [], list[BaseException | None]()
        for id in ids:
            try:
                async with self._slots:
                    self._store.require_running()
                    finished = await _finish_if_due(self._store, self._dice, guild, id, now)
                if finished:
                    reply, channel = finished
                    posting.append(asyncio.ensure_future(post(reply, guild, channel)))
            except Stopping:
                break
            except Exception as error:
                failures.append(error)
        return failures + await asyncio.gather(*posting, return_exceptions=True)
