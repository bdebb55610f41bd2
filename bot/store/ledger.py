"""Erasures, noted beside the backups so that a restore can carry them out again.

Each is an empty file named after its time and a hash, so it is there whole or not at all. The
database lists those that it has been through.
"""

import asyncio
import os
import time
from pathlib import Path

from bot.store import backups, hashes
from bot.store.campaigns import as_json
from bot.store.database import Session
from bot.store.errors import StoreError


def _folder(path: Path) -> Path:
    return backups.folder(path) / "erasures"


def entries(path: Path) -> dict[int, str]:
    """Each erasure's time, in nanoseconds, and its hash."""
    names = (file.name.partition("-") for file in _folder(path).glob("*-*"))
    return {int(at): digest for at, _, digest in names if at.isdecimal()}


def _write(path: Path, at: int, digest: str) -> None:
    try:
        _folder(path).mkdir(0o700, parents=True, exist_ok=True)
        with (_folder(path) / f"{at}-{digest}").open("wb") as file:
            os.fsync(file.fileno())
    except OSError as error:
        cause = f"the backups folder cannot be written to ({error.strerror})"
        raise StoreError(cause, "put that right") from None


async def record(db: Session, user: int, guild: int | None) -> None:
    """Call within the transaction that makes the erasure certain. None is every server."""
    ((file,),) = await db.run("SELECT file FROM pragma_database_list WHERE name = 'main'")
    at = time.time_ns()
    await mark_applied(db, [at])
    await asyncio.to_thread(_write, Path(file), at, hashes.of_user(user, guild))


async def mark_applied(db: Session, times: list[int]) -> None:
    sql = "INSERT OR IGNORE INTO erasure_applied SELECT value FROM json_each(?)"
    await db.run(sql, as_json(times))


async def missed(db: Session, noted: dict[int, str]) -> list[tuple[int, int]]:
    """Each user and server that this database holds, though it was erased in a later one."""
    applied = {at for (at,) in await db.run("SELECT at FROM erasure_applied")}
    due = {digest for at, digest in noted.items() if at not in applied}
    if not due:
        return []
    everyone = await db.run(
        "SELECT DISTINCT user, guild FROM participant JOIN campaign ON campaign = campaign.id "
        "WHERE guild"
    )
    return [
        (user, guild)
        for user, guild in everyone
        if hashes.of_user(user, guild) in due or hashes.of_user(user, None) in due
    ]


async def expire(db: Session, path: Path) -> None:
    """An entry stays as long as a backup does, and for as long as there is any from before it."""
    made = [backup.stat().st_mtime for backup in backups.folder(path).glob("*.db")]
    oldest = int(min([time.time() - backups.KEEP_DAYS * backups.DAY, *made]) * 10**9)
    for at, digest in entries(path).items():
        if at < oldest:
            (_folder(path) / f"{at}-{digest}").unlink()
    await db.run("DELETE FROM erasure_applied WHERE at < ?", oldest)
