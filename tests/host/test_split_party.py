"""Sharing and moving, on the real process."""

import asyncio
import json
import signal

from tests.support.hosted import RUN, Party, respite, sql, until
from tests.wire.model import Channel


async def test_sharing_from_elsewhere_is_posted_in_the_campaigns_own_channel(wire, party):
    lobby = wire.guilds[0].channels[1]
    await wire.slash(party.gm, lobby, "config share", channel=lobby, campaign=1)
    await until(lambda: "has shared" in wire.history(party.channel)[-1].text)


async def test_a_thread_that_is_not_cached_can_be_split_off(wire, party):
    thread = Channel(party.channel.id + 500, party.channel.guild_id, parent_id=party.channel.id)
    assert "Moved" in (await party.do("character move", character="Bran", to=thread)).text
    shown = (await wire.slash(party.gm, thread, "party")).text
    assert "Bran" in shown and "Mira" not in shown and "Mira" in (await party.do("party")).text


async def test_a_crash_during_a_move_leaves_each_character_in_one_place(wire, bot, party):
    other = Party(wire, wire.guilds[0].channels[1], "revisited")
    await other.do("config ruleset", ruleset="revisited", gm=party.gm)

    async def to_and_fro():
        while True:
            await party.do("character move", character="party", to=other.channel)
            await other.do("character move", party.gm, character="party", to=party.channel)

    def entries():
        return sql(wire, "SELECT count(*) FROM journal")[0][0]

    for delay in (0, 0.003, 0.007, 0.012):
        before, moving = entries(), asyncio.create_task(to_and_fro())
        await until(lambda before=before: entries() > before)
        await asyncio.sleep(delay)
        await bot.stop(signal.SIGKILL)
        moving.cancel()
        bot = await wire.start_bot(RUN)
        states = [json.loads(state) for (state,) in sql(wire, "SELECT state FROM campaign")]
        assert sorted(len(state.get("characters", ())) for state in states) == [0, 4]
    assert (await respite(wire, "check"))[0] == 0
