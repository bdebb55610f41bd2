"""Next night, the place of a group, and the question before time passes."""

import pytest

from tests.support.fifth_edition import clock, hurt, play_by, start, use
from tests.support.town import move, thread_of

cases = pytest.mark.parametrize

# The `rations` of 0.3.0, as a campaign that changed its starting amount keeps it.
OLD_RATIONS = """
[rests.long]
exhaustion_lifted = "min(1, rations)"
[counters]
rations = 3
[[rules]]
name = "Hunger"
when = "rest:long"
if = "rations = 0"
exhaustion = 1
[[rules]]
name = "A meal"
when = "rest:long"
if = "rations > 0"
rations = -1
"""
HAVENS = 'use = ["safe-havens"]\n'


def tired(t):
    return [c.sheet.exhaustion for c in t.state.characters.values()]


def rations(t):
    return sum(dict(c.sheet.counters).get("rations", 10) for c in t.state.characters.values())


async def night(t, kind="camp"):
    await t.rest(kind)
    if t.state.rest:
        await t.press(t.gm, t.card, "Finish")


async def empty_packs(t):
    for name in ("Bran", "Mira"):
        await t.adjust(name, rations=0)


def next_night(t, **options):
    return t.press(t.gm, t.card, "Next night", **options)


@pytest.fixture(params=["5e", "revisited"])
async def t(world, request):
    """A party on the morning after its first camp."""
    table = await start(world, request.param)
    await use(table, "safe-havens", "rations")
    await night(table)
    return table


@cases("approval", ["", "none"])
@pytest.mark.real_bot
async def test_a_quiet_day_is_one_press_and_has_its_own_summary(t, approval):
    if approval:
        await t.house(approval=approval)
    for day in (3, 4):
        last = t.card
        await next_night(t)
        assert (clock(t), t.state.rest, rations(t)) == (f"Day {day}, 06:00", None, 22 - 2 * day)
        assert last.id != t.card.id and "Camp finished" in t.card_text
        assert t.card_buttons == ["Next night", "Update HP", "Details"]
    assert "Rations 8 → 7" in await t.press(t.ann, t.card, "Details")


async def test_only_a_night_at_a_table_with_supplies_or_havens_offers_it(world, t):
    plain = await start(world, "5e")
    await night(plain, "long")
    await night(t, "short")
    assert plain.card_buttons == t.card_buttons == ["Update HP", "Details"]


@pytest.mark.real_bot
async def test_it_needs_a_gm_and_outlasts_a_restart(t):
    await t.refused(t.press(t.ann, t.card, "Next night"), "Only a GM")
    await t.world.restart()
    await next_night(t)
    assert clock(t) == "Day 3, 06:00"


@pytest.mark.real_bot
async def test_a_double_tap_is_one_night(t):
    with t.edits_refused():
        old = t.card
        await next_night(t)
        await t.refused(t.press(t.gm, old, "Next night"), "clock has moved")
    assert (clock(t), rations(t)) == ("Day 3, 06:00", 16)


@pytest.mark.real_bot
async def test_it_comes_off_once_the_clock_moves(t):
    await t.do(t.gm, "time advance", duration="1h")
    assert t.card_buttons == ["Update HP", "Details"]


@pytest.mark.real_bot
async def test_one_undo_takes_the_whole_press_back(t):
    before = t.state
    await next_night(t)
    undone = await t.do(t.gm, "undo")
    assert t.state == before
    await t.press(t.gm, undone, "Redo")
    assert (clock(t), t.state.rest, rations(t)) == ("Day 3, 06:00", None, 16)


@cases("approval", ["", "none"])
@pytest.mark.real_bot
async def test_a_warning_leaves_it_a_request(t, approval):
    if approval:
        await t.house(approval=approval)
    await empty_packs(t)
    await next_night(t)
    assert (clock(t), t.state.rest.approved) == ("Day 2, 06:00", False)
    assert "would go without rations" in t.card_text


async def test_it_waits_for_the_dying(t):
    await hurt(t, "Bran", 44)
    await next_night(t)
    assert (clock(t), t.state.rest.approved) == ("Day 2, 06:00", False)
    assert "dying" in t.card_text


async def test_the_hurt_player_who_is_absent_keeps_their_choice_of_dice(t):
    await hurt(t, "Bran", 20)
    await next_night(t)
    assert (t.state.in_rest, t["Bran"].hp, clock(t)) == (True, 24, "Day 3, 06:00")
    assert "Camp in progress" in t.card_text


async def test_it_does_not_answer_a_request_that_is_open(t):
    old = t.card
    await t.do(t.ann, "rest", kind="short")
    await t.refused(t.press(t.gm, old, "Next night"), "already open")


async def test_it_asks_before_it_kills_and_then_tells_of_the_death(world):
    t = await play_by(world, HAVENS + '[[rules]]\nwhen = "dawn"\nexhaustion = 1')
    await night(t)
    await t.adjust("Bran", exhaustion=5)
    asked = await t.refused(next_night(t), "Bran would die")
    seen = await t.press(t.gm, asked, "Confirm")
    assert t["Bran"].dead and "Bran dies" in seen
    assert "Day 2, 06:00 → Day 3, 06:00" in t.card_text


async def test_real_dice_are_asked_for(world):
    rule = '[[rules]]\nwhen = "dawn"\nsave = 10\nexhaustion = 1'
    t = await play_by(world, HAVENS + rule)
    await t.do(t.gm, "character away", character="Mira")
    await t.do(t.gm, "rest", kind="camp")
    await t.press(t.gm, t.card, "Approve", roll=[20])
    await t.house(dice="table")
    asked = await next_night(t)
    assert asked.form and clock(t) == "Day 2, 06:00"
    await t.submit(t.gm, asked, "1")
    assert (clock(t), tired(t)) == ("Day 3, 06:00", [1, 0])


