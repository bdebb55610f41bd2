"""Reading `!sheet`."""

import pytest
from msgspec.structs import replace

from bot.engine.actions import Message
from bot.engine.refusal import Refusal
from bot.games.dnd5e.importers.avrae_text import read_sheet, sheet_notes
from tests.dnd5e.importers.avrae.messages import SHEET, TRACKER, sheet


def test_a_sheet_as_it_is_sent_and_as_it_is_pasted():
    wren = read_sheet(sheet())
    assert (wren.name, wren.form) == ("Wren", ("49", "4d10 + 3d6", "+1", "+2", "0"))
    assert (wren.state.hp, wren.state.temp, wren.trait_values) == (20, 2, {"con-save": "on"})
    assert read_sheet(Message("Wren\r\n" + SHEET.replace("**", ""))) == wren
    assert read_sheet(Message(SHEET)) == replace(wren, name="")


def test_medicine_is_guessed_from_wisdom_only_if_it_is_not_listed():
    assert not read_sheet(sheet()).medicine_guessed
    untrained = read_sheet(sheet(SHEET.replace("Medicine", "Nature")))
    assert untrained.medicine_guessed and untrained.medicine.total == -1


@pytest.mark.parametrize(
    ("mark", "advantage", "disadvantage"),
    [
        (" (Adv)", True, False),
        (" (Expertise, Adv)", True, False),
        (" (Dis)", False, True),
        (" (Expertise)", False, False),
        ("", False, False),
    ],
)
def test_medicine_takes_only_its_own_advantage(mark, advantage, disadvantage):
    wren = read_sheet(sheet(SHEET.replace(" (Dis)", mark)))
    assert ("medicine-advantage" in wren.traits) == advantage
    assert any("disadvantage" in note for note in sheet_notes(wren)) == disadvantage


@pytest.mark.parametrize(
    ("line", "classes"),
    [
        ("Barbarian 20", [("Barbarian", 20, 12)]),
        ("Elf/Orc Blood Hunter 1", [("Blood Hunter", 1, 10)]),
        ("Human Monk 2/Shadow Fighter 1", [("Monk", 2, 8), ("Shadow Fighter", 1, 0)]),
        ("Wood Elf Mystic 4/Rogue 1", [("Wood Elf Mystic", 4, 0), ("Rogue", 1, 8)]),
        ("Human Lombard 3", [("Human Lombard", 3, 0)]),
        ("Human Cleric 5/Fighter", []),
        ("Human", []),
        ("Human BloodHunter 2", [("BloodHunter", 2, 10)]),
    ],
)
def test_hit_dice_follow_from_the_classes_and_none_is_guessed(line, classes):
    found = read_sheet(sheet(SHEET.replace(SHEET.splitlines()[0], line)))
    assert [(each.name, each.levels, each.die) for each in found.classes] == classes


def test_another_message_is_no_sheet():
    assert read_sheet(Message(TRACKER)) is None


def test_a_sheet_that_is_cut_short_says_what_is_missing():
    with pytest.raises(Refusal, match="CON and WIS"):
        read_sheet(Message(SHEET.partition("**STR**")[0]))


def test_two_sheets_are_not_mixed():
    with pytest.raises(Refusal, match="2 sheets"):
        read_sheet(Message(f"{SHEET}\n{SHEET}"))
