"""Lists, shares, dice and sources on /damage and /heal."""

import pytest

from bot.play.amounts import bracket_source_names
from tests.support.parties import hit_points, scores


async def offered(t, who, command, option, typed="", **filled):
    found = await who.autocomplete(t.channel, command, option, typed, **filled)
    return [choice["value"] for choice in found]


async def test_everyone_named_anywhere_is_hit_once_for_their_smallest_share(adventurers):
    t = adventurers
    shares = {"character": "bran, mira, bran", "half": "mira, kes, odo", "quarter": "odo"}
    await t.do(t.gm, "damage", amount=15, **shares)
    assert hit_points(t) == [44 - 15, 33 - 7, 21 - 7, 27 - 3]


async def test_shares_dice_and_short_names_work_in_xceptional(heroes):
    t = heroes
    shares = {"character": "party", "half": "mira", "quarter": "o"}
    seen = await t.do(t.gm, "damage", [3], amount="d4 [mind blast]", kind="precog", **shares)
    assert scores(t) == [(4, 1, 4), (4, 3, 4), (4, 1, 4), (4, 4, 4)] and "Mind blast" in seen
    healed = await t.do(t.bob, "heal", [2], patient="party", amount="1d2 [regrowth]")
    assert scores(t) == [(4, 3, 4), (4, 4, 4), (4, 3, 4), (4, 4, 4)]
    assert healed.in_bold == ["Bran Stonefist", "Mira", "Kestrel"]
    assert await offered(t, t.bob, "heal", "amount") == ["1d2 [regrowth]"]
    await t.refused(t.do(t.bob, "heal", patient="bran", amount="potion"), "no amount")


async def test_a_list_is_rolled_only_once_its_score_is_chosen(heroes):
    t = heroes
    asked = await t.refused(t.do(t.gm, "damage", character="bran", amount="d4", half="odo"))
    await t.press(t.gm, asked, "Rage", [3])
    assert [rage for rage, _, _ in scores(t)] == [1, 4, 4, 3]


async def test_party_is_everyone_alive_and_in_play(plain_party):
    t = plain_party
    await t.adjust("Odo", state="dead")
    await t.do(t.cy, "character away")
    await t.do(t.gm, "damage", character="PARTY", amount=1)
    assert hit_points(t) == [43, 32, 21, 0]


@pytest.mark.parametrize(
    ("amount", "faces", "lost"),
    [
        ("2D4 + 2", [1, 4], 7),
        ("d8+3", [8], 11),
        ("29/2", [], 14),
        ("(1d6+2)*2 [hurled rock]", [3], 10),
        ("1d4-3", [1], 0),
        ("1d4-5", [4], 0),
    ],
)
async def test_what_an_amount_comes_to(plain_party, amount, faces, lost):
    t = plain_party
    assert not (await t.do(t.ann, "damage", faces, character="bran", amount=amount)).private
    assert t["Bran Stonefist"].hp == 44 - lost


async def test_a_share_of_nothing_is_no_failed_save_and_wakes_nobody(plain_party):
    t = plain_party
    await t.adjust("Odo", hp=0)
    await t.do(t.gm, "damage", character="bran", amount=1, half="odo")
    await t.do(t.gm, "heal", [1], patient="odo", amount="1d4-3")
    assert t["Odo"].dying and t["Odo"].failures == 0


@pytest.mark.parametrize(
    ("amount", "faces", "gained"),
    [
        ("1 potion", [1, 2], 5),
        ("2 potions", [1, 2, 3, 4], 14),
        ("2 potions of greater healing", [1] * 8, 16),
        ("7 potion", [], 7),
        ("14 potions", [], 14),
    ],
)
async def test_a_small_number_counts_potions(plain_party, amount, faces, gained):
    t = plain_party
    await t.adjust("Bran", hp=10)
    await t.do(t.ann, "heal", faces, patient="bran", amount=amount)
    assert t["Bran Stonefist"].hp == 10 + gained


async def test_words_that_name_a_method_or_a_kind_do_what_they_say(plain_party):
    t = plain_party
    await t.adjust("Odo", hp=0)
    await t.do(t.gm, "damage", character="odo", amount="3 crit")
    await t.do(t.gm, "heal", patient="bran", amount="6 temp hp")
    await t.do(t.gm, "heal", patient="mira", amount="5 Aid")
    assert (t["Odo"].failures, t["Bran Stonefist"].temp, t["Mira"].aid) == (2, 6, 5)


