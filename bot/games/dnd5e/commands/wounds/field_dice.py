"""The method `hit-die`, where a house rule lets anyone spend Hit Dice outside a rest."""

from msgspec.structs import replace

from bot.engine.actions import Heal
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Button, Card
from bot.engine.text.formatting import count
from bot.engine.text.parsing import read_number
from bot.games.dnd5e.commands import consequences
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import is_resting
from bot.games.dnd5e.rules import feats
from bot.games.dnd5e.rules.formulas import MIDDLING_DICE, Scene
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e
from bot.games.dnd5e.text import rolls
from bot.play.characters import choose, healers


def allowed(house: HouseRules, campaign: Campaign5e, character: Character5e) -> int:
    """Return how many they may spend now, with any dice in the formula at their middle."""
    if is_resting(campaign, character):
        return 0
    scene = Scene(house, MIDDLING_DICE, campaign.clock)
    return max(0, scene.read(house.field_dice, character.sheet, ""))


def offered(house: HouseRules, campaign: Campaign5e, character: Character5e) -> int:
    """Return the most that they can ask for. A formula with dice is rolled only afterwards."""
    left = len(character.sheet.dice_left)
    return left if house.field_dice.has_dice else min(left, allowed(house, campaign, character))


def _how_many(action: Heal, character: Character5e, most: int) -> int:
    if action.amount is not None:
        return read_number("The number of Hit Dice", action.amount, 1, most)
    if most == 1:
        return 1
    buttons = [
        Button(count(n, "die", "dice"), replace(action, amount=str(n)), "primary")
        for n in range(1, most + 1)
    ]
    raise Ask(f"How many of {character.name}'s Hit Dice?", ["They stop at full HP."], buttons)


def spend(house: HouseRules, turn: Turn5e, action: Heal, character: Character5e) -> Card:
    sheet = healers.require_fit(turn, choose.authorised(turn, character)).sheet
    if not sheet.missing(house):
        raise Refusal(f"{character.name} is at full HP. /party shows who is hurt.")
    if not sheet.dice_left:
        raise Refusal(f"{character.name} has no Hit Dice left. Use magic, or /rest.")
    wanted, scene = (
        _how_many(action, character, offered(house, turn.campaign, character)),
        consequences.scene_for(house, turn, character),
    )
    wanted = min(wanted, scene.read(house.field_dice, sheet, "Hit Dice allowed"))
    after, dice = feats.field_dice(sheet, wanted, house, scene.dice)
    headline = f"{character.name} spends {count(len(dice), 'Hit Die', 'Hit Dice')}"
    working = rolls.dice_working(dice)
    turn.log(headline, working, turn.set_sheet(character, after))
    return Card(headline, [*working, turn.line(character)], tone="good")
