"""Turning away a request that is stale, or has already been carried out."""

from msgspec.structs import replace

from bot.engine.refusal import Refusal
from bot.play.rests import rest_card
from bot.service import log
from bot.service.caller import Caller, Stamp, stamp_of
from bot.service.job import Job
from bot.service.replies import Reply, RestUpdate, refusal
from bot.service.tickets import Ticket
from bot.store import campaigns, journal
from bot.store.campaigns import Record
from bot.store.database import Session


class Answered(Exception):
    """The request is settled before the rules see it."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


async def admit(db: Session, caller: Caller, ticket: Ticket) -> Job:
    """Load the channel's campaign, if the request may go on."""
    found = await campaigns.in_channel(
        db, caller.guild, caller.channel, caller.parent, caller.interaction, ticket.step
    )
    record, stamp, lasts = found.record, ticket.stamp, ticket.move.action.lasts
    if (
        record
        and found.redelivered
        and (was := await journal.entry(db, record.id, found.redelivered))
    ):
        raise Answered(Reply(log.retell(record, was)))
    if stamp and lasts != "always":
        if stamp.campaign != (record.id if record else 0):
            raise Refusal("That belongs to a campaign that is not played here now. See /help.")
        if record and (why := await _staleness(db, record, stamp, lasts, found.repeated)):
            raise Answered(_stale(record, stamp, ticket.shared, why))
    return Job(db, caller, ticket.move, record, ticket.step)


async def _staleness(
    db: Session, record: Record, drawn: Stamp, lasts: str, repeated: int | None
) -> str | None:
    if drawn.revision < record.undone_at and lasts != "campaign":
        return "The GM has used /undo since that was shown. Use the current card, or start again."
    if repeated and (was := await journal.entry(db, record.id, repeated)):
        return f"That has already been done: {was.headline}. Nothing more was changed."
    if lasts == "rest" and drawn.rest not in (0, stamp_of(record).rest):
        last = await journal.last_of_rest(db, record.id, drawn.rest)
        ending = f" Its last step was: {last.headline}." if last else ""
        return f"That rest is over.{ending} /log has the details, and /rest asks for another."
    return None


def _stale(record: Record, drawn: Stamp, on_rest_card: bool, why: str) -> Reply:
    """A stale press on a copy of a rest card also brings that copy up to date."""
    now, rest = stamp_of(record), None
    card = rest_card.current(record.ruleset, record.state)
    if on_rest_card and card and drawn.rest == now.rest:
        rest = RestUpdate(card, record.card)
    return replace(refusal(why), stamp=now, rest=rest, disarm=on_rest_card and rest is None)
