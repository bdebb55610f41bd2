"""The `respite` command. Each public function but `main` is the subcommand of its name."""

import argparse
import asyncio
import importlib.metadata
import importlib.util
import io
import logging
import os
import platform
import sqlite3
import sys
from collections.abc import Callable
from pathlib import Path

import discord

from bot import environment, first_run, host
from bot.catalogue import BY_KEY, RULESETS
from bot.engine.cards import Line, MorningsChart, Strong
from bot.engine.formatting import count, join_some
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Game
from bot.engine.state import MAX_RULES_FILE
from bot.environment import CannotRun
from bot.games.dnd5e.commands.forecast import figures, trying
from bot.games.dnd5e.commands.forecast.playing import BLOW_PERCENT
from bot.games.dnd5e.house_rules import layer
from bot.games.dnd5e.house_rules.loading import PRESETS
from bot.play import simulation
from bot.play.place import PLACES
from bot.service import erasing, uploads
from bot.store import backups, database, erasure, opening, restoring
from bot.store.database import StoreError


def _require_database(path: Path) -> Path:
    if not path.is_file():
        raise CannotRun(f"There is no database at {path}; check the name, and RESPITE_DB.")
    return path


def run(arguments: argparse.Namespace) -> None:
    """Run the bot until it is stopped, first asking on a terminal for a token if it needs one."""
    path = environment.database_path()
    home = environment.read_discord_id("RESPITE_GUILD", "a server")
    application = environment.read_discord_id("RESPITE_APPLICATION", "an application")
    # Voice is never used, so its missing libraries are not news.
    logging.getLogger("discord.client").addFilter(lambda record: "voice" not in str(record.msg))
    first_run.ask_for_token_if_needed()
    logging.basicConfig(
        level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s"
    )
    asyncio.run(host.serve(environment.require_token(), path, home, application))


def demo(arguments: argparse.Namespace) -> None:
    if not all(map(importlib.util.find_spec, ("simcord", "markdown_it", "PIL"))):
        raise CannotRun(
            "The demo needs its extra; write `[tested,demo]` in place of `[tested]`, or in the "
            'Respite folder run `uv run --extra demo respite demo` or `pip install ".[demo]"`.'
        )
    from bot import demo

    logging.basicConfig(level=logging.ERROR)
    asyncio.run(demo.serve(arguments.ruleset, arguments.port, not arguments.no_browser))


def backup(arguments: argparse.Namespace) -> None:
    path = _require_database(environment.database_path())
    restoring.read_format_number(path)
    to = environment.require_local_path(arguments.file)
    if to.is_dir():
        raise CannotRun(f"{to} is a folder; name a new file in it, such as copy.db.")
    if not to.parent.is_dir():
        raise CannotRun(f"There is no folder {to.parent}; make it, or name another.")
    if to == Path("respite.db").resolve():
        raise CannotRun("A respite.db here would be taken for your games; choose another name.")
    backups.copy(path, to)
    print(f"Backed up to {arguments.file}.")


def check(arguments: argparse.Namespace) -> None:
    path = _require_database(environment.database_path())
    print(f"{path} is sound: {count(restoring.verify(path, BY_KEY), 'campaign')}.")


def restore(arguments: argparse.Namespace) -> None:
    """Replace the database with a backup, and erase again everyone who had asked to be erased."""
    path, erased = environment.database_path(), 0

    async def erase_again(incoming: Path) -> None:
        nonlocal erased
        async with database.connect(incoming, BY_KEY) as store:
            erased = await erasing.reapply_ledger(store, path)

    try:
        campaigns, replaced = restoring.restore_backup(
            _require_database(environment.require_local_path(arguments.file)),
            path,
            BY_KEY,
            arguments.anyway,
            lambda incoming: asyncio.run(erase_again(incoming)),
        )
    except database.InUse:
        raise
    except StoreError as error:
        raise CannotRun(f"Nothing was restored from {arguments.file}: {error.cause}.") from None
    print(f"Restored {count(campaigns, 'campaign')}.")
    if erased:
        print(f"Erased again the data of {count(erased, 'person', 'people')}, as they had asked.")
    if replaced:
        print(f"The database it replaced is at {replaced}.")


def erase(arguments: argparse.Namespace) -> None:
    """Print what is stored of a user, and erase it all after a prompt, which `--yes` skips."""
    path, user = _require_database(environment.database_path()), arguments.user
    if not 0 < user < 2**63:
        raise CannotRun("USER_ID is not a user id; give the digits from Discord's Copy User ID.")

    async def find_user_data(and_erase: bool) -> list[erasure.UserData]:
        async with opening.open_store(path, RULESETS) as store:
            found = await store.read(erasure.find_user_data, store, user, None)
            if not found:
                raise CannotRun(f"Nothing of user {user} is left to erase in {path}; check the id.")
            if and_erase:
                async with store.session() as db:
                    queued = await erasing.queue_erasure(db, user, None, found)
                await erasing.finish_erasures(store, queued)
            return found

    found = asyncio.run(find_user_data(and_erase=False))
    characters = count(sum(len(data.names) for data in found), "character")
    print(f"User {user} has {characters} in {count(len(found), 'campaign')}.")
    print(f"That is in {path}.")
    if alone := sum(data.only_gm for data in found):
        print(f"They are the only GM of {count(alone, 'campaign')}.")
    if not (arguments.yes or _confirm("Erase their characters, history and id, for good?")):
        raise CannotRun("Nothing was erased. Answer y, or give --yes, to erase.")
    print(f"Erased from {count(len(asyncio.run(find_user_data(and_erase=True))), 'campaign')}.")
    print(f"Backups lose it within {backups.KEEP_DAYS} days, while the bot runs.")


