"""A first response that Discord does not send back.

discord.py always asks for the message back, and parses it, which is a tenth of a press. It has no
option for that, so this uses its internals, and is why its version is bounded so closely.
"""

import discord
from discord.http import Route
from discord.webhook.async_ import async_context, interaction_message_response_params

from bot.ui.delivery.channels import Message

_CALLBACK = "/interactions/{webhook_id}/{webhook_token}/callback"


async def respond(
    interaction: discord.Interaction, kind: discord.InteractionResponseType, message: Message
) -> None:
    params = interaction_message_response_params(
        type=kind.value, previous_allowed_mentions=interaction.client.allowed_mentions, **message
    )
    route = Route("POST", _CALLBACK, webhook_id=interaction.id, webhook_token=interaction.token)
    await async_context.get().request(
        route,
        interaction._session,
        payload=params.payload,
        multipart=params.multipart,
        files=params.files,
    )
    interaction.response._response_type = kind
