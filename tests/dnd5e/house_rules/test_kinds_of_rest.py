"""Each field of a kind of rest, through the bot."""

import pytest

from tests.support.fifth_edition import clock, hurt, play_by, start, upload

cases = pytest.mark.parametrize


async def set_to(world, ruleset="5e", **fields):
    """Bran on 4 HP with one of his five dice, under fields named like long__hp."""
    table = await start(world, ruleset)
    await table.house(**{name.replace("__", "."): value for name, value in fields.items()})
    await table.adjust("Bran", hp=4, d10=1)
    return table


def dice_left(table):
    return len(table["Bran"].dice_left)


async def test_hp_length_and_name(world):
    table = await set_to(world, short__hp="max_hp / 4", short__length="10m", short__name="Pause")
    await table.rest("short")
    assert (table["Bran"].hp, clock(table)) == (15, "Day 1, 08:10") and "Pause" in table.card_text


async def test_every_formula_is_read_before_the_rest_does_anything(world):
    fields = {
        "long__hp": "exhaustion * 10",
        "long__exhaustion_lifted": "2",
        "long__dice_back": "hp / 2",
    }
    table = await set_to(world, **fields)
    await table.adjust("Bran", exhaustion=3)
    await table.rest("long")
    assert (table["Bran"].hp, table["Bran"].exhaustion, dice_left(table)) == (34, 1, 3)


async def test_dice_in_a_formula_spend_none(world):
    table = await set_to(world, long__hp="hd(level / 2) + con", long__dice_back="0")
    await table.do(table.bob, "character away")
    await table.do(table.gm, "rest", kind="long")
    await table.press(table.gm, table.card, "Approve", [3, 9])
    assert (table["Bran"].hp, dice_left(table)) == (18, 1)


@cases(
    ("die", "faces", "hp"),
    [("rolled", [3, 4], 15), ("advantage", [3, 9, 4, 1], 21), ("average", [], 20), ("max", [], 28)],
)
async def test_the_most_dice_and_how_they_are_rolled(world, die, faces, hp):
    table = await set_to(world, short__dice="level / 2", short__die="max")
    await table.house(**({"short.die": die} if die != "max" else {}))
    await table.adjust("Bran", d10=5)
    await table.rest("short")
    await table.press(table.ann, table.card, "Roll", faces)
    assert (table["Bran"].hp, dice_left(table), table.state.rest) == (hp, 3, None)


@cases(("when", "faces", "left"), [("before", [1, 1, 1], 0), ("after", [1], 2)])
async def test_dice_back_before_or_after(world, when, faces, left):
    table = await set_to(world, long__hp="0", long__dice="any", long__dice_back="2")
    await table.house(**({"long.dice_back_when": when} if when == "after" else {}))
    await table.rest("long")
    await table.press(table.ann, table.card, "Roll until full", faces)
    assert dice_left(table) == left


@cases(
    ("ruleset", "needs", "first"),
    [
        ("5e", "kit", "Use kits…"),
        ("5e", "treatment", "Treat everyone"),
        ("revisited", "nothing", "Roll until full"),
    ],
)
async def test_what_dice_need(world, ruleset, needs, first):
    table = await set_to(world, ruleset, short__needs=needs)
    await table.rest("short")
    offered = await table.rest_buttons(table.bob)
    by_hand = ("Roll until full", "Treat everyone", "Use kits…")
    assert next(label for label in by_hand if label in offered) == first


@cases(("limit", "next_day"), [("2 a day", 1), ("2 a long rest", 0)])
async def test_a_limit(world, limit, next_day):
    table = await set_to(world, short__limit=limit, short__hp="1", short__dice="0")
    for _ in range(3):
        await table.rest("short")
    assert table["Bran"].hp == 6
    await table.do(table.gm, "time advance", duration="06:00")
    await table.rest("short")
    assert table["Bran"].hp == 6 + next_day
    await table.rest("long")
    await hurt(table, "Bran", 10)
    await table.rest("short")
    assert table["Bran"].hp == 35


async def test_a_rest_past_its_limit_can_be_allowed_in_full(world):
    table = await set_to(world, short__limit="1 a day", short__hp="1", short__dice="0")
    await table.rest("short")
    await table.do(table.ann, "rest", kind="short")
    assert "1 a day" in table.card_text
    await table.press(table.gm, table.card, "Allow in full")
    assert table["Bran"].hp == 6


