"""How many campaigns a server may have."""

from bot.engine.refusal import Refusal
from bot.service.job import Job
from bot.store import campaigns

MAX_CAMPAIGNS = 100


async def require_room(job: Job) -> None:
    if await campaigns.count(job.db, job.caller.guild) >= MAX_CAMPAIGNS:
        raise Refusal(
            f"This server has {MAX_CAMPAIGNS} campaigns, which is the limit. "
            "Remove one with /config delete first."
        )
