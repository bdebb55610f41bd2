"""What stands in for the service: one record for each channel, in memory, and `moves.apply`."""

from functools import partial

from msgspec.structs import replace

from bot.engine import real_dice
from bot.engine.actions import Cancel, LoadRules, Move, Offered
from bot.engine.budget import Budget, OverBudget
from bot.engine.prompts import Ask, ShowForm
from bot.engine.real_dice import DiceWanted
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_RULES_FILE
from bot.play import moves, unattended
from bot.service import log, replies, tickets
from bot.service.caller import actor_in, stamp_of
from bot.service.replies import Reply, refusal_reply
from bot.service.service import SERVICE_COMMANDS
from bot.service.tickets import Ticket, Tickets
from bot.store import campaigns, journal


class NeedsRealBot(BaseException):
    """Not an `Exception`, so that no handler of the bot's can take it for a fault of its own."""

    def __init__(self, what):
        super().__init__(f"{what} needs the real bot: mark the test with pytest.mark.real_bot")


class StandIn:
    """Has only a part of what it stands in for, and says what to do about the rest."""

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        raise NeedsRealBot(f"{type(self).__name__}.{name}")


class DirectService(StandIn):
    """The methods of `Service` that a game's rules are reached through."""

    def __init__(self, rulesets, dice):
        self.tickets, self.records = Tickets(SERVICE_COMMANDS, rulesets), {}
        self._dice, self._used_steps = dice, set()

    async def perform(self, caller, action):
        return self._handle(caller, Ticket(Move(action)))

    async def press(self, caller, text, message, answers):
        ticket = self.tickets.unpack_press(text, caller, message)
        ticket = self.tickets.add_answers(ticket, answers)
        return ticket if isinstance(ticket, Reply) else self._handle(caller, ticket)

    async def preview_character(self, caller, upload, name):
        read = self.records[caller.channel].ruleset.file_reader()
        return await self.perform(caller, read(await upload.read(), name))

    async def load_rules(self, caller, upload, alone):
        if not (alone and actor_in(self.records[caller.channel], caller).gm):
            raise NeedsRealBot("Refusing a file unread")
        return await self.perform(caller, LoadRules(await upload.read_text(MAX_RULES_FILE)))

    def _handle(self, caller, ticket):
        action, record = ticket.move.action, self.records.get(caller.channel)
        if isinstance(action, Cancel):
            return Reply()
        if record is None or type(action) in SERVICE_COMMANDS:
            raise NeedsRealBot(type(action).__name__)
        stamp = stamp_of(record)
        drawn_in = ticket.stamp.rest if ticket.stamp and action.lasts == "rest" else 0
        if drawn_in not in (0, stamp.rest) or ticket.press_key in self._used_steps:
            raise NeedsRealBot("A press that may be stale")
        try:
            with Budget():
                reply = self._play(caller, record, ticket)
        except (Refusal, OverBudget) as refused:
            reply = replace(refusal_reply(str(refused)), stamp=stamp)
        except Ask as ask:
            reply = Reply(ask.card, stamp)
        except ShowForm as fill:
            form = self.tickets.pack_form(ticket, fill.move, stamp)
            reply = Reply(None, stamp, form=fill.form, ticket=form)
        except DiceWanted as stop:
            throws = real_dice.predict_throws(
                partial(_apply, caller, record, ticket), ticket.move.entered
            )
            reply = self.tickets.ask_for_dice(stamp, ticket, stop, throws)
        states = [each.state for each in (record, *reply.changed)]
        reply = replace(reply, slash_words=replies.find_slash_words(*states, move=ticket.move))
        return reply if reply.changed else tickets.keep_or_report_dice(reply, ticket.move.entered)

    def _play(self, caller, old, ticket):
        action, new = ticket.move.action, old
        outcome = _apply(caller, old, ticket, tickets.dice_for(old, ticket, self._dice))
        if outcome.events:
            new = self._save(caller, old, outcome)
            self._used_steps |= {ticket.press_key} - {None}
        pressed = ticket.on_rest_card and not isinstance(action, Offered)
        reply = replies.outcome_reply(new, outcome, pressed=pressed)
        is_private = outcome.card and outcome.card.private
        if ticket.message is None and not is_private and log.options_reveal_secrets(old, action):
            return replace(reply, aside=log.PRIVATE_ANSWER)
        return reply

    def _save(self, caller, old, outcome):
        """Keep the new state as the store would give it back: written as JSON, and read again."""
        new, author = replace(old, state=outcome.campaign), journal.Author(caller.user)
        new = journal.prepare(old, new, outcome.events, author, undoable=False).record
        rest = new.state.rest
        if rest and not rest.approved and unattended.waives_approval(new.game):
            raise NeedsRealBot("The bot's own Approve")
        stored = campaigns.state_decoder(new.ruleset).decode(campaigns.as_json(new.state))
        self.records[caller.channel] = replace(new, state=stored)
        return new


def _apply(caller, record, ticket, dice):
    actor, serial = actor_in(record, caller), record.revision + 1
    outcome = moves.apply(record.ruleset, record.state, actor, ticket.move, dice, serial)
    return tickets.note_unused_dice(outcome, dice)
