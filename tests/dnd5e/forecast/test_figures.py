"""A forecast's figures, against icepool and the rules as they are written."""

from math import ceil, inf

import icepool
import pytest
from msgspec.structs import replace

from bot.catalogue import BY_KEY
from bot.engine import budget
from bot.engine.actions import Damage, Heal
from bot.engine.budget import Budget, OverBudget
from bot.engine.dice.rolls import Throw
from bot.games.dnd5e.commands.forecast import figures, playing
from bot.games.dnd5e.commands.forecast.figures import NEVER, Figure
from bot.games.dnd5e.commands.forecast.playing import STANDARD_PARTY, SeededDice
from bot.games.dnd5e.rules.sheet import Traits
from bot.play.simulation import load

FIGHTER = STANDARD_PARTY["Fighter"]  # 44 HP, 5d10 and Con +2
ALONE = {"Fighter": FIGHTER}


def under(rules="", party=STANDARD_PARTY, key="5e", haven=False):
    return playing.start(load(BY_KEY[key], rules), party, haven)


def dying(needs=lambda failed: 10, die=icepool.d20, to_die=3):
    """The chance of death. `needs` is the face that passes, given the failures so far."""

    def save(state, face):
        passed, failed = state
        if passed >= 3 or failed >= to_die:
            return state
        if face in (1, 20):
            return (3, 0) if face == 20 else (passed, failed + 2)
        return (passed + 1, failed) if face >= needs(failed) else (passed, failed + 1)

    ends = icepool.Die([(0, 0)]).map(save, die, repeat=3 + to_die, star=False)
    return ends.marginals[1].probability(">=", to_die)


def rule(when, effects):
    return f'[[rules]]\nwhen = "{when}"\n{effects}\n'


def fall(game):
    return figures.fall_deaths([game])[0]


def exactly(chance):
    return Figure(pytest.approx(float(chance), abs=1e-12))


@pytest.mark.parametrize("key", ["5e", "revisited"])
def test_a_fall_with_no_help_kills_40_5_in_100_as_written(key):
    found = fall(under(key=key))
    assert found == exactly(dying()) and round(found.value, 3) == 0.405


CON_SAVE_15 = (icepool.d20 + 2).probability(">=", 15)
FALLS = {
    # In 2024 each level of exhaustion takes 2 off the roll.
    'use = ["exhaustion-at-0"]': dying(lambda failed: 12),
    'use = ["exhaustion-on-failed-save"]': dying(lambda failed: 10 + 2 * failed),
    'use = ["lingering-injuries", "exhaustion-at-0", "exhaustion-on-failed-save"]': dying(
        lambda failed: 12 + 2 * failed
    ),
    'saves_to_die = 2\ndeath_save_dc = "8 + 3 * failures"': dying(lambda n: 8 + 3 * n, to_die=2),
    'edition = "2014"\n' + rule("falls", "exhaustion = 3"): dying(die=icepool.d20.lowest(2)),
    rule("falls", "save = 15\nfailures = 1"): (
        CON_SAVE_15 * dying() + (1 - CON_SAVE_15) * dying(to_die=2)
    ),
    rule("would-die", 'state = "stable"'): 0,
    rule("falls", 'injury = "Limp"') + rule("falls", 'exhaustion = "injuries"'): dying(
        lambda failed: 12
    ),
}


@pytest.mark.parametrize(("rules", "chance"), FALLS.items())
def test_a_fall_follows_the_rules_exactly(rules, chance):
    assert fall(under(rules, ALONE)) == exactly(chance)


def test_a_fall_is_the_average_over_the_partys_traits():
    lucky = replace(FIGHTER, traits=Traits(save_advantage=True, relentless=True))
    found = fall(under(party={"A": FIGHTER, "B": lucky}))
    assert found == exactly((dying() + dying(die=icepool.d20.highest(2))) / 2)


def test_the_commonest_rules_are_exact_for_four():
    found = fall(under('use = ["rations", "lingering-injuries", "exhaustion-on-failed-save"]'))
    assert found == exactly(dying(lambda failed: 10 + 2 * failed))


