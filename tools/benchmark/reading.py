"""Read into Respite on the largest messages that Discord can carry, for a full party."""

from statistics import median

from bot.engine.state import MAX_PRESENT
from tests.support.hosted import Party
from tools.benchmark.load import Respite
from tools.benchmark.rig import row, started, table, tidy
from tools.benchmark.targets import at_most

RUNS = 9
CONTENT, FOOTERS = 4000, (2000, 2000, 2000)
HEROES = [f"Hero {n}" for n in range(MAX_PRESENT)]
# What fills the room that the party leaves, line after line.
FILLERS = {
    "A tracker and attacks": "GO{n}: <3/7 HP> (-4)",
    "The most names": "{n} <1 HP>",
    "Names near the party's": "Hero {n} the Bold <1/44 HP>",
    "Lines that nearly give HP": "a: 1/" * 19 + "{n}",
}


def _filled(lines, filler, size, start):
    more = [filler.format(n=start + n) for n in range(size // 5)]
    return "\n".join([*lines, *more])[:size]


async def reading(stack):
    respite = await started(stack, Respite(), 1)
    wire, forms = respite.wire, dict.fromkeys(HEROES, ("44", "5d10", "2", "0", ""))
    party = await Party.gather(wire, wire.guilds[0].channels[1], **forms)
    tracker, slowest = [f"12: {name} <17/44 HP>" for name in HEROES], 0
    table("10,000 characters of", "Median", "Slowest")
    for name, filler in FILLERS.items():
        content = _filled(tracker, filler, CONTENT, 0)
        embeds = [
            {"footer": {"text": _filled([], filler, size, 1000 * n)}}
            for n, size in enumerate(FOOTERS, 1)
        ]
        times = []
        for _ in range(RUNS):
            tidy(respite)
            reply = await wire.on_message(
                party.gm, party.channel, "Read into Respite", content=content, embeds=embeds
            )
            assert "From Avrae" in reply.text, reply.text
            times.append(reply.latency * 1000)
        row(name, f"{median(times):.0f} ms", f"{max(times):.0f} ms")
        slowest = max(slowest, median(times))
    at_most("Read into Respite, on the largest message", slowest, 50, " ms")
