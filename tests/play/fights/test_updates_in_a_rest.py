"""An update in a rest changes only what was typed."""

import random

import pytest

from tests.support.parties import party
from tests.support.table import BRAN, MIRA


async def pair(world, ruleset="5e", **rules):
    """Bran is on 30/44 with 5d10 and Con +2. Mira is hurt too, so that a rest stays open."""
    t = await world.server.table(ruleset)
    await t.create(t.ann, "Bran", *BRAN)
    await t.create(t.bob, "Mira", *MIRA)
    await t.house(**rules)
    await t.adjust("Bran", hp=30)
    await t.adjust("Mira", hp=5)
    return t


async def rest(t, kind, roll=()):
    await t.do(t.gm, "rest", kind=kind)
    await t.press(t.gm, t.card, "Approve", roll)


def dice(t):
    return t["Bran"].dice[0].left, t["Bran"].dice[0].total


async def test_kit_uses_leave_damage_taken_in_the_rest_alone(world):
    t = await pair(world)
    await rest(t, "short")
    await t.do(t.ann, "damage", character="me", amount=20)
    await t.do(t.ann, "hp", value="kits 4")
    assert (t["Bran"].hp, t["Bran"].kits) == (10, 4)


async def test_hit_dice_from_before_leave_hp_alone_and_keep_its_sum(world):
    t = await pair(world)
    await rest(t, "short")
    await t.do(t.ann, "heal", patient="me", amount="20")
    await t.do(t.ann, "damage", character="me", amount=10)
    await t.press(t.ann, t.card, "Roll until full", [10])
    await t.do(t.ann, "damage", character="me", amount=5)
    await t.press(t.ann, await t.do(t.ann, "hp", value="d10 3"), "Before the rest")
    assert (t["Bran"].hp, dice(t)) == (44 - 5, (2, 5))
    await t.press(t.ann, await t.do(t.ann, "hp", value=3), "Before the rest")
    assert t["Bran"].hp == 3 + 20 - 10 + 12 - 5


@pytest.mark.parametrize(("typed", "hp"), [("25", 25 + 8), ("50", 52), ("kits 4", 30 + 8)])
async def test_a_level_gained_in_the_rest_stays(world, typed, hp):
    t = await pair(world)
    await rest(t, "short")
    await t.submit(t.ann, await t.do(t.ann, "character edit"), "52", "6d10")
    seen = await t.do(t.ann, "hp", value=typed)
    if typed.isdecimal():
        await t.press(t.ann, seen, "Before the rest")
    assert (t["Bran"].hp, t["Bran"].max_hp, dice(t)) == (hp, 52, (6, 6))


@pytest.mark.parametrize("roller", ["bot", "table"])
@pytest.mark.real_bot
async def test_a_formulas_dice_are_not_rolled_again(world, roller):
    t = await pair(world, **{"short.hp": "1d20"})
    await rest(t, "short", [20, 7])
    if roller == "table":
        await t.house(dice=roller)
    await world.restart()
    for typed, hp in (("kits 2", 44), ("10", 30), ("3", 23)):
        await t.do(t.ann, "hp", value=typed)
        assert t["Bran"].hp == hp
    assert "3 → 23/44" in t.card_text


@pytest.mark.parametrize("who", ["ann", "gm"])
async def test_hp_given_after_treatment_keeps_the_sleep_and_the_treatment(world, who):
    t = await pair(world, "revisited")
    await rest(t, "long")
    await t.do(t.bob, "heal", [15], patient="Bran", method="check")
    seen = await t.do(getattr(t, who), "hp", value=5, character="Bran")
    assert t["Bran"].hp == 5 + 1 + 2 and "5 → 8/44" in seen  # R16
    assert "5 → 8/44" in t.card_text and "Check 20, passed" in t.card_text
    await t.press(t.ann, t.card, "Roll until full", [1, 10] * 3)  # R13: with advantage
    assert t["Bran"].hp == 44


async def test_0_hp_is_a_fall_now_which_ends_their_rest(world):
    t = await pair(world, "revisited")
    await rest(t, "long")
    await t.press(t.bob, await t.refused(t.do(t.bob, "hp", value=0), "only be how they"), "Now")
    assert t["Mira"].dying and "Fell, which ends their rest" in t.card_text


