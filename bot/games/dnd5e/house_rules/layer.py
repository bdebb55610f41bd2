"""One file's worth of house rules, with every value as text, and how it is written as TOML."""

import re

import tomli_w
from msgspec import Struct

Fields = dict[str, str]


class Layer(Struct, frozen=True):
    based_on: str = ""
    use: tuple[str, ...] = ()
    settings: Fields = {}
    rests: dict[str, Fields] = {}
    counters: Fields = {}
    rules: tuple[Fields, ...] = ()
    tables: dict[str, tuple[Fields, ...]] = {}


def _typed(key: str, text: str) -> str | int | bool:
    if key == "dies":
        return text == "true"
    is_text = key in ("edition", "name", "injury", "say")
    return int(text) if re.fullmatch("0|-?[1-9][0-9]{0,3}", text) and not is_text else text


def _lines(fields: Fields) -> str:
    return tomli_w.dumps({key: _typed(key, text) for key, text in fields.items()})


def _in_heading(key: str) -> str:
    return tomli_w.dumps({key: 0}).partition(" =")[0]


def written(layer: Layer) -> str:
    """Return it as TOML. Each rule and row gets a heading, so that a GM can add more below."""
    top = _lines({"based_on": layer.based_on} if layer.based_on else {})
    if layer.use:
        top += tomli_w.dumps({"use": layer.use})
    parts = [top + _lines(layer.settings)]
    parts += [
        f"[rests.{_in_heading(key)}]\n{_lines(fields)}" for key, fields in layer.rests.items()
    ]
    if layer.counters:
        parts.append(f"[counters]\n{_lines(layer.counters)}")
    parts += [f"[[rules]]\n{_lines(rule)}" for rule in layer.rules]
    for key, rows in layer.tables.items():
        parts += [f"[[tables.{_in_heading(key)}]]\n{_lines(row)}" for row in rows]
    return "\n".join(filter(None, parts))
