"""What each built-in name of a formula stands for."""

import pytest
from msgspec.structs import replace

from bot.engine.dice.expressions import read_formula
from bot.engine.dice.rolls import LOWEST_DICE
from bot.engine.state import DAY, HOUR
from bot.games.dnd5e.house_rules.loading import house_rules
from bot.games.dnd5e.rules.formulas import FORMULA_NAMES, Scene
from bot.games.dnd5e.rules.sheet import Injury, Pool, Sheet

SHEET = Sheet(
    max_hp=44,
    hp=10,
    dice=(Pool(10, 5, 1),),
    con=-1,
    kits=7,
    temp=6,
    exhaustion=2,
    failures=1,
    long_rest_ended=6 * HOUR,
    woke=DAY + 6 * HOUR,
    without=(("rations", 3), ("water", 8)),
    injuries=(Injury("Limp", max_hp=-4),),
    counters=(("day", 99),),
)


def value_of(name, rules="", **changes):
    """Evaluate the name at 15:00 on day 2, in a haven, for a blow of 25 and a save of 13."""
    house = house_rules("5e", {}, rules, haven=True)
    scene = Scene(house, LOWEST_DICE, DAY + 15 * HOUR, spent_now=2, roll=13, margin=-2)
    scene = replace(scene.with_damage(SHEET, 25), **changes)
    return scene.evaluate(read_formula(name, frozenset(FORMULA_NAMES)), SHEET, "")


@pytest.mark.parametrize(
    "expected",
    [
        {"level": 5, "prof": 3, "con": -1, "kits": 7, "exhaustion": 2, "failures": 1},
        {"hp": 10, "max_hp": 40, "missing": 30, "temp": 6, "injuries": 1},
        {"dice": 1, "spent": 4, "spent_now": 2},
        {"day": 2, "hours_since_long": 33, "hours_awake": 9, "days_without": 8, "haven": 1},
        {"damage": 25, "hp_before": 10, "over": 9, "roll": 13, "margin": -2},
    ],
)
def test_the_value_of_each_name(expected):
    assert {name: value_of(name) for name in expected} == expected


def test_a_rule_about_one_supply_counts_the_days_without_that_one():
    assert value_of("days_without", missed_supply="rations") == 3


def test_a_counter_hides_a_name_except_in_a_ready_made_rule():
    rules = "[counters]\nday = 0"
    assert value_of("day", rules) == 99
    assert value_of("day", rules, built_ins_first=True) == 2
