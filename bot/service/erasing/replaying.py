"""Carrying out again the erasures that a restored backup is too old to have had."""

from pathlib import Path

from bot.service.erasing import eraser
from bot.store.batches import erasure
from bot.store.database import Store
from bot.store.upkeep import ledger


async def erasures(store: Store, beside: Path) -> int:
    """Return how many people were erased again. `beside` is the database whose ledger it is."""
    noted = ledger.entries(beside)
    if not noted:
        return 0
    queued = []
    async with store.session() as db, db.transaction():
        missed = await ledger.missed(db, beside)
        for user, guild, not_theirs in missed:
            # Their tables were told the first time.
            queued += await erasure.queue(db, user, guild, announce=False, keep=not_theirs)
        await ledger.mark_applied(db, list(noted))
    await eraser.finish(store, queued)
    return len({user for user, _, _ in missed})
