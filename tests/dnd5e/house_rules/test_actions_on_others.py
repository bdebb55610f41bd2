"""Actions on someone else. Bran has 44 HP, 5d10 and Con +2, and Mira has Medicine +5."""

import pytest

from tests.dnd5e.house_rules.test_actions import DIG_DEEP, actions_page, page_of, spent
from tests.support.fifth_edition import hurt, play_by, start, upload, use

cases = pytest.mark.parametrize

LEECH = '[actions.leech]\non = "another"\ncost = { hp = 3 }\nexhaustion = 1\n'


async def herbalists(world, preset="5e", more=""):
    t = await play_by(world, f'use = ["herbalism"]\n{more}', preset)
    await t.adjust("Mira", herbs=3, nature=2)
    await t.adjust("Bran", hp=10)
    return t


def herbs(t):
    return dict(t["Mira"].counters)["herbs"]


def poultice(t, *faces, patient="Bran"):
    return t.do(t.bob, "do", faces, action="poultice", patient=patient)


@cases("preset", ["5e", "revisited"])
async def test_herbs_are_gathered_and_spent_pass_or_fail_once_for_each_patient(world, preset):
    t = await herbalists(world, preset)
    await t.do(t.bob, "do", [10, 2], action="gather herbs")
    await poultice(t, 10, 4)
    assert (t["Bran"].hp, herbs(t)) == (10 + 4 + 5, 4)
    await t.refused(poultice(t), "Bran has had", "after a short rest")
    await t.adjust("Mira", hp=1)
    await poultice(t, 9, patient="Mira")
    assert (t["Mira"].hp, herbs(t)) == (1, 3)
    await t.refused(t.do(t.ann, "do", action="poultice"), "costs 1 herb", "Bran has none")


@cases("kind", ["short", "long"])
async def test_the_limit_is_renewed_as_a_rest_finishes(world, kind):
    t = await herbalists(world, more='[rests.long]\nhp = 0\ndice = "any"')
    await poultice(t, 1)
    await t.rest(kind)
    await t.refused(poultice(t), "limit")
    await t.press(t.gm, t.card, "Finish")
    await poultice(t, 1)
    assert herbs(t) == 1


async def test_a_rest_that_restores_nothing_renews_nothing(world):
    t = await herbalists(world, more='[rests.short]\nlimit = "1 a day"')
    await t.adjust("Bran", hp=44)
    await t.rest("short")
    await poultice(t, 1)
    await t.do(t.gm, "rest", kind="short")
    await t.press(t.gm, t.card, "Approve")
    assert t.state.rest is None and t.state.clock == 10 * 60
    await t.refused(poultice(t), "limit")


async def test_the_partys_limit_is_renewed_though_someone_is_benched(world):
    t = await play_by(world, '[actions.rally]\nlimit = "1 a short rest for the party"\ntemp = 3')
    await t.do(t.ann, "do", action="rally")
    await t.refused(t.do(t.bob, "do", action="rally"), "The party has used")
    await t.do(t.gm, "character away", character="Mira")
    await t.rest("short")
    await t.do(t.ann, "do", action="rally")
    await t.refused(t.do(t.ann, "do", action="rally"), "The party has used")


async def test_a_button_asks_on_whom_and_the_doer_rolls_real_dice(world):
    t = await herbalists(world, more='dice = "table"')
    asked = await t.press(t.bob, await t.do(t.bob, "character sheet"), "Poultice")
    seen = await t.press(t.bob, asked, "Bran")
    seen = await t.submit(t.bob, seen, "10")
    await t.submit(t.bob, await t.press(t.bob, seen, seen.buttons[0]), "6")
    assert (t["Bran"].hp, herbs(t)) == (21, 2)


async def test_who_cannot_be_a_doer_or_a_patient(world):
    t = await herbalists(world, more=LEECH)
    as_mira = t.do(t.ann, "do", action="poultice", character="Mira", patient="Bran")
    await t.refused(as_mira, "not your character")
    await t.refused(t.do(t.bob, "do", action="gather", patient="Bran"), "on oneself")
    await t.refused(t.do(t.bob, "do", action="leech", patient="Mira"), "on someone else")
    await t.adjust("Mira", hp=3)
    await t.refused(t.do(t.bob, "do", action="leech", patient="Bran"), "must leave 1")
    await t.do(t.gm, "character away", character="Bran")
    await t.refused(poultice(t), "Bran is away")
    await t.adjust("Mira", hp=0)
    await t.do(t.gm, "character away", character="Bran")
    await t.refused(poultice(t), "Mira is down")
    await t.adjust("Mira", hp=9)
    await hurt(t, "Bran", 10)
    await t.refused(poultice(t), "Bran is down")
    await hurt(t, "Bran", 50)
    await t.refused(poultice(t), "Bran is dead")


