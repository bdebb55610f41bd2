"""Read into Respite on a message with HP, and the same text pasted into Update HP."""

import pytest

from tests.support.avrae import read, read_and_save, tracker
from tests.support.parties import hit_points, party
from tests.support.table import BRAN

FIGHT = tracker(
    "Bran Stonefist <17/44 HP, 4 temp> (AC 16, Rage [8 rounds])",
    "WO1 <Bloodied>",
    "mira <-6/33 HP> (AC 12)",
    "Kestrel <Injured>",
    "Odo <5/31 HP>",
)


@pytest.mark.real_bot
async def test_the_gm_sees_before_and_after_and_saves_in_one_step_of_undo(t):
    preview = await t.refused(read(t, t.gm, FIGHT), "44 → 17/44 · Temp 0 → 4", "33 → 0/33, dying")
    assert "**Kestrel**: HP hidden" in preview and "31 there and 27 here" in preview
    assert "No match in /party: “WO1”." in preview
    saved = await t.press(t.gm, preview, "Save")
    assert not saved.private and "Death save" in saved.buttons
    assert hit_points(t) == [17, 0, 21, 27] and t["Bran Stonefist"].temp == 4
    await t.do(t.gm, "undo")
    assert hit_points(t) == [44, 33, 21, 27]


async def test_a_player_saves_only_their_own(t):
    await t.press(t.ann, await read(t, t.ann, FIGHT), "Save")
    assert hit_points(t) == [17, 33, 21, 27]
    refused = await t.refused(read(t, t.outsider, FIGHT), "not your character")
    assert not refused.buttons


@pytest.mark.parametrize(
    "message",
    [
        {"content": "Mira: 22/33 (3 temp) (-8)"},
        {"footer": {"text": "WO1: <Dead>\nMira: <22/33 HP, 3 temp> (-8)"}},
        {
            "author": {"name": "Mira"},
            "fields": [{"name": "Hit Points", "value": "22/33 (3 temp)", "inline": True}],
        },
        {"footer": {"text": "Mira: 30/33 (5 temp) (-3 HP)\nMira: 22/33 (3 temp) (-8 HP)"}},
        {
            "title": "Mira took a Short Rest!",
            "fields": [{"name": "Hit Points", "value": "22/33 (3 temp)"}],
        },
        {
            "title": "Mira took a Long Rest!",
            "fields": [{"name": "Hit Points", "value": "22/33 (3 temp) (+9 HP)"}],
        },
        {"content": "  12: Heroes\n     - Pony <Healthy> \n     - Mira <22/33 HP, 3 temp> (AC 9)"},
    ],
    ids=["hp", "attack", "status", "two hits out of a fight", "short rest", "long rest", "group"],
)
async def test_each_kind_of_message(t, message):
    await t.press(t.bob, await read(t, t.bob, **message), "Save")
    assert (t["Mira"].hp, t["Mira"].temp) == (22, 3)


@pytest.mark.parametrize(
    "change",
    ["-8", "+9 HP", "-3 temp", "-3 temp, -5 HP", "+5 HP, 4 overflow", "2d4 (2, **1**) + 2 = `5`"],
)
@pytest.mark.parametrize(
    "form",
    ["Mira: 22/33 ({})", "Mira: <22/33 HP> ({})", "Mira took a Long Rest!\nHit Points\n22/33 ({})"],
)
async def test_the_change_after_the_hp_is_passed_over(t, form, change):
    await t.adjust("Mira", temp=1)
    await t.submit(t.bob, await t.do(t.bob, "hp"), form.format(change))
    assert (t["Mira"].hp, t["Mira"].temp) == (22, 0)


async def test_a_group_too_large_for_the_tracker_is_named(t):
    crowd = "Heroes (8 combatants)"
    await t.refused(read(t, t.gm, tracker(crowd, "GO1 <Dead>")), "group “Heroes”", "!g hp")
    await t.refused(read(t, t.gm, tracker(crowd)), "group “Heroes”")
    fight = tracker(crowd, "Odo <5/27 HP>")
    await t.refused(read(t, t.gm, fight), "group “Heroes”", "Not found: Bran")
    assert "group “Heroes”" in await t.submit(t.gm, await t.do(t.gm, "hp"), fight)
    assert "Heroes" not in await read(t, t.dee, fight)


