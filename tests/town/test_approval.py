"""Rests that begin with no GM's approval, and those that still wait for one."""

import pytest

from bot.engine.state import HOUR
from tests.support.fifth_edition import play_by, use
from tests.support.parties import party
from tests.support.seen import text_of

pytestmark = pytest.mark.real_bot


@pytest.mark.parametrize(
    ("ruleset", "approval", "kind", "begins"),
    [
        ("revisited", "gm", "short", False),
        ("revisited", "long", "short", True),
        ("revisited", "long", "long", False),
        ("revisited", "none", "long", True),
        ("5e", "long", "short", True),
        ("xceptional", "gm", "night", False),
        ("xceptional", "none", "night", True),
    ],
)
async def test_the_setting_says_which_rests_begin_unasked(world, ruleset, approval, kind, begins):
    t = await party(world, ruleset)
    hurt = "Odo" if ruleset == "revisited" else "Mira"  # either way, it is Mira's turn
    await t.adjust(hurt, **({"rage": 1} if ruleset == "xceptional" else {"hp": 5}))
    if approval != "gm":
        await t.house(approval=approval)
    asked = await t.do(t.ann, "rest", kind=kind)
    assert t.state.rest.approved == begins and ("Finish" in t.card_buttons) == begins
    assert len(asked.messages) == 1
    assert [ping.split()[0] for ping in asked.pings] == [(t.bob if begins else t.gm).mention]


@pytest.mark.parametrize("ruleset", ["5e", "xceptional"])
@pytest.mark.parametrize("out", ["benched", "dead"])
async def test_a_player_with_nobody_in_play_cannot_call_a_rest(world, ruleset, out):
    t = await party(world, ruleset)
    await t.house(approval="none")
    board = await t.do(t.gm, "party", live=True)
    kinds = await t.do(t.bob, "rest") if ruleset == "5e" else None
    await (t.do(t.bob, "character away") if out == "benched" else t.adjust("Mira", state="dead"))
    reason = "You have nobody alive and in play"
    await t.refused(t.do(t.bob, "rest", kind="long" if kinds else "night"), reason)
    await t.refused(t.press(t.bob, board, "Rest"), reason)
    if kinds:
        await t.refused(t.press(t.bob, kinds, "Long rest"), reason)


async def test_a_gm_reaches_an_open_rest_that_has_nobody_left(revisited):
    t = revisited
    await t.do(t.ann, "rest", kind="long")
    await t.do(t.gm, "character away", character="party")
    await t.press(t.gm, await t.do(t.gm, "rest"), "Deny")
    assert t.state.rest is None
    await t.refused(t.do(t.gm, "rest", kind="long"), "nobody alive and in play")


async def test_xceptional_has_no_short_rests_to_let_through(xceptional):
    t = xceptional
    await t.refused(t.do(t.gm, "houserules", name="approval", value="long"), "gm or none")


async def test_a_breather_is_short_and_a_gms_kind_is_still_the_gms(world):
    t = await play_by(world, 'approval = "long"\n[rests.long]\nasked_by = "gm"')
    await use(t, "breathers")
    clock = t.state.clock
    await t.do(t.ann, "rest", kind="breather")
    assert t.state.clock == clock + 5
    await t.house(approval="none")
    await t.refused(t.do(t.ann, "rest", kind="long"), "Only a GM")


async def test_a_rest_that_is_over_at_once_has_its_own_summary_and_can_be_undone(revisited):
    t = revisited
    await t.house(approval="none")
    first = await t.do(t.ann, "rest", kind="short")
    before, board = t.state, await t.do(t.gm, "party", live=True)
    second = await t.press(t.ann, await t.press(t.ann, board, "Rest"), "Short rest")
    assert t.state.rest is None and t.state.clock == before.clock + HOUR
    shown = {message.id: text_of(message) for message in t.channel.history()}
    assert all("Short rest finished" in shown[seen.message.id] for seen in (first, second))
    assert "Short rest approved" in await t.press(t.ann, second, "Details")
    assert "· Respite" in await t.do(t.ann, "log")
    await t.refused(t.do(t.ann, "undo"), "Only a GM")
    assert "whole rest is taken back" in await t.do(t.gm, "undo", rest=True)
    assert t.state == before
    shown = {message.id: text_of(message) for message in t.channel.history()}
    assert "finished" in shown[first.message.id] and "taken back" in shown[second.message.id]


async def test_a_warning_waits_for_a_gm(revisited):
    t = revisited
    await t.house(approval="none")
    await t.adjust("Bran", hp=0)
    asked = await t.do(t.bob, "rest", kind="long")
    assert "waits for a GM" in asked and "has a warning" in asked
    assert not t.state.rest.approved and asked.pings == [t.gm.mention]


async def test_a_night_that_could_kill_waits_though_a_medic_is_there(xceptional):
    t = xceptional
    await t.house(approval="none")
    await t.adjust("Bran", rage=0)
    assert "could kill" in await t.do(t.bob, "rest")
    assert not t.state.rest.approved and t.card_lines[3:-1] == [
        "💤 **Bran** ▰▰▰▰▰▱▱▱ Rage 0/3, unconscious",
        "💚 **Mira** is unhurt",
    ]


