"""Taking characters to another campaign: /character move, and the Bring the party button."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.cards import Button, Card, Line, Mention
from bot.engine.formatting import changes, changes_in_common, count, join_and, join_some
from bot.engine.parsing import name_key
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Game
from bot.engine.state import MAX_CHARACTERS, Character, Event
from bot.play import names, place
from bot.play.characters import roster
from bot.service import groups
from bot.service.blocking import bench_in_relatives, event_about, format_still_benched
from bot.service.caller import RESTORED, actor_in, stamp_of
from bot.service.guidance import format_gms
from bot.service.job import Commands, Job
from bot.service.replies import Notice, Reply
from bot.store import campaigns, journal
from bot.store.campaigns import Record


class MoveCharacters(Action, frozen=True):
    who: str
    channel: int
    parent: int | None = None  # if the channel is a thread


class BringParty(Action, frozen=True):
    lasts = "campaign"
    uses_up = "button"
    source: int
    target: int
    era: int  # after a restore, those numbers may be other campaigns'


def _same_system(one: Record, other: Record) -> bool:
    return (one.ruleset.system or one.ruleset.key) == (other.ruleset.system or other.ruleset.key)


def _bench_blocked(source: Record, target: Record, party: Sequence[Character]) -> list[Character]:
    """Return the party, benching those whose player is blocked in either campaign."""
    return [
        replace(c, away=True) if source.is_blocked(c.owner) or target.is_blocked(c.owner) else c
        for c in party
    ]


def _require_can_arrive(source: Record, target: Record, travellers: Sequence[Character]) -> None:
    """Refuse unless the target plays the same game, and has room and no clash of names."""
    there = target.state
    if not _same_system(source, target):
        raise Refusal(
            f"That campaign plays {target.ruleset.title}, which has no use for a "
            f"{source.ruleset.title} sheet. Name a channel that plays the same game."
        )
    taken = {name_key(character.name) for character in there.characters.values()}
    if clashes := [character.name for character in travellers if name_key(character.name) in taken]:
        raise Refusal(
            f"That campaign has its own {join_some(clashes)}. Rename one with /adjust first."
        )
    if len(there.characters) + len(travellers) > MAX_CHARACTERS:
        raise Refusal(
            f"There is no room: a campaign holds {MAX_CHARACTERS} characters. "
            "Use /character delete there first."
        )


def _convert_character(character: Character, source: Record, target: Record) -> Character:
    """Return the character with the target's next id and kind of sheet, benched if it is full."""
    known = {order.name: order.values for order in target.ruleset.orders}
    return replace(
        character,
        id=target.revision + 1,
        last_rest=None,  # its id may be another rest's there
        away=character.away or not roster.free_seats(target.state),
        sheet=target.game.adapt_sheet(character.sheet, source.game),
        orders={k: v for k, v in character.orders.items() if v in known.get(k, ())},
    )


async def _add_travellers(
    job: Job, source: Record, target: Record, travellers: Sequence[Character]
) -> Record:
    """Add the travellers to the target, ending its undo history, and return its new record.

    Each gets a journal entry, whose seq is the character's new id. Needs a transaction, and refuses
    while an erasure is under way in the source.
    """
    # Or a character could slip out of a campaign just ahead of their player's erasure.
    await job.require_no_erasure(source)
    author = journal.Author(job.caller.user)
    for traveller in travellers:
        new = _convert_character(traveller, source, target)
        state = target.state
        # A rest that is in progress is only for the characters who were already there.
        if state.rest and state.rest.approved and state.rest.only is None:
            state = replace(state, rest=replace(state.rest, only=tuple(state.characters)))
        active = {user: new.id for user, id in source.state.active.items() if id == traveller.id}
        characters = state.characters | {new.id: new}
        state = replace(state, characters=characters, active=active | state.active)
        events = [event_about(new, f"{new.name} arrives from another campaign")]
        arrived = replace(target, state=state)
        target = await journal.save_and_end_undo(job.db, target, arrived, events, author)
    return target


async def _find_destination(job: Job, action: MoveCharacters) -> Record:
    """Return the campaign of the action's channel. Refuse unless the caller is a GM there."""
    found = await campaigns.in_channel(job.db, job.caller.guild, action.channel, action.parent)
    if found.record is None:
        raise Refusal(
            "No ruleset is set there. Name a thread of this channel, or have an admin use "
            "/config ruleset there first."
        )
    if not actor_in(found.record, job.caller).gm:
        raise Refusal("Only a GM of both campaigns can move characters, and you are not one there.")
    return found.record


