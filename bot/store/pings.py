"""Whom each rest has pinged for. No user's id is kept here."""

import json
from collections.abc import Collection

from bot.store.database import Session

_RECENT_ENTRIES = 500


async def _set(db: Session, campaign: int, rest: int, column: str, value: object) -> None:
    await db.run(
        f"INSERT INTO ping (campaign, rest, {column}) VALUES (?1, ?2, ?3) "
        f"ON CONFLICT DO UPDATE SET {column} = ?3",
        campaign,
        rest,
        value,
    )


async def turns(db: Session, campaign: int, rest: int) -> frozenset[int]:
    rows = await db.run("SELECT turns FROM ping WHERE campaign = ? AND rest = ?", campaign, rest)
    return frozenset(json.loads(rows[0][0]) if rows else ())


async def set_turns(db: Session, campaign: int, rest: int, pinged: Collection[int]) -> None:
    await _set(db, campaign, rest, "turns", json.dumps(sorted(pinged)))


async def nudged_at(db: Session, campaign: int, rest: int) -> int:
    """Return the time of the last nudge in that rest or any later one, or 0."""
    sql = "SELECT max(nudged_at) FROM ping WHERE campaign = ? AND rest >= ?"
    return (await db.run(sql, campaign, rest))[0][0] or 0


async def set_nudged(db: Session, campaign: int, rest: int, at: int) -> None:
    await _set(db, campaign, rest, "nudged_at", at)


async def set_withdrawn(db: Session, campaign: int, rest: int, seq: int) -> None:
    await _set(db, campaign, rest, "withdrawn", seq)


async def took_back(db: Session, campaign: int, revision: int, user: int, since: int) -> bool:
    """Return whether the user has lately withdrawn a request for a rest, or had one undone."""
    rows = await db.run(
        "SELECT 1 FROM journal WHERE campaign = ?1 AND seq > ?2 AND actor = ?3 AND at > ?4 "
        "AND (seq = rest AND undone OR seq IN (SELECT withdrawn FROM ping WHERE campaign = ?1))",
        campaign,
        revision - _RECENT_ENTRIES,
        user,
        since,
    )
    return bool(rows)
