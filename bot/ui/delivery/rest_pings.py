"""A rest's pings: sent below its card, and taken down once they are over."""

from collections.abc import Iterable

from bot.engine.text.cards import Card, Link
from bot.service import pings
from bot.service.caller import Caller, Stamp, stamp_of
from bot.service.replies import Ping
from bot.store.campaigns import Record
from bot.store.pings import Posted
from bot.ui import markup
from bot.ui.builder import pinging
from bot.ui.delivery.destinations import Destination
from bot.ui.delivery.live import Delivery
from bot.ui.delivery.rest_cards import LINK, RestCards
from bot.ui.delivery.retrying import succeeds
from bot.ui.message import MessageRef, OutgoingMessage


def _link(card: MessageRef | None) -> str:
    return markup.link(Link(LINK, card.url)) if card else ""


def _message(ping: Ping, card: MessageRef | None) -> OutgoingMessage:
    return pinging(ping.who, f"{ping.text} {_link(card)}")


class RestPings:
    def __init__(self, delivery: Delivery, cards: RestCards) -> None:
        self._store, self._channels, self._cards = delivery.store, delivery.channels, cards

    async def nudge(self, to: Destination, stamp: Stamp, ping: Ping) -> None:
        card = MessageRef(to.guild, *ping.at) if ping.at else None
        await self._note(stamp, ping, await to.send_public(_message(ping, card), live=True))

    async def follow(
        self, to: Destination | None, record: Record, caller: Caller | None, shown: Card
    ) -> None:
        """Bring the pings into line with the rest card, which now shows this."""
        if record.state.rest is None:
            await self._end(record, shown)
            return
        ping, over = await pings.due(self._store, record, caller, shown.calls)
        if ping:
            await self._send(to, record, ping)
        await self._take_down(record.guild, over)

    async def _end(self, record: Record, ending: Card) -> None:
        """Have the newest ping say how the rest ended, since it lies below the card."""
        if posted := await pings.left_behind(self._store, record):
            *older, last = posted
            card = self._cards.get(record.id)
            text = f"{markup.escape(ending.title)}. {_link(card.at if card else None)}"
            at = MessageRef(record.guild, last.channel, last.message)
            await succeeds(self._channels.retire(at, pinging((), text)), "end a ping")
            await self._take_down(record.guild, older)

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
                await self._take_down(at.guild, [posted])

    async def _take_down(self, guild: int, over: Iterable[Posted]) -> None:
        for ping in over:
            at = MessageRef(guild, ping.channel, ping.message)
            await succeeds(self._channels.delete(at), "take down a ping")
