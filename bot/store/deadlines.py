"""When the bot finishes each open rest."""

from bot.engine.state import AnyCampaign
from bot.engine.unattended import Deadline, seconds_to_finish
from bot.store.campaigns import Record
from bot.store.database import Session


def after_change(old: Record, new: AnyCampaign, now: int) -> Deadline | None:
    """Return the deadline once a change is made.

    The wait starts when a rest begins, when an undo reopens one, and when its length is changed.
    """
    wait = seconds_to_finish(new.settings)
    if not (wait and new.rest and new.rest.approved):
        return None
    same_rest = old.state.rest and old.state.rest.id == new.rest.id
    if old.deadline and same_rest and wait == seconds_to_finish(old.state.settings):
        return old.deadline
    return Deadline(now + wait)


async def due(db: Session, now: int) -> list[tuple[int, int]]:
    """Return the server and id of each campaign in play whose rest's time is up.

    One that was left to a GM is due again once anything has changed.
    """
    return await db.run(
        "SELECT guild, id FROM campaign WHERE finish_at <= ? AND finish_held IS NOT revision "
        "AND EXISTS (SELECT 1 FROM channel WHERE campaign = campaign.id AND playing) "
        "ORDER BY finish_at",
        now,
    )


async def hold(db: Session, record: Record) -> None:
    """Leave Finish to a GM, for as long as the campaign stays as it is in this record."""
    await db.run("UPDATE campaign SET finish_held = ? WHERE id = ?", record.revision, record.id)
