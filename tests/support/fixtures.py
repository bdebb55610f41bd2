"""Fixtures for every test, and Hypothesis's settings. `tests/conftest.py` loads this plugin."""

import logging
import shutil
from functools import cache, partial
from pathlib import Path

import pytest
from hypothesis import HealthCheck, is_hypothesis_test, settings

from bot.catalogue import BY_KEY
from bot.games.dnd5e.commands.forecast import figures
from bot.store import opening
from bot.ui import live
from bot.ui.live_cards import Board
from tests.support.direct.world import DirectWorld
from tests.support.table import BRAN, MIRA, World

# Here `world` has no Discord or database, unless the test is marked `real_bot`.
RULES = ("tests/dnd5e/", "tests/play/", "tests/rulesets/", "tests/town/")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    if is_hypothesis_test(item.obj):
        item.add_marker("slow")


@pytest.fixture(scope="session")
def patch_session():
    with pytest.MonkeyPatch.context() as patch:
        yield patch


@pytest.fixture(autouse=True, scope="session")
def own_data_folder(patch_session, tmp_path_factory):
    patch_session.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(autouse=True, scope="session")
def no_waiting(patch_session):
    """SimCord waits out any timer due within seconds. `env.advance_time` reaches later ones."""
    retry_delay = live.retry_delay
    patch_session.setattr(live, "retry_delay", lambda n: retry_delay(n) if n > 1 else 0)
    patch_session.setattr(Board, "edit_interval", 0)


@pytest.fixture(autouse=True, scope="session")
def few_weeks(patch_session):
    """Any test may press Try these rules, which would otherwise take seconds."""
    patch_session.setattr(figures, "WEEKS", 3)


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "respite.db"
    opening.migrate(path, BY_KEY)
    return path


@pytest.fixture(scope="session")
def upgraded(tmp_path_factory):
    """A function from an old database to a copy that is upgraded, once for all the tests."""

    @cache
    def upgrade(old):
        path = Path(shutil.copy(old, tmp_path_factory.mktemp("upgraded")))
        opening.migrate(path, BY_KEY)
        return path

    return upgrade


@pytest.fixture
async def real_world(tmp_path, empty_database, caplog):
    """The bot apologises for a crash, so a test fails on any error that it did not clear."""
    path = shutil.copyfile(empty_database, tmp_path / "respite.db")
    async with World(path) as world:
        yield world
    errors = [r for r in caplog.get_records("call") if r.levelno >= logging.ERROR]
    assert not errors, logging.Formatter().format(errors[0])


@pytest.fixture
def whole_month():
    """A change of rule plays a month to see if it harms anyone. Without this it plays two days."""


@pytest.fixture
def world(request, monkeypatch):
    test = request.node
    is_real = request.config.getoption("--real-bot") or test.get_closest_marker("real_bot")
    if "whole_month" not in request.fixturenames:
        monkeypatch.setattr(figures, "quiet_month", partial(figures.quiet_month, length=2))
    if is_real or not test.nodeid.startswith(RULES):
        return request.getfixturevalue("real_world")
    return DirectWorld()


@pytest.fixture
async def xceptional(world):
    """Xceptional. Ann's Bran is the patient, and Bob's Mira heals at target 6."""
    table = await world.server.table("xceptional")
    await table.create(table.ann, "Bran", "3", "2", "3", "", "2")
    await table.create(table.bob, "Mira", "2", "3", "2", "2", "1")
    return table


@pytest.fixture
async def revisited(world):
    """Healing Revisited. Ann's Bran is the worked examples' Bran, and Bob's Mira the medic."""
    table = await world.server.table("revisited")
    await table.create(table.ann, "Bran", *BRAN)
    await table.create(table.bob, "Mira", *MIRA)
    return table
