"""Who is blocked from a campaign, and keeping their characters on the bench."""

from collections.abc import Collection

from msgspec.structs import replace

from bot.engine.state import AnyCampaign, AnyCharacter
from bot.engine.text.cards import Mention
from bot.store import hashes
from bot.store.campaigns import Record


def is_blocked(record: Record, user: int | None) -> bool:
    """Return whether that user is blocked, and has not been named a GM since."""
    if user is None or Mention("user", user) in record.gms:
        return False
    return hashes.of_user(user, record.guild) in record.blocked


def in_play(record: Record) -> list[AnyCharacter]:
    """Return the characters of blocked players who are not on the bench."""
    return [character for character in record.state.present if is_blocked(record, character.owner)]


def benched(state: AnyCampaign, characters: Collection[AnyCharacter]) -> AnyCampaign:
    away = {character.id: replace(character, away=True) for character in characters}
    return replace(state, characters=state.characters | away)
