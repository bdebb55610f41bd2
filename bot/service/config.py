"""/config: which campaign a channel plays, who its GMs are, and sharing or deleting one.

Show, share and delete reach campaigns in other channels, even private ones.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.cards import Button, Card, Line, Mention, Row, Section
from bot.engine.formatting import count
from bot.engine.parsing import read_choice
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import Campaign
from bot.service import moving
from bot.service.blocking import ALL_GROUPS
from bot.service.caller import RESTORED, Caller, ChannelVisibility, stamp_of
from bot.service.guidance import SEE_EMBEDS, format_gms
from bot.service.job import Commands, Job
from bot.service.replies import Notice, Reply, Setup
from bot.store import campaigns, removal
from bot.store.campaigns import MAX_GMS, ChannelLink, Record
from bot.store.database import Store

_NO_ACCESS_ADVICE = "Use /config in that channel, or give me View Channel there."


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
    era: int | None = None  # on a button: after a restore, the number may be another campaign's


class ClearRejoined(Action, frozen=True):
    """Delete the splits that have rejoined their party, of which only logs are left."""

    lasts = "always"


def _gms_with_one_added(job: Job, record: Record, gm: Mention) -> tuple[Mention, ...]:
    """Return the campaign's GMs with `gm` among them. Refuse @everyone, or one GM too many."""
    if gm.id == job.caller.guild:
        raise Refusal("Every rest would ping the whole server. Name a person or another role.")
    if gm not in record.gms and len(record.gms) >= MAX_GMS:
        raise Refusal(f"A campaign can name {MAX_GMS} GMs. Give them a role, and name that.")
    return tuple(dict.fromkeys([*record.gms, gm]))


async def set_ruleset(job: Job, action: SetRuleset) -> Reply:
    """Let an admin start or resume a channel's campaign of a ruleset, parking any other there.

    A new campaign's GM is the caller, unless the action names one.
    """
    job.require_admin()
    db, guild, channel = job.db, job.caller.guild, action.channel or job.caller.channel
    titles = {key: ruleset.title for key, ruleset in db.rulesets.items()}
    ruleset = db.rulesets[read_choice("a ruleset", action.ruleset, titles)]
    links, gm = await campaigns.links_in_channel(db, guild, channel), action.gm
    existing = next((link for link in links if link.ruleset == ruleset.key), None)
    if existing and existing.playing and gm is None:
        raise Refusal(f"That channel already plays {ruleset.title}. /help shows what to do next.")
    await job.require_campaign_room(existing.campaign if existing else None)
    async with db.transaction():
        if existing and (record := await campaigns.by_id(db, guild, existing.campaign)):
            characters = count(len(record.state.characters), "character")
            status = f"Resumed as it was left, with {characters}."
        else:
            empty = Record(0, guild, ruleset, Campaign(ruleset.clock.start))
            record = await campaigns.create(db, empty)
            status = "Next, each player uses /character create. /help explains the rest."
            gm = gm or Mention("user", job.caller.user)
        if gm:
            record = replace(record, gms=_gms_with_one_added(job, record, gm))
            await campaigns.set_gms(db, record.id, record.gms)
        await campaigns.play_in_channel(db, channel, record)
        verb = "resumed" if existing else "started"
        await job.log_admin_change(record, f"{ruleset.title} {verb}")
    lines: list[Line] = [
        (Mention("channel", channel), f" plays {ruleset.title}."),
        format_gms(record.gms),
        status,
    ]
    controls: list[Row] = []
    here = (await campaigns.in_channel(db, guild, job.caller.channel, job.caller.parent)).record
    if not existing:
        welcome = ruleset.bind(record.state).welcome()
        lines += welcome.lines
        # A button acts on the campaign of the channel that it is in.
        if here and here.id == record.id:
            controls += welcome.controls
    for link in links:
        if link.playing and link is not existing:
            lines.append(
                f"The {titles[link.ruleset]} campaign is parked, whole. "
                "Choose that ruleset to resume it."
            )
            parked = await campaigns.by_id(db, guild, link.campaign)
            if parked and (button := moving.bring_party_button(parked, record)):
                lines.append(f"{button.label} copies its characters to this one.")
                controls.append([button])
    card = Card("Ready to play", lines, controls=controls, tone="good", caption=SEE_EMBEDS)
    return Reply(card, stamp_of(here), setup=Setup(channel, record.gms))


async def add_or_remove_gm(job: Job, action: SetGM) -> Reply:
    """Let an admin name or remove a GM, in every group of a split party."""
    job.require_admin()
    record = job.record
    if (action.who in record.gms) != action.remove:
        state = "are not named as" if action.remove else "are already"
        raise Refusal(f"They {state} a GM here. /config show lists the GMs.")
    if action.remove:
        gms = tuple(gm for gm in record.gms if gm != action.who)
    else:
        gms = _gms_with_one_added(job, record, action.who)
    headline = "A GM is removed" if action.remove else "A GM is named"
    async with job.db.transaction():
        await campaigns.set_gms(job.db, record.id, gms)
        await job.log_admin_change(record, headline)
    lines = [format_gms(gms)]
    if await campaigns.relative_ids(job.db, record.id):
        lines.append(ALL_GROUPS)
    return Reply(Card(headline, lines, tone="good"), setup=Setup(job.caller.channel, gms))


