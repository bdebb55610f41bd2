"""Sleep, havens, supplies and travel, in both presets."""

import pytest

from tests.support.fifth_edition import clock, give, hurt, play_by, start, use
from tests.support.town import thread_of

cases = pytest.mark.parametrize


def packs(table, name="rations"):
    house = next(r for r in table.world.rulesets if r.key == "5e").bind(table.state).house
    return {c.name: c.sheet.counter_values(house)[name] for c in table.state.characters.values()}


def tired(table):
    return [c.sheet.exhaustion for c in table.state.characters.values()]


async def night(table, kind="camp"):
    await table.rest(kind)
    if table.state.rest:
        await table.press(table.gm, table.card, "Finish")


@pytest.fixture(params=["5e", "revisited"])
async def wild(world, request):
    table = await start(world, request.param)
    await use(table, "safe-havens", "rations")
    return table


async def test_a_table_that_sets_nothing_sees_nothing_new(table):
    seen = [await table.do(table.gm, "party", live=True), await table.do(table.ann, "rest")]
    await table.do(table.ann, "rest", kind="long", hours=8)
    shown = " ".join(
        [table.card_text, *table.card_buttons, *(s.text for s in seen), *seen[0].buttons]
    )
    words = ["wild", "haven", "supplies", "dawn"]
    assert [word for word in words if word in shown.lower()] == []
    await table.refused(table.do(table.ann, "supplies", amount="+1 rations"), "no supplies")
    await table.press(table.gm, table.card, "Deny")
    await table.house(use="rations")
    board = await table.do(table.gm, "party", live=True)
    await table.do(table.ann, "rest", kind="long", hours=8)  # which ends before dawn
    shown = " ".join([table.card_text, *table.card_buttons, board.text, *board.buttons])
    assert [word for word in words if word in shown.lower()] == words


async def test_a_camp_takes_a_day_unless_its_hours_are_given(wild):
    await night(wild)
    assert (clock(wild), packs(wild)) == ("Day 2, 06:00", {"Bran": 9, "Mira": 9})
    assert "Rations: 18, enough for 9 days" in wild.card_text
    await wild.do(wild.ann, "rest", kind="camp", hours=8)
    assert "ends before dawn" in wild.card_text and "In the wild" in wild.card_text


async def test_a_third_short_rest_warns_of_the_camp_that_it_would_spoil(world):
    table = await start(world, "revisited")
    await use(table, "safe-havens")
    for _ in range(2):
        await night(table, "short")
    await table.do(table.ann, "rest", kind="short")
    assert "so the rest “Camp” before 06:00 would restore nothing" in table.card_text


@pytest.mark.real_bot
async def test_a_long_rest_needs_a_haven(wild):
    offer = await wild.refused(wild.do(wild.ann, "rest", kind="long"), "only in a haven")
    assert offer.buttons == ["Short rest", "Camp"]
    asked = await wild.refused(wild.do(wild.gm, "rest", kind="long"), "reached a haven?")
    await wild.press(wild.gm, asked, "Yes: Long rest")
    assert wild.state.haven and "In a haven" in wild.card_text
    await wild.refused(wild.press(wild.ann, wild.card, "Into the wild"), "Only a GM")
    await wild.press(wild.gm, wild.card, "Into the wild")
    assert (wild.state.haven, wild.state.rest.kind) == (False, "camp")
    await wild.do(wild.gm, "undo")
    assert (wild.state.haven, wild.state.rest.kind) == (True, "long")


async def test_rules_and_formulas_know_the_place(world):
    rules = '[[rules]]\nwhen = "dawn"\nwhere = "wild"\nhp = -1\n[rests.long]\nhp = "5 * haven"'
    table = await play_by(world, rules)
    await hurt(table, "Bran", 20)
    await night(table, "long")
    assert table["Bran"].hp == 23
    await table.refused(table.do(table.gm, "party", where="moon"), "not a place")
    await table.do(table.gm, "party", where="In a Haven")
    await night(table, "long")
    assert table["Bran"].hp == 28


@cases("name", ["haven", "hours_awake", "days_without", "water", "where"])
async def test_a_tables_own_counter_keeps_its_name(world, name):
    rule = f'[[rules]]\nwhen = "dawn"\n{name} = 1\ntemp = "{name}"'
    table = await play_by(world, f'use = ["sleepless-nights"]\n[counters]\n{name} = 50\n{rule}')
    await night(table, "long")
    assert (table["Bran"].temp, packs(table, name)["Bran"], tired(table)) == (50, 51, [0, 0])
    assert (await table.do(table.ann, "party")).lines[1:3] == ["Day 2, 06:00", "💚 Bran · healthy"]


