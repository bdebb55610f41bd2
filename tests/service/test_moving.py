"""/character move, a split party, and Bring the party."""

import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from bot.store import restoring
from tests.support.table import BRAN, text_of
from tests.support.town import move, thread_of


def names(t):
    return [character.name for character in t.state.characters.values()]


def portable(character):
    """Without what belongs to one campaign: their id, and their times by its clock."""
    return replace(character, id=0, sheet=replace(character.sheet, rest_day=0, joined=0))


@pytest.fixture
async def tavern(revisited):
    yield revisited
    assert restoring.verify(revisited.world.path, revisited.world.store.rulesets)


@pytest.fixture
async def other(tavern):
    return await tavern.server.table("revisited")


async def test_characters_arrive_as_they_are_and_the_clocks_are_compared(tavern, other):
    await tavern.adjust("Bran", hp=10)
    await tavern.do(tavern.bob, "character away")
    await other.do(other.gm, "time advance", duration="2h")
    before, clocks = tavern.state.characters.values(), (tavern.state.clock, other.state.clock)
    moved = await move(tavern, "bra, mira", other)
    ruleset = tavern.world.store.rulesets["revisited"]
    assert f"{ruleset.clock.gap(*clocks)} later there" in moved and not moved.private
    assert (tavern.state.clock, other.state.clock) == clocks and not names(tavern)
    arrived = other.state.characters.values()
    assert list(map(portable, arrived)) == list(map(portable, before))
    assert "Bran and Mira" in text_of(other.channel.history()[-1])
    await other.do(other.ann, "damage", character="Bran", amount=1)
    assert other["Bran"].hp == 9


async def test_todays_rests_and_running_spells_go_along_to_another_day(tavern, other):
    await tavern.adjust("Bran", long_rested="yes")
    await tavern.do(tavern.gm, "heal", patient="Bran", method="aid", amount="5")
    await other.do(other.gm, "time advance", duration="3d")
    before = tavern["Bran"]
    await move(tavern, "Bran", other)
    after = other["Bran"]
    assert (after.aid, after.aid_ends_in, after.long_rested) == (5, 8 * 60, True)
    assert after.rest_day == before.rest_day + 3


async def test_a_thread_gets_a_campaign_like_its_parents_and_then_goes_its_own_way(tavern):
    crypt = await thread_of(tavern)
    await tavern.house(edition=2024)
    await tavern.do(tavern.gm, "time advance", duration="3h")
    await tavern.do(tavern.gm, "campaign block", who=tavern.cy)
    await move(tavern, "Bran", crypt)
    assert (names(tavern), names(crypt)) == (["Mira"], ["Bran"])
    assert (crypt.state.clock, crypt.state.settings) == (tavern.state.clock, tavern.state.settings)
    await crypt.refused(crypt.do(crypt.cy, "party"), "blocked you")

    await crypt.do(crypt.gm, "damage", character="Bran", amount=44)
    await tavern.adjust("Mira", hp=5)
    await tavern.rest("short")
    assert tavern.state.in_rest and crypt.state.rest is None
    await tavern.do(tavern.gm, "undo")
    assert crypt["Bran"].hp == 0


async def test_a_thread_follows_its_parent_once_the_last_has_left_and_can_split_again(tavern):
    crypt = await thread_of(tavern)
    await move(tavern, "party", crypt)
    await crypt.do(crypt.gm, "damage", character="Bran", amount=4)
    await move(crypt, "Mira", tavern)
    assert names(crypt) == ["Bran"]
    assert "follows its channel again" in await move(crypt, "Bran", tavern)
    await crypt.do(crypt.ann, "damage", character="Bran", amount=1)
    assert tavern["Bran"].hp == 39

    await tavern.do(tavern.gm, "time advance", duration="1h")
    await move(crypt, "Mira", crypt)
    assert names(crypt) == ["Mira"] and crypt.state.clock == tavern.state.clock
    assert len(tavern.world.sql("SELECT id FROM campaign")) == 2


async def test_a_thread_that_an_admin_set_up_keeps_its_campaign_when_empty(tavern):
    crypt = await thread_of(tavern)
    await crypt.do(crypt.admin, "config ruleset", ruleset="revisited", gm=crypt.gm)
    await move(tavern, "Bran", crypt)
    await move(crypt, "Bran", tavern)
    assert names(crypt) == []


async def test_undo_stops_at_a_move_in_both(tavern, other):
    await other.create(other.cy, "Odo", *BRAN)
    await move(tavern, "Bran", other)
    await other.do(other.gm, "damage", character="Bran", amount=4)
    await other.do(other.gm, "undo")
    for t in (tavern, other):
        await t.refused(t.do(t.gm, "undo"), "nothing more")
    assert (names(tavern), names(other)) == (["Mira"], ["Odo", "Bran"]) and other["Bran"].hp == 44


async def test_both_boards_follow(tavern, other):
    boards = [(await t.do(t.gm, "party", live=True)).message.id for t in (tavern, other)]
    await move(tavern, "Bran", other)
    await tavern.world.env.advance_time(10)
    left, joined = (
        text_of(next(m for m in t.channel.history() if m.id == id))
        for t, id in zip((tavern, other), boards, strict=True)
    )
    assert "Bran" not in left and "Mira" in left and "Bran" in joined


async def test_it_needs_a_gm_of_both_and_another_campaign_of_the_same_game(tavern, xceptional):
    theirs, nowhere = await tavern.server.table(), await tavern.server.table()
    await theirs.do(theirs.admin, "config ruleset", ruleset="revisited", gm=tavern.cy)
    await tavern.refused(move(tavern, "Bran", theirs, by=tavern.cy), "Only a GM")
    await tavern.refused(move(tavern, "Bran", theirs), "GM of both")
    await tavern.refused(move(tavern, "Bran", await thread_of(theirs)), "GM of both")
    await tavern.refused(move(tavern, "Bran", nowhere), "No ruleset")
    await tavern.refused(move(tavern, "Bran", tavern), "this very campaign")
    for place in (xceptional, await thread_of(xceptional)):
        await tavern.refused(move(tavern, "Bran", place), "same game")


async def test_a_rest_a_clash_or_a_wrong_name_moves_nobody(tavern, other):
    await other.create(other.cy, "MIRA", *BRAN)
    await tavern.refused(move(tavern, "Bran, Mira", other), "its own Mira")
    await tavern.refused(move(tavern, "Bran, Zed", other), "Zed")
    await tavern.do(tavern.gm, "rest", kind="long")
    await tavern.refused(move(tavern, "Bran", other), "open here, with Bran in it")


async def test_a_failure_at_the_last_write_leaves_everyone_where_they_were(tavern, caplog):
    crypt = await thread_of(tavern)
    with closing(sqlite3.connect(tavern.world.path)) as db:
        db.execute(
            "CREATE TRIGGER fail BEFORE INSERT ON journal WHEN new.campaign = 1 "
            "BEGIN SELECT raise(ABORT, 'failed'); END"
        )
    await tavern.refused(move(tavern, "party", crypt), "went wrong")
    caplog.clear()


async def test_whoever_erases_is_gone_from_both_campaigns(tavern, other):
    await move(tavern, "Bran", other)
    asked = await tavern.press(tavern.ann, await tavern.do(tavern.ann, "privacy"), "Erase")
    with tavern.world.forgetting("Bran", tavern.ann.id):
        await tavern.press(tavern.ann, asked, "Confirm")
