"""The rest card's first line, first button and pings come from the plan."""

import pytest

from bot.play.rests import rest_card
from tests.support.parties import party
from tests.support.seen import text_of
from tools import rest_plans


@pytest.fixture
async def t(world):
    """Mira, the medic, has ten kits. Bran is on 1 HP of 44, and Odo on 9 of 27."""
    t = await party(world, "revisited")
    await t.adjust("Bran Stonefist", hp=1)
    await t.adjust("Odo", hp=9)
    return t


def pings(t):
    messages = t.world.env.backend.messages[t.channel.id].values()
    return [m.content for m in messages if m.content.startswith("<@") and not m.embeds]


@pytest.mark.real_bot
async def test_the_medic_is_told_to_use_the_kits_that_the_plan_uses(t):
    approved = await t.rest("short")
    first_line = "**Mira: press Accept**, to check Bran Stonefist and Odo, and use 2 of your kits"
    assert t.card_text.splitlines()[1] == first_line
    assert "**Bran Stonefist** ▰▱▱▱▱▱▱▱ 1/44 · kit and check, then about 1 die" in t.card_text
    assert t.card_buttons == ["Accept", "Without kits", "Done", "Finish", "More…"]
    (ping,) = approved.pings
    assert ping.startswith(f"<@{t.ann.id}> <@{t.bob.id}> <@{t.dee.id}> Your turn")
    assert "press Accept" in ping
    await t.press(t.bob, t.card, "Accept", roll=[1, 15])
    assert (t["Mira"].kits, t["Bran Stonefist"].hp, t["Odo"].hp) == (8, 1, 9)
    await t.press(t.ann, t.card, "Accept", roll=[6])  # R8: the kit earns a die, for all the failure
    await t.press(t.dee, t.card, "Accept", roll=[2, 5])
    assert (t["Bran Stonefist"].hp, t["Odo"].hp, t.state.rest) == (1 + 6 + 2, 9 + 5, None)


@pytest.mark.real_bot
async def test_a_ping_stands_as_sent_while_anyone_whom_it_names_has_yet_to_act(t):
    await t.rest("short")
    (sent,) = pings(t)
    await t.press(t.bob, t.card, "Accept", roll=[1, 1])
    await t.press(t.ann, t.card, "Accept", roll=[6])
    assert pings(t) == [sent] and f"<@{t.dee.id}>" in sent


async def test_a_patient_who_presses_first_spends_no_kit_and_need_not_press_again(t):
    await t.rest("short")
    await t.press(t.ann, t.card, "Accept")
    assert t["Mira"].kits == 10
    await t.refused(t.press(t.ann, t.card, "Accept"), "waits for Mira")
    await t.refused(t.press(t.cy, t.card, "Accept"), "nothing more", "Waiting for Mira")
    await t.press(t.bob, t.card, "Accept", roll=[1, 1, 6])
    assert (t["Bran Stonefist"].hp, t["Odo"].hp) == (9, 9)


async def test_without_kits_makes_only_the_checks_and_is_not_asked_again(t):
    await t.rest("short")
    await t.press(t.bob, t.card, "Without kits", roll=[15, 15])
    assert t["Mira"].kits == 10
    assert "Bran Stonefist and Odo: press Accept" in t.card_text


async def test_a_gm_is_asked_before_spending_what_orders_do_not_allow(t):
    await t.order(t.dee, "Odo", **{"My healing": "play my part"})
    await t.rest("short")
    asked = await t.refused(t.press(t.gm, t.card, "Accept"), "Mira: 2 kit uses", "Bran Stonefist: ")
    assert asked.lines[1:] == ["Bran Stonefist: about 1 die", "Mira: 2 kit uses"]
    await t.press(t.gm, asked, "Go ahead", roll=[1, 1, 6, 5])
    assert (t["Mira"].kits, t["Bran Stonefist"].hp, t["Odo"].hp) == (8, 9, 14)


@pytest.mark.real_bot
async def test_a_press_asks_before_spending_more_than_its_card_showed(t):
    await t.rest("short")
    with t.edits_refused():
        await t.adjust("Kestrel", hp=1)
        assert "use 2 of your kits" in text_of(t.card)
        await t.refused(t.press(t.bob, t.card, "Accept"), "more than the card", "3 kit uses")


