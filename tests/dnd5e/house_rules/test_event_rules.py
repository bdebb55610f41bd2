"""Each event and each effect of a "when this, then that" rule, through the bot."""

import pytest

from tests.support.fifth_edition import clock, give, hurt, play_by, start

cases = pytest.mark.parametrize

EVENTS = ("damaged", "critical", "falls", "fails-save", "stabilised", "wakes", "revived", "dawn")


def counting(*events):
    """A file in which each event adds to a counter of its own."""
    names = {event: "n_" + event.replace("-", "_").replace(":", "_") for event in events}
    rules = (f'[[rules]]\nwhen = "{event}"\n{name} = 1\n' for event, name in names.items())
    return "[counters]\n" + "".join(f"{name} = 0\n" for name in names.values()) + "".join(rules)


def counts(table):
    return {name.removeprefix("n_"): n for name, n in table["Bran"].counters if n}


async def test_each_event_follows_from_what_happened(world):
    table = await play_by(world, counting(*EVENTS))
    await hurt(table, "Bran", 44)
    assert counts(table) == {"damaged": 1, "falls": 1}
    await hurt(table, "Bran", "1 crit")
    await table.do(table.bob, "heal", [1], patient="Bran", method="kit")
    await table.do(table.gm, "time advance", duration="3 days")
    await hurt(table, "Bran", 99)
    await table.do(table.gm, "time advance", duration="3 days")
    await table.do(table.gm, "heal", patient="Bran", method="revive")
    once = dict.fromkeys(("falls", "critical", "stabilised", "wakes", "revived"), 1)
    assert counts(table) == {**once, "damaged": 2, "fails_save": 2, "dawn": 3}


async def test_whatever_the_route(world):
    table = await play_by(world, counting(*EVENTS))
    await table.do(table.ann, "hp", value="0")
    await table.do(table.ann, "fightforlife", [2])
    await table.do(table.ann, "fightforlife", [20])
    await hurt(table, "Bran", 5, kind="knockout")
    await table.rest("long")
    assert counts(table) == {"falls": 1, "fails_save": 1, "wakes": 2, "damaged": 1, "dawn": 1}


@pytest.mark.parametrize(("edition", "hp", "levels"), [("2014", 0, 1), ("2024", 1, 0)])
async def test_a_knockout_is_a_fall_only_if_it_leaves_0_hp(world, edition, hp, levels):
    table = await play_by(world, f'edition = "{edition}"\nuse = ["exhaustion-at-0"]')
    await hurt(table, "Bran", 50, [2] * levels, kind="knockout")
    assert (table["Bran"].hp, table["Bran"].exhaustion) == (hp, levels)


@pytest.mark.real_bot
async def test_corrections_undo_and_the_benched_raise_none(world):
    table = await play_by(world, counting(*EVENTS))
    await table.adjust("Bran", hp=0)
    await table.adjust("Bran", hp=9)
    await hurt(table, "Bran", 9)
    await table.do(table.gm, "undo")
    await table.do(table.ann, "character away")
    await hurt(table, "Bran", 1)
    await table.do(table.gm, "time advance", duration="2 days")
    assert counts(table) == {}


async def test_the_end_of_a_rest_that_restored(world):
    camp = '[rests.camp]\nlike = "short"\nlimit = "1 a day"\n'
    table = await play_by(world, camp + counting("rest", "rest:short", "rest:long", "rest:camp"))
    for kind in ("camp", "camp", "short", "long"):
        await table.rest(kind)
    assert counts(table) == {"rest": 3, "rest_short": 2, "rest_camp": 1, "rest_long": 1}


