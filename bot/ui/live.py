"""Keeping one message, a rest card or a board, up to date, and retrying whatever fails."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from weakref import WeakSet

import discord

from bot.engine.cards import Card, Mention
from bot.store import posts
from bot.store.database import Session, Store
from bot.ui.builder import MessageBuilder, MessageRef, OutgoingMessage, with_link
from bot.ui.channels import Channels, log_failure_to
from bot.ui.destinations import Destination

MAX_TRIES = 150  # about a day
_FIRST_DELAY, _LONGEST_DELAY = 3, 600
_THREAD_ARCHIVED = 50083

RETIRED = Card(
    "This card is retired", ["It is no longer kept up to date. /help shows what is played here."]
)


def retry_delay(failures: int) -> int:
    """Return the seconds to wait after this many failures in a row."""
    return min(_FIRST_DELAY << (failures - 1), _LONGEST_DELAY)


async def try_once(attempt: Awaitable[bool], purpose: str) -> bool:
    """Return the attempt's result, or False after a failure that `log_failure_to` suppresses."""
    with log_failure_to(purpose):
        return await attempt
    return False


class _RetryLoop:
    """Calls `attempt` in the background, ever more slowly, until True or `MAX_TRIES` failures."""

    def __init__(self, attempt: Callable[[], Awaitable[bool]], purpose: str) -> None:
        self._attempt, self._purpose = attempt, purpose
        self._task: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self.failures = 0

    def start(self, skip_delay: bool = False) -> None:
        """Start an attempt, unless one is under way or, without `skip_delay`, is scheduled."""
        if skip_delay:
            self._cancel_timer()
        if not (self._task or self._timer):
            self._task = asyncio.create_task(self._run_attempt())

    def reset(self) -> None:
        """Forget past failures, since the work has been done in another way."""
        self._cancel_timer()
        self.failures = 0

    async def wait(self) -> None:
        """Wait for any attempt that is under way, but not for later retries."""
        if self._task:
            await asyncio.wait([self._task])

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    async def _run_attempt(self) -> None:
        try:
            done = await try_once(self._attempt(), self._purpose)
        finally:
            self._task = None
        self.failures = 0 if done else self.failures + 1
        if 0 < self.failures < MAX_TRIES:
            retry = partial(self.start, skip_delay=True)
            self._timer = asyncio.get_running_loop().call_later(retry_delay(self.failures), retry)


async def keep_trying(attempt: Callable[[], Awaitable[bool]], purpose: str) -> None:
    """Make an attempt now. If it fails, more follow in the background."""
    retries = _RetryLoop(attempt, purpose)
    retries.start()
    await retries.wait()


@dataclass(frozen=True)
class Delivery:
    """The dependencies that are shared by everything that posts or edits messages."""

    store: Store
    channels: Channels
    builder: MessageBuilder
    # By thread, the messages that could not be edited because it was archived.
    archived: dict[int, WeakSet["LiveMessage"]] = field(default_factory=dict)

    async def channel_plays(self, campaign: int, at: MessageRef) -> bool:
        """Return whether the message's channel, or else a thread's parent, plays the campaign."""
        played, access = await self._campaign_in(at.channel), self.channels.access
        if played is None and (parent := await access.fetch_parent_id(at.guild, at.channel)):
            played = await self._campaign_in(parent)
        return played == campaign

    async def _campaign_in(self, channel: int) -> int | None:
        async with self.store.session() as db:
            return await posts.campaign_played_in(db, channel)


