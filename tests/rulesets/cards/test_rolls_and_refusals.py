"""Rolls explain themselves, and refusals lead somewhere."""

import re

import pytest

from tests.rulesets.steps import FAIL, add_fighter, details, on_card


@pytest.mark.parametrize(
    ("shift", "faces", "line"),
    [
        (0, (2, 3), "2 × 3 = 6 against Target 6 (lower is better): passed"),
        (0, (6, 5), "0 (a 6) × 5 = 0 against Target 6 (lower is better): passed"),
        (-1, (2, 2), "2 × 2 = 4 against Target 3 (shift −1; lower is better): failed"),
    ],
)
async def test_xceptional_a_roll_says_how_it_is_read(xceptional, shift, faces, line):
    await xceptional.adjust("Bran", grace=1)
    assert line in await xceptional.do(
        xceptional.bob, "heal", faces, patient="Bran", modifier=shift
    )


async def test_xceptional_the_lowest_target_says_that_it_needs_a_6(xceptional):
    table = xceptional
    await table.adjust("Mira", precognition=1, healing=0)
    await table.adjust("Bran", grace=0)
    await table.rest()
    seen = await table.do(table.bob, "heal", [6], patient="Bran")
    assert "🎲 6 against Target −1 (only a 6 passes): passed" in seen
    await table.adjust("Bran", grace=0, woke_today="no", tried_unconscious="no")
    await table.adjust("Mira", attempts=2)
    seen = await table.do(table.bob, "heal", [6], patient="party", method="healing")
    assert "6 at Target −1, which needs a 6, passed" in seen


async def test_xceptional_a_real_dice_form_gives_the_target(xceptional):
    await xceptional.house(dice="table")
    await xceptional.adjust("Bran", grace=1)
    (label,) = (await xceptional.do(xceptional.bob, "heal", patient="Bran")).captions
    assert "2d6" in label and "Target 6 or less" in label


@pytest.mark.real_bot
async def test_a_real_dice_form_gives_the_dc_and_the_edge_and_all_its_mistakes(revisited):
    table = revisited
    await table.house(dice="table")
    await table.adjust("Bran", hp=14)
    await table.adjust("Mira", hp=14)
    await table.rest("short")
    await table.do(table.bob, "heal", patient="Bran", method="kit")
    checks = await on_card(table, table.bob, "Treat everyone")
    on_bran, on_herself = checks.captions
    assert "(DC 10, +5)" in on_bran and "(disadvantage, DC 10, +5)" in on_herself
    wrong = await table.submit(table.bob, checks, "21", "4")
    assert "for Bran" in wrong and "for Mira" in wrong
    await table.submit(table.bob, await on_card(table, table.bob, "Treat everyone"), "5", "4 9")
    assert "Check 9, failed" in table.card_text
    assert "Own check 9 with disadvantage, failed" in await details(table)
    (die,) = (await on_card(table, table.ann, "Roll")).fields
    assert "2d10" in die and "advantage" in die


async def follow_advice(table, method, **options):
    """Try each method that a refusal names, and fail on coming back to one."""
    tried = []
    while True:
        assert method not in tried, tried
        tried.append(method)
        before = table.state
        seen = await table.do(table.bob, "heal", patient="Bran", method=method, **options)
        if table.state != before or seen.form or seen.buttons:
            return
        if not (advised := re.search(r"method (\w+)", seen.text)):
            assert re.search(r"/\w+|Magic still works|power|card shows", seen.text), seen
            return
        method = advised[1]


@pytest.mark.parametrize("rest", [None, "short"])
@pytest.mark.parametrize("kits", [0, 1])
@pytest.mark.parametrize(
    "sheet", [{"state": "stable"}, {"d10": 0, "state": "stable"}, {"hp": 9}, {"hp": 9, "d10": 0}]
)
async def test_no_refusal_goes_round_in_a_circle(revisited, rest, kits, sheet):
    table = revisited
    await add_fighter(table, table.cy, "Odo", hp=9)
    await table.adjust("Mira", kits=kits)
    await table.adjust("Bran", [4], **sheet)
    if rest:
        await table.rest(rest)
    table.world.dice.unload()
    for method in ("kit", "kit", "both", "check", "check", "both"):
        await follow_advice(table, method)


@pytest.mark.parametrize("night", [False, True])
@pytest.mark.parametrize("grace", [0, 1])
async def test_xceptional_no_refusal_goes_round_in_a_circle(xceptional, night, grace):
    await xceptional.adjust("Bran", rage=grace, grace=grace)
    if night:
        await xceptional.rest()
    xceptional.world.dice.unload()
    for method in ("healing", "healing", "healing", "guided", "guided", "healing"):
        await follow_advice(xceptional, method)


async def test_everything_against_a_treatment_is_one_question(revisited):
    table = revisited
    await table.adjust("Bran", hp=39, kits=1)
    await table.rest("long")
    both = table.do(table.ann, "heal", patient="Bran", method="both")
    asked = await table.refused(both, "kit would add nothing")
    await table.press(table.ann, asked, "Go ahead", [1])
    assert table["Bran"].kits == 0


async def test_xceptional_skipping_from_an_open_night_is_one_question(xceptional):
    table = xceptional
    await table.adjust("Bran", grace=0)
    await table.rest()
    asked = await table.refused(table.do(table.gm, "time skip", days=2), "still open", "to die")
    await table.press(table.gm, asked, "Confirm", FAIL + FAIL + FAIL)
    assert table["Bran"].dead and table.state.clock == 4


@pytest.mark.parametrize("button", ["Treat everyone", "Treat one"])
async def test_a_question_that_picks_the_healer_says_so(revisited, button):
    await revisited.adjust("Bran", hp=14)
    await revisited.rest("short")
    asked = await revisited.refused(on_card(revisited, revisited.gm, button), "Who is the healer?")
    assert "Mira · Medicine +5, Kits 10" in asked.buttons


@pytest.mark.parametrize("button", ["Treat everyone", "Treat one"])
async def test_xceptional_a_question_that_picks_the_healer_says_so(xceptional, button):
    await xceptional.adjust("Bran", grace=1)
    await xceptional.rest()
    asked = await xceptional.refused(
        on_card(xceptional, xceptional.gm, button), "Who is the healer?"
    )
    assert "Mira · 64%" in asked.buttons
