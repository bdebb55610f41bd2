"""Choosing each step: mostly what a table would do next, and often something stale instead."""

import random
import re
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from itertools import islice
from types import SimpleNamespace
from unittest.mock import patch

from bot.catalogue import RULESETS
from bot.engine import actions, budget
from bot.engine.actions import Undo
from bot.games.dnd5e.commands.forecast import figures
from bot.service.config import SetRuleset
from bot.store.database import connect_directly
from bot.store.opening import open_store
from tests.support.monkey import answers, house_rules
from tests.support.monkey.cast import GM, GM_ONLY, HOME, NAMES, PLAYERS, SHEETS
from tests.support.monkey.commands import Commands, need
from tests.support.monkey.hands import Onlooker
from tests.support.monkey.recorder import Recorder
from tests.support.monkey.steps import controls_on, kind_of

# How readily an action's button is pressed, if not 1. Rests must begin, and then last long enough.
_APPEAL = {
    "Approve": 9,
    "Resume": 9,
    "AllowDo": 4,
    "Accept": 4,
    "PlayPart": 2,
    "TakeHP": 3,
    "FightForLife": 3,
    "Suggest": 3,
    "More": 3,
    "Guide": 2,
    "Treat": 2,
    "Spend": 2,
    "Refill": 2,
    "Finish": 0.8,
    "UpdateHP": 0.5,
    "Cancel": 0.4,
    "SetExtra": 0.4,
    "Withdraw": 0.3,
    "Details": 0.2,
    "Nudge": 0.1,
    "TryRules": 0.1,
}
_ONLY_TO_READ = ("ShowRules", "Help", "ShowLog", "Details", "Odds", "TryRules")
_FOR_THE_GM = (*GM_ONLY, "AcceptFeat", "Redo")
_A_DAY_ON_THE_ROAD = actions.Skip(1, where="wild")


def _leads_on(move):
    return bool(move.confirmed) or kind_of(move.action) == "Approve"


def _button_for(kind, step):
    offers = ((m, control) for m in step.messages for control in controls_on(m.card))
    return next((x for x in offers if kind_of(x[1].move.action) == kind), None)


