"""B1 to B11, as tables of a sheet before and the sheet afterwards."""

import pytest

from bot.engine.dice import expressions
from bot.games.dnd5e.rules import d20, damage, dying, hit_points, time
from bot.games.dnd5e.rules.d20 import Situation
from tests.support.fifth_edition import NEW, OLD, bran, rolling, scene

DEAD = bran(hp=0, dead=True)
cases = pytest.mark.parametrize


def down(**changes):
    return bran(hp=0, **changes)


@cases(
    ("before", "amount", "after"),
    [
        (bran(temp=5), 3, bran(temp=2)),
        (bran(temp=5), 5, bran()),
        (bran(temp=5), 8, bran(hp=41)),
        (down(temp=5), 5, down()),
    ],
)
def test_b1_damage_takes_temporary_hp_first(before, amount, after):
    assert damage.take_damage(before, amount, False, scene(OLD)).sheet == after


@cases(
    ("before", "amount", "after"),
    [(bran(temp=5), 3, bran(temp=5)), (bran(temp=5), 8, bran(temp=8)), (down(), 4, down(temp=4))],
)
def test_b1_temporary_hp_do_not_add_up_or_wake(before, amount, after):
    assert hit_points.gain_temp_hp(before, amount) == after


@cases(
    ("before", "amount", "after", "result"),
    [
        (bran(hp=10), 9, bran(hp=1), "hurt"),
        (bran(hp=10), 10, down(), "falls"),
        (bran(hp=10), 53, down(), "falls"),
        (bran(hp=10), 54, DEAD, "killed outright"),
        (bran(hp=10, temp=1), 54, down(), "falls"),
        (bran(hp=10, aid=5), 54, down(aid=5), "falls"),
        (bran(hp=10, drained=4), 50, down(drained=4, dead=True), "killed outright"),
        (bran(hp=10, exhaustion=4), 32, down(exhaustion=4, dead=True), "killed outright"),
    ],
)
def test_b2_dying_or_killed_outright(before, amount, after, result):
    blow = damage.take_damage(before, amount, False, scene(OLD))
    assert (blow.sheet, blow.result) == (after, result)


@cases(
    ("before", "faces", "after"),
    [
        (down(), [10], down(successes=1)),
        (down(), [9], down(failures=1)),
        (down(), [1], down(failures=2)),
        (down(failures=1), [1], DEAD),
        (down(failures=2, successes=2), [9], DEAD),
        (down(failures=2, successes=2), [19, 3], down(wakes_in=180)),
        (down(failures=2, successes=1), [20], bran(hp=1)),
    ],
)
def test_b3_death_saves(before, faces, after):
    with rolling(*faces) as dice:
        assert dying.roll_death_save(before, scene(OLD, dice)).sheet == after


def test_b3_regaining_hp_clears_both_counts():
    assert hit_points.regain_hp(down(successes=2, failures=1), 3, OLD) == bran(hp=3)


@cases(
    ("before", "amount", "critical", "after"),
    [
        (down(), 1, False, down(failures=1)),
        (down(), 1, True, down(failures=2)),
        (down(failures=1), 1, True, DEAD),
        (down(wakes_in=60, knocked_out=True), 43, False, down(failures=1)),
        (down(), 44, False, DEAD),
    ],
)
def test_b4_damage_at_0_hp(before, amount, critical, after):
    assert damage.take_damage(before, amount, critical, scene(OLD)).sheet == after


@cases(
    ("before", "minutes", "after"),
    [
        (down(wakes_in=120), 119, down(wakes_in=1)),
        (down(wakes_in=120), 120, bran(hp=1)),
        (down(), 600, down()),
        (bran(hp=5), 600, bran(hp=5)),
    ],
)
def test_b5_the_stable_wake(before, minutes, after):
    assert time.advance_timers(before, minutes, OLD).sheet == after


