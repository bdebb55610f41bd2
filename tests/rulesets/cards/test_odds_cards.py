"""/odds: a sentence first, and a chart whose numbers are icepool's."""

import pytest
from icepool import d20

from bot.catalogue import RULESETS
from bot.engine.actions import Move, Odds
from bot.engine.state import Actor
from bot.play import moves
from tests.rulesets.by_icepool import rest_with, x_dawns
from tests.rulesets.steps import FAIL, leave_out, on_card


def chart_of(table, key):
    ruleset = next(ruleset for ruleset in RULESETS if ruleset.key == key)
    move = Move(Odds("Bran"))
    return moves.apply(ruleset, table.state, Actor(1), move, table.world.dice, 0).card.chart


def first_line(seen):
    return seen.message.embeds[0].description.splitlines()[0].replace("**", "")


async def odds(table, *words):
    return await table.refused(table.do(table.ann, "odds"), *words)


async def test_the_best_choice_comes_first_and_then_a_picture_with_alt_text(revisited):
    await revisited.adjust("Bran", hp=1, d10=1, awake=30)
    seen = await odds(revisited, "Exhaustion 1 strikes in 6 hours")
    assert first_line(seen).startswith("Short rest: best with a kit and Mira's check (80%). 9.8/44")
    (picture,) = seen.message.attachments
    assert seen.message.embeds[0].image.url.endswith(picture.filename)
    chart = chart_of(revisited, "revisited")
    assert "Short rest: Untreated 1, Check 7, Kit 8.5, Kit and check 9.8." in chart.alt
    assert "Long rest: Untreated 11.5," in chart.alt and "Kit and check 15.4." in chart.alt
    assert "Bran" not in repr(chart) and "Mira" not in repr(chart)


@pytest.mark.parametrize("stable", [False, True])
async def test_the_short_rests_spreads_are_icepools(revisited, stable):
    await revisited.adjust("Bran", hp=20, d10=3)
    if stable:
        await revisited.adjust("Bran", [4], state="stable")
    check = d20 + 5 >= 10
    treatments = {
        "Untreated": (False, None),
        "Check": (False, check),
        "Kit": (True, None),
        "Kit and check": (True, check),
    }
    spreads = chart_of(revisited, "revisited").panels["Short rest"]
    assert [spread.label for spread in spreads] == list(treatments)
    for spread, (kit, passes) in zip(spreads, treatments.values(), strict=True):
        missing = 44 if stable else 24
        ends = rest_with("short", kit, passes, False, missing, (10, 10, 10), 2, stable=stable)
        hp = 44 - ends.marginals[0]
        expected = {n: float(hp.probability(n)) for n in hp.outcomes()}
        assert dict(spread.chances) == pytest.approx(expected)


async def test_the_long_rests_spreads_are_icepools(revisited):
    """With a wound too deep for halves to fill, so that advantage is always chosen."""
    await revisited.adjust("Bran", hp=5, d10=3)
    check = d20 + 5 >= 10
    treatments = [(False, None), (False, check), (True, None), (True, check)]
    spreads = chart_of(revisited, "revisited").panels["Long rest"]
    for spread, (kit, passes) in zip(spreads, treatments, strict=True):
        hp = 44 - rest_with("long", kit, passes, False, 36, (10, 10, 10), 2).marginals[0]
        expected = {n: float(hp.probability(n)) for n in hp.outcomes()}
        assert dict(spread.chances) == pytest.approx(expected)
    assert [spread.best for spread in spreads] == [False, False, False, True]


async def test_only_treatments_that_the_party_can_give_are_drawn(revisited):
    def labels():
        (panel, *_) = chart_of(revisited, "revisited").panels.values()
        return [spread.label for spread in panel]

    await revisited.adjust("Bran", hp=14)
    await revisited.adjust("Mira", kits=0)
    assert labels() == ["Untreated", "Check"]
    await revisited.adjust("Mira", kits=1)
    await revisited.rest("long")
    assert labels() == ["Untreated", "Check", "Kit", "Kit and check"]
    await revisited.do(revisited.bob, "heal", patient="Bran", method="kit")
    assert labels() == ["As treated", "Check"]
    await on_card(revisited, revisited.bob, "Treat everyone", 5)
    assert labels() == ["As treated"]


async def test_the_dying_get_first_aid_and_their_chance_alone(revisited):
    await revisited.adjust("Bran", hp=0)
    seen = await odds(revisited)
    assert seen.lines[1:] == [
        "**Best first aid.** Kit and check by Mira: stable, 80% to wake.",
        "Kit by Mira: stable for certain.",
        "Check by Mira: 80% to stabilise.",
        "Left alone, 40% to die.",
    ]


async def test_they_follow_the_open_rest(revisited):
    await revisited.adjust("Bran", [4], state="stable")
    await revisited.do(revisited.ann, "rest", kind="short")
    form = await on_card(revisited, revisited.gm, "Extra healing")
    await revisited.submit(revisited.gm, form, "20", "")
    await odds(revisited, "Mira's check (30%)", "first aid")
    await on_card(revisited, revisited.gm, "Approve")
    assert "first aid" not in await odds(revisited, "This rest")


async def test_xceptional_the_best_medic_comes_first_and_the_nights_are_icepools(xceptional):
    await xceptional.create(xceptional.cy, "Odo", "2", "2", "2", "", "")
    await xceptional.adjust("Bran", grace=0)
    seen = await odds(xceptional, "56% to die before waking", "Assumes")
    assert first_line(seen) == "Best tended by Mira: 11% to die tonight. Untended, 36%."
    assert "Mira: Healing 44% · Guided 44%" in seen and "Odo: Healing 31%" in seen
    assert len(seen.message.attachments) == 1
    chart = chart_of(xceptional, "xceptional")
    for title, medic in {"Untended": None, "Tended": (3, 2)}.items():
        dawns = x_dawns((3, 2, 0), (3, 2, 3), 2, medic)
        for drawn, dawn in zip(chart.panels[title], dawns, strict=True):
            states = ("dead", "unconscious", "hurt", "healthy")
            assert drawn == pytest.approx([float(dawn.get(state, 0)) for state in states])
    assert "Untended, after seven nights: 56% dead" in chart.alt
    assert "Bran" not in repr(chart) and "Mira" not in repr(chart)


async def test_xceptional_no_tending_is_promised_that_cannot_be_had(xceptional):
    await xceptional.adjust("Bran", grace=0)
    await xceptional.rest()
    await on_card(xceptional, xceptional.bob, "Treat everyone", *FAIL, *FAIL)
    assert (
        first_line(await odds(xceptional)) == "A medic has nothing left to try: 36% to die tonight."
    )
    await xceptional.do(xceptional.bob, "character away")
    assert first_line(await odds(xceptional)) == "No medic can help: 36% to die tonight."
    assert list(chart_of(xceptional, "xceptional").panels) == ["Untended"]


async def test_xceptional_someone_left_out_is_given_no_odds_for_the_night(xceptional):
    await xceptional.adjust("Bran", grace=1)
    await xceptional.adjust("Mira", grace=1)
    await leave_out(xceptional, "Bran")
    seen = await odds(xceptional)
    assert seen.lines[1:] == ["Left out of this night, so they roll nothing until they are back."]
