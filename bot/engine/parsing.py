"""Parsing what people type: names, numbers, choices and durations. Bad input raises `Refusal`."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import TypeVar

from bot.engine.formatting import join_or, number, quoted
from bot.engine.refusal import Refusal
from bot.engine.state import DAY, HOUR, MAX_DAYS, MAX_NAME

Q = TypeVar("Q")
T = TypeVar("T")

# The names that mean everyone in play, and the caller's active character.
EVERYONE, MYSELF = "party", "me"

_ASCII_PUNCTUATION = str.maketrans("−–—‐‘’", "----''")
# Emoji and some scripts need joiners and tag characters; other invisible marks can reorder text.
_JOINERS_AND_TAGS = re.compile("[\u200c\u200d\U000e0020-\U000e007f]")
# Normalising spells some ligatures and squared signs out as whole words, and takes quadratic time
# over a run of accents. So those signs are skipped, and text goes 100 characters at a time.
_NORMALISABLE_RUN = re.compile("[^\u3200-\u33ff\ufdfa\ufdfb]{1,100}")
_INVISIBLE = re.compile(
    "[\u034f\u17b4\u17b5\u180b-\u180f\u200c\u200d\u2065\ufe00-\ufe0f\ufff0-\ufff8"
    "\U000e0000-\U000e0fff]"
)
_BLANKS = re.compile("[\u115f\u1160\u2800\u3164\uffa0\U0001d159]")
_NO_NAME = "A character needs a name. Type at least one letter."
_LONGEST_ANSWER = 300
_INTEGER = re.compile(r"([+-]?) ?([0-9]{1,3}(?:,[0-9]{3})|[0-9]{1,12})(?:\.0?)?")
_MINUTES_PER_UNIT = {
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 1),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), HOUR),
    **dict.fromkeys(("d", "day", "days"), DAY),
    **dict.fromkeys(("w", "wk", "wks", "week", "weeks"), 7 * DAY),
}
_DURATION_PART = re.compile(
    r"\+?([0-9]*\.[0-9]+|[0-9]+(?:,[0-9]{1,2})?|an? ) ?([a-z]+)\.?[ ,]*(?:and )?"
)


def strip_invisible(text: str) -> str:
    """Return text with single spaces, and without control or formatting characters."""
    if not text.isprintable():
        unwanted = {
            ord(c): None
            for c in set(text)
            if unicodedata.category(c) in ("Cc", "Cf", "Cs")
            and not (c.isspace() or _JOINERS_AND_TAGS.match(c))
        }
        text = text.translate(unwanted)
    return " ".join(text.split())


def normalise_text(text: str) -> str:
    """Return visible text in Unicode form NFKC, with ASCII dashes and apostrophes."""
    visible = strip_invisible(text)
    text = _NORMALISABLE_RUN.sub(lambda run: unicodedata.normalize("NFKC", run[0]), visible)
    return " ".join(text.translate(_ASCII_PUNCTUATION).split())


def folded(text: str) -> str:
    """Return normalised text in lower case, for comparing."""
    return normalise_text(text).casefold()


def require_short(text: str) -> str:
    """Return the text unchanged, or refuse it if it is too long to be worth parsing."""
    if len(text) > _LONGEST_ANSWER:
        raise Refusal(f"{quoted(text)} has {len(text):,} characters, which is far too long.")
    return text


def name_key(name: str) -> str:
    """Return a name as it is compared: folded, and without anything that cannot be seen."""
    return folded(_BLANKS.sub(" ", _INVISIBLE.sub("", name)))


def is_usable_name(key: str) -> bool:
    """Return whether a `name_key` has a visible character, and is not "party" or "me"."""
    is_visible = any(unicodedata.category(c)[0] not in "MZ" for c in key)
    return is_visible and key.strip(", ") not in (EVERYONE, MYSELF)


def clean_name(text: str) -> str:
    """Return a name as stored, or refuse a blank or long one. Old saves may have reserved names."""
    name = strip_invisible(unicodedata.normalize("NFC", require_short(text)))
    if not _JOINERS_AND_TAGS.sub("", name).strip():
        raise Refusal(_NO_NAME)
    if len(name) > MAX_NAME:
        raise Refusal(f"That name has {len(name)} characters. Shorten it to {MAX_NAME} or fewer.")
    return name


def read_name(text: str) -> str:
    """Return the cleaned name for a new character. Refuse one that is reserved or invisible."""
    name = clean_name(text)
    key = name_key(name)
    if is_usable_name(key):
        return name
    if word := next((word for word in (EVERYONE, MYSELF) if word in key), None):
        means = "everyone" if word == EVERYONE else "your active character"
        raise Refusal(f"In a command, “{word}” means {means}. Choose another name.")
    raise Refusal(_NO_NAME)


def require_in_range(label: str, value: int, low: int, high: int) -> int:
    """Return the value if it is from `low` to `high`, or else refuse, calling it `label`."""
    if not low <= value <= high:
        raise Refusal(f"{label} must be from {number(low)} to {number(high)}, not {number(value)}.")
    return value


def _parse_integer(label: str, text: str, low: int, high: int) -> int:
    """Parse an integer, or refuse. `low` and `high` are quoted in the refusal, but not enforced."""
    if not (typed := _INTEGER.fullmatch(normalise_text(require_short(text)))):
        raise Refusal(
            f"{label}: {quoted(text)} is not a whole number. "
            f"Type one from {number(low)} to {number(high)}."
        )
    return int(typed[1] + typed[2].replace(",", ""))


def read_number(label: str, text: str, low: int, high: int) -> int:
    return require_in_range(label, _parse_integer(label, text, low, high), low, high)


def read_change(label: str, text: str, current: int, low: int, high: int) -> int:
    """Return the new value, or refuse: `12` sets, `+3` and `-3` add, `=-1` sets a negative one."""
    typed = normalise_text(require_short(text))
    if not typed.startswith(("+", "-")):
        return read_number(label, typed.removeprefix("="), low, high)
    value = current + _parse_integer(label, typed, low, high)
    if not low <= value <= high:
        hint = f" To set one below 0, type ={number(low)}." if value < low < 0 else ""
        raise Refusal(
            f"{label} must be from {number(low)} to {number(high)}. It is {number(current)}, "
            f"so {quoted(typed)} would make it {number(value)}.{hint}"
        )
    return value


def _choice_key(text: str) -> str:
    return re.sub("[_-]", " ", folded(text))


def is_word_prefix(typed: str, whole: str) -> bool:
    """Return whether `typed`, if not empty, starts `whole` or a word in it. Both are lower case."""
    if not typed or typed not in whole:
        return False
    return re.search(rf"(?<!\w){re.escape(typed)}", whole) is not None


def read_choice(label: str, text: str, choices: Mapping[str, str]) -> str:
    """Return the key in `choices` that the text names, by key, description or a unique prefix.

    Refuse anything else. `label` is a noun with its article, such as "a value", for the refusal.
    """
    if text in choices:
        return text
    typed = _choice_key(require_short(text))
    for key, description in choices.items():
        if typed in map(_choice_key, (key, description, f"{key}: {description}")):
            return key
    matches = [key for key in choices if typed and _choice_key(key).startswith(typed)]
    matches = matches or [key for key in choices if is_word_prefix(typed, _choice_key(key))]
    if not matches and " " in typed:
        matches = [key for key in choices if _choice_key(choices[key]).startswith(typed)]
    if len(matches) == 1 and not typed.isdigit():
        return matches[0]
    if len(matches) > 1:
        raise Refusal(f"{quoted(text)} could be {join_or(matches)}. Type more of it.")
    raise Refusal(f"{quoted(text)} is not {label} here. Choose {join_or(list(choices))}.")


def read_display_name(label: str, text: str, names: Mapping[str, str]) -> str:
    """Return the key for a typed display name or key. A refusal lists only the display names."""
    keys = {name: key for key, name in names.items()}
    if text in names or _choice_key(require_short(text)) not in map(_choice_key, keys):
        with suppress(Refusal):
            return read_choice(label, text, names)
    return keys[read_choice(label, text, {name: name for name in keys})]


def read_yes_or_no(text: str) -> bool:
    return read_choice("an answer", text, {"yes": "1", "no": "0"}) == "yes"


def read_form_answers(
    read: Callable[[Q, str], T], questions: Sequence[Q], answers: Sequence[str]
) -> list[T]:
    """Parse each answer in a form with `read`, or refuse with all of the form's mistakes."""
    values, mistakes = [], []
    for question, answer in zip(questions, answers, strict=True):
        try:
            values.append(read(question, answer))
        except Refusal as mistake:
            mistakes.append(str(mistake))
    if mistakes:
        raise Refusal("\n".join(mistakes))
    return values


