"""Respite beside the floor bot on the loopback Discord: `python -m tools.benchmark [PART ...]`."""

import asyncio
import sys
from contextlib import AsyncExitStack

from tools.benchmark import targets
from tools.benchmark.adviser import adviser
from tools.benchmark.board import board
from tools.benchmark.deadlines import deadlines
from tools.benchmark.each import each
from tools.benchmark.everyday import burst, growth, memory, speed
from tools.benchmark.forecast import forecast
from tools.benchmark.house_rules import house_rules
from tools.benchmark.long_work import long_work
from tools.benchmark.reading import reading
from tools.benchmark.worst_input import crowd, worst_input

PARTS = {
    part.__name__: part
    for part in (
        speed,
        burst,
        each,
        memory,
        growth,
        deadlines,
        board,
        adviser,
        reading,
        house_rules,
        forecast,
        worst_input,
        crowd,
        long_work,
    )
}


async def run(names):
    for name in names:
        print(f"Measuring {name}…", flush=True)
        async with AsyncExitStack() as stack:
            await PARTS[name](stack)


def main(names):
    if unknown := set(names) - PARTS.keys():
        sys.exit(f"No part called {unknown.pop()}. The parts are {', '.join(PARTS)}.")
    try:
        asyncio.run(run(names or PARTS))
    finally:  # a part that fails does not lose the figures of those before it
        targets.print_table()
    sys.exit(not all(figure.met for figure in targets.figures))


main(sys.argv[1:])
