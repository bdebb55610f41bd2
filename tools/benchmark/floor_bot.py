"""The least a discord.py + aiosqlite bot can do: the floor the product is compared with."""

from __future__ import annotations

import asyncio
import os
import re
import signal
from typing import Any

import aiosqlite
import discord
from discord import app_commands
from discord.ext import commands

SETUP = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
CREATE TABLE IF NOT EXISTS counter (guild INTEGER PRIMARY KEY, value INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS journal (interaction INTEGER, guild INTEGER, value INTEGER);
"""


class Floor(commands.AutoShardedBot):
    db: aiosqlite.Connection

    def __init__(self, max_messages: int | None = None) -> None:
        intents = discord.Intents(guilds=True)
        super().__init__(commands.when_mentioned, intents=intents, max_messages=max_messages)
        self.lock = asyncio.Lock()

    async def setup_hook(self) -> None:
        self.add_dynamic_items(WriteButton)
        for command in (write, button):
            self.tree.add_command(command)
        await self.tree.sync()

    async def bump(self, interaction: discord.Interaction) -> discord.Embed:
        """One durable transaction: read a row, update it, append to the journal."""
        async with self.lock:
            try:
                await self.db.execute("BEGIN IMMEDIATE")
                value = await increment(self.db, interaction.id, interaction.guild_id)
                await self.db.commit()
            except BaseException:
                await self.db.rollback()
                raise
        return discord.Embed(title="Written", description=str(value))


async def increment(db: aiosqlite.Connection, interaction: int, guild: int | None) -> int:
    rows = await db.execute_fetchall("SELECT value FROM counter WHERE guild = ?", (guild,))
    value = next((row[0] for row in rows), 0) + 1
    await db.execute("INSERT OR REPLACE INTO counter VALUES (?, ?)", (guild, value))
    await db.execute("INSERT INTO journal VALUES (?, ?, ?)", (interaction, guild, value))
    return value


class WriteButton(discord.ui.DynamicItem[discord.ui.Button], template=r"write:(?P<n>\d+)"):
    """Survives restarts: everything it needs is in its custom id."""

    def __init__(self, number: int) -> None:
        super().__init__(discord.ui.Button(label="Write", custom_id=f"write:{number}"))

    @classmethod
    async def from_custom_id(cls, interaction: Any, item: Any, match: re.Match[str]) -> WriteButton:
        return cls(int(match["n"]))

    async def callback(self, interaction: discord.Interaction[Floor]) -> None:
        await interaction.response.edit_message(embed=await interaction.client.bump(interaction))


@app_commands.command(description="One durable transaction, then an embed")
async def write(interaction: discord.Interaction[Floor]) -> None:
    await interaction.response.send_message(embed=await interaction.client.bump(interaction))


@app_commands.command(description="Post a persistent button")
async def button(interaction: discord.Interaction) -> None:
    view = discord.ui.View(timeout=None).add_item(WriteButton(interaction.id))
    view.stop()  # a stopped view is rendered but never stored
    await interaction.response.send_message("Press it", view=view)


async def serve(bot: Floor) -> None:
    discord.utils.setup_logging()
    async with aiosqlite.connect(os.environ.get("FLOOR_DB", "floor.db")) as bot.db, bot:
        await bot.db.executescript(SETUP)
        running = asyncio.create_task(bot.start(os.environ["DISCORD_TOKEN"]))
        for sig in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(sig, running.cancel)
        await asyncio.wait([running])
        if not running.cancelled():
            running.result()


if __name__ == "__main__":
    asyncio.run(serve(Floor()))