async def test_a_week_is_on_its_label_or_else_waits_for_approval(world):
    t = await play_by(world, HAVENS + '[rests.long]\nlength = "7 days"')
    await night(t)
    await t.do(t.gm, "party", where="haven")
    await next_night(t)
    assert (t.state.rest.kind, t.state.rest.approved) == ("long", False)
    await t.press(t.gm, t.card, "Approve")
    await t.press(t.gm, t.card, "Next night (7 days)")
    assert clock(t) == "Day 16, 06:00"


@pytest.mark.real_bot
async def test_a_split_starts_where_it_came_from_and_has_its_own_nights(t):
    await t.do(t.gm, "party", where="haven")
    inn = await thread_of(t)
    await move(t, "Mira", inn)
    await night(inn, "long")
    await next_night(inn)
    asked = await inn.do(t.gm, "time skip", days=3)
    await inn.press(t.gm, asked, "Stay in the haven")
    assert (clock(inn), rations(inn), clock(t)) == ("Day 7, 06:00", 9, "Day 2, 06:00")


@pytest.mark.real_bot
async def test_a_party_is_brought_to_the_place_where_it_was(t):
    await t.do(t.gm, "party", where="haven")
    other = "revisited" if t._row("campaign.ruleset") == ("5e",) else "5e"
    started = await t.do(t.admin, "config ruleset", ruleset=other)
    await t.press(t.admin, started, "Bring the party")
    assert t.state.haven


@cases(("asked", "becomes"), [("camp", "long"), ("short", "short")])
async def test_reaching_a_haven_turns_a_night_into_its_best_sleep(t, asked, becomes):
    await t.do(t.ann, "rest", kind=asked)
    await t.press(t.gm, t.card, "Reach a haven")
    await t.press(t.gm, t.card, "Approve")
    assert (t.state.rest or t.state.finished).kind == becomes


async def test_a_skip_asks_however_hungry_they_are_already(t):
    await empty_packs(t)
    await night(t)
    words = ("Bran and Mira", "Exhaustion 4", "Day 4, 06:00")
    asked = await t.refused(t.do(t.gm, "time skip", days=3), *words)
    assert tired(t) == [1, 1]
    await t.press(t.gm, asked, "Go ahead")
    assert tired(t) == [4, 4]


async def test_a_skip_asks_about_a_tables_own_counter_even_in_a_haven(world):
    t = await play_by(world, OLD_RATIONS)
    await t.do(t.gm, "party", where="haven")
    asked = await t.refused(t.do(t.gm, "time skip", days=14), "Bran and Mira", "Day 5")
    await t.press(t.gm, asked, "Skip 3 days")
    assert (tired(t), rations(t)) == ([0, 0], 0)


@cases(("command", "span"), [("time skip", {"days": 1}), ("time advance", {"duration": "24h"})])
@cases(
    ("effect", "words"),
    [
        ("save = 5\nexhaustion = 1", "Exhaustion 1"),
        ('if = "1d20 = 20"\ninjury = "Blisters"', "be injured"),
        ('hp = "-1d4"', "lose HP"),
    ],
)
async def test_any_rule_that_could_harm_is_asked_about(world, command, span, effect, words):
    rests = "[rests.long]\nhp = 0\ndice = 0\nexhaustion_lifted = 0\n"
    t = await play_by(world, f'{rests}[[rules]]\nwhen = "dawn"\n{effect}')
    await t.refused(t.do(t.gm, command, **span), "Bran and Mira", words, "Day 2, 06:00")


async def test_setting_out_with_no_food_offers_only_what_works_in_a_haven(t):
    await use(t, "foraging")
    await empty_packs(t)
    await t.do(t.gm, "party", where="haven")
    where = await t.do(t.gm, "time skip", days=2)
    asked = await t.refused(t.press(t.gm, where, "Travel in the wild"), "go without rations")
    assert asked.buttons == ["Go ahead", "Supplies…", "Cancel"]
    await t.press(t.gm, asked, "Go ahead")
    assert (t.state.haven, tired(t)) == (False, [2, 2])


@cases("kind", ["short", "long"])
@cases(("ends", "then"), [("morning", "Day 3, 06:00"), ("on-time", "Day 2, 14:00")])
async def test_eight_hours_from_dawn_can_end_on_time(world, kind, ends, then):
    t = await play_by(world, f'[rests.{kind}]\nlength = "8h"\nhp = 1\nends = "{ends}"')
    await t.do(t.gm, "time advance", duration="06:00")
    await night(t, kind)
    assert clock(t) == then


async def test_the_warning_gives_the_others_only_the_days_before_a_death(world):
    t = await play_by(world, 'use = ["rations"]\n[supplies]\nrations = 0')
    await t.adjust("Bran", exhaustion=3)
    asked = await t.refused(t.do(t.gm, "time skip", days=20), "Bran would die")
    assert "reach Exhaustion 2." in asked  # the third dawn would kill him
    await t.press(t.gm, asked, "Go ahead")
    assert tired(t)[:2] == [5, 2]


@pytest.mark.real_bot
async def test_undo_rest_takes_back_only_the_last_night_of_one_press(world):
    t = await play_by(world, 'use = ["safe-havens", "rations"]')
    await night(t)
    await t.press(t.gm, t.card, "Next night")
    before = t.state
    await t.press(t.gm, t.card, "Next night")
    assert "The whole rest is taken back" in await t.do(t.gm, "undo", rest=True)
    assert t.state == before
