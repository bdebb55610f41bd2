import pytest

from tests.support.fifth_edition import start


@pytest.fixture(params=["2014", "2024"])
def edition(request):
    return request.param


@pytest.fixture(params=["5e", "revisited"])
async def table(request, world):
    """Each ruleset, in its default edition."""
    return await start(world, request.param)


@pytest.fixture
async def plain(world, edition):
    """The rules as written, in each edition."""
    return await start(world, "5e", edition=edition)
