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
        if character.hp_updated != updated or character.hp_shown_wrong:
            turn.put(replace(character, hp_updated=updated, hp_shown_wrong=False))


def note_out_of_date(turn: Turn5e, character: Character5e) -> None:
    turn.put(replace(turn.now(character), hp_updated=False, hp_shown_wrong=True))
    turn.log(f"{character.name}'s HP is out of date", [], character)


def _is_tracked(campaign: Campaign5e, character: Character5e) -> bool:
    """Return whether there is reason to think that their HP has changed elsewhere."""
    return character.hp_shown_wrong or fights_elsewhere(campaign.settings)


def follow_up(turn: Turn5e) -> None:
    """Count HP that was recorded by hand as up to date, and days of downtime as a rest."""
    action, before = turn.move.action, turn.start.characters
    if isinstance(action, actions.Skip):
        mark(turn, turn.campaign.living, updated=False)
    elif isinstance(action, _BY_HAND):
        changed = [c for c in turn.campaign.living if c.sheet.hp != before[c.id].sheet.hp]
        mark(turn, [c for c in changed if _is_tracked(turn.campaign, c)], updated=True)


def out_of_date(campaign: Campaign5e, characters: Iterable[Character5e]) -> list[str]:
    """Return the rest card's line on those of them whose HP may be from before a fight."""
    names = [c.name for c in characters if not c.hp_updated and _is_tracked(campaign, c)]
    if not names:
        return []
    return [f"📝 HP not updated since the last rest: {every(names)}. Press Update HP."]
