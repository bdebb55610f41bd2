import pytest

from tests.support.parties import party


@pytest.fixture
async def t(world):
    """Bran Stonefist, Mira, Kestrel and Odo, on 44, 33, 21 and 27 HP, in Healing Revisited."""
    return await party(world, "revisited")
