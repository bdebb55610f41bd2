"""Finished erasures that a table has still to be told of."""

from collections.abc import Collection

from msgspec import Struct

from bot.store.campaigns import as_json
from bot.store.database import Session

_RETURNED = "id, (SELECT guild FROM campaign WHERE id = farewell.campaign), campaign, removed"


class Farewell(Struct, frozen=True):
    id: int
    guild: int
    campaign: int
    characters: int  # how many left the campaign


async def take(db: Session, campaigns: Collection[int]) -> list[Farewell]:
    """Remove and return these campaigns' farewells, except any that is being tried already."""
    sql = "DELETE FROM farewell WHERE NOT tries AND campaign IN (SELECT value FROM json_each(?))"
    return [
        Farewell(*row) for row in await db.run(f"{sql} RETURNING {_RETURNED}", as_json(campaigns))
    ]


async def start_trying(db: Session) -> list[Farewell]:
    """Return every farewell. Each stays until `remove`, so a crash does not lose it."""
    if not await db.run("SELECT 1 FROM farewell LIMIT 1"):
        return []
    rows = await db.run(f"UPDATE farewell SET tries = tries + 1 RETURNING {_RETURNED}")
    return [Farewell(*row) for row in rows]


async def remove(db: Session, farewell: Farewell) -> None:
    await db.run("DELETE FROM farewell WHERE id = ?", farewell.id)
