"""The processor time and the requests to Discord that each command, button and form costs.

Random parties play a script of commands. After each command they follow the controls on its
answer, always to the one that has been tried least, so no list of buttons is needed.
"""

import json
import random
import re
from collections import defaultdict
from itertools import chain
from statistics import median

from tests.support import character_files
from tests.support.avrae import tracker
from tests.support.hosted import RUN
from tests.wire.model import Upload
from tools.benchmark.explorer import DEPTH, Explorer, Meter
from tools.benchmark.parties import RandomParty
from tools.benchmark.rig import new_wire, row, table
from tools.benchmark.targets import at_most

RULESETS = ("revisited", "5e", "xceptional")
PARTIES = 6  # of each ruleset
SLOWEST = 15  # kinds of request in the first table, which has the everyday ones too
EVERYDAY = re.compile(
    r"/(damage|heal|party|character sheet)|/heal patient: autocomplete"
    r"|(/rest|(Approve|PlayPart|Accept) button), \w+"
)
READY_MADE = ("exhaustion-at-0", "lingering-injuries", "safe-havens")


def _slash_commands(nodes, prefix=""):
    """Yield the name and options of each command in the tree that the bot has synced."""
    for node in nodes:
        options = node.get("options", [])
        if options and options[0]["type"] <= 2:  # subcommands
            yield from _slash_commands(options, f"{prefix}{node['name']} ")
        elif node["type"] == 1:
            yield prefix + node["name"], options


class Session(Explorer):
    """The script that each party plays. What would spoil the campaign comes last."""

    @property
    def fifth(self):
        return self.party.ruleset != "xceptional"

    def anyone(self):
        return self.pick.choice(list(self.party.players))

    async def fight(self):
        party, pick, command = self.party, self.pick, self.command
        await party.wound()
        for name, player in party.players.items():
            if self.fifth:
                blow = pick.choice(["1d4", "1d6+1 arrow", str(pick.randint(1, 5))])
                await command("damage", player, character=name, amount=blow)
                await command("heal", player, patient=name, method="potion")
            else:
                await command("damage", player, character=name, amount="1", depth=1)
                await command("heal", player, patient=self.anyone(), healer=name)
        if self.fifth:
            await command("damage", label="on the party", character="party", amount="1d4")
            await command("heal", label="with no amount", patient=self.anyone(), method="magic")
            await command("heal", label="on the party", patient="party", amount="2d8+3")
            await command("exhaustion", character=self.anyone(), levels=1)
            await command("kits", character=self.anyone(), amount=2)
        for name in pick.sample(list(party.players), 2):
            await command("odds", character=name)
            value = "0" if self.fifth else "grace 0"
            fallen = await command("hp", label="to 0", depth=0, character=name, value=value)
            await command("odds", label="when down", character=name)
            await command("fightforlife", depth=0, character=name)
            await self.follow(fallen, party.gm, DEPTH)
            await command("heal", label="when down", patient=name)
            await party.adjust(name, "state", "alive")
        await command("hp")

    async def rest(self, kind, exploring):
        """Play a rest by its first button. When `exploring`, try its other controls as well."""
        party, gm = self.party, self.party.gm
        await party.do("time skip", days=1)
        await party.wound()
        if exploring and not self.fifth:
            await party.adjust("Kestrel", "rage", 0)
        self.during = f", {kind}"
        card = (await self.command("rest", party.players["Bran"], depth=0, kind=kind)).message
        if exploring and self.pick.random() < 0.3:
            await self.explore(card, gm)
        await self.press(gm, card, "Approve")
        for name, player in party.players.items():
            if "in progress" not in card.text:
                break
            if exploring:
                if not self.fifth:
                    await self.command("fightforlife", player, character=name)
                more = await self.wire.click(gm, card, "More…")
                await self.explore(more.message, gm)
                await self.command("heal", player, patient=name)
                await self.explore(card, player)
            else:
                await self.use(player, card, card.components[0])
        if "in progress" in card.text:
            await self.command("party")
        await self.press(gm, card, "Finish" if "in progress" in card.text else "Deny")
        self.during = ""
        if exploring:
            await self.explore(card, gm)
            await self.close_rest()

    async def close_rest(self):
        """End whatever rest the controls have left open."""
        reply = await self.command("rest", depth=0)
        for label in ("Deny", "Finish"):
            await self.press(self.party.gm, reply.message, label)

    async def look_around(self):
        command, party = self.command, self.party
        for name in ("party", "log", "rules", "help", "help", "config show"):
            await command(name)
        for name, player in party.players.items():
            await command("character sheet", player, character=name, depth=0)
        for name, options in _slash_commands(self.wire.api.commands[None]):
            self.meter.seen.add(f"/{name}")
            for option in options:
                if option.get("autocomplete") and self.pick.random() < 0.4:
                    typing = self.wire.autocomplete(party.gm, party.channel, name, option["name"])
                    await self.measure(f"/{name} {option['name']}: autocomplete", typing)

    async def keep_records(self):
        command, party, name = self.command, self.party, "Kestrel"
        await command("adjust", character=name, field="name", value="Quill")
        await command("undo", depth=0)
        await command("time advance", duration="5h")
        await command("time skip", days=self.pick.randint(2, 14))
        await command("undo")
        await self.close_rest()
        for each in ("edit", "orders", "traits", "sheet", "sheet", "sheet"):
            await command(f"character {each}", character=name)
        await command("character away", character=name)
        await command("character use", party.players["Bran"], character="Bran")
        await command("character create", name="Guard", npc=True)
        if self.fifth:
            file = Upload("sheet.json", json.dumps(character_files.beyond(name="Sable")).encode())
            await command("character import", file=file)
            fight = tracker(*(f"{n} <1/{party.max_hp(n)} HP>" for n in party.players))
            read = self.wire.on_message(party.gm, party.channel, "Read into Respite", content=fight)
            await self.follow(await self.measure("Read into Respite", read), party.gm, DEPTH)

    async def change_rules(self):
        command = self.command
        await command("houserules", label="setting", name="dice", value="table", depth=0)
        await command("damage", label="with real dice", character="Mira", amount="1d4")
        await self.party.do("houserules", name="dice", value="bot")
        if self.fifth:
            await command("houserules", label="use", name="use", value="rations, foraging", depth=0)
            await command("supplies", character="party", amount="+9 rations")
            await command("party", label="where", where="haven", depth=0)
            await self.party.do("party", where="wild")
            await command("do", action="forage", character="Bran")
            await self.rest("long", exploring=True)
            rule = b'[counters]\nluck = 1\n[[rules]]\nwhen = "revived"\nsay = "Welcome back"'
            await command("houserules", label="file", file=Upload("rules.toml", rule))
        for _ in range(8 if self.fifth else 1):
            await command("houserules")

    async def use_the_board(self):
        """The board's edits come after a pause, and would be counted against later requests."""
        await self.party.wound()
        board = (await self.command("party", label="live", live=True, depth=0)).message
        for _ in range(4):
            await self.explore(board, self.party.gm)
        await self.close_rest()

    async def administer(self):
        command, party = self.command, self.party
        _, side, spare = next(g for g in self.wire.guilds if party.channel in g.channels).channels
        await command("config gm", who=self.wire.user())
        await command("campaign block", who=self.wire.user())
        await command("character delete", character="Kestrel")
        exported = (await command("campaign export")).attachments
        file = Upload(*next(iter(exported.items())))
        await self.measure(
            "/campaign import", self.wire.slash(party.gm, spare, "campaign import", file=file)
        )
        await self.wire.slash(party.gm, spare, "config gm", who=party.gm)
        await party.adjust("Mira", "name", "Mirabel")  # the copy has a Mira too
        await command("character move", character="Mirabel", to=spare)
        await command("config share", channel=side)
        await command("config ruleset", ruleset=self.pick.choice(RULESETS))
        await command("config delete")
        await command("privacy", party.players["Bran"])

    async def play(self):
        kinds = ("short", "long") if self.fifth else ("night",)
        if self.fifth and self.pick.random() < 0.3:
            await self.party.do("houserules", name="use", value=self.pick.choice(READY_MADE))
        await self.fight()
        for exploring in (False, True):
            for kind in kinds:
                await self.rest(kind, exploring)
        await self.look_around()
        await self.keep_records()
        await self.change_rules()
        await self.use_the_board()
        await self.administer()


