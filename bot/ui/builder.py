"""Building a card into messages within Discord's limits, or trimming it to fit one."""

import asyncio
import io
from bisect import bisect_left
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import discord
from discord import Embed
from msgspec.structs import replace

from bot.engine.actions import Details
from bot.engine.cards import Button, Card, Chart, File, Line, Link, Mention, Menu, Section, Strong
from bot.service.caller import Stamp
from bot.service.replies import Reply
from bot.service.tickets import Tickets
from bot.ui import views
from bot.ui.markup import MESSAGE_URL, Links, Markdown, clip, escape, format_mention, utf16_length

_SEE_DETAILS = "Too long to show whole: Details has the rest."
_SEE_LOG = "Too long to show whole: /log has every roll, and /party every sheet."
_LONGEST_CLIP = 512

_ClipLine = Callable[[int, Line], Line]

_MAX_MESSAGE, _MAX_DESCRIPTION, _MAX_TITLE, _MAX_VALUE = 6000, 4096, 256, 1024
_MAX_FIELDS, _MAX_EMBEDS, _MAX_ALT_TEXT = 25, 10, 1024
_BLANK = "\u200b"
_COLOURS = {
    "plain": 0x95A5A6,
    "good": 0x2ECC71,
    "warning": 0xF1C40F,
    "bad": 0xE74C3C,
    "rest": 0x5865F2,
}
_CHART_FILENAME = "chart.png"


class MessageRef(NamedTuple):
    guild: int
    channel: int
    id: int

    @property
    def url(self) -> str:
        return f"{MESSAGE_URL}/{self.guild}/{self.channel}/{self.id}"


@dataclass(frozen=True)
class OutgoingMessage:
    """The parts of one message. `pings` are mentioned before its `text`, and alone are notified."""

    embeds: Sequence[Embed] = ()
    view: discord.ui.View | None = None
    text: str = ""  # above the embeds
    pings: Sequence[Mention] = ()
    files: Sequence[File] = ()
    trimmed: bool = False  # its card was cut short to fit
    only_controls: bool = False  # as an edit, it leaves all else as it is

    def send_keywords(self) -> dict[str, Any]:
        """Return the keywords of discord.py's `send`."""
        keywords: dict[str, Any] = {"embeds": list(self.embeds)}
        if self.text or self.pings:
            keywords["content"] = " ".join([*map(format_mention, self.pings), self.text]).strip()
        if self.view:
            keywords["view"] = self.view
        if self.pings:
            keywords["allowed_mentions"] = discord.AllowedMentions(
                everyone=False,
                users=[discord.Object(who.id) for who in self.pings if who.kind == "user"],
                roles=[discord.Object(who.id) for who in self.pings if who.kind == "role"],
            )
        if self.files:  # made afresh, since a send that fails still uses one up
            keywords["files"] = [
                discord.File(io.BytesIO(file.data), file.name, description=file.alt or None)
                for file in self.files
            ]
        return keywords

    def edit_keywords(self) -> dict[str, Any]:
        """Return the keywords of an edit that replaces the whole message, or just its controls."""
        if self.only_controls:
            return {"view": self.view}
        keywords = {"content": None, "view": None, **self.send_keywords()}
        keywords["attachments"] = keywords.pop("files", [])
        return keywords


def buttons_of(card: Card) -> list[Button]:
    return [button for row in card.controls if not isinstance(row, Menu) for button in row]


def _clip_if_nameless(limit: int, line: Line) -> Line:
    """Clip the line, unless it has a name in it, which is a `Strong` part."""
    if isinstance(line, tuple) and any(isinstance(part, Strong) for part in line):
        return line
    return _clip_plain_text(limit, line)


def _clip_plain_text(limit: int, line: Line) -> Line:
    if isinstance(line, tuple):
        return tuple(clip(part, limit) if isinstance(part, str) else part for part in line)
    return clip(line, limit)


def _clip_names(limit: int, line: Line) -> Line:
    if not isinstance(line, tuple):
        return line
    return tuple(Strong(clip(p.text, limit)) if isinstance(p, Strong) else p for p in line)


def _clip_to_fit(card: Card, clip_line: _ClipLine, shortest: int, markdown: Markdown) -> Card:
    """Clip the lines to the greatest length that fits one message, but no less than `shortest`."""

    def clipped(limit: int) -> Card:
        each = partial(clip_line, limit)
        sections = [Section(s.heading, list(map(each, s.lines))) for s in card.sections]
        return replace(card, lines=list(map(each, card.lines)), sections=sections)

    limits = range(_LONGEST_CLIP, shortest - 1, -4)
    first = bisect_left(limits, True, key=lambda n: len(build_pages(clipped(n), markdown)) == 1)
    return clipped(limits[min(first, len(limits) - 1)])


