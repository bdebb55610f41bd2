"""Journal entries and their before-images: the edits that turn a state back into the one before."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct
from msgspec.structs import astuple, replace

from bot.engine import validation
from bot.engine.formatting import event_title
from bot.engine.ruleset import Ruleset
from bot.engine.state import Campaign, Event, Serial, Stored, UserId
from bot.store.campaigns import Record, state_decoder

Key = int | str
_REMOVED = Raw()

NO_IMAGE = Raw(b"null")
NO_EDITS = Raw(b"[]")

Restore = Callable[[Ruleset, Campaign, Raw], Campaign]


class Edit(Stored, frozen=True):
    """A value to put at a path. Without `to`, it removes a key, or cuts a list off at an index.

    `place` is where a new key goes among the others, if not last.
    """

    at: Annotated[tuple[Key, ...], Meta(min_length=1, max_length=20)]
    to: Raw = _REMOVED
    place: Serial | None = None


def as_raw(value: object) -> Raw:
    return Raw(msgspec.json.encode(value))


def edits_between(start: Any, end: Any, at: tuple[Key, ...] = ()) -> list[Edit]:
    """Return the edits that turn `start` into `end`, two values that lie at the path `at`."""
    edits: list[Edit] = []
    if isinstance(start, Struct) and type(start) is type(end):
        fields = zip(start.__struct_fields__, astuple(start), astuple(end), strict=True)
        for name, old, new in fields:
            if old != new:
                edits += edits_between(old, new, (*at, name))
    elif isinstance(start, dict) and isinstance(end, dict) and _same_key_order(start, end):
        edits += [Edit((*at, key)) for key in start if key not in end]
        for place, (key, new) in enumerate(end.items()):
            if key not in start:
                edits.append(Edit((*at, key), as_raw(new), place if place < len(end) - 1 else None))
            elif start[key] != new:
                edits += edits_between(start[key], new, (*at, key))
    elif isinstance(start, tuple) and isinstance(end, tuple) and start[: len(end)] == end:
        edits.append(Edit((*at, len(end))))
    else:
        edits.append(Edit(at, as_raw(end)))
    return edits


def _same_key_order(start: dict[Any, Any], end: dict[Any, Any]) -> bool:
    """Return whether the keys that both dictionaries have are in the same order."""
    return [key for key in start if key in end] == [key for key in end if key in start]


def with_edits(value: Any, edits: Sequence[Edit], depth: int = 0) -> Any:
    """Return the value with the edits made. `depth` is how much of their paths leads to it.

    New parts are left as raw JSON, so the result must be encoded, and decoded as its type. An edit
    that does not fit the value raises `msgspec.ValidationError`.
    """
    by_key: dict[Any, list[Edit]] = {}
    for edit in edits:
        if len(edit.at) == depth:
            raise _does_not_fit(edit)
        by_key.setdefault(edit.at[depth], []).append(edit)
    direct = {k: one for k, (one, *more) in by_key.items() if not more and len(one.at) == depth + 1}
    deeper = {key: group for key, group in by_key.items() if key not in direct}
    if isinstance(value, Struct) and by_key.keys() <= set(value.__struct_fields__):
        fields = {
            key: with_edits(getattr(value, key), group, depth + 1) for key, group in deeper.items()
        }
        if all(edit.to for edit in direct.values()):
            return replace(value, **fields, **{key: edit.to for key, edit in direct.items()})
    elif isinstance(value, dict) and deeper.keys() <= value.keys():
        inside = {key: with_edits(value[key], group, depth + 1) for key, group in deeper.items()}
        return _apply_key_edits(value | inside, direct)
    elif isinstance(value, tuple) and len(edits) == len(direct) == 1:
        ((length, edit),) = direct.items()
        if isinstance(length, int) and 0 <= length <= len(value) and not edit.to:
            return value[:length]
    raise _does_not_fit(edits[0])


def _apply_key_edits(mapping: dict[Any, Any], edits: dict[Any, Edit]) -> dict[Any, Any]:
    placed = []
    for key, edit in edits.items():
        if not edit.to:
            mapping.pop(key, None)
        elif edit.place is None or key in mapping:
            mapping[key] = edit.to
        else:
            placed.append((edit.place, key, edit.to))
    items = list(mapping.items())
    for place, key, value in placed:
        items.insert(place, (key, value))
    return dict(items)


def _does_not_fit(edit: Edit) -> msgspec.ValidationError:
    return msgspec.ValidationError(f"an edit at {list(edit.at)} does not fit the campaign")


EDITS = msgspec.json.Decoder(list[Edit])


class Entry(Stored, frozen=True):
    """One change to a campaign: who made it, what happened, and the before-image that undoes it."""

    seq: Serial
    at: Serial  # Unix time
    clock: Serial  # game time
    events: tuple[Event, ...]
    actor: UserId | None = None
    rest: Serial = 0  # the id of the rest that was open
    previous: Serial = 0  # the seq of the undo step before this one
    undone: bool = False
    before: Raw = NO_IMAGE
    rest_step: bool = False  # it was part of that rest, and not just made while it was open

    @property
    def can_be_undone(self) -> bool:
        return self.before != NO_IMAGE and not self.undone

    @property
    def headline(self) -> str:
        """Return the first event's title, or a placeholder if an erasure has left no events."""
        return event_title(self.events[0]) if self.events else "An erased action"

    @property
    def about(self) -> list[int]:
        """Return the ids of the characters that the entry's events name."""
        return list(dict.fromkeys(id for event in self.events for id in event.about))


