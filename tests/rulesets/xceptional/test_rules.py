"""X1 to X16 with no bot: inputs and results, from the rules' text."""

from fractions import Fraction
from itertools import product

import msgspec
import pytest
from msgspec.structs import replace

from bot.games.xceptional import rules
from bot.games.xceptional.rules import GRACE, PRECOGNITION, RAGE, Night, Sheet, new_sheet
from tests.rulesets.steps import FAIL, PASS
from tests.support.table import LoadedDice

MIRA = new_sheet(rage=2, precognition=3, grace=2, healing=2, survival=1)
AUTHORS_TABLE = {
    -1: 6, 0: 11, 1: 12, 2: 14, 3: 16, 4: 19, 5: 21, 6: 23, 8: 25, 9: 26, 10: 28, 12: 30, 15: 32,
    16: 33, 20: 35,
}  # fmt: skip


def bran(*scores, **today):
    return Sheet((3, 2, 3), scores, survival=2, **today)


def loaded(*faces):
    dice = LoadedDice()
    dice.load(*faces)
    return dice


@pytest.mark.parametrize(
    ("fields", "allowed"),
    [
        ({"full": [1, 4, 2]}, True), ({"full": [0, 4, 2]}, False), ({"full": [1, 5, 2]}, False),
        ({"healing": 0}, True), ({"healing": 4}, True), ({"healing": 5}, False),
        ({"survival": -1}, False),
    ],
)  # fmt: skip
def test_x1_scores_and_ranks(fields, allowed):
    fields = {"full": [2, 2, 2], "scores": [1, 1, 1]} | fields
    if allowed:
        assert msgspec.convert(fields, Sheet).full == tuple(fields["full"])
    else:
        with pytest.raises(msgspec.ValidationError):
            msgspec.convert(fields, Sheet)


@pytest.mark.parametrize(
    ("score", "rank", "shift", "target"),
    [
        (3, 0, -1, 1), (3, 0, 0, 2), (3, 1, 0, 3), (3, 2, 0, 6), (4, 4, 0, 16), (4, 4, 1, 20),
        (3, 1, -1, 2), (3, 0, 1, 3), (3, 4, 3, 15), (3, 1, -5, 1), (1, 0, -1, -1), (0, 0, -1, -1),
        (0, 3, 0, 0),
    ],
)  # fmt: skip
def test_x2_the_ladder_and_its_ends(score, rank, shift, target):
    assert rules.target(score, rank, shift) == target


@pytest.mark.parametrize(("target", "passes"), AUTHORS_TABLE.items())
def test_x3_every_possible_roll_gives_the_authors_odds(target, passes):
    rolls = product(range(1, 7), repeat=2)
    assert sum(rules.roll_test(target, "", loaded(*faces)).passed for faces in rolls) == passes
    assert rules.chance(target) == Fraction(passes, 36)


@pytest.mark.parametrize(
    ("target", "faces", "passed"),
    [(6, (2, 3), True), (5, (2, 3), False), (0, (6, 5), True), (-1, (6,), True), (-1, (1,), False)],
)
def test_x3_single_rolls(target, faces, passed):
    assert rules.roll_test(target, "", loaded(*faces)) == rules.Trial(target, faces, passed)


@pytest.mark.parametrize(
    ("score", "hits", "scores", "state"),
    [
        (RAGE, 0, (3, 2, 3), "healthy"), (RAGE, 1, (2, 2, 3), "hurt"),
        (PRECOGNITION, 2, (3, 0, 3), "unconscious"), (GRACE, 99, (3, 2, 0), "unconscious"),
    ],
)  # fmt: skip
def test_x4_hits(score, hits, scores, state):
    after = rules.take_hits(bran(3, 2, 3), score, hits)
    assert (after.scores, after.condition) == (scores, state)


@pytest.mark.parametrize(
    ("full", "scores", "favourite", "after"),
    [
        ((4, 2, 3), (3, 2, 3), RAGE, (4, 2, 3)),
        ((3, 2, 3), (2, 2, 1), RAGE, (2, 2, 2)),
        ((3, 2, 3), (1, 1, 1), RAGE, (2, 1, 1)),
        ((3, 2, 3), (3, 1, 1), RAGE, (3, 2, 1)),
        ((3, 2, 3), (1, 1, 1), GRACE, (1, 1, 2)),
        ((3, 2, 3), (1, 2, 2), GRACE, (2, 2, 2)),
        ((3, 2, 3), (3, 2, 3), RAGE, (3, 2, 3)),
    ],
)
def test_x5_the_lowest_damaged_score_is_raised(full, scores, favourite, after):
    assert rules.regain_hits(Sheet(full, scores), 1, favourite).scores == after


