"""Names cut short, and lists of them."""

import pytest

from bot.engine.parsing import name_key, read_choice, read_time_of_day
from bot.engine.refusal import Refusal
from bot.engine.state import Campaign, Character, Stored
from bot.play.names import find_all


class Sheet(Stored, frozen=True):
    dead: bool = False


def campaign(*names):
    characters = [
        Character(n, name, Sheet(name == "Ghost"), away=name == "Hermit")
        for n, name in enumerate(names)
    ]
    return Campaign(1, {c.id: c for c in characters})


USUAL = ("Bran Stonefist", "Mira", "Mirabel", "Odo", "Ghost", "Hermit")


@pytest.mark.parametrize(
    ("names", "typed", "found"),
    [
        (USUAL, "bran", ["Bran Stonefist"]),
        (USUAL, "STONE", ["Bran Stonefist"]),
        (USUAL, "bran, mira, and odo", ["Bran Stonefist", "Mira", "Odo"]),
        (("Salt and Pepper", "Odo"), "salt and p, odo", ["Salt and Pepper", "Odo"]),
        (USUAL, "mira", ["Mira"]),
        (USUAL, "mirab, o,", ["Mirabel", "Odo"]),
        (USUAL, "odo,odo , bran", ["Odo", "Bran Stonefist"]),
        (USUAL, "Party", ["Bran Stonefist", "Mira", "Mirabel", "Odo"]),
        (("Party (#0)", "Odo"), "party", ["Party (#0)", "Odo"]),
        (("Party (#0)", "Odo"), "Party (#0)", ["Party (#0)"]),
        (("Party, (#0)", "Odo"), "Party, (#0)", ["Party, (#0)"]),
        (("Mi\u200dra (#0)", "Mira"), "mira", ["Mira"]),
        (("Mi\u200dra (#0)", "Mira"), "mira (#0)", ["Mi\u200dra (#0)"]),
        (("Odo", "Odo,"), "Odo,", ["Odo,"]),
        (("Bran", "Mira", "Bran, Mira"), "Bran, Mira", ["Bran", "Mira"]),
        (("Salt and Pepper", "Odo", "Mira"), "odo and mira", ["Odo", "Mira"]),
        (("Salt and Pepper", "Odo"), "odo, salt and pepper", ["Odo", "Salt and Pepper"]),
        (("Bran", "Bran, the Bold", "Odo"), "bran, the bold", ["Bran, the Bold"]),
        (
            ("Bran", "Bran, the Bold", "Odo"),
            "odo, bran, the bold, bran",
            ["Odo", "Bran, the Bold", "Bran"],
        ),
    ],
)
def test_what_a_list_finds(names, typed, found):
    assert [c.name for c in find_all(campaign(*names), typed)] == found


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("mir", "Mira or Mirabel"),
        ("odo, fist", "“fist”"),
        (",", "Nobody"),
        ("odo," * 400, "too long"),
        ("z," * 750, "too long"),
        ("odo, " + "z" * 101, "too long to be a name"),
    ],
)
def test_one_wrong_name_refuses_the_whole_list(typed, why):
    with pytest.raises(Refusal, match=why):
        find_all(campaign(*USUAL), typed)


def test_folding_never_makes_a_name_much_longer():
    assert max(len(name_key(chr(code))) for code in range(0x20000)) <= 4


def test_a_choice_may_be_cut_short_where_only_one_fits():
    choices = {"precognition": "", "max_precognition": "", "rage": "", "reach": ""}
    assert read_choice("a field", "precog", choices) == "precognition"
    assert read_choice("a field", "max", choices) == "max_precognition"
    with pytest.raises(Refusal, match="rage or reach"):
        read_choice("a field", "r", choices)


@pytest.mark.parametrize(
    ("typed", "minutes"),
    [
        ("20:00", 1200),
        ("8pm", 1200),
        ("8 P.M.", 1200),
        ("12am", 0),
        ("12:30pm", 750),
        ("24:00", 0),
        ("8h", None),
        ("20", None),
    ],
)
def test_times_of_day(typed, minutes):
    assert read_time_of_day(typed) == minutes
