"""The Discord client, with the cogs, the service and the rulesets wired together."""

import logging
import random
from collections.abc import Mapping
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands

from bot.engine.dice.rolls import Dice, FairDice
from bot.service.erasing import servers
from bot.service.service import Service
from bot.store.database import Store
from bot.ui.delivery import shortcuts
from bot.ui.delivery.channels import PERMISSIONS
from bot.ui.delivery.clock import DiscordClock
from bot.ui.handler import APOLOGY, InteractionHandler
from bot.ui.markup import Links

logger = logging.getLogger("respite")

EXTENSIONS = (
    "cogs.play",
    "cogs.characters",
    "cogs.look_up",
    "cogs.game_master",
    "cogs.campaign",
    "cogs.config",
)
_COMPARED = (
    "name",
    "type",
    "description",
    "required",
    "autocomplete",
    "choices",
    "min_value",
    "max_value",
    "default_member_permissions",
)
_PRESSES = (discord.InteractionType.component, discord.InteractionType.modal_submit)


def _outline(command: Any) -> list[object]:
    """Discord leaves out defaults and adds fields of its own, so compare only what we set."""
    return [
        *(str(command.get(key) or "") for key in _COMPARED),
        sorted(command.get("channel_types") or ()),
        [_outline(option) for option in command.get("options") or ()],
    ]


class Respite(commands.AutoShardedBot):
    def __init__(
        self,
        store: Store,
        dice: Dice | None = None,
        home: int | None = None,
        shard_count: int | None = None,
        names: Mapping[int, str] | None = None,
    ) -> None:
        """With `home`, commands are synced to that one server.

        With `names`, cards show those and plain commands, for a page that draws no mentions.
        """
        clock, self._links = DiscordClock(), Links(names=names)
        super().__init__(
            commands.when_mentioned,  # required, though there are no text commands
            help_command=None,
            intents=discord.Intents(guilds=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            max_ratelimit_timeout=30,  # a card that must wait longer is left for the next press
            http_trace=clock.trace,
            shard_count=shard_count,
            allowed_contexts=app_commands.AppCommandContext(guild=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
        )
        shortcuts.use_quick_json()
        shortcuts.skip_pressed_messages(self)
        self.store, self._home = store, home
        self.service = Service(store, dice or FairDice(random.SystemRandom().randint))
        self.handler = InteractionHandler(self, self.service, clock, self._links)
        self.front = self.handler
        self.tree.error(self._on_command_failure)

    async def setup_hook(self) -> None:
        for extension in EXTENSIONS:
            await self.load_extension(extension)
        assert self.application_id
        invite = discord.utils.oauth_url(self.application_id, permissions=PERMISSIONS)
        logger.info("Invite the bot to a server with %s", invite)
        ids = await self._sync_if_changed(self.application_id)
        if self._links.names is None:
            self._links.commands = {
                command.qualified_name: ids[(command.root_parent or command).name]
                for command in self.tree.walk_commands()
                if isinstance(command, app_commands.Command)
            }
        await self.handler.boards.load()

    async def _sync_if_changed(self, application: int) -> dict[str, int]:
        """Returns each command's id."""
        home = discord.Object(self._home) if self._home else None
        if home:
            self.tree.copy_global_to(guild=home)
            theirs = await self.http.get_guild_commands(application, home.id)
            # Or that server would show each command twice.
            if await self.http.get_global_commands(application):
                await self.http.bulk_upsert_global_commands(application, [])
                logger.info("Removed the commands from every server but RESPITE_GUILD")
        else:
            theirs = await self.http.get_global_commands(application)
        ours = [command.to_dict(self.tree) for command in self.tree.get_commands(guild=home)]
        if sorted(map(_outline, ours), key=str) == sorted(map(_outline, theirs), key=str):
            return {command["name"]: int(command["id"]) for command in theirs}
        synced = await self.tree.sync(guild=home)
        logger.info("Synced %d commands", len(synced))
        return {command.name: command.id for command in synced}

    async def on_ready(self) -> None:
        await self.handler.boards.redraw_all()

    async def _on_command_failure(
        self, interaction: discord.Interaction, error: app_commands.AppCommandError
    ) -> None:
        """For what fails before a cog is reached, such as a command that has since changed."""
        logger.error("A command failed", exc_info=error)
        if interaction.type is discord.InteractionType.application_command:
            await self.handler.refuse(interaction, APOLOGY)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type in _PRESSES:
            await self.handler.press(interaction)
        elif self._home is None and dict(interaction.data or {}).get("guild_id"):
            # A copy synced while RESPITE_GUILD named this server, which would show twice for ever.
            await self.tree.sync(guild=discord.Object(interaction.guild_id or 0))

    async def on_guild_join(self, guild: discord.Guild) -> None:
        await servers.joined(self.store, guild.id)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await servers.removed(self.store, guild.id)
