"""The party board: what it costs an answer, and how closely it follows."""

import asyncio
import time
from functools import partial
from itertools import pairwise

from tools.benchmark.load import NAMES, Floor, Respite, take
from tools.benchmark.rig import medians, row, started, table, tidy

SAMPLES, CHANGES = 1000, 100


async def board(stack):
    floor, respite = await started(stack, Floor()), await started(stack, Respite())
    boards = [(await party.do("party", live=True)).message for party in respite.parties]
    await asyncio.sleep(3)  # past start-up, and the first backup
    four = ", ".join(NAMES[:4])
    fireballs = [partial(p.do, "damage", character=four, amount="8d6") for p in respite.parties]
    tidy(floor, respite)
    theirs, ours = await medians(await floor.command(SAMPLES), take(fireballs, SAMPLES))
    table("With a live board", "Floor", "Respite", "Ratio")
    row("/damage, 8d6 on four", f"{theirs:.2f} ms", f"{ours:.2f} ms", f"{ours / theirs:.2f}")

    party, message = respite.parties[0], boards[0]
    await asyncio.sleep(3)
    message.edits.clear()
    for hp in range(1001, 1001 + CHANGES):
        await party.do("adjust", character=NAMES[0], field="hp", value=str(hp))
        last = time.perf_counter()
        await asyncio.sleep(0.04)
    await asyncio.sleep(3)
    assert str(1000 + CHANGES) in message.text, "the board was left behind"
    closest = min(later - earlier for earlier, later in pairwise(message.edits))
    table(f"{CHANGES} quick changes", "Edits", "Least time between", "Right after the last change")
    row(
        "The board",
        str(len(message.edits)),
        f"{closest:.2f} s",
        f"{message.edits[-1] - last:.2f} s",
    )
