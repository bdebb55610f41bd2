"""Using the service as Discord would."""

import itertools
import random

from bot.engine.dice.rolls import FairDice
from bot.engine.text.cards import Mention
from bot.service.buttons.tickets import Ticket
from bot.service.caller import Caller
from bot.service.config.admin import SetGM
from bot.service.erasing.privacy import Erase
from bot.service.service import Service
from bot.service.uploads import Upload
from bot.store import campaigns
from tests.support.monkey.cast import GM, GUILD, HOME, PARENTS
from tests.support.monkey.steps import controls_on


class Hands:
    def __init__(self, store, ruleset, seed, channel=HOME):
        self.store, self.ruleset, self.channel = store, store.rulesets[ruleset], channel
        self.service = Service(store, FairDice(random.Random(seed).randint))
        self.ids = itertools.count(1)

    def caller(self, user, channel=None):
        channel = channel or self.channel
        return Caller(next(self.ids), user, GUILD, channel, PARENTS.get(channel), admin=user == GM)

    async def record(self, channel=None):
        channel = channel or self.channel
        async with self.store.session() as db:
            return (await campaigns.in_channel(db, GUILD, channel, PARENTS.get(channel))).record

    async def do(self, user, action, channel=None):
        return await self.service.perform(self.caller(user, channel), action)

    async def press(self, user, reply, label):
        """A button on that reply's card, or None if it has no such button."""
        for control in controls_on(reply.card):
            if control.label == label:
                text = self.service.tickets.pack(Ticket(control.move, reply.stamp))
                return await self.service.press(self.caller(user), text, next(self.ids), None)
        return None

    async def insist(self, user, action):
        reply = await self.do(user, action)
        while reply.card and (confirmed := await self.press(user, reply, "Confirm")):
            reply = confirmed
        return reply

    async def erase(self, user):
        assert "is erased" in (await self.insist(user, Erase())).card.title

    async def export(self):
        return (await self.service.export(self.caller(GM))).file[1]

    async def adopt(self, data, channel):
        """If it is accepted, the GM is named there too."""

        async def download():
            return data

        reply = await self.service.adopt(self.caller(GM, channel), Upload(len(data), download))
        if not reply.refused:
            await self.do(GM, SetGM(Mention("user", GM)), channel)
        return reply

    def traces_of(self, user, names=()):
        """Whichever of them are among the bytes of the database's files."""
        paths = self.store.path.parent.glob(f"{self.store.path.name}*")
        stored = b"".join(path.read_bytes() for path in paths if path.is_file())
        traces = (str(user).encode(), user.to_bytes(6), *(name.encode() for name in names))
        return [trace for trace in traces if trace in stored]
