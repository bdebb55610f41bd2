"""Finding what is stored about a user."""

import sqlite3

from msgspec import Struct

from bot.engine.text.cards import Mention
from bot.store import campaigns
from bot.store.campaigns import Record, as_json
from bot.store.database import Store
from bot.store.log.journal import HIDDEN

# For a query's FROM: the campaigns that hold user ?1, in server ?2 or, if that is NULL, in any.
THEIR_CAMPAIGNS = (
    f"participant JOIN campaign ON campaign.id = participant.campaign AND guild != {HIDDEN} "
    "WHERE user = ?1 AND guild = ifnull(?2, guild)"
)
# Tells a character from one that is given the same numbers after a restore.
CHARACTER_KEY = (
    "format('%d:%d:%d', {campaign}, {character}, "
    "(SELECT at FROM journal WHERE journal.campaign = {campaign} AND seq = {character}))"
)


class Trace(Struct, frozen=True):
    """A user's part in one campaign."""

    campaign: int
    guild: int
    title: str
    names: list[str]  # of their characters
    deleted: int  # how many more of theirs are only in the history
    gm: bool
    only_gm: bool
    not_theirs: list[str]  # the keys of the campaign's other characters


def of_user(db: sqlite3.Connection, store: Store, user: int, guild: int | None) -> list[Trace]:
    """Return the user's part in each campaign of that server or, with None, of every server."""
    rows = db.execute(f"SELECT {campaigns.COLUMNS} FROM {THEIR_CAMPAIGNS}", (user, guild))
    return [_trace(db, campaigns.from_row(row, store.rulesets), user) for row in rows]


def _trace(db: sqlite3.Connection, record: Record, user: int) -> Trace:
    sql = "SELECT character, user FROM ownership WHERE campaign = ?"
    owners = dict(db.execute(sql, (record.id,)))
    owned = {id for id, owner in owners.items() if owner == user}
    names = [c.name for id, c in record.state.characters.items() if id in owned]
    others = {*owners, *record.state.characters} - owned
    sql = f"SELECT {CHARACTER_KEY.format(campaign='?1', character='value')} FROM json_each(?2)"
    mention = Mention("user", user)
    return Trace(
        record.id,
        record.guild,
        record.ruleset.title,
        names,
        deleted=len(owned) - len(names),
        gm=mention in record.gms,
        only_gm=record.gms == (mention,),
        not_theirs=[key for (key,) in db.execute(sql, (record.id, as_json(others)))],
    )


def count_actions(db: sqlite3.Connection, campaign: int, user: int) -> int:
    sql = "SELECT count(*) FROM journal WHERE campaign = ? AND actor = ?"
    return int(db.execute(sql, (campaign, user)).fetchone()[0])
