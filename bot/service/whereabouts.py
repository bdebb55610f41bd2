"""Telling people where a character is, when it is with another group of the split party."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from bot.engine.refusal import Refusal
from bot.engine.state import AnyCampaign, AnyCharacter
from bot.engine.text.cards import Line, Mention
from bot.engine.text.formatting import listed
from bot.play import names
from bot.service import typed
from bot.service.caller import Caller, actor_in
from bot.service.replies import Reply
from bot.store import campaigns, splits
from bot.store.campaigns import Record
from bot.store.database import Session, Store


async def _lines(
    db: Session, record: Record, sought: Callable[[AnyCampaign], Sequence[AnyCharacter]]
) -> list[Line]:
    """Return a line for each other group that has any of the characters who are sought."""
    lines: list[Line] = []
    for id in await splits.relatives(db, record.id):
        other = await campaigns.by_id(db, record.guild, id)
        found = sought(other.state) if other else ()
        if found and (channel := await campaigns.channel_of(db, id)):
            who = f"{listed([c.name for c in found])} {'are' if len(found) > 1 else 'is'} in "
            lines.append((f"📍 {who}", Mention("channel", channel), ". Play them there."))
    return lines


def _living_of(state: AnyCampaign, user: int) -> list[AnyCharacter]:
    return [c for c in state.characters.values() if c.owner == user and not c.sheet.dead]


def _called(state: AnyCampaign, typed: str) -> list[AnyCharacter]:
    with suppress(Refusal):
        return [names.find(state, typed)]
    return []


async def of_player(db: Session, record: Record, user: int) -> list[Line]:
    """Return where the player's other living characters are."""
    return await _lines(db, record, lambda state: _living_of(state, user))


async def added_to(
    reply: Reply, store: Store, record: Record | None, caller: Caller, why: Exception
) -> Reply:
    """Return a refusal or a question, headed by where the character is that it did not find.

    That is whoever was named, or else the caller's own, if they have nobody in play here.
    """
    if record is None or reply.card is None:
        return reply
    lines: list[Line] = []
    if isinstance(why, names.UnknownName):
        async with store.session() as db:
            lines = await _lines(db, record, lambda state: _called(state, why.typed))
    plays_here = any(c.owner == caller.user for c in record.state.living)
    if not (lines or plays_here or actor_in(record, caller).gm):
        async with store.session() as db:
            lines = await of_player(db, record, caller.user)
    card = replace(reply.card, lines=[*lines, *reply.card.lines])
    return replace(reply, card=card, typed=typed.in_lines(lines))
