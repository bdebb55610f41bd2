"""A fair scheduler for slow work, which runs it off the event loop and takes servers in turn.

Each server has a queue, and another for its forecasts. Each kind of file has one too. The job at
the front of each queue has a thread, and only one thread runs at a time: that of the queue that has
had fewest turns. A turn ends at its budget's next pause, so a short job passes any number of long
ones, and the event loop has one thread to compete with.
"""

import asyncio
import sys
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from bot.engine.budget import Budget

T = TypeVar("T")

_MAX_THREADS = 32
_MAX_TURN_SECONDS = 0.03


class _Aborted(Exception):
    """Unwinds a running job at shutdown, past any code that catches a `Refusal`."""


class _Queue:
    def __init__(self) -> None:
        self.lock = asyncio.Lock()  # held by the job at the front
        self.turns = 0  # since it was last empty


class SlowWork:
    def __init__(self, stopping: threading.Event, refusal: type[Exception]) -> None:
        self._stopping, self._refusal = stopping, refusal
        self._queues = WeakValueDictionary[Hashable, _Queue]()
        self._threads = ThreadPoolExecutor(_MAX_THREADS, "slow-work")
        self._running: list[_Queue] = []
        self._turn_over = threading.Condition()

    async def run(self, key: Hashable, work: Callable[[], T], budget: Budget | None = None) -> T:
        """Run `work` in the queue named `key`, within any budget. Call it with no database lock.

        Once the bot is stopping this raises `refusal`, whether or not the work has begun.
        """
        queue = self._queues.setdefault(key, _Queue())
        async with queue.lock:
            job = partial(self._run_in_turns, queue, work, budget or Budget(sys.maxsize))
            return await asyncio.get_running_loop().run_in_executor(self._threads, job)

    def close(self) -> None:
        self._threads.shutdown(wait=False)

    def _run_in_turns(self, queue: _Queue, work: Callable[[], T], budget: Budget) -> T:
        """Run `work` in this thread, giving way to other queues whenever its budget pauses."""
        with self._turn_over:
            self._running.append(queue)
        try:
            self._wait_for_turn(queue)
            with Budget(sys.maxsize, partial(self._wait_for_turn, queue)), budget:
                return work()
        except _Aborted:
            raise self._refusal from None
        finally:
            with self._turn_over:
                self._running.remove(queue)
                self._turn_over.notify_all()

    def _next_to_run(self) -> _Queue:
        return min(self._running, key=lambda queue: queue.turns)

    def _wait_for_turn(self, queue: _Queue) -> None:
        """End the queue's turn, and block until it has had the fewest turns."""
        with self._turn_over:
            queue.turns += 1
            self._turn_over.notify_all()
            while not self._stopping.is_set() and (current := self._next_to_run()) is not queue:
                if not self._turn_over.wait(_MAX_TURN_SECONDS):
                    # That job is inside a library, or waiting for the disk: let others pass it.
                    current.turns = 1 + max(other.turns for other in self._running)
                    self._turn_over.notify_all()
        if self._stopping.is_set():
            raise _Aborted
