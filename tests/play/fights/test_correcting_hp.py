"""HP from before a rest is corrected by a sum: the sleep again, and then all that came since.

Bran has 44 HP and Con +2, so a night of Healing Revisited gives him 3.
"""

import pytest

from tests.rulesets.steps import PASS, add_fighter, on_card
from tests.support.fifth_edition import upload


@pytest.fixture
async def t(revisited):
    """Odo is hurt, and keeps a rest open until he is done."""
    await add_fighter(revisited, revisited.cy, "Odo", hp=5)
    await revisited.adjust("Bran", hp=30)
    return revisited


async def before_the_rest(t, typed, *roll, who=None):
    asked = await t.refused(t.do(who or t.ann, "hp", value=typed), "When are those numbers from?")
    return await t.press(who or t.ann, asked, "Before the rest", roll)


async def roll(t, *faces):
    """Bran fails a check, and then spends Hit Dice."""
    await t.do(t.bob, "heal", [1], patient="Bran", method="check")
    await on_card(t, t.ann, "Roll until full", *faces)


async def play_by(t, rules):
    await t.press(t.gm, await upload(t, rules), "Confirm")


async def test_after_nothing_but_the_sleep_it_is_taken_unasked(t):
    await t.rest("long")
    assert "10 → 13/44" in await t.do(t.ann, "hp", value="10")
    await t.do(t.ann, "hp", value="43")
    assert t["Bran"].hp == 44


async def test_the_question_has_both_results_and_healing_counts_in_full(t):
    await t.rest("long")
    await roll(t, 7, 10)  # 9 and 12, of which 11 were needed
    asked = await t.refused(t.do(t.ann, "hp", value="10"))
    assert "Bran: Before the rest gives HP 34/44. Now gives HP 10/44." in asked
    await t.press(t.ann, asked, "Before the rest")
    assert (t["Bran"].hp, len(t["Bran"].dice_left)) == (10 + 3 + 21, 3)
    assert "10 → 34/44" in t.card_text and "failed · 2 dice +11 · Hit Dice +10" in t.card_text


async def test_the_story_credits_what_the_maximum_had_cut_off_to_what_healed(t):
    await t.rest("long")
    await roll(t, 7, 10)  # 21, of which 10 are cut off
    await t.do(t.gm, "damage", character="Bran", amount=2)
    await t.do(t.bob, "heal", patient="Bran", amount=5)  # of which 3 are cut off
    await before_the_rest(t, "26")
    assert t["Bran"].hp == 44 and "Healing +2 · Hit Dice +4" in t.card_text
    await before_the_rest(t, "10")
    assert t["Bran"].hp == 10 + 3 + 21 - 2 + 5
    assert "Hit Dice +4 · Hit Dice +6 · Healing +3" in t.card_text
    await before_the_rest(t, "20")
    assert t["Bran"].hp == 44 and "Healing +3 · Over max HP −3" in t.card_text
    assert "Updated" not in t.card_text


async def test_hp_set_by_hand_is_not_credited_to_the_dice(t):
    await t.rest("long")
    await roll(t, 7, 10)
    await t.press(t.ann, await t.refused(t.do(t.ann, "hp", value="40")), "Now")
    await before_the_rest(t, "10")
    assert t["Bran"].hp == 34 and "Updated −4 · Hit Dice +10 · Updated +4" in t.card_text


async def test_damage_is_subtracted_the_maximum_applies_once_and_no_die_comes_back(t):
    await t.rest("long")
    await roll(t, 10)
    await t.do(t.gm, "damage", character="Bran", amount=20)
    await before_the_rest(t, "44")
    assert (t["Bran"].hp, len(t["Bran"].dice_left)) == (44 + 12 - 20, 4)
    await before_the_rest(t, "20")
    assert t["Bran"].hp == 20 + 3 + 12 - 20


async def test_hp_that_was_set_by_hand_is_no_healing(t):
    await t.rest("long")
    await t.do(t.bob, "heal", patient="Bran", amount=5)
    await t.press(t.ann, await t.refused(t.do(t.ann, "hp", value="20")), "Now")
    assert t["Bran"].hp == 20
    await before_the_rest(t, "20")
    assert t["Bran"].hp == 20 + 3 + 5


async def test_a_sum_of_0_or_less_leaves_them_dying(t):
    await t.rest("long")
    await t.do(t.gm, "damage", character="Bran", amount=20)
    await before_the_rest(t, "10")
    assert t["Bran"].dying


async def test_hit_dice_from_before_lose_those_spent_since(t):
    await t.rest("long")
    await roll(t, 10)
    await before_the_rest(t, "d10 3")
    assert len(t["Bran"].dice_left) == 2


