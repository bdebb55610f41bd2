"""Which Discord application a database belongs to. Only its list of servers shows a removal."""

from collections.abc import Collection

from bot.store.database import Session


async def adopt(db: Session, application: int) -> None:
    await db.run("UPDATE host SET application = ?", application)


async def recognise(db: Session, application: int, joined: Collection[int]) -> bool:
    """Return whether the database belongs to this application.

    One that names no application yet adopts one that is in most of its servers.
    """
    ((owner,),) = await db.run("SELECT application FROM host")
    if owner is not None:
        return bool(owner == application)
    rows = await db.run("SELECT guild FROM campaign WHERE guild EXCEPT SELECT guild FROM departure")
    expected = {guild for (guild,) in rows}
    if expected and 2 * len(expected.intersection(joined)) <= len(expected):
        return False
    await adopt(db, application)
    return True
