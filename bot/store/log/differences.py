"""The edits that turn one stored value into another."""

from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct
from msgspec.structs import astuple, replace

from bot.engine.state import Serial, Stored

Key = int | str
_REMOVED = Raw()


class Edit(Stored, frozen=True):
    """A value to put at a path. Without `to`, it removes a key, or cuts a list off at an index.

    `place` is where a new key goes among the others, if not last.
    """

    at: Annotated[tuple[Key, ...], Meta(min_length=1, max_length=20)]
    to: Raw = _REMOVED
    place: Serial | None = None


def _set(at: tuple[Key, ...], value: object, place: int | None = None) -> Edit:
    return Edit(at, Raw(msgspec.json.encode(value)), place)


def between(start: Any, end: Any, at: tuple[Key, ...] = ()) -> list[Edit]:
    """Return the edits that turn `start` into `end`."""
    edits: list[Edit] = []
    if isinstance(start, Struct) and type(start) is type(end):
        fields = zip(start.__struct_fields__, astuple(start), astuple(end), strict=True)
        for name, old, new in fields:
            if old != new:
                edits += between(old, new, (*at, name))
    elif isinstance(start, dict) and isinstance(end, dict) and _in_the_same_order(start, end):
        edits += [Edit((*at, key)) for key in start if key not in end]
        for place, (key, new) in enumerate(end.items()):
            if key not in start:
                edits.append(_set((*at, key), new, place if place < len(end) - 1 else None))
            elif start[key] != new:
                edits += between(start[key], new, (*at, key))
    elif isinstance(start, tuple) and isinstance(end, tuple) and start[: len(end)] == end:
        edits.append(Edit((*at, len(end))))
    else:
        edits.append(_set(at, end))
    return edits


def _in_the_same_order(start: dict[Any, Any], end: dict[Any, Any]) -> bool:
    return [key for key in start if key in end] == [key for key in end if key in start]


def applied(value: Any, edits: Sequence[Edit], depth: int = 0) -> Any:
    """Return the value with the edits made.

    New parts are left as raw JSON, so the result must be encoded, and decoded as its type.
    """
    by_key: dict[Any, list[Edit]] = {}
    for edit in edits:
        if len(edit.at) == depth:
            raise _misfit(edit)
        by_key.setdefault(edit.at[depth], []).append(edit)
    own = {k: one for k, (one, *more) in by_key.items() if not more and len(one.at) == depth + 1}
    deeper = {key: group for key, group in by_key.items() if key not in own}
    if isinstance(value, Struct) and by_key.keys() <= set(value.__struct_fields__):
        fields = {
            key: applied(getattr(value, key), group, depth + 1) for key, group in deeper.items()
        }
        if all(edit.to for edit in own.values()):
            return replace(value, **fields, **{key: edit.to for key, edit in own.items()})
    elif isinstance(value, dict) and deeper.keys() <= value.keys():
        inside = {key: applied(value[key], group, depth + 1) for key, group in deeper.items()}
        return _with_keys(value | inside, own)
    elif isinstance(value, tuple) and len(edits) == len(own) == 1:
        ((length, edit),) = own.items()
        if isinstance(length, int) and 0 <= length <= len(value) and not edit.to:
            return value[:length]
    raise _misfit(edits[0])


def _with_keys(mapping: dict[Any, Any], edits: dict[Any, Edit]) -> dict[Any, Any]:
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


def _misfit(edit: Edit) -> msgspec.ValidationError:
    return msgspec.ValidationError(f"an edit at {list(edit.at)} does not fit the campaign")
