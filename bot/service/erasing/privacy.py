"""/privacy: showing a person what is stored about them, and erasing it."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from bot.engine.actions import Action
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Button, Card, Section
from bot.engine.text.formatting import count
from bot.service.caller import is_blocked
from bot.service.erasing import servers
from bot.service.job import Commands, Job
from bot.service.replies import Notice, Reply
from bot.store import campaigns
from bot.store.batches import erasure, removal
from bot.store.batches.erasure import Trace
from bot.store.database import Stopping, Store
from bot.store.errors import StoreError
from bot.store.upkeep import backups, ledger

logger = logging.getLogger("respite")


class ShowPrivacy(Action, frozen=True):
    lasts = "always"


class Erase(Action, frozen=True):
    lasts = "always"
    everywhere: bool = False


async def _traces(store: Store, user: int, guild: int | None) -> list[Trace]:
    async with store.batch():
        return await store.read(erasure.traces, store, user, guild)


async def _describe(store: Store, trace: Trace, user: int) -> Section:
    lines = [f"Character: {name}" for name in trace.names]
    if trace.deleted:
        lines.append(f"The history of {count(trace.deleted, 'deleted character')}")
    if trace.gm:
        lines.append("You are named as a GM")
    async with store.batch():
        actions = await store.read(erasure.actions_in, trace.campaign, user)
    lines.append(f"{count(actions, 'action')} of yours in the log")
    return Section(f"Campaign {trace.campaign} · {trace.title}", lines)


async def show(job: Job, action: ShowPrivacy) -> Reply:
    user = job.caller.user
    async with job.db.released() as store:
        traces = await _traces(store, user, None)
        here = [trace for trace in traces if trace.guild == job.caller.guild]
        sections = [await _describe(store, trace, user) for trace in here]
    lines = [
        "Respite keeps your Discord user id, your characters' names and numbers, and a log of "
        "what you did with it and when. It cannot read your messages.",
        f"Backups last {backups.KEEP_DAYS} days. A server's data goes {servers.GRACE_DAYS} "
        "days after the bot is removed.",
    ]
    if job.found and is_blocked(job.found, job.caller):
        lines.append(
            "You are blocked from this campaign. A hash of your id is kept for that, even after "
            "you erase."
        )
    elif not here:
        lines.append("Nothing is stored about you in this server.")
    buttons = [Button("Erase", Erase(), "danger")] if here else []
    if elsewhere := len(traces) - len(here):
        lines.append(f"You are also in {count(elsewhere, 'campaign')} in other servers.")
        buttons.append(Button("Erase in every server", Erase(everywhere=True), "danger"))
    return Reply(Card("Your data", lines, sections, [buttons], private=True))


def _warning(traces: Sequence[Trace]) -> list[str]:
    lines = [
        "Your characters, their history and your id go from "
        f"{count(len(traces), 'campaign')}, for good.",
        "The others play on, and are told that someone has left.",
    ]
    if alone := sum(trace.only_gm for trace in traces):
        lines.append(
            f"⚠️ You are the only GM of {count(alone, 'campaign')}. Nobody there can approve a rest "
            "or undo until an admin names another with /config gm."
        )
    return lines


def _farewell(trace: Trace) -> Card:
    lines = ["Someone has erased their data with /privacy."]
    if trace.names:
        lines.append(f"{count(len(trace.names), 'character')} left the campaign with them.")
    if trace.only_gm:
        lines.append("The campaign has no GM now. An admin can name one with /config gm.")
    return Card("Someone has left", lines, tone="warning")


async def _tell_the_tables(store: Store, traces: Sequence[Trace], card: Card) -> Reply:
    notices, changed = [], []
    for trace in traces:
        async with store.session() as db:
            record = await campaigns.by_id(db, trace.guild, trace.campaign)
            seats = await campaigns.seats(db, trace.guild)
        if record:
            changed.append(record)
            channels = [s.channel for s in seats if s.campaign == record.id and s.playing]
            notices += [Notice(channel, _farewell(trace)) for channel in channels]
    return Reply(card, notices=tuple(notices), changed=tuple(changed))


async def _finish(store: Store, queued: Sequence[int]) -> None:
    for campaign in queued:
        await erasure.finish(store, campaign)
    async with store.session() as db:
        await erasure.flush(db)


async def erase(job: Job, action: Erase) -> Reply:
    db, user = job.db, job.caller.user
    guild = None if action.everywhere else job.caller.guild
    async with db.released() as store:
        traces = await _traces(store, user, guild)
    if not traces:
        raise Refusal("There is nothing of yours left to erase. /privacy shows what is stored.")
    confirm(job.move, "Erase your data?", _warning(traces))
    async with ledger.recording(db, user, guild):
        queued = await erasure.queue(db, user, guild)
    title, news = "Your data is erased", f"It is gone from {count(len(queued), 'campaign')}."
    try:
        async with db.released() as store:
            await _finish(store, queued)
    except (Stopping, StoreError) as error:
        logger.warning("An erasure will be finished later: %s", error)
        title = "Your data is being erased"
        news = "I was interrupted, and will finish as soon as I can. You need do nothing more."
    lines = [
        news,
        f"Backups lose it within {backups.KEEP_DAYS} days, and restoring one erases it again.",
        "Messages already posted in Discord, and files that a GM has exported, are not changed.",
    ]
    async with db.released() as store:
        return await _tell_the_tables(store, traces, Card(title, lines, tone="good", private=True))


async def erase_user(store: Store, user: int, guild: int | None) -> None:
    """Carry out again an erasure that a restored backup had missed."""
    async with store.session() as db:
        queued = await erasure.queue(db, user, guild)
    await _finish(store, queued)


async def catch_up(store: Store) -> None:
    """Finish the erasures and deletions, and clear the imports, that were cut short."""
    async with store.session() as db:
        queued = await erasure.unfinished(db)
    with suppress(Stopping):
        await _finish(store, queued)
        await removal.remove_hidden(store)


server_removed, server_joined, sweep = servers.removed, servers.joined, servers.sweep

COMMANDS: Commands = {ShowPrivacy: show, Erase: erase}
