"""One message in Discord's own form, and as discord.py wants it."""

from collections.abc import Sequence
from typing import Any

import discord
from msgspec import Struct

from bot.engine.text.cards import Mention

Json = dict[str, Any]


class _Rows(discord.ui.View):
    """Stopped, so discord.py neither stores it nor routes presses to it."""

    def __init__(self, rows: Sequence[Json]) -> None:
        super().__init__(timeout=None)
        self._rows = list(rows)
        self.stop()

    def to_components(self) -> list[Json]:
        return self._rows


class Message(Struct, frozen=True, omit_defaults=True):
    """Of those whom it mentions, only `pings` are notified."""

    embeds: Sequence[Json] = ()
    rows: Sequence[Json] = ()
    content: str | None = None
    pings: Sequence[Mention] = ()
    files: Sequence[Any] = ()

    def _allowed_mentions(self) -> discord.AllowedMentions:
        return discord.AllowedMentions(
            everyone=False,
            users=[discord.Object(who.id) for who in self.pings if who.kind == "user"],
            roles=[discord.Object(who.id) for who in self.pings if who.kind == "role"],
        )

    def to_send(self) -> dict[str, Any]:
        """The keywords of discord.py's `send`."""
        keywords: dict[str, Any] = {"embeds": list(map(discord.Embed.from_dict, self.embeds))}
        if self.content:
            keywords["content"] = self.content
        if self.rows:
            keywords["view"] = _Rows(self.rows)
        if self.pings:
            keywords["allowed_mentions"] = self._allowed_mentions()
        if self.files:
            keywords["files"] = list(self.files)
        return keywords

    def to_edit(self) -> dict[str, Any]:
        """The keywords of an edit, which would keep whatever they left out."""
        keywords = {"content": None, "view": None, **self.to_send()}
        keywords["attachments"] = keywords.pop("files", [])
        return keywords

    @property
    def is_plain(self) -> bool:
        return not (self.files or self.pings)

    def to_json(self) -> Json:
        """For a plain one. As an edit, it replaces the whole message."""
        return {
            "content": self.content,
            "embeds": list(self.embeds),
            "components": list(self.rows),
            "attachments": [],
            "allowed_mentions": {"parse": []},
        }
