"""Opening the store for a bot to run on."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from bot.engine.ruleset import Ruleset
from bot.store import database, files
from bot.store.upkeep import schema

logger = logging.getLogger("respite")


@asynccontextmanager
async def open_store(
    path: Path, rulesets: Sequence[Ruleset], migrations: Sequence[str] = schema.MIGRATIONS
) -> AsyncIterator[database.Store]:
    """Open the database, and upgrade it if need be.

    Raises `StoreError`, leaving the file untouched, if it cannot safely be used.
    """
    by_key = {ruleset.key: ruleset for ruleset in rulesets}
    with files.sole_writer(path):
        if schema.migrate(path, by_key, migrations):
            logger.info("Created a new database at %s", path)
        async with database.connect(path, by_key) as store:
            yield store
