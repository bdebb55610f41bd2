"""What an export holds, and its limits."""

from typing import Annotated

from msgspec import Meta, Raw

from bot.engine.state import Serial, Stored, UserId
from bot.service.uploads import MIB

FORMAT = "respite-campaign"
VERSION = 4
MAX_UNZIPPED = 64 * MIB
MAX_ENTRIES = 500_000
MAX_PART = 4 * MIB  # one entry, or any other field
MAX_STATE = MIB
MAX_EVENTS = 20_000  # in one entry
# Far below the most that can be stored, so that an imported campaign has room to go on.
MAX_COUNT = 10**11


class Head(Stored, frozen=True):
    """Every field of an export but `history`."""

    format: str
    version: int
    ruleset: str
    revision: Annotated[int, Meta(ge=0, le=MAX_COUNT)]
    undo_to: Serial
    state: Raw
    owners: dict[Serial, UserId]
