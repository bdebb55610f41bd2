"""Taking a step, and keeping all that it showed and stored."""

from msgspec.structs import replace

from bot.engine.actions import Approve, Finish, HouseRule, Move
from bot.play import party
from bot.service.replies import Reply
from bot.service.tickets import Ticket
from bot.store import campaigns, journal
from tests.support.monkey.cast import GM, GUILD
from tests.support.monkey.hands import Hands
from tests.support.monkey.steps import Message, Step, controls_on


class Recorder(Hands):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.last, self.messages, self.forms = None, [], []
        self.followed = []  # the bot's own steps, which have come of others

    async def type(self, user, action, channel=None):
        step = Step(user, channel or self.channel, Move(action))
        return await self._take(step, lambda caller: self.service.perform(caller, action))

    async def click(self, user, message, control, values=None, repeats=None):
        ticket = Ticket(control.move, message.step.reply.stamp, message.kind == "rest")
        text = self.service.tickets.pack(ticket)
        move = control.move if values is None else replace(control.move, answers=tuple(values))
        step = Step(user, message.step.channel, move, control.label, message, answers=values)
        step.repeats = repeats
        return await self._take(step, lambda c: self.service.press(c, text, message.id, values))

    async def submit(self, opener, answers):
        """Fill in a step's form. With no answers, press the button that opens it again."""
        text, move = opener.reply.ticket, opener.awaits
        if answers is not None and not opener.asks_for:
            move = replace(move, answers=tuple(answers))
        step = Step(opener.user, opener.channel, move, form_of=opener, answers=answers)
        if answers and "oops" not in answers:
            faces = (tuple(map(int, answer.split())) for answer in answers)
            step.entered = tuple(zip(opener.asks_for, faces, strict=False))
        message = opener.on and opener.on.id
        return await self._take(step, lambda c: self.service.press(c, text, message, answers))

    async def run_out_of_time(self):
        """Let the open rest's deadline come."""
        record, replies = await self.record(), [Reply()]

        async def post(reply, guild, channel):
            replies.append(reply)

        async def finish(caller):
            await self.service.timers.finish_overdue(post, record.deadline.at)
            return replies[-1]

        return await self._take(Step(GM, self.channel, Move(Finish()), by_bot=True), finish)

    async def _stored(self):
        async with self.reading() as db:
            return {record.id: record for record in await campaigns.in_guild(db, GUILD)}

    async def _take(self, step, act):
        """Take the step. What the bot then does, here or in another group, is in `followed`."""
        self.seconds += 1
        step.campaign = (await self.record(step.channel)).id
        step.were = await self._stored()
        self.dice.thrown.clear()
        reply = step.reply = await act(self.caller(step.user, step.channel))
        stored, steps = await self._stored(), [step]
        step.are = stored | {record.id: record for record in reply.changed if reply.follow_ups}
        others = {later.stamp.campaign for _, later in reply.follow_ups} - {step.campaign}
        step.are |= {id: step.were[id] for id in others}
        for channel, begun in reply.follow_ups:
            id, were = begun.stamp.campaign, steps[-1].are
            sides = {"campaign": id, "were": were, "are": were | {id: stored[id]}}
            if id in others:  # a change of rule has reached another group
                move = Move(HouseRule(), step.move.confirmed)
                steps.append(Step(GM, channel, move, form_of=step, reply=begun, **sides))
            else:
                steps.append(Step(GM, channel, Move(Approve()), by_bot=True, reply=begun, **sides))
        thrown = list(self.dice.thrown)
        for each in reversed(steps):
            each.events = await self._events(each)
            start = 0 if each is step else len(thrown) - sum(len(e.rolls) for e in each.events)
            each.bot_threw, thrown = tuple(thrown[start:]), thrown[:start]
        for each in steps:
            each.previous, self.last = self.last, each
            self._keep_on_screen(each)
        self.followed += steps[1:]
        return step

    async def _events(self, step):
        events, id = [], step.campaign
        for seq in range(step.were[id].revision, step.are[id].revision):
            async with self.reading() as db:
                events += (await journal.get_entry(db, id, seq + 1)).events
        return tuple(events)

    def _keep_on_screen(self, step):
        reply, record = step.reply, step.are[step.campaign]
        cards = {"answer": reply.card, "rest": reply.rest and reply.rest.card}
        cards["board"] = reply.board and party.board_card(record.ruleset.bind(record.state))
        step.messages = [
            Message(next(self.ids), kind, card, record, step)
            for kind, card in cards.items()
            if card
        ]
        self.messages += [message for message in step.messages if controls_on(message.card)]
        if reply.ticket:
            ticket = self.service.tickets.unpack(reply.ticket)
            step.awaits, step.asks_for = ticket.move, ticket.dice_wanted
            self.forms.append(step)
