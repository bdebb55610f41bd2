"""Pings, which tell people once that a rest or a request is waiting for them, and Nudge."""

import math
import time
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from bot.engine.actions import Action, Nudge, Withdraw
from bot.engine.cards import GMS_TURN, Card, Mention
from bot.engine.formatting import count, join_or
from bot.engine.outcome import Outcome, Placement
from bot.engine.refusal import Refusal
from bot.engine.settings import PINGS
from bot.play.rests import rest_card
from bot.service.caller import Caller, Stamp, stamp_of
from bot.service.job import Commands, Job
from bot.service.replies import Ping, Reply
from bot.store import campaigns, posts
from bot.store.campaigns import Record
from bot.store.database import Store
from bot.store.posts import PostedPing

_QUIET_SECONDS = 300


def _pings_are_on(record: Record) -> bool:
    return PINGS.value_in(record.state.settings) == "on"


def _players(record: Record, turns: Iterable[int]) -> set[int | None]:
    """Return the owners of the characters with these ids. None stands for an NPC's."""
    characters = record.state.characters
    return {characters[id].owner for id in turns if id in characters}


def _without_caller(people: Iterable[Mention], caller: Caller | None) -> tuple[Mention, ...]:
    """Return the people without the caller, and without any role that would reach the caller."""
    own = {caller.user, *caller.roles} if caller else set()
    return tuple(who for who in dict.fromkeys(people) if who.id not in own)


def _make_ping(
    record: Record,
    caller: Caller | None,
    card: Card,
    turns: Collection[int],
    pinged: Collection[int] = (),
) -> Ping | None:
    """Return a ping for the players of `turns` but not `pinged`, or None if nobody is left.

    Both hold character ids, or `GMS_TURN`. With that in `turns`, only the GMs are pinged. The GMs
    also stand in for an NPC's player. The caller and blocked players are never pinged.
    """
    if GMS_TURN in turns:
        people = [] if GMS_TURN in pinged else list(record.gms)
        text = "Only Finish is left." if record.state.in_rest else "A rest awaits your answer."
        if record.deadline and record.deadline.held:
            text = "The rest's time is up, and it needs you to press Finish."
    else:
        players = _players(record, turns) - _players(record, pinged)
        gms = _without_caller(record.gms, caller) if None in players else ()
        welcome = [id for id in players if id and not record.is_blocked(id)]
        users = _without_caller((Mention("user", id) for id in sorted(welcome)), caller)
        people = [*users, *gms]
        named = {user.id for user in users} | ({None} if gms else set())
        turns = [id for id in turns if _players(record, [id]) & named]
        labels = dict.fromkeys(label for id, label in card.labels_to_press.items() if id in turns)
        text = f"Your turn in the rest: press {join_or(list(labels))}."
    who = _without_caller(people, caller)
    return Ping(who, text, record.card, frozenset(turns)) if who else None


async def find_due_ping(
    store: Store, record: Record, caller: Caller | None, card: Card
) -> tuple[Ping | None, list[PostedPing]]:
    """Return a ping for whoever the rest newly awaits, or None, and the posted pings to delete.

    It stores who has been pinged, so that nobody is pinged twice for one turn.
    """
    calls, waiting = card.calls, card.waiting_patients
    turns, rest = frozenset(calls), stamp_of(record).rest
    async with store.session() as db:
        pinged, posted = await posts.pings_of_rest(db, record.id, rest)
        if record.deadline:  # GMs are left asleep, unless the rest cannot finish without them
            needed = record.deadline.held and GMS_TURN not in pinged
            turns = frozenset([GMS_TURN]) if needed else turns - {GMS_TURN}
        waited_for = {*calls, GMS_TURN} if record.deadline and record.deadline.held else calls
        # A waiting patient's next call has a ping of its own, so it must not keep an old one up.
        left = [replace(ping, turns=ping.turns - waiting.difference(calls)) for ping in posted]
        if left != posted:
            await posts.set_posted(db, record.id, rest, left)
        over = [ping for ping in left if ping.turns.isdisjoint(waited_for)]
        now_pinged = (pinged | turns) - waiting
        if now_pinged == pinged or not (record.state.in_rest and _pings_are_on(record)):
            return None, over
        await posts.set_pinged(db, record.id, rest, now_pinged)
    return _make_ping(record, caller, card, turns, pinged), over


