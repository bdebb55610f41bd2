"""The rest card's states, its length, and how few presses a night takes."""

import re

import pytest

from tests.rulesets.steps import FAIL, PASS, add_fighter, on_card

RULE_NUMBER = re.compile(r"\b[BRX]\d+\b")


@pytest.fixture
async def four_hurt(revisited):
    await revisited.create(revisited.cy, "Kestrel", "32", "3d8 + 2d6", "+1", "0", "")
    await revisited.create(revisited.dee, "Odo", "27", "5d6", "+1", "+1", "")
    for name, hp in {"Bran": 14, "Mira": 12, "Kestrel": 1, "Odo": 9}.items():
        await revisited.adjust(name, hp=hp)
    return revisited


def assert_brief(text):
    text = text.replace("**", "")
    assert len(text.splitlines()) <= 15 and len(text) <= 800, text
    assert not RULE_NUMBER.search(text)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["short", "long"])
async def test_a_routine_rest_takes_one_press_each_and_its_summary_is_brief(four_hurt, kind, seed):
    table = four_hurt
    table.world.dice.unload(seed)
    await table.rest(kind)
    for player in (table.ann, table.bob, table.cy, table.dee):
        if table.state.rest:
            assert not RULE_NUMBER.search(table.card_text)
            assert not (await table.press(player, table.card, table.card_buttons[0])).private
    assert (
        table.state.rest is None and table.card_text.count("▰ ") + table.card_text.count("▱ ") == 4
    )
    assert_brief(table.card_text)


async def test_the_summary_is_brief_with_a_kit_a_check_and_dice_for_all_four(four_hurt):
    table = four_hurt
    await table.adjust("Bran", d10=4, exhaustion=1)
    await table.rest("long")
    for name in ("Bran", "Mira", "Kestrel", "Odo"):
        await table.do(table.bob, "heal", [15], patient=name, method="both")
    for player in (table.ann, table.bob, table.cy, table.dee):
        await on_card(table, player, "Roll") if table.state.rest else None
    assert table.state.rest is None and all(
        table[n].hp > 20 for n in ("Bran", "Mira", "Kestrel", "Odo")
    )
    assert_brief(table.card_text)


async def test_xceptional_a_routine_night_takes_one_press_each(xceptional):
    table = xceptional
    for player, name in ((table.cy, "Kestrel"), (table.dee, "Odo")):
        await table.create(player, name, "3", "3", "3", "", "1")
    await table.do(table.gm, "damage", character="party", amount=1, kind="grace")
    await table.rest()
    await on_card(table, table.bob, "Accept", *FAIL * 8, *FAIL, *PASS, *FAIL, *FAIL)
    for player in (table.ann, table.cy, table.dee):
        assert not (await on_card(table, player, "Accept", *PASS)).private
    assert table.state.rest is None and table.card_text.count("Dawn +1") == 4
    assert_brief(table.card_text)


@pytest.mark.parametrize(
    ("kind", "method", "roll", "step"),
    [
        ("short", None, [], "kit and check, then about 1 die"),
        ("short", "kit", [], "check, then about 1 die"),
        ("short", "check", [5], "about 1 die\n"),
        ("short", "both", [5], "about 1 die with advantage"),
        ("long", None, [], "check, then about \\d dice"),
        ("long", "kit", [], "check, then about \\d dice"),
        ("long", "check", [5], "about \\d dice with advantage"),
        ("long", "check", [4], "about \\d dice\n"),
        ("long", "both", [5], "3 dice at maximum"),
        ("long", "both", [4], "about \\d dice with advantage"),
    ],
)
async def test_the_card_shows_whose_turn_it_is_and_what_they_can_do(
    revisited, kind, method, roll, step
):
    await revisited.adjust("Bran", hp=14)
    await revisited.rest(kind)
    if method:
        await revisited.do(revisited.bob, "heal", roll, patient="Bran", method=method)
    turn = "Mira: press Accept" if method in (None, "kit") else "Bran: press Accept"
    assert turn in revisited.card_text and re.search(f"/44 · {step}", revisited.card_text)


async def test_a_short_rest_says_why_only_one_die_was_rolled(revisited):
    table = revisited
    await add_fighter(table, table.cy, "Odo", hp=14)
    await table.adjust("Bran", hp=14)
    await table.rest("short")
    await on_card(table, table.bob, "Treat everyone", 5, 5)
    await on_card(table, table.ann, "Roll", 3)
    assert "One Hit Die, and more only on a maximum" in table.card_text
    await on_card(table, table.cy, "Roll", 3)
    assert "finished" in table.card_text and "more only on a maximum" in table.card_text


