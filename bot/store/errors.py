"""Storage failures, in words that a host or a player can act on."""

import sqlite3


class StoreError(Exception):
    """A failure of storage. `certain` is False if a change may have been saved all the same."""

    def __init__(self, cause: str, advice: str, certain: bool = True) -> None:
        super().__init__(f"{cause[0].upper()}{cause[1:]}; {advice}.")
        self.cause, self.certain = cause, certain


RESTORE = "put a backup in its place with `respite restore FILE`"
_WRITABLE = "give this user write access to it and its folder, or change RESPITE_DB"
READ_ONLY = ("the database is read-only", _WRITABLE)
DAMAGED = ("the database is damaged", RESTORE)
_CAUSES = {
    sqlite3.SQLITE_FULL: ("the disk is full", "free some space"),
    sqlite3.SQLITE_IOERR: ("the disk is full or failing", "free some space, or check the disk"),
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: ("the database cannot be opened", _WRITABLE),
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: ("the database is damaged, or is not a database", RESTORE),
    sqlite3.SQLITE_BUSY: ("another program is writing to the database", "close that program"),
}


def explain(error: sqlite3.Error) -> Exception:
    """Return a `StoreError`, or the error itself if it is a bug of ours."""
    code = getattr(error, "sqlite_errorcode", 0)
    if str(error).startswith("Could not decode"):  # Python's own error, so it has no code
        return StoreError(*DAMAGED)
    if code & 0xFF not in _CAUSES:
        return error
    return StoreError(*_CAUSES[code & 0xFF], certain=code != sqlite3.SQLITE_IOERR_FSYNC)