class LiveMessage:
    """A message that is edited whenever its campaign changes. `at` is its newest copy, if any.

    Three jobs are retried separately: editing it, saving its location, and retiring its old
    copies, which means replacing each with a notice that has no buttons.
    """

    edit_interval = 0.0  # changes are gathered into edits at least this many seconds apart
    moved_title: str  # of the notice on an old copy
    link_label: str  # of a link to the message
    write_location: Callable[[Session, int, int, int], Awaitable[None]]  # campaign, channel, id

    def __init__(self, delivery: Delivery, campaign: int, at: MessageRef | None) -> None:
        self.campaign, self.at = campaign, at
        self._delivery = delivery
        self.build: Callable[[], OutgoingMessage] | None = None  # makes what it should show
        self._version = 0  # goes up with every change, to tell an edit that it was overtaken
        self._revision = -1
        self._needs_edit = False
        self._presses_under_way = 0
        self._next_edit_time = 0.0
        self._saved_at = at
        self._old_copies: set[MessageRef] = set()
        self._editing = _RetryLoop(self._edit_until_current, "update a card")
        self._saving = _RetryLoop(self._save_location, "record where a card is")
        self._retiring = _RetryLoop(self._retire_old_copies, "retire a card")

    def old_copy_notice(self) -> Card:
        """Return what an old copy of the message shows."""
        return with_link(Card(self.moved_title), self.link_label, self.at) if self.at else RETIRED

    @property
    def last_edit_failed(self) -> bool:
        return self._editing.failures > 0

    def set_content(self, revision: int, build: Callable[[], OutgoingMessage]) -> None:
        """Mark an edit as due, to show `build()` unless a later revision is set. Send nothing."""
        if revision >= self._revision:
            self._revision, self.build = revision, build
            self._version += 1
        self._needs_edit = True

    def start_editing(self, skip_delay: bool = False) -> None:
        """Start any edit that is due, unless a press on the message is being answered."""
        if self._needs_edit and self.at and not self._presses_under_way:
            self._editing.start(skip_delay)

    async def flush(self) -> bool:
        """Wait for the work that is under way, and return whether the message is up to date."""
        for job in (self._editing, self._saving, self._retiring):
            await job.wait()
        return self.at is not None and not self.last_edit_failed

    async def answer_press(self, to: Destination) -> None:
        """Edit the message as the response to a press, which needs no permission or waiting."""
        self._presses_under_way += 1
        try:
            if await self._edit_once(to.edit_pressed):
                self._editing.reset()
        finally:
            self._presses_under_way -= 1
        if to.pressed and to.pressed != self.at:  # it has moved meanwhile
            self._start_retiring(to.pressed)

    async def post(self, to: Destination, pings: Sequence[Mention] = ()) -> None:
        """Post a new copy of the message, with any pings above it, and retire the old copy."""
        assert self.build
        version, message = self._version, replace(self.build(), pings=pings)
        if at := await to.send_public(message, live=True):
            self.keep_newer_copy(at)
            if self.at == at:
                self._needs_edit = False
                self._finish_edit(version)
            self.start_editing()
            await self.flush()

    def keep_newer_copy(self, at: MessageRef) -> None:
        """Keep whichever is newer of `at` and the current copy, and retire the other."""
        old = self.at
        if old and old.id > at.id:
            self._start_retiring(at)
        elif old != at:
            self.at = at
            self._editing.reset()
            self._saving.start(skip_delay=True)
            if old:
                self._start_retiring(old)

    def forget_copy(self, at: MessageRef) -> None:
        """Stop updating the copy `at`, if it is still the current one."""
        if self.at == at:
            self.at = None
            self._saving.start(skip_delay=True)

    def _finish_edit(self, version: int) -> None:
        """Record that Discord shows this version. If it is not the newest, another edit is due."""
        # Edits land in any order, so one that was overtaken may now hide a newer one.
        self._needs_edit |= version != self._version
        self._next_edit_time = time.monotonic() + self.edit_interval

    async def _edit_until_current(self) -> bool:
        """Edit the message until no edit is due. Return False if that must be retried."""
        channels = self._delivery.channels
        while self._needs_edit and (at := self.at):
            if not channels.may_edit(at):
                return False
            await asyncio.sleep(max(0, self._next_edit_time - time.monotonic()))
            await channels.wait_to_edit(at)
            try:
                await self._retire_if_stray(at)
                # A press may have made the edit, or moved the message, during any of these waits.
                due = self._needs_edit and self.at == at
                if due and not await self._edit_once(partial(channels.edit, at)) and self.at == at:
                    return False
            except discord.NotFound:
                self.forget_copy(at)
            except discord.HTTPException as error:
                if error.code == _THREAD_ARCHIVED:
                    self._delivery.archived.setdefault(at.channel, WeakSet()).add(self)
                raise
        return True

    async def _edit_once(self, edit: Callable[[OutgoingMessage], Awaitable[bool]]) -> bool:
        """Send the content with `edit`, and return whether that worked. If not, it stays due."""
        assert self.build
        self._needs_edit = False
        version, message = self._version, self.build()
        done = False
        try:
            done = await edit(message)
        finally:
            self._needs_edit |= not done
        if done:
            self._finish_edit(version)
        return done

    async def _retire_if_stray(self, at: MessageRef) -> None:
        """Forget and retire a copy whose channel has stopped playing the campaign."""
        if not await self._delivery.channel_plays(self.campaign, at):
            self.forget_copy(at)
            self._start_retiring(at)

    async def _save_location(self) -> bool:
        """Store where the message now is, and retire it if it is a stray. Always return True."""
        while (at := self.at) != self._saved_at:
            async with self._delivery.store.session() as db:
                if at:
                    await self.write_location(db, self.campaign, at.channel, at.id)
                elif self._saved_at:
                    await posts.forget_message(db, self.campaign, self._saved_at.id)
            self._saved_at = at
            if at:  # its channel may have stopped playing while it was being posted
                await self._retire_if_stray(at)
        return True

    def _start_retiring(self, at: MessageRef) -> None:
        self._old_copies.add(at)
        self._retiring.start(skip_delay=True)

    async def _retire_old_copies(self) -> bool:
        """Replace each old copy with a notice. Return False if any must be retried."""
        failed: set[MessageRef] = set()
        while self._old_copies:
            old = self._old_copies.pop()
            await self._editing.wait()  # an edit that is under way must not land afterwards
            notice = self._delivery.builder.build_notice(self.old_copy_notice())
            if not await try_once(self._delivery.channels.retire(old, notice), "retire a card"):
                failed.add(old)
        self._old_copies = failed
        return not failed
