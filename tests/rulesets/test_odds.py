"""The worked examples' figures, and icepool's independent account of the same rules."""

from fractions import Fraction
from functools import cache
from itertools import product

import pytest
from bot.rulesets.revisited.hit_dice import Bedside, Extra, Way
from bot.rulesets.revisited.house import house_rules
from icepool import Die, d, d6, d20

from bot.engine.state import Campaign, Character
from bot.engine.text.formatting import percent
from bot.rulesets.revisited import hit_dice
from bot.rulesets.revisited import odds as r_odds
from bot.rulesets.revisited import sheet as r
from bot.rulesets.xceptional.advice import odds as x_odds
from bot.rulesets.xceptional.rules import sheet as x


def x_party(*sheets, **settings):
    characters = {n: Character(n, f"Hero {n}", sheet) for n, sheet in enumerate(sheets)}
    return Campaign(1, characters, settings=settings), *characters.values()


@pytest.mark.parametrize(
    ("scores", "chance"), [((3, 2, 0), Fraction(117, 209)), ((0, 2, 3), Fraction(900, 1021))]
)
def test_xceptional_example_5(scores, chance):
    assert x_odds.death_before_waking(*x_party(x.Sheet((3, 2, 3), scores, survival=2))) == chance


@pytest.mark.parametrize(
    ("stay", "way", "hp"),
    [
        (r.Stay(), Way.PLAIN, "37.5"),
        (r.Stay(kit=True), Way.ADVANTAGE, "45.75"),
        (r.Stay(kit=True), Way.HALF, "35"),
        (r.Stay(kit=True, check=True), Way.MAXIMUM, "60"),
    ],
)
def test_revisited_example_3(stay, way, hp):
    at = Bedside(r.Sheet(999, 1, (r.Pool(10, 5, 5),), con=2), stay, "long", house_rules({}))
    assert r_odds.from_dice(at, only=way).hp == Fraction(hp)


def test_revisited_example_6():
    dying = r.Sheet(44, 0, (r.Pool(10, 5, 5),))
    assert r_odds.death_alone(dying, house_rules({})) == Fraction(3239, 8000)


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


# Xceptional, from the rules' text


@cache
def x_test(score, rank):
    rank = min(5, max(-1, rank))
    target = max(-1, {-1: score - 2, 0: score - 1}.get(rank, score * rank))
    face = d6.map({6: 0})
    return face == 0 if target == -1 else face * face <= target


DEAD = (-1, -1, -1)


def x_night(scores, full, survival, medic, setting):
    if scores in (DEAD, full):
        return scores
    lowest = min((now, i) for i, now in enumerate(scores) if now < full[i])[1]
    better = tuple(now + (i == lowest) for i, now in enumerate(scores))
    rage = {"current": scores[0], "at-least-1": max(1, scores[0]), "full": full[0]}[setting]
    alone = x_test(rage, survival - 1).map({True: better, False: scores})
    if 0 in scores:
        alone = x_test(rage, survival).map({True: alone, False: DEAD})
    if medic is None:
        return alone
    return x_test(medic[0], medic[1] - (0 in scores)).map({True: better, False: alone})


@pytest.mark.parametrize("setting", ["current", "at-least-1", "full"])
@pytest.mark.parametrize("medic", [None, (1, 0), (3, 2)])
def test_icepool_agrees_on_seven_nights(setting, medic):
    full = (3, 2, 4)
    for scores, survival in product([(0, 2, 4), (3, 0, 0), (1, 1, 2), (0, 0, 0)], (0, 1, 4)):
        helper = x.Sheet((4, 4, 4), (4, medic[0] if medic else 0, 4), medic[1] if medic else 0)
        party, patient, tending = x_party(
            x.Sheet(full, scores, 0, survival), helper, survival_score=setting
        )
        die = Die([scores])
        for dawn in x_odds.forecast(party, patient, tending if medic else None):
            die = die.map(lambda s, n=survival: x_night(s, full, n, medic, setting), star=False)
            words = die.map(
                lambda s: (
                    "dead"
                    if s == DEAD
                    else "unconscious"
                    if 0 in s
                    else "healthy"
                    if s == full
                    else "hurt"
                ),
                star=False,
            )
            assert dict(dawn) == {word: words.probability(word) for word in words.outcomes()}


