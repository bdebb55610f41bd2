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


async def test_an_admin_is_a_gm_only_if_named(revisited):
    await revisited.refused(revisited.do(revisited.admin, "undo"), "Only a GM")
    await revisited.do(revisited.admin, "config gm", who=revisited.admin)
    await revisited.do(revisited.admin, "config gm", who=revisited.gm, remove=True)
    await revisited.refused(revisited.do(revisited.gm, "undo"), "Only a GM")
    await revisited.refused(
        revisited.do(revisited.admin, "config gm", who=revisited.server.guild.default_role),
        "whole server",
    )
    await revisited.press(revisited.admin, await revisited.do(revisited.admin, "undo"), "Confirm")
    assert [character.name for character in revisited.state.present] == ["Bran"]


async def test_changing_ruleset_and_back_loses_nothing(revisited):
    await revisited.adjust("Bran", hp=10)
    card = await revisited.rest("short")
    before = revisited.state
    assert "parked" in await revisited.do(revisited.admin, "config ruleset", ruleset="xceptional")
    assert revisited.names == [] and "Nobody yet" in await revisited.do(revisited.ann, "party")
    await revisited.refused(revisited.press(revisited.gm, card, "Finish"), "not played here")
    await revisited.refused(
        revisited.do(revisited.admin, "config show"), "Parked in", "2 characters"
    )
    await revisited.do(revisited.admin, "config ruleset", ruleset="revisited")
    assert revisited.state == before and "finished" in await revisited.press(
        revisited.gm, card, "Finish"
    )


async def test_threads_and_forum_posts_follow_their_parent(revisited):
    bot, forum = revisited.world.env.bot, revisited.server.guild.create_forum_channel("tales")
    await revisited.world.env.settle()
    await revisited.do(revisited.admin, "config ruleset", ruleset="xceptional", channel=forum)
    await bot.get_channel(revisited.channel.id).create_thread(
        name="aside", type=discord.ChannelType.public_thread
    )
    await bot.get_channel(forum.id).create_thread(name="tale", content="Once")
    thread, post = (
        Table(revisited.server, revisited.channel.threads[0]),
        Table(revisited.server, forum.threads[0]),
    )
    await thread.do(revisited.ann, "damage", character="Bran", amount=4)
    assert revisited["Bran"].hp == 40 and "Xceptional" in await post.do(revisited.ann, "party")
    await thread.do(revisited.admin, "config ruleset", ruleset="xceptional")
    assert thread.names == [] and "Nobody yet" in await thread.do(revisited.ann, "party")


async def test_a_shared_campaign_is_one_campaign_and_never_replaces_another(revisited, xceptional):
    other = await revisited.server.table()
    await revisited.refused(
        revisited.do(revisited.admin, "config share", channel=xceptional.channel), "of its own"
    )
    await revisited.do(revisited.admin, "config share", channel=other.channel)
    await other.do(revisited.ann, "damage", character="Bran", amount=4)
    assert revisited["Bran"].hp == 40
    await other.press(
        revisited.admin, await other.do(revisited.admin, "config delete"), "Only stop"
    )
    await other.refused(other.do(revisited.ann, "party"), "No ruleset")
    assert revisited["Bran"].hp == 40


async def test_a_campaign_whose_channel_is_gone_can_be_reached_by_its_number(revisited):
    new = await revisited.server.table()
    await revisited.world.env.bot.get_channel(revisited.channel.id).delete()
    await new.refused(new.do(revisited.admin, "config show"), "Campaign 1")
    await new.do(revisited.admin, "config share", channel=new.channel, campaign=1)
    assert "Bran" in await new.do(revisited.ann, "party")


async def test_delete_waits_for_confirm_and_leaves_no_row_or_working_button(revisited):
    card = await revisited.do(revisited.ann, "rest", kind="long")
    asked = await revisited.refused(
        revisited.do(revisited.admin, "config delete"),
        "2 characters",
        "/campaign export",
        "download",
    )
    await revisited.press(revisited.admin, asked, "Confirm")
    tables = {row.split()[2] for row in revisited.world.dump() if row.startswith("INSERT")}
    assert tables == {'"host"', '"sqlite_sequence"', '"stray_message"'}  # to retire its card
    await revisited.do(revisited.admin, "config ruleset", ruleset="revisited", gm=revisited.gm)
    await revisited.refused(revisited.press(revisited.gm, card, "Approve"), "not played here")


async def test_a_server_holds_100_campaigns(world):
    for _ in range(100):
        await world.server.table("xceptional")
    t = await world.server.table()
    await t.refused(t.do(t.admin, "config ruleset", ruleset="xceptional"), "100")
    assert (await t.do(t.admin, "config show")).text.count("Played in") == 100


async def test_house_rules_are_listed_for_anyone_and_checked(revisited):
    listed = await revisited.refused(revisited.do(revisited.ann, "houserules"))
    for default in (
        "edition: 2014", "medicine_dc: 10", "kit_and_check: wakes", "half: dice", "dice: bot",
        "long_rest_counts: yes", "exhaustion_clock: on", "sleep_debt: restart",
    ):  # fmt: skip
        assert default in listed.text.replace("\\", "")
    await revisited.refused(
        revisited.do(revisited.gm, "houserules", name="medicine_dc", value="31"), "1 to 30"
    )
    await revisited.refused(
        revisited.do(revisited.gm, "houserules", name="survival_score", value="full"), "edition"
    )
    assert "2014 → 2024" in await revisited.press(
        revisited.gm, await revisited.do(revisited.gm, "houserules", name="edition"), "2024"
    )


async def test_rules_follow_the_settings_and_tell_rulings_from_the_source(revisited):
    seen = await revisited.choose(
        revisited.ann, await revisited.do(revisited.ann, "rules"), "topic", "First aid"
    )
    assert (
        "DC 10" in seen and "**R2** A kit together with a passed" in seen and "**Ruling**" in seen
    )
    await revisited.house(medicine_dc=14, kit_and_check="stabilises")
    seen = await revisited.do(revisited.ann, "rules", topic="r2")
    assert "DC 14" in seen
    assert "**R2** A kit together with a check stabilises, and does nothing more." in seen.lines


@pytest.mark.parametrize("duration", ["", "36", "soon", "-2h", "0m", "366d", "1h 30"])
async def test_a_bad_duration_is_refused(revisited, duration):
    await revisited.refused(revisited.do(revisited.gm, "time advance", duration=duration or " "))
