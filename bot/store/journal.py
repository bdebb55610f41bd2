"""Saving a change with its journal entry and its rest's deadline, and reading them back."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from bot.engine.settings import Deadline, seconds_to_finish
from bot.engine.state import Campaign, Event
from bot.store.campaigns import Record, as_json, encode_state
from bot.store.database import Session
from bot.store.history import NO_IMAGE, Entry, make_image

# The guild id of a campaign that is still being imported, or is being deleted.
HIDDEN_GUILD = 0
# A batch of long work, or a page, ends once it has this much text.
BATCH_BYTES = 256 * 1024
BATCH_ROWS = 500

_COLUMNS = "journal.seq, at, clock, events, actor, rest, previous, undone, before, rest_step"
_BACKWARDS = f"SELECT {_COLUMNS} FROM journal WHERE campaign = ? AND seq <= ? ORDER BY seq DESC"
_INSERT_CHANGE = f"INSERT INTO change VALUES (?{', ?' * 19})"
_EVENTS = msgspec.json.Decoder(tuple[Event, ...])

Page = tuple[list[Entry], int | None]  # the entries, and the seq that starts the next page


class Author(Struct, frozen=True):
    """The user who makes a change (None for the bot), and the interaction that it came from."""

    user: int | None
    interaction: int | None = None
    press_key: str | None = None  # identifies a button press, so that a repeat is noticed
    gm: bool = False


class PreparedChange(Struct, frozen=True):
    """A change that is ready to be committed, with the campaign as it then will be."""

    record: Record
    values: tuple[object, ...]


def _deadline_after(old: Record, new: Campaign, now: int) -> Deadline | None:
    """Return when an approved rest finishes by itself once `new` is the state, if it does.

    The wait starts when a rest begins, when an undo reopens one, and when the setting changes.
    """
    wait = seconds_to_finish(new.settings)
    if not (wait and new.rest and new.rest.approved):
        return None
    same_rest = old.state.rest and old.state.rest.id == new.rest.id
    if old.deadline and same_rest and wait == seconds_to_finish(old.state.settings):
        return old.deadline
    return Deadline(now + wait)


async def find_overdue_rests(db: Session, now: int) -> list[tuple[int, int]]:
    """Return the server and id of each campaign in play whose rest has passed its deadline.

    A rest that was left for a GM to finish is due again once its campaign has changed.
    """
    return await db.run(
        "SELECT guild, id FROM campaign WHERE finish_at <= ? AND finish_held IS NOT revision "
        "AND EXISTS (SELECT 1 FROM channel WHERE campaign = campaign.id AND playing) "
        "ORDER BY finish_at",
        now,
    )


async def hold_deadline(db: Session, record: Record) -> None:
    """Leave the rest for a GM to finish, until the campaign moves past this record's revision."""
    await db.run("UPDATE campaign SET finish_held = ? WHERE id = ?", record.revision, record.id)


def _from_row(row: Sequence[Any]) -> Entry:
    seq, at, clock, events, actor, rest, previous, undone, before, rest_step = row
    image = Raw(before.encode()) if before else NO_IMAGE
    events, undone, rest_step = _EVENTS.decode(events), bool(undone), bool(rest_step)
    return Entry(seq, at, clock, events, actor, rest, previous, undone, image, rest_step)


def image_to_column(image: Raw) -> str | None:
    """Return the before-image as the text to store, or None for `NO_IMAGE`."""
    return None if image == NO_IMAGE else bytes(image).decode()


def to_row(campaign: int, entry: Entry, author: Author) -> tuple[object, ...]:
    return (
        campaign,
        entry.seq,
        author.interaction,
        author.press_key,
        entry.actor,
        entry.at,
        entry.clock,
        entry.rest,
        entry.previous,
        entry.undone,
        as_json(entry.about),
        as_json(entry.events),
        image_to_column(entry.before),
        entry.rest_step,
        author.gm,
    )


def text_length(row: Sequence[object]) -> int:
    return sum(len(value) for value in row if isinstance(value, str))


async def save(
    db: Session, old: Record, new: Record, events: Sequence[Event], author: Author, undoable: bool
) -> Record:
    """Store `new` with a journal entry for the change from `old`, and return it as stored."""
    return await commit(db, prepare(old, new, events, author, undoable))


def prepare(
    old: Record,
    new: Record,
    events: Sequence[Event],
    author: Author,
    undoable: bool,
    rest_step: bool = False,
) -> PreparedChange:
    """Return the change from `old` to `new` with its journal entry, without storing it.

    `rest_step` marks the step as part of a rest, and not just made while one is open.
    """
    seq, rest = old.revision + 1, new.state.rest or old.state.rest
    rest = rest or (new.state.finished if rest_step else None)  # it began and ended at once
    entry = Entry(seq, int(time.time()), new.state.clock, tuple(events), author.user)
    if undoable:
        entry = replace(entry, before=make_image(new.state, old.state), previous=old.undo_to)
        entry = replace(entry, rest=rest.id if rest else 0, rest_step=rest_step)
    deadline = _deadline_after(old, new.state, entry.at)
    new = replace(new, revision=seq, undo_to=seq if undoable else new.undo_to, deadline=deadline)
    row = to_row(old.id, entry, author)
    # Never commit what would not load again.
    _EVENTS.decode(as_json(entry.events))
    state = encode_state(new.ruleset, new.state)
    owners = as_json(_changed_owners(old.state, new.state))
    values = (*row, state, new.undo_to, new.undone_at, owners, deadline and deadline.at)
    return PreparedChange(new, values)


