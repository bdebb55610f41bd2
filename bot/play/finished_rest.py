"""The last rest, kept after its end so that HP from before it can still be corrected."""

from collections.abc import Iterable

from msgspec.structs import replace

from bot.engine.prompts import checksum
from bot.engine.ruleset import Game
from bot.engine.state import Campaign, Character, Rest
from bot.engine.turn import Turn


def _checksum(campaign: Campaign, id: int) -> int:
    """Return a number that changes with the character's sheet, the clock or the rules."""
    sheet = campaign.characters[id].sheet
    return checksum((sheet, campaign.clock, campaign.settings, campaign.house_rules))


def mark_correctable(turn: Turn, members: Iterable[Character]) -> None:
    """Let these members be corrected until their sheets, the clock or the rules next change."""
    for character in members:
        turn.change_member(character, left_with=_checksum(turn.campaign, character.id))


def close_and_keep(turn: Turn) -> None:
    """Close the turn's rest, and keep it as the finished rest, without its story."""
    kept = replace(turn.rest, asker=None, events=(), outside={}, totals={})
    turn.change_campaign(rest=None, finished=kept)


def correctable_rest(game: Game) -> Rest | None:
    """Return the finished rest with those of its members who can still be corrected, if any."""
    campaign, rest = game.campaign, game.campaign.finished
    if campaign.rest or not (rest and rest.approved):
        return None
    members = {id: m for id, m in rest.members.items() if m.left_with == _checksum(campaign, id)}
    return replace(rest, members=members) if members and game.has_rest_kinds(rest) else None


def is_reopened(turn: Turn) -> bool:
    """Return whether the turn's rest is the finished one, opened again to correct HP."""
    return any(member.left_with for member in turn.campaign.resting.values())
