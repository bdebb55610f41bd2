"""Channels, GMs, house rules and help."""

import discord
import pytest

from tests.support.table import BRAN, Table


async def test_a_newcomer_is_led_from_nothing_to_a_first_wound(world):
    t = await world.server.table()
    await t.refused(t.do(t.ann, "heal", patient="Bran"), "/config ruleset")
    await t.refused(t.do(t.ann, "help"), "/config ruleset", "xceptional", "revisited")
    started = await t.do(t.admin, "config ruleset", ruleset="Healing Revisited")
    assert t.admin.mention in started and "/character create" in started
    await t.refused(t.do(t.admin, "rest"), "/character create")
    await t.refused(t.do(t.ann, "help"), "Next: Make your character", t.admin.mention)
    await t.create(t.ann, "Bran", *BRAN)
    await t.refused(t.do(t.ann, "help"), "Next: Record wounds")


async def test_an_admin_is_a_gm_only_if_named(r):
    await r.refused(r.do(r.admin, "undo"), "Only a GM")
    await r.do(r.admin, "config gm", who=r.admin)
    await r.do(r.admin, "config gm", who=r.gm, remove=True)
    await r.refused(r.do(r.gm, "undo"), "Only a GM")
    await r.refused(r.do(r.admin, "config gm", who=r.server.guild.default_role), "whole server")
    assert not (await r.do(r.admin, "undo")).private


async def test_changing_ruleset_and_back_loses_nothing(r):
    await r.adjust("Bran", hp=10)
    card = await r.rest("short")
    before = r.state
    assert "parked" in await r.do(r.admin, "config ruleset", ruleset="xceptional")
    assert "Bran" not in await r.do(r.ann, "party")
    await r.refused(r.press(r.gm, card, "Finish"), "not played here")
    await r.refused(r.do(r.admin, "config show"), "Parked in", "2 characters")
    await r.do(r.admin, "config ruleset", ruleset="revisited")
    assert r.state == before and "finished" in await r.press(r.gm, card, "Finish")


async def test_threads_and_forum_posts_follow_their_parent(r):
    bot, forum = r.world.env.bot, r.server.guild.create_forum_channel("tales")
    await r.world.env.settle()
    await r.do(r.admin, "config ruleset", ruleset="xceptional", channel=forum)
    await bot.get_channel(r.channel.id).create_thread(
        name="aside", type=discord.ChannelType.public_thread
    )
    await bot.get_channel(forum.id).create_thread(name="tale", content="Once")
    thread, post = Table(r.server, r.channel.threads[0]), Table(r.server, forum.threads[0])
    await thread.do(r.ann, "damage", character="Bran", amount=4)
    assert r["Bran"].hp == 40 and "Xceptional" in await post.do(r.ann, "party")
    await thread.do(r.admin, "config ruleset", ruleset="xceptional")
    assert "Bran" not in await thread.do(r.ann, "party")


async def test_a_shared_campaign_is_one_campaign_and_never_replaces_another(r, x):
    other = await r.server.table()
    await r.refused(r.do(r.admin, "config share", channel=x.channel), "of its own")
    await r.do(r.admin, "config share", channel=other.channel)
    await other.do(r.ann, "damage", character="Bran", amount=4)
    assert r["Bran"].hp == 40
    await other.press(r.admin, await other.do(r.admin, "config delete"), "Only stop")
    await other.refused(other.do(r.ann, "party"), "No ruleset")
    assert r["Bran"].hp == 40


async def test_a_campaign_whose_channel_is_gone_can_be_reached_by_its_number(r):
    new = await r.server.table()
    await r.world.env.bot.get_channel(r.channel.id).delete()
    await new.refused(new.do(r.admin, "config show"), "Campaign 1")
    await new.do(r.admin, "config share", channel=new.channel, campaign=1)
    assert "Bran" in await new.do(r.ann, "party")


async def test_delete_waits_for_confirm_and_leaves_no_row_or_working_button(r):
    card = await r.do(r.ann, "rest", kind="long")
    asked = await r.refused(r.do(r.admin, "config delete"), "2 characters", "/campaign export")
    await r.press(r.admin, asked, "Confirm")
    assert not [row for row in r.world.dump() if row.startswith("INSERT") and "sqlite_" not in row]
    await r.do(r.admin, "config ruleset", ruleset="revisited", gm=r.gm)
    await r.refused(r.press(r.gm, card, "Approve"), "not played here")


async def test_a_server_holds_100_campaigns(world):
    for _ in range(100):
        await world.server.table("xceptional")
    t = await world.server.table()
    await t.refused(t.do(t.admin, "config ruleset", ruleset="xceptional"), "100")
    assert (await t.do(t.admin, "config show")).text.count("Played in") == 100


async def test_house_rules_are_listed_for_anyone_and_checked(r):
    listed = await r.refused(r.do(r.ann, "houserules"))
    for default in (
        "edition: 2014", "medicine_dc: 10", "kit_and_check: wakes", "half: dice", "dice: bot",
        "long_rest_counts: yes", "exhaustion_clock: on", "sleep_debt: restart",
    ):  # fmt: skip
        assert default in listed.text.replace("\\", "")
    await r.refused(r.do(r.gm, "houserules", name="medicine_dc", value="31"), "1 to 30")
    await r.refused(r.do(r.gm, "houserules", name="survival_score", value="full"), "edition")
    assert "2014 → 2024" in await r.press(
        r.gm, await r.do(r.gm, "houserules", name="edition"), "2024"
    )


async def test_rules_follow_the_settings_and_tell_rulings_from_the_source(r):
    seen = await r.choose(r.ann, await r.do(r.ann, "rules"), "topic", "First aid")
    assert (
        "DC 10" in seen and "**R2** A kit together with a passed" in seen and "**Ruling**" in seen
    )
    await r.house(medicine_dc=14, kit_and_check="stabilises")
    seen = await r.do(r.ann, "rules", topic="r2")
    assert "DC 14" in seen and "1 HP" not in seen


@pytest.mark.parametrize("duration", ["", "36", "soon", "-2h", "0m", "366d", "1h 30"])
async def test_a_bad_duration_is_refused(r, duration):
    await r.refused(r.do(r.gm, "time advance", duration=duration or " "))