@pytest.mark.parametrize(
    ("sheet", "step"),
    [
        ({"grace": 1}, "Healing twice, then Guided Recovery"),
        ({"grace": 0}, "Healing, then Guided Recovery"),
        ({"grace": 0, "tried_unconscious": "yes"}, "Guided Recovery"),
    ],
)
async def test_xceptional_the_card_shows_what_each_can_do(xceptional, sheet, step):
    await xceptional.adjust("Bran", **sheet)
    await xceptional.rest()
    assert f" · {step}" in xceptional.card_text


@pytest.mark.parametrize(
    ("roll", "step"), [(PASS, "one Hit comes back"), (FAIL, "only a power can help")]
)
async def test_xceptional_the_card_says_what_dawn_will_bring(xceptional, roll, step):
    for name in ("Bran", "Mira"):
        await xceptional.adjust(name, grace=1, attempts=2)
    await xceptional.rest()
    await on_card(xceptional, xceptional.bob, "Treat everyone", *FAIL * 2)
    await on_card(xceptional, xceptional.ann, "Natural Recovery", *roll)
    assert step in xceptional.card_text


async def test_use_kits_puts_the_best_use_first(revisited):
    table = revisited
    await add_fighter(table, table.cy, "Odo", hp=5)
    await table.adjust("Bran", hp=38)
    await table.rest("short")
    assert "No kit can follow" in await on_card(table, table.bob, "More…")
    assert "Use kits…" in await table.rest_buttons(table.bob)
    await table.refused(on_card(table, table.ann, "Use kits"), "Ask for one from Mira")
    asked = await table.refused(on_card(table, table.bob, "Use kits"), "Mira has 10 kit uses")
    assert [label.split()[0] for label in asked.buttons] == ["Odo", "Bran"]
    assert asked.buttons[0] == "Odo · +3.6 HP"
    given = await table.press(table.bob, asked, "Odo")
    assert "Mira: Kits 10 → 9" in given and "Another kit…" in given.buttons
    await on_card(table, table.bob, "Treat everyone", 5, 5)
    assert table["Mira"].kits == 9 and "Use kits…" not in await table.rest_buttons(table.bob)


async def test_a_party_with_no_kits_hears_nothing_of_them(revisited):
    await revisited.adjust("Mira", kits=0)
    await revisited.adjust("Bran", hp=14)
    await revisited.rest("long")
    assert revisited.card_buttons == ["Accept", "Hit Dice…", "Done", "Finish", "More…"]
    assert (await on_card(revisited, revisited.bob, "More…")).buttons == [
        "Update HP", "Nudge", "Roll until full", "Treat everyone", "Suggest", "Treat one…",
        "Details",
    ]  # fmt: skip
    assert revisited.card_lines[1:-1] == [
        "**Mira: press Accept**, to check Bran",
        "**Bran: press Accept**",
        "🩹 **Bran** ▰▰▰▰▱▱▱▱ 14 → 17/44 · check, then about 3 dice",
        "💚 **Mira** needs nothing",
    ]


async def test_the_request_says_until_morning_and_both_cards_show_standing_orders(revisited):
    await revisited.adjust("Bran", hp=14)
    await revisited.order(revisited.ann, "Bran", healing="at Finish")
    request = await revisited.do(revisited.ann, "rest", kind="long")
    assert "It lasts until morning: Day 2, 06:00." in request.lines
    assert "Standing orders: Bran" in request
    assert "Standing orders: Bran" in await on_card(revisited, revisited.gm, "Approve")


async def test_a_story_is_told_in_the_order_that_it_happened(revisited):
    t = revisited
    await t.adjust("Bran", hp=10)
    await t.adjust("Mira", hp=10)
    await t.rest("long")
    for amount in (1, 2):
        await t.do(t.gm, "damage", character="Bran", amount=amount)
    await t.do(t.bob, "heal", [9], patient="Bran", method="check")
    await t.do(t.gm, "damage", character="Bran", amount=10)
    story = "Sleep +3 · Damage −3 · Check 14, passed · Damage −10 · Fell, which ends"
    assert story in t.card_text
