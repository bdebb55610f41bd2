"""/log: the journal, newest first."""

from bot.engine.actions import Details, Peek, ShowLog
from bot.engine.state import Actor, Event
from bot.engine.text.cards import Button, Card, Line, Mention, Section, Strong
from bot.play.names import find
from bot.play.unattended import BY_ITSELF
from bot.service.caller import actor_in
from bot.service.history import details, secrets
from bot.service.job import Commands, Job
from bot.service.replies import Reply
from bot.store.campaigns import Record
from bot.store.log import journal
from bot.store.log.history import Entry

ENTRIES_A_PAGE = 6
EVENTS_A_PAGE = 12


def _section(
    record: Record, entry: Entry, events: list[Event], viewer: Actor | None = None
) -> Section:
    when = f"{record.ruleset.clock.time(entry.clock)} · "
    nobody = "Respite" if entry.events and BY_ITSELF in entry.events[0].lines else "someone"
    lines: list[Line] = [(when, Mention("user", entry.actor) if entry.actor else nobody)]
    for event in events:
        if event is not events[0]:
            lines.append((Strong(event.headline),))
        lines += details.working(event)
        if viewer:
            lines += secrets.known_lines(record, viewer, event)
    headline = events[0].headline if events else entry.headline
    if entry.undone:
        headline += " (undone)"
    return Section(f"{entry.seq}. {headline}", lines)


def retell(record: Record, entry: Entry) -> Card:
    """Return an entry's outcome again, for an interaction that Discord delivered twice."""
    return Card("", sections=[_section(record, entry, list(entry.events))])


async def show(job: Job, action: ShowLog) -> Reply:
    record = job.record
    actor = actor_in(record, job.caller)
    character = None if action.who is None else find(record.state, action.who, actor)
    who = character.id if character else None
    start = min(max(0, action.seq), record.revision) or record.revision
    entries, following = await journal.page(job.db, record.id, who, start, ENTRIES_A_PAGE)
    sections: list[Section] = []
    shown: list[Event] = []
    older = ShowLog(who, following) if following else None
    events_left, skip = EVENTS_A_PAGE, action.skip
    for entry in entries:
        events = [e for e in entry.events if who is None or who in e.about][skip:]
        if events_left == 0:
            older = ShowLog(who, entry.seq)
            break
        sections.append(_section(record, entry, events[:events_left], actor))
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
    sections += details.rules_applied(record, shown)
    return job.reply(Card(title, lines, sections, [buttons], private=True))


COMMANDS: Commands = {ShowLog: show, Details: details.show, Peek: secrets.peek}
