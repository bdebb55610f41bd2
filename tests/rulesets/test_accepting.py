"""Accept always heals, whoever else turns up. Mira passes a check on a 5, and Odo on a 7."""

from itertools import permutations

import pytest

from tests.rulesets.steps import accept_plan, add_fighter, lost_by_finish, on_card


@pytest.fixture
async def t(revisited):
    """Bran is on 10 of 44, and only Mira has kits."""
    await add_fighter(revisited, revisited.cy, "Odo", medicine=3)
    await revisited.adjust("Bran", hp=10)
    return revisited


def accepted(t):
    names = {id: c.name for id, c in t.state.characters.items()}
    return [names[id] for id, member in t.state.resting.items() if member.accepted]


# With the medic away


async def test_a_medics_orders_treat_a_patient_as_soon_as_they_accept(t):
    await t.order(t.bob, "Mira", Treating="checks and kits")
    await t.rest("short")
    await on_card(t, t.ann, "Accept", 12, 3, 7)  # the check, and a die with advantage
    assert (t["Bran"].hp, t["Mira"].kits, t.state.rest) == (10 + 7 + 2, 9, None)
    assert "📜 Kit · Check 17, passed · 1 die +9" in t.card_text


async def test_orders_given_after_a_patient_accepted_are_followed_at_finish(t):
    await t.rest("short")
    await on_card(t, t.ann, "Accept")
    await t.order(t.bob, "Mira", Treating="checks and kits")
    await on_card(t, t.gm, "Finish", 12, 3, 7)
    assert (t["Bran"].hp, t["Mira"].kits) == (19, 9)


@pytest.mark.parametrize("button", ["Accept", "Without kits"])
async def test_a_press_that_waits_says_so_and_finish_heals_without_the_kit(t, button):
    await t.rest("short")
    pressed = await on_card(t, t.ann, button)
    note = pressed.messages[-1]
    assert note.ephemeral and "Bran waits for Mira to accept" in pressed
    assert "Finish plays Mira's check, then about 1 die" in pressed
    await t.press(t.gm, t.card, "Finish", [5, 3], heed=True)
    assert (t["Bran"].hp, t["Mira"].kits) == (15, 10)


async def test_where_dice_need_a_kit_the_wait_says_that_finish_cannot_heal(t):
    await t.house(kit_dependency="on")
    await t.rest("short")
    assert "Finish cannot heal them" in await on_card(t, t.ann, "Accept")
    assert "leave Bran hurt" in await lost_by_finish(t)


@pytest.mark.real_bot
async def test_patients_are_called_without_waiting_for_the_medic(t):
    approved = await t.rest("short")
    assert t.card_text.splitlines()[1:3] == [
        "**Mira: press Accept**, to check Bran, and use 1 of your kits",
        "**Bran: press Accept**",
    ]
    assert all(str(player.id) in approved.pings[0] for player in (t.ann, t.bob))


async def bench(t):
    await t.do(t.bob, "character away")


async def knock_out(t):
    await t.adjust("Mira", [1], state="stable")


async def forbid(t):
    await t.order(t.bob, "Mira", Treating="nobody else")


async def delete(t):
    await t.press(t.bob, await t.do(t.bob, "character delete"), "Confirm")


@pytest.mark.parametrize("lose_mira", [bench, knock_out, forbid, delete])
async def test_the_next_best_healer_stands_in_at_finish(t, lose_mira):
    await t.rest("short")
    await on_card(t, t.ann, "Accept")
    await lose_mira(t)
    await on_card(t, t.gm, "Finish", 7, 3)
    assert "Check 10, passed · 1 die +5" in t.card_text and t["Bran"].hp == 15


async def test_finish_treats_only_those_who_accepted(t):
    await t.adjust("Odo", hp=14)
    await t.rest("short")
    await on_card(t, t.ann, "Accept")
    assert "leave Odo hurt" in await lost_by_finish(t)
    await on_card(t, t.gm, "Finish", 5, 3)
    assert (t["Bran"].hp, t["Odo"].hp) == (15, 14)


# Whose kit


async def test_a_patients_own_kit_comes_first_and_counts_at_finish(t):
    await t.adjust("Bran", kits=1)
    await t.rest("short")
    await on_card(t, t.ann, "Accept")
    await on_card(t, t.gm, "Finish", 5, 3, 7)
    assert (t["Bran"].hp, t["Bran"].kits, t["Mira"].kits) == (19, 0, 10)


