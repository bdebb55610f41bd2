"""Finding what is stored about a user, and erasing it in batches.

An erasure is queued as a row for each campaign. It scrubs the current state first, and then the
journal from the newest entry back. Its progress is saved with each batch, so it survives a restart.
"""

import re
import sqlite3
import time
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bot.engine.cards import Mention
from bot.engine.state import Campaign, Event, Rest
from bot.store import campaigns, history, journal
from bot.store.campaigns import Record, as_json
from bot.store.database import Session, Store
from bot.store.history import NO_EDITS, NO_IMAGE, Entry
from bot.store.journal import HIDDEN_GUILD

_PLACEHOLDER = "(erased)"
_MAX_TEXT = 1000

# For a query's FROM: the campaigns that hold user ?1, in server ?2 or, if that is NULL, in any.
_USERS_CAMPAIGNS = (
    f"participant JOIN campaign ON campaign.id = participant.campaign AND guild != {HIDDEN_GUILD} "
    "WHERE user = ?1 AND guild = ifnull(?2, guild)"
)
# Tells a character from one that is given the same numbers after a restore.
_CHARACTER_KEY = (
    "format('%d:%d:%d', {campaign}, {character}, "
    "(SELECT at FROM journal WHERE journal.campaign = {campaign} AND seq = {character}))"
)

_BATCH_SECONDS = 0.1
_CHARACTER_IN = "character IN (SELECT value FROM json_each(?))"
_IDS = msgspec.json.Decoder(set[int])

_FINISHED_COLUMNS = "id, (SELECT guild FROM campaign AS c WHERE c.id = campaign), campaign, removed"


class Eraser(Struct, frozen=True):
    """Removes a user and their characters from events and states.

    `spared` are the characters that became the user's after the erasure was asked for.
    """

    user: int
    characters: set[int]
    spared: set[int] = set()

    def scrub_events(self, events: Sequence[Event]) -> tuple[Event, ...]:
        """Return the events without the erased characters' names.

        An event about them is dropped if it is about nobody else, or does not list its names.
        """
        kept = []
        for event in events:
            if self.characters.isdisjoint(event.about):
                kept.append(event)
            elif len(event.names) == len(event.about) and set(event.about) - self.characters:
                kept.append(self._hide_names(event))
        return tuple(kept)

    def _hide_names(self, event: Event) -> Event:
        """Mask and unlist erased characters. Drop the secret lines if the first is erased."""
        named = dict(zip(event.about, event.names, strict=True))
        others = {id: name for id, name in named.items() if id not in self.characters}
        erased = {name for id, name in named.items() if id not in others}
        # Longest first, so that erasing Bran leaves Bran the Bold alone.
        names = "|".join(map(re.escape, sorted(filter(None, event.names), key=len, reverse=True)))
        whole_name = re.compile(rf"(?<!\w)(?:{names})(?!\w)")

        def hide(text: str) -> str:
            text = whole_name.sub(lambda name: _PLACEHOLDER if name[0] in erased else name[0], text)
            return text[:_MAX_TEXT]

        headline, lines = hide(event.headline), tuple(map(hide, event.lines))
        about, names_left = tuple(others), tuple(others.values())
        event = replace(event, headline=headline, lines=lines, about=about, names=names_left)
        # Secret lines concern the first character, and would otherwise pass to the next.
        is_subject_kept = next(iter(named)) in others
        return replace(event, secret=tuple(map(hide, event.secret)) if is_subject_kept else ())

    def _scrub_rest(self, rest: Rest | None) -> Rest | None:
        """Return the rest with its events scrubbed, and no asker if the user asked for it."""
        if rest is None:
            return None
        asker = None if rest.asker == self.user else rest.asker
        return replace(rest, events=self.scrub_events(rest.events), asker=asker)

    def scrub_state(self, state: Campaign) -> Campaign:
        """Remove the user and `characters`. Unless spared, the user's others become NPCs."""
        state = state.without(self.characters)
        rest, interrupted = self._scrub_rest(state.rest), self._scrub_rest(state.interrupted)
        state = replace(state, rest=rest, interrupted=interrupted)
        npcs = {
            id: replace(character, owner=None)
            for id, character in state.characters.items()
            if character.owner == self.user and id not in self.spared
        }
        active = {
            user: id for user, id in state.active.items() if user != self.user or id in self.spared
        }
        return replace(state, characters=state.characters | npcs, active=active)


