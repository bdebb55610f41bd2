"""Play a command on an installed copy: `python -m tools.installed PATH/TO/bin/respite`."""

import asyncio
import sys
import tempfile
from pathlib import Path

from tests.support.hosted import Party
from tests.wire import Wire


async def play(respite):
    with tempfile.TemporaryDirectory() as folder:
        async with Wire(Path(folder)) as wire:
            bot = await wire.start_bot([respite, "run"])
            party = await Party.gather(
                wire, wire.guilds[0].channels[0], Bran=("44", "5d10", "2", "0", "")
            )
            reply = await party.do("damage", character="Bran", amount=30)
            assert "44 → 14/44" in reply.text, bot.log
            assert await bot.stop() == 0, bot.log
            demo = await wire.launch([respite, "demo", "--no-browser"])
            assert await demo.wait() == 1 and "extra" in demo.log, "it has more than it should need"
    print(f"Played /damage on {respite}")


if __name__ == "__main__":
    asyncio.run(play(sys.argv[1]))
