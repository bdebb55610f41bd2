"""Who makes a request, and the stamp that tells whether a button is out of date."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from enum import Enum

from msgspec import Struct

from bot.engine.refusal import Refusal
from bot.engine.state import Actor
from bot.store.campaigns import Record

_BLOCKED = (
    "A GM has blocked you from this campaign, so nothing was changed. "
    "/privacy still shows and erases your data."
)
RESTORED = (
    "The bot's data has been restored from a backup since that was shown, so nothing was changed. "
    "/party shows how things stand."
)


class ChannelVisibility(Enum):
    """What the caller and the bot can see and do in a channel."""

    GONE = "deleted"
    HIDDEN = "the caller cannot see it"
    UNKNOWN = "the bot cannot see it, so it cannot tell who can"
    SEEN = "the caller can see it, but the bot cannot post there"
    OPEN = "the caller can see it, and the bot can post there"


class Caller(Struct, frozen=True):
    """The user who makes a request, and where they make it. All the numbers are Discord ids."""

    interaction: int
    user: int
    guild: int
    channel: int
    parent: int | None = None  # of a thread or forum post
    roles: Collection[int] = ()
    admin: bool = False  # has Manage Server
    # Finds the access to a channel. It may ask Discord, so it is never called under the lock.
    check_access: Callable[[int], Awaitable[ChannelVisibility]] | None = None
    access: Mapping[int, ChannelVisibility] = {}  # by channel, for the commands that need it


class Stamp(Struct, frozen=True):
    """The campaign, and its version, at the time that a button was drawn."""

    campaign: int = 0
    revision: int = 0
    rest: int = 0  # the id of the open rest
    era: int = 0  # changes with each restore, after which the numbers above are used again
    guild: int = 0  # not in the button's id: the server whose memory a long ticket counts against


def is_gm(record: Record, user: int, roles: Collection[int]) -> bool:
    return any(gm.id == user if gm.kind == "user" else gm.id in roles for gm in record.gms)


def actor_in(record: Record, caller: Caller) -> Actor:
    return Actor(caller.user, gm=is_gm(record, caller.user, caller.roles))


def is_blocked(record: Record, caller: Caller) -> bool:
    """Return whether the caller is blocked from the campaign. A GM, even by role, is not."""
    return record.is_blocked(caller.user) and not actor_in(record, caller).gm


def require_unblocked(record: Record | None, caller: Caller) -> None:
    if record and is_blocked(record, caller):
        raise Refusal(_BLOCKED)


def stamp_of(record: Record | None) -> Stamp:
    """Return the campaign's current stamp, with 0 for no open rest, or all 0 for no campaign."""
    if record is None:
        return Stamp()
    rest = record.state.rest.id if record.state.rest else 0
    return Stamp(record.id, record.revision, rest, record.era, record.guild)
