"""Opening the store: migrating it, verifying it, and knowing which Discord application owns it."""

import logging
import os
import sqlite3
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec

from bot.engine.ruleset import Ruleset
from bot.store import backups, campaigns, database, erasure, history
from bot.store.database import READ_ONLY, RESTORE_ADVICE, Rulesets, Session, StoreError
from bot.store.journal import HIDDEN_GUILD
from bot.store.migrations.upgrade import upgrade_database

logger = logging.getLogger("respite")

_APPLICATION_ID = int.from_bytes(b"RSPT")


def read_format(db: sqlite3.Connection) -> int:
    """Return the format number, 0 if empty. Raise `StoreError` for a foreign or newer file."""
    (found,) = db.execute("PRAGMA user_version").fetchone()
    (application,) = db.execute("PRAGMA application_id").fetchone()
    if application != _APPLICATION_ID and db.execute("SELECT 1 FROM sqlite_schema").fetchone():
        raise StoreError("that file is another program's database", "name a Respite database")
    if found > len(MIGRATIONS):
        raise StoreError("the database is from a newer version of Respite", "upgrade Respite")
    return int(found)


def sqlite_faults(db: sqlite3.Connection) -> Iterator[str]:
    """Yield the first fault that SQLite's own integrity and foreign key checks find, if any."""
    if (damage := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        yield f"the file is damaged ({' '.join(damage.split())})"
    elif db.execute("PRAGMA foreign_key_check").fetchone():
        yield "some rows belong to a campaign that is not there"


def find_faults(db: sqlite3.Connection, rulesets: Rulesets) -> Iterator[str]:
    """Yield what is wrong with the file, each campaign, and each state that undo could reach."""
    yield from sqlite_faults(db)
    sql = f"SELECT {campaigns.COLUMNS} FROM campaign WHERE guild != {HIDDEN_GUILD}"
    for row in db.execute(sql):
        try:
            record = campaigns.from_row(row, rulesets)
        except StoreError as error:
            yield error.cause
            continue
        try:
            for start, entries in erasure.history_segments(db, record):
                for fault in history.find_faults(start, entries):
                    yield f"campaign {record.id} is unsound: {fault}"
        except msgspec.DecodeError as error:
            yield f"campaign {record.id} has an unreadable journal entry: {error}"


def read_migrations(root: Path) -> tuple[str, ...]:
    """Return each format's SQL: the `.sql` files of its numbered folder, in order of name."""
    return tuple(
        ";\n".join(script.read_text("utf-8") for script in sorted(folder.glob("[!.]*.sql")))
        for folder in sorted(root.glob("[0-9][0-9]"))
    )


MIGRATIONS = read_migrations(Path(__file__).with_name("migrations"))


def migrate(path: Path, rulesets: Rulesets) -> None:
    """Create the database, or back up an older one and upgrade it all or nothing.

    Raise `StoreError` if it is unusable, or is missing or empty although it has backups.
    """
    version = 0
    if path.exists():
        # Asked first: opening it would leave read-only side files, which outlast a chmod.
        if not os.access(path, os.W_OK):
            raise StoreError(*READ_ONLY)
        with database.connect_directly(path) as db:
            version = read_format(db)
            database.require_intact(db)
    if version == 0 and any(backups.folder(path).glob("*.db")):
        raise StoreError(
            f"the database {path} is {'empty' if path.exists() else 'missing'}, but has backups",
            f"{RESTORE_ADVICE}, or move {backups.folder(path)} away to start afresh",
        )
    if 0 < version < len(MIGRATIONS):
        backups.make_backup(path, "before-upgrade")
    with database.connect_directly(path, "rwc") as db:
        db.execute("PRAGMA journal_mode = WAL")
        if version < len(MIGRATIONS):
            begin_upgrade(db, rulesets, version)
            if fault := next(find_faults(db, rulesets), None):
                raise StoreError(
                    f"the upgrade was abandoned because {fault}",
                    "the data is as it was, so run the previous version and report this",
                )
            db.commit()
    if version == 0:
        logger.info("Created a new database at %s", path)


def begin_upgrade(db: sqlite3.Connection, rulesets: Rulesets, done: int) -> None:
    """Run the migrations after format `done`, leaving the caller to check them and commit."""
    db.execute("PRAGMA secure_delete = ON")  # or a later erasure would miss what is rewritten
    db.execute("BEGIN IMMEDIATE")
    for version, script in enumerate(MIGRATIONS[done:], done + 1):
        for statement in _statements(script):
            db.execute(statement)
        if version == 5:
            upgrade_database(db, rulesets, done)
    db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _statements(script: str) -> Iterator[str]:
    """Yield the script's statements, because `executescript` would commit the transaction."""
    statement = ""
    for piece in script.split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement


@asynccontextmanager
async def open_store(path: Path, rulesets: Sequence[Ruleset]) -> AsyncIterator[database.Store]:
    """Open the database, upgraded if need be, or raise `StoreError` and leave the file as it is."""
    by_key = {ruleset.key: ruleset for ruleset in rulesets}
    with database.sole_writer(path):
        migrate(path, by_key)
        logger.info("Your games are in %s", path)
        async with database.connect(path, by_key) as store:
            yield store


async def adopt_application(db: Session, application: int) -> None:
    """Record that the database belongs to this Discord application, replacing any other."""
    await db.run("UPDATE host SET application = ?", application)


async def recognise_application(db: Session, application: int, joined: Collection[int]) -> bool:
    """Return whether the database belongs to this Discord application.

    A database with no owner is given to the application, if that has `joined` most of its servers.
    """
    owner = await db.fetch_int("SELECT application FROM host")
    if owner is not None:
        return owner == application
    rows = await db.run("SELECT guild FROM campaign WHERE guild EXCEPT SELECT guild FROM departure")
    expected = {guild for (guild,) in rows}
    if expected and 2 * len(expected.intersection(joined)) <= len(expected):
        return False
    await adopt_application(db, application)
    return True
