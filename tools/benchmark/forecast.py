"""Try these rules, and what the exact figures and the quiet month add to a change of rule."""

import re
import time
from statistics import median

from tests.support.hosted import Party
from tests.wire.model import Upload
from tools.benchmark.house_rules import fullest_file
from tools.benchmark.load import Respite, check, longest_wait
from tools.benchmark.rig import row, started, table, tidy
from tools.benchmark.targets import at_least, at_most

RUNS = 5
FOUR = {
    "Bran": ("44", "5d10", "+2", "0", ""),
    "Mira": ("38", "5d8", "+2", "+7", "10"),
    "Kestrel": ("33", "5d8", "+1", "+1", ""),
    "Odo": ("27", "5d6", "+1", "+1", ""),
}
CHANGES = ("exhaustion-at-0", "exhaustion-on-failed-save", "lingering-injuries", "safe-havens")


async def _seconds(request):
    began = time.perf_counter()
    check(await request)
    return time.perf_counter() - began


async def _added_to_a_change(party):
    """Return the worst median in ms, less that of a change of setting, which has no forecast."""
    added = []
    for rule in CHANGES:
        runs = []
        for run in range(RUNS):
            plain = await _seconds(party.do("houserules", name="finish_after", value=f"{run + 1}h"))
            runs.append(await _seconds(party.do("houserules", name="use", value=rule)) - plain)
            check(await party.do("houserules", name="drop", value=rule))
        added.append(median(runs) * 1000)
    return max(added)


async def _try(respite, name, party, file):
    """Return the seconds that it takes, its weeks, and the slowest answer in another server."""
    preview = await party.do("houserules", file=Upload("rules.toml", file))
    (asking,) = [message for message in preview.messages if message.components]
    tidy(respite)
    began = time.perf_counter()
    press = party.wire.click(party.gm, asking, "Try these rules")
    reply, waited = await longest_wait(respite.parties[0], press)
    took = time.perf_counter() - began
    weeks = int(re.search(r"From ([0-9]+) week", check(reply).text)[1])
    row(name, f"{took:.2f} s", str(weeks), f"{waited:.0f} ms")
    return took, weeks, waited


async def forecast(stack):
    respite = await started(stack, Respite(), 3)
    wire = respite.wire
    wire.timeout = 600
    plain = await Party.gather(wire, wire.guilds[1].channels[1], "5e", **FOUR)
    revisited = await Party.gather(wire, wire.guilds[2].channels[1], "revisited", **FOUR)
    added = max([await _added_to_a_change(party) for party in (plain, revisited)])
    at_most("Exact figures and a quiet month, added to a change of rule", added, 200, " ms")
    table("Try these rules", "Time", "Weeks", "Slowest answer in another server")
    change = b'use = ["exhaustion-at-0"]'
    tried = {
        "Fifth edition": (plain, change),
        "Healing Revisited": (revisited, change),
        "Rules at every limit": (revisited, fullest_file()),
    }
    waits = []
    for name, (party, file) in tried.items():
        took, weeks, waited = await _try(respite, name, party, file)
        at_most(f"Try these rules: {name}", took, 5, " s", f"{weeks} weeks")
        if file is change:
            at_least(f"Try these rules: weeks in each column, {name}", weeks, 200)
        waits.append(waited)
    at_most("Try these rules: slowest answer in another server", max(waits), 100, " ms")
