"""/campaign export and /campaign import."""

import gzip
import io
from functools import partial
from typing import Any

import msgspec

from bot.engine.budget import REQUEST, Budget, OverBudget
from bot.engine.cards import Card, File
from bot.engine.formatting import count
from bot.engine.refusal import Refusal
from bot.service import export_file
from bot.service.caller import Caller
from bot.service.export_file import MAX_ENTRIES, MAX_PART, MAX_UNZIPPED, BadExport, CheckedExport
from bot.service.job import ERASURE_UNDER_WAY, NO_CAMPAIGN, Job
from bot.service.replies import Reply
from bot.service.uploads import MAX_UPLOAD, FileQueue, Upload
from bot.store import campaigns, copying, removal
from bot.store.campaigns import Record
from bot.store.copying import Snapshot, Spool, open_spool
from bot.store.database import Store

# Enough for the longest history that an export can hold.
_IMPORT_STEPS = 20 * REQUEST


def _gzip_export(header_json: bytes, newest_first: Spool, kept: int) -> bytes:
    """Return the gzipped file: the header, and then the newest `kept` entries, oldest first."""
    file = io.BytesIO()
    zipping = gzip.GzipFile(fileobj=file, mode="wb", compresslevel=6, mtime=0)
    with io.BufferedWriter(zipping, 2**16) as text:
        text.write(header_json)
        for index, entry in enumerate(newest_first.backwards(kept)):
            text.write(b"," + entry if index else entry)
        text.write(b"]}")
    return file.getvalue()


def _zip_within_limits(ruleset: str, snapshot: Snapshot, spool: Spool) -> tuple[bytes, int]:
    """Return the gzipped export, and how many of the newest entries fit within its limits."""
    campaign = snapshot.revision, snapshot.undo_to, snapshot.state, snapshot.owners
    head = export_file.ExportHeader(export_file.FORMAT, export_file.VERSION, ruleset, *campaign)
    header_json = msgspec.json.encode(head).removesuffix(b"}") + b',"history":['
    bytes_left = MAX_UNZIPPED - len(header_json) - 2
    for entry in map(msgspec.json.encode, snapshot.newest_first):
        bytes_left -= len(entry) + 1
        if bytes_left < 0 or len(entry) > MAX_PART or len(spool) == MAX_ENTRIES:
            break
        spool.append(entry)
    kept = len(spool)
    while True:
        zipped = _gzip_export(header_json, spool, kept)
        if len(zipped) <= MAX_UPLOAD or not kept:
            return zipped, kept
        kept = int(kept * 0.98 * MAX_UPLOAD / len(zipped))


def _build_export(connection: Any, store: Store, record: Record) -> tuple[bytes, int, int]:
    """Return the file, how many entries it holds, and how many it leaves out.

    Refuses if the campaign has gone, or an erasure is under way in it.
    """
    snapshot = copying.read_snapshot(connection, record.id, record.guild)
    if snapshot is None:
        raise Refusal(NO_CAMPAIGN)
    if snapshot.being_erased:
        raise Refusal(ERASURE_UNDER_WAY)
    with open_spool(store) as entries:
        data, kept = _zip_within_limits(record.ruleset.key, snapshot, entries)
    return data, kept, snapshot.length - kept


async def _load_for_export(store: Store, caller: Caller) -> Record:
    """Return the channel's campaign. Refuse unless the caller is its GM."""
    job = await store.in_session(Job.load, caller)
    job.require_gm("export the campaign")
    return job.record


async def export(store: Store, caller: Caller) -> Reply:
    """Give a GM the campaign as a private file, without its oldest entries if it is too large."""
    await _load_for_export(store, caller)
    async with store.file_lock_for(caller.guild), store.exporting:
        # Asked again, since the caller may have stopped being a GM while other files went first.
        record = await _load_for_export(store, caller)
        build = partial(store.on_snapshot, _build_export, store, record)
        data, kept, left_out = await store.slow_work.run("exports", build)
    entries = count(kept, "log entry", "log entries")
    lines = [f"{count(len(record.state.characters), 'character')} and {entries}."]
    if left_out:
        lines.append(f"The oldest {left_out:,} were left out to keep the file small enough.")
    lines += [
        "⚠️ Download the file now. This private reply does not last, and the file goes with it.",
        "An admin can load it anywhere with /campaign import. It holds players' user ids.",
    ]
    name = f"respite-{record.ruleset.key}-{record.id}.json.gz"
    return Reply(Card("Campaign exported", lines, tone="good", private=True, file=File(name, data)))


async def _require_may_import(job: Job, ruleset: str | None = None) -> None:
    """Refuse a non-admin, a full server, or a channel with a campaign in play.

    With `ruleset`, also refuse a channel that has a parked campaign of that ruleset.
    """
    job.require_admin()
    links = await campaigns.links_in_channel(job.db, job.caller.guild, job.caller.channel)
    if job.record_or_none or any(link.ruleset == ruleset for link in links):
        raise Refusal(
            "This channel already has a campaign, and an import never replaces one. "
            "Use another channel, or /config delete first."
        )
    await job.require_campaign_room()


async def _store_import(
    store: Store, caller: Caller, found: CheckedExport, newest_first: Spool
) -> None:
    """Store the campaign in the caller's channel, hidden until all its rows are written.

    Refuses, and deletes the rows, if the caller may no longer import there.
    """
    async with store.session() as db:
        await _require_may_import(await Job.load(db, caller), found.record.ruleset.key)
        record = await campaigns.create(db, found.record)
    owners = {id: user for id, user in found.owners.items() if user}
    try:
        oldest_first = newest_first.backwards()
        await copying.insert_history(store, record.id, oldest_first, owners, found.users)
        async with store.session() as db:
            job = await Job.load(db, caller)
            await _require_may_import(job, record.ruleset.key)
            async with db.transaction():
                record = await copying.reveal(db, record, caller.guild)
                await campaigns.play_in_channel(db, caller.channel, record)
                await job.log_admin_change(record, "The campaign is imported")
                if found.news:
                    await db.run(campaigns.ADD_NEWS, record.id, "\n".join(found.news))
    except Refusal:
        await removal.delete_rows(store, record.id)
        raise


async def import_campaign(store: Store, files: FileQueue, caller: Caller, upload: Upload) -> Reply:
    """Let an admin load an export into a channel that has no campaign. It names no GM."""
    async with store.session() as db:
        await _require_may_import(await Job.load(db, caller))
    async with files.file(caller.guild, upload) as data:
        with open_spool(store) as scratch, open_spool(store) as checked:
            read = partial(export_file.read, data, store.rulesets, scratch, checked)
            try:
                found = await store.slow_work.run("imports", read, Budget(_IMPORT_STEPS))
            except OverBudget:
                why = "That file is too much work to check, so nothing was imported."
                raise BadExport(why) from None
            await _store_import(store, caller, found, checked)
    record = found.record
    characters = count(len(record.state.characters), "character")
    lines = [
        f"This channel now plays {record.ruleset.title}, with {characters} and their history.",
        "An import names no GM. Name one with /config gm.",
    ]
    if record.state.rest:
        lines.append("A rest is open: /rest shows its card.")
    aside = None
    if record.game.sheets.secret_audience():
        aside = Card("", ["Only you can see your file, which has hidden rolls."], private=True)
    return Reply(Card("Campaign imported", lines, tone="good"), aside=aside)
