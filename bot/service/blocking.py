"""/campaign block. The block is no part of the game's state, so undo and erasure leave it be."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.cards import Button, Card, Line, Mention
from bot.engine.formatting import listed
from bot.engine.refusal import Refusal
from bot.engine.state import Campaign, Character, Event
from bot.play.rests import rest_card
from bot.service.caller import is_gm, stamp_of
from bot.service.job import Commands, Job
from bot.service.replies import Reply, RestUpdate
from bot.store import blocks, campaigns, journal
from bot.store.campaigns import Record

_MAX_BLOCKED = 200
ALL_GROUPS = "That holds for every group of the split party."

_REQUEST_ENDED = Card("Rest called off", ["Whoever asked for it is blocked."], tone="warning")


class Block(Action, frozen=True):
    user: int
    roles: tuple[int, ...] = ()


class Unblock(Action, frozen=True):
    user: int


class DeleteBlocked(Action, frozen=True):
    lasts = "until undo"
    user: int


def event_about(character: Character, headline: str) -> Event:
    return Event(headline, about=(character.id,), names=(character.name,))


def _owned(state: Campaign, user: int) -> list[Character]:
    return [character for character in state.characters.values() if character.owner == user]


def still_benched(characters: Sequence[Character]) -> list[str]:
    """Return a line that says why these characters are not in play, if there are any."""
    names = [character.name for character in characters]
    return [f"Benched, since their player is blocked: {listed(names)}."] if names else []


async def _bench(job: Job, old: Record, marks: Collection[str]) -> Record:
    """Bench the characters of the players with these hashes. It is no step of undo."""
    theirs = blocks.in_play(replace(old, blocked=tuple(marks)))
    if not theirs:
        return old
    new = replace(old, state=blocks.benched(old.state, theirs))
    events = [event_about(c, f"{c.name} is benched (their player is blocked)") for c in theirs]
    author = journal.Author(job.caller.user)
    return await journal.save(job.db, old, new, events, author, undoable=False)


async def bench_in_relatives(job: Job, record: Record, marks: Collection[str]) -> list[Record]:
    """Bench those players' characters in the rest of the family, and return what that changed."""
    changed = []
    for id in await campaigns.relatives(job.db, record.id):
        old = await campaigns.by_id(job.db, record.guild, id)
        if old and (new := await _bench(job, old, marks)) is not old:
            changed.append(new)
    return changed


async def _call_off_request(job: Job, old: Record, user: int) -> Record:
    """End their request for a rest, as a step: undo must pass through it to reach older ones."""
    rest = old.state.rest
    if rest is None or rest.approved or rest.asker != user:
        return old
    new = replace(old, state=replace(old.state, rest=None))
    events = [Event("A rest is called off (whoever asked stays blocked)")]
    author = journal.Author(job.caller.user, gm=True)
    return await journal.save(job.db, old, new, events, author, undoable=True)


def _reply(card: Card, old: Record, new: Record) -> Reply:
    shown = rest_card.at_once(new.game, new.deadline)
    if old.state.rest and not shown:
        shown = _REQUEST_ENDED
    return Reply(card, stamp_of(new), RestUpdate(shown, new.card) if shown else None)


async def block(job: Job, action: Block) -> Reply:
    job.require_gm("block a member")
    db, old = job.db, job.record
    if is_gm(old, action.user, action.roles):
        raise Refusal("A GM cannot be blocked. An admin can remove them first, with /config gm.")
    mark = blocks.hash_of(action.user, old.guild)
    if mark not in old.blocked and len(old.blocked) >= _MAX_BLOCKED:
        raise Refusal(
            f"A campaign can block {_MAX_BLOCKED} members. Lift a block with remove:True, "
            "or keep them out of the channel."
        )
    new = old
    async with db.transaction():
        if mark not in old.blocked:
            new = replace(old, blocked=(*old.blocked, mark))
            await campaigns.set_blocked(db, old.id, new.blocked)
            events = [Event("A member is blocked")]
            new = await journal.save(db, new, new, events, job.author, undoable=False)
        new = await _bench(job, new, [mark])
        new = await _call_off_request(job, new, action.user)
        others = await bench_in_relatives(job, new, [mark])
    lines: list[Line] = [(Mention("user", action.user), " can use only /privacy here.")]
    if await campaigns.relatives(db, old.id):
        lines.append(ALL_GROUPS)
    buttons = []
    if owned := _owned(new.state, action.user):
        lines.append(f"Benched: {listed([character.name for character in owned])}.")
        buttons.append(Button("Delete their characters", DeleteBlocked(action.user), "danger"))
    if old.state.rest and not new.state.rest:
        lines.append("Their request for a rest is called off.")
    footer = "Only /campaign block with remove:True lifts it. /undo does not."
    reply = _reply(Card("Blocked", lines, (), [buttons], footer, "warning"), old, new)
    return replace(reply, changed=tuple(others))


async def unblock(job: Job, action: Unblock) -> Reply:
    job.require_gm("lift a block")
    record = job.record
    mark = blocks.hash_of(action.user, record.guild)
    if mark not in record.blocked:
        raise Refusal("They are not blocked here, so nothing changed.")
    async with job.db.transaction():
        await campaigns.set_blocked(job.db, record.id, [m for m in record.blocked if m != mark])
        await job.note(record, "A block is lifted")
    lines: list[Line] = [(Mention("user", action.user), " can play here again.")]
    if await campaigns.relatives(job.db, record.id):
        lines.append(ALL_GROUPS)
    if any(character.away for character in _owned(record.state, action.user)):
        lines.append("/character away brings back a character who is benched.")
    return Reply(Card("No longer blocked", lines, tone="good"))


async def delete_characters(job: Job, action: DeleteBlocked) -> Reply:
    job.require_gm("delete a blocked member's characters")
    old = job.record
    if blocks.hash_of(action.user, old.guild) not in old.blocked:
        raise Refusal("They are no longer blocked. /character delete removes a character.")
    if not (owned := _owned(old.state, action.user)):
        raise Refusal("They have no characters left here.")
    new = replace(old, state=old.state.without({character.id for character in owned}))
    events = [event_about(character, f"{character.name} is deleted") for character in owned]
    new = await journal.save(job.db, old, new, events, job.author, undoable=True)
    lines = [f"{listed([c.name for c in owned])}. A GM's /undo brings them back."]
    return _reply(Card("Deleted", lines, tone="bad"), old, new)


COMMANDS: Commands = {Block: block, Unblock: unblock, DeleteBlocked: delete_characters}