@cases(
    ("effect", "field", "value", "words"),
    [
        ("exhaustion = 'damage / 5'", "exhaustion", 2, "Exhaustion +2"),
        ("exhaustion = -1", "exhaustion", 0, "Damage"),
        ("hp = 'hp_before - 41'", "hp", 37, "HP +3"),
        ("hp = 99", "hp", 44, "44/44"),
        ("hp = -99", "dying", True, "dying"),
        ("temp = 'prof'", "temp", 3, "Temp +3"),
        ("failures = 2", "failures", 2, "Failures 2/3"),
        ("dies = true", "dead", True, "They die"),
        ("say = '@everyone **ow**'\nname = 'Ouch'", "hp", 34, "Ouch"),
    ],
)
@pytest.mark.real_bot
async def test_each_effect(world, effect, field, value, words):
    table = await play_by(world, f'[[rules]]\nwhen = "damaged"\n{effect}')
    seen = await table.do(table.ann, "damage", character="Bran", amount="10")
    if "Confirm" in seen.buttons:
        seen = await table.press(table.ann, seen, "Confirm")
    assert getattr(table["Bran"], field) == value and words in seen
    await table.do(table.gm, "undo")
    assert (table["Bran"].hp, table["Bran"].exhaustion, table["Bran"].temp) == (44, 0, 0)


async def test_rules_run_in_order_and_set_off_no_others(world):
    table = await play_by(world, """
        use = ["exhaustion-at-0"]
        [[rules]]
        when = "damaged"
        exhaustion = 1
        [[rules]]
        when = "damaged"
        if = "exhaustion = 1 and damage > 4"
        hp = "-hp"
    """)  # fmt: skip
    await hurt(table, "Bran", 5)
    assert (table["Bran"].dying, table["Bran"].exhaustion) == (True, 1)


@cases(
    ("traits", "face", "failed"),
    [
        ({}, 12, True),
        ({}, 13, False),
        ({"con_save": True}, 10, False),
        ({"save_bonus": "+1"}, 12, False),
        ({"save_bonus": "-9"}, 20, True),
    ],
)
async def test_a_constitution_save(world, traits, face, failed):
    table = await play_by(
        world, '[[rules]]\nwhen = "damaged"\nsave = "max(10, damage / 2)"\nexhaustion = 1'
    )
    await give(table, "Bran", **traits)
    assert "DC 15" in await hurt(table, "Bran", 30, [face])
    assert table["Bran"].exhaustion == failed


WOUNDS = """
    [[rules]]
    when = "critical"
    roll_on = "wounds"
    [[tables.wounds]]
    weight = 3
    injury = "Cracked ribs"
    lasts = "1d4 days"
    [[tables.wounds]]
    injury = "Dazed"
    lasts = "rest:short"
    [[tables.wounds]]
    injury = "One eye"
    [[tables.wounds]]
    exhaustion = 1
"""


def injuries(table):
    return [injury.text for injury in table["Bran"].injuries]


async def test_a_table_of_injuries_and_how_long_they_last(world):
    table = await play_by(world, WOUNDS)
    for faces in ([3, 2], [4], [5], [6]):
        await hurt(table, "Bran", "1 crit", faces)
    assert "Cracked ribs (for 48 hours)" in await table.do(table.ann, "character sheet")
    assert (injuries(table), table["Bran"].exhaustion) == (["Cracked ribs", "Dazed", "One eye"], 1)
    await table.rest("long")
    assert injuries(table) == ["Cracked ribs", "One eye"]
    assert "Cracked ribs" in await table.do(table.gm, "time advance", duration="26h")
    await table.adjust("Bran", injury="A limp", cure="one")
    assert injuries(table) == ["A limp"]


async def test_an_eleventh_injury_is_said_and_not_kept(world):
    table = await play_by(world, '[[rules]]\nwhen = "damaged"\ninjury = "A cut"')
    for _ in range(10):
        await hurt(table, "Bran", 1)
    assert "no room" in await hurt(table, "Bran", 1) and len(injuries(table)) == 10


