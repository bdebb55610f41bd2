"""Starting the bots, timing them, and printing the figures."""

import gc
import tempfile
from pathlib import Path
from statistics import median

from tests.wire import Wire
from tools.benchmark.load import check

SERVERS = 100


async def started(stack, bot, servers=SERVERS, **options):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="respite-benchmark-")))
    wire = await stack.enter_async_context(Wire(folder, servers))
    return await bot.start(wire, **options)


def tidy(*bots):
    """Drop the rig's own garbage, whose collection would count against the bots."""
    for bot in bots:
        bot.wire.api.replies.clear()
    gc.collect()
    gc.freeze()


async def medians(*lists):
    """Return each list's median in ms. They take turns, so that a slow spell falls on all."""
    times = [[] for _ in lists]
    for start in range(0, len(lists[0]), 50):
        for requests, taken in zip(lists, times, strict=True):
            taken += [check(await send()).latency * 1000 for send in requests[start : start + 50]]
    return [median(taken) for taken in times]


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def table(*heads):
    print()
    row(*heads)
    row(*["---"] * len(heads))
