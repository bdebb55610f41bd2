"""The worked examples' figures, and icepool's independent account of the same rules."""

from fractions import Fraction
from itertools import product

import pytest
from icepool import Die, d20
from msgspec.structs import replace

from bot.engine.formatting import percent
from bot.engine.state import Campaign, Character
from bot.games.dnd5e.commands import first_aid
from bot.games.dnd5e.rests import advice, prospects
from bot.games.dnd5e.rests.prospects import ROLLING
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.rules.hit_dice import RollMode
from bot.games.dnd5e.rules.patient import Bonus, Patient
from bot.games.dnd5e.rules.rest import Progress
from bot.games.dnd5e.rules.sheet import Pool, Sheet
from bot.games.xceptional import chances, plans
from bot.games.xceptional import rules as x
from tests.rulesets.by_icepool import rest_with, x_dawns
from tests.support.fifth_edition import rules, scene


def r_patient(sheet, progress, kind, bonuses=(), **settings):
    house = rules("revisited", **settings)
    return Patient(sheet, progress, house.rests[kind], house, bonuses)


def x_party(*sheets, **settings):
    characters = {n: Character(n, f"Hero {n}", sheet) for n, sheet in enumerate(sheets)}
    return Campaign(1, characters, settings=settings), *characters.values()


@pytest.mark.parametrize(
    ("scores", "chance"), [((3, 2, 0), Fraction(117, 209)), ((0, 2, 3), Fraction(900, 1021))]
)
def test_xceptional_example_5(scores, chance):
    assert chances.death_before_waking(*x_party(x.Sheet((3, 2, 3), scores, survival=2))) == chance


@pytest.mark.parametrize(
    ("progress", "way", "hp"),
    [
        (Progress(), RollMode.PLAIN, "37.5"),
        (Progress(kit=True), RollMode.ADVANTAGE, "45.75"),
        (Progress(kit=True), RollMode.HALF, "35"),
        (Progress(kit=True, check=True), RollMode.MAXIMUM, "60"),
    ],
)
def test_revisited_example_3(progress, way, hp):
    patient = r_patient(Sheet(999, 1, (Pool(10, 5, 5),), con=2), progress, "long")
    assert prospects.from_dice(patient, only=way).hp == Fraction(hp)


def test_revisited_example_6():
    dying = Sheet(44, 0, (Pool(10, 5, 5),))
    assert first_aid.death_chance_unaided(dying, scene(rules(edition="2014"))) == Fraction(
        3239, 8000
    )


@pytest.mark.parametrize(
    ("chance", "text"),
    [
        ("0", "0%"), ("1", "100%"), ("23/36", "64%"), ("1/250", "0.4%"), ("249/250", "99.6%"),
        ("1/2001", "<0.1%"), ("2000/2001", ">99.9%"), (1 - Fraction(1, 10**400), ">99.9%"),
        (Fraction(1, 10**400), "<0.1%"),
    ],
)  # fmt: skip
def test_only_certainty_is_shown_as_0_or_100(chance, text):
    assert percent(Fraction(chance)) == text


@pytest.mark.parametrize("setting", ["current", "at-least-1", "full"])
@pytest.mark.parametrize("medic", [None, (1, 0), (3, 2)])
def test_icepool_agrees_on_seven_nights(setting, medic):
    full = (3, 2, 4)
    for scores, rank in product([(0, 2, 4), (3, 0, 0), (1, 1, 2), (0, 0, 0)], (0, 1, 4)):
        helper = x.Sheet((4, 4, 4), (4, medic[0] if medic else 0, 4), medic[1] if medic else 0)
        party, patient, tending = x_party(
            x.Sheet(full, scores, 0, rank), helper, survival_score=setting
        )
        tending = tending if medic else None
        rolls = plans.open_rolls_for(chances.with_night_begun(party), [patient], tending)
        first = chances.dawn_chances(party, patient, rolls if medic else ())
        ours = chances.forecast(party, patient, first, tending)
        assert list(map(dict, ours)) == x_dawns(scores, full, rank, medic, setting)


