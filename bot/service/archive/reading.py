"""Reading an export, and checking it down to each state that undo could reach."""

import gzip
import re
import zlib
from collections.abc import Iterator, Mapping

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from bot.engine import budget, validation
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.state import MAX_CHARACTERS, AnyCampaign
from bot.engine.text.formatting import quoted
from bot.service.archive import layout
from bot.service.archive.layout import Head
from bot.service.archive.splitting import Splitter, TooLarge, utf8_chunks
from bot.store import campaigns
from bot.store.batches.spool import Spool
from bot.store.log import history
from bot.store.log.history import NO_IMAGE, Entry
from bot.store.upkeep import upgrading

_AGAIN = "Use /campaign export again, and upload that file as it is."
_MOST_FIELDS = 100
_MOST_RULES = 100
_STRING_OR_NUMBER = re.compile(rb'"(?:[^"\\]++|\\.)*+"|(\d++)')
_ENTRIES = msgspec.json.Decoder(Entry)


class Archive(Struct):
    """A checked export, apart from its history."""

    ruleset: Ruleset
    state: AnyCampaign
    revision: int
    undo_to: int = 0
    owners: dict[int, int | None] = {}
    users: set[int] = set()

    def note_people(self, state: AnyCampaign) -> None:
        """Note the users and owners in that state.

        Call it with the newest state first, so that a character belongs to whoever had them last.
        """
        self.users |= history.users_in(state)
        for id, character in state.characters.items():
            self.owners.setdefault(id, character.owner)


class _Unsound(Exception):
    pass


def _split(data: bytes, oldest_first: Spool) -> dict[str, Raw]:
    """Return the file's fields. The entries of its history go to the spool instead."""
    text, fields = Splitter(utf8_chunks(data)), {}
    for seen, _ in enumerate(text.members(b"{", b"}")):
        name = msgspec.json.decode(text.value(), type=str)
        text.expect(b":")
        if name in fields or seen == _MOST_FIELDS:
            raise ValueError("too many fields")
        if name == "history" and text.peek() == b"[":
            fields[name] = Raw(b"[]")
            for _ in text.members(b"[", b"]"):
                if len(oldest_first) == layout.MAX_ENTRIES:
                    raise TooLarge(f"That file has over {layout.MAX_ENTRIES:,} log entries.")
                oldest_first.append(text.value())
        else:
            value = text.value()
            fields[name] = Raw(value if name in Head.__struct_fields__ else b"null")
    text.expect(b"")
    return fields


def _open(data: bytes, oldest_first: Spool) -> Head:
    try:
        fields = _split(data, oldest_first)
    except TooLarge as limit:
        raise Refusal(f"{limit} {_AGAIN}") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Refusal(f"That file is cut off or damaged, and will not unzip. {_AGAIN}") from None
    except (ValueError, msgspec.DecodeError):
        raise Refusal(f"That is not a campaign export, or it is cut off. {_AGAIN}") from None
    if fields.get("format") != Raw(msgspec.json.encode(layout.FORMAT)):
        raise Refusal("That is not a Respite campaign. For one character, use /character import.")
    if fields.get("version") not in [Raw(b"%d" % n) for n in range(1, layout.VERSION + 1)]:
        raise Refusal(
            f"That export is in a format other than versions 1 to {layout.VERSION}, perhaps from a "
            "newer Respite. Ask whoever hosts the bot to upgrade it."
        )
    if fields.pop("history", None) != Raw(b"[]"):
        raise _Unsound("it has no history")
    return msgspec.json.decode(msgspec.json.encode(fields), type=Head)


def _require_room_to_grow(stored: bytes) -> None:
    """Refuse a campaign whose size, times or counts are too near what can be stored.

    A number above what a clock can hold is a user id, since the types allow nothing else.
    """
    if len(stored) > layout.MAX_STATE:
        raise _Unsound("its campaign is too large")
    for digits in filter(None, _STRING_OR_NUMBER.findall(stored)):
        if layout.MAX_COUNT < int(digits) <= 2**40:
            raise _Unsound(f"a time or count of {int(digits):,} leaves no room to play on")


def _require(faults: Iterator[str], where: str = "") -> None:
    if fault := next(faults, None):
        raise _Unsound(where + fault)


def _entry_faults(entry: Entry, expected: int, revision: int) -> Iterator[str]:
    if entry.seq != expected or entry.previous >= entry.seq or entry.rest > entry.seq:
        yield f"its history is out of order at entry {expected}"
    if len(entry.events) > layout.MAX_EVENTS or len(entry.about) > 2 * MAX_CHARACTERS:
        yield f"entry {entry.seq} is too long"
    if any(id > revision for id in entry.about):
        yield f"entry {entry.seq} is about a character who is not there"
    for event in entry.events:
        if (
            len(event.rules) > _MOST_RULES
            or max(len(event.about), len(event.names)) > MAX_CHARACTERS
        ):
            yield f"entry {entry.seq} is too long"


def _current(head: Head, rulesets: Mapping[str, Ruleset]) -> Archive:
    if head.ruleset not in rulesets:
        raise Refusal(f"This bot has no ruleset {quoted(head.ruleset)}. Ask its host to upgrade.")
    ruleset = rulesets[head.ruleset]
    state = campaigns.states(ruleset).decode(head.state)
    state = replace(state, characters=dict(sorted(state.characters.items())))  # as made
    _require_room_to_grow(msgspec.json.encode(state))
    _require(validation.faults(ruleset, state, head.revision))
    if head.undo_to > head.revision:
        raise _Unsound("its undo history is out of order")
    if any(id > head.revision for id in head.owners):
        raise _Unsound("it has an owner for a character who is not there")
    found = Archive(ruleset, state, head.revision)
    found.note_people(state)
    found.owners = {**head.owners, **found.owners}
    found.users.update(head.owners.values())
    return found


def _past(head: Head, found: Archive, oldest_first: Spool) -> Iterator[Entry]:
    """Yield each entry as it is to be stored, newest first."""
    restore = upgrading.restore if head.version == 1 else history.restore
    entries = map(_ENTRIES.decode, oldest_first.backwards())
    walk = history.past_states(found.ruleset, found.state, head.undo_to, entries, restore)
    for age, (entry, before, after) in enumerate(walk):
        _require(_entry_faults(entry, head.revision - age, head.revision))
        if before is None:
            yield replace(entry, before=NO_IMAGE)
            continue
        budget.spend(100 + len(before.characters) + len(before.rest.events if before.rest else ()))
        faults = history.step_faults(found.ruleset, before, after, head.revision)
        _require(faults, f"before entry {entry.seq}, ")
        found.note_people(before)
        if head.version == 1:
            entry = upgrading.upgraded(entry, before, after)
        else:
            entry = replace(entry, before=history.image(after, before))
        _require_room_to_grow(bytes(entry.before))
        if entry.can_be_undone:
            found.undo_to = found.undo_to or entry.seq
        yield entry


def read(data: bytes, rulesets: Mapping[str, Ruleset], scratch: Spool, out: Spool) -> Archive:
    """Check an export and return it. Its entries go to `out`, newest first."""
    try:
        head = _open(data, scratch)
        found = _current(head, rulesets)
        for entry in _past(head, found, scratch):
            out.append(msgspec.json.encode(entry))
    except (_Unsound, msgspec.DecodeError, RecursionError) as error:
        fault = str(error)[:200]
        raise Refusal(f"That export has been changed or damaged: {fault}. {_AGAIN}") from None
    return found
