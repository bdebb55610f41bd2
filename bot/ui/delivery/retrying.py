"""Background work that is tried again on a timer until it is done."""

import asyncio
from collections.abc import Awaitable, Callable

from bot.store.errors import StoreError
from bot.ui.delivery.channels import UNREACHABLE, note_failure

MOST_TRIES = 150  # about a day
_FIRST_WAIT, _LONGEST_WAIT = 3, 600


def wait_after(failures: int) -> int:
    """Return the seconds to wait after this many failures in a row."""
    return min(_FIRST_WAIT << (failures - 1), _LONGEST_WAIT)


async def succeeds(attempt: Awaitable[bool], deed: str) -> bool:
    """Return the attempt's result, or False if Discord or the disk failed."""
    try:
        return await attempt
    except (*UNREACHABLE, StoreError) as error:
        note_failure(error, deed)
        return False


class Retrying:
    """Runs `attempt`, one call at a time, until it returns True."""

    def __init__(self, attempt: Callable[[], Awaitable[bool]], deed: str) -> None:
        self._attempt, self._deed = attempt, deed
        self._task: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self.failures = 0

    def start(self) -> None:
        """Make an attempt, unless one is under way or is waiting for its timer."""
        if not (self._task or self._timer):
            self._task = asyncio.create_task(self._run())

    def start_now(self) -> None:
        """Make an attempt without waiting for the timer."""
        self._cancel_timer()
        self.start()

    def reset(self) -> None:
        """Forget past failures, since the work has been done in another way."""
        self._cancel_timer()
        self.failures = 0

    async def wait(self) -> None:
        """Wait for the attempt that is under way, if any."""
        if self._task:
            await asyncio.wait([self._task])

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    async def _run(self) -> None:
        try:
            done = await succeeds(self._attempt(), self._deed)
        finally:
            self._task = None
        self.failures = 0 if done else self.failures + 1
        if 0 < self.failures < MOST_TRIES:
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(wait_after(self.failures), self.start_now)


async def keep_trying(attempt: Callable[[], Awaitable[bool]], deed: str) -> None:
    """Make an attempt now. If it fails, more follow in the background."""
    work = Retrying(attempt, deed)
    work.start()
    await work.wait()
