"""A rest's pings, and the background jobs that repair boards and rest cards."""

import time
from collections.abc import Iterable
from functools import partial

import discord
from msgspec.structs import replace

from bot.engine.actions import Details
from bot.engine.cards import Button, Card, Link
from bot.service import pings
from bot.service.caller import Caller, Stamp, stamp_of
from bot.service.replies import Ping, rest_card_reply
from bot.store import campaigns, posts
from bot.store.campaigns import Record
from bot.store.posts import PostedPing, StrayMessage, UnshownEnding
from bot.ui.builder import MessageRef, OutgoingMessage
from bot.ui.channels import log_failure_to
from bot.ui.destinations import Destination
from bot.ui.live import MAX_TRIES, RETIRED, Delivery, keep_trying, retry_delay, try_once
from bot.ui.live_cards import REST_CARD_LINK, Board, Boards, RestCard, RestCards


class RestPings:
    """Posts and removes pings. None is ever edited, since an edit would drop its mentions."""

    def __init__(self, delivery: Delivery, cards: RestCards) -> None:
        self._store, self._channels, self._cards = delivery.store, delivery.channels, cards
        self._links = delivery.builder.links
        self._deleting: set[MessageRef] = set()

    def _build_message(self, ping: Ping, card: MessageRef | None) -> OutgoingMessage:
        link = self._links.render(Link(REST_CARD_LINK, card.url)) if card else ""
        return OutgoingMessage(text=f"{ping.text} {link}", pings=ping.who)

    async def send_nudge(self, to: Destination, stamp: Stamp, ping: Ping) -> None:
        """Post a ping that a user asked for, as the answer to them, and store where it is."""
        card = MessageRef(to.guild, *ping.at) if ping.at else None
        at = await to.send_public(self._build_message(ping, card), live=True)
        await self._record_posted(stamp, ping, at)

    async def update(
        self, to: Destination | None, record: Record, caller: Caller | None, rest_card: Card
    ) -> None:
        """Ping whoever the rest card is newly waiting for, and delete the pings that are over."""
        if record.state.rest is None:
            over = await pings.pings_of_ended_rests(self._store, record)
        else:
            ping, over = await pings.find_due_ping(self._store, record, caller, rest_card)
            if ping:
                await self._post_beside_card(to, record, ping)
        await self.delete_all(record.guild, record.id, over)

    async def _post_beside_card(self, to: Destination | None, record: Record, ping: Ping) -> None:
        """Post and record the ping in the rest card's channel. With no card posted, do nothing."""
        card = self._cards.get(record.id)
        if card:
            await card.flush()  # which retires it, if that channel no longer plays the campaign
        if not (card and card.at):
            return
        channel, message = card.at.channel, self._build_message(ping, card.at)
        at = await self._channels.try_send(record.guild, channel, message)
        if not at and to and to.channel == channel:
            at = await to.send_public(message, live=True)
        await self._record_posted(stamp_of(record), ping, at)

    async def _record_posted(self, stamp: Stamp, ping: Ping, at: MessageRef | None) -> None:
        """Save where a ping was posted, or delete it if it is over already."""
        if at:
            posted = PostedPing(at.channel, at.id, ping.turns)
            if not await pings.note_posted(self._store, stamp, posted):
                await self.delete_all(at.guild, stamp.campaign, [posted])

    async def delete_all(self, guild: int, campaign: int, posted: Iterable[PostedPing]) -> None:
        """Delete each ping that is not being deleted already, retrying in the background."""
        for ping in posted:
            at = MessageRef(guild, ping.channel, ping.message)
            if at not in self._deleting:
                self._deleting.add(at)
                await keep_trying(partial(self._delete, at, campaign, ping), "take down a ping")

    async def _delete(self, at: MessageRef, campaign: int, ping: PostedPing) -> bool:
        """Delete a ping, and return whether it is gone. Its row goes last, in case of a restart."""
        if not await self._channels.delete(at):
            return False
        async with self._store.session() as db:
            await posts.forget_ping(db, campaign, ping)
        self._deleting.remove(at)
        return True


