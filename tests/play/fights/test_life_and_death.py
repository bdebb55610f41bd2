"""Nobody dies, falls or wakes unseen, and the GM's hand kills only after Confirm."""

import json

import pytest

from tests.support.character_files import beyond
from tests.support.parties import party
from tests.support.seen import text_of

RESCUE = ["Death save", "First aid"]


@pytest.mark.real_bot
async def test_every_card_that_leaves_someone_dying_offers_both_ways_to_save_them(adventurers):
    t = adventurers
    board = await t.do(t.gm, "party", live=True)

    async def by_form(button, *answers):
        return await t.submit(t.dee, await t.press(t.dee, board, button), *answers)

    async def by_undo():
        await t.adjust("Odo", hp=0)
        await t.adjust("Odo", hp=5)
        return await t.do(t.gm, "undo")

    falls = [
        lambda: t.do(t.gm, "damage", character="bran, odo", amount=27),
        lambda: t.do(t.dee, "hp", value=0),
        lambda: t.do(t.gm, "adjust", character="odo", field="state", value="dying"),
        lambda: by_form("Damage", None, "27"),
        lambda: by_form("Update HP", "0"),
        by_undo,
    ]
    for fall in falls:
        await t.adjust("Odo", hp=26)
        seen = await fall()
        assert not seen.private and set(RESCUE) <= set(seen.buttons), seen
    still_dying = [
        await t.do(t.dee, "fightforlife", [12]),
        await t.do(t.gm, "damage", character="odo", amount=1),
        await t.do(t.ann, "heal", [2], patient="odo", method="check"),
        await t.do(t.ann, "party"),
        await t.do(t.gm, "party", live=True),
        await t.do(t.ann, "character sheet", character="odo"),
        await t.do(t.ann, "rest", kind="short"),
    ]
    assert [seen for seen in still_dying if not set(RESCUE) <= set(seen.buttons)] == []
    assert not (await t.do(t.gm, "heal", patient="odo", amount=1)).buttons


async def test_a_character_imported_at_0_hp_can_be_saved_from_that_card(plain_party):
    t = plain_party
    file = json.dumps(beyond(name="Wren", overrideHitPoints=20, removedHitPoints=20)).encode()
    preview = await t.do(t.outsider, "character import", file=("wren.json", file))
    assert (await t.press(t.outsider, preview, "Save")).buttons[:2] == RESCUE


@pytest.mark.real_bot
async def test_one_card_serves_each_of_the_dying_once_and_their_rescuer(plain_party):
    t = plain_party
    card = await t.do(t.gm, "damage", character="kes, odo", amount=27)
    await t.press(t.cy, card, "Death save", [12])
    await t.refused(t.press(t.cy, card, "Death save"), "already")
    await t.press(t.dee, card, "Death save", [3])
    await t.refused(t.press(t.ann, card, "Death save"), "only the dying")
    ways = await t.press(t.bob, await t.press(t.bob, card, "First aid"), "Odo")
    assert not (await t.press(t.bob, ways, "Kit ·", [2])).private
    assert t["Kestrel"].successes == 1 and t["Odo"].stable


async def confirmed(t, step, name, roll=()):
    """Nothing happens until Confirm, and then the death is a new message for everyone."""
    asked = await t.refused(step, name)
    seen = await t.press(t.gm, asked, "Confirm", roll)
    news = [m for m in seen.messages if not m.ephemeral and m.id > asked.message.id]
    assert t[name].dead and any("dead" in text_of(m) for m in news), seen


@pytest.mark.parametrize(
    ("before", "field", "value"),
    [
        ({}, "state", "dead"),
        ({}, "exhaustion", "6"),
        ({}, "drained", "27"),
        ({"drained": 10}, "max_hp", "10"),
        ({"hp": 0}, "failures", "3"),
    ],
)
async def test_an_adjustment_kills_only_after_confirm(plain_party, before, field, value):
    t = plain_party
    await t.adjust("Odo", **before)
    await confirmed(t, t.do(t.gm, "adjust", character="odo", field=field, value=value), "Odo")


