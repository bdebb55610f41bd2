"""/config: which campaign a channel plays, and who its GMs are."""

from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.cards import Card, Line, Mention, Row
from bot.engine.formatting import count
from bot.engine.parsing import read_choice
from bot.engine.refusal import Refusal
from bot.engine.state import Campaign
from bot.service import moving, sharing
from bot.service.blocking import ALL_GROUPS
from bot.service.caller import stamp_of
from bot.service.guidance import SEE_EMBEDS, format_gms
from bot.service.job import Commands, Job
from bot.service.replies import Reply, Setup
from bot.store import campaigns
from bot.store.campaigns import MAX_GMS, Record


class SetRuleset(Action, frozen=True):
    ruleset: str
    channel: int | None = None
    gm: Mention | None = None


class SetGM(Action, frozen=True):
    who: Mention
    remove: bool = False


def _gms_with_one_added(job: Job, record: Record, gm: Mention) -> tuple[Mention, ...]:
    if gm.id == job.caller.guild:
        raise Refusal("Every rest would ping the whole server. Name a person or another role.")
    if gm not in record.gms and len(record.gms) >= MAX_GMS:
        raise Refusal(f"A campaign can name {MAX_GMS} GMs. Give them a role, and name that.")
    return tuple(dict.fromkeys([*record.gms, gm]))


async def set_ruleset(job: Job, action: SetRuleset) -> Reply:
    """Start or resume a channel's campaign of a ruleset, and park any other played there."""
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


COMMANDS: Commands = {
    SetRuleset: set_ruleset,
    SetGM: add_or_remove_gm,
    **sharing.COMMANDS,
    **moving.CONFIG_COMMANDS,
}
