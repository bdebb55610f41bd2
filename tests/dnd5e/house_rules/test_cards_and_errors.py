"""Cards that agree with the sheet once rules have run, and errors that name their cause."""

import pytest

from bot.engine.dice.expressions import read_formula
from bot.engine.parsing import read_display_name
from bot.engine.refusal import Refusal
from bot.games.dnd5e.house_rules import checking
from bot.games.dnd5e.house_rules.loading import house_rules
from bot.games.dnd5e.state import rules_of
from tests.dnd5e.house_rules.test_cheating_death import rule, save
from tests.dnd5e.house_rules.test_editing import edit, rules
from tests.support.fifth_edition import hurt, play_by, rolling, start

cases = pytest.mark.parametrize


def title(seen):
    return seen.message.embeds[0].title


@cases(
    ("when", "effect", "roll", "verdict", "state"),
    [
        ("wakes", "state = 'dying'", [20], "is still dying", "dying"),
        ("death-save", "state = 'stable'", [5, 2], "is stable", "stable"),
        ("death-save", "hp = 3", [5], "wakes", "hp"),
        ("death-save", "dies = true", [15], "dies", "dead"),
    ],
)
async def test_a_saves_title_is_how_the_rules_leave_them(world, when, effect, roll, verdict, state):
    t = await play_by(world, rule(when, effect))
    await hurt(t, "Bran", 44)
    seen = await save(t, *roll)
    assert getattr(t["Bran"], state)
    assert title(seen) == f"Death save: Bran {verdict}"


@cases("by_damage", [False, True])
async def test_a_card_has_one_count_of_failures(world, by_damage):
    t = await play_by(world, "saves_to_die = 10\n" + rule("fails-save", "failures = 2"))
    await hurt(t, "Bran", 44)
    seen = await (hurt(t, "Bran", 1) if by_damage else save(t, 5))
    assert t["Bran"].failures == 3
    assert {part.split()[-1] for part in seen.text.split("/10")[:-1]} == {"3"}


@cases(
    ("options", "roll", "words"),
    [
        ({"method": "stabilise"}, [2], "Mira tends Bran"),
        ({"method": "check"}, [19, 2], "Mira tends Bran"),
        ({"amount": "5"}, [], "no gain"),
    ],
)
async def test_help_that_a_rule_undoes_is_not_claimed(world, options, roll, words):
    t = await play_by(world, "".join(rule(e, "state = 'dying'") for e in ("stabilised", "wakes")))
    await hurt(t, "Bran", 44)
    seen = await t.do(t.bob, "heal", roll, patient="Bran", **options)
    assert t["Bran"].dying
    assert title(seen).endswith(words)


@cases(
    ("text", "faces", "total"),
    [
        ("(level > 5) * 1d6 + 1d4", [3], 3),
        ("hd(2) * (level - 5)", [], 0),
        ("1d6 * (1d20 >= 15)", [14], 0),
        ("1d6 * (1d20 >= 15)", [15, 4], 4),
        ("1d6 * level", [2], 10),
    ],
)
def test_only_dice_that_count_are_rolled(text, faces, total):
    with rolling(*faces) as dice:
        result = read_formula(text, frozenset(["level"])).roll({"level": 5}, 10, "HP", dice)
    assert (result.total, [face for roll in result.rolls for face in roll.faces]) == (total, faces)


@cases("kind", ["long", "camp"])
async def test_a_sleeps_formulas_read_the_hours_awake_at_bedtime(world, kind):
    formulas = "hp = 'hours_awake'\ndice_back = 'hours_awake / 4'\ndice_back_when = 'after'\n"
    camp = "[rests.camp]\nlike = 'long'\ncounts_as = 'short'\n"
    t = await play_by(world, f"[rests.long]\n{formulas}{camp}")
    await t.adjust("Bran", hp=1, d10=0)
    await t.do(t.gm, "time advance", duration="13h")
    await t.rest(kind)
    assert t["Bran"].hp == 1 + 13
    if t.state.rest:
        await t.press(t.gm, t.card, "Finish")
    assert t["Bran"].dice_spent == 5 - 3


@cases(("typed", "change"), [("5", -5), ("-5", -5), ("+5", 5), ("level + 1", -6)])
async def test_a_wounds_form_and_its_page_read_max_hp_alike(world, typed, change):
    t = await start(world, "5e")
    form = await t.press(t.gm, await rules(t), "Add a wound")
    page = await t.submit(t.gm, form, "damaged", "Gash", typed, "", "")
    made = t.state.house_rules
    page = await edit(t, page, "an effect", "max HP", "1")
    page = await edit(t, page, "an effect", "max HP", typed)
    assert t.state.house_rules == made
    await edit(t, page, "an effect", "max HP", None)  # as the form shows it
    await hurt(t, "Bran", 1)
    assert [injury.max_hp for injury in t["Bran"].injuries] == [change]


async def add_kind(t, name):
    kinds = await t.press(t.gm, await t.do(t.gm, "houserules"), "Kinds of rest")
    return await t.submit(t.gm, await t.press(t.gm, kinds, "Add a kind"), name, "long", "", "")


async def test_kinds_of_rest_go_by_their_names(world):
    t = await start(world, "5e")
    await add_kind(t, "Tier 1 camp")
    await add_kind(t, "Tier 2 camp")
    await t.house(**{"tier_1_camp.name": "Bivouac"})
    await add_kind(t, "Tier 1 camp")
    names = [kind.name for kind in rules_of("5e", t.state).rests.values()]
    assert names[2:] == ["Bivouac", "Tier 2 camp", "Tier 1 camp"]
    await t.refused(t.do(t.gm, "rest", kind="nap"), "Long rest, Bivouac, Tier 2 camp")
    await t.do(t.gm, "rest", kind="biv")
    assert t.state.rest.kind == "tier_1_camp"


def test_a_name_wins_over_the_key_of_something_renamed():
    names = {"camp": "Bivouac", "camp_2": "Camp"}
    assert [read_display_name("a kind", text, names) for text in ("Camp", "camp")] == [
        "camp_2",
        "camp",
    ]


@cases(
    ("words", "most"), [("daily", 1), ("Once daily", 1), ("twice daily", 2), ("3 times daily", 3)]
)
def test_daily_is_a_limit(words, most):
    text = (
        f"[rests.short]\nlimit = '{words}'\n[actions.pray]\nhp = 1\nlimit = '{words} for the party'"
    )
    checking.from_file("5e", text)
    house = house_rules("5e", {}, text)
    for limit in (house.rests["short"].limit, house.actions["pray"].limit):
        assert (limit.most, limit.per) == (most, "day")


@cases(
    ("text", "cause"),
    [
        ('medicine_dc = "8+level"', "whole number, and no formula"),
        (rule("falls", "temp = '(1+con)d4'"), "how many dice to roll"),
        (rule("falls", "temp = 'level d4'"), "how many dice to roll"),
        (rule("falls", "temp = '25%'"), "has a percentage"),
        ("[rests.long]\nhp = '25%'", "has a percentage"),
        (rule("fals", "name = 'Shock: bad'", "hp = 1"), "rules[1].when, in “Shock: bad”: "),
        ("[[tables.scars]]\nname = 'Limp'\nhp = [1]", "tables.scars[1].hp, in “Limp”: "),
    ],
)
def test_an_error_names_its_cause(text, cause):
    with pytest.raises(Refusal) as refused:
        checking.from_file("5e", text)
    assert cause in str(refused.value)
