"""Where a reply goes: to a channel, or to the interaction that asked for it."""

import asyncio
import logging
from contextlib import suppress

import discord

from bot.ui import views
from bot.ui.builder import MessageRef, OutgoingMessage
from bot.ui.channels import REQUEST_ERRORS, Channels, error_code, log_failure

logger = logging.getLogger("respite")

# Discord waits 3 seconds for a response. The rest is for the network, and for a busy event loop.
_DEFER_AFTER_SECONDS, _DEFER_AT_AGE = 1.5, 2.0
_ALREADY_ANSWERED = 40060


class Destination:
    """A channel in which nobody is waiting for an answer. Only public messages can go there."""

    pressed: MessageRef | None = None  # the public message that the request came from
    from_prompt = False  # the request came from a prompt: an ephemeral message

    def __init__(self, channels: Channels, guild: int, channel: int) -> None:
        self._channels, self.guild, self.channel = channels, guild, channel

    @property
    def can_attach_files(self) -> bool:
        return True

    async def send_public(self, message: OutgoingMessage, live: bool = False) -> MessageRef | None:
        """Send a public message, and return where if that worked. A `live` one will be edited."""
        return await self._channels.try_send(self.guild, self.channel, message)

    async def send_ephemeral(self, message: OutgoingMessage) -> None:
        """Send a message that only the caller sees, if there is a caller."""

    async def send_modal(self, modal: discord.ui.Modal) -> bool:
        """Open a modal, and return whether that was possible."""
        return False

    async def edit_pressed(self, message: OutgoingMessage) -> bool:
        """Edit the pressed message, and return whether that worked. Call this before sending."""
        return False

    async def dismiss(self) -> None:
        """Delete the prompt, or the “thinking” placeholder of a deferral, if there is one."""