async def test_the_sleep_is_worked_out_again_with_the_same_dice(t):
    await play_by(t, '[rests.long]\nhp = "1d8 + (max_hp - hp) / 2"')
    await t.do(t.gm, "rest", kind="long")
    await on_card(t, t.gm, "Approve", 5, 1, 1)
    await t.do(t.ann, "hp", value="4")
    assert t["Bran"].hp == 4 + 5 + 20


async def test_what_a_rule_did_at_dawn_stands(t):
    await play_by(t, '[[rules]]\nwhen = "dawn"\nif = "hp - 29"\nhp = "-1d6"')
    await t.do(t.gm, "rest", kind="long")
    await on_card(t, t.gm, "Approve", 4, 1)
    await t.do(t.ann, "hp", value="20")
    assert t["Bran"].hp == 20 - 4 + 3


async def test_aid_that_ends_in_the_night_takes_only_what_is_over_the_maximum(t):
    await t.adjust("Bran", hp=44)
    await t.do(t.bob, "heal", patient="Bran", amount="5 aid")
    await t.rest("long")
    await t.do(t.ann, "hp", value="30")
    assert t["Bran"].hp == 33


async def test_someone_thought_stable_gets_no_hp_for_waking(t):
    await t.adjust("Bran", [1], state="stable")
    await t.rest("long")
    await t.do(t.ann, "hp", value="20")
    assert t["Bran"].hp == 23


async def test_a_rest_that_needed_1_hp_restores_them_after_all(world):
    t = await world.server.table("5e")
    await add_fighter(t, t.ann, "Bran")
    await add_fighter(t, t.cy, "Odo", hp=5)
    await t.adjust("Bran", [4], state="stable")
    await t.rest("short")
    await t.do(t.ann, "hp", value="36")
    await on_card(t, t.ann, "Roll until full", 6)
    assert t["Bran"].hp == 44


async def test_a_reported_fall_runs_its_rules_once_and_before_the_sleep(t):
    await t.house(use="exhaustion-at-0")
    await t.rest("short")
    await t.do(t.ann, "hp", value="10, fell twice")
    assert (t["Bran"].hp, t["Bran"].exhaustion) == (10, 1)  # R5 lifts one
    asked = await t.refused(t.do(t.ann, "hp", value="12, fell twice"), "Counted already")
    await t.press(t.ann, asked, "2 in all")
    assert (t["Bran"].hp, t["Bran"].exhaustion) == (12, 1)


async def test_counters_are_always_as_they_stand_now(t):
    await t.house(use="rations")
    await t.rest("long")
    await t.do(t.ann, "supplies", amount="9 rations", give_to="Mira")
    await t.do(t.ann, "hp", value="10, rations 3, kits 2")
    rations = [dict(t[name].counters)["rations"] for name in ("Bran", "Mira", "Odo")]
    assert (t["Bran"].hp, t["Bran"].kits, rations) == (13, 2, [3, 18, 9])


@pytest.mark.parametrize("fell", [False, True])
async def test_only_now_is_offered_for_a_0_and_after_a_fall(t, fell):
    await t.rest("long")
    if fell:
        await t.do(t.gm, "damage", character="Bran", amount=33)
        await t.do(t.bob, "heal", patient="Bran", amount=5)
    asked = await t.refused(t.do(t.ann, "hp", value=str(9 * fell)), "/undo rest")
    assert asked.buttons == ["Now", "Cancel"]
    await t.press(t.ann, asked, "Now")
    assert t["Bran"].hp == 9 * fell


async def test_a_form_left_as_it_was_points_to_hp_which_asks(t):
    await t.rest("long")
    await t.do(t.bob, "heal", patient="Bran", amount=5)
    form = await on_card(t, t.ann, "Update HP")
    await t.refused(t.submit(t.ann, form, None), "type it with /hp")
    await before_the_rest(t, "38")
    assert t["Bran"].hp == 44


# After the rest


@pytest.fixture
async def over(t):
    """Bran's last roll has ended the rest: 30, 3 for the sleep, and dice of 9 and 12."""
    await t.rest("long")
    await on_card(t, t.cy, "Done")
    await roll(t, 7, 10)
    assert t.state.rest is None
    return t


async def from_the_summary(t, line, who=None):
    form = await on_card(t, who or t.ann, "Update HP")
    return await t.submit(who or t.ann, form, line)


async def test_the_summary_corrects_a_finished_rest_again_and_again(over):
    t = over
    assert list((await on_card(t, t.ann, "Update HP")).fields.values()) == ["Bran: HP 30/44"]
    saved = await t.press(t.ann, await from_the_summary(t, "Bran: HP 5/44"), "Before the rest")
    assert t["Bran"].hp == 5 + 3 + 21 and "/undo rest" in saved
    assert "Sleep +3 · All else in the rest +21" in saved and "Updated +" not in saved
    await t.press(t.ann, await from_the_summary(t, "Bran: HP 10/44"), "Before the rest")
    assert (t["Bran"].hp, len(t["Bran"].dice_left), t.state.rest) == (34, 3, None)


