"""Play to a first rest on an installed copy: `python -m tools.installed PATH/TO/bin/respite`."""

import asyncio
import sys
import tempfile
from pathlib import Path

from tests.support.hosted import first_rest, until
from tests.wire import Wire
from tests.wire.model import TOKEN


async def play(respite):
    with tempfile.TemporaryDirectory() as folder:
        async with Wire(Path(folder)) as wire:
            bot = await wire.on_terminal([respite, "run"])
            await bot.answer(f"{TOKEN}\n")
            await until(lambda: "Ready in" in bot.log)
            await first_rest(wire)
            assert await bot.stop() == 0, bot.log
            demo = await wire.launch([respite, "demo", "--no-browser"])
            assert await demo.wait() == 1 and "extra" in demo.log, "it has more than it should need"
    print(f"Played a first rest on {respite}")


if __name__ == "__main__":
    asyncio.run(play(sys.argv[1]))
