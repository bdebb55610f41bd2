"""Using the service as Discord would."""

import itertools
import random
from contextlib import nullcontext

from bot.engine.cards import Mention
from bot.engine.dice.rolls import FairDice
from bot.service.caller import Caller
from bot.service.config import SetGM
from bot.service.privacy import Erase
from bot.service.service import Service
from bot.service.tickets import Ticket
from bot.service.uploads import Upload
from bot.store import campaigns
from tests.support.monkey.cast import GM, GUILD, HOME, PARENTS
from tests.support.monkey.steps import controls_on, kind_of


class WatchedDice(FairDice):
    """Seeded dice that keep each throw asked of them, with its faces."""

    def __init__(self, seed):
        super().__init__(random.Random(seed).randint)
        self.thrown = []

    def roll(self, throw, judge=tuple):
        faces = super().roll(throw, judge)
        self.thrown.append((throw, faces))
        return faces


class Onlooker:
    """A read-only session on a connection of its own, which needs no trip to another thread."""

    def __init__(self, connection, rulesets):
        self._connection, self.rulesets = connection, rulesets

    async def run(self, sql, *values):
        return self._connection.execute(sql, values).fetchall()


class Hands:
    def __init__(self, store, ruleset, seed, channel=HOME):
        self.store, self.ruleset, self.channel = store, store.rulesets[ruleset], channel
        self.dice = WatchedDice(seed)
        self.service = Service(store, self.dice)
        self.ids, self.seconds = itertools.count(1), 0
        self.onlooker = None

    def reading(self):
        """Return a session in which to look at what is stored."""
        return nullcontext(self.onlooker) if self.onlooker else self.store.session()

    def caller(self, user, channel=None):
        channel = channel or self.channel
        interaction = (self.seconds * 1000 << 22) + next(self.ids)  # Discord's ids hold the time
        return Caller(interaction, user, GUILD, channel, PARENTS.get(channel), admin=user == GM)

    async def record(self, channel=None):
        channel = channel or self.channel
        async with self.reading() as db:
            return (await campaigns.in_channel(db, GUILD, channel, PARENTS.get(channel))).record

    async def do(self, user, action, channel=None):
        return await self.service.perform(self.caller(user, channel), action)

    async def _press_first(self, user, reply, fits, channel=None):
        """Press the first button on the reply's card whose move fits. Return None if none does."""
        for control in controls_on(reply.card) if reply.card else ():
            if fits(control.move):
                text = self.service.tickets.pack(Ticket(control.move, reply.stamp))
                caller = self.caller(user, channel)
                return await self.service.press(caller, text, next(self.ids), None)
        return None

    async def redo(self, user, undone):
        return await self._press_first(user, undone, lambda move: kind_of(move.action) == "Redo")

    async def insist(self, user, action, channel=None):
        """Take an action, and go ahead at every warning."""
        reply = await self.do(user, action, channel)
        while confirmed := await self._press_first(user, reply, lambda m: m.confirmed, channel):
            reply = confirmed
        return reply

    async def erase(self, user):
        assert not (await self.insist(user, Erase())).refused

    async def export(self):
        return (await self.service.export(self.caller(GM))).card.file.data

    async def adopt(self, data, channel):
        """Import an export, and name the GM there if it is accepted."""

        async def download():
            return data

        reply = await self.service.import_campaign(
            self.caller(GM, channel), Upload(len(data), download)
        )
        if not reply.refused:
            await self.do(GM, SetGM(Mention("user", GM)), channel)
        return reply

    def traces_of(self, user, names=()):
        """Return whichever of the id and names are among the bytes of the database's files."""
        paths = self.store.path.parent.glob(f"{self.store.path.name}*")
        stored = b"".join(path.read_bytes() for path in paths if path.is_file())
        traces = (str(user).encode(), user.to_bytes(6), *(name.encode() for name in names))
        return [trace for trace in traces if trace in stored]
