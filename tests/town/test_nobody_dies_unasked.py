"""A player's press never lets a house rule kill another's character unasked."""

import pytest

from tests.support.fifth_edition import play_by
from tests.support.town import time_passes

WEARY = '[[rules]]\nwhen = "rest"\nexhaustion = 1\n'


async def last_to_act(world, rules, **mira):
    """A short rest is waiting for Bran alone."""
    t = await play_by(world, rules)
    await t.adjust("Bran", hp=40)
    await t.adjust("Mira", **mira)
    await t.rest("short")
    return t


@pytest.mark.parametrize("save", ["", "save = 10"])
@pytest.mark.parametrize(("label", "faces", "hp"), [("Roll until full", [5], 44), ("Done", [], 40)])
@pytest.mark.real_bot
async def test_the_last_step_stands_and_the_rest_waits_for_a_gm(world, save, label, faces, hp):
    t = await last_to_act(world, WEARY + save, exhaustion=5)
    seen = await t.press(t.ann, t.card, label, faces)
    assert t.state.in_rest and t["Bran"].hp == hp and t["Mira"].exhaustion == 5
    assert "could kill Mira" in t.card_text and seen.pings[0].startswith(t.gm.mention)
    asked = await t.press(t.gm, t.card, "Finish", [20, 1] if save else [])
    assert "Mira would die" in asked
    await t.press(t.gm, asked, "Confirm")
    assert t.state.rest is None and t["Mira"].dead and t["Bran"].hp == hp


@pytest.mark.real_bot
async def test_it_holds_up_nothing_else_and_ends_once_the_danger_has_gone(world):
    t = await last_to_act(world, f'finish_after = "1m"\n{WEARY}', exhaustion=5)
    await t.do(t.bob, "heal", patient="Bran", amount=4)
    await t.adjust("Bran", kits=2)
    await time_passes(world, 1)
    assert t.state.in_rest and (t["Bran"].hp, t["Bran"].kits) == (44, 2)
    await t.adjust("Mira", exhaustion=4)
    assert t.state.rest is None and t["Mira"].exhaustion == 5


async def test_real_dice_are_asked_for_once_and_kept(world):
    t = await last_to_act(world, f'dice = "table"\n{WEARY}save = 10', exhaustion=5)
    await t.submit(t.ann, await t.press(t.ann, t.card, "Roll until full"), "5")
    assert t.state.in_rest and t["Bran"].hp == 44


async def test_a_rule_that_cannot_kill_holds_nothing(world):
    t = await last_to_act(world, WEARY, exhaustion=4)
    await t.press(t.ann, t.card, "Done")
    assert t.state.rest is None and t["Mira"].exhaustion == 5


@pytest.mark.parametrize("failures", [1, 2])
async def test_waiting_gives_no_hidden_tally_away(world, failures):
    rules = 'death_saves = "blind"\nfailures_clear = "long"\n[[rules]]\nwhen = "rest"\nfailures = 1'
    t = await last_to_act(world, rules, failures=failures)
    await t.press(t.ann, t.card, "Done")
    assert "could kill Bran and Mira" in t.card_text


@pytest.mark.parametrize(
    ("save", "amount", "before", "after"), [("", "1d4", [3], []), ("save = 10", "3", [], [1])]
)
async def test_a_healer_is_warned_before_waking_could_kill(world, save, amount, before, after):
    t = await play_by(world, f'[[rules]]\nwhen = "wakes"\nexhaustion = 1\n{save}')
    await t.adjust("Mira", exhaustion=5, hp=0)
    step = t.do(t.ann, "heal", before, patient="Mira", amount=amount)
    await t.press(t.ann, await t.refused(step, "could kill Mira"), "Confirm", after)
    assert t["Mira"].dead


@pytest.mark.parametrize(
    ("command", "options"), [("time advance", {"duration": "5h"}), ("time skip", {"days": 2})]
)
async def test_a_fall_as_the_rest_ends_stands_and_stops_the_clock(world, command, options):
    t = await last_to_act(world, '[[rules]]\nwhen = "rest"\nif = "hp < 9"\nhp = "-1d6"', hp=3)
    clock = t.state.clock
    seen = await t.press(t.gm, await t.do(t.gm, command, **options), "Finish", [4])
    assert "has not moved" in seen and t["Mira"].dying
    assert t.state.rest is None and t.state.clock == clock
