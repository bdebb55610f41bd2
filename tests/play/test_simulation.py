"""The rules with no Discord."""

import random

import pytest

from bot.catalogue import BY_KEY
from bot.engine.actions import Approve, AskRest, Damage, Exhaust, Finish, Heal, Orders, Skip
from bot.engine.budget import Budget, OverBudget
from bot.engine.dice.rolls import FairDice
from bot.engine.refusal import Refusal
from bot.games.dnd5e.house_rules.loading import house_rules
from bot.play.simulation import load, simulate, step, with_party
from tests.support.table import LoadedDice

BRAN = ["30", "4d10", "+2", "0", "0"]
DEADLY = """
exhaustion_kills = 3
use = ["exhaustion-at-0", "half-healing"]
"""


def with_bran(rules="", key="5e"):
    return with_party(load(BY_KEY[key], rules), {"Bran": BRAN})


def bran(game):
    return game.campaign.characters[1].sheet


def a_bad_day(game):
    yield Damage("Bran", "30")
    yield Heal("Bran", "magic", amount="1")
    yield AskRest("long")
    game = yield Approve()
    if game.campaign.rest:
        yield Finish()


@pytest.mark.parametrize(("rules", "exhaustion"), [("", 0), (DEADLY, 1)])
def test_a_step_runs_the_tables_rules(rules, exhaustion):
    game = with_bran(rules)
    fallen = bran(step(game, Damage("Bran", "30"), LoadedDice()).game)
    assert (fallen.hp, fallen.exhaustion) == (0, exhaustion)
    assert bran(game).hp == 30


def test_a_dial_in_the_text_counts_and_a_warning_is_accepted():
    assert bran(step(with_bran(DEADLY), Exhaust(3, "Bran"), LoadedDice()).game).dead
    assert not bran(step(with_bran(), Exhaust(3, "Bran"), LoadedDice()).game).dead
    assert house_rules("5e", {}, DEADLY).exhaustion_kills == 3
    assert house_rules("5e", {"exhaustion_kills": "4"}, DEADLY).exhaustion_kills == 4


def test_a_file_that_changes_nothing_loads():
    assert load(BY_KEY["5e"], 'based_on = "5e"').campaign == load(BY_KEY["5e"]).campaign


def test_mistakes_are_named():
    with pytest.raises(Refusal, match=r"(?s)exhaustion_kils.*exhaustion_kills"):
        load(BY_KEY["5e"], "exhaustion_kils = 3")
    with pytest.raises(Refusal, match="Xceptional"):
        load(BY_KEY["xceptional"], DEADLY)
    with pytest.raises(Refusal, match="Max HP"):
        with_party(load(BY_KEY["5e"]), {"Bran": ["lots", *BRAN[1:]]})
    with pytest.raises(Refusal, match="Bran needs one answer for each"):
        with_party(load(BY_KEY["5e"]), {"Bran": ["30"]})
    with pytest.raises(Refusal, match="Which kind of rest"):
        step(with_bran(), AskRest(), LoadedDice())


@pytest.mark.parametrize(("rules", "hp"), [("", 30), (DEADLY, 16)])
def test_a_script_is_played_to_its_end(rules, hp):
    *_, last = simulate(with_bran(rules), a_bad_day, LoadedDice())
    assert bran(last.game).hp == hp and last.game.campaign.rest is None


def test_a_budget_stops_a_script_with_no_end():
    def for_ever(game):
        while True:
            yield from a_bad_day(game)

    with pytest.raises(OverBudget), Budget(20_000):
        list(simulate(with_bran(), for_ever, LoadedDice()))


@pytest.mark.parametrize("seed", range(5))
def test_a_card_changes_nothing_that_happens(seed):
    rules = 'use = ["lingering-injuries", "exhaustion-on-waking", "rations"]'
    actions = [Damage("Bran", "2d6+28"), Heal("Bran", "magic", amount="1d4")]
    actions += [AskRest("long"), Approve(), Skip(3, rules=True)]

    def played(card):
        dice, game = FairDice(random.Random(seed).randint), with_bran(rules, "revisited")
        game = step(game, Orders("Bran", "dice"), dice, ["spend"]).game
        for action in actions:
            taken = step(game, action, dice, card=card)
            game = taken.game
            yield game.campaign, [event.headline for event in taken.events]
        assert (taken.card is not None) == card

    assert list(played(card=False)) == list(played(card=True))


def test_xceptional_is_played_the_same_way():
    game = load(BY_KEY["xceptional"])
    game = with_party(game, {"Bran": ["3"] * len(game.sheets.form)})
    kind = next(iter(game.ruleset.choices["damage"]))
    assert bran(step(game, Damage("Bran", "2", kind), LoadedDice()).game).hits == 2
