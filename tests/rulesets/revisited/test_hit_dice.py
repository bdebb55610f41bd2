"""R8 to R18. Bran has 44 max HP, 5d10 and Con +2; Mira passes a check on a 5."""

import pytest

from tests.rulesets.steps import details, logged

PASS, FAIL = 5, 4


async def begin(revisited, kind, hp=14, **sheet):
    await revisited.adjust("Bran", **sheet)
    await revisited.adjust("Bran", hp=hp)
    await revisited.rest(kind)


async def treat(revisited, method, *roll, who=None):
    return await revisited.do(who or revisited.bob, "heal", roll, patient="Bran", method=method)


async def spend(revisited, label, *roll):
    return await revisited.press(
        revisited.ann, await revisited.press(revisited.ann, revisited.card, "Hit Dice"), label, roll
    )


def dice_left(revisited):
    return [pool.left for pool in revisited["Bran"].dice]


@pytest.mark.parametrize(
    ("method", "check", "die", "healed"),
    [
        ("kit", [], [3], 5),
        ("check", [PASS], [3], 5),
        ("both", [PASS], [3, 7], 9),
        ("both", [FAIL], [3], 5),
    ],
)
async def test_r8_treatment_by_someone_else(revisited, method, check, die, healed):
    await begin(revisited, "short")
    await treat(revisited, method, *check)
    await revisited.press(revisited.ann, revisited.card, "Roll", die)
    assert (revisited["Bran"].hp, dice_left(revisited), revisited.state.rest) == (
        14 + healed,
        [4],
        None,
    )
    assert revisited["Mira"].kits == (10 if method == "check" else 9)


async def test_r8_no_treatment_no_die(revisited):
    await revisited.adjust("Mira", hp=1)
    await begin(revisited, "short")
    await revisited.do(revisited.bob, "heal", patient="Mira", method="kit")
    await revisited.refused(
        revisited.press(revisited.ann, revisited.card, "Roll"), "Treatment comes first"
    )
    await treat(revisited, "check", FAIL)
    await revisited.refused(
        revisited.press(revisited.ann, revisited.card, "Hit Dice"), "failed check"
    )


@pytest.mark.parametrize(("check", "hp"), [((10, 20), 19), ((20, 9), 14)])
async def test_r8_ones_own_check_is_at_disadvantage(revisited, check, hp):
    await begin(revisited, "short")
    await revisited.insist(revisited.ann, treat(revisited, "check", who=revisited.ann), check)
    if revisited.state.rest:
        await spend(revisited, "One d10", 3)
    assert revisited["Bran"].hp == hp


@pytest.mark.parametrize(("check", "die", "hp"), [(10, [7], 23), (9, [7, 3], 19)])
async def test_r8_own_kit_and_check_is_a_plain_check_for_a_plain_or_worse_die(
    revisited, check, die, hp
):
    await begin(revisited, "short", kits=1)
    await revisited.insist(revisited.ann, treat(revisited, "both", who=revisited.ann), [check])
    await spend(revisited, "One d10", *die)
    assert revisited["Bran"].hp == hp


async def test_r8_treating_oneself_needs_1_hp_but_the_stable_can_be_treated(revisited):
    await revisited.adjust("Bran", kits=1)
    await revisited.adjust("Bran", [4], state="stable")
    await revisited.rest("short")
    await revisited.refused(treat(revisited, "kit", who=revisited.ann), "cannot heal")
    await treat(revisited, "both", PASS)
    assert revisited["Bran"].hp == 1  # R2
    await spend(revisited, "One d10", 1, 2)
    assert revisited["Bran"].hp == 1 + 4 and not revisited["Bran"].stable


@pytest.mark.parametrize("kind", ["short", "long"])
@pytest.mark.parametrize("check", [PASS, FAIL])
async def test_r9_one_check_and_no_kit_after_it(revisited, kind, check):
    await revisited.adjust("Mira", hp=1)
    await begin(revisited, kind)
    await treat(revisited, "check", check)
    for method in ("kit", "check", "both"):
        await revisited.refused(treat(revisited, method), "one check, and no kit can follow")


async def test_r9_one_kit_which_another_healers_check_may_follow(revisited):
    await begin(revisited, "short", kits=2)
    await treat(revisited, "kit", who=revisited.ann)
    await revisited.refused(treat(revisited, "kit"), "one kit")
    assert "advantage" in await treat(revisited, "check", PASS)


@pytest.mark.real_bot
async def test_r10_example_1_a_maximum_offers_another_die(revisited):
    await begin(revisited, "short")
    await treat(revisited, "both", PASS)
    first = await spend(revisited, "One d10 with advantage", 10, 4)
    assert "1 die +12" in first and revisited["Bran"].hp == 26
    assert "10 (not 4) + 2 = 12" in await details(revisited)
    await revisited.press(revisited.ann, first, "One d10", [3])
    assert (revisited["Bran"].hp, dice_left(revisited), revisited.state.rest) == (31, [3], None)


