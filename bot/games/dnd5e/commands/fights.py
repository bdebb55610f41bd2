"""The setting `fights`: offering it, and keeping track of whose HP is out of date."""

from collections.abc import Iterable

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.settings import FIGHTS, fights_elsewhere
from bot.engine.text.cards import Button, Card
from bot.engine.text.formatting import every
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e

_BY_HAND = (actions.Damage, actions.BoardDamage, actions.Adjust)
_OFFER = (
    "Do you fight in Avrae? A GM can set fights to avrae. A rest then marks whose HP is out of "
    "date, and gives lines to paste back. Without them, Avrae's !g lr sets HP to full."
)


def with_offer(turn: Turn5e, card: Card) -> Card:
    """Return the card with an offer of the setting, the first time that a message is saved."""
    if turn.campaign.fights_offered or FIGHTS.name in turn.campaign.settings:
        return card
    turn.change(fights_offered=True)
    button = Button("Set fights to avrae", actions.HouseRule(FIGHTS.name, "avrae"), "primary")
    return replace(card, lines=[*card.lines, _OFFER], controls=[*card.controls, [button]])


def mark(turn: Turn5e, characters: Iterable[Character5e], updated: bool) -> None:
    for character in map(turn.now, characters):
        if character.hp_updated != updated:
            turn.put(replace(character, hp_updated=updated))


def follow_up(turn: Turn5e) -> None:
    """Count HP that was recorded by hand as up to date, and days of downtime as a rest."""
    action, before = turn.move.action, turn.start.characters
    if isinstance(action, actions.Skip):
        mark(turn, turn.campaign.living, updated=False)
    elif isinstance(action, _BY_HAND) and fights_elsewhere(turn.campaign.settings):
        changed = [c for c in turn.campaign.living if c.sheet.hp != before[c.id].sheet.hp]
        mark(turn, changed, updated=True)


def out_of_date(campaign: Campaign5e, characters: Iterable[Character5e]) -> list[str]:
    """Return the rest card's line on those of them whose HP may be from before a fight."""
    names = [character.name for character in characters if not character.hp_updated]
    if not (names and fights_elsewhere(campaign.settings)):
        return []
    return [f"📝 HP not updated since the last rest: {every(names)}. Press Update HP."]