async def test_hours_awake_stand_still_on_the_bench(world):
    table = await play_by(world, '[[rules]]\nwhen = "dawn"\ntemp = "hours_awake"')
    await table.do(table.bob, "character away")
    await table.do(table.gm, "time advance", duration="10h")
    await table.do(table.bob, "character away", character="Mira")
    await table.do(table.gm, "time advance", duration="06:00")
    assert (table["Bran"].temp, table["Mira"].temp) == (22, 12)


@pytest.mark.real_bot
async def test_the_most_exhausted_eat_first(wild):
    await wild.create(wild.cy, "Odo", "27", "5d8", "+1", "+0", "")
    await wild.adjust("Odo", rations=2)
    await wild.adjust("Bran", rations=0)
    await wild.adjust("Mira", rations=0, exhaustion=2)
    await wild.house(approval="none")
    await wild.do(wild.ann, "rest", kind="camp")
    assert "Bran: would go without rations" in wild.card_text and not wild.state.in_rest
    assert {"Supplies…", "Reach a haven"} <= set(await wild.rest_buttons(wild.gm))
    await wild.press(wild.gm, wild.card, "Approve")
    assert (wild["Bran"].exhaustion, wild["Bran"].without) == (1, (("rations", 1),))
    assert not wild["Mira"].without


async def test_the_dead_give_and_the_benched_neither_eat_nor_give(wild):
    await wild.create(wild.cy, "Odo", "27", "5d8", "+1", "+0", "")
    await wild.do(wild.cy, "character away")
    await wild.adjust("Bran", rations=0)
    await wild.adjust("Mira", state="dead")
    await night(wild)
    assert packs(wild) == {"Bran": 0, "Mira": 9, "Odo": 10} and not wild["Bran"].exhaustion
    assert "Their pack gives 1 ration" in wild.card_text


async def test_days_without_counts_each_supply_apart(world):
    rule = '[[rules]]\nwhen = "without:oil"\ntemp = "days_without"'
    table = await play_by(world, f"[supplies]\nbread = 0\noil = 1\n{rule}")
    warning = await table.refused(table.do(table.gm, "time advance", duration="3 days"), "without")
    await table.press(table.gm, warning, "Go ahead")
    assert (table["Bran"].temp, dict(table["Bran"].without)) == (2, {"bread": 3, "oil": 2})
    await table.do(table.gm, "party", where="haven")
    assert not table["Bran"].without


@cases(
    "typed", ["+12 rations", "12 Rations", "rations +12", "+ 12 ration", "12", "12 days of rations"]
)
async def test_an_amount_as_people_type_it(world, typed):
    table = await play_by(world, 'use = ["rations"]')
    await table.do(table.ann, "supplies", amount=typed)
    assert packs(table) == {"Bran": 22, "Mira": 10}


async def test_bad_amounts_change_nothing(wild):
    await use(wild, "water")
    for options, reason in [
        ({"amount": "12"}, "Say which"),
        ({"amount": "rations"}, "not an amount"),
        ({"amount": "1d6 rations"}, "not an amount"),
        ({"amount": "3 arrows"}, "not a supply"),
        ({"amount": "0 water"}, "changes nothing"),
        ({"amount": "+1 rations, -11 water"}, "only 10 water"),
        ({"amount": "9999 water"}, "cannot carry"),
        ({"amount": "1 water", "character": "party"}, "not your character"),
        ({"amount": "-1 water", "give_to": "Mira"}, "above 0"),
    ]:
        await wild.refused(wild.do(wild.ann, "supplies", **options), reason)


async def test_a_skip_asks_before_anyone_goes_without_and_stops_before_they_die(wild):
    asked = await wild.refused(wild.do(wild.gm, "time skip", days=30), "Day 12, 06:00")
    assert "10 days skipped" in await wild.press(wild.gm, asked, "Skip 10 days")
    assert (packs(wild), tired(wild)) == ({"Bran": 0, "Mira": 0}, [0, 0])
    seen = await wild.insist(wild.gm, wild.do(wild.gm, "time skip", days=30))
    assert "would die on Day 17, 06:00" in seen
    assert (clock(wild), tired(wild)) == ("Day 16, 08:00", [5, 5])


async def test_days_in_a_haven_ask_whether_the_party_stays(wild):
    await wild.do(wild.gm, "party", where="haven")
    for answer, left in (("Stay", 10), ("Travel", 7)):
        asked = await wild.refused(wild.do(wild.gm, "time skip", days=3), "stay or travel")
        await wild.press(wild.gm, asked, answer)
        assert (wild.state.haven, packs(wild)["Bran"]) == (answer == "Stay", left)


async def test_days_of_advance_offer_sleep(wild):
    await use(wild, "sleepless-nights")
    asked = await wild.refused(wild.do(wild.gm, "time advance", duration="4d 2h"), "sleep?")
    await wild.press(wild.gm, asked, "Sleep each night")
    assert (clock(wild), packs(wild)["Bran"], tired(wild)) == ("Day 5, 10:00", 6, [0, 0])


