"""The traits that bear on Hit Dice and rests, in each edition."""

import pytest

from tests.rulesets.steps import details
from tests.support.fifth_edition import clock, give, hurt, start


async def one_die(table, *faces):
    panel = await table.press(table.ann, table.card, "Hit Dice")
    return await table.press(table.ann, panel, "One", faces)


def feat(table, *faces, patient="Bran"):
    return table.do(table.bob, "heal", faces, patient=patient, method="healer-feat")


async def with_healer(world, ruleset="5e", **settings):
    table = await start(world, ruleset, **settings)
    await give(table, "Mira", healer=True)
    await hurt(table, "Bran", 40)
    return table


@pytest.mark.parametrize(
    ("traits", "healed"),
    [
        ({"durable": True}, {"2014": 8, "2024": 5}),
        ({"durable": True, "periapt": True}, {"2014": 16, "2024": 10}),
    ],
)
async def test_example_3(plain, edition, traits, healed):
    await plain.adjust("Bran", con=4, hp=4)
    await give(plain, "Bran", **traits)
    await plain.rest("short")
    await one_die(plain, 1)
    assert plain["Bran"].hp == 4 + healed[edition]
    assert ("Durable" in plain.card_text) == (edition == "2014")
    assert ("Periapt" in plain.card_text) == ("periapt" in traits)


@pytest.mark.parametrize(
    ("method", "faces", "button"),
    [("kit", [], "One d6 at half"), ("both", [15], "One d6 at maximum")],
)
async def test_durable_and_the_periapt_at_half_and_at_maximum(world, method, faces, button):
    table = await start(world, "revisited")
    await table.adjust("Bran", con=7, hp=1, hit_dice="5d6")
    await give(table, "Bran", durable=True, periapt=True)
    await table.rest("long")
    await table.insist(table.bob, table.do(table.bob, "heal", patient="Bran", method=method), faces)
    await table.press(table.ann, await table.press(table.ann, table.card, "Hit Dice"), button)
    assert table["Bran"].hp == 1 + 8 + 2 * 14


async def test_durable_spends_a_die_at_any_time_only_in_2024(plain, edition):
    await give(plain, "Bran", durable=True, periapt=True)
    await hurt(plain, "Bran", 40)
    offer = await plain.do(plain.ann, "heal", patient="Bran")
    if edition == "2014":
        assert "Hit Die (Durable)" not in offer.buttons
        await plain.refused(plain.do(plain.ann, "heal", patient="Bran", method="hit-die"), "2024")
        return
    assert "Periapt" in await plain.press(plain.ann, offer, "Hit Die (Durable)", [7])
    assert (plain["Bran"].hp, len(plain["Bran"].dice_left)) == (18, 4)
    await plain.refused(plain.do(plain.bob, "heal", patient="Bran", method="hit-die"), "not your")
    await hurt(plain, "Bran", 18)
    await plain.refused(plain.do(plain.ann, "heal", patient="Bran", method="hit-die"), "dying")


@pytest.mark.parametrize(
    ("ruleset", "kind", "warning"),
    [("revisited", "long", "treatment is over"), ("5e", "short", "would add Con, +2")],
)
async def test_a_traits_die_counts_as_spent_in_the_rest(world, ruleset, kind, warning):
    table = await start(world, ruleset, edition="2024")
    await give(table, "Bran", durable=True)
    await hurt(table, "Bran", 40)
    await table.rest(kind)
    step = table.do(table.ann, "heal", patient="Bran", method="hit-die")
    await table.press(table.ann, await table.refused(step, warning), "Go ahead", [7])
    await table.press(table.gm, table.card, "Finish")
    assert len(table["Bran"].dice_left) == 4 and "Durable +7" in table.card_text


async def test_a_feat_is_offered_by_the_edition_in_force_and_not_the_rests(world):
    table = await start(world, "5e", edition="2024")
    await give(table, "Bran", durable=True)
    await hurt(table, "Bran", 40)
    await table.rest("short")
    offer = await table.do(table.ann, "heal", patient="Bran")
    assert list(offer.buttons) == ["Magic…", "Potion", "Hit Die (Durable)"]
    await table.house(edition="2014")
    offer = await table.do(table.ann, "heal", patient="Bran")
    assert list(offer.buttons) == ["Magic…", "Potion"]


async def test_a_song_comes_at_once_with_a_traits_die(world):
    table = await with_healer(world, edition="2024")
    await give(table, "Mira", song_of_rest="d6")
    await table.rest("short")
    assert "Song of Rest +5" in await table.press(table.ann, await feat(table), "Accept", [4, 5])
    await one_die(table, 1)
    assert table["Bran"].hp == 4 + 7 + 5 + 3


@pytest.mark.parametrize("ruleset", ["5e", "revisited"])
async def test_example_5(world, ruleset):
    table = await with_healer(world, ruleset, edition="2014")
    assert "4 → 16/44" in await feat(table, 3)
    assert (table["Mira"].kits, len(table["Bran"].dice_left)) == (9, 5)
    await table.refused(feat(table), "since their last rest")
    await table.rest("short")
    await feat(table, 1)
    assert table["Bran"].hp == 26


@pytest.mark.parametrize("ruleset", ["5e", "revisited"])
async def test_the_2024_healer_needs_the_patient_to_agree(world, ruleset):
    table = await with_healer(world, ruleset, edition="2024")
    offer = await feat(table)
    assert not offer.private and table["Bran"].hp == 4
    await table.refused(table.press(table.bob, offer, "Accept"), "not your")
    assert "rolled again" in await table.press(table.ann, offer, "Accept", [1, 1])
    assert (table["Bran"].hp, len(table["Bran"].dice_left), table["Mira"].kits) == (8, 4, 9)
    assert "turns down" in await table.press(table.ann, await feat(table), "Deny")
    assert (table["Bran"].hp, table["Mira"].kits) == (8, 9)
    offer = await feat(table)
    await table.do(table.bob, "kits", amount=-9)
    await table.refused(table.press(table.ann, offer, "Accept"), "no kit uses")


