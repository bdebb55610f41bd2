"""A campaign and its splits: one list of GMs and of blocks, and the limit on campaigns."""

import asyncio
import re

import pytest
from msgspec.structs import asdict

from bot.service import job
from bot.service.caller import Caller
from bot.store import restoring
from tests.service.test_moving import names
from tests.service.test_privacy import erase
from tests.support.table import BRAN, text_of
from tests.support.town import move, thread_of


@pytest.fixture
async def tavern(revisited):
    yield revisited
    assert restoring.verify(revisited.world.path, revisited.world.store.rulesets)


@pytest.fixture
async def crypt(tavern):
    crypt = await thread_of(tavern)
    await move(tavern, "Bran", crypt)
    return crypt


@pytest.fixture
async def groups(tavern, crypt):
    """The parent, its split, and a split of that split, through a channel that shares it."""
    annex = await tavern.server.table()
    await crypt.do(crypt.admin, "config share", channel=annex.channel)
    await crypt.create(crypt.ann, "Odo", *BRAN)
    vault = await thread_of(annex, "vault")
    await move(crypt, "Odo", vault)
    return tavern, crypt, vault


async def is_gm(t, who):
    return "exported" in await t.do(who, "campaign export")


def in_play(t):
    return [character.name for character in t.state.present]


@pytest.mark.parametrize("where", range(3))
async def test_a_gm_is_named_and_removed_for_every_group(groups, where):
    t = groups[where]
    assert "every group" in await t.do(t.admin, "config gm", who=t.cy)
    await t.do(t.admin, "config gm", who=t.gm, remove=True)
    for group in groups:
        assert await is_gm(group, t.cy) and not await is_gm(group, t.gm)


@pytest.mark.parametrize("where", range(3))
async def test_a_block_and_its_lifting_hold_for_every_group(groups, where):
    t, (_, crypt, _) = groups[where], groups
    board = (await crypt.do(t.gm, "party", live=True)).message.id
    before = text_of(next(m for m in crypt.channel.history() if m.id == board))
    await t.do(t.gm, "campaign block", who=t.ann)
    for group in groups:
        await group.refused(group.do(t.ann, "party"), "blocked you")
    assert [in_play(group) for group in groups] == [["Mira"], [], []]
    await t.world.env.advance_time(10)
    assert text_of(next(m for m in crypt.channel.history() if m.id == board)) != before
    await groups[where - 1].do(t.gm, "campaign block", who=t.ann, remove=True)
    for group in groups:
        assert (await group.do(t.ann, "party")).lines[0] == "The party"


async def test_another_campaign_keeps_its_own_lists(tavern, crypt):
    other = await tavern.server.table("revisited")
    await move(tavern, "Mira", await thread_of(other))
    await tavern.do(tavern.gm, "campaign block", who=tavern.cy)
    await tavern.do(tavern.admin, "config gm", who=tavern.gm, remove=True)
    assert await is_gm(other, other.gm) and "Nobody yet" in await other.do(other.cy, "party")


async def test_splits_still_share_their_lists_once_the_parent_is_deleted(groups):
    tavern, crypt, vault = groups
    asked = await tavern.refused(tavern.do(tavern.admin, "config delete"), "2 other groups")
    await tavern.press(tavern.admin, asked, "Confirm")
    assert names(crypt) == ["Bran"] and await is_gm(vault, vault.gm)
    await crypt.do(crypt.admin, "config gm", who=crypt.gm, remove=True)
    assert not await is_gm(vault, vault.gm)


async def test_a_gm_who_erases_their_data_leaves_every_group(tavern, groups):
    await tavern.do(tavern.admin, "config gm", who=tavern.cy)
    with tavern.world.forgetting(tavern.cy.id):
        await erase(tavern, tavern.cy)
    assert all([await is_gm(group, tavern.gm) for group in groups])