async def commit(db: Session, change: PreparedChange) -> Record:
    """Store the change in one atomic statement, and return the campaign as stored."""
    await db.run(_INSERT_CHANGE, *change.values)
    return change.record


async def save_and_end_undo(
    db: Session, old: Record, new: Record, events: Sequence[Event], author: Author
) -> Record:
    """Save a change that /undo and Redo can never reach past. Call it within a transaction."""
    await db.run("DELETE FROM redo WHERE campaign = ?", old.id)
    return await save(db, old, replace(new, undo_to=0), events, author, undoable=False)


def _changed_owners(old: Campaign, new: Campaign) -> dict[int, int | None]:
    """Return the new owner of each character whose owner differs, by character id."""
    old_owners = {id: old.characters[id].owner for id in new.characters if id in old.characters}
    return {id: c.owner for id, c in new.characters.items() if c.owner != old_owners.get(id)}


async def _newest(db: Session, where: str, *values: object) -> Entry | None:
    sql = f"SELECT {_COLUMNS} FROM journal WHERE {where} ORDER BY seq DESC LIMIT 1"
    rows = await db.run(sql, *values)
    return _from_row(rows[0]) if rows else None


async def get_entry(db: Session, campaign: int, seq: int) -> Entry | None:
    return await _newest(db, "campaign = ? AND seq = ?", campaign, seq)


async def was_by_gm(db: Session, campaign: int, seq: int) -> bool:
    """Return whether that entry's actor was a GM when the entry was made."""
    sql = "SELECT 1 FROM journal WHERE campaign = ? AND seq = ? AND by_gm"
    return bool(await db.run(sql, campaign, seq))


async def last_step(db: Session, campaign: int, seq: int, oldest: int = 0) -> Entry | None:
    """Return the newest entry, from `seq` back to `oldest`, that undo could take back."""
    where = "campaign = ? AND seq BETWEEN ? AND ? AND before NOTNULL AND NOT undone"
    return await _newest(db, where, campaign, oldest, seq)


async def last_step_by(db: Session, campaign: int, user: int, oldest: int) -> Entry | None:
    """Return the user's newest undo step from seq `oldest` on, even if it has been undone."""
    where = "campaign = ? AND seq >= ? AND actor = ? AND before NOTNULL"
    return await _newest(db, where, campaign, oldest, user)


async def last_entry_of_rest(db: Session, campaign: int, rest: int) -> Entry | None:
    """Return the newest step made while that rest was open, skipping any that are undone."""
    where = "campaign = ? AND rest = ? AND rest > 0 AND NOT undone"
    return await _newest(db, where, campaign, rest)


async def _read_page(db: Session, limit: int, sql: str, *values: object) -> Page:
    """Return up to `limit` of the query's entries, or fewer if they hold too much text."""
    entries: list[Entry] = []
    bytes_left = BATCH_BYTES
    async with db.rows(f"{sql} LIMIT ?", *values, limit + 1) as rows:
        async for row in rows:
            if len(entries) == limit or bytes_left < 0:
                return entries, row[0]
            entries.append(_from_row(row))
            bytes_left -= text_length(row)
    return entries, None


async def log_page(db: Session, campaign: int, character: int | None, seq: int, limit: int) -> Page:
    """Return up to `limit` entries from `seq` backwards: all, or those that name a character."""
    if character is None:
        return await _read_page(db, limit, _BACKWARDS, campaign, seq)
    sql = (
        f"SELECT {_COLUMNS} FROM appearance CROSS JOIN journal USING (campaign, seq) "
        "WHERE appearance.campaign = ? AND character = ? AND appearance.seq <= ? "
        "ORDER BY appearance.seq DESC"
    )
    return await _read_page(db, limit, sql, campaign, character, seq)


async def rest_page(db: Session, campaign: int, rest: int, seq: int, limit: int) -> Page:
    """Return up to `limit` of that rest's entries from `seq` on, leaving out undone ones."""
    sql = (
        f"SELECT {_COLUMNS} FROM journal WHERE campaign = ? AND rest = ? AND rest > 0 "
        "AND seq >= ? AND NOT undone ORDER BY seq"
    )
    return await _read_page(db, limit, sql, campaign, rest, seq)


def newest_first(db: sqlite3.Connection, campaign: int, seq: int = 2**63 - 1) -> Iterator[Entry]:
    """Yield each entry from `seq` backwards, reading lazily."""
    return map(_from_row, db.execute(_BACKWARDS, (campaign, seq)))


async def last_press(db: Session, campaign: int, press_key: str) -> tuple[int, int] | None:
    """Return the seq and the interaction id of the newest entry with that press key."""
    sql = "SELECT seq, interaction FROM journal WHERE campaign = ? AND step = ?"
    rows = await db.run(f"{sql} ORDER BY seq DESC LIMIT 1", campaign, press_key)
    return rows[0] if rows else None


async def has_acted_since(db: Session, campaign: int, user: int, seq: int) -> bool:
    sql = "SELECT 1 FROM journal WHERE campaign = ? AND seq > ? AND actor = ? LIMIT 1"
    return bool(await db.run(sql, campaign, seq, user))
