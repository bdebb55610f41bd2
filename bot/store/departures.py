"""The servers that the bot is not a member of, and since when."""

from collections.abc import Collection

from bot.store.campaigns import as_json
from bot.store.database import Session
from bot.store.log.journal import HIDDEN


async def add(db: Session, guild: int, now: int) -> None:
    """Note that a server has removed the bot, if it has any campaign."""
    sql = (
        "INSERT OR REPLACE INTO departure (guild, at) "
        "SELECT guild, ? FROM campaign WHERE guild = ? LIMIT 1"
    )
    await db.run(sql, now, guild)


async def remove(db: Session, guild: int) -> None:
    await db.run("DELETE FROM departure WHERE guild = ?", guild)


async def postpone(db: Session, guild: int, until: int) -> None:
    """Count a missing server as present until then. For any other, nothing is written."""
    await db.run("UPDATE departure SET at = ?, played = 1 WHERE guild = ?", until, guild)


async def reconcile(db: Session, joined: Collection[int], now: int) -> None:
    """Match the table to `joined`: every server that the bot is in, those in an outage included."""
    here, ids = "(SELECT value FROM json_each(?1))", as_json([HIDDEN, *joined])
    async with db.transaction():
        await db.run(f"DELETE FROM departure WHERE guild IN {here}", ids)
        await db.run(
            f"INSERT OR IGNORE INTO departure (guild, at) "
            f"SELECT guild, ?2 FROM campaign WHERE guild NOT IN {here}",
            ids,
            now,
        )


async def first_due(db: Session, left_before: int) -> int | None:
    """Return a server that has been gone since before that time, if there is one."""
    rows = await db.run("SELECT guild FROM departure WHERE at <= ? LIMIT 1", left_before)
    return int(rows[0][0]) if rows else None
