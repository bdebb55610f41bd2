"""/character move, and the campaigns that a split party has in threads."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.refusal import Refusal
from bot.engine.state import AnyCampaign, AnyCharacter, Event
from bot.engine.text.cards import Card, Line, Mention
from bot.engine.text.formatting import changes, changes_in_common, either, listed
from bot.play import names
from bot.play.characters import roster
from bot.service.caller import actor_in, stamp_of
from bot.service.campaign_limit import require_under_limit, require_under_split_limit
from bot.service.job import Commands, Job
from bot.service.replies import Notice, Reply
from bot.service.roster import arriving
from bot.service.roster.blocking import still_benched
from bot.service.roster.events import about
from bot.store import blocks, campaigns, splits
from bot.store.campaigns import Record
from bot.store.log import journal


class MoveCharacters(Action, frozen=True):
    who: str
    channel: int
    parent: int | None = None  # if the channel is a thread


async def _played_in(job: Job, action: MoveCharacters) -> Record:
    found = await campaigns.in_channel(job.db, job.caller.guild, action.channel, action.parent)
    if found.record is None:
        raise Refusal(
            "No ruleset is set there. Name a thread of this channel, or have an admin use "
            "/config ruleset there first."
        )
    if not actor_in(found.record, job.caller).gm:
        raise Refusal("Only a GM of both campaigns can move characters, and you are not one there.")
    return found.record


def _without_party(state: AnyCampaign) -> AnyCampaign:
    """Return the campaign with no characters and no rest. Its clock and all its rules remain."""
    return replace(state.without(set(state.characters)), rest=None, interrupted=None)


async def _split_off(job: Job, parent: Record, thread: int) -> Record:
    """Return a campaign for the thread: a new one, or the one that an earlier split left empty."""
    db, state = job.db, _without_party(parent.state)
    seats = await campaigns.seats_in(db, parent.guild, thread)
    if parked := next((seat for seat in seats if seat.ruleset == parent.ruleset.key), None):
        old = await campaigns.by_id(db, parent.guild, parked.campaign)
        if old is None or old.split_in != thread or old.state.characters:
            raise Refusal(
                "That thread has a parked campaign of its own. An admin can resume it with "
                "/config ruleset, or you can name another thread."
            )
        await require_under_limit(job, old.id)
    else:
        await require_under_split_limit(job)
        old = await campaigns.create(db, Record(0, parent.guild, parent.ruleset, state))
    await splits.attach(db, old.id, parent.id, thread)
    await campaigns.seat(db, thread, old)
    new = replace(old, state=state, gms=parent.gms, blocked=parent.blocked, split_in=thread)
    events, author = [Event("The party splits")], journal.Author(job.caller.user)
    return await journal.save_final(db, old, new, events, author)


async def _leave(job: Job, travellers: Sequence[AnyCharacter]) -> Record:
    old = job.record
    new = replace(old, state=old.state.without({character.id for character in travellers}))
    events = [about(c, f"{c.name} leaves for another campaign") for c in travellers]
    return await journal.save_final(job.db, old, new, events, job.author)


def _require_not_resting(source: Record, travellers: Sequence[AnyCharacter]) -> None:
    state = source.state
    if state.rest is None:
        return
    if state.rest.approved:
        resting, step = set(state.resting), "Finish it first"
    else:
        resting = {c.id for c in source.ruleset.rests.sleepers(state, state.rest)}
        step = "Leave them out of it, or finish or deny it first"
    if held := [c.name for c in travellers if c.id in resting]:
        raise Refusal(f"A rest is open here, with {listed(held)} in it. {step}.")


async def move(job: Job, action: MoveCharacters) -> Reply:
    job.require_gm("move characters")
    db, source = job.db, job.record
    travellers = names.find_all(source.state, action.who, actor_in(source, job.caller))
    target = await _played_in(job, action)
    seats = await campaigns.seats_in(db, source.guild, action.channel)
    splitting = not any(seat.playing for seat in seats)
    if target.id == source.id and not splitting:
        raise Refusal("That channel plays this very campaign. Name another, or a thread.")
    _require_not_resting(source, travellers)
    async with db.transaction():
        if splitting:
            target = await _split_off(job, target, action.channel)
        travellers = arriving.as_admitted(source, target, travellers)
        arriving.require_can_arrive(source, target, travellers)
        benched = [c.name for c in arriving.without_a_seat(target, travellers)]
        target = await arriving.arrive(job, source, target, travellers)
        source = await _leave(job, travellers)
        emptied = None if source.state.characters else source.split_in
        if emptied:
            await campaigns.park(db, emptied, source.id)
    who, there = either([c.name for c in travellers], "and"), Mention("channel", action.channel)
    lines: list[Line] = [(f"{who}: now in ", there, "."), _clocks(source, target, "there")]
    lines += _cut_to_fit(source, target, travellers)
    lines += still_benched([c for c in travellers if blocks.is_blocked(target, c.owner)])
    lines += roster.benched_for_room(benched)
    if splitting:
        lines.append("That thread now has its own rests, clock and undo.")
    if emptied:
        lines.append(
            ("Nobody is left, so ", Mention("channel", emptied), " follows its channel again.")
        )
    footer = "/undo stops here, in both campaigns."
    arrival = [f"{who}.", _clocks(target, source, "where they were")]
    news = Card("Arrived", arrival + roster.benched_for_room(benched), footer=footer)
    return Reply(
        Card("Moved", lines, footer=footer, tone="good"),
        stamp_of(source),
        notices=() if action.channel == job.caller.channel else (Notice(action.channel, news),),
        changed=(source, target),
    )


def _cut_to_fit(source: Record, target: Record, travellers: Sequence[AnyCharacter]) -> list[str]:
    """Return whatever the other campaign's rules have changed on the travellers' sheets."""
    lines = []
    for character in travellers:
        sheet = target.ruleset.carry(character.sheet, source.state, target.state)
        was = source.ruleset.sheets.values(source.state, character.sheet)
        # A value that the rules there do not keep is read as it would be here.
        now = source.ruleset.sheets.values(source.state, sheet)
        now |= target.ruleset.sheets.values(target.state, sheet)
        small = (
            source.ruleset.sheets.particulars(source.state, s) for s in (character.sheet, sheet)
        )
        if changed := changes_in_common(was, now) + changes(*small):
            lines.append(f"⚠️ The rules there change {character.name}: {' · '.join(changed)}")
    return lines


def _clocks(here: Record, other: Record, where: str) -> str:
    ours, theirs = here.state.clock, other.state.clock
    time = other.ruleset.clock.time(theirs)
    if ours == theirs:
        return f"Both clocks say {time}."
    gap, way = here.ruleset.clock.gap(ours, theirs), "later" if theirs > ours else "earlier"
    return f"It is {gap} {way} {where}: {time}. No time has passed for anyone."


COMMANDS: Commands = {MoveCharacters: move}
