"""With the same dice, pressing each card's first button ends a rest as well as the plan does."""

import pytest

from tools.first_button import GM, RESTS, SCENES, by_first_button, by_the_plan, played


@pytest.mark.slow
@pytest.mark.parametrize("key", SCENES)
def test_the_first_button_does_as_well_as_the_plan(key):
    for seed in range(RESTS):
        pressed = played(by_first_button, key, seed)
        assert pressed.totals() == played(by_the_plan, key, seed).totals(), seed
        assert not pressed.presses[GM.user], seed
