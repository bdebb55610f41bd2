"""Three ways to spare discord.py work on each press, for which it has no option.

They use its internals, and are why its version is bounded so closely.
"""

import json
from typing import Any, NamedTuple

import discord
import msgspec
from discord.http import Route
from discord.webhook.async_ import async_context

from bot.ui.message import Message

_CALLBACK = "/interactions/{webhook_id}/{webhook_token}/callback"


def _from_json(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        # Half an emoji, cut by someone's keyboard, must not take the connection down.
        return json.loads(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="ignore"))


def use_quick_json() -> None:
    """As discord.py does itself with orjson, which would be one more library in memory."""
    utils: Any = discord.utils
    utils._from_json = _from_json
    utils._to_json = lambda value: msgspec.json.encode(value).decode()


class Pressed(NamedTuple):
    message: int
    private: bool


def skip_pressed_messages(client: discord.Client) -> None:
    """A press brings its whole message. Ask `pressed`, since `Interaction.message` will be None."""
    parsers = client._connection.parsers
    parse = parsers["INTERACTION_CREATE"]

    def parse_less(interaction: Any) -> None:
        if message := interaction.pop("message", None):
            private = bool(message.get("flags", 0) & discord.MessageFlags.ephemeral.flag)
            interaction["data"]["pressed"] = Pressed(int(message["id"]), private)
        parse(interaction)

    parsers["INTERACTION_CREATE"] = parse_less


def pressed(interaction: discord.Interaction) -> Pressed | None:
    """The message that a button or menu was on, or that a form was opened from."""
    data: Any = interaction.data or {}
    found: Pressed | None = data.get("pressed")
    return found


async def respond(
    interaction: discord.Interaction, kind: discord.InteractionResponseType, message: Message
) -> None:
    """A first response that Discord does not send back."""
    route = Route("POST", _CALLBACK, webhook_id=interaction.id, webhook_token=interaction.token)
    payload = {"type": kind.value, "data": message.to_json()}
    await async_context.get().request(route, interaction._session, payload=payload)
    interaction.response._response_type = kind
