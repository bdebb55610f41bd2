"""`Setting`, which describes a house rule or standing order, and the settings of every ruleset."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.formatting import join_or, quoted
from bot.engine.parsing import folded, normalise_text, read_choice, read_duration
from bot.engine.refusal import Refusal
from bot.engine.state import DAY, HOUR

_MAX_LISTED_VALUES = 5


class Setting(Struct, frozen=True):
    """A house rule or a standing order, with the values that it may take."""

    name: str
    about: str
    values: Mapping[str, str]  # a sentence that explains each value, the default first
    unlisted_sentence: str = ""  # the template of a sentence for other values, if any are allowed
    parse_unlisted: Callable[[str], str] = normalise_text  # parses an unlisted value, or refuses
    is_preference: bool = False  # it sets how people use the bot, and is no rule of the game
    format_value: Callable[[str], str] = str  # formats a value for players

    @property
    def default(self) -> str:
        return next(iter(self.values))

    @property
    def is_number(self) -> bool:
        """Return whether the values are a range of numbers, too many to offer as buttons."""
        return len(self.values) > _MAX_LISTED_VALUES

    @property
    def values_phrase(self) -> str:
        """Return the listed values as a phrase, such as "from 1 to 10" or "on or off"."""
        if self.is_number:
            return f"from {min(self.values, key=int)} to {max(self.values, key=int)}"
        return join_or(list(self.values))

    def with_default(self, value: str | None) -> Self:
        """Return a copy whose default is this listed value, or the same setting for None."""
        return replace(self, values={value: self.values[value], **self.values}) if value else self

    def value_in(self, chosen: Mapping[str, str]) -> str:
        """Return this setting's value in `chosen`, or the default if it is missing or unknown."""
        value = chosen.get(self.name, "")
        return value if value in self.values or (value and self.unlisted_sentence) else self.default

    def sentence(self, value: str) -> str:
        """Return the sentence that explains a value to players."""
        return self.values.get(value) or self.unlisted_sentence.format(self.format_value(value))

    def read(self, text: str) -> str:
        """Return the value that was typed or picked, or refuse."""
        if self.unlisted_sentence:
            for value, sentence in self.values.items():
                if folded(text) in (value, folded(f"{value}: {sentence}")[:100]):
                    return value
            return self.parse_unlisted(text)
        try:
            return read_choice("a value", text, self.values)
        except Refusal:
            problem = f"{self.name} can only be {self.values_phrase}."
            if self.is_number and not text.isdigit():
                problem += " It takes a whole number, and no formula."
            raise Refusal(problem) from None

    def allows(self, value: str) -> bool:
        """Return whether a stored value is valid, and spelt exactly as `read` would return it."""
        with suppress(Refusal):
            return bool(value) and self.read(value) == value
        return False


DICE = Setting(
    "dice",
    "Who rolls the dice",
    {"bot": "The bot rolls.", "table": "You roll real dice, and type in the faces."},
    is_preference=True,
)
PINGS = Setting(
    "pings",
    "Pings during a rest",
    {
        "on": "Whoever a rest is waiting for is pinged, once.",
        "off": "A rest in progress pings nobody.",
    },
    is_preference=True,
)
FIGHTS = Setting(
    "fights",
    "Where fights are played",
    {
        "here": "Wounds are recorded here as they happen.",
        "elsewhere": "A rest's request marks whose HP has not been updated since the last rest.",
        "avrae": "A rest marks whose HP is out of date, and ends with lines to paste into Avrae.",
    },
    is_preference=True,
)
# Lines for Avrae are sent unescaped, so a prefix has no mark that could format or ping.
_PREFIX_MARKS = "!$%&+,-./;=>?^~#"


def _parse_avrae_prefix(text: str) -> str:
    prefix = normalise_text(text)
    if "~~" in prefix or not re.fullmatch(f"[A-Za-z0-9{re.escape(_PREFIX_MARKS)}]{{1,5}}", prefix):
        raise Refusal(
            f"avrae_prefix is 1 to 5 letters, digits or marks, such as $ or a!. {quoted(text)} "
            f"is not. The marks are {' '.join(_PREFIX_MARKS)}"
        )
    return prefix


AVRAE_PREFIX = Setting(
    "avrae_prefix",
    "Avrae's prefix",
    {"!": "Lines for Avrae begin with its usual prefix."},
    "Lines for Avrae begin with “{}”.",
    _parse_avrae_prefix,
    is_preference=True,
)


def fights_elsewhere(settings: Mapping[str, str]) -> bool:
    return FIGHTS.value_in(settings) != "here"


_LONGEST_WAIT = 7 * DAY


class Deadline(Struct, frozen=True):
    """When the bot finishes the open rest, in Unix time. `held`: it passed, and a GM is needed."""

    at: int
    held: bool = False


def _parse_wait(text: str) -> str:
    """Return a value of `finish_after` as "never" or in its largest whole unit, or refuse."""
    if folded(text) in ("off", "none", "no"):
        return "never"
    try:
        minutes = read_duration(text)
    except Refusal:
        minutes = 0
    if not 0 < minutes <= _LONGEST_WAIT:
        raise Refusal(
            f"finish_after is never, or a time from 1m to 7d, such as 12h. {quoted(text)} is not."
        )
    size, unit = next((n, u) for n, u in ((DAY, "d"), (HOUR, "h"), (1, "m")) if not minutes % n)
    return f"{minutes // size}{unit}"


APPROVAL = Setting(
    "approval",
    "Which rests need a GM's approval",
    {
        "gm": "A GM approves every rest.",
        "long": "A short rest begins at once, unless it has a warning or could kill.",
        "none": "Any rest begins at once, unless it has a warning or could kill.",
    },
    is_preference=True,
)
_FINISH_SENTENCE = (
    "The bot presses Finish {} of real time after a rest begins, unless that could kill."
)
FINISH_AFTER = Setting(
    "finish_after",
    "When a rest stops waiting",
    {
        "never": "A rest waits for as long as it takes.",
        **{wait: _FINISH_SENTENCE.format(wait) for wait in ("30m", "4h", "12h", "1d")},
    },
    _FINISH_SENTENCE,
    _parse_wait,
    is_preference=True,
)


def seconds_to_finish(settings: Mapping[str, str]) -> int | None:
    """Return how long after approval the bot finishes a rest, or None if it never does."""
    wait = FINISH_AFTER.value_in(settings)
    return None if wait == "never" else 60 * read_duration(wait)
