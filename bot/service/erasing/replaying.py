"""Carrying out again the erasures that a restored backup is too old to have had."""

from pathlib import Path

from bot.service.erasing import privacy
from bot.store.database import Store
from bot.store.upkeep import ledger


async def erasures(store: Store, beside: Path) -> int:
    """`beside` is the database whose ledger it is. Returns how many people were erased."""
    noted = ledger.entries(beside)
    if not noted:
        return 0
    async with store.session() as db:
        missed = await ledger.missed(db, noted)
    for user, guild in missed:
        await privacy.erase_user(store, user, guild)
    async with store.session() as db:
        await ledger.mark_applied(db, list(noted))
    return len({user for user, _ in missed})
