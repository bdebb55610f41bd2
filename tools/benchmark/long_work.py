"""One server's longest work, beside another server's /damage, /odds and autocomplete."""

import asyncio
import gzip
import json
import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from statistics import mean

from tests.support import hosted
from tests.support.histories import STURDY, Saga, stretched
from tests.support.hosted import RUN, Party, sql, until
from tests.wire.model import Upload
from tools.benchmark.load import Respite, check
from tools.benchmark.rig import row, started, table, tidy

SHORT, LONG = 17_000, 170_000
FORMAT_1 = Path(hosted.__file__).parents[1] / "fixtures" / "export-1-revisited.json"


def said(reply, words):
    assert words in reply.text, reply.text
    return reply


class Bench:
    """The first server plays on, and the second does the work."""

    def __init__(self, respite):
        self.respite, self.wire, self.neighbour = respite, respite.wire, respite.parties[0]
        self.wire.timeout, self.seconds = 600, {}

    async def _neighbours(self, work):
        party, waits = self.neighbour, []
        requests = [
            lambda: party.do("damage", character="Bran", amount=1),
            lambda: party.do("odds", character="Mira"),
            lambda: self.wire.autocomplete(party.gm, party.channel, "heal", "patient", patient="e"),
        ]
        await party.do("adjust", character="Bran", field="hp", value="9999")
        while not (waits and work.done()):
            waits += [check(await send()).latency * 1000 for send in requests]
            await asyncio.sleep(0.02)
        return max(waits)

    async def measure(self, name, work):
        """The bot starts no other process, so its own memory is all there is."""
        await self.neighbour.do("odds", character="Mira")  # what it imports on first use stays
        tidy(self.respite)
        process = self.respite.process
        status, before = Path(f"/proc/{process.child.pid}"), process.rss_mb()
        (status / "clear_refs").write_text("5")  # forget the last peak
        began, task = time.perf_counter(), asyncio.create_task(work)
        watching = asyncio.create_task(self._neighbours(task))
        result = await task
        self.seconds[name] = took = time.perf_counter() - began
        wait = await watching
        peak = int(re.search(r"VmHWM:\s*(\d+)", (status / "status").read_text())[1]) / 1024
        kept = process.rss_mb() - before
        row(name, f"{took:.1f} s", f"{wait:.0f} ms", f"{peak:.0f} MiB", f"{kept:+.0f} MiB")
        return result

    async def restart(self):
        self.respite.process = await self.wire.start_bot(RUN)


async def life_of_a_campaign(bench, saga, entries):
    upload, size = stretched(saga.file, entries), f"{entries:,} entries"
    said(await bench.measure(f"Import, {size}", saga.load(upload)), "imported")
    said(await bench.measure(f"Export, {size}", saga.do("campaign export")), "exported")

    async def erase():
        return await bench.wire.click(saga.players["Mira"], await saga.ask_to_erase(), "Confirm")

    said(await bench.measure(f"Erasure, {size}", erase()), "is erased")
    await bench.measure(f"/config delete, {size}", saga.delete())


async def purge(bench, saga):
    said(await saga.load(stretched(saga.file, LONG)), "imported")
    await bench.respite.process.stop()
    with closing(sqlite3.connect(bench.wire.folder / "respite.db")) as db, db:
        (id,) = db.execute("SELECT max(id) FROM campaign").fetchone()
        db.execute("UPDATE campaign SET guild = 1 WHERE id = ?", (id,))
        db.execute("INSERT INTO departure VALUES (1, 0)")
    await bench.restart()
    gone = until(lambda: not sql(bench.wire, "SELECT 1 FROM campaign WHERE id = ?", id), 600)
    await bench.measure(f"Purge of a departed server, {LONG:,} entries", gone)


async def other_files(bench, saga):
    upload = stretched(json.loads(FORMAT_1.read_bytes()), 40_000)
    said(await bench.measure("Import, format 1, 40,000 entries", saga.load(upload)), "imported")
    await saga.delete()
    text = json.dumps({**saga.file, "history": "@"}).replace(
        '"@"', "[" + "{}," * 21_000_000 + "{}]"
    )
    upload = Upload("empty.json.gz", gzip.compress(text.encode()))
    said(await bench.measure("Import, 60 MiB of empty entries", saga.load(upload)), "over 500,000")


