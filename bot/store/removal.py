"""Deleting whole campaigns in batches, and recording departures: servers that removed the bot."""

import sqlite3
from collections.abc import Collection
from contextlib import suppress

from bot.store.campaigns import as_json
from bot.store.database import Session, Stopping, Store, StoreError
from bot.store.journal import BATCH_BYTES, BATCH_ROWS, HIDDEN_GUILD

# Besides the journal, the tables that grow with a campaign's age, and their keys.
_GROWING_TABLES = {"appearance": "character, seq", "participant": "user", "ownership": "character"}
_SMALL_ROWS_PER_BATCH = 4 * BATCH_ROWS


async def add_departure(db: Session, guild: int, now: int) -> None:
    """Note that a server has removed the bot, if it has any campaign."""
    row = "SELECT guild, ? FROM campaign WHERE guild = ? LIMIT 1"
    await db.run(f"INSERT OR REPLACE INTO departure (guild, at) {row}", now, guild)


async def remove_departure(db: Session, guild: int) -> None:
    await db.run("DELETE FROM departure WHERE guild = ?", guild)


async def postpone_departure(db: Session, guild: int, until: int) -> None:
    """Count a departed server as present until that time. Do nothing for any other server."""
    await db.run("UPDATE departure SET at = ?, played = 1 WHERE guild = ?", until, guild)


async def reconcile_departures(db: Session, joined: Collection[int], now: int) -> None:
    """Record departures for servers not in `joined`, and clear those of the servers in it."""
    joined_ids, ids = "(SELECT value FROM json_each(?1))", as_json([HIDDEN_GUILD, *joined])
    async with db.transaction():
        await db.run(f"DELETE FROM departure WHERE guild IN {joined_ids}", ids)
        absent = f"SELECT guild, ?2 FROM campaign WHERE guild NOT IN {joined_ids}"
        await db.run(f"INSERT OR IGNORE INTO departure (guild, at) {absent}", ids, now)


async def _hide(db: Session, where: str, value: int | str) -> None:
    """Detach the matching campaigns from their server and channels, and drop their erasures."""
    chosen = f"SELECT id FROM campaign WHERE {where}"
    await db.run(f"DELETE FROM channel WHERE campaign IN ({chosen})", value)
    await db.run(f"DELETE FROM erasure WHERE campaign IN ({chosen})", value)
    await db.run(f"UPDATE campaign SET guild = {HIDDEN_GUILD} WHERE {where}", value)


def _last_seq_of_batch(db: sqlite3.Connection, campaign: int) -> int | None:
    """Return the last seq in the campaign's oldest batch of entries, or None if it has none."""
    sql = (
        "SELECT seq, length(events) + ifnull(length(before), 0) FROM journal "
        "WHERE campaign = ? ORDER BY seq LIMIT ?"
    )
    last, bytes_left = None, BATCH_BYTES
    for seq, size in db.execute(sql, (campaign, BATCH_ROWS)):
        last, bytes_left = seq, bytes_left - size
        if bytes_left < 0:
            break
    return last


async def _delete_batch(store: Store, campaign: int) -> bool:
    """Delete one batch of a hidden campaign's rows, and return whether there may be more."""
    last = await store.read(_last_seq_of_batch, campaign)
    async with store.session() as db:
        if last is not None:
            await db.run("DELETE FROM journal WHERE campaign = ? AND seq <= ?", campaign, last)
            return True
        for table, key in _GROWING_TABLES.items():
            keys = f"SELECT {key} FROM {table} WHERE campaign = ?1 LIMIT {_SMALL_ROWS_PER_BATCH}"
            sql = f"DELETE FROM {table} WHERE campaign = ?1 AND ({key}) IN ({keys})"
            await db.run(sql, campaign)
            if await db.fetch_int("SELECT changes()"):
                return True
        await db.run("DELETE FROM campaign WHERE id = ?", campaign)
        await db.checkpoint()
    return False


async def delete_rows(store: Store, campaign: int) -> None:
    """Delete a hidden campaign's rows. If the bot stops first, a later sweep deletes the rest."""
    more = True
    with suppress(Stopping):
        while more:
            async with store.batch():
                more = await _delete_batch(store, campaign)


async def delete_hidden(store: Store) -> None:
    """Delete every hidden campaign, such as those left by an interrupted deletion or import."""
    # An import's campaign is hidden too, until it is whole.
    async with store.importing, store.session() as db:
        hidden = await db.run("SELECT id FROM campaign WHERE guild = ?", HIDDEN_GUILD)
    for (campaign,) in hidden:
        await delete_rows(store, campaign)


async def delete_campaigns(db: Session, *campaigns: int) -> None:
    """Hide these campaigns at once, and then delete their rows with the lock released."""
    async with db.transaction():
        await _hide(db, "id IN (SELECT value FROM json_each(?))", as_json(campaigns))
    async with db.released() as store:
        # They are gone for good by now, and a later sweep deletes whatever rows are left.
        with suppress(StoreError):
            for campaign in campaigns:
                await delete_rows(store, campaign)


async def delete_departed_servers(store: Store, left_before: int) -> int:
    """Delete the campaigns of servers that left before that time, and count those servers."""
    purged = 0
    while True:
        async with store.session() as db, db.transaction():
            sql = "SELECT guild FROM departure WHERE at <= ? LIMIT 1"
            if (guild := await db.fetch_int(sql, left_before)) is None:
                break
            await _hide(db, "guild = ?", guild)
            await remove_departure(db, guild)
        purged += 1
    await delete_hidden(store)
    await store.in_session(Session.checkpoint)
    return purged