async def pings_of_ended_rests(store: Store, record: Record) -> list[PostedPing]:
    standing = await store.in_session(posts.standing_pings, record.id)
    return [ping for rest in standing if rest != stamp_of(record).rest for ping in standing[rest]]


async def note_posted(store: Store, stamp: Stamp, posted: PostedPing) -> bool:
    """Save where a ping was posted and return True, or return False if its rest has ended."""
    async with store.session() as db:
        now = await campaigns.by_id(db, stamp.guild, stamp.campaign)
        if now is None or stamp_of(now).rest != stamp.rest:
            return False
        _, others = await posts.pings_of_rest(db, now.id, stamp.rest)
        await posts.set_posted(db, now.id, stamp.rest, [*others, posted])
    return True


async def who_to_ping_for_request(
    job: Job, action: Action, outcome: Outcome
) -> tuple[Mention, ...]:
    """Return whom to ping if the outcome asks for a rest, or has a card that someone must answer.

    Call it before the outcome is stored. Nobody is pinged if the caller lately asked the same, or
    took back a request for a rest. To know that later, this stores each press of Withdraw.
    """
    db, record, caller = job.db, job.record, job.caller
    card, rest, since = outcome.card, outcome.campaign.rest, int(time.time()) - _QUIET_SECONDS
    if card and card.calls and _pings_are_on(record):
        if await posts.asked_lately(db, record, caller.user, since, outcome.events[0]):
            return ()
        ping = _make_ping(record, caller, card, card.calls)
        return ping.who if ping else ()
    if isinstance(action, Withdraw):
        await posts.set_withdrawn(db, record.id, stamp_of(record).rest, record.revision + 1)
    is_new_card = outcome.place is Placement.NEW_REST_CARD and outcome.events
    if not (is_new_card and rest and not rest.approved and _pings_are_on(record)):
        return ()
    if await posts.withdrew_lately(db, record, caller.user, since):
        return ()
    return _without_caller(record.gms, caller)


async def nudge(job: Job, action: Nudge) -> Reply:
    """Ping again whoever the open rest awaits, for a GM or a player with a character in play.

    Refuses if there is nobody to ping, or within `_QUIET_SECONDS` of the last nudge.
    """
    record, actor, now = job.record, job.actor, int(time.time())
    if not (actor.gm or any(map(actor.may_act_for, record.state.present))):
        raise Refusal("Only a GM, or a player with a character in play here, can nudge the table.")
    if record.state.rest is None:
        raise Refusal("No rest is open. Ask for one with /rest.")
    if not _pings_are_on(record):
        raise Refusal("Pings are off in this campaign. /houserules turns them on.")
    card = rest_card.current_card(record.game, record.deadline)
    ping = _make_ping(record, job.caller, card, card.calls) if card else None
    if ping is None:
        raise Refusal("The rest is waiting for nobody but you.")
    # A player's wait runs on from earlier rests, or asking afresh would be a way round it.
    since = record.state.rest.id if actor.gm else 0
    wait = await posts.nudged_at(job.db, record.id, since) + _QUIET_SECONDS - now
    if 0 < wait <= _QUIET_SECONDS:
        again = count(math.ceil(wait / 60), "minute")
        raise Refusal(f"They have just been nudged. You can nudge again in {again}.")
    await posts.set_nudged(job.db, record.id, record.state.rest.id, now)
    return Reply(stamp=stamp_of(record), ping=ping)


COMMANDS: Commands = {Nudge: nudge}
