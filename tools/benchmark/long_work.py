"""One server's longest work, beside another server's /damage, /odds and autocomplete."""

import asyncio
import gzip
import json
import re
import sqlite3
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tests.support import hosted
from tests.support.histories import STURDY, Saga, stretched
from tests.support.hosted import RUN, Party, sql, until
from tests.wire.model import Upload
from tools.benchmark.load import Respite, longest_wait
from tools.benchmark.rig import row, started, table, tidy
from tools.benchmark.targets import at_most

SHORT, MIDDLING, LONG = 17_000, 30_000, 170_000  # the last is about the most that a file can hold
FORMAT_1 = Path(hosted.__file__).parents[1] / "fixtures" / "export-1-revisited.json"


def said(reply, words):
    assert words in reply.text, reply.text
    return reply


class Cost(NamedTuple):
    seconds: float
    wait_ms: float
    peak_mib: float
    kept_mib: float


class Bench:
    """The first server plays on, and the second does the work."""

    def __init__(self, respite):
        self.respite, self.wire, self.neighbour = respite, respite.wire, respite.parties[0]
        self.wire.timeout, self.costs = 600, {}

    async def measure(self, name, work):
        """Do the work, and note what it costs. The bot starts no other process."""
        odds = partial(self.neighbour.do, "odds", character="Mira")
        await odds()  # what it imports on first use stays
        tidy(self.respite)
        process = self.respite.process
        status, before = Path(f"/proc/{process.child.pid}"), process.rss_mb()
        (status / "clear_refs").write_text("5")  # forget the last peak
        began = time.perf_counter()
        result, wait = await longest_wait(self.neighbour, work, odds)
        took = time.perf_counter() - began
        peak = int(re.search(r"VmHWM:\s*(\d+)", (status / "status").read_text())[1]) / 1024
        kept = process.rss_mb() - before
        self.costs[name] = Cost(took, wait, peak, kept)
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
    said(await saga.load(stretched(saga.file, MIDDLING)), "imported")
    await bench.respite.process.stop()
    with closing(sqlite3.connect(bench.wire.folder / "respite.db")) as db, db:
        (id,) = db.execute("SELECT max(id) FROM campaign").fetchone()
        db.execute("UPDATE campaign SET guild = 1 WHERE id = ?", (id,))
        db.execute("INSERT INTO departure (guild, at) VALUES (1, 0)")
    await bench.restart()
    gone = until(lambda: not sql(bench.wire, "SELECT 1 FROM campaign WHERE id = ?", id), 600)
    await bench.measure(f"Purge of a departed server, {MIDDLING:,} entries", gone)


async def other_files(bench, saga):
    upload = stretched(json.loads(FORMAT_1.read_bytes()), SHORT)
    said(await bench.measure("Import, format 1", saga.load(upload)), "imported")
    await saga.delete()
    text = json.dumps({**saga.file, "history": "@"}).replace(
        '"@"', "[" + "{}," * 21_000_000 + "{}]"
    )
    upload = Upload("empty.json.gz", gzip.compress(text.encode()))
    said(await bench.measure("Import, 60 MiB of empty entries", saga.load(upload)), "over 500,000")


async def six_crowds(bench, saga):
    wire, upload = bench.wire, stretched(saga.file, 4000, characters=200)
    tables = [Saga(wire, c, "revisited") for guild in wire.guilds[2:] for c in guild.channels[1:]]

    async def all_at_once():
        return await asyncio.gather(*(other.load(upload) for other in tables))

    name = "Six imports, 200 characters and 4,000 entries each"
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
        for _ in range(3000):
            await flooded.do("character create", wire.user(), name=name)

    await bench.measure("3,000 long prompts", flood())
    assert "joins" in (await bench.neighbour.fill_in(player, opened, STURDY)).text


async def stops(bench, saga):
    wire, upload, times = bench.wire, stretched(saga.file, MIDDLING), []

    def entries():
        return sql(wire, "SELECT count(*) FROM journal")[0][0]

    async def stop(work, under_way):
        task = asyncio.create_task(work)
        await until(under_way, 60)
        began = time.perf_counter()
        await bench.respite.process.stop()
        times.append(time.perf_counter() - began)
        await task
        await bench.restart()

    before = entries()
    await stop(saga.load(upload), lambda: entries() > before)
    said(await saga.load(upload), "imported")
    erasing = wire.click(saga.players["Mira"], await saga.ask_to_erase(), "Confirm")
    await stop(erasing, lambda: sql(wire, "SELECT 1 FROM erasure"))
    before = entries()
    await stop(saga.delete(), lambda: entries() < before)
    at_most("Long work: time to exit on SIGTERM", max(times), 20, " s")


async def journal_growth(bench):
    wire, names = bench.wire, [f"Hero {n}" for n in range(25)]
    party = await Party.gather(wire, wire.guilds[0].channels[1], **dict.fromkeys(names, STURDY))
    for name in names:
        await party.do("damage", character=name, amount=30)
    card = await party.rest(kind="long")
    ((start,),) = sql(wire, "SELECT max(rowid) FROM journal")
    for name in names:
        await party.do("heal", patient=name, healer=name, method="kit")
    await party.press(party.players[names[0]], card, "Treat everyone")
    for name in names:
        await party.press(party.players[name], card, "Roll until full")
    size = "length(CAST(events || before || about || ifnull(step, '') AS BLOB))"
    await until(lambda: "finished" in card.embeds[0]["title"])
    query = f"SELECT {size} FROM journal WHERE rowid > ? ORDER BY rowid"
    *sizes, _ = [size for (size,) in sql(wire, query, start)]
    del sizes[len(names)]  # Treat everyone, which like the rest's end is about them all
    at_most("Log text for one character's step in a rest of 25", max(sizes), 1536, " bytes")


async def long_work(stack):
    bench = Bench(await started(stack, Respite(), 5))
    saga = await Saga.begin(bench.wire, bench.wire.guilds[1].channels[1])
    table("Work", "Takes", "Slowest answer in another server", "Peak memory", "Kept")
    for entries in (SHORT, LONG):
        await life_of_a_campaign(bench, saga, entries)
    await purge(bench, saga)
    await other_files(bench, saga)
    await six_crowds(bench, saga)
    await prompts(bench)
    _, waits, peaks, kept = zip(*bench.costs.values(), strict=True)
    at_most("Long work: slowest answer in another server", max(waits), 250, " ms")
    at_most("Long work: peak memory", max(peaks), 200, " MiB")
    at_most("Long work: memory kept afterwards", max(kept), 20, " MiB")
    ratios = [
        bench.costs[f"{work}, {LONG:,} entries"].seconds
        / bench.costs[f"{work}, {SHORT:,} entries"].seconds
        for work in ("Import", "Export", "Erasure", "/config delete")
    ]
    at_most("Long work: time for ten times the entries", max(ratios), 12, "×")
    await stops(bench, saga)
    await journal_growth(bench)