HAVEN = """
    [rests.long]
    hp = 5
    interrupted = "nap"
    [rests.haven]
    name = "Rest in a haven"
    like = "long"
    length = "24h"
    hp = "all"
    asked_by = "gm"
    [rests.nap]
    like = "short"
    counts_as = "nothing"
    length = "2h"
    hp = 1
    dice = 0
"""


async def test_a_kind_copies_the_one_that_it_is_like_and_only_a_gm_hands_it_out(world):
    table = await play_by(world, HAVEN)
    await table.adjust("Bran", hp=4, d10=1, temp=3)
    asked = await table.refused(table.do(table.ann, "rest", kind="haven"), "Only a GM")
    assert asked.buttons == ["Short rest", "Long rest", "Nap"]
    await table.rest("haven")
    assert (table["Bran"].hp, table["Bran"].temp, dice_left(table)) == (44, 0, 5)
    assert clock(table) == "Day 2, 08:00"


async def test_an_interrupted_rest_offers_its_kind_and_one_that_counts_as_nothing_recharges_nothing(
    world,
):
    table = await play_by(world, HAVEN)
    await table.adjust("Bran", hp=4, had_healer_feat="yes")
    await table.do(table.ann, "rest", kind="long")
    await table.press(table.gm, await table.press(table.gm, table.card, "Interrupt"), "Nap instead")
    await table.press(table.gm, table.card, "Approve")
    assert (table["Bran"].hp, table["Bran"].had_healer_feat, clock(table)) == (
        5,
        True,
        "Day 1, 10:00",
    )


async def test_rest_differently(world):
    table = await play_by(world, HAVEN)
    await hurt(table, "party", 30)
    await table.do(table.ann, "rest", kind="short")

    async def kind(name):
        return await table.press(
            table.gm, await table.press(table.gm, table.card, "Rest differently"), name
        )

    await table.press(table.gm, await kind("Long rest"), "The whole party")
    await table.choose(table.gm, await kind("Nap"), "Only these", "Mira")
    await table.press(table.gm, table.card, "Approve")
    assert (table["Bran"].hp, table["Mira"].hp, clock(table)) == (19, 4, "Day 2, 06:00")


async def test_downtime_takes_a_kind(world):
    table = await play_by(world, HAVEN)
    await hurt(table, "Bran", 40)
    await table.do(table.gm, "time skip", days=3)
    assert table["Bran"].hp == 19
    await table.do(table.gm, "time skip", days=1, kind="haven")
    assert table["Bran"].hp == 44


async def test_a_rest_outlives_its_kind_once_approved_and_protects_it_until_then(world):
    table = await play_by(world, '[rests.camp]\nlike = "short"')
    await hurt(table, "Bran", 12)
    await table.do(table.ann, "rest", kind="camp")
    await table.refused(upload(table, 'edition = "2024"'), "Approve or Deny")
    await table.press(table.gm, table.card, "Approve")
    await table.press(table.gm, await upload(table, 'edition = "2024"'), "Confirm")
    await table.press(table.ann, table.card, "Roll", [10])
    assert table["Bran"].hp == 44 and "Camp" in table.card_text


async def test_the_odds_and_the_rules_follow_the_fields(world):
    table = await set_to(world, short__dice="1", short__die="average", long__hp="level")
    odds = await table.do(table.ann, "odds")
    assert "12/44 HP" in odds and "9/44 HP" in odds
    assert "it heals HP equal to level" in await table.do(table.ann, "rules", topic="W3")


@cases("ruleset", ["5e", "revisited"])
@cases(("formula", "healed"), [("temp", 7), ("hours_since_long", 22)])
async def test_a_long_rests_formula_reads_what_the_rest_itself_resets(
    world, ruleset, formula, healed
):
    table = await set_to(world, ruleset, long__hp=formula)
    await table.adjust("Bran", temp=7)
    await table.rest("long")  # from 08:00 to 06:00
    assert (table["Bran"].hp, table["Bran"].temp) == (4 + healed, 0)


async def test_only_the_first_night_of_downtime_reads_their_temporary_hp(world):
    table = await set_to(world, long__hp="temp")
    await table.adjust("Bran", temp=7)
    await table.do(table.gm, "time skip", days=3)
    assert (table["Bran"].hp, table["Bran"].temp) == (11, 0)
