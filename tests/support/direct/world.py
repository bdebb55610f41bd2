"""`World`, `Server` and `Table` on the direct back end, with people who act as SimCord's do."""

import itertools
from types import SimpleNamespace

import discord
from msgspec.structs import replace

from bot.catalogue import BY_KEY, RULESETS
from bot.engine.cards import Mention
from bot.engine.refusal import Refusal
from bot.engine.state import Campaign
from bot.play import autocomplete
from bot.service.caller import Caller, actor_in
from bot.service.replies import Reply, refusal_reply
from bot.store.campaigns import Record
from bot.ui import views
from bot.ui.builder import MessageBuilder
from bot.ui.markup import Links
from bot.ui.presenter import Presenter
from cogs import characters, config, game_master, look_up, options, play
from tests.support.direct.screen import Answer, DirectDelivery, Places, Screen, attachment
from tests.support.direct.service import DirectService, NeedsRealBot, StandIn
from tests.support.seen import Seen, controls_of
from tests.support.table import PEOPLE, LoadedDice, Table

_FIRST_ID = 10**18  # as long as Discord's, since a mention counts towards a card's limits
_SELECT = discord.ComponentType.select.value


def _slash_commands():
    """Every slash command by its full name. Its callback is called with a stand-in for its cog."""
    modules = {module.__name__ for module in (characters, config, game_master, look_up, play)}
    bot = SimpleNamespace(handler=None, service=None)
    cogs = [cog(bot) for cog in options.Cog.__subclasses__() if cog.__module__ in modules]
    found = [
        c.app_command.walk_commands() if c.app_command else c.walk_app_commands() for c in cogs
    ]
    return {command.qualified_name: command for command in itertools.chain(*found)}


_COMMANDS = _slash_commands()
_LINKS = Links(dict.fromkeys(_COMMANDS, _FIRST_ID))


class DirectWorld(StandIn):
    """One server. To a command's callback, it stands in for the cog, handler and client."""

    def __init__(self):
        self.rulesets, self.dice, self.ids = RULESETS, LoadedDice(), itertools.count(_FIRST_ID)
        self.service, self.screen = DirectService(RULESETS, self.dice), Screen(self.ids)
        builder = MessageBuilder(self.service.tickets, _LINKS)
        self.presenter = Presenter(DirectDelivery(Places(), self.screen, builder))
        self.server, self.handler = DirectServer(self), self

    async def perform(self, request, action):
        await self.answer(request, lambda caller: self.service.perform(caller, action))

    async def answer(self, request, work):
        try:
            reply = await work(request.caller)
        except Refusal as refused:
            reply = refusal_reply(str(refused))
        if reply.aside:
            await self.presenter.send_answer(request.to, Reply(reply.aside))
        await self.presenter.send_answer(request.to, reply)
        if board := self.presenter.boards.get(reply.stamp.campaign):
            board.start_editing()
        await self.presenter.flush()
        if card := reply.rest and self.presenter._rest_cards.get(reply.stamp.campaign):
            records, channel = self.service.records, request.caller.channel
            records[channel] = replace(records[channel], card=(card.at.channel, card.at.id))

    async def suggest(self, request, subject, typed):
        record = self.service.records[request.caller.channel]
        actor = actor_in(record, request.caller)
        found = autocomplete.suggest(record.game, actor, subject, typed, request.others)
        return [{"name": label, "value": value} for value, label in found]


