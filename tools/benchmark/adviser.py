"""Odds, plans and an import at their largest, while another server plays."""

import json
import random
from itertools import product
from statistics import median

from bot.engine.state import MAX_PRESENT
from tests.support import character_files as files
from tests.wire.model import Upload
from tools.benchmark.load import Respite, longest_wait, showing
from tools.benchmark.parties import TRAITS, RandomParty
from tools.benchmark.rig import row, started, table, tidy
from tools.benchmark.targets import at_most

RUNS = 5
HEROES = [f"Hero {n}" for n in range(MAX_PRESENT)]


async def _largest_party(wire, channel, ruleset, seed):
    """Return a wounded party of level 20. In fifth edition each has about half of the traits."""
    pick = random.Random(seed)
    party = await RandomParty.create(wire, channel, ruleset, pick, names=HEROES, level=20)
    for name, (trait, value) in product(HEROES, TRAITS.items()):
        if ruleset != "xceptional" and pick.random() < 0.5:
            await party.do("character traits", character=name, trait=trait, value=value)
    await party.wound()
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
    channel, odds, plans = wire.guilds[1].channels[1], [], []
    table("Work", "Median", "Slowest", "Slowest answer in another server")
    for ruleset, kind in (("revisited", "long"), ("xceptional", "night")):
        asked, approved, suggested = [], [], []
        for run in range(RUNS):
            party = await _largest_party(wire, channel, ruleset, run)
            tidy(respite)
            asked.append(await longest_wait(neighbour, party.do("odds", character=min(party.hurt))))
            card = (await party.do("rest", kind=kind)).message
            approved.append(await longest_wait(neighbour, wire.click(party.gm, card, "Approve")))
            card = await showing(party, card, "Suggest")
            suggested.append(await longest_wait(neighbour, wire.click(party.gm, card, "Suggest")))
            assert "Suggested plan" in suggested[-1][0].text, suggested[-1][0].text
            await wire.click(party.gm, (await party.do("config delete")).message, "Confirm")
        odds.append(_report(f"/odds, {ruleset}", asked))
        plans.append(_report(f"Approve, {ruleset}", approved))
        plans.append(_report(f"Suggest, {ruleset}", suggested))
    data = _large_character_file()
    name, upload = f"/character import of {len(data) / 1e6:.1f} MB", Upload("actor.json", data)
    imports = [
        await longest_wait(neighbour, importer.do("character import", file=upload))
        for _ in range(RUNS)
    ]
    at_most("/odds with its chart, at level 20", max(odds), 100, " ms")
    at_most(f"Approve or Suggest, for {MAX_PRESENT}", max(plans), 1000, " ms")
    at_most(name, _report(name, imports), 200, " ms")
