"""Every interaction passes through here: one way to reply, and one way to fail."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import discord
from discord import app_commands

from bot.engine.actions import Action
from bot.engine.refusal import Refusal
from bot.play.autocomplete import Subject
from bot.service import guidance
from bot.service.caller import Caller
from bot.service.replies import Reply, refusal
from bot.service.service import Service
from bot.service.uploads import Upload
from bot.store.database import RESTARTING
from bot.store.errors import StoreError
from bot.ui import controls, forms, sight
from bot.ui.delivery import shortcuts
from bot.ui.delivery.channels import UNREACHABLE, Channels, note_failure
from bot.ui.delivery.clock import DiscordClock
from bot.ui.delivery.responder import Responder
from bot.ui.drawer import Drawer
from bot.ui.markup import Links
from bot.ui.presenter import Presenter

logger = logging.getLogger("respite")

APOLOGY = "Sorry, something went wrong on my side. Check /log to see whether it counted."
_NOT_HERE = "I only work in a server's channels. Use this command where your game is played."


def caller_of(interaction: discord.Interaction) -> Caller | None:
    user, channel = interaction.user, interaction.channel
    if not (isinstance(user, discord.Member) and interaction.guild_id and interaction.channel_id):
        return None
    return Caller(
        interaction.id,
        user.id,
        interaction.guild_id,
        interaction.channel_id,
        channel.parent_id if isinstance(channel, discord.Thread) else None,
        # The payload's own list. `Member.roles` leaves out whatever is not cached yet.
        user._roles,
        interaction.permissions.manage_guild or interaction.permissions.administrator,
        look=partial(sight.look, user),
    )


def upload(attachment: discord.Attachment) -> Upload:
    async def download() -> bytes:
        try:
            return await attachment.read()
        except UNREACHABLE:
            raise Refusal("Discord would not give me that file. Upload it again.") from None

    return Upload(attachment.size, download)


@contextmanager
def _at_least_logged() -> Iterator[None]:
    try:
        yield
    except (*UNREACHABLE, StoreError) as error:
        note_failure(error, "finish replying")


class InteractionHandler:
    def __init__(
        self, client: discord.Client, service: Service, clock: DiscordClock, links: Links
    ) -> None:
        self.service, self._clock, self._channels = service, clock, Channels(client)
        drawer = Drawer(service.tickets, links)
        self._presenter = Presenter(service.store, self._channels, drawer)
        self.boards = self._presenter.boards
        self._running = 0
        self._idle = asyncio.Event()
        self._closing = False

    async def perform(self, interaction: discord.Interaction, action: Action) -> None:
        await self.answer(interaction, lambda caller: self.service.perform(caller, action))

    async def press(self, interaction: discord.Interaction) -> None:
        """A button, a menu or a form."""
        data: Any = interaction.data
        on = shortcuts.pressed(interaction)
        message = on.message if on else None
        read = forms.submitted if "components" in data else controls.pressed
        ticket, answers = read(data)
        await self.answer(
            interaction, lambda caller: self.service.press(caller, ticket, message, answers)
        )

    async def refuse(self, interaction: discord.Interaction, text: str) -> None:
        async def refused(caller: Caller) -> Reply:
            return refusal(text)

        await self.answer(interaction, refused)

    async def answer(
        self, interaction: discord.Interaction, work: Callable[[Caller], Awaitable[Reply]]
    ) -> None:
        out = Responder(interaction, self._channels)
        self._running += 1
        try:
            if not await out.begin(self._clock.age(interaction.id)):
                return
            caller = caller_of(interaction)
            if caller is None or self._closing:
                reply = refusal(RESTARTING if caller else _NOT_HERE)
            else:
                reply = await work(caller)
            await out.ready()
            # Whatever was committed stands, and /log and the rest card have it.
            with _at_least_logged():
                await self._presenter.present(out, reply)
            if caller:
                with _at_least_logged():
                    await self._presenter.follow_up(out, reply, caller)
        except Exception:
            logger.exception("Unexpected error in an interaction")
            await out.ready()
            with suppress(*UNREACHABLE):
                await self._presenter.present(out, refusal(APOLOGY))
        finally:
            self._running -= 1
            if self._closing and not self._running:
                self._idle.set()

    async def suggest(
        self, interaction: discord.Interaction, subject: Subject, typed: str
    ) -> list[app_commands.Choice[str]]:
        if not (caller := caller_of(interaction)):
            return []
        others = {name: str(value) for name, value in interaction.namespace}
        try:
            found = await guidance.suggestions(self.service.store, caller, subject, typed, others)
        except Refusal:
            return []
        return [app_commands.Choice(name=label[:100], value=value) for value, label in found]

    async def drain(self) -> None:
        """Turn new requests away, and wait for those under way."""
        self._closing = True
        if self._running:
            await self._idle.wait()
        await self._presenter.settle()