async def test_a_gm_removed_while_their_export_waits_gets_no_file(tavern, crypt):
    world, guild = tavern.world, tavern.server.guild.id
    async with world.store.exporting:
        caller = Caller(1, tavern.gm.id, guild, crypt.channel.id)
        waiting = asyncio.create_task(world.env.bot.service.export(caller))
        await tavern.do(tavern.admin, "config gm", who=tavern.gm, remove=True)
    assert (await waiting).refused


@pytest.mark.parametrize("blocked_in", ["source", "target"])
async def test_a_blocked_players_character_arrives_benched(tavern, blocked_in):
    other = await tavern.server.table("revisited")
    await (tavern if blocked_in == "source" else other).do(
        tavern.gm, "campaign block", who=tavern.ann
    )
    if blocked_in == "source":
        await tavern.do(tavern.gm, "character away", character="Bran")
    await move(tavern, "Bran, Mira", other)
    assert names(other) == ["Bran", "Mira"] and in_play(other) == ["Mira"]


async def split_and_rejoin(tavern, name):
    thread = await thread_of(tavern, name)
    assert "Moved" in await move(tavern, "Mira", thread)
    await move(thread, "Mira", tavern)
    return thread


async def test_rejoined_splits_do_not_count_until_they_are_played_again(tavern, monkeypatch):
    monkeypatch.setattr(job, "MAX_CAMPAIGNS", 2)
    threads = [await split_and_rejoin(tavern, f"room {n}") for n in range(3)]
    assert (await tavern.server.table("5e")).state
    lobby = await tavern.server.table()
    for step in (
        move(tavern, "Mira", threads[0]),
        threads[0].do(tavern.admin, "config ruleset", ruleset="revisited"),
        lobby.do(tavern.admin, "config share", channel=lobby.channel, campaign=2),
    ):
        await tavern.refused(step, "the limit")


async def test_rejoined_splits_have_a_limit_of_their_own(tavern, monkeypatch):
    monkeypatch.setattr(job, "MAX_REJOINED", 1)
    used = await split_and_rejoin(tavern, "cellar")
    await tavern.refused(move(tavern, "Mira", await thread_of(tavern)), "clear them")
    assert "Moved" in await move(tavern, "Mira", used)


async def test_an_admin_clears_the_rejoined_splits_and_no_other(tavern, crypt):
    t = tavern
    threads = [await split_and_rejoin(t, f"room {n}") for n in range(3)]
    shown = await t.do(t.admin, "config show")
    assert "3 rejoined splits" in shown and re.findall(r"Campaign (\d+)", shown.text) == ["1", "2"]
    asked = await t.press(t.admin, shown, "Clear rejoined splits")
    (confirm,) = [c["custom_id"] for c in asked.controls if c["label"] == "Confirm"]
    not_admin = Caller(1, t.gm.id, t.server.guild.id, t.channel.id)
    assert (await t.world.env.bot.service.press(not_admin, confirm, 1, None)).refused

    await move(t, "Mira", threads[0])
    asked = await t.refused(t.press(t.admin, asked, "Confirm"), "Clear 2 rejoined splits")
    await t.press(t.admin, asked, "Confirm")
    assert t.world.sql("SELECT id FROM campaign") == [(1,), (2,), (3,)]
    assert "Moved" in await move(threads[0], "Mira", threads[1])


async def test_a_split_begins_with_all_of_its_parent_but_the_party_and_its_rests(tavern):
    t = tavern
    await t.house(dice="table", medicine_dc=12)
    await t.do(t.gm, "time advance", duration="1h")
    await t.do(t.bob, "character use", character="Mira")
    await t.do(t.gm, "rest", kind="short")
    await t.press(t.gm, t.card, "Interrupt")
    assert t.state.interrupted
    crypt = await thread_of(t)
    await move(t, "Bran", crypt)
    parent, split = asdict(t.state), asdict(crypt.state)
    assert {field for field in parent if parent[field] != split[field]} <= {
        "characters",
        "active",
        "interrupted",
    }
    assert names(crypt) == ["Bran"] and not crypt.state.active and not crypt.state.interrupted
