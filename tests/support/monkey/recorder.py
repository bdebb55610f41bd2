"""Taking a step, and keeping all that it showed and stored."""

from msgspec.structs import replace

from bot.engine.actions import Move
from bot.play import party
from bot.service.buttons.tickets import Ticket
from bot.service.caller import stamp_of
from bot.store import campaigns
from bot.store.log import journal
from tests.support.monkey.answers import is_dice_form
from tests.support.monkey.cast import GUILD
from tests.support.monkey.hands import Hands
from tests.support.monkey.steps import Message, Step, controls_on


class Recorder(Hands):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.last, self.messages, self.forms = None, [], []

    async def type(self, user, action, channel=None):
        step = Step(user, channel or self.channel, Move(action))
        return await self._take(step, lambda caller: self.service.perform(caller, action))

    async def click(self, user, message, control, values=None):
        stamp = stamp_of(message.record) if message.kind == "board" else message.step.reply.stamp
        text = self.service.tickets.pack(Ticket(control.move, stamp, message.kind == "rest"))
        move = control.move if values is None else replace(control.move, answers=tuple(values))
        step = Step(user, message.step.channel, move, control.label, message, answers=values)
        return await self._take(step, lambda c: self.service.press(c, text, message.id, values))

    async def submit(self, opener, answers):
        """With no answers, this is the Continue button that opens a form again."""
        text, form = opener.reply.ticket, opener.reply.form
        move = self.service.tickets.unpack(text).move
        if form and not is_dice_form(form):
            move = replace(move, answers=tuple(answers))
        step = Step(opener.user, opener.channel, move, form_of=opener, answers=answers)
        message = opener.on and opener.on.id
        return await self._take(step, lambda c: self.service.press(c, text, message, answers))

    async def _stored(self):
        async with self.store.session() as db:
            ((changes,),) = await db.run("SELECT total_changes()")
            return {record.id: record for record in await campaigns.in_guild(db, GUILD)}, changes

    async def _take(self, step, act):
        step.previous, self.last = self.last, step
        step.campaign = (await self.record(step.channel)).id
        step.were, changes = await self._stored()
        step.reply = await act(self.caller(step.user, step.channel))
        step.are, changes_now = await self._stored()
        step.wrote = changes_now > changes
        if step.counted:
            async with self.store.session() as db:
                entry = await journal.entry(db, step.campaign, step.are[step.campaign].revision)
            step.events = entry.events
        self._draw(step)
        return step

    def _draw(self, step):
        reply, record = step.reply, step.are[step.campaign]
        cards = [("answer", reply.card, record), ("rest", reply.rest and reply.rest.card, record)]
        for shown in filter(None, (reply.board, *reply.changed)):
            if shown.id == step.campaign:
                cards.append(("board", party.board(shown.ruleset, shown.state), shown))
        step.messages = [
            Message(next(self.ids), kind, card, of, step) for kind, card, of in cards if card
        ]
        self.messages += [message for message in step.messages if controls_on(message.card)]
        if reply.ticket:
            self.forms.append(step)
