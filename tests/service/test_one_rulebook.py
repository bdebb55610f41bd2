"""A change of house rule reaches every group of a split party."""

import tomllib

import pytest

from bot.store import restoring
from tests.support.fifth_edition import start, upload, use
from tests.support.seen import text_of
from tests.support.town import move, thread_of

DIFFER = "different house rules"


@pytest.fixture
async def town(world):
    yield await start(world, "5e")
    assert restoring.verify(world.path, world.store.rulesets)


@pytest.fixture
async def crypt(town):
    crypt = await thread_of(town)
    await move(town, "Bran", crypt)
    return crypt


async def alone(t):
    return await t.press(t.gm, await t.do(t.gm, "houserules"), "Change this group alone")


async def test_a_rule_reaches_every_group_and_each_is_told(town, crypt):
    seen = await town.do(town.gm, "houserules", name="potions", value="max")
    assert crypt.state.settings == town.state.settings == {"potions": "max"}
    assert f"<#{crypt.channel.id}>" in seen
    assert "always heals its maximum" in text_of(crypt.channel.history()[-1])
    await use(crypt, "breathers")
    assert "breathers" in town.state.house_rules
    assert DIFFER not in await town.do(town.gm, "houserules")


async def test_table_settings_and_other_campaigns_are_left_alone(world, town, crypt):
    other = await start(world, "5e")
    await town.house(dice="table", potions="max")
    assert (crypt.state.settings, other.state.settings) == ({"potions": "max"}, {})
    assert DIFFER not in await town.do(town.gm, "houserules")


async def test_a_place_is_no_difference_of_rules(town, crypt):
    await use(town, "safe-havens")
    await town.do(town.gm, "party", where="haven")
    assert town.state.haven and not crypt.state.haven
    assert DIFFER not in await town.do(town.gm, "houserules")
    await town.refused(town.do(town.gm, "houserules", name="use", value="safe-havens"), "already")


async def test_a_rest_that_the_change_ends_in_another_group_rolls_the_bots_dice(town, crypt):
    rule = await upload(town, '[[rules]]\nwhen = "rest:short"\ntemp = "1d100"')
    await town.press(town.gm, rule, "Confirm")
    await crypt.adjust("Bran", hp=22, exhaustion=4)
    await crypt.rest("short")
    assert crypt.state.in_rest
    # In 2014 that exhaustion halves his 44 HP, so he has nothing left to heal.
    await town.do(town.gm, "houserules", [73], name="edition", value="2014")
    assert (crypt.state.rest, crypt["Bran"].temp) == (None, 73)


async def test_xceptional_has_one_rulebook_too(xceptional):
    t, setting = xceptional, xceptional.world.store.rulesets["xceptional"].settings[0]
    crypt = await thread_of(t)
    await move(t, "Bran", crypt)
    value = list(setting.values)[-1]
    await t.house(**{setting.name: value})
    assert not setting.is_preference and crypt.state.settings == {setting.name: value}


async def test_one_group_alone_stays_so_from_page_to_page(town, crypt):
    t = crypt
    form = await t.press(t.gm, await t.press(t.gm, await alone(t), "When this,"), "Add a counter")
    added = await t.submit(t.gm, form, "Dread", "2")
    await t.submit(t.gm, await t.press(t.gm, added, "Add a counter"), "Hope", "")
    assert "hope" in crypt.state.house_rules and town.state.house_rules == ""
    assert DIFFER in await town.do(town.bob, "houserules")


async def test_only_the_change_travels_between_groups_that_differ(town, crypt):
    await crypt.choose(crypt.gm, await alone(crypt), "Tick", "Secret", "Lingering")
    await town.house(**{"long.hp": "5"})
    await use(town, "breathers")
    await town.house(**{"long.hp": "usual"})
    assert crypt.state.settings == {"death_saves": "secret"}
    assert tomllib.loads(crypt.state.house_rules) == {"use": ["lingering-injuries", "breathers"]}
    assert tomllib.loads(town.state.house_rules) == {"use": ["breathers"]}


@pytest.mark.parametrize(("answer", "dies"), [("Confirm", True), ("This group alone", False)])
async def test_it_asks_before_killing_in_another_group(town, crypt, answer, dies):
    await crypt.adjust("Bran", exhaustion=4)
    change = town.do(town.gm, "houserules", name="exhaustion_kills", value="4")
    await town.press(town.gm, await town.refused(change, "Bran would die"), answer)
    assert town.state.settings == {"exhaustion_kills": "4"} and crypt["Bran"].dead == dies


async def test_undo_is_one_groups_own_and_says_that_they_now_differ(town, crypt):
    await town.house(potions="max")
    undone = await crypt.do(crypt.gm, "undo")
    assert (town.state.settings, crypt.state.settings) == ({"potions": "max"}, {})
    await crypt.refused(crypt.press(crypt.ann, undone, "Make them agree"), "Only a GM")
    asked = await crypt.refused(crypt.press(crypt.gm, undone, "Make them agree"), "max → rolled")
    await crypt.press(crypt.gm, asked, "Confirm")
    assert town.state.settings == crypt.state.settings == {}


async def test_a_move_says_so_and_either_groups_rules_can_win(town, crypt):
    await crypt.choose(crypt.gm, await alone(crypt), "Tick", "Lingering")
    moved = await move(town, "Mira", crypt)
    asked = await town.press(town.gm, moved, "Make them agree")
    await town.press(town.gm, await town.press(town.gm, asked, "Take theirs"), "Confirm")
    assert "lingering" in town.state.house_rules
    assert town.state.house_rules == crypt.state.house_rules


async def test_a_change_that_another_group_cannot_take_says_why(town, crypt):
    form = await town.press(town.gm, await alone(town), "When this,")
    await town.submit(town.gm, await town.press(town.gm, form, "Add a counter"), "Luck", "")
    change = town.do(town.gm, "houserules", name="long.hp", value="luck")
    await town.press(town.gm, await town.refused(change, "cannot take", "luck"), "This group alone")
    assert crypt.state.house_rules == "" and 'hp = "luck"' in town.state.house_rules


async def test_a_file_reaches_a_resting_group_whose_rest_keeps_its_rules(town, crypt):
    await crypt.adjust("Bran", hp=4)
    await crypt.rest("short")
    preview = await town.refused(upload(town, "[rests.short]\ndice = 0"), "every group")
    await town.press(town.gm, preview, "Confirm")
    assert "dice = 0" in crypt.state.house_rules and crypt.state.rest.approved_under is not None
