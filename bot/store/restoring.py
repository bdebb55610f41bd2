"""Checking a database of any format, and putting a backup in the database's place."""

import os
import secrets
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.store import backups, database, opening
from bot.store.database import RESTORE_ADVICE, Rulesets, StoreError


def read_format_number(path: Path) -> int:
    """Return the file's format number. Raise `StoreError` unless it is a usable database."""
    with database.connect_directly(path) as db:
        version = opening.read_format(db)
    if version == 0:
        raise StoreError(f"the file {path} is empty", "check the name, and RESPITE_DB")
    return version


def _count_campaigns_if_valid(db: sqlite3.Connection, faults: Iterator[str]) -> int:
    """Return how many campaigns are not hidden, or raise `StoreError` at the first of `faults`."""
    if fault := next(faults, None):
        raise StoreError(fault, RESTORE_ADVICE)
    return int(db.execute("SELECT count(*) FROM campaign WHERE guild").fetchone()[0])


def _make_upgraded_copy(path: Path, to: Path, rulesets: Rulesets, anyway: bool = False) -> int:
    """Copy the database in the newest format, and return how many campaigns it holds.

    With `anyway`, only SQLite's own checks are run, and the campaigns need not be valid.
    """
    version = read_format_number(path)
    backups.copy(path, to)
    with database.connect_directly(to, "rw") as db:
        opening.begin_upgrade(db, rulesets, version)
        faults = opening.sqlite_faults(db) if anyway else opening.find_faults(db, rulesets)
        campaigns = _count_campaigns_if_valid(db, faults)
        db.commit()
    return campaigns


def verify(path: Path, rulesets: Rulesets) -> int:
    """Return how many campaigns the database holds, or raise `StoreError` at the first fault.

    An older format is judged as it would be upgraded.
    """
    if read_format_number(path) < len(opening.MIGRATIONS):
        # Beside it, since the system's own temporary folder may not be encrypted.
        with TemporaryDirectory(prefix=f"{path.name}.check-", dir=path.parent) as scratch:
            return _make_upgraded_copy(path, Path(scratch) / path.name, rulesets)
    with database.connect_directly(path) as db:
        db.execute("BEGIN")
        return _count_campaigns_if_valid(db, opening.find_faults(db, rulesets))


def _begin_new_era(path: Path) -> None:
    """Give the database a new era, which makes buttons from after the backup stale.

    It is random, because the same backup may be restored twice. Servers that have played since
    they removed the bot are also counted as present until now.
    """
    with database.connect_directly(path, "rw") as db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("INSERT OR REPLACE INTO past SELECT id, era, revision FROM campaign, host")
        db.execute("UPDATE host SET era = ?", (1 + secrets.randbelow(2**28),))
        # Such a server may have played since the backup, and nothing else would show it.
        db.execute("UPDATE departure SET at = max(at, ?) WHERE played", (int(time.time()),))
        db.commit()


def _with_suffix(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def restore_backup(
    backup: Path, path: Path, rulesets: Rulesets, anyway: bool, prepare: Callable[[Path], None]
) -> tuple[int, Path | None]:
    """Replace the database, whatever state it is in, with a copy that has been through `prepare`.

    Returns how many campaigns there are now, and where any old database was kept. The copy is
    upgraded, and a fault in it raises `StoreError`. With `anyway`, its campaigns need not be valid.
    """
    with database.sole_writer(path):
        incoming = _with_suffix(path, ".incoming")
        for suffix in ("", "-journal"):
            _with_suffix(incoming, suffix).unlink(missing_ok=True)
        try:
            campaigns = _make_upgraded_copy(backup, incoming, rulesets, anyway)
            _begin_new_era(incoming)
            prepare(incoming)
            return campaigns, _swap_in(incoming, path)
        finally:
            incoming.unlink(missing_ok=True)


def _swap_in(incoming: Path, path: Path) -> Path | None:
    """Move `incoming` to `path`, and return where the database that it replaces is kept."""
    kept = backups.new_backup_path(path, "before-restore") if path.exists() else None
    # A log left beside the new file would be replayed into it.
    for suffix in ("-wal", "-shm", ""):
        old = _with_suffix(path, suffix)
        if kept and old.exists():
            os.utime(old.replace(_with_suffix(kept, suffix)))
        old.unlink(missing_ok=True)
    incoming.replace(path)
    return kept
