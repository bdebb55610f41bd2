"""The two ways in for Avrae's text: Read into Respite, and pasting it into Update HP."""

from bot.engine.actions import ReadMessage
from bot.engine.messages import Message
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.text.cards import Card
from bot.engine.text.formatting import quoted
from bot.games.dnd5e.commands.avrae import taking_hp, taking_sheets
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.importers.avrae import hit_points
from bot.games.dnd5e.importers.avrae.sheet import read_sheet
from bot.games.dnd5e.state import Turn5e
from bot.play.names import Names


def read_message(ruleset: Ruleset, house: HouseRules, turn: Turn5e, action: ReadMessage) -> Card:
    if numbers := read_sheet(action.message):
        return taking_sheets.take_sheet(house, turn, taking_sheets.TakeSheet(numbers))
    findings = hit_points.read_hit_points(action.message)
    return taking_hp.take_hp(ruleset, turn, taking_hp.TakeHP(findings))


def read_pasted(ruleset: Ruleset, turn: Turn5e, text: str) -> Card | None:
    """Save the HP in text from Avrae. Return None if it is not from there."""
    if not hit_points.is_from_avrae(text):
        return None
    names = Names(turn.campaign)
    for line in map(str.strip, text.splitlines()):
        name, _, values = line.partition(":")
        by_hand = line.startswith(",") or (values and names.namesake(name))
        if by_hand and not hit_points.gives_hit_points(line):
            raise Refusal(
                f"{quoted(line)} is typed, and the rest is from Avrae. Save one, then the other."
            )
    findings = hit_points.read_hit_points(Message(text))
    return taking_hp.save_unless_in_doubt(ruleset, turn, findings)
