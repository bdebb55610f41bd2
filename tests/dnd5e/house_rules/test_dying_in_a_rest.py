"""Time cannot pass while someone is dying, so a rest stops at the dawn that fells them."""

import pytest

from tests.support.fifth_edition import clock, play_by
from tests.support.table import BRAN

COLD = '[[rules]]\nwhen = "dawn"\nhp = -3\n'
WARNING = "Mira: could start dying"


async def table_at(world, rules, time="05:00"):
    """Bran has 20 of 44 HP, and Mira 2."""
    t = await play_by(world, rules)
    await t.do(t.gm, "time advance", duration=time)
    await t.adjust("Bran", hp=20)
    await t.adjust("Mira", hp=2)
    return t


@pytest.mark.real_bot
async def test_a_rest_stops_where_the_clock_would_and_does_not_count(world):
    t = await table_at(world, COLD)
    await t.adjust("Bran", temp=4, exhaustion=1)
    await t.insist(t.gm, t.do(t.gm, "time advance", duration="8h"))
    by_the_clock = t["Bran"], t["Mira"]
    await t.do(t.gm, "undo")
    await t.do(t.gm, "rest", kind="long")
    assert f"⚠️ {WARNING}" in t.card_text
    seen = await t.press(t.gm, t.card, "Approve")
    assert clock(t) == "Day 2, 06:00" and t["Mira"].dying and t.state.rest is None
    assert (t["Bran"].hp, t["Bran"].temp, t["Bran"].exhaustion) == (17, 4, 1)
    assert (t["Bran"], t["Mira"]) == by_the_clock
    assert "The rest stops 7 hours early" in seen and "it stopped too soon" in t.card_text

    await t.do(t.ann, "heal", patient="Mira", amount=1)
    await t.rest("long", hours=8)  # W6 has no rest to wait after
    assert (clock(t), t["Bran"].hp, t["Mira"].hp) == ("Day 2, 14:00", 44, 33)


@pytest.mark.real_bot
async def test_those_who_have_had_a_whole_rest_by_then_are_restored(world):
    t = await table_at(world, COLD, "22:00")
    await t.rest("long", hours=8)
    ending_at_dawn = t["Bran"], t["Mira"]
    await t.do(t.gm, "undo")
    await t.press(t.gm, t.card, "Deny")
    await t.rest("long", hours=12)
    assert (clock(t), t["Bran"].hp, t["Mira"].dying) == ("Day 2, 06:00", 44, True)
    assert (t["Bran"], t["Mira"]) == ending_at_dawn and "stops 4 hours early" in t.card_text


async def test_someone_left_out_stops_it_too(world):
    t = await table_at(world, COLD)
    await t.do(t.gm, "rest", kind="long")
    await t.choose(t.gm, t.card, "leave out", "Mira")
    assert WARNING in t.card_text
    await t.press(t.gm, t.card, "Approve")
    assert (clock(t), t["Bran"].hp, t["Mira"].dying) == ("Day 2, 06:00", 17, True)


async def test_the_benched_stop_nothing_and_live_only_the_hours_that_pass(world):
    t = await table_at(world, COLD)
    await t.do(t.bob, "heal", patient="Bran", amount="5 aid")
    await t.do(t.ann, "character away")
    await t.rest("long")
    assert (clock(t), t["Bran"].hp, t["Bran"].aid_ends_in) == ("Day 2, 06:00", 25, 7 * 60)


async def test_hunger_that_fells_someone_stops_it(world):
    t = await table_at(world, 'use = ["rations"]\n[[rules]]\nwhen = "without:rations"\nhp = -3')
    await t.adjust("Bran", rations=1)
    await t.adjust("Mira", rations=0)
    await t.rest("long")
    assert (clock(t), t["Mira"].dying) == ("Day 2, 06:00", True)


async def test_a_stable_characters_relapse_stops_it(world):
    t = await table_at(world, '[[rules]]\nwhen = "dawn"\nif = "hp < 1"\nstate = "dying"')
    await t.adjust("Mira", [4], state="stable")
    await t.do(t.gm, "rest", kind="long")
    assert WARNING in t.card_text
    await t.press(t.gm, t.card, "Approve")
    assert (clock(t), t["Mira"].dying) == ("Day 2, 06:00", True)