async def _create_split(job: Job, parent: Record, thread: int) -> Record:
    """Save and return a split that the thread now plays: a new one, or an earlier one left empty.

    Refuses if the thread has a parked campaign of its own, or the server is at its limit.
    """
    # The split keeps its parent's clock and rules, but has no characters and no rest.
    db, state = job.db, parent.state.without(set(parent.state.characters))
    state = replace(state, rest=None, interrupted=None, finished=None, haven=job.record.state.haven)
    links = await campaigns.links_in_channel(db, parent.guild, thread)
    if parked := next((link for link in links if link.ruleset == parent.ruleset.key), None):
        old = await campaigns.by_id(db, parent.guild, parked.campaign)
        if old is None or old.split_in != thread or old.state.characters:
            raise Refusal(
                "That thread has a parked campaign of its own. An admin can resume it with "
                "/config ruleset, or you can name another thread."
            )
        await job.require_campaign_room(old.id)
    else:
        await job.require_under_split_limit()
        old = await campaigns.create(db, Record(0, parent.guild, parent.ruleset, state))
    await campaigns.attach_split(db, old.id, parent.id, thread)
    await campaigns.play_in_channel(db, thread, old)
    new = replace(old, state=state, gms=parent.gms, blocked=parent.blocked, split_in=thread)
    events, author = [Event("The party splits")], journal.Author(job.caller.user)
    return await journal.save_and_end_undo(db, old, new, events, author)


def _require_not_resting(source: Record, travellers: Sequence[Character]) -> None:
    state = source.state
    if state.rest is None:
        return
    if state.rest.approved:
        resting, advice = set(state.resting), "Finish it first"
    else:
        resting = {c.id for c in source.game.rest.sleepers}
        advice = "Leave them out of it, or finish or deny it first"
    if sleepers := [c.name for c in travellers if c.id in resting]:
        raise Refusal(f"A rest is open here, with {join_some(sleepers)} in it. {advice}.")


async def move_characters(job: Job, action: MoveCharacters) -> Reply:
    """Move characters to another channel's campaign, splitting the party if a thread has none.

    Only a GM of both campaigns may, and it ends the undo history of both.
    """
    job.require_gm("move characters")
    db, source = job.db, job.record
    travellers = names.find_all(source.state, action.who, job.actor)
    target = await _find_destination(job, action)
    links = await campaigns.links_in_channel(db, source.guild, action.channel)
    splitting = not any(link.playing for link in links)
    if target.id == source.id and not splitting:
        raise Refusal("That channel plays this very campaign. Name another, or a thread.")
    _require_not_resting(source, travellers)
    async with db.transaction():
        if splitting:
            target = await _create_split(job, target, action.channel)
        travellers = _bench_blocked(source, target, travellers)
        _require_can_arrive(source, target, travellers)
        in_play = [c.name for c in travellers if not c.away]
        benched = in_play[roster.free_seats(target.state) :]  # for lack of room
        target = await _add_travellers(job, source, target, travellers)
        left = replace(source, state=source.state.without({c.id for c in travellers}))
        events = [event_about(c, f"{c.name} leaves for another campaign") for c in travellers]
        source = await journal.save_and_end_undo(db, source, left, events, job.author)
        emptied = None if source.state.characters else source.split_in
        if emptied:
            await campaigns.park(db, emptied, source.id)
    who, there = join_and([c.name for c in travellers]), Mention("channel", action.channel)
    lines: list[Line] = [(f"{who}: now in ", there, "."), _compare_clocks(source, target, "there")]
    for character in travellers:
        if changed := _sheet_changes(source.game, target.game, character):
            lines.append(f"⚠️ The rules there change {character.name}: {' · '.join(changed)}")
    lines += format_still_benched([c for c in travellers if target.is_blocked(c.owner)])
    lines += roster.no_room_lines(benched)
    lines += [f"{line} (there)" for line in target.game.supply_lines()]
    lines += [f"{line} (here)" for line in source.game.supply_lines()]
    if splitting:
        lines.append("That thread now has its own rests, clock and undo.")
    if emptied:
        thread = Mention("channel", emptied)
        lines.append(("Nobody is left, so ", thread, " follows its channel again."))
    footer = "/undo stops here, in both campaigns."
    arrival = [f"{who}.", _compare_clocks(target, source, "where they were")]
    arrival += place.place_lines(target.game)
    arrival += roster.no_room_lines(benched)
    notice = Notice(source.guild, action.channel, Card("Arrived", arrival, footer=footer))
    notices = () if action.channel == job.caller.channel else (notice,)
    card = Card("Moved", lines, footer=footer, tone="good")
    reply = Reply(card, stamp_of(source), notices=notices, changed=(source, target))
    return await groups.warn_after_move(job, source, target, reply)


