"""Describing a formula to players: in words if it is simple, and otherwise as it is written."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import TypeGuard

from bot.engine.dice import reader
from bot.engine.dice.expressions import Formula, read_formula
from bot.engine.dice.reader import Call, Name, Negative, Number, Operation, Pool, Term
from bot.engine.formatting import count, number, signed
from bot.engine.refusal import Refusal
from bot.games.dnd5e.rules.formulas import FORMULA_NAMES, RESERVED_NAMES

_PARTS = {2: "half", 3: "a third", 4: "a quarter"}
_SIGNS = {"+": "+", "-": "−", "*": "×"}
_COMPARED = {
    "<": "is less than",
    "<=": "is at most",
    "=": "is",
    "!=": "is not",
    ">=": "is at least",
    ">": "is more than",
}


class _TooComplex(Exception):
    """The term cannot be put into plain words."""


def _is_comparison(term: Term) -> TypeGuard[Operation]:
    return isinstance(term, Operation) and reader.BINDINGS[term.sign] <= reader.COMPARISON


def _noun(name: str, counters: Collection[str]) -> str:
    """Return the noun for a built-in formula name, or "" for a counter or a name with none."""
    return FORMULA_NAMES[name].noun if name in FORMULA_NAMES and name not in counters else ""


def _describe_operand(term: Term, counters: Collection[str]) -> str:
    """Describe one number, name or roll of dice, or raise `_TooComplex`."""
    match term:
        case Number(n):
            return str(n)
        case Pool(n, sides):
            return f"{n}d{sides}"
        case Name(name):
            return _noun(name, counters) or name.replace("_", " ")
        case Call("hd", (Number(n),)):
            return count(n, "Hit Die roll")
    raise _TooComplex


def _describe_sum(term: Term, counters: Collection[str]) -> str:
    """Describe a sum or a product that needs no brackets, or raise `_TooComplex`."""
    match term:
        case Operation(left, "+" | "-" as sign, Operation(_, "*", _) as right):
            sides = _describe_sum(left, counters), _describe_sum(right, counters)
        case Operation(left, "+" | "-" as sign, right):
            sides = _describe_sum(left, counters), _describe_operand(right, counters)
        case Operation(left, "*" as sign, right):
            sides = _describe_operand(left, counters), _describe_operand(right, counters)
        case _:
            return _describe_operand(term, counters)
    return f" {_SIGNS[sign]} ".join(sides)


def _describe_term(term: Term, counters: Collection[str]) -> str:
    """Describe a fraction such as "half of level", or else a sum, or raise `_TooComplex`."""
    match term:
        case Operation(whole, "/", Number(by)) if by in _PARTS:
            return f"{_PARTS[by]} of {_describe_operand(whole, counters)}"
    return _describe_sum(term, counters)


def _describe_formula(formula: Formula, counters: Collection[str]) -> str:
    term = formula.term
    try:
        match term:
            case Call("min" | "max" as pick, (Number(n), of) | (of, Number(n))):
                bound = "at most" if pick == "min" else "at least"
                return f"{_describe_term(of, counters)} ({bound} {n})"
        return _describe_term(term, counters)
    except _TooComplex:
        # The brackets keep a comparison apart from the sentence round it.
        return f"({formula})" if _is_comparison(term) else str(formula)


def describe_amount(formula: Formula, counters: Collection[str] = (), unit: str = "") -> str:
    """Describe a formula, as in "half of max HP", or with a unit "HP equal to level"."""
    if formula.constant is not None:
        return f"{number(formula.constant)} {unit}".rstrip()
    words = _describe_formula(formula, counters)
    if not unit or unit in words:
        return words
    is_a_count = re.fullmatch(r"[0-9][0-9d +−×]*( [+×] level)?", words)
    return f"{words} {unit}" if is_a_count else f"{unit} equal to {words}"


def describe_condition(formula: Formula, counters: Collection[str] = ()) -> str:
    """Describe a formula as the words after "if". One that uses a counter stays a formula."""
    term = formula.term
    if not _is_comparison(term):
        return describe_condition(Formula(Operation(term, ">", Number(0))), counters)
    if term.sign in _COMPARED and all(_noun(name, counters) for name in formula.names):
        with suppress(_TooComplex):
            left, right = _describe_term(term.left, ()), _describe_term(term.right, ())
            return f"{left} {_COMPARED[term.sign]} {right}"
    return str(formula)


def describe_dc(formula: Formula, counters: Collection[str]) -> str:
    words = describe_amount(formula, counters)
    return f"DC {words}" if words[0].isdigit() else f"a DC of {words}"


def describe_change(formula: Formula, name: str, counters: Collection[str]) -> str:
    """Describe adding the formula to the number called `name`, as in "lowered by 1d6"."""
    if formula.constant is not None:
        return signed(formula.constant)
    match formula.term:
        case Negative(Name(used)) if used == name:
            return "set to 0"
        case Operation(Number(n), "-", Name(used)) if used == name:
            return f"set to {n}"
        case Call("max", (Number(0), Operation(Number(n), "-", Name(used)))) if used == name:
            return f"raised to at least {n}"
        case Negative(of):
            return f"lowered by {describe_amount(Formula(of), counters)}"
        case Operation(Negative(of), "*", by):
            return f"lowered by {describe_amount(Formula(Operation(of, '*', by)), counters)}"
    words = describe_amount(formula, counters)
    built_ins = (FORMULA_NAMES[each] for each in formula.names if each in FORMULA_NAMES)
    may_fall = "-" in str(formula) or any(each.signed for each in built_ins)
    return f"{'changed' if may_fall else 'raised'} by {words}"


def describe_assignment(formula: Formula, name: str, counters: Collection[str]) -> str:
    """Describe setting the number called `name` to the formula, as in "set to 3"."""
    match formula.term:
        case Call("min" | "max" as pick, (Name(used), bound) | (bound, Name(used))) if used == name:
            how = "raised to at least" if pick == "max" else "lowered to at most"
            return f"{how} {describe_amount(Formula(bound), counters)}"
    return f"set to {describe_amount(formula, counters)}"


def describe_typed_formula(text: str) -> str:
    """Describe a formula from its text, taking any unknown name in it to be a counter."""
    words = frozenset(re.findall(r"(?<![a-z_])(?!d ?[0-9]|x ?[0-9(])[a-z][a-z_]*", text.lower()))
    try:
        formula = read_formula(text, words - {"min", "max", "up", "hd", "and", "or"})
    except Refusal:
        return text
    return describe_amount(formula, counters=words.difference(RESERVED_NAMES))


def with_full_stop(text: str) -> str:
    return text if text.endswith((".", "!", "?", "…")) else f"{text}."
