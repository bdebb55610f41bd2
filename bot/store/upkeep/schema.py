"""Migrations: a folder of SQL scripts for each format. They may rewrite the JSON in rows."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bot.engine.ruleset import Ruleset
from bot.store import files
from bot.store.errors import READ_ONLY, RESTORE, StoreError
from bot.store.upkeep import backups, checking, old_splits, upgrading


def read_migrations(root: Path) -> tuple[str, ...]:
    """Return each format's SQL: the `.sql` files of its numbered folder, in order of name."""
    return tuple(
        ";\n".join(script.read_text("utf-8") for script in sorted(folder.glob("[!.]*.sql")))
        for folder in sorted(root.glob("[0-9][0-9]"))
    )


MIGRATIONS = read_migrations(Path(__file__).parents[1] / "migrations")


def migrate(path: Path, rulesets: Mapping[str, Ruleset], migrations: Sequence[str]) -> bool:
    """Bring the file up to date, or leave it exactly as it was. Returns whether it is new."""
    version = 0
    if path.exists():
        # Asked first: opening it would leave read-only side files, which outlast a chmod.
        if not os.access(path, os.W_OK):
            raise StoreError(*READ_ONLY)
        with files.connect(path) as db:
            version = checking.version(db, len(migrations))
            files.require_intact(db)
    if version == 0 and any(backups.folder(path).glob("*.db")):
        raise StoreError(
            f"the database {path} is {'empty' if path.exists() else 'missing'}, but has backups",
            f"{RESTORE}, or move {backups.folder(path)} away to start afresh",
        )
    if 0 < version < len(migrations):
        backups.keep(path, "before-upgrade")
    with files.connect(path, "rwc") as db:
        db.execute("PRAGMA journal_mode = WAL")
        if version < len(migrations):
            begin_upgrade(db, rulesets, migrations, version)
            if fault := next(checking.faults(db, rulesets), None):
                raise StoreError(
                    f"the upgrade was abandoned because {fault}",
                    "the data is as it was, so run the previous version and report this",
                )
            db.commit()
    return version == 0


def begin_upgrade(
    db: sqlite3.Connection, rulesets: Mapping[str, Ruleset], migrations: Sequence[str], done: int
) -> None:
    """Run the migrations in a transaction that is left for the caller to check and commit."""
    db.execute("BEGIN IMMEDIATE")
    for version, script in enumerate(migrations[done:], done):
        for statement in _statements(script):
            db.execute(statement)
        if version == 1:
            upgrading.from_format_1(db, rulesets)
        elif version == 2:
            old_splits.link(db, rulesets)
    db.execute(f"PRAGMA application_id = {checking.APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {len(migrations)}")


def _statements(script: str) -> Iterator[str]:
    """Yield the script's statements, because `executescript` would commit the transaction."""
    statement = ""
    for piece in script.split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
