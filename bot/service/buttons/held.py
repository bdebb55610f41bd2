"""What is too long for a button, kept in memory for an hour."""

import secrets
import time
from collections import Counter
from typing import Generic, TypeVar

T = TypeVar("T")

SECONDS = 3600
ROOM = 4_000_000  # characters, over all servers
_OVERHEAD = 300


class Held(Generic[T]):
    """Values under random keys. When it is full, the server that holds most loses its oldest."""

    def __init__(self) -> None:
        self._by_guild: dict[int, dict[str, tuple[float, int, T]]] = {}
        self._sizes = Counter[int]()
        self._guild_of: dict[str, int] = {}
        self._size = 0

    def put(self, guild: int, value: T) -> str:
        key, size = f"h{secrets.token_hex(12)}", _OVERHEAD + len(repr(value))
        while self._sizes and self._size + size > ROOM:
            self._drop_oldest(self._sizes.most_common(1)[0][0])
        self._by_guild.setdefault(guild, {})[key] = time.monotonic() + SECONDS, size, value
        self._guild_of[key] = guild
        self._sizes[guild] += size
        self._size += size
        return key

    def get(self, key: str) -> T | None:
        if key not in self._guild_of:
            return None
        until, _, value = self._by_guild[self._guild_of[key]][key]
        return value if time.monotonic() < until else None

    def expire(self) -> None:
        now = time.monotonic()
        for guild, held in list(self._by_guild.items()):
            while held and next(iter(held.values()))[0] <= now:
                self._drop_oldest(guild)

    def _drop_oldest(self, guild: int) -> None:
        held = self._by_guild[guild]
        key = next(iter(held))
        _, size, _ = held.pop(key)
        del self._guild_of[key]
        self._sizes[guild] -= size
        self._size -= size
        if not held:
            del self._by_guild[guild], self._sizes[guild]
