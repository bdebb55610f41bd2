"""A rest's deadline, in the real process."""

from tests.support.hosted import RUN, Party, execute, sql, until
from tests.support.table import BRAN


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
