"""Turning away a request that is blocked, stale, or has already been carried out."""

from msgspec.structs import replace

from bot.engine.actions import Action, Cancel, Offered
from bot.engine.dice.rolls import Dice
from bot.engine.refusal import Refusal
from bot.play.rests import rest_card
from bot.service import config, log, privacy, undo
from bot.service.caller import RESTORED, Caller, Stamp, require_unblocked, stamp_of
from bot.service.job import Job
from bot.service.replies import Reply, RestUpdate, refusal_reply
from bot.service.tickets import Ticket, Unreadable, message_press_key
from bot.store import campaigns, journal, undoing
from bot.store.campaigns import Record
from bot.store.database import Session, Store
from bot.store.history import Entry

_DOUBLE_TAP_MILLISECONDS = 5000
_SERIAL_BITS = 22  # above these, a Discord id holds the millisecond in which it was made
_UNDONE = "A GM has used /undo or Redo since that was shown. Use the current card, or start again."
_UPGRADED = "The bot has been upgraded since that was shown. Press it again on the fresh card."


async def admit(db: Session, caller: Caller, ticket: Ticket, dice: Dice) -> Job | Reply:
    """Return the job for a request, or the reply to a stale or repeated one.

    Refuses a blocked caller, and a button of a campaign that the channel no longer plays.
    """
    found = await campaigns.in_channel(
        db, caller.guild, caller.channel, caller.parent, caller.interaction, ticket.press_key
    )
    record, stamp, action = found.record, ticket.stamp, ticket.move.action
    if not _allowed_while_blocked(action, caller):
        require_unblocked(record, caller)
    if record and found.redelivered is not None:
        entry = await journal.get_entry(db, record.id, found.redelivered)
        if entry is None:
            return refusal_reply("That is already done.")
        return Reply(log.repeat_card(record, entry))
    job = Job(db, caller, ticket.move, record, ticket.press_key, dice)
    if stamp and action.lasts != "always":
        if stamp.campaign != (record.id if record else 0):
            raise Refusal("That belongs to a campaign that is not played here now. See /help.")
        if record:
            done = await _earlier_press(job, ticket) if found.key_used else None
            if reply := await _refusal_if_stale(job, ticket, stamp, done):
                return reply
    return job


def _allowed_while_blocked(action: Action, caller: Caller) -> bool:
    """Return whether a blocked member may do this: Cancel, /privacy or, as an admin, /config."""
    kind = type(action)
    return kind is Cancel or kind in privacy.COMMANDS or (caller.admin and kind in config.COMMANDS)


async def _earlier_press(job: Job, ticket: Ticket) -> Entry | None:
    """Return the entry that already carried out this press. None if the repeat is deliberate."""
    db, caller, record = job.db, job.caller, job.record
    last = await journal.last_press(db, record.id, ticket.press_key) if ticket.press_key else None
    if last is None:
        return None
    seq, interaction = last
    if ticket.repeats:
        # By Discord's clock, so it does not matter how late either press arrived.
        too_late = (caller.interaction - interaction) >> _SERIAL_BITS > _DOUBLE_TAP_MILLISECONDS
        if too_late or await journal.has_acted_since(db, record.id, caller.user, seq):
            return None
    return await journal.get_entry(db, record.id, seq)


async def _refusal_if_stale(
    job: Job, ticket: Ticket, drawn: Stamp, done: Entry | None
) -> Reply | None:
    """Return a refusal if the button or form is out of date, or the entry `done` has used it."""
    db, record, lasts = job.db, job.record, ticket.move.action.lasts
    same_rest = drawn.rest == stamp_of(record).rest
    if drawn.era != record.era:
        restored_to = await campaigns.revision_restored_to(db, record.id, drawn.era) or 0
        if drawn.revision > restored_to:
            # A rest asked for after the backup may have the number of a newer one.
            return _stale_reply(record, ticket, RESTORED, same_rest and drawn.rest <= restored_to)
    if drawn.revision < record.undone_at and lasts != "campaign":
        return _stale_reply(record, ticket, _UNDONE, same_rest)
    if done:
        why = f"That has already been done: {done.headline}. Nothing more was changed."
        if ticket.repeats:
            why += " To do it again, wait a few seconds and press once more."
        # The first press has redrawn the message, perhaps as a summary with buttons of its own.
        return replace(_stale_reply(record, ticket, why, same_rest), remove_buttons=False)
    if lasts == "rest" and drawn.rest and not same_rest:
        last = await journal.last_entry_of_rest(db, record.id, drawn.rest)
        ending = f" Its last step was: {last.headline}." if last else ""
        why = f"That rest is over.{ending} /log has the details, and /rest asks for another."
        return _stale_reply(record, ticket, why, same_rest)
    if isinstance(ticket.move.action, Unreadable):
        return _stale_reply(record, ticket, _UPGRADED, same_rest)
    return None


async def offer_has_lapsed(store: Store, drawn: Stamp, action: Offered, message: int) -> bool:
    """Return whether an `Offered` button on a public message would be refused if pressed."""
    async with store.session() as db:
        record = await campaigns.by_id(db, drawn.guild, drawn.campaign)
        press_key = message_press_key(message, drawn)
        if record is None or await journal.last_press(db, record.id, press_key):
            return True
        if isinstance(action, undo.Redo):
            has_new_step = record.undo_to > action.undo
            return has_new_step or not await undoing.has_redo_row(db, record.id, action.undo)
        offer_entry = await journal.get_entry(db, record.id, drawn.revision)
    stale = drawn.revision < record.undone_at and action.lasts != "campaign"
    return stale or offer_entry is None or offer_entry.undone or not action.applies_to(record.state)


def _stale_reply(record: Record, ticket: Ticket, why: str, same_rest: bool) -> Reply:
    """Return a refusal. If pressed on a rest card, it may redraw that or remove its buttons."""
    reply = replace(refusal_reply(why), stamp=stamp_of(record))
    if not ticket.on_rest_card:
        return reply
    if same_rest and (card := rest_card.current_card_if_quick(record.game, record.deadline)):
        return replace(reply, rest=RestUpdate(card, record.card))
    # The newest card has been redrawn since, and a summary's own buttons outlast its rest.
    is_newest = record.card is not None and record.card[1] == ticket.message
    return replace(reply, remove_buttons=ticket.move.action.lasts == "rest" and not is_newest)
