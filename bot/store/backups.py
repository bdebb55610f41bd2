"""Backups of the database, and the ledger of erasures that a restore must carry out again.

The ledger is a folder beside the backups with one file for each erasure. Throughout, `path` is the
live database, and `give_up` returns True once a copy should be abandoned.
"""

import asyncio
import os
import threading
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from bot.store.campaigns import as_json, hash_user
from bot.store.database import OUT_OF_TIME, Session, StoreError, connect_directly, require_intact

DAY = 86_400
KEEP_DAYS = 7

_PAGES_PER_STEP = 1024
_INSTRUCTIONS_PER_STEP = 100_000
_rotating = threading.Lock()  # a backup that a stop has cancelled may still be clearing up


def _never() -> bool:
    return False


def folder(path: Path) -> Path:
    """Return the folder that holds the database's backups."""
    return path.with_name(f"{path.name}.backups")


def copy(path: Path, to: Path, give_up: Callable[[], bool] = _never) -> None:
    """Copy the database to a new file, even while the bot runs, or raise `StoreError`.

    `to` appears whole or not at all, and an existing file is never overwritten.
    """

    def after_step(*_: int) -> None:
        if give_up():
            raise StoreError(*OUT_OF_TIME)

    if to.exists():
        raise StoreError(f"there is already a file at {to}", "choose another name")
    partial = to.with_name(f"{to.name}.partial")
    try:
        partial.unlink(missing_ok=True)
        partial.touch(0o600)
        with connect_directly(path) as source, connect_directly(partial, "rw") as target:
            # One snapshot for every step, or each write by the bot would restart the copy.
            source.executescript("BEGIN; SELECT count(*) FROM sqlite_schema")
            source.backup(target, pages=_PAGES_PER_STEP, progress=after_step)
            source.rollback()
            target.set_progress_handler(give_up, _INSTRUCTIONS_PER_STEP)
            target.execute("PRAGMA journal_mode = DELETE")  # one file, readable anywhere
            require_intact(target)  # or bad copies would rotate out the good
        partial.replace(to)
    finally:
        partial.unlink(missing_ok=True)


def new_backup_path(path: Path, reason: str) -> Path:
    """Return a path named for `reason` and the time, creating the backups folder if need be."""
    folder(path).mkdir(0o700, exist_ok=True)
    return folder(path) / f"{reason}-{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}.db"


def make_backup(path: Path, reason: str, give_up: Callable[[], bool] = _never) -> Path:
    to = new_backup_path(path, reason)
    copy(path, to, give_up)
    return to


def _age_in_seconds(file: Path) -> float:
    return time.time() - file.stat().st_mtime


def _day_modified(file: Path) -> float:
    return file.stat().st_mtime // DAY


def _expired_backups(path: Path) -> list[Path]:
    backups = [*folder(path).glob("daily-*"), *folder(path).glob("before-*")]
    return [file for file in backups if _age_in_seconds(file) >= KEEP_DAYS * DAY]


def _newest_intact(path: Path) -> Path | None:
    """Return the newest intact backup. A database that a restore replaced does not count."""
    copies = [*folder(path).glob("daily-*.db"), *folder(path).glob("before-upgrade-*.db")]
    for file in sorted(copies, key=_age_in_seconds):
        with suppress(StoreError), connect_directly(file) as db:
            require_intact(db)
            if db.execute("PRAGMA user_version").fetchone() != (0,):
                return file
    return None


def _delete_expired(path: Path, spare: Path | None = None) -> None:
    for old in _expired_backups(path):
        if old != spare:
            old.unlink()


def rotate(path: Path, changed: bool, give_up: Callable[[], bool] = _never) -> Path | None:
    """Make and return today's backup, or None if nothing `changed` and one is under a day old.

    It replaces any earlier one of today, and expired backups are deleted. The newest intact one is
    kept until a new one has been made.
    """
    with _rotating:
        dailies = list(folder(path).glob("daily-*.db"))
        # One dated well ahead was made under a wrong clock, and must not hold up the rest.
        if not changed and any(abs(_age_in_seconds(file)) < DAY for file in dailies):
            _delete_expired(path)
            return None
        days = {file: _day_modified(file) for file in dailies}
        if _expired_backups(path):
            _delete_expired(path, spare=_newest_intact(path))
        try:
            made = make_backup(path, "daily", give_up)
        except (StoreError, OSError) as error:
            cause = error.cause if isinstance(error, StoreError) else error.strerror
            advice = "the next start makes one" if give_up() else _describe_fallback(path)
            raise StoreError(f"today's backup is overdue ({cause})", advice) from None
        for file, day in days.items():
            if day == _day_modified(made):
                file.unlink()
        _delete_expired(path)
        return made


