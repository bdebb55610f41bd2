"""The real `respite run` process, on the loopback Discord."""

import asyncio
import json
import os
import resource
import sqlite3
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

from tests.wire.model import MANAGE_GUILD

RESPITE = str(Path(sys.executable).parent / "respite")
RUN = [RESPITE, "run"]
FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "database-1.db"
DAY = 86_400
# Not a fork, so that whatever outlives a restart is seen to depend on nothing in the interpreter.
_NEW_INTERPRETER = {"PYTHONHASHSEED": "random"}
LABELS = {
    "revisited": ("Max HP", "Hit Dice", "Con modifier", "Medicine bonus", "Kit uses"),
    "5e": ("Max HP", "Hit Dice", "Con modifier", "Medicine bonus", "Kit uses"),
    "xceptional": ("Rage", "Precognition", "Grace", "Healing", "Survival"),
}


class Party:
    """One channel's campaign. The GM is an admin too."""

    def __init__(self, wire, channel, ruleset):
        self.wire, self.channel, self.ruleset = wire, channel, ruleset
        self.gm, self.players = wire.user(permissions=MANAGE_GUILD), {}

    @classmethod
    async def gather(cls, wire, channel, ruleset="revisited", **forms):
        party = cls(wire, channel, ruleset)
        await party.do("config ruleset", ruleset=ruleset)
        for name, form in forms.items():
            player = party.players[name] = wire.user()
            opened = await party.do("character create", player, name=name)
            made = await party.fill_in(player, opened, form)
            assert "joins" in made.text, made.text
        return party

    async def fill_in(self, player, opened, form):
        """Submit a character's form, and go ahead if its numbers are asked about."""
        answers = dict(zip(LABELS[self.ruleset], form, strict=True))
        made = await self.wire.submit(player, opened, answers)
        if "Is that right" in made.text:
            made = await self.wire.click(player, made.message, "Go ahead")
        return made

    async def do(self, command, who=None, /, **options):
        return await self.wire.slash(who or self.gm, self.channel, command, **options)

    async def rest(self, **options):
        """The approved card."""
        card = (await self.do("rest", **options)).message
        await self.wire.click(self.gm, card, "Approve")
        return card

    async def press(self, who, card, label):
        """Press a button of a rest, on its card or behind More…, and go past any warning."""
        if not any(button.get("label") == label for button in card.components):
            card = (await self.wire.click(who, card, "More…")).message
        reply = await self.wire.click(who, card, label)
        if "Finish already?" in reply.text or "a better healer" in reply.text:
            reply = await self.wire.click(who, reply.message, "Go ahead")
            await until(lambda: label != "Finish" or "finished" in card.text)
        return reply

    def sheet(self, name):
        query = (
            "SELECT state FROM campaign JOIN channel ON campaign = campaign.id WHERE channel.id = ?"
        )
        ((state,),) = sql(self.wire, query, self.channel.id)
        return next(
            c["sheet"] for c in json.loads(state)["characters"].values() if c["name"] == name
        )


async def first_rest(wire):
    """Play a new host's first minute: a character, a wound and a long rest. Return the party."""
    party = await Party.gather(wire, wire.guilds[0].channels[0], Bran=("44", "5d10", "2", "0", ""))
    assert "44 → 14/44" in (await party.do("damage", character="Bran", amount=30)).text
    card = await party.rest(kind="long")
    await party.press(party.gm, card, "Finish")
    assert "finished" in card.text
    return party


def sql(wire, query, *values, file="respite.db"):
    with closing(sqlite3.connect(f"file:{wire.folder / file}?mode=ro", uri=True)) as db:
        return db.execute(query, values).fetchall()


def execute(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


@contextmanager
def full_disk(bot):
    """Every write that the process makes past the first kilobyte of a file fails."""
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE, (1000, unlimited))
    yield
    resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))


def make_old(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


async def respite(wire, *arguments, **env):
    """Run a command to its end: (exit status, output)."""
    process = await wire.launch([RESPITE, *arguments], **env)
    return await process.wait(), process.log


async def until(condition, timeout=20):
    async with asyncio.timeout(timeout):
        while not condition():
            await asyncio.sleep(0.02)


async def restart(wire, bot):
    """Return the new process once it is ready, and has forgotten every interaction's token."""
    await bot.stop()
    bot = await wire.start_bot(RUN, **_NEW_INTERPRETER)
    await until(lambda: "Ready" in bot.log)
    return bot


async def restore(wire, bot, file="copy.db"):
    await bot.stop()
    status, output = await respite(wire, "restore", file)
    assert status == 0, output
    return await wire.start_bot(RUN, **_NEW_INTERPRETER)
