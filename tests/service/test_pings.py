"""Who is pinged for a rest, and when."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.table import BRAN


def pinged(seen):
    contents = " ".join([*seen.pings, *(m.content for m in seen.messages)])
    return {word for word in contents.split() if word.startswith("<@")}


def mentions(*people):
    return {person.mention for person in people}


def let_pass(table, seconds):
    with closing(sqlite3.connect(table.world.path)) as db, db:
        db.execute("UPDATE journal SET at = at - ?", (seconds,))
        db.execute("UPDATE ping SET nudged_at = nudged_at - ?", (seconds,))


@pytest.fixture
async def t(revisited):
    """A long rest will wait for both Ann and Bob."""
    await revisited.adjust("Bran", hp=5)
    await revisited.adjust("Mira", hp=5)
    return revisited


@pytest.fixture
async def night(xceptional):
    """The same in Xceptional, where a rest always waits for the GM's Finish."""
    await xceptional.adjust("Bran", rage=1)
    await xceptional.adjust("Mira", rage=1)
    return xceptional


async def test_players_are_pinged_once_and_the_gm_when_only_finish_is_left(night):
    t = night
    approved = await t.rest()
    (ping,) = approved.pings
    assert pinged(approved) == mentions(t.ann, t.bob) and f"/{t.card.id})" in ping
    assert not (await t.press(t.ann, t.card, "Done")).pings
    last = await t.press(t.bob, t.card, "Done")
    assert pinged(last) == mentions(t.gm) and "Finish" in last.pings[0]


async def test_neither_undo_nor_a_restart_pings_anyone_again(night):
    t = night
    await t.rest()
    await t.press(t.ann, t.card, "Done")
    assert (await t.press(t.bob, t.card, "Done")).pings
    await t.world.restart()
    assert not (await t.do(t.gm, "undo")).pings
    assert not (await t.press(t.bob, t.card, "Done")).pings


async def test_the_next_rest_pings_afresh(t):
    await t.rest("long")
    await t.do(t.gm, "undo")
    await t.press(t.gm, t.card, "Deny")
    assert pinged(await t.rest("long")) == mentions(t.ann, t.bob)


async def test_nobody_is_pinged_for_their_own_press_then_or_later(t):
    await t.do(t.admin, "config gm", who=t.ann)
    await t.do(t.ann, "rest", kind="long")
    assert pinged(await t.press(t.ann, t.card, "Approve")) == mentions(t.bob)
    assert not (await t.press(t.bob, t.card, "Done")).pings


async def test_nor_through_a_role(t):
    role = t.server.guild.create_role("GMs", mentionable=True)
    await t.do(t.admin, "config gm", who=role)
    assert pinged(await t.do(t.server.member("eve", role), "rest", kind="long")) == mentions(t.gm)


async def test_a_player_with_two_characters_is_named_once(t):
    await t.create(t.ann, "Odo", *BRAN)
    await t.adjust("Odo", hp=5)
    (ping,) = (await t.rest("long")).pings
    assert ping.count(t.ann.mention) == 1


async def test_an_npcs_turn_is_the_gms(t):
    await t.do(t.admin, "config gm", who=t.dee)
    await t.create(t.gm, "Mule", *BRAN, npc=True)
    await t.adjust("Mule", hp=5)
    assert pinged(await t.rest("long")) == mentions(t.ann, t.bob, t.dee)


async def test_the_house_rule_silences_them_all(t):
    await t.house(pings="off")
    assert not pinged(await t.do(t.ann, "rest", kind="long"))
    assert not pinged(await t.press(t.gm, t.card, "Approve"))
    await t.refused(t.press(t.gm, t.card, "Nudge"), "Pings are off")


async def test_nudge_repeats_it_once_in_five_minutes(night):
    t = night
    await t.rest()
    await t.press(t.ann, t.card, "Done")
    await t.refused(t.press(t.outsider, t.card, "Nudge"), "Only a GM, or a player")
    assert pinged(await t.press(t.gm, t.card, "Nudge")) == mentions(t.bob)
    await t.world.restart()
    let_pass(t, 270)
    await t.refused(t.press(t.gm, t.card, "Nudge"), "again in 1 minute")
    let_pass(t, 30)
    assert pinged(await t.press(t.gm, t.card, "Nudge")) == mentions(t.bob)
    await t.press(t.bob, t.card, "Done")
    await t.refused(t.press(t.gm, t.card, "Nudge"), "nobody but you")


async def test_asking_again_within_five_minutes_of_ones_own_withdraw_pings_nobody(t):
    async def ask_and_withdraw(who):
        asked = pinged(await t.do(who, "rest", kind="long"))
        await t.press(who, t.card, "Withdraw")
        return asked

    assert await ask_and_withdraw(t.ann) == mentions(t.gm)
    await t.world.restart()
    let_pass(t, 270)
    assert not await ask_and_withdraw(t.ann)
    assert await ask_and_withdraw(t.bob) == mentions(t.gm)
    let_pass(t, 300)
    assert await ask_and_withdraw(t.ann) == mentions(t.gm)


async def test_nor_does_asking_again_after_an_undo_but_after_a_denial_it_does(t):
    await t.do(t.bob, "rest", kind="long")
    await t.press(t.gm, t.card, "Deny")
    assert pinged(await t.do(t.bob, "rest", kind="long")) == mentions(t.gm)
    await t.do(t.gm, "undo")
    assert not pinged(await t.do(t.bob, "rest", kind="long"))
