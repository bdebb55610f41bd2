"""Threads for a split party, and real time going by."""

import time

import discord

from bot.store.database import StoreError
from tests.support.table import Table


async def thread_of(t, name="crypt"):
    parent = t.world.env.bot.get_channel(t.channel.id)
    await parent.create_thread(name=name, type=discord.ChannelType.public_thread)
    await t.world.env.settle()
    return Table(t.server, t.channel.threads[-1])


def move(t, who, to, by=None):
    return t.do(by or t.gm, "character move", character=who, to=to.channel)


async def time_passes(world, minutes):
    """Run the bot's check of deadlines as it will be run that many minutes from now."""
    bot, failures = world.env.bot, []

    # It is set off by an event, since only the bot's own tasks are on SimCord's clock.
    async def on_guild_role_create(role):
        try:
            await bot.service.timers.finish_overdue(
                bot.presenter.post, int(time.time() + 60 * minutes)
            )
        except StoreError as error:
            failures.append(error)

    bot.add_listener(on_guild_role_create)
    world.server.guild.create_role("Tick")
    await world.env.settle()
    bot.remove_listener(on_guild_role_create)
    if failures:
        raise failures[0]
