"""/help, Cancel, and what autocomplete offers."""

from collections.abc import Mapping

from msgspec.structs import replace

from bot.engine.actions import Cancel, Help
from bot.engine.text.cards import Card, Line, Mention, Strong
from bot.play import autocomplete, help
from bot.play.autocomplete import Subject, Suggestions
from bot.service import whereabouts
from bot.service.caller import Caller, actor_in
from bot.service.job import Commands, Job
from bot.service.replies import Reply
from bot.service.typed import in_lines
from bot.store.database import Store

SEE_EMBEDS = (
    "I answer in embeds. If there is none below, turn on “Show embeds and preview website links” "
    "in Discord's Chat settings."
)


def gm_line(gms: tuple[Mention, ...]) -> Line:
    if not gms:
        return "No GM yet: an admin names one with /config gm."
    return ("GM:", *(part for gm in gms for part in (" ", gm)))


async def help_card(job: Job, action: Help) -> Reply:
    if page := help.page(action.topic):
        return job.reply(page)
    if record := job.found:
        elsewhere = await whereabouts.of_player(job.db, record, job.caller.user)
        card = help.first_page(
            record.ruleset, record.state, actor_in(record, job.caller), elsewhere
        )
        card = replace(card, lines=[*card.lines, gm_line(record.gms)], caption=SEE_EMBEDS)
        return replace(job.reply(card), typed=in_lines(elsewhere))
    start = "Start one" if job.caller.admin else "Someone with Manage Server can start one"
    lines: list[Line] = [
        "I run a tabletop game's healing, rest and death rules, and keep the sheets.",
        f"This channel has no ruleset yet. {start} with /config ruleset:",
        *((Strong(key), f": {ruleset.title}") for key, ruleset in job.db.rulesets.items()),
        "Then each player uses /character create.",
    ]
    controls = [help.page_buttons()]
    return Reply(Card("Respite", lines, controls=controls, private=True, caption=SEE_EMBEDS))


async def cancel(job: Job, action: Cancel) -> Reply:
    return Reply()


async def suggestions(
    store: Store, caller: Caller, subject: Subject, typed: str, others: Mapping[str, str]
) -> Suggestions:
    """Return what autocomplete offers. `others` is what the other options hold so far."""
    if subject == "ruleset":
        titles = {key: ruleset.title for key, ruleset in store.rulesets.items()}
        return autocomplete.matching(autocomplete.described(titles), typed)
    async with store.session() as db:
        record = (await Job.load(db, caller)).found
    if record is None:
        return []
    actor = actor_in(record, caller)
    return autocomplete.suggest(record.ruleset, record.state, actor, subject, typed, others)


COMMANDS: Commands = {Help: help_card, Cancel: cancel}
