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
from bot.service import replies
from bot.service.caller import stamp_of
from bot.service.replies import Reply, following, of_outcome
from bot.store import campaigns, journal, posts
from bot.store.campaigns import Record
from bot.store.database import Session, Stopping, Store, StoreError

logger = logging.getLogger("respite")

Press = Callable[[Game, Dice, int], Outcome]
Post = Callable[[Reply, int, int], Awaitable[None]]  # a reply, a server and a channel

_THE_BOT = journal.Author(None, gm=True)
_MOST_AT_ONCE = 16


async def _commit(
    store: Store, dice: Dice, budget: Budget, old: Record, press: Press
) -> Reply | None:
    """Work the press out away from the lock, and store it. None if it has been overtaken."""
    work = partial(press, old.game, dice, old.revision + 1)
    try:
        outcome = await store.slow_work.run(old.guild, work, budget)
    except OverBudget:
        raise NeedsGM("It is too much work to check that it could kill nobody.") from None
    async with store.session() as db:
        now = await campaigns.by_id(db, old.guild, old.id)
        if now is None or (now.revision, now.state) != (old.revision, old.state):
            return None
        new = replace(now, state=outcome.campaign)
        change = journal.prepare(now, new, outcome.events, _THE_BOT, True, rest_step=True)
        reply = of_outcome(change.record, outcome)
        async with db.transaction():
            await journal.commit(db, change)
            if outcome.ending and now.card:
                await posts.put_ending(db, now.id, stamp_of(now).rest, *now.card)
    return replace(reply, typed=replies.typed_commands(old.state, new.state))


def _needs_no_approval(record: Record) -> bool:
    """Return whether a rest has been asked for that the settings let begin by itself."""
    rest = record.state.rest
    return bool(rest and not rest.approved and unattended.waives_approval(record.game))


async def _approve(store: Store, dice: Dice, budget: Budget, asked: Record) -> Reply | None:
    """Begin the rest, whatever else is done meanwhile. None if it is no longer a request."""
    record: Record | None = asked
    while record and _needs_no_approval(record) and stamp_of(record).rest == stamp_of(asked).rest:
        if reply := await _commit(store, dice, budget, record, unattended.approve):
            return reply
        async with store.session() as db:
            record = await campaigns.by_id(db, asked.guild, asked.id)
    return None


async def _begin_at_once(store: Store, dice: Dice, budget: Budget, asked: Reply) -> Reply:
    """Return the reply to a request for a rest, with the rest begun if it may be."""
    try:
        begun = await _approve(store, dice, budget, asked.changed[0])
    except NeedsGM as why:
        lines = [str(why), "It begins by itself once that is put right."]
        return replace(asked, card=Card("This rest waits for a GM", lines, private=True))
    if not (begun and begun.rest and asked.rest):
        return asked
    rest = replace(begun.rest, at=None, place=Placement.NEW_REST_CARD, pressed=asked.rest.pressed)
    return replace(begun, rest=rest)


def _was_held_up(before: Record, now: Record) -> bool:
    """Return whether the open request could not have begun by itself before this change.

    One that an undo has just put back was not: a GM took its beginning back, and it stays so.
    """
    if before.state.in_rest or stamp_of(before).rest != stamp_of(now).rest:
        return False
    try:
        unattended.require_can_begin(before.game, before.revision + 1)
    except NeedsGM:
        return True
    return not _needs_no_approval(before)


async def _begin_if_put_right(
    store: Store, dice: Dice, budget: Budget, before: Record | None, now: Record
) -> Reply | None:
    """Begin a request if the change has removed the last thing that held it up."""
    if not _needs_no_approval(now):
        return None
    try:
        if before and before.id == now.id:
            held_up = partial(_was_held_up, before, now)
            if not await store.slow_work.run(now.guild, held_up, budget):
                return None
        begun = await _approve(store, dice, budget, now)
    except (NeedsGM, OverBudget):
        return None
    if not (begun and begun.rest):
        return None
    # The request's card may be far up the channel by now.
    return replace(begun, rest=replace(begun.rest, place=Placement.NEW_REST_CARD))


