import logging

import pytest
from hypothesis import HealthCheck, settings

from tests.support.table import BRAN, MIRA, World

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
async def world(tmp_path, caplog):
    """The bot apologises for a crash, so a test fails on any error that it did not clear."""
    async with World(tmp_path / "respite.db") as world:
        yield world
    errors = [r for r in caplog.get_records("call") if r.levelno >= logging.ERROR]
    assert not errors, logging.Formatter().format(errors[0])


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