@pytest.mark.real_bot
async def test_hp_then_means_now_and_points_to_the_summary(over):
    t = over
    assert "Update HP on the rest's summary" in await t.do(t.ann, "hp", value="20")
    assert t["Bran"].hp == 20
    await t.do(t.ann, "undo")
    await t.press(t.ann, await from_the_summary(t, "Bran: HP 10/44"), "Before the rest")
    assert t["Bran"].hp == 34


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("damage", {"character": "Bran", "amount": "1"}),
        ("time advance", {"duration": "1h"}),
        ("rest", {"kind": "short"}),
    ],
)
async def test_that_lasts_until_they_change_time_passes_or_a_rest_is_asked_for(
    over, command, options
):
    t, summary = over, over.card
    await t.do(t.gm, command, **options)
    await t.refused(t.press(t.ann, summary, "Update HP"), "Things have changed")


async def test_a_change_to_someone_else_does_not_end_it(over):
    t = over
    await t.do(t.gm, "damage", character="Odo", amount=1)
    await t.press(t.ann, await from_the_summary(t, "Bran: HP 10/44"), "Before the rest")
    assert t["Bran"].hp == 34


@pytest.mark.real_bot
async def test_a_correction_from_the_summary_is_undone_from_under_a_later_step(over):
    t = over
    await t.press(t.ann, await from_the_summary(t, "Bran: HP 5/44"), "Before the rest")
    await t.do(t.cy, "damage", character="Odo", amount=1)
    odo = t["Odo"]
    await t.do(t.ann, "undo")
    assert (t["Bran"].hp, t["Odo"]) == (44, odo)
    await t.press(t.ann, await from_the_summary(t, "Bran: HP 10/44"), "Before the rest")
    assert t["Bran"].hp == 10 + 3 + 21


async def test_a_form_that_was_open_as_the_rest_ended_still_corrects_it(t):
    await t.adjust("Bran", hp=44)
    await t.rest("long")
    form = await on_card(t, t.ann, "Update HP")
    await on_card(t, t.cy, "Done")
    asked = await t.submit(t.ann, form, "Bran: HP 10/44")
    await t.press(t.ann, asked, "Before the rest")
    assert t["Bran"].hp == 13


async def test_xceptional_gives_back_the_hits_that_the_night_won(xceptional):
    t = xceptional
    await t.adjust("Bran", rage=2)
    await t.rest()
    await on_card(t, t.bob, "Accept", *PASS)
    assert t.state.rest is None and t["Bran"].scores == (3, 2, 3)
    asked = await from_the_summary(t, "Bran: Rage 2/3, Grace 1/3")
    await t.press(t.ann, asked, "Before the rest")
    assert t["Bran"].scores == (2, 2, 2)  # X5: the lowest score first


# Who fell


async def test_a_fall_that_is_counted_already_is_shown(t):
    await t.house(use="exhaustion-at-0")
    await t.do(t.ann, "hp", value="5, fell")
    form = await t.do(t.gm, "hp")
    asked = await t.submit(t.gm, form, "Bran: HP 6/44")
    assert "Counted already since the last rest: Bran, 1 fall" in asked
    await t.press(t.gm, asked, "Nobody fell")
    assert t["Bran"].exhaustion == 1
    await t.rest("short")
    await on_card(t, t.gm, "Finish")
    assert [c.falls for c in t.state.characters.values()] == [0, 0, 0]


@pytest.mark.parametrize(("answer", "exhaustion"), [("1 in all", 0), ("1 more", 1)])
async def test_a_fall_counted_before_the_rest_is_asked_about_in_it(t, answer, exhaustion):
    await t.house(use="exhaustion-at-0")
    await t.do(t.ann, "hp", value="20, fell")
    await t.rest("short")  # R5 lifts one level
    await t.press(t.ann, await t.refused(t.do(t.ann, "hp", value="18, fell")), answer)
    assert (t["Bran"].hp, t["Bran"].exhaustion) == (18, exhaustion)


async def test_corrected_temporary_hp_soak_up_the_damage_since(t):
    await t.rest("short")
    await t.do(t.gm, "damage", character="Bran", amount=8)
    await before_the_rest(t, "20, temp 10")
    assert (t["Bran"].hp, t["Bran"].temp) == (20, 2)
    await before_the_rest(t, "20, temp 3")
    assert (t["Bran"].hp, t["Bran"].temp) == (15, 0)


async def test_hit_dice_from_before_a_finished_rest_come_back_as_they_should_have(over):
    t = over
    await t.press(t.ann, await from_the_summary(t, "Bran: HP 29/44, d10 2/5"), "Before the rest")
    assert len(t["Bran"].dice_left) == 3  # R18: all but the two that he spent