async def test_a_maximum_that_exhaustion_halves_fells_nobody(world):
    t = await table_at(world, 'edition = "2014"\n[[rules]]\nwhen = "dawn"\nexhaustion = 4')
    await t.adjust("Mira", hp=1, max_hp=1)
    await t.rest("long")
    assert (clock(t), t["Mira"].hp) == ("Day 2, 13:00", 1)


async def test_a_risk_is_warned_of_and_good_dice_let_the_rest_run(world):
    t = await table_at(world, '[[rules]]\nwhen = "dawn"\nhp = "-1d4"')
    await t.do(t.gm, "rest", kind="long")
    assert WARNING in t.card_text
    await t.press(t.gm, t.card, "Approve", [1, 1])
    assert (clock(t), t["Bran"].hp, t["Mira"].hp) == ("Day 2, 13:00", 44, 33)


@pytest.mark.real_bot
async def test_with_no_gm_the_request_waits_until_the_danger_has_gone(world):
    t = await table_at(world, f'approval = "none"\n{COLD}')
    await t.do(t.ann, "rest", kind="long")
    assert not t.state.rest.approved and clock(t) == "Day 2, 05:00"
    await t.do(t.ann, "heal", patient="Mira", amount=2)
    assert (clock(t), t["Mira"].hp) == ("Day 2, 13:00", 33)


async def test_a_correction_gives_no_benefit_from_a_rest_that_stopped_too_soon(world):
    t = await table_at(world, COLD)
    await t.rest("long")
    asked = await t.submit(t.ann, await t.press(t.ann, t.card, "Update HP"), "Bran: HP 10/44")
    await t.press(t.ann, asked, "Before the rest")
    assert t["Bran"].hp == 10 - 3


async def test_a_skip_stops_at_a_fall_in_a_rest_of_a_week(world):
    t = await table_at(world, f'{COLD}[rests]\nlong.length = "7 days"\nshort.dice = 0', "22:00")
    await t.adjust("Mira", hp=5)
    await t.insist(t.gm, t.do(t.gm, "time skip", days=7, kind="long"))
    assert (clock(t), t["Bran"].hp, t["Mira"].dying) == ("Day 3, 06:00", 20 - 2 * 3, True)


async def test_a_skip_stops_at_the_fall_and_a_night_cut_short_restores_nothing(world):
    t = await table_at(world, COLD, "03:00")
    await t.adjust("Bran", temp=4)
    seen = await t.insist(t.gm, t.do(t.gm, "time skip", days=3))
    assert (clock(t), t["Mira"].dying) == ("Day 2, 06:00", True)
    assert (t["Bran"].hp, t["Bran"].temp, t["Bran"].long_rest_ended) == (17, 4, None)
    assert "3 hours skipped" in seen and "leaves someone dying" in seen


async def test_a_skip_restores_those_who_had_a_whole_night_before_the_fall(world):
    t = await table_at(world, COLD, "20:00")
    seen = await t.insist(t.gm, t.do(t.gm, "time skip", days=3))
    assert (clock(t), t["Bran"].hp, t["Mira"].dying) == ("Day 2, 06:00", 44, True)
    assert "1 long rest." in seen


async def test_a_skip_gives_the_fall_as_its_reason_and_not_a_later_death(world):
    t = await table_at(world, f"{COLD}exhaustion = 1\n[rests.long]\nexhaustion_lifted = 0", "20:00")
    await t.adjust("Bran", exhaustion=4)
    seen = await t.insist(t.gm, t.do(t.gm, "time skip", days=5))
    assert "It stops early: a house rule leaves someone dying" in seen
    assert (clock(t), t["Bran"].exhaustion) == ("Day 2, 06:00", 5)


@pytest.mark.parametrize("skips", [False, True])
async def test_whoever_falls_at_a_rests_last_dawn_has_none_of_its_benefits(world, skips):
    t = await table_at(world, COLD, "20:00")
    await t.adjust("Mira", hp=12)
    await t.do(t.gm, "damage", character="Mira", amount=10, kind="drain")
    await t.adjust("Mira", temp=8)
    await (t.insist(t.gm, t.do(t.gm, "time skip", days=1)) if skips else t.rest("long"))
    mira = t["Mira"]
    assert (mira.dying, mira.drained, mira.temp, mira.long_rest_ended) == (True, 10, 8, None)
    assert t["Bran"].hp == 44


