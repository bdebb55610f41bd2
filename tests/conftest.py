import gc
import logging
import shutil
from functools import partial

import pytest
from hypothesis import HealthCheck, is_hypothesis_test, settings

from bot.catalogue import RULESETS
from bot.games.dnd5e.commands.forecast import figures
from bot.store import opening
from bot.ui import live
from bot.ui.live_cards import Board
from tests.support.direct.world import DirectWorld
from tests.support.table import BRAN, MIRA, World

# Real processes, browsers, long random play and the largest cards. Hypothesis's tests are slow too.
SLOW = (
    "tests/host/",
    "tests/promises/",
    "tests/test_fuzzer.py",
    "tests/test_random_play.py",
    "tests/ui/test_largest_party.py",
)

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


def pytest_addoption(parser):
    parser.addoption("--real-bot", action="store_true", help="play every test in SimCord")


def pytest_configure():
    # Each test throws a whole bot away, and at the usual pace collecting takes a tenth of the run.
    gc.set_threshold(100_000)


def pytest_ignore_collect(collection_path, config):
    """The quick loop does not even import the slow folders. None leaves the choice to pytest."""
    slow = [config.rootpath / name for name in SLOW]
    return (config.option.markexpr == "not slow" and collection_path in slow) or None


def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(SLOW) or is_hypothesis_test(item.obj):
            item.add_marker("slow")


def pytest_collection_finish():
    gc.freeze()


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
    opening.migrate(path, {ruleset.key: ruleset for ruleset in RULESETS}, opening.MIGRATIONS)
    return path


@pytest.fixture
async def real_world(tmp_path, empty_database, caplog):
    """The bot apologises for a crash, so a test fails on any error that it did not clear."""
    path = shutil.copyfile(empty_database, tmp_path / "respite.db")
    async with World(path) as world:
        yield world
    errors = [r for r in caplog.get_records("call") if r.levelno >= logging.ERROR]
    assert not errors, logging.Formatter().format(errors[0])


@pytest.fixture
def world(request, monkeypatch):
    test = request.node
    is_real = request.config.getoption("--real-bot") or test.get_closest_marker("real_bot")
    if is_real or not test.nodeid.startswith(RULES):
        return request.getfixturevalue("real_world")
    # Each change of rule plays a month to see if it harms anyone. The forecast's tests read that.
    monkeypatch.setattr(figures, "quiet_month", partial(figures.quiet_month, length=2))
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
