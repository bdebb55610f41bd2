"""What phones and Discord's own settings do to selects, modals, files and embeds."""

from bot.engine import actions
from bot.engine.cards import Card, File, Menu, Option
from tests.support.table import BRAN
from tests.ui.test_drawing import showing


async def test_a_card_can_carry_a_file(tmp_path):
    card = Card("Rules", private=True, file=File("rules.toml", "name = “Grit”".encode()))
    async with showing(tmp_path, card) as (_, seen):
        (file,) = seen.message.attachments
        assert (file.filename, (await file.read()).decode()) == ("rules.toml", "name = “Grit”")


async def test_a_menu_of_many_starts_ticked_and_can_be_emptied(tmp_path):
    options = [Option("Grit", "g", chosen=True), Option("Luck", "l"), Option("Camp", "c", True)]
    card = Card("Which?", controls=[Menu("Pick", actions.Odds(1), options, True)], private=True)
    async with showing(tmp_path, card) as (table, seen):
        (select,) = seen.controls
        assert [option["default"] for option in select["options"]] == [True, False, True]
        assert (select["min_values"], select["max_values"]) == (0, 3)
        assert (await table.choose(table.ann, seen, "Pick")).text == "Chose 1"
        seen = await table.do(table.ann, "odds")
        both = await table.choose(table.ann, seen, "Pick", "Luck", "Camp")
        assert both.text == "Chose 1 ('l', 'c')"


async def test_each_opening_of_a_form_has_a_new_id_and_outlives_a_restart(revisited):
    t = revisited
    first, second = [await t.do(t.cy, "character create", name="Odo") for _ in range(2)]
    assert first.form["custom_id"] != second.form["custom_id"]
    await t.world.restart()
    assert "Odo joins" in await t.submit(t.cy, first, *BRAN)


async def test_help_and_the_first_message_tell_those_who_see_no_embeds_what_to_do(world):
    t = await world.server.table()
    steps = [
        await t.do(t.ann, "help"),
        await t.do(t.admin, "config ruleset", ruleset="5e"),
        await t.do(t.ann, "help"),
    ]
    assert all("Show embeds" in seen.message.content for seen in steps)