class Monkey(Recorder):
    """Plays at random. With `undoing` it also uses /undo, Redo and /character move."""

    def __init__(self, store, ruleset, seed, channel=HOME, undoing=False):
        super().__init__(store, ruleset, seed, channel)
        self.pick, self.undoing = random.Random(seed), undoing
        self._elsewhere, self._put_off, self._scene = set(), [], None

    def _chance(self, chance):
        return self.pick.random() < chance

    async def create(self, user, name, sheet):
        step = await self.submit(await self.type(user, actions.Create(name)), list(sheet))
        for message in step.messages:
            for control in controls_on(message.card):
                if control.label == "Go ahead":
                    await self.click(user, message, control)

    async def mix_settings(self, channel=None):
        """Load a random file in fifth edition, and give half of the settings a random value."""
        ruleset = (await self.record(channel)).ruleset
        if ruleset.key != "xceptional":
            file = actions.LoadRules(house_rules.any_file(self.pick))
            loaded = await self.insist(GM, file, channel)
            assert not loaded.card.private, loaded.card
        for setting in ruleset.settings:
            if self._chance(0.5):
                value = self.pick.choice(list(setting.values))
                await self.insist(GM, actions.HouseRule(setting.name, value), channel)

    async def _commands(self):
        return Commands(self.pick, await self.record(), self.channel)

    async def _overtaken_plan(self):
        """Yield the steps of a GM who asks for a plan, and accepts it after someone is hurt."""
        yield (suggested := await self.type(GM, actions.Suggest()))
        for message in suggested.messages:
            for control in controls_on(message.card)[:1]:
                yield await self.type(*(await self._commands()).damage())
                yield await self.click(GM, message, control)

    async def _double_tap(self, user):
        """Yield two taps of Death save on the board. Between them it is redrawn, and others act."""
        first = None
        for _ in range(2):
            yield (drawn := await self.type(GM, actions.ShowParty(live=True)))
            for board in drawn.messages:
                board.id = first.on.id if first else board.id
                for control in controls_on(board.card):
                    if control.label == "Death save":
                        yield (first := await self.click(user, board, control, repeats=first))
            other, action = (await self._commands()).fifth_edition()
            if other != user:
                yield await self.type(other, action)

    async def _go_through_with(self, user, action):
        """Yield the steps of an action, with a GM's Approve, and past any warning."""
        yield (step := await self.type(user, action))
        for _ in range(3):
            offers = ((m, control) for m in step.messages for control in controls_on(m.card))
            onward = next((x for x in offers if _leads_on(x[1].move)), None)
            if not onward:
                return
            yield (step := await self.click(GM, *onward))

    async def hand_to_mouth(self, days):
        """Yield the steps of a party that loses its packs, and then gets one day's food a day."""
        for day in range(days):
            record = await self.record()
            for name in record.ruleset.bind(record.state).house.supplies:
                if not day:
                    everyone = ", ".join(c.name for c in record.state.living)
                    yield await self.type(GM, actions.Supplies(f"-all {name}", everyone))
                for character in record.state.living if day else ():
                    if n := need(character.sheet, name):
                        yield await self.type(GM, actions.Supplies(f"+{n} {name}", character.name))
            night = self.pick.choice(
                [actions.AskRest("long"), actions.Advance("06:00", "wild"), _A_DAY_ON_THE_ROAD]
            )
            async for step in self._go_through_with(GM, night):
                yield step

    async def step(self):
        """Take one step. The steps of a scene come a second apart, and others a minute."""
        if self.followed:
            return self.followed.pop(0)
        if self._scene and (step := await anext(self._scene, None)):
            return step
        self._scene = None
        self.seconds += 60
        if self.last and (step := await self._follow_up(self.last)):
            return step
        if self._put_off and self._chance(0.2):
            return await self._put_off.pop(self.pick.randrange(len(self._put_off)))()
        if self.messages and self._chance(0.08):
            return await self._something_old()
        if self._chance(0.1) and await self._has_the_only_deadline():
            return await self.run_out_of_time()
        return await self._something_new()

    async def _has_the_only_deadline(self):
        timed = [record.id for record in (await self._stored()).values() if record.deadline]
        return timed == [(await self.record()).id]

    async def _follow_up(self, last):
        """Answer a form or a prompt: mostly at once, and otherwise when things have moved on."""
        newest = next((m for m in last.messages if controls_on(m.card)), None)
        if last.reply.ticket:
            answer = partial(self._fill, last)
        elif newest and (newest.kind == "answer" or last.does("Interrupt")):
            answer = partial(self._press, newest)
        elif self._chance(0.3) and (button := _button_for("NextNight", last)):
            return await self.click(self.pick.choice([*[GM] * 9, *PLAYERS]), *button)
        elif last.ends_the_rest and self._chance(0.4) and (button := _button_for("UpdateHP", last)):
            return await self.click(self.pick.choice([GM, GM, *PLAYERS]), *button)
        elif self.undoing and last.counted and not last.by_gm and self._chance(0.1):
            return await self.type(last.user, Undo(), last.channel)
        else:
            return None
        if kind_of(last.action) in _ONLY_TO_READ:
            return await answer() if self._chance(0.3) else None
        if self._chance(0.5 if last.counted or kind_of(last.action) == "Suggest" else 0.8):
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
        if channel == self.channel and (scene := self._any_scene(record)):
            self._scene = scene
            return await anext(scene)
        cards = (
            m for m in reversed(self.messages) if m.kind == "rest" and m.record.id == record.id
        )
        if record.state.rest and self._chance(0.55) and (copies := list(islice(cards, 3))):
            if self._chance(0.35) and (step := await self._do_as_told(copies[0])):
                return step
            return await self._press(copies[0] if self._chance(0.8) else copies[-1])
        step = await self.type(*Commands(self.pick, record, channel).any(self.undoing), channel)
        if step.does("MoveCharacters"):
            self._elsewhere = (self._elsewhere | {step.action.channel}) - {channel, self.channel}
        return step

    def _any_scene(self, record):
        state = record.state
        if state.in_rest and self._chance(0.08):
            return self._overtaken_plan()
        eats = record.ruleset.bind(state).has_supplies()
        if eats and state.living and not state.rest and self._chance(0.04):
            return self.hand_to_mouth(3)
        dying = [c for c in state.living if getattr(c.sheet, "dying", False)]
        if dying and self._chance(0.06):
            return self._double_tap(self.pick.choice(dying).owner or GM)
        return None

    async def _do_as_told(self, message):
        """Have a player press what a rest's card tells them to, if it tells anyone."""
        calls = [
            (character.owner or GM, control)
            for control in controls_on(message.card)
            for character in message.record.state.living
            if re.search(rf"{character.name}[^']*: press {control.label}", repr(message.card))
        ]
        if calls:
            user, control = self.pick.choice(calls)
            return await self.click(user, message, control)
        return None

    async def _fill(self, opener):
        form = opener.reply.form
        return await self.submit(opener, form and answers.filled(self.pick, opener))

    async def _press(self, message):
        controls = controls_on(message.card)
        appeal = [_APPEAL.get(kind_of(c.move.action), 1) for c in controls]
        (control,) = self.pick.choices(controls, appeal)
        kind = kind_of(control.move.action)
        user, menu = self.pick.choice([GM, *PLAYERS]), control.menu
        if message.card.private or (kind == "Redo" and self._chance(0.8)):
            user = message.step.user
        elif kind in _FOR_THE_GM and self._chance(0.9):
            user = GM
        values = menu and answers.picked(self.pick, menu.options, menu.many, not menu.many)
        return await self.click(user, message, control, values)