class UserData(Struct, frozen=True):
    """What one campaign stores about a user."""

    campaign: int
    guild: int
    title: str  # of the ruleset
    names: list[str]  # of the user's characters
    deleted: int  # how many more of the user's characters are only in the history
    gm: bool
    only_gm: bool
    other_character_keys: list[str]


class _Progress(Struct, frozen=True):
    """A row of the erasure table, for an erasure that has begun."""

    id: int
    eraser: Eraser
    asked_at: int  # the campaign's revision when the user asked
    record: Record  # with the state, revision and undo_to of the next entry to scrub


class FinishedErasure(Struct, frozen=True):
    """A completed erasure that has yet to be announced in its campaign's channels."""

    id: int
    guild: int
    campaign: int
    characters: int  # how many left the campaign


def find_user_data(
    db: sqlite3.Connection, store: Store, user: int, guild: int | None
) -> list[UserData]:
    """Return what each campaign in that server, or with None in any, stores about the user."""
    rows = db.execute(f"SELECT {campaigns.COLUMNS} FROM {_USERS_CAMPAIGNS}", (user, guild))
    return [_user_data_in(db, campaigns.from_row(row, store.rulesets), user) for row in rows]


def _user_data_in(db: sqlite3.Connection, record: Record, user: int) -> UserData:
    sql = "SELECT character, user FROM ownership WHERE campaign = ?"
    owners = dict(db.execute(sql, (record.id,)))
    owned = {id for id, owner in owners.items() if owner == user}
    names = [c.name for id, c in record.state.characters.items() if id in owned]
    others = {*owners, *record.state.characters} - owned
    sql = f"SELECT {_CHARACTER_KEY.format(campaign='?1', character='value')} FROM json_each(?2)"
    mention = Mention("user", user)
    return UserData(
        record.id,
        record.guild,
        record.ruleset.title,
        names,
        deleted=len(owned) - len(names),
        gm=mention in record.gms,
        only_gm=record.gms == (mention,),
        other_character_keys=[key for (key,) in db.execute(sql, (record.id, as_json(others)))],
    )


def count_actions(db: sqlite3.Connection, campaign: int, user: int) -> int:
    """Return how many of the campaign's journal entries the user made."""
    sql = "SELECT count(*) FROM journal WHERE campaign = ? AND actor = ?"
    return int(db.execute(sql, (campaign, user)).fetchone()[0])


async def queue(
    db: Session, user: int, guild: int | None, announce: bool, keep: Collection[str] = ()
) -> list[int]:
    """Queue the user's erasure in that server, or with None in all. Return the campaigns' ids.

    The user at once stops being a GM there. `keep` has the keys, as in `UserData`, of characters
    that stay as NPCs. `announce` asks for a public notice.
    """
    key = _CHARACTER_KEY.format(campaign="ownership.campaign", character="character")
    owned = (
        "SELECT json_group_array(character) FROM ownership "
        "WHERE ownership.campaign = campaign.id AND ownership.user = ?1 "
        f"AND {key} NOT IN (SELECT value FROM json_each(?4))"
    )
    sql = (
        "INSERT INTO erasure (campaign, user, characters, asked_at, announce) "
        f"SELECT campaign, user, ({owned}), revision, ?3 FROM {_USERS_CAMPAIGNS} RETURNING campaign"
    )
    return [id for (id,) in await db.run(sql, user, guild, announce, as_json(keep))]


async def is_under_way(db: Session, user: int) -> bool:
    return bool(await db.run("SELECT 1 FROM erasure WHERE user = ? LIMIT 1", user))


async def campaigns_being_erased(db: Session) -> list[int]:
    """Return the ids of campaigns whose state or before-images may still hold an erased user."""
    return [id for (id,) in await db.run("SELECT DISTINCT campaign FROM erasure")]


