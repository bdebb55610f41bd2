"""Finding and removing what is stored about a user, or a server that has gone."""

import sqlite3
from collections.abc import Collection
from contextlib import suppress

from msgspec import Struct

from bot.store import campaigns, journal
from bot.store.campaigns import Record, as_json
from bot.store.database import Session


class Trace(Struct, frozen=True):
    """A user's part in one campaign. `characters` includes deleted ones."""

    record: Record
    characters: set[int]
    actions: int


async def traces(db: Session, user: int) -> list[Trace]:
    rows = await db.run(
        f"SELECT {campaigns.COLUMNS} FROM participant "
        "JOIN campaign ON campaign.id = participant.campaign WHERE user = ?",
        user,
    )
    found = []
    for row in rows:
        record, key = campaigns.from_row(row, db.rulesets), (row[0], user)
        owned = await db.run(
            "SELECT character FROM ownership WHERE campaign = ? AND user = ?", *key
        )
        acts = await db.run("SELECT count(*) FROM journal WHERE campaign = ? AND actor = ?", *key)
        found.append(Trace(record, {id for (id,) in owned}, acts[0][0]))
    return found


async def erase_history(db: Session, trace: Trace, user: int) -> None:
    """Before-images hold whole sheets and ids, so every one of the campaign's goes."""
    campaign, gone = trace.record.id, as_json(sorted(trace.characters))
    theirs = "campaign = ?1 AND character IN (SELECT value FROM json_each(?2))"
    rows = await db.run(
        f"SELECT {journal.COLUMNS} FROM journal WHERE campaign = ?1 "
        f"AND seq IN (SELECT seq FROM appearance WHERE {theirs})",
        campaign,
        gone,
    )
    kept = [
        (
            as_json([e for e in entry.events if trace.characters.isdisjoint(e.about)]),
            campaign,
            entry.seq,
        )
        for entry in map(journal.from_row, rows)
    ]
    await db.run_many("UPDATE journal SET events = ? WHERE campaign = ? AND seq = ?", kept)
    await db.run(f"DELETE FROM appearance WHERE {theirs}", campaign, gone)
    await db.run("UPDATE journal SET before = NULL WHERE campaign = ? AND before NOTNULL", campaign)
    await db.run(
        "UPDATE journal SET actor = NULL, interaction = NULL, step = NULL "
        "WHERE campaign = ? AND actor = ?",
        campaign,
        user,
    )
    await db.run("DELETE FROM ownership WHERE campaign = ? AND user = ?", campaign, user)
    await db.run("DELETE FROM participant WHERE campaign = ? AND user = ?", campaign, user)


async def flush(db: Session) -> None:
    """Empty the write-ahead log, where erased pages linger.

    This follows a commit, so it neither fails nor waits for a reader. Each purge tries again.
    """
    ((patience,),) = await db.run("PRAGMA busy_timeout")
    await db.run("PRAGMA busy_timeout = 0")
    with suppress(sqlite3.OperationalError):
        await db.run("PRAGMA wal_checkpoint(TRUNCATE)")
    await db.run(f"PRAGMA busy_timeout = {patience}")


async def note_departure(db: Session, guild: int, now: int) -> None:
    sql = "INSERT OR IGNORE INTO departure SELECT guild, ? FROM campaign WHERE guild = ? LIMIT 1"
    await db.run(sql, now, guild)


async def note_return(db: Session, guild: int) -> None:
    await db.run("DELETE FROM departure WHERE guild = ?", guild)


async def reconcile(db: Session, joined: Collection[int], now: int) -> None:
    """`joined` is every server that the bot is in, those in an outage included."""
    here, ids = "(SELECT value FROM json_each(?1))", as_json(list(joined))
    async with db.transaction():
        await db.run(f"DELETE FROM departure WHERE guild IN {here}", ids)
        await db.run(
            f"INSERT OR IGNORE INTO departure "
            f"SELECT guild, ?2 FROM campaign WHERE guild NOT IN {here}",
            ids,
            now,
        )


async def purge(db: Session, left_before: int) -> int:
    """Returns how many servers' data went."""
    async with db.transaction():
        due = "SELECT guild FROM departure WHERE at <= ?"
        await db.run(f"DELETE FROM campaign WHERE guild IN ({due})", left_before)
        purged = await db.run("DELETE FROM departure WHERE at <= ? RETURNING guild", left_before)
    await flush(db)
    return len(purged)