@pytest.mark.parametrize(
    ("rules", "chance"),
    [
        ('death_save_dc = "min(15, 20d6)"', dying(lambda failed: 15)),  # too many dice
        (rule("fails-save", 'failures = "=0"') + "\n", 0),  # a fall with no longest
    ],
)
def test_what_cannot_be_exact_is_sampled(rules, chance):
    found = fall(under(rules, ALONE))
    assert 0 < found.margin < 0.15 and abs(found.value - chance) <= found.margin


@pytest.mark.parametrize(
    ("rules", "nights"),
    [
        ("", 1),
        ('use = ["half-healing"]', 2),
        ("[rests.long]\nhp = 4", ceil(42 / 4)),
        ("[rests.long]\nhp = 0", NEVER),
        ('rest_length = "gritty"\n[rests.short]\ndice = 0', 7),
        ('rest_length = "epic"', 1),
    ],
)
def test_nights_from_1_hp_to_full_with_no_dice_are_exact(rules, nights):
    assert figures.recovery(under(rules, ALONE)).days == Figure(nights)


def test_nights_that_dice_decide_have_a_margin():
    # They stop at 43, which is 1 short.
    night = icepool.Die([(1, 0)]).map(
        lambda state, roll: state if state[0] >= 43 else (state[0] + roll, state[1] + 1),
        icepool.d20 + 5,
        repeat=7,
        star=False,
    )
    days = figures.recovery(under('[rests.long]\nhp = "1d20 + 5"', ALONE)).days
    assert 0 < days.margin < 0.3 and abs(days.value - night.marginals[1].mean()) <= days.margin


@pytest.mark.parametrize(
    ("rules", "harms"),
    [
        ("", {}),
        ('use = ["lingering-injuries", "exhaustion-at-0", "sleepless-nights"]', {}),
        ('use = ["rations", "water", "safe-havens", "sleepless-nights"]', {}),
        ("[supplies]\noil = 0\n" + rule("without:oil", "exhaustion = 1"), {}),
        # The night lifts one level, and then the rule adds two.
        (rule("rest:long", "exhaustion = 2"), {"exhausted": 1, "dead": 5}),
        (
            "[counters]\nrot = 0\n"
            + rule("dawn", "rot = 1")
            + rule("dawn", 'if = "rot >= 30"\ninjury = "Sores"'),
            {"injured": 30},
        ),
    ],
)
def test_a_quiet_month(rules, harms):
    assert figures.quiet_month(under(rules)).harms == harms


@pytest.mark.parametrize("length", ["normal", "gritty", "epic"])
@pytest.mark.parametrize("haven", [False, True])
@pytest.mark.parametrize("key", ["5e", "revisited"])
def test_a_quiet_month_sleeps_as_the_place_allows(key, haven, length):
    game = under(f'rest_length = "{length}"\nuse = ["safe-havens", "rations"]', ALONE, key, haven)
    assert figures.quiet_month(game) == figures.Month({}, 30)


def test_only_a_haven_heals_where_a_long_rest_needs_one():
    # Five d10s, each plus 2, may not be enough, and a camp gives none back.
    wild, haven = (
        figures.recovery(under('use = ["safe-havens", "rations"]', ALONE, haven=haven))
        for haven in (False, True)
    )
    short = (5 @ icepool.d10).probability("<", 43 - 1 - 10)
    assert abs(wild.never.value - short) <= wild.never.margin and wild.days.value == 1
    assert haven.days == Figure(1)


@pytest.mark.parametrize(
    ("rules", "day"),
    [
        ('use = ["rations"]', 11),
        ('use = ["rations"]\n[supplies]\nwater = 3', 4),
        ('use = ["rations"]\n' + rule("rest", "rations = -1"), 6),
        ('use = ["rations"]\n' + rule("rest", "rations = 1"), NEVER),
    ],
)
def test_the_day_on_which_supplies_run_out(rules, day):
    assert figures.supplies_run_out(under(rules)).days == Figure(day)


