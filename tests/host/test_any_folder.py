"""Where the games are kept, and what a host's own computer may do differently."""

import shutil
import ssl
import sys
import tomllib
from pathlib import Path, PureWindowsPath

import pytest
from aiohttp import web

from bot import environment
from bot.games.dnd5e.commands.forecast import figures
from tests.support.hosted import FORMAT_1, RESPITE, RUN, first_rest, respite, until
from tests.wire.model import HOST, TOKEN
from tests.wire.process import Process

ROOT = Path(__file__).parents[2]


@pytest.fixture
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("user") / "share" / "respite"


async def test_a_new_set_up_is_in_the_data_folder_and_found_from_anywhere(wire, data):
    env = {"XDG_DATA_HOME": str(data.parent)}
    terminal = await wire.on_terminal(RUN, **env)
    await terminal.answer(f"{TOKEN}\n")
    await until(lambda: "Ready in" in terminal.log)
    await first_rest(wire)
    await terminal.stop()
    assert {file.suffix for file in wire.folder.iterdir()} == {".log"}
    assert data.stat().st_mode & 0o777 == 0o700 and TOKEN in (data / ".env").read_text()

    wire.folder /= "elsewhere"
    wire.folder.mkdir()
    bot = await wire.start_bot(RUN, DISCORD_TOKEN="", **env)
    assert f"games are in {data / 'respite.db'}" in bot.log
    await respite(wire, "backup", "copy.db", **env)
    assert "1 campaign" in (await respite(wire, "check", RESPITE_DB="copy.db", **env))[1]


@pytest.mark.parametrize("sign", [".env", "respite.db", "respite.db.backups"])
def test_a_folder_that_is_set_up_stays_in_use(sign, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert environment.settings_folder() == tmp_path / "respite"
    (tmp_path / sign).touch()
    assert environment.settings_folder() == tmp_path


async def test_a_database_named_in_the_data_folder_is_beside_that_setting(wire, data):
    data.mkdir(parents=True)
    (data / ".env").write_text("RESPITE_DB=games.db\n")
    shutil.copy(FORMAT_1, data / "games.db")
    assert "2 campaigns" in (await respite(wire, "check", XDG_DATA_HOME=str(data.parent)))[1]


async def test_output_survives_a_windows_code_page(wire, db):
    (wire.folder / "Łucja").mkdir()
    few_weeks = f"import {figures.__name__} as f; f.WEEKS = 3; from bot.cli import main; main()"
    for argv, env, shown in (
        ([RESPITE, "backup", "Łucja/copy.db"], {}, "Łucja"),
        ([RESPITE, "check"], {"RESPITE_DB": "Łucja/copy.db"}, "Łucja"),
        ([sys.executable, "-c", few_weeks, "try", "revisited", "5e"], {}, "→"),
    ):
        process = await wire.launch(argv, PYTHONIOENCODING="cp1252", **env)
        assert await process.wait() == 0 and shown in process.log


def test_a_network_drive_is_named():
    class Mapped(PureWindowsPath):
        def resolve(self):
            return PureWindowsPath(str(self).replace("Z:", r"\\nas\games"))

    assert environment.require_local_path(Mapped("C:/respite.db")) == PureWindowsPath(
        "C:/respite.db"
    )
    with pytest.raises(environment.CannotRun, match="network drive"):
        environment.require_local_path(Mapped("Z:/respite.db"))


async def test_a_certificate_that_the_host_trusts_is_accepted(wire, tmp_path):
    pem = tmp_path / "own.pem"
    request = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=own"]
    request += ["-addext", f"subjectAltName=IP:{HOST}", "-keyout", str(pem), "-out", str(pem)]
    assert await (await wire.launch(request)).wait() == 0
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(pem)
    server = web.AppRunner(web.Application())
    await server.setup()
    await web.TCPSite(server, HOST, 0, ssl_context=tls).start()
    # aiohttp's own certificates are loaded before .env is, so this shows whose are in use.
    (tmp_path / ".env").write_text(f"SSL_CERT_FILE={pem}\n")
    bot = await Process.start(RUN, {"WIRE_SCHEME": "https"}, tmp_path, server.addresses[0][1])
    await bot.wait()
    await server.cleanup()
    assert "404 Not Found" in bot.log


def test_the_tested_extra_is_constraints_txt():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    assert project["optional-dependencies"]["tested"] == [x for x in lines if x[0] != "#"]


@pytest.mark.parametrize(
    ("file", "cause"),
    [("respite.db", "taken for your games"), (".", "is a folder"), ("no/a.db", "no folder")],
)
async def test_a_backup_is_refused_where_it_could_not_be_one(wire, data, file, cause):
    data.mkdir(parents=True)
    shutil.copyfile(FORMAT_1, data / "respite.db")
    code, said = await respite(wire, "backup", file, XDG_DATA_HOME=str(data.parent))
    assert code and cause in said and not (wire.folder / "respite.db").exists()