async def test_one_for_the_fallen_is_on_the_card_of_a_fall(world):
    rules = '[actions.salts]\non = "another"\nwhile = "down"\ncost = { kits = 1 }\nhp = 2'
    t = await play_by(world, rules)
    await t.adjust("Mira", kits=1)
    await t.press(t.bob, await t.press(t.bob, await hurt(t, "Bran", 44), "Salts"), "Bran")
    assert (t["Bran"].hp, t["Mira"].kits) == (2, 0)


@cases(
    "does",
    [
        "exhaustion = 1",
        'hp = "-1d6"',
        'temp = "=0"',
        'hp = "1 + failures"',
        'hp = 1\ncheck = "10 + failures"',
        "hp = 1\ncheck = 5\notherwise = { dice = -1 }",
        'roll_on = "ills"\n[[tables.ills]]\ninjury = "Rash"',
    ],
)
async def test_more_than_healing_waits_for_a_gm(world, does):
    t = await play_by(world, f'death_saves = "blind"\n[actions.try]\non = "anyone"\n{does}')
    await t.adjust("Bran", hp=10)
    was = t.state.characters
    asked = await t.do(t.bob, "do", action="try", patient="Bran")
    await t.refused(t.press(t.bob, asked, "Approve"), "Only a GM")
    await t.press(t.gm, asked, "Deny")
    assert t.state.characters == was


@pytest.mark.real_bot
async def test_approval_pays_once_asks_before_a_death_and_can_be_undone(world):
    t = await play_by(world, LEECH)
    await t.adjust("Mira", hp=10)
    await t.adjust("Bran", exhaustion=5)
    asked = await t.do(t.bob, "do", action="leech", patient="Bran")
    warning = await t.refused(t.press(t.gm, asked, "Approve"), "would kill Bran")
    await t.press(t.gm, warning, "Confirm")
    assert t["Bran"].dead and t["Mira"].hp == 7
    await t.do(t.gm, "undo")
    assert (t["Bran"].exhaustion, t["Mira"].hp) == (5, 10)


async def test_approval_is_for_the_action_as_it_was_shown(world):
    t = await play_by(world, LEECH)
    asked = await t.do(t.bob, "do", action="leech", patient="Bran")
    await t.press(t.gm, await upload(t, LEECH.replace("= 1", "= 2")), "Confirm")
    await t.refused(t.press(t.gm, asked, "Approve"), "has changed")


async def test_hp_that_are_added_unasked_are_never_below_0(world):
    t = await play_by(world, '[actions.try]\non = "anyone"\nhp = "1d6 - 3"')
    await t.do(t.bob, "do", [1], action="try", patient="Bran")
    assert t["Bran"].hp == 44
    await t.do(t.ann, "do", [1], action="try", patient="Bran")
    assert t["Bran"].hp == 42


async def test_healing_that_sets_off_a_fatal_rule_asks_first(world):
    rules = (
        'use = ["exhaustion-on-waking"]\n[actions.salts]\non = "another"\nwhile = "down"\nhp = 1'
    )
    t = await play_by(world, rules)
    await t.adjust("Bran", exhaustion=5, hp=0)
    await t.refused(t.do(t.bob, "do", action="salts", patient="Bran"), "Bran would die")


async def test_a_cost_counts_in_the_doers_rest_and_is_the_die_that_is_rolled(world):
    t = await play_by(world, '[actions.gift]\non = "another"\ncost = { dice = 1 }\nhp = "hd(1)"')
    await t.adjust("Bran", hp=10)
    await t.rest("short")
    seen = await t.do(t.bob, "do", [8], action="gift", patient="Bran")
    assert "1d8: 8" in seen and (t["Bran"].hp, t["Bran"].dice_spent, spent(t)) == (18, 0, [8])


@pytest.mark.real_bot
async def test_the_log_forgets_a_doer_who_is_erased(world):
    t = await herbalists(world, more=LEECH)
    await t.rest("short")
    await poultice(t, 10, 4)
    await t.do(t.bob, "do", action="leech", patient="Bran")
    seen = await t.press(t.bob, await t.do(t.bob, "privacy"), "Erase")
    with world.forgetting("Mira"):
        await t.press(t.bob, seen, seen.buttons[0])
    assert t["Bran"].hp == 19


@cases(
    ("rules", "left", "faces", "said"),
    [
        (DIG_DEEP, 0, [6], "1d6: 6"),
        (DIG_DEEP, 1, [6], "1d12: 6"),
        ('[actions.dig]\ndice = -2\nhp = "hd(2)"', 1, [2, 6], "1d12: 2 · HP 1d6: 6"),
        ('[actions.dig]\nhp = "hd(1) + 2"', 0, [6], "1d12: 6"),
    ],
)
async def test_an_action_rolls_the_dice_that_it_spends(world, rules, left, faces, said):
    t = await play_by(world, rules)
    await t.create(t.ann, "Kell", "50", "1d12+5d6", "+2", "0", "0")
    await t.adjust("Kell", hp=10, **({} if left else {"d12": 0}))
    assert said in await t.do(t.ann, "do", faces, action="dig", character="Kell")
    assert t["Kell"].hp == 18


