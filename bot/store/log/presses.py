"""Finding the earlier presses of a button in the journal.

An entry's `step` is what its press used up: "message:revision" for a whole prompt, or "user:button"
for one person's press of one button.
"""

from msgspec import Struct

from bot.store.database import Session

# Above these bits, a Discord id holds the millisecond in which it was made.
_SERIAL_BITS = 22


class Press(Struct, frozen=True):
    """A press that made journal entry `seq`."""

    seq: int
    interaction: int

    def seconds_until(self, interaction: int) -> float:
        """Return the time between the two by Discord's clock, however late either arrived."""
        return ((interaction - self.interaction) >> _SERIAL_BITS) / 1000


async def last(db: Session, campaign: int, step: str) -> Press | None:
    """Return the newest press that used up that step."""
    sql = "SELECT seq, interaction FROM journal WHERE campaign = ? AND step = ?"
    rows = await db.run(f"{sql} ORDER BY seq DESC LIMIT 1", campaign, step)
    return Press(*rows[0]) if rows else None


async def has_acted_since(db: Session, campaign: int, user: int, press: Press) -> bool:
    sql = "SELECT 1 FROM journal WHERE campaign = ? AND seq > ? AND actor = ? LIMIT 1"
    return bool(await db.run(sql, campaign, press.seq, user))
