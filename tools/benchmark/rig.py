"""Starting the bots, timing them, and printing the figures."""

import asyncio
import ctypes
import gc
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.wire import Wire
from tools.benchmark.load import check


async def new_wire(stack, servers):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="respite-benchmark-")))
    return await stack.enter_async_context(Wire(folder, servers))


async def started(stack, bot, servers, **options):
    return await bot.start(await new_wire(stack, servers), **options)


def _processor_ms(process):
    """Return the processor time of all its threads so far, including those that have ended."""
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(process.child.pid, ctypes.byref(clock)) == 0
    return 1000 * time.clock_gettime(clock.value)


def _is_asleep(process):
    """Return whether none of its threads is running, or waiting for a processor or the disk."""
    try:
        stats = [f.read_text() for f in Path(f"/proc/{process.child.pid}/task").glob("*/stat")]
    except OSError:  # a thread has just ended
        return False
    return all(stat.rpartition(")")[2].split()[0] == "S" for stat in stats)


async def processor_ms_when_idle(process):
    """Wait until the process has nothing left to do, and return its processor time so far."""
    while True:
        used = _processor_ms(process)
        for _ in range(2):  # the loopback Discord answers the process meanwhile
            await asyncio.sleep(0.001)
        if _is_asleep(process) and _processor_ms(process) == used:
            return used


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