def _access_to(caller: Caller, channel: int) -> ChannelVisibility:
    """Return what is known of the caller's access to a channel: HIDDEN if it was not looked up."""
    if channel == caller.channel:
        return ChannelVisibility.OPEN  # the reply goes there
    access = caller.access.get(channel)
    if channel == caller.parent and access in (None, ChannelVisibility.UNKNOWN):
        return ChannelVisibility.SEEN  # the caller is in one of its threads
    return access or ChannelVisibility.HIDDEN


def _access_to_campaign(caller: Caller, links: Iterable[ChannelLink]) -> ChannelVisibility:
    """Return SEEN if the caller sees a linked channel or none is left, else UNKNOWN or HIDDEN."""
    access = {_access_to(caller, link.channel) for link in links} - {ChannelVisibility.GONE}
    if not access or access & {ChannelVisibility.SEEN, ChannelVisibility.OPEN}:
        return ChannelVisibility.SEEN
    if ChannelVisibility.UNKNOWN in access:
        return ChannelVisibility.UNKNOWN
    return ChannelVisibility.HIDDEN


async def _find_campaign(job: Job, number: int | None) -> tuple[Record, list[int]]:
    """Return campaign `number`, or with None this channel's, and the ids of its channels.

    Refuses unless the caller can see the campaign.
    """
    id = job.record.id if number is None else number
    links = (await _links_by_campaign(job))[id]
    channels = [link.channel for link in links]
    if number is None:
        return job.record, channels
    record = await campaigns.by_id(job.db, job.caller.guild, number) if 0 < number < 2**40 else None
    access = _access_to_campaign(job.caller, links)
    if record is None or access is ChannelVisibility.HIDDEN:
        raise Refusal(
            f"This server has no campaign {number} that you can see. /config show lists them."
        )
    if access is ChannelVisibility.UNKNOWN:
        raise Refusal(
            f"I cannot see the channel of campaign {number}, so I cannot tell whether you can. "
            f"{_NO_ACCESS_ADVICE}"
        )
    return record, channels


async def look_up_access(store: Store, caller: Caller, action: Action) -> Caller:
    """Return the caller, with `access` filled in if an admin's action reaches other channels."""
    number = action.campaign if isinstance(action, Share | DeleteCampaign) else None
    concerns_all = isinstance(action, ShowConfig | ClearRejoined)
    if not (caller.admin and caller.check_access and (number or concerns_all)):
        return caller
    links = await store.in_session(campaigns.links_in_guild, caller.guild)
    channels = list({link.channel for link in links if number in (None, link.campaign)})
    access = await asyncio.gather(*map(caller.check_access, channels))
    return replace(caller, access=dict(zip(channels, access, strict=True)))


async def _links_by_campaign(job: Job) -> defaultdict[int, list[ChannelLink]]:
    links = defaultdict(list)
    for link in await campaigns.links_in_guild(job.db, job.caller.guild):
        links[link.campaign].append(link)
    return links


def _campaign_section(caller: Caller, record: Record, links: Sequence[ChannelLink]) -> Section:
    where: list[Line] = [
        ("Played in " if link.playing else "Parked in ", Mention("channel", link.channel))
        for link in links
        if _access_to(caller, link.channel) in (ChannelVisibility.SEEN, ChannelVisibility.OPEN)
    ]
    time = record.ruleset.clock.time(record.state.clock)
    size = f"{count(len(record.state.characters), 'character')} · {time}"
    lines = [*(where or ["Its channel is gone"]), format_gms(record.gms), size]
    return Section(f"Campaign {record.id} · {record.ruleset.title}", lines)


async def _visible_rejoined_ids(job: Job) -> list[int]:
    links = await _links_by_campaign(job)
    rejoined = await campaigns.rejoined_ids(job.db, job.caller.guild)
    access = {id: _access_to_campaign(job.caller, links[id]) for id in rejoined}
    return [id for id in rejoined if access[id] is ChannelVisibility.SEEN]


