"""Aid, life drain, Spare the Dying, revival and bonuses, through the real bot."""

import pytest

from tests.support.fifth_edition import give, hurt, start


async def kill(table):
    await hurt(table, "Bran", 88)


async def test_two_parts_of_an_amount_that_roll_alike_each_show_their_die(table):
    await hurt(table, "Bran", 20)
    asked = await table.do(table.gm, "heal", patient="Bran", amount="1d4 healing + 1d4 temp")
    seen = await table.press(table.gm, asked, "Temporary HP, only 1d4", [3, 3])
    assert (table["Bran"].hp, table["Bran"].temp) == (27, 3)
    assert seen.text.count("1d4: 3") == 2


async def test_b7_example_2(table):
    await hurt(table, "Bran", 20)
    seen = await table.do(table.bob, "heal", patient="Bran", method="aid")
    assert "24 → 29/49" in seen and "8 hours" in seen
    await table.do(table.gm, "time advance", duration="7h")
    sheet = await table.do(table.ann, "character sheet")
    assert "HP 29/49" in sheet and "44: Aid +5 for 1 hour more" in sheet
    seen = await table.do(table.gm, "time advance", duration="1h")
    assert "29/44" in seen and "Aid ends" in seen


async def test_b7_aid_on_a_list_wakes_the_dying_and_does_not_outlast_the_night(table):
    await hurt(table, "Bran", 44)
    seen = await table.do(table.bob, "heal", patient="party", method="aid", amount="10")
    assert "0 → 10/54" in seen and "33 → 43/43" in seen
    assert "does not add up" in await table.do(table.bob, "heal", patient="Mira", method="aid")
    await table.rest("long")
    assert (table["Mira"].hp, table["Bran"].aid) == (33, 0) and "Aid ends −10" in table.card_text


async def test_b8_example_1(world):
    table = await start(world, "revisited")
    await table.adjust("Bran", max_hp=60, hp=60)
    seen = await hurt(table, "Bran", "21 wraith", kind="drain")
    assert "60 → 39/39" in seen and "until a long rest" in seen
    assert "60: drained −21" in await table.do(table.ann, "character sheet")
    assert "Long rest" in await table.do(table.ann, "odds")
    await table.rest("short")
    assert table["Bran"].drained == 21
    await table.rest("long")
    await table.press(table.gm, table.card, "Finish")
    assert "39 → 42/60" in table.card_text


async def test_b8_only_a_long_rest_that_restores_ends_drain(plain):
    await plain.rest("long")
    await hurt(plain, "Bran", 21, kind="drain")
    await plain.rest(hours=8)
    assert (plain["Bran"].hp, plain["Bran"].drained) == (23, 21)
    await plain.rest("long")
    assert (plain["Bran"].hp, plain["Bran"].drained) == (44, 0)


@pytest.mark.parametrize("skips", [False, True])
async def test_b8_drain_lasts_until_the_rest_heals_so_the_end_of_aid_still_costs_hp(world, skips):
    table = await start(world, "revisited")
    await hurt(table, "Bran", 10, kind="drain")
    await table.do(table.bob, "heal", patient="Bran", method="aid", amount="10")
    await table.adjust("Bran", d10=0)
    await (table.do(table.gm, "time skip", days=1) if skips else table.rest("long"))
    assert (table["Bran"].hp, table["Bran"].drained) == (34 + 3, 0)


async def test_b8_the_gm_confirms_a_death_at_the_end_of_aid(table):
    await table.do(table.bob, "heal", patient="Bran", method="aid")
    await hurt(table, "Bran", 45, kind="drain")
    await table.refused(table.do(table.gm, "time advance", duration="8h"), "once Aid ends")
    assert "4 → 0/0, dead" in await hurt(table, "Bran", 4, kind="drain")


async def test_adjusting_max_hp_changes_the_lasting_maximum_alone(table):
    await table.do(table.bob, "heal", patient="Bran", method="aid")
    await table.adjust("Bran", max_hp=-10)
    assert (table["Bran"].max_hp, table["Bran"].aid, table["Bran"].hp) == (34, 5, 39)


async def test_b9_first_aid_offers_the_spells(table):
    fallen = await hurt(table, "Bran", 44)
    offer = await table.refused(table.press(table.bob, fallen, "First aid"))
    assert {"Spare the Dying", "Magic…", "Aid, +5"} <= set(offer.buttons)
    assert offer.buttons[0] == "Kit · stable for certain"
    assert "3 hours" in await table.press(table.bob, offer, "Spare the Dying", [3])
    assert table["Bran"].stable and table["Mira"].kits == 10
    await table.refused(
        table.do(table.bob, "heal", patient="Bran", method="stabilise"), "not dying"
    )


@pytest.mark.real_bot
async def test_b10_a_players_revival_waits_for_a_gm(table):
    await kill(table)
    offer = await table.refused(table.do(table.bob, "heal", patient="Bran"), "is dead")
    request = await table.press(table.bob, offer, "Revive")
    assert not request.private and table["Bran"].dead
    for label in ("Approve", "Deny"):
        await table.refused(table.press(table.bob, request, label), "Only a GM")
    await table.world.restart()
    assert "Mira revives Bran" in await table.press(table.gm, request, "Approve")
    assert table["Bran"].hp == 1
    await table.do(table.gm, "undo")
    assert table["Bran"].dead


