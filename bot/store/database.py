"""Database connections, the one lock around the bot's connection, and readable storage errors."""

import asyncio
import sqlite3
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

import aiosqlite
import filelock

from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.store.slow_work import SlowWork

RESTORE_ADVICE = "put a backup in its place with `respite restore FILE`"
_WRITE_ACCESS_ADVICE = "give this user write access to it and its folder, or change RESPITE_DB"
READ_ONLY = ("the database is read-only", _WRITE_ACCESS_ADVICE)
OUT_OF_TIME = ("there was no time to finish it", "try again")
_DAMAGED = ("the database is damaged", RESTORE_ADVICE)
_CAUSE_AND_ADVICE = {
    sqlite3.SQLITE_FULL: ("the disk is full", "free some space"),
    sqlite3.SQLITE_IOERR: ("the disk is full or failing", "free some space, or check the disk"),
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: ("the database cannot be opened", _WRITE_ACCESS_ADVICE),
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: ("the database is damaged, or is not a database", RESTORE_ADVICE),
    sqlite3.SQLITE_BUSY: ("another program is writing to the database", "close that program"),
    sqlite3.SQLITE_INTERRUPT: OUT_OF_TIME,
}

_OLDEST_SQLITE = (3, 38)

T = TypeVar("T")
Ts = TypeVarTuple("Ts")
Rulesets = Mapping[str, Ruleset]  # by key

RESTARTING = "I am restarting, and nothing was changed. Try again in a moment."

_ROWS_PER_FETCH = 8
# secure_delete: what /privacy erases must not linger in free pages.
# fullfsync: on macOS, an ordinary sync stops at the drive's cache.
_SETUP = """
    PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
    PRAGMA fullfsync = ON;
"""


class StoreError(Exception):
    """A failure of storage. `certain` is False if a change may have been saved all the same."""

    def __init__(self, cause: str, advice: str, certain: bool = True) -> None:
        super().__init__(f"{cause[0].upper()}{cause[1:]}; {advice}.")
        self.cause, self.certain = cause, certain


def _to_store_error(error: sqlite3.Error) -> Exception:
    """Return a `StoreError` that explains the failure, or the error itself if it is our bug."""
    code = getattr(error, "sqlite_errorcode", 0)
    if str(error).startswith("Could not decode"):  # Python's own error, so it has no code
        return StoreError(*_DAMAGED)
    if code & 0xFF not in _CAUSE_AND_ADVICE:
        return error
    return StoreError(*_CAUSE_AND_ADVICE[code & 0xFF], certain=code != sqlite3.SQLITE_IOERR_FSYNC)


class InUse(StoreError):
    """Another process has the database's file lock."""


def require_recent_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise StoreError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and Respite needs "
            f"{_OLDEST_SQLITE[0]}.{_OLDEST_SQLITE[1]} or later",
            "use a newer Python, such as the one from `uv python install`",
        )


@contextmanager
def connect_directly(path: Path, mode: str = "ro") -> Iterator[sqlite3.Connection]:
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
        raise _to_store_error(error) from None
    except UnicodeDecodeError:  # SQLite's complaint quotes the damaged text
        raise StoreError(*_DAMAGED) from None


