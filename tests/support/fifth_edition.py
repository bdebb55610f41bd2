"""Sheets, dice and tables for the tests of fifth edition."""

from contextlib import contextmanager

from bot.games.dnd5e.rules.editions import EDITIONS
from bot.games.dnd5e.rules.sheet import Pool, Sheet, Traits
from bot.games.dnd5e.text.times import Clock5e
from tests.support.table import BRAN, MIRA, LoadedDice

OLD, NEW = EDITIONS["2014"], EDITIONS["2024"]


def bran(**changes):
    """44 HP, 5d10 and Con +2. A change may name a trait."""
    traits = {name: changes.pop(name) for name in Traits.__struct_fields__ if name in changes}
    usual = {"max_hp": 44, "hp": 44, "dice": (Pool(10, 5, 5),), "con": 2}
    return Sheet(**usual | changes, traits=Traits(**traits))


@contextmanager
def rolling(*faces):
    """Dice that show these faces, all of which must be used."""
    dice = LoadedDice()
    dice.load(*faces)
    yield dice
    assert not dice.faces


async def start(world, ruleset, **settings):
    """Ann's Bran and Bob's Mira."""
    table = await world.server.table(ruleset)
    await table.create(table.ann, "Bran", *BRAN)
    await table.create(table.bob, "Mira", *MIRA)
    usual = next(r for r in world.rulesets if r.key == ruleset).settings_in(table.state)
    await table.house(**{name: value for name, value in settings.items() if usual[name] != value})
    return table


async def give(table, name, **traits):
    for trait, value in traits.items():
        options = {"trait": trait.replace("_", "-"), "value": "on" if value is True else value}
        seen = await table.do(table.gm, "character traits", character=name, **options)
        assert not seen.private, seen


async def hurt(table, name, amount, roll=(), **options):
    return await table.do(table.gm, "damage", roll, character=name, amount=amount, **options)


def clock(table):
    return Clock5e().time(table.state.clock)
