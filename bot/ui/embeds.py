"""A card as embeds, within every one of Discord's limits and dropping nobody."""

from collections.abc import Iterator, Sequence
from typing import Any

import discord

from bot.engine.text.cards import Card, Section
from bot.ui.markup import clip, escape, line, size

Json = dict[str, Any]

MESSAGE, DESCRIPTION, TITLE, VALUE, FIELDS, EMBEDS = 6000, 4096, 256, 1024, 25, 10
_BLANK = "\u200b"
_COLOURS = {
    "plain": 0x95A5A6,
    "good": 0x2ECC71,
    "warning": 0xF1C40F,
    "bad": 0xE74C3C,
    "rest": 0x5865F2,
}
_TRIMMED = "Too long to show whole: /log has every roll, and /party every sheet."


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


def _fields(sections: Sequence[Section], detail: bool, share: int | None) -> Iterator[Json]:
    for section in sections:
        quoted = [f"> {line(source)}" for source in section.detail] if detail else []
        texts = [*map(line, section.lines), *quoted]
        if share:
            texts = [clip(text, share // len(texts) - 1) for text in texts]
        name = clip(escape(section.heading), TITLE)
        for block in _blocks(texts, VALUE):
            yield {"name": name or _BLANK, "value": block or _BLANK, "inline": False}
            name = ""


def _pages(card: Card, detail: bool, share: int | None = None) -> list[list[Json]]:
    colour, title = _COLOURS[card.tone], clip(escape(card.title), TITLE)
    footer = card.footer if detail else " · ".join(filter(None, [card.footer, _TRIMMED]))
    description, *overflow = _blocks(list(map(line, card.lines)), DESCRIPTION)
    embed: Json = {"color": colour, "title": title, "description": description, "fields": []}
    pages, room = [[embed]], MESSAGE - size(title + description + footer)
    for block in overflow:
        embed = {"color": colour, "description": block, "fields": []}
        pages, room = [*pages, [embed]], MESSAGE - size(block + footer)
    for field in _fields(card.sections, detail, share):
        need = size(field["name"] + field["value"])
        if need > room or len(embed["fields"]) == FIELDS:
            if need > room or len(pages[-1]) == EMBEDS:
                pages, room = [*pages, []], MESSAGE - size(footer)
            embed = {"color": colour, "fields": []}
            pages[-1].append(embed)
        embed["fields"].append(field)
        room -= need
    if footer:
        embed["footer"] = {"text": footer}
    return pages


def _fair_share(card: Card) -> int:
    """The room for each section's lines, if all the headings are to fit one message."""
    fixed = [card.title, card.footer, _TRIMMED, *(section.heading for section in card.sections)]
    used = sum(size(text) + 1 for text in [*map(escape, fixed), *map(line, card.lines)])
    return max(20, (MESSAGE - used) // len(card.sections))


def render(card: Card, one_message: bool = False) -> list[list[discord.Embed]]:
    """The embeds of each message. Detail gives way first; then lines run on, or are cut short."""
    pages = _pages(card, detail=True)
    if len(pages) > 1 and any(section.detail for section in card.sections):
        pages = _pages(card, detail=False)
    if len(pages) > 1 and one_message:
        pages = _pages(card, detail=False, share=_fair_share(card))
    return [[discord.Embed.from_dict(embed) for embed in page] for page in pages]


def is_trimmed(page: Sequence[discord.Embed]) -> bool:
    return _TRIMMED in (page[-1].footer.text or "")