def require_intact(db: sqlite3.Connection) -> None:
    """Raise `StoreError` if SQLite's quick check finds the file damaged."""
    if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise StoreError(*_DAMAGED)


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Hold the file lock that keeps out a second Respite. It is freed however the process dies."""
    try:
        lock = filelock.FileLock(f"{path.resolve()}.lock").acquire(blocking=False)
    except filelock.Timeout:
        raise InUse("another Respite is using the database", "stop that one first") from None
    with lock:
        yield


class Stopping(Refusal):
    """The refusal that a request gets once the bot has begun to shut down."""

    def __init__(self) -> None:
        super().__init__(RESTARTING)


class Session:
    """A context manager that holds the database lock, and runs SQL on the bot's connection."""

    def __init__(self, store: "Store", db: aiosqlite.Connection, lock: asyncio.Lock) -> None:
        self.store, self.rulesets = store, store.rulesets
        self._db, self._lock, self._held = db, lock, False

    async def __aenter__(self) -> Self:
        await self._lock.acquire()
        self._held = True
        return self

    async def __aexit__(self, kind: object, error: object, traceback: object) -> None:
        self._release()
        if isinstance(error, sqlite3.Error):
            raise _to_store_error(error) from None

    def _release(self) -> None:
        if self._held:
            self._held = False
            self._lock.release()

    @asynccontextmanager
    async def released(self) -> AsyncIterator["Store"]:
        """Release the lock during long work. Anything loaded beforehand may be stale afterwards."""
        self._release()
        try:
            yield self.store
        finally:
            await self.__aenter__()

    async def run(self, sql: str, *values: object) -> list[Any]:
        """Execute one SQL statement, and return all of its rows."""
        return list(await self._db.execute_fetchall(sql, values))

    async def fetch_int(self, sql: str, *values: object) -> int | None:
        """Return the one number that the query selects, or None if it finds no row or NULL."""
        rows = await self.run(sql, *values)
        return rows[0][0] if rows else None

    async def run_many(self, sql: str, rows: Iterable[tuple[object, ...]]) -> None:
        await self._db.executemany(sql, rows)

    @asynccontextmanager
    async def rows(self, sql: str, *values: object) -> AsyncIterator[aiosqlite.Cursor]:
        """Yield a cursor that fetches a few rows at a time, for large rows or an early stop."""
        async with self._db.execute(sql, values) as cursor:
            cursor.iter_chunk_size = _ROWS_PER_FETCH
            yield cursor

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        try:
            await self.run("BEGIN IMMEDIATE")
            yield
            await self._db.commit()
        except BaseException:
            await self._db.rollback()
            raise

    async def count_changes(self) -> int:
        """Return how many rows have been written since the store was opened."""
        return await self.fetch_int("SELECT total_changes()") or 0

    async def checkpoint(self) -> bool:
        """Move the write-ahead log, where erased pages linger too, into the database's one file.

        This neither fails nor waits for a reader. It returns whether the log is now empty.
        """
        timeout = await self.fetch_int("PRAGMA busy_timeout")
        await self.run("PRAGMA busy_timeout = 0")
        try:
            ((busy, _, _),) = await self.run("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.OperationalError:
            return False
        finally:
            await self.run(f"PRAGMA busy_timeout = {timeout}")
        return not busy


class Store:
    """The open database, with the locks and the queue that requests share."""

    def __init__(self, db: aiosqlite.Connection, path: Path, rulesets: Rulesets) -> None:
        self.path, self.rulesets = path, rulesets
        self.stopping = threading.Event()
        self.slow_work = SlowWork(self.stopping, Stopping)
        # One file of each kind at a time, which bounds the memory and threads that they take.
        self.importing, self.exporting = asyncio.Lock(), asyncio.Lock()
        self._file_locks = WeakValueDictionary[int, asyncio.Lock]()
        self._db, self._lock, self._batch_lock = db, asyncio.Lock(), asyncio.Lock()
        # The count of rows written as of the last backup, idleness check, and idle checkpoint.
        self.changes_at_backup, self._seen, self._checkpointed = 0, -1, -1

    def session(self) -> Session:
        return Session(self, self._db, self._lock)

    async def in_session(self, work: Callable[[Session, *Ts], Awaitable[T]], *arguments: *Ts) -> T:
        """Call `work(session, *arguments)`, holding the lock for that call alone."""
        async with self.session() as db:
            return await work(db, *arguments)

    async def checkpoint_if_idle(self) -> None:
        """Checkpoint if nothing was written since the last call, so a crash leaves no WAL data."""
        async with self.session() as db:
            changes = await db.count_changes()
            if changes == self._seen != self._checkpointed and await db.checkpoint():
                self._checkpointed = changes
            self._seen = changes

    def file_lock_for(self, guild: int) -> asyncio.Lock:
        """Return the lock that lets a server queue only one upload or export at a time."""
        return self._file_locks.setdefault(guild, asyncio.Lock())

    def require_running(self) -> None:
        """Raise `Stopping` if the bot has begun to shut down."""
        if self.stopping.is_set():
            raise Stopping

    @asynccontextmanager
    async def batch(self) -> AsyncIterator[None]:
        """Hold the lock that runs background batches one at a time. Refuse once stopping."""
        async with self._batch_lock:
            self.require_running()
            yield

    def on_snapshot(self, work: Callable[..., T], *arguments: object) -> T:
        """Call `work(connection, *arguments)` in a read-only transaction. Blocks; takes no lock."""
        with connect_directly(self.path) as db:
            db.execute("BEGIN")
            return work(db, *arguments)

    async def read(self, work: Callable[..., T], *arguments: object) -> T:
        """Call `work(connection, *arguments)` in a thread, on a snapshot. Use it in a `batch`."""
        return await asyncio.to_thread(self.on_snapshot, work, *arguments)


@asynccontextmanager
async def connect(path: Path, rulesets: Rulesets) -> AsyncIterator[Store]:
    """Open the store as it is. `opening.open_store` also locks, checks and upgrades the file."""
    async with aiosqlite.connect(path, isolation_level=None) as db:
        await db.executescript(_SETUP)
        store = Store(db, path, rulesets)
        with closing(store.slow_work):
            yield store