async def test_kits_that_orders_offer_come_before_those_of_whoever_has_most(t):
    await t.adjust("Odo", kits=1)
    await t.order(t.cy, "Odo", Treating="checks and kits")
    await t.rest("short")
    await on_card(t, t.bob, "Accept")
    await on_card(t, t.ann, "Accept", 5, 3, 7)
    assert (t["Bran"].hp, t["Odo"].kits, t["Mira"].kits) == (19, 0, 10)


async def test_accept_asks_before_it_gives_more_kits_than_were_shown(t):
    await t.rest("short")
    shown = await on_card(t, t.bob, "Suggest")
    await t.do(t.cy, "damage", character="Odo", amount=20)
    await t.refused(t.press(t.bob, shown, "Accept"), "more than the card showed", "2 kit uses")


async def test_anothers_press_does_not_make_the_same_kits_look_like_more(t):
    await t.adjust("Odo", hp=10, kits=1)
    await t.rest("short")
    shown = await on_card(t, t.bob, "Suggest")
    await on_card(t, t.cy, "Accept")
    await t.press(t.bob, shown, "Accept", [5, 5, 3, 7])
    assert (t["Odo"].hp, t["Odo"].kits, t["Mira"].kits) == (19, 0, 9)


async def test_a_medic_who_keeps_the_kits_still_brings_the_check(t):
    await t.rest("short")
    await on_card(t, t.ann, "Accept")
    await t.press(t.bob, await on_card(t, t.bob, "Suggest"), "Without kits", [5, 3])
    assert (t["Bran"].hp, t["Mira"].kits, t.state.rest) == (15, 10, None)


# In any order


@pytest.mark.parametrize("order", list(permutations(["ann", "bob", "cy"])), ids=" ".join)
async def test_three_players_press_once_each_in_any_order(t, order):
    await t.adjust("Mira", kits=0)
    await t.adjust("Odo", kits=1)
    await t.adjust("Bran", d10=2)
    await t.rest("long")
    assert "Odo's kit and Mira's check, then 2 dice" in t.card_text
    last_healer = [name for name in order if name != "ann"][-1]
    for name in order:
        await on_card(t, getattr(t, name), "Accept", *[5] * (name == last_healer))
    assert (t["Bran"].hp, t["Odo"].kits, t.state.rest) == (10 + 3 + 2 * 12, 0, None)
    assert "Sleep +3 · Kit · Check 10, passed · 2 dice +24 · 3 dice back" in t.card_text


async def test_a_check_that_must_follow_anothers_kit_says_so(t):
    await t.adjust("Bran", kits=1)
    await t.rest("short")
    assert "Bran is checked when Bran accepts" in await on_card(t, t.bob, "Accept")
    await on_card(t, t.ann, "Accept", 5, 3, 7)
    assert (t["Bran"].hp, t.state.rest) == (19, None)


async def test_a_second_accept_while_waiting_changes_nothing(t):
    await t.rest("short")
    await on_card(t, t.ann, "Accept")
    await t.refused(on_card(t, t.ann, "Accept"), "Bran waits for Mira")


async def test_one_accept_plays_and_shows_both_of_a_players_characters(t):
    await add_fighter(t, t.ann, "Pip", hp=10)
    await t.adjust("Odo", hp=10)
    await t.rest("short")
    await on_card(t, t.bob, "Without kits", 5, 6, 7)
    await accept_plan(t, t.ann, 3, 4)
    assert (t["Bran"].hp, t["Pip"].hp, t["Odo"].hp) == (15, 16, 10)
    in_progress = t.card_text
    await on_card(t, t.gm, "Finish")
    for card in (in_progress, t.card_text):
        assert "Check 10, passed · 1 die +5" in card and "Check 12, passed · 1 die +6" in card


# What plays a waiting part, and what ends it


@pytest.mark.parametrize("by", ["/heal", "Treat everyone"])
async def test_treatment_by_hand_plays_a_waiting_part(t, by):
    await t.rest("short")
    await on_card(t, t.ann, "Accept")
    if by == "/heal":
        await t.do(t.bob, "heal", [5, 3], patient="Bran", method="check")
    else:
        await on_card(t, t.bob, by, 5, 3)
    assert (t["Bran"].hp, t["Mira"].kits) == (15, 10)


async def test_a_kit_by_hand_leaves_the_part_waiting_for_its_check(t):
    await t.rest("short")
    await on_card(t, t.ann, "Accept")
    await t.do(t.bob, "heal", patient="Bran", method="kit")
    assert accepted(t) == ["Bran"] and t["Bran"].hp == 10
    await on_card(t, t.bob, "Accept", 5, 3, 7)
    assert (t["Bran"].hp, t["Mira"].kits) == (19, 9)


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("heal", {"patient": "Bran", "amount": 4}),
        ("damage", {"character": "Bran", "amount": 4}),
        ("adjust", {"character": "Bran", "field": "d10", "value": "2"}),
    ],
)
async def test_any_other_change_to_hp_or_dice_takes_accept_back(t, command, options):
    await t.rest("short")
    await on_card(t, t.ann, "Accept")
    await t.do(t.gm, command, **options)
    assert accepted(t) == [] and "**Bran: press Accept**" in t.card_text
    before = t["Bran"].hp
    await on_card(t, t.gm, "Finish")
    assert t["Bran"].hp == before


