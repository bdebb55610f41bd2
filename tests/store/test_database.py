"""Work that is done while a statement runs."""

import sqlite3

import pytest

from bot.store import database

INSERT = "INSERT INTO number VALUES (? + begun())"


@pytest.fixture
async def store(tmp_path):
    async with database.connect(tmp_path / "numbers.db", {}) as store:
        async with store.session() as db:
            await db.run("CREATE TABLE number (n INTEGER CHECK (n > 0))")
        yield store


async def stored(store):
    async with store.session() as db:
        return [n for (n,) in await db.run("SELECT n FROM number")]


def broken():
    raise LookupError


async def test_it_is_done_once_and_the_values_are_stored_as_given(store):
    names = iter(["first", "second", "third"])
    async with store.session() as db:
        assert await db.run_while(lambda: next(names), INSERT, 7) == "first"
        await db.run(INSERT, 8)
        assert await db.run_while(lambda: next(names), INSERT, 9) == "second"
    assert await stored(store) == [7, 8, 9]


async def test_its_error_comes_out_but_does_not_stop_the_statement(store):
    with pytest.raises(LookupError):
        async with store.session() as db:
            await db.run_while(broken, INSERT, 7)
    assert await stored(store) == [7]


@pytest.mark.parametrize("work", [broken, list])
async def test_a_statement_that_fails_is_what_the_caller_hears_of(store, work):
    with pytest.raises(sqlite3.IntegrityError):
        async with store.session() as db:
            await db.run_while(work, INSERT, -1)
    assert await stored(store) == []
