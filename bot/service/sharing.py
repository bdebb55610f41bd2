"""/config show, share and delete, which reach campaigns in other channels, even private ones."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum

from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.cards import Button, Card, Line, Mention, Section
from bot.engine.formatting import count
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.service.caller import RESTORED, Caller, Sight
from bot.service.guidance import gm_line
from bot.service.job import Commands, Job, require_under_limit
from bot.service.replies import Notice, Reply, Setup
from bot.store import campaigns, removal
from bot.store.campaigns import Record, Seat
from bot.store.database import Store

_LET_ME_SEE = "Use /config in that channel, or give me View Channel there."


class ShowConfig(Action, frozen=True):
    pass


class Share(Action, frozen=True):
    channel: int
    campaign: int | None = None


class DeleteCampaign(Action, frozen=True):
    lasts = "campaign"
    campaign: int | None = None
    only_here: bool = False
    era: int | None = None  # on a button: after a restore, the number may be another campaign's


class ClearRejoined(Action, frozen=True):
    lasts = "always"


class _Reach(Enum):
    WITHIN = "they can see one of its channels, or it has none left"
    OUT = "they can see none of its channels"
    UNKNOWN = "it depends on a channel that the bot cannot see"


def _sight(caller: Caller, channel: int) -> Sight:
    if channel == caller.channel:
        return Sight.OPEN  # the reply goes there
    looked = caller.sights.get(channel)
    if channel == caller.parent and looked in (None, Sight.UNKNOWN):
        return Sight.SEEN  # they are in one of its threads
    return looked or Sight.HIDDEN


def _reach_of(caller: Caller, seats: Iterable[Seat]) -> _Reach:
    """Return the caller's reach to the campaign that has these seats."""
    sights = {_sight(caller, seat.channel) for seat in seats} - {Sight.GONE}
    if not sights or sights & {Sight.SEEN, Sight.OPEN}:
        return _Reach.WITHIN
    return _Reach.UNKNOWN if Sight.UNKNOWN in sights else _Reach.OUT


async def _numbered(job: Job, number: int | None) -> tuple[Record, list[int]]:
    """Return that campaign, or with None this channel's, and its channels.

    One that the caller cannot see is refused as if it were not there.
    """
    id = job.record.id if number is None else number
    seats = [s for s in await campaigns.seats(job.db, job.caller.guild) if s.campaign == id]
    channels = [seat.channel for seat in seats]
    if number is None:
        return job.record, channels
    record = await campaigns.by_id(job.db, job.caller.guild, number) if 0 < number < 2**40 else None
    reach = _reach_of(job.caller, seats)
    if record is None or reach is _Reach.OUT:
        raise Refusal(
            f"This server has no campaign {number} that you can see. /config show lists them."
        )
    if reach is _Reach.UNKNOWN:
        raise Refusal(
            f"I cannot see the channel of campaign {number}, so I cannot tell whether you can. "
            f"{_LET_ME_SEE}"
        )
    return record, channels


async def survey(store: Store, caller: Caller, action: Action) -> Caller:
    """Return the caller, with what they can see of the channels that this action concerns."""
    number = action.campaign if isinstance(action, Share | DeleteCampaign) else None
    concerns_all = isinstance(action, ShowConfig | ClearRejoined)
    if not (caller.admin and caller.look and (number or concerns_all)):
        return caller
    async with store.session() as db:
        seats = await campaigns.seats(db, caller.guild)
    channels = list({seat.channel for seat in seats if number in (None, seat.campaign)})
    sights = await asyncio.gather(*map(caller.look, channels))
    return replace(caller, sights=dict(zip(channels, sights, strict=True)))


async def _seats_by_campaign(job: Job) -> defaultdict[int, list[Seat]]:
    seats = defaultdict(list)
    for seat in await campaigns.seats(job.db, job.caller.guild):
        seats[seat.campaign].append(seat)
    return seats


def _summary(caller: Caller, record: Record, seats: Sequence[Seat]) -> Section:
    where: list[Line] = [
        ("Played in " if seat.playing else "Parked in ", Mention("channel", seat.channel))
        for seat in seats
        if _sight(caller, seat.channel) in (Sight.SEEN, Sight.OPEN)
    ]
    time = record.ruleset.clock.time(record.state.clock)
    size = f"{count(len(record.state.characters), 'character')} · {time}"
    lines = [*(where or ["Its channel is gone"]), gm_line(record.gms), size]
    return Section(f"Campaign {record.id} · {record.ruleset.title}", lines)


async def _rejoined_within_reach(job: Job) -> list[int]:
    seats = await _seats_by_campaign(job)
    rejoined = await campaigns.rejoined(job.db, job.caller.guild)
    return [id for id in rejoined if _reach_of(job.caller, seats[id]) is _Reach.WITHIN]


