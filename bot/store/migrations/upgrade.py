"""Upgrades of stored campaigns and their history, for both the database and imported exports.

Each journal entry has a before-image: the edits that undo it. Whatever changes a campaign must also
change its before-images, or an undo would bring the old format back.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from bot.engine.parsing import folded, is_usable_name, name_key
from bot.engine.ruleset import Ruleset
from bot.engine.state import MAX_NAME, Campaign, Event, EventKind
from bot.store import campaigns, erasure, history, journal
from bot.store.campaigns import Record, as_json
from bot.store.database import Rulesets, StoreError
from bot.store.history import NO_EDITS, NO_IMAGE, Entry
from bot.store.journal import image_to_column
from bot.store.migrations import fifth_edition, old_json, splits
from bot.store.migrations.old_json import Changes
from bot.store.undoing import StepLink

UpgradeState = Callable[[Campaign], Campaign]

_SET_STATE = "UPDATE campaign SET state = ? WHERE id = ?"
_SET_ERASURE_STATE = "UPDATE erasure SET state = ? WHERE campaign = ? AND state NOTNULL"
# Before format 5 an event had no kind, and only this wording marked it.
_BY_BOT = "The bot did this, as the table's settings say."
_TAKEN_BACK, _WHOLE_REST = "Taken back: ", "The whole rest: "


def json_changes(ruleset: Ruleset, version: int, state: Raw) -> tuple[Changes, list[str]]:
    """Return how to rewrite a campaign's JSON for today's types, and what to tell its GM."""
    if ruleset.system == "dnd5e":
        return fifth_edition.json_changes(ruleset.key, version, state)
    return {"rest": {"members": {"*": {"following": lambda was: {"accepted": was}}}}}, []


@lru_cache(4)  # every state in a history is asked about, and most have the same names
def _new_names(names: tuple[tuple[int, str], ...]) -> dict[int, str]:
    """Return a name such as "party (#12)", by id, for each unusable or look-alike name."""
    new_names, taken = {}, dict[str, str]()
    # Of two names that look alike, the one with nothing hidden in it keeps its spelling.
    for id, name in sorted(names, key=lambda pair: len(pair[1])):
        key = name_key(name)
        # The very same name twice is damage, which validation reports.
        if not is_usable_name(key) or taken.setdefault(key, folded(name)) != folded(name):
            suffix = f" (#{id})"
            new_names[id] = name[: MAX_NAME - len(suffix)].rstrip() + suffix
    return new_names


def upgrade_state(ruleset: Ruleset, version: int, state: Campaign) -> Campaign:
    """Return a campaign of that format with today's ready-made rules, and usable names."""
    if version <= 3 and ruleset.system == "dnd5e":
        state = fifth_edition.upgrade_ready_made_rules(ruleset.key, state)
    new_names = _new_names(tuple((id, c.name) for id, c in state.characters.items()))
    renamed = {id: replace(state.characters[id], name=name) for id, name in new_names.items()}
    return replace(state, characters=state.characters | renamed) if renamed else state


def rules_news(ruleset: Ruleset, version: int, state: Campaign) -> list[str]:
    """Return what to tell a GM of the changes that `upgrade_state` will make to the rules."""
    if version <= 3 and ruleset.system == "dnd5e":
        return fifth_edition.ready_made_news(ruleset.key, state)
    return []


def _with_kind(event: Event) -> Event:
    if _BY_BOT in event.lines:
        return replace(event, kind="by bot")
    if not event.headline.startswith(_TAKEN_BACK):
        return event
    headline = event.headline.removeprefix(_TAKEN_BACK)
    kind: EventKind = "rest taken back" if headline.startswith(_WHOLE_REST) else "taken back"
    return replace(event, headline=headline, kind=kind)


def with_kinds(events: Iterable[Event]) -> tuple[Event, ...]:
    """Return log events from before format 5, each with the kind that its wording showed."""
    return tuple(map(_with_kind, events))


def restore_format_1(ruleset: Ruleset, campaign: Campaign, image: Raw) -> Campaign:
    """Return the campaign as it was before a journal entry of format 1.

    That image holds the old campaign with only the characters that changed, and the new ones' ids.
    """
    old_campaign, added = msgspec.json.decode(image, type=tuple[Raw, set[int]])
    old = campaigns.state_decoder(ruleset).decode(old_campaign)
    kept = {id: c for id, c in campaign.characters.items() if id not in added}
    past = replace(old, characters=dict(sorted((kept | old.characters).items())))
    return history.with_current_choices(past, campaign)


def upgrade_format_1_entry(entry: Entry, before: Campaign, after: Campaign) -> Entry:
    """Return the entry with a before-image made of edits, or none if undo would change nothing."""
    image = history.make_image(after, before)
    image = NO_IMAGE if image == NO_EDITS else image
    return replace(entry, before=image, rest_step=before.rest != after.rest)


def _upgrade_format_1_journal(db: sqlite3.Connection, record: Record) -> None:
    """Rewrite the before-images as edits. From a damaged one back, leave them unreadable."""
    sql = "UPDATE journal SET before = ?, rest_step = ? WHERE campaign = ? AND seq = ?"
    entries = journal.newest_first(db, record.id, record.revision)
    done = record.revision + 1
    try:
        for entry, before, after in history.past_states(record, entries, restore_format_1):
            if entry.can_be_undone:
                new = replace(entry, before=NO_IMAGE)
                if before:
                    new = upgrade_format_1_entry(entry, before, after)
                db.execute(sql, (image_to_column(new.before), new.rest_step, record.id, new.seq))
            done = entry.seq
    except msgspec.DecodeError as error:
        # Left so that it cannot pass for the new format, and so that the check quotes the cause.
        sql = "UPDATE journal SET before = ? WHERE campaign = ? AND seq < ? AND before NOTNULL"
        db.execute(sql, (as_json([{str(error): None}]), record.id, done))


