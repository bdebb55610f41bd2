"""Several effects in one rule."""

from collections import Counter

from bot.games.dnd5e.house_rules.loading import house_rules
from bot.games.dnd5e.rules import events
from bot.games.dnd5e.rules.sheet import Injury
from tests.support.fifth_edition import bran, scene

RULES = """
[counters]
luck = 3

[[rules]]
when = "dawn"
exhaustion = 1
luck = -1
temp = "luck + exhaustion"
injury = "Fever"
"""


def at_dawn(sheet):
    return events.run_event_rules(sheet, Counter(["dawn"]), scene(house_rules("5e", {}, RULES)))[0]


def test_every_formula_is_read_before_any_effect():
    after = at_dawn(bran(exhaustion=1))
    assert (after.exhaustion, after.counters, after.temp) == (2, (("luck", 2),), 4)


def test_a_rule_that_kills_leaves_its_injury_and_nothing_else():
    after = at_dawn(bran(hp=22, exhaustion=5))
    assert (after.dead, after.injuries, after.counters, after.temp) == (
        True,
        (Injury("Fever"),),
        (),
        0,
    )
