"""Erasing a server's data once it has neither the bot as a member nor any play for 30 days."""

import logging
import time
from collections.abc import Collection

from cachetools import TTLCache

from bot.store import departures
from bot.store.batches import removal
from bot.store.database import Store
from bot.store.errors import StoreError
from bot.store.upkeep import backups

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
                await departures.postpone(db, guild, int(time.time()) + _NOTE_SECONDS)
        except StoreError as error:
            logger.warning("A server's play will be noted at its next command: %s", error)
        else:
            self._noted[guild] = True


async def removed(store: Store, guild: int) -> None:
    async with store.session() as db:
        await departures.add(db, guild, int(time.time()))


async def joined(store: Store, guild: int) -> None:
    async with store.session() as db:
        await departures.remove(db, guild)


async def sweep(store: Store, member_of: Collection[int]) -> int:
    """Notice removals that happened offline, and return how many servers' time was up."""
    now = int(time.time())
    async with store.session() as db:
        # A server that is first missed now may play for an hour before that is noted again.
        await departures.reconcile(db, member_of, now + _NOTE_SECONDS)
    return await removal.purge(store, now - GRACE_DAYS * backups.DAY)
