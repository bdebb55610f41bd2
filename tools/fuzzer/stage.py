"""Playing steps on the real bot in SimCord, timing them, and putting the scene back."""

import sqlite3
import time
from contextlib import closing

from tests.support.seen import Seen, controls_of
from tools.fuzzer import scenes


class Unplayable(Exception):
    """A button or form that a step needs did not appear."""


class Stage:
    def __init__(self, world):
        self.world, self.seconds = world, 0.0

    async def set_scene(self, ruleset, resting, characters):
        self.world.dice.unload()
        self.table = await self.world.server.table(ruleset)
        self._empty = await self.world.server.table()  # an import needs a channel with no campaign
        self.gm = self.table.admin  # so that no command is refused before it reads its text
        await self.table.do(self.gm, "config gm", who=self.gm)
        for step in scenes.steps(ruleset, resting, characters):
            seen = await self.play(step)
            assert step.command == "character use" or not seen.private, seen
        self._scene = self._campaigns()
        self._copy = sqlite3.connect(":memory:")
        with closing(sqlite3.connect(self.world.path)) as db:
            db.backup(self._copy)

    async def _timed(self, interaction):
        began = time.process_time()
        result = await interaction
        self.seconds = time.process_time() - began
        return result

    async def play(self, step):
        """Return what a step's last interaction showed or offered, whose time is in `seconds`."""
        seen = await self._play(step)
        return await self.play(step.then) if step.then else seen

    async def _play(self, step):
        table = self._empty if step.command == "campaign import" else self.table
        gm, options = self.gm, dict(step.options)
        if step.file:
            options["file"] = ("upload", step.file.data())
        if step.typing:
            typed = options.pop(step.typing)
            return await self._timed(
                gm.autocomplete(table.channel, step.command, step.typing, typed, **options)
            )
        # `Table.do` keeps the name `roll` for its own use, and some commands have such an option.
        seen = Seen(await self._timed(gm.slash(table.channel, step.command, **options)))
        for label in step.presses:
            having = [m for m in seen.messages if label in [c.get("label") for c in controls_of(m)]]
            if not having:
                raise Unplayable(label)
            seen = await self._timed(table.press(gm, having[-1], label))
        if step.answers is None:
            return seen
        if not seen.form:
            raise Unplayable("no form")
        return await self._timed(table.submit(gm, seen, *step.answers))

    def _campaigns(self):
        return self.world.sql("SELECT id, ruleset, state FROM campaign")

    async def put_back(self):
        """Undo whatever was played, or restore the database where undo cannot."""
        if self._campaigns() != self._scene:
            await self.table.do(self.gm, "undo")
        if self._campaigns() != self._scene:
            with closing(sqlite3.connect(self.world.path)) as db:
                self._copy.backup(db)
            await self.world.restart()
