"""Who is asking, and the moment that their button was drawn in."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from enum import Enum

from msgspec import Struct

from bot.engine.refusal import Refusal
from bot.engine.state import Actor
from bot.store import blocks
from bot.store.campaigns import Record

_BLOCKED = (
    "A GM has blocked you from this campaign, so nothing was changed. "
    "/privacy still shows and erases your data."
)
RESTORED = (
    "The bot's data has been restored from a backup since that was shown, so nothing was changed. "
    "/party shows how things stand."
)


class Sight(Enum):
    """How a channel stands for the caller."""

    GONE = "deleted"
    HIDDEN = "they cannot see it"
    UNKNOWN = "the bot cannot see it, so it cannot tell who can"
    SEEN = "they can see it, but the bot cannot post there"
    OPEN = "they can see it, and the bot can post there"


class Caller(Struct, frozen=True):
    interaction: int
    user: int
    guild: int
    channel: int
    parent: int | None = None  # of a thread or forum post
    roles: Collection[int] = ()
    admin: bool = False
    # It may ask Discord, so it is never called under the lock.
    look: Callable[[int], Awaitable[Sight]] | None = None
    sights: Mapping[int, Sight] = {}  # what `look` said, for the commands that need it


class Stamp(Struct, frozen=True):
    """The moment that a button was drawn in."""

    campaign: int = 0
    revision: int = 0
    rest: int = 0
    era: int = 0  # changes with each restore, after which the numbers above are used again
    guild: int = 0  # not packed: whose share of memory a long ticket takes


def is_gm(record: Record, user: int, roles: Collection[int]) -> bool:
    return any(gm.id == user if gm.kind == "user" else gm.id in roles for gm in record.gms)


def actor_in(record: Record, caller: Caller) -> Actor:
    return Actor(caller.user, gm=is_gm(record, caller.user, caller.roles))


def is_blocked(record: Record, caller: Caller) -> bool:
    if not record.blocked or actor_in(record, caller).gm:
        return False
    return blocks.hash_of(caller.user, record.guild) in record.blocked


def require_unblocked(record: Record | None, caller: Caller) -> None:
    if record and is_blocked(record, caller):
        raise Refusal(_BLOCKED)


def stamp_of(record: Record | None) -> Stamp:
    if record is None:
        return Stamp()
    rest = record.state.rest.id if record.state.rest else 0
    return Stamp(record.id, record.revision, rest, record.era, record.guild)