def test_margins():
    assert figures.proportion([False] * 200).margin == pytest.approx(3.8416 / 203.8416)
    assert figures.proportion([False, True] * 100).margin == pytest.approx(0.0686, abs=1e-4)
    # Student's t at 95%, from its table, times the standard error.
    for samples, margin in (([1, 3], 12.71), ([1, 2, 3], 4.303 / 3**0.5), ([0, 2] * 5, 2.262 / 3)):
        assert figures.average(samples).margin == pytest.approx(margin, rel=0.01)
    assert figures.average([5]).margin == inf


def test_a_difference_goes_by_the_margin_of_its_pairs():
    before = figures.average([0, 10, 20, 30])
    # Each is far within the other's margin, but every pair is about 1 apart.
    assert figures.significant_change(before, figures.average([1, 11.5, 20.5, 31])) == 1
    assert figures.significant_change(before, figures.average([9, 2, 29, 24])) == 0
    assert figures.significant_change(before, figures.average([0, 10])) == 0
    assert figures.significant_change(before, figures.average([5])) == 0
    assert figures.significant_change(Figure(100), before) == -85


def test_dice_are_fair_and_one_purpose_never_shifts_another():
    save = Throw(1, 20, "Death save", whose="Bran", source="death-save")
    other = replace(save, source="con-save")
    one, two = SeededDice("a"), SeededDice("a")
    alone = [one.roll(save) for _ in range(4000)]
    assert alone == [two.roll(other) and two.roll(save) for _ in range(4000)]
    assert all(150 < alone.count((face,)) < 250 for face in range(1, 21))
    assert alone[:9] != [two.roll(replace(save, whose="Mira")) for _ in range(9)]


def test_the_title_of_a_roll_changes_no_die():
    one, two = SeededDice("a"), SeededDice("a")
    assert one.roll(Throw(30, 8, "Hit Die")) == two.roll(Throw(30, 8, "Recovery die"))


def test_a_rule_that_touches_nothing_shows_no_difference(monkeypatch):
    monkeypatch.setattr(figures, "WEEKS", 12)
    idle = rule("damaged", 'save = "2d6 + 5"\nsay = "Ouch"')
    plain, changed = figures.play_weeks([under(), under(idle)], "deadly")
    assert plain == changed and len({week.killed for week in plain}) == 2


@pytest.mark.slow
def test_harder_weeks_kill_more(monkeypatch):
    monkeypatch.setattr(figures, "WEEKS", 30)
    easy, hard, deadly = (
        sum(week.killed for week in figures.play_weeks([under()], pace)[0])
        for pace in playing.BLOW_PERCENT
    )
    assert easy <= hard < deadly


def test_costly_rules_get_fewer_weeks(monkeypatch):
    monkeypatch.setattr(figures, "WEEKS", 10)
    costly = under(rule("damaged", 'if = "100d6"\nsay = "Ouch"') * 5)
    (usual,), (fewer,) = (figures.play_weeks([game], "easy", 400_000) for game in (under(), costly))
    assert 0 < len(fewer) < len(usual) == 10


def test_each_fall_to_0_hp_is_counted_once():
    def part():
        yield Damage(1, "44")
        yield Damage(1, "1")
        yield Heal(1, "magic", None, "5")
        yield Damage(1, "5")

    assert playing.play(under(party=ALONE), part(), SeededDice("a"))[1] == 2


def test_weeks_cost_the_same_whatever_has_been_played_before():
    party = {"Fighter": replace(FIGHTER, hp=47, max_hp=47), "Cleric": STANDARD_PARTY["Cleric"]}
    game, costs = under('use = ["half-healing"]', party, "revisited"), []
    for _ in range(2):
        with Budget() as used:
            figures.play_weeks([game], "hard")
        costs.append(used.spent)
    assert costs[0] == costs[1]


def test_an_allowance_does_not_hide_that_the_request_has_run_out():
    with Budget(1000), budget.allowance(10):
        budget.spend(11)
        pytest.fail("it went on")
    with pytest.raises(OverBudget), Budget(10), budget.allowance(1000):
        budget.spend(11)
