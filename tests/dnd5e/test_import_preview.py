"""What the preview says of traits, changed maximums, and a character who is here already."""

from bot.games.dnd5e.rules.sheet import Traits
from tests.dnd5e.test_character_import import bring
from tests.support.character_files import beyond, beyond_feature, foundry, modifier
from tests.support.fifth_edition import give, hurt

GIFTED = beyond(
    feats=[beyond_feature("Durable")], modifiers={"feat": [modifier("bonus", "saving-throws", 1)]}
)


async def test_traits_are_listed_and_saved(table):
    preview = await table.refused(bring(table, GIFTED), "Traits: Save bonus +1, Durable")
    assert "Durable: from the feat Durable" in preview
    await table.press(table.cy, preview, "Save")
    assert table["Wren"].traits == Traits(save_bonus=1, durable=True)


async def test_an_update_adds_the_files_traits_and_names_those_that_it_keeps(table):
    await give(table, "Bran", chef=True, save_bonus="+3")
    preview = await bring(table, GIFTED, table.ann, name="Bran")
    assert "kept too: Chef." in preview
    await table.press(table.ann, preview, "Save")
    assert table["Bran"].traits == Traits(save_bonus=1, durable=True, chef=True)


async def test_a_temporary_maximum_is_saved_as_one_that_ends(table):
    await table.press(table.cy, await bring(table, beyond(bonusHitPoints=5)), "Save")
    drained = foundry(name="Ash", hp={"tempmax": -10, "value": 34})
    await table.press(table.cy, await bring(table, drained), "Save")
    assert (table["Wren"].hp, table["Ash"].adjusted_max_hp) == (49, 34)
    await table.rest("long")
    assert (table["Wren"].hp, table["Ash"].adjusted_max_hp) == (44, 44)


async def test_a_gm_is_told_whose_character_it_updates_with_before_and_after(table):
    await hurt(table, "Mira", 3)
    preview = await table.refused(bring(table, beyond(name="mira"), table.gm), "HP 30/33 → 41/44")
    assert f"updates Mira, who is played by <@{table.bob.id}>" in preview
    await table.press(table.gm, preview, "Save")
    assert [c.owner for c in table.state.characters.values()] == [table.ann.id, table.bob.id]


async def test_the_files_hp_is_taken_only_when_asked_for(table):
    await hurt(table, "Bran", 4)
    preview = await bring(table, beyond(name="Bran", removedHitPoints=27), table.ann)
    assert "HP 40/44" in preview
    taken = await table.refused(table.press(table.ann, preview, "Take the file's HP: 17"))
    assert "HP 40/44 → 17/44" in taken
    kept = await table.press(table.ann, taken, "Keep their damage")
    assert "17/44" not in kept
    await table.press(table.ann, await table.press(table.ann, kept, "Take the file's HP:"), "Save")
    assert table["Bran"].hp == 17


async def test_the_files_hp_neither_revives_nor_heals_a_player_in_a_rest(table):
    await hurt(table, "Bran", 20)
    file = beyond(name="Bran")
    taken = await table.press(table.ann, await bring(table, file, table.ann), "Take the file's HP:")
    await table.rest("short")
    again = await table.refused(table.press(table.ann, taken, "Save"), "HP 24/44")
    assert again.buttons == ["Save", "Edit", "Cancel"]
    await hurt(table, "Bran", 99)
    assert (await bring(table, file, table.gm)).buttons == ["Save", "Edit", "Cancel"]