@cases(
    ("edition", "level", "check", "save", "penalty", "hp"),
    [
        (OLD, 0, None, None, 0, 44),
        (OLD, 1, "disadvantage", None, 0, 44),
        (OLD, 2, "disadvantage", None, 0, 44),
        (OLD, 3, "disadvantage", "disadvantage", 0, 44),
        (OLD, 4, "disadvantage", "disadvantage", 0, 22),
        (NEW, 1, None, None, 2, 44),
        (NEW, 5, None, None, 10, 44),
    ],
)
def test_b6_exhaustion(edition, level, check, save, penalty, hp):
    sheet = hit_points.with_exhaustion(bran(), level, edition)
    rolls = d20.medicine_check(sheet, edition), d20.death_save(sheet, scene(edition))
    assert [(roll.edge, roll.bonus - roll.added) for roll in rolls] == [
        (check, penalty),
        (save, penalty),
    ]
    assert sheet.hp == sheet.status(edition).max_hp == hp


@cases("edition", [OLD, NEW])
def test_b6_level_6_is_death(edition):
    assert hit_points.with_exhaustion(bran(), 7, edition) == down(dead=True, exhaustion=6)


def test_b6_advantage_and_disadvantage_cancel_whatever_their_number():
    tired = bran(exhaustion=1, medicine_advantage=True)
    assert d20.medicine_check(tired, OLD, Situation(edge="advantage")).edge is None
    assert d20.medicine_check(tired, OLD, Situation(edge="disadvantage"), True).edge is None


@cases(
    ("before", "amount", "hp", "aid", "ends_in"),
    [
        (bran(hp=24), 5, 29, 5, 480),
        (down(failures=2), 5, 5, 5, 480),
        (bran(hp=24, aid=5, aid_ends_in=10), 5, 24, 5, 480),
        (bran(hp=24, aid=5, aid_ends_in=10), 15, 34, 15, 480),
        (bran(hp=24, aid=10, aid_ends_in=10), 5, 24, 10, 10),
        (down(aid=5, aid_ends_in=10), 5, 0, 5, 480),
    ],
)
def test_b7_aid(before, amount, hp, aid, ends_in):
    after = hit_points.cast_aid(before, amount, OLD)
    assert (after.hp, after.status(OLD).max_hp, after.aid_ends_in) == (hp, 44 + aid, ends_in)


def test_b7_each_aid_ends_at_its_own_time():
    sheet = time.advance_timers(hit_points.cast_aid(bran(), 15, OLD), 7 * 60, OLD).sheet
    sheet = hit_points.cast_aid(sheet, 5, OLD)
    later = [time.advance_timers(sheet, hours * 60, OLD).sheet for hours in (0, 2, 8)]
    assert [(s.hp, s.status(OLD).max_hp) for s in later] == [(59, 59), (49, 49), (44, 44)]


def test_b7_a_feast_adds_to_aid_and_lasts_a_day():
    sheet = hit_points.eat_feast(hit_points.cast_aid(bran(), 5, OLD), 11, OLD)
    later = [time.advance_timers(sheet, hours * 60, OLD).sheet for hours in (0, 8, 24)]
    assert [(s.hp, s.status(OLD).max_hp) for s in later] == [(60, 60), (55, 55), (44, 44)]


@cases(
    ("edition", "before", "amount", "faces", "after"),
    [
        (OLD, bran(hp=20), 3, [], bran(hp=17)),
        (NEW, bran(hp=20), 3, [], bran(hp=17)),
        (OLD, bran(hp=20, temp=5), 24, [], bran(hp=1)),
        (OLD, bran(hp=20), 99, [2], down(wakes_in=120, knocked_out=True)),
        (NEW, bran(hp=20), 99, [], bran(hp=1, wakes_in=60, knocked_out=True)),
        (OLD, bran(relentless=True), 44, [], bran(hp=1, relentless=True, relentless_used=True)),
        (
            NEW,
            bran(relentless=True),
            44,
            [],
            bran(hp=1, relentless=True, wakes_in=60, knocked_out=True),
        ),
    ],
)
def test_a_knockout_needs_a_blow_that_would_fell(edition, before, amount, faces, after):
    with rolling(*faces) as dice:
        assert damage.knock_out(before, amount, scene(edition, dice)).sheet == after


