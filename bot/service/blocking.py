"""/campaign block. The block is no part of the game's state, so undo and erasure leave it be."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.cards import Button, Card, Line, Mention
from bot.engine.formatting import join_some
from bot.engine.refusal import Refusal
from bot.engine.state import Campaign, Character, Event
from bot.play.rests import rest_card
from bot.service.caller import is_gm, stamp_of
from bot.service.job import Commands, Job
from bot.service.replies import Reply, RestUpdate
from bot.store import campaigns, journal
from bot.store.campaigns import Record, hash_user, with_benched

_MAX_BLOCKED = 200
ALL_GROUPS = "That holds for every group of the split party."

_REQUEST_ENDED = Card("Rest called off", ["Whoever asked for it is blocked."], tone="warning")


class Block(Action, frozen=True):
    user: int
    roles: tuple[int, ...] = ()


class Unblock(Action, frozen=True):
    user: int


class DeleteBlocked(Action, frozen=True):
    """Delete all the characters of a blocked user."""

    lasts = "until undo"
    user: int


def event_about(character: Character, headline: str) -> Event:
    return Event(headline, about=(character.id,), names=(character.name,))


def _characters_of(state: Campaign, user: int) -> list[Character]:
    return [character for character in state.characters.values() if character.owner == user]


def format_still_benched(characters: Sequence[Character]) -> list[str]:
    """Return a line that says that these characters are benched by a block, if there are any."""
    names = [character.name for character in characters]
    return [f"Benched, since their player is blocked: {join_some(names)}."] if names else []


async def _bench_players_characters(job: Job, old: Record, hashes: Collection[str]) -> Record:
    """Bench the hashed users' characters, in an entry that undo skips. Return `old` if none."""
    to_bench = replace(old, blocked=tuple(hashes)).blocked_characters_in_play()
    if not to_bench:
        return old
    new = replace(old, state=with_benched(old.state, to_bench))
    events = [event_about(c, f"{c.name} is benched (their player is blocked)") for c in to_bench]
    author = journal.Author(job.caller.user)
    return await journal.save(job.db, old, new, events, author, undoable=False)


async def bench_in_relatives(job: Job, record: Record, hashes: Collection[str]) -> list[Record]:
    """Bench the hashed users' characters in a split party's other groups. Return any changed."""
    changed = []
    for old in await campaigns.load_relatives(job.db, record):
        if (new := await _bench_players_characters(job, old, hashes)) is not old:
            changed.append(new)
    return changed


async def _call_off_rest_request(job: Job, old: Record, user: int) -> Record:
    """Cancel the user's unapproved rest. That is an undo step, or undo could not pass it."""
    rest = old.state.rest
    if rest is None or rest.approved or rest.asker != user:
        return old
    new = replace(old, state=replace(old.state, rest=None))
    events = [Event("A rest is called off (whoever asked stays blocked)")]
    author = journal.Author(job.caller.user, gm=True)
    return await journal.save(job.db, old, new, events, author, undoable=True)


def _reply_with_rest_card(card: Card, old: Record, new: Record) -> Reply:
    """Return a reply that also redraws the rest card, or shows that a block called the rest off."""
    rest = rest_card.current_card_if_quick(new.game, new.deadline)
    if old.state.rest and not rest:
        rest = _REQUEST_ENDED
    return Reply(card, stamp_of(new), RestUpdate(rest, new.card) if rest else None)


async def block(job: Job, action: Block) -> Reply:
    """Let a GM block a member, bench their characters, and cancel any rest that they asked for."""
    job.require_gm("block a member")
    db, old = job.db, job.record
    if is_gm(old, action.user, action.roles):
        raise Refusal("A GM cannot be blocked. An admin can remove them first, with /config gm.")
    user_hash = hash_user(action.user, old.guild)
    if user_hash not in old.blocked and len(old.blocked) >= _MAX_BLOCKED:
        raise Refusal(
            f"A campaign can block {_MAX_BLOCKED} members. Lift a block with remove:True, "
            "or keep them out of the channel."
        )
    new = old
    async with db.transaction():
        if user_hash not in old.blocked:
            new = replace(old, blocked=(*old.blocked, user_hash))
            await campaigns.set_blocked(db, old.id, new.blocked)
            events = [Event("A member is blocked")]
            new = await journal.save(db, new, new, events, job.author, undoable=False)
        new = await _bench_players_characters(job, new, [user_hash])
        new = await _call_off_rest_request(job, new, action.user)
        others = await bench_in_relatives(job, new, [user_hash])
    lines: list[Line] = [(Mention("user", action.user), " can use only /privacy here.")]
    if await campaigns.relative_ids(db, old.id):
        lines.append(ALL_GROUPS)
    buttons = []
    if owned := _characters_of(new.state, action.user):
        lines.append(f"Benched: {join_some([character.name for character in owned])}.")
        buttons.append(Button("Delete their characters", DeleteBlocked(action.user), "danger"))
    if old.state.rest and not new.state.rest:
        lines.append("Their request for a rest is called off.")
    footer = "Only /campaign block with remove:True lifts it. /undo does not."
    card = Card("Blocked", lines, (), [buttons], footer, "warning")
    return replace(_reply_with_rest_card(card, old, new), changed=tuple(others))


async def unblock(job: Job, action: Unblock) -> Reply:
    """Let a GM lift a member's block in every group of the party. Their characters stay benched."""
    job.require_gm("lift a block")
    record = job.record
    user_hash = hash_user(action.user, record.guild)
    if user_hash not in record.blocked:
        raise Refusal("They are not blocked here, so nothing changed.")
    others = [other for other in record.blocked if other != user_hash]
    async with job.db.transaction():
        await campaigns.set_blocked(job.db, record.id, others)
        await job.log_admin_change(record, "A block is lifted")
    lines: list[Line] = [(Mention("user", action.user), " can play here again.")]
    if await campaigns.relative_ids(job.db, record.id):
        lines.append(ALL_GROUPS)
    if any(character.away for character in _characters_of(record.state, action.user)):
        lines.append("/character away brings back a character who is benched.")
    return Reply(Card("No longer blocked", lines, tone="good"))


async def delete_blocked_characters(job: Job, action: DeleteBlocked) -> Reply:
    """Let a GM delete a blocked member's characters in this campaign, as an undo step."""
    job.require_gm("delete a blocked member's characters")
    old = job.record
    if hash_user(action.user, old.guild) not in old.blocked:
        raise Refusal("They are no longer blocked. /character delete removes a character.")
    if not (owned := _characters_of(old.state, action.user)):
        raise Refusal("They have no characters left here.")
    new = replace(old, state=old.state.without({character.id for character in owned}))
    events = [event_about(character, f"{character.name} is deleted") for character in owned]
    new = await journal.save(job.db, old, new, events, job.author, undoable=True)
    lines = [f"{join_some([c.name for c in owned])}. A GM's /undo brings them back."]
    return _reply_with_rest_card(Card("Deleted", lines, tone="bad"), old, new)


COMMANDS: Commands = {Block: block, Unblock: unblock, DeleteBlocked: delete_blocked_characters}
