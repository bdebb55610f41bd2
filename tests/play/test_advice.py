"""/odds, Suggest, and the words before costly mistakes, as players see them."""

from tests.support.table import BRAN


async def test_xceptional_odds_give_each_healer_the_risk_and_a_forecast(xceptional):
    await xceptional.create(xceptional.cy, "Odo", "2", "2", "2", "", "")
    await xceptional.adjust("Bran", grace=0)
    seen = await xceptional.refused(
        xceptional.do(xceptional.ann, "odds"), "56% to die before waking", "Assumes", "by Mira"
    )
    assert "Mira: Healing 44% · Guided 44%" in seen and "Odo: Healing 31%" in seen
    chart = seen.text.split("```")[1].strip("\n").splitlines()
    # One untended night: 13/36 dead, 23/36 × 20/36 unconscious, and the others awake.
    assert chart[1].startswith("1 ████▒▒▒▒▒░░░ ")
    assert [row[0] for row in chart[1:8]] == list("1234567") and max(map(len, chart)) <= 30


async def test_revisited_odds_for_the_dying(revisited):
    await revisited.adjust("Bran", hp=0)
    seen = await revisited.refused(revisited.do(revisited.ann, "odds"), "Left alone, 40% to die")
    assert "Check by Mira: 80% to stabilise, 8% to die" in seen and "80% to wake" in seen


async def test_revisited_odds_for_the_hurt_set_treatments_side_by_side(revisited):
    await revisited.adjust("Bran", hp=1, d10=1, awake=30)
    seen = await revisited.refused(
        revisited.do(revisited.ann, "odds"), "Exhaustion 1 strikes in 6 hours"
    )
    short, long = (
        [row.split() for row in grid.strip().splitlines()] for grid in seen.text.split("```")[1::2]
    )
    assert ["None", "1.0", "0%", "0", "2.0"] in short and ["Kit", "8.5", "0%", "1", "0.0"] in short
    assert ["Check", "7.0", "0%", "0", "0.4"] in short
    assert ["None", "11.5", "0%", "0", "4.0"] in long and ["Both", "15.4", "0%", "1", "4.0"] in long


async def test_choices_show_their_worth_and_results_their_chance(revisited):
    await revisited.adjust("Bran", hp=1, d10=1)
    await revisited.rest("short")
    asked = await revisited.do(revisited.bob, "heal", patient="Bran")
    assert asked.buttons == ["Check 80% · +6 HP", "Kit · +7.5 HP", "Kit and check 80% · +8.8 HP"]
    assert "80% to pass" in await revisited.press(revisited.bob, asked, "Kit and check", [5])
    assert (
        "One d10 with advantage · +9.2 HP"
        in (await revisited.press(revisited.ann, revisited.card, "Hit Dice")).buttons
    )


async def test_xceptional_suggestion_is_accepted_for_ones_own_medics(xceptional):
    await xceptional.adjust("Bran", grace=0)
    await xceptional.rest()
    assert (
        await xceptional.refused(
            xceptional.press(xceptional.ann, xceptional.card, "Suggest"), "Death tonight 36% → 20%"
        )
    ).buttons == []
    await xceptional.press(
        xceptional.bob,
        await xceptional.press(xceptional.bob, xceptional.card, "Suggest"),
        "Accept",
        [6, 6],
    )
    assert "Guided Recovery by Mira" in xceptional.card_text


async def test_the_last_kit_goes_where_it_adds_most_and_a_gm_accepts_for_all(revisited):
    await revisited.create(revisited.cy, "Odo", *BRAN)
    await revisited.adjust("Mira", kits=1, hp=32)
    await revisited.adjust("Bran", hp=38)
    await revisited.adjust("Odo", hp=5)
    await revisited.rest("short")
    plan = await revisited.refused(
        revisited.press(revisited.gm, revisited.card, "Suggest"), "more than 1 HP"
    )
    steps = {field.name: field.value.splitlines()[0] for field in plan.message.embeds[0].fields}
    assert steps == {"Bran": "Check by Mira", "Odo": "Kit from Mira, then check by Mira"}
    await revisited.press(revisited.gm, plan, "Accept", [5, 5, 4, 2, 3])
    assert [revisited[name].hp for name in ("Bran", "Mira", "Odo")] == [
        44,
        32,
        10,
    ] and not revisited.state.rest


async def test_a_players_accept_spends_only_what_is_theirs(revisited):
    await revisited.adjust("Bran", hp=5)
    await revisited.rest("short")
    await revisited.press(
        revisited.ann, await revisited.press(revisited.ann, revisited.card, "Suggest"), "Accept"
    )
    assert (revisited["Bran"].hp, revisited["Mira"].kits) == (5, 10)
    await revisited.press(
        revisited.bob,
        await revisited.press(revisited.bob, revisited.card, "Suggest"),
        "Accept",
        [5, 1, 2],
    )
    assert (revisited["Bran"].hp, revisited["Mira"].kits, revisited.state.rest) == (9, 9, None)


