"""Campaign rows, their splits, who is blocked from them, and the channels that are linked to them.

A split is a campaign made for a thread when part of a party moves there. A campaign and its splits
are a family, which shares its GMs and blocks. A split has rejoined once it is empty and unplayed.
"""

import hashlib
from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bot.engine.cards import Mention
from bot.engine.ruleset import Game, Ruleset
from bot.engine.settings import Deadline
from bot.engine.state import Campaign, Character
from bot.store.database import RESTORE_ADVICE, Rulesets, Session, StoreError

MAX_GMS = 25
COLUMNS = (
    "campaign.id, guild, campaign.ruleset, state, gms, revision, undo_to, undone_at, "
    "card_channel, card_message, blocked, split_in, (SELECT era FROM host), finish_at, finish_held"
)
# The ids of campaign ?1, the campaign that it split from, and every other split of that.
_FAMILY = (
    "SELECT id FROM campaign WHERE ifnull(origin, id) = "
    "(SELECT ifnull(origin, id) FROM campaign WHERE id = ?1)"
)
# So that an erasure finds each user who is a GM of campaign ?1's family.
_LIST_GMS_AS_PARTICIPANTS = (
    "INSERT OR IGNORE INTO participant SELECT value ->> 'id', campaign.id "
    f"FROM campaign, json_each(gms) WHERE campaign.id IN ({_FAMILY}) AND value ->> 'kind' = 'user'"
)
_GMS = msgspec.json.Decoder(tuple[Mention, ...])
_BLOCKED = msgspec.json.Decoder(tuple[str, ...])

_IN_CHANNEL = f"""
    SELECT {COLUMNS},
        (SELECT iif(journal.campaign = campaign.id, seq, 0) FROM journal WHERE interaction = ?4),
        EXISTS (SELECT 1 FROM journal WHERE journal.campaign = campaign.id AND step = ?5),
        channel.id
    FROM channel JOIN campaign ON campaign.id = channel.campaign
    WHERE channel.id IN (?2, ?3) AND playing AND guild = ?1
"""

_REJOINED = """
    split_in NOTNULL
    AND NOT EXISTS (SELECT 1 FROM channel WHERE channel.campaign = campaign.id AND playing)
    AND NOT EXISTS (SELECT 1 FROM json_each(state, '$.characters'))
"""
_RELATIVE = f"id IN ({_FAMILY}) AND id != ?1 AND NOT ({_REJOINED})"


class Record(Struct, frozen=True):
    """A campaign's row: its game state, and what the bot keeps beside that."""

    id: int
    guild: int
    ruleset: Ruleset
    state: Campaign
    gms: tuple[Mention, ...] = ()
    revision: int = 0  # the seq of the newest journal entry
    undo_to: int = 0  # the seq at which /undo starts to look for a step
    undone_at: int = 0  # the revision of a GM's last undo or Redo
    card: tuple[int, int] | None = None  # the rest card's channel and message
    blocked: tuple[str, ...] = ()  # hashes of user ids
    split_in: int | None = None  # the thread that /character move started it in
    era: int = 0  # changes whenever the database is restored from a backup
    deadline: Deadline | None = None  # when the open rest finishes by itself

    @property
    def game(self) -> Game:
        return self.ruleset.bind(self.state)

    def is_blocked(self, user: int | None) -> bool:
        """Return whether the user is blocked, and not named as a GM. Roles are not checked."""
        if user is None or not self.blocked or Mention("user", user) in self.gms:
            return False
        return hash_user(user, self.guild) in self.blocked

    def blocked_characters_in_play(self) -> list[Character]:
        """Return the characters that belong to blocked players and are not benched."""
        return [character for character in self.state.present if self.is_blocked(character.owner)]


def hash_user(user: int, guild: int | None) -> str:
    """Return a hash of the user's id for that server or, with None, for every server."""
    return hashlib.sha256(f"respite:{guild}:{user}".encode()).hexdigest()[:24]


def with_benched(state: Campaign, characters: Collection[Character]) -> Campaign:
    away = {character.id: replace(character, away=True) for character in characters}
    return replace(state, characters=state.characters | away)


