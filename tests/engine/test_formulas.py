from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.engine.dice import expressions
from bot.engine.dice.probability import outcomes
from bot.engine.dice.rolls import FairDice, Throw
from bot.engine.refusal import Refusal

VALUES = {"level": 5, "con": -1, "max_hp": 44, "damage": 27, "dice": 3, "rations": 0}
HIGHEST = FairDice(max)


def read(text):
    return expressions.read_formula(text, frozenset(VALUES))


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("2 + 3 * level", 17),
        ("MAX(10, Damage / 2)", 13),
        ("min(1, rations, 4)", 0),
        ("up(level / 2) + level / 2", 5),
        ("up(max(1, level / 4) + 1 / 3)", 3),
        ("con / 2", -1),
        ("up(con / 2)", 0),
        ("level / rations + up(1 / 0)", 0),
        ("min(1,200)", 1),
        ("(level >= 5) + (level > 5) + (level = 5) + (con != 0) + (con <= -1) + (con < -1)", 4),
        ("level == 5 or con > 0 and rations", 1),
        ("(level ≥ 5 or con > 0) and rations", 0),
        ("con or rations", 0),
        ("hd(dice) + 2d4", 38),
        ("hd(con)", 0),
        ("hd(9999)", 1000),
        ("hd(60) + 10d2 + hd(60)", 920),
        ("9999 * 9999 / 9999", 1),
        ("0 - 9999 - 9999", -9999),
        ("100d100", 9999),
    ],
)
def test_what_a_formula_comes_to(text, total):
    assert read(text).roll(VALUES, 10, "", HIGHEST).total == total


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no number"),
        ("levle / 2", "“levle” .* Did you mean level"),
        ("maxhp", "Did you mean max_hp"),
        ("2d6 fire", "“fire” is not a word"),
        ("1 < level < 9", "two comparisons"),
        ("min(1)", "two or more"),
        ("hd", "one value"),
        ("up(1, 2)", "one value"),
        ("2 level", "missing"),
        ("level * 0.5", "from “.5” on"),
        ("60d2 + 41d2", "too many dice"),
        ("1" + "+1" * 50, "101 characters"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(Refusal, match=cause):
        read(text)


def test_what_is_known_without_rolling():
    assert [read(text).constant for text in ("up(7/2)", "level", "d4", "hd(1)")] == [4, *[None] * 3]
    assert [read(text).has_dice for text in ("dice", "d4", "hd(1)")] == [False, True, True]
    assert read("hd(level) + con").names == {"level", "con"}
    assert str(read("MAX(10,(damage/2))+d4")) == "max(10, damage / 2) + 1d4"


def test_a_roll_reports_its_throws_and_needs_only_its_names():
    result = read("hd(dice) - d4").roll({"dice": 2}, 8, "Camp", HIGHEST)
    hit_dice, d4 = Throw(2, 8, "Camp", source="2d8"), Throw(1, 4, "Camp", source="1d4")
    assert result.rolls == ((hit_dice, (8, 8)), (d4, (4,)))


def test_the_number_of_hit_dice_may_itself_be_rolled():
    formula, eighths = read("hd(d2 - 1)"), {0: 4, 1: 1, 2: 1, 3: 1, 4: 1}
    chances = outcomes(lambda dice: formula.roll({}, 4, "", dice).total)
    assert chances == {total: Fraction(ways, 8) for total, ways in eighths.items()}


sound = st.recursive(
    st.sampled_from(["0", "2", "9999", "level", "con", "d2", "d3", "hd(d2-1)"]),
    lambda part: (
        st.builds("({}){}({})".format, part, st.sampled_from([*"+-*/<=", "and", "or"]), part)
        | st.builds("{}({},{})".format, st.sampled_from(["min", "max"]), part, part)
        | st.builds("{}({})".format, st.sampled_from(["up", "-"]), part)
    ),
    max_leaves=5,
)
pieces = st.sampled_from([*"019d+-*/(),<=>!x≤ ", "d6", "and", "or", "hd(", "up(", "min(", *VALUES])
long_chains = st.builds(
    lambda link, last: link * ((100 - len(last)) // len(link)) + last,
    st.sampled_from(["d2+", "-", "d2*-", "con or-", "1 or ", "(1<2)and", "hd(99)+", "2x"]),
    st.sampled_from(["d2", "(1)", "level"]),
)


@settings(max_examples=1000)
@given(sound | long_chains | st.lists(pieces, max_size=9).map("".join) | st.text())
def test_any_text_is_refused_or_keeps_to_the_limits(text):
    try:
        formula = read(text)
    except Refusal:
        return
    assert {read(str(formula))} == {formula}
    result = formula.roll(VALUES, 12, "", HIGHEST)
    assert abs(result.total) <= 9999
    assert sum(throw.count for throw, _ in result.rolls) <= 100
