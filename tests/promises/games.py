"""The games that are played at random."""

from contextlib import asynccontextmanager

from bot.engine import actions
from bot.service.config.admin import SetRuleset
from tests.support.monkey import GM, PLAYERS, playing
from tests.support.monkey.cast import NAMES, NEXT_DOOR, SHEETS

GAMES = {
    "xceptional": ("xceptional", None),
    "revisited-2014": ("revisited", "2014"),
    "revisited-2024": ("revisited", "2024"),
    "5e-2014": ("5e", "2014"),
    "5e-2024": ("5e", "2024"),
}
_NEXT_DOOR = {"xceptional": "xceptional", "revisited": "5e", "5e": "revisited"}


@asynccontextmanager
async def game(path, name, seed):
    """Two of the players have two characters, and another channel plays the same game."""
    ruleset, edition = GAMES[name]
    async with playing(path, ruleset, seed, undoing=True) as monkey:
        await monkey.do(GM, SetRuleset(_NEXT_DOOR[ruleset]), NEXT_DOOR)
        await monkey.create(PLAYERS[0], NAMES[3], SHEETS[ruleset][3])
        await monkey.create(PLAYERS[1], NAMES[4], SHEETS[ruleset][0])
        if edition:
            await monkey.type(GM, actions.HouseRule("edition", edition))
            await monkey.type(GM, actions.Traits(NAMES[3], "healer", "on"))
            await monkey.type(GM, actions.Traits(NAMES[0], "durable", "on"))
        yield monkey
