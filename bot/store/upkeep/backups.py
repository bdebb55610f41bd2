"""Copies of the database: on request, daily, and before anything replaces it."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from bot.store import files
from bot.store.errors import StoreError

DAY = 86_400
KEEP_DAYS = 7


def folder(path: Path) -> Path:
    return path.with_name(f"{path.name}.backups")


def copy(path: Path, to: Path) -> None:
    """Copy the database, even while the bot runs. `to` appears whole or not at all."""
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
    """Make a backup that is named for the reason, and return its path."""
    to = fresh_name(path, reason)
    copy(path, to)
    return to


def _age(file: Path) -> float:
    return time.time() - file.stat().st_mtime


def _expired(path: Path) -> list[Path]:
    ours = [*folder(path).glob("daily-*"), *folder(path).glob("before-*")]
    return [file for file in ours if _age(file) >= KEEP_DAYS * DAY]


def _last_good(path: Path) -> Path | None:
    """Return the newest intact backup. A database that a restore replaced does not count."""
    copies = [*folder(path).glob("daily-*.db"), *folder(path).glob("before-upgrade-*.db")]
    for file in sorted(copies, key=_age):
        with suppress(StoreError), files.connect(file) as db:
            files.require_intact(db)
            if db.execute("PRAGMA user_version").fetchone() != (0,):
                return file
    return None


def _expire(path: Path, spare: Path | None = None) -> None:
    for old in _expired(path):
        if old != spare:
            old.unlink()


def rotate(path: Path) -> Path | None:
    """Make today's backup if it is due. Old ones go first, to make room, but for the last good."""
    # One dated well ahead was made under a wrong clock, and must not hold up the rest.
    if any(abs(_age(file)) < DAY for file in folder(path).glob("daily-*.db")):
        _expire(path)
        return None
    spare = _last_good(path)
    _expire(path, spare)
    try:
        made = keep(path, "daily")
    except (StoreError, OSError) as error:
        cause = error.cause if isinstance(error, StoreError) else error.strerror
        raise StoreError(f"today's backup is overdue ({cause})", _fallback(spare)) from None
    _expire(path)
    return made


def _fallback(spare: Path | None) -> str:
    if spare is None:
        return "there is no good backup"
    days = int(_age(spare) // DAY)
    if days < KEEP_DAYS:
        return f"the last good one is {spare}"
    return f"the last good one, {spare}, is {days} days old, so its deletion is overdue too"
