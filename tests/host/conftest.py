import shutil
import sys
from pathlib import Path

import pytest

from tests.support.hosted import FORMAT_1, RUN, Party, until
from tests.wire import Wire

STURDY = ("9999", "20d10", "+2", "+5", "100")


@pytest.fixture
def haste():
    """The process's timers run out this many times sooner. A test may parametrize it."""
    return 5


@pytest.fixture
async def wire(tmp_path, haste):
    if sys.platform != "linux":
        pytest.skip("the real process is driven with Linux's signals and /proc")
    async with Wire(tmp_path, guilds=3, haste=haste, forks=True) as wire:
        yield wire
    assert not wire.api.unknown


@pytest.fixture
def db(tmp_path):
    """A database of format 1, where the bot looks for its own."""
    return Path(shutil.copy(FORMAT_1, tmp_path / "respite.db"))


@pytest.fixture
async def bot(wire):
    return await wire.start_bot(RUN)


@pytest.fixture
async def party(wire, bot):
    forms = dict.fromkeys(("Bran", "Mira", "Odo", "Wren"), STURDY)
    party = await Party.gather(wire, wire.guilds[0].channels[0], **forms)
    await until(lambda: "Backed up" in bot.log)  # so that housekeeping does not land mid-test
    return party
