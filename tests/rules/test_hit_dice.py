"""R8 to R18. Bran has 44 max HP, 5d10 and Con +2; Mira passes a check on a 5."""

import pytest

PASS, FAIL = 5, 4


async def begin(r, kind, hp=14, **sheet):
    await r.adjust("Bran", **sheet)
    await r.adjust("Bran", hp=hp)
    await r.rest(kind)


async def treat(r, method, *roll, who=None):
    return await r.do(who or r.bob, "heal", roll, patient="Bran", method=method)


async def spend(r, label, *roll):
    return await r.press(r.ann, await r.press(r.ann, r.card, "Hit Dice"), label, roll)


def dice_left(r):
    return [pool.left for pool in r["Bran"].dice]


@pytest.mark.parametrize(
    ("method", "check", "die", "healed"),
    [
        ("kit", [], [3], 5),
        ("check", [PASS], [3], 5),
        ("both", [PASS], [3, 7], 9),
        ("both", [FAIL], [3], 5),
    ],
)
async def test_r8_treatment_by_someone_else(r, method, check, die, healed):
    await begin(r, "short")
    await treat(r, method, *check)
    await r.press(r.ann, r.card, "Roll until full", die)
    assert (r["Bran"].hp, dice_left(r), r.state.rest) == (14 + healed, [4], None)
    assert r["Mira"].kits == (10 if method == "check" else 9)


async def test_r8_no_treatment_no_die(r):
    await r.adjust("Mira", hp=1)
    await begin(r, "short")
    await r.do(r.bob, "heal", patient="Mira", method="kit")
    await r.refused(r.press(r.ann, r.card, "Roll until full"), "R8")
    await treat(r, "check", FAIL)
    await r.refused(r.press(r.ann, r.card, "Hit Dice"), "failed check")


@pytest.mark.parametrize(("check", "hp"), [((10, 20), 19), ((20, 9), 14)])
async def test_r8_ones_own_check_is_at_disadvantage(r, check, hp):
    await begin(r, "short")
    await r.insist(r.ann, treat(r, "check", who=r.ann), check)
    if r.state.rest:
        await spend(r, "One d10", 3)
    assert r["Bran"].hp == hp


@pytest.mark.parametrize(("check", "die", "hp"), [(10, [7], 23), (9, [7, 3], 19)])
async def test_r8_own_kit_and_check_is_a_plain_check_for_a_plain_or_worse_die(r, check, die, hp):
    await begin(r, "short", kits=1)
    await r.insist(r.ann, treat(r, "both", who=r.ann), [check])
    await spend(r, "One d10", *die)
    assert r["Bran"].hp == hp


async def test_r8_treating_oneself_needs_1_hp_but_the_stable_can_be_treated(r):
    await r.adjust("Bran", kits=1)
    await r.adjust("Bran", [4], state="stable")
    await r.rest("short")
    await r.refused(treat(r, "kit", who=r.ann), "cannot heal")
    await treat(r, "both", PASS)
    assert r["Bran"].hp == 0
    await spend(r, "One d10", 1, 2)
    assert r["Bran"].hp == 4 and not r["Bran"].stable


@pytest.mark.parametrize("kind", ["short", "long"])
@pytest.mark.parametrize("check", [PASS, FAIL])
async def test_r9_one_check_and_no_kit_after_it(r, kind, check):
    await r.adjust("Mira", hp=1)
    await begin(r, kind)
    await treat(r, "check", check)
    for method in ("kit", "check", "both"):
        await r.refused(treat(r, method), "R9")


async def test_r9_one_kit_which_another_healers_check_may_follow(r):
    await begin(r, "short", kits=2)
    await treat(r, "kit", who=r.ann)
    await r.refused(treat(r, "kit"), "R9")
    assert "advantage" in await treat(r, "check", PASS)


async def test_r10_example_1_a_maximum_offers_another_die(r):
    await begin(r, "short")
    await treat(r, "both", PASS)
    first = await spend(r, "One d10 with advantage", 10, 4)
    assert "10 (not 4) + 2 = 12" in first and r["Bran"].hp == 26
    await r.press(r.ann, first, "One d10", [3])
    assert (r["Bran"].hp, dice_left(r), r.state.rest) == (31, [3], None)


