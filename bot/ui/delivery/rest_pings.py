"""A rest's pings: sent below its card, and taken down once they are over."""

from collections.abc import Iterable

from bot.engine.text.cards import Card, Link
from bot.service import pings
from bot.service.caller import Caller, Stamp, stamp_of
from bot.service.replies import Ping
from bot.store.campaigns import Record
from bot.store.pings import Posted, forget
from bot.ui import markup
from bot.ui.builder import pinging
from bot.ui.delivery.destinations import Destination
from bot.ui.delivery.live import Delivery
from bot.ui.delivery.rest_cards import LINK, RestCards
from bot.ui.delivery.retrying import keep_trying
from bot.ui.message import MessageRef, OutgoingMessage


def _link(card: MessageRef | None) -> str:
    return markup.link(Link(LINK, card.url)) if card else ""


def _message(ping: Ping, card: MessageRef | None) -> OutgoingMessage:
    return pinging(ping.who, f"{ping.text} {_link(card)}")


class RestPings:
    def __init__(self, delivery: Delivery, cards: RestCards) -> None:
        self._store, self._channels, self._cards = delivery.store, delivery.channels, cards
        self._clearing: set[MessageRef] = set()

    async def nudge(self, to: Destination, stamp: Stamp, ping: Ping) -> None:
        card = MessageRef(to.guild, *ping.at) if ping.at else None
        await self._note(stamp, ping, await to.send_public(_message(ping, card), live=True))

    async def follow(
        self, to: Destination | None, record: Record, caller: Caller | None, shown: Card
    ) -> None:
        """Bring the pings into line with the rest card, which now shows this."""
        if record.state.rest is None:
            await self._end(record, shown, announced=to is not None and caller is None)
            return
        ping, over = await pings.due(self._store, record, caller, shown.calls)
        if ping:
            await self._send(to, record, ping)
        await self.take_down(record.guild, record.id, over)

    async def _end(self, record: Record, ending: Card, announced: bool) -> None:
        """Take the pings down. Unless the end is `announced` below them, the newest tells of it."""
        posted = await pings.left_behind(self._store, record)
        if posted and not announced:
            card = self._cards.get(record.id)
            text = f"{markup.escape(ending.title)}. {_link(card.at if card else None)}"
            await self._clear(record.guild, record.id, posted.pop(), pinging((), text))
        await self.take_down(record.guild, record.id, posted)

    async def _send(self, to: Destination | None, record: Record, ping: Ping) -> None:
        card = self._cards.get(record.id)
        if card:
            await card.settle()  # which retires it, if that channel no longer plays the campaign
        if not (card and card.at):
            return
        channel, message, at = card.at.channel, _message(ping, card.at), None
        if sent := await self._channels.try_send(channel, message):
            at = MessageRef(record.guild, channel, sent)
        elif to and to.channel == channel:
            at = await to.send_public(message, live=True)
        await self._note(stamp_of(record), ping, at)

    async def _note(self, stamp: Stamp, ping: Ping, at: MessageRef | None) -> None:
        if at:
            posted = Posted(at.channel, at.id, ping.turns)
            if not await pings.note_posted(self._store, stamp, posted):
                await self._clear(at.guild, stamp.campaign, posted)

    async def take_down(self, guild: int, campaign: int, over: Iterable[Posted]) -> None:
        for ping in over:
            await self._clear(guild, campaign, ping)

    async def _clear(
        self, guild: int, campaign: int, ping: Posted, instead: OutgoingMessage | None = None
    ) -> None:
        """Delete or rewrite a ping. It stays on record until then, so a restart can finish this."""
        at, channels = MessageRef(guild, ping.channel, ping.message), self._channels

        async def attempt() -> bool:
            if not await (channels.retire(at, instead) if instead else channels.delete(at)):
                return False
            async with self._store.session() as db:
                await forget(db, campaign, ping)
            self._clearing.remove(at)
            return True

        if at not in self._clearing:
            self._clearing.add(at)
            await keep_trying(attempt, "take down a ping")
