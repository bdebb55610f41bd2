"""The party boards: one live message for each campaign that has asked for it."""

from functools import partial

import discord
from msgspec.structs import replace

from bot.engine.text.cards import Card
from bot.play import party
from bot.service import typed
from bot.service.caller import stamp_of
from bot.store import boards, campaigns
from bot.store.campaigns import Record
from bot.store.database import Store
from bot.ui.delivery.channels import Channels, Spot
from bot.ui.delivery.live import LiveMessage
from bot.ui.delivery.responder import Responder
from bot.ui.drawer import Drawer, link
from bot.ui.message import Message

PAUSE = 1.0
_MOVED = Card("The party board has moved")


class Boards:
    def __init__(self, store: Store, channels: Channels, drawer: Drawer) -> None:
        self._store, self._channels, self._drawer = store, channels, drawer
        self._boards: dict[int, LiveMessage] = {}

    async def load(self) -> None:
        async with self._store.session() as db:
            for _, campaign, channel, message in await boards.everywhere(db):
                self._add(campaign, Spot(channel, message))

    async def redraw_all(self) -> None:
        """One at a time, after a start: a crash or a restore may have left any of them behind."""
        async with self._store.session() as db:
            known = await boards.everywhere(db)
        for guild, campaign, *_ in known:
            async with self._store.session() as db:
                record = await campaigns.by_id(db, guild, campaign)
            if record and (board := self._boards.get(campaign)) and not board.drawn:
                self.update(record)
                board.refresh()
                await board.settle()

    def _add(self, campaign: int, at: Spot | None) -> LiveMessage:
        board = LiveMessage(self._channels, at, partial(self._moved, campaign), PAUSE)
        return self._boards.setdefault(campaign, board)

    async def _moved(self, campaign: int, old: Spot | None, new: Spot | None) -> None:
        async with self._store.session() as db:
            if new:
                await boards.put(db, campaign, *new)
            elif old:
                await boards.forget(db, campaign, old.message)

    def _draw(self, record: Record) -> Message:
        card, stamp = party.board(record.ruleset, record.state), replace(stamp_of(record), rest=0)
        return self._drawer.live(card, stamp, typed.Commands(record.state)).message

    def update(self, record: Record) -> None:
        if board := self._boards.get(record.id):
            board.update(record.revision, partial(self._draw, record))

    def refresh(self, campaign: int, here: discord.Interaction) -> None:
        if board := self._boards.get(campaign):
            board.refresh(here)

    async def post(self, out: Responder, record: Record) -> None:
        board = self._add(record.id, None)
        self.update(record)
        await board.post(out, partial(self._pointer, record.guild))

    def _pointer(self, guild: int, at: Spot) -> Message:
        return self._drawer.plain(_MOVED, link("The new board", guild, at))

    def _stuck_and_pressed(self, out: Responder, campaign: int) -> LiveMessage | None:
        board = self._boards.get(campaign)
        if board and board.stuck and out.pressed and board.at == out.pressed:
            return board
        return None

    async def mend(self, out: Responder, campaign: int) -> None:
        """A press on a board that Discord would not let the bot edit is the chance to do so."""
        if board := self._stuck_and_pressed(out, campaign):
            await board.answer(out)

    def retry(self, out: Responder, campaign: int) -> None:
        if board := self._stuck_and_pressed(out, campaign):
            board.try_again()
            board.refresh(out.interaction)

    async def settle(self) -> None:
        for board in list(self._boards.values()):
            await board.settle()
