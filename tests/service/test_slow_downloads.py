"""Files from several servers at once."""

import asyncio
from pathlib import Path

import pytest

from bot.catalogue import RULESETS
from bot.service.caller import Caller
from bot.service.config import SetRuleset
from bot.service.service import Service
from bot.service.uploads import Upload
from bot.store.opening import open_store

EXPORT = (Path(__file__).parents[1] / "fixtures" / "export-1-revisited.json").read_bytes()


class Downloads:
    """Each server's download lasts until that server is let through."""

    def __init__(self, service):
        self.service, self.begun, self.gates = service, asyncio.Queue(), {}

    async def start(self, guild, kind):
        caller = Caller(guild, user=100 + guild, guild=guild, channel=200 + guild, admin=True)
        gate = self.gates[guild] = asyncio.Event()

        async def download():
            self.begun.put_nowait(guild)
            await gate.wait()
            return EXPORT

        upload = Upload(len(EXPORT), download)
        if kind == "campaign":
            return asyncio.create_task(self.service.import_campaign(caller, upload))
        started = await self.service.perform(caller, SetRuleset("5e"))
        assert not started.refused, started.card
        return asyncio.create_task(self.service.preview_character(caller, upload, None))


@pytest.fixture
async def downloads(tmp_path):
    async with open_store(tmp_path / "respite.db", RULESETS) as store:
        yield Downloads(Service(store, None))


@pytest.mark.parametrize("kind", ["campaign", "character"])
async def test_one_servers_slow_download_holds_up_no_other(downloads, kind):
    async with asyncio.timeout(20):
        slow = await downloads.start(1, kind)
        await downloads.begun.get()
        quick = await downloads.start(2, kind)
        downloads.gates[2].set()
        reply = await quick
        assert not slow.done()
        downloads.gates[1].set()
        assert (await slow).card == reply.card
    assert reply.refused == (kind == "character")  # an export is no character's file


async def test_only_four_files_are_held_at_once(downloads):
    async with asyncio.timeout(20):
        imports = [await downloads.start(guild, "campaign") for guild in range(1, 7)]
        for _ in range(4):
            await downloads.begun.get()
        await asyncio.sleep(0.2)
        assert downloads.begun.empty()
        for gate in downloads.gates.values():
            gate.set()
        replies = await asyncio.gather(*imports)
    assert [reply.card.title for reply in replies] == ["Campaign imported"] * 6