async def test_a_medics_accept_leaves_the_patients_dice_to_the_patient(revisited):
    await revisited.adjust("Bran", hp=5)
    await revisited.rest("short")
    await revisited.press(
        revisited.bob,
        await revisited.press(revisited.bob, revisited.card, "Suggest"),
        "Accept",
        [5],
    )
    assert revisited["Bran"].hp == 5 and "Waiting for Bran" in revisited.card_text


async def test_only_a_last_attempt_warns_of_a_clearly_better_healer(xceptional):
    await xceptional.adjust("Bran", rage=1, precognition=1)
    await xceptional.do(xceptional.ann, "heal", [5, 5], patient="Bran")
    warned = await xceptional.refused(
        xceptional.do(xceptional.ann, "heal", patient="Bran"), "Bran: 17%", "Mira: 44%"
    )
    assert "fails to heal" in await xceptional.press(xceptional.ann, warned, "Go ahead", [1])


async def test_an_option_that_another_beats_outright_offers_the_better_one(revisited):
    await revisited.adjust("Mira", hp=5)
    await revisited.rest("short")
    warned = await revisited.refused(
        revisited.do(revisited.bob, "heal", patient="Mira", method="both"), "kit alone is better"
    )
    assert "Kits 10 → 9" in await revisited.press(revisited.bob, warned, "Kit alone")


async def test_spending_dice_before_a_free_check_warns_only_if_it_costs_hp(revisited):
    await revisited.adjust("Bran", hp=1, d10=2)
    await revisited.adjust("Mira", hp=28)
    await revisited.rest("long")
    assert not (
        await revisited.press(revisited.bob, revisited.card, "Roll until full", [8])
    ).private
    await revisited.insist(
        revisited.ann, revisited.press(revisited.ann, revisited.card, "Roll until full"), [1, 1]
    )
    assert revisited["Bran"].hp == 10


async def test_a_kit_does_not_hide_the_free_check_that_would_make_every_die_its_maximum(revisited):
    await revisited.adjust("Bran", hp=1, d10=2)
    await revisited.rest("long")
    await revisited.do(revisited.bob, "heal", patient="Bran", method="kit")
    # Two d10: 80% of the step from 7.15 each, with advantage, to 10.
    await revisited.refused(
        revisited.press(revisited.ann, revisited.card, "Roll until full"),
        "by Mira is free",
        "+4.6 HP",
    )


async def test_the_card_says_when_the_medic_is_better_checked_by_someone_else(revisited):
    await revisited.adjust("Mira", hp=5)
    assert "💡" not in await revisited.rest("short")
    await revisited.adjust("Bran", medicine=4)
    assert "💡" not in revisited.card_text  # 75% is only 11 points better
    await revisited.adjust("Mira", medicine=3)
    await revisited.adjust("Bran", medicine=2)
    assert "Let Bran check Mira first: 65%, against 49%" in revisited.card_text
    assert "💡" not in await revisited.press(
        revisited.bob, revisited.card, "Treat everyone", [9, 9]
    )


async def test_a_night_with_someone_unconscious_and_no_medic_says_so_on_the_request(xceptional):
    await xceptional.adjust("Bran", grace=0)
    assert "No medic" not in await xceptional.do(xceptional.ann, "rest")
    await xceptional.adjust("Mira", grace=0)
    assert "No medic" in xceptional.card_text
    assert "in progress" in await xceptional.press(xceptional.gm, xceptional.card, "Approve")


async def test_accepting_never_spends_a_kit_that_the_plan_did_not_show(revisited):
    await revisited.create(revisited.cy, "Odo", *BRAN)
    await revisited.order(revisited.cy, "Odo", Hit="until full")
    await revisited.adjust("Bran", kits=2)
    await revisited.adjust("Odo", hp=40)
    await revisited.rest("short")
    old = await revisited.refused(
        revisited.press(revisited.bob, revisited.card, "Suggest"), "0 kit uses"
    )
    await revisited.adjust("Odo", hp=5)
    await revisited.refused(
        revisited.press(revisited.bob, old, "Accept"), "has changed", "1 kit use"
    )
    await revisited.press(
        revisited.ann, await revisited.press(revisited.ann, revisited.card, "Suggest"), "Accept"
    )
    await revisited.press(revisited.gm, revisited.card, "Finish", [1])
    assert (revisited["Bran"].kits, revisited["Mira"].kits) == (2, 10)


async def test_a_kit_that_would_add_nothing_is_queried_and_a_worthless_check_is_not(revisited):
    await revisited.adjust("Bran", hp=40)
    await revisited.rest("long")
    await revisited.refused(
        revisited.do(revisited.bob, "heal", patient="Bran", method="kit"), "add nothing"
    )
    assert not (
        await revisited.do(revisited.ann, "heal", [1, 1], patient="Bran", method="check")
    ).private


async def test_odds_follow_the_open_rest(revisited):
    await revisited.adjust("Bran", [4], state="stable")
    card = await revisited.do(revisited.ann, "rest", kind="short")
    await revisited.submit(
        revisited.gm, await revisited.press(revisited.gm, card, "Extra healing"), "20", ""
    )
    assert "30% to pass" in await revisited.do(revisited.ann, "odds")
    await revisited.press(revisited.gm, revisited.card, "Approve")
    assert "First aid" not in await revisited.do(revisited.ann, "odds")
