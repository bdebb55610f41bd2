"""Finding and removing what is stored about a user.

An erasure is queued, then takes them out of the campaign as it stands, and then works back through
the journal in batches. Each batch stores how far it has come, so a restart carries on from there.
"""

import sqlite3
import time
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bot.engine.state import Event
from bot.engine.text.cards import Mention
from bot.store import campaigns
from bot.store.batches.scrubbing import Erased
from bot.store.campaigns import Record, as_json
from bot.store.database import Session, Store
from bot.store.log import history, journal
from bot.store.log.history import NO_EDITS, NO_IMAGE
from bot.store.log.journal import HIDDEN

_BATCH_SECONDS = 0.1
_THEIR_CAMPAIGNS = (
    f"participant JOIN campaign ON campaign.id = participant.campaign AND guild != {HIDDEN} "
    "WHERE user = ?1 AND guild = ifnull(?2, guild)"
)
_OWNED = "SELECT character FROM ownership WHERE campaign = ? AND user = ?"


class Trace(Struct, frozen=True):
    """A user's part in one campaign."""

    campaign: int
    guild: int
    title: str
    names: list[str]
    deleted: int
    gm: bool
    only_gm: bool


class _Progress(Struct, frozen=True):
    """A row of the erasure table, once it has begun."""

    id: int
    erased: Erased
    record: Record  # with the state, revision and undo_to of the next entry to be done


def traces(db: sqlite3.Connection, store: Store, user: int, guild: int | None) -> list[Trace]:
    """In one server, or with None in all."""
    found, mention = [], Mention("user", user)
    for row in db.execute(f"SELECT {campaigns.COLUMNS} FROM {_THEIR_CAMPAIGNS}", (user, guild)):
        record = campaigns.from_row(row, store.rulesets)
        owned = {id for (id,) in db.execute(_OWNED, (record.id, user))}
        names = [c.name for id, c in record.state.characters.items() if id in owned]
        where = record.id, record.guild, record.ruleset.title
        gm = mention in record.gms, record.gms == (mention,)
        found.append(Trace(*where, names, len(owned) - len(names), *gm))
    return found


def actions_in(db: sqlite3.Connection, campaign: int, user: int) -> int:
    sql = "SELECT count(*) FROM journal WHERE campaign = ? AND actor = ?"
    return int(db.execute(sql, (campaign, user)).fetchone()[0])


async def queue(db: Session, user: int, guild: int | None) -> list[int]:
    """After this it is certain. Returns the campaigns to `finish`."""
    sql = f"INSERT INTO erasure (campaign, user) SELECT campaign, user FROM {_THEIR_CAMPAIGNS}"
    return [id for (id,) in await db.run(f"{sql} RETURNING campaign", user, guild)]


async def unfinished(db: Session) -> list[int]:
    """The campaigns whose before-images may still hold someone who is erased."""
    return [id for (id,) in await db.run("SELECT DISTINCT campaign FROM erasure")]


async def finish(store: Store, campaign: int) -> None:
    """Carry out the campaign's erasures, one after another."""
    while True:
        async with store.batch():
            async with store.session() as db:
                progress = await _oldest(db, campaign)
            if progress is None:
                return
            rows, further = await store.read(_scrub_some, progress)
            async with store.session() as db, db.transaction():
                await _write(db, progress, rows, further)


async def _oldest(db: Session, campaign: int) -> _Progress | None:
    rows = await db.run(
        "SELECT id, user, characters, seq, undo_to, state, "
        "(SELECT guild FROM campaign WHERE id = ?1) FROM erasure WHERE campaign = ?1 "
        "ORDER BY id LIMIT 1",
        campaign,
    )
    if not rows:
        return None
    id, user, characters, seq, undo_to, state, guild = rows[0]
    record = await campaigns.by_id(db, guild, campaign)
    assert record
    if state is None:
        async with db.transaction():
            return await _begin(db, id, user, record)
    erased = Erased(user, msgspec.json.decode(characters, type=set[int]))
    past = campaigns.states(record.ruleset).decode(state)
    return _Progress(id, erased, replace(record, state=past, revision=seq, undo_to=undo_to))


