"""The campaigns that /character move starts in threads.

A campaign and all its splits are a family, which has one list of GMs and one of blocks. A split
has rejoined once its last character has left and no channel plays it. Only its log remains.
"""

from bot.store.campaigns import FAMILY
from bot.store.database import Session

_REJOINED = """
    split_in NOTNULL
    AND NOT EXISTS (SELECT 1 FROM channel WHERE channel.campaign = campaign.id AND playing)
    AND NOT EXISTS (SELECT 1 FROM json_each(state, '$.characters'))
"""


async def attach(db: Session, id: int, parent: int, thread: int) -> None:
    """Make a campaign the split of `parent` in that thread, with the family's GMs and blocks."""
    await db.run(
        "UPDATE campaign SET split_in = ?3, (origin, gms, blocked) = "
        "(SELECT ifnull(origin, id), gms, blocked FROM campaign WHERE id = ?2) WHERE id = ?1",
        id,
        parent,
        thread,
    )
    await db.run(
        "INSERT OR IGNORE INTO participant SELECT value ->> 'id', campaign.id "
        "FROM campaign, json_each(gms) WHERE campaign.id = ? AND value ->> 'kind' = 'user'",
        id,
    )


async def relatives(db: Session, id: int) -> list[int]:
    """Return the rest of the campaign's family, apart from the splits that have rejoined."""
    sql = f"SELECT id FROM campaign WHERE id IN ({FAMILY}) AND id != ?1 AND NOT ({_REJOINED})"
    return [other for (other,) in await db.run(sql, id)]


async def rejoined(db: Session, guild: int) -> list[int]:
    sql = f"SELECT id FROM campaign WHERE guild = ? AND {_REJOINED} ORDER BY id"
    return [id for (id,) in await db.run(sql, guild)]