def history_segments(
    db: sqlite3.Connection, record: Record
) -> Iterator[tuple[Record, Iterator[Entry]]]:
    """Yield the campaign with the journal entries that lead back from it, newest first.

    During an erasure there is a second pair: the entries not yet scrubbed, with the unscrubbed
    state that they lead back from.
    """
    sql = "SELECT seq, undo_to, state FROM erasure WHERE campaign = ? AND state NOTNULL"
    seq, undo_to, state = db.execute(sql, (record.id,)).fetchone() or (0, 0, None)
    yield record, takewhile(lambda entry: entry.seq > seq, journal.newest_first(db, record.id))
    if state:
        past = campaigns.state_decoder(record.ruleset).decode(state)
        entries = journal.newest_first(db, record.id, seq)
        yield replace(record, state=past, revision=seq, undo_to=undo_to), entries


async def finish(store: Store, campaign: int) -> None:
    """Carry out the campaign's queued erasures, oldest first."""
    while True:
        async with store.batch():
            progress = await store.in_session(_start_or_resume_oldest, campaign)
            if progress is None:
                return
            rows, earlier = await store.read(_scrub_batch, progress)
            async with store.session() as db, db.transaction():
                await _save_batch(db, progress, rows, earlier)


async def _start_or_resume_oldest(db: Session, campaign: int) -> _Progress | None:
    """Return the progress of the campaign's oldest erasure, starting it if need be, or None."""
    rows = await db.run(
        "SELECT id, user, characters, spared, asked_at, seq, undo_to, state, "
        "(SELECT guild FROM campaign WHERE id = ?1) FROM erasure WHERE campaign = ?1 "
        "ORDER BY id LIMIT 1",
        campaign,
    )
    if not rows:
        return None
    id, user, characters, spared, asked_at, seq, undo_to, state, guild = rows[0]
    record = await campaigns.by_id(db, guild, campaign)
    assert record
    eraser = Eraser(user, _IDS.decode(characters), _IDS.decode(spared))
    if state is None:
        async with db.transaction():
            return await _erase_from_current_state(db, _Progress(id, eraser, asked_at, record))
    past = campaigns.state_decoder(record.ruleset).decode(state)
    record = replace(record, state=past, revision=seq, undo_to=undo_to)
    return _Progress(id, eraser, asked_at, record)


async def _erase_from_current_state(db: Session, progress: _Progress) -> _Progress:
    """Save and log the campaign without the user, end Redo, and keep the old state as progress."""
    old, eraser = progress.record, progress.eraser
    sql = f"DELETE FROM ownership WHERE campaign = ? AND {_CHARACTER_IN}"
    await db.run(sql, old.id, as_json(eraser.characters))
    await db.run("DELETE FROM redo WHERE campaign = ?", old.id)
    # A trigger deleted the user's ownership rows at queueing, so these characters are newer.
    sql = "SELECT character FROM ownership WHERE campaign = ? AND user = ?"
    eraser = replace(eraser, spared={id for (id,) in await db.run(sql, old.id, eraser.user)})
    new = replace(old, state=eraser.scrub_state(old.state))
    events = [Event("Someone erased their data")]
    await journal.save(db, old, new, events, journal.Author(None), undoable=False)
    removed = len(old.state.characters) - len(new.state.characters)
    sql = "UPDATE erasure SET spared = ?, removed = ? WHERE id = ?"
    await db.run(sql, as_json(eraser.spared), removed, progress.id)
    await _save_progress(db, progress.id, old)
    return replace(progress, eraser=eraser)


async def _save_progress(db: Session, id: int, record: Record) -> None:
    sql = "UPDATE erasure SET seq = ?, undo_to = ?, state = ? WHERE id = ?"
    await db.run(sql, record.revision, record.undo_to, as_json(record.state), id)


