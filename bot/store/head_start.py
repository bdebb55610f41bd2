"""Letting SQLite's thread begin a statement before the event loop gets busy."""

import threading

_LONGEST_WAIT = 0.0005


class HeadStart:
    """The thread needs the interpreter to begin a statement, and then not again until its end."""

    def __init__(self) -> None:
        self._not_begun = threading.Lock()

    def expect(self) -> None:
        self._not_begun.acquire(blocking=False)

    def begun(self) -> int:
        """The SQL function `begun()`, which is always 0."""
        if self._not_begun.locked():
            self._not_begun.release()
        return 0

    def wait(self) -> None:
        self._not_begun.acquire(timeout=_LONGEST_WAIT)
