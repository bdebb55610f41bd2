"""Reading the before-images of format 1, in a database or an export."""

import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
from msgspec.structs import replace

from bot.engine.ruleset import Ruleset
from bot.engine.state import AnyCampaign
from bot.store import campaigns
from bot.store.campaigns import Record
from bot.store.errors import StoreError
from bot.store.log import history, journal
from bot.store.log.history import NO_EDITS, NO_IMAGE, Entry


@cache
def _pairs(ruleset: Ruleset) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(tuple[ruleset.campaign_type, set[int]])  # type: ignore[name-defined]


def restore(ruleset: Ruleset, campaign: AnyCampaign, image: msgspec.Raw) -> AnyCampaign:
    """Return the campaign before an entry of format 1.

    Its image holds the old campaign with only the characters that changed, and the ids of new ones.
    """
    old, added = _pairs(ruleset).decode(image)
    kept = {id: c for id, c in campaign.characters.items() if id not in added}
    past = replace(old, characters=dict(sorted((kept | old.characters).items())))
    return history.with_choices(past, campaign)


def upgraded(entry: Entry, before: AnyCampaign, after: AnyCampaign) -> Entry:
    """Return the entry with an image of edits. A private choice alone is no step of undo."""
    image = history.image(after, before)
    image = NO_IMAGE if image == NO_EDITS else image
    return replace(entry, before=image, rest_step=before.rest != after.rest)


def _upgrade_journal(db: sqlite3.Connection, record: Record) -> None:
    sql = "UPDATE journal SET before = ?, rest_step = ? WHERE campaign = ? AND seq = ?"
    entries = journal.newest_first(db, record.id, record.revision)
    walk = history.past_states(record.ruleset, record.state, record.undo_to, entries, restore)
    done = record.revision + 1
    try:
        for entry, before, after in walk:
            if entry.can_be_undone:
                new = upgraded(entry, before, after) if before else replace(entry, before=NO_IMAGE)
                db.execute(sql, (journal.image_text(new.before), new.rest_step, record.id, new.seq))
            done = entry.seq
    except msgspec.DecodeError as error:
        # Left so that it cannot pass for the new format, and so that the check quotes the cause.
        sql = "UPDATE journal SET before = ? WHERE campaign = ? AND seq < ? AND before NOTNULL"
        db.execute(sql, (campaigns.as_json([{str(error): None}]), record.id, done))


def from_format_1(db: sqlite3.Connection, rulesets: Mapping[str, Ruleset]) -> None:
    """Do the part of the upgrade that SQL cannot. The check that follows reports any damage."""
    db.execute("PRAGMA secure_delete = ON")  # or a later erasure would miss the old images
    for row in db.execute(f"SELECT {campaigns.FORMAT_2_COLUMNS}, NULL, NULL FROM campaign"):
        with suppress(StoreError):
            _upgrade_journal(db, campaigns.from_row(row, rulesets))
