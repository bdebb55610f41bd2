"""Reading a whole campaign for an export, and storing one from an import."""

import asyncio
import sqlite3
import tempfile
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from bot.engine import budget
from bot.store import journal
from bot.store.campaigns import Record
from bot.store.database import Session, Store, StoreError
from bot.store.history import NO_IMAGE, Entry

_Row = tuple[object, ...]
# An export does not say who was a GM, so only a GM can undo what it holds.
_IMPORT_AUTHOR = journal.Author(None, gm=True)


class Snapshot(Struct, frozen=True):
    """A campaign as it is exported. `newest_first` works only while the connection is open."""

    state: Raw
    revision: int
    undo_to: int
    owners: dict[int, int]
    length: int  # of the journal
    being_erased: bool
    newest_first: Iterator[Entry]


def read_snapshot(db: sqlite3.Connection, campaign: int, guild: int) -> Snapshot | None:
    """Return the campaign as it is exported, or None if that server has no such campaign."""
    sql = "SELECT state, revision, undo_to FROM campaign WHERE id = ? AND guild = ?"
    if not (row := db.execute(sql, (campaign, guild)).fetchone()):
        return None
    state, revision, undo_to = row
    sql = "SELECT character, user FROM ownership WHERE campaign = ?"
    owners = dict(db.execute(sql, (campaign,)))
    sql = "SELECT count(*) FROM journal WHERE campaign = ?"
    (length,) = db.execute(sql, (campaign,)).fetchone()
    erasing = bool(db.execute("SELECT 1 FROM erasure WHERE campaign = ?", (campaign,)).fetchone())
    entries = _drop_unreachable_images(journal.newest_first(db, campaign), undo_to)
    return Snapshot(Raw(state.encode()), revision, undo_to, owners, length, erasing, entries)


def _drop_unreachable_images(newest_first: Iterable[Entry], undo_to: int) -> Iterator[Entry]:
    """Yield the entries, without the before-images of those that undo can never reach."""
    for entry in newest_first:
        if entry.seq <= undo_to and entry.can_be_undone:
            undo_to = entry.previous
            yield entry
        else:
            yield replace(entry, before=NO_IMAGE)


def _journal_rows(campaign: int, oldest_first: Iterable[bytes]) -> Iterator[_Row]:
    """Yield the entries' rows, each undo step linked to the last so that undo need not search."""
    previous = 0
    for entry in map(msgspec.json.Decoder(Entry).decode, oldest_first):
        yield journal.to_row(campaign, replace(entry, previous=previous), _IMPORT_AUTHOR)
        if entry.can_be_undone:
            previous = entry.seq


def _take_batch(rows: Iterator[_Row]) -> list[_Row]:
    batch, bytes_left = [], journal.BATCH_BYTES
    for row in rows:
        batch.append(row)
        bytes_left -= journal.text_length(row)
        if bytes_left < 0 or len(batch) == journal.BATCH_ROWS:
            break
    return batch


async def _insert_in_batches(store: Store, table: str, rows: Iterator[_Row]) -> None:
    while batch := await asyncio.to_thread(_take_batch, rows):
        sql = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(batch[0]))})"
        async with store.batch(), store.session() as db, db.transaction():
            await db.run_many(sql, batch)


async def insert_history(
    store: Store,
    campaign: int,
    oldest_first: Iterable[bytes],
    owners: Mapping[int, int],
    users: Collection[int],
) -> None:
    """Insert an export's journal, owners (by character id) and users into a hidden campaign."""
    await _insert_in_batches(store, "journal", _journal_rows(campaign, oldest_first))
    await _insert_in_batches(store, "ownership", ((campaign, *owner) for owner in owners.items()))
    await _insert_in_batches(store, "participant", ((user, campaign) for user in users))


async def reveal(db: Session, hidden: Record, guild: int) -> Record:
    """Move a hidden campaign into a server, once its import is complete."""
    await db.run("UPDATE campaign SET guild = ? WHERE id = ?", guild, hidden.id)
    return replace(hidden, guild=guild)


class Spool:
    """A list of byte strings kept in a file. Using it raises `Stopping` at shutdown."""

    def __init__(self, store: Store, file: IO[bytes]) -> None:
        self._store, self._file, self._ends = store, file, array("Q", [0])

    def __len__(self) -> int:
        return len(self._ends) - 1

    def append(self, part: bytes) -> None:
        """Add a part at the end. Call this only before anything is read."""
        self._store.require_running()
        budget.spend(20 + len(part) // 100)
        self._ends.append(self._ends[-1] + self._file.write(part))

    def backwards(self, count: int | None = None) -> Iterator[bytes]:
        """Yield the first `count` parts, or all of them, in reverse order."""
        for index in reversed(range(len(self) if count is None else count)):
            self._store.require_running()
            budget.spend(20)
            self._file.seek(self._ends[index])
            yield self._file.read(self._ends[index + 1] - self._ends[index])


@contextmanager
def open_spool(store: Store) -> Iterator[Spool]:
    """Open an empty spool beside the database: a temporary folder may be RAM, or unencrypted."""
    try:
        with tempfile.TemporaryFile(dir=store.path.parent) as file:
            yield Spool(store, file)
    except OSError as error:
        cause = f"a working file cannot be written beside the database ({error.strerror})"
        raise StoreError(cause, "put that right") from None