async def test_done_asks_before_it_keeps_a_planned_kit_and_rolls_for_nobody(t):
    await t.rest("short")
    await on_card(t, t.ann, "Accept")
    asked = await t.refused(on_card(t, t.bob, "Done"), "uses Mira's kit on Bran")
    await t.press(t.bob, asked, "Go ahead")
    assert t["Bran"].hp == 10 and t.card_text.splitlines()[1] == "**Bran: press Accept**"
    await on_card(t, t.ann, "Accept", 5, 3)
    assert (t["Bran"].hp, t["Mira"].kits) == (15, 10)


async def test_accept_after_done_offers_to_take_it_back(t):
    await t.adjust("Odo", hp=10)
    await t.rest("short")
    await on_card(t, t.ann, "Accept")
    await on_card(t, t.ann, "Done")
    asked = await t.refused(on_card(t, t.ann, "Accept"), "Done can be taken back")
    await t.press(t.ann, asked, "Bran carries on")
    assert not any(member.done for member in t.state.resting.values())


async def test_done_sets_an_accept_aside(t):
    await t.adjust("Odo", hp=10)
    await t.rest("short")
    await on_card(t, t.ann, "Accept")
    await on_card(t, t.ann, "Done")
    await on_card(t, t.gm, "Finish")
    assert t["Bran"].hp == 10


async def test_with_real_dice_a_medic_never_enters_a_patients_hit_dice(t):
    await t.house(dice="table")
    await t.rest("short")
    await on_card(t, t.ann, "Accept")
    check = await on_card(t, t.bob, "Accept")
    await t.submit(t.bob, check, "5")
    assert t["Bran"].hp == 10 and t.card_text.splitlines()[1] == "**Bran: press Accept**"
    await t.submit(t.ann, await on_card(t, t.ann, "Accept"), "3 7")
    assert (t["Bran"].hp, t["Mira"].kits, t.state.rest) == (19, 9, None)


async def test_a_die_that_comes_back_is_told_whether_or_not_any_was_spent(t):
    await t.adjust("Bran", hp=35, d10=4)
    await t.adjust("Odo", d10=2)
    await t.rest("long")
    await on_card(t, t.bob, "Treat everyone", 1)
    await on_card(t, t.ann, "Accept", 9)
    assert (len(t["Bran"].dice_left), len(t["Odo"].dice_left)) == (4, 5)  # R18 and R17
    assert "Sleep +3 · Check 6, failed · 1 die +6 · 1 die back" in t.card_text
    assert "44/44 · d10 2 → 5/5" in t.card_text


@pytest.mark.real_bot
async def test_a_patient_whose_healer_is_done_is_pinged_for_the_new_turn(t):
    await t.rest("short")
    await on_card(t, t.ann, "Without kits")
    assert "about 1 die ✓ without kits" in t.card_text
    (ping,) = (await on_card(t, t.bob, "Done")).pings
    assert str(t.ann.id) in ping and "press Accept" in ping


async def test_the_last_ordered_kit_goes_to_whoever_turns_up(world):
    t = await world.server.table("5e")
    await t.house(kit_dependency="on")
    await add_fighter(t, t.ann, "Bran", hp=5)
    await add_fighter(t, t.bob, "Mira", kits=1)
    await add_fighter(t, t.cy, "Odo", hp=36)
    await t.order(t.bob, "Mira", Treating="checks and kits")
    await t.rest("short")
    assert t.card_text.splitlines()[1] == "**Bran and Odo: press Accept**"
    assert t.card_buttons == ["Accept", "Done", "Finish", "More…"]
    assert "no kit left for Odo" in await on_card(t, t.cy, "Accept")
    await on_card(t, t.gm, "Finish", 6)
    assert (t["Bran"].hp, t["Odo"].hp, t["Mira"].kits) == (5, 44, 0)


async def test_with_real_dice_the_checks_of_one_press_share_a_form(t):
    await t.adjust("Odo", hp=10)
    await t.house(dice="table")
    await t.rest("short")
    asked = await t.insist(t.gm, on_card(t, t.gm, "Without kits"))
    assert ["Medicine check" in label for label in asked.fields] == [True, True]
