"""What the table may not see, and Peek, which shows it to whoever may."""

from bot.engine.actions import Action, Adjust, FightForLife, Peek, SetHP
from bot.engine.refusal import Refusal
from bot.engine.state import Actor, Event
from bot.engine.text.cards import Card, Line, Section, Strong
from bot.service.caller import actor_in
from bot.service.job import Job
from bot.service.replies import Reply
from bot.store.campaigns import Record
from bot.store.log import journal

_ENTRIES_SEARCHED = 40
_MOST_ROLLS = 5
# Anyone could read a command's options off a public answer.
PRIVATE_ANSWER = Card("", ["Only you can see what you typed."], private=True)


def known_lines(record: Record, viewer: Actor, event: Event) -> list[str]:
    """Return the event's secret lines, if the viewer may know them."""
    subject = record.state.characters.get(event.about[0]) if event.about else None
    return (
        [f"🔒 {line}" for line in event.secret] if viewer.may_know(subject, event.audience) else []
    )


def in_options(record: Record, action: Action) -> bool:
    """Return whether a command's options may tell what the campaign hides.

    Every /adjust counts, or the table could tell from its answer that saves were changed.
    """
    if record.ruleset.sheets.audience(record.state) is None:
        return False
    match action:
        case SetHP(value=str(value)):
            return not value.strip().isdecimal()
        case FightForLife():
            return bool(action.modifier or action.roll)
    return isinstance(action, Adjust)


async def peek(job: Job, action: Peek) -> Reply:
    record, viewer = job.record, actor_in(job.record, job.caller)
    campaign, sheets = record.state, record.ruleset.sheets
    audience, lines = sheets.audience(campaign) or "gm", list[Line]()
    for character in campaign.present:
        if viewer.may_know(character, audience) and (
            values := sheets.secrets(campaign, character.sheet)
        ):
            lines.append(
                (
                    Strong(character.name),
                    " " + " · ".join(f"{label} {value}" for label, value in values.items()),
                )
            )
    entries, _ = await journal.page(job.db, record.id, None, record.revision, _ENTRIES_SEARCHED)
    events = (event for entry in entries if not entry.undone for event in reversed(entry.events))
    latest = [
        Section(e.headline, known) for e in events if (known := known_lines(record, viewer, e))
    ]
    if not (lines or latest):
        whose = "a GM" if audience == "gm" else "their player or a GM"
        raise Refusal(f"There is nothing here for you to see. Hidden rolls are only for {whose}.")
    footer = "The newest roll is first. Only you can see this."
    return job.reply(Card("🔒 Peek", lines, latest[:_MOST_ROLLS], footer=footer, private=True))
