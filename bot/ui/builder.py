"""Building the messages that carry a card: its embeds, view and files."""

import asyncio
from collections.abc import Container, Sequence
from functools import partial

from msgspec.structs import replace

from bot.engine.text.cards import Card, File, Line, Link, Mention
from bot.engine.text.charts import Chart
from bot.service.buttons.tickets import Tickets
from bot.service.caller import Stamp
from bot.service.replies import Reply
from bot.ui import embeds, markup, views
from bot.ui.markup import Links, Markdown
from bot.ui.message import MessageRef, OutgoingMessage

_CHART = "chart.png"
_ALT_TEXT = 1024


def with_lines(card: Card, *lines: Line) -> Card:
    return replace(card, lines=[*card.lines, *lines])


def with_link(card: Card, label: str, at: MessageRef) -> Card:
    return with_lines(card, (Link(label, at.url),))


def pinging(people: Sequence[Mention], text: str = "") -> OutgoingMessage:
    content = " ".join([*map(markup.mention, people), text]).strip()
    return OutgoingMessage(content=content or None, pings=people)


def _chart_file(chart: Chart) -> File:
    from bot.ui import charts  # Pillow takes memory that a bot without charts should not pay for

    return File(_CHART, charts.png(chart), markup.clip(chart.alt, _ALT_TEXT))


class MessageBuilder:
    def __init__(self, tickets: Tickets, links: Links) -> None:
        self._tickets, self._links = tickets, links

    def notice(self, card: Card) -> OutgoingMessage:
        """Return one message for a short card with no controls."""
        return self.single(card, Stamp(), None)

    def single(
        self, card: Card, stamp: Stamp, typed: Container[str] | None, shared: bool = False
    ) -> OutgoingMessage:
        """Return one message, cut short if need be, for a card that is going to be edited."""
        page, trimmed = embeds.one_page(card, Markdown(self._links, typed))
        found = views.build(card.controls, partial(self._tickets.for_control, stamp, shared))
        return OutgoingMessage(page, found[0] if found else None, trimmed=trimmed)

    async def whole(self, card: Card, reply: Reply) -> list[OutgoingMessage]:
        """Return as many messages as the card needs."""
        markdown = Markdown(self._links, reply.typed)
        first, *more_pages = embeds.pages(card, markdown)
        pack = partial(self._tickets.for_control, reply.stamp, False)
        found = views.build(card.controls, pack, opens=reply.ticket)
        files = [card.file] if card.file else []
        if card.chart:
            files.append(await asyncio.to_thread(_chart_file, card.chart))
            first[-1].set_image(url=f"attachment://{_CHART}")
        content = card.to_copy or markdown.line(card.caption) or pinging(reply.asks).content
        return [
            OutgoingMessage(first, found[0] if found else None, content, reply.asks, files),
            *map(OutgoingMessage, more_pages),
            *(OutgoingMessage(content="More to choose from:", view=view) for view in found[1:]),
        ]
