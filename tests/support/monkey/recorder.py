"""Taking a step, and keeping all that it showed and stored."""

from msgspec.structs import replace

from bot.engine.actions import Finish, Move
from bot.service.buttons.tickets import Ticket
from bot.service.replies import Reply
from bot.store import campaigns
from bot.store.log import journal
from tests.support.monkey.cast import GM, GUILD
from tests.support.monkey.hands import Hands
from tests.support.monkey.steps import Message, Step, controls_on, kind_of


class Recorder(Hands):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.last, self.messages, self.forms = None, [], []

    async def type(self, user, action, channel=None):
        step = Step(user, channel or self.channel, Move(action))
        return await self._take(step, lambda caller: self.service.perform(caller, action))

    async def click(self, user, message, control, values=None):
        ticket = Ticket(control.move, message.step.reply.stamp, message.kind == "rest")
        text = self.service.tickets.pack(ticket)
        move = control.move if values is None else replace(control.move, answers=tuple(values))
        step = Step(user, message.step.channel, move, control.label, message, answers=values)
        return await self._take(step, lambda c: self.service.press(c, text, message.id, values))

    async def submit(self, opener, answers):
        """Fill in a step's form. With no answers, press the button that opens it again."""
        text, move = opener.reply.ticket, opener.awaits
        if answers is not None and not opener.asks_for:
            move = replace(move, answers=tuple(answers))
        step = Step(opener.user, opener.channel, move, form_of=opener, answers=answers)
        message = opener.on and opener.on.id
        return await self._take(step, lambda c: self.service.press(c, text, message, answers))

    async def run_out_of_time(self):
        """Let the open rest's deadline come. The bot's Finish is held to the promises of a GM's."""
        record, replies = await self.record(), [Reply()]

        async def post(reply, guild, channel):
            replies.append(reply)

        async def finish(caller):
            await self.service.finish_overdue(post, record.deadline.at)
            return replies[-1]

        return await self._take(Step(GM, self.channel, Move(Finish())), finish)

    async def _stored(self):
        async with self.store.session() as db:
            return {record.id: record for record in await campaigns.in_guild(db, GUILD)}

    async def _take(self, step, act):
        step.previous, self.last = self.last, step
        step.campaign = (await self.record(step.channel)).id
        step.were = await self._stored()
        self.dice.thrown.clear()
        step.reply = await act(self.caller(step.user, step.channel))
        step.are, step.bot_threw = await self._stored(), tuple(self.dice.thrown)
        if step.counted:
            async with self.store.session() as db:
                entry = await journal.entry(db, step.campaign, step.are[step.campaign].revision)
            step.events, step.thrown = entry.events, tuple(_thrown(step))
        self._keep_on_screen(step)
        return step

    def _keep_on_screen(self, step):
        reply, record = step.reply, step.are[step.campaign]
        cards = {"answer": reply.card, "rest": reply.rest and reply.rest.card}
        step.messages = [
            Message(next(self.ids), kind, card, record, step)
            for kind, card in cards.items()
            if card
        ]
        self.messages += [message for message in step.messages if controls_on(message.card)]
        if reply.ticket:
            ticket = self.service.tickets.unpack(reply.ticket)
            step.awaits, step.asks_for = ticket.move, ticket.asking
            self.forms.append(step)


def _thrown(last):
    """Yield each throw made on the way to this step. Confirm keeps the dice that led to it."""
    for step in last.trail():
        if kind_of(step.action) == "Accept" and step.action != last.action:
            return  # faces entered for a plan that had changed were never used
        yield from step.bot_threw
        if step.form_of and step.answers and "oops" not in step.answers:
            for throw, answer in zip(step.form_of.asks_for, step.answers, strict=False):
                yield throw, tuple(map(int, answer.split()))
