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
from bot.service.guidance import SEE_EMBEDS, gm_line
from bot.service.job import Commands, Job, require_under_limit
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


def _with_gm(job: Job, record: Record, gm: Mention) -> tuple[Mention, ...]:
    if gm.id == job.caller.guild:
        raise Refusal("Every rest would ping the whole server. Name a person or another role.")
    if gm not in record.gms and len(record.gms) >= MAX_GMS:
        raise Refusal(f"A campaign can name {MAX_GMS} GMs. Give them a role, and name that.")
    return tuple(dict.fromkeys([*record.gms, gm]))


async def set_ruleset(job: Job, action: SetRuleset) -> Reply:
    job.require_admin()
    db, guild, channel = job.db, job.caller.guild, action.channel or job.caller.channel
    titles = {key: ruleset.title for key, ruleset in db.rulesets.items()}
    ruleset = db.rulesets[read_choice("a ruleset", action.ruleset, titles)]
    seats, gm = await campaigns.seats_in(db, guild, channel), action.gm
    own = next((seat for seat in seats if seat.ruleset == ruleset.key), None)
    if own and own.playing and gm is None:
        raise Refusal(f"That channel already plays {ruleset.title}. /help shows what to do next.")
    await require_under_limit(job, own.campaign if own else None)
    async with db.transaction():
        if own and (record := await campaigns.by_id(db, guild, own.campaign)):
            news = (
                f"Resumed as it was left, with {count(len(record.state.characters), 'character')}."
            )
        else:
            record = await campaigns.create(
                db, Record(0, guild, ruleset, Campaign(ruleset.clock.start))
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
    controls: list[Row] = []
    now = (await campaigns.in_channel(db, guild, job.caller.channel, job.caller.parent)).record
    if not own:
        welcome = ruleset.bind(record.state).welcome()
        lines += welcome.lines
        # A button acts on the campaign of the channel that it is in.
        if now and now.id == record.id:
            controls += welcome.controls
    for seat in seats:
        if seat.playing and seat is not own:
            lines.append(
                f"The {titles[seat.ruleset]} campaign is parked, whole. "
                "Choose that ruleset to resume it."
            )
            parked = await campaigns.by_id(db, guild, seat.campaign)
            if parked and (button := moving.offer_to_bring(parked, record)):
                lines.append(f"{button.label} copies its characters to this one.")
                controls.append([button])
    card = Card("Ready to play", lines, controls=controls, tone="good", caption=SEE_EMBEDS)
    return Reply(card, stamp_of(now), setup=Setup(channel, record.gms))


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
    lines = [gm_line(gms)]
    if await campaigns.relatives(job.db, record.id):
        lines.append(ALL_GROUPS)
    card = Card(headline, lines, tone="good")
    return Reply(card, setup=Setup(job.caller.channel, gms))


COMMANDS: Commands = {
    SetRuleset: set_ruleset,
    SetGM: set_gm,
    **sharing.COMMANDS,
    **moving.CONFIG_COMMANDS,
}
