"""A tracker whose max HP is not the sheet's."""

import pytest

from tests.support.avrae import read, tracker
from tests.support.parties import party

AIDED = tracker("Odo <29/32 HP> (Aid)", "Mira <9/33 HP>")


def maximum(sheet):
    return sheet.hp, sheet.max_hp, sheet.aid, sheet.feast, sheet.drained


@pytest.mark.parametrize(
    ("hp", "answer", "expected"),
    [
        ("29/32", "Aid 5", (29, 27, 5, 0, 0)),
        ("0/32", "Aid 5", (0, 27, 5, 0, 0)),
        ("29/32", "Heroes' Feast 5", (29, 27, 0, 5, 0)),
        ("29/32", "Lasting max HP 32", (29, 32, 0, 0, 0)),
        ("29/32", "Keep max 27", (27, 27, 0, 0, 0)),
        ("6/20", "Life drain 7", (6, 27, 0, 0, 7)),
        ("6/20", "Lasting max HP 20", (6, 20, 0, 0, 0)),
    ],
)
@pytest.mark.real_bot
async def test_it_is_a_question_and_the_answer_is_one_step_of_undo(t, hp, answer, expected):
    before = t["Odo"]
    asked = await t.refused(read(t, t.dee, tracker(f"Odo <{hp} HP>")), "another maximum")
    assert "Save" not in asked.buttons
    await t.press(t.dee, await t.refused(t.press(t.dee, asked, answer)), "Save")
    assert maximum(t["Odo"]) == expected
    await t.do(t.gm, "undo")
    assert t["Odo"] == before


async def test_each_is_asked_about_in_turn_and_only_once(t):
    fight = tracker("Bran <40/49 HP>", "Mira <9/38 HP>")
    second = await t.press(t.gm, await t.refused(read(t, t.gm, fight), "Why has Bran"), "Aid 5")
    assert "Why has Mira" in second
    await t.press(t.gm, await t.press(t.gm, second, "Aid 5"), "Save, with Bran")
    assert [(t[name].hp, t[name].aid) for name in ("Bran Stonefist", "Mira")] == [(40, 5), (9, 5)]
    await t.press(t.bob, await read(t, t.bob, tracker("Mira <2/38 HP>")), "Save")
    assert t["Mira"].hp == 2


async def test_a_paste_saves_the_others_and_its_card_lets_the_player_settle_it(t):
    saved = await t.submit(t.gm, await t.do(t.gm, "hp"), AIDED)
    assert "32 there and 27 here" in saved and (t["Odo"].hp, t["Mira"].hp) == (27, 9)
    await t.refused(t.press(t.bob, saved, "Settle max HP"), "not your character")
    await t.adjust("Mira", hp=20)
    asked = await t.press(t.dee, saved, "Settle max HP")
    await t.press(t.dee, await t.press(t.dee, asked, "Aid 5"), "Save")
    assert (t["Odo"].hp, t["Mira"].hp) == (29, 20)


async def test_an_earlier_update_no_longer_counts_though_nobody_else_has_changed(t):
    await t.house(fights="avrae")
    await t.press(t.gm, await read(t, t.gm, tracker("Odo <20/27 HP>", "Mira <9/33 HP>")), "Save")
    await t.press(t.gm, await read(t, t.gm, AIDED), "Save")
    await t.do(t.gm, "rest", kind="short")
    assert "Kestrel and Odo. Press Update HP" in t.card_text


@pytest.mark.parametrize(("kind", "hp", "aid_left"), [("short", 29, 420), ("long", 27, 0)])
async def test_early_in_a_rest_aid_is_from_before_it(world, kind, hp, aid_left):
    t = await party(world, "5e")
    await t.house(fights="elsewhere", long_rest_heals="dice")
    await t.adjust("Mira", hp=5)
    await t.rest(kind)
    await t.press(t.dee, await t.press(t.dee, await read(t, t.dee, AIDED), "Aid 5"), "Save")
    assert (t["Odo"].hp, t["Odo"].aid_ends_in) == (hp, aid_left)


async def test_no_part_of_max_hp_can_be_typed_into_hp(t):
    await t.refused(t.do(t.dee, "hp", value="14 max"))
    await t.refused(t.do(t.dee, "hp", value="aid 5"))
