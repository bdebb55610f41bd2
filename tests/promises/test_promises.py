"""The bot keeps its word after every step of random play.

1. What was agreed is what happens.
2. Nothing scarce is wasted without a word.
3. Life and death are never hidden.
4. A correction changes what was meant, and no more.
5. Nothing on the screen is false.
"""

import pytest

from tests.promises.checks import CHECKS
from tests.promises.games import GAMES, game
from tests.promises.reach import WANTED, reached
from tests.promises.reading import edition_of

STEPS = 500
LEAST_SEEDS, MOST_SEEDS = 2, 40


def check(step):
    try:
        for promise in CHECKS:
            promise(step)
    except AssertionError as broken:
        broken.add_note("\n".join(map(repr, [*reversed(list(step.earlier())[:12]), step])))
        raise


@pytest.mark.parametrize("name", GAMES)
async def test_play_that_reaches_everything_keeps_every_promise(name, tmp_path):
    """A change to the rules sends each seed down another path, so it plays on until it has."""
    unreached = set(WANTED[name])
    for seed in range(MOST_SEEDS):
        if seed >= LEAST_SEEDS and not unreached:
            break
        async with game(tmp_path / f"{seed}.db", name, seed) as monkey:
            for _ in range(STEPS):
                check(step := await monkey.step())
                if step.ruleset is monkey.ruleset and plays_its_edition(step, name):
                    unreached -= reached(step)
    assert not unreached


def plays_its_edition(step, name):
    _, edition = GAMES[name]
    return edition in (None, edition_of(step.ruleset, step.before))
