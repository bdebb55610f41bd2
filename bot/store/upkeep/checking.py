"""Verifying a database file, down to every campaign and each step of its undo history."""

import sqlite3
from collections.abc import Iterator, Mapping

import msgspec

from bot.engine.ruleset import Ruleset
from bot.store import campaigns
from bot.store.errors import StoreError
from bot.store.log import history, journal
from bot.store.log.journal import HIDDEN

APPLICATION_ID = int.from_bytes(b"RSPT")


def version(db: sqlite3.Connection, newest: int) -> int:
    """Return the database's format, or 0 for an empty file."""
    (found,) = db.execute("PRAGMA user_version").fetchone()
    (application,) = db.execute("PRAGMA application_id").fetchone()
    if application != APPLICATION_ID and db.execute("SELECT 1 FROM sqlite_schema").fetchone():
        raise StoreError("that file is another program's database", "name a Respite database")
    if found > newest:
        raise StoreError("the database is from a newer version of Respite", "upgrade Respite")
    return int(found)


def page_faults(db: sqlite3.Connection) -> Iterator[str]:
    if (damage := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        yield f"the file is damaged ({' '.join(damage.split())})"
    elif db.execute("PRAGMA foreign_key_check").fetchone():
        yield "some rows belong to a campaign that is not there"


def faults(db: sqlite3.Connection, rulesets: Mapping[str, Ruleset]) -> Iterator[str]:
    yield from page_faults(db)
    for row in db.execute(f"SELECT {campaigns.COLUMNS} FROM campaign WHERE guild != {HIDDEN}"):
        try:
            record = campaigns.from_row(row, rulesets)
        except StoreError as error:
            yield error.cause
            continue
        entries = journal.newest_first(db, record.id)
        try:
            for fault in history.faults(
                record.ruleset, record.state, record.revision, record.undo_to, entries
            ):
                yield f"campaign {record.id} is unsound: {fault}"
        except msgspec.DecodeError as error:
            yield f"campaign {record.id} has an unreadable journal entry: {error}"
