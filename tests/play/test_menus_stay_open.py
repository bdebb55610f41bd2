"""A private menu is redrawn in its place after a change, and the table is told as well."""

import pytest

from tests.support.fifth_edition import start
from tests.support.seen import controls_of, text_of

cases = pytest.mark.parametrize


def redrawn(seen, opened, told):
    """Return the menu, having checked that it is the same message, beside one public card."""
    menu, card = seen.messages
    assert menu.ephemeral and menu.id == opened.message.id
    assert not card.ephemeral and told in text_of(card)
    return menu


def ticked(menu):
    return [o["label"] for o in controls_of(menu)[0]["options"] if o.get("default")]


@cases("ruleset", ["5e", "revisited"])
@cases("resting", [False, True])
async def test_ticks_are_redrawn_and_can_be_changed_again(world, ruleset, resting):
    t = await start(world, ruleset)
    if resting:
        await t.adjust("Bran", hp=5)
        await t.rest("short")
    panel = await t.do(t.gm, "houserules")
    menu = redrawn(await t.choose(t.gm, panel, "Tick", "Secret"), panel, "House rule changed")
    assert ticked(menu) == ["Secret death saves"]
    menu = redrawn(await t.choose(t.gm, menu, "Tick", "rations"), panel, "House rule changed")
    assert ticked(menu) == ["Daily rations in the wild"] and t.state.settings == {}


@cases("ruleset", ["5e", "revisited", "xceptional"])
async def test_a_setting_leads_back_to_the_panel(world, ruleset):
    t = await world.server.table(ruleset)
    panel = await t.do(t.gm, "houserules")
    prompt = "Change a house" if ruleset == "xceptional" else "How this table"
    back = await t.press(t.gm, await t.choose(t.gm, panel, prompt, "(bot)"), "Back")
    changed = await t.press(t.gm, await t.choose(t.gm, back, prompt, "(bot)"), "table")
    menu = redrawn(changed, panel, "bot → table")
    assert "bot" in (await t.choose(t.gm, menu, prompt, "(table)")).buttons


async def test_the_list_of_rules_stays_open_after_its_form(revisited):
    t = revisited
    rules = await t.press(t.gm, await t.do(t.gm, "houserules"), "When this,")
    added = await t.submit(t.gm, await t.press(t.gm, rules, "Add"), "critical", "exhaustion")
    menu = redrawn(added, rules, "House rule changed")
    removed = await t.press(t.gm, menu, "Remove this rule")
    assert "None yet" in text_of(redrawn(removed, rules, "No longer"))


async def test_a_typed_change_opens_no_menu(revisited):
    t = revisited
    assert len((await t.do(t.gm, "houserules", name="use", value="rations")).messages) == 1
    assert len((await t.do(t.ann, "character traits", trait="chef")).messages) == 1


async def test_traits(revisited):
    t = revisited
    opened = await t.do(t.ann, "character traits")
    menu = redrawn(await t.choose(t.ann, opened, "trait", "Chef"), opened, "Bran has Chef")
    sung = await t.press(t.ann, await t.choose(t.ann, menu, "trait", "Song"), "d6")
    assert text_of(redrawn(sung, opened, "Song of Rest d6")).count("✅") == 2


@cases("ruleset", ["5e", "revisited", "xceptional"])
async def test_orders(world, ruleset):
    t = await world.server.table(ruleset)
    await t.create(t.ann, "Bran", *("33333" if ruleset == "xceptional" else ("9", "d8", "1", "0")))
    seen = opened = await t.do(t.ann, "character orders")
    menu = opened.controls[0]
    for option in menu["options"][::-1]:
        seen = await t.choose(t.ann, seen, menu["placeholder"], option["label"])
        assert seen.message.id == opened.message.id and ticked(seen.message) == [option["label"]]
