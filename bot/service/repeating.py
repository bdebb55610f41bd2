"""Background work that goes on for as long as the bot runs."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from bot.store.database import Stopping, StoreError

logger = logging.getLogger("respite")


async def every(seconds: float, what: str, work: Callable[[], Awaitable[None]]) -> None:
    """Repeat `work` until the bot stops. Only the first of a run of failures is logged."""
    failing = False
    while True:
        try:
            await work()
            failing = False
        except Stopping:
            return
        except Exception as error:
            if not failing:
                message = "%s failed, and will be tried every %d seconds: %s"
                plain = isinstance(error, StoreError | OSError)
                logger.error(message, what, seconds, error, exc_info=not plain)
            failing = True
        await asyncio.sleep(seconds)
