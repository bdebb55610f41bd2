"""Reading the journal: /log, a rest's Details, and Peek, which shows hidden rolls."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from bot.engine.actions import Action, Adjust, Details, FightForLife, Peek, SetHP, ShowLog
from bot.engine.cards import Button, Card, Line, Mention, Section, Strong
from bot.engine.formatting import event_title
from bot.engine.refusal import Refusal
from bot.engine.state import Actor, Event
from bot.play.names import find
from bot.service.job import Commands, Job
from bot.service.replies import Reply
from bot.store import journal
from bot.store.campaigns import Record
from bot.store.history import Entry

_PEEK_ENTRIES = 40
_PEEK_ROLLS = 5
# Anyone could read a command's options off a public answer.
PRIVATE_ANSWER = Card("", ["Only you can see what you typed."], private=True)

# Details loads this many of a rest's entries at a time, and groups them by character.
ENTRIES_A_PART = 300
# In characters of text. The rules' sentences come on top, and it must all fit one message.
TEXT_A_PAGE = 2600
_MIN_LINE_SIZE = 30

_ENTRIES_PER_PAGE = 6
_EVENTS_PER_PAGE = 12


def _secret_lines(record: Record, viewer: Actor, event: Event) -> list[str]:
    """Return the event's secret lines, if the viewer may know them."""
    subject = record.state.characters.get(event.about[0]) if event.about else None
    if not viewer.may_know(subject, event.audience):
        return []
    return [f"🔒 {line}" for line in event.secret]


def options_reveal_secrets(record: Record, action: Action) -> bool:
    """Return whether a command's options could give away a value that the campaign hides.

    Every /adjust counts, or the table could tell from its answer that saves were changed.
    """
    if record.game.sheets.secret_audience() is None:
        return False
    match action:
        case SetHP(value=str(value)):
            return not value.strip().isdecimal()
        case FightForLife():
            return bool(action.modifier or action.roll)
    return isinstance(action, Adjust)


async def peek(job: Job, action: Peek) -> Reply:
    """Privately show the hidden values and recent hidden rolls the caller may know, or refuse."""
    record, viewer = job.record, job.actor
    campaign, sheets = record.state, record.game.sheets
    audience, lines = sheets.secret_audience() or "gm", list[Line]()
    for character in campaign.present:
        if viewer.may_know(character, audience) and (values := sheets.secrets(character.sheet)):
            text = " · ".join(f"{label} {value}" for label, value in values.items())
            lines.append((Strong(character.name), f" {text}"))
    entries, _ = await journal.log_page(job.db, record.id, None, record.revision, _PEEK_ENTRIES)
    events = (event for entry in entries if not entry.undone for event in reversed(entry.events))
    latest = [
        Section(e.headline, known) for e in events if (known := _secret_lines(record, viewer, e))
    ]
    if not (lines or latest):
        whose = "a GM" if audience == "gm" else "their player or a GM"
        raise Refusal(f"There is nothing here for you to see. Hidden rolls are only for {whose}.")
    footer = "The newest roll is first. Only you can see this."
    return job.reply(Card("🔒 Peek", lines, latest[:_PEEK_ROLLS], footer=footer, private=True))


def _lines_with_rules(event: Event) -> list[str]:
    """Return an event's lines, adding the number of each rule applied that they do not cite."""
    words = set(re.findall(r"\w+", " ".join([event.headline, *event.lines])))
    if uncited := ", ".join(number for number in event.rules if number not in words):
        return [*event.lines[:-1], " · ".join([*event.lines[-1:], f"📖 {uncited}"])]
    return list(event.lines)


def _rules_section(record: Record, events: Iterable[Event]) -> list[Section]:
    """Return a section with the text of each rule that these events applied, if any."""
    numbers = dict.fromkeys(number for event in events for number in event.rules)
    if not numbers:
        return []
    rulebook = record.game.rulebook()
    lines: list[Line] = []
    for number in numbers:
        if sentence := rulebook.find_rule_text(number):
            lines.append((Strong(number), f" {sentence}"))
    return [Section("📖 The rules", lines)] if lines else []


def _subject_id(event: Event) -> int:
    """Return the id of the character that the event is about, or 0 for the whole party."""
    return event.about[0] if event.about and event.kind != "list title" else 0


def _subject_name(record: Record, event: Event) -> str:
    if not _subject_id(event):
        return "The party"
    if character := record.state.characters.get(event.about[0]):
        return character.name
    return event.names[0] if event.names else "Someone who has left"


