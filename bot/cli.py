"""The `respite` command."""

import argparse
import asyncio
import importlib.util
import logging
import os
import re
import sqlite3
import sys
from pathlib import Path

import discord
import dotenv

from bot import host
from bot.catalogue import RULESETS
from bot.engine.text.formatting import count
from bot.host import CannotRun
from bot.store import backups, checking, files, schema
from bot.store.errors import RESTORE, StoreError


def _database() -> Path:
    return Path(os.environ.get("RESPITE_DB") or "respite.db").expanduser().resolve()


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise CannotRun(f"There is no database at {path}; check the name, and RESPITE_DB.")
    return path


def run(arguments: argparse.Namespace) -> None:
    token = os.environ.get("DISCORD_TOKEN", "").strip()
    home = os.environ.get("RESPITE_GUILD", "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise CannotRun(
            f"DISCORD_TOKEN is {'not a token' if token else 'not set'}; copy your bot's token from "
            "the Discord Developer Portal into .env, as .env.example shows."
        )
    if home and not re.fullmatch(r"[0-9]{1,20}", home):
        raise CannotRun(
            "RESPITE_GUILD is not a server id; give the id's digits, or leave it empty."
        )
    logging.basicConfig(
        level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s"
    )
    # Voice is never used, so its missing libraries are not news.
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    asyncio.run(host.serve(token, _database(), int(home) if home else None))


def demo(arguments: argparse.Namespace) -> None:
    if not all(map(importlib.util.find_spec, ("simcord", "markdown_it", "PIL"))):
        raise CannotRun(
            "The demo needs its extra; in the Respite folder, run "
            '`uv run --extra demo respite demo` or `pip install ".[demo]"`.'
        )
    from bot import demo

    logging.basicConfig(level=logging.ERROR)
    asyncio.run(demo.serve(arguments.ruleset, arguments.port, not arguments.no_browser))


def _version(db: sqlite3.Connection, path: Path) -> int:
    if not (version := checking.version(db, len(schema.MIGRATIONS))):
        raise CannotRun(f"{path} is empty; check the name, and RESPITE_DB.")
    return version


def backup(arguments: argparse.Namespace) -> None:
    path = _existing(_database())
    with files.connect(path) as db:
        _version(db, path)
    backups.copy(path, arguments.file)
    print(f"Backed up to {arguments.file}.")


def _verify(path: Path, inside_rows: bool = True) -> str:
    with files.connect(_existing(path)) as db:
        db.execute("BEGIN")
        # An older format's campaigns are verified when it is upgraded.
        inside_rows &= _version(db, path) == len(schema.MIGRATIONS)
        rulesets = {ruleset.key: ruleset for ruleset in RULESETS}
        faults = checking.faults(db, rulesets) if inside_rows else checking.page_faults(db)
        if fault := next(faults, None):
            raise StoreError(fault, RESTORE)
        return count(db.execute("SELECT count(*) FROM campaign").fetchone()[0], "campaign")


def check(arguments: argparse.Namespace) -> None:
    print(f"{_database()} is sound: {_verify(_database())}.")


def restore(arguments: argparse.Namespace) -> None:
    try:
        held = _verify(arguments.file, inside_rows=not arguments.anyway)
    except StoreError as error:
        raise CannotRun(f"Nothing was restored from {arguments.file}: {error.cause}.") from None
    kept = backups.put_back(arguments.file, _database())
    print(f"Restored {held}." + (f" The database it replaced is at {kept}." if kept else ""))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "respite",
        description="A Discord bot for healing, rest and death rules.",
        epilog="Settings come from the environment and from .env in the working directory: "
        "DISCORD_TOKEN, RESPITE_DB and RESPITE_GUILD.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    made = {}
    for action, about in (
        (run, "run the bot"),
        (demo, "play in a browser, with no token or account"),
        (backup, "copy the database to FILE, even while the bot runs"),
        (restore, "replace the database with FILE"),
        (check, "verify the database"),
    ):
        made[action] = commands.add_parser(action.__name__, help=about, description=about)
        made[action].set_defaults(action=action)
    for action in (backup, restore):
        made[action].add_argument("file", metavar="FILE", type=Path)
    made[restore].add_argument(
        "--anyway", action="store_true", help="even if a campaign in it is unsound"
    )
    keys = [ruleset.key for ruleset in RULESETS]
    made[demo].add_argument("--ruleset", choices=keys, default="revisited", type=str.lower)
    made[demo].add_argument("--port", type=int, help="on this machine; any free one by default")
    made[demo].add_argument("--no-browser", action="store_true", help="only print the address")
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    os.umask(0o077)  # the database and its backups are the players' data
    try:
        dotenv.load_dotenv(".env", encoding="utf-8-sig")
        arguments.action(arguments)
    except (CannotRun, StoreError) as error:
        sys.exit(str(error))
    except UnicodeDecodeError:
        sys.exit("The .env file is not UTF-8; save it again with that encoding.")
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        sys.exit(f"{error.strerror or error}{where}; put that right, and try again.")
