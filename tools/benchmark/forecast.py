"""Try these rules, and how long it keeps other requests waiting."""

import asyncio
import random
import time

from tests.wire.model import Upload
from tools.benchmark.house_rules import fullest_file
from tools.benchmark.load import Respite, check, longest_wait
from tools.benchmark.parties import NAMES, RandomParty
from tools.benchmark.rig import row, started, table, tidy
from tools.benchmark.targets import at_most


async def _try(respite, name, party, file):
    """Return the seconds that it takes, and the slowest answer in another server."""
    preview = await party.do("houserules", file=Upload("rules.toml", file))
    (asking,) = [message for message in preview.messages if message.components]
    tidy(respite)
    began = time.perf_counter()
    press = party.wire.click(party.gm, asking, "Try these rules")
    reply, waited = await longest_wait(respite.parties[0], press)
    took = time.perf_counter() - began
    check(reply)
    row(name, f"{took:.2f} s", f"{waited:.0f} ms")
    return took, waited


async def _slowest_step_of_a_rest(party):
    """Return it in ms, from rests that go on for as long as the GM and four players forecast."""
    wire, player, waits = party.wire, party.players["Bran"], []
    changed = check(await party.do("houserules", name="use", value="exhaustion-at-0")).message
    everyone = [party.gm, *party.players.values()]
    forecasts = asyncio.gather(*(wire.click(who, changed, "Try these rules") for who in everyone))
    while not forecasts.done():
        await party.wound()
        steps = [check(await party.do("rest", player, kind="short"))]
        card = steps[0].message
        steps.append(check(await wire.click(party.gm, card, "Approve")))
        if any(control.get("label") in ("Finish", "More…") for control in card.components):
            steps.append(check(await party.press(party.gm, card, "Finish")))
        waits += [step.latency * 1000 for step in steps]
        await asyncio.wait([forecasts], timeout=0.2)
    for reply in await forecasts:
        check(reply)
    check(await party.do("houserules", name="drop", value="exhaustion-at-0"))
    return max(waits), f"of {len(waits)}"


async def forecast(stack):
    respite = await started(stack, Respite(), 3)
    wire = respite.wire
    wire.timeout = 600
    plain, revisited = [
        await RandomParty.create(
            wire, guild.channels[1], ruleset, random.Random(0), names=NAMES[:4], level=5
        )
        for guild, ruleset in zip(wire.guilds[1:], ("5e", "revisited"), strict=True)
    ]
    table("Try these rules", "Time", "Slowest answer in another server")
    change = b'use = ["exhaustion-at-0"]'
    tried = {
        "Fifth edition": (plain, change),
        "Healing Revisited": (revisited, change),
        "Rules at every limit": (revisited, fullest_file()),
    }
    waits = []
    for name, (party, file) in tried.items():
        took, waited = await _try(respite, name, party, file)
        at_most(f"Try these rules: {name}", took, 3 if file is change else 5, " s")
        waits.append(waited)
    at_most("Try these rules: slowest answer in another server", max(waits), 100, " ms")
    for name, party in (("Fifth edition", plain), ("Healing Revisited", revisited)):
        slowest, of = await _slowest_step_of_a_rest(party)
        at_most(
            f"A rest's slowest step beside its own server's forecasts: {name}",
            slowest,
            200,
            " ms",
            of,
        )
