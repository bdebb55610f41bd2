"""Details: all the working of one rest, a character at a time."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from bot.engine.actions import Details
from bot.engine.state import Actor, Event
from bot.engine.text.cards import Button, Card, Line, Section, Strong
from bot.service.caller import actor_in
from bot.service.history import secrets
from bot.service.job import Job
from bot.service.replies import Reply
from bot.store.campaigns import Record
from bot.store.log import journal

# A rest longer than this is grouped a part at a time.
ENTRIES_A_PART = 300
# Letters and signs. The rules' sentences come on top, and it must all fit one message.
TEXT_A_PAGE = 2600
_LEAST_A_LINE = 30


def working(event: Event) -> list[str]:
    """Return an event's lines, with the numbers of any rules that they do not give."""
    words = set(re.findall(r"\w+", " ".join([event.headline, *event.lines])))
    if unsaid := ", ".join(number for number in event.rules if number not in words):
        return [*event.lines[:-1], " · ".join([*event.lines[-1:], f"📖 {unsaid}"])]
    return list(event.lines)


def rules_applied(record: Record, events: Iterable[Event]) -> list[Section]:
    """Return a section with the sentence of each rule that these events name, if any."""
    numbers = dict.fromkeys(number for event in events for number in event.rules)
    if not numbers:
        return []
    rulebook = record.ruleset.rulebook_in(record.state)
    lines: list[Line] = []
    for number in numbers:
        if sentence := rulebook.explain(number):
            lines.append((Strong(number), f" {sentence}"))
    return [Section("📖 The rules", lines)] if lines else []


def _subject(event: Event) -> int:
    """Return the id of the character that the event is about, or 0 for the whole party."""
    return event.about[0] if event.about else 0


def _heading(record: Record, event: Event) -> str:
    if not event.about:
        return "The party"
    if character := record.state.characters.get(event.about[0]):
        return character.name
    return event.names[0] if event.names else "Someone who has left"


def _sections(record: Record, viewer: Actor, events: Sequence[Event]) -> list[Section]:
    sections = []
    for _, group in groupby(events, _subject):
        theirs = list(group)
        lines: list[Line] = []
        for event in theirs:
            lines += [
                (Strong(event.headline),),
                *working(event),
                *secrets.known_lines(record, viewer, event),
            ]
        sections.append(Section(_heading(record, theirs[0]), lines))
    return sections


def _size(event: Event) -> int:
    return sum(max(len(line), _LEAST_A_LINE) for line in (event.headline, *event.lines))


def _page_starts(events: Sequence[Event]) -> list[int]:
    """Return the index of each page's first event.

    A page ends between two characters, unless one of them needs more than a page.
    """
    starts, used, at = [0], 0, 0
    for _, group in groupby(events, _subject):
        sizes = list(map(_size, group))
        if used and used + sum(sizes) > TEXT_A_PAGE:
            starts.append(at)
            used = 0
        for size in sizes:
            if used and used + size > TEXT_A_PAGE:
                starts.append(at)
                used = 0
            used, at = used + size, at + 1
    return starts


async def show(job: Job, action: Details) -> Reply:
    record, rest = job.record, action.rest
    entries, next_part = await journal.of_rest(job.db, record.id, rest, action.seq, ENTRIES_A_PART)
    if not entries:
        lines = ["Nothing of that rest stands: it was taken back. /log has what was rolled."]
        return job.reply(Card("Details", lines, private=True))
    told = (event for entry in entries for event in entry.events)
    events = sorted((e for e in told if e.about or e.lines or e.rules), key=_subject)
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
    sections = _sections(record, actor_in(record, job.caller), shown) + rules_applied(record, shown)
    lines = [] if events else ["Nothing has been rolled or worked out."]
    return job.reply(Card("Details of the rest", lines, sections, [buttons], footer, "rest", True))
