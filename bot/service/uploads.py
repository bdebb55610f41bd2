"""Downloading the files that users attach, within limits on size and memory."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from msgspec import Struct

from bot.engine.refusal import Refusal
from bot.store.database import Store

MIB = 2**20
MAX_UPLOAD = 8 * MIB
_MAX_FILES_IN_MEMORY = 4


class Upload(Struct, frozen=True):
    """An attachment that has not been downloaded yet."""

    size: int
    download: Callable[[], Awaitable[bytes]]

    async def read(self) -> bytes:
        """Download the file. Refuse one of more than `MAX_UPLOAD` bytes."""
        if self.size > MAX_UPLOAD:
            raise Refusal(
                f"That file is {self.size / MIB:.1f} MiB, and the limit is "
                f"{MAX_UPLOAD // MIB} MiB. Check that it is the right file."
            )
        return await self.download()

    async def read_text(self, limit: int) -> str:
        """Download and decode a UTF-8 file. Refuse one of more than `limit` bytes."""
        _require_size_within(self.size, limit)
        return decode_text(await self.download(), limit)


class FileQueue:
    """Downloads a few servers' files side by side, and has them processed one at a time."""

    def __init__(self, store: Store, processing: asyncio.Lock) -> None:
        self._store, self._processing = store, processing
        self._memory = asyncio.Semaphore(_MAX_FILES_IN_MEMORY)

    @asynccontextmanager
    async def file(self, guild: int, upload: Upload) -> AsyncIterator[bytes]:
        """Download the file, and yield its bytes while holding the `processing` lock.

        Refuses a file of more than `MAX_UPLOAD` bytes.
        """
        async with self._store.file_lock_for(guild), self._memory:
            self._store.require_running()
            data = await upload.read()
            async with self._processing:
                self._store.require_running()
                yield data


def _require_size_within(size: int, limit: int) -> None:
    if size > limit:
        raise Refusal(f"That file is over the limit of {limit // 1024} KiB. Is it the right one?")


def decode_text(data: bytes, limit: int) -> str:
    """Return the bytes as text. Refuse if they are not UTF-8, or number more than `limit`."""
    _require_size_within(len(data), limit)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal("That file is not UTF-8 text. Save it as UTF-8, and try again.") from None
