"""Healing Revisited outside a rest: B1 to B6, R1, R2 and R19. Mira has Medicine +5 and 10 kits."""

import pytest

from tests.rulesets.steps import logged


async def hurt(revisited, amount, roll=(), **options):
    return await revisited.do(
        revisited.ann, "damage", roll, character="Bran", amount=amount, **options
    )


async def heal(revisited, method, roll=(), **options):
    return await revisited.do(revisited.bob, "heal", roll, patient="Bran", method=method, **options)


async def saves(revisited, *faces):
    for face in faces:
        seen = await revisited.do(
            revisited.ann, "fightforlife", face if isinstance(face, tuple) else [face]
        )
    return seen


async def test_b1_temporary_hp_go_first_and_do_not_add_up(revisited):
    await heal(revisited, "temp", amount=5)
    await heal(revisited, "temp", amount=3)
    assert revisited["Bran"].temp == 5
    assert "44 → 42/44" in await hurt(revisited, 7)
    assert revisited["Bran"].temp == 0


async def test_b1_temporary_hp_wake_nobody_but_still_soak_damage(revisited):
    await hurt(revisited, 44)
    await heal(revisited, "temp", amount=5)
    await hurt(revisited, 5)
    assert revisited["Bran"].dying and revisited["Bran"].failures == 0


@pytest.mark.parametrize(("kind", "temp"), [("short", 5), ("long", 0)])
async def test_b1_temporary_hp_end_with_a_long_rest(revisited, kind, temp):
    await heal(revisited, "temp", amount=5)
    await revisited.rest(kind)
    assert revisited["Bran"].temp == temp


@pytest.mark.parametrize(
    ("amount", "state"), [(43, "hurt"), (44, "dying"), (87, "dying"), (88, "dead")]
)
async def test_b2_dying_at_0_and_killed_by_max_hp_left_over(revisited, amount, state):
    await hurt(revisited, amount)
    assert f"Bran · {state}" in await revisited.do(
        revisited.ann, "character sheet", character="Bran"
    )


async def test_b3_the_third_success_is_stable_at_0_hp_not_1(revisited):
    await hurt(revisited, 44)
    await saves(revisited, 10, 9, 19, (10, 3))
    bran = revisited["Bran"]
    assert (bran.stable, bran.hp, bran.successes, bran.failures) == (True, 0, 0, 0)
    await revisited.refused(revisited.do(revisited.ann, "fightforlife"), "stable")


@pytest.mark.parametrize("faces", [(9, 9, 9), (1, 2), (5, 5, 1)])
async def test_b3_three_failures_kill_and_a_natural_1_is_two(revisited, faces):
    await hurt(revisited, 44)
    assert "dead" in await saves(revisited, *faces)
    await revisited.refused(revisited.do(revisited.ann, "fightforlife"), "dead")
    await revisited.refused(heal(revisited, "magic", amount=5), "dead")


async def test_b3_a_natural_20_gives_1_hp(revisited):
    await hurt(revisited, 44)
    await saves(revisited, 2, 20)
    assert (revisited["Bran"].hp, revisited["Bran"].failures) == (1, 0)


async def test_b3_r19_magic_wakes_the_dying_and_both_counts_start_again(revisited):
    await hurt(revisited, 44)
    await saves(revisited, 2, 2, 15)
    assert "0 → 7/44" in await heal(revisited, "magic", amount=7)
    await hurt(revisited, 7)
    assert "Successes 0/3 · Failures 0/3" in await revisited.do(revisited.ann, "character sheet")
    await heal(revisited, "magic", amount=9999)
    assert revisited["Bran"].hp == 44


@pytest.mark.parametrize(("options", "failures"), [({}, 1), ({"kind": "critical"}, 2)])
async def test_b4_damage_at_0_fails_saves_and_ends_being_stable(revisited, options, failures):
    await hurt(revisited, 44, [2], kind="knockout")
    await hurt(revisited, 43, **options)
    assert revisited["Bran"].dying and revisited["Bran"].failures == failures


async def test_b4_damage_of_max_hp_at_0_kills(revisited):
    await hurt(revisited, 44)
    assert "Killed outright" in await hurt(revisited, 44)


async def test_a_knockout_never_kills_and_cannot_stabilise_the_dying(revisited):
    assert "stable" in await hurt(revisited, 500, [1], kind="knockout")
    await hurt(revisited, 1)
    await revisited.refused(hurt(revisited, 1, kind="knockout"), "down already")


@pytest.mark.real_bot
async def test_b5_the_stable_wake_after_1d4_hours(revisited):
    await hurt(revisited, 44, [3], kind="knockout")
    await revisited.do(revisited.gm, "time advance", duration="179m")
    assert revisited["Bran"].hp == 0
    await revisited.do(revisited.gm, "time advance", duration="1m")
    assert revisited["Bran"].hp == 1 and "B5" in await logged(revisited)


@pytest.mark.real_bot
async def test_b6_2014_disadvantage_on_checks_from_1_and_on_saves_from_3(revisited):
    await hurt(revisited, 44)
    await revisited.adjust("Mira", exhaustion=1)
    assert "with disadvantage" in await heal(revisited, "check", (18, 4))
    assert "4 (not 18) + 5 = 9" in await logged(revisited)
    await revisited.adjust("Bran", exhaustion=2)
    await saves(revisited, 10)
    await revisited.adjust("Bran", exhaustion=3)
    await saves(revisited, (20, 9))
    assert (revisited["Bran"].successes, revisited["Bran"].failures) == (1, 1)