async def begin_if_waived(
    store: Store, dice: Dice, budget: Budget, before: Record | None, reply: Reply
) -> Reply:
    """Return the reply to a change, once any rest that needs no GM after it has begun."""
    try:
        for now in reply.changed:
            if reply.rest and stamp_of(now).rest == now.revision:
                return await _begin_at_once(store, dice, budget, reply)
            if begun := await _begin_if_put_right(store, dice, budget, before, now):
                async with store.session() as db:
                    channel = await _home_of(db, now)
                if channel:
                    reply = replace(reply, then=(*reply.then, (channel, begun)))
    except StoreError as error:  # the change stands, and must be shown
        logger.error("%s", error)
    except Stopping:
        pass  # likewise
    return reply


async def _home_of(db: Session, record: Record) -> int | None:
    """Return the channel to post about its rest in, or None if the campaign is parked."""
    channel = await campaigns.channel_of(db, record.id)
    return record.card[0] if channel and record.card else channel


async def _hold(store: Store, record: Record) -> Reply | None:
    """Leave Finish to a GM. The first time, return a reply that says so on the card."""
    async with store.session() as db:
        now = await campaigns.by_id(db, record.guild, record.id)
        if now is None or now.revision != record.revision or now.deadline is None:
            return None
        await journal.hold_deadline(db, now)
    held = replace(now, deadline=replace(now.deadline, held=True))
    reply = None if now.deadline.held else await following(store, held)
    return reply and replace(reply, changed=(held,), typed=replies.typed_commands(now.state))


async def _finish(
    store: Store, dice: Dice, guild: int, id: int, now: int
) -> tuple[Reply, int] | None:
    """Finish one campaign's rest if it is still due. Return what to post, and in which channel."""
    async with store.session() as db:
        record = await campaigns.by_id(db, guild, id)
        channel = await _home_of(db, record) if record else None
    if not (record and channel and record.deadline and record.deadline.at <= now):
        return None
    try:
        reply = await _commit(store, dice, Budget(), record, unattended.finish)
    except NeedsGM:
        reply = await _hold(store, record)
    if reply is None:
        return None
    if reply.card:
        reply = replace(reply, card=replace(reply.card, footer="Its time was up."))
    return reply, channel


class Timers:
    """Finishes the rests whose time is up, each server's apart from the others'."""

    def __init__(self, store: Store, dice: Dice) -> None:
        self._store, self._dice = store, dice
        self._under_way: dict[int, asyncio.Task[list[BaseException | None]]] = {}
        # After an outage, very many may be due. Play must not wait behind them all.
        self._room = asyncio.Semaphore(_MOST_AT_ONCE)

    async def finish_overdue(self, post: Post, now: int, wait: float | None = None) -> None:
        """Finish every rest that is due. One that fails stops no other, and raises at the end.

        A server that takes over `wait` seconds carries on, and a later call hears how it went.
        """
        async with self._store.session() as db:
            due = await journal.overdue(db, now)
        for guild, rows in groupby(sorted(due, key=itemgetter(0)), itemgetter(0)):
            if guild not in self._under_way:
                work = self._finish_in(guild, [id for _, id in rows], post, now)
                self._under_way[guild] = asyncio.create_task(work)
        if self._under_way:
            await asyncio.wait(self._under_way.values(), timeout=wait)
        done = [guild for guild, task in self._under_way.items() if task.done()]
        failures = [error for guild in done for error in self._under_way.pop(guild).result()]
        if failure := next(filter(None, failures), None):
            raise failure

    async def _finish_in(
        self, guild: int, campaigns: list[int], post: Post, now: int
    ) -> list[BaseException | None]:
        posts, failures = [], list[BaseException | None]()
        for id in campaigns:
            try:
                async with self._room:
                    self._store.require_running()
                    finished = await _finish(self._store, self._dice, guild, id, now)
                if finished:
                    reply, channel = finished
                    posts.append(asyncio.ensure_future(post(reply, guild, channel)))
            except Stopping:
                break
            except Exception as error:
                failures.append(error)
        return failures + await asyncio.gather(*posts, return_exceptions=True)
