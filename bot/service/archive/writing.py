"""Writing an export."""

import gzip
import io

import msgspec

from bot.service.archive import layout
from bot.service.uploads import MAX_UPLOAD
from bot.store.batches.copying import Snapshot
from bot.store.batches.spool import Spool


def _zipped(opening: bytes, newest_first: Spool, kept: int) -> bytes:
    file = io.BytesIO()
    zipping = gzip.GzipFile(fileobj=file, mode="wb", compresslevel=6, mtime=0)
    with io.BufferedWriter(zipping, 2**16) as text:
        text.write(opening)
        for index, entry in enumerate(newest_first.backwards(kept)):
            text.write(b"," + entry if index else entry)
        text.write(b"]}")
    return file.getvalue()


def write(ruleset: str, snapshot: Snapshot, spool: Spool) -> tuple[bytes, int]:
    """Return the file, and how many of the newest entries fit within its limits."""
    campaign = snapshot.revision, snapshot.undo_to, snapshot.state, snapshot.owners
    head = msgspec.json.encode(layout.Head(layout.FORMAT, layout.VERSION, ruleset, *campaign))
    opening = head.removesuffix(b"}") + b',"history":['
    bytes_left = layout.MAX_UNZIPPED - len(opening) - 2
    for entry in map(msgspec.json.encode, snapshot.newest_first):
        bytes_left -= len(entry) + 1
        if bytes_left < 0 or len(entry) > layout.MAX_PART or len(spool) == layout.MAX_ENTRIES:
            break
        spool.append(entry)
    kept = len(spool)
    while True:
        zipped = _zipped(opening, spool, kept)
        if len(zipped) <= MAX_UPLOAD or not kept:
            return zipped, kept
        kept = int(kept * 0.98 * MAX_UPLOAD / len(zipped))
