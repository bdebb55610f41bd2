"""A first character, and the buttons that lead to all that is a player's."""

import pytest

from tests.support.table import BRAN

cases = pytest.mark.parametrize


@pytest.fixture(params=["5e", "revisited"])
async def fifth(request, world):
    return await world.server.table(request.param)


@pytest.fixture(params=["5e", "revisited", "xceptional"])
async def t(request, world):
    table = await world.server.table(request.param)
    table.is_fifth = request.param != "xceptional"
    for who, name in ((table.ann, "Bran"), (table.bob, "Mira")):
        await table.create(who, name, *(BRAN if table.is_fifth else "33322"))
    return table


async def typed(t, *answers):
    return await t.submit(t.ann, await t.do(t.ann, "character create", name="Odo"), *answers)


async def my_sheet(t):
    return await t.press(t.ann, await t.do(t.ann, "help"), "My sheet")


async def more(t, label):
    return await t.press(t.ann, await t.press(t.ann, await my_sheet(t), "More…"), label)


@cases(
    ("answers", "words"),
    [
        (("60", "1d10", "+2", "0", ""), "1d10 with Con +2 gives 3 to 12"),
        (("12", "5d10", "+2", "0", ""), "15 to 60"),
        (("44", "5d10", "+2", "0", "1"), "kit has 10 uses"),
        (("9", "1d8", "+1", "14", ""), "not a score"),
    ],
)
async def test_a_value_that_looks_wrong_is_asked_about(fifth, answers, words):
    t = fifth
    asked = await t.refused(typed(t, *answers), words)
    form = await t.press(t.ann, asked, "Fix it")
    assert form.fields["Max HP"] == answers[0]
    await t.press(t.ann, asked, "Go ahead")
    assert (t["Odo"].max_hp, t["Odo"].kits) == (int(answers[0]), int(answers[4] or 0))


@cases(
    "answers",
    [
        ("18", "1d12", "+3", "0", ""),  # a hill dwarf with Tough
        ("5", "5d6", "-3", "-1", "2"),  # never under 1 a level
        ("19", "3d8 + 2d6", "+1", "+11", "10"),  # expertise, and Wisdom 20
        ("480", "20d12", "+7", "+17", "20"),  # every die at its most, Tough, dwarf and Fortitude
    ],
)
async def test_a_plausible_sheet_goes_straight_through(fifth, answers):
    assert "Odo joins" in await typed(fifth, *answers)


async def test_an_edit_is_asked_only_about_what_it_makes_odd(fifth):
    t = fifth
    await t.create(t.ann, "Odo", "60", "1d10", "+2", "0", "2")
    form = await t.do(t.ann, "character edit")
    assert not (await t.submit(t.ann, form, None, None, None, "+3", "1")).private
    form = await t.do(t.ann, "character edit")
    await t.insist(t.ann, t.submit(t.ann, form, "600"))
    assert t["Odo"].max_hp == 600


async def test_the_bard_is_told_of_traits(fifth):
    t = fifth
    joined = await typed(t, *BRAN)
    assert "Song of Rest" in joined
    menu = await t.press(t.ann, joined, "Traits")
    await t.press(t.ann, await t.choose(t.ann, menu, "trait", "Song"), "d6")
    assert t["Odo"].traits.song_of_rest == 6


@pytest.mark.real_bot
async def test_one_sheets_buttons_all_work_in_turn_and_only_for_its_player(t):
    sheet = await t.do(t.bob, "character sheet", character="Bran")
    assert sheet.buttons == ["Edit", *["Traits"] * t.is_fifth, "Orders", "Away", "More…"]
    for label in sheet.buttons[:-1]:
        await t.refused(t.press(t.bob, sheet, label), "not your")
    assert (await t.press(t.bob, sheet, "More…")).buttons == ["Odds", "Log"]
    for value in ("45", "46") if t.is_fifth else ("4", "2"):
        assert "edited" in await t.submit(t.ann, await t.press(t.ann, sheet, "Edit"), value)
    assert "Bran is away" in await t.press(t.ann, sheet, "Away")
    assert "standing orders" in await t.press(t.ann, sheet, "Orders")
    assert "Bran is back" in await t.press(t.ann, await my_sheet(t), "Bring back")


@pytest.mark.real_bot
async def test_a_player_renames_only_their_own(t):
    taken = await t.refused(t.submit(t.ann, await more(t, "Rename"), "mira"), "already")
    await t.submit(t.ann, await t.press(t.ann, taken, "Fix it"), "Brandt")
    await t.refused(t.do(t.bob, "character edit", character="Brandt", name="Oaf"), "not your")
    assert "Brandt is renamed Bram" in await t.do(t.ann, "character edit", name="Bram")
    assert [c.name for c in t.state.characters.values()] == ["Bram", "Mira"]


@pytest.mark.real_bot
async def test_help_leads_to_odds_the_log_and_undo(t):
    assert "Odds for Bran" in await more(t, "Odds")
    assert "Log: Bran" in await more(t, "Log")
    await t.do(t.ann, "character edit", name="Bram")
    await t.refused(t.press(t.bob, await t.do(t.bob, "help"), "Undo"), "Mira joins")
    asked = await t.refused(t.press(t.ann, await t.do(t.ann, "help"), "Undo"), "renamed Bram")
    await t.press(t.ann, asked, "Confirm")
    assert t["Bran"]


@pytest.mark.real_bot
async def test_a_benched_second_character_is_reached_from_help(t):
    await t.create(t.ann, "Odo", *(BRAN if t.is_fifth else "33322"))
    await t.do(t.ann, "character away", character="Odo")
    which = await t.press(t.ann, await t.do(t.ann, "help"), "Sheets")
    assert "Bring back" in (await t.press(t.ann, which, "Odo")).buttons


@pytest.mark.real_bot
async def test_kits_from_the_sheet(revisited):
    t = revisited
    await t.submit(t.ann, await more(t, "Kits"), "10")
    await t.submit(t.ann, await more(t, "Kits"), "3", "Mira")
    assert (t["Bran"].kits, t["Mira"].kits) == (7, 13)
    await t.refused(t.submit(t.ann, await more(t, "Kits"), "lots"), "Nothing was saved")


@pytest.mark.real_bot
async def test_how_to_get_a_file_comes_before_the_file(t):
    words = ("Export Data", "Public") if t.is_fifth else ("/character create",)
    await t.refused(t.do(t.cy, "character import"), *words)
    assert ("How to import" in (await t.do(t.cy, "help")).buttons) == t.is_fifth


@pytest.mark.real_bot
async def test_help_leads_to_the_house_rules(t):
    page = await t.press(t.gm, await t.do(t.gm, "help"), "House rules")
    assert "House rules: " in await t.press(t.gm, page, "Open house rules")
