"""Counting work."""

from contextlib import suppress

import pytest

from bot.engine import budget
from bot.engine.budget import Budget, OverBudget
from bot.engine.dice import expressions
from bot.engine.dice.probability import outcomes
from bot.engine.dice.rolls import FairDice, ReplayDice, Throw


def test_a_caller_can_ask_for_a_budget_and_keep_what_it_paid_for():
    done = []
    with suppress(OverBudget), Budget(100):
        for run in range(1000):
            budget.spend(30)
            done.append(run)
    assert done == [0, 1, 2]
    budget.spend(10**12)  # with none in force


def test_a_budget_inside_another_spends_from_both_and_a_replay_goes_on_from_there():
    request = Budget(100)
    with request, Budget(1000) as part:
        budget.spend(60)
    assert (request.spent, part.spent) == (60, 60)
    with pytest.raises(OverBudget), request, Budget(1000):
        budget.spend(60)


def test_cached_work_costs_the_same_whether_or_not_it_was_in_the_cache():
    worked_out = []

    @budget.cached(1)
    def double(number):
        worked_out.append(number)
        budget.spend(number)
        return 2 * number

    for _ in range(2):
        with Budget() as request:
            assert [double(n) for n in (5, 5, 7, 5)] == [10, 10, 14, 10]
        assert request.spent == 12
    assert worked_out == [5, 7, 5, 7, 5]


def test_a_longer_formula_costs_more():
    costs = []
    for text in ("hp", "hp+" * 30 + "hp"):
        with Budget() as request:
            expressions.read_formula(text, frozenset({"hp"})).roll({"hp": 1}, 8, "", FairDice(max))
        costs.append(request.spent)
    assert 0 < 2 * costs[0] < costs[1]


def test_exact_odds_stop_when_the_budget_runs_out():
    with pytest.raises(OverBudget), Budget(10_000):
        outcomes(lambda dice: tuple(dice.roll(Throw(1, 20, "")) for _ in range(20)))


def test_kept_dice_fall_as_they_did_and_roll_only_what_is_new():
    faces = iter(range(1, 20))
    dice = ReplayDice(FairDice(lambda low, high: next(faces)))
    bran, mira = (Throw(1, 20, "Save", whose=name) for name in ("Bran", "Mira"))
    assert [dice.roll(throw) for throw in (bran, bran, mira)] == [(1,), (2,), (3,)]
    dice.rewind()
    assert [dice.roll(throw) for throw in (mira, mira, bran)] == [(3,), (4,), (1,)]
