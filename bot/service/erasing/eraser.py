"""Carrying out the erasures that are queued, and telling each table once its own is done."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial

from bot.engine.text.cards import Card
from bot.engine.text.formatting import count
from bot.service.repeating import every
from bot.service.replies import Notice, Reply
from bot.store import campaigns, farewells
from bot.store.batches import erasure, removal
from bot.store.campaigns import Record
from bot.store.database import Session, Store
from bot.store.errors import StoreError
from bot.store.farewells import Farewell

RETRY_SECONDS = 2
_REMOVAL_SECONDS = 60

Tell = Callable[[Reply], Awaitable[None]]


async def finish(store: Store, queued: Sequence[int]) -> None:
    """Carry out these campaigns' erasures. A campaign that fails does not hold up the others."""
    failure = None
    for campaign in queued:
        try:
            await erasure.finish(store, campaign)
        except StoreError as error:
            failure = error
    async with store.session() as db:
        await erasure.flush(db)
    if failure:
        raise failure


def _farewell_card(record: Record, farewell: Farewell) -> Card:
    lines = ["Someone has erased their data with /privacy."]
    if farewell.characters:
        lines.append(f"{count(farewell.characters, 'character')} left the campaign with them.")
    if not record.gms:
        lines.append("The campaign has no GM now. An admin can name one with /config gm.")
    return Card("Someone has left", lines, tone="warning")


async def _news(db: Session, farewell: Farewell) -> Reply:
    record = await campaigns.by_id(db, farewell.guild, farewell.campaign)
    if record is None:
        return Reply()
    card, seats = _farewell_card(record, farewell), await campaigns.seats(db, record.guild)
    channels = [seat.channel for seat in seats if seat.campaign == record.id and seat.playing]
    return Reply(notices=tuple(Notice(channel, card) for channel in channels), changed=(record,))


async def news(store: Store, finished: Iterable[Farewell]) -> Reply:
    """Return the notices for these farewells' tables, and the campaigns to draw again."""
    notices: list[Notice] = []
    changed: list[Record] = []
    for farewell in finished:
        async with store.session() as db:
            reply = await _news(db, farewell)
        notices += reply.notices
        changed += reply.changed
    return Reply(notices=tuple(notices), changed=tuple(changed))


async def _finish_all(store: Store) -> None:
    async with store.session() as db:
        queued = await erasure.unfinished(db)
    if queued:
        await finish(store, queued)


async def _tell_all(store: Store, tell: Tell) -> None:
    async with store.session() as db:
        finished = await farewells.start_trying(db)
    for farewell in finished:
        await tell(await news(store, [farewell]))
        async with store.session() as db:
            await farewells.remove(db, farewell)


async def keep_finishing(store: Store, tell: Tell) -> None:
    """Finish any erasure or deletion that was cut short, for as long as the bot runs.

    `tell` posts a reply's notices and redraws its campaigns. If it raises, it is called again.
    """
    await asyncio.gather(
        every(RETRY_SECONDS, "An erasure", partial(_finish_all, store)),
        every(RETRY_SECONDS, "Announcing an erasure", partial(_tell_all, store, tell)),
        every(_REMOVAL_SECONDS, "Deleting a campaign", partial(removal.remove_hidden, store)),
    )
