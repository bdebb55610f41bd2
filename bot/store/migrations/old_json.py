"""Rewriting the JSON of an older format, whose fields today's types would refuse.

Whatever cannot be read is left as it is, for the decoding that follows to report.
"""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from bot.engine import budget
from bot.store.history import EDITS, Edit, as_raw

# What becomes of the fields of stored JSON, by name, or under "*" for any id: either the changes
# inside a field, or a function from its value to the fields that take its place.
Changes = Mapping[str, "Changes | Callable[[Any], Mapping[str, object]]"]

_FIELDS = msgspec.json.Decoder(dict[str, Raw])
_PAIR = msgspec.json.Decoder(tuple[Raw, Raw])


def rewrite_state(old: Raw, changes: Changes) -> Raw:
    """Return a campaign, or the part of one that the changes are for, in today's format."""
    try:
        fields = _FIELDS.decode(old)
    except msgspec.DecodeError:
        return old
    budget.spend(len(fields))
    new: dict[str, object] = {}
    for name, value in fields.items():
        change = changes.get(name) or changes.get("*")
        if callable(change):
            new |= change(msgspec.json.decode(value))
        else:
            new[name] = rewrite_state(value, change) if change else value
    return as_raw(new)


def _rewrite_edit(edit: Edit, changes: Changes) -> list[Edit]:
    """Return what an edit becomes: nothing, if it removes a replaced field or goes inside one."""
    for depth, key in enumerate(edit.at, 1):
        change = changes.get(str(key)) or changes.get("*")
        if not change:
            return [edit]
        if callable(change):
            if depth < len(edit.at) or not edit.to:
                return []
            fields = change(msgspec.json.decode(edit.to)).items()
            return [Edit((*edit.at[:-1], name), as_raw(to), edit.place) for name, to in fields]
        changes = change
    return [replace(edit, to=rewrite_state(edit.to, changes))]


def rewrite_image(old: Raw, changes: Changes, version: int) -> Raw:
    """Return a before-image with today's fields. Format 1's is still a campaign and new ids."""
    try:
        if version == 1:
            campaign, added = _PAIR.decode(old)
            return as_raw((rewrite_state(campaign, changes), added))
        return as_raw([new for edit in EDITS.decode(old) for new in _rewrite_edit(edit, changes)])
    except msgspec.DecodeError:
        return old