class Person(StandIn):
    """A member, with the verbs of SimCord's `MemberActor`."""

    bot = False

    def __init__(self, world, name):
        self.world, self.name, self.id = world, name, next(world.ids)
        self.mention = f"<@{self.id}>"

    def _request(self, channel, source=None, picked=False):
        world = self.world
        caller = Caller(next(world.ids), self.id, world.server.id, channel)
        to = Answer(world.screen, caller, source, picked)
        return SimpleNamespace(client=world, caller=caller, to=to)

    async def slash(self, channel, name, /, **options):
        request = self._request(channel.id)
        options = {k: attachment(*v) if isinstance(v, tuple) else v for k, v in options.items()}
        await _COMMANDS[name].callback(self.world, request, **options)
        return request.to

    async def autocomplete(self, channel, name, option, typed, /, **filled):
        request = self._request(channel.id)
        request.others = {key: str(value) for key, value in {**filled, option: typed}.items()}
        return await _COMMANDS[name]._params[option].autocomplete(request, typed)

    async def context_menu(self, channel, name, target):
        request = self._request(channel.id)
        assert name == play.read_into_respite.name
        await play.read_into_respite.callback(request, target)
        return request.to

    def _control(self, message, key, value):
        """The message as it now stands, and its one control with that label or id."""
        message = self.world.screen.messages[message.id]
        assert message.reader in (None, self.id), "only its reader sees an ephemeral message"
        (control,) = [c for c in controls_of(message) if c.get(key) == value]
        return message, control

    async def _press(self, request, ticket, answers):
        message, press = request.to.source and request.to.source.id, self.world.service.press
        await self.world.answer(request, lambda caller: press(caller, ticket, message, answers))
        return request.to

    async def click(self, message, label):
        message, button = self._control(message, "label", label)
        return await self._press(self._request(message.channel, message), button["custom_id"], None)

    async def select(self, message, values, custom_id):
        message, menu = self._control(message, "custom_id", custom_id)
        assert menu["min_values"] <= len(values) <= menu["max_values"]
        data = {"custom_id": custom_id, "component_type": _SELECT, "values": values}
        request = self._request(message.channel, message, picked=True)
        return await self._press(request, *views.read_component(SimpleNamespace(data=data)))

    async def submit_modal(self, opened, values):
        boxes = [row["component"] for row in opened.modal["components"]]
        rows = [{"component": _submitted(box, values[box["custom_id"]])} for box in boxes]
        data = {"custom_id": opened.modal["custom_id"], "components": rows}
        request = self._request(opened.channel, opened.source)
        request.to.takes_modal = False
        return await self._press(request, *views.read_modal(SimpleNamespace(data=data)))


def _submitted(box, answer):
    """What Discord sends for a form's field, provided that it would let the answer through."""
    assert answer or not box.get("required", True), f"{box} is required"
    assert len(answer) <= box.get("max_values" if "options" in box else "max_length")
    return {"values" if "options" in box else "value": answer}


class Channel(StandIn):
    def __init__(self, id):
        self.id = id


class DirectServer(StandIn):
    def __init__(self, world):
        self.world, self.id = world, next(world.ids)
        for name in PEOPLE:
            setattr(self, name, self.member(name))

    def member(self, name):
        return Person(self.world, name)

    async def table(self, ruleset=None):
        channel, records = Channel(next(self.world.ids)), self.world.service.records
        if ruleset:
            rules, gms = BY_KEY[ruleset], (Mention("user", self.gm.id),)
            state = Campaign(rules.clock.start)
            records[channel.id] = Record(len(records) + 1, self.id, rules, state, gms, revision=1)
        return DirectTable(self, channel)


class DirectSeen(Seen):
    @property
    def pings(self):
        raise NeedsRealBot("A ping")


class DirectTable(Table):
    async def _watch(self, act):
        return DirectSeen(await act)

    def _command(self, name):
        return _COMMANDS[name]

    def _stored(self):
        return dict(self.world.service.records)

    def post(self, content, embeds):
        embeds = [discord.Embed.from_dict(embed) for embed in embeds]
        return SimpleNamespace(content=content, embeds=embeds, message_snapshots=())

    @property
    def state(self):
        return self.world.service.records[self.channel.id].state

    @property
    def card(self):
        _, id = self.world.service.records[self.channel.id].card
        return self.world.screen.messages[id].message
