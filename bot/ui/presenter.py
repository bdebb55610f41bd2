"""Sending a reply: where each of its cards goes, and which other messages it changes."""

from msgspec.structs import replace

from bot.engine.cards import Card
from bot.engine.outcome import Placement
from bot.service.caller import Caller
from bot.service.replies import Reply, RestUpdate, rest_card_reply
from bot.ui import views
from bot.ui.builder import MessageRef, with_lines, with_link
from bot.ui.destinations import Destination
from bot.ui.live import Delivery
from bot.ui.live_cards import REST_CARD_LINK, Boards, RestCard, RestCards
from bot.ui.offers import OpenOffers, offered_actions
from bot.ui.upkeep import RestPings, Upkeep


class Presenter:
    """Sends the service's replies to Discord."""

    def __init__(self, delivery: Delivery) -> None:
        self.channels, self._builder = delivery.channels, delivery.builder
        self.boards, self._rest_cards = Boards(delivery), RestCards(delivery)
        self._pings = RestPings(delivery, self._rest_cards)
        self._delivery, self._offers = delivery, OpenOffers(delivery)
        self.upkeep = Upkeep(delivery, self.boards, self._rest_cards, self._pings)

    async def post(self, reply: Reply, guild: int, channel: int) -> None:
        """Send a reply that no interaction asked for. Its ephemeral cards are left out."""
        to = Destination(self.channels, guild, channel)
        await self.send_answer(to, reply)
        card = self._rest_cards.get(reply.stamp.campaign)
        if card and reply.rest and reply.rest.at and not reply.stamp.rest:
            await self.upkeep.clear_ending_once_shown(card, reply.rest.at[1])
        await self.send_updates(to, reply, None)

    async def broadcast(self, reply: Reply) -> None:
        """Post a reply's notices and update its campaigns' messages. An outage raises."""
        self.boards.set_content(*reply.changed)
        await self.send_updates(None, replace(reply, notices=()), None)
        for notice in reply.notices:
            message = self._builder.build_notice(notice.card)
            await self.channels.send(notice.guild, notice.channel, message)

    async def send_answer(self, to: Destination, reply: Reply) -> None:
        """Send the part of the reply that answers its command or press. `send_updates` follows.

        Boards get their new content here, but no edit to one is awaited unless it was pressed.
        """
        self.boards.set_content(*reply.changed)
        self._offers.watch_pressed(to.pressed, reply)
        # A press on a board is a chance to make an edit to it that has failed.
        board = self.boards.get(reply.stamp.campaign)
        is_pressed = board and to.pressed and board.at == to.pressed
        stale_board = board if board and is_pressed and board.last_edit_failed else None
        modal = views.build_modal(reply.form, reply.ticket) if reply.form and reply.ticket else None
        if modal and await to.send_modal(modal):
            if stale_board:
                stale_board.start_editing(skip_delay=True)
            return
        if stale_board:
            await stale_board.answer_press(to)
        if reply.form:
            lines = [*reply.form.lines] or [field.label for field in reply.form.fields]
            await self._send_card(to, reply, Card(reply.form.title, lines, private=True))
        elif reply.refused and reply.card:
            await self._send_refusal(to, reply, reply.card)
        elif reply.rest:
            await self._send_rest_update(to, reply, reply.rest)
        elif reply.board:
            await self.boards.post(to, reply.board)
        elif reply.card:
            await self._send_card(to, reply, reply.card)
        elif reply.ping:
            await self._pings.send_nudge(to, reply.stamp, reply.ping)
        else:
            await to.dismiss()

    async def send_updates(
        self, to: Destination | None, reply: Reply, caller: Caller | None
    ) -> None:
        """Send a reply's other effects: boards, notices, rest cards, pings, offers and follow-ups.

        `to` is where its answer went, or None if it had none. `caller` is None if the bot acted.
        """
        if to:  # the request has reopened its thread, if that was archived
            for waiting in self._delivery.archived.pop(to.channel, ()):
                waiting.start_editing(skip_delay=True)
        for record in reply.changed:
            if board := self.boards.get(record.id):
                board.start_editing()
        for notice in reply.notices:
            message = self._builder.build_notice(notice.card)
            await self.channels.try_send(notice.guild, notice.channel, message)
        for record in reply.changed:
            rest = reply.rest if to and record.id == reply.stamp.campaign else None
            if not rest and (other := await rest_card_reply(self._delivery.store, record)):
                card, rest = self._rest_cards.set_content(other), other.rest
                card.start_editing()
                await card.flush()
            if rest:
                await self._pings.update(to, record, caller, rest.card)
        await self._offers.close_finished(reply)
        for channel, later in reply.follow_ups:
            await self.post(later, later.stamp.guild, channel)

    async def flush(self) -> None:
        """Wait for the edits that are under way."""
        for message in [*self._rest_cards.values(), *self.boards.values()]:
            await message.flush()

    def _with_warnings(self, to: Destination, reply: Reply, card: Card) -> Card:
        """Return the card with a line for each relevant permission that the bot lacks."""
        access = self.channels.access
        if setup := reply.setup:
            return with_lines(card, *access.permission_warnings(to.guild, setup.channel, setup.gms))
        if reply.needs_member or reply.notices:
            return with_lines(card, *access.membership_warning(to.guild))
        return card

    async def _send_refusal(self, to: Destination, reply: Reply, card: Card) -> None:
        """Send a refusal privately, and update or retire any stale card that was pressed."""
        refusal, *_ = await self._builder.build_all(self._with_warnings(to, reply, card), reply)
        if to.pressed and (reply.rest or reply.remove_buttons):
            await self._rest_cards.refuse_press(to, reply, refusal)
        else:
            await to.send_ephemeral(refusal)

    async def _send_card(self, to: Destination, reply: Reply, card: Card) -> None:
        """Send a card. A private one replaces any pressed prompt, and a public one deletes it."""
        if card.menu and to.from_prompt:
            await self._send_card(to, reply, card.menu)
        card = self._with_warnings(to, reply, card)
        if card.chart and not to.can_attach_files:
            card = replace(with_lines(card, card.chart.alt), chart=None)
        for message in await self._builder.build_all(card, reply):
            if not card.private:
                is_offer = bool(message.view and offered_actions(card))
                at = await to.send_public(message, live=is_offer)
                self._offers.watch(at if is_offer else None, reply.stamp, card)
            elif to.from_prompt:
                await to.edit_pressed(message)
            else:
                await to.send_ephemeral(message)

    async def _send_rest_update(self, to: Destination, reply: Reply, rest: RestUpdate) -> None:
        """Post or edit the rest card, and send the reply's own card if that is needed too."""
        card, campaign = self._rest_cards.set_content(reply, to), reply.stamp.campaign
        self._offers.unwatch(campaign, rest.at and MessageRef(to.guild, *rest.at))
        self._offers.unwatch(campaign, to.pressed if rest.pressed else None)
        if rest.place is Placement.NEW_REST_CARD:
            await self._post_rest_card(to, reply, rest, card)
        elif rest.pressed and to.pressed and await self._rest_cards.answer_press(to, card):
            # A trimmed card has no room for the dice.
            needs_own_message = rest.place is Placement.MESSAGE or card.trimmed
            if reply.card and (needs_own_message or reply.card.private):
                await self._send_card(to, reply, reply.card)
            card.start_editing()
        else:
            await self._answer_then_edit(to, reply, rest, card)
        self._offers.watch(card.at, reply.stamp, rest.card)

    async def _post_rest_card(
        self, to: Destination, reply: Reply, rest: RestUpdate, card: RestCard
    ) -> None:
        """Post the rest card anew: after the reply's card if that is public, or else before it."""
        if rest.pressed and to.pressed:
            card.keep_newer_copy(to.pressed)
        if reply.card and not reply.card.private:
            await self._send_card(to, reply, reply.card)
        await card.post(to, rest.ping)
        if reply.card and reply.card.private:
            await self._send_card(to, reply, reply.card)

    async def _answer_then_edit(
        self, to: Destination, reply: Reply, rest: RestUpdate, card: RestCard
    ) -> None:
        """Answer anything but a press on the current rest card, and then edit that card.

        If the edit fails, and the table has no other way to see the outcome, post the card anew.
        """
        outcome = reply.card
        on_card = rest.place is Placement.REST_CARD or outcome == rest.card
        answer_privately = on_card and to.from_prompt and self._can_show_outcome(to, card)
        if outcome:
            answer = replace(outcome, private=answer_privately or outcome.private)
            if card.at and rest.place is not Placement.MESSAGE and outcome != rest.card:
                answer = with_link(answer, REST_CARD_LINK, card.at)
            await self._send_card(to, reply, answer)
        else:
            await to.dismiss()
        card.start_editing(skip_delay=True)
        only_on_card = answer_privately or not outcome or not reply.stamp.rest  # which has ended
        if only_on_card and not await card.flush() and (answer_privately or outcome != rest.card):
            await card.post(to, rest.ping)

    def _can_show_outcome(self, to: Destination, card: RestCard) -> bool:
        """Return whether the rest card is in this channel, is not trimmed, and can be edited."""
        if card.at is None or card.at.channel != to.channel or card.trimmed:
            return False
        return self.channels.may_edit(card.at)
