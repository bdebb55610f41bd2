"""/rest who:, and moving those who are not in a rest."""

import pytest

from bot.engine.state import HOUR
from tests.support.fifth_edition import start
from tests.support.parties import party
from tests.support.table import BRAN
from tests.support.town import move, thread_of


async def test_only_those_named_rest_and_the_others_do_not_tire(world):
    t = await party(world, "revisited")
    await t.do(t.gm, "time advance", duration="35h")
    await t.adjust("Mira", hp=3)
    await t.adjust("Odo", hp="0")
    await t.adjust("Kestrel", [2], state="stable")
    mira, odo, clock = t["Mira"], t["Odo"], t.state.clock
    asked = await t.do(t.ann, "rest", kind="long", hours=8, who="bran")
    assert "Not in this rest: Mira, Kestrel and Odo." in asked and "they wake when due" in asked
    await t.press(t.gm, t.card, "Approve")
    assert t.state.clock == clock + 8 * HOUR and t["Bran Stonefist"].awake == 0
    assert (t["Mira"], t["Odo"]) == (mira, odo)
    assert t["Kestrel"].hp == 1  # the stable wake on the bench too


@pytest.mark.parametrize("ruleset", ["5e", "revisited"])
@pytest.mark.parametrize("benched", [False, True])
async def test_the_card_says_that_the_spells_of_those_passed_by_run_out(world, ruleset, benched):
    t = await start(world, ruleset)
    await t.do(t.bob, "heal", patient="Bran", method="aid", amount=5)
    if benched:
        await t.do(t.ann, "character away")
    asked = await t.do(t.bob, "rest", kind="long", **({} if benched else {"who": "Mira"}))
    truth = "Their spells and injuries run their time, and nothing else changes."
    assert f"Not in this rest: Bran. {truth}" in asked and t["Bran"].hp == 49
    await t.press(t.gm, t.card, "Approve")
    assert t["Bran"].hp == 44 and "Aid ends −5" in t.card_text


@pytest.mark.parametrize("benched", [False, True])
async def test_the_card_says_that_a_night_heals_nobody_whom_it_passes_by(xceptional, benched):
    t = xceptional
    for name in ("Bran", "Mira"):
        await t.adjust(name, rage=1)
    if benched:
        await t.do(t.ann, "character away")
    hurt, truth = t["Bran"], "Not in this rest: Bran. They neither roll nor heal in it."
    assert truth in await t.do(t.bob, "rest", **({} if benched else {"who": "Mira"}))
    await t.press(t.gm, t.card, "Approve")
    assert truth in t.card_text
    t.world.dice.unload()
    await t.press(t.gm, t.card, "Finish")
    assert t.state.rest is None and t["Bran"] == hurt


@pytest.mark.real_bot
async def test_no_house_rule_acts_on_those_passed_by(revisited):
    t = revisited
    rule = b'[[rules]]\nwhen = "dawn"\nexhaustion = 1\n'
    await t.press(t.gm, await t.do(t.gm, "houserules", file=("r.toml", rule)), "Confirm")
    await t.rest("long", who="Bran", hours=24)
    assert t["Mira"].exhaustion == 0 and "House rules act on Bran" in await t.do(t.gm, "log")


async def test_a_player_names_only_their_own_who_are_alive_and_in_play(revisited):
    t = revisited
    await t.refused(t.do(t.ann, "rest", kind="long", who="Bran, Mira"), "Mira is not your")
    await t.refused(t.do(t.ann, "rest", kind="long", who="party"), "Leave out who")
    await t.refused(t.do(t.ann, "rest", kind="long", who="Zed"), "Zed")
    await t.do(t.ann, "character away")
    await t.refused(t.do(t.gm, "rest", kind="long", who="Bran"), "Bran is away")
    await t.create(t.bob, "Odo", *BRAN)
    await t.adjust("Odo", state="dead")
    await t.refused(t.do(t.bob, "rest", kind="long", who="Odo"), "Odo is dead")


async def test_the_names_outlast_the_question_of_kind_and_nobody_else_treats(revisited):
    t = revisited
    await t.adjust("Bran", hp=5)
    await t.press(t.ann, await t.do(t.ann, "rest", who="me"), "Long rest")
    await t.press(t.gm, t.card, "Approve")
    assert [t.state.characters[id].name for id in t.state.resting] == ["Bran"]
    await t.refused(t.do(t.bob, "heal", patient="Bran", method="kit"), "Mira is left out")


async def test_a_rest_for_one_who_is_deleted_does_not_become_everyones(revisited):
    t = revisited
    await t.do(t.ann, "rest", kind="long", who="Bran")
    await t.press(t.ann, await t.do(t.ann, "character delete"), "Confirm")
    await t.refused(t.press(t.gm, t.card, "Approve"), "Nobody would rest")


@pytest.mark.parametrize("ruleset", ["revisited", "xceptional"])
@pytest.mark.real_bot
async def test_a_rest_holds_only_those_in_it_and_takes_in_no_arrival(world, ruleset):
    t = await party(world, ruleset)
    crypt, kind = await thread_of(t), "night" if ruleset == "xceptional" else "long"
    for name in ("Bran Stonefist", "Mira"):
        await t.adjust(name, **({"rage": 1} if ruleset == "xceptional" else {"hp": 5}))
    await t.do(t.ann, "rest", kind=kind, who="Bran")
    assert not (await move(t, "Mira, Kestrel", crypt)).private
    await t.press(t.gm, t.card, "Approve")
    await t.refused(move(t, "Bran, Odo", crypt), "with Bran Stonefist in it")
    await crypt.rest(kind)
    assert not (await move(t, "Odo", crypt)).private
    await crypt.do(t.gm, "adjust", character="Odo", field="name", value="Odd")
    assert len(crypt.state.living) == 3 and len(crypt.state.resting) == 2
    assert not (await move(crypt, "Odd", t)).private
    assert "Not in this rest: Odd." in t.card_text