@pytest.mark.parametrize("edition", ["2014", "2024"])
def test_icepool_agrees_on_death_saves(edition):
    for exhaustion, successes, failures in product(range(6), range(3), range(3)):
        roll = d20.lowest(2) if edition == "2014" and exhaustion >= 3 else d20
        needed = 10 + 2 * exhaustion * (edition == "2024")

        def save(state, face, needed=needed):
            won, lost = state
            if won >= 3 or lost >= 3:
                return state
            if face == 20:
                return 3, 0
            return (won + 1, lost) if face >= needed else (won, lost + 1 + (face == 1))

        die = Die([(successes, failures)])
        for _ in range(5):
            die = die.map(save, roll, star=False)
        sheet = Sheet(9, 0, (Pool(6, 1, 1),), 0, 0, 0, 0, exhaustion, successes, failures)
        expected = die.map(lambda state: state[1] >= 3, star=False).probability(True)
        assert first_aid.death_chance_unaided(sheet, scene(rules(edition=edition))) == expected


@pytest.mark.parametrize("kind", ["short", "long"])
@pytest.mark.parametrize(
    ("edition", "dc", "con", "missing", "exhaustion", "bonus"),
    [
        ("2014", 10, 2, 17, 0, 0),
        ("2014", 15, -2, 9, 1, 0),
        ("2024", 12, -3, 6, 2, 0),
        ("2014", 10, 0, 20, 0, 4),
        ("2014", 10, 1, 40, 0, 0),
    ],
)
def test_icepool_agrees_on_every_treatment(kind, edition, dc, con, missing, exhaustion, bonus):
    """With all 40 HP missing the patient is stable, and someone else treats them."""
    pools, stable = (Pool(8, 2, 1), Pool(6, 3, 2)), missing == 40
    healer = Sheet(40, 40, pools, con, medicine=3, exhaustion=exhaustion)
    sheet = replace(healer, hp=40 - missing, wakes_in=60 if stable else 0)
    bonuses = (Bonus("bonus", 1, bonus),) if bonus else ()
    patient = r_patient(sheet, Progress(), kind, bonuses, edition=edition, medicine_dc=str(dc))
    for kit, checked, own in product([False, True], [False, True], {False, not stable}):
        awkward = (own and not kit) or (edition == "2014" and exhaustion)
        total = (d20.lowest(2) if awkward else d20) + 3 - 2 * exhaustion * (edition == "2024")
        ends = rest_with(
            kind, kit, total >= dc if checked else None, own, missing, (8, 6, 6), con,
            least=int(edition == "2024"), bonus=bonus, stable=stable,
        )  # fmt: skip
        short_by, spent = ends.marginals[0], ends.marginals[1]
        tomorrow = 5 - spent if kind == "long" else spent.map(lambda n: 3 - n if n else 4)
        check = treatment.treatment_check(patient, healer, own, kit) if checked else None
        ours = advice.prospect_if_treated(patient, kit, check, own, ROLLING)
        assert (ours.hp, ours.full) == (missing - short_by.mean(), short_by.probability(0))
        assert prospects.dice_afterwards(patient, ours, patient.sheet) == tomorrow.mean()


@pytest.mark.parametrize("con", [-2, 0, 3])
def test_choosing_half_die_by_die_is_never_worse_than_either_way_alone(con):
    for missing in range(1, 45):
        sheet = Sheet(50, 50 - missing, (Pool(12, 1, 1), Pool(6, 3, 3)), con)
        patient = r_patient(sheet, Progress(kit=True), "long")
        alone = [
            prospects.from_dice(patient, only=way).worth
            for way in (RollMode.ADVANTAGE, RollMode.HALF)
        ]
        assert advice.prospect_now(patient).worth >= max(alone)
