"""A game played through the real bot, in SimCord, on a real SQLite file."""

import importlib
import random
import sqlite3
from collections import deque
from contextlib import AsyncExitStack, closing, contextmanager
from itertools import zip_longest

import discord
import msgspec
import pytest
import simcord
from simcord.results import ResponseMessage

from bot.catalogue import RULESETS
from bot.client import Respite
from bot.games.dnd5e.commands.forecast import trying
from bot.store.opening import open_store
from tests.support.seen import Seen, controls_of, labels_of, text_of
from tests.wire.forms import filled

BRAN = ("44", "5d10", "+2", "0", "")
MIRA = ("33", "5d8", "+1", "+5", "10")
PEOPLE = ("admin", "gm", "outsider", "ann", "bob", "cy", "dee")


class LoadedDice:
    """Rolls the faces that a test has queued, and fails on any roll that it did not expect."""

    def __init__(self):
        self.faces, self._chance = deque(), None

    def load(self, *faces):
        assert not self.faces, f"never rolled: {list(self.faces)}"
        self.faces.extend(faces)

    def unload(self, seed=1):
        """From now on, roll by seeded chance when nothing is queued."""
        self._chance = random.Random(seed)

    def roll(self, throw, judge=None):
        if self._chance and not self.faces:
            return tuple(self._chance.randint(1, throw.sides) for _ in range(throw.count))
        assert len(self.faces) >= throw.count, f"unexpected roll: {throw}"
        faces = tuple(self.faces.popleft() for _ in range(throw.count))
        assert max(faces) <= throw.sides, f"{faces} cannot come from {throw}"
        return faces


@contextmanager
def no_forecast():
    """For setting a scene. A change of rule would play a month, for a card that nobody reads."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trying, "forecast_change", lambda before, after: [])
        yield


def _labelled(message, label):
    starts = (f"{label} ", f"{label}…")
    return [text for text in labels_of(message) if text == label or text.startswith(starts)]


class _Respite(Respite):
    async def load_extension(self, name):
        """discord.py runs a cog's module afresh for each bot, which is half the cost of a start."""
        await importlib.import_module(name).setup(self)


class World:
    """One bot and its database, in any number of servers."""

    def __init__(self, path, rulesets=RULESETS):
        self.path, self.rulesets, self.dice = path, rulesets, LoadedDice()
        self._stack, self._storage = AsyncExitStack(), AsyncExitStack()
        self._reader = None

    async def _boot(self):
        self.store = await self._storage.enter_async_context(open_store(self.path, self.rulesets))
        async with self.store.session() as db:
            await db.run("PRAGMA synchronous = OFF")  # no test here cuts the power
        reader = sqlite3.connect(f"file:{self.path}?mode=ro", uri=True)
        self._reader = self._storage.enter_context(closing(reader))
        return _Respite(self.store, self.dice, shard_count=1)

    async def __aenter__(self):
        self._stack.push_async_callback(self._storage.aclose)
        self.env = simcord.Env(await self._boot())
        await self.env.start()
        self._stack.callback(self.env.raise_errors)
        self._stack.push_async_callback(self.env.shutdown)
        self.server = await self.new_server()
        return self

    async def __aexit__(self, *failure):
        await self._stack.__aexit__(*failure)

    async def restart(self):
        await self._storage.aclose()
        await self.env.restart_bot(await self._boot())

    async def new_server(self):
        server = Server(self)
        await self.env.settle()
        return server

    def sql(self, query, *values):
        return self._reader.execute(query, values).fetchall()

    def dump(self):
        return list(self._reader.iterdump())

    @contextmanager
    def forgetting(self, *traces):
        """Each of these names or ids is stored before the block, and none is after it."""

        def stored():
            dump = "\n".join(self.dump())
            return tuple(trace for trace in traces if str(trace) in dump)

        assert stored() == traces
        yield
        assert stored() == ()

    def rows(self):
        """What every table holds. It is much quicker than `dump`, which has it as text."""
        tables = self.sql("SELECT name FROM sqlite_schema WHERE type = 'table'")
        return {name: self.sql(f"SELECT * FROM {name}") for (name,) in tables}


class Server:
    def __init__(self, world):
        self.world, self.guild = world, world.env.create_guild()
        manager = self.guild.create_role(
            "Admin", permissions=discord.Permissions(manage_guild=True)
        )
        self.admin = self.member("admin", manager)
        self.gm, self.outsider = self.member("gm"), self.member("outsider")
        self.ann, self.bob, self.cy, self.dee = map(self.member, ("ann", "bob", "cy", "dee"))

    def member(self, name, *roles):
        return self.guild.add_member(self.world.env.create_user(name), roles=roles)

    async def table(self, ruleset=None):
        table = Table(self, self.guild.create_text_channel(f"table-{len(self.guild.channels)}"))
        await self.world.env.settle()
        if ruleset:
            await table.do(self.admin, "config ruleset", ruleset=ruleset, gm=self.gm)
        return table


