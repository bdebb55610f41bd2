"""Death saves in Avrae's messages: taken, or else said to be left."""

import pytest

from tests.support.avrae import read

ONE_UP_TWO_DOWN = "F 〇◉◉ | ◉〇〇 S"


def death_save(marks, fate=None, verb="makes"):
    embed = {
        "title": f"Mira {verb} a Death Save!",
        "description": "1d20 (7) = `7`",
        "fields": [{"name": "Death Saves", "value": marks}],
    }
    return embed | ({"footer": {"text": f"Mira is {fate}!"}} if fate else {})


def status(hp, marks):
    fields = {"Hit Points": hp, "Spell Slots": "`1` ◉◉〇", "Death Saves": marks}
    return {
        "author": {"name": "Mira"},
        "fields": [{"name": name, "value": value} for name, value in fields.items()],
    }


def saves(t):
    return t["Mira"].hp, t["Mira"].successes, t["Mira"].failures


@pytest.mark.parametrize(
    "message",
    [
        death_save(ONE_UP_TWO_DOWN),
        death_save(ONE_UP_TWO_DOWN, verb="fails"),
        status("0/33", ONE_UP_TWO_DOWN),
    ],
    ids=["rolled", "added", "status"],
)
@pytest.mark.real_bot
async def test_they_are_shown_and_taken(t, message):
    preview = await t.refused(read(t, t.bob, **message), "1 success and 2 failures")
    await t.press(t.bob, preview, "Save")
    assert saves(t) == (0, 1, 2)
    await t.do(t.gm, "undo")
    assert saves(t) == (33, 0, 0)


@pytest.mark.parametrize(
    "above", ["Mira makes a Death Save!\n1d20 (7) = 7", "Mira\nHit Points\n0/33\nKi\n◉〇"]
)
async def test_they_can_be_pasted(t, above):
    await t.submit(t.bob, await t.do(t.bob, "hp"), f"{above}\nDeath Saves\n{ONE_UP_TWO_DOWN}")
    assert saves(t) == (0, 1, 2)


async def test_those_of_someone_who_is_up_are_from_an_earlier_fall(t):
    await t.press(t.bob, await read(t, t.bob, **status("4/33", ONE_UP_TWO_DOWN)), "Save")
    assert saves(t) == (4, 0, 0)


async def test_a_natural_20_gives_1_hp_and_leaves_temporary_hp(t):
    await t.adjust("Mira", hp=0, temp=3, failures=2)
    up = death_save("F 〇〇〇 | 〇〇〇 S", "UP with 1 HP")
    await t.press(t.bob, await read(t, t.bob, **up), "Save")
    assert saves(t) == (1, 0, 0) and t["Mira"].temp == 3


async def test_three_successes_are_stable_and_the_hours_are_rolled_once(t):
    stable = death_save("F 〇〇◉ | ◉◉◉ S", "STABLE")
    await t.press(t.bob, await t.refused(read(t, t.bob, **stable), "stable"), "Save", roll=[3])
    assert t["Mira"].wakes_in == 180 and saves(t) == (0, 0, 0)
    await t.refused(t.press(t.bob, await read(t, t.bob, **stable), "Save"), "nothing changed")


async def test_older_saves_undo_first_aid_only_when_asked_for(t):
    await t.adjust("Mira", state="stable", roll=[2])
    asked = await t.refused(read(t, t.bob, **death_save(ONE_UP_TWO_DOWN)), "stable here")
    await t.press(t.bob, asked, "Yes, save Mira")
    assert t["Mira"].dying and saves(t) == (0, 1, 2)


@pytest.mark.parametrize(("to_die", "marks"), [(3, "F ◉◉◉ | ◉〇〇 S"), (2, ONE_UP_TWO_DOWN)])
async def test_a_paste_kills_only_when_asked_for(t, to_die, marks):
    if to_die != 3:
        await t.house(saves_to_die=to_die)
    text = f"Mira fails a Death Save!\nDeath Saves\n{marks}"
    asked = await t.refused(t.submit(t.gm, await t.do(t.gm, "hp"), text), "Mira")
    await t.press(t.gm, asked, asked.buttons[0])
    assert t["Mira"].dead


async def test_the_tables_own_count_decides_death(t):
    await t.house(saves_to_die=4)
    await t.press(t.bob, await read(t, t.bob, **death_save("F ◉◉◉ | 〇〇〇 S", "DEAD")), "Save")
    assert t["Mira"].dying and saves(t) == (0, 0, 3)


async def test_failures_that_the_table_keeps_are_replaced_only_when_asked_for(t):
    await t.house(failures_clear="long")
    await t.adjust("Mira", failures=2)
    asked = await t.refused(read(t, t.bob, **death_save("F 〇〇◉ | 〇〇〇 S")), "2 here")
    assert asked.buttons == ["Yes, save Mira", "Cancel"]


async def test_blind_saves_are_left_and_a_gm_can_take_them(t):
    await t.house(death_saves="blind")
    await t.adjust("Mira", hp=0, temp=2, failures=1)
    message = status("0/33", ONE_UP_TWO_DOWN)
    preview = await t.refused(read(t, t.bob, **message), "saves are hidden here")
    saved = await t.press(t.bob, preview, "Save")
    assert saves(t) == (0, 0, 1) and "saves are hidden here" in saved
    await t.press(t.gm, await read(t, t.gm, **message), "Save")
    assert saves(t) == (0, 1, 2)


async def test_secret_saves_are_taken_and_stay_off_the_public_card(t):
    await t.house(death_saves="secret")
    saved = await t.press(t.bob, await read(t, t.bob, **death_save(ONE_UP_TWO_DOWN)), "Save")
    assert saves(t) == (0, 1, 2) and not saved.private
    assert saved.lines[:-1] == ["📝 Updated", "🩸 **Mira** ▱▱▱▱▱▱▱▱ 33 → 0/33, dying"]
    assert saved.lines[-1].startswith("Do you fight in Avrae?")
