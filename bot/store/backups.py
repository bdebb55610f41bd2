"""Copies of the database: on request, daily, and before anything replaces it."""

import os
import time
from datetime import UTC, datetime
from pathlib import Path

from bot.store import files
from bot.store.errors import StoreError

DAY = 86_400
KEEP_DAYS = 7


def folder(path: Path) -> Path:
    return path.with_name(f"{path.name}.backups")


def copy(path: Path, to: Path) -> None:
    """Safe while the bot runs. `to` appears whole or not at all."""
    if to.exists():
        raise StoreError(f"there is already a file at {to}", "choose another name")
    partial = to.with_name(f"{to.name}.partial")
    try:
        partial.unlink(missing_ok=True)
        partial.touch(0o600)
        with files.connect(path) as source, files.connect(partial, "rw") as target:
            source.backup(target)
            target.execute("PRAGMA journal_mode = DELETE")  # one file, readable anywhere
            files.require_intact(target)  # or bad copies would rotate out the good
        partial.replace(to)
    finally:
        partial.unlink(missing_ok=True)


def fresh_name(path: Path, reason: str) -> Path:
    folder(path).mkdir(0o700, exist_ok=True)
    return folder(path) / f"{reason}-{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}.db"


def keep(path: Path, reason: str) -> Path:
    to = fresh_name(path, reason)
    copy(path, to)
    return to


def rotate(path: Path) -> Path | None:
    """Make today's backup if it is due. Old ones go only once a newer one exists."""
    now, made = time.time(), None
    if not any(now - old.stat().st_mtime < DAY for old in folder(path).glob("daily-*.db")):
        made = keep(path, "daily")
    for pattern in ("daily-*", "before-*"):
        for old in folder(path).glob(pattern):
            if now - old.stat().st_mtime >= KEEP_DAYS * DAY:
                old.unlink()
    return made


def put_back(backup: Path, path: Path) -> Path | None:
    """Replace the database, whatever state it is in. Returns where the old one was kept."""
    with files.sole_writer(path):
        incoming, kept = path.with_name(f"{path.name}.incoming"), None
        incoming.unlink(missing_ok=True)
        copy(backup, incoming)
        if path.exists():
            kept = fresh_name(path, "before-restore")
        # A log left beside the new file would be replayed into it.
        for suffix in ("-wal", "-shm", ""):
            old = path.with_name(path.name + suffix)
            if kept and old.exists():
                os.utime(old.replace(kept.with_name(kept.name + suffix)))
            old.unlink(missing_ok=True)
        incoming.replace(path)
    return kept
