"""Editing and removing rules from their pages, and taking a file by a button."""

import re

import pytest
from msgspec.structs import replace

from bot.games.dnd5e.house_rules import checking
from bot.games.dnd5e.house_rules.loading import READY_MADE, house_rules
from bot.games.dnd5e.state import rules_of
from tests.support.fifth_edition import hurt, play_by, start, use

cases = pytest.mark.parametrize
OF_A_FILE = re.compile(r"rules\\?\[|rests\.|\bfile\b|heading|like =|\bkey\b")

TANGLED = """
failures_clear = "inn"
death_save_dc = "15 - luck"
[counters]
luck = 1
[rests.long]
hp = "luck"
[rests.inn]
like = "long"
[rests.suite]
like = "inn"
[[rules]]
name = "Room service"
when = "rest:suite"
temp = 1
[[rules]]
name = "Knocks"
when = "damaged"
roll_on = "knocks"
[[tables.knocks]]
luck = -1
"""


async def rules(t):
    return await t.press(t.gm, await t.do(t.gm, "houserules"), "When this,")


async def edit(t, page, menu, field, answer):
    return await t.submit(t.gm, await t.choose(t.gm, page, menu, field), answer)


async def test_a_rule_is_edited_a_field_at_a_time(world):
    t = await start(world, "5e")
    form = await t.press(t.gm, await rules(t), "Add a rule")
    page = await t.submit(t.gm, form, "critical", "injury", "Gash", "12", "")
    page = await edit(t, page, "an effect", "adds to max HP", "-5")
    page = await edit(t, page, "an effect", "exhaustion", "2")
    page = await edit(t, page, "the rest", "Constitution save", "")
    page = await edit(t, page, "the rest", "When", "takes damage")
    await edit(t, page, "the rest", "own words", "Every cut counts")
    await hurt(t, "Bran", 1)
    assert t["Bran"].exhaustion == 2
    assert [(injury.text, injury.max_hp) for injury in t["Bran"].injuries] == [("Gash", -5)]
    assert "Every cut counts. When someone takes damage" in await rules(t)


async def test_a_mistake_in_an_edit_or_a_stale_page_changes_nothing(world):
    t = await play_by(world, '[[rules]]\nwhen = "falls"\ninjury = "Limp"\nlasts = "1 day"')
    page, stale = [await t.choose(t.gm, await rules(t), "remove a rule", "Limp") for _ in "ab"]
    form = await t.choose(t.gm, page, "an effect", "Add an injury")
    assert list(form.fields.values()) == ["Limp"]
    asked = await t.refused(t.submit(t.gm, form, ""), "would do nothing")
    await t.submit(t.gm, await t.press(t.gm, asked, "Fix it"), "Sprain")
    await t.refused(t.press(t.gm, stale, "Remove this rule"), "changed or gone")


@cases(
    ("dropped", "named", "left"),
    [
        ("inn", ["stay until", "kind of rest Suite", "Room service"], "Knocks"),
        ("luck", ["death save needs 15 − luck", "Long rest: it heals", "Knocks table"], "Room"),
    ],
)
@pytest.mark.real_bot
async def test_what_is_in_the_way_is_named_and_one_button_removes_it(world, dropped, named, left):
    t = await play_by(world, TANGLED)
    before = t.state
    asked = await t.refused(t.do(t.gm, "houserules", name="drop", value=dropped), *named)
    assert not OF_A_FILE.search(asked.text)
    await t.press(t.gm, asked, "Remove these too")
    assert dropped in before.house_rules
    assert dropped not in f"{t.state.settings} {t.state.house_rules}"
    assert left in t.state.house_rules
    await t.do(t.gm, "undo")
    assert t.state == before


async def test_unticking_names_what_the_table_built_on_the_tick(world):
    t = await start(world, "5e")
    await use(t, "breathers")
    await t.house(**{"breather.hp": "2"})
    drop = t.do(t.gm, "houserules", name="drop", value="breathers")
    await t.press(t.gm, await t.refused(drop, "set for Breather"), "Remove this too")
    assert t.state.house_rules == ""


@cases(
    ("name", "value"),
    [
        ("counters.potions", "1"),
        ("counters.luck", "lots"),
        ("none.like", "long"),
        ("long.hp", "levle"),
        ("long.name", "Short rest"),
    ],
)
async def test_a_gm_with_no_file_gets_no_file_error(world, name, value):
    t = await start(world, "5e")
    seen = await t.refused(t.do(t.gm, "houserules", name=name, value=value))
    assert not OF_A_FILE.search(seen.text), seen


async def test_a_counter_is_changed_and_removed_from_its_page(world):
    t = await play_by(world, "[counters]\nluck = 1")
    page = await t.choose(t.gm, await rules(t), "remove a counter", "Luck")
    listed = await t.submit(t.gm, await t.press(t.gm, page, "Change its start"), "3")
    assert "luck = 3" in t.state.house_rules
    page = await t.choose(t.gm, listed, "remove a counter", "Luck")
    await t.press(t.gm, page, "Remove this counter")
    assert t.state.house_rules == ""


async def test_a_supply_is_made_and_removed_with_no_file(world):
    t = await start(world, "5e")
    form = await t.press(t.gm, await rules(t), "Add a counter")
    listed = await t.submit(t.gm, form, "Firewood", "3", "Yes")
    assert rules_of("5e", t.state).supplies == ("firewood",)
    form = await t.press(t.gm, listed, "Add a rule")
    page = await t.submit(t.gm, form, "without:firewood", "exhaustion")
    await edit(t, page, "the rest", "Where", "Wild")
    assert [rule.where for rule in rules_of("5e", t.state).rules] == ["wild"]
    page = await t.choose(t.gm, await rules(t), "remove a counter", "Firewood")
    asked = await t.refused(t.press(t.gm, page, "Remove this counter"), "The rule: When")
    await t.press(t.gm, asked, "Remove this too")
    assert t.state.house_rules == ""


@cases("ruleset", ["5e", "revisited"])
async def test_ready_made_rules_spelled_out_are_the_same_rules(world, ruleset):
    t = await play_by(world, f"use = {list(READY_MADE)}", ruleset)
    plain = await t.press(t.ann, await t.do(t.ann, "houserules"), "Download")
    (file,) = (await t.press(t.ann, plain, "Spell out")).message.attachments
    text = (await file.read()).decode()
    assert checking.from_file(ruleset, text).use == ()
    ticked = rules_of(ruleset, t.state)
    as_its_own = tuple(replace(rule, ready_made=False) for rule in ticked.rules)
    assert house_rules(ruleset, {}, text) == replace(ticked, rules=as_its_own)


@pytest.mark.real_bot
async def test_a_button_takes_a_file(world):
    t = await start(world, "5e")
    form = await t.press(t.gm, await t.do(t.gm, "houserules"), "Upload")
    file = {"0": [("rules.toml", b'potions = "max"')]}
    preview = await t.refused(t._step(t.gm.submit_modal(form.result, file), ()), "these rules?")
    await t.press(t.gm, preview, "Confirm")
    assert t.state.settings == {"potions": "max"}


async def test_making_a_built_in_kind_like_the_usual_resets_nothing_else(world):
    t = await play_by(world, "[rests.long]\nhp = 5")
    await t.refused(t.do(t.gm, "houserules", name="long.like", value="usual"))
    assert "hp" in t.state.house_rules
