"""The daily backups."""

import shutil

from bot.store import backups
from tests.support.hosted import RUN, make_old, respite, until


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
    assert kept == ["daily-recent.db", "mine.db"] and backups.rotate(db) is None
    assert "2 campaigns" in (await respite(wire, "check", RESPITE_DB=str(folder / made)))[1]


async def test_a_missing_database_beside_its_backups_is_not_replaced_by_an_empty_one(wire, db):
    backup = make_old(backups.keep(db, "daily"), 8)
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
    oldest, good, damaged = (make_old(backups.keep(db, "daily"), days) for days in (12, 10, 9))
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
    make_old(backups.keep(db, "daily"), -365)
    assert backups.rotate(db) is not None
