"""Carrying out erasures: a user's, those that a backup is too old to hold, and a server's."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from functools import partial
from pathlib import Path

from cachetools import TTLCache

from bot.engine.cards import Card
from bot.engine.formatting import count
from bot.service.repeating import every
from bot.service.replies import Notice, Reply
from bot.store import backups, campaigns, erasure, removal
from bot.store.campaigns import Record
from bot.store.database import Session, Store, StoreError
from bot.store.erasure import Farewell

RETRY_SECONDS = 2
_REMOVAL_SECONDS = 60

Tell = Callable[[Reply], Awaitable[None]]


async def finish(store: Store, queued: Sequence[int]) -> None:
    """Carry out these campaigns' erasures. A campaign that fails does not hold up the others."""
    failure = None
    for campaign in queued:
        try:
            await erasure.finish(store, campaign)
        except StoreError as error:
            failure = error
    async with store.session() as db:
        await erasure.flush(db)
    if failure:
        raise failure


def _farewell_card(record: Record, farewell: Farewell) -> Card:
    lines = ["Someone has erased their data with /privacy."]
    if farewell.characters:
        lines.append(f"{count(farewell.characters, 'character')} left the campaign with them.")
    if not record.gms:
        lines.append("The campaign has no GM now. An admin can name one with /config gm.")
    return Card("Someone has left", lines, tone="warning")


async def _news(db: Session, farewell: Farewell) -> Reply:
    record = await campaigns.by_id(db, farewell.guild, farewell.campaign)
    if record is None:
        return Reply()
    card, seats = _farewell_card(record, farewell), await campaigns.seats(db, record.guild)
    channels = [seat.channel for seat in seats if seat.campaign == record.id and seat.playing]
    return Reply(notices=tuple(Notice(channel, card) for channel in channels), changed=(record,))


async def news(store: Store, finished: Iterable[Farewell]) -> Reply:
    """Return the notices for these farewells' tables, and the campaigns to draw again."""
    notices: list[Notice] = []
    changed: list[Record] = []
    for farewell in finished:
        async with store.session() as db:
            reply = await _news(db, farewell)
        notices += reply.notices
        changed += reply.changed
    return Reply(notices=tuple(notices), changed=tuple(changed))


async def _finish_all(store: Store) -> None:
    async with store.session() as db:
        queued = await erasure.unfinished(db)
    if queued:
        await finish(store, queued)


async def _tell_all(store: Store, tell: Tell) -> None:
    async with store.session() as db:
        finished = await erasure.start_trying_notices(db)
    for farewell in finished:
        await tell(await news(store, [farewell]))
        async with store.session() as db:
            await erasure.remove_notice(db, farewell)


async def keep_finishing(store: Store, tell: Tell) -> None:
    """Finish any erasure or deletion that was cut short, for as long as the bot runs.

    `tell` posts a reply's notices and redraws its campaigns. If it raises, it is called again.
    """
    await asyncio.gather(
        every(RETRY_SECONDS, "An erasure", partial(_finish_all, store)),
        every(RETRY_SECONDS, "Announcing an erasure", partial(_tell_all, store, tell)),
        every(_REMOVAL_SECONDS, "Deleting a campaign", partial(removal.remove_hidden, store)),
    )


async def erase_again(store: Store, beside: Path) -> int:
    """Return how many people were erased again. `beside` is the database whose ledger it is."""
    noted = backups.ledger_entries(beside)
    if not noted:
        return 0
    queued = []
    async with store.session() as db, db.transaction():
        missed = await backups.missed_erasures(db, beside)
        for user, guild, not_theirs in missed:
            # Their tables were told the first time.
            queued += await erasure.queue(db, user, guild, announce=False, keep=not_theirs)
        await backups.mark_applied(db, list(noted))
    await finish(store, queued)
    return len({user for user, _, _ in missed})


logger = logging.getLogger("respite")

GRACE_DAYS = 30
_NOTE_SECONDS = 3600


class Presence:
    """Counts play as presence, since a server can add the commands without the bot as a member."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._noted = TTLCache[int, bool](100_000, _NOTE_SECONDS, timer=time.time)

    async def note_play(self, guild: int) -> None:
        """Restart the server's 30 days. This takes the database lock once an hour at most."""
        if guild in self._noted:
            return
        try:
            async with self._store.session() as db:
                # An hour ahead, to cover the play that this note stands for.
                await removal.postpone_departure(db, guild, int(time.time()) + _NOTE_SECONDS)
        except StoreError as error:
            logger.warning("A server's play will be noted at its next command: %s", error)
        else:
            self._noted[guild] = True


async def server_removed(store: Store, guild: int) -> None:
    async with store.session() as db:
        await removal.add_departure(db, guild, int(time.time()))


async def server_joined(store: Store, guild: int) -> None:
    async with store.session() as db:
        await removal.remove_departure(db, guild)


async def sweep_servers(store: Store, member_of: Collection[int]) -> int:
    """Notice removals that happened offline, and return how many servers' time was up."""
    now = int(time.time())
    async with store.session() as db:
        # A server that is first missed now may play for an hour before that is noted again.
        await removal.reconcile_departures(db, member_of, now + _NOTE_SECONDS)
    return await removal.purge(store, now - GRACE_DAYS * backups.DAY)
