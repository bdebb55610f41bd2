"""Answering one interaction in time, whatever has been sent already."""

import asyncio
import logging
from typing import Any

import discord

logger = logging.getLogger("respite")

# Discord waits 3 seconds. The rest of them are for the network, and for a busy event loop.
PATIENCE = 1.5


class Responder:
    def __init__(self, interaction: discord.Interaction) -> None:
        self.interaction = interaction
        message = interaction.message
        self.on_prompt = message is not None and message.flags.ephemeral
        self._deferring: asyncio.Task[None] | None = None
        self._placeholder = False
        self._timer = asyncio.get_running_loop().call_later(PATIENCE, self._defer_soon)

    def _defer_soon(self) -> None:
        self._deferring = asyncio.create_task(self._defer())

    async def _defer(self) -> None:
        # Privately: a public placeholder could never turn into a private refusal.
        thinking = self.interaction.message is None
        try:
            await self.interaction.response.defer(ephemeral=True, thinking=thinking)
            self._placeholder = thinking
        except discord.HTTPException as error:
            logger.warning("Discord refused a deferral: %s", error)

    async def ready(self) -> None:
        """Call before anything is sent."""
        self._timer.cancel()
        if self._deferring:
            await self._deferring

    @property
    def can_show_form(self) -> bool:
        interaction = self.interaction
        submitted = interaction.type is discord.InteractionType.modal_submit
        return not (submitted or interaction.response.is_done())

    async def send(self, private: bool, **message: Any) -> int | None:
        """A new message. Returns its id."""
        interaction = self.interaction
        if not interaction.response.is_done():
            sent = await interaction.response.send_message(ephemeral=private, **message)
            return sent.message_id
        if self._placeholder:
            self._placeholder = False
            if private:
                message["attachments"] = message.pop("files", [])
                return (await interaction.edit_original_response(**message)).id
            await interaction.edit_original_response(content="Sorry for the wait.")
        return (await interaction.followup.send(ephemeral=private, wait=True, **message)).id

    async def replace(self, **message: Any) -> None:
        """Rewrite the message whose button was pressed."""
        if self.interaction.response.is_done():
            await self.interaction.edit_original_response(**message)
        else:
            await self.interaction.response.edit_message(**message)