async def test_a_typed_fall_meets_the_house_rules_once(world):
    t = await pair(world, edition="2014", use="exhaustion-at-0")
    await rest(t, "short")
    asked = await t.refused(t.do(t.ann, "hp", value="stable"))
    assert "Exhaustion +1" in await t.press(t.ann, asked, "Now", [4])
    await t.do(t.ann, "hp", value="kits 3")
    assert (t["Bran"].hp, t["Bran"].exhaustion) == (0, 1)


async def test_a_counter_typed_in_a_rest_is_too_late_for_its_formulas(world):
    t = await pair(world, **{"counters.water": 0, "short.hp": "water"})
    await rest(t, "short")
    await t.do(t.ann, "hp", value="water 3")
    await t.do(t.ann, "hp", value="10")
    assert (t["Bran"].hp, dict(t["Bran"].counters)["water"]) == (10, 3)


@pytest.mark.parametrize("opened", ["before approval", "after approval"])
async def test_a_form_that_outlasts_its_rest_by_an_hour_says_so_before_saving(world, opened):
    t = await pair(world)
    await t.do(t.gm, "rest", kind="short")
    form = await t.do(t.ann, "hp")
    await t.press(t.gm, t.card, "Approve")
    if opened == "after approval":
        form = await t.do(t.ann, "hp")
    await t.press(t.gm, t.card, "Finish")
    await t.do(t.gm, "time advance", duration="1h")
    asked = await t.refused(t.submit(t.ann, form, "5"), "The rest is over")
    await t.press(t.ann, asked, "Save anyway")
    assert t["Bran"].hp == 5


@pytest.mark.parametrize(("answer", "hp"), [("Before the rest", 10 + 6 + 11), ("Now", 10)])
async def test_after_dice_are_spent_it_asks_which_is_meant(world, answer, hp):
    t = await pair(world)
    await rest(t, "short")
    await t.press(t.ann, t.card, "Roll until full", [4, 9])
    await t.press(t.ann, await t.refused(t.do(t.ann, "hp", value=10), "When"), answer)
    assert (t["Bran"].hp, dice(t)) == (hp, (3, 5))


async def test_healing_counts_in_full_and_the_story_still_adds_up(world):
    t = await pair(world)
    await rest(t, "short")
    await t.do(t.ann, "heal", patient="me", amount="20")
    await t.do(t.ann, "damage", character="me", amount=4)
    await t.press(t.ann, await t.do(t.ann, "hp", value=3), "Before the rest")
    assert t["Bran"].hp == 19 and "Healing +14 · Damage −4 · Healing +6" in t.card_text


@pytest.mark.real_bot
async def test_an_update_is_undone_whole(world):
    t = await pair(world)
    await rest(t, "short")
    await t.press(t.ann, t.card, "Roll until full", [4, 9])
    before = t.state
    await t.press(t.ann, await t.do(t.ann, "hp", value=41), "Before the rest")
    await t.do(t.gm, "undo")
    assert t.state == before


async def test_scores_given_early_in_a_night_set_its_targets(xceptional):
    t = xceptional
    await t.adjust("Bran", rage=2)
    await t.rest()
    await t.do(t.ann, "hp", value="rage 1")
    assert t["Bran"].scores[0] == 1
    assert next(iter(t.state.rest.members.values())).before.scores[0] == 1


@pytest.mark.parametrize("seed", range(6))
async def test_before_comes_to_the_same_as_saying_it_before_approval(world, seed):
    chance = random.Random(seed)
    ruleset, kind = chance.choice([("5e", "short"), ("revisited", "short"), ("revisited", "long")])
    hp, blow, cure = chance.randint(8, 20), chance.randint(1, 7), chance.randint(1, 9)
    typed = f"{hp}, d10 {chance.randint(0, 5)}"
    faces = [chance.randint(1, 6) for _ in range(4)]
    early, late = [await party(world, ruleset) for _ in range(2)]
    for t in (early, late):
        await t.house(**{"counters.water": 1, f"{kind}.hp": "1d6 + 2 * water"})
        await t.do(t.gm, "damage", character="party", amount=15)
        if t is early:
            await t.do(t.ann, "hp", value=typed)
        await rest(t, kind, faces)
        await t.do(t.ann, "damage", character="me", amount=blow)
        await t.do(t.ann, "heal", patient="me", amount=str(cure))
    seen = await late.do(late.ann, "hp", value=typed)
    await late.press(late.ann, seen, "Before the rest")
    assert late["Bran Stonefist"] == early["Bran Stonefist"]