class Table:
    """One channel. `roll` queues the faces that a step must use up."""

    def __init__(self, server, channel):
        self.server, self.channel, self.world = server, channel, server.world
        for name in PEOPLE:
            setattr(self, name, getattr(server, name))

    async def _watch(self, act):
        backend = self.world.env.backend
        before = set(backend.messages.get(self.channel.id, ()))
        result = await act
        posted = [
            m for id, m in backend.messages.get(self.channel.id, {}).items() if id not in before
        ]
        return Seen(result, [ResponseMessage(self.world.env, m) for m in posted])

    def _command(self, name):
        return next(c for c in self.world.env.bot.tree.walk_commands() if c.qualified_name == name)

    def _stored(self):
        return self.world.rows()

    def post(self, content, embeds):
        """Have an outsider post a message in the channel."""
        env = self.world.env
        posted = env.backend.create_message(
            self.channel.id, self.outsider.id, content, embeds=embeds or None
        )
        return ResponseMessage(env, posted).message

    async def _step(self, act, roll):
        self.world.dice.load(*roll)
        seen = await self._watch(act)
        assert not self.world.dice.faces, f"never rolled {list(self.world.dice.faces)}: {seen}"
        return seen

    async def do(self, who, command, /, roll=(), **options):
        text = {p.name for p in self._command(command).parameters if p.type.name == "string"}
        options = {k: str(v) if k in text and isinstance(v, int) else v for k, v in options.items()}
        return await self._step(who.slash(self.channel, command, **options), roll)

    async def press(self, who, where, label, roll=(), heed=False):
        """Press the button with this label, which may go on to show its odds or be behind More….

        Finish goes past its warning of what would be wasted, unless they are to `heed` it.
        """
        message = where.message if isinstance(where, Seen) else where
        if not _labelled(message, label) and _labelled(message, "More…"):
            more = await self.press(who, message, "More…")
            if "Details" not in more.buttons:  # it was refused
                return more
            message = more.message
        found = _labelled(message, label)
        assert found, f"no {label!r} among {labels_of(message)} on:\n{text_of(message)}"

        async def click():
            result = await who.click(message, label=label if label in found else found[0])
            if label == "Finish" and not heed and "Finish already?" in (warning := Seen(result)):
                return await who.click(warning.message, label="Go ahead")
            return result

        return await self._step(click(), roll)

    async def choose(self, who, where, prompt, *labels, roll=()):
        message = where.message if isinstance(where, Seen) else where
        if _labelled(message, "More…"):
            message = (await self.press(who, message, "More…")).message
        menu = next(c for c in controls_of(message) if prompt in c.get("placeholder", ""))
        values = [
            next(o["value"] for o in menu["options"] if label in o["label"]) for label in labels
        ]
        return await self._step(who.select(message, values, custom_id=menu["custom_id"]), roll)

    async def submit(self, who, opened, *answers, roll=()):
        """Options are answered with a label or value, or a list of them. None keeps a field."""
        assert opened.form, f"no form: {opened}"
        boxes = [row["component"] for row in opened.form["components"]]
        values = {box["custom_id"]: filled(box, a) for box, a in zip_longest(boxes, answers)}
        return await self._step(who.submit_modal(opened.result, values), roll)

    async def refused(self, step, *words):
        """The step gets a private reply with these words, and changes nothing."""
        before = self._stored()
        seen = await step
        assert seen.private, seen
        assert all(word in seen for word in words), seen
        assert self._stored() == before
        return seen

    # Setting the scene

    async def create(self, who, name, *answers, **options):
        opened = await self.do(who, "character create", name=name, **options)
        seen = await self.submit(who, opened, *answers)
        if "Go ahead" in seen.buttons:
            seen = await self.press(who, seen, "Go ahead")
        assert not seen.private, seen
        return seen

    async def adjust(self, name, /, roll=(), **values):
        for field, value in values.items():
            faces = roll if value == "stable" else ()
            seen = await self.do(
                self.gm, "adjust", faces, character=name, field=field, value=str(value)
            )
            if "Confirm" in seen.buttons:
                seen = await self.press(self.gm, seen, "Confirm")
            assert not seen.private, seen

    async def house(self, **settings):
        for name, value in settings.items():
            with no_forecast():
                seen = await self.do(self.gm, "houserules", name=name, value=str(value))
            assert not seen.private, seen

    async def order(self, who, name, **orders):
        for prompt, label in orders.items():
            panel = await self.do(who, "character orders", character=name)
            await self.choose(who, panel, prompt, label)

    async def rest(self, kind=None, **options):
        """Ask for a rest and approve it."""
        await self.do(self.gm, "rest", **options, **({"kind": kind} if kind else {}))
        return await self.press(self.gm, self.card, "Approve")

    async def insist(self, who, step, roll=()):
        """Take a step that is warned against, and go ahead."""
        return await self.press(who, await self.refused(step), "Go ahead", roll)

    @contextmanager
    def edits_refused(self):
        """Discord refuses to edit any message, except in answer to a press on it."""
        env = self.world.env
        env.inject_error("PATCH", "*/messages/*", status=403, code=50001, times=None)
        yield
        env.backend.faults.pop()

    # Looking

    def _row(self, columns):
        query = f"SELECT {columns} FROM campaign JOIN channel ON campaign = campaign.id"
        return self.world.sql(f"{query} WHERE channel.id = ? AND playing", self.channel.id)[0]

    @property
    def state(self):
        key, state = self._row("campaign.ruleset, state")
        ruleset = next(r for r in self.world.rulesets if r.key == key)
        return msgspec.json.decode(state, type=ruleset.campaign_type)

    @property
    def names(self):
        return [character.name for character in self.state.characters.values()]

    def __getitem__(self, name):
        return next(c.sheet for c in self.state.characters.values() if c.name == name)

    @property
    def card(self):
        """The newest rest card, as it now stands."""
        (id,) = self._row("card_message")
        env = self.world.env
        return ResponseMessage(env, env.backend.get_message(self.channel.id, id)).message

    @property
    def card_text(self):
        return text_of(self.card)

    @property
    def card_lines(self):
        return self.card_text.splitlines()

    @property
    def card_buttons(self):
        return labels_of(self.card)

    async def rest_buttons(self, who):
        """Every button of the rest that they can reach: on its card, or behind More…."""
        return [*self.card_buttons, *(await self.press(who, self.card, "More…")).buttons]
