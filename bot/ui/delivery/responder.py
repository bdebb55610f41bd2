"""Answering one interaction in time, whatever has been sent already."""

import asyncio
from contextlib import suppress

import discord

from bot.ui.delivery import shortcuts
from bot.ui.delivery.channels import UNREACHABLE, Channels, Spot, code_of, note_failure
from bot.ui.message import Message

# Discord waits 3 seconds. The rest of them are for the network, and for a busy event loop.
PATIENCE, LATE = 1.5, 2.0
_ALREADY_ANSWERED = 40060
_NEW_MESSAGE = discord.InteractionResponseType.channel_message
_UPDATE = discord.InteractionResponseType.message_update


class Responder:
    def __init__(self, interaction: discord.Interaction, channels: Channels) -> None:
        self.interaction, self._channels = interaction, channels
        self.guild, self.channel = interaction.guild_id or 0, interaction.channel_id or 0
        on = shortcuts.pressed(interaction)
        self.on_prompt = on is not None and on.private
        self.pressed = Spot(self.channel, on.message) if on and not on.private else None
        self._timer: asyncio.TimerHandle | None = None
        self._deferring: asyncio.Task[bool] | None = None
        self._placeholder = False
        self._began_privately = self.on_prompt
        self._dead = False  # Discord takes no answer to it any more

    async def begin(self, age: float) -> bool:
        """False if Discord has told the user that it failed, and so nothing may be done."""
        if age >= LATE:
            return await self._defer()
        wait = min(PATIENCE, LATE - age)
        self._timer = asyncio.get_running_loop().call_later(wait, self._defer_soon)
        return True

    def _defer_soon(self) -> None:
        self._deferring = asyncio.create_task(self._defer())

    async def _defer(self) -> bool:
        # Privately: a public placeholder could never turn into a private refusal.
        thinking = shortcuts.pressed(self.interaction) is None
        try:
            await self.interaction.response.defer(ephemeral=True, thinking=thinking)
        except UNREACHABLE as error:
            self._failed(error)
            return False
        self._placeholder = thinking
        self._began_privately |= thinking
        return True

    def _failed(self, error: Exception) -> None:
        note_failure(error, "answer an interaction")
        self._dead = not self.interaction.response.is_done()

    async def ready(self) -> None:
        """Call before anything is sent."""
        if self._timer:
            self._timer.cancel()
        if self._deferring:
            await self._deferring

    @property
    def answered(self) -> bool:
        return self._dead or self.interaction.response.is_done()

    @property
    def can_show_form(self) -> bool:
        return not (self.answered or self.interaction.type is discord.InteractionType.modal_submit)

    async def tell(self, message: Message) -> None:
        """A message for the caller alone."""
        interaction = self.interaction
        try:
            if not self.answered:
                await interaction.response.send_message(ephemeral=True, **message.to_send())
            elif self._placeholder:
                self._placeholder = False
                await interaction.edit_original_response(**message.to_edit())
            elif not self._dead:
                await interaction.followup.send(ephemeral=True, **message.to_send())
        except UNREACHABLE as error:
            self._failed(error)

    async def announce(self, message: Message, live: bool = False) -> Spot | None:
        """A public message, by whatever way is open. A live one says where it is, for edits."""
        if self._began_privately:
            return await self._instead_of_private(message, live)
        try:
            if not self._dead:
                return await self._respond(message, live)
        except UNREACHABLE as error:
            self._failed(error)
            if code_of(error) == _ALREADY_ANSWERED:
                return None  # it arrived, and only Discord's word of that was lost
        return await self.post(message)

    async def post(self, message: Message) -> Spot | None:
        return await self._channels.post(self.channel, message, self.interaction)

    async def _respond(self, message: Message, live: bool) -> Spot | None:
        interaction = self.interaction
        if not (self.answered or live) and message.is_plain:
            await shortcuts.respond(interaction, _NEW_MESSAGE, message)
            return None
        if self.answered:
            id = (await interaction.followup.send(wait=True, **message.to_send())).id
        else:
            id = (await interaction.response.send_message(**message.to_send())).message_id or 0
        if live:
            self._channels.keep(id, interaction.token)
        return Spot(self.channel, id)

    async def _instead_of_private(self, message: Message, live: bool) -> Spot | None:
        """Others would see a follow-up to a private message as a reply to one that is missing."""
        if not self.answered:
            await self._defer()
        at = await self.post(message)
        if at is None and not self._dead:
            if self._placeholder:  # or the follow-up would fill it in, privately
                await self.interaction.edit_original_response(content="…")
            at = await self._respond(message, live)
        await self.dismiss()
        return at

    async def dismiss(self) -> None:
        """Take away the prompt or the placeholder, which has done its job."""
        if not self.answered:
            await self._defer()
        if (self.on_prompt or self._placeholder) and not self._dead:
            with suppress(*UNREACHABLE):
                await self.interaction.delete_original_response()
        self.on_prompt = self._placeholder = False

    async def replace(self, message: Message) -> bool:
        """Rewrite the message whose button was pressed, before anything else is sent."""
        interaction = self.interaction
        if self._dead:
            return False
        try:
            if self.answered:
                await interaction.edit_original_response(**message.to_edit())
            elif message.is_plain:
                await shortcuts.respond(interaction, _UPDATE, message)
            else:
                await interaction.response.edit_message(**message.to_edit())
        except UNREACHABLE as error:
            self._failed(error)
            return False
        if self.pressed:
            self._channels.keep(self.pressed.message, interaction.token)
        return True

    async def replace_prompt(self, message: Message) -> None:
        self.on_prompt = False
        await self.replace(message)
