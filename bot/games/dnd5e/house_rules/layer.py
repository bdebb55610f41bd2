"""`Layer`, one file's worth of house rules as unchecked text: reading and writing its TOML."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Self, TypeVar

import tomli_w
from msgspec import Struct
from msgspec.structs import replace

from bot.engine.formatting import count, join_or, quoted
from bot.engine.parsing import folded, strip_invisible
from bot.engine.refusal import Refusal

T = TypeVar("T")
Fields = dict[str, str]
OTHERWISE = "otherwise."  # begins the name of each field of a rule's `otherwise`
COST = "cost."  # and of an action's `cost`


class Layer(Struct, frozen=True):
    """The sections of one rules file. Every value is text, which keys.py knows how to parse."""

    based_on: str = ""
    use: tuple[str, ...] = ()
    settings: Fields = {}
    rests: dict[str, Fields] = {}
    counters: Fields = {}
    rules: tuple[Fields, ...] = ()
    tables: dict[str, tuple[Fields, ...]] = {}
    supplies: Fields = {}
    actions: dict[str, Fields] = {}

    def with_rest_kind(self, key: str, fields: Fields) -> Self:
        """Return the layer with those fields for a kind of rest. Kinds with none are dropped."""
        return replace(self, rests={k: f for k, f in {**self.rests, key: fields}.items() if f})


def without(entries: Mapping[str, T], *keys: str) -> dict[str, T]:
    return {key: value for key, value in entries.items() if key not in keys}


def _to_toml_value(key: str, text: str) -> str | int | bool:
    if key == "dies":
        return text == "true"
    is_text = key in ("edition", "name", "injury", "say", "about", "skill")
    return int(text) if re.fullmatch("0|-?[1-9][0-9]{0,3}", text) and not is_text else text


def _format_fields(fields: Fields) -> str:
    lines = []
    for name, text in fields.items():
        key = name.rpartition(".")[2]
        lines.append(name.removesuffix(key) + tomli_w.dumps({key: _to_toml_value(key, text)}))
    return "".join(lines)


def _quote_key(key: str) -> str:
    return tomli_w.dumps({key: 0}).partition(" =")[0]


def to_toml(layer: Layer) -> str:
    """Return the layer as TOML. Each rule and row gets a heading, so a GM can add more below."""
    top = _format_fields({"based_on": layer.based_on} if layer.based_on else {})
    if layer.use:
        top += tomli_w.dumps({"use": layer.use})
    parts = [top + _format_fields(layer.settings)]
    for key, fields in layer.rests.items():
        parts.append(f"[rests.{_quote_key(key)}]\n{_format_fields(fields)}")
    for heading, starts in (("supplies", layer.supplies), ("counters", layer.counters)):
        if starts:
            parts.append(f"[{heading}]\n{_format_fields(starts)}")
    parts += [f"[[rules]]\n{_format_fields(rule)}" for rule in layer.rules]
    for key, fields in layer.actions.items():
        parts.append(f"[actions.{_quote_key(key)}]\n{_format_fields(fields)}")
    for key, rows in layer.tables.items():
        parts += [f"[[tables.{_quote_key(key)}]]\n{_format_fields(row)}" for row in rows]
    return "\n".join(filter(None, parts))


# Replaces a value whose mistake is already recorded, so that its key does not seem to be missing.
_UNREADABLE = "\0"

_MOST_LISTED = 60
_ALSO_SPELLED = {
    "stabilized": "stabilised",
    "stabilizes": "stabilises",
    "sleeping_in_armor": "sleeping_in_armour",
    "armor": "armour",
    "maximum": "max",
    "long_rest": "long",
    "short_rest": "short",
}


# Where in a file something is, such as ("rules", 2, "if") or ("potions",). Rows count from 1.
Place = tuple[str | int, ...]


def _format_place(place: Place) -> str:
    """Return a place as a GM reads it, such as rules[2].if."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)[1:]


class Mistake(Refusal):
    """One mistake in house rules. `form_text` words it for a GM who used a form, and no file."""

    def __init__(self, text: str, form_text: str = "", place: Place = ()) -> None:
        super().__init__(text)
        self.form_text, self.place = form_text or text, place


