"""/config show, share and delete, for a campaign in a channel that not every admin can see."""

import discord
import pytest

from bot.service.caller import Caller, ChannelVisibility
from bot.service.config import DeleteCampaign, Share, ShowConfig
from tests.support.table import BRAN, Table, text_of

SEE, BLIND = (discord.PermissionOverwrite(view_channel=allowed) for allowed in (True, False))


@pytest.fixture
async def lobby(world):
    return await world.server.table()


@pytest.fixture
async def insider(world):
    permissions = discord.Permissions(manage_guild=True)
    return world.server.member(
        "insider", world.server.guild.create_role("In", permissions=permissions)
    )


async def start(server, channel, admin):
    t = Table(server, channel)
    await server.world.env.settle()
    await t.do(admin, "config ruleset", ruleset="revisited")
    await t.create(admin, "Bran", *BRAN)
    return t


@pytest.fixture
async def secret(world, insider):
    guild = world.server.guild
    overwrites = {guild.default_role: BLIND, insider: SEE, world.env.bot.user: SEE}
    return await start(
        world.server, guild.create_text_channel("secret", overwrites=overwrites), insider
    )


async def assert_out_of_reach(lobby):
    admin = lobby.admin
    assert "Campaign 1" not in await lobby.do(admin, "config show")
    share = lobby.do(admin, "config share", channel=lobby.channel, campaign=1)
    await lobby.refused(share, "no campaign 1")
    await lobby.refused(lobby.do(admin, "config delete", campaign=1), "no campaign 1")


async def test_it_is_not_listed_shared_or_deleted_until_its_channel_is_gone(lobby, secret):
    await assert_out_of_reach(lobby)
    await lobby.world.env.bot.get_channel(secret.channel.id).delete()
    shown = await lobby.do(lobby.admin, "config show")
    assert "Campaign 1" in shown and "channel is gone" in shown
    await lobby.do(lobby.admin, "config share", channel=lobby.channel, campaign=1)
    assert lobby["Bran"]


@pytest.mark.parametrize("archived", [False, True])
async def test_a_private_thread_is_only_for_its_members(lobby, insider, archived):
    bot = lobby.world.env.bot
    thread = await bot.get_channel(lobby.channel.id).create_thread(name="aside")
    await thread.add_user(discord.Object(insider.id))
    await start(lobby.server, lobby.channel.threads[0], insider)
    await thread.edit(archived=archived)
    await lobby.world.env.settle()
    await assert_out_of_reach(lobby)
    assert "Campaign 1" in await lobby.do(insider, "config show")


async def test_confirm_is_refused_once_the_admin_has_lost_sight(lobby, secret, insider):
    asked = await lobby.do(insider, "config delete", campaign=1)
    await lobby.world.env.bot.http.delete_channel_permissions(secret.channel.id, insider.id)
    await lobby.world.env.settle()
    await lobby.refused(lobby.press(insider, asked, "Confirm"), "no campaign 1")


async def test_sharing_from_elsewhere_is_announced_in_its_own_channel(lobby, secret, insider):
    await lobby.do(insider, "config share", channel=lobby.channel, campaign=1)
    news = text_of(secret.channel.history()[-1])
    assert "has shared" in news and insider.mention in news and str(lobby.channel.id) in news
    shown = await lobby.do(lobby.admin, "config show")
    assert "Campaign 1" in shown and str(secret.channel.id) not in shown
    assert str(secret.channel.id) in await lobby.do(insider, "config show")


async def test_it_is_not_shared_from_elsewhere_if_its_players_cannot_be_told(lobby, insider):
    guild, mute = lobby.server.guild, discord.PermissionOverwrite(send_messages=False)
    channel = guild.create_text_channel("quiet", overwrites={lobby.world.env.bot.user: mute})
    quiet = await start(lobby.server, channel, insider)
    share = lobby.do(insider, "config share", channel=lobby.channel, campaign=1)
    await lobby.refused(share, "must be told")
    assert not (await quiet.do(insider, "config share", channel=lobby.channel)).private
    assert lobby["Bran"]


async def test_a_channel_that_the_bot_cannot_see_is_named_as_the_cause(lobby, secret, insider):
    async def look(channel):
        return ChannelVisibility.UNKNOWN

    async def text_from(action):
        where = lobby.server.guild.id, lobby.channel.id
        caller = Caller(1, insider.id, *where, admin=True, check_access=look)
        return repr((await lobby.world.env.bot.service.perform(caller, action)).card)

    shown = await text_from(ShowConfig())
    assert "1 campaign where I cannot see" in shown and "Campaign 1" not in shown
    for action in (Share(lobby.channel.id, 1), DeleteCampaign(1)):
        assert "I cannot see the channel of campaign 1" in await text_from(action)
