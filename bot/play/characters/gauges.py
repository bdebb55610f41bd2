"""Writing and reading a sheet's current values: `HP 14/44, Temp 5, d10 3/5`, or just `14`."""

import re
from collections.abc import Mapping, Sequence

from bot.engine.formatting import join_or, quoted
from bot.engine.parsing import folded, read_choice, require_in_range
from bot.engine.refusal import Refusal
from bot.engine.sheets import Gauge

# The label of a gauge of 0 or 1 that is written as a word: `stable`, or `dying` for 0.
STABLE = "Stable"
# The label for falls to 0 HP in a fight, where a rule counts them. No counter can have this label.
FELL = "(fell)"
Values = Mapping[str, Gauge]  # by label

_SYNONYMS = {
    r"\b(?:i'?m|on|at|left|now)\b|[:=]|\.$": " ",
    r"\b(?:out )?of\b": "/",
    r"hit points?": "hp",
    r"temp(?:orary|\.)?(?: hp)?|thp": "temp",
    r"hit di(?:e|ce)": "hd",
    r"(?<![a-z])(?:healer'?s )?kits?(?: uses?)?\b": "kits",
    r"\b(?:fails?|failed|failures?)(?: (?:death )?saves?)?\b": "failures",
    r"\b(?:pass(?:es|ed)?|success(?:es|ful)?)(?: (?:death )?saves?)?\b": "successes",
    r"(?<![0-9] )\b(?:death )?saves?\b(?=.*(?:failures|successes))": ",",
    r"(?<=[0-9]),(?=[0-9]{3}\b)": "",
}
_SEPARATOR = re.compile(r"[,;·|()]|\band\b")
_STATE = re.compile(r"\b(?:(?P<stable>stable|stabili[sz]ed)|dying)\b")
_MOST_FALLS = 9
_TIMES = {"once": 1, "twice": 2, "thrice": 3, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_FALLS = re.compile(
    r"\b(?:i )?(?:(?P<never>never fell|did(?: not|n['’]?t) fall)|(?:fell|went down|dropped)"
    rf"(?: down| to 0)?(?: ?[x\u00d7]? ?(?P<times>[0-9]{{1,9}}|{'|'.join(_TIMES)})"
    r"(?: ?times?|x|(?= *(?:$|[,;.]|and\b))))?)\b"
)
_NUMBER = re.compile(r"([0-9]{1,9})(?: */ *([0-9]{1,9}))?")
_TOKEN = re.compile(r"[0-9]+(?: */ *[0-9]+)?|d[0-9]+|[a-z]+|\S")


def _format_gauge(label: str, gauge: Gauge) -> str:
    if label == STABLE and gauge.full:
        return "stable" if gauge.now else "dying"
    return f"{label} {gauge.now}/{gauge.full}" if gauge.full else f"{label} {gauge.now}"


def format_gauges(gauges: Values) -> str:
    """Return the gauges that are `listed` as one line, such as "HP 14/44, Temp 5"."""
    return ", ".join(_format_gauge(label, gauge) for label, gauge in gauges.items() if gauge.listed)


def labels_in(written: str) -> list[str]:
    """Return the gauges' labels in text from `format_gauges`."""
    return [part.rpartition(" ")[0] or STABLE for part in written.split(", ")]


def _resolve_label(word: str | None, labels: Sequence[str]) -> str:
    """Return the label that a word means, or refuse. None is HP, and `hd` the only Hit Die size."""
    if word is None:
        fitting = ["HP"] if "HP" in labels else labels
    elif word == "hd":
        fitting = [label for label in labels if re.fullmatch("d[0-9]+", label)] or labels
    else:
        return read_choice("a value", word, dict.fromkeys(labels, ""))
    if len(fitting) > 1:
        raise Refusal(f"Say which value each number is: {join_or(fitting)}.")
    return fitting[0]


def _pair_words_and_numbers(part: str, unreadable: Refusal) -> list[tuple[str | None, Gauge]]:
    """Pair each number with the word before or after it, from the right, as in `17 temp 5`."""
    tokens, pairs = [found[0] for found in _TOKEN.finditer(part)], []
    while tokens:
        word = tokens.pop() if tokens[-1][0].isalpha() else None
        if not (number := _NUMBER.fullmatch(tokens.pop() if tokens else "")):
            raise unreadable
        if word is None and tokens and tokens[-1][0].isalpha():
            word = tokens.pop()
        pairs.append((word, Gauge(int(number[1]), int(number[2]) if number[2] else None)))
    return pairs[::-1]


def _replace_synonyms(typed: str) -> str:
    for pattern, same in _SYNONYMS.items():
        typed = re.sub(pattern, same, typed)
    return typed


def _has_space_or_synonym(label: str) -> bool:
    return " " in label or _replace_synonyms(folded(label)) != folded(label)


def read_gauges(text: str, labels: Sequence[str]) -> dict[str, Gauge]:
    """Return the values in typed text by label, or refuse. `labels` are those of the sheet.

    A typed count of falls is under `FELL`. "stable" or "dying" also means 0 HP, unless HP is typed.
    """
    typed, labels = folded(text), [label for label in labels if label != FELL]
    if re.search("[-+] ?[0-9]", typed):
        raise Refusal("Give what is left, with no sign. To add or subtract, use /heal or /damage.")
    # A counter's label with a space or a synonym in it is swapped for a one-word placeholder.
    swapped = filter(_has_space_or_synonym, labels)
    placeholders = {f"counter{chr(ord('a') + n)}": label for n, label in enumerate(swapped)}
    for token, label in sorted(placeholders.items(), key=lambda pair: -len(pair[1])):
        typed = re.sub(rf"\b{folded(label).replace(' ', '[ _-]')}\b", token, typed)
    values = {}
    if "Fell" not in labels and (fell := _FALLS.search(typed)):
        times = fell["times"] or "once"
        falls = 0 if fell["never"] else _TIMES.get(times) or int(times)
        values[FELL] = Gauge(require_in_range("The number of falls", falls, 0, _MOST_FALLS))
        typed = _FALLS.sub(",", typed, count=1)
    typed = _replace_synonyms(typed)
    unreadable = Refusal(f"I cannot read {quoted(text)}. Give what is left, as in {labels[0]} 2.")
    if STABLE in labels:
        # The last counts, since one may have been added to a line that held the other.
        for state in _STATE.finditer(typed):
            values[STABLE] = Gauge(1 if state["stable"] else 0)
        typed = _STATE.sub(",", typed)
    for part in _SEPARATOR.split(typed):
        for word, gauge in _pair_words_and_numbers(part, unreadable):
            if (label := placeholders.get(word or "") or _resolve_label(word, labels)) in values:
                raise Refusal(f"That gives {label} twice. Label each number: {join_or(labels)}.")
            values[label] = gauge
    if not values:
        raise unreadable
    return {"HP": Gauge(0)} | values if STABLE in values else values