@pytest.mark.parametrize(("answer", "drained"), [("Life drain", 6), ("Ordinary damage", 0)])
async def test_words_that_may_mean_a_kind_are_asked_about(plain_party, answer, drained):
    t = plain_party
    asked = await t.refused(t.do(t.gm, "damage", character="odo", amount="6 life drain"))
    await t.press(t.gm, asked, answer)
    assert (t["Odo"].hp, t["Odo"].drained) == (21, drained)


async def test_the_score_may_follow_the_amount(heroes):
    await heroes.do(heroes.gm, "damage", character="bran", amount="2 Rage")
    assert scores(heroes)[0] == (2, 4, 4)


BAD = [
    ({"amount": "1+" * 50 + "1"}, "100"),
    ({"amount": "101d2"}, "100"),
    ({"amount": "d1"}, "d2 to d100"),
    ({"amount": "d101"}, "d2 to d100"),
    ({"amount": "100d100"}, "9,999"),
    ({"amount": "8d6 fire, 2d6"}, "2d6"),
    ({"amount": "lots"}, "no amount"),
    ({"amount": "4/0"}, "zero"),
    ({"who": "bran, nobody"}, "“nobody”"),
    ({"who": "bran, odo"}, "Odo is dead"),
]


@pytest.mark.parametrize("ruleset", ["plain_party", "heroes"])
async def test_bad_input_is_refused_before_any_roll_and_changes_nobody(
    plain_party, heroes, ruleset
):
    t, kind = (heroes, {"kind": "rage"}) if ruleset == "heroes" else (plain_party, {})
    await t.do(t.gm, "damage", character="party", amount=1, **kind)
    await t.adjust("Odo", state="dead")
    for bad, why in BAD:
        who, amount = bad.get("who", "bran, mira"), bad.get("amount", "1d4")
        await t.refused(t.do(t.gm, "damage", character=who, amount=amount, **kind), why)
        await t.refused(t.do(t.gm, "heal", patient=who, amount=amount), why)
    for option in ("character", "half", "quarter"):
        for theirs in ("bran, mira", "party"):
            options = {"character": "bran", option: theirs, **kind}
            await t.refused(t.do(t.ann, "damage", amount="1d4", **options), "Mira is not your")
    await t.refused(t.do(t.gm, "damage", character="party", amount="1d4", kind="x"), "“x”")
    if t is plain_party:  # in Xceptional, that tries the day's Healing on each
        await t.refused(t.do(t.bob, "heal", patient="bran, mira"), "needs an amount")


@pytest.mark.parametrize(
    ("potion", "dice", "plus"),
    [
        ("potion", 2, 2),
        ("Greater Potion", 4, 4),
        ("potion of superior healing", 8, 8),
        ("supreme potion", 10, 20),
    ],
)
async def test_what_each_potion_stands_for(plain_party, potion, dice, plus):
    t = plain_party
    await t.adjust("Bran", hp=1)
    await t.do(t.ann, "heal", [2] * dice, patient="bran", amount=potion)
    assert t["Bran Stonefist"].hp == 1 + 2 * dice + plus


@pytest.mark.real_bot
async def test_a_list_is_healed_by_one_roll_and_the_unhurt_are_passed_over(adventurers):
    t = adventurers
    await t.do(t.gm, "damage", character="bran", amount=21, half="kes", quarter="odo")
    seen = await t.do(t.bob, "heal", [4], patient="party", amount="1d4+3 mass healing word")
    assert hit_points(t) == [30, 33, 18, 27]
    assert seen.in_bold == ["Bran Stonefist", "Kestrel", "Odo"]
    await t.do(t.gm, "undo")
    assert hit_points(t) == [23, 33, 11, 22]


async def test_real_dice_are_asked_for_once_for_a_whole_list(adventurers):
    t = adventurers
    await t.house(dice="table")
    form = await t.do(t.gm, "damage", character="bran", amount="3d6+1 fireball", half="odo")
    assert list(form.fields) == ["3d6: Fireball"]
    assert "entered" in await t.submit(t.gm, form, "6 5 1")
    await t.submit(t.ann, await t.do(t.ann, "heal", patient="bran", amount="potion"), "1 2")
    assert hit_points(t) == [44 - 13 + 5, 33, 21, 27 - 6]


