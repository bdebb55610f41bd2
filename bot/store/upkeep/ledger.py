"""Erasures, noted beside the backups so that a restore can carry them out again.

Each is a file named after its time and a hash of the user. It lists the characters that were not
theirs by then, which a backup may still show as theirs. The database lists the erasures that it
has been through.
"""

import asyncio
import os
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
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
    """Return each erasure's time, in nanoseconds, and its hash."""
    names = (file.name.partition("-") for file in _folder(path).glob("*-*"))
    return {int(at): digest for at, _, digest in names if at.isdecimal()}


def _write(file: Path, not_theirs: Iterable[str]) -> None:
    """Write an entry. One that a crash cuts short still erases, and only spares fewer."""
    try:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with file.open("w", encoding="ascii") as opened:
            opened.writelines(f"{key}\n" for key in not_theirs)
            opened.flush()
            os.fsync(opened.fileno())
    except OSError as error:
        cause = f"the backups folder cannot be written to ({error.strerror})"
        raise StoreError(cause, "put that right") from None


@asynccontextmanager
async def recording(
    db: Session, user: int, guild: int | None, not_theirs: Iterable[str]
) -> AsyncIterator[None]:
    """Open a transaction that commits only once the erasure is noted. None is every server."""
    at = time.time_ns()
    file = _folder(db.store.path) / f"{at}-{hashes.of_user(user, guild)}"
    try:
        async with db.transaction():
            yield
            await mark_applied(db, [at])
            await asyncio.to_thread(_write, file, not_theirs)
    except Exception:
        # They are told that nothing was changed, so the next start must not erase them.
        with suppress(OSError):
            file.unlink()
        raise


async def mark_applied(db: Session, times: list[int]) -> None:
    sql = "INSERT OR IGNORE INTO erasure_applied SELECT value FROM json_each(?)"
    await db.run(sql, as_json(times))


async def missed(db: Session, path: Path) -> list[tuple[int, int, set[str]]]:
    """Return each user and server that this database holds, though a later one erased them.

    With each come the keys of the characters that were no longer theirs when they asked.
    """
    applied = {at for (at,) in await db.run("SELECT at FROM erasure_applied")}
    due = defaultdict(list)
    for at, digest in entries(path).items():
        if at not in applied:
            text = (_folder(path) / f"{at}-{digest}").read_text("ascii", errors="replace")
            due[digest].append(set(text.split()))
    if not due:
        return []
    everyone = await db.run(
        "SELECT DISTINCT user, guild FROM participant JOIN campaign ON campaign = campaign.id "
        "WHERE guild"
    )
    found = []
    for user, guild in everyone:
        digests = hashes.of_user(user, guild), hashes.of_user(user, None)
        if lists := [keys for digest in digests for keys in due.get(digest, ())]:
            found.append((user, guild, set.intersection(*lists)))
    return found


async def expire(db: Session, path: Path) -> None:
    """Delete the entries that are older than any backup, and than a backup's usual life."""
    made = [backup.stat().st_mtime for backup in backups.folder(path).glob("*.db")]
    oldest = int(min([time.time() - backups.KEEP_DAYS * backups.DAY, *made]) * 10**9)
    for at, digest in entries(path).items():
        if at < oldest:
            (_folder(path) / f"{at}-{digest}").unlink()
    await db.run("DELETE FROM erasure_applied WHERE at < ?", oldest)
