"""Reading `!sheet`."""

import pytest
from msgspec.structs import replace

from bot.engine.actions import Message
from bot.engine.refusal import Refusal
from bot.games.dnd5e.importers.avrae_sheet import (
    CharacterNumbers,
    HitPoints,
    SheetClass,
    read_sheet,
)
from tests.dnd5e.importers.avrae.messages import SHEET, TRACKER, sheet

WREN = CharacterNumbers(
    name="Wren",
    classes=(SheetClass("Wizard", 3, 6), SheetClass("Blood Hunter", 4, 10)),
    hit_points=HitPoints(20, 49, 2),
    constitution=1,
    proficient_in_con_saves=True,
    every_save=0,
    wisdom=-1,
    medicine=2,
    medicine_edge="disadvantage",
)


def test_a_sheet_as_it_is_sent_and_as_it_is_pasted():
    assert read_sheet(sheet()) == WREN
    assert read_sheet(Message("Wren\r\n" + SHEET.replace("**", ""))) == WREN
    assert read_sheet(Message(SHEET)) == replace(WREN, name=None)


@pytest.mark.parametrize(
    ("mark", "edge"),
    [
        (" (Adv)", "advantage"),
        (" (Expertise, Adv)", "advantage"),
        (" (Expertise)", None),
        ("", None),
    ],
)
def test_medicine_takes_only_its_own_advantage(mark, edge):
    assert read_sheet(sheet(SHEET.replace(" (Dis)", mark))).medicine_edge == edge


@pytest.mark.parametrize(
    ("line", "classes"),
    [
        ("Barbarian 20", [("Barbarian", 20, 12)]),
        ("Elf/Orc Blood Hunter 1", [("Blood Hunter", 1, 10)]),
        ("Human Monk 2/Shadow Fighter 1", [("Monk", 2, 8), ("Shadow Fighter", 1, None)]),
        ("Wood Elf Mystic 4/Rogue 1", [("Wood Elf Mystic", 4, None), ("Rogue", 1, 8)]),
        ("Human Lombard 3", [("Human Lombard", 3, None)]),
        ("Human Cleric 5/Fighter", []),
        ("Human", []),
        ("Human BloodHunter 2", [("BloodHunter", 2, 10)]),
    ],
)
def test_hit_dice_follow_from_the_classes_and_none_is_guessed(line, classes):
    found = read_sheet(sheet(SHEET.replace(SHEET.splitlines()[0], line)))
    assert found.classes == tuple(SheetClass(*each) for each in classes)


def test_another_message_is_no_sheet():
    assert read_sheet(Message(TRACKER)) is None


def test_a_sheet_that_is_cut_short_says_what_is_missing():
    with pytest.raises(Refusal, match="CON and WIS"):
        read_sheet(Message(SHEET.partition("**STR**")[0]))


def test_two_sheets_are_not_mixed():
    with pytest.raises(Refusal, match="2 sheets"):
        read_sheet(Message(f"{SHEET}\n{SHEET}"))
