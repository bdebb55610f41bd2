"""Whoever has erased their data stays erased when an older backup is restored."""

import shutil
import time
from pathlib import Path

from bot.store import backups
from tests.support.hosted import DAY, RUN, Party, make_old, respite, restore, sql, until


async def erase(party, player):
    asked = await party.wire.click(player, (await party.do("privacy", player)).message, "Erase")
    assert "erased" in (await party.wire.click(player, asked.message, "Confirm")).text


async def join(party, player, name):
    opened = await party.do("character create", player, name=name)
    form = {"Max HP": "9", "Hit Dice": "1d6", "Con modifier": "0", "Medicine bonus": "0"}
    assert name in (await party.wire.submit(player, opened, form)).text


async def test_someone_erased_after_a_backup_stays_erased_when_it_is_restored(wire, bot, party):
    path, player = wire.folder / "respite.db", party.players["Mira"]
    abroad = await Party.gather(wire, wire.guilds[1].channels[0])
    await join(abroad, player, "Elsewhere")
    await respite(wire, "backup", "copy.db")
    await erase(party, player)
    await bot.stop()
    assert (await respite(wire, "restore", "copy.db"))[1].count("data of 1 person") == 1
    stored = path.read_bytes()
    assert b"Mira" not in stored and b"Bran" in stored and b"Elsewhere" in stored
    assert (await respite(wire, "check"))[0] == 0
    (noted,) = backups.ledger_entries(path).values()
    assert str(player.id) not in noted


async def test_a_backup_put_back_by_hand_is_erased_again_at_the_start(wire, bot, party):
    await respite(wire, "backup", "copy.db")
    await erase(party, party.players["Mira"])
    await bot.stop()
    shutil.copy(wire.folder / "copy.db", wire.folder / "respite.db")
    await wire.start_bot(RUN)
    shown = (await party.do("party")).text
    assert "Bran" in shown and "Mira" not in shown


async def test_someone_who_came_back_after_erasing_keeps_their_new_character(wire, bot, party):
    await erase(party, party.players["Mira"])
    await join(party, party.players["Mira"], "Again")
    await respite(wire, "backup", "copy.db")
    await restore(wire, bot)
    assert "Again" in (await party.do("party")).text


async def test_an_erasure_is_remembered_while_a_backup_from_before_it_is_kept(wire, db):
    folder = backups.folder(db) / "erasures"
    folder.mkdir(parents=True)
    make_old(Path(shutil.copy(db, backups.folder(db) / "mine.db")), 20)
    times = [int((time.time() - days * DAY) * 10**9) for days in (30, 10)]
    for at in times:
        (folder / f"{at}-abc").touch()
    await wire.start_bot(RUN)
    await until(lambda: sql(wire, "SELECT at FROM erasure_applied") == [(times[1],)])
    assert list(backups.ledger_entries(db)) == [times[1]]


async def test_an_erasure_that_was_refused_is_not_carried_out_at_the_next_start(wire, bot, party):
    player, limit = party.players["Mira"], ["prlimit", f"--pid={bot.child.pid}"]
    asked = await wire.click(player, (await party.do("privacy", player)).message, "Erase")
    await (await wire.launch([*limit, "--fsize=1000"])).wait()
    assert "Nothing was changed" in (await wire.click(player, asked.message, "Confirm")).text
    await bot.stop()
    await wire.start_bot(RUN)
    assert "Mira" in (await party.do("party")).text


async def test_a_character_given_away_before_erasing_outlasts_the_restore(wire, bot, party):
    player = party.players["Mira"]
    await join(party, player, "Keepsake")
    await respite(wire, "backup", "copy.db")
    heir = f"<@{party.players['Bran'].id}>"
    await party.do("adjust", character="Keepsake", field="player", value=heir)
    await erase(party, player)
    await restore(wire, bot)
    shown = (await party.do("party")).text
    assert "Keepsake" in shown and "Mira" not in shown
    assert not sql(wire, "SELECT 1 FROM campaign WHERE instr(state, ?)", player.id)
