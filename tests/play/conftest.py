import pytest

from tests.support.parties import party


@pytest.fixture(params=["revisited", "5e"])
async def adventurers(world, request):
    """Bran Stonefist, Mira, Kestrel and Odo, on 44, 33, 21 and 27 HP."""
    return await party(world, request.param)


@pytest.fixture
async def plain_party(world):
    """The same four, where one fifth-edition ruleset is enough."""
    return await party(world, "5e")


@pytest.fixture
async def heroes(world):
    """The same four in Xceptional, with 4 in every score."""
    return await party(world, "xceptional")
