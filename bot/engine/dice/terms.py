"""The tree that an expression is read into, and how it is written out again."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator

from msgspec import Struct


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


def addends(term: Term) -> list[Term]:
    """Return the terms that add up to this one."""
    match term:
        case Operation(left, "+", right):
            return addends(left) + addends(right)
        case Operation(left, "-", right):
            return [*addends(left), Negative(right)]
    return [term]


def written(term: Term) -> str:
    """Return a term as text, with spaces round its signs and only the brackets that it needs."""
    match term:
        case Number(value):
            return str(value)
        case Name(name):
            return name
        case Pool(count, sides):
            return f"{count}d{sides}"
        case Negative(of):
            return f"-{_bracketed(of, SINGLE)}"
        case Call(function, arguments):
            return f"{function}({', '.join(map(written, arguments))})"
        case Operation(left, sign, right):
            binding = BINDINGS[sign]
            on_the_left = binding + 1 if binding == COMPARISON else binding
            return f"{_bracketed(left, on_the_left)} {sign} {_bracketed(right, binding + 1)}"


def _bracketed(term: Term, binding: int) -> str:
    is_looser = isinstance(term, Operation) and BINDINGS[term.sign] < binding
    return f"({written(term)})" if is_looser else written(term)
