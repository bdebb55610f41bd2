"""/undo and Redo: who may take back which steps, and the cards that report it."""

import time
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from bot.engine.actions import Details, Offered, Resume, Undo, UpdateHP, Who
from bot.engine.cards import Button, Card, Line
from bot.engine.formatting import count, join_some, signed
from bot.engine.outcome import Placement
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import Campaign, Character, Event, EventKind
from bot.play import party
from bot.play.names import find
from bot.play.rests import rest_card
from bot.service.blocking import format_still_benched
from bot.service.caller import stamp_of
from bot.service.job import Commands, Job
from bot.service.replies import Reply, RestUpdate
from bot.store import campaigns, history, journal, undoing
from bot.store.campaigns import Record
from bot.store.history import Entry
from bot.store.undoing import UndoPlan

_MAX_LISTED = 10
_FRESH_SECONDS = 10 * 60


class Redo(Offered, frozen=True):
    lasts = "campaign"
    undo: int


def _list_headlines(icon: str, headlines: Sequence[str]) -> list[str]:
    lines = [f"{icon} {headline}" for headline in headlines[:_MAX_LISTED]]
    if len(headlines) > _MAX_LISTED:
        lines.append(f"and {len(headlines) - _MAX_LISTED} more")
    return lines


async def _plan_last_step(job: Job) -> UndoPlan:
    """Plan an undo of the campaign's newest step, whoever made it. Refuse if there is none."""
    db, record = job.db, job.record
    if entry := await journal.last_step(db, record.id, record.undo_to):
        return UndoPlan([entry], history.apply_image(record.ruleset, record.state, entry.before))
    why = "There is nothing more to undo"
    oldest = record.revision - undoing.MAX_ENTRIES
    if await journal.last_step(db, record.id, record.revision, oldest):
        why += ": undo stops where characters were moved"
    raise Refusal(f"{why}. A GM's /adjust can correct a sheet.")


async def _search_journal(
    job: Job, search: Callable[..., UndoPlan | None], *arguments: int | None
) -> UndoPlan | None:
    """Run `search` on the journal without the lock. Refuse if the campaign changes meanwhile."""
    old = job.record
    async with job.db.released() as store, store.batch():
        plan = await store.read(search, old, *arguments)
    now = await campaigns.by_id(job.db, old.guild, old.id)
    if now is None or now.revision != old.revision:
        raise Refusal("Something else was done just then. Look at /log, and try again.")
    job.record_or_none = now  # whose GMs may have been changed through a split
    await job.require_no_erasure(job.record)
    return plan


async def _callers_last_step(job: Job) -> Entry | None:
    oldest = job.record.revision - undoing.MAX_ENTRIES
    return await journal.last_step_by(job.db, job.record.id, job.caller.user, oldest)


async def _require_may_undo(job: Job, entry: Entry | None) -> None:
    """Refuse a player's undo unless the entry is their own newest step, and rolled no dice."""
    if entry is None or entry.actor != job.caller.user:
        deed = "undo someone else's action"
    elif entry.undone or entry != await _callers_last_step(job):
        deed = "undo more than your newest action"
    elif any(event.rolls for event in entry.events):
        deed = "undo a roll of the dice"
    else:
        return
    job.require_gm(deed)


async def _plan_older_step(job: Job, seq: int | None, character: int | None) -> UndoPlan:
    """Plan an undo of entry `seq`, or of that character's last step, keeping any newer steps.

    Refuses if the step is out of reach, or cannot be taken back by itself.
    """
    try:
        plan = await _search_journal(job, undoing.plan_step_undo, seq, character)
    except undoing.UndoConflict as conflict:
        await _require_may_undo(job, conflict.target)
        who = "You" if job.actor.gm else "Only a GM"
        raise Refusal(
            f"That cannot be taken back by itself: {conflict.target.headline}.\n{conflict.why}\n"
            f"{who} can put it right: /adjust corrects a sheet, and /undo, "
            f"{conflict.newer_steps + 1} times, takes back that and everything since."
        ) from None
    if plan is None:
        raise Refusal(
            f"No such action is within reach: I look back {undoing.MAX_STEPS_BACK} actions, "
            "and undo stops where characters were moved. A GM's /adjust can correct a sheet."
        )
    return plan


async def _plan_one_step(job: Job, who: Who) -> UndoPlan:
    """Plan an undo of the last step involving `who`, or else the caller's (for a GM, anyone's).

    Refuses a player whatever only a GM may undo.
    """
    record = job.record
    if who is not None:
        plan = await _plan_older_step(job, None, find(record.state, who, job.actor).id)
    else:
        plan = await _plan_last_step(job)
        if not job.actor.gm and plan.entries[0] != (own := await _callers_last_step(job)):
            await _require_may_undo(job, own)
            plan = await _plan_older_step(job, own.seq if own else None, None)
    await _require_may_undo(job, plan.entries[0])
    if undoing.begins_or_ends_a_rest(plan.state, job.record.state):
        job.require_gm("undo the start or the end of a rest")
    if await journal.was_by_gm(job.db, record.id, plan.entries[0].seq):
        job.require_gm("undo what was done as a GM")
    return plan


