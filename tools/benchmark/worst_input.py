"""The costliest input that the fuzzer has found, played beside another server."""

from collections import defaultdict

from tests.support.hosted import Party, sql
from tools.benchmark.load import Respite, longest_wait
from tools.benchmark.rig import row, started, table, tidy
from tools.benchmark.targets import at_most
from tools.fuzzer import finds, scenes


async def _play(party, step):
    """Return the reply to a step's last interaction."""
    wire, gm = party.wire, party.gm
    if step.typing:
        return await wire.autocomplete(gm, party.channel, step.command, step.typing, **step.options)
    reply = await party.do(step.command, **step.options)
    for label in step.presses:
        reply = await wire.click(gm, reply.message, label)
    if step.answers is None:
        return reply
    labels = [field["label"] for field in reply.data["components"]]
    return await wire.submit(gm, reply, dict(zip(labels, step.answers, strict=False)))


def _state(party):
    query = "SELECT state FROM campaign JOIN channel ON campaign = campaign.id WHERE channel.id = ?"
    return sql(party.wire, query, party.channel.id)


async def worst_input(stack):
    by_scene = defaultdict(list)
    for find in finds.load():
        by_scene[find.ruleset, find.resting].append(find)
    respite = await started(stack, Respite(), 1 + len(by_scene))
    wire, neighbour, waits = respite.wire, respite.parties[0], []
    table("Input", "Its own answer", "Slowest answer in another server")
    for guild, ((ruleset, resting), found) in zip(wire.guilds[1:], by_scene.items(), strict=True):
        party = await Party.gather(wire, guild.channels[1], ruleset)
        for step in scenes.steps(ruleset, resting):
            await _play(party, step)
        scene = _state(party)
        for find in found:
            tidy(respite)
            reply, wait = await longest_wait(neighbour, _play(party, find.step))
            assert reply.acked and "went wrong" not in reply.text, find.target
            waits.append(wait)
            name = f"{find.target} ({ruleset}{', resting' if resting else ''})"
            row(name, f"{reply.latency * 1000:.0f} ms", f"{wait:.0f} ms")
            if _state(party) != scene:
                await party.do("undo")
    at_most("Worst input: slowest answer in another server", max(waits), 100, " ms")
