"""Characters who come to one campaign from another."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.refusal import Refusal
from bot.engine.state import MAX_CHARACTERS, AnyCampaign, AnyCharacter
from bot.engine.text.formatting import listed
from bot.engine.text.parsing import name_key
from bot.play.characters import roster
from bot.service.job import ERASING, Job
from bot.service.roster.events import about
from bot.store import blocks
from bot.store.batches import erasure
from bot.store.campaigns import Record
from bot.store.log import journal


def same_game(one: Record, other: Record) -> bool:
    return (one.ruleset.game or one.ruleset.key) == (other.ruleset.game or other.ruleset.key)


def as_admitted(
    source: Record, target: Record, travellers: Sequence[AnyCharacter]
) -> list[AnyCharacter]:
    """Return the travellers, with those of a player who is blocked at either end benched."""
    return [
        replace(character, away=True)
        if any(blocks.is_blocked(end, character.owner) for end in (source, target))
        else character
        for character in travellers
    ]


def require_can_arrive(source: Record, target: Record, travellers: Sequence[AnyCharacter]) -> None:
    """Refuse unless the target can take all the travellers now."""
    there = target.state
    if not same_game(source, target):
        raise Refusal(
            f"That campaign plays {target.ruleset.title}, which has no use for a "
            f"{source.ruleset.title} sheet. Name a channel that plays the same game."
        )
    taken = {name_key(character.name) for character in there.characters.values()}
    if clashes := [character.name for character in travellers if name_key(character.name) in taken]:
        raise Refusal(
            f"That campaign has its own {listed(clashes)}. Rename one with /adjust first."
        )
    if len(there.characters) + len(travellers) > MAX_CHARACTERS:
        raise Refusal(
            f"There is no room: a campaign holds {MAX_CHARACTERS} characters. "
            "Use /character delete there first."
        )


def without_a_seat(target: Record, travellers: Sequence[AnyCharacter]) -> list[AnyCharacter]:
    """Return the travellers who will go on the bench, since the target is full."""
    return [c for c in travellers if not c.away][roster.free_seats(target.state) :]


def _with_rest_closed_to_newcomers(state: AnyCampaign) -> AnyCampaign:
    """Return the campaign with any rest in progress kept to those who are there already."""
    if state.rest and state.rest.approved and state.rest.only is None:
        return replace(state, rest=replace(state.rest, only=tuple(state.characters)))
    return state


def _as_arrived(character: AnyCharacter, source: Record, target: Record) -> AnyCharacter:
    known = {order.name: order.values for order in target.ruleset.orders}
    return replace(
        character,
        id=target.revision + 1,
        last_rest=None,  # its id may be another rest's there
        away=character.away or not roster.free_seats(target.state),
        sheet=target.ruleset.carry(character.sheet, source.state, target.state),
        orders={k: v for k, v in character.orders.items() if v in known.get(k, ())},
    )


async def arrive(
    job: Job, source: Record, target: Record, travellers: Sequence[AnyCharacter]
) -> Record:
    """Add the travellers to the target, and return it. Call this within a transaction.

    Each has a journal entry of their own, whose number is their new id.
    """
    # Or a character could slip out of a campaign just ahead of their player's erasure.
    if source.id in await erasure.unfinished(job.db):
        raise Refusal(ERASING)
    author = journal.Author(job.caller.user)
    for traveller in travellers:
        new = _as_arrived(traveller, source, target)
        state = _with_rest_closed_to_newcomers(target.state)
        picked = {user: new.id for user, id in source.state.active.items() if id == traveller.id}
        state = replace(
            state, characters={**state.characters, new.id: new}, active=picked | state.active
        )
        events = [about(new, f"{new.name} arrives from another campaign")]
        target = await journal.save_final(
            job.db, target, replace(target, state=state), events, author
        )
    return target
