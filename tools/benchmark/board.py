"""The party board: what it costs an answer, and how closely it follows."""

import asyncio
import time
from functools import partial

from tests.support.hosted import until
from tools.benchmark.load import NAMES, Floor, Respite, take
from tools.benchmark.rig import medians, started, tidy
from tools.benchmark.targets import at_most

SAMPLES, CHANGES, SERVERS = 500, 50, 20


async def board(stack):
    floor, respite = [await started(stack, bot, SERVERS) for bot in (Floor(), Respite())]
    boards = [(await party.do("party", live=True)).message for party in respite.parties]
    four = ", ".join(NAMES[:4])
    fireballs = [partial(p.do, "damage", character=four, amount="8d6") for p in respite.parties]
    tidy(floor, respite)
    base, taken = await medians(await floor.command(SAMPLES), take(fireballs, SAMPLES))
    name = "/damage on four with a live board, to the floor's"
    at_most(name, taken / base, 2, "×", f"{taken:.1f} ms to {base:.1f}")

    for hp in range(1001, 1001 + CHANGES):
        await asyncio.sleep(0.04)
        await respite.parties[0].do("adjust", character=NAMES[0], field="hp", value=str(hp))
    last = time.perf_counter()
    await until(lambda: str(1000 + CHANGES) in boards[0].text)
    at_most(
        f"The board is right after {CHANGES} quick changes", time.perf_counter() - last, 2, " s"
    )
