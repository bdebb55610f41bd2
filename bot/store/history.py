"""Journal entries, and the before-images that make undo exact."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import msgspec
from msgspec.structs import replace

from bot.engine import validation
from bot.engine.ruleset import AnyRuleset
from bot.engine.state import AnyCampaign, Event, Serial, Stored, UserId

NO_IMAGE = msgspec.Raw(b"null")


class Entry(Stored, frozen=True):
    seq: Serial
    at: Serial
    clock: Serial
    events: tuple[Event, ...]
    actor: UserId | None = None
    rest: Serial = 0
    previous: Serial = 0
    undone: bool = False
    before: msgspec.Raw = NO_IMAGE

    @property
    def can_be_undone(self) -> bool:
        return self.before != NO_IMAGE

    @property
    def headline(self) -> str:
        return self.events[0].headline if self.events else "An erased action"

    @property
    def about(self) -> list[int]:
        return list(dict.fromkeys(id for event in self.events for id in event.about))


def before_image(old: AnyCampaign, new: AnyCampaign) -> msgspec.Raw:
    """A pair: the old campaign with only the characters that changed, and the ids of new ones."""
    changed = {id: c for id, c in old.characters.items() if new.characters.get(id) != c}
    added = [id for id in new.characters if id not in old.characters]
    return msgspec.Raw(msgspec.json.encode((replace(old, characters=changed), added)))


@cache
def _images(ruleset: AnyRuleset) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(tuple[ruleset.campaign_type, list[int]])  # type: ignore[name-defined]


def restore(ruleset: AnyRuleset, campaign: AnyCampaign, image: msgspec.Raw) -> AnyCampaign:
    pair: tuple[AnyCampaign, list[int]] = _images(ruleset).decode(image)
    old, added = pair
    kept = {id: c for id, c in campaign.characters.items() if id not in added}
    return replace(old, characters=dict(sorted((kept | old.characters).items())))


def users_in(campaign: AnyCampaign) -> set[int]:
    owners = {character.owner for character in campaign.characters.values()}
    named = {*owners, *campaign.active, campaign.rest.asker if campaign.rest else None}
    return {user for user in named if user}


def past_states(
    ruleset: AnyRuleset, campaign: AnyCampaign, undo_to: int, newest_first: Iterable[Entry]
) -> Iterator[tuple[Entry, AnyCampaign | None]]:
    """Each entry, with the campaign before it if undo can reach that."""
    for entry in newest_first:
        if entry.seq == undo_to and entry.can_be_undone:
            campaign, undo_to = restore(ruleset, campaign, entry.before), entry.previous
            yield entry, campaign
        else:
            yield entry, None


def faults(
    ruleset: AnyRuleset,
    campaign: AnyCampaign,
    revision: int,
    undo_to: int,
    newest_first: Iterable[Entry],
) -> Iterator[str]:
    yield from validation.faults(ruleset, campaign, revision)
    expected = revision
    for entry, before in past_states(ruleset, campaign, undo_to, newest_first):
        if entry.seq != expected or entry.previous >= entry.seq or undo_to > revision:
            yield f"its history is out of order at entry {expected}"
            return
        if before is None and entry.can_be_undone:
            yield f"entry {entry.seq} has a before-image that undo cannot reach"
        expected -= 1
        for fault in validation.faults(ruleset, before, revision) if before else ():
            yield f"before entry {entry.seq}, {fault}"
