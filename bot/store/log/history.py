"""Journal entries, and the before-images that make undo exact."""

from collections.abc import Callable, Iterable, Iterator

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from bot.engine import validation
from bot.engine.ruleset import Ruleset
from bot.engine.state import AnyCampaign, Event, Serial, Stored, UserId
from bot.store import campaigns
from bot.store.log import differences

NO_IMAGE = Raw(b"null")
NO_EDITS = Raw(b"[]")
_EDITS = msgspec.json.Decoder(list[differences.Edit])

Restore = Callable[[Ruleset, AnyCampaign, Raw], AnyCampaign]


class Entry(Stored, frozen=True):
    """One change to a campaign: who made it, what happened, and how to take it back."""

    seq: Serial
    at: Serial
    clock: Serial
    events: tuple[Event, ...]
    actor: UserId | None = None
    rest: Serial = 0
    previous: Serial = 0
    undone: bool = False
    before: Raw = NO_IMAGE
    rest_step: bool = False

    @property
    def can_be_undone(self) -> bool:
        return self.before != NO_IMAGE and not self.undone

    @property
    def headline(self) -> str:
        return self.events[0].headline if self.events else "An erased action"

    @property
    def about(self) -> list[int]:
        return list(dict.fromkeys(id for event in self.events for id in event.about))


def image(start: AnyCampaign, end: AnyCampaign) -> Raw:
    """Return the edits that `restore` needs to get from `start` to `end`."""
    return Raw(msgspec.json.encode(differences.between(start, end)))


def with_choices(past: AnyCampaign, now: AnyCampaign) -> AnyCampaign:
    """Return `past` with the standing orders and /character use of `now`, which undo spares."""
    ordered = {
        id: replace(character, orders=now.characters[id].orders)
        for id, character in past.characters.items()
        if id in now.characters and now.characters[id].orders != character.orders
    }
    picks = [*past.active.items(), *now.active.items()]
    active = {user: id for user, id in picks if id in past.characters}
    return replace(past, characters=past.characters | ordered, active=active)


def restore(ruleset: Ruleset, campaign: AnyCampaign, image: Raw) -> AnyCampaign:
    """Return the campaign as the image's edits leave it."""
    edited, kept = differences.applied(campaign, _EDITS.decode(image)), {}
    if isinstance(edited.characters, dict):
        # Most of a large party is untouched, and need not be written out and read again.
        kept = {id: c for id, c in edited.characters.items() if c is campaign.characters.get(id)}
        touched = {id: c for id, c in edited.characters.items() if id not in kept}
        edited = replace(edited, characters=touched)
    past = campaigns.states(ruleset).decode(msgspec.json.encode(edited))
    past = replace(past, characters=dict(sorted((kept | past.characters).items())))
    return with_choices(past, campaign)


def users_in(campaign: AnyCampaign) -> set[int]:
    owners = {character.owner for character in campaign.characters.values()}
    askers = {rest.asker for rest in (campaign.rest, campaign.interrupted) if rest}
    named = {*owners, *askers, *campaign.active}
    return {user for user in named if user}


def past_states(
    ruleset: Ruleset,
    campaign: AnyCampaign,
    undo_to: int,
    newest_first: Iterable[Entry],
    restore: Restore = restore,
) -> Iterator[tuple[Entry, AnyCampaign | None, AnyCampaign]]:
    """Yield each entry, with the campaign before it if undo can reach that, and after it."""
    for entry in newest_first:
        if entry.seq <= undo_to and entry.can_be_undone:
            before = restore(ruleset, campaign, entry.before)
            yield entry, before, campaign
            campaign, undo_to = before, entry.previous
        else:
            yield entry, None, campaign


def step_faults(
    ruleset: Ruleset, before: AnyCampaign, after: AnyCampaign, revision: int
) -> Iterator[str]:
    """Yield the faults of `before`, given that `after` is sound.

    If only sheets differ, the other characters need no second look.
    """
    same = {id for id, c in before.characters.items() if c == after.characters.get(id)}
    sheets = {
        id: replace(after.characters[id], sheet=character.sheet)
        for id, character in before.characters.items()
        if id not in same and id in after.characters
    }
    if before.rest is None and before == replace(after, characters=after.characters | sheets):
        before = before.without(same)
    return validation.faults(ruleset, before, revision)


def faults(
    ruleset: Ruleset,
    campaign: AnyCampaign,
    revision: int,
    undo_to: int,
    newest_first: Iterable[Entry],
) -> Iterator[str]:
    """Yield the faults of the campaign, and of each state that undo could reach."""
    yield from validation.faults(ruleset, campaign, revision)
    expected = revision
    for entry, before, after in past_states(ruleset, campaign, undo_to, newest_first):
        if entry.seq != expected:
            yield f"its history is out of order at entry {expected}"
            return
        expected -= 1
        for fault in step_faults(ruleset, before, after, revision) if before else ():
            yield f"before entry {entry.seq}, {fault}"