def table_with(row):
    rows = ("weight = 40\ntemp = 1", f"weight = 1\n{row}", "weight = 40\ntemp = 2")
    return 'save = 15\nroll_on = "dreams"\n' + "".join(f"[[tables.dreams]]\n{r}\n" for r in rows)


@pytest.mark.parametrize(
    "effect",
    [
        "dies = true",
        "save = 5\ndies = true",
        'save = 5\nexhaustion = "1d6"',
        table_with("dies = true"),
    ],
)
async def test_a_house_rule_that_could_kill_waits_and_rolls_nothing(world, effect):
    t = await play_by(world, f'approval = "none"\n[[rules]]\nwhen = "rest"\n{effect}')
    assert "could kill" in await t.do(t.ann, "rest", kind="short")
    assert not t.state.rest.approved


async def test_one_that_cannot_kill_is_rolled_by_the_bot_even_at_a_table_of_real_dice(world):
    rule = table_with("exhaustion = 1")
    t = await play_by(world, f'approval = "none"\ndice = "table"\n[[rules]]\nwhen = "rest"\n{rule}')
    await t.do(t.ann, "rest", kind="short", roll=[1, 41, 20])
    assert t.state.rest is None and (t["Bran"].exhaustion, t["Mira"].exhaustion) == (1, 0)


async def test_a_rest_that_begins_by_itself_waits_for_hp_that_may_be_out_of_date(world):
    t = await party(world, "5e")
    await t.house(approval="none", fights="elsewhere")
    await t.do(t.ann, "rest", kind="short", who="me")
    assert "press Update HP" in t.card_text
    await t.do(t.ann, "hp", value="32")
    await t.press(t.ann, t.card, "Roll until full", [10])
    assert t.state.rest is None and t["Bran Stonefist"].hp == 44


async def test_a_player_is_told_why_undo_needs_a_gm(world):
    t = await party(world, "5e")
    await t.house(approval="none")
    await t.do(t.ann, "rest", kind="long")
    assert t["Mira"].long_rest_ended is not None
    await t.refused(t.do(t.ann, "undo"), "Long rest approved", "Only a GM")


async def test_the_card_says_who_is_left_dying(world):
    t = await party(world, "5e")
    await t.do(t.bob, "hp", value="0")
    await t.do(t.ann, "rest", kind="long", who="me")
    assert "Mira is still dying" in t.card_text


async def test_nobody_rests_alone_beside_a_friend_in_danger_until_they_are_helped(world):
    t = await party(world, "5e")
    await t.house(approval="none")
    await t.adjust("Mira", hp=0)
    clock = t.state.clock
    assert "leave Mira in danger" in await t.do(t.ann, "rest", kind="long", who="me")
    await t.adjust("Mira", kits=3)
    assert not t.state.rest.approved and t.state.clock == clock
    await t.adjust("Mira", hp=1)
    assert t.state.clock > clock


@pytest.fixture
async def held(revisited):
    """A long rest needs no approval, and is held up because Bran is dying."""
    t = revisited
    await t.house(approval="none")
    await t.adjust("Bran", hp=0)
    await t.do(t.bob, "rest", kind="long")
    return t


async def by_healing(t):
    assert "Bran" in await t.do(t.bob, "heal", patient="Bran", amount=3)


async def by_a_death_save(t):
    await t.press(t.ann, t.card, "Death save", [20])


async def by_the_bench(t):
    await t.do(t.gm, "character away", character="Bran")


async def by_blocking(t):
    await t.do(t.gm, "campaign block", who=t.ann)


@pytest.mark.parametrize("route", [by_healing, by_a_death_save, by_the_bench, by_blocking])
async def test_a_request_begins_once_what_held_it_is_put_right(held, route):
    t = held
    await t.adjust("Mira", hp=5)
    assert not t.state.rest.approved and "Waiting for a GM" in t.card_text
    await route(t)
    assert t.state.in_rest and "in progress" in t.card_text
    assert not any("Waiting for a GM" in text_of(message) for message in t.channel.history())


async def test_one_that_is_then_over_at_once_leaves_its_summary_and_no_request(world):
    t = await play_by(world, 'approval = "none"')
    await t.adjust("Bran", hp=0)
    assert "Waiting for a GM" in await t.do(t.bob, "rest", kind="long")
    await by_healing(t)
    assert t.state.rest is None and t["Bran"].hp == 44 and "Long rest finished" in t.card_text
    assert not any("Waiting for a GM" in text_of(message) for message in t.channel.history())


async def test_a_gm_who_undoes_its_beginning_is_not_overruled(held):
    t = held
    await by_healing(t)
    await t.do(t.gm, "undo")
    await t.adjust("Mira", hp=5)
    assert not t.state.rest.approved and t["Bran"].hp == 3


async def test_waiving_approval_begins_a_request_that_waited_for_nothing_else(held):
    t = held
    await t.house(approval="gm")
    await by_healing(t)
    assert not t.state.rest.approved
    await t.house(approval="none")
    assert t.state.in_rest