def _sheet_changes(source: Game, target: Game, character: Character) -> list[str]:
    """Return the changes that the target's rules make to a traveller's sheet."""
    old, new = character.sheet, target.adapt_sheet(character.sheet, source)
    # A value that the rules there do not keep is read as it would be here.
    values = source.sheets.values(new) | target.sheets.values(new)
    details = changes(source.sheets.fixed_details(old), source.sheets.fixed_details(new))
    return changes_in_common(source.sheets.values(old), values) + details


def _compare_clocks(here: Record, other: Record, where: str) -> str:
    """Return a sentence that compares two campaigns' game time. `where` names the other one."""
    ours, theirs = here.state.clock, other.state.clock
    time = other.ruleset.clock.time(theirs)
    if ours == theirs:
        return f"Both clocks say {time}."
    gap, way = here.ruleset.clock.gap(ours, theirs), "later" if theirs > ours else "earlier"
    return f"It is {gap} {way} {where}: {time}. No time has passed for anyone."


def bring_party_button(parked: Record, started: Record) -> Button | None:
    """Return a button to copy the parked party, if `started` is empty and of the same game."""
    if _same_system(parked, started) and parked.state.characters and not started.state.characters:
        return Button("Bring the party", BringParty(parked.id, started.id, started.era), "primary")
    return None


def _settings_to_copy(source: Record, target: Record) -> dict[str, str]:
    """Return the source's edition and the settings that a GM chose there, if the target has them.

    The sheets were made for the edition, so it comes even if it is a default. Other defaults are
    what sets the two rulesets apart, and stay behind.
    """
    allowed = {setting.name for setting in target.ruleset.settings}
    return {
        name: value
        for name, value in source.game.setting_values().items()
        if (name == "edition" or name in source.state.settings) and name in allowed
    }


async def bring_party(job: Job, action: BringParty) -> Reply:
    """Copy a parked campaign's characters, house rules and blocks into an empty campaign.

    Only an admin, or a GM of both, may. An admin's press copies the GMs too.
    """
    db, caller = job.db, job.caller
    source = await campaigns.by_id(db, caller.guild, action.source)
    target = await campaigns.by_id(db, caller.guild, action.target)
    if source is None or target is None:
        raise Refusal("One of the two campaigns has been deleted, so nothing was copied.")
    if action.era != target.era:
        raise Refusal(RESTORED)
    if not (caller.admin or (actor_in(source, caller).gm and actor_in(target, caller).gm)):
        raise Refusal("Only an admin, or a GM of both campaigns, can bring the party.")
    if target.state.characters:
        raise Refusal("This campaign has characters now, so nothing was copied.")
    if not (party := list(source.state.characters.values())):
        raise Refusal("The parked campaign has no characters now.")
    party = _bench_blocked(source, target, party)
    _require_can_arrive(source, target, party)
    settings = target.state.settings | _settings_to_copy(source, target)
    state = replace(target.state, settings=settings, house_rules=source.state.house_rules)
    state = replace(state, haven=source.state.haven)
    # A blocked member's characters come too, and must not let them back in.
    already_blocked = target.blocked
    blocked = tuple(dict.fromkeys([*already_blocked, *source.blocked]))
    # Only an admin names GMs.
    newcomers = source.gms if caller.admin else ()
    gms = tuple(dict.fromkeys([*target.gms, *newcomers]))[: campaigns.MAX_GMS]
    new = replace(target, state=state, blocked=blocked, gms=gms)
    events = [Event(f"The party is brought from {source.ruleset.title}")]
    async with db.transaction():
        await campaigns.set_blocked(db, target.id, blocked)
        await campaigns.set_gms(db, target.id, gms)
        target = await journal.save_and_end_undo(db, target, new, events, job.author)
        target = await _add_travellers(job, source, target, party)
        newly_blocked = set(blocked) - set(already_blocked)
        others = await bench_in_relatives(job, target, newly_blocked)
    lines: list[Line] = [f"Copied {count(len(party), 'character')}, as they stand."]
    if copied := [f"{name}: {value}" for name, value in settings.items()]:
        lines.append(f"Copied {join_and(copied)}.")
    if source.blocked:
        lines.append("Whoever was blocked still is.")
    lines += format_still_benched([c for c in party if target.is_blocked(c.owner)])
    lines.append(format_gms(gms))
    lines.append(f"The {source.ruleset.title} campaign stays parked, whole.")
    return Reply(Card("The party is here", lines, tone="good"), changed=(target, *others))


COMMANDS: Commands = {MoveCharacters: move_characters}
CONFIG_COMMANDS: Commands = {BringParty: bring_party}  # its button is on a card of /config