def _upgrade_images(
    db: sqlite3.Connection, record: Record, entries: Iterable[Entry], upgrade: UpgradeState
) -> None:
    """Rewrite the entries' before-images, so that they lead between the upgraded states."""
    for entry, before, after in history.past_states(record, entries):
        if before and (new := (upgrade(after), upgrade(before))) != (after, before):
            sql = "UPDATE journal SET before = ? WHERE campaign = ? AND seq = ?"
            db.execute(sql, (image_to_column(history.make_image(*new)), record.id, entry.seq))


def _upgrade_redo_images(db: sqlite3.Connection, record: Record, upgrade: UpgradeState) -> None:
    """Rewrite the images of each undo that Redo can put back, and of the entries that it took."""
    sql = "SELECT seq, steps, was_at, left_at, image FROM redo WHERE campaign = ? ORDER BY seq DESC"
    for seq, steps, was_at, left_at, image in db.execute(sql, (record.id,)).fetchall():
        if left_at != record.undo_to:
            return
        redone = history.apply_image(record.ruleset, record.state, Raw(image.encode()))
        image = image_to_column(history.make_image(upgrade(record.state), upgrade(redone)))
        sql = "UPDATE redo SET image = ? WHERE campaign = ? AND seq = ?"
        db.execute(sql, (image, record.id, seq))
        record, seqs = replace(record, state=redone, undo_to=was_at), msgspec.json.decode(steps)
        if was_at == left_at:  # taken from under later steps, whose images are stored apart
            continue
        since = islice(journal.newest_first(db, record.id, was_at), was_at - min(seqs) + 1)
        entries = [replace(entry, undone=False) for entry in since if entry.seq in seqs]
        _upgrade_images(db, record, entries, upgrade)


def _upgrade_states(db: sqlite3.Connection, record: Record, version: int) -> None:
    """Upgrade a campaign and each state that undo or Redo can reach, and store its GM's news."""
    upgrade = partial(upgrade_state, record.ruleset, version)
    for start, entries in erasure.history_segments(db, record):
        _upgrade_images(db, start, entries, upgrade)
        sql = _SET_STATE if start is record else _SET_ERASURE_STATE
        db.execute(sql, (as_json(upgrade(start.state)), record.id))
    _upgrade_redo_images(db, record, upgrade)
    if news := rules_news(record.ruleset, version, record.state):
        db.execute(campaigns.ADD_NEWS, (record.id, "\n".join(news)))


def _rewrite_json(db: sqlite3.Connection, campaign: int, changes: Changes, version: int) -> None:
    """Rewrite every column in which the campaign has a state, a before-image or events."""
    state = partial(old_json.rewrite_state, changes=changes)
    image = partial(old_json.rewrite_image, changes=changes, version=version)

    def links(old: Raw) -> list[StepLink]:
        later = msgspec.json.decode(old, type=list[StepLink])
        return [replace(link, before=image(link.before)) for link in later]

    def events(old: Raw) -> tuple[Event, ...]:
        return with_kinds(msgspec.json.decode(old, type=list[Event]))

    def rewrite(table: str, column: str, by: Callable[..., object], key: str = "campaign") -> None:
        sql = f"SELECT rowid, {column} FROM {table} WHERE {key} = ? AND {column} NOTNULL"
        for rowid, old in db.execute(sql, (campaign,)):
            if (new := as_json(by(Raw(old)))) != old:
                db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (new, rowid))

    rewrite("campaign", "state", state, key="id")
    rewrite("erasure", "state", state)
    rewrite("journal", "before", image)
    rewrite("redo", "image", image)
    rewrite("redo", "later", links)
    rewrite("journal", "events", events)


def _readable_campaigns(db: sqlite3.Connection, rulesets: Rulesets) -> Iterator[Record]:
    for (id,) in db.execute("SELECT id FROM campaign WHERE guild").fetchall():
        row = db.execute(f"SELECT {campaigns.COLUMNS} FROM campaign WHERE id = ?", (id,)).fetchone()
        with suppress(StoreError):
            yield campaigns.from_row(row, rulesets)


def upgrade_database(db: sqlite3.Connection, rulesets: Rulesets, version: int) -> None:
    """Bring what an older format stored up to format 5.

    Whatever is damaged is passed over, for the check that follows an upgrade to report.
    """
    # The JSON comes first, since the later steps decode it with today's types.
    for (id,) in db.execute("SELECT id FROM campaign WHERE guild").fetchall():
        ((key, state),) = db.execute("SELECT ruleset, state FROM campaign WHERE id = ?", (id,))
        if key not in rulesets:
            continue
        with suppress(msgspec.DecodeError):
            changes, news = json_changes(rulesets[key], version, Raw(state))
            _rewrite_json(db, id, changes, version)
            if news:
                db.execute(campaigns.ADD_NEWS, (id, "\n".join(news)))
    if version <= 1:
        for record in _readable_campaigns(db, rulesets):
            _upgrade_format_1_journal(db, record)
    if version <= 2:
        splits.link_splits(db, _readable_campaigns(db, rulesets))
    for record in _readable_campaigns(db, rulesets):
        with suppress(StoreError, msgspec.DecodeError):
            _upgrade_states(db, record, version)