def _describe_fallback(path: Path) -> str:
    """Return advice that says which backup there is to fall back on, after one has failed."""
    if (spare := _newest_intact(path)) is None:
        return "there is no good backup"
    days = int(_age_in_seconds(spare) // DAY)
    if days < KEEP_DAYS:
        return f"the last good one is {spare}"
    return f"the last good one, {spare}, is {days} days old, so its deletion is overdue too"


def _ledger_folder(path: Path) -> Path:
    return folder(path) / "erasures"


def ledger_entries(path: Path) -> dict[int, str]:
    """Return the hash of the user in each recorded erasure, by its time in nanoseconds."""
    names = (file.name.partition("-") for file in _ledger_folder(path).glob("*-*"))
    return {int(at): digest for at, _, digest in names if at.isdecimal()}


def _write_ledger_entry(file: Path, keys_to_keep: Iterable[str]) -> None:
    """Write and sync a ledger file. One that a crash cuts short keeps fewer characters."""
    try:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with file.open("w", encoding="ascii") as opened:
            opened.writelines(f"{key}\n" for key in keys_to_keep)
            opened.flush()
            os.fsync(opened.fileno())
    except OSError as error:
        cause = f"the backups folder cannot be written to ({error.strerror})"
        raise StoreError(cause, "put that right") from None


@asynccontextmanager
async def recording_erasure(
    db: Session, user: int, guild: int | None, keys_to_keep: Iterable[str]
) -> AsyncIterator[None]:
    """Open a transaction that commits only once the erasure is in the ledger.

    A `guild` of None means every server. `keys_to_keep` identify other people's characters.
    """
    at = time.time_ns()
    file = _ledger_folder(db.store.path) / f"{at}-{hash_user(user, guild)}"
    try:
        async with db.transaction():
            yield
            await mark_applied(db, [at])
            await asyncio.to_thread(_write_ledger_entry, file, keys_to_keep)
    except Exception:
        # The user is told that nothing was changed, so the next start must not erase them.
        with suppress(OSError):
            file.unlink()
        raise


async def mark_applied(db: Session, times: list[int]) -> None:
    """Record that this database has queued the ledger's erasures with these times."""
    sql = "INSERT OR IGNORE INTO erasure_applied SELECT value FROM json_each(?)"
    await db.run(sql, as_json(times))


async def missed_erasures(db: Session, path: Path) -> list[tuple[int, int, set[str]]]:
    """Return each user and server that the ledger has erased, but that this database holds.

    With each come the keys of the characters that were not the user's at the time of erasure.
    """
    applied = {at for (at,) in await db.run("SELECT at FROM erasure_applied")}
    kept_by_hash = defaultdict(list)
    for at, digest in ledger_entries(path).items():
        if at not in applied:
            text = (_ledger_folder(path) / f"{at}-{digest}").read_text("ascii", errors="replace")
            kept_by_hash[digest].append(set(text.split()))
    if not kept_by_hash:
        return []
    everyone = await db.run(
        "SELECT DISTINCT user, guild FROM participant JOIN campaign ON campaign = campaign.id "
        "WHERE guild"
    )
    missed = []
    for user, guild in everyone:
        digests = hash_user(user, guild), hash_user(user, None)
        if key_sets := [keys for digest in digests for keys in kept_by_hash.get(digest, ())]:
            missed.append((user, guild, set.intersection(*key_sets)))
    return missed


async def expire_ledger(db: Session, path: Path) -> None:
    """Delete the ledger's entries that are older than every backup, and than `KEEP_DAYS`."""
    made = [backup.stat().st_mtime for backup in folder(path).glob("*.db")]
    oldest = int(min([time.time() - KEEP_DAYS * DAY, *made]) * 10**9)
    for at, digest in ledger_entries(path).items():
        if at < oldest:
            (_ledger_folder(path) / f"{at}-{digest}").unlink()
    await db.run("DELETE FROM erasure_applied WHERE at < ?", oldest)