async def test_b10_denied_and_then_rolled_only_on_approval(table):
    await kill(table)
    options = {"patient": "Bran", "method": "revive", "amount": "2d4*2-1 raise dead"}
    request = await table.do(table.bob, "heal", **options)
    assert "denied" in await table.press(table.gm, request, "Deny") and table["Bran"].dead
    request = await table.do(table.bob, "heal", **options)
    assert "Raise dead" in await table.press(table.gm, request, "Approve", [1, 3])
    assert table["Bran"].hp == 7


@pytest.mark.real_bot
async def test_b10_an_approval_that_comes_too_late_does_nothing(table):
    await kill(table)
    request = await table.do(table.bob, "heal", patient="Bran", method="revive")
    await table.world.restart()  # or the buttons would be taken off
    await table.do(table.gm, "heal", patient="Bran", method="revive", amount="9")
    await table.refused(table.press(table.gm, request, "Approve"), "is alive")
    assert table["Bran"].hp == 9


async def test_b10_exhaustion_in_each_edition(plain, edition):
    await plain.do(plain.ann, "exhaustion", levels=2)
    await kill(plain)
    await plain.do(plain.gm, "heal", patient="Bran", method="revive")
    assert plain["Bran"].exhaustion == {"2014": 2, "2024": 1}[edition]


@pytest.mark.real_bot
async def test_b11_example_4(plain):
    await give(plain, "Bran", save_bonus="+1")
    await hurt(plain, "Bran", 44)
    seen = await plain.do(plain.ann, "fightforlife", [9])
    assert "9 + 1 = 10" in seen and "Save bonus" in seen and plain["Bran"].successes == 1
    assert "60% to pass" in await plain.do(plain.ann, "log")


async def test_b11_a_modifier_and_advantage_on_a_save_and_a_check(table):
    await hurt(table, "Bran", 44)
    options = {"modifier": "1d4 bless", "roll": "advantage"}
    seen = await table._step(table.ann.slash(table.channel, "fightforlife", **options), [2, 7, 3])
    assert "7 + 3 (1d4) = 10" in seen and table["Bran"].successes == 1
    options = {"patient": "Bran", "method": "check", "modifier": "-2", "roll": "disadvantage"}
    seen = await table._step(table.bob.slash(table.channel, "heal", **options), [6, 20])
    assert "= 9 against DC 10" in seen and table["Bran"].dying


@pytest.mark.parametrize(
    ("command", "options", "reason"),
    [
        ("heal", {"patient": "Mira", "method": "revive"}, "is alive"),
        ("heal", {"patient": "party", "method": "revive", "amount": "1"}, "takes no list"),
        ("heal", {"patient": "party"}, "needs an amount"),
        ("heal", {"patient": "Bran", "method": "aid", "amount": "0"}, "comes to nothing"),
        ("heal", {"patient": "Bran", "method": "aid", "amount": "potion"}, "no amount"),
        ("heal", {"patient": "Bran", "method": "stabilise", "amount": "3"}, "takes no amount"),
        ("heal", {"patient": "Bran", "method": "kit", "modifier": "2"}, "makes no check"),
        ("heal", {"patient": "Bran", "method": "check", "modifier": "9d6"}, "modifier must"),
        ("heal", {"patient": "Bran", "method": "healer-feat"}, "Healer trait"),
        ("heal", {"patient": "Mira", "method": "hit-die"}, "Durable"),
        ("damage", {"character": "Mira", "amount": "3", "kind": "fire"}, "drain"),
        ("damage", {"character": "party", "amount": "3", "kind": "drain"}, "not your"),
        ("fightforlife", {}, "only the dying"),
    ],
)
async def test_bad_input(world, command, options, reason):
    table = await start(world, "5e")
    await hurt(table, "Bran", 44)
    await table.refused(table.do(table.bob, command, **options), reason)


async def test_a_feast_adds_to_aid(plain):
    await plain.do(plain.bob, "heal", patient="Bran", amount="5 aid")
    await plain.do(plain.bob, "heal", patient="Bran", amount="11 heroes' feast")
    assert "HP 60/60" in await plain.do(plain.ann, "character sheet")


async def test_a_critical_drain_is_both(plain):
    await hurt(plain, "Bran", 44)
    await hurt(plain, "Bran", "4 crit", kind="drain")
    assert (plain["Bran"].failures, plain["Bran"].drained) == (2, 4)


async def test_adjusting_one_cause_of_a_changed_maximum_names_only_that(revisited):
    await revisited.adjust("Bran", aid=5)
    seen = await revisited.do(revisited.gm, "adjust", character="Bran", field="drained", value="4")
    assert seen.lines[1:] == ["HP 44/49 → 44/45", "Drained none → −4 until a long rest"]


async def test_a_death_is_on_its_card_once(plain):
    assert (await hurt(plain, "Bran", 99)).text.count("💀") == 1


async def test_only_unknown_words_before_a_number_are_asked_about(plain):
    await hurt(plain, "Bran", 30)
    await plain.refused(plain.do(plain.bob, "heal", patient="Bran", amount="to 20"), "“to”")
    await plain.refused(hurt(plain, "Bran", "8 fire, Bran saves"), "saves")
    await plain.do(plain.bob, "heal", patient="Bran", amount="lay on hands 5")
    assert plain["Bran"].hp == 19
