"""Telling a GM, once, what an upgrade has changed in their campaign's rules."""

from msgspec.structs import replace

from bot.engine.cards import Card
from bot.service.caller import Caller, actor_in
from bot.service.replies import Reply
from bot.store import campaigns
from bot.store.database import Store, StoreError


class News:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._untold: set[int] | None = None  # campaigns; kept so that play costs no query

    def look_again(self) -> None:
        self._untold = None

    async def added_to(self, reply: Reply, caller: Caller) -> Reply:
        """Return the reply with any news as a private aside, if it is a GM's and has room."""
        id = reply.stamp.campaign
        may_have_news = self._untold is None or id in self._untold
        if reply.form or reply.aside or not (id and may_have_news):
            return reply
        try:
            news = await self._take(id, caller)
        except StoreError:
            return reply  # what the request itself did stands, and the news can wait
        card = Card("Respite has been upgraded", news, tone="warning", private=True)
        return replace(reply, aside=card) if news else reply

    async def _take(self, id: int, caller: Caller) -> list[str]:
        async with self._store.session() as db:
            news = []
            record = await campaigns.by_id(db, caller.guild, id)
            if record and actor_in(record, caller).gm:
                news = await campaigns.take_news(db, id)
            self._untold = await campaigns.with_news(db)
        return news
