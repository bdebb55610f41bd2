"""Putting a reply on the screen: where each of its cards goes."""

from msgspec.structs import replace

from bot.engine.outcome import Place
from bot.engine.text.cards import Card
from bot.service.caller import Caller
from bot.service.pings import Pinger
from bot.service.replies import Ping, Reply, RestUpdate, following
from bot.store.database import Store
from bot.ui import forms
from bot.ui.delivery import rest_cards
from bot.ui.delivery.boards import Boards
from bot.ui.delivery.channels import Channels, Spot
from bot.ui.delivery.responder import Responder
from bot.ui.delivery.rest_cards import RestCard, RestCards
from bot.ui.drawer import Drawer, link, pinging
from bot.ui.message import Message


class Presenter:
    def __init__(self, store: Store, channels: Channels, drawer: Drawer) -> None:
        self._channels, self._drawer, self._pinger = channels, drawer, Pinger(store)
        self.boards = Boards(store, channels, drawer)
        self._rest_cards = RestCards(store, channels, drawer)

    async def present(self, out: Responder, reply: Reply) -> None:
        """The answer itself. Nothing in it waits for a board."""
        for record in reply.changed:
            self.boards.update(record)
        if reply.form and reply.ticket and out.can_show_form:
            await out.interaction.response.send_modal(forms.modal(reply.form, reply.ticket))
            self.boards.retry(out, reply.stamp.campaign)
            return
        await self.boards.mend(out, reply.stamp.campaign)
        if reply.form:
            lines = [field.label for field in reply.form.fields]
            await self._show(out, reply, Card(reply.form.title, lines, private=True))
        elif reply.refused and reply.card:
            await self._refuse(out, reply, reply.card)
        elif reply.rest:
            await self._with_rest(out, reply, reply.rest)
        elif reply.board:
            await self.boards.post(out, reply.board)
        elif reply.card:
            await self._show(out, reply, reply.card)
        elif reply.ping:
            await out.announce(_ping(out.guild, reply.ping))
        else:
            await out.dismiss()

    async def follow_up(self, out: Responder, reply: Reply, caller: Caller) -> None:
        """What else a reply changes: boards, other campaigns' cards, and whose turn it is."""
        here = out.interaction
        for record in reply.changed:
            self.boards.refresh(record.id, here)
        for notice in reply.notices:
            await self._channels.post(notice.channel, self._drawer.plain(notice.card), here)
        for record in reply.changed:
            answered = reply.rest if record.id == reply.stamp.campaign else None
            if not answered and (other := following(record)):
                card = self._rest_cards.update(other, here)
                card.refresh(here)
                await card.settle()
            if ping := await self._pinger.due(record, caller, answered.awaited if answered else ()):
                at = self._rest_cards.where(record.id)
                await self._send_ping(out, record.guild, replace(ping, at=at or ping.at))

    async def _send_ping(self, out: Responder, guild: int, ping: Ping) -> None:
        channel = ping.at[0] if ping.at else None
        message = _ping(guild, ping)
        if channel and await self._channels.post(channel, message, out.interaction):
            return
        if channel == out.channel:
            await out.announce(message)

    async def _refuse(self, out: Responder, reply: Reply, card: Card) -> None:
        refusal, *_ = await self._drawer.messages(card, reply)
        if out.pressed and (reply.rest or reply.disarm):
            await self._rest_cards.refuse(out, reply, refusal)
        else:
            await out.tell(refusal)

    async def _show(self, out: Responder, reply: Reply, card: Card, last_line: str = "") -> None:
        """A private card takes the place of the prompt that led to it. A public one closes it."""
        here = out.interaction
        if reply.setup:
            warnings = self._channels.warnings(reply.setup.channel, reply.setup.gms, here)
            card = replace(card, lines=[*card.lines, *warnings])
        if card.chart and out.answered and not here.app_permissions.attach_files:
            card = replace(card, lines=[*card.lines, card.chart.alt], chart=None)
        for message in await self._drawer.messages(card, reply, last_line):
            if not card.private:
                await out.announce(message)
            elif out.on_prompt:
                await out.replace_prompt(message)
            else:
                await out.tell(message)

    async def _with_rest(self, out: Responder, reply: Reply, rest: RestUpdate) -> None:
        card = self._rest_cards.update(reply, out.interaction)
        if rest.place is Place.NEW_REST_CARD:
            await self._on_new_card(out, reply, card)
        elif rest.pressed and out.pressed and await self._rest_cards.answer(out, card):
            # A trimmed card has no room for the dice.
            if reply.card and (rest.place is Place.MESSAGE or card.trimmed or reply.card.private):
                await self._show(out, reply, reply.card)
            card.refresh(out.interaction)
        else:
            await self._away_from_card(out, reply, rest, card)

    async def _on_new_card(self, out: Responder, reply: Reply, card: RestCard) -> None:
        """The table needs the card, so it goes first, unless an outcome explains why it is back."""
        assert reply.rest
        if reply.rest.pressed and out.pressed:
            await card.adopt(out.pressed)
        if reply.card and not reply.card.private:
            await self._show(out, reply, reply.card)
        await self._rest_cards.post(out, card, reply)
        if reply.card and reply.card.private:
            await self._show(out, reply, reply.card)

    async def _away_from_card(
        self, out: Responder, reply: Reply, rest: RestUpdate, card: RestCard
    ) -> None:
        here, shown = out.interaction, reply.card
        quiet = rest.place is Place.REST_CARD and out.on_prompt and self._tells_all(out, card)
        if shown:
            last_line = ""
            if card.at and rest.place is not Place.MESSAGE and shown != rest.card:
                last_line = link(rest_cards.LINK, out.guild, card.at)
            await self._show(out, reply, replace(shown, private=quiet or shown.private), last_line)
        else:
            await out.dismiss()
        card.try_again()
        card.refresh(here)
        only_on_card = quiet or not shown or not reply.stamp.rest  # which has ended
        if only_on_card and not await card.settle() and shown != rest.card:
            await self._rest_cards.post(out, card, reply)

    def _tells_all(self, out: Responder, card: RestCard) -> bool:
        """Whether the table can be left to read an outcome on the card."""
        if card.at is None or card.at.channel != out.channel or card.trimmed:
            return False
        return self._channels.may_edit(card.at, out.interaction)

    async def settle(self) -> None:
        await self._rest_cards.settle()
        await self.boards.settle()


def _ping(guild: int, ping: Ping) -> Message:
    where = link(rest_cards.LINK, guild, Spot(*ping.at)) if ping.at else ""
    return pinging(ping.who, f"{ping.text} {where}")
