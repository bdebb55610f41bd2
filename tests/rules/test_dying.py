"""Healing Revisited outside a rest: B1 to B6, R1, R2 and R19. Mira has Medicine +5 and 10 kits."""

import pytest


async def hurt(r, amount, roll=(), **options):
    return await r.do(r.ann, "damage", roll, character="Bran", amount=amount, **options)


async def heal(r, method, roll=(), **options):
    return await r.do(r.bob, "heal", roll, patient="Bran", method=method, **options)


async def saves(r, *faces):
    for face in faces:
        seen = await r.do(r.ann, "fightforlife", face if isinstance(face, tuple) else [face])
    return seen


async def test_b1_temporary_hp_go_first_and_do_not_add_up(r):
    await heal(r, "temp", amount=5)
    await heal(r, "temp", amount=3)
    assert r["Bran"].temp == 5
    assert "HP 44/44 → 42/44" in await hurt(r, 7)
    assert r["Bran"].temp == 0


async def test_b1_temporary_hp_wake_nobody_but_still_soak_damage(r):
    await hurt(r, 44)
    await heal(r, "temp", amount=5)
    await hurt(r, 5)
    assert r["Bran"].dying and r["Bran"].failures == 0


@pytest.mark.parametrize(("kind", "temp"), [("short", 5), ("long", 0)])
async def test_b1_temporary_hp_end_with_a_long_rest(r, kind, temp):
    await heal(r, "temp", amount=5)
    await r.rest(kind)
    assert r["Bran"].temp == temp


@pytest.mark.parametrize(
    ("amount", "state"), [(43, "hurt"), (44, "dying"), (87, "dying"), (88, "dead")]
)
async def test_b2_dying_at_0_and_killed_by_max_hp_left_over(r, amount, state):
    assert f"Bran · {state}" in await hurt(r, amount)


async def test_b3_the_third_success_is_stable_at_0_hp_not_1(r):
    await hurt(r, 44)
    await saves(r, 10, 9, 19, (10, 3))
    bran = r["Bran"]
    assert (bran.stable, bran.hp, bran.successes, bran.failures) == (True, 0, 0, 0)
    await r.refused(r.do(r.ann, "fightforlife"), "stable")


@pytest.mark.parametrize("faces", [(9, 9, 9), (1, 2), (5, 5, 1)])
async def test_b3_three_failures_kill_and_a_natural_1_is_two(r, faces):
    await hurt(r, 44)
    assert "dead" in await saves(r, *faces)
    await r.refused(r.do(r.ann, "fightforlife"), "dead")
    await r.refused(heal(r, "magic", amount=5), "dead")


async def test_b3_a_natural_20_gives_1_hp(r):
    await hurt(r, 44)
    await saves(r, 2, 20)
    assert (r["Bran"].hp, r["Bran"].failures) == (1, 0)


async def test_b3_r19_magic_wakes_the_dying_and_both_counts_start_again(r):
    await hurt(r, 44)
    await saves(r, 2, 2, 15)
    assert "HP 0/44 → 7/44" in await heal(r, "magic", amount=7)
    assert "Successes 0/3 · Failures 0/3" in await hurt(r, 7)
    await heal(r, "magic", amount=9999)
    assert r["Bran"].hp == 44


@pytest.mark.parametrize(("options", "failures"), [({}, 1), ({"kind": "critical"}, 2)])
async def test_b4_damage_at_0_fails_saves_and_ends_being_stable(r, options, failures):
    await hurt(r, 44, [2], kind="knockout")
    await hurt(r, 43, **options)
    assert r["Bran"].dying and r["Bran"].failures == failures


async def test_b4_damage_of_max_hp_at_0_kills(r):
    await hurt(r, 44)
    assert "Killed outright" in await hurt(r, 44)


async def test_a_knockout_never_kills_and_cannot_stabilise_the_dying(r):
    assert "stable" in await hurt(r, 500, [1], kind="knockout")
    await hurt(r, 1)
    await r.refused(hurt(r, 1, kind="knockout"), "already at 0")


async def test_b5_the_stable_wake_after_1d4_hours(r):
    await hurt(r, 44, [3], kind="knockout")
    await r.do(r.gm, "time advance", duration="179m")
    assert r["Bran"].hp == 0
    assert "B5" in await r.do(r.gm, "time advance", duration="1m")
    assert r["Bran"].hp == 1


async def test_b6_2014_disadvantage_on_checks_from_1_and_on_saves_from_3(r):
    await hurt(r, 44)
    await r.adjust("Mira", exhaustion=1)
    assert "4 (not 18) + 5 = 9" in await heal(r, "check", (18, 4))
    await r.adjust("Bran", exhaustion=2)
    await saves(r, 10)
    await r.adjust("Bran", exhaustion=3)
    await saves(r, (20, 9))
    assert (r["Bran"].successes, r["Bran"].failures) == (1, 1)


