"""The costliest input that the fuzzer has found, played beside another server."""

import asyncio
import re
import time
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

from tests.support.hosted import Party, sql
from tests.wire.model import Upload
from tools.benchmark.load import Respite, check, longest_wait
from tools.benchmark.rig import row, started, table, tidy
from tools.benchmark.targets import at_most
from tools.fuzzer import finds, scenes

AT_ONCE, SECONDS = 8, 10


@cache
def _upload(file):
    return Upload("upload", file.data())


async def _play(party, step):
    """Return the reply to a step's last interaction."""
    wire, gm = party.wire, party.gm
    if step.typing:
        return await wire.autocomplete(gm, party.channel, step.command, step.typing, **step.options)
    options = step.options | ({"file": _upload(step.file)} if step.file else {})
    channel = party.channel
    if step.command == "campaign import":  # which needs a channel with no campaign
        channel = next(guild for guild in wire.guilds if channel in guild.channels).channels[2]
    reply = await wire.slash(gm, channel, step.command, **options)
    assert "already has a campaign" not in reply.text, "the file was never read"
    for label in step.presses:
        reply = await wire.click(gm, [m for m in reply.messages if m.components][-1], label)
    if step.answers is None:
        return reply
    labels = [field["label"] for field in reply.data["components"]]
    return await wire.submit(gm, reply, dict(zip(labels, step.answers, strict=False)))


def _state(party):
    query = "SELECT state FROM campaign JOIN channel ON campaign = campaign.id WHERE channel.id = ?"
    return sql(party.wire, query, party.channel.id)


async def _set_scene(wire, guild, find):
    party = await Party.gather(wire, guild.channels[1], find.ruleset)
    for step in scenes.steps(find.ruleset, find.resting):
        await _play(party, step)
    return party


async def _costly_step(party, step):
    """Play whatever leads up to the step that was timed, and return that."""
    if step.file:
        _upload(step.file)  # making it takes longer than any answer
    while step.then:
        await _play(party, step)
        step = step.then
    return step


async def worst_input(stack):
    by_scene = defaultdict(list)
    for find in finds.load():
        by_scene[find.ruleset, find.resting].append(find)
    respite = await started(stack, Respite(), 1 + len(by_scene))
    wire, neighbour, waits = respite.wire, respite.parties[0], []
    wire.timeout = 600
    table("Input", "Its own answer", "Slowest answer in another server")
    for guild, ((ruleset, resting), found) in zip(wire.guilds[1:], by_scene.items(), strict=True):
        party = await _set_scene(wire, guild, found[0])
        scene = _state(party)
        for find in found:
            step = await _costly_step(party, find.step)
            tidy(respite)
            reply, wait = await longest_wait(neighbour, _play(party, step))
            assert reply.acked and "went wrong" not in reply.text, find.target
            waits.append(wait)
            name = f"{find.target} ({ruleset}{', resting' if resting else ''})"
            row(name, f"{reply.latency * 1000:.0f} ms", f"{wait:.0f} ms")
            for _ in range(3 if find.step.then else 1):
                if _state(party) != scene:
                    await party.do("undo")
    at_most("Worst input: slowest answer in another server", max(waits), 100, " ms")


async def _crowd(respite, work):
    """Repeat each party's step, all at once, and then stop the bot in the thick of it.

    Return another server's slowest command and /odds in ms, peak MiB, and the seconds to exit.
    """
    neighbour, process, stopping = respite.parties[0], respite.process, asyncio.Event()

    async def repeat(party, step):
        scene = _state(party)
        while not stopping.is_set():
            reply = await _play(party, step)
            assert "went wrong" not in reply.text, step
            if _state(party) != scene:
                await party.do("undo")

    odds = partial(neighbour.do, "odds", character="Mira")
    await odds()  # what it imports on first use is not the crowd's doing
    tidy(respite)
    crowd = [asyncio.create_task(repeat(*each)) for each in work]
    commands, asked = [], []
    for second in range(SECONDS):
        commands.append((await longest_wait(neighbour, asyncio.sleep(1)))[1])
        # A new wound each time, so that no answer is remembered.
        await neighbour.do("adjust", character="Mira", field="hp", value=str(9800 + second))
        asked.append(check(await odds()).latency * 1000)
    status = Path(f"/proc/{process.child.pid}/status").read_text()
    stopping.set()
    began = time.perf_counter()
    assert await process.stop() == 0, process.log
    took = time.perf_counter() - began
    for task in crowd:
        if task.done():
            task.result()
        task.cancel()
    return max(commands), max(asked), int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024, took


async def crowd(stack):
    """Run the eight costliest finds at once, and then each that plays by a file, eight times."""
    worst = sorted(finds.load(), key=lambda find: -find.ms)
    crowds = {"The eight worst finds": worst[:AT_ONCE]}
    crowds |= {f"Eight of {f.target}": [f] * AT_ONCE for f in worst if f.step.then}
    table("At once", "Another server's command", "Its /odds", "Peak memory", "Exit on SIGTERM")
    results = []
    for name, found in crowds.items():
        respite = await started(stack, Respite(), 1 + AT_ONCE)
        wire, work = respite.wire, []
        wire.timeout = 600
        for guild, find in zip(wire.guilds[1:], found, strict=True):
            party = await _set_scene(wire, guild, find)
            work.append((party, await _costly_step(party, find.step)))
        results.append(await _crowd(respite, work))
        command, odds, peak, took = results[-1]
        row(name, f"{command:.0f} ms", f"{odds:.0f} ms", f"{peak:.0f} MiB", f"{took:.1f} s")
    command, odds, peak, took = map(max, zip(*results, strict=True))
    at_most("Eight worst at once: slowest command in another server", command, 100, " ms")
    at_most("Eight worst at once: slowest /odds in another server", odds, 500, " ms")
    at_most("Eight worst at once: peak memory", peak, 200, " MiB")
    at_most("Eight worst at once: time to exit on SIGTERM", took, 20, " s")
