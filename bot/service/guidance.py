"""/help, Cancel, and what autocomplete offers."""

from collections.abc import Mapping
from typing import Literal

from msgspec.structs import replace

from bot.rules import overview, roster
from bot.rules.actions import Cancel, Help
from bot.rules.cards import Card, Line, Mention, Strong
from bot.rules.reading import folded
from bot.service.job import Job, actor_in
from bot.service.messages import Caller, Reply
from bot.store.campaigns import Record
from bot.store.database import Store

Subject = Literal[
    "anyone", "mine", "method", "damage", "rest", "field", "setting", "value", "topic", "ruleset"
]
_MOST = 25


def gm_line(gms: tuple[Mention, ...]) -> Line:
    if not gms:
        return "No GM yet: an admin names one with /config gm."
    return ("GM:", *(part for gm in gms for part in (" ", gm)))


async def help_card(job: Job, action: Help) -> Reply:
    if record := job.found:
        card = overview.help_card(record.ruleset, record.state, actor_in(record, job.caller))
        return job.reply(replace(card, lines=[*card.lines, gm_line(record.gms)]))
    start = "Start one" if job.caller.admin else "Someone with Manage Server can start one"
    lines: list[Line] = [
        "I run a tabletop game's healing, rest and death rules, and keep the sheets.",
        f"This channel has no ruleset yet. {start} with /config ruleset:",
        *((Strong(key), f": {ruleset.title}") for key, ruleset in job.db.rulesets.items()),
        "Then each player uses /character create.",
    ]
    return Reply(Card("Respite", lines, private=True))


async def cancel(job: Job, action: Cancel) -> Reply:
    return Reply(Card("Cancelled", private=True))


def _described(choices: Mapping[str, str]) -> dict[str, str]:
    return {key: f"{key}: {about}" for key, about in choices.items()}


def _offered(record: Record, caller: Caller, subject: Subject, setting: str) -> dict[str, str]:
    ruleset = record.ruleset
    if subject in ("anyone", "mine"):
        anyone = subject == "anyone" or actor_in(record, caller).gm
        characters = sorted(record.state.characters.values(), key=lambda c: c.away)
        # The label is the bare name: Discord sends the label if the user edits the option.
        return {c.name: c.name for c in characters if anyone or c.owner == caller.user}
    choices: dict[Subject, Mapping[str, str]] = {
        "method": ruleset.methods,
        "damage": ruleset.damage_kinds,
        "rest": ruleset.rest_kinds,
        "field": {**ruleset.adjustable, **roster.ADJUSTABLE},
        "setting": {s.name: s.about for s in ruleset.settings},
        "value": next((s.values for s in ruleset.settings if s.name == setting.split(":")[0]), {}),
        "topic": {topic.key: topic.title for topic in ruleset.topics},
    }
    return _described(choices[subject])


async def suggestions(
    store: Store, caller: Caller, subject: Subject, typed: str, setting: str = ""
) -> list[tuple[str, str]]:
    """(value, label) pairs, those that start with what was typed first."""
    if subject == "ruleset":
        offered = _described({key: ruleset.title for key, ruleset in store.rulesets.items()})
    else:
        async with store.session() as db:
            record = (await Job.load(db, caller)).found
        offered = _offered(record, caller, subject, setting) if record else {}
    typed = folded(typed)
    matches = [pair for pair in offered.items() if typed in folded(pair[1])]
    return sorted(matches, key=lambda pair: not folded(pair[1]).startswith(typed))[:_MOST]
