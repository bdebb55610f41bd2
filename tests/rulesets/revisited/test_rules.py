"""R1 to R19 with no bot: inputs and results, from the rules' text."""

import pytest
from msgspec.structs import replace

from bot.engine.dice.rolls import FairDice
from bot.engine.state import DAY, HOUR
from bot.games.dnd5e.rules import (
    dying,
    limits,
    offers,
    recovery,
    rest_length,
    sleeplessness,
    treatment,
)
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.hit_dice import RollMode
from bot.games.dnd5e.rules.hit_points import regain_hp
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.rules.rest import Progress
from bot.games.dnd5e.rules.rest_length import RequestedRest
from bot.games.dnd5e.rules.sheet import Pool, Sheet
from tests.support.fifth_edition import rules, slept
from tests.support.table import LoadedDice

HOUSE, NOON = rules("revisited"), 12 * HOUR
SHORT, LONG = HOUSE.rests["short"], HOUSE.rests["long"]
SCENE = Scene(HOUSE, LoadedDice())
BRAN = Sheet(44, 14, (Pool(10, 5, 5),), con=2)
DYING, STABLE = replace(BRAN, hp=0, failures=2), replace(BRAN, hp=0, wakes_in=2 * HOUR)


def loaded(*faces):
    dice = LoadedDice()
    dice.load(*faces)
    return dice


def with_dice(*pools):
    return replace(BRAN, dice=tuple(Pool(*pool) for pool in pools))


@pytest.mark.parametrize(
    ("patient", "kit", "passed", "wakes", "state"),
    [
        (DYING, False, False, True, "dying"),
        (DYING, True, False, True, "stable"),
        (DYING, False, True, True, "stable"),
        (DYING, True, True, True, "hurt"),
        (DYING, True, True, False, "stable"),
        (STABLE, True, True, True, "hurt"),
        (STABLE, True, False, True, "stable"),
        (STABLE, False, True, True, "stable"),
    ],
)
def test_r1_r2_first_aid(patient, kit, passed, wakes, state):
    house = rules("revisited", kit_and_check="wakes" if wakes else "stabilises")
    aided = dying.first_aid(patient, BRAN, kit, passed, house, FairDice(min))
    assert aided.sheet.status(HOUSE).condition == state
    assert (aided.sheet.hp, aided.rule) == ((1, "R2") if state == "hurt" else (0, "R1"))


@pytest.mark.parametrize(
    ("sheet", "had_kit", "kit", "passed", "house", "hp"),
    [
        (STABLE, False, True, True, HOUSE, 1),
        (STABLE, True, False, True, HOUSE, 1),
        (STABLE, False, True, False, HOUSE, 0),
        (STABLE, False, True, None, HOUSE, 0),
        (STABLE, False, False, True, HOUSE, 0),
        (STABLE, False, True, True, rules("revisited", kit_and_check="stabilises"), 0),
        (BRAN, False, True, True, HOUSE, 14),
    ],
)
def test_r2_in_a_rest(sheet, had_kit, kit, passed, house, hp):
    patient = Patient(sheet, Progress(kit=had_kit), SHORT, house)
    assert treatment.treat(patient, kit, passed, own=False).sheet.hp == hp


@pytest.mark.parametrize(
    ("rest", "start", "asked", "hours"),
    [
        (SHORT, 8, None, 1), (SHORT, 8, 7, 7), (LONG, 8, None, 22), (LONG, 22, None, 8),
        (LONG, 23, None, 8), (LONG, 6, None, 24), (LONG, 5, None, 8), (LONG, 8, 8, 8),
    ],
)  # fmt: skip
def test_r3_how_long_a_rest_lasts(rest, start, asked, hours):
    assert (
        rest_length.rest_minutes(RequestedRest(rest, DAY + start * HOUR, asked), [BRAN], HOUSE)
        == hours * HOUR
    )


def test_r3_the_hours_that_may_be_asked_for():
    allowed = [rest_length.hours_allowed(kind, HOUSE) for kind in (SHORT, LONG)]
    assert [(hours[0], hours[-1]) for hours in allowed] == [(1, 7), (8, 24)]


@pytest.mark.parametrize(
    ("kinds", "counts", "restoring"),
    [
        ("SSSS", True, "yyyn"), ("SSLS", True, "yyyn"), ("SSSL", True, "yyyn"),
        ("LLS", True, "yny"), ("SSSL", False, "yyyy"), ("LSSSS", False, "yyyyn"),
    ],
)  # fmt: skip
def test_r4_three_rests_a_day(kinds, counts, restoring):
    house, sheet, found = replace(HOUSE, long_rest_counts=counts), BRAN, ""
    for kind in kinds:
        rest = {"S": SHORT, "L": LONG}[kind]
        restores = limits.find_block(sheet, RequestedRest(rest, NOON), HOUR, house) is None
        sheet = slept(sheet, rest.key, house, 1, NOON, restores)
        found += "y" if restores else "n"
    assert found == restoring


