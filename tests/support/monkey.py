"""Seeded random play through the real service, on a real SQLite file."""

import itertools
import random
import re
from contextlib import asynccontextmanager
from itertools import zip_longest

from bot.catalogue import RULESETS
from bot.engine import actions
from bot.engine.dice.rolls import FairDice
from bot.engine.text.cards import Mention, Menu
from bot.service.admin import SetGM, SetRuleset
from bot.service.caller import Caller
from bot.service.privacy import Erase
from bot.service.service import Service
from bot.service.tickets import Ticket
from bot.service.uploads import Upload
from bot.store import campaigns
from bot.store.opening import open_store

GM, *PLAYERS = (7_000_000_001, 7_000_000_002, 7_000_000_003, 7_000_000_004)
NAMES = ("Quill", "Zephyr", "Xanthe", "Yorick", "Vesper")
FORMS = {
    "xceptional": [("3", "2", "3", "", "2"), ("1", "4", "2", "3", "0"), ("4", "1", "1", "1", "4")],
    "revisited": [
        ("44", "5d10", "2", "0", ""),
        ("9", "d6 + 2d8", "-2", "7", "3"),
        ("20", "d12", "0", "3", "9"),
    ],
}
FORMS["5e"] = FORMS["revisited"]


class Monkey:
    """Types commands, and presses whatever it has been shown, old buttons included."""

    def __init__(self, store, ruleset, seed, channel=10):
        self.store, self.ruleset, self.pick = store, store.rulesets[ruleset], random.Random(seed)
        self.service = Service(store, FairDice(random.Random(seed).randint))
        self._ids, self._buttons, self._form = itertools.count(1), [], None
        self.channel = channel

    def caller(self, user, channel=None):
        return Caller(next(self._ids), user, 1, channel or self.channel, admin=user == GM)

    async def record(self, channel=None):
        async with self.store.session() as db:
            return (await campaigns.in_channel(db, 1, channel or self.channel, None)).record

    async def do(self, user, action, channel=None):
        return await self.service.perform(self.caller(user, channel), action)

    async def press(self, user, reply, label):
        """A button on that reply's card, or None if it has no such button."""
        buttons = [b for row in reply.card.controls if not isinstance(row, Menu) for b in row]
        for move in (button.move for button in buttons if button.label == label):
            move = move if isinstance(move, actions.Move) else actions.Move(move)
            text = self.service.tickets.pack(Ticket(move, reply.stamp))
            return await self.service.press(self.caller(user), text, next(self._ids), None)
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

    def _command(self):
        one, ruleset = self.pick.choice, self.ruleset
        who, setting = one(NAMES), one(ruleset.settings)
        many = one([who, who, who, f"{who}, {one(NAMES)}", "party"])
        amount = one(["1", "2", "5", "9", "20", "1d4", "2d6+1 fire"])

        def option(name):
            return one([None, *ruleset.choices.get(name, ())])

        value = one(["0", "2", "+1", "-1", "4", "alive", "stable", "3d8", "yes"])
        weighted = [
            (5, actions.Damage(many, amount, option("damage"))),
            (4, actions.Heal(who, option("method"), one([None, *NAMES]))),
            (4, actions.AskRest(one([None, *ruleset.rests.kinds]))),
            (2, actions.FightForLife(one([None, who]))),
            (2, actions.Create(who)),
            (1, actions.Heal(many, option("method"), amount=one([amount, "potion"]))),
            (1, actions.Kits(one([-1, 2]), who, one([None, *NAMES]))),
            (1, actions.Advance(one(["30m", "5h", "30h"]))),
            (1, actions.Skip(one([1, 3]))),
            (1, actions.Adjust(who, one(list(ruleset.sheets.adjustable)), value)),
            (1, actions.HouseRule(setting.name, one(list(setting.values)))),
            (1, one([actions.SetHP(value, who), actions.Exhaust(one([1, -1]), many)])),
            (1, actions.Traits(who, option("trait"), one([None, "off", "d6", "2"]))),
            (
                1,
                one([actions.Away, actions.Use, actions.Edit, actions.Delete, actions.Orders])(who),
            ),
            (1, one([actions.Orders, actions.Use, actions.Odds, actions.ShowSheet])(who)),
        ]
        weights, commands = zip(*weighted, strict=True)
        return self.pick.choices(commands, weights)[0]

    def _answer(self, field, filled):
        if field.options:
            return self.pick.choice(field.options).value
        if dice := re.match(r"(\d+)d(\d+):", field.label):
            count, sides = map(int, dice.groups())
            return " ".join(str(self.pick.randint(1, sides)) for _ in range(count))
        if field.paragraph:
            return re.sub(r"\d+", self.pick.choice(["1", "2", "7"]), filled, count=1)
        return self.pick.choice(["", "3", "12"])

    def _answers(self, form):
        if list(form.fields) == list(self.ruleset.sheets.form):
            return self.pick.choice(FORMS[self.ruleset.key])
        return [self._answer(*pair) for pair in zip_longest(form.fields, form.values, fillvalue="")]

    def _remember(self, user, reply):
        self._form = (user, reply) if reply.ticket else None
        shown = [(reply.card, False), (reply.rest and reply.rest.card, True)]
        for card, shared in shown:
            buttons, message = [], next(self._ids)
            for row in card.controls if card else ():
                for control in [row] if isinstance(row, Menu) else row:
                    move = control.move
                    move = move if isinstance(move, actions.Move) else actions.Move(move)
                    text = self.service.tickets.pack(Ticket(move, reply.stamp, shared))
                    values = [o.value for o in getattr(control, "options", ())]
                    buttons.append((text, message, values))
            self._buttons += [buttons] if buttons else []

    async def step(self):
        pick, service = self.pick, self.service
        user = pick.choice([GM, GM, *PLAYERS])
        if self._form and pick.random() < 0.95:
            user, shown = self._form
            answers = self._answers(shown.form) if shown.form else None
            reply = await service.press(self.caller(user), shown.ticket, None, answers)
        elif self._buttons and pick.random() < 0.55:
            text, message, values = pick.choice(pick.choice(self._buttons[-2:]))
            answers = [pick.choice(values)] if values else None
            reply = await service.press(self.caller(user), text, message, answers)
        else:
            reply = await service.perform(self.caller(user), self._command())
        self._remember(user, reply)
        return reply


@asynccontextmanager
async def playing(path, ruleset, seed):
    async with open_store(path, RULESETS) as store:
        monkey = Monkey(store, ruleset, seed)
        service = monkey.service
        await service.perform(monkey.caller(GM), SetRuleset(ruleset))
        for user, name, form in zip(PLAYERS, NAMES, FORMS[ruleset], strict=False):
            opened = await service.perform(monkey.caller(user), actions.Create(name))
            await service.press(monkey.caller(user), opened.ticket, None, form)
        yield monkey