def _sections_by_character(record: Record, viewer: Actor, events: Sequence[Event]) -> list[Section]:
    sections = []
    for _, group in groupby(events, _subject_id):
        theirs = list(group)
        lines: list[Line] = []
        for event in theirs:
            lines.append((Strong(event_title(event)),))
            lines += _lines_with_rules(event) + _secret_lines(record, viewer, event)
        sections.append(Section(_subject_name(record, theirs[0]), lines))
    return sections


def _padded_text_length(event: Event) -> int:
    return sum(max(len(line), _MIN_LINE_SIZE) for line in (event_title(event), *event.lines))


def _page_starts(events: Sequence[Event]) -> list[int]:
    """Return the index that starts each page, keeping a character's events together if they fit."""
    starts, used, at = [0], 0, 0
    for _, group in groupby(events, _subject_id):
        sizes = list(map(_padded_text_length, group))
        for index, size in enumerate(sizes):
            needed = sum(sizes) if index == 0 else size
            if used and used + needed > TEXT_A_PAGE:
                starts.append(at)
                used = 0
            used, at = used + size, at + 1
    return starts


async def show_rest_details(job: Job, action: Details) -> Reply:
    record, rest, seq = job.record, action.rest, action.seq
    entries, next_part = await journal.rest_page(job.db, record.id, rest, seq, ENTRIES_A_PART)
    if not entries:
        lines = ["Nothing of that rest stands: it was taken back. /log has what was rolled."]
        return job.reply(Card("Details", lines, private=True))
    logged = (event for entry in entries for event in entry.events)
    events = sorted((e for e in logged if _subject_id(e) or e.lines or e.rules), key=_subject_id)
    starts = _page_starts(events)
    page = sum(start <= action.skip for start in starts[1:])
    shown = events[starts[page] : [*starts, len(events)][page + 1]]
    buttons = []
    if page + 1 < len(starts):
        buttons.append(Button("Next", Details(rest, seq, starts[page + 1]), "primary"))
    elif next_part:
        buttons.append(Button("Next", Details(rest, next_part), "primary"))
    if page:
        buttons.append(Button("Back", Details(rest, seq, starts[page - 1])))
    elif seq:
        buttons.append(Button("Back to the start", Details(rest)))
    footer = f"Page {page + 1} of {len(starts)}" if len(starts) > 1 else ""
    sections = _sections_by_character(record, job.actor, shown)
    sections += _rules_section(record, shown)
    lines = [] if events else ["Nothing has been rolled or worked out."]
    return job.reply(Card("Details of the rest", lines, sections, [buttons], footer, "rest", True))


def _entry_section(
    record: Record, entry: Entry, events: list[Event], viewer: Actor | None = None
) -> Section:
    """Return a log section with these events of an entry, and any secrets `viewer` may know."""
    when = f"{record.ruleset.clock.time(entry.clock)} · "
    no_actor = "Respite" if entry.events and entry.events[0].kind == "by bot" else "someone"
    lines: list[Line] = [(when, Mention("user", entry.actor) if entry.actor else no_actor)]
    for event in events:
        if event is not events[0]:
            lines.append((Strong(event_title(event)),))
        lines += _lines_with_rules(event)
        if viewer:
            lines += _secret_lines(record, viewer, event)
    headline = event_title(events[0]) if events else entry.headline
    if entry.undone:
        headline += " (undone)"
    return Section(f"{entry.seq}. {headline}", lines)


def repeat_card(record: Record, entry: Entry) -> Card:
    """Return a card that repeats an entry, for an interaction that Discord delivered twice."""
    return Card("", sections=[_entry_section(record, entry, list(entry.events))])


async def show_log(job: Job, action: ShowLog) -> Reply:
    record, actor = job.record, job.actor
    character = None if action.who is None else find(record.state, action.who, actor)
    who = character.id if character else None
    start = min(max(0, action.seq), record.revision) or record.revision
    entries, next_seq = await journal.log_page(job.db, record.id, who, start, _ENTRIES_PER_PAGE)
    sections: list[Section] = []
    shown: list[Event] = []
    older = ShowLog(who, next_seq) if next_seq else None
    events_left, skip = _EVENTS_PER_PAGE, action.skip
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
    sections += _rules_section(record, shown)
    return job.reply(Card(title, lines, sections, [buttons], private=True))


COMMANDS: Commands = {ShowLog: show_log, Details: show_rest_details, Peek: peek}