def make_image(start: Campaign, end: Campaign) -> Raw:
    """Return, as JSON, the edits that turn `start` into `end`."""
    return as_raw(edits_between(start, end))


def with_current_choices(past: Campaign, now: Campaign) -> Campaign:
    """Return `past` with the standing orders and active characters of `now`. Undo keeps those."""
    with_new_orders = {
        id: replace(character, orders=now.characters[id].orders)
        for id, character in past.characters.items()
        if id in now.characters and now.characters[id].orders != character.orders
    }
    picks = [*past.active.items(), *now.active.items()]
    active = {user: id for user, id in picks if id in past.characters}
    return replace(past, characters=past.characters | with_new_orders, active=active)


def apply_image(ruleset: Ruleset, campaign: Campaign, image: Raw) -> Campaign:
    """Return the campaign with the edits made, keeping standing orders and active characters."""
    edited, untouched = with_edits(campaign, EDITS.decode(image)), {}
    if isinstance(edited.characters, dict):
        # Most of a large party is untouched, and need not be written out and read again.
        untouched = {
            id: c for id, c in edited.characters.items() if c is campaign.characters.get(id)
        }
        touched = {id: c for id, c in edited.characters.items() if id not in untouched}
        edited = replace(edited, characters=touched)
    past = state_decoder(ruleset).decode(msgspec.json.encode(edited))
    past = replace(past, characters=dict(sorted((untouched | past.characters).items())))
    return with_current_choices(past, campaign)


def users_in(campaign: Campaign) -> set[int]:
    """Return the ids of users who own a character, have an active one, or asked for a rest."""
    owners = {character.owner for character in campaign.characters.values()}
    askers = {rest.asker for rest in (campaign.rest, campaign.interrupted) if rest}
    named = {*owners, *askers, *campaign.active}
    return {user for user in named if user}


def past_states(
    record: Record, newest_first: Iterable[Entry], restore: Restore = apply_image
) -> Iterator[tuple[Entry, Campaign | None, Campaign]]:
    """Yield each entry, the state before it (None if undo cannot reach that), and the one after."""
    campaign, undo_to = record.state, record.undo_to
    for entry in newest_first:
        if entry.seq <= undo_to and entry.can_be_undone:
            before = restore(record.ruleset, campaign, entry.before)
            yield entry, before, campaign
            campaign, undo_to = before, entry.previous
        else:
            yield entry, None, campaign


def step_faults(record: Record, before: Campaign, after: Campaign) -> Iterator[str]:
    """Yield what is invalid in the state `before`, given that `after` is valid.

    If no rest is open and only sheets differ, the unchanged characters are not checked again.
    """
    unchanged = {id for id, c in before.characters.items() if c == after.characters.get(id)}
    sheets = {
        id: replace(after.characters[id], sheet=character.sheet)
        for id, character in before.characters.items()
        if id not in unchanged and id in after.characters
    }
    if before.rest is None and before == replace(after, characters=after.characters | sheets):
        before = before.without(unchanged)
    return validation.find_campaign_problems(record.ruleset, before, record.revision)


def find_faults(record: Record, newest_first: Iterable[Entry]) -> Iterator[str]:
    """Yield what is invalid in the campaign, and in each past state that undo could reach."""
    yield from validation.find_campaign_problems(record.ruleset, record.state, record.revision)
    expected = record.revision
    for entry, before, after in past_states(record, newest_first):
        if entry.seq != expected:
            yield f"its history is out of order at entry {expected}"
            return
        expected -= 1
        for fault in step_faults(record, before, after) if before else ():
            yield f"before entry {entry.seq}, {fault}"
