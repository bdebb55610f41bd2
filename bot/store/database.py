"""The bot's one connection, and the lock around every use of it."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import aiosqlite

from bot.engine.ruleset import AnyRuleset
from bot.store.errors import explain

# secure_delete: what /privacy erases must not linger in free pages.
# fullfsync: on macOS, an ordinary sync stops at the drive's cache.
# cache_size: journal pages are seldom read again, and the system's own cache has the rest.
_SETUP = """
    PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
    PRAGMA cache_size = -512; PRAGMA fullfsync = ON;
"""


class Session:
    """The connection, for whoever holds the lock."""

    def __init__(self, db: aiosqlite.Connection, rulesets: Mapping[str, AnyRuleset]) -> None:
        self._db, self.rulesets = db, rulesets

    async def run(self, sql: str, *values: object) -> list[Any]:
        return list(await self._db.execute_fetchall(sql, values))

    async def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        await self._db.executemany(sql, rows)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        try:
            await self.run("BEGIN IMMEDIATE")
            yield
            await self._db.commit()
        except BaseException:
            await self._db.rollback()
            raise


class Store:
    def __init__(
        self, db: aiosqlite.Connection, path: Path, rulesets: Mapping[str, AnyRuleset]
    ) -> None:
        self.path, self.rulesets = path, rulesets
        self._session, self._lock = Session(db, rulesets), asyncio.Lock()

    @asynccontextmanager
    async def session(self) -> AsyncIterator[Session]:
        async with self._lock:
            try:
                yield self._session
            except sqlite3.Error as error:
                raise explain(error) from None


@asynccontextmanager
async def connect(path: Path, rulesets: Mapping[str, AnyRuleset]) -> AsyncIterator[Store]:
    async with aiosqlite.connect(path, isolation_level=None) as db:
        await db.executescript(_SETUP)
        yield Store(db, path, rulesets)
