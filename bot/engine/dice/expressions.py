"""Reading whole numbers and dice with + - * / and brackets, as people type them."""

import ast
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from itertools import takewhile
from types import MappingProxyType

from msgspec import Struct

from bot.engine.dice.rolls import Dice, Faces, Throw
from bot.engine.dice.terms import Negative, Number, Operation, Pool, Term, addends, pools
from bot.engine.refusal import Refusal
from bot.engine.text.formatting import quoted
from bot.engine.text.parsing import folded

MAX_LENGTH = 100
MAX_DICE = 100
MAX_SIDES = 100
MAX_TOTAL = 9_999

_HOW = "Type whole numbers and dice with + - * / and brackets, such as 7, 2d4+2 or 28/2."
_AS_TYPED = str.maketrans("×÷", "*/")
_SIGNS = {ast.Add: "+", ast.Sub: "−", ast.Mult: "×", ast.Div: "/"}
_TOKEN = re.compile(
    r"(?:(?P<count>[0-9]+) ?)?d ?(?P<sides>[0-9]+)"
    r"|(?P<number>[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])|[0-9]+)"
    r"|(?P<symbol>[-+*/()]|x(?= ?[0-9(]))"
)
# A word that starts like arithmetic is part of the expression, even if it goes wrong later.
_ARITHMETIC = re.compile(r"[-+/)]|[*(]*[-+.]?[dx]?[0-9]|[*(]*[dx]?$")
_ORDINAL = re.compile(r"\(?[0-9]+(?:st|nd|rd|th)\b")
# More dice, a number after a sign, or a number with a word of its own that is no spell's level.
_MORE_ARITHMETIC = re.compile(
    r"\b[0-9]*d[0-9]|(?:[+*/]|(?<![a-z])[-x]|\b(?:plus|minus|times|and)) ?[0-9]"
    r"|(?<!level)(?<!lvl) [0-9]+ [a-z]"
)


class Roll(Struct, frozen=True):
    notation: str
    faces: Faces


class Result(Struct, frozen=True):
    total: int
    rolls: tuple[Roll, ...]


class Expression(Struct, frozen=True):
    term: Term

    @property
    def lowest(self) -> int:
        return self.term.bounds()[0]

    @property
    def highest(self) -> int:
        return self.term.bounds()[1]

    @property
    def has_dice(self) -> bool:
        return bool(pools(self.term))

    @property
    def dice(self) -> int:
        return sum(pool.count for pool in pools(self.term))

    def sum_of_dice(self) -> tuple[dict[int, int], int] | None:
        """How many dice of each size, and the constant. None if dice are not simply added."""
        dice, constant = Counter[int](), 0
        for term in addends(self.term):
            if isinstance(term, Pool):
                dice[term.sides] += term.count
            elif pools(term):
                return None
            else:
                constant += term.bounds()[0]
        return dict(dice), constant

    def roll(self, why: str, dice: Dice) -> Result:
        rolls = []

        def throw(pool: Pool) -> int:
            faces = dice.roll(Throw(pool.count, pool.sides, why), sum)
            rolls.append(Roll(str(pool), faces))
            return sum(faces)

        total = self.term.total(throw)
        return Result(total, tuple(rolls))

    def chances(self) -> dict[int, Fraction]:
        ways = self.term.ways()
        every = sum(ways.values())
        return {total: Fraction(ways[total], every) for total in sorted(ways)}

    def __str__(self) -> str:
        return str(self.term)


def read(text: str, names: Mapping[str, int] = MappingProxyType({})) -> Expression:
    """`names` are words that stand for numbers, such as `@prof`."""
    if (length := len(text.strip())) > MAX_LENGTH:
        raise Refusal(f"That has {length:,} characters. Shorten it to {MAX_LENGTH} or fewer.")
    source, operands = _scan(text, names)
    if sum(pool.count for term in operands.values() for pool in pools(term)) > MAX_DICE:
        raise Refusal(f"{quoted(text)} has too many dice. Roll {MAX_DICE} or fewer.")
    try:
        expression = Expression(_term(ast.parse(source, mode="eval").body, operands))
    except SyntaxError:
        raise Refusal(f"{quoted(text)} has a number, sign or bracket missing. {_HOW}") from None
    except ZeroDivisionError:
        raise Refusal(f"{quoted(text)} could divide by zero. Divide by 1 or more.") from None
    if expression.highest > MAX_TOTAL:
        raise Refusal(f"{quoted(text)} could pass {MAX_TOTAL:,}, the most allowed. Use less.")
    if expression.lowest < -MAX_TOTAL:
        raise Refusal(
            f"{quoted(text)} could pass −{MAX_TOTAL:,}, the least allowed. Take off less."
        )
    return expression


