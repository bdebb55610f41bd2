"""The format of an export file, and reading and checking one, with its undo history."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from functools import partial
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct, ValidationError
from msgspec.structs import replace

from bot.engine import budget, validation
from bot.engine.formatting import quoted
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_CHARACTERS, Campaign, Serial, Stored, UserId
from bot.service.uploads import MIB
from bot.store import campaigns, history
from bot.store.campaigns import Record
from bot.store.copying import Spool
from bot.store.database import Rulesets
from bot.store.history import NO_IMAGE, Entry
from bot.store.journal import HIDDEN_GUILD
from bot.store.migrations import old_json, upgrade
from bot.store.migrations.old_json import Changes

FORMAT = "respite-campaign"
VERSION = 5
MAX_UNZIPPED = 64 * MIB
MAX_ENTRIES = 500_000
MAX_PART = 4 * MIB  # one entry, or any other field
_MAX_STATE = MIB
_MAX_EVENTS = 20_000  # in one entry
# Far below the most that can be stored, so that an imported campaign has room to go on.
MAX_COUNT = 10**11

_CHUNK = 2**18
_MOST_DEPTH = 32
_MOST_BRACKETS = 400_000  # in one part; an empty list is 3 bytes here, and over 60 in memory
_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_SPACE = re.compile(rb"\s*+")
_SCALAR = re.compile(_STRING + rb'|[^\s,:"\[\]{}]++')
_TO_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|' + _STRING + rb")*+([\[\]{}])")

_MOST_FIELDS = 100
_MOST_RULES = 100
_STRING_OR_NUMBER = re.compile(_STRING + rb"|(\d++)")
_ENTRIES = msgspec.json.Decoder(Entry)


class ExportHeader(Stored, frozen=True):
    """Every field of an export but `history`."""

    format: str
    version: int
    ruleset: str
    revision: Annotated[int, Meta(ge=0, le=MAX_COUNT)]
    undo_to: Serial
    state: Raw
    owners: dict[Serial, UserId]


class BadExport(Refusal):
    """Refuses a file that cannot be imported, and advises exporting it again."""

    def __init__(self, why: str) -> None:
        super().__init__(f"{why} Use /campaign export again, and upload that file as it is.")


def _utf8_chunks(data: bytes) -> Iterator[bytes]:
    """Yield the file's text as UTF-8. The file may be gzipped, and in UTF-8, UTF-16 or UTF-32."""
    zipped = data.startswith(b"\x1f\x8b")
    file = gzip.GzipFile(fileobj=io.BytesIO(data)) if zipped else io.BytesIO(data)
    chunk, size = file.read(_CHUNK), 0
    decoder = codecs.getincrementaldecoder(json.detect_encoding(chunk))()
    while chunk:
        size += len(chunk)
        budget.spend(len(chunk) // 100)
        if size > MAX_UNZIPPED:
            raise BadExport(f"Unzipped, that file is over {MAX_UNZIPPED // MIB} MiB.")
        yield decoder.decode(chunk).encode()
        chunk = file.read(_CHUNK)


class JsonStream:
    """Reads JSON text a value at a time. It raises `ValueError` at bad punctuation."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._text, self._at = chunks, b"", 0

    def _read_chunk(self) -> bool:
        """Add the next chunk to the unread text. Return False if there are no more."""
        chunk = next(self._chunks, None)
        if chunk is None:
            return False
        self._text, self._at = self._text[self._at :] + chunk, 0
        return True

    def peek(self) -> bytes:
        """Return the next byte that is not a space, or nothing at the end."""
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._at = space.end()
            if self._at < len(self._text) or not self._read_chunk():
                return self._text[self._at : self._at + 1]

    def expect(self, mark: bytes) -> None:
        """Move past `mark`, or raise `ValueError` if it is not next. b"" is the text's end."""
        if self.peek() != mark:
            raise ValueError(f"expected {mark!r}")
        self._at += len(mark)

    def members(self, opening: bytes, closing: bytes) -> Iterator[None]:
        """Yield at each member of an array or object, for the caller to read it."""
        self.expect(opening)
        if self.peek() != closing:
            yield
            while self.peek() == b",":
                self.expect(b",")
                yield
        self.expect(closing)

    def value(self) -> bytes:
        """Return the next value's text, and move past it. Refuse one too large or too nested."""
        nested = self.peek() in (b"[", b"{")
        length = depth = brackets = 0
        while length <= MAX_PART:
            budget.spend(8)
            found = (_TO_BRACKET if nested else _SCALAR).match(self._text, self._at + length)
            if found and (nested or found.end() < len(self._text)):
                length = found.end() - self._at
                if nested:
                    depth += 1 if found[1] in b"[{" else -1
                    brackets += 1
                    if depth > _MOST_DEPTH or brackets > _MOST_BRACKETS:
                        raise BadExport("That file is nested far more than any export is.")
                if depth == 0 and length <= MAX_PART:
                    self._at += length
                    return self._text[self._at - length : self._at]
            elif len(self._text) - self._at > MAX_PART:
                break
            elif not self._read_chunk():
                raise ValueError("cut off")
        raise BadExport(f"One part of that file is over {MAX_PART // MIB} MiB.")


class CheckedExport(Struct):
    """A checked export, apart from its history. The record is that of a hidden campaign."""

    record: Record
    exported: Campaign  # the state before any upgrade, from which the file's history leads back
    owners: dict[int, int | None] = {}
    users: set[int] = set()
    # If it is of an older format: what its JSON needs, and what its GM is to be told.
    changes: Changes = {}
    news: list[str] = []

    def note_people(self, state: Campaign) -> None:
        """Note the state's users and owners. The first owner noted stays, so go newest first."""
        self.users |= history.users_in(state)
        for id, character in state.characters.items():
            self.owners.setdefault(id, character.owner)


def _split_fields(data: bytes, oldest_first: Spool) -> dict[str, Raw]:
    """Return the file's fields. The entries of its history go to the spool instead."""
    text, fields = JsonStream(_utf8_chunks(data)), {}
    for seen, _ in enumerate(text.members(b"{", b"}")):
        name = msgspec.json.decode(text.value(), type=str)
        text.expect(b":")
        if name in fields or seen == _MOST_FIELDS:
            raise ValueError("too many fields")
        if name == "history" and text.peek() == b"[":
            fields[name] = Raw(b"[]")
            for _ in text.members(b"[", b"]"):
                if len(oldest_first) == MAX_ENTRIES:
                    raise BadExport(f"That file has over {MAX_ENTRIES:,} log entries.")
                oldest_first.append(text.value())
        else:
            value = text.value()
            fields[name] = Raw(value if name in ExportHeader.__struct_fields__ else b"null")
    text.expect(b"")
    return fields


def _read_header(data: bytes, oldest_first: Spool) -> ExportHeader:
    """Return the file's header, and put its history in the spool. Refuse an unknown format."""
    try:
        fields = _split_fields(data, oldest_first)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise BadExport("That file is cut off or damaged, and will not unzip.") from None
    except (ValueError, msgspec.DecodeError):
        raise BadExport("That is not a campaign export, or it is cut off.") from None
    if fields.get("format") != Raw(msgspec.json.encode(FORMAT)):
        raise Refusal("That is not a Respite campaign. For one character, use /character import.")
    if fields.get("version") not in [Raw(b"%d" % n) for n in range(1, VERSION + 1)]:
        raise Refusal(
            f"That export is in a format other than versions 1 to {VERSION}, perhaps from a "
            "newer Respite. Ask whoever hosts the bot to upgrade it."
        )
    if fields.pop("history", None) != Raw(b"[]"):
        raise ValidationError("it has no history")
    return msgspec.json.decode(msgspec.json.encode(fields), type=ExportHeader)


def _require_room_to_grow(stored: bytes) -> None:
    """Refuse a campaign whose size, times or counts are too near what can be stored.

    A number above what a clock can hold is a user id, since the types allow nothing else.
    """
    if len(stored) > _MAX_STATE:
        raise ValidationError("its campaign is too large")
    for digits in filter(None, _STRING_OR_NUMBER.findall(stored)):
        if MAX_COUNT < int(digits) <= 2**40:
            raise ValidationError(f"a time or count of {int(digits):,} leaves no room to play on")


def _raise_first_fault(faults: Iterator[str], where: str = "") -> None:
    if fault := next(faults, None):
        raise ValidationError(where + fault)


def _entry_faults(entry: Entry, expected: int, revision: int) -> Iterator[str]:
    """Yield what is wrong with an entry whose seq should be `expected`, in a file at `revision`."""
    if entry.seq != expected or entry.previous >= entry.seq or entry.rest > entry.seq:
        yield f"its history is out of order at entry {expected}"
    if len(entry.events) > _MAX_EVENTS or len(entry.about) > 2 * MAX_CHARACTERS:
        yield f"entry {entry.seq} is too long"
    if any(id > revision for id in entry.about):
        yield f"entry {entry.seq} is about a character who is not there"
    for event in entry.events:
        characters = max(len(event.about), len(event.names))
        if len(event.rules) > _MOST_RULES or characters > MAX_CHARACTERS:
            yield f"entry {entry.seq} is too long"


def _decode_and_check_state(head: ExportHeader, rulesets: Rulesets) -> CheckedExport:
    """Return the export with its state decoded, upgraded and checked, but not yet its history."""
    if head.ruleset not in rulesets:
        raise Refusal(f"This bot has no ruleset {quoted(head.ruleset)}. Ask its host to upgrade.")
    ruleset = rulesets[head.ruleset]
    is_old = head.version < VERSION
    changes, news = upgrade.json_changes(ruleset, head.version, head.state) if is_old else ({}, [])
    state = campaigns.state_decoder(ruleset).decode(old_json.rewrite_state(head.state, changes))
    state = replace(state, characters=dict(sorted(state.characters.items())))  # as made
    _require_room_to_grow(msgspec.json.encode(state))
    upgraded = upgrade.upgrade_state(ruleset, head.version, state)
    _raise_first_fault(validation.find_campaign_problems(ruleset, upgraded, head.revision))
    if head.undo_to > head.revision:
        raise ValidationError("its undo history is out of order")
    if any(id > head.revision for id in head.owners):
        raise ValidationError("it has an owner for a character who is not there")
    record = Record(0, HIDDEN_GUILD, ruleset, upgraded, revision=head.revision)
    news += upgrade.rules_news(ruleset, head.version, state)
    found = CheckedExport(record, state, changes=changes, news=news)
    found.note_people(state)
    found.owners = {**head.owners, **found.owners}
    found.users.update(head.owners.values())
    return found


def _checked_entries(
    head: ExportHeader, found: CheckedExport, oldest_first: Spool
) -> Iterator[Entry]:
    """Check, upgrade and yield each entry, newest first.

    It also adds the entries' users and owners to `found`, and sets its record's `undo_to`.
    """
    restore = upgrade.restore_format_1 if head.version == 1 else history.apply_image
    entries: Iterator[Entry] = map(_ENTRIES.decode, oldest_first.backwards())
    if found.changes:
        image = partial(old_json.rewrite_image, changes=found.changes, version=head.version)
        entries = (
            replace(e, before=image(e.before), events=upgrade.with_kinds(e.events)) for e in entries
        )
    upgraded = partial(upgrade.upgrade_state, found.record.ruleset, head.version)
    start = replace(found.record, state=found.exported, undo_to=head.undo_to)
    for age, (entry, before, after) in enumerate(history.past_states(start, entries, restore)):
        _raise_first_fault(_entry_faults(entry, head.revision - age, head.revision))
        if before is None:
            yield replace(entry, before=NO_IMAGE)
            continue
        budget.spend(100 + len(before.characters) + len(before.rest.events if before.rest else ()))
        before, after = upgraded(before), upgraded(after)
        faults = history.step_faults(found.record, before, after)
        _raise_first_fault(faults, f"before entry {entry.seq}, ")
        found.note_people(before)
        if head.version == 1:
            entry = upgrade.upgrade_format_1_entry(entry, before, after)
        else:
            entry = replace(entry, before=history.make_image(after, before))
        _require_room_to_grow(bytes(entry.before))
        if entry.can_be_undone and not found.record.undo_to:
            found.record = replace(found.record, undo_to=entry.seq)
        yield entry


def read(data: bytes, rulesets: Rulesets, scratch: Spool, out: Spool) -> CheckedExport:
    """Check and upgrade an export, or refuse it. Its entries go to `out`, newest first."""
    try:
        head = _read_header(data, scratch)
        found = _decode_and_check_state(head, rulesets)
        for entry in _checked_entries(head, found, scratch):
            out.append(msgspec.json.encode(entry))
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadExport(f"That export has been changed or damaged: {str(error)[:200]}.") from None
    return found