async def six_crowds(bench, saga):
    wire, upload = bench.wire, stretched(saga.file, 20_000, characters=200)
    tables = [Saga(wire, c, "revisited") for guild in wire.guilds[2:] for c in guild.channels[1:]]

    async def all_at_once():
        return await asyncio.gather(*(other.load(upload) for other in tables))

    name = "Six imports, 200 characters and 20,000 entries each"
    for reply in await bench.measure(name, all_at_once()):
        said(reply, "imported")
    crowd = tables[0]
    await crowd.rest(kind="long")
    for _ in range(998):
        await crowd.do("damage", character="Bran", amount=1)

    async def undo():
        asked = await crowd.do("undo", rest=True)
        return await wire.click(crowd.gm, asked.message, "Confirm")

    await bench.measure("/undo rest, 1,000 actions and 200 characters", undo())
    said(await crowd.do("log"), "Taken back")


async def prompts(bench):
    wire, name = bench.wire, "Ω" * 50
    player, flooded = wire.user(), bench.respite.parties[1]
    opened = await bench.neighbour.do("character create", player, name=name)

    async def flood():
        for _ in range(5000):
            await flooded.do("character create", wire.user(), name=name)

    await bench.measure("5,000 long prompts", flood())
    answers = dict(zip(hosted.LABELS["revisited"], STURDY, strict=True))
    assert not (await wire.submit(player, opened, answers)).message.ephemeral


async def stops(bench, saga):
    table("SIGTERM during", "Exits in")
    upload = stretched(saga.file, LONG)

    async def stop(name, work):
        task = asyncio.create_task(work)
        await asyncio.sleep(1)
        assert not task.done()
        began = time.perf_counter()
        await bench.respite.process.stop()
        row(name, f"{time.perf_counter() - began:.2f} s")
        await task
        await bench.restart()

    await stop("Import", saga.load(upload))
    said(await saga.load(upload), "imported")
    asked = await saga.ask_to_erase()
    await stop("Erasure", bench.wire.click(saga.players["Mira"], asked, "Confirm"))
    await stop("/config delete", saga.delete())


async def journal_growth(bench):
    wire, names = bench.wire, [f"Hero {n}" for n in range(25)]
    party = await Party.gather(wire, wire.guilds[0].channels[1], **dict.fromkeys(names, STURDY))
    for name in names:
        await party.do("damage", character=name, amount=30)
    card = await party.rest(kind="long")
    ((start,),) = sql(wire, "SELECT max(rowid) FROM journal")
    for name in names:
        await party.do("heal", patient=name, healer=name, method="kit")
        await wire.click(party.players[name], card, "Roll until full")
    size = "length(CAST(events || before || about || ifnull(step, '') AS BLOB))"
    assert "finished" in card.embeds[0]["title"]
    query = f"SELECT {size} FROM journal WHERE rowid > ? ORDER BY rowid"
    *sizes, ending = [size for (size,) in sql(wire, query, start)]
    table("Text added to the journal, in a rest of 25", "Mean", "Most")
    row("An action on one character", f"{mean(sizes):,.0f} bytes", f"{max(sizes):,} bytes")
    row("The one that ends the rest, and so holds it whole", "", f"{ending:,} bytes")


async def long_work(stack):
    bench = Bench(await started(stack, Respite(), 5))
    saga = await Saga.begin(bench.wire, bench.wire.guilds[1].channels[1])
    await asyncio.sleep(3)
    table("Work", "Takes", "Slowest answer in another server", "Peak memory", "Kept")
    for entries in (SHORT, LONG):
        await life_of_a_campaign(bench, saga, entries)
    await purge(bench, saga)
    await other_files(bench, saga)
    await six_crowds(bench, saga)
    await prompts(bench)
    table("Work", f"Time for {LONG:,} entries to {SHORT:,}")
    for work in ("Import", "Export", "Erasure", "/config delete"):
        short, long = (bench.seconds[f"{work}, {n:,} entries"] for n in (SHORT, LONG))
        row(work, f"{long / short:.1f}")
    await stops(bench, saga)
    await journal_growth(bench)
