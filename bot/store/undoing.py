"""Planning an undo of an older step or of the last rest, and saving an undo or a Redo.

A *step* is a journal entry that can be undone. It has a before-image, the edits that turn the
campaign back, and the seq of the `previous` step. A campaign's `undo_to` is the seq of its newest
step, so the steps form a chain. An undo marks its steps as undone, and adds a row to the `redo`
table with all that Redo needs to reverse it.

A step can be undone while newer steps stay, such as one player's mistake during a busy fight, if
no newer step involves the same characters. The newer steps' before-images are rewritten, so that
the history is as if the target step had never been made.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from bot.engine.formatting import join_some
from bot.engine.ruleset import Ruleset
from bot.engine.state import Campaign, Event, Rest
from bot.store import history, journal
from bot.store.campaigns import Record, as_json
from bot.store.database import Session
from bot.store.history import NO_IMAGE, Entry
from bot.store.journal import Author, image_to_column

MAX_ENTRIES = 1000  # that one undo may read or take back
MAX_STEPS_BACK = 50  # newer steps, under which an undo looks for its target
_MAX_BYTES = 4 * 2**20
_SET_UNDONE = (
    "UPDATE journal SET undone = ? WHERE campaign = ? AND seq IN (SELECT value FROM json_each(?))"
)


class StepLink(Struct, frozen=True, array_like=True):
    """A step's place in the chain: the step before it, and the before-image that leads there."""

    seq: int
    previous: int
    before: Raw


class UndoPlan(Struct, frozen=True):
    """The steps that an undo takes back, newest first, and the campaign's state without them.

    If newer steps are to stay, `new_links` replace their `old_links`, so that the chain skips the
    step that is taken back.
    """

    entries: list[Entry]
    state: Campaign
    approved_rest: str = ""  # the name of a whole rest that it takes back, if that was approved
    new_links: Sequence[StepLink] = ()
    old_links: Sequence[StepLink] = ()


class RedoRow(Struct, frozen=True):
    """What Redo needs to reverse the undo in journal entry `seq`."""

    seq: int
    steps: list[int]  # the seqs of the steps that were taken back
    undo_to_before: int
    undo_to_after: int
    image: Raw  # the edits that put the steps back
    old_links: Sequence[StepLink]


class PastStep(Struct, frozen=True):
    """A journal entry that can be undone, with the campaign before and after it."""

    entry: Entry
    before: Campaign
    after: Campaign

    @property
    def characters(self) -> set[int]:
        """Return the ids of the characters that the step changed or names, such as a healer."""
        everyone = self.before.characters.keys() | self.after.characters.keys()
        changed = {id for id in everyone if _data_on(self.before, id) != _data_on(self.after, id)}
        return changed.union(self.entry.about)


class UndoConflict(Exception):
    """The `target` step cannot be undone alone, for a reason `why` among its `newer_steps`."""

    def __init__(self, target: Entry, why: str, newer_steps: int) -> None:
        self.target, self.why, self.newer_steps = target, why, newer_steps


def begins_or_ends_a_rest(before: Campaign, after: Campaign) -> bool:
    """Return whether a rest began or ended between the two states.

    An approval may do both at once, and then only the clock shows it.
    """
    return before.in_rest != after.in_rest or bool(before.rest and before.clock != after.clock)


def plan_rest_undo(db: sqlite3.Connection, record: Record) -> UndoPlan | None:
    """Plan an undo of every step since the last rest was asked for. None if out of reach."""
    entries: list[Entry] = []
    bytes_left, approved, name = _MAX_BYTES, False, ""
    newest_first = journal.newest_first(db, record.id, record.undo_to)
    for entry, before, after in history.past_states(record, newest_first):
        if before is None:
            continue
        entries.append(replace(entry, events=entry.events[:1], before=NO_IMAGE))
        bytes_left -= len(msgspec.json.encode(entry))
        if after.finished and after.finished.id == entry.seq:  # one press played the whole rest
            name = record.ruleset.bind(replace(after, rest=after.finished)).rest.name()
            return UndoPlan(entries, before, name)
        approved |= after.in_rest or begins_or_ends_a_rest(before, after)
        if after.rest and not name:
            name = record.ruleset.bind(after).rest.name()
        if after.rest and not before.rest:
            return UndoPlan(entries, before, name if approved else "")
        if len(entries) == MAX_ENTRIES or bytes_left < 0 or not entry.previous:
            break
    return None


