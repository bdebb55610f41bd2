"""Injuries that lower max HP and rolls, how they end, and acting at 0 HP."""

import pytest

from bot.games.dnd5e.rules.sheet import Injury
from tests.support.fifth_edition import hurt, play_by, start, upload, use

cases = pytest.mark.parametrize


async def injure(table, name, words):
    await table.adjust(name, injury=words)


def treat(table, *roll, **options):
    return table.do(table.bob, "heal", roll, patient="Bran", method="treat", **options)


async def test_max_hp_is_read_once_and_comes_back_empty(world):
    rule = '[[rules]]\nwhen = "critical"\ninjury = "Gash"\nmax_hp = "-damage - 1d4"\ntreat = "hp"'
    table = await play_by(world, rule)
    seen = await hurt(table, "Bran", "30 crit", [2])
    assert "Gash (max HP −32, until treated with /heal, DC 14)" in seen
    assert "12/12" in seen
    assert "12/44" in await table.do(table.gm, "heal", patient="Bran", method="cure")


async def test_it_leaves_1_hp_and_does_not_change_what_kills_outright(table):
    await injure(table, "Bran", "Wasting, max HP -99")
    assert (table["Bran"].hp, table["Bran"].dead) == (1, False)
    await hurt(table, "Bran", 44)  # 43 past 0, of 44
    assert table["Bran"].dying
    await hurt(table, "Bran", 44)
    assert table["Bran"].dead


@cases("ending", ["for 1 hour", "until a long rest"])
async def test_hp_fall_with_a_maximum_that_it_raised(world, ending):
    table = await start(world, "5e")
    await injure(table, "Bran", f"Swollen {ending}, max HP +6")
    await table.adjust("Bran", hp=50)
    assert "Injury healed (Swollen)" in await table.rest("long")
    assert (table["Bran"].hp, table["Bran"].injuries) == (44, ())


async def test_the_largest_penalty_counts_but_never_on_a_death_save(world):
    table = await play_by(world, '[[rules]]\nwhen = "falls"\nsave = 10\nexhaustion = 1')
    await injure(table, "Bran", "Limp, treat DC 12")
    await injure(table, "Mira", "Bruise, penalty 1")
    await injure(table, "Mira", "Broken hand: no shield, penalty -3")
    assert "9 + 5 − 3 Broken hand = 11" in await treat(table, 9)
    await hurt(table, "Mira", 33, [11])  # 11 + 1 − 3
    assert table["Mira"].exhaustion == 1
    await table.do(table.bob, "fightforlife", [12])  # less 2 for exhaustion
    assert table["Mira"].successes == 1


@pytest.mark.real_bot
async def test_each_injury_has_one_try_a_day(table):
    await injure(table, "Bran", "Limp until treated, DC 12")
    await injure(table, "Bran", "Burn, treat 20")
    which = await table.refused(treat(table))
    assert which.buttons[:2] == ["1. Limp · 70%", "2. Burn · 30%"]
    assert "fails to treat" in await table.press(table.bob, which, "1. Limp", [6])
    assert "Injury healed (Burn)" in await treat(table, 15)
    await table.refused(treat(table), "after Day 2, 06:00")
    await table.do(table.gm, "time advance", duration="21h")
    await table.refused(treat(table), "after Day 2, 06:00")
    await table.do(table.gm, "time advance", duration="1h")
    await treat(table, 6, modifier="1")
    assert table["Bran"].injuries == ()
    await table.do(table.gm, "undo")
    assert [each.text for each in table["Bran"].injuries] == ["Limp"]


@pytest.mark.real_bot
async def test_a_move_brings_no_second_try(world):
    table, other = await start(world, "5e"), await world.server.table("5e")
    await other.do(other.gm, "time skip", days=3)
    await injure(table, "Bran", "Limp, treat 12")
    await treat(table, 1)
    seen = await table.do(table.gm, "character move", character="Bran, Mira", to=other.channel)
    if "Confirm" in seen.buttons:
        await table.press(table.gm, seen, "Confirm")
    await other.refused(treat(other), "after Day 5, 06:00")


async def test_real_dice_follow_the_choice_of_injury(table):
    await table.house(dice="table")
    await injure(table, "Bran", "Limp, treat 12")
    await injure(table, "Bran", "Burn, treat 20")
    form = await table.press(table.bob, await treat(table), "2. Burn")
    await table.submit(table.bob, form, "15")
    assert [each.text for each in table["Bran"].injuries] == ["Limp"]


async def test_what_cannot_be_treated_says_why(table):
    await table.refused(treat(table), "no injuries")
    await injure(table, "Bran", "Burns, treat with salve")
    assert table["Bran"].injuries == (Injury("Burns, treat with salve"),)
    await table.refused(treat(table), "method cure")
    assert "until cured with /heal" in await table.do(table.ann, "character sheet")
    unsigned = table.do(table.gm, "adjust", character="Bran", field="injury", value="X, max HP 5")
    await table.refused(unsigned, "max HP -5")


async def test_they_need_care_at_full_hp(table):
    await injure(table, "Bran", "Limp, treat 12")
    offer = await table.do(table.bob, "heal", patient="Bran")
    assert offer.buttons == ["Treat injury", "Cure injury by magic", "Temporary HP…", "Aid, +5"]
    await table.press(table.bob, offer, "Treat injury", [7])
    assert table["Bran"].injuries == ()


