"""The party board: what it costs an answer, and how closely it follows."""

import asyncio
import time

from bot.ui.live_cards import Board
from tests.support.hosted import until
from tools.benchmark.load import Floor, RandomTables
from tools.benchmark.rig import medians, started, tidy
from tools.benchmark.targets import at_most

CHANGES, SERVERS = 50, 100


async def board(stack):
    floor, respite = [await started(stack, bot, SERVERS) for bot in (Floor(), RandomTables())]
    boards = [(await party.do("party", live=True)).message for party in respite.parties]
    fireballs = await respite.fireball()
    await asyncio.sleep(
        Board.edit_interval
    )  # or the boards would still be catching up with the wounds
    tidy(floor, respite)
    base, taken = await medians(await floor.command(len(fireballs)), fireballs)
    name = "/damage on a whole party with a live board, to the floor's"
    at_most(name, taken / base, 2, "×", f"{taken:.1f} ms to {base:.1f}")

    await respite.parties[0].adjust("Bran", "max_hp", 2000)
    for hp in range(1001, 1001 + CHANGES):
        await asyncio.sleep(0.04)
        await respite.parties[0].adjust("Bran", "hp", hp)
    last = time.perf_counter()
    await until(lambda: str(1000 + CHANGES) in boards[0].text)
    at_most(
        f"The board is right after {CHANGES} quick changes", time.perf_counter() - last, 2, " s"
    )
