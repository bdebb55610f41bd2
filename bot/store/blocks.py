"""Who is blocked from a campaign, and keeping their characters on the bench."""

import hashlib
from collections.abc import Collection

from msgspec.structs import replace

from bot.engine.cards import Mention
from bot.engine.state import Campaign, Character
from bot.store.campaigns import Record


def hash_user(user: int, guild: int | None) -> str:
    """Return a hash of the user's id for that server or, with None, for every server."""
    return hashlib.sha256(f"respite:{guild}:{user}".encode()).hexdigest()[:24]


def is_blocked(record: Record, user: int | None) -> bool:
    """Return whether that user is blocked, and has not been named a GM since."""
    if user is None or Mention("user", user) in record.gms:
        return False
    return hash_user(user, record.guild) in record.blocked


def unbenched_characters(record: Record) -> list[Character]:
    """Return the characters that belong to blocked players and are not benched."""
    return [character for character in record.state.present if is_blocked(record, character.owner)]


def with_benched(state: Campaign, characters: Collection[Character]) -> Campaign:
    away = {character.id: replace(character, away=True) for character in characters}
    return replace(state, characters=state.characters | away)
