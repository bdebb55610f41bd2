"""W1 to W6, as tables of inputs and results."""

import pytest

from bot.engine.state import DAY, HOUR
from bot.games.dnd5e.rules import dying, limits, rest_length
from bot.games.dnd5e.rules.hit_dice import RollMode
from bot.games.dnd5e.rules.rest_length import RequestedRest
from bot.games.dnd5e.rules.sheet import Pool
from tests.support.fifth_edition import NEW, OLD, bran, resting, rolling, rules, slept

cases = pytest.mark.parametrize
STABLE, KNOCKED_OUT = bran(hp=0, wakes_in=120), bran(hp=0, wakes_in=120, knocked_out=True)


def short(house):
    return house.rests["short"], house


def camp(house):
    """A short rest of 8 hours, which is sleep."""
    house = rules(edition=house.edition.year, rest_length="gritty")
    return house.rests["short"], house


def long(house, pace="normal"):
    house = rules(edition=house.edition.year, rest_length=pace)
    return house.rests["long"], house


def barred_by(rest, sheet, now, hours=None):
    kind, house = rest
    asked = RequestedRest(kind, now, hours)
    bar = limits.find_block(sheet, asked, rest_length.rest_minutes(asked, [sheet], house), house)
    return bar and bar.rule


@cases(
    ("kit", "passed", "stable"),
    [(True, False, True), (False, True, True), (True, True, True), (False, False, False)],
)
def test_w1_a_kit_or_a_check_stabilises_and_both_do_no_more(kit, passed, stable):
    with rolling(*([2] if stable else [])) as dice:
        after = dying.first_aid(bran(hp=0), bran(), kit, passed, NEW, dice).sheet
    assert after == (STABLE if stable else bran(hp=0)) and NEW.medicine_dc == 10


@cases(
    ("edition", "con", "face", "healed"),
    [(OLD, 2, 7, 9), (NEW, 2, 7, 9), (OLD, -2, 1, 0), (NEW, -2, 1, 1), (OLD, -2, 3, 1)],
)
def test_w2_a_die_heals_its_roll_and_con_and_another_may_follow(edition, con, face, healed):
    with rolling(face) as dice:
        patient = resting(bran(hp=10, con=con), "short", edition)
        patient, _ = patient.spend(10, RollMode.PLAIN, dice)
    assert patient.sheet == bran(hp=10 + healed, con=con, dice=(Pool(10, 5, 4),))
    assert patient.offer.ways == (RollMode.PLAIN,)


@cases(
    ("edition", "sheet", "rule"),
    [(OLD, STABLE, None), (NEW, STABLE, "W2"), (NEW, KNOCKED_OUT, None), (NEW, bran(hp=1), None)],
)
def test_w2_in_2024_a_short_rest_needs_1_hp(edition, sheet, rule):
    assert barred_by(short(edition), sheet, 0) == rule


@cases(
    ("before", "hp"),
    [(bran(hp=1), 44), (STABLE, 44), (bran(hp=9, drained=20), 44), (bran(hp=9, exhaustion=5), 22)],
)
def test_w3_a_long_rest_restores_all_hp(before, hp):
    assert slept(before, "long", OLD, hours=10).hp == hp


@cases(
    ("edition", "sheet", "hours", "rule"),
    [
        (OLD, STABLE, 9, "W3"),
        (OLD, STABLE, 10, None),
        (OLD, STABLE, None, None),
        (NEW, STABLE, 9, "W3"),
        (OLD, KNOCKED_OUT, 8, "W3"),
        (NEW, KNOCKED_OUT, 8, None),
    ],
)
def test_w3_it_needs_1_hp_at_the_start(edition, sheet, hours, rule):
    assert barred_by(long(edition), sheet, 23 * HOUR, hours) == rule


