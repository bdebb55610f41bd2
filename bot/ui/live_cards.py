"""The two kinds of live message, party boards and rest cards, and each campaign's current one."""

from functools import partial
from weakref import WeakValueDictionary

from cachetools import TTLCache
from msgspec.structs import replace

from bot.engine.cards import Card
from bot.engine.outcome import Placement
from bot.play import party
from bot.service import replies
from bot.service.caller import stamp_of
from bot.service.replies import Reply
from bot.store import campaigns, posts
from bot.store.campaigns import Record
from bot.ui.builder import MessageRef, OutgoingMessage, with_lines, with_link
from bot.ui.destinations import Destination
from bot.ui.live import Delivery, LiveMessage

REST_CARD_LINK = "The rest card"
_ENDED = Card("This rest has ended")
_KEPT_SECONDS = 15 * 60


class Board(LiveMessage):
    edit_interval = 1.0
    moved_title, link_label = "The party board has moved", "The new board"
    write_location = staticmethod(posts.put_board)


class Boards(dict[int, Board]):
    """The party board of every campaign that has one, by the campaign's id."""

    def __init__(self, delivery: Delivery) -> None:
        self._delivery = delivery

    def _build_message(self, record: Record) -> OutgoingMessage:
        warning = self._delivery.channels.access.membership_warning(record.guild)
        card = with_lines(party.board_card(record.game), *warning)
        stamp = replace(stamp_of(record), rest=0)
        typed = replies.find_slash_words(record.state)
        return self._delivery.builder.build_single(card, stamp, typed)

    def set_content(self, *records: Record) -> None:
        """Set what these campaigns' boards should show. Nothing is sent yet."""
        for record in records:
            if board := self.get(record.id):
                board.set_content(record.revision, partial(self._build_message, record))

    async def post(self, to: Destination, record: Record) -> None:
        """Post a new board for the campaign, and retire any old one."""
        board = self.setdefault(record.id, Board(self._delivery, record.id, None))
        self.set_content(record)
        await board.post(to)


class RestCard(LiveMessage):
    rest_id = 0
    trimmed = False  # it was cut short to fit one message
    moved_title, link_label = "This card has moved", REST_CARD_LINK
    write_location = staticmethod(posts.put_card)


class RestCards(WeakValueDictionary[int, RestCard]):
    """The rest cards that have changed lately or have an edit to retry, by campaign id."""

    def __init__(self, delivery: Delivery) -> None:
        super().__init__()
        self._delivery = delivery
        # A card is kept for as long as `_recent`, or a retry's timer, refers to it.
        self._recent: TTLCache[int, RestCard] = TTLCache(2000, _KEPT_SECONDS)

    def _find_or_create(self, reply: Reply) -> RestCard:
        """Return the campaign's `RestCard`, replacing any that belongs to a different rest."""
        assert reply.rest
        stamp, card = reply.stamp, self.get(reply.stamp.campaign)
        began_and_ended = not stamp.rest and reply.rest.place is Placement.NEW_REST_CARD
        if card is None or began_and_ended or stamp.rest not in (0, card.rest_id):
            at = MessageRef(stamp.guild, *reply.rest.at) if reply.rest.at else None
            if card and card.at == at:  # an undo has given the message to an earlier rest
                card.at = None
            card = RestCard(self._delivery, stamp.campaign, at)
            card.rest_id = stamp.rest
        self[stamp.campaign] = self._recent[stamp.campaign] = card
        return card

    def set_content(self, reply: Reply, to: Destination | None = None) -> RestCard:
        """Update and return the reply's rest card, which may be posted at `to`. Send nothing."""
        assert reply.rest
        card, content, stamp = self._find_or_create(reply), reply.rest.card, reply.stamp
        stays = card.at and reply.rest.place is not Placement.NEW_REST_CARD
        if stamp.rest and (location := card.at if stays else to):
            access = self._delivery.channels.access
            warnings = access.permission_warnings(stamp.guild, location.channel, reply.rest.gms)
            content = with_lines(content, *warnings)
        builder = self._delivery.builder
        message = builder.build_single(content, stamp, reply.slash_words, on_rest_card=True)
        card.trimmed = message.trimmed
        card.set_content(stamp.revision, lambda: message)
        return card

    async def answer_press(self, to: Destination, card: RestCard) -> bool:
        """Edit the copy that was pressed. If it is an old copy, retire it and return False."""
        assert to.pressed
        if card.at and card.at.id > to.pressed.id:
            await to.edit_pressed(self._delivery.builder.build_notice(card.old_copy_notice()))
            return False
        card.keep_newer_copy(to.pressed)
        await card.answer_press(to)
        return True

    async def refuse_press(self, to: Destination, reply: Reply, refusal: OutgoingMessage) -> None:
        """Send the refusal of a stale press, and update or retire the copy that was pressed."""
        assert to.pressed
        card = self.set_content(reply, to) if reply.rest else self.get(reply.stamp.campaign)
        can_edit_later = self._delivery.channels.may_edit(to.pressed)
        if card and card.at in (to.pressed, None) and (card.at or reply.rest):
            if card.last_edit_failed or not (can_edit_later and card.at):
                await self.answer_press(to, card)
            await to.send_ephemeral(refusal)
            card.start_editing()
            return
        notice = self._delivery.builder.build_notice(await self._moved_or_ended(to, reply, card))
        done = not can_edit_later and await to.edit_pressed(notice)
        await to.send_ephemeral(refusal)
        if not done:
            await self._delivery.channels.retire(to.pressed, notice)

    async def _moved_or_ended(self, to: Destination, reply: Reply, card: RestCard | None) -> Card:
        """Return a notice that the pressed card has moved or ended, linking to any newer card."""
        at = card.at if card else None
        if card is None:
            async with self._delivery.store.session() as db:
                record = await campaigns.by_id(db, to.guild, reply.stamp.campaign)
            at = MessageRef(to.guild, *record.card) if record and record.card else None
        if at is None or at == to.pressed:
            return _ENDED
        return with_link(Card(RestCard.moved_title) if reply.rest else _ENDED, REST_CARD_LINK, at)