async def test_a_gm_sets_the_dc_of_one_try(world):
    t = await play_by(world, '[actions.try]\ncheck = 10\ntemp = "margin"' + DIG_DEEP)
    await t.refused(t.do(t.ann, "do", action="try", dc=2), "Only a GM")
    await t.refused(t.do(t.gm, "do", action="dig", character="Bran", dc=2), "no check or save")
    await t.do(t.gm, "do", [19], action="try", character="Bran", dc=17)
    await t.do(t.bob, "do", [19], action="try")
    assert (t["Bran"].temp, t["Mira"].temp) == (2, 9)


async def test_forage_stays_ticked_when_its_dc_is_edited(world):
    t = await play_by(world, 'use = ["foraging"]')
    page = await page_of(t, "Forage")
    assert "give /do a dc" in page
    await t.submit(t.gm, await t.choose(t.gm, page, "the rest", "DC of its check"), "10")
    await use(t, "water")
    await t.adjust("Bran", survival=0)
    await t.do(t.ann, "do", [10, 2], action="forage")
    assert dict(t["Bran"].counters) == {"rations": 12, "water": 12}
    assert (await t.do(t.gm, "houserules")).text.count("Survival check") == 1
    drop = await t.do(t.gm, "houserules", name="drop", value="foraging")
    await t.press(t.gm, drop, "Remove this too")
    await t.refused(t.do(t.ann, "do", action="forage"), "no actions")


async def test_removing_one_of_herbalisms_actions_keeps_the_other(world):
    t = await herbalists(world)
    await t.press(t.gm, await page_of(t, "Gather"), "Remove this action")
    await poultice(t, 10, 1)
    assert (t["Bran"].hp, herbs(t)) == (16, 2)
    await t.refused(t.do(t.bob, "do", action="gather"), "Choose Poultice")


async def test_one_is_made_with_forms_alone(world):
    t = await start(world, "5e")
    form = await t.press(t.gm, await actions_page(t), "Add an action…")
    await t.submit(t.gm, form, "Bind", "Medicine 10", "Add HP", "1d4", "1 a short rest")
    form = await t.choose(t.gm, await page_of(t, "Bind"), "the rest", "Whom")
    await t.submit(t.gm, form, "Another")
    await t.submit(t.gm, await t.choose(t.gm, await page_of(t, "Bind"), "pays", "Cost in kit"), "2")
    await t.adjust("Mira", kits=3)
    await t.adjust("Bran", hp=10)
    await t.do(t.bob, "do", [5, 3], action="bind", patient="Bran")
    assert (t["Bran"].hp, t["Mira"].kits) == (13, 1)


@cases(("counter", "temp"), [("", 43), ("[counters]\nday = 7", 47)])
async def test_the_names_kits_and_day(world, counter, temp):
    t = await play_by(world, f'{counter}\n[actions.try]\ntemp = "10 * kits + day"')
    await t.adjust("Bran", kits=4)
    await t.do(t.gm, "time advance", duration="2d")
    await t.do(t.ann, "do", action="try")
    assert t["Bran"].temp == temp


async def test_a_counter_called_cost_and_a_length_in_days_keep_their_meaning(world):
    rules = """
    [counters]
    cost = 5
    [actions.blood_cost]
    cost = -2
    injury = "Cut"
    lasts = "1 day 4 hours"
    [actions.other_cost]
    cost = { cost = 1 }
    temp = 1
    """
    t = await play_by(world, rules)
    await t.do(t.ann, "do", action="blood cost")
    await t.do(t.ann, "do", action="other cost")
    assert (t["Bran"].counters, t["Bran"].injuries[0].ends_in) == ((("cost", 2),), 28 * 60)


@cases(
    ("line", "said"),
    [("cost = 1", "in braces"), ("cost = { gold = 1 }", "gold"), ("cost = { hp = -1 }", "A cost")],
)
async def test_a_wrong_cost_is_named(world, line, said):
    t = await start(world, "5e")
    await t.refused(upload(t, f"[actions.try]\nhp = 1\n{line}"), said)


async def test_a_potion_that_is_given_can_be_rolled(world):
    t = await start(world, "5e", potions="action-max")
    await t.adjust("Bran", hp=1)
    asked = await t.do(t.bob, "heal", patient="Bran", amount="potion")
    await t.press(t.bob, asked, "Given by another:", [1, 2])
    assert t["Bran"].hp == 6
