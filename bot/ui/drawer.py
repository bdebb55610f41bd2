"""A card as the messages that carry it: embeds, controls and files."""

import asyncio
import io
from collections.abc import Container, Sequence
from typing import NamedTuple

import discord
from msgspec.structs import replace

from bot.engine.text.cards import Card, Line, Mention
from bot.engine.text.charts import Chart
from bot.service.buttons.tickets import Tickets
from bot.service.caller import Stamp
from bot.service.replies import Reply
from bot.ui import controls, embeds, markup
from bot.ui.markup import Links, Writer
from bot.ui.message import Json, Message

_CHART = "chart.png"
_ALT_TEXT = 1024


class Drawn(NamedTuple):
    message: Message
    trimmed: bool


def link(label: str, guild: int, at: tuple[int, int]) -> str:
    return f"[{label}](https://discord.com/channels/{guild}/{at[0]}/{at[1]})"


def pinging(people: Sequence[Mention], text: str = "") -> Message:
    content = " ".join([*map(markup.mention, people), text]).strip()
    return Message(content=content or None, pings=people)


def _chart_file(chart: Chart) -> discord.File:
    from bot.ui import charts  # Pillow takes memory that a bot without charts should not pay for

    alt = markup.clip(chart.alt, _ALT_TEXT)
    return discord.File(io.BytesIO(charts.png(chart)), _CHART, description=alt)


class Drawer:
    def __init__(self, tickets: Tickets, links: Links) -> None:
        self._tickets, self._links = tickets, links

    def _rows(
        self, card: Card, stamp: Stamp, shared: bool = False, opens: str | None = None
    ) -> list[list[Json]]:
        return controls.rows(card.controls, self._tickets.packer(stamp, shared), opens)

    def plain(self, card: Card, last_line: str = "") -> Message:
        """A short card with no buttons."""
        pages, _ = embeds.render(card, Writer(self._links, None), last_line, one_message=True)
        return Message(pages[0])

    def live(
        self, card: Card, stamp: Stamp, typed: Container[str] | None, shared: bool = False
    ) -> Drawn:
        """A card that must be one message, because it is going to be edited."""
        pages, trimmed = embeds.render(card, Writer(self._links, typed), one_message=True)
        return Drawn(Message(pages[0], self._rows(card, stamp, shared)[0]), trimmed)

    def rest_card(self, reply: Reply, more: Sequence[Line] = ()) -> Drawn | None:
        if reply.rest is None:
            return None
        card = replace(reply.rest.card, lines=[*reply.rest.card.lines, *more])
        return self.live(card, reply.stamp, reply.typed, shared=True)

    async def messages(self, card: Card, reply: Reply, last_line: str = "") -> list[Message]:
        pages, _ = embeds.render(card, Writer(self._links, reply.typed), last_line)
        rows, *more_rows = self._rows(card, reply.stamp, opens=reply.ticket)
        files = [discord.File(io.BytesIO(reply.file[1]), reply.file[0])] if reply.file else []
        if card.chart:
            files.append(await asyncio.to_thread(_chart_file, card.chart))
            pages[0][-1]["image"] = {"url": f"attachment://{_CHART}"}
        return [
            Message(pages[0], rows, files=files),
            *map(Message, pages[1:]),
            *(Message(content="More to choose from:", rows=rows) for rows in more_rows),
        ]