def _rest_events_about(rest: Rest, ids: set[int]) -> tuple[Event, ...]:
    """Return the rest's events whose first named character is one of these."""
    return tuple(event for event in rest.events if ids.intersection(event.about[:1]))


def _data_on(campaign: Campaign, id: int) -> tuple[object, ...]:
    """Return the character with that id, and what an approved rest holds about it."""
    character, rest = campaign.characters.get(id), campaign.rest
    if rest is None or not rest.approved:
        return (character,)
    in_rest = rest.members.get(id), rest.outside.get(id), rest.totals.get(id)
    return character, *in_rest, _rest_events_about(rest, {id})


def _revert_keys(old: dict[int, Any], new: dict[int, Any], ids: set[int]) -> dict[int, Any]:
    """Return the values of `old` for these ids, and of `new` for all others."""
    sources = {id: old if id in ids else new for id in old | new}
    return {id: source[id] for id, source in sources.items() if id in source}


def _revert_characters(target: PastStep, ids: set[int], state: Campaign) -> Campaign:
    """Return a later state, with these characters as they were before the target step."""
    rest, rest_before, rest_after = state.rest, target.before.rest, target.after.rest
    if rest and rest_before and rest_after and rest.approved:
        length = len(rest_after.events)
        if rest.events[:length] == rest_after.events:
            events = rest_before.events + rest.events[length:]
        else:  # a newer step has rewritten the story, and not just added to it
            events = rest.without(ids).events + _rest_events_about(rest_before, ids)
        rest = replace(
            rest,
            members=_revert_keys(rest_before.members, rest.members, ids),
            outside=_revert_keys(rest_before.outside, rest.outside, ids),
            totals=_revert_keys(rest_before.totals, rest.totals, ids),
            events=events,
        )
    finished = state.finished
    if finished and target.before.finished:
        members = _revert_keys(target.before.finished.members, finished.members, ids)
        finished = replace(finished, members=members)
    characters = _revert_keys(target.before.characters, state.characters, ids)
    active = {user: id for user, id in target.before.active.items() if id in ids}
    reverted = replace(state, characters=characters, active=active, rest=rest, finished=finished)
    return history.with_current_choices(reverted, state)


def _effect_on_everyone(step: PastStep) -> str | None:
    """Return, in words, any change that a step made which concerns every character."""
    before, after = step.before, step.after
    if begins_or_ends_a_rest(before, after):
        return "a rest has begun" if after.in_rest else "a rest has ended"
    if before.clock != after.clock:
        return "time has passed"
    if (before.settings, before.house_rules) != (after.settings, after.house_rules):
        return "the rules have changed"
    return None


def _changes_who_can_help(ruleset: Ruleset, target: PastStep, ids: set[int]) -> bool:
    """Return whether the step could have changed others' rolls in a rest, as by waking a bard."""

    def helpers(state: Campaign) -> dict[int, object]:
        sheets = ruleset.bind(state).sheets
        able = (c for c in state.living if c.id in ids and sheets.can(c.sheet, "act"))
        return {c.id: getattr(c.sheet, "traits", None) for c in able}

    return target.after.in_rest and helpers(target.before) != helpers(target.after)


def _conflicts(ruleset: Ruleset, target: PastStep, newer: Sequence[PastStep]) -> Iterator[str]:
    """Yield a sentence for each reason why the target cannot be undone alone."""
    ids = target.characters
    affects_rolls = _changes_who_can_help(ruleset, target, ids)
    in_play = any(c.id in ids for c in (*target.before.living, *target.after.living))
    for step in newer:
        why = _effect_on_everyone(step)
        if not why and in_play and any(event.for_party for event in step.entry.events):
            why = "an action has involved the whole party"
        if not why and (shared := ids & step.characters):
            everyone = step.after.characters | step.before.characters
            names = [c.name for id, c in everyone.items() if id in shared]
            why = f"another action has involved {join_some(names)}"
        if not why and affects_rolls and any(event.rolls for event in step.entry.events):
            why = "dice have been rolled in the rest, and it changed who could help with them"
        if why:
            yield f"Since then, {why}: {step.entry.headline} (entry {step.entry.seq})."
    if not ids or _revert_characters(target, ids, target.after) != target.before:
        yield "It changed more than its characters, and other things have been done since."


