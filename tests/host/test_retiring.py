"""No message is updated in a channel that does not play its campaign, on the real process."""

import signal

import pytest

from tests.host.conftest import STURDY
from tests.support.hosted import RUN, Party, restart, sql, until
from tests.wire.model import Channel, Fault


async def post_both(party, channel):
    """Return a board and a rest card in that channel."""
    wire = party.wire
    board = (await wire.slash(party.gm, channel, "party", live=True)).message
    card = (await wire.slash(party.gm, channel, "rest", kind="long")).message
    await until(lambda: len(sql(wire, "SELECT 1 FROM live_message")) == 2)
    return board, card


def retired(*messages):
    return all("is retired" in m.text and "Bran" not in m.text for m in messages) and not any(
        m.components for m in messages
    )


async def stop_sharing(party, channel):
    asked = await party.wire.slash(party.gm, channel, "config delete")
    await party.wire.click(party.gm, asked.message, "Only stop playing it here")


@pytest.fixture
async def lobby(wire, party):
    await party.do("config share", channel=wire.guilds[0].channels[1])
    return wire.guilds[0].channels[1]


@pytest.mark.parametrize("in_thread", [False, True], ids=["channel", "thread"])
async def test_when_sharing_stops(wire, bot, party, lobby, in_thread):
    where = Channel(lobby.id + 500, lobby.guild_id, lobby.id) if in_thread else lobby
    live = await post_both(party, where)
    await stop_sharing(party, lobby)
    await party.do("adjust", character="Bran", field="hp", value="1234")
    assert not any("1234" in message.text for message in live)
    await until(lambda: retired(*live))
    await restart(wire, bot)
    await party.do("adjust", character="Bran", field="hp", value="4321")
    assert "Bran" in (await party.do("rest")).text and retired(*live)


async def test_even_if_the_bot_crashes_first(wire, bot, party, lobby):
    live = await post_both(party, lobby)
    wire.api.faults.append(fault := Fault(503, times=100, match="PATCH"))
    await stop_sharing(party, lobby)
    await bot.stop(signal.SIGKILL)
    fault.times = 0
    await wire.start_bot(RUN)
    await until(lambda: retired(*live))


async def test_those_in_a_thread_that_still_plays_it_go_on(wire, bot, party, lobby):
    thread = Channel(party.channel.id + 500, party.channel.guild_id, party.channel.id)
    board, card = await post_both(party, thread)
    await restart(wire, bot)  # so that it has to ask whose thread that is
    await stop_sharing(party, lobby)
    await until(lambda: not sql(wire, "SELECT 1 FROM stray_message"))
    await party.do("adjust", character="Bran", field="hp", value="1234")
    await until(lambda: "1234" in board.text and card.components)


async def test_when_the_campaign_is_deleted(wire, party):
    live = await post_both(party, party.channel)
    await wire.click(party.gm, (await party.do("config delete")).message, "Confirm")
    await until(lambda: retired(*live) and not sql(wire, "SELECT 1 FROM stray_message"))


async def test_when_the_party_is_brought_to_another_ruleset(wire, party, lobby):
    live = await post_both(party, party.channel)
    started = await party.do("config ruleset", ruleset="5e")
    await wire.click(party.gm, started.message, "Bring the party")
    await wire.slash(party.gm, lobby, "adjust", character="Bran", field="hp", value="1234")
    await until(lambda: retired(*live))


async def test_when_its_thread_gets_a_campaign_of_its_own(wire, party):
    thread = Channel(party.channel.id + 500, party.channel.guild_id, party.channel.id)
    live = await post_both(party, thread)
    await Party.gather(wire, thread, Kes=STURDY)
    await until(lambda: retired(*live))


async def test_a_summary_is_left_alone(wire, party):
    card = await party.rest(kind="long")
    assert "finished" in card.text  # nobody was hurt
    await party.do("config ruleset", ruleset="5e")
    assert not sql(wire, "SELECT 1 FROM stray_message") and not retired(card)
