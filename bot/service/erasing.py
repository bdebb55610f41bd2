"""Carrying out erasures: of a user, of users that a restore brought back, and of a server."""

import logging
import time
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from pathlib import Path

from cachetools import TTLCache

from bot.engine.cards import Card
from bot.engine.formatting import count
from bot.service.replies import Notice, Reply
from bot.store import backups, campaigns, erasure, removal
from bot.store.campaigns import Record
from bot.store.database import Session, Store, StoreError
from bot.store.erasure import FinishedErasure, UserData

logger = logging.getLogger("respite")

GRACE_DAYS = 30  # how long a server's data outlasts the bot's removal
_PRESENCE_SECONDS = 3600


async def queue_erasure(
    db: Session, user: int, guild: int | None, found: Iterable[UserData]
) -> list[int]:
    """Record a user's erasure in the ledger and queue it. Return the ids of its campaigns.

    A `guild` of None means every server.
    """
    keys_to_keep = (key for data in found for key in data.other_character_keys)
    async with backups.recording_erasure(db, user, guild, keys_to_keep):
        return await erasure.queue(db, user, guild, announce=True)


async def finish_erasures(store: Store, queued: Sequence[int]) -> None:
    """Carry out the erasures of the campaigns `queued`. A failure is raised after the others."""
    failure = None
    for campaign in queued:
        try:
            await erasure.finish(store, campaign)
        except StoreError as error:
            failure = error
    await store.in_session(Session.checkpoint)
    if failure:
        raise failure


def _notice_card(record: Record, finished: FinishedErasure) -> Card:
    lines = ["Someone has erased their data with /privacy."]
    if finished.characters:
        lines.append(f"{count(finished.characters, 'character')} left the campaign with them.")
    if not record.gms:
        lines.append("The campaign has no GM now. An admin can name one with /config gm.")
    return Card("Someone has left", lines, tone="warning")


async def build_notices(store: Store, erasures: Iterable[FinishedErasure]) -> Reply:
    """Return a reply that announces these erasures, and lists the campaigns to redraw."""
    notices: list[Notice] = []
    changed: list[Record] = []
    for finished in erasures:
        async with store.session() as db:
            record = await campaigns.by_id(db, finished.guild, finished.campaign)
            links = await campaigns.links_in_guild(db, finished.guild)
        if record:
            channels = [s.channel for s in links if s.campaign == record.id and s.playing]
            notices += [Notice(record.guild, id, _notice_card(record, finished)) for id in channels]
            changed.append(record)
    return Reply(notices=tuple(notices), changed=tuple(changed))


async def finish_interrupted(store: Store) -> None:
    """Finish every queued erasure, such as one that a restart cut short."""
    if queued := await store.in_session(erasure.campaigns_being_erased):
        await finish_erasures(store, queued)


async def announce_finished(store: Store, post: Callable[[Reply], Awaitable[None]]) -> None:
    """Announce finished erasures in their channels. If `post` raises, the next call tries again."""
    for finished in await store.in_session(erasure.start_announcing):
        await post(await build_notices(store, [finished]))
        await store.in_session(erasure.mark_announced, finished)


async def reapply_ledger(store: Store, ledger_of: Path) -> int:
    """Repeat any erasures in the ledger that the store lacks. Return how many people that is.

    `ledger_of` is the path of the live database, whose ledger is read.
    """
    ledger = backups.ledger_entries(ledger_of)
    if not ledger:
        return 0
    queued = []
    async with store.session() as db, db.transaction():
        missed = await backups.missed_erasures(db, ledger_of)
        for user, guild, keys_to_keep in missed:
            # These erasures were announced the first time.
            queued += await erasure.queue(db, user, guild, announce=False, keep=keys_to_keep)
        await backups.mark_applied(db, list(ledger))
    await finish_erasures(store, queued)
    return len({user for user, _, _ in missed})


class Presence:
    """Records that a server is in use, since one can add the commands without the bot joining."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._noted = TTLCache[int, bool](100_000, _PRESENCE_SECONDS, timer=time.time)

    async def note_play(self, guild: int) -> None:
        """Restart the grace period of a server that the bot is not in. Writes hourly at most."""
        if guild in self._noted:
            return
        try:
            async with self._store.session() as db:
                # An hour ahead, to cover the play until the next write.
                await removal.postpone_departure(db, guild, int(time.time()) + _PRESENCE_SECONDS)
        except StoreError as error:
            logger.warning("A server's play will be noted at its next command: %s", error)
        else:
            self._noted[guild] = True


async def sweep_servers(store: Store, member_of: Collection[int]) -> int:
    """Note which servers the bot has left, then delete and count those past `GRACE_DAYS`."""
    now = int(time.time())
    # A server that is first missed now may play for an hour before that is noted again.
    await store.in_session(removal.reconcile_departures, member_of, now + _PRESENCE_SECONDS)
    return await removal.delete_departed_servers(store, now - GRACE_DAYS * backups.DAY)
