"""Reading the journal: /log, a rest's Details, and Peek at what the table may not see."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from bot.engine.actions import Action, Adjust, Details, FightForLife, Peek, SetHP, ShowLog
from bot.engine.cards import Button, Card, Line, Mention, Section, Strong
from bot.engine.refusal import Refusal
from bot.engine.state import Actor, Event
from bot.play.names import find
from bot.play.unattended import BY_ITSELF
from bot.service.caller import actor_in
from bot.service.job import Commands, Job
from bot.service.replies import Reply
from bot.store import journal
from bot.store.campaigns import Record
from bot.store.history import Entry

_ENTRIES_SEARCHED = 40
_MOST_ROLLS = 5
# Anyone could read a command's options off a public answer.
PRIVATE_ANSWER = Card("", ["Only you can see what you typed."], private=True)

# A rest longer than this is grouped a part at a time.
ENTRIES_A_PART = 300
# Letters and signs. The rules' sentences come on top, and it must all fit one message.
TEXT_A_PAGE = 2600
_LEAST_A_LINE = 30

_ENTRIES_A_PAGE = 6
_EVENTS_A_PAGE = 12


def _known_lines(record: Record, viewer: Actor, event: Event) -> list[str]:
    """Return the event's secret lines, if the viewer may know them."""
    subject = record.state.characters.get(event.about[0]) if event.about else None
    return (
        [f"🔒 {line}" for line in event.secret] if viewer.may_know(subject, event.audience) else []
    )


def in_options(record: Record, action: Action) -> bool:
    """Return whether a command's options may tell what the campaign hides.

    Every /adjust counts, or the table could tell from its answer that saves were changed.
    """
    if record.game.sheets.audience() is None:
        return False
    match action:
        case SetHP(value=str(value)):
            return not value.strip().isdecimal()
        case FightForLife():
            return bool(action.modifier or action.roll)
    return isinstance(action, Adjust)


async def peek(job: Job, action: Peek) -> Reply:
    record, viewer = job.record, actor_in(job.record, job.caller)
    campaign, sheets = record.state, record.game.sheets
    audience, lines = sheets.audience() or "gm", list[Line]()
    for character in campaign.present:
        if viewer.may_know(character, audience) and (values := sheets.secrets(character.sheet)):
            lines.append(
                (
                    Strong(character.name),
                    " " + " · ".join(f"{label} {value}" for label, value in values.items()),
                )
            )
    entries, _ = await journal.page(job.db, record.id, None, record.revision, _ENTRIES_SEARCHED)
    events = (event for entry in entries if not entry.undone for event in reversed(entry.events))
    latest = [
        Section(e.headline, known) for e in events if (known := _known_lines(record, viewer, e))
    ]
    if not (lines or latest):
        whose = "a GM" if audience == "gm" else "their player or a GM"
        raise Refusal(f"There is nothing here for you to see. Hidden rolls are only for {whose}.")
    footer = "The newest roll is first. Only you can see this."
    return job.reply(Card("🔒 Peek", lines, latest[:_MOST_ROLLS], footer=footer, private=True))


def _working(event: Event) -> list[str]:
    """Return an event's lines, with the numbers of any rules that they do not give."""
    words = set(re.findall(r"\w+", " ".join([event.headline, *event.lines])))
    if unsaid := ", ".join(number for number in event.rules if number not in words):
        return [*event.lines[:-1], " · ".join([*event.lines[-1:], f"📖 {unsaid}"])]
    return list(event.lines)


def _rules_applied(record: Record, events: Iterable[Event]) -> list[Section]:
    """Return a section with the sentence of each rule that these events name, if any."""
    numbers = dict.fromkeys(number for event in events for number in event.rules)
    if not numbers:
        return []
    rulebook = record.game.rulebook()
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


def _sections_by_character(record: Record, viewer: Actor, events: Sequence[Event]) -> list[Section]:
    sections = []
    for _, group in groupby(events, _subject):
        theirs = list(group)
        lines: list[Line] = []
        for event in theirs:
            lines += [
                (Strong(event.headline),),
                *_working(event),
                *_known_lines(record, viewer, event),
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


async def details(job: Job, action: Details) -> Reply:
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
    sections = _sections_by_character(record, actor_in(record, job.caller), shown) + _rules_applied(
        record, shown
    )
    lines = [] if events else ["Nothing has been rolled or worked out."]
    return job.reply(Card("Details of the rest", lines, sections, [buttons], footer, "rest", True))


def _entry_section(
    record: Record, entry: Entry, events: list[Event], viewer: Actor | None = None
) -> Section:
    when = f"{record.ruleset.clock.time(entry.clock)} · "
    nobody = "Respite" if entry.events and BY_ITSELF in entry.events[0].lines else "someone"
    lines: list[Line] = [(when, Mention("user", entry.actor) if entry.actor else nobody)]
    for event in events:
        if event is not events[0]:
            lines.append((Strong(event.headline),))
        lines += _working(event)
        if viewer:
            lines += _known_lines(record, viewer, event)
    headline = events[0].headline if events else entry.headline
    if entry.undone:
        headline += " (undone)"
    return Section(f"{entry.seq}. {headline}", lines)


def retell(record: Record, entry: Entry) -> Card:
    """Return an entry's outcome again, for an interaction that Discord delivered twice."""
    return Card("", sections=[_entry_section(record, entry, list(entry.events))])


async def show(job: Job, action: ShowLog) -> Reply:
    record = job.record
    actor = actor_in(record, job.caller)
    character = None if action.who is None else find(record.state, action.who, actor)
    who = character.id if character else None
    start = min(max(0, action.seq), record.revision) or record.revision
    entries, following = await journal.page(job.db, record.id, who, start, _ENTRIES_A_PAGE)
    sections: list[Section] = []
    shown: list[Event] = []
    older = ShowLog(who, following) if following else None
    events_left, skip = _EVENTS_A_PAGE, action.skip
    for entry in entries:
        events = [e for e in entry.events if who is None or who in e.about][skip:]
        if events_left == 0:
            older = ShowLog(who, entry.seq)
            break
        sections.append(_entry_section(record, entry, events[:events_left], actor))
        shown += events[:events_left]
        if len(events) > events_left:
            older = ShowLog(who, entry.seq, skip + events_left)
            break
        events_left, skip = events_left - len(events), 0
    buttons = [Button("Older", older, "primary")] if older else []
    if action.seq:
        buttons.append(Button("Newest", ShowLog(who)))
    title = f"Log: {character.name}" if character else "Log"
    lines = [] if sections else ["Nothing has happened yet."]
    sections += _rules_applied(record, shown)
    return job.reply(Card(title, lines, sections, [buttons], private=True))


COMMANDS: Commands = {ShowLog: show, Details: details, Peek: peek}
