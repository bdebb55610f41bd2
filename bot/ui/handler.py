"""Every interaction passes through here: one way to reply, and one way to fail."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

import discord
from discord import app_commands

from bot.engine.actions import Action
from bot.engine.refusal import Refusal
from bot.play.autocomplete import Subject
from bot.service import guidance
from bot.service.caller import Caller
from bot.service.replies import Reply, refusal_reply
from bot.service.service import Service
from bot.store.database import RESTARTING
from bot.ui import views
from bot.ui.channels import REQUEST_ERRORS, DiscordClock, log_failure_to
from bot.ui.destinations import InteractionDestination
from bot.ui.incoming import CallerReader, read_modal_upload
from bot.ui.presenter import Presenter

logger = logging.getLogger("respite")

APOLOGY = "Sorry, something went wrong on my side. Check /log to see whether it counted."
_NOT_HERE = "I only work in a server's channels. Use this command where your game is played."


def _split_off_aside(to: InteractionDestination, reply: Reply) -> list[Reply]:
    """Return the reply and any private `aside`, which is first unless this answers a press."""
    if reply.aside is None:
        return [reply]
    aside = Reply(reply.aside, slash_words=reply.slash_words)
    return [reply, aside] if to.pressed or to.from_prompt else [aside, reply]


class InteractionHandler:
    """Takes an interaction to the service, and its reply to the presenter."""

    def __init__(self, service: Service, presenter: Presenter, clock: DiscordClock) -> None:
        self._service, self._presenter, self._clock = service, presenter, clock
        self.callers = CallerReader()
        self._running = 0
        self._idle = asyncio.Event()
        self._closing = False

    async def perform(self, interaction: discord.Interaction, action: Action) -> None:
        """Carry out the action for the interaction's sender, and send the reply."""
        await self.answer(interaction, lambda caller: self._service.perform(caller, action))

    async def press(self, interaction: discord.Interaction) -> None:
        """Answer a button, a select or a modal."""
        message = interaction.message.id if interaction.message else None
        is_modal = interaction.type is discord.InteractionType.modal_submit
        read = views.read_modal if is_modal else views.read_component
        ticket, answers = read(interaction)
        if is_modal and (file := read_modal_upload(interaction)):
            load = self._service.load_rules
            await self.answer(interaction, lambda caller: load(caller, file, True, ticket))
        else:
            press = self._service.press
            await self.answer(interaction, lambda caller: press(caller, ticket, message, answers))

    async def refuse(self, interaction: discord.Interaction, text: str) -> None:
        async def refused(caller: Caller) -> Reply:
            return refusal_reply(text)

        await self.answer(interaction, refused)

    async def answer(
        self, interaction: discord.Interaction, work: Callable[[Caller], Awaitable[Reply]]
    ) -> None:
        """Run `work` for the interaction's sender, and present its reply or else an apology.

        Outside a server or at shutdown, refuse instead. If the interaction has expired, do nothing.
        """
        self._presenter.channels.access.remember_channel(interaction)
        to = InteractionDestination(self._presenter.channels, interaction)
        self._running += 1
        try:
            if not await to.schedule_deferral(self._clock.age(interaction.id)):
                return
            caller = self.callers.read(interaction)
            if caller is None or self._closing:
                reply = refusal_reply(RESTARTING if caller else _NOT_HERE)
            else:
                reply = await work(caller)
            await to.cancel_deferral()
            # If sending fails, the change stays committed, and /log and the rest card have it.
            with log_failure_to("finish replying"):
                for part in _split_off_aside(to, reply):
                    await self._presenter.send_answer(to, part)
            if caller:
                with log_failure_to("finish replying"):
                    await self._presenter.send_updates(to, reply, caller)
        except Exception:
            logger.exception("Unexpected error in an interaction")
            await to.cancel_deferral()
            with suppress(*REQUEST_ERRORS):
                await self._presenter.send_answer(to, refusal_reply(APOLOGY))
        finally:
            self._running -= 1
            if self._closing and not self._running:
                self._idle.set()

    async def suggest(
        self, interaction: discord.Interaction, subject: Subject, typed: str
    ) -> list[app_commands.Choice[str]]:
        """Return the autocomplete choices for an option."""
        if not (caller := self.callers.read(interaction)):
            return []
        store = self._service.store
        others = {name: str(value) for name, value in interaction.namespace}
        try:
            found = await guidance.suggest_options(store, caller, subject, typed, others)
        except Refusal:
            return []
        return [app_commands.Choice(name=label[:100], value=value) for value, label in found]

    async def drain(self) -> None:
        """Turn new interactions away, and wait for those under way and for their edits."""
        self._closing = True
        if self._running:
            await self._idle.wait()
        await self._presenter.flush()
