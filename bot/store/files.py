"""Opening the database file outside the running bot's own connection."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import filelock

from bot.store.errors import DAMAGED, StoreError, explain

OLDEST_SQLITE = (3, 38)


class InUse(StoreError):
    """Another process holds the lock."""


def require_recent_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise StoreError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and Respite needs "
            f"{OLDEST_SQLITE[0]}.{OLDEST_SQLITE[1]} or later",
            "use a newer Python, such as the one from `uv python install`",
        )


@contextmanager
def connect(path: Path, mode: str = "ro") -> Iterator[sqlite3.Connection]:
    """Open the database, read-only unless `mode` says otherwise.

    Before SQLite 3.51.3, two connections that write or checkpoint at once can corrupt a WAL
    database. A read-only one does neither, so it is safe beside the running bot.
    """
    try:
        uri = f"{path.resolve().as_uri()}?mode={mode}"
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as db:
            db.execute("PRAGMA fullfsync = ON")  # or macOS leaves a commit in the drive's cache
            yield db
    except sqlite3.Error as error:
        raise explain(error) from None
    except UnicodeDecodeError:  # SQLite's complaint quotes the damaged text
        raise StoreError(*DAMAGED) from None


def require_intact(db: sqlite3.Connection) -> None:
    if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise StoreError(*DAMAGED)


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Hold the lock that keeps out a second Respite. It goes however the process dies."""
    lock = filelock.FileLock(f"{path.resolve()}.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InUse("another Respite is using the database", "stop that one first") from None
    try:
        yield
    finally:
        lock.release()