async def test_amounts_offer_what_was_typed_then_potions_then_the_healers_own(plain_party):
    t = plain_party
    potions = ["potion", "greater potion", "superior potion", "supreme potion"]
    await t.adjust("Bran", hp=1)
    for amount in ("1 [prayer]", "2", "3 [poultice]", "4-2 [Prayer]"):
        await t.do(t.bob, "heal", patient="bran", amount=amount)
    own = ["4−2 [Prayer]", "3 [poultice]"]
    assert await offered(t, t.bob, "heal", "amount") == [*potions, *own]
    assert await offered(t, t.bob, "heal", "amount", "pou") == ["pou", "3 [poultice]"]
    assert await offered(t, t.ann, "heal", "amount") == potions
    assert await offered(t, t.ann, "heal", "amount", healer="Mira") == potions
    assert await offered(t, t.gm, "heal", "amount", healer="mir") == [*potions, *own]
    assert "Prayer from Mira: +2" in await t.do(t.bob, "heal", patient="bran", amount=own[0])
    for n in range(6):
        await t.do(t.bob, "heal", patient="bran", amount=f"1 [spell {'abcdef'[n]}]")
    lately = (await offered(t, t.bob, "heal", "amount"))[len(potions) :]
    assert lately == [f"1 [spell {letter}]" for letter in "fedcb"]


async def test_autocomplete_goes_on_after_each_comma(plain_party):
    t = plain_party
    await t.create(t.dee, "Odo, the Elder", "9", "1d6", "0", "0", "")
    assert await offered(t, t.gm, "damage", "character", "pa") == ["party"]
    assert await offered(t, t.gm, "damage", "half", "bran, m") == ["bran, Mira"]
    assert await offered(t, t.dee, "damage", "character", "Odo,") == [
        "Odo, the Elder",
        "Odo, Odo, the Elder",
    ]
    assert await offered(t, t.ann, "heal", "patient", "kes, Odo, the Elder, bran,") == [
        "kes, Odo, the Elder, bran, Mira",
        "kes, Odo, the Elder, bran, Odo",
    ]


async def test_a_potion_with_dice_of_its_own_is_remembered_and_the_usual_ones_are_not(revisited):
    t = revisited
    await t.adjust("Bran", hp=1)
    await t.do(t.bob, "heal", [1, 1], patient="Bran", amount="potion")
    await t.do(t.bob, "heal", [1], patient="Bran", amount="1d6 healing potion")
    assert [c.amounts for c in t.state.characters.values()] == [(), ("1d6 [healing potion]",)]


async def test_a_share_in_the_amount_is_for_everyone_and_not_in_the_title(adventurers):
    t = adventurers
    seen = await t.do(t.gm, "damage", character="bran, mira", amount="14 half")
    assert hit_points(t) == [37, 26, 21, 27] and "Damage: 7" in seen


@pytest.mark.parametrize(
    ("answer", "left"),
    [("Confirm", [40, 29]), ("The full amount", [36, 25])],
)
async def test_a_share_beside_a_name_is_asked_about(adventurers, answer, left):
    t = adventurers
    asked = await t.refused(
        t.do(t.gm, "damage", character="bran, mira", amount="8 fireball half mira")
    )
    await t.press(t.gm, asked, answer)
    assert hit_points(t)[:2] == left


async def test_the_boards_form_asks_each_question_in_turn_and_rolls_once(adventurers):
    t = adventurers
    form = await t.press(t.gm, await t.do(t.gm, "party", live=True), "Damage")
    asked = await t.refused(t.submit(t.gm, form, ["Odo"], "7 (2d6) wraith drains"))
    asked = await t.refused(t.press(t.gm, asked, "Roll 2d6"))
    await t.press(t.gm, asked, "Life drain", [1, 2])
    assert (t["Odo"].hp, t["Odo"].drained) == (24, 3)


async def test_fix_it_offers_the_amount_again_and_a_max_potion_rolls_nothing(plain_party):
    t = plain_party
    await t.adjust("Odo", hp=0)
    asked = await t.refused(t.do(t.gm, "damage", character="odo", amount="3 non-crit"), "non-crit")
    form = await t.press(t.gm, asked, "Fix it")
    assert list(form.fields.values()) == ["3 non-crit"]
    await t.submit(t.gm, form, "3")
    assert t["Odo"].failures == 1
    await t.do(t.ann, "heal", patient="odo", amount="max potion")
    assert t["Odo"].hp == 10


async def test_words_that_gainsay_the_method_are_asked_about(plain_party):
    t = plain_party
    await t.adjust("Odo", hp=1)
    asked = await t.refused(t.do(t.gm, "heal", patient="odo", method="magic", amount="5 temp"))
    await t.press(t.gm, asked, "Temporary HP")
    assert (t["Odo"].hp, t["Odo"].temp) == (1, 5)


async def test_a_critical_hit_in_the_amount_goes_with_the_kind_drain(plain_party):
    t = plain_party
    await t.adjust("Odo", hp=0)
    await t.do(t.gm, "damage", character="odo", amount="4 crit", kind="drain")
    assert (t["Odo"].failures, t["Odo"].drained) == (2, 4)


