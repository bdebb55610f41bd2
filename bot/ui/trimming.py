"""What gives way when a card is too long. Names are Strong or in headings, and go last."""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from bot.engine.actions import Details
from bot.engine.text.cards import Card, Line, Menu, Section, Strong
from bot.ui.markup import clip

_SEE_DETAILS = "Too long to show whole: Details has the rest."
_SEE_LOG = "Too long to show whole: /log has every roll, and /party every sheet."
_LONGEST = 512

Cut = Callable[[int, Line], Line]


def _with_note(card: Card) -> Card:
    buttons = (button for row in card.controls if not isinstance(row, Menu) for button in row)
    note = _SEE_DETAILS if any(isinstance(b.move, Details) for b in buttons) else _SEE_LOG
    return replace(card, footer=" · ".join(filter(None, [card.footer, note])))


def _cut_unnamed(limit: int, line: Line) -> Line:
    if isinstance(line, tuple) and any(isinstance(part, Strong) for part in line):
        return line
    return _cut_plain(limit, line)


def _cut_plain(limit: int, line: Line) -> Line:
    if isinstance(line, tuple):
        return tuple(clip(part, limit) if isinstance(part, str) else part for part in line)
    return clip(line, limit)


def _cut_names(limit: int, line: Line) -> Line:
    if not isinstance(line, tuple):
        return line
    return tuple(Strong(clip(p.text, limit)) if isinstance(p, Strong) else p for p in line)


def _cut(card: Card, cut: Cut, limit: int) -> Card:
    each = partial(cut, limit)
    sections = [Section(s.heading, list(map(each, s.lines))) for s in card.sections]
    return replace(card, lines=list(map(each, card.lines)), sections=sections)


def _cut_least(card: Card, cut: Cut, shortest: int, fits: Callable[[Card], bool]) -> Card:
    limits = range(_LONGEST, shortest - 1, -4)
    first = bisect_left(limits, True, key=lambda limit: fits(_cut(card, cut, limit)))
    return _cut(card, cut, limits[min(first, len(limits) - 1)])


def shortened(card: Card, fits: Callable[[Card], bool]) -> Card:
    """Return the card cut no further than it must be. Every line stays, and names are cut last."""
    card = _with_note(card)
    for cut, shortest in ((_cut_unnamed, 24), (_cut_plain, 8), (_cut_names, 8)):
        if fits(card):
            break
        card = _cut_least(card, cut, shortest, fits)
    return card
