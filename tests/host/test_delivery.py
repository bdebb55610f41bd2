"""Late interactions, channels that the bot may not use, and prompts, against the real process."""

import aiohttp
import pytest

from bot.ui.channels import DiscordClock
from tests.host.conftest import STURDY
from tests.support.hosted import RUN, Party, restart, sql, until
from tests.wire.limits import select_problems
from tests.wire.model import EMBED, SEND, SEND_IN_THREADS, VIEW, Channel, Fault
from tests.wire.payloads import role_json, snowflake


def hit(party, amount=10):
    return party.wire.command(party.gm, party.channel, "damage", character="Bran", amount=amount)


@pytest.mark.parametrize("skew", [0, 3600, -3600])
async def test_a_command_that_arrives_dead_changes_nothing_whatever_the_hosts_clock_says(
    wire, skew
):
    wire.api.skew = skew
    bot = await wire.start_bot(RUN)
    party = await Party.gather(wire, wire.guilds[0].channels[0], Bran=STURDY)
    assert not (await wire.deliver(hit(party), late=40)).acked
    await restart(wire, bot)  # so that it has seen no other interaction to compare with
    assert not (await wire.deliver(hit(party), late=40)).acked
    again = await wire.deliver(hit(party))
    assert again.kind == 4 and party.sheet("Bran")["hp"] == 9989


async def test_a_host_clock_that_has_run_fast_is_corrected_by_the_next_response(wire):
    clock, url = DiscordClock(), f"http://{wire.api.address}/api/v10/gateway/bot"
    async with aiohttp.ClientSession(trace_configs=[clock.trace]) as session:
        await session.get(url)
        wire.api.skew = -100
        assert clock.age(snowflake(100)) == pytest.approx(100, abs=2)
        await session.get(url)
        assert clock.age(snowflake(100)) == pytest.approx(0, abs=2)


async def test_half_an_emoji_is_read_as_if_it_had_not_been_typed(wire, party):
    assert (
        "Fire 🔥: 3"
        in (await party.do("damage", character="Bran\ud83d", amount="3 [fire 🔥]")).text
    )
    opened = await party.do("character create", name="Nyx\ud83d")
    made = await party.fill_in(party.gm, opened, STURDY)
    assert "Nyx joins" in made.text


async def test_one_that_arrives_late_but_alive_is_carried_out_and_leaves_no_placeholder(
    wire, party
):
    reply = await wire.deliver(hit(party), late=2.3)
    await until(lambda: reply.messages[0].deleted)
    assert reply.kind == 5 and party.sheet("Bran")["hp"] == 9989
    assert "9989" in wire.history(party.channel)[-1].text


@pytest.mark.parametrize(
    "fault",
    [Fault(404, code=10062), Fault(delay=3.1), Fault(500, applied=True)],
    ids=["refused", "too slow", "response lost"],
)
async def test_an_outcome_that_was_stored_reaches_the_channel_once(wire, bot, party, fault):
    before, wire.timeout = len(wire.history(party.channel)), 0.2
    wire.api.faults.append(fault)
    await wire.deliver(hit(party))
    await until(lambda: len(wire.history(party.channel)) > before)
    await bot.stop()
    (posted,) = wire.history(party.channel)[before:]
    assert "9989" in posted.text and party.sheet("Bran")["hp"] == 9989


async def test_the_public_result_of_a_prompt_is_an_ordinary_message_and_the_prompt_goes(
    wire, party
):
    before = len(wire.history(party.channel))
    prompt = (await party.do("rest", party.players["Bran"])).message
    assert prompt.ephemeral
    await wire.click(party.players["Bran"], prompt, "Long rest")
    (card,) = wire.history(party.channel)[before:]
    assert prompt.deleted and card.follows is None and card.pinged == {party.gm.id}