MISSPELT = tracker("Brann Stonefist <17/44 HP>", "Mira <9/33 HP>", "WO1 <Dead>", "Odo <5/27HP>")
UNMATCHED = (
    "Not found: Bran Stonefist, Kestrel and Odo.",
    "No match in /party: “Brann Stonefist” and “WO1”.",
    "No HP that I can read: “Odo”.",
)


async def paste(t, text):
    return await t.submit(t.gm, await t.do(t.gm, "hp"), text)


async def test_what_found_no_match_is_named_before_and_after_saving(t):
    preview = await t.refused(read(t, t.gm, MISSPELT), *UNMATCHED)
    saved = await t.press(t.gm, preview, "Save")
    assert all(sentence in saved for sentence in UNMATCHED)
    assert hit_points(t) == [44, 9, 21, 27]
    await t.refused(paste(t, MISSPELT), "nothing changed", *UNMATCHED)


@pytest.mark.parametrize("resting", [False, True])
async def test_a_paste_names_what_found_no_match(t, resting):
    if resting:
        await t.adjust("Mira", hp=20)
        await t.rest("short")
    saved = await paste(t, MISSPELT)
    assert all(sentence in saved for sentence in UNMATCHED)
    assert hit_points(t) == [44, 9, 21, 27]


async def test_a_tracker_is_expected_to_have_everyone_and_one_characters_hp_is_not(t):
    saved = await paste(t, tracker("Mira <9/33 HP>", "Odo <5/27 HP>"))
    assert "Not found: Bran Stonefist and Kestrel." in saved
    assert "Kestrel" not in await paste(t, "Mira: 8/33 (-1)")


async def test_a_crowd_is_named_to_the_last(t):
    crowd = [f"Goblin archer number {n} <Dead>" for n in range(80)]
    saved = await paste(t, tracker("Mira <9/33 HP>", *crowd))
    assert all(f"“Goblin archer number {n}”" in saved for n in range(80))


@pytest.mark.parametrize(
    "line",
    [
        "\x1b[1;32mMira\x1b[0m <9/33 HP>",
        "[1;32mMira[0m <9/33 HP>",
        "\x1b[38;5;10mMira\x1b[m <\x1b[31m9\x1b[0m/33 HP> (Bless [10m])",
    ],
)
async def test_colour_codes_hide_nothing(t, line):
    await paste(t, tracker(line, "Odo <5/27 HP>").replace("```md", "```ansi"))
    assert hit_points(t) == [44, 9, 21, 5]


async def test_nothing_to_read_says_what_was_looked_for(t):
    await t.refused(read(t, t.gm, "Roll for initiative!"), "tracker", "!g hp", "!sheet")
    await t.refused(read(t, t.gm, tracker("Wren <3/9 HP>")), "No match in /party: “Wren”")


async def test_xceptional_has_no_use_for_it(world):
    t = await party(world, "xceptional")
    await t.refused(read(t, t.gm, FIGHT), "Xceptional, which has no use for that")


@pytest.mark.parametrize(
    "combatants",
    [
        ["Mirabel <3/33 HP>"],
        ["Mira's Owl <3/33 HP>"],
        ["Evil Mira <3/33 HP>"],
        ["Mira 2 <3/33 HP>"],
        ["Mira Simulacrum <3/16 HP>"],
        ["Mira Dawn <3/33 HP>", "Mira Dusk <4/33 HP>"],
        ["Mira <3/33 HP>", "Mira <4/33 HP>"],
        ["Mira <3/33 HP>", "Ｍｉｒａ <4/33 HP>"],
        ["Mira <Injured>", "Mira Clone <4/33 HP>"],
        ["Mira <300 HP>"],
    ],
    ids=str,
)
async def test_nobody_gets_hp_that_may_be_someone_elses(t, combatants):
    assert not (await t.refused(read(t, t.gm, tracker(*combatants)))).buttons


