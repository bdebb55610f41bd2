"""Where each campaign's party board is."""

from bot.store.database import Session


async def everywhere(db: Session) -> list[tuple[int, int, int, int]]:
    """Each board's server, campaign, channel and message."""
    return await db.run(
        "SELECT guild, campaign.id, board.channel, board.message "
        "FROM board JOIN campaign ON campaign.id = board.campaign"
    )


async def put(db: Session, campaign: int, channel: int, message: int) -> None:
    await db.run("INSERT OR REPLACE INTO board VALUES (?, ?, ?)", campaign, channel, message)


async def forget(db: Session, campaign: int, message: int) -> None:
    await db.run("DELETE FROM board WHERE campaign = ? AND message = ?", campaign, message)
