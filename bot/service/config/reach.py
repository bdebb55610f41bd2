"""Which of a server's campaigns an admin may list, share or delete: those that they can see."""

from collections.abc import Iterable
from enum import Enum

from bot.engine.refusal import Refusal
from bot.service.caller import Caller, Sight
from bot.service.job import Job
from bot.store import campaigns
from bot.store.campaigns import Record, Seat

LET_ME_SEE = "Use /config in that channel, or give me View Channel there."


class Reach(Enum):
    WITHIN = "they can see one of its channels, or it has none left"
    OUT = "they can see none of its channels"
    UNKNOWN = "it depends on a channel that the bot cannot see"


def sight(caller: Caller, channel: int) -> Sight:
    if channel == caller.channel:
        return Sight.OPEN  # the reply goes there
    looked = caller.sights.get(channel)
    if channel == caller.parent and looked in (None, Sight.UNKNOWN):
        return Sight.SEEN  # they are in one of its threads
    return looked or Sight.HIDDEN


def of(caller: Caller, seats: Iterable[Seat]) -> Reach:
    """Return the caller's reach to the campaign that has these seats."""
    sights = {sight(caller, seat.channel) for seat in seats} - {Sight.GONE}
    if not sights or sights & {Sight.SEEN, Sight.OPEN}:
        return Reach.WITHIN
    return Reach.UNKNOWN if Sight.UNKNOWN in sights else Reach.OUT


async def numbered(job: Job, number: int | None) -> tuple[Record, list[int]]:
    """Return that campaign, or with None this channel's, and its channels.

    One that the caller cannot see is refused as if it were not there.
    """
    id = job.record.id if number is None else number
    seats = [s for s in await campaigns.seats(job.db, job.caller.guild) if s.campaign == id]
    channels = [seat.channel for seat in seats]
    if number is None:
        return job.record, channels
    record = await campaigns.by_id(job.db, job.caller.guild, number) if 0 < number < 2**40 else None
    reach = of(job.caller, seats)
    if record is None or reach is Reach.OUT:
        raise Refusal(
            f"This server has no campaign {number} that you can see. /config show lists them."
        )
    if reach is Reach.UNKNOWN:
        raise Refusal(
            f"I cannot see the channel of campaign {number}, so I cannot tell whether you can. "
            f"{LET_ME_SEE}"
        )
    return record, channels
