"""Respite beside the floor bot on the loopback Discord: `python -m tools.benchmark [PART ...]`."""

import asyncio
import json
import sys
import time
from contextlib import AsyncExitStack
from statistics import median

from tests.support import character_files as files
from tests.support.hosted import Party
from tests.wire.model import Upload
from tools.benchmark.board import board
from tools.benchmark.load import Floor, Respite, at_once, check
from tools.benchmark.long_work import long_work
from tools.benchmark.rig import SERVERS, medians, row, started, table, tidy
from tools.benchmark.traits import traits

SAMPLES, BURST, BURSTS, SOAK = 1000, 1000, 5, 50_000


def pairs(floor, respite):
    yield "/damage", floor.command, respite.damage
    yield "/heal", floor.command, respite.heal
    yield "Rest click", floor.click, respite.click


async def speed(stack):
    floor, respite = await started(stack, Floor()), await started(stack, Respite())
    await asyncio.sleep(3)  # past start-up, and the first backup
    table("Median time to answer", "Floor", "Respite", "Ratio")
    for name, bare, real in pairs(floor, respite):
        tidy(floor, respite)
        theirs, ours = await medians(await bare(SAMPLES), await real(SAMPLES))
        row(name, f"{theirs:.2f} ms", f"{ours:.2f} ms", f"{ours / theirs:.2f}")
    table(f"Burst of {BURST:,}", "Floor", "Respite", "Ratio", "Slowest first response")
    for party in respite.parties:
        await respite.close_rest(party)
    for name, *loads in pairs(floor, respite):
        rates, slowest = ([], []), 0
        for _ in range(BURSTS):
            for load, taken in zip(loads, rates, strict=True):
                requests = await load(BURST)
                tidy(floor, respite)
                began = time.perf_counter()
                replies = await at_once(requests)
                taken.append(BURST / (time.perf_counter() - began))
            slowest = max(slowest, *(reply.latency for reply in replies))
        theirs, ours = map(median, rates)
        row(name, f"{theirs:,.0f}/s", f"{ours:,.0f}/s", f"{ours / theirs:.2f}", f"{slowest:.2f} s")


async def memory(stack):
    floor, respite = await started(stack, Floor()), await started(stack, Respite())
    table("Memory after", "Floor", "Respite", "Ratio")
    for done in range(5000, SOAK + 1, 5000):
        for load, n in [(floor.command, 4000), (floor.click, 1000)]:
            await medians(await load(n))
        for party in respite.parties:
            await respite.close_rest(party)
        for load, n in [(respite.damage, 2000), (respite.heal, 1000), (respite.click, 1000)]:
            await medians(await load(n))
        tidy(floor, respite)
        if done in (5000, 25_000, SOAK):
            theirs, ours = floor.process.rss_mb(), respite.process.rss_mb()
            row(
                f"{done:,} commands", f"{theirs:.1f} MiB", f"{ours:.1f} MiB", f"{ours / theirs:.2f}"
            )


async def scale(stack):
    usual, wide = await started(stack, Respite()), await started(stack, Respite(), 10 * SERVERS)
    new, old = [await started(stack, Respite(), 1, entries=n) for n in (100, 100_000)]
    await asyncio.sleep(5)
    table("Median, as a ratio", "1,000 servers to 100", "100,000 entries to 100")
    for name in ("damage", "heal", "log", "autocomplete", "click"):
        tidy(usual, wide, new, old)
        few, many = await medians(*[await getattr(bot, name)(SAMPLES) for bot in (usual, wide)])
        n, rounds = (10, 40) if name == "click" else (SAMPLES, 1)  # a lone party's rest has 10
        runs = [
            await medians(*[await getattr(b, name)(n) for b in (new, old)]) for _ in range(rounds)
        ]
        short, long = map(median, zip(*runs, strict=True))
        row(name, f"{many / few:.2f}", f"{long / short:.2f}")


async def while_busy(work, neighbour):
    """How long `work` takes in ms, and the slowest answer at another table meanwhile."""
    task, (damage,), waits = asyncio.create_task(work), await neighbour.damage(1), []
    while not task.done():
        waits.append(check(await damage()).latency * 1000)
        await asyncio.sleep(0.005)
    return check(await task).latency * 1000, max(waits)


def report(name, runs):
    own, others = zip(*runs, strict=True)
    row(name, f"{median(own):.0f} ms", f"{max(own):.0f} ms", f"{max(others):.0f} ms")


async def adviser(stack):
    respite = await started(stack, Respite(), 5)
    wire = respite.wire
    await asyncio.sleep(3)
    table("Work", "Median", "Slowest", "Slowest answer at another table")
    for guild, (ruleset, size) in zip(
        wire.guilds, [(r, n) for r in ("revisited", "xceptional") for n in (6, 25)], strict=False
    ):
        odds, plans = [], []
        for run in range(7):  # new wounds each time, so that no answer is remembered
            forms = {
                f"Hero {n}": (
                    str(190 + 30 * run + n),
                    f"20d{(12, 10, 8, 6)[n % 4]}",
                    str(n % 5),
                    str(n % 9),
                    "1",
                )
                if ruleset == "revisited"
                else ("4", "4", "4", str(n % 5), str(n % 4))
                for n in range(size)
            }
            party = await Party.gather(wire, guild.channels[1], ruleset, **forms)
            for n, name in enumerate(forms):
                wound = (
                    {"amount": 120 + 9 * run + (n + size) % 9}
                    if ruleset == "revisited"
                    else {"amount": 4 - n % 4, "kind": "grace"}
                )
                await party.do("damage", character=name, **wound)
            tidy(respite)
            odds.append(await while_busy(party.do("odds", character="Hero 0"), respite))
            card = await party.rest(kind="long" if ruleset == "revisited" else "night")
            plans.append(await while_busy(wire.click(party.gm, card, "Suggest"), respite))
            await wire.click(party.gm, (await party.do("config delete")).message, "Confirm")
        report(f"/odds, {ruleset}, {size} characters", odds)
        report(f"Suggest, {ruleset}, {size} characters", plans)
    spell = files.foundry_item(
        files.effect("system.speed", "1"),
        **{f"field{n}": {"value": n, "chat": ""} for n in range(60)},
    )
    data = json.dumps(files.foundry(*[spell] * 900, name="Newcomer")).encode()
    party, upload = respite.parties[-1], Upload("actor.json", data)
    runs = [await while_busy(party.do("character import", file=upload), respite) for _ in range(7)]
    report(f"/character import, {len(data) / 1e6:.1f} MB", runs)


async def main(names):
    parts = {
        part.__name__: part for part in (speed, memory, scale, adviser, traits, board, long_work)
    }
    if unknown := set(names) - parts.keys():
        sys.exit(f"No part called {unknown.pop()}. The parts are {', '.join(parts)}.")
    for name in names or parts:
        async with AsyncExitStack() as stack:
            await parts[name](stack)


asyncio.run(main(sys.argv[1:]))
