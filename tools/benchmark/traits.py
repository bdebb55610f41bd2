"""Suggest with every trait in the party, at level 20 and with deep wounds."""

from itertools import product
from statistics import median

from bot.games.dnd5e.commands.traits import NAMES
from tests.support.hosted import Party
from tools.benchmark.load import Respite, check, showing
from tools.benchmark.rig import row, started, table, tidy
from tools.benchmark.targets import at_most

RUNS = 5
VALUES = {"save-bonus": "+2", "song-of-rest": "d12"}


async def gifted(wire, channel, size):
    """Each has two thirds of the traits, so that no two neighbours heal alike."""
    forms = {
        f"Hero {n}": (str(260 + n), f"20d{(12, 10, 8, 6)[n % 4]}", str(n % 5), str(n % 9), "1")
        for n in range(size)
    }
    party = await Party.gather(wire, channel, **forms)
    for (n, name), (t, trait) in product(enumerate(forms), enumerate(NAMES)):
        if (n + t) % 3:
            value = VALUES.get(trait, "on")
            await party.do("character traits", character=name, trait=trait, value=value)
    return party


async def traits(stack):
    respite = await started(stack, Respite(), 2)
    wire = respite.wire
    table("With every trait", "Median", "Slowest")
    slowest = {6: 0, 25: 0}
    for guild, size in zip(wire.guilds, slowest, strict=True):
        party = await gifted(wire, guild.channels[1], size)
        for kind in ("short", "long"):
            times = []
            for run in range(RUNS):  # new wounds each time, so that no answer is remembered
                for n, name in enumerate(party.players):
                    await party.do("hp", character=name, value=str(5 + 9 * run + n % 7))
                card = await showing(party, await party.rest(kind=kind), "Suggest")
                tidy(respite)
                plan = check(await wire.click(party.gm, card, "Suggest"))
                assert "Suggested plan" in plan.text, plan.text
                times.append(plan.latency * 1000)
                await party.do("undo")  # the approval
                await party.do("undo")  # the request
            name = f"Suggest, {kind} rest, {size} characters"
            row(name, f"{median(times):.0f} ms", f"{max(times):.0f} ms")
            slowest[size] = max(slowest[size], median(times))
    at_most("Suggest with every trait, for six", slowest[6], 100, " ms")
    at_most("Suggest with every trait, for 25", slowest[25], 1000, " ms")