@pytest.mark.parametrize(("now", "barred"), [(DAY, True), (DAY + 359, True), (DAY + 360, False)])
def test_r4_the_count_starts_again_at_six(now, barred):
    sheet = replace(BRAN, rest_day=1, short_rests=3)
    assert (limits.find_block(sheet, RequestedRest(SHORT, now), HOUR, HOUSE) is not None) == barred


@pytest.mark.parametrize(
    ("rest", "restores", "before", "after"),
    [
        (SHORT, True, 0, 0), (SHORT, True, 1, 0), (SHORT, True, 5, 4), (LONG, True, 5, 0),
        (SHORT, False, 2, 2), (LONG, False, 2, 2),
    ],
)  # fmt: skip
def test_r5_rest_lifts_exhaustion(rest, restores, before, after):
    sheet = slept(replace(BRAN, exhaustion=before), rest.key, HOUSE, 1, NOON, restores)
    assert sheet.exhaustion == after


@pytest.mark.parametrize(
    ("awake", "since_long_rest", "hours", "levels", "rules"),
    [
        (0, 0, 35, 0, ""), (0, 0, 36, 1, "R6"), (0, 0, 47, 1, "R6"), (0, 0, 48, 2, "R6"),
        (0, 0, 60, 3, "R6"), (0, 0, 72, 4, "R6"), (36, 36, 11, 0, ""), (0, 0, 73, 5, "R6 R7"),
        (0, 0, 74, 6, "R6 R7"), (0, 48, 24, 0, ""), (0, 48, 25, 1, "R7"), (0, 72, 3, 3, "R7"),
        (34, 71, 3, 2, "R7"),
    ],
)  # fmt: skip
def test_r6_r7_going_without_rest(awake, since_long_rest, hours, levels, rules):
    sheet = replace(BRAN, awake=awake * HOUR, since_long_rest=since_long_rest * HOUR)
    passed = sleeplessness.stay_awake(sheet, hours * HOUR, hours * HOUR, HOUSE)
    assert (passed.sheet.exhaustion, passed.sheet.dead) == (levels, levels == 6)
    assert list(passed.rules) == rules.split()


@pytest.mark.parametrize(
    ("hours", "restarts", "after"), [(71, True, 71), (72, True, 0), (75, True, 0), (75, False, 72)]
)
def test_r7_a_short_rest_ends_the_run_only_once_it_has_begun(hours, restarts, after):
    sheet, house = (
        replace(BRAN, since_long_rest=hours * HOUR),
        replace(HOUSE, sleep_debt="restart" if restarts else "resume"),
    )
    assert sleeplessness.reset_clock_after_rest(sheet, False, house).since_long_rest == after * HOUR


@pytest.mark.parametrize(
    ("kit", "check", "by_another", "on_oneself"),
    [
        (False, None, None, None),
        (True, None, RollMode.PLAIN, RollMode.PLAIN),
        (False, True, RollMode.PLAIN, RollMode.PLAIN),
        (False, False, None, None),
        (True, True, RollMode.ADVANTAGE, RollMode.PLAIN),
        (True, False, RollMode.PLAIN, RollMode.DISADVANTAGE),
    ],
)
def test_r8_the_die_that_treatment_earns(kit, check, by_another, on_oneself):
    assert offers.first_die(Progress(kit=kit, check=check)) is by_another
    assert offers.first_die(Progress(kit=kit, check=check, own_check=True)) is on_oneself


@pytest.mark.parametrize("rest", [SHORT, LONG])
@pytest.mark.parametrize(
    ("own", "had_kit", "kit", "edge"),
    [
        (False, False, False, None), (True, False, False, "disadvantage"),
        (True, False, True, None), (True, True, False, None),
    ],
)  # fmt: skip
def test_r8_r15_a_check_on_oneself(rest, own, had_kit, kit, edge):
    patient = Patient(BRAN, Progress(kit=had_kit), rest, HOUSE)
    assert treatment.treatment_check(patient, BRAN, own, kit).edge == edge


@pytest.mark.parametrize("rest", [SHORT, LONG])
@pytest.mark.parametrize(
    ("sheet", "progress", "treatable"),
    [
        (BRAN, Progress(), True),
        (BRAN, Progress(kit=True), True),
        (BRAN, Progress(check=True), False),
        (BRAN, Progress(check=False), False),
        (BRAN, Progress(kit=True, spent=(10,)), False),
        (BRAN, Progress(restores=False), False),
        (replace(BRAN, hp=44), Progress(), False),
        (with_dice((10, 5, 0)), Progress(), False),
        (replace(STABLE, dice=(Pool(10, 5, 0),)), Progress(), True),
    ],
)
def test_r9_treatment_ends_with_the_check_or_the_first_die(rest, sheet, progress, treatable):
    assert treatment.can_be_treated(Patient(sheet, progress, rest, HOUSE)) == treatable


