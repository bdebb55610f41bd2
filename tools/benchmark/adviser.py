"""Odds, plans and a character import, beside another server."""

import json
from itertools import product
from statistics import median

from tests.support import character_files as files
from tests.support.hosted import Party
from tests.wire.model import Upload
from tools.benchmark.load import Respite, longest_wait, showing
from tools.benchmark.rig import row, started, table, tidy
from tools.benchmark.targets import at_most

RUNS = 5


async def _wounded(wire, channel, ruleset, size, run):
    """Return a party with new wounds for each run, so that no answer is remembered."""
    forms, wounds = {}, {}
    for n in range(size):
        name = f"Hero {n}"
        if ruleset == "revisited":
            dice = f"20d{(12, 10, 8, 6)[n % 4]}"
            forms[name] = str(190 + 30 * run + n), dice, str(n % 5), str(n % 9), "1"
            wounds[name] = {"amount": 120 + 9 * run + (n + size) % 9}
        else:
            forms[name] = "4", "4", "4", str(n % 5), str(n % 4)
            wounds[name] = {"amount": 4 - n % 4, "kind": "grace"}
    party = await Party.gather(wire, channel, ruleset, **forms)
    for name, wound in wounds.items():
        await party.do("damage", character=name, **wound)
    return party


def _report(name, runs):
    """Print the runs' row, and return their median in ms."""
    own = [reply.latency * 1000 for reply, _ in runs]
    waited = max(wait for _, wait in runs)
    row(name, f"{median(own):.0f} ms", f"{max(own):.0f} ms", f"{waited:.0f} ms")
    return median(own)


def _large_character_file():
    fields = {f"field{n}": {"value": n, "chat": ""} for n in range(60)}
    spell = files.foundry_item(files.effect("system.speed", "1"), **fields)
    return json.dumps(files.foundry(*[spell] * 900, name="Newcomer")).encode()


async def adviser(stack):
    respite = await started(stack, Respite(), 2)
    wire, (neighbour, importer) = respite.wire, respite.parties
    channel, odds, plans = wire.guilds[1].channels[1], [], {6: [], 25: []}
    table("Work", "Median", "Slowest", "Slowest answer in another server")
    for ruleset, size in product(("revisited", "xceptional"), plans):
        asked, suggested = [], []
        for run in range(RUNS):
            party = await _wounded(wire, channel, ruleset, size, run)
            tidy(respite)
            asked.append(await longest_wait(neighbour, party.do("odds", character="Hero 0")))
            card = await party.rest(kind="long" if ruleset == "revisited" else "night")
            card = await showing(party, card, "Suggest")
            suggested.append(await longest_wait(neighbour, wire.click(party.gm, card, "Suggest")))
            assert "Suggested plan" in suggested[-1][0].text, suggested[-1][0].text
            await wire.click(party.gm, (await party.do("config delete")).message, "Confirm")
        odds.append(_report(f"/odds, {ruleset}, {size} characters", asked))
        plans[size].append(_report(f"Suggest, {ruleset}, {size} characters", suggested))
    data = _large_character_file()
    name, upload = f"/character import of {len(data) / 1e6:.1f} MB", Upload("actor.json", data)
    imports = [
        await longest_wait(neighbour, importer.do("character import", file=upload))
        for _ in range(RUNS)
    ]
    at_most("/odds with its chart", max(odds), 100, " ms")
    at_most("Suggest, for six", max(plans[6]), 100, " ms")
    at_most("Suggest, for 25", max(plans[25]), 1000, " ms")
    at_most(name, _report(name, imports), 200, " ms")