def split(text: str) -> tuple[str, str]:
    """The expression, and the words after it. A mistake stays in the first, for `read` to name."""
    if len(text.strip()) > MAX_LENGTH:
        return text.strip(), ""
    words = text.split()
    leading = list(takewhile(_is_arithmetic, words))
    source = " ".join(words[len(leading) :])
    # Taking `slashing + 3 fire` for a name would silently lose the 3.
    if _MORE_ARITHMETIC.search(_typed(source)):
        return " ".join(words), ""
    expression = " ".join(leading)
    return expression.rstrip(",:") if source else expression, source


def read_before_words(text: str) -> Expression:
    """Words after it, as in `1d4 bless`, only say where it comes from."""
    return read(split(text)[0] or text)


def _typed(text: str) -> str:
    return folded(text).translate(_AS_TYPED)


def _is_arithmetic(word: str) -> bool:
    return bool(_ARITHMETIC.match(_typed(word))) and not _ORDINAL.match(_typed(word))


def _scan(text: str, names: Mapping[str, int]) -> tuple[str, dict[str, Term]]:
    """Python source with a variable for each operand, so that nothing typed reaches the parser."""
    # Folding would turn 2² into 22.
    if any(unicodedata.category(character) == "No" for character in text):
        raise Refusal(f"{quoted(text)} has a power or a fraction. {_HOW}")
    values = {_typed(name): value for name, value in names.items()}
    rest, source = _typed(text), []
    operands: dict[str, Term] = {}
    if not rest:
        raise Refusal(f"There is no number there. {_HOW}")
    while rest:
        variable = f"operand{len(operands)}"
        if name := max(filter(rest.startswith, values), key=len, default=""):
            value = values[name]
            operands[variable] = Number(value) if value >= 0 else Negative(Number(-value))
            source.append(variable)
            rest = rest.removeprefix(name).lstrip()
            continue
        token = _TOKEN.match(rest)
        if not token:
            raise Refusal(
                f"{quoted(text)} is not a number or dice, from {quoted(rest)} on. {_HOW} "
                "Any words go last, after the whole sum."
            )
        if token["symbol"]:
            source.append(token["symbol"].replace("x", "*"))
        else:
            operands[variable] = _operand(token)
            source.append(variable)
        rest = rest[token.end() :].lstrip()
    return " ".join(source), operands


def _operand(token: re.Match[str]) -> Term:
    if token["number"]:
        return Number(int(token["number"].replace(",", "")))
    pool = Pool(int(token["count"] or 1), int(token["sides"]))
    if not 2 <= pool.sides <= MAX_SIDES:
        raise Refusal(f"{quoted(token[0])} is no die that I have. Use d2 to d{MAX_SIDES}.")
    if not pool.count:
        raise Refusal(f"{quoted(token[0])} rolls no dice. Roll at least one.")
    return pool


def _term(node: ast.expr, operands: Mapping[str, Term]) -> Term:
    match node:
        case ast.Name(variable):
            return operands[variable]
        case ast.UnaryOp(ast.UAdd(), operand):
            return _term(operand, operands)
        case ast.UnaryOp(ast.USub(), operand):
            return Negative(_term(operand, operands))
        case ast.BinOp(left, operator, right):
            term = Operation(_term(left, operands), _SIGNS[type(operator)], _term(right, operands))
            lowest, highest = term.right.bounds()
            if term.sign == "/" and lowest <= 0 <= highest:
                raise ZeroDivisionError
            return term
    raise SyntaxError