def _join_into_blocks(lines: Sequence[Line], markdown: Markdown, limit: int) -> list[str]:
    """Return the lines as markdown, joined into as few blocks as fit."""
    blocks: list[list[str]] = [[]]
    room = limit
    for line in lines:
        text = clip(markdown.render_line(line), limit)
        need = utf16_length(text)
        if need > room:
            blocks.append([])
            room = limit
        blocks[-1].append(text)
        room -= need + len("\n")
    return ["\n".join(block) for block in blocks]


def build_pages(card: Card, markdown: Markdown) -> list[list[Embed]]:
    """Return the embeds of each message that the whole card needs."""
    colour, title = _COLOURS[card.tone], clip(escape(card.title), _MAX_TITLE)
    description, *overflow = _join_into_blocks(card.lines, markdown, _MAX_DESCRIPTION)
    embed = Embed(colour=colour, title=title, description=description)
    messages, room = [[embed]], _MAX_MESSAGE - utf16_length(title + description + card.footer)

    def add_embed(need: int) -> Embed:
        nonlocal room
        if need > room or len(messages[-1]) == _MAX_EMBEDS:
            messages.append([])
            room = _MAX_MESSAGE - utf16_length(card.footer)
        messages[-1].append(Embed(colour=colour))
        return messages[-1][-1]

    for block in overflow:
        embed = add_embed(utf16_length(block))
        embed.description = block or _BLANK
        room -= utf16_length(block)
    for section in card.sections:
        name = clip(escape(section.heading), _MAX_TITLE) or _BLANK
        for block in _join_into_blocks(section.lines, markdown, _MAX_VALUE):
            value = block or _BLANK
            need = utf16_length(name + value)
            if need > room or len(embed.fields) == _MAX_FIELDS:
                embed = add_embed(need)
            embed.add_field(name=name, value=value, inline=False)
            room -= need
            name = _BLANK
    if card.footer:
        embed.set_footer(text=card.footer)
    return messages


def build_trimmed_page(card: Card, markdown: Markdown) -> tuple[list[Embed], bool]:
    """Return the embeds of one message, and whether the card had to be trimmed to fit it.

    Trimming shortens lines, and names last. Whatever still does not fit is left out.
    """
    first, *more = build_pages(card, markdown)
    if not more:
        return first, False
    note = _SEE_DETAILS if any(isinstance(b.move, Details) for b in buttons_of(card)) else _SEE_LOG
    card = replace(card, footer=" · ".join(filter(None, [card.footer, note])))
    for clip_line, shortest in ((_clip_if_nameless, 24), (_clip_plain_text, 8), (_clip_names, 8)):
        if len(build_pages(card, markdown)) > 1:
            card = _clip_to_fit(card, clip_line, shortest, markdown)
    return build_pages(card, markdown)[0], True


def with_lines(card: Card, *lines: Line) -> Card:
    return replace(card, lines=[*card.lines, *lines])


def with_link(card: Card, label: str, at: MessageRef) -> Card:
    return with_lines(card, (Link(label, at.url),))


def _draw_chart(chart: Chart) -> File:
    from bot.ui import charts  # Pillow takes memory that a bot without charts should not pay for

    return File(_CHART_FILENAME, charts.render_png(chart), clip(chart.alt, _MAX_ALT_TEXT))


class MessageBuilder:
    """Builds cards into messages whose controls carry tickets."""

    def __init__(self, tickets: Tickets, links: Links) -> None:
        self._tickets, self.links = tickets, links

    def build_notice(self, card: Card) -> OutgoingMessage:
        """Return one message for a short card with no controls."""
        return self.build_single(card, Stamp(), None)

    def build_single(
        self, card: Card, stamp: Stamp, typed: Container[str] | None, on_rest_card: bool = False
    ) -> OutgoingMessage:
        """Return one message, trimmed to fit. Commands in `typed` (all, if None) stay plain."""
        page, trimmed = build_trimmed_page(card, Markdown(self.links, typed))
        pack = partial(self._tickets.pack_control, stamp, on_rest_card)
        built = views.build_views(card.controls, pack)
        return OutgoingMessage(page, built[0] if built else None, trimmed=trimmed)

    async def build_all(self, card: Card, reply: Reply) -> list[OutgoingMessage]:
        """Return as many messages as the card needs. The first has any files and pings."""
        markdown = Markdown(self.links, reply.slash_words)
        first, *more_pages = build_pages(card, markdown)
        pack = partial(self._tickets.pack_control, reply.stamp, False)
        built = views.build_views(card.controls, pack, continue_ticket=reply.ticket)
        files = [card.file] if card.file else []
        if card.chart:
            files.append(await asyncio.to_thread(_draw_chart, card.chart))
            first[-1].set_image(url=f"attachment://{_CHART_FILENAME}")
        caption = card.to_copy or markdown.render_line(card.caption)
        return [
            OutgoingMessage(first, built[0] if built else None, caption, reply.must_answer, files),
            *map(OutgoingMessage, more_pages),
            *(OutgoingMessage(text="More to choose from:", view=view) for view in built[1:]),
        ]
