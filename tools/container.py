"""Build the image with Podman, and play it: `python -m tools.container [BUILD OPTIONS]`.

Where no image can be pulled, make a base from Debian's packages, as root:

    mmdebstrap --variant=minbase bookworm | podman import - localhost/debian-base
    python -m tools.container --from localhost/debian-base

The container shares this machine's network, to reach the loopback Discord.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.hosted import first_rest, until
from tests.wire import Wire
from tests.wire.model import TOKEN

ROOT = Path(__file__).parents[1]
NAME = f"respite-check-{os.getpid()}"  # of the image, the container and the volume
RUN = [
    *("podman", "run", "--name", NAME, "--volume", f"{NAME}:/data"),
    *("--init", "--cap-drop=ALL", "--security-opt=no-new-privileges"),  # as compose.yaml does
    *("--network=host", "--volume", f"{ROOT / 'tests/wire/boot'}:/wire:ro"),
    *("--env=PYTHONPATH=/wire", "--env=WIRE_PORT"),
]


def podman(*arguments):
    done = subprocess.run(["podman", *arguments], check=True, stdout=subprocess.PIPE, text=True)
    return done.stdout


def inside(*command):
    return podman("exec", NAME, *command)


async def play(wire):
    bot = await wire.on_terminal([*RUN, "--rm", "-it", NAME], **os.environ)
    await bot.answer(f"{TOKEN}\n")
    await until(lambda: "Ready in" in bot.log and "Backed up" in bot.log)
    party = await first_rest(wire)
    sheet = (await party.do("character sheet", character="Bran")).text
    assert inside("id", "-u").strip() != "0"
    bot.type("\x03")
    assert await bot.wait() == 0 and TOKEN not in bot.log, bot.log
    print("Took the token on a terminal, played a first rest, not as root, and stopped on Ctrl-C")

    bot = await wire.start_bot([*RUN, NAME], **os.environ)
    await until(lambda: "Ready in" in bot.log)
    assert (await party.do("character sheet", character="Bran")).text == sheet
    assert "1 campaign" in inside("respite", "check")
    assert inside("find", "/data/respite.db.backups", "-name", "*.db")
    assert not inside("find", "/data", "-perm", "/077"), "others can read these"
    print("A new container on the same volume has the token, the campaign and its backup")

    await asyncio.to_thread(podman, "stop", "--time=45", NAME)
    assert await bot.wait() == 0 and "Stopped" in bot.log, bot.log
    print("Stopped cleanly")


async def main():
    with tempfile.TemporaryDirectory() as folder:
        async with Wire(Path(folder)) as wire:
            await play(wire)


if __name__ == "__main__":
    subprocess.run(["podman", "build", "--tag", NAME, *sys.argv[1:], ROOT], check=True)
    try:
        asyncio.run(main())
    finally:
        podman("rm", "--force", "--ignore", NAME)
        podman("volume", "rm", "--force", NAME)
        podman("untag", NAME)