class ChannelLink(Struct, frozen=True):
    channel: int
    campaign: int
    ruleset: str
    playing: bool  # False if the campaign is parked there


def state_decoder(ruleset: Ruleset) -> msgspec.json.Decoder[Campaign]:
    return msgspec.json.Decoder(ruleset.campaign_type)


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def encode_state(ruleset: Ruleset, state: Campaign) -> str:
    """Return the state as JSON, once it is sure to load again: only decoding checks limits."""
    text = as_json(state)
    state_decoder(ruleset).decode(text)
    return text


def from_row(row: Sequence[Any], rulesets: Rulesets) -> Record:
    """Return the record in a row of `COLUMNS`, or raise `StoreError` if it cannot be read."""
    id, guild, key, state, gms, revision, undo_to, undone_at, channel, message = row[:10]
    blocked, split_in, era, finish_at, held = row[10:15]
    if key not in rulesets:
        raise StoreError(f"campaign {id} plays an unknown ruleset", "upgrade Respite")
    try:
        loaded = state_decoder(rulesets[key]).decode(state), _GMS.decode(gms)
        blocked = _BLOCKED.decode(blocked)
    except msgspec.DecodeError as error:
        raise StoreError(f"campaign {id} is unreadable ({error})", RESTORE_ADVICE) from None
    card = (channel, message) if message else None
    counts = revision, undo_to, undone_at
    deadline = Deadline(finish_at, held is not None) if finish_at else None
    return Record(
        id, guild, rulesets[key], *loaded, *counts, card, blocked, split_in, era, deadline
    )


class ChannelLookup(Struct, frozen=True):
    """The campaign that a channel plays, and whether the request has been carried out before."""

    record: Record | None = None
    # The seq of the entry that this interaction has already made. 0 if in another campaign.
    redelivered: int | None = None
    key_used: bool = False  # some journal entry has the press's key


async def in_channel(
    db: Session,
    guild: int,
    channel: int,
    parent: int | None,
    interaction: int | None = None,
    press_key: str | None = None,
) -> ChannelLookup:
    """Look up the campaign of a channel, or else its parent, and any repeat of the request."""
    rows = await db.run(_IN_CHANNEL, guild, channel, parent, interaction, press_key)
    if not rows:
        return ChannelLookup()
    *row, redelivered, key_used, _ = max(rows, key=lambda row: row[-1] == channel)
    return ChannelLookup(from_row(row, db.rulesets), redelivered, bool(key_used))


async def _load(db: Session, where: str, *values: object) -> list[Record]:
    rows = await db.run(f"SELECT {COLUMNS} FROM campaign WHERE {where} ORDER BY id", *values)
    return [from_row(row, db.rulesets) for row in rows]


async def by_id(db: Session, guild: int, id: int) -> Record | None:
    records = await _load(db, "id = ? AND guild = ?", id, guild)
    return records[0] if records else None


async def in_guild(db: Session, guild: int) -> list[Record]:
    return await _load(db, "guild = ?", guild)


async def count_in_guild(db: Session, guild: int) -> int:
    return await db.fetch_int("SELECT count(*) FROM campaign WHERE guild = ?", guild) or 0


async def create(db: Session, record: Record) -> Record:
    """Insert the campaign, with no GMs or blocks, and return it with its new id and era."""
    sql = (
        "INSERT INTO campaign (guild, ruleset, gms, revision, undo_to, state) "
        "VALUES (?, ?, '[]', ?, ?, ?) RETURNING id, (SELECT era FROM host)"
    )
    key, state = record.ruleset.key, encode_state(record.ruleset, record.state)
    ((id, era),) = await db.run(sql, record.guild, key, record.revision, record.undo_to, state)
    return replace(record, id=id, era=era)


async def set_gms(db: Session, id: int, gms: Sequence[Mention]) -> None:
    """Set the GMs of the campaign's whole family."""
    await db.run(f"UPDATE campaign SET gms = ?2 WHERE id IN ({_FAMILY})", id, as_json(gms))
    await db.run(_LIST_GMS_AS_PARTICIPANTS, id)