async def test_b6_2014_level_4_halves_max_hp_and_6_kills(r):
    await r.adjust("Bran", exhaustion=4)
    assert "HP 22/22" in await r.do(r.ann, "party")
    assert "dead" in await hurt(r, 44)
    await r.adjust("Mira", exhaustion=6)
    assert r["Mira"].dead


async def test_b6_setting_edition_2024_takes_2_a_level_and_leaves_max_hp(r):
    await r.house(edition=2024)
    await r.adjust("Bran", exhaustion=4)
    await r.adjust("Mira", exhaustion=2)
    assert "HP 44/44 → 0/44" in await hurt(r, 44)
    assert "8 + 5 − 4 exhaustion = 9" in await heal(r, "check", [8])
    await saves(r, 17, 18)
    assert (r["Bran"].successes, r["Bran"].failures) == (1, 1)


async def test_going_back_to_2014_halves_hp_at_once_and_says_so(r):
    await r.house(edition=2024)
    await r.adjust("Bran", exhaustion=4)
    assert "HP 44 → 22" in await r.do(r.gm, "houserules", name="edition", value="2014")


async def test_r1_a_kit_stabilises_with_no_check(r):
    await hurt(r, 44)
    assert "Kits 10 → 9" in await heal(r, "kit", [4])
    assert r["Bran"].stable and r["Bran"].hp == 0
    await r.refused(heal(r, "kit"), "already stable")


async def test_r1_a_passed_check_stabilises_with_no_kit(r):
    await hurt(r, 44)
    assert "Still dying" in await heal(r, "check", [4])
    assert "5 + 5 = 10" in await heal(r, "check", [5, 1])
    assert r["Bran"].stable and r["Mira"].kits == 10


async def test_a_natural_1_or_20_means_nothing_on_a_check(r):
    await hurt(r, 44)
    await heal(r, "check", [20], modifier=-16)
    assert r["Bran"].dying
    assert "+ 4 modifier = 10" in await heal(r, "check", [1, 1], modifier=4)
    assert r["Bran"].stable


async def test_r2_kit_and_passed_check_give_1_hp_still_prone(r):
    await hurt(r, 44)
    seen = await heal(r, "both", [5])
    assert "prone" in seen and "whole round" in seen
    assert (r["Bran"].hp, r["Mira"].kits) == (1, 9)


async def test_r2_kit_and_failed_check_stabilise_and_may_be_tried_again(r):
    await hurt(r, 44)
    await heal(r, "both", [4, 2])
    await heal(r, "both", [4])
    assert r["Bran"].wakes_in == 120
    await heal(r, "both", [5])
    assert (r["Bran"].hp, r["Mira"].kits) == (1, 7)


async def test_setting_kit_and_check_stabilises(r):
    await r.house(kit_and_check="stabilises")
    await hurt(r, 44)
    await heal(r, "both", [20, 1])
    assert r["Bran"].stable
    await r.refused(heal(r, "both"), "already stable")


@pytest.mark.parametrize("dc", [1, 15, 30])
async def test_setting_medicine_dc(r, dc):
    await r.house(medicine_dc=dc)
    await hurt(r, 44)
    await heal(r, "check", [10], modifier=dc - 16)
    assert r["Bran"].dying
    assert f"DC {dc}" in await heal(r, "check", [11, 1], modifier=dc - 16)
    assert r["Bran"].stable


@pytest.mark.parametrize("method", ["kit", "check", "both"])
async def test_above_0_hp_kits_and_checks_need_a_rest(r, method):
    await hurt(r, 10)
    await r.refused(heal(r, method), "/rest")


async def test_an_allys_last_kit_use_is_spent_once(r):
    await r.adjust("Mira", kits=1)
    await hurt(r, 44)
    await heal(r, "kit", [1])
    await hurt(r, 1)
    await r.refused(heal(r, "kit"), "no kit uses", "/kits")
    await r.refused(heal(r, "both"), "no kit uses")


async def test_a_healer_must_be_conscious(r):
    await hurt(r, 44)
    await r.refused(r.do(r.ann, "heal", patient="Bran", method="check"), "cannot heal")


async def test_a_method_left_out_is_asked_for_with_its_odds(r):
    await hurt(r, 44)
    asked = await r.refused(r.do(r.bob, "heal", patient="bran"))
    assert "Check · 80% to stabilise" in asked.buttons
    assert not (await r.press(r.bob, asked, "Kit and check", [5])).private
    assert r["Bran"].hp == 1
    form = await r.do(r.bob, "heal", patient="Bran", method="magic")
    assert "HP 1/44 → 8/44" in await r.submit(r.bob, form, "7")
