"""A card as the messages that carry it: embeds, controls and files."""

import asyncio
import io
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

import discord

from bot.engine.actions import Action, Move
from bot.engine.text.cards import Card, Mention
from bot.engine.text.charts import Chart
from bot.service.buttons.tickets import Ticket, Tickets
from bot.service.caller import Stamp
from bot.service.replies import Reply
from bot.ui import controls, embeds, markup
from bot.ui.markup import Links, Writer

Message = dict[str, Any]

_CHART = "chart.png"
_ALT_TEXT = 1024


class Drawn(NamedTuple):
    message: Message
    trimmed: bool


def link(label: str, guild: int, at: tuple[int, int]) -> str:
    return f"[{label}](https://discord.com/channels/{guild}/{at[0]}/{at[1]})"


def pinging(people: Sequence[Mention], text: str = "") -> Message:
    if not people:
        return {}
    allowed = discord.AllowedMentions(
        everyone=False,
        users=[discord.Object(who.id) for who in people if who.kind == "user"],
        roles=[discord.Object(who.id) for who in people if who.kind == "role"],
    )
    content = " ".join([*map(markup.mention, people), text]).strip()
    return {"content": content, "allowed_mentions": allowed}


def _chart_file(chart: Chart) -> discord.File:
    from bot.ui import charts  # Pillow takes memory that a bot without charts should not pay for

    alt = markup.clip(chart.alt, _ALT_TEXT)
    return discord.File(io.BytesIO(charts.png(chart)), _CHART, description=alt)


class Drawer:
    def __init__(self, tickets: Tickets, links: Links) -> None:
        self._tickets, self._links = tickets, links

    def _views(
        self, card: Card, stamp: Stamp, shared: bool = False, opens: str | None = None
    ) -> list[controls.Controls]:
        def pack(move: Action | Move) -> str:
            move = move if isinstance(move, Move) else Move(move)
            return self._tickets.pack(Ticket(move, stamp, shared))

        return controls.views(card.controls, pack, opens)

    def plain(self, card: Card, last_line: str = "") -> Message:
        """A short card with no buttons."""
        pages, _ = embeds.render(card, Writer(self._links, None), last_line, one_message=True)
        return {"embeds": pages[0]}

    def live(
        self, card: Card, stamp: Stamp, typed: Container[str] | None, shared: bool = False
    ) -> Drawn:
        """A card that must be one message, because it is going to be edited."""
        pages, trimmed = embeds.render(card, Writer(self._links, typed), one_message=True)
        message: Message = {"embeds": pages[0]}
        if views := self._views(card, stamp, shared):
            message["view"] = views[0]
        return Drawn(message, trimmed)

    async def messages(self, card: Card, reply: Reply, last_line: str = "") -> list[Message]:
        pages, _ = embeds.render(card, Writer(self._links, reply.typed), last_line)
        messages: list[Message] = [{"embeds": page} for page in pages]
        views = self._views(card, reply.stamp, opens=reply.ticket)
        if views:
            messages[0]["view"] = views[0]
        messages += [{"content": "More to choose from:", "view": view} for view in views[1:]]
        files = [discord.File(io.BytesIO(reply.file[1]), reply.file[0])] if reply.file else []
        if card.chart:
            files.append(await asyncio.to_thread(_chart_file, card.chart))
            pages[0][-1].set_image(url=f"attachment://{_CHART}")
        if files:
            messages[0]["files"] = files
        return messages
