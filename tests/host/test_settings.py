"""What .env and the environment say leads to the meant file, or to one sentence."""

import shutil
import sys

import pytest

from tests.support.hosted import FORMAT_1, RUN, respite


def made_in(folder):
    return [p.name for p in folder.iterdir() if p.name != ".env" and p.suffix != ".log"]


@pytest.mark.parametrize("written", ["$HOME/g.db", "${HOME}/g.db", "~/g.db", '"$HOME/g.db"'])
async def test_a_home_folder_is_understood_and_a_new_database_announced(wire, written):
    home = wire.folder / "home"
    home.mkdir()
    (wire.folder / ".env").write_text(f"RESPITE_DB={written}\n")
    bot = await wire.start_bot(RUN, HOME=str(home))
    assert f"new database at {home / 'g.db'}" in bot.log and made_in(wire.folder) == ["home"]
    await bot.stop()
    assert "new database" not in (await wire.start_bot(RUN, HOME=str(home))).log


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("RESPITE_DB=$GAMES/g.db", "$GAMES, which is not set"),
        ("RESPITE_DB=${GAMES}g.db", "$GAMES, which is not set"),
        ("RESPITE_DB=“g.db”", "curly"),
        ('RESPITE_DB=g.db"', "unmatched quote"),
        ('RESPITE_DB="g.db', "close every quote"),
        ('RESPITE_DB="g.db\nRESPITE_GUILD="1"', "close every quote"),
        ('OTHER="a\nRESPITE_DB=g.db"', "close every quote"),
        ("RESPITE_DB: g.db", "RESPITE_DB=value"),
        ("RESPITE_DB=.", "is a folder"),
        ("RESPITE_DB=games/", "is a folder"),
        ("RESPITE_DB=~nobody-of-that-name/g.db", "unknown home folder"),
        (r'RESPITE_DB="data\respite.db"', "backslash"),
        (r"RESPITE_DB=data\respite.db", "backslash"),
        ("RESPITE_APPLICATION=mine", "digits"),
    ],
)
async def test_a_slip_in_dot_env_gets_one_sentence_and_makes_no_file(wire, text, cause):
    (wire.folder / ".env").write_text(f"{text}\n", "utf-8")
    status, output = await respite(wire, "run")
    assert status == 1 and cause in output and len(output.splitlines()) == 1
    assert not made_in(wire.folder)


async def test_a_database_that_was_made_under_a_mistaken_name_stays_in_use(wire):
    (wire.folder / "$HOME").mkdir()
    shutil.copy(FORMAT_1, wire.folder / "$HOME" / "g.db")
    (wire.folder / ".env").write_text("RESPITE_DB=$HOME/g.db\n")
    assert "2 campaigns" in (await respite(wire, "check", HOME=str(wire.folder)))[1]


async def test_an_old_sqlite_is_named(wire):
    as_if_old = (
        "import sqlite3; sqlite3.sqlite_version = '3.34.1'; "
        "sqlite3.sqlite_version_info = (3, 34, 1); from bot.cli import main; main()"
    )
    bot = await wire.launch([sys.executable, "-c", as_if_old, "run"])
    assert await bot.wait() == 1 and len(bot.log.splitlines()) == 1
    assert "SQLite 3.34.1" in bot.log and "3.38" in bot.log and not made_in(wire.folder)
