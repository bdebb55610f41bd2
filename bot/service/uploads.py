"""Files that users bring."""

import json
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


def json_text(data: bytes) -> str:
    """JSON's own rule for telling UTF-8, UTF-16 and UTF-32 apart, with or without a mark."""
    return data.decode(json.detect_encoding(data))
