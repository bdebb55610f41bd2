import pytest

from tests.support.hosted import RUN, Party
from tests.wire import Wire

STURDY = ("9999", "20d10", "+2", "+5", "100")


@pytest.fixture
async def wire(tmp_path):
    async with Wire(tmp_path, guilds=3) as wire:
        yield wire
    assert not wire.api.unknown


@pytest.fixture
async def bot(wire):
    return await wire.start_bot(RUN)


@pytest.fixture
async def party(wire, bot):
    forms = dict.fromkeys(("Bran", "Mira", "Odo", "Wren"), STURDY)
    return await Party.gather(wire, wire.guilds[0].channels[0], **forms)