async def test_a_shorter_or_longer_name_is_saved_only_when_asked_for(t):
    fight = tracker("Bran <17/44 HP>", "Mira Dawn <9/33 HP>", "Odo <5/27 HP>")
    await t.press(t.gm, await t.refused(read(t, t.gm, fight), "“Bran”", "“Mira Dawn”"), "Save")
    assert hit_points(t) == [44, 33, 21, 5]
    await t.press(t.gm, await read(t, t.gm, fight), "Save, with Bran Stonefist and Mira")
    assert hit_points(t) == [17, 9, 21, 5]
    await t.create(t.cy, "Bran Oakheart", *BRAN)
    await t.refused(read(t, t.gm, tracker("Bran <1/44 HP>")), "No match in /party: “Bran”")


async def test_a_maximum_that_avrae_has_not_raised_is_a_question(t):
    await t.adjust("Odo", aid=5)
    asked = await t.refused(read(t, t.dee, tracker("Odo <5/27 HP>")), "27 there and 32 here")
    assert asked.buttons == ["Yes, save Odo", "Cancel"]


async def test_hp_above_the_maximum_is_the_maximum_and_no_temporary_hp_is_none(t):
    await t.adjust("Odo", hp=3, temp=5)
    await read_and_save(t, t.dee, "Odo <30/27 HP>")
    assert (t["Odo"].hp, t["Odo"].temp) == (27, 0)


async def test_it_never_revives_even_from_an_earlier_preview(t):
    fight = tracker("Odo <5/27 HP>", "Mira <9/33 HP>")
    preview = await read(t, t.gm, fight)
    await t.adjust("Odo", state="dead")
    again = await t.refused(t.press(t.gm, preview, "Save"), "has changed", "never revives")
    await t.press(t.gm, again, "Save")
    assert t["Odo"].dead and t["Mira"].hp == 9


async def test_early_in_a_rest_it_is_hp_before_the_rest_as_in_update_hp(world):
    by_hand, by_reading = [await party(world, "revisited") for _ in range(2)]
    for t in (by_hand, by_reading):
        await t.do(t.gm, "damage", character="party", amount=15)
        await t.rest("long")
    await by_hand.do(t.ann, "hp", value=3)
    preview = await read(t, t.ann, tracker("Bran Stonefist <3/44 HP>"))
    assert "29 → 3/44" in preview and "before the rest" in preview
    await t.press(t.ann, preview, "Save")
    assert t["Bran Stonefist"] == by_hand["Bran Stonefist"] and t["Bran Stonefist"].hp > 3


async def test_a_preview_from_before_a_rest_does_not_wipe_out_the_rest(world):
    t = await party(world, "5e")
    await t.adjust("Odo", hp=9)
    preview = await read(t, t.dee, tracker("Odo <5/27 HP>"))
    await t.rest("long")
    await t.refused(t.press(t.dee, preview, "Save"), "has changed", "27 → 5/27")


@pytest.mark.real_bot
async def test_only_the_saved_numbers_are_stored(t):
    await read_and_save(t, t.gm, "Odo <5/27 HP> (a secret note)", "Strahd <90/144 HP>")
    stored = "\n".join(t.world.dump())
    for word in ("secret note", "Strahd"):
        assert word not in stored and word.encode().hex().upper() not in stored


@pytest.mark.parametrize("layout", ["{paste}", "{form}\n{paste}", "{form}{paste}", "{paste}{form}"])
@pytest.mark.parametrize("paste", [FIGHT, "Bran Stonefist: 17/44 (4 temp) (-27)"])
async def test_update_hp_takes_the_same_text_wherever_it_is_pasted(t, layout, paste):
    form = await t.do(t.ann, "hp")
    (text,) = form.fields.values()
    assert not (await t.submit(t.ann, form, layout.format(form=text, paste=paste))).private
    assert hit_points(t) == [17, 33, 21, 27] and t["Bran Stonefist"].temp == 4


async def test_a_paste_names_whom_it_left_and_drops_nothing_that_was_typed(t):
    await t.refused(t.submit(t.gm, await t.do(t.gm, "hp"), f"Kestrel: 4\n{FIGHT}"), "is typed")
    assert "HP hidden" in await t.submit(t.gm, await t.do(t.gm, "hp"), FIGHT)
    near = t.submit(t.ann, await t.do(t.ann, "hp"), tracker("Bran <1/44 HP>"))
    await t.press(t.ann, await t.refused(near), "Yes, save")
    assert hit_points(t) == [1, 0, 21, 27]
