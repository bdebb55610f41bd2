"""Everything typed in an amount is used, asked about, or plainly a name."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from bot.engine.amounts import amount as reading
from bot.engine.refusal import Refusal
from bot.games.dnd5e.commands import amount_words

DAMAGE = replace(amount_words.of_damage(None), people=("Mira", "Odo the Elder"), splits_shares=True)
HEALING = amount_words.of_healing(None)


class Asked(Exception):
    pass


def read(text, vocabulary=DAMAGE, answer=None):
    def choose(question, answers):
        if answer not in answers:
            raise Asked(question, answers)
        return answers.index(answer)

    return reading.read(text, vocabulary, choose)


def summary(amount):
    """Return the sum (worked out if no dice are rolled), the name, and what the words said."""
    expression = amount.expression
    is_rolled = expression.has_dice and amount.dice != "max"
    return (str(expression) if is_rolled else expression.maximum, amount.source, *amount.meanings)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("7 slashing + 3 fire", (10, "slashing, fire")),
        ("7 slashing, 3 fire", (10, "slashing, fire")),
        ("7 (fire) and 3 (cold)", (10, "fire, cold")),
        ("1d8+2d6[fire]", ("1d8+2d6", "fire")),
        ("7dmg", (7, "")),
        ("10 fire x2", (20, "fire")),
        ("10 fire - 3", (7, "fire")),
        ("1d6 plus 3", ("1d6+3", "")),
        ("2 d 4 + 3, Burning  Hands", ("2d4+3", "Burning Hands")),
        ("( 1d8 + 2 ) x 2 smite", ("(1d8+2)×2", "smite")),
        ("fireball 8d6", ("8d6", "fireball")),
        ("9d6 level-4 fireball, DC 15", ("9d6", "level-4 fireball, DC 15")),
        ("7 from goblin #2", (7, "goblin #2")),
        ("5 **ouch** @everyone", (5, "**ouch** @everyone")),
        ("2d6 (3, 4) + 3 = 10", (10, "")),
        ("2d6 (3, 4) + 3", (10, "")),
        ("**Damage**: 1d8 (**8**) + 3 [slashing] = `11`", (11, "slashing")),
        ("Damage (CRIT!): 2d8 (3, 4) + 3 = 10", (10, "", "critical")),
        ("4d6kh3 (~~1~~, 3, 4, 5) = 12", (12, "")),
        ("Roll: [3, 4] Result: 7", (7, "")),
        ("14 half", (7, "")),
        ("8d6 fireball", ("8d6", "fireball")),
        ("28/2", (14, "")),
        ("(2d4+2)x2", ("(2d4+2)×2", "")),
        ("2d6*2+3", ("2d6×2+3", "")),
        ("7+(6/2)", (10, "")),
        ("7 poison halberd halfling", (7, "poison halberd halfling")),
        ("half of 14", (7, "")),
        ("28 fire (halved)", (14, "fire")),
        ("28 resisted", (14, "")),
        ("14 doubled", (28, "")),
        ("8d6+1 quartered", ("(8d6+1)/4", "")),
        ("(7 slashing + 6 fire) halved", (6, "slashing, fire")),
        ("28 not halved", (28, "")),
        ("2d8+3 max", (19, "")),
        ("14 critical hit", (14, "", "critical")),
        ("3 non-crit", (3, "")),
        ("3 not a crit", (3, "")),
        ("3 inflict critical wounds", (3, "inflict critical wounds")),
        ("9 half-orc's axe", (9, "half-orc's axe")),
        ("7 two-handed quarterstaff", (7, "two-handed quarterstaff")),
        ("2d6 Max's sword", ("2d6", "Max's sword")),
    ],
)
def test_damage_that_needs_no_question(typed, meant):
    assert summary(read(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("max potion", (10, "potion")),
        ("health potion", ("2d4+2", "health potion")),
        ("2 health potions", ("4d4+4", "health potions")),
        ("potion x2", ("4d4+4", "potion")),
        ("two greater potions", ("8d4+8", "greater potions")),
        ("1 Potion of Healing (Greater)", ("4d4+4", "Potion of Healing (Greater)")),
        ("potion + supreme potion", ("2d4+2+10d4+20", "potion, supreme potion")),
        ("2d4+2 potion", ("2d4+2", "potion")),
        ("2 greater", ("8d4+8", "greater potion")),
        ("14 greater", (14, "greater potion")),
        ("7 potion", (7, "potion")),
        ("10 Aid (3rd level)", (10, "Aid (3rd level)", "aid")),
        ("5 aid spell", (5, "aid spell", "aid")),
        ("5 first aid", (5, "first aid")),
        ("1d4+4 temp", ("1d4+4", "temp", "temp")),
        ("10 temp - 3", (7, "temp", "temp")),
        ("5 temphp", (5, "temphp", "temp")),
        ("6 no temp", (6, "")),
        ("11 heroes’ feast", (11, "heroes' feast", "feast")),
    ],
)
def test_healing_that_needs_no_question(typed, meant):
    assert summary(read(typed, HEALING)) == meant


def test_a_potion_says_how_its_dice_are_to_be_taken():
    found = [read(typed, HEALING) for typed in ("potion", "max potion", "potion (rolled)", "d4")]
    assert [(amount.is_potion, amount.dice) for amount in found] == [
        (True, None),
        (True, "max"),
        (True, "rolled"),
        (False, None),
    ]


@pytest.mark.parametrize(
    ("typed", "vocabulary", "answers"),
    [
        ("21 (4d8 + 3) necrotic", DAMAGE, {"21": 21, "Roll 4d8 + 3": "4d8+3"}),
        (
            "Hit: 7 (2d6) fire plus 3 (1d6) cold.",
            DAMAGE,
            {"7 + 3": 10, "Roll 2d6 + 1d6": "2d6+1d6"},
        ),
        ("lay on hands 5", HEALING, {"Yes, 5": 5}),
        ("7 goblin 2", DAMAGE, {"Part of the name": 7, "Add 2": 9}),
        ("3 hits of 7", DAMAGE, {"Multiply by 7": 21}),
        ("14 dr 3", DAMAGE, {"Take off 3": 11}),
        ("2d4+2 x2", DAMAGE, {"(2d4+2)×2": "(2d4+2)×2", "2d4+(2×2)": "2d4+2×2"}),
        ("3x 1d4+1", DAMAGE, {"3×(1d4+1)": "3×(1d4+1)", "(3×1d4)+1": "3×1d4+1"}),
        ("2d6+4/2", DAMAGE, {"(2d6+4)/2": "(2d6+4)/2"}),
        ("1d8+2d6+4/2", DAMAGE, {"1d8+(2d6+4)/2": "1d8+(2d6+4)/2"}),
        ("2d4+2 x2 + 5", DAMAGE, {"(2d4+2)×2+5": "(2d4+2)×2+5"}),
        ("7 slashing + 3 fire x2", DAMAGE, {"(7+3)×2": 20, "7+(3×2)": 13}),
        ("14 halfed", DAMAGE, {"Half": 7, "The full amount": 14}),
        ("14 hlaf", DAMAGE, {"I meant half": 7, "It is only a name": 14}),
        ("14 dubled", DAMAGE, {"I meant double": 28}),
        ("2 potoins", HEALING, {"I meant potions": "4d4+4"}),
        ("28 dex save half", DAMAGE, {"Half": 14, "The full amount": 28}),
        ("5 temp + 7", HEALING, {"Temporary HP, only 5": 7, "Temporary HP, all of it": 12}),
        ("2d4+2+1d4+4 temp", HEALING, {"Temporary HP, only 1d4+4": "2d4+2"}),
        ("7 goblin-2", DAMAGE, {"Part of the name": 7, "Take off 2": 5}),
        ("7 +1 longsword", DAMAGE, {"Part of the name": 7, "Add 1": 8}),
        ("7 cold + 6 fire (halved)", DAMAGE, {"Half of it all": 6, "Half of 6 only": 10}),
        ("d8 + 2d6 fire resisted", DAMAGE, {"Half": "(1d8+2d6)/2"}),
        ("28/2 halved", DAMAGE, {"Half": 7, "No further change": 14}),
        ("10-3 resisted", DAMAGE, {"No further change": 7}),
        ("28 save for half", DAMAGE, {"Half": 14, "The full amount": 28}),
        ("28 saved", DAMAGE, {"Half": 14, "The full amount": 28}),
        ("28 odo half", DAMAGE, {"Half for Odo the Elder": 28, "Half for everyone": 14}),
        ("2d6 max + d8 fire", DAMAGE, {"Highest rolls": 20, "Only 2d6 at its highest": "12+1d8"}),
        ("7 + 3 = 11", DAMAGE, {"Use 11": 11}),
        ("2d6 save=10", DAMAGE, {"Use 10": 10}),
        ("14 tripled", DAMAGE, {"It is only a name": 14}),
        ("3 crit?", DAMAGE, {"Critical hit": 3}),
        ("3 non-crit", amount_words.of_damage("critical"), {"Ordinary damage": 3}),
        ("8 potions", HEALING, {"8 HP": 8, "8 potions": "16d4+16"}),
        ("1 pot roast", HEALING, {"1 HP": 1}),
        ("1 red potion", HEALING, {"1 HP": 1, "1 potion": "2d4+2"}),
        ("7 cure + 5 temp", HEALING, {"Temporary HP, all of it": 12}),
        ("5 temp", amount_words.of_healing("aid"), {"Temporary HP": 5, "Aid": 5}),
    ],
)
def test_what_could_mean_two_things_is_asked_about(typed, vocabulary, answers):
    with pytest.raises(Asked):
        read(typed, vocabulary)
    for answer, total in answers.items():
        assert summary(read(typed, vocabulary, answer))[0] == total


@pytest.mark.parametrize(
    ("typed", "unread"),
    [
        ("7 slashing, 3", ", 3"),
        ("7 piercing (3 poison)", "(3 poison)"),
        ("20d2 kh1", "kh1"),
        ("13 % 2", "% 2"),
        ("-2d6", "-2d6"),
        ("8d6x", "x"),
        ("2d6!", "!"),
        ("2d fire", "d fire"),
        ("1d8 + wis", "+ wis"),
        ("1d8 plus wis", "plus wis"),
        ("1 000", "000"),
        ("8d6 fire 2d6", "2d6"),
        ("2.5", ".5"),
        (".5", ".5"),
        ("1k", "k"),
        ("14 1/2", "1/2"),
        ("to 20", "to 20"),
    ],
)
def test_a_refusal_names_the_part_that_was_not_read(typed, unread):
    with pytest.raises(Refusal, match=f"^[^“]*“{re.escape(unread)}”"):
        read(typed)


@pytest.mark.parametrize("answer", ["(2d4+2)×2", "2d4+(2×2)"])
def test_an_answered_sum_reads_back_the_same_with_no_question(answer):
    amount = read("2d4+2 x2 cure", HEALING, answer)
    assert read(str(amount), HEALING) == amount


def test_a_modifier_has_labels_but_no_questions():
    assert str(reading.read_modifier("1d4 bless + 2 aura - 1d4 bane")) == "1d4+2−1d4"
    with pytest.raises(Refusal, match="advantage"):
        reading.read_modifier("1d4 advantage")


NAMES = ["fire", "[cold]", "goblin", "(bite)", "dmg", "mira", "of", "for", "the", "spell"]
SHARES = {"half": 0.5, "(halved)": 0.5, "resisted": 0.5, "quarter": 0.25, "doubled": 2}
OTHERS = ["crit", "max", "drain", "nonlethal", "tripled", "kh", "immune", "saved"]
pieces = st.one_of(
    st.sampled_from(["12", "20", "64", "2d6", "1d8"]),
    st.sampled_from([*"+-*/%^,()"]),
    st.sampled_from(NAMES),
    st.sampled_from([*SHARES, *OTHERS]),
)


@settings(max_examples=3000)
@given(st.sampled_from(["40", "3d4"]), st.lists(pieces, max_size=5))
def test_no_digit_sign_or_telling_word_is_dropped_unasked(first, rest):
    typed = [first, *rest]
    try:
        amount = read(" ".join(typed))
    except (Refusal, Asked):
        return
    arithmetic = [p for p in typed if p[-1].isdigit()]
    kept = re.findall(r"[0-9d]+", str(amount.expression))
    assert kept[: len(arithmetic)] == arithmetic
    assert len(kept) - len(arithmetic) == sum(p in SHARES for p in typed)
    shown = f"{amount.expression} {amount.source}".translate(str.maketrans("−×∕", "-*/"))
    # A dash or a slash before a word is punctuation.
    signs = re.findall(r"[*%^]|[-/](?= [-+( ]*[0-9])", " ".join(typed))
    assert all(shown.count(sign) >= signs.count(sign) for sign in signs)
    for word in set(typed) & set(SHARES):
        factor = SHARES[word]
        assert (f"/{1 / factor:.0f}" if factor < 1 else f"*{factor}") in shown
        assert word.strip("()") not in amount.source
    assert ("crit" in typed) == ("critical" in amount.meanings)
    assert ("max" in typed and amount.expression.has_dice) <= (amount.dice == "max")
    assert not set(typed) & set(OTHERS[2:])


@settings(max_examples=1000)
@given(
    st.text()
    | st.lists(pieces | st.sampled_from([" ", "=", "potion", "3"]), max_size=8).map("".join),
    st.sampled_from([DAMAGE, HEALING]),
    st.randoms(use_true_random=False),
)
def test_any_text_with_any_answers_is_refused_or_within_the_limits(text, vocabulary, random):
    try:
        amount = reading.read(text, vocabulary, lambda _, answers: random.randrange(len(answers)))
    except Refusal:
        return
    assert amount.expression.highest <= 9999 and amount.expression.dice <= 100
