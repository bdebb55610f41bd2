"""/exhaustion, the clock, an ambush and downtime."""

import pytest

from tests.support.fifth_edition import clock, give, hurt, start, use


@pytest.mark.real_bot
async def test_a_forced_march(plain, edition):
    seen = await plain.do(plain.gm, "exhaustion", levels=1, character="party")
    effect = {"2014": "disadvantage on checks", "2024": "−2 on d20 rolls"}[edition]
    assert seen.text.count(effect) == 1
    await plain.do(plain.ann, "exhaustion", levels=3)
    assert (plain["Bran"].exhaustion, plain["Bran"].hp) == (4, {"2014": 22, "2024": 44}[edition])
    await plain.do(plain.gm, "exhaustion", levels=-2, character="party")
    assert (plain["Bran"].exhaustion, plain["Mira"].exhaustion) == (2, 0)
    assert "Mira loses 1 level" in await plain.do(plain.ann, "log")


async def test_exhaustion_kills_only_after_confirm(table):
    step = table.do(table.gm, "exhaustion", levels=6, character="Bran")
    await table.press(table.gm, await table.refused(step, "Bran would die"), "Confirm")
    assert table["Bran"].dead


@pytest.mark.parametrize(
    ("duration", "time"),
    [("20:00", "Day 1, 20:00"), ("8pm", "Day 1, 20:00"), ("08:00", "Day 2, 08:00")],
)
async def test_advancing_to_a_time_of_day(table, duration, time):
    assert time in await table.do(table.gm, "time advance", duration=duration)
    assert clock(table) == time


@pytest.mark.parametrize(
    ("who", "command", "options", "reason"),
    [
        ("ann", "exhaustion", {"levels": -1}, "Only a GM"),
        ("ann", "exhaustion", {"levels": 1, "character": "party"}, "not your"),
        ("ann", "exhaustion", {"levels": 0}, "changes nothing"),
        ("ann", "exhaustion", {"levels": 7}, "−6 to 6"),
        ("gm", "exhaustion", {"levels": -1, "character": "party"}, "no exhaustion"),
        ("ann", "time advance", {"duration": "20:00"}, "Only a GM"),
        ("gm", "time advance", {"duration": "25:00"}, "not a time of day"),
        ("ann", "time skip", {"days": 7}, "Only a GM"),
        ("gm", "time skip", {"days": 366}, "1 to 365"),
    ],
)
async def test_bad_input(world, who, command, options, reason):
    table = await start(world, "5e")
    await table.refused(table.do(getattr(table, who), command, **options), reason)


async def test_resume_asks_for_the_rest_again_as_it_was(table):
    await table.do(table.ann, "rest", kind="short", hours=2)
    await table.choose(table.gm, table.card, "leave out", "Mira")
    interrupted = await table.press(table.gm, table.card, "Interrupt")
    await hurt(table, "Bran", 9)
    await table.refused(table.press(table.ann, table.card, "Resume"), "Only a GM")
    await table.press(table.gm, interrupted, "Resume")
    assert "left out" in table.card_text and "35/44" in table.card_text
    await table.press(table.gm, table.card, "Approve")
    assert clock(table) == "Day 1, 10:00"


@pytest.mark.real_bot
async def test_a_week_off_is_rolled_by_the_bot_even_with_real_dice(world):
    table = await start(world, "revisited", dice="table")
    await give(table, "Bran", periapt=True)
    await hurt(table, "Bran", 20, kind="drain")
    await table.do(table.ann, "exhaustion", levels=2)
    seen = await table.do(table.gm, "time skip", [3, 2], days=7)  # 24 + 3, then 10 and 8
    assert "24 → 44/44" in seen and clock(table) == "Day 8, 08:00"
    assert (len(table["Bran"].dice_left), table["Bran"].exhaustion) == (5, 0)
    assert "Night 1" in await table.do(table.ann, "log")


async def test_the_last_night_of_a_skip_spends_no_dice(world):
    table = await start(world, "revisited")
    await hurt(table, "Bran", 43)
    await table.do(table.gm, "time skip", [1] * 5, days=2)
    assert (table["Bran"].hp, len(table["Bran"].dice_left)) == (1 + 3 + 15 + 3, 5)


async def test_a_skip_waits_for_the_dying_and_passes_over_the_away(table):
    await hurt(table, "party", 33)
    await table.refused(table.do(table.gm, "time skip", days=1), "dying: Mira")
    await table.do(table.gm, "character away", character="Mira")
    await table.do(table.gm, "time skip", days=1)
    assert table["Mira"].dying and table["Bran"].hp > 11


@pytest.mark.parametrize(
    ("edition", "dusk", "morning"),
    [("2024", "08:00", "06:00"), ("2024", "22:00", "07:00"), ("2014", "22:00", "06:00")],
)
async def test_a_camp_waits_for_the_stable_if_it_needs_1_hp(world, edition, dusk, morning):
    t = await start(world, "5e", edition=edition)
    await use(t, "safe-havens")
    if dusk != "08:00":
        await t.do(t.gm, "time advance", duration=dusk)
    await t.adjust("Bran", [1], state="stable")
    await t.rest("camp")
    assert clock(t) == f"Day 2, {morning}" and t["Bran"].hp == 1
    await t.press(t.ann, t.card, t.card_buttons[0], [10, 10, 10, 10])
    assert t["Bran"].hp == 44 and t["Bran"].dice_spent == 4
