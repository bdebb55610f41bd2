"""Saving an undo or a Redo, and finding the journal entries that make up the last rest.

A *step* is a journal entry that can be undone. It has a before-image, the edits that turn the
campaign back, and the seq of the `previous` step. A campaign's `undo_to` is the seq of its newest
step, so the steps form a chain. An undo marks its steps as undone, and adds a row to the `redo`
table with all that Redo needs to reverse it.
"""

import sqlite3
from collections.abc import Sequence

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from bot.engine.state import Campaign, Event
from bot.store import history, journal
from bot.store.campaigns import Record, as_json
from bot.store.database import Session
from bot.store.history import NO_IMAGE, Entry
from bot.store.journal import Author, image_to_column

MAX_ENTRIES = 1000  # that one undo may read or take back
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