async def _confirm_if_in_doubt(job: Job, action: Undo, plan: UndoPlan) -> None:
    """Ask to confirm if `action.asks`, or if newer entries suggest another step was meant."""
    (entry,) = plan.entries
    lines = [f"↩️ {entry.headline} (entry {entry.seq})"]
    if removed := _removed_character_names(job.record, plan):
        lines.append(f"It removes {join_some(removed)}.")
    old = time.time() - entry.at > _FRESH_SECONDS
    # The user may mean a choice of their own that undo passes over, such as /character use.
    last = await undoing.last_undo(job.db, job.record.id)
    since = max(entry.seq, last.seq if last else 0)
    chose = await journal.has_acted_since(job.db, job.record.id, job.caller.user, since)
    in_doubt = (plan.new_links and (old or removed)) or (chose and (removed or not job.actor.gm))
    if action.asks or in_doubt:
        confirm(job.move, "Take this back?", lines)


async def _plan_last_rest(job: Job) -> UndoPlan:
    """Plan a GM's undo of the whole rest, asking first if it would take back other things too."""
    job.require_gm("undo a whole rest")
    plan = await _search_journal(job, undoing.plan_rest_undo)
    job.require_gm("undo a whole rest")  # again, since the lock was released
    if plan is None:
        raise Refusal("No whole rest is within reach. /undo alone takes back the last action.")
    if others := _headlines_outside_rest(plan):
        lines = [f"That also takes back {count(len(others), 'action')} apart from the rest:"]
        lines += _list_headlines("↩️", others)
        if removed := _removed_character_names(job.record, plan):
            lines.append(f"It removes {join_some(removed)}, made since it began.")
        confirm(job.move, "Take back the whole rest?", lines)
    return plan


def _headlines_outside_rest(plan: UndoPlan) -> list[str]:
    return [entry.headline for entry in plan.entries[:-1] if not entry.rest_step]


def _removed_character_names(record: Record, plan: UndoPlan) -> list[str]:
    return [c.name for id, c in record.state.characters.items() if id not in plan.state.characters]


def _repeat_event(event: Event, kind: EventKind) -> Event:
    """Return an event of this kind with only the given event's headline and characters."""
    return Event(event.headline, about=event.about, names=event.names, kind=kind)


def _restored_record(job: Job, state: Campaign) -> tuple[Record, list[Character]]:
    """Return the campaign in that state, and any blocked players' characters that stay benched.

    A GM's undo makes all older buttons stale. A player's undo leaves them working.
    """
    old = job.record
    allowed_back = {c.id for c in old.blocked_characters_in_play()}  # by a GM, on purpose
    in_play = replace(old, state=state).blocked_characters_in_play()
    kept_out = [character for character in in_play if character.id not in allowed_back]
    new = replace(old, state=campaigns.with_benched(state, kept_out))
    if job.actor.gm:
        new = replace(new, undone_at=old.revision + 1)
    return new, kept_out


def _format_clock_change(old: Record, new: Record) -> str:
    times = [old.ruleset.clock.time(record.state.clock) for record in (old, new)]
    return " → ".join(dict.fromkeys(times))


def _reopens_rest(old: Record, new: Record) -> bool:
    return stamp_of(new).rest not in (0, stamp_of(old).rest)


def _build_reply(old: Record, new: Record, card: Card, if_rest_closed: Card | None) -> Reply:
    """Return an undo's or Redo's reply: `card` with the changes to sheets, and the rest card.

    `if_rest_closed` takes the rest card's place if no rest is open now.
    """
    sections = party.describe_differences(old.game, new.game)
    controls = [*card.controls, new.game.sheets.emergency_buttons(new.state.present)]
    card = replace(card, sections=sections, controls=controls)
    shown = rest_card.current_card_if_quick(new.game, new.deadline) or if_rest_closed
    place = Placement.NEW_REST_CARD if _reopens_rest(old, new) else Placement.MESSAGE
    return Reply(card, stamp_of(new), RestUpdate(shown, old.card, place) if shown else None)


