"""Taking back a slip when others have acted since."""

import pytest

from tests.service.test_privacy import erase
from tests.support.table import BRAN


async def hurt(table, who, name, amount):
    return await table.do(who, "damage", character=name, amount=amount)


def hp(table):
    return table["Bran"].hp, table["Mira"].hp


@pytest.fixture
async def slipped(revisited):
    """Ann has typed 41 for 4, and Bob has acted since."""
    await hurt(revisited, revisited.ann, "Bran", 41)
    await hurt(revisited, revisited.bob, "Mira", 3)
    return revisited


async def test_a_player_takes_back_their_slip_and_what_came_after_stands(slipped):
    t = slipped
    undone = await t.do(t.ann, "undo")
    assert hp(t) == (44, 30) and not undone.private
    assert undone.lines[1:-1] == [
        "↩️ Bran takes 41 damage",
        "Everything done since still stands.",
        "💚 Bran · healthy",
        "HP 3/44 → 44/44",
    ]
    await t.refused(t.do(t.ann, "undo"), "more than your newest action")
    await t.do(t.bob, "undo")
    assert hp(t) == (44, 33)


async def test_a_slip_from_long_ago_is_asked_about(slipped):
    t = slipped
    async with t.world.store.session() as db:
        await db.run("UPDATE journal SET at = at - 3600")
    asked = await t.refused(t.do(t.ann, "undo"), "Take this back?", "41")
    await t.press(t.ann, asked, "Confirm")
    assert hp(t) == (44, 30)


async def test_it_works_in_xceptional(xceptional):
    t = xceptional
    for who, name in (t.ann, "Bran"), (t.bob, "Mira"):
        await t.do(who, "damage", character=name, amount="1", kind="grace")
    await t.do(t.ann, "undo")
    assert not t["Bran"].hits and t["Mira"].hits


async def test_later_undo_passes_over_it_and_each_redo_counts_once(slipped):
    t = slipped
    first = await t.do(t.ann, "undo")
    await t.world.restart()
    second = await t.do(t.gm, "undo")
    assert hp(t) == (44, 33)
    await t.press(t.gm, second, "Redo")
    await t.press(t.ann, first, "Redo")
    assert hp(t) == (3, 30)
    for expected in (3, 33), (44, 33):
        await t.do(t.gm, "undo")
        assert hp(t) == expected


async def test_a_gm_names_a_character_and_can_go_on_back_through_dice(revisited):
    t = revisited
    await t.do(t.gm, "damage", [6], character="Bran", amount="1d6")
    await hurt(t, t.ann, "Bran", 10)
    await hurt(t, t.bob, "Mira", 3)
    await t.refused(t.do(t.bob, "undo", character="Bran"), "someone else's")
    await t.refused(t.do(t.gm, "undo", character="Bran", rest=True), "not both")
    for expected in (38, 30), (44, 30):
        await t.do(t.gm, "undo", character="bran")
        assert hp(t) == expected


@pytest.mark.parametrize(
    ("command", "options", "why"),
    [
        ("damage", {"character": "Bran", "amount": 1}, "has involved Bran"),
        ("time advance", {"duration": "1h"}, "time has passed"),
        ("houserules", {"name": "approval", "value": "long"}, "the rules have changed"),
    ],
)
async def test_the_refusal_names_what_is_in_the_way_and_its_advice_works(
    slipped, command, options, why
):
    t = slipped
    await t.do(t.gm, command, **options)
    await t.refused(t.do(t.ann, "undo"), why, "/undo, 3 times")
    for _ in range(3):
        await t.do(t.gm, "undo")
    assert hp(t) == (44, 33)


@pytest.mark.parametrize("dice", ["bot", "table"])
async def test_a_heal_of_the_party_that_passed_them_over_holds_the_slip_in_place(revisited, dice):
    t = revisited
    if dice == "table":
        await t.house(dice=dice)
    await hurt(t, t.gm, "party", 10)
    await t.do(t.ann, "hp", value="44")
    healing = await t.do(t.bob, "heal", [4] * (dice == "bot"), patient="party", amount="1d8")
    if dice == "table":
        await t.submit(t.bob, healing, "4")
    await t.refused(t.do(t.ann, "undo"), "the whole party")
    assert hp(t) == (44, 27)


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("damage", {"character": "party", "amount": 3}),
        ("damage", {"character": "Mira", "half": "Mira, Party", "amount": 4}),
        ("heal", {"patient": "party", "amount": 3, "method": "temp"}),
        ("exhaustion", {"character": "party", "levels": 1}),
        ("supplies", {"character": "party", "amount": "+2 rations"}),
        ("adjust", {"character": "party", "field": "kits", "value": "1"}),
    ],
)
async def test_whoever_was_benched_by_a_slip_has_missed_what_the_party_got(
    revisited, command, options
):
    t = revisited
    await t.house(use="rations")
    await t.do(t.ann, "character away", character="Bran")
    await t.do(t.gm, command, **options)
    await t.refused(t.do(t.ann, "undo"), "the whole party")


async def test_the_party_does_not_involve_someone_who_was_benched_all_along(revisited):
    t = revisited
    await t.do(t.ann, "character away", character="Bran")
    await t.adjust("Bran", hp=3)
    await hurt(t, t.gm, "party", 3)
    await t.do(t.gm, "undo", character="Bran")
    assert hp(t) == (44, 30)


