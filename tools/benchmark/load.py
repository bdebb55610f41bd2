"""The work that each bot is given. A load turns a count into that many unsent requests."""

import asyncio
import itertools
import random
import re
import sqlite3
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from tests.support.hosted import RUN, Party, until
from tools.benchmark.parties import NAMES, RandomParty

STURDY = ("9999", "12d10 + 8d8", "+2", "+5", "10")
CURES = ("1d4+3 healing word", "1d8+3", "2d4+2 potion", "2d8+4", "4d4+4", "5", "12")
FLOOR = [sys.executable, str(Path(__file__).with_name("floor_bot.py"))]


def take(requests, n):
    return list(itertools.islice(itertools.cycle(requests), n))


class Floor:
    async def start(self, wire):
        self.wire, self.process = wire, await wire.start_bot(FLOOR)
        self.seats = [(wire.user(), g.channels[0]) for _ in NAMES for g in wire.guilds]
        return self

    async def command(self, n):
        return take([partial(self.wire.slash, *seat, "write") for seat in self.seats], n)

    async def click(self, n):
        posts = [
            await self.wire.slash(*seat, "button") for seat in self.seats[: len(self.wire.guilds)]
        ]
        pairs = zip(self.seats, itertools.cycle(posts))
        return take([partial(self.wire.click, user, post.message) for (user, _), post in pairs], n)


async def _wait_until_ready(wire, process):
    await until(lambda: "Ready" in process.log and any(wire.folder.glob("*.backups/*.db")))


class RandomTables:
    """Respite with a random Healing Revisited party in each server.

    Every load is on new wounds, so it decides for itself how many requests it has.
    """

    async def start(self, wire):
        self.wire, self.process = wire, await wire.start_bot(RUN)
        self._cards, self._pick = {}, random.Random(0)
        self.parties = [
            await RandomParty.create(wire, guild.channels[0], "revisited", random.Random(seed))
            for seed, guild in enumerate(wire.guilds)
        ]
        await _wait_until_ready(wire, self.process)
        return self

    async def _wound(self, *parties):
        """Finish any open rest, and deal new wounds."""
        for party in parties:
            card = self._cards.pop(party, None)
            if card and any(button.get("label") == "Finish" for button in card.components):
                await party.press(party.gm, card, "Finish")
            await party.wound()

    def _shuffled(self, requests):
        """Mix the servers' requests, as a host would receive them."""
        return self._pick.sample(requests, len(requests))

    def _characters(self):
        return self._shuffled([(p, *each) for p in self.parties for each in p.players.items()])

    async def damage(self):
        """Return a blow for each character. Some fall, and none dies."""
        await self._wound(*self.parties)
        return [
            partial(party.do, "damage", player, character=name, amount=party.blow([name]))
            for party, name, player in self._characters()
        ]

    async def fireball(self):
        """Return a blow for each whole party."""
        await self._wound(*self.parties)
        return [
            partial(party.do, "damage", character="party", amount=party.blow(party.players))
            for party in self.parties
        ]

    async def heal(self):
        """Return magical healing for each character who is hurt."""
        await self._wound(*self.parties)
        return [
            partial(party.do, "heal", player, patient=name, amount=self._pick.choice(CURES))
            for party, name, player in self._characters()
            if name in party.hurt
        ]

    def _called_players(self, party):
        """Return the players whom the party's rest card tells to press Accept."""
        card = self._cards.get(party)
        calls = " ".join(re.findall(r"(.*): press Accept", card.text if card else ""))
        return [
            user for name, user in party.players.items() if name in calls or "Everyone" in calls
        ]

    async def _next_press(self, party):
        """Return the next Accept of the party's rest. If nobody is called, begin a new rest."""
        while not (players := self._called_players(party)):
            await self._wound(party)
            await party.do("time skip", days=1, rules=False)
            self._cards[party] = await party.rest(kind=self._pick.choice(["short", "long"]))
            await wait_until_quiet(self.wire, 0.02)
        return partial(self.wire.click, self._pick.choice(players), self._cards[party], "Accept")

    async def presses_in_turn(self):
        """Return four presses for each party, to be sent in order. Ten parties rest at a time."""

        async def press(party):
            send = await self._next_press(party)
            return await send()

        groups = (self.parties[n : n + 10] for n in range(0, len(self.parties), 10))
        return [partial(press, party) for group in groups for party in self._shuffled(4 * group)]

    async def presses_at_once(self):
        """Return one press for each party."""
        return [await self._next_press(party) for party in self.parties]


