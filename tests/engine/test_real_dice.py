"""Faces entered from the table count only for the roll that their form showed."""

import pytest
from msgspec.structs import replace

from bot.engine.dice.rolls import Throw
from bot.engine.real_dice import DiceWanted, TableDice
from tests.support.table import LoadedDice

SHOWN = Throw(2, 6, "Healing for Bran", "Target 6 or less")


@pytest.mark.parametrize(
    "change",
    [{"count": 1}, {"sides": 8}, {"why": "Healing for Odo"}, {"note": "Target 3 or less"}],
    ids=str,
)
def test_a_roll_that_differs_from_the_form_is_asked_for_again(change):
    dice = TableDice(((SHOWN, (2, 3)),), LoadedDice())
    with pytest.raises(DiceWanted):
        dice.roll(replace(SHOWN, **change))
    assert dice.roll(SHOWN) == (2, 3)
