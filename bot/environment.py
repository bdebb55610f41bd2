"""The host's settings, from the environment and from .env."""

import os
import re
from pathlib import Path

import dotenv
import platformdirs
from dotenv.parser import parse_stream

SETTING_NAMES = ("DISCORD_TOKEN", "RESPITE_DB", "RESPITE_GUILD", "RESPITE_APPLICATION")

_DATABASE_IN_ENVIRONMENT = bool(os.environ.get("RESPITE_DB"))  # read before a .env can set it
_QUOTES = "“”„‘’‚«»\"'"


class CannotRun(Exception):
    """A reason that the bot cannot start, as one sentence with its fix."""


def settings_folder() -> Path:
    """Return the working directory if Respite is set up there, or else the user's data folder."""
    has_games = Path("respite.db").exists() or Path("respite.db.backups").exists()
    if has_games or Path(".env").is_file() or _DATABASE_IN_ENVIRONMENT:
        return Path.cwd()
    return platformdirs.user_data_path("respite", appauthor=False).resolve()


def load_env_file() -> None:
    """Load .env, and refuse a setting that python-dotenv would silently pass over."""
    if not os.environ.get("DISCORD_TOKEN"):  # Compose passes on the blank one of .env.example
        os.environ.pop("DISCORD_TOKEN", None)
    settings = settings_folder() / ".env"
    if not settings.is_file():
        return
    try:
        with settings.open(encoding="utf-8-sig") as file:
            bindings = list(parse_stream(file))
    except UnicodeDecodeError:
        raise CannotRun("The .env file is not UTF-8; save it again with that encoding.") from None
    known = {*os.environ, *(binding.key for binding in bindings)}
    for binding in bindings:
        for name in SETTING_NAMES:
            # The text is never quoted back, since it may hold the token.
            written = re.search(rf"^\s*(export\s+)?{name}\b", binding.original.string, re.MULTILINE)
            if not written or name in os.environ:
                continue
            if binding.key != name or binding.value is None:
                raise CannotRun(
                    f"{name} cannot be read in .env; write it as {name}=value, and close every "
                    "quote on the line where it opens."
                )
            for variable in re.findall(r"\$\{(\w+)\}", binding.value):
                if variable not in known:
                    raise _unset_variable_error(name, variable)
    dotenv.load_dotenv(settings, encoding="utf-8-sig")


def _unset_variable_error(name: str, variable: str) -> CannotRun:
    return CannotRun(f"{name} uses ${variable}, which is not set; write the value in full.")


def _read_setting(name: str) -> str:
    """Return a setting's value, or "" if it is unset. Refuse one with stray quotes."""
    value = os.environ.get(name, "").strip()
    if value != value.strip(_QUOTES):
        raise CannotRun(f"{name} has a curly or unmatched quote; remove the quotes around it.")
    return value


def extract_token(pasted: str) -> str:
    """Return the bot token in pasted text, without quotes or prefixes, or "" if there is none."""
    around = rf"[\s{_QUOTES}`]*+"
    found = re.fullmatch(
        rf"{around}(?:DISCORD_TOKEN=)?{around}(?:Bot\s)?{around}([a-z0-9_.-]+){around}",
        pasted,
        re.IGNORECASE,
    )
    if not found:
        return ""
    token = found[1]
    # Nothing shows at the prompt, so people paste twice or more.
    once = token[: (token * 2).index(token, 1)]
    return once if "." in once else token


def require_token() -> str:
    written = os.environ.get("DISCORD_TOKEN", "").strip()
    if value := extract_token(written):
        return value
    raise CannotRun(
        f"DISCORD_TOKEN is {'not a token' if written else 'not set'}; copy it from the Discord "
        "Developer Portal into .env, or be asked for it by starting Respite on a terminal "
        "(for a container, `docker compose run --rm bot`)."
    )


def read_saved_token() -> str:
    """Return DISCORD_TOKEN exactly as it is in .env, or "" if it is not there."""
    values = dotenv.dotenv_values(settings_folder() / ".env", encoding="utf-8-sig")
    return values.get("DISCORD_TOKEN") or ""


def save_token(value: str) -> Path:
    """Set DISCORD_TOKEN now and in .env, readable by its owner alone. Return that file."""
    file = (settings_folder() / ".env").resolve()  # or a link would be replaced
    file.touch()
    file.chmod(0o600)
    dotenv.set_key(file, "DISCORD_TOKEN", value, quote_mode="never")
    os.environ["DISCORD_TOKEN"] = value
    return file


def read_discord_id(name: str, id_of_what: str) -> int | None:
    """Return the id in the setting `name`, or None if it is unset. Refuse one that is no id."""
    value = _read_setting(name)
    if value and not (re.fullmatch(r"[0-9]{1,19}", value) and int(value) < 2**63):
        raise CannotRun(f"{name} is not {id_of_what} id; give the id's digits, or leave it empty.")
    return int(value) if value else None


def require_local_path(path: Path) -> Path:
    """Return the path in full, or refuse it if it is on a Windows network drive."""
    path = path.resolve()  # which turns a mapped drive's letter into its server's name
    if not path.as_uri().startswith("file:///"):
        raise CannotRun(f"{path} is on a network drive; use a folder on this computer's own disk.")
    return path


def database_path() -> Path:
    """Return where the database is or will be, and refuse a RESPITE_DB that is mistyped.

    It creates the settings folder if that is missing.
    """
    settings_folder().mkdir(parents=True, exist_ok=True)
    written = os.environ.get("RESPITE_DB") or "respite.db"
    # However odd its name, a database that is already there is the one in use.
    if (settings_folder() / written).is_file():
        return require_local_path(settings_folder() / written)
    if re.search(r"[\x00-\x1f]", written):
        raise CannotRun(
            "RESPITE_DB has a line break or other control character, as a backslash between double "
            "quotes gives; write it with forward slashes."
        )
    value = os.path.expandvars(_read_setting("RESPITE_DB") or "respite.db")
    if unset := re.search(r"\$\{?(\w+)", value):
        raise _unset_variable_error("RESPITE_DB", unset[1])
    if "\\" in value and os.sep != "\\":
        raise CannotRun("RESPITE_DB has a backslash; on this system, write forward slashes.")
    try:
        path = require_local_path(settings_folder() / Path(value).expanduser())
    except RuntimeError:
        raise CannotRun("RESPITE_DB names an unknown home folder; write it in full.") from None
    if path.is_dir() or value.endswith(("/", os.sep)):
        raise CannotRun(f"RESPITE_DB is a folder; name a file, such as {path / 'respite.db'}.")
    return path
