"""Avrae's `!sheet`, on its way to the import preview."""

from msgspec.structs import replace

from bot.engine.actions import Action, Cancel
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Button, Card
from bot.engine.text.formatting import listed, quoted
from bot.engine.text.parsing import name_key, read_name
from bot.games.dnd5e.commands.avrae.matching import is_near
from bot.games.dnd5e.commands.sheets import importing
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.importers.avrae.sheet import CharacterNumbers, reading_of
from bot.games.dnd5e.rules.sheet import SIZES
from bot.games.dnd5e.state import Turn5e
from bot.play.names import namesake


class TakeSheet(Action, frozen=True):
    """Preview a sheet, with the Hit Dice that have been answered so far."""

    lasts = "campaign"
    numbers: CharacterNumbers


def _require_hit_dice(numbers: CharacterNumbers) -> None:
    """Ask for the Hit Die of the first class that has none."""
    for index, unknown in enumerate(numbers.classes):
        if unknown.hit_die is None:
            buttons = []
            for size in sorted(SIZES):
                classes = list(numbers.classes)
                classes[index] = replace(unknown, hit_die=size)
                answer = TakeSheet(replace(numbers, classes=tuple(classes)))
                buttons.append(Button(f"d{size}", answer, "primary"))
            lines = [f"I do not know the class {quoted(unknown.name)}."]
            raise Ask("Which Hit Die?", lines, buttons, [Button("Cancel", Cancel())])


def _near_names(turn: Turn5e, name: str) -> list[str]:
    """Return a note if the sheet would make a second copy of someone with a shorter name."""
    everyone = turn.campaign.characters.values()
    near = [c.name for c in everyone if is_near(name_key(c.name), name_key(name))]
    if not near or namesake(turn.campaign, name):
        return []
    return [
        f"This makes a new character, beside {listed(near)}. "
        "If they are the same, have a GM /adjust the name first."
    ]


def take_sheet(house: HouseRules, turn: Turn5e, action: TakeSheet) -> Card:
    if action.numbers.name is None:
        raise Refusal("That sheet has no name above its classes. Use the whole of !sheet.")
    name = read_name(action.numbers.name)
    _require_hit_dice(action.numbers)
    reading = reading_of(name, action.numbers)
    reading = replace(reading, notes=(*reading.notes, *_near_names(turn, name)))
    return importing.bring(house, turn, importing.Import(reading))
