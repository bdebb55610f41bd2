"""The parser for amounts, modifiers and formulas, and the syntax tree of terms that it builds."""

from __future__ import annotations

import operator
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from typing import NoReturn

from msgspec import Struct

from bot.engine.formatting import quoted
from bot.engine.parsing import folded
from bot.engine.refusal import Refusal


class Number(Struct, frozen=True):
    value: int


class Name(Struct, frozen=True):
    name: str


class Pool(Struct, frozen=True):
    count: int
    sides: int


class Negative(Struct, frozen=True):
    of: Term


class Operation(Struct, frozen=True):
    left: Term
    sign: str
    right: Term


class Call(Struct, frozen=True):
    function: str
    arguments: tuple[Term, ...]


Term = Number | Name | Pool | Negative | Operation | Call

# How tightly each sign binds, loosest first.
OR, AND, COMPARISON, SUM, PRODUCT, SINGLE = range(6)
BINDINGS = {
    "or": OR,
    "and": AND,
    **dict.fromkeys(("<", "<=", "=", "!=", ">=", ">"), COMPARISON),
    **dict.fromkeys("+-", SUM),
    **dict.fromkeys("*/", PRODUCT),
}
OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "or": lambda a, b: a > 0 or b > 0,
    "and": lambda a, b: a > 0 and b > 0,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a // b if b else 0,
}


def walk(term: Term) -> Iterator[Term]:
    """Yield a term and every term inside it."""
    yield term
    match term:
        case Negative(of):
            yield from walk(of)
        case Operation(left, _, right):
            yield from walk(left)
            yield from walk(right)
        case Call(_, arguments):
            for argument in arguments:
                yield from walk(argument)


def count_dice(term: Term) -> int:
    """Return how many dice are written in a term, which leaves out those of `hd()`."""
    return sum(part.count for part in walk(term) if isinstance(part, Pool))


def has_dice(term: Term) -> bool:
    return any(
        isinstance(part, Pool) or (isinstance(part, Call) and part.function == "hd")
        for part in walk(term)
    )


def addends(term: Term) -> list[Term]:
    """Return the terms that add up to this one."""
    match term:
        case Operation(left, "+", right):
            return addends(left) + addends(right)
        case Operation(left, "-", right):
            return [*addends(left), Negative(right)]
    return [term]


def format_term(term: Term) -> str:
    """Return a term as text, with spaces round its signs and only the brackets that it needs."""
    match term:
        case Number(value):
            return str(value)
        case Name(name):
            return name
        case Pool(count, sides):
            return f"{count}d{sides}"
        case Negative(of):
            return f"-{_format_operand(of, SINGLE)}"
        case Call(function, arguments):
            return f"{function}({', '.join(map(format_term, arguments))})"
        case Operation(left, sign, right):
            binding = BINDINGS[sign]
            first = _format_operand(left, binding + 1 if binding == COMPARISON else binding)
            return f"{first} {sign} {_format_operand(right, binding + 1)}"


def _format_operand(term: Term, binding: int) -> str:
    """Format a term, in brackets if its sign binds more loosely than `binding`."""
    is_looser = isinstance(term, Operation) and BINDINGS[term.sign] < binding
    return f"({format_term(term)})" if is_looser else format_term(term)


MAX_LENGTH = 100
MAX_DICE = 100
MAX_SIDES = 100

_ASCII_SIGNS = str.maketrans({"×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!="})
_DICE = r"(?:(?P<count>[0-9]+) ?)?d ?(?P<sides>[0-9]+)"
_TIMES = r"x(?= ?[0-9(])"
_ARITHMETIC_TOKEN = re.compile(
    rf"{_DICE}|(?P<number>[1-9][0-9]{{0,2}}(?:,[0-9]{{3}})+(?![0-9])|[0-9]+)"
    rf"|(?P<symbol>[-+*/()]|{_TIMES})"
)
# Here a comma separates a function's arguments, so it cannot mark thousands.
_FORMULA_TOKEN = re.compile(
    rf"{_DICE}|(?P<number>[0-9]+)"
    rf"|(?P<symbol>[<>!=]=|[-+*/(),<>=]|{_TIMES}|(?<!\w)(?:and|or|min|max|up|hd)\b)"
)
_SPELLINGS = {"x": "*", "==": "="}
_FUNCTIONS = {"min": "min(1, con)", "max": "max(1, con)", "up": "up(level / 2)", "hd": "hd(2)"}
_WORD = re.compile(r"[^\W\d]\w*")
_EXPRESSION_HINT = (
    "Type whole numbers and dice with + - x / and brackets, such as 7, 2d4+2 or 28/2."
)
_FORMULA_HINT = (
    "Use whole numbers, dice and names with + - * / and brackets, such as max(1, level / 2)."
)


def require_parsable(text: str) -> None:
    """Refuse text that is too long to be an expression, or has a character such as ² or ½."""
    length = len(text.strip())
    if length > MAX_LENGTH or (length := len(_normalise(text))) > MAX_LENGTH:
        raise Refusal(f"That has {length:,} characters. Shorten it to {MAX_LENGTH} or fewer.")
    # Folding would turn 2² into 22.
    if any(unicodedata.category(character) == "No" for character in text):
        raise Refusal(f"{quoted(text)} has a power or a fraction. Use whole numbers, * and /.")


def _normalise(text: str) -> str:
    return folded(text).translate(_ASCII_SIGNS)


def parse(text: str, names: Mapping[str, Term], is_formula: bool = False) -> Term:
    """Parse text that may use these `names` into a term, or refuse with what is wrong."""
    require_parsable(text)
    term = _Parser(text, names, is_formula).parse_all()
    if count_dice(term) > MAX_DICE:
        raise Refusal(f"{quoted(text)} has too many dice. Roll {MAX_DICE} or fewer.")
    return term


