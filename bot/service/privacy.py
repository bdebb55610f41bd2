"""/privacy, and the data of servers that have removed the bot."""

import time
from collections.abc import Collection

from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import AnyCampaign, Event
from bot.engine.text.cards import Button, Card, Mention, Section
from bot.engine.text.formatting import count
from bot.play.rests import rest_card
from bot.service.caller import stamp_of
from bot.service.job import Commands, Job
from bot.service.replies import Reply, RestUpdate
from bot.store import backups, campaigns, erasure, journal
from bot.store.database import Store
from bot.store.erasure import Trace

GRACE_DAYS = 30


class ShowPrivacy(Action, frozen=True):
    lasts = "always"


class Erase(Action, frozen=True):
    lasts = "always"
    everywhere: bool = False


def _describe(trace: Trace, user: int) -> Section:
    record = trace.record
    names = [c.name for id, c in record.state.characters.items() if id in trace.characters]
    lines = [f"Character: {name}" for name in names]
    if deleted := len(trace.characters) - len(names):
        lines.append(f"The history of {count(deleted, 'deleted character')}")
    lines += ["You are named as a GM"] * (Mention("user", user) in record.gms)
    lines.append(f"{count(trace.actions, 'action')} of yours in the log")
    return Section(f"Campaign {record.id} · {record.ruleset.title}", lines)


async def show(job: Job, action: ShowPrivacy) -> Reply:
    traces = await erasure.traces(job.db, job.caller.user)
    here = [trace for trace in traces if trace.record.guild == job.caller.guild]
    lines = [
        "Respite keeps your Discord user id, your characters' names and numbers, and a log of "
        "what you did with it and when. It cannot read your messages.",
        f"Backups last {backups.KEEP_DAYS} days. A server's data goes {GRACE_DAYS} days after "
        "the bot is removed.",
    ]
    lines += ["Nothing is stored about you in this server."] * (not here)
    buttons = [Button("Erase", Erase(), "danger")] * bool(here)
    if elsewhere := len(traces) - len(here):
        lines.append(f"You are also in {count(elsewhere, 'campaign')} in other servers.")
        buttons.append(Button("Erase in every server", Erase(everywhere=True), "danger"))
    sections = [_describe(trace, job.caller.user) for trace in here]
    return Reply(Card("Your data", lines, sections, [buttons], private=True))


def _without(state: AnyCampaign, trace: Trace, user: int) -> AnyCampaign:
    state = state.without(trace.characters)
    if rest := state.rest:
        events = tuple(e for e in rest.events if trace.characters.isdisjoint(e.about))
        rest = replace(rest, events=events, asker=None if rest.asker == user else rest.asker)
    return replace(state, rest=rest, active={u: id for u, id in state.active.items() if u != user})


async def erase(job: Job, action: Erase) -> Reply:
    db, user = job.db, job.caller.user
    traces = await erasure.traces(db, user)
    traces = [t for t in traces if action.everywhere or t.record.guild == job.caller.guild]
    if not traces:
        raise Refusal("There is nothing of yours left to erase. /privacy shows what is stored.")
    where = count(len(traces), "campaign")
    lines = [
        f"Your characters, their history and your id go from {where}, for good.",
        "The others play on, but their GM cannot undo anything from before now.",
    ]
    confirm(job.move, "Erase your data?", lines)
    here = None
    async with db.transaction():
        for trace in traces:
            old = trace.record
            state = _without(old.state, trace, user)
            await campaigns.set_gms(db, old.id, [g for g in old.gms if g != Mention("user", user)])
            await erasure.erase_history(db, trace, user)
            new, events = replace(old, state=state, undo_to=0), [Event("Someone erased their data")]
            new = await journal.save(db, old, new, events, journal.Author(None), undoable=False)
            here = new if old == job.found else here
    await erasure.flush(db)
    lines = [
        f"It is gone from {where}, and will be gone from backups in {backups.KEEP_DAYS} days.",
        "Messages already posted in Discord, and files that a GM has exported, are not changed.",
    ]
    shown = here and rest_card.current(here.ruleset, here.state)
    update = RestUpdate(shown, here.card) if here and shown else None
    return Reply(
        Card("Your data is erased", lines, tone="good", private=True), stamp_of(here), update
    )


async def server_removed(store: Store, guild: int) -> None:
    async with store.session() as db:
        await erasure.note_departure(db, guild, int(time.time()))


async def server_joined(store: Store, guild: int) -> None:
    async with store.session() as db:
        await erasure.note_return(db, guild)


async def sweep(store: Store, joined: Collection[int]) -> int:
    """Notice removals that happened offline, and erase the servers whose time is up."""
    now = int(time.time())
    async with store.session() as db:
        await erasure.reconcile(db, joined, now)
        return await erasure.purge(db, now - GRACE_DAYS * backups.DAY)


COMMANDS: Commands = {ShowPrivacy: show, Erase: erase}
