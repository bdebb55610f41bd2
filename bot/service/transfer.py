"""/campaign export and /campaign import."""

import asyncio

from bot.engine.refusal import Refusal
from bot.engine.text.cards import Card
from bot.engine.text.formatting import count
from bot.service import admin, archive
from bot.service.caller import Caller
from bot.service.job import NO_CAMPAIGN, Job
from bot.service.replies import Reply
from bot.service.uploads import Upload
from bot.store import campaigns, journal
from bot.store.campaigns import Record
from bot.store.database import Store


async def export(store: Store, caller: Caller) -> Reply:
    async with store.session() as db:
        job = await Job.load(db, caller)
    job.require_gm("export the campaign")
    record = job.record
    snapshot = await asyncio.to_thread(
        journal.snapshot, store.path, record.id, archive.MAX_UNZIPPED
    )
    if snapshot is None:
        raise Refusal(NO_CAMPAIGN)
    data, left_out = await asyncio.to_thread(archive.write, record.ruleset.key, snapshot)
    entries = count(snapshot.length - left_out, "log entry", "log entries")
    lines = [f"{count(len(record.state.characters), 'character')} and {entries}."]
    if left_out:
        lines.append(f"The oldest {left_out:,} were left out to keep the file small enough.")
    lines.append("An admin can load it anywhere with /campaign import. It holds players' user ids.")
    name = f"respite-{record.ruleset.key}-{record.id}.json.gz"
    return Reply(Card("Campaign exported", lines, tone="good", private=True), file=(name, data))


async def _require_place(job: Job, ruleset: str | None = None) -> None:
    job.require_admin()
    parked = [s for s in await admin.seats_in(job, job.caller.channel) if s.ruleset == ruleset]
    if job.found or parked:
        raise Refusal(
            "This channel already has a campaign, and an import never replaces one. "
            "Use another channel, or /config delete first."
        )
    await admin.require_room(job)


async def adopt(store: Store, caller: Caller, upload: Upload) -> Reply:
    async with store.session() as db:
        await _require_place(await Job.load(db, caller))
    found = await asyncio.to_thread(archive.read, await upload.read(), store.rulesets)
    rows = await asyncio.to_thread(journal.as_rows, found.entries)
    record = Record(0, caller.guild, found.ruleset, found.state, (), found.revision, found.undo_to)
    async with store.session() as db:
        job = await Job.load(db, caller)
        await _require_place(job, found.ruleset.key)
        async with db.transaction():
            record = await campaigns.create(db, record)
            await journal.adopt(db, record.id, rows, found.owners, found.users)
            await campaigns.seat(db, caller.channel, record)
            await job.note(record, "The campaign is imported")
    lines = [
        f"This channel now plays {found.ruleset.title}, with "
        f"{count(len(found.state.characters), 'character')} and their history.",
        "An import names no GM. Name one with /config gm.",
    ]
    lines += ["A rest is open: /rest shows its card."] * bool(found.state.rest)
    return Reply(Card("Campaign imported", lines, tone="good"))
