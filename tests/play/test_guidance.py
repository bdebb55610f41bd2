"""/help and /houserules."""

import re

import pytest

from bot.catalogue import RULESETS
from bot.engine.actions import Help
from bot.play import help
from bot.ui.markup import escape
from tests.wire.model import as_read

KEYS = [ruleset.key for ruleset in RULESETS]
FIFTH_EDITION = {
    *("character import", "character traits", "time advance"),
    *("kits", "supplies", "do", "exhaustion"),
}


@pytest.mark.parametrize("ruleset", KEYS)
@pytest.mark.real_bot
async def test_help_reaches_every_command_in_one_press_and_names_no_other(world, ruleset):
    t = await world.server.table(ruleset)
    first = await t.do(t.ann, "help")
    pages = [first.text]
    for label in first.buttons[first.buttons.index("Characters") :]:
        page = await t.press(t.ann, await t.do(t.ann, "help"), label)
        assert page.private and "Start" in page.buttons
        pages.append(page.text)
    named = set(re.findall(r"^/([a-z ]+):", "\n".join(pages), re.MULTILINE))
    commands = world.env.bot.tree.walk_commands()
    every = {c.qualified_name for c in commands if not hasattr(c, "commands")}
    assert named == every - (FIFTH_EDITION if ruleset == "xceptional" else set())


@pytest.mark.parametrize("ruleset", KEYS)
@pytest.mark.real_bot
async def test_help_offers_imports_only_where_there_are_any(world, ruleset):
    t = await world.server.table(ruleset)
    page = await t.press(t.ann, await t.do(t.ann, "help"), "Characters")
    assert ("How to import" in page.buttons) == (ruleset != "xceptional")


def test_the_help_buttons_of_0_4_0_open_their_pages_whatever_those_are_titled(monkeypatch):
    released = ["Characters", "Look things up", "House rules", "For the GM", "For admins"]
    monkeypatch.setattr(help, "_TITLES", {key: f"On {key}" for key in help._TITLES})
    assert [button.move for button in help.page_buttons()] == [Help(key) for key in released]
    assert [help.topic_page(key, None).title for key in released] == [f"On {k}" for k in released]


@pytest.mark.real_bot
async def test_help_starts_with_the_commands_that_house_rules_bring_in(revisited):
    t = revisited

    async def named():
        return set(re.findall(r"^/([a-z]+):", (await t.do(t.ann, "help")).text, re.MULTILINE))

    usual = await named()
    await t.do(t.gm, "houserules", name="use", value="rations")
    assert await named() - usual == {"supplies"}
    await t.do(t.gm, "houserules", name="use", value="foraging")
    assert await named() - usual == {"supplies", "do"}


@pytest.mark.real_bot
async def test_help_tells_the_player_of_a_dead_character_to_make_another(revisited):
    t = revisited
    (hers,) = [c for c in t.state.characters.values() if c.owner == t.ann.id]
    await t.adjust(hers.name, state="dead")
    assert t.state.characters[hers.id].sheet.dead
    assert "Next: Make a new character" in await t.do(t.ann, "help")


@pytest.mark.real_bot
async def test_help_says_what_to_do_next(revisited):
    t = revisited
    assert "Next: Make your character" in await t.do(t.cy, "help")
    assert "Next: Record wounds" in await t.do(t.ann, "help")
    await t.do(t.ann, "rest", kind="long")
    assert "Next: Waiting for a GM to approve" in await t.do(t.ann, "help")


@pytest.mark.parametrize("ruleset", RULESETS, ids=KEYS)
async def test_every_house_rule_is_a_sentence_and_can_be_changed_from_the_menu(world, ruleset):
    t = await world.server.table(ruleset.key)
    for setting in ruleset.settings:
        default, other, *_ = [*setting.values, "12"]
        listing = await t.do(t.gm, "houserules")
        menus = [c for c in listing.controls if "options" in c]
        (menu,) = [m for m in menus if any(o["value"] == setting.name for o in m["options"])]
        assert re.fullmatch(r"[A-Z0-9].* .*\.", setting.values[default])
        asked = await t.choose(t.gm, listing, menu["placeholder"], f"{setting.about} (")
        changed = await (
            t.submit(t.gm, asked, other) if asked.form else t.press(t.gm, asked, other)
        )
        assert not changed.private and as_read(escape(setting.sentence(other))) in changed
        assert t.state.settings[setting.name] == other


async def test_a_player_sees_the_choices_and_can_change_none(revisited):
    t = revisited
    for about, words in (("Taking half", "half of max HP"), ("How hard Medicine", "from 1 to 30")):
        listing = await t.do(t.ann, "houserules")
        shown = await t.refused(t.choose(t.ann, listing, "See", about), words)
        assert shown.buttons == ["Back"]


async def test_a_number_out_of_range_is_refused(revisited):
    t = revisited
    form = await t.do(t.gm, "houserules", name="medicine")
    await t.refused(t.submit(t.gm, form, "31"), "from 1 to 30")
    await t.refused(t.do(t.gm, "houserules", name="dice", value="bot"), "already")
