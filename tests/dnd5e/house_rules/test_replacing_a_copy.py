"""Ticking a ready-made rule at a table that has its own copy. Both never run."""

import gzip
import json

import pytest

from bot.games.dnd5e.house_rules import loading
from bot.games.dnd5e.house_rules.copies import without_copy
from bot.games.dnd5e.house_rules.layer import Layer, parse_layer_strictly
from bot.games.dnd5e.state import table_layer
from tests.dnd5e.house_rules.test_the_wild import night, packs
from tests.support.fifth_edition import play_by, start, upload
from tests.support.format_3 import export_of

cases = pytest.mark.parametrize


async def upgraded(world, rules=None):
    """The table from 0.3.0 that keeps the old rations. Bran has 2 of them, and Mira 9."""
    table, old = await world.server.table(), export_of("own-rule-on-rations")
    if rules:
        text = gzip.decompress(old).decode()
        at = text.index('"house_rules":') + len('"house_rules":')
        _, end = json.JSONDecoder().raw_decode(text, at)
        old = (text[:at] + json.dumps(rules) + text[end:]).encode()
    await table.do(table.admin, "campaign import", file=("old.json", old))
    await table.do(table.admin, "config gm", who=table.gm)
    assert "keep the old" in await table.do(table.gm, "party")
    return table


async def tick(table, name):
    step = table.do(table.gm, "houserules", name="use", value=name)
    offer = await table.refused(step, "would replace them")
    await table.press(table.gm, offer, "Replace mine")


@pytest.mark.real_bot
async def test_an_upgraded_table_that_ticks_rations_eats_one_a_night(world):
    table = await upgraded(world)
    await table.refused(table.do(table.gm, "supplies", amount="+1 rations"), "tick rations")
    before = table.state.house_rules
    await tick(table, "rations")
    await night(table, "long")
    assert packs(table) == {"Bran": 1, "Mira": 8}
    own = table_layer(table.state)
    assert [rule["name"] for rule in own.rules] == ["A snack"]
    assert own.rests == {"short": {"hp": "min(3, rations)"}}
    while table.state.house_rules != before:
        assert not (await table.do(table.gm, "undo")).private
    assert packs(table) == {"Bran": 2, "Mira": 9}


@pytest.mark.real_bot
async def test_a_tables_own_start_is_kept(world):
    table = await upgraded(world, 'use = ["rations"]\n[counters]\nrations = 5')
    await tick(table, "rations")
    assert table_layer(table.state) == Layer(use=("rations",), counters={"rations": "5"})


@pytest.mark.real_bot
async def test_an_upgraded_table_that_ticks_lingering_injuries_rolls_one_save(world):
    table = await upgraded(
        world, 'use = ["lingering-injuries"]\n[[tables.lingering]]\ninjury = "Scar"'
    )
    await tick(table, "lingering-injuries")
    await table.do(table.gm, "damage", [2, 1], character="Bran", amount="23")
    assert [(each.name, each.treat) for each in table["Bran"].injuries] == [("Deep bruises", 10)]


async def test_the_menu_offers_it_too(world):
    table = await play_by(world, '[counters]\nrations = 4\n[[rules]]\nwhen = "dawn"\nrations = -1')
    panel = await table.do(table.gm, "houserules")
    offer = await table.refused(table.choose(table.gm, panel, "Tick", "Daily rations in the wild"))
    await table.press(table.gm, offer, "Replace mine")
    await night(table, "long")
    assert packs(table) == {"Bran": 3, "Mira": 3}


async def test_a_file_with_both_is_warned_of(world):
    rule = '[[rules]]\nname = "Hunger"\nwhen = "without:rations"\nexhaustion = 1'
    seen = await upload(await start(world, "5e"), f'use = ["rations"]\n{rule}')
    assert "A rule of your own repeats" in seen


@cases("preset", ["5e", "revisited"])
@cases("name", ["rations", "safe-havens", "sleepless-nights", "lingering-injuries"])
@cases("folder", ["", "format-3/"])
def test_nothing_is_left_of_a_whole_copy(preset, name, folder):
    copy = loading.merge_layers(loading.ready_made_layers(folder + name, preset), Layer())
    assert copy != Layer() and without_copy(copy, name, preset) == Layer()


@cases(
    ("name", "text"),
    [
        ("rations", '[[rules]]\nwhen = "dawn"\nrations = 1'),
        ("rations", '[[rules]]\nwhen = "rest:long"\nif = "rations > 0"\ntemp = 2'),
        ("rations", '[[rules]]\nwhen = "dawn"\nexhaustion = 1\nsay = "No rations"'),
        ("safe-havens", "[rests.long]\nhp = 5"),
        ("lingering-injuries", '[[rules]]\nwhen = "falls"\nexhaustion = 1'),
    ],
)
def test_rules_that_do_something_else_are_kept(name, text):
    assert without_copy(parse_layer_strictly(text), name, "5e") == parse_layer_strictly(text)
