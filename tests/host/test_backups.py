"""Backups, and what is left in the one file however the bot is stopped."""

import asyncio
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from bot import host
from bot.catalogue import RULESETS
from bot.store import backups
from bot.store.database import StoreError
from bot.store.opening import open_store
from tests.support.hosted import RUN, execute, first_rest, make_old, respite, sql, until
from tests.wire.model import TOKEN


async def test_a_daily_backup_is_made_by_default_and_old_ones_rotate(wire, db):
    folder = backups.folder(db)
    folder.mkdir()
    for name, days in (
        ("daily-old.db", 8),
        ("before-upgrade-old.db", 8),
        ("daily-recent.db", 2),
        ("mine.db", 99),
    ):
        (folder / name).touch()
        make_old(folder / name, days)
    bot = await wire.start_bot(RUN)
    await until(lambda: "Backed up" in bot.log)
    _before_upgrade, made, *kept = sorted(path.name for path in folder.iterdir())
    assert kept == ["daily-recent.db", "mine.db"] and backups.rotate(db, changed=False) is None
    assert "2 campaigns" in (await respite(wire, "check", RESPITE_DB=str(folder / made)))[1]


async def test_a_missing_database_beside_its_backups_is_not_replaced_by_an_empty_one(wire, db):
    backup = make_old(backups.make_backup(db, "daily"), 8)
    db.unlink()
    status, output = await respite(wire, "run")
    assert status == 1 and "is missing" in output and "respite restore" in output
    assert backup.exists() and not db.exists()
    assert await respite(wire, "restore", str(backup)) == (0, "Restored 2 campaigns.\n")


async def test_with_no_room_old_backups_expire_but_never_the_last_good_one(wire, db):
    assert (await respite(wire, "restore", shutil.copy(db, wire.folder / "copy.db")))[0] == 0
    folder = backups.folder(db)
    (replaced,) = folder.iterdir()
    make_old(replaced, 8)
    oldest, good, damaged = (
        make_old(backups.make_backup(db, "daily"), days) for days in (12, 10, 9)
    )
    damaged.write_bytes(b"not a database")
    make_old(damaged, 9)
    no_room = ["prlimit", f"--fsize={db.stat().st_size - 4096}"]
    bot = await wire.start_bot([*no_room, *RUN])
    await until(lambda: "backup is overdue (the disk is full" in bot.log)
    assert f"{good}, is 10 days old, so its deletion is overdue too" in bot.log
    assert list(folder.iterdir()) == [good] and not oldest.exists()

    await bot.stop()
    bot = await wire.start_bot(RUN)
    await until(lambda: "Backed up" in bot.log)
    (made,) = folder.iterdir()
    assert made != good


def test_a_backup_dated_by_a_wrong_clock_does_not_hold_up_the_next(db):
    make_old(backups.make_backup(db, "daily"), -365)
    assert backups.rotate(db, changed=False) is not None


def dailies(wire):
    return sorted(backups.folder(wire.folder / "respite.db").glob("daily-*"))


def games_in(wire, file):
    return [sql(wire, f"SELECT * FROM {table}", file=file) for table in ("campaign", "journal")]


async def play_an_evening(wire, bot):
    """Return the games as they stand after it."""
    await until(lambda: "Backed up" in bot.log)
    party = await first_rest(wire)
    await party.do("damage", character="Bran", amount=1)
    assert len(sql(wire, "SELECT * FROM journal")) >= 5
    return games_in(wire, "respite.db")


def games_in_a_copy_of_the_one_file(wire):
    shutil.copy(wire.folder / "respite.db", wire.folder / "alone.db")
    return games_in(wire, "alone.db")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
async def test_after_a_stop_the_one_file_and_a_backup_have_the_whole_evening(wire, bot, number):
    evening = await play_an_evening(wire, bot)
    assert await bot.stop(number) == 0
    (backup,) = dailies(wire)
    assert games_in_a_copy_of_the_one_file(wire) == games_in(wire, backup) == evening


