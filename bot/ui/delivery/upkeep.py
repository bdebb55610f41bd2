"""Putting live messages right when no request has touched them."""

import time
from functools import partial

import discord
from msgspec.structs import replace

from bot.engine.actions import Details
from bot.engine.text.cards import Button, Card
from bot.service.caller import stamp_of
from bot.service.replies import following
from bot.store import campaigns, live_messages, pings
from bot.store.live_messages import Doubt, Ending
from bot.store.pings import Posted
from bot.ui.delivery.boards import Boards
from bot.ui.delivery.live import RETIRED, Delivery, LiveMessage
from bot.ui.delivery.rest_cards import RestCard, RestCards
from bot.ui.delivery.rest_pings import RestPings
from bot.ui.delivery.retrying import MOST_TRIES, keep_trying, succeeds, wait_after
from bot.ui.message import MessageRef


class Upkeep:
    def __init__(
        self, delivery: Delivery, boards: Boards, rest_cards: RestCards, rest_pings: RestPings
    ) -> None:
        self._delivery, self._boards, self._rest_cards = delivery, boards, rest_cards
        self._rest_pings = rest_pings
        self._endings: list[Ending] = []
        self._pings: list[tuple[int, int, list[Posted]]] = []

    async def load(self) -> None:
        """Note what the last run left undone, before this one begins work of its own."""
        async with self._delivery.store.session() as db:
            self._endings = await live_messages.unshown_endings(db)
            self._pings = await pings.of_ended_rests(db)

    async def note_ending(self, card: RestCard, message: int) -> None:
        """Strike an ending off the record, as soon as the card that was this message shows it."""

        async def attempt() -> bool:
            if not await card.settle() and card.at:
                return False
            async with self._delivery.store.session() as db:
                await live_messages.remove_ending(db, card.campaign, message)
            return True

        await keep_trying(attempt, "end a rest card")

    async def _show_ending(self, ending: Ending) -> bool:
        """Close a card whose summary was lost with the process. Details still has all of it."""
        delivery, at = self._delivery, MessageRef(ending.guild, ending.channel, ending.message)
        async with delivery.store.session() as db:
            record = await campaigns.by_id(db, ending.guild, ending.campaign)
        if record and stamp_of(record).rest != ending.rest:  # an undo may have reopened it
            details = Button("Details", Details(ending.rest))
            lines = ["I restarted as it ended. Details has every roll, and /party the result."]
            card = Card("🌅 This rest has ended", lines, controls=[[details]], tone="good")
            message = delivery.builder.single(card, replace(stamp_of(record), rest=0), ())
            if not await delivery.channels.retire(at, message):
                return False
        async with delivery.store.session() as db:
            await live_messages.remove_ending(db, ending.campaign, ending.message)
        return True

    async def refresh_all(self) -> None:
        """Edit every live message, one at a time: a crash or a restore may have left it behind."""
        while self._endings:
            await keep_trying(partial(self._show_ending, self._endings.pop()), "end a rest card")
        while self._pings:
            await self._rest_pings.take_down(*self._pings.pop())
        async with self._delivery.store.session() as db:
            known = await live_messages.campaigns_with_any(db)
        for guild, campaign in known:
            await succeeds(self._refresh(guild, campaign), "update a card")

    async def _refresh(self, guild: int, campaign: int) -> bool:
        async with self._delivery.store.session() as db:
            record = await campaigns.by_id(db, guild, campaign)
        if record is None:
            return True
        behind: list[LiveMessage] = []
        if (board := self._boards.get(campaign)) and not board.has_content:
            self._boards.update(record)
            behind.append(board)
        if not self._rest_cards.get(campaign) and (reply := following(record)):
            behind.append(self._rest_cards.update(reply))
        for message in behind:
            message.refresh()
            await message.settle()
        return True

    async def retire_strays(self) -> None:
        """Retire the live messages whose channels have stopped playing their campaigns."""
        store = self._delivery.store
        async with store.session() as db:
            doubts = await live_messages.doubts_due(db, int(time.time()))
        for doubt in doubts:
            settled = await succeeds(self._settle(doubt), "retire a card")
            async with store.session() as db:
                if settled or doubt.tries >= MOST_TRIES:
                    await live_messages.remove_doubt(db, doubt)
                else:
                    due = int(time.time()) + wait_after(doubt.tries + 1)
                    await live_messages.postpone_doubt(db, doubt, due)

    async def _settle(self, doubt: Doubt) -> bool:
        delivery, at = self._delivery, MessageRef(doubt.guild, doubt.channel, doubt.message)
        if not delivery.channels.may_edit(at):
            return False
        try:
            if await delivery.plays(doubt.campaign, at.channel):
                return True
        except discord.NotFound:  # the channel has been deleted
            return True
        for message in (self._boards.get(doubt.campaign), self._rest_cards.get(doubt.campaign)):
            if message and message.at == at:
                message.let_go(at)
                await message.settle()
        async with delivery.store.session() as db:
            await live_messages.forget(db, doubt.campaign, at.id)
        return await delivery.channels.retire(at, delivery.builder.notice(RETIRED))
