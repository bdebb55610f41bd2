"""Putting a reply on the screen: where each card goes, and keeping the rest card current."""

import io
import logging
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any

import discord

from bot.engine.actions import Action, Move
from bot.engine.outcome import Place
from bot.engine.text.cards import Card, Mention, Section
from bot.play.rests import rest_card
from bot.service.caller import Stamp, stamp_of
from bot.service.replies import Reply, RestUpdate
from bot.service.service import Service
from bot.service.tickets import Ticket
from bot.ui import controls, embeds, markup
from bot.ui.responder import Responder

logger = logging.getLogger("respite")

Message = dict[str, Any]

_REOPENED = Card("Taken back", ["The rest is open again, on a new card."], tone="warning")


class _Race:
    """Edits to one campaign's rest card that are on their way, and may land in any order."""

    def __init__(self, newest: Reply) -> None:
        self.newest, self.running, self.crowded = newest, 0, False


def _whole(message: Message) -> Message:
    """For an edit, which would otherwise keep the old text and buttons."""
    return {"content": None, "view": None, **message}


def _in_full(summary: Card) -> Card:
    """For a party too large for one message, since Finish's rolls are shown nowhere else."""
    sections = [Section(s.heading, [*s.lines, *s.detail]) for s in summary.sections]
    return Card("The summary in full", sections=sections, tone=summary.tone)


