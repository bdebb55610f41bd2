"""A database of format 1, played by the release that wrote it.

The file beside it holds each state that the same release passed through when undoing everything.
"""

import gzip
import json
import shutil
from itertools import groupby
from pathlib import Path

import pytest
from msgspec.json import decode
from msgspec.structs import replace

from bot.catalogue import RULESETS
from bot.engine.actions import Details, Finish, ShowLog, Undo
from bot.engine.formatting import event_title
from bot.engine.state import Event
from bot.store import database, restoring
from bot.store.opening import open_store
from tests.support.format_4 import decoded
from tests.support.monkey import GM, PLAYERS, Monkey

FIXTURES = Path(__file__).parents[1] / "fixtures"
PLAYED = FIXTURES / "database-1-played.db"
UNDONE = json.loads(gzip.decompress((FIXTURES / "database-1-played-undone.json.gz").read_bytes()))


def log_in(db):
    """Every entry as /log words it. Only format 5 has kinds, in place of some of that wording."""
    sql = "SELECT campaign, seq, actor, at, clock, undone, events FROM journal ORDER BY 1, 2"
    return [
        (
            row,
            [replace(e, headline=event_title(e), kind="") for e in decode(text, type=list[Event])],
        )
        for *row, text in db.execute(sql)
    ]


async def assert_upgrades_whole(path, version, campaigns, folder):
    """A copy of that database becomes format 5, with its log, its campaigns and a backup."""
    async with open_store(Path(shutil.copy(path, folder)), RULESETS) as store:
        with database.connect_directly(path) as was, database.connect_directly(store.path) as now:
            assert log_in(now) == log_in(was)
            formats = [db.execute("PRAGMA user_version").fetchone() for db in (was, now)]
            assert formats == [(version,), (5,)]
        assert list(store.path.parent.rglob("*before-upgrade*.db"))
        assert restoring.verify(store.path, store.rulesets) >= campaigns


@pytest.fixture(params=[("revisited", 10), ("xceptional", 11)], ids=str)
async def monkey(request, tmp_path, upgraded):
    ruleset, channel = request.param
    async with open_store(Path(shutil.copy(upgraded(PLAYED), tmp_path)), RULESETS) as store:
        yield Monkey(store, ruleset, 1, channel)


def distinct(states):
    """Apart from private choices, which are no longer steps of undo."""
    plain = [
        replace(
            s, active={}, characters={i: replace(c, orders={}) for i, c in s.characters.items()}
        )
        for s in states
    ]
    return [state for state, _ in groupby(plain)]


async def test_its_log_is_whole_and_undo_retraces_the_same_states(monkey):
    with (
        database.connect_directly(PLAYED) as old,
        database.connect_directly(monkey.store.path) as new,
    ):
        assert log_in(new) == log_in(old)
    expected = [decoded(monkey.ruleset, state) for state in UNDONE[monkey.ruleset.key]]
    states = [(await monkey.record()).state]
    assert distinct(states) == distinct(expected[:1]) and states[0].in_rest
    while not (await monkey.do(GM, Undo())).refused:
        states.append((await monkey.record()).state)
    assert distinct(states) == distinct(expected) and len(states) == len(distinct(states)) > 40


async def test_its_open_rest_is_finished_read_and_taken_back_and_play_goes_on(monkey):
    opened = (await monkey.record()).state
    await monkey.insist(GM, Finish())
    assert (await monkey.record()).state.rest is None
    assert opened.rest.events[0].headline in repr(await monkey.do(GM, Details(opened.rest.id)))
    await monkey.do(GM, Undo())
    assert (await monkey.record()).state == opened
    await monkey.insist(GM, Undo(whole_rest=True))
    assert (await monkey.record()).state.rest is None
    for _ in range(200):
        await monkey.step()
    assert (await monkey.do(GM, ShowLog())).card.sections
    assert restoring.verify(monkey.store.path, monkey.store.rulesets) == 2


async def test_erasure_reaches_what_format_1_wrote_and_undo_survives(monkey):
    await monkey.erase(PLAYERS[0])
    assert not monkey.traces_of(PLAYERS[0])
    undone = 0
    while not (await monkey.do(GM, Undo())).refused:
        undone += 1
    assert undone > 30 and not monkey.traces_of(PLAYERS[0])
    assert restoring.verify(monkey.store.path, monkey.store.rulesets) == 2
