"""The Discord client: the cogs, the service and the rulesets wired together."""

import asyncio
import logging
import random
import time
from collections.abc import Mapping
from typing import Any

import aiohttp
import discord
from discord import app_commands
from discord.ext import commands

from bot.engine.dice.rolls import Dice, FairDice
from bot.service.service import Service
from bot.store import removal
from bot.store.database import Store
from bot.ui import incoming
from bot.ui.builder import MessageBuilder
from bot.ui.channels import Channels, DiscordClock, invite_url
from bot.ui.handler import APOLOGY, InteractionHandler
from bot.ui.live import Delivery
from bot.ui.markup import Links
from bot.ui.presenter import Presenter

logger = logging.getLogger("respite")

_FIELDS = ("name", "type", "description", "required", "autocomplete", "choices")
_LIMITS = ("min_value", "max_value", "min_length", "max_length", "default_member_permissions")
_PRESSES = (discord.InteractionType.component, discord.InteractionType.modal_submit)


def _comparable_fields(command: Mapping[str, Any]) -> list[object]:
    """Return the fields of a command that the bot sets. Discord omits defaults, and adds more."""
    return [
        *(str(command.get(key) or "") for key in _FIELDS),
        *(str(command.get(key)) for key in _LIMITS),
        sorted(command.get("channel_types") or ()),
        [_comparable_fields(option) for option in command.get("options") or ()],
    ]


async def _sync_if_changed(
    tree: app_commands.CommandTree[Any], home: int | None
) -> list[app_commands.AppCommand]:
    """Sync the commands if Discord's differ, and return them. With `home`, to that server only."""
    guild = discord.Object(home) if home else None
    registered = await tree.fetch_commands(guild=guild)
    if guild:
        tree.copy_global_to(guild=guild)
        tree.clear_commands(guild=None)
        if await tree.fetch_commands():  # which that server would show as well
            await tree.sync()
            logger.info("Removed the commands from every server but RESPITE_GUILD")
    ours = [_comparable_fields(command.to_dict(tree)) for command in tree.get_commands(guild=guild)]
    theirs = []
    for command in registered:
        needs = command.default_member_permissions
        fields = {**command.to_dict(), "default_member_permissions": needs and needs.value}
        theirs.append(_comparable_fields(fields))
    if sorted(ours, key=str) == sorted(theirs, key=str):
        return registered
    synced = await tree.sync(guild=guild)
    logger.info("Synced %d commands", len(synced))
    return synced


class _CommandTree(app_commands.CommandTree["Respite"]):
    async def interaction_check(self, interaction: discord.Interaction["Respite"]) -> bool:
        """Clean the interaction's text before any command reads it. Every one is allowed."""
        incoming.drop_lone_surrogates(interaction)
        return True

    async def on_error(
        self, interaction: discord.Interaction["Respite"], error: app_commands.AppCommandError
    ) -> None:
        """Apologise for what fails before a cog is reached, such as a command that has changed."""
        logger.error("A command failed", exc_info=error)
        if interaction.type is discord.InteractionType.application_command:
            await self.client.handler.refuse(interaction, APOLOGY)


class Respite(commands.AutoShardedBot):
    def __init__(
        self,
        store: Store,
        dice: Dice | None = None,
        home: int | None = None,
        shard_count: int | None = None,
        names: Mapping[int, str] | None = None,
        connector: aiohttp.BaseConnector | None = None,
    ) -> None:
        """Wire the bot together. With `home`, commands are synced to that one server.

        With `names` (by id, for the demo), cards show those for mentions, and link no commands.
        """
        clock, self._links = DiscordClock(), Links(names=names)
        super().__init__(
            commands.when_mentioned,  # required, though there are no text commands
            help_command=None,
            tree_cls=_CommandTree,
            intents=discord.Intents(guilds=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            max_ratelimit_timeout=30,  # a card that must wait longer is tried again later
            http_trace=clock.trace,
            enable_debug_events=True,  # for `on_socket_raw_receive`
            connector=connector,
            shard_count=shard_count,
            allowed_contexts=app_commands.AppCommandContext(guild=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
        )
        self.store, self._home = store, home
        self._has_been_ready = asyncio.Event()
        self.service = Service(store, dice or FairDice(random.SystemRandom().randint))
        builder = MessageBuilder(self.service.tickets, self._links)
        self.presenter = Presenter(Delivery(store, Channels(self, clock), builder))
        self.handler = InteractionHandler(self.service, self.presenter, clock)

    async def setup_hook(self) -> None:
        """Load the cogs, sync the commands with Discord, and load what the last run left undone."""
        await self.load_extension("cogs")
        logger.info("Invite the bot to a server with %s", invite_url(self))
        ours = [c for c in self.tree.walk_commands() if isinstance(c, app_commands.Command)]
        ids = {c.name: c.id for c in await _sync_if_changed(self.tree, self._home)}
        if self._links.names is None:
            self._links.commands = {c.qualified_name: ids[(c.root_parent or c).name] for c in ours}
        await self.presenter.upkeep.load()

    async def wait_until_ready(self) -> None:
        """Wait for the first connection. discord.py's own wait is lost on connecting afresh."""
        await self._has_been_ready.wait()

    async def on_ready(self) -> None:
        """Release `wait_until_ready`, finish the last run's work, and redraw live messages."""
        self._has_been_ready.set()
        await self.presenter.upkeep.refresh_all()

    async def on_socket_raw_receive(self, event: str) -> None:
        """Record the roles of an interaction's sender, from the raw gateway event."""
        # discord.py schedules this before it parses the event, so it runs before any command does.
        self.handler.callers.record_roles(event)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        """Route a press to the handler, or clear a server's leftover copy of the commands."""
        # Presses are routed here, and not by `DynamicItem`, whose errors reach no handler.
        if interaction.type in _PRESSES:
            incoming.drop_lone_surrogates(interaction)
            await self.handler.press(interaction)
        elif self._home is None and dict(interaction.data or {}).get("guild_id"):
            # A copy synced while RESPITE_GUILD named this server, which would show twice for ever.
            await self.tree.sync(guild=discord.Object(interaction.guild_id or 0))

    async def on_guild_join(self, guild: discord.Guild) -> None:
        """Forget any earlier departure from this server, so that its campaigns are kept."""
        async with self.store.session() as db:
            await removal.remove_departure(db, guild.id)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        """Record when the bot left this server, so that its campaigns can be deleted later."""
        async with self.store.session() as db:
            await removal.add_departure(db, guild.id, int(time.time()))