@pytest.mark.parametrize(
    ("effect", "worst"),
    [('hp = "-1d6"', "Mira would start dying"), ('exhaustion = "1d3"', "reach Exhaustion 3")],
)
async def test_the_warning_before_time_passes_has_the_worst_of_the_dice(world, effect, worst):
    t = await table_at(world, f'[[rules]]\nwhen = "dawn"\n{effect}')
    assert worst in await t.do(t.gm, "time advance", duration="2h")


@pytest.mark.real_bot
async def test_the_log_of_a_skip_has_each_save_or_counts_those_that_do_not_fit(world):
    t = await play_by(world, '[[rules]]\nwhen = "dawn"\nsave = 12\nhp = -1')
    await t.do(t.bob, "character away")
    faces = [1, 2, 3, 4, 15, 16, 17, 18]
    await t.do(t.gm, "time skip", faces, days=len(faces))
    log = await t.do(t.gm, "log")
    assert all(f"d20: {face} + 2" in log for face in faces)
    await t.do(t.gm, "time skip", [20] * 100, days=100)
    assert "And 4 more rolls" in await t.do(t.gm, "log")  # 97 lines, of which one is the total


@pytest.mark.parametrize("roll", ["1d6 = 3", "2d6 = 7"])
async def test_a_harm_that_needs_middling_dice_is_warned_of(world, roll):
    t = await table_at(world, f'[[rules]]\nwhen = "dawn"\nif = "{roll}"\nhp = -3')
    assert "Mira would start dying" in await t.do(t.gm, "time skip", days=1)
    await t.do(t.gm, "rest", kind="long")
    assert WARNING in t.card_text


async def test_hp_from_which_the_dawn_would_have_felled_them_can_only_be_current(world):
    t = await table_at(world, f'use = ["safe-havens", "exhaustion-at-0"]\n{COLD}', "22:00")
    await t.adjust("Mira", hp=20)
    await t.rest("camp")
    asked = await t.do(t.ann, "hp", value="3")
    assert asked.buttons == ["Now", "Cancel"] and "/undo rest" in asked
    await t.do(t.ann, "hp", value="4")
    assert (t["Bran"].hp, t["Bran"].exhaustion) == (4 - 3, 0)


async def test_a_fall_that_a_correction_owes_to_a_rule_sets_off_no_other(world):
    rules = 'use = ["exhaustion-at-0"]\n[[rules]]\nwhen = "rest:short"\nhp = -3'
    t = await table_at(world, rules, "12:00")
    await t.adjust("Mira", hp=33)
    await t.rest("short")
    await t.press(t.gm, t.card, "Finish")
    asked = await t.submit(t.ann, await t.press(t.ann, t.card, "Update HP"), "Bran: HP 2/44")
    await t.press(t.ann, await t.press(t.ann, asked, "Before the rest"), "No")
    assert (t["Bran"].dying, t["Bran"].exhaustion) == (True, 0)


async def test_a_summary_keeps_its_own_buttons_when_someone_is_dying(world):
    t = await table_at(world, f'death_saves = "secret"\nuse = ["rations"]\n{COLD}', "20:00")
    await t.rest("long")
    assert t.card_buttons == ["Death save", "First aid", "Next night", "Update HP", "Details"]


@pytest.mark.real_bot
async def test_real_dice_at_dawn_are_marked_for_each_character(world):
    t = await table_at(world, 'dice = "table"\n[[rules]]\nwhen = "dawn"\nsave = 12\nhp = -1')
    await t.do(t.gm, "rest", kind="long")
    await t.submit(t.gm, await t.press(t.gm, t.card, "Approve"), "15", "18")
    assert t.card_text.count("passed (entered)") == 2
    assert (await t.press(t.gm, t.card, "Details")).text.count("entered from the table") == 2


@pytest.mark.parametrize("days", [7, 8, 13])
async def test_a_skip_gives_a_rest_of_a_week_only_after_a_week(world, days):
    t = await table_at(world, f'rest_length = "gritty"\n{COLD}', "12:00")
    await t.adjust("Mira", hp=15, d8=0)
    await t.insist(t.gm, t.do(t.gm, "time skip", days=days))
    assert (clock(t), t["Mira"].dying) == ("Day 6, 06:00", True)  # the fifth dawn


