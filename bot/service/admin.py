"""/config: which campaign each channel plays, and who its GMs are."""

from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import Campaign
from bot.engine.text.cards import Button, Card, Line, Mention, Section
from bot.engine.text.formatting import count
from bot.engine.text.parsing import read_choice
from bot.service.guidance import gm_line
from bot.service.job import Commands, Job
from bot.service.replies import Reply
from bot.store import campaigns, erasure
from bot.store.campaigns import Record, Seat

MAX_CAMPAIGNS = 100
MAX_GMS = 25


class SetRuleset(Action, frozen=True):
    ruleset: str
    channel: int | None = None
    gm: Mention | None = None


class SetGM(Action, frozen=True):
    who: Mention
    remove: bool = False


class ShowConfig(Action, frozen=True):
    pass


class Share(Action, frozen=True):
    channel: int
    campaign: int | None = None


class DeleteCampaign(Action, frozen=True):
    lasts = "campaign"
    campaign: int | None = None
    only_here: bool = False


async def require_room(job: Job) -> None:
    if await campaigns.count(job.db, job.caller.guild) >= MAX_CAMPAIGNS:
        raise Refusal(
            f"This server has {MAX_CAMPAIGNS} campaigns, which is the limit. "
            "Remove one with /config delete first."
        )


async def seats_in(job: Job, channel: int) -> list[Seat]:
    return [s for s in await campaigns.seats(job.db, job.caller.guild) if s.channel == channel]


async def _numbered(job: Job, number: int | None) -> Record:
    if number is None:
        return job.record
    record = await campaigns.by_id(job.db, job.caller.guild, number) if 0 < number < 2**40 else None
    if record is None:
        raise Refusal(f"This server has no campaign {number}. /config show lists them.")
    return record


def _with_gm(job: Job, record: Record, gm: Mention) -> tuple[Mention, ...]:
    if gm.id == job.caller.guild:
        raise Refusal("Every rest would ping the whole server. Name a person or another role.")
    if gm not in record.gms and len(record.gms) >= MAX_GMS:
        raise Refusal(f"A campaign can name {MAX_GMS} GMs. Give them a role, and name that.")
    return tuple(dict.fromkeys([*record.gms, gm]))


def _about_pings(gms: tuple[Mention, ...]) -> str:
    hint = "A rest pings a GM role only if “Allow anyone to @mention this role” is on."
    return hint if any(gm.kind == "role" for gm in gms) else ""


async def set_ruleset(job: Job, action: SetRuleset) -> Reply:
    job.require_admin()
    db, guild, channel = job.db, job.caller.guild, action.channel or job.caller.channel
    titles = {key: ruleset.title for key, ruleset in db.rulesets.items()}
    ruleset = db.rulesets[read_choice("a ruleset", action.ruleset, titles)]
    seats, gm = await seats_in(job, channel), action.gm
    own = next((seat for seat in seats if seat.ruleset == ruleset.key), None)
    if own and own.playing and gm is None:
        raise Refusal(f"That channel already plays {ruleset.title}. /help shows what to do next.")
    async with db.transaction():
        if own:
            record = await _numbered(job, own.campaign)
            news = (
                f"Resumed as it was left, with {count(len(record.state.characters), 'character')}."
            )
        else:
            await require_room(job)
            record = await campaigns.create(
                db, Record(0, guild, ruleset, Campaign(ruleset.first_clock))
            )
            news = "Next, each player uses /character create. /help explains the rest."
            gm = gm or Mention("user", job.caller.user)
        if gm:
            record = replace(record, gms=_with_gm(job, record, gm))
            await campaigns.set_gms(db, record.id, record.gms)
        await campaigns.seat(db, channel, record)
        await job.note(record, f"{ruleset.title} {'resumed' if own else 'started'}")
    lines: list[Line] = [
        (Mention("channel", channel), f" plays {ruleset.title}."),
        gm_line(record.gms),
        news,
    ]
    lines += [
        f"The {titles[seat.ruleset]} campaign is parked, whole. Choose that ruleset to resume it."
        for seat in seats
        if seat.playing and seat is not own
    ]
    return Reply(Card("Ready to play", lines, footer=_about_pings(record.gms), tone="good"))


