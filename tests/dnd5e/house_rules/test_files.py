"""Reading, checking and writing a file of house rules."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from bot.engine.refusal import Refusal
from bot.games.dnd5e.house_rules import checking
from bot.games.dnd5e.house_rules.keys import REST_KEYS, RULE_KEYS
from bot.games.dnd5e.house_rules.layer import to_toml
from bot.games.dnd5e.house_rules.loading import DIALS, READY_MADE, house_rules, inline_ready_made
from bot.games.dnd5e.rules.effects import effect_keys
from bot.games.dnd5e.text import house_rule_text
from tests.support.fifth_edition import play_by, start, upload
from tools.manual import DOCS

cases = pytest.mark.parametrize
REFERENCE = (DOCS / "house-rules-reference.md").read_text("utf-8")
(EXAMPLE,) = re.findall(r"```toml\n(.*?)```", REFERENCE, re.S)


async def download(table):
    seen = await table.press(table.ann, await table.do(table.ann, "houserules"), "Download")
    (file,) = seen.message.attachments
    return await file.read()


async def test_a_file_is_shown_first_and_its_download_changes_nothing(world):
    table = await start(world, "5e", dice="table", potions="max")
    preview = await table.refused(upload(table, EXAMPLE), "Play by these rules?", "potions max →")
    await table.press(table.gm, preview, "Confirm")
    assert table.state.settings["dice"] == "table"
    await table.refused(upload(table, await download(table)), "nothing changed")


@cases("ruleset", ["5e", "revisited"])
@pytest.mark.real_bot
async def test_every_ready_made_rule_at_once_travels_by_file_and_by_export(world, ruleset):
    table = await play_by(world, f"use = {list(READY_MADE)}", ruleset)
    other, third = await world.server.table(ruleset), await world.server.table()
    await other.press(other.gm, await upload(other, await download(table)), "Confirm")
    (export,) = (await table.do(table.gm, "campaign export")).message.attachments
    await third.do(third.admin, "campaign import", file=("c.json", await export.read()))
    assert other.state.house_rules == third.state.house_rules == table.state.house_rules


@cases(
    "typed",
    [
        '"Death Saves" = "SECRET"\n[Rests."Bad Camp"]\nLike = "Long"\ndice-back-when = "After"',
        "death saves = “secret”\r\n[rests.bad camp]\r\nlike = ‘long’\r\ndice back when = 'after'",
    ],
)
def test_keys_and_words_as_people_type_them(typed):
    clean = 'death_saves = "secret"\n[rests.bad_camp]\nlike = "long"\ndice_back_when = "after"'
    assert checking.from_file("5e", typed) == checking.from_file("5e", clean)


async def test_every_mistake_is_named_at_once(world):
    table = await start(world, "5e")
    text = """
        use = ["ration"]
        deth_saves = "secret"
        potions = "most"
        [rests.long]
        hp = "max_hpp"
        edition = "2014"
        [rests.camp]
        length = "soon"
        [counters]
        level = 1
        [[rules]]
        when = "fall"
        exaustion = 1
    """
    seen = await table.refused(upload(table, text))
    said = re.sub(r"[\\\u200b]", "", seen.text)
    words = [
        "mean rations", "mean death_saves", "potions:", "rests.long.hp", "mean max_hp",
        "top of the file", "rests.camp.length", "needs like", "counters.level", "mean falls",
        "mean exhaustion",
    ]  # fmt: skip
    assert [word for word in words if word not in said] == []


@cases(
    ("data", "words"),
    [
        (b'based_on = "revisited"', "/config ruleset"),
        (b"hp = max_hp", "line 1"),
        (b"", "empty"),
        (b"\xff\xfe", "UTF-8"),
        (b"#" * 40_000, "32 KiB"),
        (b"a = " + b"[" * 5000, "TOML"),
        (b'[[rules]]\nwhen = "dawn"\nhp = 1\n' * 31, "limit is 30"),
        (b"[[tables.a]]\nhp = 1\n" * 21, "limit is 20"),
        (b"".join(b'[rests.k%d]\nlike = "long"\n' % n for n in range(7)), "limit is 8"),
        (b'[rests.a]\nlike = "b"\n[rests.b]\nlike = "a"', "comes before"),
        (b'[[rules]]\nwhen = "dawn"\nhp = "__import__(1)"', "not a word"),
        (b'[[rules]]\nwhen = "dawn"', "does nothing"),
        (b'[[rules]]\nwhen = "dawn"\ninjury = "x"\nlasts = "1d4h"', "dice or days"),
        (b'[[rules]]\nwhen = "dawn"\ninjury = "x"\nlasts = "2d6"', "2d6 days"),
        (b'[rests.long]\nhp = "half"', "a part of"),
        (b'[rests.inn]\nlike = "long"\nname = "long rest"', "has that name"),
    ],
    ids=range(16),
)
async def test_a_bad_file_changes_nothing(world, data, words):
    table = await start(world, "5e")
    await table.refused(upload(table, data), words)


async def test_xceptional_has_no_use_for_one(xceptional):
    await xceptional.refused(upload(xceptional, "dice = 'table'"), "no use for that")


def reads_back_or_is_refused(text):
    try:
        layer = checking.from_file("5e", text)
    except Refusal:
        return
    assert checking.from_file("5e", to_toml(layer)) == layer
    house = house_rules("5e", layer.settings, to_toml(replace(layer, settings={})))
    assert all(house_rule_text.describe_house_rules(layer, house))


LINES = [line for line in EXAMPLE.splitlines() if line]
VALUES = st.sampled_from([line.partition(" = ")[2] for line in LINES if " = " in line])
ODD_VALUES = st.sampled_from(
    ["[]", "{}", "[[1]]", "1.5", "nan", "2027-01-01", "true", "''", "-1", "'rest:'"]
)
KEYS = st.sampled_from(
    [*REST_KEYS, *RULE_KEYS, *effect_keys(()), *DIALS, "use", "rests", "rules", "tables", "weight"]
)
LINE = (
    st.sampled_from(LINES)
    | st.builds("{} = {}".format, KEYS, VALUES | ODD_VALUES)
    | st.text(max_size=12)
)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, len(LINES) - 1), st.just("") | LINE), max_size=4))
def test_a_changed_example_reads_back_or_is_refused(edits):
    lines = list(LINES)
    for index, line in edits:
        lines[index] = line
    reads_back_or_is_refused("\n".join(lines))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(LINE, max_size=5))
def test_so_does_anything_else(lines):
    reads_back_or_is_refused("\n".join(lines))


def test_other_usual_ways_to_say_it():
    text = """```toml
        [rests.short]
        die = "maximum"
        limit = "twice a day"
        [[rules]]
        when = "Stabilized"
        save = "DC 15"
        hp = 1
        [[rules]]
        when = "long rest"
        hp = 1
    ```"""
    house = house_rules("5e", {}, to_toml(checking.from_file("5e", text)))
    short, (first, second) = house.rests["short"], house.rules
    assert (short.die, short.limit.most) == ("max", 2)
    assert (first.when, first.save.constant, second.when) == ("stabilised", 15, "rest:long")


def test_a_value_of_the_wrong_shape_is_one_mistake():
    with pytest.raises(Refusal) as refused:
        checking.from_file("5e", '[[rules]]\nwhen = ["falls", "wakes"]\nhp = 1')
    assert len(str(refused.value).splitlines()) == 2


def test_spelling_out_a_ready_made_rule_keeps_a_key_that_a_counter_is_named_like():
    ticked = checking.from_file("5e", 'use = ["lingering-injuries"]\n[counters]\ntreat = 0')
    spelled_out = inline_ready_made("5e", ticked)
    before, after = (house_rules("5e", {}, to_toml(rules)) for rules in (ticked, spelled_out))
    assert not spelled_out.use and after.tables == before.tables != {}