class Respite:
    """Respite with the same sturdy party in each server, which can take any number of blows.

    It is for a bystander to other work, or for comparing Respite with itself.
    """

    async def start(self, wire, entries=0):
        self.wire, self.process = wire, await wire.start_bot(RUN)
        forms = dict.fromkeys(NAMES, STURDY)
        self.parties = [await Party.gather(wire, g.channels[0], **forms) for g in wire.guilds]
        for request in await self.damage(len(NAMES) * len(self.parties), amount=100):
            await request()
        if entries:
            await self.process.stop()
            self._lengthen_first_journal(entries)
            self.process = await wire.start_bot(RUN)
        await _wait_until_ready(wire, self.process)
        return self

    def _lengthen_first_journal(self, entries):
        """Repeat its last entry, which is a wound."""
        with closing(sqlite3.connect(self.wire.folder / "respite.db")) as db, db:
            (last,) = db.execute("SELECT revision FROM campaign WHERE id = 1").fetchone()
            db.execute(
                """WITH RECURSIVE n(seq) AS
                (SELECT ?1 + 1 UNION SELECT seq + 1 FROM n WHERE seq < ?2)
                INSERT INTO journal SELECT 1, n.seq, n.seq, NULL, actor, at, clock, rest, n.seq - 1,
                undone, about, events, before, rest_step, by_gm
                FROM n, journal WHERE campaign = 1 AND journal.seq = ?1""",
                (last, entries),
            )
            db.execute("UPDATE campaign SET revision = ?1, undo_to = ?1 WHERE id = 1", (entries,))

    def _each(self, request, n):
        return take([partial(request, party, name) for name in NAMES for party in self.parties], n)

    async def damage(self, n, amount=1):
        def request(party, name):
            return party.do("damage", party.players[name], character=name, amount=amount)

        return self._each(request, n)

    async def heal(self, n):
        """Return magical healing of fresh wounds, the one kind that can go on for ever."""
        for request in await self.damage(n):
            await request()

        def request(party, name):
            return party.do("heal", party.players[name], patient=name, method="magic", amount=1)

        return self._each(request, n)

    async def log(self, n):
        return self._each(lambda party, name: party.do("log", character=name), n)

    async def autocomplete(self, n):
        def request(party, name):
            return self.wire.autocomplete(party.gm, party.channel, "heal", "patient", patient="e")

        return self._each(request, n)


def is_refusal(reply):
    """Return whether the reply is a private card with no title."""
    private_card = reply.messages and reply.message.embeds and reply.message.ephemeral
    return bool(private_card) and not reply.message.embeds[0].get("title")


def check(reply):
    """Return the reply, unless it is a refusal, which is quick and would flatter the figures."""
    assert reply.kind is not None, "no answer"
    assert not is_refusal(reply), reply.text
    return reply


async def wait_until_quiet(wire, seconds=0.2):
    """Wait until the bot has sent what follows its answers, such as pings."""
    sent = None
    while sent != wire.api.requests:
        sent = wire.api.requests
        await asyncio.sleep(seconds)


async def at_once(requests):
    return [check(reply) for reply in await asyncio.gather(*(send() for send in requests))]


async def longest_wait(neighbour, work, *more):
    """Return the work's result, and the slowest answer to another party meanwhile, in ms."""
    wire, waits = neighbour.wire, []
    requests = [
        partial(neighbour.do, "damage", character="Bran", amount=1),
        partial(wire.autocomplete, neighbour.gm, neighbour.channel, "heal", "patient", patient="e"),
        *more,
    ]
    await neighbour.do("adjust", character="Bran", field="hp", value="9999")
    task = asyncio.create_task(work)
    while not (waits and task.done()):
        waits += [check(await send()).latency * 1000 for send in requests]
        await asyncio.wait([task], timeout=0.01)
    return await task, max(waits)


async def showing(party, card, label):
    """Return the message on which the GM finds a button: the rest card, or its More…."""
    if any(control.get("label") == label for control in card.components):
        return card
    return check(await party.wire.click(party.gm, card, "More…")).message
