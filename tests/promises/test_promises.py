"""The bot keeps its promises after every step of random play, under any mix of house rules."""

from contextlib import asynccontextmanager

import pytest

from bot.engine import actions
from bot.service.config.admin import SetRuleset
from tests.promises.checks import PROMISES
from tests.support.monkey import GM, PLAYERS, playing
from tests.support.monkey.cast import NAMES, NEXT_DOOR, SHEETS

STEPS, SEEDS, MOST_SEEDS = 400, 4, 20
# Each ruleset, and the one next door, to which its characters can move.
NEIGHBOURS = {"xceptional": "xceptional", "revisited": "5e", "5e": "revisited"}


@asynccontextmanager
async def game(path, ruleset, seed):
    """Start a game under random house rules, in which two players have two characters each."""
    async with playing(path, ruleset, seed, undoing=True) as monkey:
        await monkey.do(GM, SetRuleset(NEIGHBOURS[ruleset]), NEXT_DOOR)
        await monkey.mix_settings()
        await monkey.create(PLAYERS[0], NAMES[3], SHEETS[ruleset][3])
        await monkey.create(PLAYERS[1], NAMES[4], SHEETS[ruleset][0])
        if ruleset != "xceptional":
            await monkey.type(GM, actions.Traits(NAMES[3], "healer", "on"))
            await monkey.type(GM, actions.Traits(NAMES[0], "durable", "on"))
        yield monkey


def check(step):
    try:
        for promise in PROMISES:
            promise(step)
    except AssertionError as broken:
        broken.add_note("\n".join(map(repr, [*reversed(list(step.earlier())[:12]), step])))
        raise


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("ruleset", NEIGHBOURS)
async def test_every_promise_is_kept(ruleset, seed, tmp_path):
    async with game(tmp_path / "respite.db", ruleset, seed) as monkey:
        counted = 0
        for _ in range(STEPS):
            check(step := await monkey.step())
            counted += step.counted
    assert counted > STEPS / 10


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("ruleset", ["xceptional", "revisited"])
async def test_they_are_kept_when_plans_are_overtaken_by_events(ruleset, seed, tmp_path):
    async with game(tmp_path / "respite.db", ruleset, seed) as monkey:
        for _ in range(STEPS // 2):
            check(step := await monkey.step())
            if step.after.in_rest and monkey.pick.random() < 0.3:
                async for step in monkey.overtaken_plan():
                    check(step)


def notices(promise, step):
    """Return whether the promise fails once the step is doctored to break it."""
    false_step = PROMISES[promise](step)
    try:
        if false_step:
            promise(false_step)
    except AssertionError:
        return True
    return False


async def test_play_puts_every_promise_to_the_test_and_each_can_fail(tmp_path):
    """A change to the rules sends each seed down another path, so play goes on until it has."""
    unproven = list(PROMISES)
    for seed in range(MOST_SEEDS):
        for ruleset in NEIGHBOURS if unproven else ():
            async with game(tmp_path / f"{ruleset}-{seed}.db", ruleset, seed) as monkey:
                for _ in range(STEPS):
                    check(step := await monkey.step())
                    unproven = [promise for promise in unproven if not notices(promise, step)]
    assert not [promise.__name__ for promise in unproven]