@cases(
    ("hp", "minutes", "after"),
    [
        (49, 479, bran(hp=49, aid=5, aid_ends_in=1)),
        (49, 480, bran()),
        (29, 480, bran(hp=29)),
    ],
)
def test_b7_its_end_only_caps_hp(hp, minutes, after):
    assert time.advance_timers(bran(hp=hp, aid=5, aid_ends_in=480), minutes, OLD).sheet == after


@cases(
    ("before", "amount", "after"),
    [
        (bran(), 21, bran(hp=23, drained=21)),
        (bran(temp=10), 8, bran(hp=36, temp=2, drained=8)),
        (bran(hp=5), 30, down(drained=30)),  # 25 left over is under the old maximum
        (down(), 4, down(drained=4, failures=1)),
        (bran(), 44, down(drained=44, dead=True)),
        (bran(hp=4, drained=40, temp=50), 9, down(drained=44, dead=True)),
        (bran(hp=49, aid=5), 44, bran(hp=5, aid=5, drained=44)),
    ],
)
def test_b8_life_drain(before, amount, after):
    assert damage.drain(before, amount, scene(OLD)).sheet == after


def test_b8_exhaustion_halves_what_aid_and_drain_leave():
    assert bran(hp=1, aid=5, drained=10, exhaustion=4).status(OLD).max_hp == 19


def test_b8_the_end_of_aid_can_leave_a_maximum_of_0():
    assert time.advance_timers(bran(hp=5, aid=5, aid_ends_in=1, drained=44), 1, OLD).sheet.dead


def test_b9_spare_the_dying():
    with rolling(2) as dice:
        assert dying.stabilise(down(successes=1, failures=2), OLD, dice) == down(wakes_in=120)


@cases(
    ("edition", "dead", "hp", "after"),
    [
        (OLD, {}, 1, bran(hp=1)),
        (OLD, {}, 99, bran()),
        (OLD, {"exhaustion": 3}, 1, bran(hp=1, exhaustion=3)),
        (OLD, {"exhaustion": 6}, 99, bran(hp=22, exhaustion=5)),
        (NEW, {}, 1, bran(hp=1)),
        (NEW, {"exhaustion": 3}, 1, bran(hp=1, exhaustion=2)),
        (NEW, {"exhaustion": 6}, 1, bran(hp=1, exhaustion=5)),
        (NEW, {"drained": 44}, 9, bran(hp=1, drained=43)),
        (NEW, {"drained": 20}, 9, bran(hp=9, drained=20)),
    ],
)
def test_b10_revival(edition, dead, hp, after):
    assert hit_points.revive(down(dead=True, **dead), hp, edition) == after


@cases(
    ("bonus", "modifier", "edge", "faces", "result"),
    [
        (1, None, None, [9], "success"),
        (1, None, None, [8], "failure"),
        (20, None, None, [1], "two failures"),
        (1, None, None, [19], "success"),
        (-10, None, None, [20], "wakes"),
        (0, "1d4", None, [6, 4], "success"),
        (0, None, "advantage", [1, 20], "wakes"),
        (0, None, "advantage", [1, 2], "failure"),
        (0, None, "disadvantage", [20, 1], "two failures"),
        (0, None, "disadvantage", [20, 19], "success"),
    ],
)
def test_b11_bonuses_count_and_naturals_go_by_the_kept_die(bonus, modifier, edge, faces, result):
    situation = Situation(modifier and expressions.read_expression(modifier), edge)
    with rolling(*faces) as dice:
        assert (
            dying.roll_death_save(down(save_bonus=bonus), scene(OLD, dice), situation).result
            == result
        )
