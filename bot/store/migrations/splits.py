"""Format 2 did not record which campaign a split party came from. This finds out from the log."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from bot.store.campaigns import Record, as_json, with_benched

_SPLIT, _GM_REMOVED = "The party splits", "A GM is removed"  # as format 2 worded them
_LONGEST_MOVE_SECONDS = 5


def link_splits(db: sqlite3.Connection, campaigns: Iterable[Record]) -> None:
    """Give each split its `origin`, and campaigns with one origin the same GMs and blocks."""
    guilds = {guild for (guild,) in db.execute("SELECT guild FROM campaign WHERE split_in NOTNULL")}
    records = {record.id: record for record in campaigns if record.guild in guilds}
    began = {id: _newest_rowid(db, id, _SPLIT) for id, r in records.items() if r.split_in}
    origins: dict[int, int] = {}
    families = defaultdict(list)  # the splits, by origin
    for id in sorted(began, key=began.__getitem__):
        if parent := _find_parent(db, records[id], began[id], records, origins):
            origins[id] = origins.get(parent, parent)
            families[origins[id]].append(records[id])
    for origin, splits in families.items():
        _merge_gms_and_blocks(db, records[origin], splits, began)


def _newest_rowid(db: sqlite3.Connection, campaign: int, headline: str) -> int:
    """Return the rowid of a campaign's newest entry with this headline, or 0.

    Rowids put the entries of all campaigns in one order.
    """
    sql = "SELECT max(rowid) FROM journal WHERE campaign = ? AND events = ?"
    (rowid,) = db.execute(sql, (campaign, as_json([{"headline": headline}]))).fetchone()
    return rowid or 0


def _clock_at(db: sqlite3.Connection, campaign: int, rowid: int) -> int | None:
    """Return the campaign's game time as of that journal row, or None if it had no entry yet."""
    sql = "SELECT clock FROM journal WHERE campaign = ? AND rowid <= ? ORDER BY seq DESC LIMIT 1"
    row = db.execute(sql, (campaign, rowid)).fetchone()
    return row[0] if row else None


def _find_source(db: sqlite3.Connection, split: int, began: int) -> int | None:
    """Return the id of the campaign that the split's characters came from, if that is clear.

    `began` is the rowid of the entry that made the split. The same move wrote the source's next.
    """
    row = db.execute(
        "SELECT next.campaign FROM journal AS first, "
        "(SELECT * FROM journal WHERE rowid > ?2 AND campaign != ?1 ORDER BY rowid LIMIT 1) next "
        "WHERE first.rowid = ?2 AND next.actor IS first.actor AND next.at - first.at <= ?3 "
        "AND (next.events = '[]' OR next.events LIKE '% leaves for another campaign\"%')",
        (split, began, _LONGEST_MOVE_SECONDS),
    ).fetchone()
    return row[0] if row else None


def _find_parent(
    db: sqlite3.Connection,
    split: Record,
    began: int,
    records: Mapping[int, Record],
    origins: Mapping[int, int],
) -> int | None:
    """Return the campaign whose ruleset and clock the split began with, if that is clear.

    It is nearly always the characters' source, or has the same origin as that.
    """
    source = _find_source(db, split.id, began)
    if source is None:
        return None
    clock = _clock_at(db, split.id, began)
    alike = [
        other
        for other in records.values()
        if (other.guild, other.ruleset) == (split.guild, split.ruleset)
        and other.id != split.id
        and _clock_at(db, other.id, began) == clock
    ]
    if origins.get(source, source) in {origins.get(other.id, other.id) for other in alike}:
        return source
    others = {origins.get(o.id, o.id) for o in alike if set(o.gms) & set(split.gms)}
    return others.pop() if len(others) == 1 else None


def _merge_gms_and_blocks(
    db: sqlite3.Connection, parent: Record, splits: Sequence[Record], began: Mapping[int, int]
) -> None:
    """Store the splits' origin, and give them and `parent` the same GMs and blocked users.

    A block or a GM's removal in any of them holds, and blocked users' characters are benched.
    """
    gms = parent.gms
    for split in splits:
        if _newest_rowid(db, split.id, _GM_REMOVED) > began[split.id]:
            # Unless that would leave nobody to run the game.
            gms = tuple(gm for gm in gms if gm in split.gms) or gms
    blocked = tuple(dict.fromkeys(mark for r in (parent, *splits) for mark in r.blocked))
    for old in (parent, *splits):
        to_bench = replace(old, gms=gms, blocked=blocked).blocked_characters_in_play()
        state = with_benched(old.state, to_bench)
        db.execute(
            "UPDATE campaign SET origin = nullif(?, id), gms = ?, blocked = ?, state = ? "
            "WHERE id = ?",
            (parent.id, as_json(gms), as_json(blocked), as_json(state), old.id),
        )
        users = [(gm.id, old.id) for gm in gms if gm.kind == "user"]
        db.executemany("INSERT OR IGNORE INTO participant VALUES (?, ?)", users)
