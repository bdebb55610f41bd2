"""Under any mix of ticks, a fed party that sleeps every night comes to no harm."""

import random
from itertools import combinations

import pytest
import tomli_w

from bot.catalogue import BY_KEY
from bot.engine.actions import Advance, Approve, AskRest, Finish, GoTo, Skip, Supplies
from bot.engine.budget import Budget
from bot.engine.dice.rolls import FairDice
from bot.engine.state import DAY, HOUR, MAX_DAYS, MAX_PRESENT
from bot.games.dnd5e.commands.house_rules.ticks import TICKS
from bot.games.dnd5e.house_rules.loading import READY_MADE
from bot.play.simulation import load, step, with_party

HERO = ["30", "4d10", "+2", "0", "0"]
MONTH, PACK = 30, 400
NO_LUCK = FairDice(min)  # every save that is called for fails
everywhere = pytest.mark.parametrize(
    ("preset", "where"), [(p, w) for p in ("5e", "revisited") for w in ("wild", "haven")]
)


def play(game, action):
    return step(game, action, NO_LUCK).game


def set_out(preset, where, use, dials, size=2):
    game = load(BY_KEY[preset], tomli_w.dumps({"use": use, **dials}))
    game = with_party(game, {f"Hero {n}": HERO for n in range(size)})
    for name in game.house.supplies:
        game = play(game, Supplies(f"+{PACK - 10} {name}", "party"))
    return play(game, GoTo(where)) if where == "haven" else game


def ticked(preset, where, ticks):
    use = [tick.name for tick in ticks if not tick.value]
    return set_out(preset, where, use, {tick.name: tick.value for tick in ticks if tick.value})


def a_night(game):
    """Take the best sleep that a player can ask for, and see the day out if it has not ended."""
    kind = next(k for k in ("long", "camp") if k not in game.rests_elsewhere())
    game = play(play(game, AskRest(kind)), Approve())
    game = play(game, Finish()) if game.campaign.rest else game
    is_epic = game.house.rests[kind].length < 8 * HOUR
    return play(game, Advance("06:00")) if is_epic else game


def check(game, ticks):
    dawns = (game.campaign.clock - 6 * HOUR) // DAY
    eaten = 0 if game.campaign.haven else dawns
    for character in game.campaign.characters.values():
        sheet, packs = character.sheet, character.sheet.counter_values(game.house)
        assert not (sheet.dead or sheet.exhaustion), ticks
        assert all(packs[name] == PACK - eaten for name in game.house.supplies), ticks
    return dawns


@pytest.mark.slow
@everywhere
def test_every_pair_of_ticks(preset, where):
    for pair in combinations(TICKS, 2):
        game = ticked(preset, where, pair)
        for _ in range(4):  # past R7's 72 hours
            check(game := a_night(game), pair)
        assert check(play(game, Skip(MONTH - 4, where=where)), pair) >= MONTH


@pytest.mark.slow
@everywhere
def test_larger_mixes_night_by_night(preset, where):
    pick = random.Random(f"{preset} {where}")
    for _ in range(12):
        ticks = pick.sample(TICKS, pick.randint(3, len(TICKS)))
        game = ticked(preset, where, ticks)
        while check(game, ticks) < MONTH:
            game = a_night(game)


def exhaustion(game):
    return [c.sheet.exhaustion for c in game.campaign.characters.values()]


def to_each(game, amount):
    for name in game.house.supplies:
        game = play(game, Supplies(f"{amount:+} {name}", "party"))
    return game


@pytest.mark.parametrize("preset", ["5e", "revisited"])
def test_after_a_hungry_dawn_a_day_of_food_each_day_leaves_nobody_worse(preset):
    pick = random.Random(preset)
    rations = next(tick for tick in TICKS if tick.name == "rations")
    for _ in range(12):
        others = [tick for tick in TICKS if tick is not rations]
        ticks = [rations, *pick.sample(others, pick.randint(0, len(others)))]
        game = play(to_each(ticked(preset, "wild", ticks), -PACK), Advance("06:00"))
        assert all(exhaustion(game)), ticks
        for _ in range(10):
            was, kind = exhaustion(game), game.house.night_rest
            game = a_night(to_each(game, max(1, kind.length // DAY)))
            assert all(now <= then for now, then in zip(exhaustion(game), was, strict=True)), ticks
            assert not any(c.sheet.without for c in game.campaign.characters.values()), ticks


@pytest.mark.slow
@everywhere
def test_a_year_for_the_largest_party_keeps_within_the_budget(preset, where):
    game = set_out(preset, where, list(READY_MADE), {}, MAX_PRESENT)
    with Budget():
        game = play(game, Skip(MAX_DAYS, where=where))
    assert check(game, "all") == MAX_DAYS
