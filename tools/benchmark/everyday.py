"""Ordinary commands and rest clicks: their time, their rate in a burst, and their memory."""

import time
from statistics import median

from tools.benchmark.load import Floor, Respite, at_once
from tools.benchmark.rig import medians, started, tidy
from tools.benchmark.targets import at_least, at_most

SAMPLES, BURST, BURSTS = 1000, 500, 3
ROUND, ROUNDS = 4000, 4
LONG_LOG = 100_000


async def _burst(load, *bots):
    """Return the answers a second, when all the requests are sent at once."""
    requests = await load(BURST)
    tidy(*bots)
    began = time.perf_counter()
    await at_once(requests)
    return len(requests) / (time.perf_counter() - began)


async def speed(stack):
    floor, respite = await started(stack, Floor()), await started(stack, Respite())
    loads = [
        ("/damage", floor.command, respite.damage, 1.4),
        ("/heal", floor.command, respite.heal, 1.4),
        ("A rest click", floor.click, respite.click, 2.5),
    ]
    api, requests_each = respite.wire.api, []
    for name, bare, real, limit in loads:
        theirs, ours = await bare(SAMPLES), await real(SAMPLES)
        await respite.quiet()
        tidy(floor, respite)
        before = api.requests
        base, taken = await medians(theirs, ours)
        requests_each.append((api.requests - before) / len(ours))
        note = f"{taken:.1f} ms to {base:.1f}"
        at_most(f"{name}, median time to the floor's", taken / base, limit, "×", note)
    at_most("Requests to Discord for each of those", max(requests_each), 1)
    await respite.close_rests()
    for name, *pair, _ in loads:
        runs = [[await _burst(load, floor, respite) for load in pair] for _ in range(BURSTS)]
        base, rate = map(median, zip(*runs, strict=True))
        note = f"{rate:,.0f} a second to {base:,.0f}"
        at_least(f"{name}, rate in a burst of {BURST} to the floor's", rate / base, 0.5, "×", note)


async def memory(stack):
    floor, respite = await started(stack, Floor()), await started(stack, Respite())
    sizes = []
    for _ in range(ROUNDS):
        await respite.close_rests()
        for load in (floor.command, floor.click, respite.damage, respite.heal, respite.click):
            await medians(await load(ROUND // 4))  # healing sends as many wounds first
        tidy(floor, respite)
        sizes.append(respite.process.rss_mb())
    base, size = floor.process.rss_mb(), sizes[-1]
    at_most("Memory, to the floor's", size / base, 1.5, "×", f"{size:.0f} MiB to {base:.0f}")
    half = ROUNDS // 2
    name = f"Memory gained from {half * ROUND:,} requests to {ROUNDS * ROUND:,}"
    at_most(name, size - sizes[half - 1], 2, " MiB")


async def growth(stack):
    new, old = [await started(stack, Respite(), 1, entries=n) for n in (100, LONG_LOG)]
    ratios = {}
    for name in ("damage", "heal", "log", "autocomplete"):
        tidy(new, old)
        short, long = await medians(*[await getattr(bot, name)(300) for bot in (new, old)])
        ratios[name] = long / short
    worst = max(ratios, key=ratios.get)
    at_most(f"Median time with {LONG_LOG:,} log entries, to 100", ratios[worst], 1.2, "×", worst)