# Healing Revisited, from the rules' text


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
        sheet = r.Sheet(9, 0, (r.Pool(6, 1, 1),), 0, 0, 0, 0, exhaustion, successes, failures)
        expected = die.map(lambda state: state[1] >= 3, star=False).probability(True)
        assert r_odds.death_alone(sheet, house_rules({"edition": edition})) == expected


def rolled(size, how):
    die = d(size)
    ways = {"advantage": die.highest(2), "disadvantage": die.lowest(2), "maximum": Die([size])}
    return ways.get(how, die)


def spend(missing, sizes, how, con, least, short, bonus):
    """(HP still missing, dice spent) after spending until full."""
    if not (missing and sizes and how):
        return Die([(missing, 0)])

    def after(face, extra):
        left = max(0, missing - max(least, face + con) - extra)
        again = ("plain" if face == sizes[0] else None) if short else how
        rest = spend(left, sizes[1:], again, con, least, short, Die([0]))
        return rest.map(lambda short_by, spent: (short_by, spent + 1), star=True)

    return rolled(sizes[0], how).map(after, bonus)


def treated_as(kind, kit, passed, own):
    if kind == "long":
        return "maximum" if kit and passed else "advantage" if kit or passed else "plain"
    if kit and passed is not None:
        return {(0, 1): "advantage", (0, 0): "plain", (1, 1): "plain", (1, 0): "disadvantage"}[
            own, passed
        ]
    return "plain" if kit or passed else None


@pytest.mark.parametrize("kind", ["short", "long"])
@pytest.mark.parametrize(
    ("edition", "dc", "con", "missing", "exhaustion", "bonus"),
    [
        ("2014", 10, 2, 17, 0, 0),
        ("2014", 15, -2, 9, 1, 0),
        ("2024", 12, -3, 6, 2, 0),
        ("2014", 10, 0, 20, 0, 4),
    ],
)
def test_icepool_agrees_on_every_treatment(kind, edition, dc, con, missing, exhaustion, bonus):
    house = house_rules({"edition": edition, "medicine_dc": str(dc)})
    pools = (r.Pool(8, 2, 1), r.Pool(6, 3, 2))
    sheet = r.Sheet(40, 40 - missing, pools, con, medicine=3, exhaustion=exhaustion)
    at = Bedside(sheet, r.Stay(), kind, house, Extra(0, int(bool(bonus)), bonus))
    for kit, checked, own in product([False, True], repeat=3):
        awkward = (own and not kit) or (edition == "2014" and exhaustion)
        total = (d20.lowest(2) if awkward else d20) + 3 - 2 * exhaustion * (edition == "2024")

        def heal(passed, kit=kit, own=own):
            how, extra = treated_as(kind, kit, passed, own), d(bonus) if bonus else Die([0])
            return spend(
                missing, (8, 6, 6), how, con, int(edition == "2024"), kind == "short", extra
            )

        ends = (total >= dc).map(heal) if checked else heal(None)
        short_by, spent = ends.marginals[0], ends.marginals[1]
        tomorrow = 5 - spent if kind == "long" else spent.map(lambda n: 3 - n if n else 4)
        check = hit_dice.treatment_check(at, sheet, own, kit) if checked else None
        ours = r_odds.from_treatment(at, kit, check, own, r_odds.Habit(sure=False))
        assert (ours.hp, ours.full) == (missing - short_by.mean(), short_by.probability(0))
        assert r_odds.dice_afterwards(at, ours) == tomorrow.mean()


@pytest.mark.parametrize("con", [-2, 0, 3])
def test_choosing_half_die_by_die_is_never_worse_than_either_way_alone(con):
    for missing in range(1, 45):
        sheet = r.Sheet(50, 50 - missing, (r.Pool(12, 1, 1), r.Pool(6, 3, 3)), con)
        at = Bedside(sheet, r.Stay(kit=True), "long", house_rules({}))
        alone = [r_odds.from_dice(at, only=way).hp for way in (Way.ADVANTAGE, Way.HALF)]
        assert r_odds.from_here(at).hp >= max(alone)
