"""The odds under changed rules, against icepool's independent account of them."""

from functools import cache

import icepool
import pytest

from bot.games.dnd5e.commands import first_aid
from bot.games.dnd5e.house_rules.loading import house_rules
from bot.games.dnd5e.rests import prospects
from tests.support.fifth_edition import bran, resting, rules, scene


@pytest.mark.parametrize(("to_die", "to_live"), [(1, 3), (3, 1), (5, 2), (2, 4)])
@pytest.mark.parametrize(("base", "per_failure"), [(10, 0), (15, 0), (8, 3)])
def test_dying_alone(to_die, to_live, base, per_failure):
    def save(state, face):
        passed, failed = state
        if passed >= to_live or failed >= to_die:
            return state
        if face in (1, 20):
            return (to_live, 0) if face == 20 else (passed, failed + 2)
        return (passed + 1, failed) if face >= base + per_failure * failed else (passed, failed + 1)

    ends = icepool.Die([(0, 0)]).map(save, icepool.d20, repeat=to_die + to_live, star=False)
    dc = f"{base} + {per_failure} * failures"
    house = rules(saves_to_die=to_die, saves_to_live=to_live, death_save_dc=dc)
    assert first_aid.death_chance_unaided(bran(hp=0), scene(house)) == ends.marginals[
        1
    ].probability(">=", to_die)


@pytest.mark.parametrize("most", [1, 3])
@pytest.mark.parametrize(
    ("way", "die"),
    [
        ("rolled", icepool.d10),
        ("advantage", icepool.d10.highest(2)),
        ("average", icepool.Die([6])),
        ("max", icepool.Die([10])),
    ],
)
def test_a_kind_with_a_cap_and_a_way_to_roll(most, way, die):
    @cache
    def after(missing, left):
        if missing <= 1 or not left:
            return icepool.Die([missing])
        return die.map(lambda face: after(max(0, missing - face - 2), left - 1))

    house = house_rules("5e", {}, f'[rests.camp]\nlike = "short"\ndice = {most}\ndie = "{way}"')
    prospect = prospects.from_dice(resting(bran(hp=24), "camp", house))
    assert (prospect.hp, prospect.full) == (
        20 - after(20, most).mean(),
        after(20, most).probability(0),
    )
