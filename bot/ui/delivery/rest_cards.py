"""Each campaign's rest card: where it is, and what becomes of its old copies."""

from contextlib import suppress
from functools import partial

import discord
import msgspec
from cachetools import TTLCache

from bot.engine.outcome import Place
from bot.engine.text.cards import Card
from bot.service.replies import Reply
from bot.store import campaigns
from bot.store.database import Store
from bot.ui.delivery.channels import Channels, Gone, Spot
from bot.ui.delivery.live import LiveMessage
from bot.ui.delivery.responder import Responder
from bot.ui.drawer import Drawer, link, pinging
from bot.ui.message import Message

LINK = "The rest card"
_MOVED = Card("This card has moved")
_ENDED = Card("This rest has ended")
_KEPT_SECONDS = 15 * 60
_UNPACK = msgspec.json.Decoder(Message)


class RestCard(LiveMessage):
    rest = 0
    trimmed = False

    def _landed(self, version: int) -> None:
        """From now on it is seldom wanted, and as bytes it takes a third of the memory."""
        super()._landed(version)
        assert self._draw
        self._draw = partial(_UNPACK.decode, msgspec.json.encode(self._draw()))


class RestCards:
    def __init__(self, store: Store, channels: Channels, drawer: Drawer) -> None:
        self._store, self._channels, self._drawer = store, channels, drawer
        self._cards: TTLCache[int, RestCard] = TTLCache(2000, _KEPT_SECONDS)

    def update(self, reply: Reply, here: discord.Interaction) -> RestCard:
        """Take note of the reply's rest card. Nothing is sent yet."""
        assert reply.rest
        campaign, card = reply.stamp.campaign, self._cards.get(reply.stamp.campaign)
        if card is None or reply.stamp.rest not in (0, card.rest):
            at = Spot(*reply.rest.at) if reply.rest.at else None
            card = RestCard(self._channels, at, partial(self._moved, campaign))
            card.rest = reply.stamp.rest
        self._cards[campaign] = card
        warnings = []
        if reply.stamp.rest:
            stays = reply.rest.place is not Place.NEW_REST_CARD
            channel = card.at.channel if card.at and stays else here.channel_id
            warnings = list(self._channels.warnings(channel or 0, reply.rest.gms, here))
        drawn = self._drawer.rest_card(reply, warnings)
        assert drawn
        card.trimmed = drawn.trimmed
        card.update(reply.stamp.revision, lambda: drawn.message)
        return card

    async def _moved(self, campaign: int, old: Spot | None, new: Spot | None) -> None:
        if new:
            async with self._store.session() as db:
                await campaigns.set_card(db, campaign, *new)

    def where(self, campaign: int) -> Spot | None:
        card = self._cards.get(campaign)
        return card.at if card else None

    def _pointer(self, guild: int, at: Spot, card: Card = _MOVED) -> Message:
        return self._drawer.plain(card, link(LINK, guild, at))

    async def post(self, out: Responder, card: RestCard, reply: Reply) -> None:
        assert reply.rest
        await card.post(out, partial(self._pointer, out.guild), pinging(reply.rest.ping))

    async def answer(self, out: Responder, card: RestCard) -> bool:
        """Redraw the copy that was pressed. False if it is an old one, which is retired instead."""
        assert out.pressed
        if card.at and card.at.message > out.pressed.message:
            await out.replace(self._pointer(out.guild, card.at))
            return False
        if card.at != out.pressed:
            await card.adopt(out.pressed)
        await card.answer(out)
        return True

    async def refuse(self, out: Responder, reply: Reply, refusal: Message) -> None:
        """Turn down a stale press, and correct the copy that it came from."""
        assert out.pressed
        card = self.update(reply, out.interaction) if reply.rest else None
        card = card or self._cards.get(reply.stamp.campaign)
        by_edit = self._channels.may_edit(out.pressed, out.interaction)
        if card and card.at in (out.pressed, None) and (card.at or reply.rest):
            if card.stuck or not (by_edit and card.at):
                await self.answer(out, card)
            await out.tell(refusal)
            card.refresh(out.interaction)
            return
        correction = await self._old_copy(out, reply, card)
        done = not by_edit and await out.replace(correction)
        await out.tell(refusal)
        if not done:
            with suppress(Gone):
                await self._channels.edit(out.pressed, correction, out.interaction)

    async def _old_copy(self, out: Responder, reply: Reply, card: RestCard | None) -> Message:
        at = card.at if card else None
        if card is None:
            async with self._store.session() as db:
                record = await campaigns.by_id(db, out.guild, reply.stamp.campaign)
            at = Spot(*record.card) if record and record.card else None
        if at in (None, out.pressed):
            return self._drawer.plain(_ENDED)
        assert at
        return self._pointer(out.guild, at, _MOVED if reply.rest else _ENDED)

    async def settle(self) -> None:
        for card in list(self._cards.values()):
            await card.settle()
