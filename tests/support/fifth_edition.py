"""Sheets, dice and tables for the tests of fifth edition."""

from contextlib import contextmanager
from textwrap import dedent

from bot.games.dnd5e.house_rules.loading import house_rules
from bot.games.dnd5e.rules import recovery
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.rules.rest import Progress
from bot.games.dnd5e.rules.rest_length import RequestedRest
from bot.games.dnd5e.rules.sheet import Pool, Sheet, Traits
from bot.games.dnd5e.text.rest_kinds import Clock5e
from tests.support.table import BRAN, MIRA, LoadedDice, no_forecast


def rules(preset="5e", **settings):
    return house_rules(preset, {name: str(value) for name, value in settings.items()})


OLD, NEW = rules(edition=2014), rules(edition=2024)


def scene(house, dice=None):
    return Scene(house, dice or LoadedDice())


def resting(sheet, kind, house, bonuses=(), **progress):
    return Patient(sheet, Progress(**progress), house.rests[kind], house, bonuses)


def slept(sheet, kind, house, hours=8, now=0, restores=True):
    """The sheet once a rest has been approved."""
    asked, scene = RequestedRest(house.rests[kind], now), Scene(house, LoadedDice(), now)
    lived = recovery.pass_rest_hours_alone(sheet, asked, hours * 60, restores, scene)
    return recovery.wake_from_rest(lived, sheet, asked.kind, restores, scene).sheet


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
    usual = next(r for r in world.rulesets if r.key == ruleset).bind(table.state).setting_values()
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


async def upload(table, text, who=None):
    """Give /houserules a file, and return its answer."""
    data = text if isinstance(text, bytes) else dedent(text).encode()
    return await table.do(who or table.gm, "houserules", file=("rules.toml", data))


async def play_by(world, text, ruleset="5e"):
    """A table that plays by this file of house rules."""
    table = await start(world, ruleset)
    with no_forecast():
        seen = await upload(table, text)
        assert not (await table.press(table.gm, seen, "Confirm")).private
    return table


async def use(table, *names):
    for name in names:
        await table.house(use=name)