async def set_blocked(db: Session, id: int, blocked: Sequence[str]) -> None:
    """Set who is blocked from the campaign's whole family."""
    await db.run(f"UPDATE campaign SET blocked = ?2 WHERE id IN ({_FAMILY})", id, as_json(blocked))


async def revision_restored_to(db: Session, id: int, era: int) -> int | None:
    """Return the revision that the campaign was put back to by the restore that ended `era`."""
    return await db.fetch_int("SELECT revision FROM past WHERE campaign = ? AND era = ?", id, era)


async def links_in_guild(db: Session, guild: int) -> list[ChannelLink]:
    rows = await db.run(
        "SELECT channel.id, campaign.id, campaign.ruleset, playing "
        "FROM campaign JOIN channel ON campaign.id = channel.campaign WHERE guild = ?",
        guild,
    )
    return [ChannelLink(channel, id, key, bool(playing)) for channel, id, key, playing in rows]


async def links_in_channel(db: Session, guild: int, channel: int) -> list[ChannelLink]:
    return [link for link in await links_in_guild(db, guild) if link.channel == channel]


async def home_channel(db: Session, id: int) -> int | None:
    """Return the oldest channel that plays the campaign, or None if it is parked."""
    return await db.fetch_int("SELECT min(id) FROM channel WHERE campaign = ? AND playing", id)


async def play_in_channel(db: Session, channel: int, record: Record) -> None:
    """Play this campaign in the channel, and park any other that was played there."""
    await db.run("UPDATE channel SET playing = 0 WHERE id = ?", channel)
    sql = "INSERT OR REPLACE INTO channel VALUES (?, ?, ?, 1)"
    await db.run(sql, channel, record.ruleset.key, record.id)


async def park(db: Session, channel: int, campaign: int) -> None:
    """Stop playing the campaign in this channel, but keep the link so that it can be resumed."""
    await db.run("UPDATE channel SET playing = 0 WHERE id = ? AND campaign = ?", channel, campaign)


async def unlink(db: Session, channel: int, campaign: int) -> None:
    await db.run("DELETE FROM channel WHERE id = ? AND campaign = ?", channel, campaign)


async def attach_split(db: Session, id: int, parent: int, thread: int) -> None:
    """Make a campaign the split of `parent` in that thread, with the family's GMs and blocks."""
    sql = (
        "UPDATE campaign SET split_in = ?3, (origin, gms, blocked) = "
        "(SELECT ifnull(origin, id), gms, blocked FROM campaign WHERE id = ?2) WHERE id = ?1"
    )
    await db.run(sql, id, parent, thread)
    await db.run(_LIST_GMS_AS_PARTICIPANTS, id)


async def relative_ids(db: Session, id: int) -> list[int]:
    """Return the ids of the family's other campaigns, except splits that have rejoined."""
    return [other for (other,) in await db.run(f"SELECT id FROM campaign WHERE {_RELATIVE}", id)]


async def load_relatives(db: Session, record: Record) -> list[Record]:
    """Return the family's other campaigns, except splits that have rejoined."""
    return await _load(db, f"{_RELATIVE} AND guild = ?2", record.id, record.guild)


async def rejoined_ids(db: Session, guild: int) -> list[int]:
    sql = f"SELECT id FROM campaign WHERE guild = ? AND {_REJOINED} ORDER BY id"
    return [id for (id,) in await db.run(sql, guild)]


ADD_NEWS = (
    "INSERT INTO untold_upgrade VALUES (?1, ?2) "
    "ON CONFLICT DO UPDATE SET news = news || char(10) || ?2"
)


async def ids_with_news(db: Session) -> set[int]:
    """Return the ids of the campaigns with upgrade notes that no GM has been shown yet."""
    return {id for (id,) in await db.run("SELECT campaign FROM untold_upgrade")}


async def take_news(db: Session, id: int) -> list[str]:
    """Remove and return the campaign's upgrade notes, and identical ones in its family."""
    rows = await db.run(
        f"DELETE FROM untold_upgrade WHERE campaign IN ({_FAMILY}) "
        "AND news = (SELECT news FROM untold_upgrade WHERE campaign = ?1) RETURNING news",
        id,
    )
    return str(rows[0][0]).splitlines() if rows else []
