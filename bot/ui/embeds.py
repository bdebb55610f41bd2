"""A card as embeds, within every one of Discord's limits and dropping nobody."""

from collections.abc import Iterator, Sequence

from discord import Embed

from bot.engine.text.cards import Card, Line, Section
from bot.ui import trimming
from bot.ui.markup import Markdown, clip, escape, size

MESSAGE, DESCRIPTION, TITLE, VALUE, FIELDS, EMBEDS = 6000, 4096, 256, 1024, 25, 10
_BLANK = "\u200b"
_COLOURS = {
    "plain": 0x95A5A6,
    "good": 0x2ECC71,
    "warning": 0xF1C40F,
    "bad": 0xE74C3C,
    "rest": 0x5865F2,
}


def _blocks(lines: Sequence[Line], markdown: Markdown, limit: int) -> list[str]:
    """Return the lines as markdown, joined into as few blocks as fit."""
    blocks: list[list[str]] = [[]]
    room = limit
    for line in lines:
        text = clip(markdown.line(line), limit)
        need = size(text)
        if need > room:
            blocks.append([])
            room = limit
        blocks[-1].append(text)
        room -= need + len("\n")
    return ["\n".join(block) for block in blocks]


def _fields(sections: Sequence[Section], markdown: Markdown) -> Iterator[tuple[str, str]]:
    for section in sections:
        name = clip(escape(section.heading), TITLE)
        for block in _blocks(section.lines, markdown, VALUE):
            yield name or _BLANK, block or _BLANK
            name = ""


def pages(card: Card, markdown: Markdown) -> list[list[Embed]]:
    """Return the embeds of each message that the whole card needs."""
    colour, title = _COLOURS[card.tone], clip(escape(card.title), TITLE)
    description, *overflow = _blocks(card.lines, markdown, DESCRIPTION)
    embed = Embed(colour=colour, title=title, description=description)
    made, room = [[embed]], MESSAGE - size(title + description + card.footer)

    def another_embed(need: int) -> Embed:
        nonlocal room
        if need > room or len(made[-1]) == EMBEDS:
            made.append([])
            room = MESSAGE - size(card.footer)
        made[-1].append(Embed(colour=colour))
        return made[-1][-1]

    for block in overflow:
        embed = another_embed(size(block))
        embed.description = block or _BLANK
        room -= size(block)
    for name, value in _fields(card.sections, markdown):
        need = size(name + value)
        if need > room or len(embed.fields) == FIELDS:
            embed = another_embed(need)
        embed.add_field(name=name, value=value, inline=False)
        room -= need
    if card.footer:
        embed.set_footer(text=card.footer)
    return made


def one_page(card: Card, markdown: Markdown) -> tuple[list[Embed], bool]:
    """Return the embeds of one message, and whether the card had to be cut short for that."""
    first, *more = pages(card, markdown)
    if not more:
        return first, False
    card = trimming.shortened(card, lambda card: len(pages(card, markdown)) == 1)
    return pages(card, markdown)[0], True
