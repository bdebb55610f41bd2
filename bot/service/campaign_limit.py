"""How many campaigns a server may have."""

from bot.engine.refusal import Refusal
from bot.service.job import Job
from bot.store import campaigns, splits

MAX_CAMPAIGNS = 100
MAX_REJOINED = 500


async def require_under_limit(job: Job, resuming: int | None = None) -> None:
    """Refuse if starting a campaign, or resuming that one, would pass the server's limit.

    Splits that have rejoined do not count, and have a limit of their own.
    """
    rejoined = await splits.rejoined(job.db, job.caller.guild)
    if resuming is not None and resuming not in rejoined:
        return  # it is counted already
    if await campaigns.count(job.db, job.caller.guild) - len(rejoined) >= MAX_CAMPAIGNS:
        raise Refusal(
            f"This server has {MAX_CAMPAIGNS} campaigns, which is the limit. "
            "Remove one with /config delete first."
        )


async def require_under_split_limit(job: Job) -> None:
    await require_under_limit(job)
    if len(await splits.rejoined(job.db, job.caller.guild)) >= MAX_REJOINED:
        raise Refusal(
            f"This server keeps the logs of {MAX_REJOINED} splits that have rejoined, which is the "
            "limit. Name a thread that has had one, or have an admin clear them in /config show."
        )