@pytest.mark.parametrize(
    ("modifier", "why"),
    [
        ("d100*d100*d100*d100*d100/400000000", "A step of"),
        ("((((d100*100+d100)*100+d100)*100+d100)*100+d100)/400000000", "A step of"),
        ("d100*d100*d9/3000", "too many possible rolls"),
    ],
)
async def test_a_modifier_with_a_small_result_and_large_steps_is_refused(revisited, modifier, why):
    t = revisited
    await t.adjust("Bran", hp=5)
    await t.rest("short")
    check = {"patient": "Bran", "method": "check", "modifier": modifier}
    await t.refused(t.do(t.bob, "heal", **check), why)
    await t.adjust("Bran", hp=0)
    await t.refused(t.do(t.bob, "heal", **check), why)


@pytest.mark.parametrize(
    ("answer", "hp", "temp"),
    [("Temporary HP, only 5", 6, 5), ("Temporary HP, all of it", 1, 10), ("Healing", 11, 0)],
)
@pytest.mark.real_bot
async def test_a_kind_of_healing_may_be_for_one_term(plain_party, answer, hp, temp):
    t = plain_party
    await t.adjust("Odo", hp=1)
    asked = await t.refused(t.do(t.gm, "heal", patient="odo", amount="5 + 5 temp"))
    seen = await t.press(t.gm, asked, answer)
    assert (t["Odo"].hp, t["Odo"].temp) == (hp, temp) and f"{hp}/27" in seen
    await t.do(t.gm, "undo")
    assert (t["Odo"].hp, t["Odo"].temp) == (1, 0)


async def test_both_parts_of_a_split_healing_show_their_dice_and_reach_the_unhurt(plain_party):
    t = plain_party
    await t.adjust("Odo", hp=1)
    asked = await t.refused(t.do(t.gm, "heal", patient="odo, mira", amount="1d8 cure + 1d4 temp"))
    seen = await t.press(t.gm, asked, "Temporary HP, only 1d4", [7, 3])
    assert (t["Odo"].hp, t["Odo"].temp, t["Mira"].temp) == (8, 3, 3)
    assert "1d8: 7" in seen and "1d4: 3" in seen and str(seen).count("Odo") == 1


@pytest.mark.parametrize(("answer", "dice", "hp"), [("1 each", 2, 5), ("2 each", 4, 9)])
async def test_potions_for_a_list_may_be_shared_out(plain_party, answer, dice, hp):
    t = plain_party
    for name in ("Odo", "Mira"):
        await t.adjust(name, hp=1)
    asked = await t.refused(t.do(t.gm, "heal", patient="odo, mira", amount="2 potions"))
    await t.press(t.gm, asked, answer, [1] * dice)
    assert (t["Odo"].hp, t["Mira"].hp) == (hp, hp)


@pytest.mark.parametrize("typed", ["8 dex save half", "8 fireball, reflex half"])
async def test_a_share_on_a_condition_asks_who_met_it(adventurers, typed):
    t = adventurers
    asked = await t.refused(t.do(t.gm, "damage", character="bran, mira", amount=typed))
    asked = await t.refused(t.press(t.gm, asked, "Half for some…"), "Bran")
    asked = await t.refused(t.press(t.gm, asked, "The full amount"), "Mira")
    await t.press(t.gm, asked, "Half")
    assert hit_points(t)[:2] == [36, 29]


async def test_a_count_of_something_else_offers_what_was_meant(plain_party):
    t = plain_party
    await t.house(use="rations")
    await t.adjust("Bran", hp=1)

    async def answer(command, typed, label, roll=()):
        who = {"patient" if command == "heal" else "character": "bran"}
        asked = await t.refused(t.do(t.ann, command, amount=typed, **who), "Is this right?")
        assert not (await t.press(t.ann, asked, label, roll)).private
        return t["Bran Stonefist"]

    assert dict((await answer("heal", "3 rations", "Rations 10 → 7")).counters) == {"rations": 7}
    assert (await answer("damage", "1 level of exhaustion", "Exhaustion +1")).exhaustion == 1
    assert (await answer("heal", "10 kit uses", "Add 10 kit uses")).kits == 10
    assert (await answer("heal", "3 bandages", "Confirm")).hp == 4
    await t.house(field_dice="2")
    assert (await answer("heal", "2 hit dice", "Spend 2 Hit Dice", [5, 6])).hp == 19
    assert (await answer("damage", "10 ft fall", "Confirm")).hp == 9
    await t.house(field_dice="0")
    await answer("heal", "2 HD", "Ask for a short rest")
    await t.press(t.gm, t.card, "Approve")
    asked = await t.refused(t.do(t.ann, "heal", patient="bran", amount="2 hit dice"))
    assert "Hit Dice…" in asked.buttons