async def test_b6_2014_level_4_halves_max_hp_and_6_kills(revisited):
    await revisited.adjust("Bran", exhaustion=4)
    assert "HP 22/22" in await revisited.do(revisited.ann, "party")
    assert "dead" in await hurt(revisited, 44)
    await revisited.adjust("Mira", exhaustion=6)
    assert revisited["Mira"].dead


async def test_b6_setting_edition_2024_takes_2_a_level_and_leaves_max_hp(revisited):
    await revisited.house(edition=2024)
    await revisited.adjust("Bran", exhaustion=4)
    await revisited.adjust("Mira", exhaustion=2)
    assert "44 → 0/44" in await hurt(revisited, 44)
    assert "8 + 5 − 4 exhaustion = 9" in await heal(revisited, "check", [8])
    await saves(revisited, 17, 18)
    assert (revisited["Bran"].successes, revisited["Bran"].failures) == (1, 1)


async def test_going_back_to_2014_halves_hp_at_once_and_says_so(revisited):
    await revisited.house(edition=2024)
    await revisited.adjust("Bran", exhaustion=4)
    assert "HP 44/44 → 22/22" in await revisited.do(
        revisited.gm, "houserules", name="edition", value="2014"
    )


async def test_r1_a_kit_stabilises_with_no_check(revisited):
    await hurt(revisited, 44)
    assert "Kits 10 → 9" in await heal(revisited, "kit", [4])
    assert revisited["Bran"].stable and revisited["Bran"].hp == 0
    await revisited.refused(heal(revisited, "kit"), "already stable")


async def test_r1_a_passed_check_stabilises_with_no_kit(revisited):
    await hurt(revisited, 44)
    assert "0/44, dying" in await heal(revisited, "check", [4])
    assert "5 + 5 = 10" in await heal(revisited, "check", [5, 1])
    assert revisited["Bran"].stable and revisited["Mira"].kits == 10


async def test_a_natural_1_or_20_means_nothing_on_a_check(revisited):
    await hurt(revisited, 44)
    await heal(revisited, "check", [20], modifier=-16)
    assert revisited["Bran"].dying
    assert "+ 4 modifier = 10" in await heal(revisited, "check", [1, 1], modifier=4)
    assert revisited["Bran"].stable


async def test_r2_kit_and_passed_check_give_1_hp_still_prone(revisited):
    await hurt(revisited, 44)
    seen = await heal(revisited, "both", [5])
    assert "prone" in seen and "whole round" in seen
    assert (revisited["Bran"].hp, revisited["Mira"].kits) == (1, 9)


async def test_r2_kit_and_failed_check_stabilise_and_may_be_tried_again(revisited):
    await hurt(revisited, 44)
    await heal(revisited, "both", [4, 2])
    await heal(revisited, "both", [4])
    assert revisited["Bran"].wakes_in == 120
    await heal(revisited, "both", [5])
    assert (revisited["Bran"].hp, revisited["Mira"].kits) == (1, 7)


async def test_setting_kit_and_check_stabilises(revisited):
    await revisited.house(kit_and_check="stabilises")
    await hurt(revisited, 44)
    await heal(revisited, "both", [20, 1])
    assert revisited["Bran"].stable
    await revisited.refused(heal(revisited, "both"), "already stable")


@pytest.mark.parametrize("dc", [1, 15, 30])
async def test_setting_medicine_dc(revisited, dc):
    await revisited.house(medicine_dc=dc)
    await hurt(revisited, 44)
    await heal(revisited, "check", [10], modifier=dc - 16)
    assert revisited["Bran"].dying
    assert f"DC {dc}" in await heal(revisited, "check", [11, 1], modifier=dc - 16)
    assert revisited["Bran"].stable


@pytest.mark.parametrize("method", ["kit", "check", "both"])
async def test_above_0_hp_kits_and_checks_need_a_rest(revisited, method):
    await hurt(revisited, 10)
    await revisited.refused(heal(revisited, method), "/rest")


async def test_an_allys_last_kit_use_is_spent_once(revisited):
    await revisited.adjust("Mira", kits=1)
    await hurt(revisited, 44)
    await heal(revisited, "kit", [1])
    await hurt(revisited, 1)
    await revisited.refused(heal(revisited, "kit"), "no kit uses", "/kits")
    await revisited.refused(heal(revisited, "both"), "no kit uses")


async def test_a_healer_must_be_conscious(revisited):
    await hurt(revisited, 44)
    await revisited.refused(
        revisited.do(revisited.ann, "heal", patient="Bran", method="check"), "cannot heal"
    )


async def test_a_method_left_out_is_asked_for_with_its_odds(revisited):
    await hurt(revisited, 44)
    asked = await revisited.refused(revisited.do(revisited.bob, "heal", patient="bran"))
    assert "Check · 80% to stabilise" in asked.buttons
    assert not (await revisited.press(revisited.bob, asked, "Kit and check", [5])).private
    assert revisited["Bran"].hp == 1
    form = await revisited.do(revisited.bob, "heal", patient="Bran", method="magic")
    assert "1 → 8/44" in await revisited.submit(revisited.bob, form, "7")
