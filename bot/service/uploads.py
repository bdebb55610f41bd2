"""Files that users bring."""

from collections.abc import Awaitable, Callable

from msgspec import Struct

from bot.engine.refusal import Refusal

MIB = 2**20
MAX_UPLOAD = 8 * MIB


class Upload(Struct, frozen=True):
    size: int
    download: Callable[[], Awaitable[bytes]]

    async def read(self) -> bytes:
        if self.size > MAX_UPLOAD:
            raise Refusal(
                f"That file is {self.size / MIB:.1f} MiB, and the limit is "
                f"{MAX_UPLOAD // MIB} MiB. Check that it is the right file."
            )
        return await self.download()
