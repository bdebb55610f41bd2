"""Bring the party: copying a parked campaign's characters to the empty one that took its place."""

from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.refusal import Refusal
from bot.engine.state import Event
from bot.engine.text.cards import Button, Card, Line
from bot.engine.text.formatting import count, either
from bot.service.caller import RESTORED, actor_in
from bot.service.guidance import gm_line
from bot.service.job import Commands, Job
from bot.service.replies import Reply
from bot.service.roster import arriving, blocking
from bot.store import blocks, campaigns
from bot.store.campaigns import Record
from bot.store.log import journal


class BringParty(Action, frozen=True):
    lasts = "campaign"
    uses_up = "button"
    source: int
    target: int
    era: int  # after a restore, those numbers may be other campaigns'


def offer(parked: Record, started: Record) -> Button | None:
    same_game = arriving.same_game(parked, started)
    if same_game and parked.state.characters and not started.state.characters:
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
        for name, value in source.ruleset.settings_in(source.state).items()
        if (name == "edition" or name in source.state.settings) and name in allowed
    }


async def bring(job: Job, action: BringParty) -> Reply:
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
    party = arriving.as_admitted(source, target, party)
    arriving.require_can_arrive(source, target, party)
    settings = target.state.settings | _settings_to_copy(source, target)
    state = replace(target.state, settings=settings, house_rules=source.state.house_rules)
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
        target = await journal.save_final(db, target, new, events, job.author)
        target = await arriving.arrive(job, source, target, party)
        newly_blocked = set(blocked) - set(already_blocked)
        others = await blocking.bench_in_relatives(job, target, newly_blocked)
    lines: list[Line] = [f"Copied {count(len(party), 'character')}, as they stand."]
    if copied := [f"{name}: {value}" for name, value in settings.items()]:
        lines.append(f"Copied {either(copied, 'and')}.")
    if source.blocked:
        lines.append("Whoever was blocked still is.")
    lines += blocking.still_benched([c for c in party if blocks.is_blocked(target, c.owner)])
    lines.append(gm_line(gms))
    lines.append(f"The {source.ruleset.title} campaign stays parked, whole.")
    return Reply(Card("The party is here", lines, tone="good"), changed=(target, *others))


COMMANDS: Commands = {BringParty: bring}
