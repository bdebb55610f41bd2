"""`respite run` as a real process: starting, playing and stopping."""

import asyncio
import signal
import stat

import pytest

from tests.support.hosted import RUN, Party, respite, sql, until
from tests.wire.model import TOKEN, Channel, Fault, Upload


async def test_heal_rest_and_fight_for_life_answer_with_embeds(wire, bot, party):
    xceptional = await Party.gather(
        wire, wire.guilds[0].channels[1], "xceptional", Kes=("3", "3", "1", "", "2")
    )
    await party.do("damage", character="Bran", amount=9999)
    await xceptional.do("damage", character="Kes", amount=1, kind="grace")
    replies = {
        "Death save": await party.do("fightforlife", party.players["Bran"]),
        "Healing from Mira": await party.do(
            "heal", party.players["Mira"], patient="Bran", method="magic", amount=5
        ),
    }
    for table, options in ((party, {"kind": "long"}), (xceptional, {})):
        asked = await table.do("rest", next(iter(table.players.values())), **options)
        assert asked.data["allowed_mentions"] == {"parse": [], "users": [table.gm.id], "roles": []}
        approved = await wire.click(table.gm, asked.message, "Approve")
        assert "in progress" in approved.message.embeds[0]["title"]
    replies["Fight for Life"] = await xceptional.do("fightforlife", xceptional.players["Kes"])
    for text, reply in replies.items():
        assert reply.message.embeds and text in reply.text and not reply.ephemeral
        assert reply.data["allowed_mentions"] == {"parse": []}
    assert not wire.api.violations and "Traceback" not in bot.log


async def test_it_asks_for_little_logs_an_invite_and_never_the_token(wire, bot):
    assert wire.gateway.identify["intents"] == 1  # guilds
    # View Channel, Send Messages, Embed Links, Attach Files, Send Messages in Threads
    asked = sum(1 << bit for bit in (10, 11, 14, 15, 38))
    assert f"scope=bot+applications.commands&permissions={asked}" in bot.log
    assert TOKEN not in bot.log
    assert all(
        c["contexts"] == [0] and c["integration_types"] == [0] for c in wire.api.commands[None]
    )
    assert stat.S_IMODE((wire.folder / "respite.db").stat().st_mode) == 0o600


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
async def test_a_signal_lets_running_commands_finish_and_exits_0(wire, bot, party, number):
    wire.api.faults.append(Fault(delay=1))
    hits = [party.do("damage", character="Bran", amount=1) for _ in range(30)]
    running = asyncio.gather(*hits)
    await until(lambda: party.sheet("Bran")["hp"] < 9999)
    assert await bot.stop(number) == 0
    assert all(reply.acked for reply in await running) and "Traceback" not in bot.log
    assert party.sheet("Bran")["hp"] == 9999 - sum("/9999" in r.text for r in await running)


async def test_commands_are_synced_only_when_they_have_changed(wire, bot):
    await bot.stop()
    await (await wire.start_bot(RUN)).stop()
    assert wire.api.syncs == 1
    wire.api.commands[None][0]["options"].pop()
    await wire.start_bot(RUN)
    assert wire.api.syncs == 2


async def test_settings_come_from_a_dot_env_as_notepad_saves_it(wire):
    home = wire.guilds[1].id
    (wire.folder / ".env").write_bytes(
        f'\ufeffRESPITE_DB="my games.db"\r\nRESPITE_GUILD={home} \r\n'.encode()
    )
    await wire.start_bot(RUN)
    assert list(wire.api.commands) == [home] and (wire.folder / "my games.db").exists()


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"DISCORD_TOKEN": ""}, ["DISCORD_TOKEN is not set", ".env", "docker compose run"]),
        ({"DISCORD_TOKEN": "not.the.secret"}, ["rejected the token", "Developer Portal"]),
        ({"RESPITE_GUILD": "my server"}, ["RESPITE_GUILD", "digits"]),
    ],
)
async def test_a_bad_setting_gets_one_sentence_and_a_failing_exit(wire, env, words):
    status, output = await respite(wire, "run", **env)
    (sentence,) = [line for line in output.splitlines() if " INFO " not in line]
    assert (
        status == 1 and all(word in sentence for word in words) and "not.the.secret" not in output
    )


async def test_a_direct_message_is_refused_privately(wire, bot):
    reply = await wire.slash(wire.user(), Channel(77), "heal", patient="Bran")
    assert reply.ephemeral and "server" in reply.text


async def test_a_thread_whose_parent_is_not_cached_uses_the_parents_campaign(wire, party):
    guild = wire.guilds[0].id
    forum, post = Channel(guild + 5000, guild), Channel(guild + 5001, guild, parent_id=guild + 5000)
    await party.do("config share", channel=forum)
    assert "Bran" in (await wire.slash(party.gm, post, "party")).text


async def test_a_file_over_8_mib_is_refused_before_it_is_downloaded(wire, party):
    big, spare = Upload("big.json", bytes((8 << 20) + 1)), wire.guilds[0].channels[2]
    for reply in (
        await party.do("character import", file=big),
        await wire.slash(party.gm, spare, "campaign import", file=big),
    ):
        assert reply.ephemeral and "8 MiB" in reply.text
    assert wire.api.downloads == 0


async def test_one_users_flood_is_queued_and_does_not_starve_another_table(wire, party):
    other = await Party.gather(wire, wire.guilds[1].channels[0], Kes=("9", "d6", "0", "0", ""))
    earlier = len(wire.history(party.channel))
    flood = asyncio.gather(*(party.do("damage", character="Bran", amount=1) for _ in range(300)))
    await asyncio.sleep(0)
    await other.do("damage", character="Kes", amount=1)
    await flood

    def cards():
        """One that was deferred is posted in the channel, and not as the reply."""
        return [m for m in wire.history(party.channel)[earlier:] if "/9999" in m.text]

    await until(lambda: len(cards()) == 300)
    order = [c for (c,) in sql(wire, "SELECT campaign FROM journal ORDER BY rowid")]
    assert party.sheet("Bran")["hp"] == 9999 - 300 and other.sheet("Kes")["hp"] == 8
    assert order[-301:].index(2) < 280


async def test_a_token_reset_while_running_gets_the_same_sentence(wire, bot):
    await until(lambda: "Ready" in bot.log)
    await wire.gateway.online[0].ws.close(code=4004)
    assert await bot.wait() == 1 and "rejected the token" in bot.log.splitlines()[-1]


async def test_commands_left_in_a_server_by_respite_guild_are_cleared(wire):
    guild = wire.guilds[0]
    await (await wire.start_bot(RUN, RESPITE_GUILD=str(guild.id))).stop()
    await wire.start_bot(RUN)
    assert "no ruleset" in (await wire.slash(wire.user(), guild.channels[0], "help")).text
    await until(lambda: not wire.api.commands[guild.id])