@pytest.mark.parametrize(
    ("patient", "rank", "rolls", "targets"),
    [
        (bran(1, 2, 1), 2, [PASS, PASS], [6, 3]),
        (bran(1, 2, 1), 1, [FAIL, FAIL], [3, 2]),
        (bran(1, 2, 1), 0, [FAIL, PASS], [2, 1]),
        (bran(0, 2, 0), 2, [PASS], [3]),
        (bran(0, 2, 3), 2, [FAIL], [3]),
        (bran(0, 2, 3, attempts=2), 2, [FAIL], [3]),
        (bran(1, 2, 1, tried_unconscious=True), 2, [FAIL, FAIL], [6, 3]),
    ],
)
def test_x6_x7_the_days_attempts(patient, rank, rolls, targets):
    for faces, target in zip(rolls, targets, strict=True):
        assert rules.attempts_left(patient)
        after, trial = rules.heal(replace(MIRA, healing=rank), patient, 0, RAGE, loaded(*faces))
        assert trial.target == target
        assert patient.hits - after.hits == (faces == PASS)
        patient = after
    assert not rules.attempts_left(patient)


@pytest.mark.parametrize(
    ("scores", "faces", "woken"),
    [((0, 2, 1), PASS, True), ((0, 2, 0), PASS, False), ((0, 2, 1), FAIL, False)],
)
def test_x8_waking_ends_the_days_healing(scores, faces, woken):
    after, _ = rules.heal(MIRA, bran(*scores), 0, RAGE, loaded(*faces))
    assert (after.conscious, after.woke_today) == (woken, woken)
    assert not rules.attempts_left(after)
    assert rules.attempts_left(replace(after, scores=(1, 1, 1))) == (0 if woken else 2)


@pytest.mark.parametrize(
    ("patient", "so_far", "open_"),
    [
        (bran(1, 2, 3, attempts=2), Night(), True),
        (bran(0, 2, 3, tried_unconscious=True), Night(), True),
        (bran(1, 2, 3, woke_today=True), Night(), True),
        (bran(1, 2, 3), Night(guided=False), False),
        (bran(1, 2, 3), Night(natural=False), False),
        (bran(0, 2, 3), Night(fought=True), False),
        (bran(3, 2, 3), Night(), False),
        (bran(0, 2, 3, dead=True), Night(), False),
    ],
)
def test_x9_x10_who_can_have_guided_recovery(patient, so_far, open_):
    assert rules.can_be_guided(patient, so_far) == open_


@pytest.mark.parametrize(("faces", "passed"), [((2, 3), True), ((2, 4), False)])
def test_x10_the_test(faces, passed):
    assert rules.guided_recovery(6, loaded(*faces))[0] == Night(guided=passed)


@pytest.mark.parametrize(
    ("patient", "target"), [(bran(1, 2, 3), 6), (bran(1, 2, 3, attempts=1), 6), (bran(0, 2, 3), 3)]
)
def test_x11_only_the_unconscious_shift_it_down(patient, target):
    assert rules.guided_target(MIRA, patient) == target


@pytest.mark.parametrize(
    ("scores", "guided", "faces", "targets", "at_dawn"),
    [
        pytest.param((1, 2, 3), True, (), (None, None), (2, 2, 3), id="X12"),
        pytest.param((0, 2, 0), True, (), (None, None), (1, 2, 0), id="X12 spares the fight"),
        pytest.param((3, 2, 1), False, (1, 3), (None, 3), (3, 2, 2), id="X13 passes"),
        pytest.param((3, 2, 1), None, (2, 2), (None, 3), (3, 2, 1), id="X13 fails"),
        pytest.param((3, 2, 0), False, (2, 4), (6, None), "dead", id="X14"),
        pytest.param((3, 2, 0), None, (2, 3, 2, 2), (6, 3), (3, 2, 0), id="X15"),
        pytest.param((3, 2, 0), None, (2, 3, 1, 3), (6, 3), (3, 2, 1), id="X16"),
        pytest.param((3, 2, 3), None, (), (None, None), (3, 2, 3), id="unhurt"),
    ],
)
def test_x12_to_x16_a_night(scores, guided, faces, targets, at_dawn):
    sheet, dice = bran(*scores, attempts=2, tried_unconscious=True, woke_today=True), loaded(*faces)
    survival = rules.survival_targets(sheet, "current")
    result = rules.recover(sheet, Night(guided=guided), survival, dice)
    assert tuple(trial and trial.target for trial in (result.fight, result.natural)) == targets
    assert result.sheet.scores == scores and not dice.faces
    expected = bran(*scores, dead=True) if at_dawn == "dead" else bran(*at_dawn)
    assert rules.apply_dawn(result.sheet, result.night) == expected
    again = rules.recover(result.sheet, result.night, survival, loaded())
    assert (again.fight, again.natural) == (None, None)


@pytest.mark.parametrize(
    ("setting", "targets"), [("current", (0, 0)), ("at-least-1", (2, 1)), ("full", (6, 3))]
)
def test_x13_x14_the_rage_that_survival_uses(setting, targets):
    assert rules.survival_targets(bran(0, 2, 3), setting) == targets
