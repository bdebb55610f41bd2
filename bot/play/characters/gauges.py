"""Writing and reading a sheet's current values: `HP 14/44, Temp 5, d10 3/5`, or just `14`."""

import re
from collections.abc import Mapping, Sequence

from bot.engine.refusal import Refusal
from bot.engine.sheets import Gauge
from bot.engine.text.formatting import either, quoted
from bot.engine.text.parsing import folded, read_choice

_SAME_AS = {
    r"\b(?:i'?m|on|at|left|now)\b|[:=]|\.$": " ",
    r"\b(?:out )?of\b": "/",
    r"hit points?": "hp",
    r"temp(?:orary|\.)?(?: hp)?|thp": "temp",
    r"hit di(?:e|ce)": "hd",
    r"(?<=[0-9]),(?=[0-9]{3}\b)": "",
}
_BETWEEN = re.compile(r"[,;·|()]|\band\b")
_NUMBER = re.compile(r"([0-9]{1,9})(?: */ *([0-9]{1,9}))?")
_TOKEN = re.compile(r"[0-9]+(?: */ *[0-9]+)?|d[0-9]+|[a-z]+|\S")


def write(gauges: Mapping[str, Gauge]) -> str:
    return ", ".join(
        f"{label} {gauge.now}/{gauge.full}" if gauge.full else f"{label} {gauge.now}"
        for label, gauge in gauges.items()
    )


def _label(word: str | None, labels: Sequence[str]) -> str:
    """A bare number is HP, and `hd` is the Hit Dice, where that can mean only one thing."""
    if word is None:
        fitting = ["HP"] if "HP" in labels else labels
    elif word == "hd":
        fitting = [label for label in labels if re.fullmatch("d[0-9]+", label)] or labels
    else:
        return read_choice("a value", word, dict.fromkeys(labels, ""))
    if len(fitting) > 1:
        raise Refusal(f"Say which value each number is: {either(fitting)}.")
    return fitting[0]


def _pairs(part: str, unreadable: Refusal) -> list[tuple[str | None, Gauge]]:
    """A word may stand either side of its number. Read from the right, `17 temp 5` is clear."""
    tokens, pairs = [found[0] for found in _TOKEN.finditer(part)], []
    while tokens:
        word = tokens.pop() if tokens[-1][0].isalpha() else None
        if not (number := _NUMBER.fullmatch(tokens.pop() if tokens else "")):
            raise unreadable
        if word is None and tokens and tokens[-1][0].isalpha():
            word = tokens.pop()
        pairs.append((word, Gauge(int(number[1]), int(number[2]) if number[2] else None)))
    return pairs[::-1]


def read(text: str, labels: Sequence[str]) -> dict[str, Gauge]:
    typed = folded(text)
    if re.search("[-+] ?[0-9]", typed):
        raise Refusal("Give what is left, with no sign. To add or subtract, use /heal or /damage.")
    # A counter's label may have spaces, and what follows takes a label as one word.
    own = {f"counter{chr(ord('a') + n)}": label for n, label in enumerate(labels) if " " in label}
    for token, label in sorted(own.items(), key=lambda pair: -len(pair[1])):
        typed = re.sub(rf"\b{folded(label).replace(' ', '[ _-]')}\b", token, typed)
    for pattern, same in _SAME_AS.items():
        typed = re.sub(pattern, same, typed)
    unreadable = Refusal(f"I cannot read {quoted(text)}. Give what is left, as in {labels[0]} 2.")
    values = {}
    for part in _BETWEEN.split(typed):
        for word, gauge in _pairs(part, unreadable):
            if (label := own.get(word or "") or _label(word, labels)) in values:
                raise Refusal(f"That gives {label} twice. Label each number: {either(labels)}.")
            values[label] = gauge
    if not values:
        raise unreadable
    return values