async def test_an_offer_accepted_once_a_rest_has_begun_says_what_it_now_costs(world):
    table = await with_healer(world, "revisited", edition="2024")
    offer = await feat(table)
    await table.rest("short")
    warning = await table.refused(table.press(table.ann, offer, "Accept"), "treatment is over")
    await table.press(table.ann, warning, "Go ahead", [6])
    assert table["Bran"].hp == 13


async def test_the_healer_feat_finds_the_healer_and_needs_them_in_the_rest(world):
    table = await with_healer(world, edition="2014")
    await table.create(table.bob, "Odo", "9", "1d6", "0", "0", "")
    await table.do(table.bob, "character use", character="Odo")
    await table.do(table.gm, "rest", kind="short")
    await table.choose(table.gm, table.card, "leave out", "Mira")
    await table.press(table.gm, table.card, "Approve")
    await table.refused(feat(table), "left out")
    await table.press(table.gm, table.card, "Finish")
    assert "Mira tends Bran" in await feat(table, 3)


async def test_the_best_song_and_a_meal_come_once_with_the_first_die(plain):
    await give(plain, "Bran", song_of_rest="d6", chef=True)
    await give(plain, "Mira", song_of_rest="d12", chef=True)
    await plain.adjust("Bran", hp=1, d10=1)
    assert "19.5/44 HP" in await plain.do(plain.ann, "odds")  # 1 + 7.5 + 6.5 + 4.5
    await plain.adjust("Bran", d10=5)
    await plain.rest("short")
    form = await plain.press(plain.gm, plain.card, "Extra healing")
    assert list(form.fields) == ["Bonus (a song and a meal already count)"]
    await plain.submit(plain.gm, form, "3")
    await one_die(plain, 1, 12, 8)
    await one_die(plain, 1)
    assert plain["Bran"].hp == 1 + 3 + 12 + 8 + 3 + 3
    assert "Song of Rest +12 · Chef's meal +8 · Extra healing +3" in plain.card_text


@pytest.mark.parametrize("why", ["stable", "left out", "away", "long rest"])
async def test_when_there_is_no_song(world, why):
    table = await start(world, "5e", long_rest_heals="dice")
    await give(table, "Mira", song_of_rest="d6", chef=True)
    await hurt(table, "Bran", 40)
    if why == "stable":
        await table.adjust("Mira", [4], state="stable")
    if why == "away":
        await table.do(table.bob, "character away")
    await table.do(table.gm, "rest", kind="long" if why == "long rest" else "short")
    if why == "left out":
        assert "Song" in table.card_text
        await table.choose(table.gm, table.card, "leave out", "Mira")
    assert "Song" not in table.card_text
    await table.press(table.gm, table.card, "Approve")
    await one_die(table, 5)
    assert table["Bran"].hp == 11


async def test_standing_orders_and_real_dice_follow_the_traits(plain):
    await plain.house(dice="table")
    await give(plain, "Bran", periapt=True, song_of_rest="d6")
    await plain.order(plain.ann, "Bran", healing="at Finish")
    await hurt(plain, "Bran", 18)
    await plain.rest("short")
    form = await plain.press(plain.gm, plain.card, "Finish")
    assert next(iter(form.fields)).startswith("1d10")
    form = await plain.press(plain.gm, await plain.submit(plain.gm, form, "4"), "Continue")
    assert next(iter(form.fields)).startswith("1d6: Song of Rest")
    await plain.submit(plain.gm, form, "6")
    assert (plain["Bran"].hp, len(plain["Bran"].dice_left)) == (44, 4)


@pytest.mark.real_bot
async def test_suggest_follows_the_traits(world, edition):
    table = await start(world, "revisited", edition=edition)
    await table.do(table.bob, "kits", amount=-10)
    await table.create(table.cy, "Odo", "9", "1d6", "0", "0", "")
    await give(table, "Odo", reliable_talent=True, song_of_rest="d8")
    await give(table, "Bran", periapt=True)
    await table.adjust("Bran", hp=1, d10=1)
    await table.rest("short")
    plan = await table.press(table.gm, table.card, "Suggest")
    # 2 × 7.5 + 4.5
    assert plan.lines[1:-1] == ["**Bran**: Medicine check by Odo (DC 10). +19.5 HP, 1 die"]
    await table.insist(table.gm, table.press(table.gm, plan, "Accept"), [1, 3, 2])
    assert table["Bran"].hp == 13 and "Reliable Talent" in await details(table)


@pytest.mark.parametrize("ruleset", ["5e", "revisited"])
async def test_a_trance_needs_everyone_in_the_rest_to_have_it(world, ruleset, edition):
    table = await start(world, ruleset, edition=edition)
    await table.refused(table.do(table.gm, "rest", kind="long", hours=4), "from 8 to 24")
    await give(table, "Bran", trance=True)
    await table.do(table.ann, "exhaustion", levels=1)
    await table.refused(table.do(table.gm, "rest", kind="long", hours=3), "from 4 to 24")
    await table.do(table.gm, "rest", kind="long", hours=4)
    assert "Trance" in table.card_text and "Mira: too few hours" in table.card_text
    await table.refused(table.press(table.gm, table.card, "Approve"), "too few hours for Mira")
    await table.choose(table.gm, table.card, "leave out", "Mira")
    await table.press(table.gm, table.card, "Approve")
    assert (table["Bran"].exhaustion, clock(table)) == (0, "Day 1, 12:00")