@pytest.mark.parametrize(
    ("denied", "where", "named"),
    [
        (VIEW | SEND | EMBED, "channel", "I lack View Channel, Send Messages and Embed Links"),
        (SEND, "channel", "I lack Send Messages and Embed Links in <#"),
        (SEND_IN_THREADS, "thread", "I lack Send Messages in Threads"),
        (0, "private thread", "I am not in this private thread"),
    ],
)
async def test_where_the_bot_may_not_write_it_says_so_and_plays_on_with_one_card(
    wire, bot, denied, where, named
):
    channel = wire.guilds[0].channels[0]
    await wire.deny(channel, denied)
    if where != "channel":
        channel = Channel(channel.id + 500, channel.guild_id, channel.id, where != "thread")
    party = await Party.gather(wire, channel, Bran=STURDY)
    assert named in wire.history(channel)[0].text
    await party.do("damage", character="Bran", amount=5000)
    prompt = (await party.do("rest")).message
    card = (await wire.click(party.gm, prompt, "Long rest")).message
    await until(lambda: prompt.deleted)
    assert named in card.text and not card.ephemeral
    await wire.click(party.gm, card, "Approve")
    await party.do("adjust", character="Bran", field="hp", value="1234")
    await until(lambda: "1234" in card.text)
    newer = (await party.do("rest")).message
    await until(lambda: not card.components)
    assert [m for m in wire.history(channel) if "Finish" in str(m.components)] == [newer]
    assert not wire.api.violations
    await restart(wire, bot)  # which forgets the interaction that could edit the card
    assert "1200" in (await party.do("damage", character="Bran", amount=34)).text
    warning = (await wire.click(party.gm, newer, "Finish")).message
    await wire.click(party.gm, warning, "Go ahead")
    await until(lambda: sql(wire, "SELECT card_message FROM campaign") != [(newer.id,)])
    assert "Long rest finished" in wire.history(channel)[-1].text
    # Only a press on the card itself lets the bot edit it now.
    await wire.click(party.gm, newer, "Finish")
    await until(lambda: "Finish" not in str(newer.components))
    # At start-up, a thread that the gateway has not described is worth one try.
    assert len(wire.api.violations) <= (0 if where == "channel" else 1)


async def test_no_edit_is_tried_in_another_channel_that_has_been_closed_to_the_bot(
    wire, bot, party
):
    other = wire.guilds[0].channels[1]
    await party.do("config share", channel=other)
    card = (await party.do("rest", kind="long")).message
    bot = await restart(wire, bot)
    await until(lambda: card.edits)  # as every live message is at start-up
    await wire.deny(party.channel, VIEW)
    await wire.slash(party.gm, other, "damage", character="Bran", amount=1)
    await bot.stop()
    assert len(card.edits) == 1 and not wire.api.violations


async def test_a_gm_role_that_cannot_be_pinged_is_named_until_it_can(wire, bot):
    guild, warning = wire.guilds[0], f"I cannot ping <@&{wire.guilds[0].gm_role}>"

    async def mentionable(allowed):
        update = {"guild_id": str(guild.id), "role": role_json(guild.gm_role, "GM", allowed)}
        await wire.gateway.dispatch(guild.id, "GUILD_ROLE_UPDATE", update)

    await mentionable(False)
    party = await Party.gather(wire, guild.channels[0], Bran=STURDY)
    assert warning in (await party.do("config ruleset", ruleset="revisited", gm=guild.gm_role)).text
    assert warning in (await party.do("rest", kind="long")).text
    await mentionable(True)
    assert warning not in (await party.do("rest")).text


async def test_respite_guild_set_after_a_first_run_shows_each_command_once(wire, bot):
    guild = wire.guilds[0]
    names = sorted(command["name"] for command in wire.api.commands[None])
    await bot.stop()
    await wire.start_bot(RUN, RESPITE_GUILD=str(guild.id))
    shown = wire.api.commands[None] + wire.api.commands[guild.id]
    assert sorted(command["name"] for command in shown) == names


async def test_commands_are_clickable_by_the_ids_that_discord_gave_them(wire, bot):
    for _ in ("synced now", "synced before"):
        (id,) = [c["id"] for c in wire.api.commands[None] if c["name"] == "config"]
        reply = await wire.slash(wire.user(), wire.guilds[0].channels[0], "help")
        assert f"</config ruleset:{id}>" in reply.message.embeds[0]["description"]
        bot = await restart(wire, bot)


async def test_the_menu_of_house_rules_is_one_that_discord_allows(party):
    shown = (await party.do("houserules")).message
    (menu,) = [c for c in shown.components if c.get("min_values") == 0]
    assert list(select_problems([menu])) == []
    assert list(select_problems([menu | {"required": True}]))
