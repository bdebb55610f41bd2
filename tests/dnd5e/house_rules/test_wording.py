"""Formulas as a player reads them."""

import random

import pytest

from bot.engine.dice.rolls import FairDice
from bot.games.dnd5e.house_rules import wording
from bot.games.dnd5e.house_rules.keys import KnownNames
from tests.support.fifth_edition import play_by

cases = pytest.mark.parametrize
COUNTERS = ("torches", "rations")
read = KnownNames(COUNTERS, (), ()).formula


@cases(
    ("formula", "words"),
    [
        ("max_hp / 2", "half of max HP"),
        ("d6 + level", "1d6 + level"),
        ("10 + 2 * failures", "10 + 2 × failed death saves"),
        ("max(1, level / 2)", "half of level (at least 1)"),
        ("hd(2) + con", "2 Hit Die rolls + Con modifier"),
        ("(level+con)/2", "(level + con) / 2"),
        ("level - (prof - 1)", "level - (prof - 1)"),
        ("level * (torches > 0)", "level * (torches > 0)"),
        ("max(level, 5 * (hp < 3))", "max(level, 5 * (hp < 3))"),
        ("torches = 2", "(torches = 2)"),
    ],
)
def test_amounts(formula, words):
    assert wording.describe_amount(read(formula), COUNTERS) == words


@cases(
    ("formula", "words"),
    [
        ("damage >= max_hp / 2", "the damage is at least half of max HP"),
        ("hp_before = 0", "HP beforehand is 0"),
        ("temp", "temporary HP is more than 0"),
        ("rations = 0", "rations = 0"),
        ("torches", "torches > 0"),
        ("rations < 1 or torches", "rations < 1 or torches"),
        ("(hp > 1) + (temp > 1) = 1", "(hp > 1) + (temp > 1) = 1"),
    ],
)
def test_conditions(formula, words):
    assert wording.describe_condition(read(formula), COUNTERS) == words


@cases(
    ("formula", "words"),
    [
        ("level", "set to level"),
        ("max(2, torches)", "raised to at least 2"),
        ("min(torches, level)", "lowered to at most level"),
        ("max(2, rations)", "set to rations (at least 2)"),
        ("3 * (hp < 5)", "set to 3 * (hp < 5)"),
    ],
)
def test_setting_a_number(formula, words):
    assert wording.describe_assignment(read(formula), "torches", COUNTERS) == words


def any_formula(pick, depth):
    if not depth or pick.random() < 0.2:
        return pick.choice(["0", "1", "2", "24", "d6", "hp", "max_hp", "torches", "missing"])
    a, b = any_formula(pick, depth - 1), any_formula(pick, depth - 1)
    sign = pick.choice(["+", "-", "*", "/", "<", ">=", "=", "!=", "and", "or"])
    shapes = [f"min({a},{b})", f"max({a},{b})", f"up({a})", f"hd({a})", f"-({a})"]
    return pick.choice([f"({a}){sign}({b})"] * 5 + shapes)


def test_formulas_that_are_worded_alike_come_to_the_same():
    pick, meanings = random.Random(1), {}
    sheets = [{n: pick.randrange(9) for n in ("hp", "max_hp", "torches", "missing")} for _ in "abc"]
    for text in (any_formula(pick, 2) for _ in range(1500)):
        formula = read(text)
        totals = [formula.roll(sheet, 8, "", FairDice(max)).total for sheet in sheets]
        assert meanings.setdefault(wording.describe_amount(formula, COUNTERS), totals) == totals, (
            text
        )
        holds = [total > 0 for total in totals]
        words = f"if {wording.describe_condition(formula, COUNTERS)}"
        assert meanings.setdefault(words, holds) == holds, text


FILE = """
death_save_dc = "max(10, 2 * failures)"
instant_death = "max_hp * 2"
field_dice = "min(2, level)"
[counters]
torches = 2
[rests.short]
about = "Binding wounds needs light"
dice = "level * (torches > 0)"
hp = "max(level, 5 * (hp < 3))"
[[rules]]
name = "Shock"
about = "Big blows leave marks."
when = "damaged"
if = "damage >= max_hp / 2"
save = "max(10, damage / 2)"
temp = "2 * prof"
torches = "-2 * (hp < 5)"
injury = "Shaken"
lasts = "min(3, level) days"
max_hp = "-2 * level"
treat = "10 + 2 * injuries"
"""


@cases("ruleset", ["5e", "revisited"])
async def test_a_player_reads_words_or_else_the_formula(world, ruleset):
    t = await play_by(world, FILE, ruleset)
    index, panel = await t.do(t.ann, "rules"), await t.do(t.ann, "houserules")
    assert "HP equal to max(level, 5 * (hp < 3))" in panel.text.replace("\\", "")
    assert "Shock. Big blows leave marks. When someone takes damage" in panel
    assert "Short rest: Binding wounds needs light. The most Hit Dice" in panel
    details = (await t.press(t.ann, index, "Details")).text.replace("\\", "")
    assert "max(level, 5 * (hp < 3))" in details and "max_hp * 2" in details


async def test_a_counter_called_about_is_still_a_counter(world):
    t = await play_by(world, '[counters]\nabout = 1\n[[rules]]\nwhen = "damaged"\nabout = 2')
    await t.do(t.gm, "damage", character="Bran", amount="1")
    assert dict(t["Bran"].counters) == {"about": 3}


async def test_a_death_save_that_turns_on_a_counter_is_given_as_its_formula(world):
    t = await play_by(world, 'death_save_dc = "10 + 89 * (system = 2)"\n[counters]\nsystem = 0')
    panel = (await t.do(t.ann, "houserules")).text.replace("\\", "")
    assert "A death save needs 10 + 89 * (system = 2) or more." in panel


async def test_a_long_kind_says_that_it_runs_until_morning_and_needs_no_kit(world):
    t = await play_by(
        world, '[rests.inn]\nlike = "long"\nneeds = "kit"\n[rests.long]\nneeds = "kit"'
    )
    panel = await t.do(t.ann, "houserules")
    assert "runs until morning" in panel.text.partition("Inn:")[2]
    assert "Long rest: no Hit Dice are spent, so needs = kit does nothing." in panel


async def test_a_skip_counts_a_kind_by_its_own_name(world):
    t = await play_by(world, '[rests.long]\nname = "A full day of rest"')
    assert "1 × A full day of rest" in await t.do(t.gm, "time skip", days=1)