def _median_ms(costs):
    return median(cost.ms for cost in costs)


def _all_costs(by_ruleset):
    return list(chain(*by_ruleset.values()))


def _print_rows(names, costs):
    table("Request", *(f"`{key}`" for key in RULESETS), "Slowest", "Requests to Discord")
    for name in names:
        found = costs[name]
        medians = [f"{_median_ms(found[key]):,.1f}" if key in found else "" for key in RULESETS]
        times, requests = zip(*_all_costs(found), strict=True)
        sent = " to ".join(map(str, sorted({min(requests), max(requests)})))
        row(name, *medians, f"{max(times):,.1f}", sent)


def _print_costs(meters):
    """Print the slowest and everyday requests, then the others, and then any that were missed."""
    costs = defaultdict(dict)
    for ruleset, meter in meters.items():
        for name, found in meter.costs.items():
            costs[name][ruleset] = found
    slowest = sorted(costs, key=lambda name: -max(map(_median_ms, costs[name].values())))
    chosen = {*slowest[:SLOWEST], *filter(EVERYDAY.fullmatch, costs)}
    _print_rows([name for name in slowest if name in chosen], costs)
    everything = [cost for found in costs.values() for cost in _all_costs(found)]
    single = sum(cost.requests == 1 for cost in everything) / len(everything)
    print(
        f"\nThere were {len(everything):,} requests of {len(costs)} kinds. The median took "
        f"{_median_ms(everything):.1f} ms, and {single:.0%} cost one request to Discord."
    )
    _print_rows([name for name in slowest if name not in chosen], costs)
    seen = set().union(*(meter.seen for meter in meters.values()))
    print(f"\nSeen, but never used or always refused: {'; '.join(sorted(seen - costs.keys()))}")


async def each(stack):
    wire = await new_wire(stack, PARTIES * len(RULESETS))
    wire.timeout = 60
    process = await wire.start_bot(RUN)
    meters = {ruleset: Meter(wire, process) for ruleset in RULESETS}
    for seed, guild in enumerate(wire.guilds):
        ruleset = RULESETS[seed % len(RULESETS)]
        party = await RandomParty.create(wire, guild.channels[0], ruleset, random.Random(seed))
        await Session(meters[ruleset], party).play()
    _print_costs(meters)
    changes = [meters[key].costs["/houserules use"] for key in ("revisited", "5e")]
    at_most("A change of rule, with its quiet month", max(map(_median_ms, changes)), 200, " ms")
    costs = meters["revisited"].costs
    for name, found in (
        ("/damage or /heal", costs["/damage"] + costs["/heal"]),
        ("a rest's press", costs["PlayPart button, short"] + costs["PlayPart button, long"]),
    ):
        at_most(f"Requests to Discord for {name}, the median", median(c.requests for c in found), 1)
