"""The party boards: one live message for each campaign that has asked for it."""

from functools import partial

from msgspec.structs import replace

from bot.engine.text.cards import Card
from bot.play import party
from bot.service import typed
from bot.service.caller import stamp_of
from bot.store import live_messages
from bot.store.campaigns import Record
from bot.store.database import Session
from bot.ui.builder import with_lines, with_link
from bot.ui.delivery.destinations import Destination
from bot.ui.delivery.live import Delivery, LiveMessage
from bot.ui.message import MessageRef, OutgoingMessage


class Board(LiveMessage):
    pause = 1.0

    async def _remember(self, db: Session, at: MessageRef) -> None:
        await live_messages.put_board(db, self.campaign, at.channel, at.id)

    def _pointer(self, at: MessageRef) -> Card:
        return with_link(Card("The party board has moved"), "The new board", at)


class Boards:
    def __init__(self, delivery: Delivery) -> None:
        self._delivery = delivery
        self._boards: dict[int, Board] = {}

    async def load(self) -> None:
        async with self._delivery.store.session() as db:
            for guild, campaign, channel, message in await live_messages.boards(db):
                at = MessageRef(guild, channel, message)
                self._boards[campaign] = Board(self._delivery, campaign, at)

    def get(self, campaign: int) -> Board | None:
        return self._boards.get(campaign)

    def _build(self, record: Record) -> OutgoingMessage:
        invitation = self._delivery.channels.access.invitation(record.guild)
        card = with_lines(party.board(record.ruleset, record.state), *invitation)
        stamp = replace(stamp_of(record), rest=0)
        return self._delivery.builder.single(card, stamp, typed.commands(record.state))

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
