"""`respite run` with no token, on a real pseudo-terminal."""

import sqlite3
import tomllib
from pathlib import Path

import pytest

from bot.environment import extract_token
from tests.support.hosted import RUN, first_rest, respite, until
from tests.wire.model import TOKEN, Fault

ROOT = Path(__file__).parents[2]
CTRL_C, CTRL_D = "\x03", "\x04"


async def give_token(terminal, pasted=TOKEN):
    await terminal.answer(f"{pasted}\n")
    await until(lambda: "Ready in" in terminal.log)


def files_with(text, folder):
    return [f.name for f in folder.rglob("*") if f.is_file() and text.encode() in f.read_bytes()]


async def test_from_nothing_to_a_first_rest_and_it_asks_only_once(wire):
    terminal = await wire.on_terminal(RUN)
    await give_token(terminal, f' "Bot {TOKEN}" ')
    steps = ("New Application", "Reset Token", "Paste", "oauth2/authorize")
    assert all(step in terminal.log for step in steps)
    await first_rest(wire)
    terminal.type(CTRL_C)
    assert await terminal.wait() == 0 and "WARNING" not in terminal.log
    assert (wire.folder / ".env").stat().st_mode & 0o777 == 0o600

    again = await wire.on_terminal(RUN)
    await until(lambda: "Ready in" in again.log)
    assert "Paste" not in again.log
    assert files_with(TOKEN, wire.folder) == [".env"]  # both screens are in there too


@pytest.mark.parametrize(
    "pasted",
    ["{0}", " {0}\t", "'{0}'", "“{0}”", "`{0}`", "Bot {0}", 'bot "{0}"', "DISCORD_TOKEN={0}",
     "{0}{0}", "{0}{0}{0}", "\xa0{0}\r"],
)  # fmt: skip
def test_what_is_copied_along_with_a_token_is_dropped(pasted):
    assert extract_token(pasted.format(TOKEN)) == TOKEN


async def test_a_wrong_one_is_named_and_asked_for_again(wire):
    terminal = await wire.on_terminal(RUN)
    for pasted, cause in (
        ("", "not a token"),
        ("\x16\x16", "right-click"),
        ("123456789012345678", "Application ID"),
        ("0f" * 32, "Public Key"),
        ("aB3_" * 8, "Client Secret"),
        ("an.old.token", "rejected"),
    ):
        await terminal.answer(f"{pasted}\n")
        await until(lambda: terminal.log.endswith("): "))
        assert cause in terminal.log.splitlines()[-2]
        assert not (pasted and pasted in terminal.log) and not (wire.folder / ".env").exists()
    await give_token(terminal)


async def test_a_failure_of_discords_is_not_blamed_on_the_token(wire):
    wire.api.faults.append(Fault(503, match="GET /users/@me", times=1))
    terminal = await wire.on_terminal(RUN)
    await terminal.answer(f"{TOKEN}\n")
    await give_token(terminal)
    assert "Could not connect" in terminal.log and "rejected" not in terminal.log


@pytest.mark.parametrize(
    "before",
    [
        (ROOT / ".env.example").read_text("utf-8"),
        "\ufeffDISCORD_TOKEN=\r\n# Zoë's\r\nRESPITE_DB=games.db\r\n",
        "# mine\nOTHER='a b'  # kept\nRESPITE_DB=games.db",
    ],
    ids=["the example", "from Notepad", "no last line break"],
)
async def test_the_file_keeps_what_it_had_and_becomes_private(wire, before):
    file = wire.folder / "settings"
    file.write_text(before, "utf-8")
    file.chmod(0o644)
    (wire.folder / ".env").symlink_to(file)
    terminal = await wire.on_terminal(RUN)
    await give_token(terminal)
    await terminal.stop()

    def others(text):
        return [line for line in text.splitlines() if "DISCORD_TOKEN=" not in line]

    assert others(file.read_text("utf-8")) == others(before)
    assert file.stat().st_mode & 0o777 == 0o600 and TOKEN in file.read_text("utf-8")
    await wire.start_bot(RUN, DISCORD_TOKEN="")


async def test_a_saved_token_that_was_reset_is_replaced(wire):
    (wire.folder / ".env").write_text("DISCORD_TOKEN=an.old.token\n")
    terminal = await wire.on_terminal(RUN)
    await give_token(terminal)
    assert "no longer accepts" in terminal.log and "New Application" not in terminal.log
    assert (wire.folder / ".env").read_text() == f"DISCORD_TOKEN={TOKEN}\n"


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"DISCORD_TOKEN": "an.old.token"}, "rejected the token"),
        ({"DISCORD_TOKEN": "my token"}, "not a token"),
        ({"RESPITE_DB": "."}, "is a folder"),
    ],
)
async def test_it_does_not_ask_when_a_saved_token_would_not_help(wire, env, cause):
    terminal = await wire.on_terminal(RUN, **env)
    assert await terminal.wait() == 1 and cause in terminal.log and "Paste" not in terminal.log


@pytest.mark.parametrize("key", [CTRL_C, CTRL_D])
async def test_giving_up_leaves_nothing_behind(wire, key):
    terminal = await wire.on_terminal(RUN)
    await terminal.answer(key)
    assert await terminal.wait() == 1 and "Traceback" not in terminal.log
    assert [f.name for f in wire.folder.iterdir() if f.suffix != ".log"] == []


async def test_version_gives_what_a_report_needs(wire):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    status, output = await respite(wire, "--version")
    assert status == 0 and f"Respite {version} " in output and sqlite3.sqlite_version in output