async def test_r10_going_on_is_the_players_choice(revisited):
    await begin(revisited, "short")
    await treat(revisited, "kit")
    await revisited.press(revisited.ann, await spend(revisited, "One d10", 10), "Done")
    assert (revisited["Bran"].hp, dice_left(revisited), revisited.state.rest) == (26, [4], None)


async def test_r10_it_runs_while_the_maximum_comes_up_before_con(revisited):
    await begin(revisited, "short", hp=1)
    await treat(revisited, "kit")
    for face in (10, 10, 8):
        await revisited.press(revisited.ann, revisited.card, "Roll", [face])
    assert (revisited["Bran"].hp, dice_left(revisited), revisited.state.rest) == (35, [2], None)


async def test_r10_only_the_kept_die_counts(revisited):
    await begin(revisited, "short", kits=1)
    await revisited.insist(revisited.ann, treat(revisited, "both", who=revisited.ann), [1])
    await revisited.press(revisited.ann, revisited.card, "Roll", [10, 3])
    assert (revisited["Bran"].hp, revisited.state.rest) == (19, None)


@pytest.mark.real_bot
async def test_r11_spending_nothing_regains_the_largest_missing_even_after_a_failed_check(
    revisited,
):
    await begin(revisited, "short", hit_dice="2d12 + 2d10 + 2d6", d10=0, d6=1)
    await treat(revisited, "check", FAIL)
    assert dice_left(revisited) == [2, 1, 1] and "d10 0/2 → 1/2" in await details(revisited)


@pytest.mark.real_bot
async def test_r12_any_number_of_dice_untreated_singly_or_together(revisited):
    await revisited.do(revisited.bob, "character away")
    await begin(revisited, "long", hp=1)
    choices = await revisited.press(revisited.ann, revisited.card, "Hit Dice")
    assert "One d10 · +7.5 HP" in choices.buttons
    first = await revisited.press(revisited.ann, choices, "One d10", [10])
    several = await revisited.choose(
        revisited.ann, first, "Several", "3 dice · +22.2 HP", roll=[1, 2, 3]
    )
    assert "3 dice +12" in several
    working = await details(revisited)
    assert all(f"{face} + 2 = {face + 2}" in working for face in (1, 2, 3))
    assert (revisited["Bran"].hp, dice_left(revisited)) == (4 + 12 + 12, [1])


@pytest.mark.parametrize(("method", "check"), [("kit", []), ("check", [PASS]), ("both", [FAIL])])
async def test_r13_r15_a_kit_or_a_pass_offers_advantage_or_half(revisited, method, check):
    await begin(revisited, "long")
    await treat(revisited, method, *check)
    await spend(revisited, "One d10 with advantage", 2, 9)
    await spend(revisited, "One d10 at half")
    assert (revisited["Bran"].hp, dice_left(revisited)) == (17 + 11 + 7, [3])


async def test_r14_r18_example_2(revisited):
    await begin(revisited, "long", hp=10, d10=3)
    assert revisited["Bran"].hp == 13
    await treat(revisited, "both", PASS)
    await revisited.choose(
        revisited.ann,
        await revisited.press(revisited.ann, revisited.card, "Hit Dice"),
        "Several",
        "2 dice",
    )
    await revisited.press(revisited.ann, revisited.card, "Done")
    assert (revisited["Bran"].hp, dice_left(revisited), revisited.state.rest) == (37, [3], None)


async def test_r15_a_failed_check_leaves_plain_rolls_and_a_die_ends_treatment(revisited):
    await revisited.adjust("Mira", hp=1)
    await begin(revisited, "long")
    await treat(revisited, "check", FAIL)
    await spend(revisited, "One d10", 6)
    assert revisited["Bran"].hp == 25
    await revisited.insist(
        revisited.bob,
        revisited.press(
            revisited.bob,
            await revisited.press(revisited.bob, revisited.card, "Hit Dice"),
            "One d8",
        ),
        [1],
    )
    await revisited.refused(
        revisited.do(revisited.bob, "heal", patient="Mira", method="kit"), "before"
    )


async def test_r15_ones_own_check_is_at_disadvantage_unless_a_kit_is_used(revisited):
    await revisited.adjust("Mira", hp=1)
    await begin(revisited, "long", kits=1, medicine=4)
    assert "disadvantage" in await revisited.do(
        revisited.bob, "heal", [20, FAIL], patient="Mira", method="check"
    )
    assert "at maximum" in await treat(revisited, "both", PASS + 1, who=revisited.ann)


@pytest.mark.parametrize(("con", "healed"), [("=3", 4), ("=0", 1), ("=-3", 1)])
async def test_r16_natural_healing_is_1_plus_con_and_at_least_1(revisited, con, healed):
    await begin(revisited, "long", con=con)
    assert revisited["Bran"].hp == 14 + healed