@pytest.mark.parametrize("typed", ["3 cure wounds", "3 goodberries", "3 hp"])
async def test_an_everyday_name_after_a_number_asks_nothing(plain_party, typed):
    t = plain_party
    await t.adjust("Odo", hp=1)
    await t.do(t.gm, "heal", patient="odo", amount=typed)
    assert t["Odo"].hp == 1 + int(typed[0])


async def test_the_question_shows_the_sum_the_shares_and_the_words_and_then_rolls_once(adventurers):
    t = adventurers
    await t.house(dice="table")
    shares = {"character": "bran", "half": "mira", "quarter": "odo"}
    asked = await t.refused(t.do(t.gm, "damage", amount="3d6+4 gloom", **shares))
    assert asked.private and "3d6+4" in asked and "“gloom”" in asked and "square brackets" in asked
    assert "Bran Stonefist, Mira (half) and Odo (quarter)" in asked
    asked = await t.refused(t.press(t.gm, asked, "Half"), "again for Mira")
    await t.submit(t.gm, await t.press(t.gm, asked, "Halve it again"), "4 4 4")
    assert hit_points(t) == [44 - 8, 33 - 4, 21, 27 - 2]


@pytest.mark.parametrize(
    ("button", "left"), [("Damage", [39, 22, 16, 19]), ("Heal", [39, 33, 16, 27])]
)
async def test_fix_it_keeps_whom_a_boards_form_named(plain_party, button, left):
    t = plain_party
    await t.do(t.gm, "damage", character="party", amount=5)
    form = await t.press(t.gm, await t.do(t.gm, "party", live=True), button)
    halves = [["Odo"]] if button == "Damage" else []
    asked = await t.refused(
        t.submit(t.gm, form, ["Mira", "Odo"], "6 to Mira and 3 to Odo", *halves)
    )
    asked = await t.refused(t.submit(t.gm, await t.press(t.gm, asked, "Fix it"), "6 zap"), "zap")
    await t.press(t.gm, asked, "Confirm")
    assert hit_points(t) == left


async def test_a_wound_to_two_scores_is_asked_about_once_and_can_be_fixed(heroes):
    t = heroes
    asked = await t.refused(t.do(t.gm, "damage", character="bran", amount="2 grace, 2 rage zap"))
    await t.press(t.gm, asked, "Half")
    assert scores(t)[0] == (3, 4, 3)
    asked = await t.refused(t.do(t.gm, "heal", patient="bran", amount="1 of 2"))
    await t.submit(t.gm, await t.press(t.gm, asked, "Fix it"), "2 hits back")
    assert scores(t)[0] == (4, 4, 4)


async def test_a_rule_that_maximises_potions_leaves_a_spells_dice_alone(plain_party):
    t = plain_party
    await t.house(potions="max")
    await t.adjust("Bran", hp=1)
    await t.do(t.gm, "heal", [3], patient="bran", amount="1d8 cure wounds + greater + potion")
    assert t["Bran Stonefist"].hp == 1 + 3 + 20 + 10


@pytest.mark.parametrize(
    ("stored", "now", "gained"),
    [
        ("4−2 Grik's prayer", "4−2 [Grik's prayer]", 2),
        ("1d6 max salve 2", "1d6 [max salve 2]", 6),
        ("(2+3)×2 salve, level 2", "(2+3)×2 [salve, level 2]", 10),
        ("2 greater salve", "2 [greater salve]", 2),
        ("5 first aid", "5 [first aid]", 5),
    ],
)
async def test_an_amount_that_format_4_remembered_acts_unasked(plain_party, stored, now, gained):
    t = plain_party
    await t.adjust("Bran", hp=1)
    assert bracket_source_names(stored) == now
    await t.do(t.bob, "heal", patient="bran", amount=now)
    assert t["Bran Stonefist"].hp == 1 + gained


@pytest.mark.parametrize(
    ("typed", "taken"),
    [("12 [double axe]", 12), ("12 [half giant Grik]", 12), ("12 [Grik's trap, half]", 6)],
)
async def test_a_share_that_begins_a_bracketed_name_is_part_of_it(revisited, typed, taken):
    await revisited.do(revisited.gm, "damage", character="Bran", amount=typed)
    assert revisited["Bran"].hp == 44 - taken
