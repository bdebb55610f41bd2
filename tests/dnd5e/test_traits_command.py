"""/character traits."""

import pytest

from bot.games.dnd5e.rules.sheet import Traits
from tests.support.fifth_edition import give, start


@pytest.fixture
async def table(world):
    return await start(world, "5e")


async def pick(table, title):
    menu = await table.refused(table.do(table.ann, "character traits"))
    return await table.choose(table.ann, menu, "trait", title)


async def test_the_menu_has_every_trait_as_the_edition_plays_them(plain, edition):
    menu = await plain.refused(plain.do(plain.ann, "character traits"))
    assert len(menu.controls[0]["options"]) == 13
    effects = " ".join(option["description"] for option in menu.controls[0]["options"])
    assert ("twice Con" in effects) == (edition == "2014")


async def test_the_menu_adds_and_removes_each_kind(table):
    assert not (await pick(table, "Chef")).private
    await table.press(table.ann, await pick(table, "Song of Rest"), "d8")
    await table.submit(table.ann, await pick(table, "Save bonus"), "-2")
    assert table["Bran"].traits == Traits(save_bonus=-2, song_of_rest=8, chef=True)
    assert "Save bonus −2, Song of Rest d8, Chef" in await table.do(table.ann, "character sheet")
    await table.press(table.ann, await table.refused(pick(table, "Chef")), "Remove it")
    await table.press(table.ann, await pick(table, "Song of Rest"), "Remove it")
    await table.submit(table.ann, await pick(table, "Save bonus"), "0")
    assert table["Bran"].traits == Traits()


async def test_the_form_keeps_to_the_character_in_its_title(table):
    await table.create(table.ann, "Odo", "9", "1d6", "0", "0", "")
    form = await table.do(table.ann, "character traits", trait="save-bonus")
    await table.do(table.ann, "character use", character="Odo")
    await table.submit(table.ann, form, "2")
    assert (table["Bran"].traits.save_bonus, table["Odo"].traits.save_bonus) == (2, 0)


@pytest.mark.parametrize(
    ("trait", "value", "traits"),
    [
        ("luck", None, Traits(halfling_luck=True)),
        ("Reliable Talent", "yes", Traits(reliable_talent=True)),
        ("song", "1d10", Traits(song_of_rest=10)),
        ("save-bonus", "20", Traits(save_bonus=20)),
    ],
)
async def test_typed_and_then_turned_off(table, trait, value, traits):
    await table.do(
        table.ann, "character traits", trait=trait, **({"value": value} if value else {})
    )
    assert table["Bran"].traits == traits
    assert "no longer" in await table.do(table.ann, "character traits", trait=trait, value="off")
    assert table["Bran"].traits == Traits()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"trait": "flight"}, "is not a trait"),
        ({"trait": "save"}, "could be"),
        ({"value": "on"}, "Name the trait"),
        ({"trait": "save-bonus", "value": "21"}, "−10 to 20"),
        ({"trait": "save-bonus", "value": "on"}, "whole number"),
        ({"trait": "song-of-rest", "value": "d4"}, "d6, d8, d10 or d12"),
        ({"trait": "song-of-rest", "value": "on"}, "“on” is not a die"),
        ({"trait": "durable", "value": "d6"}, "on or off"),
        ({"trait": "chef", "value": "on"}, "already"),
        ({"trait": "durable", "character": "Mira"}, "not your"),
    ],
)
async def test_bad_input(table, options, reason):
    await give(table, "Bran", chef=True)
    await table.refused(table.do(table.ann, "character traits", **options), reason)
