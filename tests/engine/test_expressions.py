import operator
from fractions import Fraction

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.engine.dice.evaluation import TooCostly
from bot.engine.dice.expressions import read_expression
from bot.engine.dice.probability import outcomes
from bot.engine.dice.rolls import FairDice, Throw
from bot.engine.real_dice import TableDice
from bot.engine.refusal import Refusal
from tests.support.table import LoadedDice


@pytest.mark.parametrize(
    ("typed", "tidy", "lowest", "highest"),
    [
        ("7", "7", 7, 7),
        ("2D4 + 2", "2d4+2", 4, 10),
        ("d8+3", "1d8+3", 4, 11),
        ("+3", "3", 3, 3),
        ("-1d4", "−1d4", -4, -1),
        (" 3 d 6 ", "3d6", 3, 18),
        ("29/2", "29/2", 14, 14),
        ("-7/2", "−7/2", -4, -4),
        ("(2d6 − 1) × 3 ÷ 2", "(2d6−1)×3/2", 1, 16),
        ("8d6 x2", "8d6×2", 16, 96),
        ("10-(1d4-1)", "10−(1d4−1)", 7, 10),
        ("(1d4-3)*(1d6-4)", "(1d4−3)×(1d6−4)", -4, 6),
        ("２ｄ６＋１", "2d6+1", 3, 13),
        ("1,000", "1000", 1000, 1000),
        ("007", "7", 7, 7),
        ("1\u200b2", "12", 12, 12),
        ("9999", "9999", 9999, 9999),
        ("20000/4", "20000/4", 5000, 5000),
        ("100d2", "100d2", 100, 200),
        ("99d100", "99d100", 99, 9900),
        ("(" * 49 + "12" + ")" * 49, "12", 12, 12),
    ],
)
def test_what_people_type(typed, tidy, lowest, highest):
    expression = read_expression(typed)
    assert (str(expression), expression.lowest, expression.highest) == (tidy, lowest, highest)
    assert expression.has_dice == ("d" in tidy)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (" ", "no number"),
        ("1" + "+0" * 50, "101 characters"),
        ("(" * 1_000_000, "1,000,000 characters"),
        ("101d2", "too many dice"),
        ("60d2-41d2", "too many dice"),
        ("9" * 90 + "d6", "too many dice"),
        ("1d1", "d2 to d100"),
        ("1d101", "d2 to d100"),
        ("0d6", "no dice"),
        ("10000", "could pass 9,999"),
        ("100d100", "could pass 9,999"),
        ("1-99999", "could pass −9,999"),
        ("d100*d100*d100*d100*d100/400000000", "A step of .* could pass 99,999"),
        ("1/0", "divide by zero"),
        ("6/(1d4-2)", "divide by zero"),
        ("2²", "power"),
        *((text, "missing") for text in ("2+", "(2", "2)", "()", "2 3", "2(3)", "9**9", "4//2")),
        *((text, "not a number") for text in ("2d", "8d6x", "2.5", "1,5", "1e3", "1_0", "exit()")),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_cause(typed, cause):
    with pytest.raises(Refusal, match=cause):
        read_expression(typed)


def test_names_stand_for_numbers():
    names = {"@prof": 3, "@classes.blood-hunter.levels": 4, "@mod": -1, "@model": 10}
    assert read_expression("@classes.blood-hunter.levels*2-@prof-@mod+@model", names).lowest == 16
    for unknown in ("@level", "@profs", "@prof2"):
        with pytest.raises(Refusal):
            read_expression(unknown, names)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("3d10 + 2d6 + d10", ({10: 4, 6: 2}, 0)),
        ("2*3 + (1d4 - 1)", ({4: 1}, 5)),
        ("-2", ({}, -2)),
        ("5-1d4", None),
        ("2*1d4", None),
    ],
)
def test_a_plain_sum(typed, expected):
    assert read_expression(typed).sum_of_dice() == expected


def test_each_term_is_one_throw():
    d4, two_d6 = Throw(1, 4, "Smite", source="1d4"), Throw(2, 6, "Smite", source="2d6")
    dice = TableDice(((d4, (3,)), (two_d6, (5, 6))), LoadedDice())
    result = read_expression("(2d6 - d4) / 3 + 1").roll("Smite", dice)
    assert result.total == 3
    assert result.rolls == ((two_d6, (5, 6)), (d4, (3,)))


def exactly(die):
    return {total: Fraction(ways, die.denominator()) for total, ways in die.items()}


def test_large_pools_agree_with_icepool():
    assert read_expression("3d20+2").chances() == exactly(3 @ icepool.d20 + 2)
    assert read_expression("40d6/2").chances() == exactly((40 @ icepool.d6) // 2)


@pytest.mark.parametrize("text", ["99d100", "d99 * d99", "d50 * d50 / d50"])
def test_costly_chances_are_not_attempted(text):
    with pytest.raises(TooCostly):
        read_expression(text).chances()


def test_rolling_gives_the_same_chances():
    expression = read_expression("(2d4-1d3)*2/1d2")
    assert outcomes(lambda dice: expression.roll("", dice).total) == expression.chances()


def _joined(left, sign, right):
    does = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv}
    if sign == "/" and right[1].min_outcome() <= 0 <= right[1].max_outcome():
        return f"-({left[0]})", -left[1]
    return f"({left[0]}){sign}({right[0]})", does[sign](left[1], right[1])


texts_with_dice = st.recursive(
    st.integers(-6, 6).map(lambda n: (str(n), icepool.Die([n])))
    | st.builds(lambda n, d: (f"{n}d{d}", n @ icepool.d(d)), st.integers(1, 2), st.integers(2, 4)),
    lambda part: st.builds(_joined, part, st.sampled_from("+-*/"), part),
    max_leaves=4,
)


@settings(max_examples=200)
@given(texts_with_dice)
def test_any_expression_agrees_with_icepool(pair):
    text, die = pair
    expression = read_expression(text)
    assert expression.chances() == exactly(die)
    assert expression.roll("", FairDice(max)).total in die.outcomes()
    assert (expression.lowest, expression.highest) == (die.min_outcome(), die.max_outcome())
    assert {read_expression(str(expression))} == {expression}


pieces = st.sampled_from([*"0123456789dD+-*/() ,.x×÷−", "d6", "2d4", "100", "fire"])


@settings(max_examples=1000)
@given(st.lists(pieces, max_size=9).map("".join) | st.text(), st.randoms(use_true_random=False))
def test_any_text_is_refused_or_rolls_within_its_bounds(text, random):
    try:
        expression = read_expression(text)
    except Refusal:
        return
    total = expression.roll("", FairDice(random.randint)).total
    assert -9999 <= expression.lowest <= total <= expression.highest <= 9999
