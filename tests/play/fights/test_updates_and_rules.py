"""What the house rules make of an update: in a rest, and for falls in a fight played elsewhere."""

import pytest

from tests.play.fights.test_updates_in_a_rest import pair, rest
from tests.support.avrae import read, tracker


async def before(t, typed):
    """Give Bran's numbers from before the rest, whether or not the bot asks when they are from."""
    seen = await t.do(t.ann, "hp", value=typed)
    if "Before the rest" in seen.buttons:
        seen = await t.press(t.ann, seen, "Before the rest")
    return seen


@pytest.mark.parametrize("resting", [True, False])
async def test_a_fatal_update_asks_before_it_rolls(world, resting):
    t = await pair(world, use="exhaustion-at-0")
    await t.adjust("Bran", exhaustion=5)
    if resting:
        await rest(t, "short")
    asked = await t.refused(t.do(t.ann, "hp", value="0 stable"))
    if resting:
        asked = await t.refused(t.press(t.ann, asked, "Now"))
    assert "This is fatal" in asked
    assert "Bran would die" in asked and "house rule" in asked
    await t.press(t.ann, asked, "Confirm", [2])
    assert t["Bran"].dead


@pytest.mark.parametrize("hp", [12, 30])
async def test_typed_hp_takes_the_place_of_a_mistaken_now(world, hp):
    t = await pair(world)
    await rest(t, "short")
    await t.do(t.ann, "damage", character="me", amount=4)
    await t.press(t.ann, await t.do(t.ann, "hp", value=8), "Now")
    await t.do(t.ann, "damage", character="me", amount=5)
    asked = await t.refused(t.do(t.ann, "hp", value=hp), f"Before the rest gives HP {hp - 9}/44")
    await t.press(t.ann, asked, "Before the rest")
    assert t["Bran"].hp == hp - 9


@pytest.mark.parametrize("by_form", [True, False])
async def test_hp_above_a_drained_maximum_can_only_be_from_before(world, by_form):
    t = await pair(world)
    await rest(t, "short")
    await t.do(t.ann, "damage", character="me", amount=10, kind="drain")
    if by_form:
        await t.submit(t.ann, await t.do(t.ann, "hp"), "Bran: HP 40/34")
    else:
        await t.do(t.ann, "hp", value=40)
    assert (t["Bran"].hp, t["Bran"].drained) == (30, 10)


# Who fell


@pytest.mark.parametrize(
    ("typed", "falls"),
    [
        ("5, fell twice", 2),
        ("5 fell", 1),
        ("I fell once and hp 5", 1),
        ("Fell 3 times, 5", 3),
        ("5, fell x2", 2),
        ("5, didn't fall", 0),
        ("0, fell twice", 2),
    ],
)
async def test_hp_says_how_often_they_fell(world, typed, falls):
    t = await pair(world, use="exhaustion-at-0")
    await t.do(t.ann, "hp", value=typed)
    assert (t["Bran"].hp, t["Bran"].exhaustion) == (0 if typed[0] == "0" else 5, falls)


async def test_too_many_falls_are_refused(world):
    t = await pair(world, use="exhaustion-at-0")
    await t.refused(t.do(t.ann, "hp", value="5, fell 99 times"), "number of falls")


async def test_falls_before_a_rest_are_not_added_up(world):
    t = await pair(world, use="exhaustion-at-0")
    await rest(t, "short")
    asked = await t.refused(t.submit(t.ann, await t.do(t.ann, "hp"), "5"), "Did Bran fall?")
    await t.press(t.ann, asked, "Twice")
    await t.submit(t.ann, await t.do(t.ann, "hp"), "6")
    assert (t["Bran"].hp, t["Bran"].exhaustion) == (6, 2)
    asked = await t.refused(t.do(t.ann, "hp", value="fell once"), "Bran, 2 falls", "Only /undo")
    await t.refused(t.press(t.ann, asked, "1 in all"), "nothing changed")
    assert (t["Bran"].hp, t["Bran"].exhaustion) == (6, 2)


@pytest.mark.parametrize("route", ["form", "tracker"])
async def test_one_question_asks_who_fell(world, route):
    t = await pair(world, use="exhaustion-at-0")
    if route == "form":
        seen = await t.submit(t.gm, await t.do(t.gm, "hp"), "Bran: 9")
    else:
        message = tracker("Bran <9/44 HP>", f"Mira <5/{t['Mira'].max_hp} HP>")
        seen = await t.press(t.gm, await read(t, t.gm, message), "Save")
    assert "Who fell?" in seen and "Nobody fell" in seen.buttons and t["Bran"].hp == 30
    for label in ("Mira", "Mira: once", "Bran", "Save"):
        seen = await t.press(t.gm, seen, label)
    assert (t["Bran"].hp, t["Bran"].exhaustion, t["Mira"].exhaustion) == (9, 1, 2)


async def test_a_fall_that_was_asked_about_before_the_rest_began_still_counts(world):
    t = await pair(world, use="exhaustion-at-0")
    await t.do(t.ann, "hp", value="20")
    asked = await t.submit(t.ann, await t.do(t.ann, "hp"), "5")
    await rest(t, "short")
    await t.press(t.ann, asked, "Once")
    assert (t["Bran"].hp, t["Bran"].exhaustion) == (5, 1)


async def test_a_table_with_no_rule_for_falling_is_not_asked(world):
    t = await pair(world)
    await t.submit(t.ann, await t.do(t.ann, "hp"), "9")
    seen = await t.do(t.ann, "hp", value="5, fell twice")
    assert seen.lines == ["📝 Updated", "🩹 **Bran** ▰▱▱▱▱▱▱▱ 9 → 5/44"]
    assert t["Bran"].hp == 5


async def test_adjust_takes_a_list(world):
    t = await pair(world)
    seen = await t.do(t.gm, "adjust", character="Bran, Mira", field="hp", value="5")
    assert (t["Bran"].hp, t["Mira"].hp) == (5, 5) and "30/44 → 5/44" in seen and "no change" in seen
    await t.do(t.gm, "adjust", character="party", field="exhaustion", value="+1")
    assert (t["Bran"].exhaustion, t["Mira"].exhaustion) == (1, 1)
    await t.refused(t.do(t.gm, "adjust", character="party", field="hp", value="44"), "Mira")
    await t.refused(t.do(t.gm, "adjust", character="party", field="name", value="Al"), "one")


async def test_a_sum_that_fells_them_fatally_asks_first(world):
    t = await pair(world, use="exhaustion-at-0")
    await t.adjust("Bran", exhaustion=5)
    await rest(t, "short")
    await t.do(t.ann, "damage", character="me", amount=8)
    asked = await t.refused(before(t, 5), "This is fatal")
    await t.press(t.ann, asked, "Confirm")
    assert t["Bran"].dead


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.real_bot
async def test_a_rest_that_fills_hp_waits_only_where_falls_matter(world, ruled):
    t = await pair(world, fights="elsewhere", approval="none")
    if ruled:
        await t.house(use="exhaustion-at-0")
    await t.do(t.gm, "time skip", days=1)
    await t.do(t.ann, "rest", kind="long")
    assert t.state.in_rest == ruled
