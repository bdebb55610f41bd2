"""Setting house rules from /houserules, with no file and no formula."""

import pytest

from bot.games.dnd5e.house_rules.loading import READY_MADE
from tests.support.fifth_edition import hurt, start, upload, use
from tests.support.seen import controls_of

cases = pytest.mark.parametrize


async def panel(table):
    return await table.do(table.gm, "houserules")


@cases("ruleset", ["5e", "revisited"])
@pytest.mark.real_bot
async def test_the_eight_commonest_are_eight_ticks_in_one_menu(world, ruleset):
    table = await start(world, ruleset)
    labels = [
        "Exhaustion on falling", "Secret death saves", "last until a long rest", "as an action",
        "Lingering injuries", "safe havens", "rations", "in armour",
    ]  # fmt: skip
    seen = await table.choose(table.gm, await panel(table), "Tick", *labels)
    assert not seen.private and (await panel(table)).text.count("✅") == 8
    assert table.state.settings == {
        "potions": "action-max",
        "death_saves": "secret",
        "failures_clear": "long",
    }
    await table.do(table.gm, "undo")
    assert (table.state.settings, table.state.house_rules) == ({}, "")


async def test_an_old_menu_changes_only_what_was_touched_in_it(world):
    table = await start(world, "5e", death_saves="secret")
    old = await panel(table)
    await use(table, "rations")
    await table.choose(table.gm, old, "Tick", "Two short")
    assert table.state.settings == {} and all(
        n in table.state.house_rules for n in ("rations", "two-short-rests")
    )


async def topics(table):
    return await table.press(table.gm, await panel(table), "More rules")


async def test_rival_ticks(world):
    table = await start(world, "5e", death_saves="secret")
    await table.refused(
        table.choose(table.gm, await topics(table), "Rests", "Gritty", "Epic"), "only one"
    )
    seen = await table.choose(table.gm, await topics(table), "dying", "Secret", "Blind")
    assert table.state.settings == {"death_saves": "blind"}
    assert "cannot go with “Secret death saves”" in seen


@cases("ruleset", ["5e", "revisited"])
async def test_every_ready_made_rule_is_under_one_topic(world, ruleset):
    page = await topics(await start(world, ruleset))
    menus = [control["options"] for control in controls_of(page.message) if "options" in control]
    labels = [option["label"] for options in menus for option in options]
    assert len(menus) == 4
    assert all(labels.count(label) == 1 for label, _ in READY_MADE.values())


@cases(
    ("ruleset", "topic", "labels"),
    [
        ("5e", "Rests", ["only by Hit Dice", "heals half"]),
        ("revisited", "Rests", ["all HP", "heals half"]),
        ("5e", "Rests", ["Gritty", "Two short"]),
        ("5e", "Rests", ["breathers", "Epic"]),
        ("revisited", "wild", ["in armour", "Sleepless"]),
    ],
)
async def test_ticks_that_clash_say_so_as_the_second_is_ticked(world, ruleset, topic, labels):
    table = await start(world, ruleset)
    assert "⚠️" not in await table.choose(table.gm, await topics(table), topic, labels[0])
    both = await table.choose(table.gm, await topics(table), topic, *labels)
    assert "⚠️" in both and "does not go with" in both


async def test_adding_changing_and_removing_a_kind(world):
    table = await start(world, "5e")
    form = await table.press(
        table.gm, await table.press(table.gm, await panel(table), "Kinds"), "Add"
    )
    added = await table.submit(table.gm, form, "Bad camp", "Long rest", "", "level")
    form = await table.choose(table.gm, added, "Change a field", "Hit Dice that come back")
    wrong = await table.refused(table.submit(table.gm, form, "levle"), "level")
    await table.submit(table.gm, await table.press(table.gm, wrong, "Fix it"), "1")
    await table.adjust("Bran", hp=4, d10=0)
    await table.rest("Bad camp")
    assert (table["Bran"].hp, len(table["Bran"].dice_left)) == (9, 1)
    kind = await table.press(
        table.gm, await table.press(table.gm, await panel(table), "Kinds"), "Bad camp"
    )
    await table.press(table.gm, await table.press(table.gm, kind, "Remove"), "Confirm")
    assert table.state.house_rules == ""


async def test_a_field_goes_back_to_the_usual(world):
    table = await start(world, "5e")
    await table.house(**{"Long.HP": "5"})
    await table.house(**{"long.hp": "usual"})
    assert table.state.house_rules == ""


async def test_adding_and_removing_a_rule(world):
    table = await start(world, "revisited")

    async def rules():
        return await table.press(table.gm, await panel(table), "When this,")

    form = await table.press(table.gm, await rules(), "Add")
    await table.submit(table.gm, form, "critical", "exhaustion", "", "", "")
    await hurt(table, "Bran", "1 crit")
    page = await table.choose(table.gm, await rules(), "remove a rule", "critical hit")
    await table.press(table.gm, page, "Remove this rule")
    await hurt(table, "Bran", "1 crit")
    assert table["Bran"].exhaustion == 1


@pytest.mark.real_bot
async def test_only_a_gm_changes_anything(world):
    table = await start(world, "5e")
    for name, value in (
        ("use", "rations"),
        ("long.hp", "1"),
        ("long.hp", "usual"),
        ("counters.luck", "1"),
    ):
        await table.refused(table.do(table.ann, "houserules", name=name, value=value), "Only a GM")
    await table.refused(upload(table, 'use = ["rations"]', table.ann), "Only a GM")


async def test_a_counter_and_an_injury_that_heals_need_no_file(world):
    table = await start(world, "5e")

    async def form(label):
        return await table.press(
            table.gm, await table.press(table.gm, await panel(table), "When this,"), label
        )

    await table.submit(table.gm, await form("Add a counter"), "Water", "4")
    rule = ("falls", "injury", "Limp for 1d4 days", "", "water > 3")
    await table.submit(table.gm, await form("Add a rule"), *rule)
    await table.refused(table.submit(table.gm, await form("Add a rule"), *rule), "already")
    await hurt(table, "Bran", 44, [2])
    assert [(i.text, i.ends_in) for i in table["Bran"].injuries] == [("Limp", 48 * 60)]


async def test_a_change_tells_only_what_differs_and_what_wins(world):
    table = await start(world, "5e")
    await table.house(**{"inn.like": "long"})
    seen = await table.do(table.gm, "houserules", name="Long HP", value="5")
    assert seen.lines[1:-1] == ["Long rest: it heals 5 HP.", "Inn: it heals 5 HP."]
    assert "set for Long rest wins" in await table.do(
        table.gm, "houserules", name="use", value="half-healing"
    )


async def test_an_injury_still_heals_once_its_kind_of_rest_has_gone(world):
    table = await start(world, "5e")
    await table.house(**{"inn.like": "long"})
    await table.adjust("Bran", injury="Limp until inn")
    await table.press(
        table.gm, await table.do(table.gm, "houserules", name="drop", value="inn"), "Confirm"
    )
    await table.rest("long")
    assert not table["Bran"].injuries


async def test_needing_fewer_successes_leaves_the_dying_one_short(world):
    table = await start(world, "5e", saves_to_live="5")
    await table.adjust("Bran", hp=0, successes=3)
    await table.house(saves_to_live=2)
    assert table["Bran"].dying and table["Bran"].successes == 1