async def _begin(db: Session, id: int, user: int, old: Record) -> _Progress:
    erased = Erased(user, {id for (id,) in await db.run(_OWNED, old.id, user)})
    await campaigns.set_gms(db, old.id, [gm for gm in old.gms if gm != Mention("user", user)])
    await db.run("DELETE FROM ownership WHERE campaign = ? AND user = ?", old.id, user)
    await db.run("DELETE FROM participant WHERE campaign = ? AND user = ?", old.id, user)
    await db.run("DELETE FROM redo WHERE campaign = ?", old.id)
    new = replace(old, state=erased.from_state(old.state))
    events = [Event("Someone erased their data")]
    await journal.save(db, old, new, events, journal.Author(None), undoable=False)
    progress = _Progress(id, erased, old)
    await _keep(db, progress)
    return progress


async def _keep(db: Session, progress: _Progress) -> None:
    record, characters = progress.record, as_json(progress.erased.characters)
    sql = "UPDATE erasure SET characters = ?, seq = ?, undo_to = ?, state = ? WHERE id = ?"
    await db.run(
        sql, characters, record.revision, record.undo_to, as_json(record.state), progress.id
    )


def _scrub_some(
    db: sqlite3.Connection, progress: _Progress
) -> tuple[list[tuple[object, ...]], Record]:
    """The next entries that must be rewritten, and how the campaign stood before those."""
    record, erased = progress.record, progress.erased
    state, undo_to, left = record.state, record.undo_to, erased.from_state(record.state)
    rows: list[tuple[object, ...]] = []
    room, deadline = journal.BATCH_BYTES, time.monotonic() + _BATCH_SECONDS
    for done, entry in enumerate(journal.newest_first(db, record.id, record.revision), 1):
        events, image = erased.from_events(entry.events), NO_IMAGE
        if entry.seq <= undo_to and entry.can_be_undone:
            try:
                state = history.restore(record.ruleset, state, entry.before)
            except msgspec.DecodeError:
                undo_to = 0  # damage ends the undo history, and must not stop the erasure
            else:
                after, left, undo_to = left, erased.from_state(state), entry.previous
                image = history.image(after, left)
        if image == NO_EDITS and not events:
            image = NO_IMAGE
        new = replace(entry, events=events, before=image)
        if new != entry:
            row = as_json(new.about), as_json(events), journal.image_text(image)
            rows.append((*row, record.id, entry.seq))
            room -= journal.text_in(row)
        if done == journal.BATCH_ROWS or room < 0 or time.monotonic() > deadline:
            return rows, replace(record, state=state, revision=entry.seq - 1, undo_to=undo_to)
    return rows, replace(record, revision=0)


async def _write(
    db: Session, progress: _Progress, rows: list[tuple[object, ...]], further: Record
) -> None:
    erased, span = progress.erased, (further.id, further.revision + 1, progress.record.revision)
    within = "campaign = ? AND seq BETWEEN ? AND ?"
    sql = "UPDATE journal SET about = ?, events = ?, before = ? WHERE campaign = ? AND seq = ?"
    await db.run_many(sql, rows)
    sql = "UPDATE journal SET actor = NULL, interaction = NULL, step = NULL"
    await db.run(f"{sql} WHERE {within} AND actor = ?", *span, erased.user)
    sql = f"DELETE FROM appearance WHERE {within} AND character IN (SELECT value FROM json_each(?))"
    await db.run(sql, *span, as_json(erased.characters))
    if further.revision:
        await _keep(db, replace(progress, record=further))
    else:
        await db.run("DELETE FROM erasure WHERE id = ?", progress.id)


async def flush(db: Session) -> None:
    """Empty the write-ahead log, where erased pages linger.

    This follows a commit, so it neither fails nor waits for a reader. Each purge tries again.
    """
    ((patience,),) = await db.run("PRAGMA busy_timeout")
    await db.run("PRAGMA busy_timeout = 0")
    with suppress(sqlite3.OperationalError):
        await db.run("PRAGMA wal_checkpoint(TRUNCATE)")
    await db.run(f"PRAGMA busy_timeout = {patience}")
