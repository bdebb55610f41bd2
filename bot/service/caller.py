"""Who is asking, and the moment that their button was drawn in."""

from collections.abc import Collection

from msgspec import Struct

from bot.engine.state import Actor
from bot.store.campaigns import Record


class Caller(Struct, frozen=True):
    interaction: int
    user: int
    guild: int
    channel: int
    parent: int | None = None  # of a thread or forum post
    roles: Collection[int] = ()
    admin: bool = False


class Stamp(Struct, frozen=True):
    """The moment that a button was drawn in."""

    campaign: int = 0
    revision: int = 0
    rest: int = 0


def actor_in(record: Record, caller: Caller) -> Actor:
    named = (
        gm.id == caller.user if gm.kind == "user" else gm.id in caller.roles for gm in record.gms
    )
    return Actor(caller.user, gm=any(named))


def stamp_of(record: Record | None) -> Stamp:
    if record is None:
        return Stamp()
    return Stamp(record.id, record.revision, record.state.rest.id if record.state.rest else 0)