async def test_exhaustion_and_a_death_save_kill_only_after_confirm(adventurers):
    t = adventurers
    await t.adjust("Odo", exhaustion=5)
    await confirmed(t, t.do(t.gm, "exhaustion", levels=1, character="party"), "Odo")
    await t.adjust("Kestrel", hp=0, failures=2)
    await confirmed(t, t.do(t.gm, "fightforlife", character="kes"), "Kestrel", [4])
    await t.adjust("Mira", hp=0, failures=1)
    asked = await t.press(t.gm, await t.do(t.gm, "party"), "Death save")
    await confirmed(t, t.press(t.gm, asked, "Mira"), "Mira", [1])


@pytest.mark.parametrize("route", ["advance", "rest"])
async def test_time_kills_only_after_confirm(plain_party, route):
    """Aid is all that stands between a drained character and a maximum of 0."""
    t = plain_party
    await t.adjust("Odo", aid=5, drained=27)
    if route == "advance":
        await confirmed(t, t.do(t.gm, "time advance", duration="9h"), "Odo")
    else:
        await t.do(t.gm, "rest", kind="long")
        await t.choose(t.gm, t.card, "leave", "Odo")
        await confirmed(t, t.press(t.gm, t.card, "Approve"), "Odo")


async def test_keeping_someone_awake_kills_only_after_confirm(world):
    t = await party(world, "revisited")
    await t.do(t.gm, "time advance", duration="70h")
    await t.adjust("Odo", exhaustion=5)
    await t.do(t.gm, "rest", kind="long", hours=24)
    await t.choose(t.gm, t.card, "leave", "Odo")
    await confirmed(t, t.press(t.gm, t.card, "Approve"), "Odo")


@pytest.mark.parametrize("route", ["adjust", "command", "finish", "skip"])
async def test_in_xceptional_the_gm_kills_only_after_confirm(heroes, route):
    t = heroes
    await t.adjust("Odo", rage=0)
    t.world.dice.roll = lambda throw, judge: (5,) * throw.count
    if route in ("command", "finish"):
        await t.rest()
    if route == "command":
        for method in ("healing", "guided"):
            await t.do(t.bob, "heal", patient="odo", method=method)
    steps = {
        "adjust": lambda: t.do(t.gm, "adjust", character="odo", field="state", value="dead"),
        "command": lambda: t.do(t.gm, "fightforlife", character="odo"),
        "finish": lambda: t.press(t.gm, t.card, "Finish"),
        "skip": lambda: t.do(t.gm, "time skip", days=1),
    }
    await confirmed(t, steps[route](), "Odo")


async def test_a_confirm_covers_only_the_deaths_that_it_named(plain_party):
    t = plain_party
    await t.adjust("Odo", exhaustion=5)
    asked = await t.do(t.gm, "exhaustion", levels=1, character="party")
    await t.adjust("Mira", exhaustion=5)
    await t.refused(t.press(t.gm, asked, "Confirm"), "Mira and Odo would die")


async def test_recorded_damage_kills_at_once(plain_party):
    t = plain_party
    assert "dead" in await t.do(t.gm, "damage", character="odo", amount=54) and t["Odo"].dead


def news(seen, card):
    """The public messages that a press on the rest card added."""
    return [m.embeds[0].title for m in seen.messages if m.id > card.id and not m.ephemeral]


async def test_waking_in_a_rest_is_told_on_its_card(adventurers):
    t = adventurers
    for name in ("Kestrel", "Odo"):
        await t.adjust(name, [1], state="stable")
    card = (await t.do(t.gm, "rest", kind="short")).message
    assert news(await t.press(t.gm, card, "Approve"), card) == []
    assert t.card_text.count("0 → 1/") == 2 and t.card_text.count("Wakes +1") == 2


async def test_waking_from_a_private_prompt_is_told_on_the_rests_card(world):
    t = await party(world, "revisited")
    await t.adjust("Odo", [4], state="stable")
    card = (await t.rest("short")).message
    methods = await t.press(t.bob, card, "Treat one")
    assert news(await t.press(t.bob, methods, "Kit and check", [15]), card) == []
    assert "0 → 1/27" in t.card_text and "Wakes +1" in t.card_text


async def test_a_player_who_fails_fight_for_life_on_the_card_dies_in_public(heroes):
    t = heroes
    await t.adjust("Odo", rage=0)
    card = (await t.rest()).message
    for method in ("healing", "guided"):
        await t.do(t.bob, "heal", [5, 5], patient="odo", method=method)
    assert news(await t.press(t.dee, card, "Fight for Life", [5, 5]), card) == ["Odo dies"]
    assert "💀 **Odo**" in t.card_text