def read_duration(text: str) -> int:
    """Parse a duration such as `1d 12h` into minutes, from 1 minute to `MAX_DAYS` days."""
    typed, at, minutes = folded(require_short(text)), 0, Fraction(0)
    while (
        len(typed) <= 100
        and (span := _DURATION_PART.match(typed, at))
        and span[2] in _MINUTES_PER_UNIT
    ):
        count = 1 if span[1].startswith("a") else Fraction(span[1].replace(",", "."))
        minutes += count * _MINUTES_PER_UNIT[span[2]]
        at = span.end()
    if at < len(typed) or not typed:
        raise Refusal(
            f"{quoted(text)} is not a duration. Give each number a unit (90m, 1.5 days, 1d 12h), "
            "or give a time of day (20:00, 8pm)."
        )
    if not 1 <= minutes <= MAX_DAYS * DAY:
        raise Refusal(f"The clock moves from 1 minute to {MAX_DAYS} days in one step.")
    return round(minutes)


def read_time_of_day(text: str) -> int | None:
    """Parse `20:00` or `8pm` to minutes after midnight. Refuse `25:00`. Other text gives None."""
    typed = folded(require_short(text)).removeprefix("until ").replace(" ", "")
    typed = {"noon": "12pm", "midnight": "12am"}.get(typed, typed)
    time = re.fullmatch(r"([0-9]{1,2})(?:[:.]([0-9]{2}))?(?:([ap])\.?m\.?)?", typed)
    if not time or not (time[3] or ":" in typed):
        return None
    hour, minute = int(time[1]), int(time[2] or 0)
    if minute >= HOUR or not (1 <= hour <= 12 if time[3] else hour * HOUR + minute <= DAY):
        raise Refusal(f"{quoted(text)} is not a time of day. Type one such as 20:00 or 8pm.")
    if time[3]:
        hour = hour % 12 + (12 if time[3] == "p" else 0)
    return (hour * HOUR + minute) % DAY