async def test_finish_says_what_it_would_waste_and_the_card_does_not(t):
    await t.rest("long")
    lost = "leave Bran Stonefist and Odo hurt"
    assert lost not in t.card_text
    assert t.card_lines[5:] == ["💚 **Mira** and **Kestrel** need nothing", "Day 2, 06:00"]
    asked = await t.refused(t.press(t.gm, t.card, "Finish", heed=True), lost)
    await t.press(t.gm, asked, "Go ahead")
    assert t.state.rest is None


async def test_heal_with_no_method_offers_the_plans_treatment_first(t):
    await t.rest("short")
    asked = await t.do(t.bob, "heal", patient="Bran")
    assert "The plan: Mira's kit and check" in asked
    await t.press(t.bob, asked, asked.buttons[0], roll=[15])
    assert t["Mira"].kits == 9 and "Kit · Check 20, passed" in t.card_text


@pytest.mark.parametrize("orders", [False, True])
@pytest.mark.parametrize("ruleset", ["revisited", "5e"])
async def test_a_gm_who_plays_everyone_needs_three_presses_or_two_with_orders(
    world, ruleset, orders
):
    t = await world.server.table(ruleset)
    world.dice.unload()
    for name in ("Bran", "Odo"):
        await t.create(t.gm, name, "44", "5d10", "+2", "+5", "", npc=True)
        await t.adjust(name, hp=5)
        if orders:
            await t.order(t.gm, name, **{"My healing": "play my part"})
    await t.rest("long" if ruleset == "revisited" else "short")
    if not orders:
        await t.press(t.gm, t.card, t.card_buttons[0])
    assert t.state.rest is None and min(t["Bran"].hp, t["Odo"].hp) > 20


@pytest.mark.real_bot
async def test_an_undo_draws_a_plan_that_is_too_slow_for_the_event_loop(world):
    t = await world.server.table("revisited")
    for n in range(6):
        await t.create(t.gm, f"Hero {n}", str(240 + n), "20d12", "+5", "+5", "2", npc=True)
        await t.adjust(f"Hero {n}", hp=3)
    await t.rest("long")
    before = t.card_text
    await t.do(t.gm, "damage", character="Hero 0", amount=1)
    ruleset = next(r for r in world.rulesets if r.key == "revisited")
    assert rest_card.current_card_if_quick(ruleset.bind(t.state), None) is rest_card.NOT_YET
    await t.do(t.gm, "undo")
    assert t.card_text == before


@pytest.mark.slow
@pytest.mark.parametrize(("ruleset", "hp_in_0_4_0"), [("revisited", 1330), ("5e", 2178)])
def test_one_press_each_of_the_first_button_does_as_well_as_the_plan(ruleset, hp_in_0_4_0):
    card, plan, presses = rest_plans.compare(ruleset, rests=25)
    assert card == plan and card["hp"] >= hp_in_0_4_0
    assert set(presses) == {1}


@pytest.mark.slow
@pytest.mark.parametrize("orders", [False, True])
@pytest.mark.parametrize("absent", [1, 3])
def test_with_players_absent_accept_gains_no_less_than_without_kits(absent, orders):
    accept, without_kits = rest_plans.compare_with_absent(absent, orders, rests=15)
    assert accept >= without_kits > 0


@pytest.mark.real_bot
async def test_the_open_card_tells_of_an_update_with_no_other_message(t):
    await t.rest("short")
    form = await t.press(t.ann, t.card, "Update HP")
    await t.submit(t.ann, form, "Bran Stonefist: 7")
    public = [m for m in t.channel.history() if m.embeds and not m.flags.ephemeral]
    assert public[-1].id == t.card.id and "7/44" in t.card_text


async def test_someone_whom_a_kit_would_hardly_help_is_not_told_to_wait_for_one(world):
    t = await party(world, "5e")
    await t.house(kit_dependency="on")
    await t.adjust("Bran Stonefist", hp=1)
    await t.adjust("Odo", hp=25)
    await t.rest("short")
    assert "**Odo: press Done**" in t.card_text