@pytest.mark.real_bot
async def test_a_ten_day_journey_for_four_and_a_mule(wild):
    t = wild
    await use(t, "sleepless-nights")
    await t.create(t.cy, "Odo", "27", "5d8", "+1", "+0", "")
    await t.create(t.dee, "Wren", "27", "5d8", "+1", "+0", "")
    await t.create(t.gm, "Mule", "11", "2d8", "+1", "+0", "", npc=True)
    await give(t, "Mule", companion="on")
    board = await t.do(t.gm, "party", live=True)
    assert "Rations: 40, enough for 10 days" in board

    async def supplies(*answers):
        return await t.submit(t.gm, await t.press(t.gm, board, "Supplies…"), *answers)

    async def camp(table):
        await table.press(table.gm, await table.do(table.gm, "rest"), "Camp")
        await table.press(table.gm, table.card, "Approve")

    await supplies("6 rations", ["Odo", "Wren"], "Mule")
    for _ in range(5):
        await camp(t)
    assert packs(t) == {"Bran": 5, "Mira": 5, "Odo": 0, "Wren": 0, "Mule": 10}

    await t.submit(t.gm, await t.press(t.gm, board, "Damage"), ["Bran"], "9")
    assert "Rations: 10, enough for 2 days" in await supplies("-10 rations", ["Mule"])
    await camp(t)
    await t.press(t.gm, t.card, "Finish")
    assert packs(t) == {"Bran": 3, "Mira": 3, "Odo": 0, "Wren": 0, "Mule": 0}

    scouts = await thread_of(t)
    moved = await t.do(t.gm, "character move", character="Mira, Wren", to=scouts.channel)
    assert moved.text.count("Rations: 3, enough for 1 day") == 2
    for group in (t, scouts):
        await camp(group)
        if group.state.rest:
            await group.press(group.gm, group.card, "Finish")
    await scouts.do(t.gm, "character move", character="Mira, Wren", to=t.channel)
    await night(t)
    assert (clock(t), sum(packs(t).values()), sorted(tired(t))) == (
        "Day 9, 06:00",
        0,
        [0, 0, 0, 1, 1],
    )

    await t.press(t.gm, board, "Reach a haven")
    for _ in range(2):
        await night(t, "long")
    assert (clock(t), tired(t)) == ("Day 11, 06:00", [0] * 5)


@cases(("had", "typed", "levels"), [(0, 2, 1), (0, 5, 1), (5, 0, 0)])
async def test_a_supply_typed_in_a_rest_leaves_its_dawn_as_it_was(wild, had, typed, levels):
    await hurt(wild, "Bran", 20)
    await wild.adjust("Bran", rations=had)
    await wild.adjust("Mira", rations=0)
    await wild.rest("camp")
    await wild.do(wild.ann, "hp", value=f"rations {typed}")
    assert (packs(wild), tired(wild)) == ({"Bran": typed, "Mira": 0}, [levels] * 2)
    assert bool(wild["Mira"].without) == ("Goes without" in wild.card_text) == bool(levels)


async def test_a_counter_becomes_a_supply_only_if_the_gm_agrees(world):
    table = await play_by(world, "[counters]\nwater = 4")
    step = table.do(table.gm, "houserules", name="use", value="water")
    await table.press(table.gm, await table.refused(step, "would become a supply"), "Confirm")
    assert "Water: 8, enough for 4 days" in await table.do(table.ann, "party")


@cases(("out", "resting"), [("Bran", "Mira"), ("Mira", "Bran")])
@cases(("typed", "left"), [("Rations 2", 2), ("Temp 4", 4)])
async def test_one_form_corrects_a_sleepers_pack_and_someone_left_out(
    wild, out, resting, typed, left
):
    """Each has eaten from their own pack at dawn, and that stands."""
    await hurt(wild, resting, 20)
    await wild.adjust(out, rations=5)
    await wild.do(wild.gm, "rest", kind="camp")
    await wild.choose(wild.gm, wild.card, "leave out", out)
    await wild.press(wild.gm, wild.card, "Approve")
    form = await wild.do(wild.gm, "hp")
    await wild.submit(wild.gm, form, f"{resting}: Rations 0\n{out}: {typed}")
    assert packs(wild) == {out: left, resting: 0}


async def test_the_board_shows_a_counter_only_once_it_has_left_its_start(world):
    table = await play_by(world, "[counters]\nluck = 3")
    await table.adjust("Bran", luck=1)
    board = await table.do(table.gm, "party", live=True)
    assert "Luck 1" in board and board.text.count("Luck") == 1


async def test_under_epic_rests_the_gm_is_told_how_days_pass(world):
    table = await start(world, "5e", rest_length="epic")
    assert "only by /time" in await table.do(table.gm, "houserules", name="use", value="rations")
