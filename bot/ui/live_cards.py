"""Each campaign's party board and rest card, and what becomes of their old copies."""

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
from bot.store.database import Session
from bot.ui.builder import MessageRef, OutgoingMessage, with_lines, with_link
from bot.ui.destinations import Destination
from bot.ui.live import Delivery, LiveMessage

LINK = "The rest card"
_MOVED = Card("This card has moved")
_ENDED = Card("This rest has ended")
_KEPT_SECONDS = 15 * 60


class Board(LiveMessage):
    pause = 1.0

    async def _remember(self, db: Session, at: MessageRef) -> None:
        await posts.put_board(db, self.campaign, at.channel, at.id)

    def _pointer(self, at: MessageRef) -> Card:
        return with_link(Card("The party board has moved"), "The new board", at)


class Boards:
    def __init__(self, delivery: Delivery) -> None:
        self._delivery = delivery
        self._boards: dict[int, Board] = {}

    async def load(self) -> None:
        async with self._delivery.store.session() as db:
            for guild, campaign, channel, message in await posts.boards(db):
                at = MessageRef(guild, channel, message)
                self._boards[campaign] = Board(self._delivery, campaign, at)

    def get(self, campaign: int) -> Board | None:
        return self._boards.get(campaign)

    def _build(self, record: Record) -> OutgoingMessage:
        invitation = self._delivery.channels.access.invitation(record.guild)
        card = with_lines(party.board(record.game), *invitation)
        stamp = replace(stamp_of(record), rest=0)
        return self._delivery.builder.single(card, stamp, replies.typed_commands(record.state))

    def update(self, record: Record) -> None:
        if board := self.get(record.id):
            board.update(record.revision, partial(self._build, record))

    async def post(self, to: Destination, record: Record) -> None:
        board = self._boards.setdefault(record.id, Board(self._delivery, record.id, None))
        self.update(record)
        await board.post(to)

    def stuck_and_pressed(self, to: Destination, campaign: int) -> Board | None:
        """Return the board, if this request is a chance to make an edit that has failed."""
        board = self.get(campaign)
        return board if board and board.stuck and to.pressed and board.at == to.pressed else None

    async def settle(self) -> None:
        for board in list(self._boards.values()):
            await board.settle()


class RestCard(LiveMessage):
    rest = 0
    trimmed = False

    async def _remember(self, db: Session, at: MessageRef) -> None:
        await posts.put_card(db, self.campaign, at.channel, at.id)

    def _pointer(self, at: MessageRef) -> Card:
        return with_link(_MOVED, LINK, at)


class RestCards:
    def __init__(self, delivery: Delivery) -> None:
        self._delivery = delivery
        # A card lives while it is recent or has an edit to retry, and must be found in either case.
        self._cards = WeakValueDictionary[int, RestCard]()
        self._recent: TTLCache[int, RestCard] = TTLCache(2000, _KEPT_SECONDS)

    def get(self, campaign: int) -> RestCard | None:
        return self._cards.get(campaign)

    def _card_for(self, reply: Reply) -> RestCard:
        assert reply.rest
        stamp, card = reply.stamp, self.get(reply.stamp.campaign)
        over_at_once = not stamp.rest and reply.rest.place is Placement.NEW_REST_CARD
        if card is None or over_at_once or stamp.rest not in (0, card.rest):
            at = MessageRef(stamp.guild, *reply.rest.at) if reply.rest.at else None
            if card and card.at == at:  # an undo has given the message to an earlier rest
                card.at = None
            card = RestCard(self._delivery, stamp.campaign, at)
            card.rest = stamp.rest
        self._cards[stamp.campaign] = self._recent[stamp.campaign] = card
        return card

    def update(self, reply: Reply, to: Destination | None = None) -> RestCard:
        """Take note of the reply's rest card, which may be posted at `to`. Nothing is sent yet."""
        assert reply.rest
        card, shown, stamp = self._card_for(reply), reply.rest.card, reply.stamp
        stays = card.at and reply.rest.place is not Placement.NEW_REST_CARD
        if stamp.rest and (home := card.at if stays else to):
            access = self._delivery.channels.access
            shown = with_lines(shown, *access.warnings(stamp.guild, home.channel, reply.rest.gms))
        message = self._delivery.builder.single(shown, stamp, reply.typed, shared=True)
        card.trimmed = message.trimmed
        card.update(stamp.revision, lambda: message)
        return card

    async def answer(self, to: Destination, card: RestCard) -> bool:
        """Edit the copy that was pressed. False if it is an old one, which is retired instead."""
        assert to.pressed
        if card.at and card.at.id > to.pressed.id:
            await to.edit_pressed(self._delivery.builder.notice(with_link(_MOVED, LINK, card.at)))
            return False
        card.adopt(to.pressed)
        await card.answer(to)
        return True

    async def refuse(self, to: Destination, reply: Reply, refusal: OutgoingMessage) -> None:
        """Turn down a stale press, and correct the copy that it came from."""
        assert to.pressed
        card = self.update(reply, to) if reply.rest else self.get(reply.stamp.campaign)
        by_edit = self._delivery.channels.may_edit(to.pressed)
        if card and card.at in (to.pressed, None) and (card.at or reply.rest):
            if card.stuck or not (by_edit and card.at):
                await self.answer(to, card)
            await to.send_ephemeral(refusal)
            card.refresh()
            return
        correction = self._delivery.builder.notice(await self._old_copy(to, reply, card))
        done = not by_edit and await to.edit_pressed(correction)
        await to.send_ephemeral(refusal)
        if not done:
            await self._delivery.channels.retire(to.pressed, correction)

    async def _old_copy(self, to: Destination, reply: Reply, card: RestCard | None) -> Card:
        at = card.at if card else None
        if card is None:
            async with self._delivery.store.session() as db:
                record = await campaigns.by_id(db, to.guild, reply.stamp.campaign)
            at = MessageRef(to.guild, *record.card) if record and record.card else None
        if at is None or at == to.pressed:
            return _ENDED
        return with_link(_MOVED if reply.rest else _ENDED, LINK, at)

    async def settle(self) -> None:
        for card in list(self._cards.values()):
            await card.settle()