class Presenter:
    def __init__(self, client: discord.Client, service: Service) -> None:
        self._client, self._service = client, service
        self._races: dict[int, _Race] = {}

    def _draw(
        self, card: Card, stamp: Stamp, shared: bool = False, opens: str | None = None
    ) -> list[Message]:
        def pack(move: Action | Move) -> str:
            move = move if isinstance(move, Move) else Move(move)
            return self._service.tickets.pack(Ticket(move, stamp, shared))

        rows = list(controls.rows(card.controls, pack))
        rows += [[controls.button("Continue", opens)]] if opens else []
        messages: list[Message] = [{"embeds": page} for page in embeds.render(card, shared)]
        if rows:
            messages[0]["view"] = controls.Controls(rows)
        return messages

    def _rest_card(self, reply: Reply) -> Message:
        assert reply.rest
        return self._draw(reply.rest.card, reply.stamp, shared=True)[0]

    async def present(self, out: Responder, reply: Reply) -> None:
        if reply.form and reply.ticket and out.can_show_form:
            await out.interaction.response.send_modal(controls.modal(reply.form, reply.ticket))
        elif reply.form:
            lines = [field.label for field in reply.form.fields]
            await self._show(out, reply, Card(reply.form.title, lines, private=True))
        elif reply.refused and reply.card:
            await out.send(True, **self._draw(reply.card, reply.stamp)[0])
            pressed = out.interaction.message
            if reply.rest and pressed and not out.on_prompt:
                at = pressed.channel.id, pressed.id
                await self._in_order(reply, at, self._edit(at, reply))
            elif reply.disarm and pressed and not out.on_prompt:
                await self._amend((pressed.channel.id, pressed.id), {"view": None})
        elif reply.rest:
            await self._with_rest(out, reply, reply.rest)
        elif reply.card:
            await self._show(out, reply, reply.card)
        for notice in reply.notices:
            channel = self._client.get_partial_messageable(notice.channel)
            with suppress(discord.HTTPException):
                await channel.send(**self._draw(notice.card, Stamp())[0])
        for record in reply.changed:
            if card := rest_card.current(record.ruleset, record.state):
                await self._amend(record.card, _whole(self._draw(card, stamp_of(record), True)[0]))

    async def _show(self, out: Responder, reply: Reply, card: Card, quietly: bool = False) -> None:
        """A private card takes the place of the prompt that led to it. A public one closes it."""
        private = card.private or quietly
        messages = self._draw(card, reply.stamp, opens=reply.ticket)
        if reply.file:
            messages[0]["files"] = [discord.File(io.BytesIO(reply.file[1]), reply.file[0])]
        if out.on_prompt and private:
            await out.replace(**_whole(messages.pop(0)))
        elif out.on_prompt:
            await self._close_prompt(out)
        for message in messages:
            await out.send(private, **message)

    async def _close_prompt(self, out: Responder) -> None:
        out.on_prompt = False
        await out.replace(content="Done.", embeds=[], view=None)

    async def _with_rest(self, out: Responder, reply: Reply, rest: RestUpdate) -> None:
        if rest.place is Place.NEW_REST_CARD:
            await self._post(out, reply, rest)
            return
        pressed, drawn = out.interaction.message, _whole(self._rest_card(reply))
        trimmed = embeds.is_trimmed(drawn["embeds"])  # so it has no room for the dice
        if rest.pressed and pressed and not out.on_prompt:
            at = pressed.channel.id, pressed.id
            await self._in_order(reply, at, out.replace(**drawn))
            if reply.card and trimmed:
                await self._show(out, reply, reply.card)
            if rest.at not in (at, None):
                await self._amend(rest.at, drawn)
        else:
            in_sight = rest.at is not None and rest.at[0] == out.interaction.channel_id
            quietly = rest.place is Place.REST_CARD and out.on_prompt and in_sight and not trimmed
            shown = self._away_from_card(out, reply, rest, drawn, quietly)
            await self._in_order(reply, rest.at, shown)
        if trimmed and not rest.card.controls:
            for message in self._draw(_in_full(rest.card), reply.stamp):
                await out.send(False, **message)

    async def _in_order(
        self, reply: Reply, at: tuple[int, int] | None, edit: Awaitable[object]
    ) -> None:
        """After edits that overlapped, the last to finish draws the newest card once more."""
        race = self._races.setdefault(reply.stamp.campaign, _Race(reply))
        race.running += 1
        race.crowded |= race.running > 1
        race.newest = max(race.newest, reply, key=lambda r: r.stamp.revision)
        try:
            await edit
            while race.running == 1 and race.crowded:
                race.crowded = False
                await self._edit(at, race.newest)
        finally:
            race.running -= 1
            if race.running == 0:
                del self._races[reply.stamp.campaign]

    async def _away_from_card(
        self, out: Responder, reply: Reply, rest: RestUpdate, drawn: Message, quietly: bool
    ) -> None:
        if reply.card:
            await self._show(out, reply, reply.card, quietly)
        unseen = quietly or not rest.card.controls
        if not await self._amend(rest.at, drawn) and unseen and rest.card != reply.card:
            await self._send_card(out, reply, ())

    async def _post(self, out: Responder, reply: Reply, rest: RestUpdate) -> None:
        """The table needs the card, so it goes first, unless an outcome explains why it is back."""
        if reply.card and not reply.card.private:
            await self._show(out, reply, reply.card)
            await self._send_card(out, reply, rest.ping)
            await self._amend(rest.at, _whole(self._draw(_REOPENED, reply.stamp)[0]))
            return
        if out.on_prompt:
            await self._close_prompt(out)
        await self._send_card(out, reply, rest.ping)
        if reply.card:
            await self._show(out, reply, reply.card)

    async def _send_card(self, out: Responder, reply: Reply, ping: tuple[Mention, ...]) -> None:
        message = self._rest_card(reply)
        if ping:
            message["content"] = " ".join(map(markup.mention, ping))
            message["allowed_mentions"] = discord.AllowedMentions(
                everyone=False,
                users=[discord.Object(who.id) for who in ping if who.kind == "user"],
                roles=[discord.Object(who.id) for who in ping if who.kind == "role"],
            )
        id, channel = await out.send(False, **message), out.interaction.channel_id
        if id and channel:
            await self._service.remember_card(reply.stamp.campaign, channel, id)

    async def _edit(self, at: tuple[int, int] | None, reply: Reply) -> bool:
        return await self._amend(at, _whole(self._rest_card(reply)))

    async def _amend(self, at: tuple[int, int] | None, changes: Message) -> bool:
        """Without the interaction that posted it, this needs the message and access to it."""
        if at is None:
            return False
        message = self._client.get_partial_messageable(at[0]).get_partial_message(at[1])
        try:
            await message.edit(**changes)
        except (discord.HTTPException, OSError) as error:
            logger.info("Could not update a rest card: %s", error)
            return False
        return True