def _plan_keeping(record: Record, target: PastStep, newer: Sequence[PastStep]) -> UndoPlan:
    """Plan an undo of the target that keeps `newer` (oldest first), or raise `UndoConflict`."""
    if why := next(_conflicts(record.ruleset, target, newer), None):
        raise UndoConflict(target.entry, why, len(newer))
    ids, state, previous = target.characters, target.before, target.entry.previous
    new_links = []
    for step in newer:
        after = _revert_characters(target, ids, step.after)
        if fault := next(history.step_faults(record, after, state), None):
            why = f"Without it, after entry {step.entry.seq}, {fault}."
            raise UndoConflict(target.entry, why, len(newer))
        new_links.append(StepLink(step.entry.seq, previous, history.make_image(after, state)))
        state, previous = after, step.entry.seq
    old_links = [StepLink(step.entry.seq, step.entry.previous, step.entry.before) for step in newer]
    return UndoPlan([target.entry], state, new_links=new_links, old_links=old_links)


def plan_step_undo(
    db: sqlite3.Connection, record: Record, seq: int | None, character: int | None
) -> UndoPlan | None:
    """Plan an undo of entry `seq`, or of that character's last step, keeping newer steps.

    Return None if it is out of reach, and raise `UndoConflict` if a newer step depends on it.
    """
    entries = islice(journal.newest_first(db, record.id, record.undo_to), MAX_ENTRIES)
    newer: list[PastStep] = []
    for entry, before, after in history.past_states(record, entries):
        if before is None:
            continue
        step = PastStep(entry, before, after)
        if entry.seq == seq or (character and character in step.characters):
            return _plan_keeping(record, step, newer) if newer else UndoPlan([entry], before)
        newer.insert(0, step)
        if len(newer) == MAX_STEPS_BACK or not entry.previous:
            break
    return None


async def _save_links(db: Session, campaign: int, links: Sequence[StepLink]) -> None:
    sql = "UPDATE journal SET previous = ?, before = ? WHERE campaign = ? AND seq = ?"
    rows = [(link.previous, image_to_column(link.before), campaign, link.seq) for link in links]
    await db.run_many(sql, rows)


async def save_undo(
    db: Session, old: Record, new: Record, plan: UndoPlan, events: list[Event], by: Author
) -> Record:
    """Save an undo that turns the campaign from `old` to `new`. Return the campaign as saved."""
    seqs = as_json([entry.seq for entry in plan.entries])
    if not plan.new_links:
        new = replace(new, undo_to=plan.entries[-1].previous)
    image = image_to_column(history.make_image(new.state, old.state))
    async with db.transaction():
        await db.run(_SET_UNDONE, True, old.id, seqs)
        await _save_links(db, old.id, plan.new_links)
        new = await journal.save(db, old, new, events, by, undoable=False)
        # An earlier undo that was followed by a step can never be redone, even if that step goes.
        sql = "DELETE FROM redo WHERE campaign = ? AND seq < ?"
        await db.run(sql, old.id, plan.entries[0].seq)
        row = old.id, new.revision, seqs, old.undo_to, new.undo_to, image, as_json(plan.old_links)
        await db.run("INSERT INTO redo VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
    return new


async def last_undo(db: Session, campaign: int) -> RedoRow | None:
    """Return the campaign's newest row in the `redo` table, if any."""
    sql = "SELECT seq, steps, was_at, left_at, image, later FROM redo WHERE campaign = ?"
    rows = await db.run(f"{sql} ORDER BY seq DESC LIMIT 1", campaign)
    if not rows:
        return None
    seq, steps, was_at, left_at, image, later = rows[0]
    links = msgspec.json.decode(later, type=list[StepLink])
    return RedoRow(seq, msgspec.json.decode(steps), was_at, left_at, Raw(image.encode()), links)


async def has_redo_row(db: Session, campaign: int, undo: int) -> bool:
    """Return whether the undo in that journal entry still has its row in the `redo` table."""
    return bool(await db.run("SELECT 1 FROM redo WHERE campaign = ? AND seq = ?", campaign, undo))


async def save_redo(
    db: Session, old: Record, new: Record, undo: RedoRow, events: list[Event], by: Author
) -> Record:
    """Save a Redo that turns the campaign from `old` to `new`. Return the campaign as saved."""
    new = replace(new, undo_to=undo.undo_to_before)
    async with db.transaction():
        await db.run(_SET_UNDONE, False, old.id, as_json(undo.steps))
        await _save_links(db, old.id, undo.old_links)
        await db.run("DELETE FROM redo WHERE campaign = ? AND seq = ?", old.id, undo.seq)
        return await journal.save(db, old, new, events, by, undoable=False)
