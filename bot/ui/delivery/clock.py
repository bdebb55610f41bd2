"""How old an interaction is by Discord's clock, whatever the host's says."""

import asyncio
import math
import time
from email.utils import parsedate_to_datetime
from types import SimpleNamespace

import aiohttp
from discord.utils import DISCORD_EPOCH

_LOOK_EVERY = 60


class DiscordClock:
    """Ids and Date headers show how far Discord's time is ahead of the monotonic clock."""

    def __init__(self) -> None:
        self._ahead = -math.inf
        self.trace = aiohttp.TraceConfig()
        self.trace.on_request_start.append(self._sent)
        self.trace.on_request_end.append(self._answered)

    def age(self, id: int) -> float:
        """In seconds, of an id that has just arrived."""
        ahead = ((id >> 22) + DISCORD_EPOCH) / 1000 - time.monotonic()
        self._ahead = max(self._ahead, ahead)
        return self._ahead - ahead

    async def _sent(self, session: object, request: SimpleNamespace, details: object) -> None:
        request.sent = time.monotonic()

    async def _answered(
        self,
        session: aiohttp.ClientSession,
        request: SimpleNamespace,
        details: aiohttp.TraceRequestEndParams,
    ) -> None:
        date, traces = details.response.headers.get("Date"), session.trace_configs
        if not date or self.trace not in traces:
            return
        second = parsedate_to_datetime(date).timestamp()
        # The upper bound keeps a host's clock that runs fast from adding up over the weeks.
        least, most = second - time.monotonic(), second + 1 - request.sent
        self._ahead = min(max(self._ahead, least), most)
        traces.remove(self.trace)  # for a while, since it slows every request
        asyncio.get_running_loop().call_later(_LOOK_EVERY, traces.append, self.trace)
