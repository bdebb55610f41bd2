"""Reading what people type: names, numbers, choices and durations."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import TypeVar

from bot.engine.refusal import Refusal
from bot.engine.state import DAY, HOUR, MAX_DAYS, MAX_NAME
from bot.engine.text.formatting import either, number, quoted

Q = TypeVar("Q")
T = TypeVar("T")

_AS_TYPED = str.maketrans("−–—‐‘’", "----''")
# Emoji and some scripts need joiners and tag characters; other invisible marks can reorder text.
_NEEDED_MARKS = re.compile("[\u200c\u200d\U000e0020-\U000e007f]")
_UNITS = {
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 1),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), HOUR),
    **dict.fromkeys(("d", "day", "days"), DAY),
    **dict.fromkeys(("w", "wk", "wks", "week", "weeks"), 7 * DAY),
}
_SPAN = re.compile(r"\+?([0-9]*\.[0-9]+|[0-9]+(?:,[0-9]{1,2})?|an? ) ?([a-z]+)\.?[ ,]*(?:and )?")


def _visible(text: str) -> str:
    if not text.isprintable():
        text = "".join(
            c
            for c in text
            if c.isspace()
            or _NEEDED_MARKS.match(c)
            or unicodedata.category(c) not in ("Cc", "Cf", "Cs")
        )
    return " ".join(text.split())


def plain(text: str) -> str:
    """Without the differences that keyboards and pasting bring."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_AS_TYPED)
    return _visible(text)


def folded(text: str) -> str:
    return plain(text).casefold()


def read_name(text: str) -> str:
    name = _visible(unicodedata.normalize("NFC", text))
    if not _NEEDED_MARKS.sub("", name).strip():
        raise Refusal("A character needs a name. Type at least one letter.")
    if len(name) > MAX_NAME:
        raise Refusal(f"That name has {len(name)} characters. Shorten it to {MAX_NAME} or fewer.")
    return name


def within(label: str, value: int, low: int, high: int) -> int:
    if not low <= value <= high:
        raise Refusal(f"{label} must be from {number(low)} to {number(high)}, not {number(value)}.")
    return value


def read_number(label: str, text: str, low: int, high: int) -> int:
    typed = re.fullmatch(r"([+-]?) ?([0-9]{1,3}(?:,[0-9]{3})|[0-9]{1,12})(?:\.0?)?", plain(text))
    if not typed:
        raise Refusal(
            f"{label}: {quoted(text)} is not a whole number. "
            f"Type one from {number(low)} to {number(high)}."
        )
    return within(label, int(typed[1] + typed[2].replace(",", "")), low, high)


def read_change(label: str, text: str, now: int, low: int, high: int) -> int:
    """`12` sets, `+3` and `-3` add, and `=-1` sets a negative value."""
    typed = plain(text)
    if typed.startswith(("+", "-")):
        return within(label, now + read_number(label, typed, -high - now, high - low), low, high)
    return read_number(label, typed.removeprefix("="), low, high)


def _spaced(text: str) -> str:
    return re.sub("[_-]", " ", folded(text))


def cut_short(typed: str, whole: str) -> bool:
    """Whether `typed` is the start of `whole`, or of one of its words. Both are folded."""
    return bool(typed) and re.search(rf"(?<!\w){re.escape(typed)}", whole) is not None


def read_choice(label: str, text: str, choices: Mapping[str, str]) -> str:
    """Takes a key, its description, both as autocomplete shows them, or enough of a key."""
    if text in choices:
        return text
    typed = _spaced(text)
    for key, about in choices.items():
        if typed in map(_spaced, (key, about, f"{key}: {about}")):
            return key
    fitting = [key for key in choices if typed and _spaced(key).startswith(typed)]
    fitting = fitting or [key for key in choices if cut_short(typed, _spaced(key))]
    if len(fitting) == 1 and not typed.isdigit():
        return fitting[0]
    if len(fitting) > 1:
        raise Refusal(f"{quoted(text)} could be {either(fitting)}. Type more of it.")
    raise Refusal(f"{quoted(text)} is not {label} here. Choose {either(list(choices))}.")


def read_yes(text: str) -> bool:
    return read_choice("an answer", text, {"yes": "1", "no": "0"}) == "yes"


def read_all(
    read: Callable[[Q, str], T], questions: Sequence[Q], answers: Sequence[str]
) -> list[T]:
    """Names every mistake in a form at once."""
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
    """In minutes."""
    typed, at, minutes = folded(text), 0, Fraction(0)
    while len(typed) <= 100 and (span := _SPAN.match(typed, at)) and span[2] in _UNITS:
        count = 1 if span[1].startswith("a") else Fraction(span[1].replace(",", "."))
        minutes += count * _UNITS[span[2]]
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
    """Minutes after midnight, from `20:00` or `8pm`. None if it is not written as a time."""
    typed = folded(text).removeprefix("until ").replace(" ", "")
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