def _confirm(question: str) -> bool:
    try:
        return input(f"{question} (y/N): ").strip().lower() in ("y", "yes")
    except (EOFError, KeyboardInterrupt):
        print()
        return False


def _load_rules(file: str) -> tuple[str, Game]:
    """Return a display name and a game under a file's rules or a named preset, or refuse."""
    if file in PRESETS:
        return PRESETS[file].title, simulation.load(BY_KEY[file])
    path = Path(file)
    try:
        with path.open("rb") as opened:
            data = opened.read(MAX_RULES_FILE + 1)
        text = uploads.decode_text(data, MAX_RULES_FILE)
        based_on = layer.parse_layer(text, layer.Mistakes()).based_on
        preset = next((key for key in PRESETS if key == layer.as_key(based_on)), "5e")
        return path.stem, simulation.load(BY_KEY[preset], text)
    except Refusal as mistakes:
        raise CannotRun(f"{file}:\n{mistakes}") from None


def _show_progress(weeks: int) -> None:
    if sys.stderr.isatty():
        print(f"\rPlaying week {weeks} of at most {figures.WEEKS}", end="", file=sys.stderr)


def _format_line(line: Line) -> str:
    """Return a card's line as plain text. A string is indented, and a tuple of parts is not."""
    if isinstance(line, str):
        return f"  {line}"
    return "".join(part.text if isinstance(part, Strong) else str(part) for part in line)


def try_(arguments: argparse.Namespace) -> None:
    """Print a forecast of a file of house rules, beside its preset or another file."""
    name, game = _load_rules(arguments.file)
    other, baseline = "As written", trying.preset_game(game)
    if arguments.other:
        other, baseline = _load_rules(arguments.other)
    columns = {f"{other} (second)" if other == name else other: baseline, name: game}
    # No table is waiting, so all but the costliest rules get every week.
    steps = 13 * figures.FORECAST_STEPS
    asked = trying.TryRules(pace=arguments.week, haven=arguments.where == "haven", details=True)
    card = trying.forecast(columns, {}, asked, steps, _show_progress)
    if sys.stderr.isatty():
        print("\r\033[K", end="", file=sys.stderr, flush=True)
    lines = list(card.lines)
    if isinstance(chart := card.chart, MorningsChart):
        lines.append((chart.title,))
        lines += [f"{' '.join(f'{hp:4.0%}' for hp in hps)}  {n}" for n, hps in chart.lines.items()]
    for section in card.sections:
        lines += [(section.heading,), *section.lines]
    print(card.title, *map(_format_line, lines), card.footer, sep="\n")


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "respite",
        description="A Discord bot for healing, rest and death rules.",
        epilog="Settings come from the environment and from .env, in the working directory or "
        f"else in your data folder: {join_some(environment.SETTING_NAMES)}.",
    )
    version = (
        f"Respite {importlib.metadata.version('respite-bot')} (Python {platform.python_version()}, "
        f"discord.py {discord.__version__}, SQLite {sqlite3.sqlite_version}, {platform.system()})"
    )
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(action: Callable[..., None], about: str) -> argparse.ArgumentParser:
        command = commands.add_parser(action.__name__.rstrip("_"), help=about, description=about)
        command.set_defaults(action=action)
        return command

    add_command(run, "run the bot")
    sub = add_command(demo, "play in a browser, with no token or account")
    sub.add_argument("--ruleset", choices=list(BY_KEY), default="revisited", type=str.lower)
    sub.add_argument("--port", type=int, help="on this machine; any free one by default")
    sub.add_argument("--no-browser", action="store_true", help="only print the address")
    sub = add_command(try_, "forecast what the house rules in FILE would do to a standard party")
    sub.add_argument("file", metavar="FILE", help="or a preset: 5e or revisited")
    sub.add_argument(
        "other", metavar="OTHER", nargs="?", help="to compare with; by default, FILE's preset"
    )
    sub.add_argument("--week", choices=list(BLOW_PERCENT), default="hard", type=str.lower)
    sub.add_argument("--where", choices=list(PLACES), default="wild", type=str.lower)
    sub = add_command(backup, "copy the database to FILE, even while the bot runs")
    sub.add_argument("file", metavar="FILE", type=Path)
    sub = add_command(restore, "replace the database with FILE")
    sub.add_argument("file", metavar="FILE", type=Path)
    sub.add_argument("--anyway", action="store_true", help="even if a campaign in it is unsound")
    add_command(check, "verify the database")
    sub = add_command(
        erase, "with the bot stopped, erase a user from every server, as /privacy does"
    )
    sub.add_argument("user", metavar="USER_ID", type=int, help="their Discord user id")
    sub.add_argument("--yes", action="store_true", help="do not ask first")
    return parser


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows gives a file or pipe a legacy code page
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = _build_parser().parse_args()
    os.umask(0o077)  # the database and its backups are the players' data
    try:
        database.require_recent_sqlite()
        environment.load_env_file()
        arguments.action(arguments)
    except (CannotRun, StoreError) as error:
        sys.exit(str(error))
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        sys.exit(f"{error.strerror or error}{where}; put that right, and try again.")
