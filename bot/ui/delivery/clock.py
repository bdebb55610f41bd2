"""How old an interaction is by Discord's clock, whatever the host's says."""

import math
import time
from email.utils import parsedate_to_datetime
from types import SimpleNamespace

import aiohttp
import discord


class DiscordClock:
    """Tracks how far Discord's time is ahead of the monotonic clock, by ids and Date headers."""

    def __init__(self) -> None:
        self._ahead = -math.inf
        self.trace = aiohttp.TraceConfig()
        self.trace.on_request_start.append(self._sent)
        self.trace.on_request_end.append(self._answered)

    def age(self, id: int) -> float:
        """Return how many seconds ago Discord made this id."""
        ahead = discord.utils.snowflake_time(id).timestamp() - time.monotonic()
        self._ahead = max(self._ahead, ahead)
        return self._ahead - ahead

    async def _sent(self, session: object, request: SimpleNamespace, details: object) -> None:
        request.sent = time.monotonic()

    async def _answered(
        self,
        session: object,
        request: SimpleNamespace,
        details: aiohttp.TraceRequestEndParams,
    ) -> None:
        if date := details.response.headers.get("Date"):
            second = parsedate_to_datetime(date).timestamp()
            # The upper bound keeps a host's clock that runs fast from adding up over the weeks.
            least, most = second - time.monotonic(), second + 1 - request.sent
            self._ahead = min(max(self._ahead, least), most)
