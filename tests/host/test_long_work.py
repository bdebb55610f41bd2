"""Work that is done in batches, when the real process is stopped in the middle of it."""

import asyncio
import signal

import pytest

from tests.support.histories import STURDY, Saga, stretched
from tests.support.hosted import RUN, full_disk, respite, sql, until
from tests.wire.model import Fault

ENTRIES = 30_000
STOPS = pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=lambda how: how.name)


@pytest.fixture
async def saga(wire, bot):
    wire.timeout = 60
    return await Saga.begin(wire, wire.guilds[1].channels[0])


def entries(wire):
    return sql(wire, "SELECT count(*) FROM journal")[0][0]


async def interrupt(wire, bot, how, work, midway):
    """Returns what the work was told, if the bot had the chance."""
    task = asyncio.create_task(work)
    await until(midway, 60)
    assert await bot.stop(how) == (0 if how is signal.SIGTERM else -how)
    assert midway() and (await respite(wire, "check"))[0] == 0
    if how is signal.SIGTERM:
        return (await task).text
    task.cancel()
    return ""


@STOPS
async def test_an_import_is_unseen_until_it_is_whole(wire, bot, saga, how):
    work = saga.do("campaign import", file=stretched(saga.file, ENTRIES))
    told = await interrupt(wire, bot, how, work, lambda: 0 < entries(wire) < ENTRIES)
    assert how is signal.SIGKILL or "nothing was changed" in told
    await wire.start_bot(RUN)
    assert "No ruleset" in (await saga.do("party")).text
    await until(lambda: not sql(wire, "SELECT 1 FROM campaign"))
    assert not entries(wire) and not sql(wire, "SELECT 1 FROM participant")


@STOPS
async def test_an_erasure_resumes(wire, bot, saga, how):
    await saga.load(stretched(saga.file, ENTRIES // 3))
    player = saga.players["Mira"]
    work = wire.click(player, await saga.ask_to_erase(), "Confirm")
    query = f"SELECT 1 FROM erasure WHERE seq < {ENTRIES // 3}"
    told = await interrupt(wire, bot, how, work, lambda: sql(wire, query))
    assert how is signal.SIGKILL or "will finish" in told
    bot = await wire.start_bot(RUN)
    await until(lambda: not sql(wire, "SELECT 1 FROM erasure"), 60)
    hp = saga.sheet("Bran")["hp"]
    await saga.do("undo")
    assert saga.sheet("Bran")["hp"] < hp
    await bot.stop()
    stored = (wire.folder / "respite.db").read_bytes()
    assert b"Bran" in stored and str(saga.players["Bran"].id).encode() in stored
    assert b"Mira" not in stored and str(player.id).encode() not in stored
    assert player.id.to_bytes(8) not in stored and (await respite(wire, "check"))[0] == 0


async def test_an_erasure_that_a_full_disk_cut_short_is_finished_and_announced(wire, bot, saga):
    def told():
        return [m for m in wire.history(saga.channel) if "Someone has left" in m.text]

    await saga.load(stretched(saga.file, ENTRIES // 10))
    board, player = (await saga.do("party", live=True)).message, saga.players["Mira"]
    confirming = asyncio.create_task(wire.click(player, await saga.ask_to_erase(), "Confirm"))
    await until(lambda: sql(wire, "SELECT 1 FROM erasure"))
    with full_disk(bot):
        assert "will finish" in (await confirming).text and not told()
        wire.api.faults.append(outage := Fault(503, match="POST /channels"))
    opened = await saga.do("character create", player, name="Nyx")
    await saga.fill_in(player, opened, STURDY)
    await until(lambda: told() and "Mira" not in board.text, 60)
    assert len(told()) == 1 and not outage.times and saga.sheet("Nyx")
    assert not (await saga.do("undo")).ephemeral


@STOPS
async def test_a_deletion_is_whole_at_once_and_its_rows_go_after_a_restart(wire, bot, saga, how):
    await saga.load(stretched(saga.file, ENTRIES))
    await interrupt(wire, bot, how, saga.delete(), lambda: 0 < entries(wire) < ENTRIES)
    await wire.start_bot(RUN)
    assert "No ruleset" in (await saga.do("party")).text
    await until(lambda: not sql(wire, "SELECT 1 FROM campaign"))
    assert not entries(wire)


async def test_another_server_is_answered_between_batches(wire, party, saga):
    loading = asyncio.create_task(saga.load(stretched(saga.file, ENTRIES)))
    hidden = "SELECT 1 FROM journal JOIN campaign ON campaign = id WHERE guild = 0 LIMIT 1"
    await until(lambda: sql(wire, hidden), 60)
    await party.do("damage", character="Bran", amount=1)
    assert party.sheet("Bran")["hp"] == 9998 and sql(wire, hidden)
    assert "imported" in (await loading).text
