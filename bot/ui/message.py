"""A message that is ready to send, and the address of one that has been sent."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import discord

from bot.engine.text.cards import File, Mention


class MessageRef(NamedTuple):
    guild: int
    channel: int
    id: int

    @property
    def url(self) -> str:
        return f"https://discord.com/channels/{self.guild}/{self.channel}/{self.id}"


@dataclass(frozen=True)
class OutgoingMessage:
    """The parts of one message. Of those whom it mentions, only `pings` are notified."""

    embeds: Sequence[discord.Embed] = ()
    view: discord.ui.View | None = None
    content: str | None = None
    pings: Sequence[Mention] = ()
    files: Sequence[File] = ()
    trimmed: bool = False  # its card was cut short to fit

    def _allowed_mentions(self) -> discord.AllowedMentions:
        return discord.AllowedMentions(
            everyone=False,
            users=[discord.Object(who.id) for who in self.pings if who.kind == "user"],
            roles=[discord.Object(who.id) for who in self.pings if who.kind == "role"],
        )

    def to_send(self) -> dict[str, Any]:
        """Return the keywords of discord.py's `send`."""
        keywords: dict[str, Any] = {"embeds": list(self.embeds)}
        if self.content:
            keywords["content"] = self.content
        if self.view:
            keywords["view"] = self.view
        if self.pings:
            keywords["allowed_mentions"] = self._allowed_mentions()
        if self.files:  # made afresh, since a send that fails still uses one up
            keywords["files"] = [
                discord.File(io.BytesIO(file.data), file.name, description=file.alt or None)
                for file in self.files
            ]
        return keywords

    def to_edit(self) -> dict[str, Any]:
        """Return the keywords of an edit that replaces the whole message."""
        keywords = {"content": None, "view": None, **self.to_send()}
        keywords["attachments"] = keywords.pop("files", [])
        return keywords