async def set_gm(job: Job, action: SetGM) -> Reply:
    job.require_admin()
    record = job.record
    if (action.who in record.gms) != action.remove:
        state = "are not named as" if action.remove else "are already"
        raise Refusal(f"They {state} a GM here. /config show lists the GMs.")
    if action.remove:
        gms = tuple(gm for gm in record.gms if gm != action.who)
    else:
        gms = _with_gm(job, record, action.who)
    headline = "A GM is removed" if action.remove else "A GM is named"
    async with job.db.transaction():
        await campaigns.set_gms(job.db, record.id, gms)
        await job.note(record, headline)
    return Reply(Card(headline, [gm_line(gms)], footer=_about_pings(gms), tone="good"))


async def show(job: Job, action: ShowConfig) -> Reply:
    job.require_admin()
    seats, sections = await campaigns.seats(job.db, job.caller.guild), []
    for record in await campaigns.in_guild(job.db, job.caller.guild):
        where: list[Line] = [
            ("Played in " if seat.playing else "Parked in ", Mention("channel", seat.channel))
            for seat in seats
            if seat.campaign == record.id
        ]
        state = record.state
        size = (
            f"{count(len(state.characters), 'character')} · {record.ruleset.game_time(state.clock)}"
        )
        title = f"Campaign {record.id} · {record.ruleset.title}"
        sections.append(Section(title, [*where, gm_line(record.gms), size]))
    lines = [] if sections else ["None yet. Start one with /config ruleset."]
    footer = "/config share and /config delete take a campaign's number, if its channel is gone."
    return Reply(
        Card(
            "This server's campaigns", lines, sections, footer=footer * bool(sections), private=True
        )
    )


async def share(job: Job, action: Share) -> Reply:
    job.require_admin()
    record = await _numbered(job, action.campaign)
    for seat in await seats_in(job, action.channel):
        if seat.campaign == record.id and seat.playing:
            raise Refusal("That channel already plays this campaign. Name another.")
        if seat.campaign != record.id and (seat.playing or seat.ruleset == record.ruleset.key):
            raise Refusal(
                f"That channel has a campaign of its own (number {seat.campaign}). "
                "Name another channel, or remove that campaign with /config delete."
            )
    async with job.db.transaction():
        await campaigns.seat(job.db, action.channel, record)
        await job.note(record, "The campaign is shared with another channel")
    line = (
        Mention("channel", action.channel),
        f" now plays this {record.ruleset.title} campaign too.",
    )
    return Reply(Card("Campaign shared", [line, "/config delete there can end that."], tone="good"))


async def delete(job: Job, action: DeleteCampaign) -> Reply:
    job.require_admin()
    db, here = job.db, job.caller.channel
    record = await _numbered(job, action.campaign)
    channels = [
        s.channel for s in await campaigns.seats(db, record.guild) if s.campaign == record.id
    ]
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
        "A GM can keep a copy first with /campaign export.",
    ]
    leave = [Button("Only stop playing it here", DeleteCampaign(record.id, True))] * can_leave
    move = replace(job.move, action=DeleteCampaign(record.id))
    confirm(move, f"Delete {title}?", lines, "Confirm", *leave)
    async with db.transaction():
        await campaigns.delete(db, record.id)
    await erasure.flush(db)
    return Reply(Card(f"Deleted {title}", ["/config ruleset starts a new one."], tone="bad"))


COMMANDS: Commands = {
    SetRuleset: set_ruleset,
    SetGM: set_gm,
    ShowConfig: show,
    Share: share,
    DeleteCampaign: delete,
}
