"""Where the presenter's messages go: a list for each channel, read as SimCord's are."""

import copy
from contextlib import nullcontext
from types import SimpleNamespace

import discord
from simcord.components import validate_message_state, validate_modal

from bot.ui.builder import MessageRef
from bot.ui.destinations import Destination
from bot.ui.live import Delivery


def attachment(name, data):
    async def read():
        return data

    return SimpleNamespace(filename=name, size=len(data), read=read)


class Message:
    """A message of the bot's. `reader` is the one person who sees it, if it is ephemeral."""

    def __init__(self, id, channel, outgoing, reader):
        self.id, self.channel = id, channel
        self.reader, self.ephemeral = reader, reader is not None
        self.flags = discord.MessageFlags(ephemeral=self.ephemeral)
        self.edit(outgoing)

    def edit(self, outgoing):
        """Rewrite the message, and fail if Discord would not take it."""
        self.components = outgoing.view.to_components() if outgoing.view else []
        sent = outgoing.send_keywords()
        self.content, self.embeds = sent.get("content", ""), sent["embeds"]
        self.attachments = [attachment(file.name, file.data) for file in outgoing.files]
        embeds = [embed.to_dict() for embed in self.embeds]
        validate_message_state(self.components, flags=0, content=self.content, embeds=embeds)

    @property
    def message(self):
        """A copy, which later edits leave as it is."""
        return copy.copy(self)


class NoWarnings:
    """Stands in for the check of the bot's permissions, each of whose methods returns lines."""

    def __getattr__(self, name):
        return lambda *_: ()


class Screen:
    """Stands in for `Channels`, in a server where the bot may do anything."""

    access = NoWarnings()

    def __init__(self, ids):
        self.messages, self._ids = {}, ids

    def post(self, channel, outgoing, reader):
        message = Message(next(self._ids), channel, outgoing, reader)
        self.messages[message.id] = message
        return message

    def may_edit(self, at):
        return True

    async def wait_to_edit(self, at):
        pass

    async def edit(self, at, outgoing):
        self.messages[at.id].edit(outgoing)
        return True

    retire = edit


class Places:
    """Stands in for the store, to which the presenter only writes where it has posted a card."""

    def session(self):
        return nullcontext(self)

    async def run(self, sql, *values):
        assert not sql.startswith("SELECT"), sql


class DirectDelivery(Delivery):
    async def channel_plays(self, campaign, at):
        return True


class Answer(Destination):
    """One interaction: where its reply goes, and afterwards the result that `Seen` reads."""

    def __init__(self, screen, caller, source=None, picked=False):
        """`source` is the message that was pressed, and `picked` says that it was on a select."""
        super().__init__(screen, caller.guild, caller.channel)
        self._screen, self._user, self.source, self._picked = screen, caller.user, source, picked
        self.acknowledged, self.modal, self._messages = False, None, []
        if source:
            self.from_prompt = source.ephemeral
            self.pressed = None if source.ephemeral else self._ref_of(source)
        self.takes_modal = True

    def _ref_of(self, message):
        return MessageRef(self.guild, self.channel, message.id)

    @property
    def response(self):
        return next(iter(self._messages), None)

    @property
    def followups(self):
        return self._messages[1:]

    def _send(self, outgoing, reader=None):
        if self._picked and not self.acknowledged:  # a select is reset by an edit to its message
            self._messages.append(self.source)
        self._messages.append(self._screen.post(self.channel, outgoing, reader))
        self.acknowledged = True
        return self._ref_of(self._messages[-1])

    async def send_public(self, message, live=False):
        at = self._send(message)
        await self.dismiss()
        return at

    async def send_ephemeral(self, message):
        self._send(message, self._user)

    async def send_modal(self, modal):
        if self.takes_modal:
            self.acknowledged, self.modal = True, validate_modal(modal.to_dict())
        return self.takes_modal

    async def edit_pressed(self, message):
        self.source.edit(message)
        self._messages.append(self.source)
        self.acknowledged, self.from_prompt = True, False
        return True

    async def dismiss(self):
        if self.from_prompt:
            del self._screen.messages[self.source.id]
            self._messages = [each for each in self._messages if each is not self.source]
        elif self.source and not self.acknowledged:
            self._messages.append(self.source)
        self.acknowledged, self.from_prompt = True, False