@pytest.mark.parametrize(
    ("way", "faces", "hp", "next_die"),
    [
        (RollMode.PLAIN, [10], 26, (RollMode.PLAIN,)),
        (RollMode.PLAIN, [9], 25, ()),
        (RollMode.PLAIN, [8], 24, ()),
        (RollMode.ADVANTAGE, [10, 4], 26, (RollMode.PLAIN,)),
        (RollMode.DISADVANTAGE, [10, 4], 20, ()),
    ],
)
def test_r10_a_kept_maximum_earns_a_plain_die(way, faces, hp, next_die):
    patient = Patient(BRAN, Progress(kit=True, check=True), SHORT, HOUSE)
    patient, _ = patient.spend(10, way, loaded(*faces))
    assert (patient.sheet.hp, patient.offer.ways) == (hp, next_die)


@pytest.mark.parametrize(
    ("pools", "progress", "left"),
    [
        ([(10, 5, 2)], Progress(), [3]),
        ([(10, 5, 5)], Progress(), [5]),
        ([(10, 5, 2)], Progress(check=False), [3]),
        ([(10, 5, 2)], Progress(kit=True, spent=(10,)), [2]),
        ([(12, 1, 1), (10, 2, 1), (6, 2, 0)], Progress(), [1, 2, 0]),
    ],
)
def test_r11_one_die_back_for_spending_none(pools, progress, left):
    sheet = with_dice(*pools)
    regained = recovery.finish_rest(sheet, SHORT, progress.spent, SCENE, sheet)
    assert [pool.left for pool in regained.sheet.dice] == left


@pytest.mark.parametrize(
    ("kit", "check", "rule", "heals"),
    [
        (False, None, "R12", {RollMode.PLAIN: 5}),
        (True, None, "R13", {RollMode.ADVANTAGE: 10, RollMode.HALF: 7}),
        (False, True, "R13", {RollMode.ADVANTAGE: 10, RollMode.HALF: 7}),
        (True, True, "R14", {RollMode.MAXIMUM: 12}),
        (False, False, "R15", {RollMode.PLAIN: 5}),
        (True, False, "R15", {RollMode.ADVANTAGE: 10, RollMode.HALF: 7}),
    ],
)
def test_r12_to_r15_what_a_d10_heals_if_3_and_then_8_are_rolled(kit, check, rule, heals):
    patient = Patient(BRAN, Progress(kit=kit, check=check), LONG, HOUSE)
    spent = {way: patient.spend(10, way, loaded(3, 8)) for way in patient.offer.ways}
    assert {way: die.healed for way, (_, die) in spent.items()} == heals
    assert all(after.offer == patient.offer for after, _ in spent.values())
    assert treatment.treatment_rule_number(patient) == rule


@pytest.mark.parametrize(
    ("progress", "half"),
    [
        (Progress(), None), (Progress(check=False), None), (Progress(kit=True), 24),
        (Progress(check=True), 24), (Progress(kit=True, took_half_hp=True), None),
        (Progress(kit=True, spent=(10,)), None),
    ],
)  # fmt: skip
def test_r13_where_half_is_of_max_hp(progress, half):
    patient = Patient(replace(BRAN, max_hp=45), progress, LONG, replace(HOUSE, half="max-hp"))
    assert treatment.half_hp_healing(patient) == half and RollMode.HALF not in patient.offer.ways


@pytest.mark.parametrize(
    ("sheet", "hp"),
    [
        (BRAN, 17), (replace(BRAN, con=0), 15), (replace(BRAN, con=-3), 15),
        (replace(BRAN, hp=43), 44), (STABLE, 4), (replace(BRAN, hp=22, exhaustion=4), 25),
    ],
)  # fmt: skip
def test_r16_natural_healing(sheet, hp):
    assert slept(sheet, "long", HOUSE, 8, NOON).hp == hp


@pytest.mark.parametrize(
    ("pools", "spent", "left", "back", "rule"),
    [
        ([(10, 5, 0)], (), [5], 5, "R17"),
        ([(10, 3, 1), (6, 2, 0)], (), [3, 2], 4, "R17"),
        ([(10, 5, 1)], (10, 10), [3], 2, "R18"),
        ([(10, 5, 0)], (10, 10, 10, 10, 10), [0], 0, "R18"),
        ([(10, 3, 0), (6, 2, 0)], (10, 6), [2, 1], 3, "R18"),
        ([(10, 3, 0)], (8,), [2], 2, "R18"),
    ],
)
def test_r17_r18_dice_come_back_but_for_tonights(pools, spent, left, back, rule):
    sheet = with_dice(*pools)
    regained = recovery.finish_rest(sheet, LONG, spent, SCENE, sheet)
    assert [pool.left for pool in regained.sheet.dice] == left
    assert (regained.dice_back, regained.rules) == (back, (rule,))


@pytest.mark.parametrize("edition", [HOUSE, rules("revisited", edition=2024)])
@pytest.mark.parametrize(("sheet", "amount", "hp"), [(DYING, 7, 7), (STABLE, 1, 1), (BRAN, 99, 44)])
def test_r19_magic_heals_and_wakes_as_usual(edition, sheet, amount, hp):
    assert regain_hp(sheet, amount, edition) == replace(BRAN, hp=hp)