async def undo(job: Job, action: Undo) -> Reply:
    """Take back a step or a whole rest, asking first if in doubt, and offer Redo.

    A player may take back only their own newest step, and not a roll or a rest's start or end.
    """
    await job.require_no_erasure(job.record)
    if action.whole_rest and action.who is not None:
        raise Refusal("Name a character, or take back the whole rest, but not both at once.")
    if action.whole_rest:
        plan = await _plan_last_rest(job)
    else:
        plan = await _plan_one_step(job, action.who)
        await _confirm_if_in_doubt(job, action, plan)
    firsts = [entry.events[0] if entry.events else Event(entry.headline) for entry in plan.entries]
    old, events = job.record, [_repeat_event(event, "taken back") for event in firsts]
    title, lines = "Taken back", _list_headlines("↩️", [entry.headline for entry in plan.entries])
    if plan.approved_rest:
        rest = f"{plan.approved_rest}, from {old.ruleset.clock.time(plan.state.clock)}"
        title = "The whole rest is taken back"
        lines = _list_headlines("↩️", [rest, *_headlines_outside_rest(plan)])
        events.insert(0, Event(f"The whole rest: {rest}", kind="rest taken back"))
    elif action.whole_rest:
        title = "The request for a rest is taken back"
        lines.append("It was never approved. Any earlier rest still stands.")
    if plan.new_links:
        lines.append("Everything done since still stands.")
    new, kept_out = _restored_record(job, plan.state)
    new = await undoing.save_undo(job.db, old, new, plan, events, job.author)
    lines += format_still_benched(kept_out)
    buttons = [Button("Redo", Redo(new.revision))]
    if _reopens_rest(old, new) and new.state.in_rest:
        buttons.append(Button("Undo the whole rest", Undo(whole_rest=True)))
    footer = f"{_format_clock_change(old, new)} · What was rolled stays in /log."
    closed = None
    if not plan.new_links and any(entry.rest for entry in plan.entries):
        closed = Card("Rest taken back", ["This was undone."], tone="warning")
    return _build_reply(old, new, Card(title, lines, (), [buttons], footer, "warning"), closed)


def _rest_ended_again_card(old: Record, new: Record, rest: int, headlines: Sequence[str]) -> Card:
    """Return the last card of a rest whose end Redo has put back.

    The rest's story is gone, so the card shows only each sheet before and after the rest.
    """
    sheets, now = new.game.sheets, new.state
    befores = {id: c.sheet for id, c in old.state.characters.items()}
    if stamp_of(old).rest == rest:
        befores |= {id: member.before for id, member in old.state.resting.items()}
    lines: list[Line] = list(headlines)
    for character in now.present:
        before = befores.get(character.id, character.sheet)
        fate = sheets.condition(before) != sheets.condition(character.sheet)
        if fate or sheets.values(before) != sheets.values(character.sheet):
            lines.append(sheets.line(character, before, resting=True))
        if gain := sheets.hit_points(character.sheet) - sheets.hit_points(before):
            lines.append(f"In all {signed(gain)}")
    button, interrupted = Button("Details", Details(rest)), now.interrupted
    if interrupted and interrupted.id == rest:
        button = Button("Resume", Resume(rest), "primary")
    buttons = [*new.game.summary_buttons(rest), button]
    if now.finished and now.finished.id == rest:
        buttons.insert(-1, Button("Update HP", UpdateHP(as_of=now.finished.began)))
    return Card("The rest is over again", lines, controls=[buttons], tone="rest")


async def redo(job: Job, action: Redo) -> Reply:
    """Put back what an undo took back. Refuse if any step has been made or undone since.

    A player may put back only an undo of their own.
    """
    db, old = job.db, job.record
    entry = await journal.get_entry(db, old.id, action.undo)
    if entry is None or entry.actor != job.caller.user:
        job.require_gm("put back what someone else undid")
    elif await journal.was_by_gm(db, old.id, entry.seq):
        job.require_gm("put back what was undone as a GM")
    await job.require_no_erasure(job.record)
    last = await undoing.last_undo(db, old.id)
    if not (entry and last and last.seq == entry.seq and last.undo_to_after == old.undo_to):
        raise Refusal("Something else has been done since that undo, so it cannot be put back.")
    events = [_repeat_event(event, "put back") for event in reversed(entry.events)]
    if entry.events[0].kind == "rest taken back":
        events.insert(0, events.pop())  # its name stays first
    new, kept_out = _restored_record(job, history.apply_image(old.ruleset, old.state, last.image))
    new = await undoing.save_redo(db, old, new, last, events, job.author)
    lines = _list_headlines("↪️", [event.headline for event in events])
    footer = f"{_format_clock_change(old, new)} · Nothing was rolled again."
    oldest = await journal.get_entry(db, old.id, min(last.steps))
    closed = None
    if oldest and oldest.rest and not last.old_links:
        closed = _rest_ended_again_card(old, new, oldest.rest, lines)
    card = Card("Put back", [*lines, *format_still_benched(kept_out)], footer=footer)
    return _build_reply(old, new, card, closed)


COMMANDS: Commands = {Undo: undo, Redo: redo}