async def test_r10_going_on_is_the_players_choice(r):
    await begin(r, "short")
    await treat(r, "kit")
    await r.press(r.ann, await spend(r, "One d10", 10), "Done")
    assert (r["Bran"].hp, dice_left(r), r.state.rest) == (26, [4], None)


async def test_r10_it_runs_while_the_maximum_comes_up_before_con(r):
    await begin(r, "short", hp=1)
    await treat(r, "kit")
    await r.press(r.ann, r.card, "Roll until full", [10, 10, 8])
    assert (r["Bran"].hp, dice_left(r), r.state.rest) == (35, [2], None)


async def test_r10_only_the_kept_die_counts(r):
    await begin(r, "short", kits=1)
    await r.insist(r.ann, treat(r, "both", who=r.ann), [1])
    await r.press(r.ann, r.card, "Roll until full", [10, 3])
    assert (r["Bran"].hp, r.state.rest) == (19, None)


async def test_r11_spending_nothing_regains_the_largest_missing_even_after_a_failed_check(r):
    await begin(r, "short", hit_dice="2d12 + 2d10 + 2d6", d10=0, d6=1)
    await treat(r, "check", FAIL)
    assert dice_left(r) == [2, 1, 1] and "d10 0/2 → 1/2" in r.card_text


async def test_r12_any_number_of_dice_untreated_singly_or_together(r):
    await r.do(r.bob, "character away")
    await begin(r, "long", hp=1)
    first = await r.insist(r.ann, spend(r, "One d10"), [10])
    several = await r.choose(r.ann, first, "Several", "3 dice", roll=[1, 2, 3])
    assert "(average 7.5)" in first and "12 in all (average 22.5)" in several
    assert (r["Bran"].hp, dice_left(r)) == (4 + 12 + 12, [1])


@pytest.mark.parametrize(("method", "check"), [("kit", []), ("check", [PASS]), ("both", [FAIL])])
async def test_r13_r15_a_kit_or_a_pass_offers_advantage_or_half(r, method, check):
    await begin(r, "long")
    await treat(r, method, *check)
    await spend(r, "One d10 with advantage", 2, 9)
    await spend(r, "One d10 at half")
    assert (r["Bran"].hp, dice_left(r)) == (17 + 11 + 7, [3])


async def test_r14_r18_example_2(r):
    await begin(r, "long", hp=10, d10=3)
    assert r["Bran"].hp == 13
    await treat(r, "both", PASS)
    await r.choose(r.ann, await r.press(r.ann, r.card, "Hit Dice"), "Several", "2 dice")
    await r.press(r.ann, r.card, "Done")
    assert (r["Bran"].hp, dice_left(r), r.state.rest) == (37, [3], None)


async def test_r15_a_failed_check_leaves_plain_rolls_and_a_die_ends_treatment(r):
    await r.adjust("Mira", hp=1)
    await begin(r, "long")
    await treat(r, "check", FAIL)
    await spend(r, "One d10", 6)
    assert r["Bran"].hp == 25
    await r.insist(r.bob, r.press(r.bob, await r.press(r.bob, r.card, "Hit Dice"), "One d8"), [1])
    await r.refused(r.do(r.bob, "heal", patient="Mira", method="kit"), "before")


async def test_r15_ones_own_check_is_at_disadvantage_unless_a_kit_is_used(r):
    await r.adjust("Mira", hp=1)
    await begin(r, "long", kits=1, medicine=4)
    assert "disadvantage" in await r.do(r.bob, "heal", [20, FAIL], patient="Mira", method="check")
    assert "at maximum" in await treat(r, "both", PASS + 1, who=r.ann)


@pytest.mark.parametrize(("con", "healed"), [("=3", 4), ("=0", 1), ("=-3", 1)])
async def test_r16_natural_healing_is_1_plus_con_and_at_least_1(r, con, healed):
    await begin(r, "long", con=con)
    assert r["Bran"].hp == 14 + healed


