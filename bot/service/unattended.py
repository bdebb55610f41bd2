"""The bot's own presses: Approve where a table needs no approval, and Finish when time is up.

Each is a journal entry of its own with no actor, and is rolled with the bot's dice.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from bot.engine.actions import Action, AskRest, BoardRest
from bot.engine.dice.rolls import Dice
from bot.engine.outcome import Outcome, Placement
from bot.engine.ruleset import Ruleset
from bot.engine.state import AnyCampaign
from bot.engine.text.cards import Card
from bot.play import unattended
from bot.play.unattended import NeedsGM
from bot.service import typed
from bot.service.replies import Reply, following, of_outcome
from bot.store import campaigns, deadlines
from bot.store.campaigns import Record
from bot.store.database import Stopping, Store
from bot.store.errors import StoreError
from bot.store.log import journal

logger = logging.getLogger("respite")

Press = Callable[[Ruleset, AnyCampaign, Dice, int], Outcome]
Post = Callable[[Reply, int, int], Awaitable[None]]  # a reply, a server and a channel

_THE_BOT = journal.Author(None, gm=True)


async def _commit(store: Store, dice: Dice, old: Record, press: Press) -> Reply | None:
    """Work the press out away from the lock, and store it. None if it has been overtaken."""
    outcome = await asyncio.to_thread(press, old.ruleset, old.state, dice, old.revision + 1)
    async with store.session() as db:
        now = await campaigns.by_id(db, old.guild, old.id)
        if now is None or (now.revision, now.state) != (old.revision, old.state):
            return None
        new = replace(now, state=outcome.campaign)
        change = journal.prepare(now, new, outcome.events, _THE_BOT, True, rest_step=True)
        reply = of_outcome(change.record, outcome)
        await journal.commit(db, change)
    return replace(reply, typed=typed.commands(old.state, new.state))


async def _approve(store: Store, dice: Dice, asked: Record) -> Reply | None:
    """Begin the rest, whatever else is done meanwhile. None if it is no longer a request."""
    record: Record | None = asked
    while record and (rest := record.state.rest) and rest.id == asked.revision:
        if rest.approved or not unattended.waives_approval(record.ruleset, record.state):
            break
        if reply := await _commit(store, dice, record, unattended.approve):
            return reply
        async with store.session() as db:
            record = await campaigns.by_id(db, asked.guild, asked.id)
    return None


async def begin_if_waived(store: Store, dice: Dice, action: Action, asked: Reply) -> Reply:
    """Return the reply to an action. If it asked for a rest that needs no GM, that has begun."""
    if not (isinstance(action, AskRest | BoardRest) and asked.changed and asked.rest):
        return asked
    try:
        begun = await _approve(store, dice, asked.changed[0])
    except NeedsGM as why:
        lines = [str(why), "If you can put that right, press More…, then Withdraw, and ask again."]
        return replace(asked, card=Card("This rest waits for a GM", lines, private=True))
    except StoreError as error:  # the request stands, and its card must be shown
        logger.error("%s", error)
        return asked
    if begun is None or begun.rest is None:
        return asked
    rest = replace(begun.rest, at=None, place=Placement.NEW_REST_CARD, pressed=asked.rest.pressed)
    return replace(begun, rest=rest)


async def _hold(store: Store, record: Record) -> Reply | None:
    """Leave Finish to a GM. The first time, return a reply that says so on the card."""
    async with store.session() as db:
        now = await campaigns.by_id(db, record.guild, record.id)
        if now is None or now.revision != record.revision or now.deadline is None:
            return None
        await deadlines.hold(db, now)
    held = replace(now, deadline=replace(now.deadline, held=True))
    reply = None if now.deadline.held else following(held)
    return reply and replace(reply, changed=(held,), typed=typed.commands(now.state))


async def _finish(
    store: Store, dice: Dice, guild: int, id: int, now: int
) -> tuple[Reply, int] | None:
    """Finish one campaign's rest if it is still due. Return what to post, and in which channel."""
    async with store.session() as db:
        record = await campaigns.by_id(db, guild, id)
        channel = await campaigns.channel_of(db, id)
    if not (record and channel and record.deadline and record.deadline.at <= now):
        return None
    try:
        reply = await _commit(store, dice, record, unattended.finish)
    except NeedsGM:
        reply = await _hold(store, record)
    if reply is None:
        return None
    if reply.card:
        reply = replace(reply, card=replace(reply.card, footer="Its time was up."))
    return reply, record.card[0] if record.card else channel


async def finish_overdue(store: Store, dice: Dice, post: Post, now: int) -> None:
    """Finish every rest whose time is up. One that fails stops no other, and raises at the end."""
    async with store.session() as db:
        due = await deadlines.due(db, now)
    posts, failures = [], list[BaseException | None]()
    for guild, id in due:
        try:
            store.require_running()
            if finished := await _finish(store, dice, guild, id, now):
                reply, channel = finished
                posts.append(asyncio.ensure_future(post(reply, guild, channel)))
        except Stopping:
            break
        except Exception as error:
            failures.append(error)
    failures += await asyncio.gather(*posts, return_exceptions=True)
    if failure := next(filter(None, failures), None):
        raise failure