def _scrub_batch(
    db: sqlite3.Connection, progress: _Progress
) -> tuple[list[tuple[object, ...]], Record]:
    """Return the next batch's changed rows, and the campaign before it (revision 0 if the last)."""
    record, eraser = progress.record, progress.eraser
    state, undo_to, scrubbed = record.state, record.undo_to, eraser.scrub_state(record.state)
    rows: list[tuple[object, ...]] = []
    bytes_left, deadline = journal.BATCH_BYTES, time.monotonic() + _BATCH_SECONDS
    for done, entry in enumerate(journal.newest_first(db, record.id, record.revision), 1):
        events, image = eraser.scrub_events(entry.events), NO_IMAGE
        if entry.seq <= undo_to and entry.can_be_undone:
            try:
                state = history.apply_image(record.ruleset, state, entry.before)
            except msgspec.DecodeError:
                undo_to = 0  # damage ends the undo history, and must not stop the erasure
            else:
                after, scrubbed, undo_to = scrubbed, eraser.scrub_state(state), entry.previous
                image = history.make_image(after, scrubbed)
        if image == NO_EDITS and not events:
            image = NO_IMAGE
        new = replace(entry, events=events, before=image)
        if new != entry:
            row = as_json(new.about), as_json(events), journal.image_to_column(image)
            rows.append((*row, record.id, entry.seq))
            bytes_left -= journal.text_length(row)
        if done == journal.BATCH_ROWS or bytes_left < 0 or time.monotonic() > deadline:
            return rows, replace(record, state=state, revision=entry.seq - 1, undo_to=undo_to)
    return rows, replace(record, revision=0)


async def _save_batch(
    db: Session, progress: _Progress, rows: list[tuple[object, ...]], earlier: Record
) -> None:
    """Store a batch, remove the user and characters from its other columns, and note progress."""
    eraser, span = progress.eraser, (earlier.id, earlier.revision + 1, progress.record.revision)
    within = "campaign = ? AND seq BETWEEN ? AND ?"
    sql = "UPDATE journal SET about = ?, events = ?, before = ? WHERE campaign = ? AND seq = ?"
    await db.run_many(sql, rows)
    sql = "UPDATE journal SET actor = NULL, interaction = NULL, step = NULL"
    user_and_revision = eraser.user, progress.asked_at
    await db.run(f"{sql} WHERE {within} AND actor = ? AND seq <= ?", *span, *user_and_revision)
    # Someone else's press key may hold an erased character's name, as it was typed.
    named = f"SELECT seq FROM appearance WHERE {within} AND {_CHARACTER_IN}"
    sql = f"UPDATE journal SET step = NULL WHERE campaign = ? AND seq IN ({named})"
    await db.run(f"{sql} AND step LIKE '%[%'", earlier.id, *span, as_json(eraser.characters))
    sql = f"DELETE FROM appearance WHERE {within} AND {_CHARACTER_IN}"
    await db.run(sql, *span, as_json(eraser.characters))
    if earlier.revision:
        await _save_progress(db, progress.id, earlier)
    else:
        sql = "SELECT id, campaign, removed, 0 FROM erasure WHERE id = ? AND announce"
        await db.run(f"INSERT INTO unannounced_erasure {sql}", progress.id)
        await db.run("DELETE FROM erasure WHERE id = ?", progress.id)


async def take_unannounced(db: Session, campaigns: Collection[int]) -> list[FinishedErasure]:
    """Remove and return these campaigns' finished erasures, except any being announced already."""
    which = "NOT tries AND campaign IN (SELECT value FROM json_each(?))"
    sql = f"DELETE FROM unannounced_erasure WHERE {which} RETURNING {_FINISHED_COLUMNS}"
    return [FinishedErasure(*row) for row in await db.run(sql, as_json(campaigns))]


async def start_announcing(db: Session) -> list[FinishedErasure]:
    """Return the finished erasures, marked as being announced.

    Each stays until `mark_announced`, so a crash loses none.
    """
    if not await db.run("SELECT 1 FROM unannounced_erasure LIMIT 1"):
        return []
    sql = f"UPDATE unannounced_erasure SET tries = tries + 1 RETURNING {_FINISHED_COLUMNS}"
    return [FinishedErasure(*row) for row in await db.run(sql)]


async def mark_announced(db: Session, finished: FinishedErasure) -> None:
    await db.run("DELETE FROM unannounced_erasure WHERE id = ?", finished.id)