class Mistakes:
    """Collects the mistakes in a layer, so that one refusal can list them all."""

    def __init__(self) -> None:
        self.found: list[Mistake] = []
        self.row_names: dict[Place, str] = {}  # what each rule, or row of a table, is called
        self._refused: set[str] = set()

    def add(self, place: Place, text: str, form_text: str = "") -> None:
        self.found.append(Mistake(text, form_text, place))

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Record a refusal in the block as a mistake at `place`, and carry on after the block.

        Only a place's first refusal is kept, except for the list `use`.
        """
        try:
            yield
        except Refusal as refusal:
            if place == ("use",) or _format_place(place) not in self._refused:
                form_text = refusal.form_text if isinstance(refusal, Mistake) else ""
                self.add(place, str(refusal), form_text)
            self._refused.add(_format_place(place))

    def raise_if_any(self) -> None:
        lines = []
        for mistake in self.found[:_MOST_LISTED]:
            name = self.row_names.get(mistake.place[:2]) or self.row_names.get(mistake.place[:3])
            in_row = f", in {quoted(name)}" if name else ""
            lines.append(f"{_format_place(mistake.place)}{in_row}: {mistake}")
        if more := len(self.found) - len(lines):
            lines.append(f"And {count(more, 'more mistake')}.")
        if lines:
            raise Refusal("\n".join([*lines, "Nothing was changed."]))


def as_key(text: str) -> str:
    """Normalise a key or word: lower case, with underscores for hyphens and spaces."""
    return re.sub("[ _-]+", "_", folded(text))


def match_choice(what: str, text: str, choices: Collection[str]) -> str:
    """Return the choice that `text` spells, or refuse. `what` is the refusal's noun: "a table"."""
    spelled = {as_key(choice): choice for choice in choices}
    typed = as_key(text[:100])
    if (typed := typed if typed in spelled else _ALSO_SPELLED.get(typed, typed)) in spelled:
        return spelled[typed]
    if near := difflib.get_close_matches(typed, spelled, 1):
        raise Refusal(f"{quoted(text)} is not {what}. Did you mean {spelled[near[0]]}?")
    known = f"Use {join_or(list(choices))}." if choices else "There are none."
    raise Refusal(f"{quoted(text)} is not {what}. {known}")


_MOST_KEYS = 2000  # more than any file within the limits has
_PLAIN_PUNCTUATION = str.maketrans(
    {"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'", "\u00a0": " ", "−": "-"}
)
_MOST_DEPTH = 8  # of brackets, and of dots in a key; the deepest that means anything is 3
_KEY_OR_HEADING = re.compile(r"^[ \t]*+(?:\[++[\w .-]++\]|[\w .-]++=)", re.MULTILINE)
# Closing quotes are optional, so that no stretch of text is searched twice.
_STRING_OR_COMMENT = re.compile(
    r'"{3}(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}'
    r"|'{3}(?:[^']|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]|\\.)*+"?'
    r"|'[^'\n]*+'?"
    r"|#.*"
)


def _fix_typing(text: str) -> str:
    """Undo what phones and people do to TOML: curly quotes, code fences, spaces in keys, True."""
    text = re.sub(r"(?m)^ *+```\w*+[ \t\r]*+$", "", text.translate(_PLAIN_PUNCTUATION))
    text = _KEY_OR_HEADING.sub(lambda key: re.sub(r"(?<=\w) +(?=\w)", "_", key[0]), text)
    return re.sub(r"(?m)= *(True|TRUE|False|FALSE) *\r?$", lambda word: word[0].lower(), text)


def _first_too_deep_line(text: str) -> int:
    """Return the number of the first line that nests too deeply, or 0 if none does.

    tomllib takes memory by the square of a key's dots, so this is checked before parsing.
    """
    bare = _STRING_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    depth = 0
    for number, line in enumerate(bare.split("\n"), 1):
        dots = 0
        for sign in re.findall(r"[.,=\[\]{}]", line):
            dots = dots + 1 if sign == "." else 0
            depth += (sign in "[{") - (sign in "]}")
            if max(depth, dots) > _MOST_DEPTH:
                return number
    return 0


def _line_of_error(problem: str, last_line: int) -> int:
    """Return the line that a tomllib error names, or 0. Python 3.11 has it only in the message."""
    if found := re.search(r"\(at line ([0-9]+)[^(]*$", problem):
        return int(found[1])
    return last_line if problem.endswith("(at end of document)") else 0


def _parse_toml(text: str) -> dict[str, Any]:
    """Parse the text as it is, or else after `_fix_typing`. Refuse if both fail."""
    lines = text.rstrip().split("\n")
    for prepare in (str, _fix_typing):
        if number := _first_too_deep_line(attempt := prepare(text)):
            problem = f"Too many dots or brackets (at line {number})"
            continue
        try:
            return tomllib.loads(attempt)
        except ValueError as error:
            problem, number = str(error), _line_of_error(str(error), len(lines))
    number = min(number, len(lines))
    line = quoted(strip_invisible(lines[number - 1][:200]))
    at_fault = f"Line {number} is {line}. " if number else ""
    raise Refusal(
        f"That is not TOML that I can read: {problem[:200]}. {at_fault}Each line is key = value, "
        'with quotes around words and formulas: hp = "max_hp / 2". Nothing was changed.'
    )


