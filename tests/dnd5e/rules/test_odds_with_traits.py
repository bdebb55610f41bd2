"""The odds with traits, against icepool's independent account of the same rules."""

from fractions import Fraction
from functools import cache
from itertools import product

import icepool
import pytest
from msgspec.structs import replace

from bot.games.dnd5e.commands import first_aid
from bot.games.dnd5e.rests import prospects
from bot.games.dnd5e.rules import d20
from bot.games.dnd5e.rules.patient import song_and_meal
from bot.games.dnd5e.rules.sheet import Pool
from tests.support.fifth_edition import NEW, OLD, bran, resting, rules, scene

editions = pytest.mark.parametrize("edition", [OLD, NEW], ids=["2014", "2024"])


def every_mix(*traits):
    return [
        dict(zip(traits, has, strict=True)) for has in product((False, True), repeat=len(traits))
    ]


@cache
def kept_d20(advantage, disadvantage, lucky):
    die = icepool.d20
    if advantage == disadvantage:
        return die.reroll([1], depth=1) if lucky else die
    keep = max if advantage else min

    def kept(one, other):
        if lucky and min(one, other) == 1:
            return die.map(lambda again: keep(again, max(one, other)))
        return keep(one, other)

    return icepool.map(kept, die, die)


@editions
@pytest.mark.parametrize("level", [0, 2])
def test_medicine_checks(edition, level):
    for has in every_mix("medicine_advantage", "halfling_luck", "reliable_talent"):
        die = kept_d20(
            has["medicine_advantage"], edition is OLD and level > 0, has["halfling_luck"]
        )
        if has["reliable_talent"]:
            die = icepool.highest(die, 10)
        total = die + 3 - (2 * level if edition is NEW else 0)
        for dc in (5, 10, 13, 14):
            check = d20.medicine_check(
                bran(medicine=3, exhaustion=level, **has), replace(edition, medicine_dc=dc)
            )
            assert d20.pass_chance(check) == total.probability(">=", dc), (has, dc)


@editions
@pytest.mark.parametrize(("level", "bonus"), [(0, 0), (0, 1), (3, 2), (1, -3)])
def test_dying_alone(edition, level, bonus):
    for has in every_mix("save_advantage", "halfling_luck", "durable", "periapt"):
        advantage = has["save_advantage"] or (has["durable"] and edition is NEW)
        die = kept_d20(advantage, edition is OLD and level >= 3, has["halfling_luck"])
        if has["periapt"]:
            die = icepool.highest(die, 10)
        added = bonus - (2 * level if edition is NEW else 0)

        def save(state, face, added=added):
            passed, failed = state
            if passed >= 3 or failed >= 3:
                return state
            if face == 20:
                return 3, 0
            if face == 1:
                return passed, failed + 2
            return (passed + 1, failed) if face + added >= 10 else (passed, failed + 1)

        ends = icepool.Die([(0, 0)]).map(save, die, repeat=5, star=False)
        expected = ends.marginals[1].probability(">=", 3)
        if has["periapt"] and edition is OLD:
            expected = 0
        sheet = bran(hp=0, exhaustion=level, save_bonus=bonus, **has)
        assert first_aid.death_chance_unaided(sheet, scene(edition)) == expected, has


def healed_by(face, con, has, edition):
    least = max(2, 2 * con) if has["durable"] and edition is OLD else int(edition is NEW)
    return max(least, face + con) * (2 if has["periapt"] else 1)


def still_missing(missing, sizes, con, has, edition, needs_maximum):
    """Largest first, until full or 1 HP short, with the song and the meal after the first die."""
    extra = icepool.Die([0]) + (icepool.d6 if has["song_of_rest"] else 0)
    extra += icepool.d8 if has["chef"] else 0

    @cache
    def after(missing, spent):
        if missing <= 1 or spent == len(sizes):
            return icepool.Die([missing])

        def roll(face, more):
            left = max(0, missing - healed_by(face, con, has, edition) - more)
            return left if needs_maximum and face < sizes[spent] else after(left, spent + 1)

        return icepool.map(roll, icepool.d(sizes[spent]), 0 if spent else extra)

    return after(missing, 0)


@editions
@pytest.mark.parametrize("con", [-2, 4])
@pytest.mark.parametrize("ruleset", ["5e", "revisited"])
def test_a_short_rest(edition, con, ruleset):
    house = rules(ruleset, edition=edition.edition.year)
    for has in every_mix("durable", "periapt", "song_of_rest", "chef"):
        traits = has | {"song_of_rest": 6 if has["song_of_rest"] else 0}
        sheet = bran(hp=9, con=con, dice=(Pool(10, 2, 2), Pool(6, 3, 1)), **traits)
        prospect = prospects.from_dice(
            resting(sheet, "short", house, song_and_meal([sheet], house), kit=True)
        )
        missing = still_missing(35, (10, 10, 6), con, has, edition, ruleset == "revisited")
        assert prospect.hp == 35 - missing.mean(), has
        assert prospect.full == Fraction(missing.quantity(0), missing.denominator()), has
