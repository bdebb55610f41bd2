"""The party board's Damage, Heal, Update HP and Rest."""

import pytest

from tests.support.parties import hit_points, scores

EVERYONE = ["Bran Stonefist", "Mira", "Kestrel", "Odo"]


async def post(t):
    return await t.do(t.gm, "party", live=True)


async def test_damage_takes_a_list_its_kind_and_who_takes_half(adventurers):
    t = adventurers
    board = await post(t)
    assert board.buttons == ["Damage", "Heal", "Update HP", "Rest"]
    form = await t.press(t.gm, board, "Damage")
    assert list(form.fields) == ["Who is hurt", "Amount", "Who takes half", "Kind"]
    seen = await t.submit(t.gm, form, ["Mira", "Odo"], "2d6 wraith", ["Odo"], "drain", roll=[6, 3])
    assert hit_points(t) == [44, 24, 21, 23] and t["Odo"].drained == 4 and not seen.private


async def test_damage_offers_your_own_and_heal_offers_everyone(plain_party):
    t = plain_party
    await t.adjust("Odo", state="dead")
    board = await post(t)
    assert (await t.press(t.gm, board, "Damage")).options("hurt") == EVERYONE[:3]
    assert (await t.press(t.bob, board, "Damage")).options("hurt") == ["Mira"]
    assert (await t.press(t.bob, board, "Heal")).options("healed") == EVERYONE[:3]
    for label in ("Damage", "Heal", "Update HP"):
        await t.refused(t.press(t.outsider, board, label), "nobody alive")
        await t.refused(t.press(t.dee, board, label), "nobody alive")


async def test_heal_names_its_source_and_is_remembered(adventurers):
    t = adventurers
    await t.do(t.gm, "damage", character="bran, odo", amount=10)
    board = await post(t)
    form = await t.press(t.bob, board, "Heal")
    assert "Cure from Mira" in await t.submit(t.bob, form, EVERYONE, "d8 cure", roll=[5])
    await t.submit(t.dee, await t.press(t.dee, board, "Heal"), ["Odo"], "potion", roll=[1, 1])
    assert hit_points(t) == [39, 33, 21, 26]
    assert [c.amounts for c in t.state.characters.values()] == [(), ("1d8 [cure]",), (), ()]


async def test_the_unconscious_are_told_before_they_fill_in_a_form(plain_party):
    t = plain_party
    await t.adjust("Odo", hp=0)
    await t.refused(t.press(t.dee, await post(t), "Heal"), "dying and cannot heal")


async def test_xceptional_asks_for_a_score_left_out_and_heals_by_power(heroes):
    t = heroes
    board = await post(t)
    form = await t.press(t.gm, board, "Damage")
    asked = await t.refused(t.submit(t.gm, form, ["Mira", "Odo"], "3", ["Mira"]), "score")
    await t.press(t.gm, asked, "Grace")
    await t.submit(t.ann, await t.press(t.ann, board, "Heal"), ["Odo"], "1")
    assert scores(t) == [(4, 4, 4), (4, 4, 3), (4, 4, 4), (4, 4, 2)]


@pytest.mark.parametrize("button", ["Damage", "Heal"])
async def test_a_mistyped_amount_changes_nothing_and_the_form_comes_back(plain_party, button):
    t = plain_party
    await t.do(t.gm, "damage", character="party", amount=5)
    form = await t.press(t.gm, await post(t), button)
    mistake = await t.refused(t.submit(t.gm, form, ["Mira", "Odo"], "2d1"), "“2d1”")
    again = await t.press(t.gm, mistake, "Fix it")
    assert list(again.fields.values())[:2] == ["Mira,Odo", "2d1"]
    await t.submit(t.gm, again, None, "2")
    assert hit_points(t) == ([39, 26, 16, 20] if button == "Damage" else [39, 30, 16, 24])


async def test_a_character_who_has_changed_hands_since_the_form_opened_is_refused(plain_party):
    t = plain_party
    await t.adjust("Odo", player=t.ann.mention)
    form = await t.press(t.ann, await post(t), "Damage")
    await t.adjust("Odo", player=t.dee.mention)
    await t.refused(t.submit(t.ann, form, ["Bran Stonefist", "Odo"], "3"), "Odo is not your")


@pytest.mark.real_bot
async def test_the_buttons_outlast_undo_and_a_restart_and_work_again_and_again(plain_party):
    t = plain_party
    board = await post(t)
    for _ in range(3):
        await t.submit(t.ann, await t.press(t.ann, board, "Damage"), None, "4")
    await t.do(t.gm, "undo")
    await t.world.restart()
    await t.submit(t.ann, await t.press(t.ann, board, "Damage"), None, "1")
    assert t["Bran Stonefist"].hp == 35
    await t.submit(t.ann, await t.press(t.ann, board, "Update HP"), "20")
    await t.submit(t.ann, await t.press(t.ann, board, "Heal"), ["Bran Stonefist"], "2")
    assert t["Bran Stonefist"].hp == 22


async def test_the_forms_take_real_dice(plain_party):
    t = plain_party
    await t.house(dice="table")
    board = await post(t)
    for hp in (37, 30):
        halfway = await t.submit(t.ann, await t.press(t.ann, board, "Damage"), None, "2d6")
        await t.submit(t.ann, await t.press(t.ann, halfway, "Continue"), "3 4")
        assert t["Bran Stonefist"].hp == hp


async def test_rest_asks_for_one_or_shows_the_one_that_is_open(plain_party, heroes):
    t = plain_party
    board = await post(t)
    await t.refused(t.press(t.outsider, board, "Rest"), "nobody alive and in play")
    await t.press(t.ann, await t.refused(t.press(t.ann, board, "Rest")), "Long rest")
    rest = t.state.rest
    assert "Long rest requested" in await t.press(t.bob, board, "Rest") and t.state.rest == rest
    assert "Approve" in (await heroes.press(heroes.ann, await post(heroes), "Rest")).buttons


async def test_the_board_has_death_saves_unless_a_house_rule_hides_them(plain_party):
    t = plain_party
    await t.adjust("Odo", hp=0)
    await t.do(t.dee, "fightforlife", [1])
    await t.do(t.dee, "fightforlife", [12])
    assert "Successes 1/3 · Failures 2/3" in await post(t)
    await t.house(death_saves="secret")
    hidden = await post(t)
    assert "dying" in hidden and "Failures" not in hidden and "Successes" not in hidden


async def test_the_board_and_the_party_say_why_a_maximum_has_changed(adventurers):
    t = adventurers
    await t.do(t.gm, "houserules", name="edition", value="2014")
    await t.adjust("Mira", aid=5, drained=4)
    await t.adjust("Odo", exhaustion=4)
    for seen in (await post(t), await t.do(t.ann, "party")):
        assert "/34 · Max: Aid +5, drained −4" in seen
        assert "13/13 · Max: halved by exhaustion" in seen and seen.text.count("Max") == 2