def _has_name_at(name: str, typed: str, at: int) -> bool:
    return typed.startswith(name, at) and not re.match(r"\w", typed[at + len(name) :])


def _parse_operand(token: re.Match[str]) -> Term:
    """Return the token's number or pool of dice. Refuse zero dice, or a die of a bad size."""
    if token["number"]:
        return Number(int(token["number"].replace(",", "")))
    pool = Pool(int(token["count"] or 1), int(token["sides"]))
    if not 2 <= pool.sides <= MAX_SIDES:
        raise Refusal(f"{quoted(token[0])} is no die that I have. Use d2 to d{MAX_SIDES}.")
    if not pool.count:
        raise Refusal(f"{quoted(token[0])} rolls no dice. Roll at least one.")
    return pool


class _Parser:
    """Splits text into tokens, and builds a term from them by precedence climbing."""

    def __init__(self, text: str, names: Mapping[str, Term], is_formula: bool) -> None:
        self._text, self._names, self._is_formula = text, names, is_formula
        self._hint = _FORMULA_HINT if is_formula else _EXPRESSION_HINT
        self._tokens = deque([*self._tokenize(), ""])

    def _tokenize(self) -> Iterator[Term | str]:
        """Yield a term for each number, pool of dice and name, and a string for each symbol."""
        typed, at = _normalise(self._text), 0
        if not typed:
            raise Refusal(f"There is no number there. {self._hint}")
        names = {_normalise(name): term for name, term in self._names.items()}
        pattern = _FORMULA_TOKEN if self._is_formula else _ARITHMETIC_TOKEN
        while at < len(typed):
            if typed[at] == " ":
                at += 1
            elif name := max((n for n in names if _has_name_at(n, typed, at)), key=len, default=""):
                yield names[name]
                at += len(name)
            elif token := pattern.match(typed, at):
                symbol = token["symbol"]
                if token[0].startswith("d") and typed[:at].rstrip().endswith((")", *names)):
                    raise Refusal(
                        f"{quoted(self._text)} works out how many dice to roll. That must be a "
                        "plain number, as in 2d4, though you can multiply the roll with *."
                    )
                yield _SPELLINGS.get(symbol, symbol) if symbol else _parse_operand(token)
                at = token.end()
            else:
                self._refuse_unknown_text(typed[at:])

    def _refuse_unknown_text(self, rest: str) -> NoReturn:
        text, word = quoted(self._text), _WORD.match(rest)
        if rest.startswith("%") and self._is_formula:
            raise Refusal(
                f"{text} has a percentage. Say what it is a part of, as in max_hp / 4, "
                "or roll for a chance, as in 1d100 <= 25."
            )
        if not (word and self._is_formula):
            raise Refusal(f"{text} is not a number or dice, from {quoted(rest)} on. {self._hint}")
        known = sorted([*self._names, *_FUNCTIONS, "and", "or"])
        if word[0] in known:
            raise Refusal(f"{text} needs a space before {quoted(word[0])}.")
        nearest = get_close_matches(word[0], known, n=1)
        advice = f"Did you mean {nearest[0]}?" if nearest else f"It knows {', '.join(known)}."
        raise Refusal(f"{quoted(word[0])} is not a word that a formula knows. {advice}")

    def parse_all(self) -> Term:
        term = self._parse_operations()
        self._expect("")
        return term

    def _parse_operations(self, loosest: int = OR) -> Term:
        """Parse operands joined by signs, stopping at a sign that binds looser than `loosest`."""
        term, compared = self._parse_primary(), False
        while isinstance(sign := self._tokens[0], str) and BINDINGS.get(sign, -1) >= loosest:
            if compared and BINDINGS[sign] == COMPARISON:
                raise Refusal(
                    f"{quoted(self._text)} has two comparisons in a row. Join them with “and”."
                )
            compared = BINDINGS[sign] == COMPARISON
            self._tokens.popleft()
            term = Operation(term, sign, self._parse_operations(BINDINGS[sign] + 1))
        return term

    def _parse_primary(self) -> Term:
        token = self._tokens.popleft()
        if not isinstance(token, str):
            return token
        if token == "+":
            return self._parse_primary()
        if token == "-":
            return Negative(self._parse_primary())
        if token in _FUNCTIONS:
            return self._parse_call(token)
        if token != "(":
            self._refuse_as_incomplete()
        term = self._parse_operations()
        self._expect(")")
        return term

    def _parse_call(self, function: str) -> Call:
        arguments = []
        if self._accept("("):
            arguments.append(self._parse_operations())
            while self._accept(","):
                arguments.append(self._parse_operations())
            self._expect(")")
        takes_several = function in ("min", "max")
        if not arguments or takes_several != (len(arguments) > 1):
            takes = "two or more values" if takes_several else "one value"
            raise Refusal(f"{function} takes {takes} in brackets, as in {_FUNCTIONS[function]}.")
        return Call(function, tuple(arguments))

    def _accept(self, symbol: str) -> bool:
        """Consume the next token if it is this symbol, and return whether it was."""
        if self._tokens[0] != symbol:
            return False
        self._tokens.popleft()
        return True

    def _expect(self, symbol: str) -> None:
        """Consume this symbol, or refuse if it is not next. "" stands for the end of the text."""
        if not self._accept(symbol):
            self._refuse_as_incomplete()

    def _refuse_as_incomplete(self) -> NoReturn:
        raise Refusal(f"{quoted(self._text)} has a number, sign or bracket missing. {self._hint}")
