"""A rest's deadline, in the real process."""

import signal

import pytest

from tests.support.hosted import RUN, Party, execute, sql, until
from tests.support.table import BRAN
from tests.wire.model import Fault


async def test_a_deadline_that_passed_while_the_bot_was_down_is_met_when_it_starts(wire):
    bot = await wire.start_bot(RUN)
    party = await Party.gather(wire, wire.guilds[0].channels[0], Bran=BRAN)
    await party.do("damage", character="Bran", amount=20)
    await party.do("houserules", name="finish_after", value="1h")
    card = await party.rest(kind="long")
    await bot.stop()
    execute(wire.folder / "respite.db", "UPDATE campaign SET finish_at = finish_at - 3600")
    await wire.start_bot(RUN)
    await until(lambda: "Long rest finished" in card.text)
    assert sql(wire, "SELECT count(*) FROM journal WHERE actor ISNULL AND rest") == [(1,)]


@pytest.mark.parametrize("killed", [False, True])
async def test_the_card_and_pings_catch_up_after_an_outage_at_a_timed_finish(wire, killed):
    bot = await wire.start_bot(RUN)
    party = await Party.gather(wire, wire.guilds[0].channels[0], Bran=BRAN)
    await party.do("damage", character="Bran", amount=20)
    await party.do("houserules", name="finish_after", value="1h")
    card = await party.rest(kind="long")
    standing = "SELECT 1 FROM ping WHERE posted != '[]'"
    await until(lambda: sql(wire, standing))
    (ping,) = [m for m in wire.api.messages.values() if "Your turn in the rest" in m.text]
    wire.expire_tokens()
    wire.api.faults.append(outage := Fault(503, times=1000, match="/channels/"))
    execute(wire.folder / "respite.db", "UPDATE campaign SET finish_at = finish_at - 3600")
    await until(lambda: "take down a ping" in bot.log)
    assert "in progress" in card.text
    if killed:
        await bot.stop(signal.SIGKILL)
    outage.times = 0
    if killed:
        await wire.start_bot(RUN)
    await until(lambda: not sql(wire, f"{standing} UNION SELECT 1 FROM unshown_ending"))
    assert ("has ended" if killed else "Long rest finished") in card.text
    assert ping.deleted
    details = await wire.click(party.players["Bran"], card, "Details")
    assert "Long rest finished" in details.text
