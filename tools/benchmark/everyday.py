"""Ordinary commands and rest clicks: their time, their rate in a burst, and their memory."""

import time
from statistics import median

from tools.benchmark.load import Floor, RandomTables, Respite, at_once, wait_until_quiet
from tools.benchmark.rig import medians, started, tidy
from tools.benchmark.targets import at_most

SERVERS, BURSTS = 100, 3
ROUNDS = 4
LONG_LOG = 100_000


async def _rate(requests, *bots):
    """Return the answers a second, when all the requests are sent at once."""
    tidy(*bots)
    began = time.perf_counter()
    await at_once(requests)
    return len(requests) / (time.perf_counter() - began)


async def _start(stack, in_bursts=False):
    """Return both bots, and each load's name, the floor's load, Respite's, and its target."""
    floor, respite = [await started(stack, bot, SERVERS) for bot in (Floor(), RandomTables())]
    presses = respite.presses_at_once if in_bursts else respite.presses_in_turn
    loads = [
        ("/damage", floor.command, respite.damage, 2),
        ("/heal", floor.command, respite.heal, 2),
        ("A rest's press", floor.click, presses, 3),
    ]
    return floor, respite, loads


async def speed(stack):
    floor, respite, loads = await _start(stack)
    for name, bare, real, limit in loads:
        ours = await real()
        theirs = await bare(len(ours))
        await wait_until_quiet(respite.wire)
        tidy(floor, respite)
        base, taken = await medians(theirs, ours)
        note = f"{taken:.1f} ms to {base:.1f}"
        at_most(f"{name}, median time to the floor's", taken / base, limit, "×", note)


async def burst(stack):
    floor, respite, loads = await _start(stack, in_bursts=True)
    for name, bare, real, limit in loads:
        runs = []
        for _ in range(BURSTS):
            ours = await real()
            theirs = await bare(len(ours))
            await wait_until_quiet(respite.wire)
            runs.append([await _rate(requests, floor, respite) for requests in (theirs, ours)])
        base, rate = map(median, zip(*runs, strict=True))
        note = f"{rate:,.0f} a second to {base:,.0f}"
        at_most(f"{name}, time for a burst to the floor's", base / rate, limit, "×", note)


async def memory(stack):
    floor, respite, loads = await _start(stack)
    sizes = []
    for _ in range(ROUNDS):
        for _, bare, real, _ in loads:
            ours = await real()
            await medians(await bare(len(ours)), ours)
        tidy(floor, respite)
        sizes.append(respite.process.rss_mb())
    base, size = floor.process.rss_mb(), sizes[-1]
    at_most("Memory, to the floor's", size / base, 1.5, "×", f"{size:.0f} MiB to {base:.0f}")
    at_most(
        "Memory gained in the second half of that run", size - sizes[ROUNDS // 2 - 1], 2, " MiB"
    )


async def growth(stack):
    new, old = [await started(stack, Respite(), 1, entries=n) for n in (100, LONG_LOG)]
    ratios = {}
    for name in ("damage", "heal", "log", "autocomplete"):
        tidy(new, old)
        short, long = await medians(*[await getattr(bot, name)(300) for bot in (new, old)])
        ratios[name] = long / short
    worst = max(ratios, key=ratios.get)
    at_most(f"Median time with {LONG_LOG:,} log entries, to 100", ratios[worst], 1.2, "×", worst)