class _StaysAway(Exception):
    """The step that was chosen is an absent player's."""


class MonkeyByPost(Monkey):
    """In half of its rests, some players do nothing at all, and the rest ends without them."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self._absent_from, self._absent = {}, ()

    async def give_orders(self):
        """Give each of the characters' standing orders a random value, or leave it as it is."""
        record = await self.record()
        for character in record.state.living:
            for order in record.ruleset.orders:
                if self._chance(0.5):
                    menus = await self.type(character.owner, actions.Orders(character.name))
                    (message,) = menus.messages
                    menu = next(c for c in controls_on(message.card) if c.label == order.about)
                    value = self.pick.choice(list(order.values))
                    await self.click(character.owner, message, menu, [value])

    def _who_is_absent(self, state):
        if not state.in_rest:
            return ()
        if state.rest.id not in self._absent_from:
            how_many = self.pick.choice([0, 0, 0, 1, 2, 2])
            self._absent_from[state.rest.id] = self.pick.sample(PLAYERS, how_many)
        return self._absent_from[state.rest.id]

    async def step(self):
        while True:
            self._absent = self._who_is_absent((await self.record()).state)
            try:
                return await super().step()
            except _StaysAway:
                self._scene = None
            finally:
                self._absent = ()

    async def _take(self, step, act):
        if step.user in self._absent:
            raise _StaysAway
        return await super()._take(step, act)

    def _any_scene(self, record):
        if self._absent and self._chance(0.3):
            return self._without_the_absent()
        return super()._any_scene(record)

    async def _without_the_absent(self):
        """Yield a press of the first button by each who is there, called or not. Then it ends."""
        present = [user for user in PLAYERS if user not in self._absent]
        for user in self.pick.sample(present, len(present)):
            yield (shown := await self.type(user, actions.AskRest()))
            for message in shown.messages:
                if message.kind == "rest" and shown.after.in_rest:
                    yield (pressed := await self.click(user, message, controls_on(message.card)[0]))
                    while pressed.reply.form:
                        yield (pressed := await self._fill(pressed))
            if not (await self.record()).state.in_rest:
                return
        if await self._has_the_only_deadline():
            yield await self.run_out_of_time()
            return
        yield (finish := await self.type(GM, actions.Finish()))
        for message in finish.messages:
            for control in controls_on(message.card):
                if control.move.confirmed:
                    yield await self.click(GM, message, control)


def _brief_forecasts():
    """Give each figure of a forecast a twentieth of its allowance, as if the rules were costly.

    Every change of rule is forecast, which stores nothing, and in full takes most of a game's time.
    """
    smaller = SimpleNamespace(spend=budget.spend, allowance=lambda n: budget.allowance(n // 20))
    return patch.object(figures, "budget", smaller)


@asynccontextmanager
async def scratch_store(path):
    """Open a store that does not wait for the disk, since no power cut is in question."""
    async with open_store(path, RULESETS) as store:
        async with store.session() as db:
            await db.run("PRAGMA synchronous = OFF")
        yield store


@asynccontextmanager
async def playing(path, ruleset, seed, undoing=False, by_post=False, full_forecasts=False):
    """Start a campaign of three players, with a character each."""
    async with scratch_store(path) as store:
        forecasts = nullcontext() if full_forecasts else _brief_forecasts()
        with forecasts, connect_directly(path) as connection:
            monkey = (MonkeyByPost if by_post else Monkey)(store, ruleset, seed, undoing=undoing)
            monkey.onlooker = Onlooker(connection, store.rulesets)
            await monkey.do(GM, SetRuleset(ruleset))
            for user, name, sheet in zip(PLAYERS, NAMES, SHEETS[ruleset], strict=False):
                await monkey.create(user, name, sheet)
            yield monkey
