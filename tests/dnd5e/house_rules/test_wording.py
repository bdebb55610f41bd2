"""Formulas as a player reads them."""

import random
import re

import pytest

from bot.games.dnd5e.house_rules import wording
from bot.games.dnd5e.house_rules.keys import Known
from tests.support.fifth_edition import play_by
from tests.support.seen import controls_of

cases = pytest.mark.parametrize
COUNTERS = ("torches", "rations")
read = Known(COUNTERS, (), ()).formula
RAW = re.compile(r"\*|[<>]=| [<>] |\b(min|max|up|hd)\(|max\\?_hp")


@cases(
    ("formula", "words"),
    [
        ("max_hp / 2", "half of max HP"),
        ("d6 + level", "1d6 + level"),
        ("max_hp * 3 / 4", "three quarters of max HP"),
        ("max(1, up(level / 2))", "half of level, rounded up (at least 1)"),
        ("min(3, max(0, con))", "Con modifier (at least 0, and at most 3)"),
        ("3 + max(1, con)", "3 + (Con modifier (at least 1))"),
        ("(level + con) / 2", "half of (level + Con modifier)"),
        ("level / 2 + con", "(half of level) + Con modifier"),
        ("level - (prof - 1)", "level − (proficiency bonus − 1)"),
        ("level * (torches > 0)", "level if they have any torches"),
        ("min(1, rations)", "1 if they have any rations"),
        ("10 - 2 * (rations = 0)", "10, less 2 if they have no rations"),
        ("hd(2) + con", "2 Hit Die rolls + Con modifier"),
        ("max(level, 5 * (hp < 3))", "an amount that the GM has set"),
    ],
)
def test_amounts(formula, words):
    assert wording.amount(read(formula), COUNTERS) == words


@cases(
    ("formula", "words"),
    [
        ("rations = 0", "they have no rations"),
        ("rations < 1 or torches", "they have no rations or they have any torches"),
        ("3 <= exhaustion", "they have at least 3 exhaustion"),
        ("damage >= max_hp / 2", "the damage is at least half of max HP"),
        ("days_without = 0", "they are not going without"),
        ("hp_before = 0", "HP beforehand is 0"),
        ("1d6 > 2", "a roll of 1d6 is more than 2"),
        ("hours_since_long >= 24", "they have gone at least 24 hours with no long rest"),
        ("(hp > 1) + (temp > 1) = 1", "a condition that the GM has set is met"),
    ],
)
def test_conditions(formula, words):
    assert wording.condition(read(formula), COUNTERS) == words


@cases(
    ("formula", "words"),
    [
        ("level", "set to level"),
        ("max(2, torches)", "raised to at least 2"),
        ("min(torches, level)", "lowered to at most level"),
        ("max(2, rations)", "set to rations (at least 2)"),
        ("3 * haven", "set to 3 if they are in a haven, or else to 0"),
        ("1 + haven", "set to 1, plus 1 if they are in a haven"),
    ],
)
def test_setting_a_number(formula, words):
    assert wording.set_to(read(formula), "torches", COUNTERS) == words


def any_formula(pick, depth):
    if not depth or pick.random() < 0.2:
        return pick.choice(["0", "1", "2", "24", "d6", "hp", "max_hp", "torches", "missing"])
    a, b = any_formula(pick, depth - 1), any_formula(pick, depth - 1)
    sign = pick.choice(["+", "-", "*", "/", "<", ">=", "=", "!=", "and", "or"])
    shapes = [f"min({a},{b})", f"max({a},{b})", f"up({a})", f"hd({a})", f"-({a})"]
    return pick.choice([f"({a}){sign}({b})"] * 5 + shapes)


def test_no_formula_at_all_is_shown_raw():
    pick = random.Random(1)
    for text in (any_formula(pick, 3) for _ in range(3000)):
        if len(text) <= 100:
            formula = read(text)
            said = [
                wording.amount(formula, COUNTERS, "HP"),
                wording.condition(formula, COUNTERS),
                wording.change(formula, "hp", COUNTERS),
                wording.set_to(formula, "hp", COUNTERS),
                wording.of_text(text),
            ]
            assert not RAW.search(" ".join(said)), text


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
async def test_a_player_sees_a_formula_only_in_details(world, ruleset):
    t = await play_by(world, FILE, ruleset)
    index, panel = await t.do(t.ann, "rules"), await t.do(t.ann, "houserules")
    pages = [index, panel, await t.do(t.ann, "log")]
    pages += [await t.do(t.ann, "houserules", name=n) for n in ("short.dice", "death_save_dc")]
    for label in ("Kinds", "When this,"):
        pages.append(await t.press(t.ann, await t.do(t.ann, "houserules"), label))
    for topic in controls_of(index.message)[0]["options"]:
        pages.append(await t.do(t.ann, "rules", topic=topic["value"]))
    for page in pages:
        options = [o for c in page.controls for o in c.get("options", ())]
        labels = [f"{o['label']} {o.get('description', '')}" for o in options]
        assert not RAW.search("\n".join([page.text, *labels]).replace("**", "")), page
    assert "Shock. Big blows leave marks. When someone takes damage" in panel
    assert "Short rest: Binding wounds needs light. The most Hit Dice" in panel
    details = (await t.press(t.ann, index, "Details")).text.replace("\\", "")
    assert "max(level, 5 * (hp < 3))" in details and "max_hp * 2" in details


async def test_a_counter_called_about_is_still_a_counter(world):
    t = await play_by(world, '[counters]\nabout = 1\n[[rules]]\nwhen = "damaged"\nabout = 2')
    await t.do(t.gm, "damage", character="Bran", amount="1")
    assert dict(t["Bran"].counters) == {"about": 3}
