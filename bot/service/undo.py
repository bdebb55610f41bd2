"""/undo: putting back the before-images of whole actions."""

from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.outcome import Place
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import AnyCampaign, Event
from bot.engine.text.cards import Button, Card
from bot.engine.text.formatting import count, listed
from bot.play import party
from bot.play.rests import rest_card
from bot.service.caller import stamp_of
from bot.service.job import Commands, Job
from bot.service.replies import Reply, RestUpdate
from bot.store import history, journal
from bot.store.history import Entry

MOST_AT_ONCE = 1000
_MOST_NAMED = 10


class Undo(Action, frozen=True):
    whole_rest: bool = False


async def _undoable(job: Job, seq: int) -> Entry | None:
    entry = await journal.entry(job.db, job.record.id, seq)
    return entry if entry and entry.can_be_undone else None


async def _since_rest_was_asked(job: Job, newest: Entry) -> list[Entry]:
    entries, rest = [newest], newest.rest
    while entries[-1].seq != rest:
        earlier = await _undoable(job, entries[-1].previous)
        if earlier is None or len(entries) == MOST_AT_ONCE:
            raise Refusal("No whole rest is within reach. /undo alone takes back the last action.")
        entries.append(earlier)
        rest = rest or earlier.rest
    return entries


def _confirm_side_effects(job: Job, entries: list[Entry], state: AnyCampaign) -> None:
    """A whole rest takes with it everything else that was done since it was asked for."""
    now, lines = job.record.state, []
    if later := [entry for entry in entries if entry.rest != entries[-1].rest]:
        lines = [f"That also takes back {count(len(later), 'action')} after it:", *_named(later)]
    if newcomers := [c.name for id, c in now.characters.items() if id not in state.characters]:
        lines.append(f"It removes {listed(newcomers)}, made since it began.")
    if now.settings != state.settings:
        lines.append("It takes back a change to the house rules.")
    if lines:
        confirm(job.move, "Take back the whole rest?", lines)


def _named(entries: list[Entry]) -> list[str]:
    more = len(entries) - _MOST_NAMED
    return [f"↩️ {e.headline}" for e in entries[:_MOST_NAMED]] + [f"and {more} more"] * (more > 0)


async def undo(job: Job, action: Undo) -> Reply:
    job.require_gm("undo")
    old = job.record
    if not (newest := await _undoable(job, old.undo_to)):
        raise Refusal("There is nothing more to undo. /adjust can correct a sheet.")
    entries = await _since_rest_was_asked(job, newest) if action.whole_rest else [newest]
    state = old.state
    for entry in entries:
        state = history.restore(old.ruleset, state, entry.before)
    if action.whole_rest:
        _confirm_side_effects(job, entries, state)
    events = [Event(f"Taken back: {e.headline}"[:1000], about=tuple(e.about)) for e in entries]
    new = replace(old, state=state, undo_to=entries[-1].previous, undone_at=old.revision + 1)
    async with job.db.transaction():
        await journal.mark_undone(job.db, old.id, entries)
        new = await journal.save(job.db, old, new, events, job.author, undoable=False)
    rest, was_open = state.rest, stamp_of(old).rest
    reopened = rest is not None and rest.id != was_open
    card = Card(
        "The whole rest is taken back" if action.whole_rest else "Taken back",
        _named(entries),
        party.differences(old.ruleset, old.state, state),
        [[Button("Undo the whole rest", Undo(whole_rest=True))] * reopened],
        f"{old.ruleset.game_time(state.clock)} · What was rolled stays in /log.",
        "warning",
    )
    shown = rest_card.current(old.ruleset, state)
    if shown is None and any(entry.rest for entry in entries):
        shown = Card("Rest taken back", ["The GM undid this rest."], tone="warning")
    place = Place.NEW_REST_CARD if reopened else Place.MESSAGE
    update = RestUpdate(shown, old.card, place) if shown else None
    return Reply(card, stamp_of(new), update)


COMMANDS: Commands = {Undo: undo}