async def test_treat_everyone_holds_a_slip_in_place(revisited):
    t = revisited
    await hurt(t, t.gm, "party", 10)
    await t.rest("long")
    await t.do(t.ann, "heal", patient="Bran", amount=10)
    await t.press(t.bob, t.card, "Treat everyone", [15, 15])
    await t.refused(t.do(t.ann, "undo"), "the whole party")


async def test_a_power_for_the_party_holds_a_slip_in_place_in_xceptional(xceptional):
    t = xceptional
    await t.do(t.gm, "damage", character="party", amount="1", kind="grace")
    await t.do(t.ann, "heal", patient="Bran", amount="1")
    await t.do(t.gm, "heal", patient="party", amount="1")
    await t.refused(t.do(t.ann, "undo"), "the whole party")


async def test_a_request_for_a_rest_is_not_in_the_way_until_it_begins(slipped):
    t = slipped
    await t.rest("long")
    await t.refused(t.do(t.ann, "undo"), "a rest has begun")
    await t.do(t.gm, "undo")
    await t.do(t.ann, "undo")
    assert hp(t) == (44, 30) and t.state.rest and "Approve" in t.card_buttons


async def test_a_patient_who_has_woken_and_healed_someone_holds_the_cure_in_place(slipped):
    t = slipped
    await hurt(t, t.gm, "Bran", 3)
    await t.create(t.cy, "Odo", *BRAN)
    await hurt(t, t.gm, "Odo", 9)
    await t.do(t.bob, "heal", patient="Bran", amount=5)
    await t.do(t.ann, "heal", patient="Odo", amount=2)
    await t.refused(t.do(t.bob, "undo"), "has involved Bran", "Odo gets 2")


async def test_kits_that_have_since_been_used_stay(slipped):
    t = slipped
    await hurt(t, t.gm, "Bran", 3)
    await t.do(t.bob, "kits", character="Mira", amount=5)
    t.world.dice.unload()
    await t.do(t.gm, "heal", patient="Bran", healer="Mira", method="kit")
    await t.refused(t.do(t.bob, "undo"), "has involved Mira")


async def test_a_name_that_has_been_taken_since_is_in_the_way(revisited):
    t = revisited
    await t.press(t.ann, await t.do(t.ann, "character delete", character="Bran"), "Confirm")
    await hurt(t, t.bob, "Mira", 3)
    undone = await t.do(t.ann, "undo")
    assert hp(t) == (44, 30)
    await t.press(t.ann, undone, "Redo")
    await t.create(t.cy, "Bran", *BRAN)
    await t.refused(t.do(t.ann, "undo"), "two characters share a name")


async def test_in_a_rest_the_story_loses_only_the_slip_and_the_whole_rest_can_still_go(slipped):
    t = slipped
    before = t.state
    await t.rest("long")
    await t.insist(
        t.gm, t.do(t.gm, "heal", patient="Bran", healer="Bran", method="check"), [15, 15]
    )
    await t.do(t.gm, "heal", [15, 15], patient="Mira", healer="Mira", method="check")
    both = t.state
    undone = await t.do(t.gm, "undo", character="Bran")
    checks = [event.names for event in t.state.rest.events if "Check" in event.headline]
    assert checks == [("Mira",)]
    await t.press(t.gm, undone, "Redo")
    assert t.state == both
    await t.do(t.gm, "undo", character="Bran")
    await t.do(t.gm, "undo", rest=True)
    assert t.state == before


async def test_erasure_keeps_the_others_undo_and_leaves_nothing_to_put_back(slipped):
    t = slipped
    await t.create(t.cy, "Vandal", *BRAN)
    await t.do(t.ann, "undo")
    with t.world.forgetting("Vandal"):
        await erase(t, t.cy)
    await t.do(t.bob, "undo")
    assert hp(t) == (44, 33)


async def test_a_song_stays_once_others_have_rolled_under_it(world):
    t = await world.server.table("5e")
    await t.create(t.ann, "Bran", *BRAN)
    await t.create(t.bob, "Mira", *BRAN)
    await t.house(edition="2014")
    await t.adjust("Bran", hp=4)
    await t.adjust("Mira", hp=4)
    await t.rest("short")
    await t.do(t.bob, "character traits", character="Mira", trait="song-of-rest", value="d6")
    t.world.dice.unload()
    await t.press(t.ann, t.card, "Roll")
    await t.refused(t.do(t.bob, "undo"), "who could help")


async def test_undo_still_stops_at_a_move_once_the_step_after_it_is_gone(revisited):
    t = revisited
    await t.create(t.cy, "Odo", *BRAN)
    other = await t.server.table("revisited")
    moved = await t.do(t.gm, "character move", character="Odo", to=other.channel)
    if "Confirm" in moved.buttons:
        await t.press(t.gm, moved, "Confirm")
    await hurt(t, t.ann, "Bran", 41)
    await hurt(t, t.bob, "Mira", 3)
    await t.do(t.ann, "undo")
    await t.do(t.gm, "undo")
    await t.refused(t.do(t.gm, "undo"), "stops where characters were moved")
    await t.refused(t.do(t.gm, "undo", character="Bran"), "within reach")
    assert hp(t) == (44, 33)
