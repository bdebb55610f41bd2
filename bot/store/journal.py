"""Saving a change with its journal entry, and reading the journal back."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bot.engine.state import AnyCampaign, Event
from bot.store import files, history
from bot.store.campaigns import Record, add_participants, as_json, state_json
from bot.store.database import Session
from bot.store.history import NO_IMAGE, Entry

COLUMNS = "journal.seq, at, clock, events, actor, rest, previous, undone, before"
_INSERT = f"INSERT INTO journal VALUES ({', '.join('?' * 13)})"
_CHANGE = f"INSERT INTO change VALUES ({', '.join('?' * 17)})"
_EVENTS = msgspec.json.Decoder(tuple[Event, ...])


class Author(Struct, frozen=True):
    """Who makes a change, and what it uses up."""

    user: int | None
    interaction: int | None = None
    step: str | None = None


_NOBODY = Author(None)


def from_row(row: Sequence[Any]) -> Entry:
    seq, at, clock, events, actor, rest, previous, undone, before = row
    image = msgspec.Raw(before.encode()) if before else NO_IMAGE
    return Entry(seq, at, clock, _EVENTS.decode(events), actor, rest, previous, bool(undone), image)


def _to_row(campaign: int, entry: Entry, author: Author = _NOBODY) -> tuple[object, ...]:
    return (
        campaign,
        entry.seq,
        author.interaction,
        author.step,
        entry.actor,
        entry.at,
        entry.clock,
        entry.rest,
        entry.previous,
        entry.undone,
        as_json(entry.about),
        as_json(entry.events),
        bytes(entry.before).decode() if entry.can_be_undone else None,
    )


async def save(
    db: Session, old: Record, new: Record, events: Sequence[Event], author: Author, undoable: bool
) -> Record:
    """Store `new`, with an entry that says how it came from `old`, in one atomic statement."""
    seq, rest = old.revision + 1, new.state.rest or old.state.rest
    entry = Entry(seq, int(time.time()), new.state.clock, tuple(events), author.user)
    if undoable:
        image = history.before_image(old.state, new.state)
        entry = replace(entry, before=image, previous=old.undo_to, rest=rest.id if rest else 0)
    new = replace(new, revision=seq, undo_to=seq if undoable else new.undo_to)
    row = _to_row(old.id, entry, author)
    _EVENTS.decode(str(row[-2]))  # never commit what would not load again
    state, owners = state_json(new.ruleset, new.state), as_json(_new_owners(old.state, new.state))
    await db.run(_CHANGE, *row, state, new.undo_to, new.undone_at, owners)
    return new


def _new_owners(old: AnyCampaign, new: AnyCampaign) -> dict[int, int | None]:
    were = {id: character.owner for id, character in old.characters.items()}
    return {id: c.owner for id, c in new.characters.items() if c.owner != were.get(id)}


async def entry(db: Session, campaign: int, seq: int) -> Entry | None:
    sql = f"SELECT {COLUMNS} FROM journal WHERE campaign = ? AND seq = ?"
    return next(map(from_row, await db.run(sql, campaign, seq)), None)


async def page(db: Session, campaign: int, character: int | None, seq: int, n: int) -> list[Entry]:
    """Up to `n` entries from `seq` backwards."""
    if character is None:
        sql = f"SELECT {COLUMNS} FROM journal WHERE campaign = ? AND seq <= ?"
        rows = await db.run(f"{sql} ORDER BY seq DESC LIMIT ?", campaign, seq, n)
    else:
        sql = (
            f"SELECT {COLUMNS} FROM appearance CROSS JOIN journal USING (campaign, seq) "
            "WHERE appearance.campaign = ? AND character = ? AND appearance.seq <= ? "
            "ORDER BY appearance.seq DESC LIMIT ?"
        )
        rows = await db.run(sql, campaign, character, seq, n)
    return [from_row(row) for row in rows]


async def last_of_rest(db: Session, campaign: int, rest: int) -> Entry | None:
    sql = (
        f"SELECT {COLUMNS} FROM journal WHERE campaign = ?1 AND rest = ?2 "
        "AND seq BETWEEN ?2 AND ?2 + 1000 AND NOT undone ORDER BY seq DESC LIMIT 1"
    )
    return next(map(from_row, await db.run(sql, campaign, rest)), None)


async def of_rest(
    db: Session, campaign: int, rest: int, seq: int, n: int
) -> tuple[list[Entry], int | None]:
    """Up to `n` of that rest's entries that stand, from `seq` on, and the seq of the next."""
    sql = (
        f"SELECT {COLUMNS} FROM journal WHERE campaign = ? AND rest = ? AND rest > 0 "
        "AND seq >= ? AND NOT undone ORDER BY seq LIMIT ?"
    )
    rows = await db.run(sql, campaign, rest, seq, n + 1)
    return [from_row(row) for row in rows[:n]], rows[n][0] if rows[n:] else None


async def mark_undone(db: Session, campaign: int, entries: Sequence[Entry]) -> None:
    sql = "UPDATE journal SET undone = 1, before = NULL WHERE campaign = ? AND seq = ?"
    await db.run_many(sql, [(campaign, entry.seq) for entry in entries])


def as_rows(entries: Sequence[Entry]) -> list[tuple[object, ...]]:
    """For `adopt`. This is the slow part, so it is done before the lock is taken."""
    return [_to_row(0, entry)[1:] for entry in entries]


async def adopt(
    db: Session,
    campaign: int,
    rows: Sequence[tuple[object, ...]],
    owners: dict[int, int],
    users: set[int],
) -> None:
    """Give a new campaign the history of an exported one."""
    await db.run_many(_INSERT, ((campaign, *row) for row in rows))
    await db.run_many(
        "INSERT INTO ownership VALUES (?, ?, ?)", [(campaign, *o) for o in owners.items()]
    )
    await add_participants(db, campaign, users)


class Snapshot(Struct, frozen=True):
    state: msgspec.Raw
    revision: int
    undo_to: int
    owners: dict[int, int]
    length: int
    newest_first: list[bytes]


def snapshot(path: Path, campaign: int, most_bytes: int) -> Snapshot | None:
    """One consistent copy, read without the bot's lock. Stops when the history is too large."""
    with files.connect(path) as db:
        db.execute("BEGIN")
        sql = "SELECT state, revision, undo_to FROM campaign WHERE id = ?"
        if not (row := db.execute(sql, (campaign,)).fetchone()):
            return None
        sql = "SELECT character, user FROM ownership WHERE campaign = ?"
        owners = dict(db.execute(sql, (campaign,)))
        sql = "SELECT count(*) FROM journal WHERE campaign = ?"
        (length,) = db.execute(sql, (campaign,)).fetchone()
        sql = f"SELECT {COLUMNS} FROM journal WHERE campaign = ? ORDER BY seq DESC"
        entries = list(_up_to(most_bytes, map(from_row, db.execute(sql, (campaign,)))))
    return Snapshot(msgspec.Raw(row[0].encode()), row[1], row[2], owners, length, entries)


def _up_to(room: int, entries: Iterator[Entry]) -> Iterator[bytes]:
    for entry in entries:
        encoded = msgspec.json.encode(entry)
        room -= len(encoded) + 1
        if room < 0:
            return
        yield encoded