class Upkeep:
    """Repairs the boards, rest cards and pings that no request is going to touch."""

    def __init__(
        self, delivery: Delivery, boards: Boards, rest_cards: RestCards, rest_pings: RestPings
    ) -> None:
        self._delivery, self._boards, self._rest_cards = delivery, boards, rest_cards
        self._rest_pings = rest_pings
        self._lost_endings: list[UnshownEnding] = []
        self._leftover_pings: list[tuple[int, int, list[PostedPing]]] = []

    async def load(self) -> None:
        """Load the boards, and what the last run left undone, before this run begins any work."""
        async with self._delivery.store.session() as db:
            for guild, campaign, channel, message in await posts.boards(db):
                at = MessageRef(guild, channel, message)
                self._boards[campaign] = Board(self._delivery, campaign, at)
            self._lost_endings = await posts.unshown_endings(db)
            self._leftover_pings = await posts.leftover_pings(db)

    async def clear_ending_once_shown(self, card: RestCard, message: int) -> None:
        """Delete the reminder to show a rest's ending on `message`, once its card shows that."""

        async def attempt() -> bool:
            if not await card.flush() and card.at:
                return False
            async with self._delivery.store.session() as db:
                await posts.remove_ending(db, card.campaign, message)
            return True

        await keep_trying(attempt, "end a rest card")

    async def _show_ending(self, ending: UnshownEnding) -> bool:
        """Close the card of a rest that ended as the bot stopped. Return False to be retried."""
        delivery, at = self._delivery, MessageRef(ending.guild, ending.channel, ending.message)
        async with delivery.store.session() as db:
            record = await campaigns.by_id(db, ending.guild, ending.campaign)
        if record and stamp_of(record).rest != ending.rest:  # an undo may have reopened it
            details = Button("Details", Details(ending.rest))
            lines = ["I restarted as it ended. Details has every roll, and /party the result."]
            card = Card("🌅 This rest has ended", lines, controls=[[details]], tone="good")
            message = delivery.builder.build_single(card, replace(stamp_of(record), rest=0), ())
            if not await delivery.channels.retire(at, message):
                return False
        async with delivery.store.session() as db:
            await posts.remove_ending(db, ending.campaign, ending.message)
        return True

    async def refresh_all(self) -> None:
        """Finish what the last run left undone, and redraw live messages that may be outdated."""
        while self._lost_endings:
            ending = self._lost_endings.pop()
            await keep_trying(partial(self._show_ending, ending), "end a rest card")
        while self._leftover_pings:
            await self._rest_pings.delete_all(*self._leftover_pings.pop())
        async with self._delivery.store.session() as db:
            known = await posts.campaigns_with_live_messages(db)
        for guild, campaign in known:
            with log_failure_to("update a card"):
                await self._refresh_campaign(guild, campaign)

    async def _refresh_campaign(self, guild: int, campaign: int) -> None:
        """Edit the campaign's board and rest card, unless a request has done so in this run."""
        async with self._delivery.store.session() as db:
            record = await campaigns.by_id(db, guild, campaign)
        if record is None:
            return
        # The rest card comes first, since the board uses its plan.
        reply = await rest_card_reply(self._delivery.store, record)
        outdated: list[Board | RestCard] = []
        if (board := self._boards.get(campaign)) and not board.build:
            self._boards.set_content(record)
            outdated.append(board)
        if not self._rest_cards.get(campaign) and reply:
            outdated.append(self._rest_cards.set_content(reply))
        for message in outdated:
            message.start_editing()
            await message.flush()

    async def retire_strays(self) -> None:
        """Retire the live messages whose channels have stopped playing their campaigns."""
        store = self._delivery.store
        async with store.session() as db:
            strays = await posts.strays_due(db, int(time.time()))
        for stray in strays:
            done = await try_once(self._retire_if_stray(stray), "retire a card")
            async with store.session() as db:
                if done or stray.tries >= MAX_TRIES:
                    await posts.remove_stray(db, stray)
                else:
                    due = int(time.time()) + retry_delay(stray.tries + 1)
                    await posts.postpone_stray(db, stray, due)

    async def _retire_if_stray(self, stray: StrayMessage) -> bool:
        """Retire a message unless its channel plays the campaign. Return False to be retried."""
        delivery, at = self._delivery, MessageRef(stray.guild, stray.channel, stray.message)
        if not delivery.channels.may_edit(at):
            return False
        try:
            if await delivery.channel_plays(stray.campaign, at):
                return True
        except discord.NotFound:  # the channel has been deleted
            return True
        for messages in (self._boards, self._rest_cards):
            if (message := messages.get(stray.campaign)) and message.at == at:
                message.forget_copy(at)
                await message.flush()
        async with delivery.store.session() as db:
            await posts.forget_message(db, stray.campaign, at.id)
        return await delivery.channels.retire(at, delivery.builder.build_notice(RETIRED))