async def list_campaigns(job: Job, action: ShowConfig) -> Reply:
    """Privately show an admin the server's campaigns in the channels that they can see."""
    job.require_admin()
    links, rejoined = await _links_by_campaign(job), await _visible_rejoined_ids(job)
    sections, buttons, unknown = [], [], 0
    for record in await campaigns.in_guild(job.db, job.caller.guild):
        access = _access_to_campaign(job.caller, links[record.id])
        if access is ChannelVisibility.UNKNOWN:
            unknown += 1
        elif access is ChannelVisibility.SEEN and record.id not in rejoined:
            sections.append(_campaign_section(job.caller, record, links[record.id]))
    if unknown:
        why = f"I cannot tell who may see what is played there. {_NO_ACCESS_ADVICE}"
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
    """Ask an admin to confirm, and then delete the rejoined splits that they can see."""
    job.require_admin()
    ids = await _visible_rejoined_ids(job)
    if not ids:
        raise Refusal("No rejoined splits are left in the channels that you can see.")
    what = count(len(ids), "rejoined split")
    lines = [
        "No characters are in them. Their logs go, and /undo cannot bring those back.",
        f"By number: {', '.join(map(str, ids))}.",
    ]
    confirm(job.move, f"Clear {what}?", lines)
    await removal.delete_campaigns(job.db, *ids)
    return Reply(Card(f"Cleared {what}", ["Their threads can be split off again."], private=True))


async def _require_channel_free(job: Job, channel: int, record: Record) -> None:
    for link in await campaigns.links_in_channel(job.db, job.caller.guild, channel):
        if link.campaign == record.id and link.playing:
            raise Refusal("That channel already plays this campaign. Name another.")
        if link.campaign != record.id and (link.playing or link.ruleset == record.ruleset.key):
            raise Refusal(
                f"That channel has a campaign of its own (number {link.campaign}). "
                "Name another channel, or remove that campaign with /config delete."
            )


async def share_campaign(job: Job, action: Share) -> Reply:
    """Let an admin add a channel to those that play a campaign, and announce that in the others."""
    job.require_admin()
    caller = job.caller
    record, channels = await _find_campaign(job, action.campaign)
    await _require_channel_free(job, action.channel, record)
    await job.require_campaign_room(record.id)
    access = {channel: _access_to(caller, channel) for channel in channels}
    existing = [channel for channel in channels if access[channel] is not ChannelVisibility.GONE]
    is_here = job.record_or_none is not None and job.record_or_none.id == record.id
    can_announce = ChannelVisibility.OPEN in access.values()
    if existing and not (is_here or can_announce):
        raise Refusal(
            "Its players must be told, and I cannot post in their channel. "
            "Use /config share there instead."
        )
    async with job.db.transaction():
        await campaigns.play_in_channel(job.db, action.channel, record)
        await job.log_admin_change(record, "The campaign is shared with another channel")
    where = Mention("channel", action.channel)
    line = (where, f" now plays this {record.ruleset.title} campaign too.")
    notice: list[Line] = [
        (Mention("user", caller.user), " has shared this campaign with ", where, "."),
        "Anyone there can see its sheets and its log. /config delete there can end that.",
    ]
    warning = Card("Campaign shared", notice, tone="warning")
    notices = tuple(Notice(caller.guild, id, warning) for id in existing if id != caller.channel)
    card = Card("Campaign shared", [line, "/config delete there can end that."], tone="good")
    return Reply(card, notices=notices, setup=Setup(action.channel, record.gms))


async def delete_campaign(job: Job, action: DeleteCampaign) -> Reply:
    """Let an admin delete a campaign once confirmed or, with `only_here`, unlink this channel."""
    job.require_admin()
    db, here = job.db, job.caller.channel
    record, channels = await _find_campaign(job, action.campaign)
    if action.era not in (None, record.era):
        raise Refusal(RESTORED)
    can_leave = here in channels and len(channels) > 1
    if action.only_here:
        if not can_leave:
            raise Refusal("The campaign is not shared with this channel now. See /config show.")
        async with db.transaction():
            await campaigns.unlink(db, here, record.id)
            await job.log_admin_change(record, "The campaign is no longer shared with a channel")
        return Reply(Card("No longer played here", ["The campaign goes on in its other channels."]))
    title = f"campaign {record.id} ({record.ruleset.title})"
    lines = [
        f"Its {count(len(record.state.characters), 'character')} and all its history go, in "
        f"{count(len(channels), 'channel')}. /undo cannot bring them back.",
        "To keep a copy, have a GM use /campaign export and download the file first: "
        "it is on a private reply, and goes when that does.",
    ]
    if relatives := await campaigns.relative_ids(db, record.id):
        groups = count(len(relatives), "other group")
        lines.append(f"The split party's {groups} will go on, with the same GMs and blocks.")
    leave = Button("Only stop playing it here", DeleteCampaign(record.id, True, record.era))
    others = [leave] if can_leave else []
    move = replace(job.move, action=DeleteCampaign(record.id, False, record.era))
    confirm(move, f"Delete {title}?", lines, "Confirm", *others)
    await removal.delete_campaigns(db, record.id)
    return Reply(Card(f"Deleted {title}", ["/config ruleset starts a new one."], tone="bad"))


COMMANDS: Commands = {
    SetRuleset: set_ruleset,
    SetGM: add_or_remove_gm,
    ShowConfig: list_campaigns,
    Share: share_campaign,
    DeleteCampaign: delete_campaign,
    ClearRejoined: clear_rejoined,
    **moving.CONFIG_COMMANDS,
}
