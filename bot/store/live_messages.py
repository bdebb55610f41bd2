"""Where the party boards and rest cards are, and which of them may have lost their channels."""

from msgspec import Struct

from bot.store.database import Session

_DOUBTS_AT_ONCE = 50


class Doubt(Struct, frozen=True):
    """A live message whose channel may have stopped playing its campaign."""

    id: int
    guild: int
    campaign: int
    channel: int
    message: int
    tries: int


class Ending(Struct, frozen=True):
    """A rest that is over, and its card, which may not say so yet."""

    guild: int
    campaign: int
    rest: int
    channel: int
    message: int


async def boards(db: Session) -> list[tuple[int, int, int, int]]:
    """Return each board's server, campaign, channel and message."""
    return await db.run(
        "SELECT guild, campaign.id, board.channel, board.message "
        "FROM board JOIN campaign ON campaign.id = board.campaign"
    )


async def campaigns_with_any(db: Session) -> list[tuple[int, int]]:
    """Return the server and id of each campaign that has a board, or an open rest's card."""
    return await db.run("SELECT DISTINCT guild, campaign FROM live_message WHERE guild")


async def put_board(db: Session, campaign: int, channel: int, message: int) -> None:
    sql = "INSERT OR REPLACE INTO board SELECT id, ?, ? FROM campaign WHERE id = ?"
    await db.run(sql, channel, message, campaign)


async def put_card(db: Session, campaign: int, channel: int, message: int) -> None:
    """Record where the rest card is, unless a newer one has been posted since."""
    await db.run(
        "UPDATE campaign SET card_channel = ?2, card_message = ?3 "
        "WHERE id = ?1 AND ifnull(card_message, 0) < ?3",
        campaign,
        channel,
        message,
    )


async def forget(db: Session, campaign: int, message: int) -> None:
    """Stop counting this message as the campaign's board or rest card."""
    await db.run("DELETE FROM board WHERE campaign = ? AND message = ?", campaign, message)
    sql = "UPDATE campaign SET card_message = NULL WHERE id = ? AND card_message = ?"
    await db.run(sql, campaign, message)


async def put_ending(db: Session, campaign: int, rest: int, channel: int, message: int) -> None:
    sql = "INSERT OR REPLACE INTO unshown_ending VALUES (?, ?, ?, ?)"
    await db.run(sql, campaign, rest, channel, message)


async def unshown_endings(db: Session) -> list[Ending]:
    rows = await db.run(
        "SELECT guild, campaign, rest, channel, message "
        "FROM unshown_ending JOIN campaign ON campaign.id = campaign"
    )
    return [Ending(*row) for row in rows]


async def remove_ending(db: Session, campaign: int, message: int) -> None:
    await db.run("DELETE FROM unshown_ending WHERE campaign = ? AND message = ?", campaign, message)


async def played_in(db: Session, channel: int) -> int | None:
    """Return the id of the channel's own campaign, if it has one."""
    rows = await db.run("SELECT campaign FROM channel WHERE id = ? AND playing", channel)
    return rows[0][0] if rows else None


async def doubts_due(db: Session, now: int) -> list[Doubt]:
    sql = "SELECT id, guild, campaign, channel, message, tries FROM doubt WHERE due <= ? LIMIT ?"
    return [Doubt(*row) for row in await db.run(sql, now, _DOUBTS_AT_ONCE)]


async def postpone_doubt(db: Session, doubt: Doubt, due: int) -> None:
    await db.run("UPDATE doubt SET tries = tries + 1, due = ? WHERE id = ?", due, doubt.id)


async def remove_doubt(db: Session, doubt: Doubt) -> None:
    await db.run("DELETE FROM doubt WHERE id = ?", doubt.id)