async def test_real_dice_roll_a_rules_save_and_table(world):
    table = await play_by(world, 'dice = "table"\nuse = ["lingering-injuries"]')
    form = await hurt(table, "Bran", 44)
    form = await table.press(table.gm, await table.submit(table.gm, form, "3"), "Continue")
    await table.submit(table.gm, form, "12")
    assert len(injuries(table)) == 1


async def test_a_gm_confirms_a_rule_that_kills_and_its_dice_stand(world):
    table = await play_by(world, '[[rules]]\nwhen = "falls"\nsave = 15\ndies = true')
    asked = await table.refused(hurt(table, "Bran", 44, [2]), "Bran would die", "By a house rule")
    assert "Con save 4" in await table.press(table.gm, asked, "Confirm")
    assert table["Bran"].dead


async def test_a_counter_is_on_every_sheet_and_can_be_changed(world):
    table = await play_by(world, '[counters]\n"Hero Points" = 2')
    assert "Hero points 2" in await table.do(table.ann, "character sheet")
    await table.adjust("Bran", hero_points="+3")
    opened = await table.do(table.bob, "hp")
    await table.submit(table.bob, opened, "Mira: hero points 0")
    await table.house(**{"counters.hero_points": 7})
    await table.create(table.cy, "Odo", "27", "5d8", "+1", "+0", "")
    party = await table.do(table.ann, "party")
    assert all(f"Hero points {n}" in party for n in (5, 0, 7))


async def test_downtime_runs_rules_unless_the_gm_says_not(world):
    table = await play_by(world, counting("dawn", "rest:long"))
    assert "not run" in await table.do(table.gm, "time skip", days=5, rules=False)
    await table.do(table.gm, "time skip", days=30)
    assert counts(table) == {"dawn": 30, "rest_long": 30}


async def test_the_odds_name_a_rule_that_they_leave_out(world):
    table = await play_by(world, 'use = ["exhaustion-on-failed-save"]')
    await hurt(table, "Bran", 44)
    assert "leave out A failed death save" in await table.do(table.ann, "odds")


async def test_a_rests_own_healing_wakes_too(world):
    table = await play_by(
        world, 'use = ["exhaustion-on-waking"]\n[rests.short]\nhp = 2', "revisited"
    )
    await table.adjust("Bran", [4], state="stable")
    await table.rest("short")
    assert (table["Bran"].hp, table["Bran"].exhaustion) == (2, 1)


@pytest.mark.real_bot
async def test_the_clock_stops_at_a_dawn_that_leaves_someone_dying(world):
    table = await play_by(world, '[[rules]]\nwhen = "dawn"\nhp = -20\n[rests.long]\nhp = 0')
    asked = await table.do(table.gm, "time skip", days=5, rules=True)
    assert "stops early" in await table.press(table.gm, asked, "Go ahead")
    assert table["Mira"].dying
    await table.do(table.gm, "undo")
    assert "stops" in await table.insist(
        table.gm, table.do(table.gm, "time advance", duration="5 days")
    )
    assert (clock(table), table["Bran"].hp, table["Mira"].dying) == ("Day 3, 06:00", 4, True)


async def test_a_dawn_comes_before_the_benefits_of_the_rest_that_it_ends(world):
    table = await play_by(world, '[[rules]]\nname = "Cold"\nwhen = "dawn"\nhp = -10')
    await table.rest("long")
    assert table["Bran"].hp == 44 and "Cold: HP −10 · Sleep +10" in table.card_text


@cases(
    ("typed", "passes"),
    [("Limp for 3 days", "73h"), ("Limp (for an hour)", "1h"), ("Limp, until a long rest", None)],
)
async def test_an_injury_by_hand_can_say_how_long_it_lasts(world, typed, passes):
    table = await start(world, "5e")
    await table.adjust("Bran", injury=typed)
    await table.adjust("Bran", injury="A taste for ale")
    assert injuries(table) == ["Limp", "A taste for ale"]
    await (table.do(table.gm, "time advance", duration=passes) if passes else table.rest("long"))
    assert injuries(table) == ["A taste for ale"]
