"""Where the boards, rest cards and pings have been posted. No user's id is kept here."""

from collections.abc import Collection, Sequence

import msgspec
from msgspec import Struct

from bot.engine.state import Event
from bot.store.campaigns import Record, as_json
from bot.store.database import Session

_STRAYS_AT_ONCE = 50
_RECENT_ENTRIES = 500
# The entries of campaign ?1, near its revision ?2, that user ?3 has made since the time ?4.
_RECENT_BY_USER = (
    "SELECT 1 FROM journal "
    f"WHERE campaign = ?1 AND seq > ?2 - {_RECENT_ENTRIES} AND actor = ?3 AND at > ?4"
)


class StrayMessage(Struct, frozen=True):
    """A board or rest card whose channel may have stopped playing its campaign."""

    id: int
    guild: int
    campaign: int
    channel: int
    message: int
    tries: int


class UnshownEnding(Struct, frozen=True):
    """A rest that is over, and its card, which may not have been edited to say so yet."""

    guild: int
    campaign: int
    rest: int
    channel: int
    message: int


class PostedPing(Struct, frozen=True, array_like=True):
    """A ping's message, which stays up while any of `turns` (character ids) is awaited."""

    channel: int
    message: int
    turns: frozenset[int]


_POSTED = msgspec.json.Decoder(list[PostedPing])


async def boards(db: Session) -> list[tuple[int, int, int, int]]:
    """Return each board's server, campaign, channel and message."""
    return await db.run(
        "SELECT guild, campaign.id, board.channel, board.message "
        "FROM board JOIN campaign ON campaign.id = board.campaign"
    )


async def campaigns_with_live_messages(db: Session) -> list[tuple[int, int]]:
    """Return the server and id of each campaign that has a board, or an open rest's card."""
    return await db.run("SELECT DISTINCT guild, campaign FROM live_message WHERE guild")


async def put_board(db: Session, campaign: int, channel: int, message: int) -> None:
    sql = "INSERT OR REPLACE INTO board SELECT id, ?, ? FROM campaign WHERE id = ?"
    await db.run(sql, channel, message, campaign)


async def put_card(db: Session, campaign: int, channel: int, message: int) -> None:
    """Record where the rest card is, unless a newer one has been posted since."""
    sql = "UPDATE campaign SET card_channel = ?2, card_message = ?3 WHERE id = ?1"
    await db.run(f"{sql} AND ifnull(card_message, 0) < ?3", campaign, channel, message)


async def forget_message(db: Session, campaign: int, message: int) -> None:
    """Stop counting this message as the campaign's board or rest card."""
    await db.run("DELETE FROM board WHERE campaign = ? AND message = ?", campaign, message)
    sql = "UPDATE campaign SET card_message = NULL WHERE id = ? AND card_message = ?"
    await db.run(sql, campaign, message)


async def put_ending(db: Session, campaign: int, rest: int, channel: int, message: int) -> None:
    """Record that this message, a rest's card, has yet to show that the rest has ended."""
    sql = "INSERT OR REPLACE INTO unshown_ending VALUES (?, ?, ?, ?)"
    await db.run(sql, campaign, rest, channel, message)


async def unshown_endings(db: Session) -> list[UnshownEnding]:
    rows = await db.run(
        "SELECT guild, campaign, rest, channel, message "
        "FROM unshown_ending JOIN campaign ON campaign.id = campaign"
    )
    return [UnshownEnding(*row) for row in rows]


async def remove_ending(db: Session, campaign: int, message: int) -> None:
    await db.run("DELETE FROM unshown_ending WHERE campaign = ? AND message = ?", campaign, message)


async def campaign_played_in(db: Session, channel: int) -> int | None:
    """Return the id of the campaign that the channel plays, ignoring a thread's parent, or None."""
    return await db.fetch_int("SELECT campaign FROM channel WHERE id = ? AND playing", channel)


async def strays_due(db: Session, now: int) -> list[StrayMessage]:
    """Return some of the stray messages that are due to be checked."""
    sql = "SELECT id, guild, campaign, channel, message, tries FROM stray_message WHERE due <= ?"
    return [StrayMessage(*row) for row in await db.run(f"{sql} LIMIT ?", now, _STRAYS_AT_ONCE)]


async def postpone_stray(db: Session, stray: StrayMessage, due: int) -> None:
    """Count a failed try at retiring the message, and set the time of the next."""
    await db.run("UPDATE stray_message SET tries = tries + 1, due = ? WHERE id = ?", due, stray.id)


