"""The campaign export file. docs/export-format.md describes it."""

import gzip
import io
import zlib
from collections.abc import Mapping
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct
from msgspec.structs import replace

from bot.engine.refusal import Refusal
from bot.engine.ruleset import AnyRuleset
from bot.engine.state import AnyCampaign, Serial, Stored, UserId
from bot.engine.text.formatting import quoted
from bot.service.uploads import MAX_UPLOAD, MIB, json_text
from bot.store import campaigns, history
from bot.store.history import Entry
from bot.store.journal import Snapshot

FORMAT = "respite-campaign"
VERSION = 1
MAX_UNZIPPED = 64 * MIB
_AGAIN = "Use /campaign export again, and upload that file as it is."


class _Label(Struct):
    format: object = None
    version: object = None


class _File(Stored, frozen=True):
    format: str
    version: int
    ruleset: str
    revision: Annotated[int, Meta(ge=0, le=10**11)]
    undo_to: Serial
    state: Raw
    owners: dict[Serial, UserId]
    history: list[Raw]


class Archive(Struct, frozen=True):
    ruleset: AnyRuleset
    state: AnyCampaign
    revision: int
    undo_to: int
    owners: dict[int, int]
    users: set[int]
    entries: list[Entry]


def write(ruleset: str, snapshot: Snapshot) -> tuple[bytes, int]:
    """The file, and how many of the oldest entries were left out to keep it within the limits."""
    entries = snapshot.newest_first
    while True:
        kept = [Raw(entry) for entry in reversed(entries)]
        head = snapshot.revision, snapshot.undo_to, snapshot.state, snapshot.owners
        text = msgspec.json.encode(_File(FORMAT, VERSION, ruleset, *head, kept))
        zipped = gzip.compress(text, compresslevel=6, mtime=0)
        excess = max(len(zipped) / MAX_UPLOAD, len(text) / MAX_UNZIPPED)
        if excess <= 1 or not entries:
            return zipped, snapshot.length - len(entries)
        entries = entries[: int(len(entries) * 0.98 / excess)]


def _unzipped(data: bytes) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNZIPPED + 1)
    except (OSError, EOFError, zlib.error):
        raise Refusal(f"That file is cut off or damaged, and will not unzip. {_AGAIN}") from None
    if len(data) > MAX_UNZIPPED:
        raise Refusal(f"Unzipped, that file is over {MAX_UNZIPPED // MIB} MiB. {_AGAIN}")
    return data


def _open(data: bytes) -> _File:
    try:
        text = json_text(_unzipped(data))
        label = msgspec.json.decode(text, type=_Label)
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise Refusal(f"That is not a campaign export, or it is cut off. {_AGAIN}") from None
    if label.format != FORMAT:
        raise Refusal("That is not a Respite campaign. For one character, use /character import.")
    if label.version != VERSION:
        raise Refusal(
            f"That export is in a format other than version {VERSION}, perhaps from a newer "
            "Respite. Ask whoever hosts the bot to upgrade it."
        )
    return msgspec.json.decode(text, type=_File)


def read(data: bytes, rulesets: Mapping[str, AnyRuleset]) -> Archive:
    """Checks everything, down to each state that undo could reach."""
    try:
        file = _open(data)
        if file.ruleset not in rulesets:
            raise Refusal(
                f"This bot has no ruleset {quoted(file.ruleset)}. Ask its host to upgrade."
            )
        ruleset = rulesets[file.ruleset]
        state = campaigns.states(ruleset).decode(file.state)
        state = replace(state, characters=dict(sorted(state.characters.items())))  # as made
        entries = list(map(msgspec.json.Decoder(Entry).decode, file.history))
        past = ruleset, state, file.revision, file.undo_to, entries[::-1]
        fault = next(history.faults(*past), None)
    except (msgspec.DecodeError, RecursionError) as error:
        fault = str(error)[:200]
    if fault:
        raise Refusal(f"That export has been changed or damaged: {fault}. {_AGAIN}")
    users = {*file.owners.values(), *history.users_in(state)}
    for _, before in history.past_states(ruleset, state, file.undo_to, entries[::-1]):
        users |= history.users_in(before) if before else set()
    owners = {id: user for id, user in file.owners.items() if id not in state.characters}
    owners |= {id: c.owner for id, c in state.characters.items() if c.owner}
    return Archive(ruleset, state, file.revision, file.undo_to, owners, users, entries)
