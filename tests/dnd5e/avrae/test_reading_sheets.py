"""Read into Respite on Avrae's `!sheet`."""

import pytest

from bot.games.dnd5e.rules.sheet import Pool
from tests.dnd5e.importers.avrae.messages import SHEET
from tests.support.avrae import read


def sheet(t, who, description=SHEET, name="Wren"):
    return read(t, who, author={"name": name}, description=description)


async def test_it_makes_a_character_through_the_preview(t):
    preview = await t.refused(sheet(t, t.outsider), "From Avrae", "HP 20/49", "disadvantage")
    assert preview.lines[-2:] == [
        "The sheet shows no feats, kits or spent Hit Dice. See /character traits, /kits and /hp.",
        "Medicine has disadvantage, which is not kept. Give it in /heal's roll option.",
    ]
    assert (
        "Max HP: 49, as the sheet has it" in preview.lines and preview.lines[-3] == "⚠️ Check these"
    )
    await t.press(t.outsider, preview, "Save")
    wren = t["Wren"]
    assert (wren.hp, wren.max_hp, wren.temp, wren.con, wren.medicine) == (20, 49, 2, 1, 2)
    assert wren.dice == (Pool(10, 4, 4), Pool(6, 3, 3)) and wren.traits.con_save


async def test_each_unknown_class_is_a_question(t):
    text = SHEET.replace("Wizard", "Psion").replace("Blood Hunter", "Pugilist")
    text = text.replace("Constitution +4, ", "").replace("(Dis)", "(Adv)")
    first = await t.refused(sheet(t, t.cy, text), "Which Hit Die?", "Psion")
    second = await t.refused(t.press(t.cy, first, "d6"), "Pugilist")
    await t.press(t.cy, await t.press(t.cy, second, "d8"), "Save")
    assert t["Wren"].dice == (Pool(8, 4, 4), Pool(6, 3, 3))
    assert t["Wren"].traits.medicine_advantage and not t["Wren"].traits.con_save


async def test_it_updates_its_players_character_and_keeps_their_kits(t):
    await t.refused(sheet(t, t.ann, name="Mira"), "Someone else's character")
    preview = await t.press(t.bob, await sheet(t, t.bob, name="Mira"), "Take the sheet's HP:")
    await t.press(t.bob, preview, "Save")
    assert (t["Mira"].hp, t["Mira"].max_hp, t["Mira"].temp, t["Mira"].kits) == (20, 49, 2, 10)


async def test_a_guess_from_wisdom_never_replaces_a_stored_medicine(t):
    unlisted = SHEET.replace("Medicine +2 (Dis), ", "")
    preview = await sheet(t, t.bob, unlisted, "Mira")
    await t.adjust("Mira", medicine=6)
    await t.press(t.bob, preview, "Save")
    assert (t["Mira"].max_hp, t["Mira"].medicine) == (49, 6)
    preview = await t.refused(sheet(t, t.bob, unlisted, "Mira"), "their +6 is kept")
    form = await t.press(t.bob, preview, "Edit")
    assert form.fields["Medicine bonus"] == "+6"
    await t.press(t.bob, await t.submit(t.bob, form, "49", "7d6", "+1", "+4", "10"), "Save")
    assert t["Mira"].medicine == 4
    await t.press(t.bob, await sheet(t, t.bob, name="Mira"), "Save")
    assert t["Mira"].medicine == 2
    await t.press(t.cy, await t.refused(sheet(t, t.cy, unlisted), "from Wisdom"), "Save")
    assert t["Wren"].medicine == -1


@pytest.mark.parametrize(
    ("saves", "proficient"),
    [
        ("Constitution +2, Intelligence +7", False),
        (
            "Strength +2, Dexterity +5, Constitution +4, Intelligence +10, Wisdom +5, Charisma +3",
            False,
        ),
        (
            "Strength +0, Dexterity +3, Constitution +5, Intelligence +8, Wisdom +0, Charisma +1",
            True,
        ),
    ],
    ids=["a small bonus", "+3 to all", "+1 to all, and proficient"],
)
async def test_a_bonus_to_a_save_is_not_proficiency(t, saves, proficient):
    preview = await sheet(t, t.cy, SHEET.replace("Constitution +4, Intelligence +7", saves))
    assert ("Every save has" in preview) == ("Charisma" in saves)
    await t.press(t.cy, preview, "Save")
    assert t["Wren"].traits.con_save == proficient


async def test_it_never_revives_and_warns_of_a_second_copy(t):
    await t.adjust("Mira", state="dead")
    await t.press(t.bob, await sheet(t, t.bob, name="Mira"), "Save")
    assert t["Mira"].dead
    await t.refused(sheet(t, t.ann, name="Bran"), "new character, beside Bran Stonefist")


async def test_a_sheet_that_cannot_be_used_says_why(t):
    await t.refused(read(t, t.ann, SHEET), "no name")
    await t.refused(sheet(t, t.ann, name="W" * 60), "Shorten it")
    unclassed = await t.refused(sheet(t, t.ann, SHEET.replace(" 3/Blood Hunter 4", "")), "Hit Dice")
    assert unclassed.buttons == ["Edit", "Cancel"]