async def test_a_players_cure_waits_for_a_gm(table):
    await injure(table, "Bran", "Limp for 3 days")
    await injure(table, "Bran", "Scar")
    which = await table.do(table.bob, "heal", patient="Bran", method="cure")
    asked = await table.press(table.bob, which, "2. Scar")
    await table.refused(table.press(table.bob, asked, "Approve"), "Only a GM")
    await table.adjust("Bran", cure="Limp")
    assert "Injury healed (Scar)" in await table.press(table.gm, asked, "Approve")
    assert table["Bran"].injuries == ()


async def test_a_cure_that_is_denied_or_too_late_does_nothing(table):
    await injure(table, "Bran", "Scar")
    first, second = [
        await table.do(table.bob, "heal", patient="Bran", method="cure") for _ in range(2)
    ]
    await table.press(table.gm, first, "Deny")
    assert table["Bran"].injuries == (Injury("Scar"),)
    await table.adjust("Bran", cure="all", injury="Limp")
    await table.refused(table.press(table.gm, second, "Approve"), "no longer has")


async def test_treating_from_the_rest_card_is_apart_from_its_check(world):
    table = await start(world, "revisited")
    await injure(table, "Bran", "Limp, max HP -4, treat 12")
    await table.adjust("Bran", hp=10)
    await table.rest("short")
    assert "Limp (until treated, DC 12)" in table.card_text
    whom = await table.press(table.bob, table.card, "Treat injury")
    await table.press(table.bob, whom, "Bran", [7])
    assert "Injury healed (Limp)" in table.card_text
    await table.do(table.bob, "heal", [9], patient="Bran", method="check")
    assert any(member.progress.check for member in table.state.rest.members.values())


async def test_an_injury_never_holds_a_rest_open(table):
    await injure(table, "Bran", "Limp, treat 12")
    ended = await table.rest("short")
    assert table.state.rest is None
    whom = await table.press(table.bob, ended, "Treat injury")
    await table.press(table.bob, whom, "Bran", [7])
    assert table["Bran"].injuries == ()


async def test_skipping_days_names_what_has_healed(table):
    await injure(table, "Bran", "Limp for 2 days")
    assert "Injury healed (Limp)" in await table.do(table.gm, "time skip", days=3)


async def test_formulas_count_injuries(world):
    table = await play_by(world, '[[rules]]\nwhen = "dawn"\nhp = "-injuries"')
    await injure(table, "Bran", "Limp")
    await injure(table, "Bran", "Scar")
    await table.insist(table.gm, table.do(table.gm, "time advance", duration="1 day"))
    assert (table["Bran"].hp, table["Mira"].hp) == (42, 33)


async def test_a_lingering_injury_can_be_treated(table):
    await use(table, "lingering-injuries")
    await hurt(table, "Bran", 44, [1, 1])
    await treat(table, 5)
    assert table["Bran"].injuries == ()


async def test_every_stray_detail_is_named(table):
    rule = '[[rules]]\nwhen = "falls"\nhp = 1\nmax_hp = -1\npenalty = 1\ntreat = 9'
    await table.refused(upload(table, rule), "adds to max HP", "takes off rolls", "Medicine DC")


async def test_conscious_at_0_hp_they_act_but_give_no_aid(world):
    table = await play_by(world, 'at_zero = "conscious"\nuse = ["exhaustion-on-waking"]')
    await injure(table, "Bran", "Limp, treat 12")
    await hurt(table, "Mira", 33)
    await table.do(table.bob, "fightforlife", [5])
    assert (table["Mira"].dying, table["Mira"].failures) == (True, 1)
    await table.refused(treat(table), "too weak")
    await table.refused(table.do(table.bob, "heal", patient="Mira", method="kit"), "too weak")
    offer = await table.do(table.bob, "heal", patient="Mira")
    await table.press(table.bob, offer, "Potion", [1, 1])
    assert (table["Mira"].hp, table["Mira"].exhaustion) == (4, 1)


async def test_waking_then_follows_hp(world):
    table = await play_by(world, 'at_zero = "conscious"\nuse = ["exhaustion-on-waking"]')
    await hurt(table, "Mira", 33, kind="knockout")  # which leaves 1 HP
    await table.do(table.gm, "time advance", duration="1h")
    assert (table["Mira"].down, table["Mira"].exhaustion) == (False, 0)


async def test_a_knockout_is_one_even_so(world):
    table = await play_by(world, 'at_zero = "conscious"\nedition = "2014"')
    await hurt(table, "Mira", 33, [2], kind="knockout")
    await table.refused(table.do(table.bob, "heal", patient="Mira", method="potion"), "cannot heal")


@cases(("typed", "most"), [("5", 39), ("-5", 39), ("level + 1", 38)])
async def test_a_gm_makes_a_wound_with_forms_alone(table, typed, most):
    rules = await table.press(table.gm, await table.do(table.gm, "houserules"), "When this,")
    form = await table.press(table.gm, rules, "Add a wound")
    await table.submit(table.gm, form, "critical", "Broken ribs", typed, "", "DC 12")
    assert f"{most}/{most}" in await hurt(table, "Bran", "1 crit")
    assert f"{most}/44" in await treat(table, 7)


@cases("typed", ["0", "8 fell 1"])
async def test_a_typed_fall_shows_its_new_injury_once(world, typed):
    table = await play_by(world, 'use = ["lingering-injuries"]')
    seen = await table.do(table.ann, "hp", [1, 1], value=typed)  # a failed save, and the first row
    assert seen.text.count("Deep bruises") == 1


async def test_so_does_a_fall_from_before_the_rest(world):
    table = await play_by(world, 'use = ["lingering-injuries"]')
    await table.adjust("Bran", hp=10)
    await table.rest("short")
    seen = await table.do(table.ann, "hp", [1, 1], value="8 fell 1")
    assert "from before the rest" in seen and seen.text.count("Deep bruises") == 1