@pytest.mark.parametrize("way", ["time advance", "time skip", "rest"])
async def test_time_stops_when_a_rule_for_waking_leaves_someone_dying(world, way):
    t = await table_at(world, '[[rules]]\nwhen = "wakes"\nhp = -1', "12:00")
    await t.adjust("Mira", [2], state="stable")
    if way == "rest":
        await t.rest("long")
    else:
        length = {"days": 3} if way == "time skip" else {"duration": "3d"}
        await t.insist(t.gm, t.do(t.gm, way, **length))
    assert (clock(t), t["Mira"].dying, t["Bran"].hp) == ("Day 1, 14:00", True, 20)


async def test_a_skip_promises_no_dice_from_days_that_it_did_not_keep(world):
    t = await play_by(world, '[[rules]]\nwhen = "rest"\nhp = -40', "revisited")
    world.dice.unload()
    seen = await t.insist(t.gm, t.do(t.gm, "time skip", days=3))
    assert (clock(t), t["Bran"].dice_spent) == ("Day 2, 08:00", 0)
    assert seen.text.endswith("1 long rest, with no treatment.")


async def test_a_rule_that_several_share_is_also_told_of_one_whom_it_kills(world):
    t = await play_by(world, 'use = ["rations", "water"]')
    await t.create(t.cy, "Odo", *BRAN)
    await t.adjust("party", rations=0, water=0)
    await t.adjust("Bran", exhaustion=4)
    await t.do(t.gm, "rest", kind="long")
    await t.press(t.gm, await t.press(t.gm, t.card, "Approve"), "Confirm")
    assert t["Bran"].dead and t.card_text.count("Hunger: Exhaustion +1") == 2


@pytest.mark.parametrize(("began", "wakes_with"), [(50, 44 - 8), (44, 44 - 8), (40, 40 - 8)])
async def test_a_correction_gives_back_no_hp_that_went_with_aid(world, began, wakes_with):
    t = await play_by(world, '[[rules]]\nwhen = "dawn"\nhp = -8', "revisited")
    await t.do(t.gm, "heal", patient="Bran", amount="10 aid")
    await t.rest("long")
    await t.do(t.ann, "hp", value=str(began))
    assert t["Bran"].hp == wakes_with + 3  # R16: sleep


@pytest.mark.parametrize(("began", "now"), [(30, 22 - 8), (20, 20 - 8)])
async def test_nor_any_that_went_as_a_rule_halved_the_maximum(world, began, now):
    dawn = '[[rules]]\nwhen = "dawn"\n'
    rules = f'edition = "2014"\nuse = ["safe-havens"]\n{dawn}exhaustion = 4\n{dawn}hp = -8'
    t = await play_by(world, rules)
    await t.rest("camp")
    await t.do(t.ann, "hp", value=str(began))
    assert t["Bran"].hp == now


async def test_a_camp_stops_too(world):
    t = await table_at(world, f'use = ["safe-havens"]\n{COLD}')
    await t.rest("camp")
    assert (clock(t), t["Bran"].hp, t["Mira"].dying) == ("Day 2, 06:00", 17, True)
    assert t.state.rest is None  # nobody may spend Hit Dice


async def test_a_death_at_the_same_dawn_is_confirmed_and_rolls_nothing_twice(world):
    t = await table_at(world, '[[rules]]\nwhen = "dawn"\nhp = "-1d4"\nexhaustion = 1')
    await t.adjust("Bran", temp=4, exhaustion=5)
    await t.do(t.gm, "rest", kind="long")
    await t.press(t.gm, await t.press(t.gm, t.card, "Approve", [1, 2]), "Confirm")
    assert (clock(t), t["Mira"].dying) == ("Day 2, 06:00", True)
    assert (t["Bran"].dead, t["Bran"].temp) == (True, 0)


@pytest.mark.parametrize("failures", [1, 2])
async def test_the_warning_gives_no_hidden_tally_away(world, failures):
    rules = f'death_saves = "blind"\nfailures_clear = "long"\n{COLD}failures = 1'
    t = await table_at(world, rules)
    await t.adjust("Mira", failures=failures)
    await t.do(t.gm, "rest", kind="long")
    assert WARNING in t.card_text