@cases(
    ("edition", "pools", "left"),
    [
        (OLD, [(10, 5, 0)], [2]),
        (OLD, [(10, 5, 4)], [5]),
        (OLD, [(10, 1, 0)], [1]),
        (OLD, [(8, 3, 0), (6, 2, 0)], [2, 0]),
        (OLD, [(8, 3, 2), (6, 3, 0)], [3, 2]),
        (NEW, [(8, 3, 0), (6, 2, 0)], [3, 2]),
    ],
)
def test_w4_dice_come_back_largest_first(edition, pools, left):
    sheet = bran(dice=tuple(Pool(*pool) for pool in pools))
    assert [pool.left for pool in slept(sheet, "long", edition).dice] == left


@cases(("before", "after", "hp"), [(0, 0, 44), (2, 1, 44), (4, 3, 44), (5, 4, 22)])
def test_w5_one_level_lifts_before_hp_are_restored(before, after, hp):
    sheet = slept(bran(hp=1, exhaustion=before), "long", OLD)
    assert (sheet.exhaustion, sheet.hp) == (after, hp)


@cases(
    ("rest", "trance", "hours_later", "hours", "rule"),
    [
        (long(OLD), False, 15, 8, "W6"),
        (long(OLD), False, 16, 8, None),
        (long(OLD), False, 15, 9, None),
        (long(OLD), True, 16, 4, "W6"),
        (long(OLD), True, 20, 4, None),
        (long(NEW), False, 15, 8, "W6"),
        (long(NEW), False, 16, 8, None),
        (long(NEW), True, 15, 4, "W6"),
        (long(NEW), True, 16, 4, None),
        (long(OLD), False, 0, None, None),
        (long(NEW), False, 0, None, None),
        (long(OLD, "epic"), False, 0, 1, None),
        (long(NEW, "gritty"), False, 0, 168, None),
    ],
)
def test_w6_the_wait_between_long_rests(rest, trance, hours_later, hours, rule):
    sheet = bran(long_rest_ended=DAY, trance=trance)
    assert barred_by(rest, sheet, DAY + hours_later * HOUR, hours) == rule


@cases(
    ("rest", "sheet", "start", "interruptions", "end"),
    [
        (long(OLD), bran(), 8, 0, 30),
        (long(OLD), bran(), 23, 0, 31),
        (long(OLD), bran(trance=True), 23, 0, 30),
        (long(OLD), STABLE, 22, 0, 32),
        (camp(NEW), STABLE, 8, 0, 30),
        (camp(NEW), STABLE, 22, 0, 32),
        (camp(NEW), KNOCKED_OUT, 22, 0, 30),
        (camp(OLD), STABLE, 22, 0, 30),
        (short(NEW), STABLE, 22, 0, 23),
        (long(OLD), bran(long_rest_ended=9 * HOUR), 20, 0, 33),
        (long(NEW), bran(long_rest_ended=9 * HOUR), 20, 0, 33),
        (long(OLD), bran(), 20, 2, 30),
        (long(NEW), bran(), 20, 2, 32),
        (short(NEW), bran(), 20, 2, 21),
        (long(OLD, "epic"), bran(), 8, 0, 9),
        (long(OLD, "gritty"), bran(trance=True), 8, 0, 176),
    ],
)
def test_when_a_rest_with_no_hours_ends(rest, sheet, start, interruptions, end):
    kind, house = rest
    asked = RequestedRest(kind, start * HOUR, None, interruptions)
    assert rest_length.rest_minutes(asked, [sheet], house) == (end - start) * HOUR


@cases(
    ("rest", "hours", "rule"),
    [
        (camp(NEW), None, None),
        (camp(NEW), 10, None),
        (camp(NEW), 9, "W2"),
        (camp(OLD), 8, None),
        (short(NEW), 7, "W2"),
    ],
)
def test_any_sleep_restores_the_stable_if_all_of_it_fits_after_they_wake(rest, hours, rule):
    assert barred_by(rest, STABLE, 22 * HOUR, hours) == rule
