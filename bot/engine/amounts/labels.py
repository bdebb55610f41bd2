"""Telling an amount's arithmetic from the labels that may follow any of its terms."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Literal, NoReturn

from msgspec import Struct

from bot.engine.formatting import quoted
from bot.engine.refusal import Refusal

# Puts a question with its answers, and returns the place of the one that was chosen.
Choose = Callable[[str, Sequence[str]], int]


def first_answer(question: str, answers: Sequence[str]) -> int:
    """Take the first answer, for checking text whose questions will be asked later."""
    return 0


def refuse(question: str, answers: Sequence[str]) -> int:
    """Refuse, where there are no buttons to ask with."""
    raise Refusal(f"{question} Type it again as a plain sum, such as 1d4 + 2.")


DAMAGE_TYPES = (
    "acid|bludgeoning|cold|fire|force|lightning|necrotic|piercing|poison|psychic|radiant|"
    "slashing|thunder"
)
_SIGNS = {"plus": "+", "and": "+", "&": "+", "minus": "-", "times": "*", "x": "*", "×": "*"}
_SIGNS |= {"divided by": "/", "÷": "/"}
_VERBS = {"+": "Add", "-": "Take off", "*": "Multiply by"}
_TOKEN = re.compile(
    r"""
    (?P<name>  # the digits and signs in these are plainly no arithmetic
        <[@\#:/a-z][^<>\s]*> | https?://\S+ | \#[0-9]+ | [0-9]+(?:st|nd|rd|th)\b
        | (?:level|lvl|lv|dc|cr)[ .-]?[0-9]+(?![0-9]*d[0-9])
        | (?<![0-9)*])(?P<stars>\*{1,3})[^\W\d][^*\d+/]*(?P=stars)(?!\ ?[0-9(])
    )
    | (?P<dice>(?:[0-9]+\ ?)?d\ ?[0-9]+)
    | (?P<number>[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9]) | [0-9]+)
    | (?P<sign>[-+*/×÷] | (?:x|&|plus|and|minus|times|divided\ by)(?=[ (]*d?[0-9]))
    | (?P<open>\() | (?P<close>\))
    | (?P<word>[^\W\d_]+)
    | (?P<mark>\S)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Arithmetic that lacks its number, and other dice bots' notation.
_NEVER_A_NAME = re.compile("plus|minus|times|divided|multiplied|k[hl]|d[hl]", re.IGNORECASE)
# Shorter words against a number are notation, as in 1k, 2d6e and 4d6r1.
_MAY_TOUCH = re.compile(r"\w{4,}|dmg|t?hp|aid|max|hit", re.IGNORECASE)
_WEAPON = r"\w*(?:sword|axe|bow|dagger|mace|spear|hammer|rapier|staff|scimitar|arrow|weapon)"
_ENCHANTED = re.compile(
    rf"(?<= )\+[1-3](?= {_WEAPON}\b)|{_WEAPON} (?P<bonus>\+[1-3])$", re.IGNORECASE
)


class Part(Struct, eq=False):
    """A stretch of the sum, with the label after it. Only a leading label has no sum."""

    sum: str = ""
    label: str = ""


class _Token(Struct):
    kind: str
    text: str
    start: int
    end: int
    role: Literal["sum", "label"] = "label"

    @property
    def is_operand(self) -> bool:
        return self.kind in ("dice", "number")

    @property
    def is_damage_type(self) -> bool:
        return re.fullmatch(DAMAGE_TYPES, self.text, re.IGNORECASE) is not None

    def touches(self, following: "_Token") -> bool:
        return self.end == following.start


_EDGE = _Token("edge", "", -1, -1)


def split(text: str, choose: Choose) -> list[Part]:
    """Return the parts of an amount. A digit or sign that is in neither role is refused."""
    tokens = [
        _Token(found.lastgroup or "", found[0], found.start(), found.end())
        for found in _TOKEN.finditer(text)
    ]
    _find_enchantment(text, tokens, choose)
    _find_arithmetic(tokens)
    parts, awaits_operand = [Part()], True
    for before, token, after in zip([_EDGE, *tokens], tokens, [*tokens[1:], _EDGE], strict=False):
        sign: str | None = ""
        if token.role == "sum" and token.kind not in ("sign", "close") and not awaits_operand:
            sign = _missing_sign(text, before, token, after, parts[-1].label, choose)
        if token.role == "label" or sign is None:
            if not _may_be_label(before, token, after):
                _refuse(text, token)
            token.role = "label"
            parts[-1].label += token.text if before.touches(token) else f" {token.text}"
            continue
        if parts[-1].label:
            parts.append(Part())
        awaits_operand = token.kind in ("sign", "open")
        parts[-1].sum += sign + _SIGNS.get(token.text.lower(), token.text)
    return [Part(part.sum, part.label.strip()) for part in parts]


def _find_enchantment(text: str, tokens: list[_Token], choose: Choose) -> None:
    """Ask whether the +1 of a +1 sword is to be added, and make it a name if not."""
    if not (found := _ENCHANTED.search(text)):
        return
    start, end = found.span("bonus") if found["bonus"] else found.span()
    bonus = text[start:end]
    if choose(f"Is {quoted(bonus)} part of the name?", [f"Add {bonus[1]}", "Part of the name"]):
        for token in tokens:
            if start <= token.start < end:
                token.kind = "name"


def _find_arithmetic(tokens: list[_Token]) -> None:
    """Give the sum its operands, the brackets round them, and the signs that lead to them."""
    opened: list[int] = []
    for at, token in enumerate(tokens):
        if token.is_operand:
            token.role = "sum"
        elif token.kind == "open":
            opened.append(at)
        elif token.kind == "close" and opened:
            start = opened.pop()
            if any(inner.is_operand for inner in tokens[start:at]):
                tokens[start].role = token.role = "sum"
        elif token.kind == "close" and at:
            token.role = tokens[at - 1].role
    for start in opened:
        if any(inner.is_operand for inner in tokens[start:]):
            tokens[start].role = "sum"
    for at in reversed(range(len(tokens) - 1)):
        before, token, after = tokens[at - 1] if at else _EDGE, tokens[at], tokens[at + 1]
        if token.kind == "sign" and after.role == "sum" and not _is_hyphen(before, token, after):
            token.role = "sum"


def _is_hyphen(before: _Token, token: _Token, after: _Token) -> bool:
    """Return whether a minus sign may only join a name to its number, as in goblin-2."""
    joins = token.text == "-" and before.touches(token) and token.touches(after)
    return joins and before.kind == "word" and not before.is_damage_type


def _missing_sign(
    text: str, before: _Token, token: _Token, after: _Token, label: str, choose: Choose
) -> str | None:
    """Return the sign meant before a term that has none, or None if it is part of a name."""
    if re.fullmatch(rf" ?(?:{DAMAGE_TYPES}),?", label, re.IGNORECASE) and after.is_damage_type:
        return "+"
    is_notation = before.touches(token) and before.kind == "word" and len(before.text) < 3
    if is_notation or before.text in ",.":
        _refuse(text, before if before.text else token)
    follows_a_name = before.role == "label" and (before.kind == "word" or before.text == "-")
    if token.kind != "number" or not follows_a_name or before.is_damage_type or after.role == "sum":
        _refuse(text, token)
    verbs = {"-": "Take off"} if before.text == "-" else _VERBS
    question = f"Is {quoted(token.text)} part of the name, in {quoted(text[: token.end])}?"
    answers = ["Part of the name", *(f"{verb} {token.text}" for verb in verbs.values())]
    return [None, *verbs][choose(question, answers)]


def _may_be_label(before: _Token, token: _Token, after: _Token) -> bool:
    follows_sum = before.role == "sum"
    if token.kind == "sign":
        is_punctuation = token.text == "-" or (token.text == "/" and after.kind == "word")
        return is_punctuation and not follows_sum
    if token.kind == "word":
        if follows_sum and (before.touches(token) or token.text.lower() in ("d", "x")):
            return _MAY_TOUCH.fullmatch(token.text) is not None
        return not _NEVER_A_NAME.fullmatch(token.text)
    if token.kind == "mark":
        explodes = token.text == "!" and before.kind == "dice" and before.touches(token)
        is_decimal = token.text == "." and after.is_operand and token.touches(after)
        is_maths = token.text in "%^" or unicodedata.category(token.text) == "Sm"
        is_in_sum = is_maths and token.text not in "|~" and {before.kind, after.kind} != {"word"}
        return not (explodes or is_decimal or is_in_sum or token.text.isdigit())
    return True


def _refuse(text: str, token: _Token) -> NoReturn:
    raise Refusal(
        f"I could not read {quoted(text[token.start :])} in {quoted(text)}. Join whole numbers "
        "and dice with + - x /, as in 7 slashing + 2d6 fire."
    )