async def show(job: Job, action: ShowConfig) -> Reply:
    job.require_admin()
    seats, rejoined = await _seats_by_campaign(job), await _rejoined_within_reach(job)
    sections, buttons, unknown = [], [], 0
    for record in await campaigns.in_guild(job.db, job.caller.guild):
        how_far = _reach_of(job.caller, seats[record.id])
        if how_far is _Reach.UNKNOWN:
            unknown += 1
        elif how_far is _Reach.WITHIN and record.id not in rejoined:
            sections.append(_summary(job.caller, record, seats[record.id]))
    if unknown:
        why = f"I cannot tell who may see what is played there. {_LET_ME_SEE}"
        sections.append(Section(f"{count(unknown, 'campaign')} where I cannot see", [why]))
    if rejoined:
        kept = "Only their logs are kept. They do not count towards the limit on campaigns."
        sections.append(Section(count(len(rejoined), "rejoined split"), [kept]))
        buttons.append(Button("Clear rejoined splits", ClearRejoined(), "danger"))
    heading = "This server's campaigns"
    if not sections:
        empty = "None yet in the channels that you can see. Start one with /config ruleset."
        return Reply(Card(heading, [empty], private=True))
    footer = "/config share and /config delete take a campaign's number, if its channel is gone."
    return Reply(Card(heading, [], sections, [buttons], footer, private=True))


async def clear_rejoined(job: Job, action: ClearRejoined) -> Reply:
    job.require_admin()
    ids = await _rejoined_within_reach(job)
    if not ids:
        raise Refusal("No rejoined splits are left in the channels that you can see.")
    what = count(len(ids), "rejoined split")
    lines = [
        "No characters are in them. Their logs go, and /undo cannot bring those back.",
        f"By number: {', '.join(map(str, ids))}.",
    ]
    confirm(job.move, f"Clear {what}?", lines)
    await removal.discard(job.db, *ids)
    return Reply(Card(f"Cleared {what}", ["Their threads can be split off again."], private=True))


async def _require_free(job: Job, channel: int, record: Record) -> None:
    for seat in await campaigns.seats_in(job.db, job.caller.guild, channel):
        if seat.campaign == record.id and seat.playing:
            raise Refusal("That channel already plays this campaign. Name another.")
        if seat.campaign != record.id and (seat.playing or seat.ruleset == record.ruleset.key):
            raise Refusal(
                f"That channel has a campaign of its own (number {seat.campaign}). "
                "Name another channel, or remove that campaign with /config delete."
            )


async def share(job: Job, action: Share) -> Reply:
    job.require_admin()
    caller = job.caller
    record, channels = await _numbered(job, action.campaign)
    await _require_free(job, action.channel, record)
    await require_under_limit(job, record.id)
    own = [channel for channel in channels if _sight(caller, channel) is not Sight.GONE]
    is_here = job.found is not None and job.found.id == record.id
    if own and not is_here and all(_sight(caller, channel) is not Sight.OPEN for channel in own):
        raise Refusal(
            "Its players must be told, and I cannot post in their channel. "
            "Use /config share there instead."
        )
    async with job.db.transaction():
        await campaigns.seat(job.db, action.channel, record)
        await job.note(record, "The campaign is shared with another channel")
    where = Mention("channel", action.channel)
    line = (where, f" now plays this {record.ruleset.title} campaign too.")
    news: list[Line] = [
        (Mention("user", caller.user), " has shared this campaign with ", where, "."),
        "Anyone there can see its sheets and its log. /config delete there can end that.",
    ]
    return Reply(
        Card("Campaign shared", [line, "/config delete there can end that."], tone="good"),
        notices=tuple(
            Notice(caller.guild, channel, Card("Campaign shared", news, tone="warning"))
            for channel in own
            if channel != caller.channel
        ),
        setup=Setup(action.channel, record.gms),
    )


async def delete(job: Job, action: DeleteCampaign) -> Reply:
    job.require_admin()
    db, here = job.db, job.caller.channel
    record, channels = await _numbered(job, action.campaign)
    if action.era not in (None, record.era):
        raise Refusal(RESTORED)
    can_leave = here in channels and len(channels) > 1
    if action.only_here:
        if not can_leave:
            raise Refusal("The campaign is not shared with this channel now. See /config show.")
        async with db.transaction():
            await campaigns.unseat(db, here, record.id)
            await job.note(record, "The campaign is no longer shared with a channel")
        return Reply(Card("No longer played here", ["The campaign goes on in its other channels."]))
    title = f"campaign {record.id} ({record.ruleset.title})"
    lines = [
        f"Its {count(len(record.state.characters), 'character')} and all its history go, in "
        f"{count(len(channels), 'channel')}. /undo cannot bring them back.",
        "To keep a copy, have a GM use /campaign export and download the file first: "
        "it is on a private reply, and goes when that does.",
    ]
    if relatives := await campaigns.relatives(db, record.id):
        groups = count(len(relatives), "other group")
        lines.append(f"The split party's {groups} will go on, with the same GMs and blocks.")
    others = []
    if can_leave:
        others.append(
            Button("Only stop playing it here", DeleteCampaign(record.id, True, record.era))
        )
    move = replace(job.move, action=DeleteCampaign(record.id, False, record.era))
    confirm(move, f"Delete {title}?", lines, "Confirm", *others)
    await removal.discard(db, record.id)
    return Reply(Card(f"Deleted {title}", ["/config ruleset starts a new one."], tone="bad"))


COMMANDS: Commands = {
    ShowConfig: show,
    Share: share,
    DeleteCampaign: delete,
    ClearRejoined: clear_rejoined,
}
