"""Finding the character in a file, or saying what the file is instead."""

import pytest

from bot.engine.refusal import Refusal
from tests.support.character_files import beyond, foundry, foundry_class, modifier, reading_of


@pytest.mark.parametrize("character", [beyond(), foundry()], ids=["beyond", "foundry"])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda inner: {"success": True, "ddb": {"character": inner}},
        lambda inner: {"type": "backup", "items": [inner]},
        lambda inner: [inner],
    ],
)
def test_a_wrapper_may_have_any_name(character, wrap):
    assert reading_of(wrap(character)) == reading_of(character)


WRONG = {
    "XML, so it is another product's sheet": b'<?xml version="1.0"?>\n<sheet><hp>44</hp></sheet>',
    "saved web page": b'<?xml version="1.0"?>\n<HTML><p>Wren</p></HTML>',
    "may be another product's sheet": {"name": "Wren", "hp": [{"max": 44}] * 50_000},
    "more than one character": [beyond(), foundry()],
    "not JSON": b"Name,HP\nWren,44",
    "cut off": b'[{"name": "Wr',
    "a PDF": b"%PDF-1.4\n",
}


@pytest.mark.parametrize("cause", WRONG)
def test_the_wrong_file_is_named_with_a_way_forward(cause):
    with pytest.raises(Refusal, match=f"{cause}.*/character create"):
        reading_of(WRONG[cause])


def test_keywords_may_differ_in_case_and_spacing():
    boon = modifier("Bonus ", "Hit-Points", 40)
    assert reading_of(beyond(modifiers={"feat": [boon]})).form[0] == "84"
    levels = foundry_class(2, hp={"1": "Max", "2": " AVG"}) | {"type": "Class"}
    assert reading_of(foundry(classes=[levels], type="CHARACTER ")).form[0] == "20"


def test_nan_is_not_a_number():
    with pytest.raises(Refusal, match="baseHitPoints is not a number"):
        reading_of(beyond(baseHitPoints=float("nan")))
