"""A card as embeds, within every one of Discord's limits and dropping nobody."""

from collections.abc import Iterator, Sequence

from bot.engine.text.cards import Card, Section
from bot.ui import trimming
from bot.ui.markup import Writer, clip, escape, size
from bot.ui.message import Json

MESSAGE, DESCRIPTION, TITLE, VALUE, FIELDS, EMBEDS = 6000, 4096, 256, 1024, 25, 10
_BLANK = "\u200b"
_COLOURS = {
    "plain": 0x95A5A6,
    "good": 0x2ECC71,
    "warning": 0xF1C40F,
    "bad": 0xE74C3C,
    "rest": 0x5865F2,
}


def _blocks(texts: list[str], limit: int) -> list[str]:
    """The lines, joined into as few blocks as fit."""
    if len(whole := "\n".join(texts)) * 2 <= limit:
        return [whole]
    blocks = [""]
    for text in texts:
        text = clip(text, limit)
        if size(blocks[-1]) + size(text) + 1 > limit and blocks[-1]:
            blocks.append(text)
        else:
            blocks[-1] += f"\n{text}" if blocks[-1] else text
    return blocks


def _fields(sections: Sequence[Section], writer: Writer) -> Iterator[Json]:
    for section in sections:
        name = clip(escape(section.heading), TITLE)
        for block in _blocks(list(map(writer.line, section.lines)), VALUE):
            yield {"name": name or _BLANK, "value": block or _BLANK, "inline": False}
            name = ""


def _pages(card: Card, writer: Writer, last_line: str) -> list[list[Json]]:
    colour, title, footer = _COLOURS[card.tone], clip(escape(card.title), TITLE), card.footer
    foot = {"footer": {"text": footer}} if footer else {}
    lines = list(map(writer.line, card.lines))
    if last_line:
        lines.append(last_line)
    description, *overflow = _blocks(lines, DESCRIPTION)
    embed: Json = {"color": colour, "title": title, "description": description, "fields": []}
    if not (overflow or card.sections):
        return [[embed | foot]]
    pages, room = [[embed]], MESSAGE - size(title + description + footer)

    def another_embed(need: int) -> Json:
        nonlocal room
        if need > room or len(pages[-1]) == EMBEDS:
            pages.append([])
            room = MESSAGE - size(footer)
        pages[-1].append({"color": colour, "fields": []})
        return pages[-1][-1]

    for block in overflow:
        embed = another_embed(size(block))
        embed["description"] = block
        room -= size(block)
    for field in _fields(card.sections, writer):
        need = size(field["name"] + field["value"])
        if need > room or len(embed["fields"]) == FIELDS:
            embed = another_embed(need)
        embed["fields"].append(field)
        room -= need
    embed |= foot
    return pages


def render(
    card: Card, writer: Writer, last_line: str = "", one_message: bool = False
) -> tuple[list[list[Json]], bool]:
    """The embeds of each message, and whether anything gave way. `last_line` is markdown."""
    pages = _pages(card, writer, last_line)
    if len(pages) == 1 or not one_message:
        return pages, False
    card = trimming.shortened(card, lambda card: len(_pages(card, writer, last_line)) == 1)
    return _pages(card, writer, last_line), True
