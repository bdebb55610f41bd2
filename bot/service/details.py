"""Details: all the working of one rest, a character at a time."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from bot.engine.actions import Details
from bot.engine.state import Event
from bot.engine.text.cards import Button, Card, Line, Section, Strong
from bot.service.job import Job
from bot.service.replies import Reply
from bot.store import journal
from bot.store.campaigns import Record

# A rest longer than this is grouped a part at a time.
ENTRIES_A_PART = 300
LINES_A_PAGE = 24


def working(event: Event) -> list[str]:
    """An event's lines, and the numbers of any rules that they do not give themselves."""
    words = set(re.findall(r"\w+", " ".join([event.headline, *event.lines])))
    if unsaid := [number for number in event.rules if number not in words]:
        return [*event.lines, f"📖 {', '.join(unsaid)}"]
    return list(event.lines)


def rules_applied(record: Record, events: Iterable[Event]) -> list[Section]:
    """The sentence of each rule that these events name, once, to close a page."""
    lines: list[Line] = []
    for number in dict.fromkeys(number for event in events for number in event.rules):
        if sentence := record.ruleset.explain(record.state, number):
            lines.append((Strong(number), f" {sentence}"))
    return [Section("📖 The rules", lines)] if lines else []


def _subject(event: Event) -> int:
    """0 for what concerns the whole party."""
    return event.about[0] if event.about else 0


def _heading(record: Record, event: Event) -> str:
    if not event.about:
        return "The party"
    if character := record.state.characters.get(event.about[0]):
        return character.name
    return event.names[0] if event.names else "Someone who has left"


def _sections(record: Record, events: Sequence[Event]) -> list[Section]:
    sections = []
    for _, group in groupby(events, _subject):
        theirs = list(group)
        lines: list[Line] = []
        for event in theirs:
            lines += [(Strong(event.headline),), *working(event)]
        sections.append(Section(_heading(record, theirs[0]), lines))
    return sections


def _page_starts(events: Sequence[Event]) -> list[int]:
    """A page ends between two characters, unless one of them needs more than a page."""
    starts, used, at = [0], 0, 0
    for _, group in groupby(events, _subject):
        sizes = [1 + len(working(event)) for event in group]
        if used and used + sum(sizes) > LINES_A_PAGE:
            starts.append(at)
            used = 0
        for size in sizes:
            if used and used + size > LINES_A_PAGE:
                starts.append(at)
                used = 0
            used, at = used + size, at + 1
    return starts


async def show(job: Job, action: Details) -> Reply:
    record, rest = job.record, action.rest
    entries, next_part = await journal.of_rest(job.db, record.id, rest, action.seq, ENTRIES_A_PART)
    events = sorted((event for entry in entries for event in entry.events), key=_subject)
    if not events:
        lines = ["Nothing of that rest stands: it was taken back. /log has what was rolled."]
        return job.reply(Card("Details", lines, private=True))
    starts = _page_starts(events)
    page = sum(start <= action.skip for start in starts[1:])
    shown = events[starts[page] : [*starts, len(events)][page + 1]]
    buttons = []
    if page + 1 < len(starts):
        buttons.append(Button("Next", Details(rest, action.seq, starts[page + 1]), "primary"))
    elif next_part:
        buttons.append(Button("Next", Details(rest, next_part), "primary"))
    if page:
        buttons.append(Button("Back", Details(rest, action.seq, starts[page - 1])))
    elif action.seq:
        buttons.append(Button("Back to the start", Details(rest)))
    footer = f"Page {page + 1} of {len(starts)}" if len(starts) > 1 else ""
    sections = _sections(record, shown) + rules_applied(record, shown)
    return job.reply(Card("Details of the rest", [], sections, [buttons], footer, "rest", True))