def _scalar_as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return strip_invisible(value)
    if isinstance(value, int | float) and abs(value) < 10**9:
        return f"{value:.10g}"
    raise Refusal("it takes one value: a word or a formula in quotes, or a small number.")


class _Reader:
    """Turns parsed TOML into a layer's parts, recording whatever has the wrong shape."""

    def __init__(self, mistakes: Mistakes) -> None:
        self._mistakes, self._keys_read = mistakes, 0

    def section(self, place: Place, value: object) -> dict[str, object]:
        """Return the entries under a heading, with their keys normalised."""
        if not isinstance(value, dict):
            heading = _format_place(place)
            self._mistakes.add(place, f"it must be a heading with keys under it: [{heading}].")
            return {}
        self._keys_read += len(value) + 1
        if self._keys_read > _MOST_KEYS:
            raise Refusal(f"That file has over {_MOST_KEYS:,} keys. Nothing was changed.")
        found: dict[str, object] = {}
        for key, inner in value.items():
            if (spelled := as_key(key[:200])[:100]) in found:
                self._mistakes.add((*place, spelled), "it is given twice.")
            found[spelled] = inner
        return found

    def fields(self, place: Place, value: object, nested: bool = False) -> Fields:
        """Return a heading's values as text, flattening `otherwise` and `cost` unless `nested`."""
        found = Fields()
        for key, inner in self.section(place, value).items():
            if f"{key}." in (OTHERWISE, COST) and isinstance(inner, dict) and not nested:
                parts = self.fields((*place, key), inner, nested=True)
                found |= {f"{key}.{name}": text for name, text in parts.items()}
                continue
            found[key] = _UNREADABLE
            with self._mistakes.at((*place, key)):
                found[key] = _scalar_as_text(inner)
        return found

    def rows(self, place: Place, value: object) -> tuple[Fields, ...]:
        """Return the fields of each rule, or of each row of a table."""
        rows = [value] if isinstance(value, dict) else value  # [rules], where [[rules]] was meant
        if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
            heading = _format_place(place)
            self._mistakes.add(place, f"each one goes under its own heading: [[{heading}]].")
            return ()
        found = tuple(self.fields((*place, n), row) for n, row in enumerate(rows, 1))
        for n, row in enumerate(found, 1):
            self._mistakes.row_names[*place, n] = strip_invisible(row.get("name", ""))
        return found

    def ready_made_names(self, value: object) -> tuple[str, ...]:
        found = []
        for name in value if isinstance(value, list) else [value]:
            with self._mistakes.at(("use",)):
                found += [part.strip() for part in _scalar_as_text(name).split(",") if part.strip()]
        return tuple(dict.fromkeys(found))


def parse_layer(text: str, mistakes: Mistakes) -> Layer:
    """Parse a layer, or refuse if it is not TOML. What has the wrong shape goes in `mistakes`."""
    reader = _Reader(mistakes)
    top = reader.section((), _parse_toml(text))
    use = reader.ready_made_names(top.pop("use", []))
    kinds = reader.section(("rests",), top.pop("rests", {}))
    counters = reader.fields(("counters",), top.pop("counters", {}))
    supplies = reader.fields(("supplies",), top.pop("supplies", {}))
    rules = reader.rows(("rules",), top.pop("rules", []))
    actions = reader.section(("actions",), top.pop("actions", {}))
    tables = reader.section(("tables",), top.pop("tables", {}))
    headings = ("rests", "supplies", "counters", "rules", "actions", "tables", "use")
    for key in [key for key, value in top.items() if isinstance(value, dict | list)]:
        del top[key]
        with mistakes.at((key,)):
            match_choice("a heading", key, headings)
    settings = reader.fields((), top)
    return Layer(
        based_on=settings.pop("based_on", ""),
        use=use,
        settings=settings,
        rests={key: reader.fields(("rests", key), fields) for key, fields in kinds.items()},
        counters=counters,
        rules=rules,
        tables={key: reader.rows(("tables", key), rows) for key, rows in tables.items()},
        supplies=supplies,
        actions={key: reader.fields(("actions", key), fields) for key, fields in actions.items()},
    )


@lru_cache(maxsize=256)
def parse_layer_strictly(text: str) -> Layer:
    """Parse a stored or built-in TOML file, and refuse if anything has the wrong shape."""
    mistakes = Mistakes()
    layer = parse_layer(text, mistakes)
    mistakes.raise_if_any()
    return layer
