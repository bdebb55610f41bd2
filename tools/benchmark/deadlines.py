"""Rests that are waiting for their time to be up: what they cost everyone's answers."""

from tests.support.hosted import RUN, execute, sql, until
from tools.benchmark.load import Respite
from tools.benchmark.rig import medians, started, tidy
from tools.benchmark.targets import at_most

SAMPLES, WAITING = 500, 1000

# Copies of campaign 2, each in a server and a channel of its own.
_COPIES = f"""
    WITH RECURSIVE n(id) AS (SELECT 3 UNION SELECT id + 1 FROM n WHERE id <= {WAITING})
    INSERT INTO campaign (id, guild, ruleset, gms, revision, undo_to, state, finish_at)
    SELECT n.id, n.id, ruleset, gms, revision, 0, state, finish_at
    FROM n, campaign WHERE campaign.id = 2;
    INSERT INTO channel SELECT id, ruleset, id, 1 FROM campaign WHERE id > 2;
"""


async def _set_waiting(bot):
    party = bot.parties.pop()
    await party.do("houserules", name="finish_after", value="1d")
    await party.rest(kind="long")
    await bot.process.stop()
    execute(bot.wire.folder / "respite.db", _COPIES)
    bot.process = await bot.wire.start_bot(RUN)
    await until(lambda: "Ready" in bot.process.log)


async def deadlines(stack):
    idle, waiting = [await started(stack, Respite(), 2) for _ in range(2)]
    idle.parties.pop()
    await _set_waiting(waiting)
    tidy(idle, waiting)
    base, taken = await medians(await idle.damage(SAMPLES), await waiting.damage(SAMPLES))
    assert sql(waiting.wire, "SELECT count(finish_at) FROM campaign") == [(WAITING,)]
    name = f"/damage with {WAITING:,} rests on timers, to none"
    at_most(name, taken / base, 1.1, "×", f"{taken:.1f} ms to {base:.1f}")
