"""Guiding users: /help, Cancel, autocomplete, where a missing character is, and upgrade news."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from bot.engine.actions import Cancel, Help
from bot.engine.cards import Card, Line, Mention, Strong
from bot.engine.formatting import join_some
from bot.engine.refusal import Refusal
from bot.engine.state import Campaign, Character
from bot.play import autocomplete, help, names
from bot.play.autocomplete import Subject, Suggestions
from bot.service.caller import Caller, actor_in
from bot.service.job import Commands, Job
from bot.service.replies import Reply, find_slash_words
from bot.store import campaigns
from bot.store.campaigns import Record
from bot.store.database import Session, Store, StoreError

SEE_EMBEDS = (
    "I answer in embeds. If there is none below, turn on “Show embeds and preview website links” "
    "in Discord's Chat settings."
)


async def _location_lines(
    db: Session, record: Record, select: Callable[[Campaign], Sequence[Character]]
) -> list[Line]:
    """Return a line for each other group of a split party in which `select` finds characters."""
    lines: list[Line] = []
    for other in await campaigns.load_relatives(db, record):
        found = select(other.state)
        if found and (channel := await campaigns.home_channel(db, other.id)):
            who = f"{join_some([c.name for c in found])} {'are' if len(found) > 1 else 'is'} in "
            lines.append((f"📍 {who}", Mention("channel", channel), ". Play them there."))
    return lines


def _living_owned_by(user: int, state: Campaign) -> list[Character]:
    return [c for c in state.characters.values() if c.owner == user and not c.sheet.dead]


def _characters_named(typed: str, state: Campaign) -> list[Character]:
    """Return a list of the one character that `typed` means, or [] if none or several fit."""
    with suppress(Refusal):
        return [names.find(state, typed)]
    return []


async def with_whereabouts(
    reply: Reply, store: Store, record: Record | None, caller: Caller, why: Exception
) -> Reply:
    """Start the card of a refusal or question, `why`, with the group that a character is in.

    That is the character whose name was not found, or else a player's own, if none is in play here.
    """
    if record is None or reply.card is None:
        return reply
    lines: list[Line] = []
    if isinstance(why, names.UnknownName):
        async with store.session() as db:
            lines = await _location_lines(db, record, partial(_characters_named, why.typed))
    plays_here = any(c.owner == caller.user for c in record.state.living)
    if not (lines or plays_here or actor_in(record, caller).gm):
        async with store.session() as db:
            lines = await _location_lines(db, record, partial(_living_owned_by, caller.user))
    card = replace(reply.card, lines=[*lines, *reply.card.lines])
    return replace(reply, card=card, slash_words=find_slash_words(*lines))


def format_gms(gms: tuple[Mention, ...]) -> Line:
    if not gms:
        return "No GM yet: an admin names one with /config gm."
    return ("GM:", *(part for gm in gms for part in (" ", gm)))


async def show_help(job: Job, action: Help) -> Reply:
    record = job.record_or_none
    if page := help.topic_page(action.topic, record.game if record else None):
        return job.reply(page)
    if record:
        elsewhere = await _location_lines(
            job.db, record, partial(_living_owned_by, job.caller.user)
        )
        card = help.first_page(record.game, job.actor, elsewhere)
        card = replace(card, lines=[*card.lines, format_gms(record.gms)], caption=SEE_EMBEDS)
        return replace(job.reply(card), slash_words=find_slash_words(*elsewhere))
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
    """Return an empty reply, which removes the prompt that Cancel was pressed on."""
    return Reply()


class UpgradeNews:
    """Tells a GM, once, what an upgrade has changed in their campaign's rules."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._ids_with_news: set[int] | None = None  # kept so that play costs no query

    def refresh(self) -> None:
        """Forget which campaigns have news, so that an import's is found at the next reply."""
        self._ids_with_news = None

    async def add_to(self, reply: Reply, caller: Caller) -> Reply:
        """Add any news for a GM as a private aside, unless the reply has an aside or a form."""
        id = reply.stamp.campaign
        may_have_news = self._ids_with_news is None or id in self._ids_with_news
        if reply.form or reply.aside or not (id and may_have_news):
            return reply
        news = []
        try:
            async with self._store.session() as db:
                record = await campaigns.by_id(db, caller.guild, id)
                if record and actor_in(record, caller).gm:
                    news = await campaigns.take_news(db, id)
                self._ids_with_news = await campaigns.ids_with_news(db)
        except StoreError:
            return reply  # the request itself succeeded, and the news can wait
        card = Card("Respite has been upgraded", news, tone="warning", private=True)
        return replace(reply, aside=card) if news else reply


async def suggest_options(
    store: Store, caller: Caller, subject: Subject, typed: str, others: Mapping[str, str]
) -> Suggestions:
    """Return what autocomplete offers. `others` is what the other options hold so far."""
    if subject == "ruleset":
        titles = {key: ruleset.title for key, ruleset in store.rulesets.items()}
        return autocomplete.matching(autocomplete.label_choices(titles), typed)
    record = (await store.in_session(Job.load, caller)).record_or_none
    if record is None:
        return []
    return autocomplete.suggest(record.game, actor_in(record, caller), subject, typed, others)


COMMANDS: Commands = {Help: show_help, Cancel: cancel}
