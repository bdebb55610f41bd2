"""The presets' and the ready-made rules' own files."""

import tomllib
from functools import cache
from importlib import resources

from msgspec import Struct

_FOLDER = resources.files(__package__)


class Layer(Struct, frozen=True):
    """What one file says, with every value still as text."""

    settings: dict[str, str] = {}
    rests: dict[str, dict[str, str]] = {}


@cache
def _load(path: str) -> Layer:
    file = _FOLDER.joinpath(path)
    found = tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}
    rests = found.pop("rests", {})
    return Layer(found, {key: {f: str(v) for f, v in rest.items()} for key, rest in rests.items()})


def preset(key: str) -> Layer:
    return _load(f"presets/{key}.toml")


def ready_made(name: str, preset: str) -> list[Layer]:
    """Return its file, and then whatever it does differently in this preset."""
    return [_load(f"ready_made/{name}.toml"), _load(f"ready_made/{preset}/{name}.toml")]
