"""/campaign block. The block is no part of the game's state, so undo and erasure leave it be."""

from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.refusal import Refusal
from bot.engine.state import AnyCampaign, AnyCharacter, Event
from bot.engine.text.cards import Button, Card, Line, Mention
from bot.engine.text.formatting import listed
from bot.play.rests import rest_card
from bot.service.caller import is_gm, stamp_of
from bot.service.job import Commands, Job
from bot.service.replies import Reply, RestUpdate
from bot.service.roster.events import about
from bot.store import campaigns, hashes
from bot.store.campaigns import Record
from bot.store.log import journal

MAX_BLOCKED = 200

_REQUEST_ENDED = Card("Rest called off", ["Whoever asked for it is blocked."], tone="warning")


class Block(Action, frozen=True):
    user: int
    roles: tuple[int, ...] = ()


class Unblock(Action, frozen=True):
    user: int


class DeleteBlocked(Action, frozen=True):
    lasts = "until undo"
    user: int


def _owned(state: AnyCampaign, user: int) -> list[AnyCharacter]:
    return [character for character in state.characters.values() if character.owner == user]


def _sidelined(state: AnyCampaign, user: int) -> tuple[AnyCampaign, list[Event]]:
    """With their characters benched, and any request of theirs for a rest ended."""
    events = []
    if playing := [character for character in _owned(state, user) if not character.away]:
        benched = {character.id: replace(character, away=True) for character in playing}
        state = replace(state, characters=state.characters | benched)
        events += [about(c, f"{c.name} is benched (their player stays blocked)") for c in playing]
    if state.rest and not state.rest.approved and state.rest.asker == user:
        state = replace(state, rest=None)
        events.append(Event("A rest is called off (whoever asked stays blocked)"))
    return state, events


def _reply(card: Card, old: Record, new: Record) -> Reply:
    shown = rest_card.current(new.ruleset, new.state)
    if old.state.rest and not shown:
        shown = _REQUEST_ENDED
    return Reply(card, stamp_of(new), RestUpdate(shown, new.card) if shown else None)


async def block(job: Job, action: Block) -> Reply:
    """Blocking again benches whoever an undo has brought back."""
    job.require_gm("block a member")
    db, old = job.db, job.record
    if is_gm(old, action.user, action.roles):
        raise Refusal("A GM cannot be blocked. An admin can remove them first, with /config gm.")
    mark = hashes.of_user(action.user, old.guild)
    if mark not in old.blocked and len(old.blocked) >= MAX_BLOCKED:
        raise Refusal(
            f"A campaign can block {MAX_BLOCKED} members. Lift a block with remove:True, "
            "or keep them out of the channel."
        )
    state, events = _sidelined(old.state, action.user)
    new, author = old, job.author
    async with db.transaction():
        if mark not in old.blocked:
            await campaigns.set_blocked(db, old.id, [*old.blocked, mark])
            new = replace(old, blocked=(*old.blocked, mark))
            new = await journal.save(db, new, new, [Event("A member is blocked")], author, False)
            author = journal.Author(job.caller.user)
        if events:
            new = await journal.save(db, new, replace(new, state=state), events, author, True)
    lines: list[Line] = [(Mention("user", action.user), " can use only /privacy here.")]
    buttons = []
    if owned := _owned(state, action.user):
        lines.append(f"Benched: {listed([character.name for character in owned])}.")
        buttons.append(Button("Delete their characters", DeleteBlocked(action.user), "danger"))
    if old.state.rest and not state.rest:
        lines.append("Their request for a rest is called off.")
    footer = "Only /campaign block with remove:True lifts it. /undo does not."
    return _reply(Card("Blocked", lines, (), [buttons], footer, "warning"), old, new)


async def unblock(job: Job, action: Unblock) -> Reply:
    job.require_gm("lift a block")
    record = job.record
    mark = hashes.of_user(action.user, record.guild)
    if mark not in record.blocked:
        raise Refusal("They are not blocked here, so nothing changed.")
    async with job.db.transaction():
        await campaigns.set_blocked(job.db, record.id, [m for m in record.blocked if m != mark])
        await job.note(record, "A block is lifted")
    lines: list[Line] = [(Mention("user", action.user), " can play here again.")]
    if any(character.away for character in _owned(record.state, action.user)):
        lines.append("/character away brings back a character who is benched.")
    return Reply(Card("No longer blocked", lines, tone="good"))


async def delete_characters(job: Job, action: DeleteBlocked) -> Reply:
    job.require_gm("delete a blocked member's characters")
    old = job.record
    if hashes.of_user(action.user, old.guild) not in old.blocked:
        raise Refusal("They are no longer blocked. /character delete removes a character.")
    if not (owned := _owned(old.state, action.user)):
        raise Refusal("They have no characters left here.")
    new = replace(old, state=old.state.without({character.id for character in owned}))
    events = [about(character, f"{character.name} is deleted") for character in owned]
    new = await journal.save(job.db, old, new, events, job.author, True)
    lines = [f"{listed([c.name for c in owned])}. A GM's /undo brings them back."]
    return _reply(Card("Deleted", lines, tone="bad"), old, new)


COMMANDS: Commands = {Block: block, Unblock: unblock, DeleteBlocked: delete_characters}