async def remove_stray(db: Session, stray: StrayMessage) -> None:
    await db.run("DELETE FROM stray_message WHERE id = ?", stray.id)


async def _set_ping_column(
    db: Session, campaign: int, rest: int, column: str, value: object
) -> None:
    sql = f"INSERT INTO ping (campaign, rest, {column}) VALUES (?1, ?2, ?3)"
    await db.run(f"{sql} ON CONFLICT DO UPDATE SET {column} = ?3", campaign, rest, value)


async def pings_of_rest(
    db: Session, campaign: int, rest: int
) -> tuple[frozenset[int], list[PostedPing]]:
    """Return the ids of the characters pinged in a rest, and its pings that are still up."""
    sql = "SELECT turns, posted FROM ping WHERE campaign = ? AND rest = ?"
    turns, posted = next(iter(await db.run(sql, campaign, rest)), ("[]", "[]"))
    return msgspec.json.decode(turns, type=frozenset[int]), _POSTED.decode(posted)


async def set_posted(db: Session, campaign: int, rest: int, posted: Sequence[PostedPing]) -> None:
    """Replace the stored list of the rest's pings that are still up."""
    await _set_ping_column(db, campaign, rest, "posted", as_json(posted))


async def standing_pings(db: Session, campaign: int) -> dict[int, list[PostedPing]]:
    """Return the pings that are still up, oldest first, by the id of their rest."""
    sql = "SELECT rest, posted FROM ping WHERE campaign = ? AND posted != '[]' ORDER BY rest"
    return {rest: _POSTED.decode(posted) for rest, posted in await db.run(sql, campaign)}


async def leftover_pings(db: Session) -> list[tuple[int, int, list[PostedPing]]]:
    """Return the server, campaign id and remaining pings of each ended rest that has any up."""
    rows = await db.run(
        "SELECT guild, campaign, posted FROM ping JOIN campaign ON campaign.id = campaign "
        "WHERE posted != '[]' AND json_valid(state) AND rest IS NOT state ->> '$.rest.id'"
    )
    return [(guild, campaign, _POSTED.decode(posted)) for guild, campaign, posted in rows]


async def forget_ping(db: Session, campaign: int, ping: PostedPing) -> None:
    for rest, posted in (await standing_pings(db, campaign)).items():
        others = [other for other in posted if other.message != ping.message]
        if others != posted:
            await set_posted(db, campaign, rest, others)


async def set_pinged(db: Session, campaign: int, rest: int, pinged: Collection[int]) -> None:
    """Replace the stored ids of the characters who have been pinged in the rest."""
    await _set_ping_column(db, campaign, rest, "turns", as_json(sorted(pinged)))


async def nudged_at(db: Session, campaign: int, rest: int) -> int:
    """Return the time of the last nudge in that rest or any later one, or 0."""
    sql = "SELECT max(nudged_at) FROM ping WHERE campaign = ? AND rest >= ?"
    return await db.fetch_int(sql, campaign, rest) or 0


async def set_nudged(db: Session, campaign: int, rest: int, at: int) -> None:
    await _set_ping_column(db, campaign, rest, "nudged_at", at)


async def set_withdrawn(db: Session, campaign: int, rest: int, seq: int) -> None:
    """Record that journal entry `seq` withdrew the request for that rest."""
    await _set_ping_column(db, campaign, rest, "withdrawn", seq)


async def withdrew_lately(db: Session, record: Record, user: int, since: int) -> bool:
    """Return whether the user withdrew a rest request, or made one now undone, after `since`."""
    withdrawn = "SELECT withdrawn FROM ping WHERE campaign = ?1"
    sql = f"{_RECENT_BY_USER} AND (seq = rest AND undone OR seq IN ({withdrawn}))"
    return bool(await db.run(sql, record.id, record.revision, user, since))


async def asked_lately(db: Session, record: Record, user: int, since: int, event: Event) -> bool:
    """Return whether the user asked for the same approval as in `event` after the time `since`.

    The two events must have the same `request`, and be about the same characters.
    """
    sql = f"{_RECENT_BY_USER} AND events ->> '$[0].request' = ?5 AND events -> '$[0].about' = ?6"
    request = event.request, as_json(event.about)
    return bool(await db.run(sql, record.id, record.revision, user, since, *request))