async def test_r16_follows_waking_for_the_stable(revisited):
    await revisited.adjust("Bran", [4], state="stable")
    await revisited.rest("long")
    assert revisited["Bran"].hp == 1 + 3


@pytest.mark.parametrize(
    ("sheet", "left"),
    [({"hit_dice": "d10", "d10": 0}, [1]), ({"hit_dice": "5d10+5d6", "d10": 0, "d6": 0}, [5, 5])],
)
@pytest.mark.real_bot
async def test_r17_with_none_spent_all_dice_come_back(revisited, sheet, left):
    await begin(revisited, "long", **sheet)
    assert dice_left(revisited) == left and "R17" in await details(revisited)
    assert "Recharge spells and features" in revisited.card_text  # R19


@pytest.mark.parametrize("kind", ["short", "long"])
async def test_the_cards_count_of_dice_equals_the_stored_change(revisited, kind):
    await revisited.adjust("Bran", d10=4)
    await revisited.rest(kind)
    assert "d10 4 → 5/5" in revisited.card_text and dice_left(revisited) == [5]


@pytest.mark.parametrize(("edition", "hp"), [(None, 14), ("2024", 15)])
async def test_a_die_heals_at_least_0_or_1(revisited, edition, hp):
    if edition:
        await revisited.house(edition=edition)
    await begin(revisited, "short", con="=-2")
    await treat(revisited, "kit")
    await spend(revisited, "One d10", 1)
    assert revisited["Bran"].hp == hp


async def test_nothing_heals_past_max_hp_and_the_full_are_offered_nothing(revisited):
    await begin(revisited, "long", hp=30)
    await revisited.refused(
        revisited.do(revisited.bob, "heal", patient="Mira", method="kit"), "full HP"
    )
    await revisited.refused(revisited.press(revisited.bob, revisited.card, "Hit Dice"), "full HP")
    await treat(revisited, "both", PASS)
    await revisited.press(revisited.ann, revisited.card, "Roll until full")
    assert (revisited["Bran"].hp, dice_left(revisited)) == (44, [4])


async def test_whoever_starts_dying_loses_their_remaining_steps(revisited):
    await revisited.adjust("Mira", hp=1)
    await begin(revisited, "long", d10=1)
    await revisited.do(revisited.ann, "damage", character="Bran", amount=17)
    assert "stabilises" in await treat(revisited, "kit", 1)
    await revisited.do(revisited.bob, "heal", patient="Bran", method="magic", amount=1)
    await revisited.refused(treat(revisited, "check"), "nothing more")
    await revisited.press(revisited.gm, revisited.card, "Finish")
    assert dice_left(revisited) == [1]


async def test_setting_half_max_hp_heals_once_and_spends_no_dice(revisited):
    await revisited.house(half="max-hp")
    await begin(revisited, "long", hp=5, d10=2, max_hp=45)
    await treat(revisited, "kit")
    await spend(revisited, "Half max HP,")
    assert (revisited["Bran"].hp, dice_left(revisited), revisited.state.rest) == (
        8 + 22 + 2,
        [5],
        None,
    )


@pytest.mark.real_bot
async def test_the_gm_can_set_one_rests_dc_and_a_bonus_for_those_who_spend_dice(revisited):
    await revisited.adjust("Bran", hp=10)
    await revisited.adjust("Mira", hp=10)
    card = await revisited.do(revisited.ann, "rest", kind="short")
    assert "Extra healing…" not in await revisited.rest_buttons(revisited.ann)
    assert "Extra healing…" in await revisited.rest_buttons(revisited.gm)
    await revisited.refused(
        revisited.submit(
            revisited.gm, await revisited.press(revisited.gm, card, "Extra healing"), "", "d7"
        ),
        "Bonus",
    )
    await revisited.submit(
        revisited.gm, await revisited.press(revisited.gm, card, "Extra healing"), "15", "D6 + 1"
    )
    await revisited.press(revisited.gm, revisited.card, "Approve")
    assert "DC 15" in revisited.card_text
    await treat(revisited, "check", 10)
    assert "DC 15" in await logged(revisited)
    await revisited.press(revisited.ann, revisited.card, "Roll", [10, 4])
    await revisited.press(revisited.ann, revisited.card, "Roll", [1])
    await revisited.press(revisited.gm, revisited.card, "Finish")
    assert (revisited["Bran"].hp, revisited["Mira"].hp) == (10 + 12 + 5 + 3, 10)
    await revisited.rest("short")
    assert "check 10, passed" in await treat(revisited, "check", PASS)


async def test_a_bonus_set_late_is_paid_at_finish(revisited):
    await revisited.adjust("Mira", hp=10)
    await begin(revisited, "short")
    await treat(revisited, "kit")
    await spend(revisited, "One d10", 1)
    await revisited.submit(
        revisited.gm, await revisited.press(revisited.gm, revisited.card, "Extra healing"), "", "3"
    )
    await revisited.press(revisited.gm, revisited.card, "Finish")
    assert revisited["Bran"].hp == 14 + 3 + 3
