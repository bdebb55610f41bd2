"""A list of byte strings kept on disk, so that a long history takes no memory."""

import tempfile
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from bot.engine import budget
from bot.store.database import Store
from bot.store.errors import StoreError


class Spool:
    """Byte strings in a file. Reading or writing raises `Stopping` once the bot is stopping."""

    def __init__(self, store: Store, file: IO[bytes]) -> None:
        self._store, self._file, self._ends = store, file, array("Q", [0])

    def __len__(self) -> int:
        return len(self._ends) - 1

    def append(self, part: bytes) -> None:
        """Add a part at the end. Call this only before anything is read."""
        self._store.require_running()
        budget.spend(20 + len(part) // 100)
        self._ends.append(self._ends[-1] + self._file.write(part))

    def backwards(self, start: int | None = None) -> Iterator[bytes]:
        """Yield the first `start` parts, or all, last first."""
        for index in reversed(range(len(self) if start is None else start)):
            self._store.require_running()
            budget.spend(20)
            self._file.seek(self._ends[index])
            yield self._file.read(self._ends[index + 1] - self._ends[index])


@contextmanager
def spool(store: Store) -> Iterator[Spool]:
    """Open an empty spool beside the database.

    The system's temporary folder may be memory, or unencrypted.
    """
    try:
        with tempfile.TemporaryFile(dir=store.path.parent) as file:
            yield Spool(store, file)
    except OSError as error:
        cause = f"a working file cannot be written beside the database ({error.strerror})"
        raise StoreError(cause, "put that right") from None
