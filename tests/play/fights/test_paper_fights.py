"""Update HP with what else a paper fight changes: being stable, death saves and kit uses."""

import pytest

BRAN = "Bran Stonefist"


async def held(t, who):
    (text,) = (await t.do(who, "hp")).fields.values()
    return text.splitlines()[0]


def saves(t):
    return t[BRAN].successes, t[BRAN].failures


@pytest.mark.parametrize(
    "typed",
    [
        "0, successes 1, failures 2",
        "0 hp, 2 fails 1 success",
        "0, death saves: 1 passed, 2 failed",
        "dying, 2 failed death saves, 1 successful save",
        "Failures 2/3 · Successes 1/3 · HP 0/44",
    ],
)
async def test_ways_to_give_death_saves(plain_party, typed):
    t = plain_party
    await t.do(t.ann, "hp", value=typed)
    assert t[BRAN].dying and saves(t) == (1, 2)
    assert await held(t, t.ann) == f"{BRAN}: HP 0/44, Temp 0, d10 5/5, Failures 2/3, Successes 1/3"


@pytest.mark.parametrize(
    "typed", ["stable", "0, stable", "0 (stabilized)", "0, 3 successes, 1 fail"]
)
async def test_stable_rolls_the_hours_until_they_wake(plain_party, typed):
    t = plain_party
    assert "stable" in await t.do(t.ann, "hp", [3], value=typed)
    assert t[BRAN].wakes_in == 180 and saves(t) == (0, 0)


async def test_the_form_holds_the_state_and_only_what_is_changed_applies(plain_party):
    t = plain_party
    await t.do(t.ann, "hp", [3], value="stable")
    line = await held(t, t.ann)
    assert line.endswith("d10 5/5, stable")
    await t.submit(t.ann, await t.do(t.ann, "hp"), f"{line}, 1 failure")
    assert t[BRAN].dying and saves(t) == (0, 1)
    assert "0 passed, 2 failed" in await t.do(t.ann, "hp", value="2 failures")
    line = await held(t, t.ann)
    await t.submit(t.ann, await t.do(t.ann, "hp"), line.replace("0/44", "6/44"))
    assert t[BRAN].hp == 6 and saves(t) == (0, 0)


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("5, stable", "on 0 HP"),
        ("2 failures", "on 0 HP"),
        ("0, 4 failures", "0 to 3"),
        ("0, 3 failures, stable", "is death"),
        ("2 death saves", "cannot read"),
        ("0, death saves 1/2", "cannot read"),
    ],
)
async def test_what_cannot_be_is_refused(plain_party, typed, why):
    await plain_party.refused(plain_party.do(plain_party.ann, "hp", value=typed), why)


@pytest.mark.parametrize("resting", [False, True])
async def test_the_last_failure_kills_once_it_is_confirmed(plain_party, resting):
    t = plain_party
    await t.house(saves_to_die=4)
    if resting:
        await t.do(t.gm, "damage", character="party", amount=9)
        await t.rest("short")
    asked = await t.refused(t.submit(t.ann, await t.do(t.ann, "hp"), "0, 4 failures"))
    if resting:
        asked = await t.refused(t.press(t.ann, asked, "Now"))
    assert "would die" in asked
    await t.press(t.ann, asked, "Confirm")
    assert t[BRAN].dead


async def test_failures_that_outlast_healing_can_be_set_at_any_hp(plain_party):
    t = plain_party
    await t.house(failures_clear="long")
    await t.do(t.ann, "hp", value="12, 2 failures")
    assert (t[BRAN].hp, t[BRAN].failures) == (12, 2)


@pytest.mark.parametrize("hidden", ["secret", "blind"])
@pytest.mark.real_bot
async def test_hidden_saves_are_shown_to_and_set_by_only_those_who_may_know(plain_party, hidden):
    t = plain_party
    await t.house(death_saves=hidden)
    told = await t.do(t.gm, "hp", character="Bran", value="0, 2 failures")
    assert "ail" not in told.text + (await t.do(t.bob, "log")).text
    assert "Failures 2/3" in await held(t, t.gm)
    assert ("Failures" in await held(t, t.ann)) == (hidden == "secret")
    if hidden == "blind":
        guesses = [await t.refused(t.do(t.ann, "hp", value=f"failures {n}")) for n in range(5)]
        assert {seen.text for seen in guesses} == {guesses[0].text} and "only a GM" in guesses[0]
    else:
        assert "ail" not in await t.do(t.ann, "hp", value="1 failure")
        assert saves(t) == (0, 1)


async def test_kit_uses_are_as_they_stand_even_in_a_rest_that_has_used_one(plain_party):
    t = plain_party
    assert "Kits 10 → 8" in await t.do(t.bob, "hp", value="8 kit uses")
    assert await held(t, t.bob) == "Mira: HP 33/33, Temp 0, d8 5/5, Kits 8"
    await t.house(kit_dependency="on")
    await t.do(t.ann, "hp", value=9)
    await t.rest("short")
    await t.do(t.bob, "heal", patient="Bran", method="kit")
    assert "Kits 7 → 5" in await t.do(t.bob, "hp", value="kits 5")
    assert t["Mira"].kits == 5


async def test_the_hours_are_asked_for_where_the_table_rolls(plain_party):
    t = plain_party
    await t.house(dice="table")
    asked = await t.submit(t.ann, await t.do(t.ann, "hp"), "stable")
    await t.submit(t.ann, await t.press(t.ann, asked, asked.buttons[0]), "2")
    assert t[BRAN].wakes_in == 120


async def test_a_party_too_long_for_the_box_has_no_line_cut_short(plain_party):
    t = plain_party
    for n in range(21):
        name, dice = f"{n:02} {'w' * 47}", "+".join(f"4d{size}" for size in (12, 10, 8, 6, 4))
        await t.create(t.cy, name, "9999", dice, "0", "0", "9999")
        await t.do(t.cy, "hp", character=name, value="0, temp 9999")
    await t.do(t.gm, "houserules", name="counters.rations_of_the_day", value="9999")
    ((label, text),) = (await t.do(t.gm, "hp")).fields.items()
    assert "Not everyone fits" in label and len(text.splitlines()) < 25
    assert all(line.endswith("Rations of the day 9999") for line in text.splitlines())