class InteractionDestination(Destination):
    """Answers an interaction as Discord still allows. `Destination` documents the overrides."""

    def __init__(self, channels: Channels, interaction: discord.Interaction) -> None:
        super().__init__(channels, interaction.guild_id or 0, interaction.channel_id or 0)
        self._interaction = interaction
        if source := interaction.message:
            self.from_prompt = source.flags.ephemeral
            if not self.from_prompt:
                self.pressed = MessageRef(self.guild, self.channel, source.id)
        self._timer: asyncio.TimerHandle | None = None
        self._deferring: asyncio.Task[bool] | None = None
        self._select_picked = views.is_select(interaction)
        self._has_placeholder = False
        self._began_ephemeral = self.from_prompt
        self._expired = False  # Discord takes no answer to it any more

    async def schedule_deferral(self, age: float) -> bool:
        """Arrange to defer an interaction `age` seconds old. Return False if it is too late."""
        if age >= _DEFER_AT_AGE:
            return await self._defer()
        wait = min(_DEFER_AFTER_SECONDS, _DEFER_AT_AGE - age)
        self._timer = asyncio.get_running_loop().call_later(wait, self._start_deferring)
        return True

    async def cancel_deferral(self) -> None:
        """Cancel a scheduled deferral, or wait for one under way. Call this before sending."""
        if self._timer:
            self._timer.cancel()
        if self._deferring:
            await self._deferring

    def _start_deferring(self) -> None:
        self._deferring = asyncio.create_task(self._defer())

    async def _defer(self) -> bool:
        """Tell Discord that the answer will come later, and return whether that worked."""
        # Ephemeral, since a public placeholder could never turn into an ephemeral refusal.
        thinking = self._interaction.message is None
        try:
            await self._interaction.response.defer(ephemeral=True, thinking=thinking)
        except REQUEST_ERRORS as error:
            self._record_failure(error)
            return False
        self._has_placeholder = thinking
        self._began_ephemeral |= thinking
        return True

    def _record_failure(self, error: Exception) -> None:
        """Log the error, and mark the interaction as expired if it has had no response."""
        if error_code(error) == _ALREADY_ANSWERED:
            logger.warning(
                "An interaction had been answered already. If this keeps happening, another copy "
                "of the bot is running with the same token; stop one of them."
            )
        else:
            log_failure(error, "answer an interaction")
        self._expired = not self._interaction.response.is_done()

    @property
    def _answered(self) -> bool:
        """Return whether it is too late for a first response: one was made, or it has expired."""
        return self._expired or self._interaction.response.is_done()

    @property
    def can_attach_files(self) -> bool:
        return not self._answered or self._interaction.app_permissions.attach_files

    async def _reset_select(self) -> None:
        """Make an empty edit to a select's message, so that its option can be picked again."""
        if not self._select_picked:
            return
        self._select_picked = False
        if not self._answered:
            await self._interaction.response.edit_message()
        elif not self._expired:
            with suppress(*REQUEST_ERRORS):
                await self._interaction.edit_original_response()

    async def send_modal(self, modal: discord.ui.Modal) -> bool:
        if self._answered or self._interaction.type is discord.InteractionType.modal_submit:
            return False
        await self._interaction.response.send_modal(modal)
        await self._reset_select()
        return True

    async def send_ephemeral(self, message: OutgoingMessage) -> None:
        interaction = self._interaction
        try:
            await self._reset_select()
            if not self._answered:
                self._began_ephemeral = True
                await interaction.response.send_message(ephemeral=True, **message.send_keywords())
            elif self._has_placeholder:
                self._has_placeholder = False
                await interaction.edit_original_response(**message.edit_keywords())
            elif not self._expired:
                await interaction.followup.send(ephemeral=True, **message.send_keywords())
        except REQUEST_ERRORS as error:
            self._record_failure(error)

    async def send_public(self, message: OutgoingMessage, live: bool = False) -> MessageRef | None:
        if self._began_ephemeral:
            return await self._post_after_ephemeral(message, live)
        try:
            if not self._expired:
                await self._reset_select()
                return await self._respond_publicly(message, live)
        except REQUEST_ERRORS as error:
            self._record_failure(error)
            if error_code(error) == _ALREADY_ANSWERED:  # it arrived, but the response was lost
                return self._record_sent((await self._interaction.original_response()).id, live)
        return await super().send_public(message)

    async def _respond_publicly(self, message: OutgoingMessage, live: bool) -> MessageRef | None:
        if self._answered:
            sent = await self._interaction.followup.send(wait=True, **message.send_keywords())
            return self._record_sent(sent.id, live)
        callback = await self._interaction.response.send_message(**message.send_keywords())
        return self._record_sent(callback.message_id, live)

    def _record_sent(self, message: int | None, live: bool) -> MessageRef | None:
        """Return where a response is, and for a `live` one keep the token that can edit it."""
        if message and live:
            self._channels.keep_token(message, self._interaction.token)
        return MessageRef(self.guild, self.channel, message) if message else None

    async def _post_after_ephemeral(
        self, message: OutgoingMessage, live: bool
    ) -> MessageRef | None:
        """Post in the channel, or else as a follow-up, and delete any prompt or placeholder.

        The channel comes first because others see a follow-up as a reply to nothing.
        """
        if not self._answered:
            await self._defer()
        at = await super().send_public(message)
        if at is None and not self._expired:
            if self._has_placeholder:  # or the follow-up would fill it in, and stay ephemeral
                await self._interaction.edit_original_response(content="…")
            at = await self._respond_publicly(message, live)
        await self.dismiss()
        return at

    async def dismiss(self) -> None:
        if not self._answered:
            await self._defer()
        if (self.from_prompt or self._has_placeholder) and not self._expired:
            with suppress(*REQUEST_ERRORS):
                await self._interaction.delete_original_response()
        self.from_prompt = self._has_placeholder = self._select_picked = False

    async def edit_pressed(self, message: OutgoingMessage) -> bool:
        self.from_prompt = False  # what takes a prompt's place is there to stay
        self._select_picked = False
        if self._expired:
            return False
        try:
            if self._answered:
                await self._interaction.edit_original_response(**message.edit_keywords())
            else:
                await self._interaction.response.edit_message(**message.edit_keywords())
        except REQUEST_ERRORS as error:
            self._record_failure(error)
            return False
        if self.pressed:
            self._channels.keep_token(self.pressed.id, self._interaction.token)
        return True
