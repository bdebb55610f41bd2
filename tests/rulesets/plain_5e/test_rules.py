"""W1 to W6, as tables of inputs and results."""

import pytest

from bot.engine.state import DAY, HOUR, Campaign
from bot.games.dnd5e.rules.hit_dice import Way
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.rules.rest import Asked, Progress
from bot.games.dnd5e.rules.sheet import Pool
from bot.rulesets.plain_5e.rules import long_rest
from bot.rulesets.plain_5e.rules.long_rest import LongRest
from bot.rulesets.plain_5e.rules.short_rest import ShortRest
from bot.rulesets.plain_5e.variant import VARIANT
from tests.support.fifth_edition import NEW, OLD, bran, rolling

cases = pytest.mark.parametrize
STABLE, KNOCKED_OUT = bran(hp=0, wakes_in=120), bran(hp=0, wakes_in=120, knocked_out=True)


def barred_by(rest, sheet, now, hours=None, interruptions=0):
    asked = Asked(now, hours, interruptions)
    bar = rest.barred(sheet, asked, rest.length(asked, [sheet]))
    return bar and bar.rule


@cases(
    ("kit", "passed", "stable"),
    [(True, False, True), (False, True, True), (True, True, True), (False, False, False)],
)
def test_w1_a_kit_or_a_check_stabilises_and_both_do_no_more(kit, passed, stable):
    rules = VARIANT.first_aid(Campaign(0))
    with rolling(*([2] if stable else [])) as dice:
        after = rules.give(bran(hp=0), bran(), kit, passed, dice).sheet
    assert after == (STABLE if stable else bran(hp=0)) and rules.dc == 10


@cases(
    ("edition", "con", "face", "healed"),
    [(OLD, 2, 7, 9), (NEW, 2, 7, 9), (OLD, -2, 1, 0), (NEW, -2, 1, 1), (OLD, -2, 3, 1)],
)
def test_w2_a_die_heals_its_roll_and_con_and_another_may_follow(edition, con, face, healed):
    with rolling(face) as dice:
        patient = Patient(bran(hp=10, con=con), Progress(), ShortRest(edition))
        patient, _ = patient.spend(10, Way.PLAIN, dice)
    assert patient.sheet == bran(hp=10 + healed, con=con, dice=(Pool(10, 5, 4),))
    assert patient.offer.ways == (Way.PLAIN,)


@cases(
    ("edition", "sheet", "rule"),
    [(OLD, STABLE, None), (NEW, STABLE, "W2"), (NEW, KNOCKED_OUT, None), (NEW, bran(hp=1), None)],
)
def test_w2_in_2024_a_short_rest_needs_1_hp(edition, sheet, rule):
    assert barred_by(ShortRest(edition), sheet, 0) == rule


@cases(
    ("before", "hp"),
    [(bran(hp=1), 44), (STABLE, 44), (bran(hp=9, drained=20), 44), (bran(hp=9, exhaustion=5), 22)],
)
def test_w3_a_long_rest_restores_all_hp(before, hp):
    assert LongRest(OLD).sleep(before, 0, 10 * HOUR, True).sheet.hp == hp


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
    assert barred_by(LongRest(edition), sheet, 23 * HOUR, hours) == rule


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
    assert [pool.left for pool in long_rest.return_dice(sheet, edition).sheet.dice] == left


@cases(("before", "after", "hp"), [(0, 0, 44), (2, 1, 44), (4, 3, 44), (5, 4, 22)])
def test_w5_one_level_lifts_before_hp_are_restored(before, after, hp):
    sheet = LongRest(OLD).sleep(bran(hp=1, exhaustion=before), 0, 8 * HOUR, True).sheet
    assert (sheet.exhaustion, sheet.hp) == (after, hp)


@cases(
    ("rest", "trance", "hours_later", "hours", "rule"),
    [
        (LongRest(OLD), False, 15, 8, "W6"),
        (LongRest(OLD), False, 16, 8, None),
        (LongRest(OLD), False, 15, 9, None),
        (LongRest(OLD), True, 16, 4, "W6"),
        (LongRest(OLD), True, 20, 4, None),
        (LongRest(NEW), False, 15, 8, "W6"),
        (LongRest(NEW), False, 16, 8, None),
        (LongRest(NEW), True, 15, 4, "W6"),
        (LongRest(NEW), True, 16, 4, None),
        (LongRest(OLD), False, 0, None, None),
        (LongRest(NEW), False, 0, None, None),
        (LongRest(OLD, "epic"), False, 0, 1, None),
        (LongRest(NEW, "gritty"), False, 0, 168, None),
    ],
)
def test_w6_the_wait_between_long_rests(rest, trance, hours_later, hours, rule):
    sheet = bran(long_rest_ended=DAY, trance=trance)
    assert barred_by(rest, sheet, DAY + hours_later * HOUR, hours) == rule


@cases(
    ("rest", "sheet", "start", "interruptions", "end"),
    [
        (LongRest(OLD), bran(), 8, 0, 30),
        (LongRest(OLD), bran(), 23, 0, 31),
        (LongRest(OLD), bran(trance=True), 23, 0, 30),
        (LongRest(OLD), STABLE, 22, 0, 32),
        (LongRest(OLD), bran(long_rest_ended=9 * HOUR), 20, 0, 33),
        (LongRest(NEW), bran(long_rest_ended=9 * HOUR), 20, 0, 33),
        (LongRest(OLD), bran(), 20, 2, 30),
        (LongRest(NEW), bran(), 20, 2, 32),
        (ShortRest(NEW), bran(), 20, 2, 21),
        (LongRest(OLD, "epic"), bran(), 8, 0, 9),
        (LongRest(OLD, "gritty"), bran(trance=True), 8, 0, 176),
    ],
)
def test_when_a_rest_with_no_hours_ends(rest, sheet, start, interruptions, end):
    assert rest.length(Asked(start * HOUR, None, interruptions), [sheet]) == (end - start) * HOUR
