"""How to get a character file, said before one is asked for."""

from bot.engine.actions import ImportHelp
from bot.engine.text.cards import Card, Link, Section
from bot.games.dnd5e.importers.files import BEYOND_ADDRESS
from bot.games.dnd5e.state import Turn5e

_BEYOND = (
    "1. Set the character's privacy to Public.",
    (
        "2. Open ",
        Link("this address", f"https://{BEYOND_ADDRESS}"),
        ", and add the number from your sheet's address to its end.",
    ),
    "3. Save the page of text that appears as a file.",
)


def show(turn: Turn5e, action: ImportHelp) -> Card:
    lines = [
        "Save a file as below, and attach it to /character import. "
        "On a phone, typing five numbers into /character create is quicker."
    ]
    sections = [
        Section("D&D Beyond", _BEYOND),
        Section(
            "Foundry", ["Right-click the character in the Actors tab, and choose Export Data."]
        ),
        Section(
            "Avrae, with no file",
            ["Type !sheet. On Avrae's answer, choose Apps, and then Read into Respite."],
        ),
    ]
    return Card("Getting a character file", lines, sections, private=True)