async def test_closing_the_terminal_backs_up_though_the_log_has_nowhere_to_go(wire):
    bot = await wire.on_terminal(RUN, DISCORD_TOKEN=TOKEN)
    await until(lambda: wire.gateway.synced and wire.api.commands)
    evening = await play_an_evening(wire, bot)
    bot.close()
    await bot.wait()
    (backup,) = dailies(wire)
    assert games_in_a_copy_of_the_one_file(wire) == games_in(wire, backup) == evening


async def test_after_a_kill_the_one_file_has_the_evening_and_the_next_start_backs_it_up(wire, bot):
    evening = await play_an_evening(wire, bot)
    await until(lambda: not (wire.folder / "respite.db-wal").stat().st_size, timeout=10)
    await bot.stop(signal.SIGKILL)
    assert games_in_a_copy_of_the_one_file(wire) == evening
    bot = await wire.start_bot(RUN)
    await until(lambda: "Backed up" in bot.log)
    (backup,) = dailies(wire)
    assert games_in(wire, backup) == evening


async def test_a_checkpoint_does_not_wait_for_a_reader_and_is_finished_after_it(wire, party):
    with closing(sqlite3.connect(f"file:{wire.folder}/respite.db?mode=ro", uri=True)) as reader:
        reader.executescript("BEGIN; SELECT * FROM campaign")
        await party.do("damage", character="Bran", amount=1)
        await asyncio.sleep(4.5 / wire.haste)
        assert "9997/9999" in (await party.do("damage", character="Bran", amount=1)).text
        await asyncio.sleep(4.5 / wire.haste)
    await until(lambda: not (wire.folder / "respite.db-wal").stat().st_size)
    assert games_in_a_copy_of_the_one_file(wire) == games_in(wire, "respite.db")


async def test_under_nohup_the_bot_outlives_its_terminal(wire):
    bot = await wire.start_bot(["nohup", *RUN])
    bot.child.send_signal(signal.SIGHUP)
    await first_rest(wire)
    assert await bot.stop() == 0


async def test_a_full_disk_at_the_stop_keeps_the_earlier_backup_and_says_so(wire, bot, party):
    earlier = dailies(wire)
    await party.do("damage", character="Bran", amount=1)
    await (await wire.launch(["prlimit", f"--pid={bot.child.pid}", "--fsize=20000"])).wait()
    assert await bot.stop() == 0
    assert "No backup was made on stopping" in bot.log and dailies(wire) == earlier


async def test_each_hour_backs_up_only_if_something_changed(db):
    async with open_store(db, RULESETS) as store:

        async def an_hour_later():
            await host._back_up(store, store.stopping.is_set)
            (only,) = backups.folder(db).glob("daily-*")
            return only

        first = await an_hour_later()
        assert await an_hour_later() == first
        async with store.session() as session:
            await session.run("UPDATE host SET application = 7")
        second = await an_hour_later()
        assert second != first and await an_hour_later() == second


def test_the_newest_of_each_day_is_kept_for_7_days(db):
    _, *kept = (make_old(backups.make_backup(db, "daily"), days) for days in (7, 6, 1))
    backups.rotate(db, changed=True)
    newest = backups.rotate(db, changed=True)
    assert set(backups.folder(db).iterdir()) == {*kept, newest}


def test_a_backup_that_runs_out_of_time_leaves_the_earlier_one(db):
    earlier = backups.rotate(db, changed=True)
    with pytest.raises(StoreError, match="no time"):
        backups.rotate(db, changed=True, give_up=lambda: True)
    assert list(backups.folder(db).iterdir()) == [earlier]


def test_writes_during_a_copy_neither_wait_for_it_nor_restart_it(db, tmp_path):
    execute(db, "PRAGMA journal_mode = WAL; CREATE TABLE big AS SELECT zeroblob(15000000) AS b")
    with closing(sqlite3.connect(db, isolation_level=None, timeout=0)) as writer:

        def write():
            return writer.execute("INSERT INTO big VALUES (1)").lastrowid > 50

        backups.copy(db, tmp_path / "copy.db", give_up=write)
        assert writer.total_changes >= 3
    with closing(sqlite3.connect(tmp_path / "copy.db")) as copied:
        assert copied.execute("SELECT count(*) FROM big").fetchone() == (1,)
