"""Choosing each step: mostly what a table would do next, and often something stale instead."""

import random
from contextlib import asynccontextmanager
from functools import partial
from itertools import islice

from bot.catalogue import RULESETS
from bot.engine import actions
from bot.service.config.admin import SetRuleset
from bot.service.history.undo import Undo
from bot.store.upkeep.opening import open_store
from tests.support.monkey import answers
from tests.support.monkey.cast import GM, HOME, NAMES, PLAYERS, SHEETS
from tests.support.monkey.commands import Commands
from tests.support.monkey.recorder import Recorder
from tests.support.monkey.steps import controls_on

# How readily a button is pressed, if not 1. Rests must begin, and then last long enough.
_APPEAL = {
    "Approve": 9,
    "Roll until full": 2,
    "Hit Dice…": 2,
    "Use kits…": 3,
    "Treat one…": 2,
    "Fight for Life": 3,
    "Accept": 4,
    "Suggest": 2,
    "Resume": 9,
    "Confirm": 2,
    "Go ahead": 2,
    "Finish": 0.6,
    "Deny": 1.5,
    "Interrupt": 1.5,
    "Withdraw": 0.3,
    "Details": 0.2,
    "Nudge": 0.1,
    "Update HP": 0.5,
    "Extra healing…": 0.4,
}
_ONLY_TO_READ = ("ShowRules", "Help", "ShowLog", "Details", "Odds")
_FOR_THE_GM = (
    "Approve",
    "Allow",
    "Accept",
    "Deny",
    "Interrupt",
    "Resume",
    "Finish",
    "Extra",
    "GM:",
    "Redo",
)


class Monkey(Recorder):
    """With `undoing` it also uses /undo, Redo and /character move, at which undo stops."""

    def __init__(self, store, ruleset, seed, channel=HOME, undoing=False):
        super().__init__(store, ruleset, seed, channel)
        self.pick, self.undoing = random.Random(seed), undoing
        self._elsewhere, self._put_off = set(), []

    def _chance(self, chance):
        return self.pick.random() < chance

    async def create(self, user, name, sheet):
        await self.submit(await self.type(user, actions.Create(name)), list(sheet))

    async def step(self):
        if self.last and (step := await self._follow_up(self.last)):
            return step
        if self._put_off and self._chance(0.2):
            return await self._put_off.pop(self.pick.randrange(len(self._put_off)))()
        if self.messages and self._chance(0.08):
            return await self._something_old()
        return await self._something_new()

    async def _follow_up(self, last):
        """A form or a prompt is mostly answered at once, and else when things have moved on."""
        newest = next((m for m in last.messages if controls_on(m.card)), None)
        if last.reply.ticket:
            answer = partial(self._fill, last)
        elif newest and (newest.kind == "answer" or last.does("Interrupt")):
            answer = partial(self._press, newest)
        elif self.undoing and last.counted and not last.by_gm and self._chance(0.1):
            return await self.type(last.user, Undo(), last.channel)
        else:
            return None
        if type(last.action).__name__ in _ONLY_TO_READ:
            return await answer() if self._chance(0.3) else None
        if self._chance(0.5 if last.counted or last.label == "Suggest" else 0.8):
            return await answer()
        self._put_off = [*self._put_off[-2:], answer]
        return None

    async def _something_old(self):
        if self.forms and self._chance(0.1):
            return await self._fill(self.pick.choice(self.forms[-5:]))
        return await self._press(self.pick.choice(self.messages[-50:]))

    async def _something_new(self):
        channel = self.channel
        if self._elsewhere and self._chance(0.25):
            channel = self.pick.choice(sorted(self._elsewhere))
        record = await self.record(channel)
        kind, chance = ("rest", 0.55) if record.state.rest else ("board", 0.15)
        cards = (m for m in reversed(self.messages) if m.kind == kind and m.record.id == record.id)
        if self._chance(chance) and (copies := list(islice(cards, 3))):
            return await self._press(copies[0] if self._chance(0.8) else copies[-1])
        step = await self.type(*Commands(self.pick, record, channel).any(self.undoing), channel)
        if step.does("MoveCharacters"):
            self._elsewhere = (self._elsewhere | {step.action.channel}) - {channel, self.channel}
        return step

    async def _fill(self, opener):
        form = opener.reply.form
        return await self.submit(opener, form and answers.filled(self.pick, opener.ruleset, form))

    async def _press(self, message):
        controls = controls_on(message.card)
        (control,) = self.pick.choices(controls, [_APPEAL.get(c.label, 1) for c in controls])
        user, menu = self.pick.choice([GM, *PLAYERS]), control.menu
        if message.card.private or (control.label == "Redo" and self._chance(0.8)):
            user = message.step.user
        elif control.label.startswith(_FOR_THE_GM) and self._chance(0.9):
            user = GM
        values = menu and answers.picked(self.pick, menu.options, menu.many, not menu.many)
        return await self.click(user, message, control, values)


@asynccontextmanager
async def playing(path, ruleset, seed, undoing=False):
    """Three players, with a character each."""
    async with open_store(path, RULESETS) as store:
        monkey = Monkey(store, ruleset, seed, undoing=undoing)
        await monkey.do(GM, SetRuleset(ruleset))
        for user, name, sheet in zip(PLAYERS, NAMES, SHEETS[ruleset], strict=False):
            await monkey.create(user, name, sheet)
        yield monkey