async def test_r16_follows_waking_for_the_stable(r):
    await r.adjust("Bran", [4], state="stable")
    await r.rest("long")
    assert r["Bran"].hp == 1 + 3


@pytest.mark.parametrize(
    ("sheet", "left"),
    [({"hit_dice": "d10", "d10": 0}, [1]), ({"hit_dice": "5d10+5d6", "d10": 0, "d6": 0}, [5, 5])],
)
async def test_r17_with_none_spent_all_dice_come_back(r, sheet, left):
    await begin(r, "long", **sheet)
    assert dice_left(r) == left and "R17" in r.card_text and "R19" in r.card_text


@pytest.mark.parametrize("kind", ["short", "long"])
async def test_the_cards_count_of_dice_equals_the_stored_change(r, kind):
    await r.adjust("Bran", d10=4)
    await r.rest(kind)
    assert "d10 4/5 → 5/5" in r.card_text and dice_left(r) == [5]


@pytest.mark.parametrize(("edition", "hp"), [(None, 14), ("2024", 15)])
async def test_a_die_heals_at_least_0_or_1(r, edition, hp):
    if edition:
        await r.house(edition=edition)
    await begin(r, "short", con="=-2")
    await treat(r, "kit")
    await spend(r, "One d10", 1)
    assert r["Bran"].hp == hp


async def test_nothing_heals_past_max_hp_and_the_full_are_offered_nothing(r):
    await begin(r, "long", hp=30)
    await r.refused(r.do(r.bob, "heal", patient="Mira", method="kit"), "full HP")
    await r.refused(r.press(r.bob, r.card, "Hit Dice"), "full HP")
    await treat(r, "both", PASS)
    await r.press(r.ann, r.card, "Roll until full")
    assert (r["Bran"].hp, dice_left(r)) == (44, [4])


async def test_whoever_starts_dying_loses_their_remaining_steps(r):
    await r.adjust("Mira", hp=1)
    await begin(r, "long", d10=1)
    await r.do(r.ann, "damage", character="Bran", amount=17)
    assert "stabilises" in await treat(r, "kit", 1)
    await r.do(r.bob, "heal", patient="Bran", method="magic", amount=1)
    await r.refused(treat(r, "check"), "nothing more")
    await r.press(r.gm, r.card, "Finish")
    assert dice_left(r) == [1]


async def test_setting_half_max_hp_heals_once_and_spends_no_dice(r):
    await r.house(half="max-hp")
    await begin(r, "long", hp=5, d10=2, max_hp=45)
    await treat(r, "kit")
    await spend(r, "Half max HP,")
    assert (r["Bran"].hp, dice_left(r), r.state.rest) == (8 + 22 + 2, [5], None)


async def test_the_gm_can_set_one_rests_dc_and_a_bonus_for_those_who_spend_dice(r):
    await r.adjust("Bran", hp=10)
    await r.adjust("Mira", hp=10)
    card = await r.do(r.ann, "rest", kind="short")
    await r.refused(r.press(r.ann, card, "Extra healing"), "Only a GM")
    await r.refused(r.submit(r.gm, await r.press(r.gm, card, "Extra healing"), "", "d7"), "Bonus")
    await r.submit(r.gm, await r.press(r.gm, card, "Extra healing"), "15", "D6 + 1")
    await r.press(r.gm, r.card, "Approve")
    assert "DC 15" in await treat(r, "check", 10)
    await r.press(r.ann, r.card, "Roll until full", [10, 4, 1])
    await r.press(r.gm, r.card, "Finish")
    assert (r["Bran"].hp, r["Mira"].hp) == (10 + 12 + 5 + 3, 10)
    await r.rest("short")
    assert "DC 10" in await treat(r, "check", 10)


async def test_a_bonus_set_late_is_paid_at_finish(r):
    await r.adjust("Mira", hp=10)
    await begin(r, "short")
    await treat(r, "kit")
    await spend(r, "One d10", 1)
    await r.submit(r.gm, await r.press(r.gm, r.card, "Extra healing"), "", "3")
    await r.press(r.gm, r.card, "Finish")
    assert r["Bran"].hp == 14 + 3 + 3
