"""One message that is kept current: a rest card, or a party board."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import discord
from msgspec.structs import replace

from bot.ui.delivery.channels import Channels, Gone, Spot
from bot.ui.delivery.responder import Responder
from bot.ui.message import Message

Draw = Callable[[], Message]

_FIRST_BACK_OFF, _LONGEST_BACK_OFF = 5, 600


class LiveMessage:
    """Changes are gathered into edits at least `pause` seconds apart, and drawn only then.

    `moved` hears of every new place, and gets None with the old one once that has been deleted.
    """

    def __init__(
        self,
        channels: Channels,
        at: Spot | None,
        moved: Callable[[Spot | None, Spot | None], Awaitable[None]],
        pause: float = 0,
    ) -> None:
        self.at = at
        self._channels, self._moved, self._pause = channels, moved, pause
        self._draw: Draw | None = None
        self._retired: Callable[[Spot], Message] | None = None
        self._version = 0  # goes up with every change, to tell an edit that it was overtaken
        self._revision = -1
        self._behind = False
        self._editing: asyncio.Task[None] | None = None
        self._presses = 0
        self._not_before = 0.0
        self._back_off = 0

    @property
    def stuck(self) -> bool:
        """Discord refused the last edit."""
        return self._back_off > 0

    @property
    def drawn(self) -> bool:
        return self._draw is not None

    def update(self, revision: int, draw: Draw) -> None:
        if revision >= self._revision:
            self._revision, self._draw = revision, draw
            self._version += 1
        self._behind = True

    def _take(self) -> tuple[int, Message]:
        assert self._draw
        self._behind = False
        return self._version, self._draw()

    def _landed(self, version: int) -> None:
        """Edits land in any order, so one that was overtaken may now hide a newer one."""
        self._behind |= version != self._version
        self._not_before, self._back_off = time.monotonic() + self._pause, 0

    async def answer(self, out: Responder) -> None:
        """Redraw as the answer to a press on this message, which no limit or permission stops."""
        version, message = self._take()
        self._presses += 1
        try:
            if await out.replace(message):
                self._landed(version)
            else:
                self._behind = True
        finally:
            self._presses -= 1
        if self._retired and self.at and self.at != out.pressed:  # it has moved meanwhile
            await out.replace(self._retired(self.at))

    def refresh(self, here: discord.Interaction | None = None) -> None:
        """Start on the edits that are due. Of presses under way, the last will do that."""
        waiting = self.stuck and time.monotonic() < self._not_before
        if self._behind and not (self._editing or self._presses or waiting):
            self._editing = asyncio.create_task(self._edit_until_current(here))

    def try_again(self) -> None:
        if self.stuck:
            self._not_before = 0

    async def settle(self) -> bool:
        """Wait for the edits that have been started. False if the message is left behind."""
        if self._editing:
            await asyncio.wait([self._editing])
        return self.at is not None and not self.stuck

    async def _edit_until_current(self, here: discord.Interaction | None) -> None:
        try:
            while self._behind and self.at:
                if (wait := self._not_before - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                if self._behind and not await self._edit(self.at, here):
                    return
        finally:
            self._editing = None

    async def _edit(self, at: Spot, here: discord.Interaction | None) -> bool:
        version, message = self._take()
        try:
            done = await self._channels.edit(at, message, here)
        except Gone:
            if self.at == at:
                self.at = None
                await self._moved(at, None)
            done = False
        if self.at not in (at, None):
            return True
        if done:
            self._landed(version)
        else:
            self._behind = True
            self._back_off = min(2 * self._back_off or _FIRST_BACK_OFF, _LONGEST_BACK_OFF)
            self._not_before = time.monotonic() + self._back_off
        return done

    async def post(
        self, out: Responder, retired: Callable[[Spot], Message], ping: Message | None = None
    ) -> None:
        """Go on in a new message. The old one is left saying what `retired` makes of that."""
        assert self._draw
        version, message, self._retired = self._version, self._draw(), retired
        if ping:
            message = replace(message, content=ping.content, pings=ping.pings)
        if at := await out.announce(message, live=True):
            old = await self.adopt(at)
            self._behind = False
            self._landed(version)
            self.refresh(out.interaction)
            await self.settle()  # an edit that was under way must not land on the retired one
            if old and self.at:
                with suppress(Gone):
                    await self._channels.edit(old, retired(self.at), out.interaction)

    async def adopt(self, at: Spot) -> Spot | None:
        """Of this copy and the one so far, keep the newer. Returns the other."""
        old = self.at
        if old and old.message >= at.message:
            return None if old == at else at
        self.at = at
        await self._moved(old, at)
        return old
