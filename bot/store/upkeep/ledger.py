"""Erasures, noted beside the backups so that a restore can carry them out again.

Each is an empty file named after its time and a hash, so it is there whole or not at all. The
database lists those that it has been through.
"""

import asyncio
import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from bot.store import hashes
from bot.store.campaigns import as_json
from bot.store.database import Session
from bot.store.errors import StoreError
from bot.store.upkeep import backups


def _folder(path: Path) -> Path:
    return backups.folder(path) / "erasures"


def entries(path: Path) -> dict[int, str]:
    """Each erasure's time, in nanoseconds, and its hash."""
    names = (file.name.partition("-") for file in _folder(path).glob("*-*"))
    return {int(at): digest for at, _, digest in names if at.isdecimal()}


def _write(file: Path) -> None:
    try:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with file.open("wb") as opened:
            os.fsync(opened.fileno())
    except OSError as error:
        cause = f"the backups folder cannot be written to ({error.strerror})"
        raise StoreError(cause, "put that right") from None


@asynccontextmanager
async def recording(db: Session, user: int, guild: int | None) -> AsyncIterator[None]:
    """The transaction that makes an erasure certain. None is every server."""
    at = time.time_ns()
    file = _folder(db.store.path) / f"{at}-{hashes.of_user(user, guild)}"
    try:
        async with db.transaction():
            yield
            await mark_applied(db, [at])
            await asyncio.to_thread(_write, file)
    except Exception:
        # They are told that nothing was changed, so the next start must not erase them.
        with suppress(OSError):
            file.unlink()
        raise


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
