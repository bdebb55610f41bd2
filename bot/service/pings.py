"""Telling people, once, that a rest is waiting for them."""

import math
import time
from collections.abc import Collection, Iterable

from bot.engine.actions import Action, Nudge, Withdraw
from bot.engine.outcome import Outcome, Placement
from bot.engine.refusal import Refusal
from bot.engine.settings import PINGS
from bot.engine.text.cards import Mention
from bot.engine.text.formatting import count
from bot.play.rests import story
from bot.service.caller import Caller, actor_in, stamp_of
from bot.service.job import Commands, Job
from bot.service.replies import Ping, Reply
from bot.store import blocks, pings
from bot.store.campaigns import Record
from bot.store.database import Store

QUIET_SECONDS = 300
_GMS_TURN = 0  # beside character ids, which start at 1


def _wanted(record: Record) -> bool:
    return PINGS.value_in(record.state.settings) == "on"


def _turns(record: Record, awaited: tuple[int, ...] = ()) -> frozenset[int]:
    awaited = awaited or story.awaited(story.standings(record.ruleset.rests, record.state))
    return frozenset(awaited or [_GMS_TURN])


def _players(record: Record, turns: Iterable[int]) -> set[int | None]:
    """Return the players of these characters. None stands for whoever plays the NPCs."""
    characters = record.state.characters
    return {characters[id].owner for id in turns if id in characters}


def _others(people: Iterable[Mention], caller: Caller | None) -> tuple[Mention, ...]:
    """Return the people without the caller, and without any role that would reach the caller."""
    own = {caller.user, *caller.roles} if caller else set()
    return tuple(who for who in dict.fromkeys(people) if who.id not in own)


def _ping(
    record: Record, caller: Caller | None, turns: Collection[int], told: Collection[int] = ()
) -> Ping | None:
    if _GMS_TURN in turns:
        people = [] if _GMS_TURN in told else list(record.gms)
        text = "Only Finish is left." if record.state.in_rest else "A rest awaits your answer."
        if record.deadline and record.deadline.held:
            text = "The rest's time is up, and it needs you to press Finish."
    else:
        players = _players(record, turns) - _players(record, told)
        welcome = [id for id in players if id and not blocks.is_blocked(record, id)]
        people = [Mention("user", id) for id in sorted(welcome)]
        if None in players:
            people += record.gms
        text = "The rest is waiting for you."
    who = _others(people, caller)
    return Ping(who, text, record.card) if who else None


async def due(
    store: Store, record: Record, caller: Caller | None, awaited: tuple[int, ...]
) -> Ping | None:
    """Return a ping for whoever the rest is now waiting for, if it is the first time."""
    if not (record.state.in_rest and _wanted(record)):
        return None
    turns, rest = _turns(record, awaited), stamp_of(record).rest
    async with store.session() as db:
        told = await pings.turns(db, record.id, rest)
        if record.deadline:  # GMs are left asleep, unless the rest cannot finish without them
            needed = record.deadline.held and _GMS_TURN not in told
            turns = frozenset([_GMS_TURN]) if needed else turns - {_GMS_TURN}
        if turns <= told:
            return None
        await pings.set_turns(db, record.id, rest, told | turns)
    return _ping(record, caller, turns, told)


async def for_request(job: Job, action: Action, outcome: Outcome) -> tuple[Mention, ...]:
    """Return the GMs to ping on a new request's card. Call it before the outcome is stored."""
    record, rest = job.record, outcome.campaign.rest
    if isinstance(action, Withdraw):
        await pings.set_withdrawn(job.db, record.id, stamp_of(record).rest, record.revision + 1)
    asked = (
        outcome.place is Placement.NEW_REST_CARD and outcome.events and rest and not rest.approved
    )
    if not (asked and _wanted(record)):
        return ()
    since = int(time.time()) - QUIET_SECONDS
    if await pings.took_back(job.db, record.id, record.revision, job.caller.user, since):
        return ()
    return _others(record.gms, job.caller)


async def nudge(job: Job, action: Nudge) -> Reply:
    record, now = job.record, int(time.time())
    actor = actor_in(record, job.caller)
    if not (actor.gm or any(map(actor.may_act_for, record.state.present))):
        raise Refusal("Only a GM, or a player with a character in play here, can nudge the table.")
    if record.state.rest is None:
        raise Refusal("No rest is open. Ask for one with /rest.")
    if not _wanted(record):
        raise Refusal("Pings are off in this campaign. /houserules turns them on.")
    ping = _ping(record, job.caller, _turns(record))
    if ping is None:
        raise Refusal("The rest is waiting for nobody but you.")
    # A player's wait runs on from earlier rests, or asking afresh would be a way round it.
    since = record.state.rest.id if actor.gm else 0
    wait = await pings.nudged_at(job.db, record.id, since) + QUIET_SECONDS - now
    if 0 < wait <= QUIET_SECONDS:
        again = count(math.ceil(wait / 60), "minute")
        raise Refusal(f"They have just been nudged. You can nudge again in {again}.")
    await pings.set_nudged(job.db, record.id, record.state.rest.id, now)
    return Reply(ping=ping)


COMMANDS: Commands = {Nudge: nudge}
