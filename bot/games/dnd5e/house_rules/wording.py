"""A formula for players: in words if it is simple, and otherwise as it is written."""

import re
from collections.abc import Collection
from contextlib import suppress

from bot.engine.dice.expressions import Formula, read_formula
from bot.engine.dice.reader import (
    BINDINGS,
    COMPARISON,
    Call,
    Name,
    Negative,
    Number,
    Operation,
    Pool,
    Term,
)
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


class _NoWords(Exception):
    pass


def _noun(name: str, counters: Collection[str]) -> str:
    """Return the noun for a built-in name. A counter has none."""
    return FORMULA_NAMES[name].noun if name in FORMULA_NAMES and name not in counters else ""


def _single(term: Term, counters: Collection[str]) -> str:
    match term:
        case Number(n):
            return str(n)
        case Pool(n, sides):
            return f"{n}d{sides}"
        case Name(name):
            return _noun(name, counters) or name.replace("_", " ")
        case Call("hd", (Number(n),)):
            return count(n, "Hit Die roll")
    raise _NoWords


def _sum(term: Term, counters: Collection[str]) -> str:
    """Return a sum or a product that needs no brackets."""
    match term:
        case Operation(left, "+" | "-" as sign, Operation(_, "*", _) as right):
            return f"{_sum(left, counters)} {_SIGNS[sign]} {_sum(right, counters)}"
        case Operation(left, "+" | "-" as sign, right):
            return f"{_sum(left, counters)} {_SIGNS[sign]} {_single(right, counters)}"
        case Operation(left, "*", right):
            return f"{_single(left, counters)} × {_single(right, counters)}"
    return _single(term, counters)


def _plain(term: Term, counters: Collection[str]) -> str:
    match term:
        case Operation(whole, "/", Number(by)) if by in _PARTS:
            return f"{_PARTS[by]} of {_single(whole, counters)}"
    return _sum(term, counters)


def _amount(formula: Formula, counters: Collection[str]) -> str:
    term = formula.term
    try:
        match term:
            case Call("min" | "max" as pick, (Number(n), of) | (of, Number(n))):
                return f"{_plain(of, counters)} (at {'most' if pick == 'min' else 'least'} {n})"
        return _plain(term, counters)
    except _NoWords:
        # The brackets keep a comparison apart from the sentence round it.
        is_test = isinstance(term, Operation) and BINDINGS[term.sign] <= COMPARISON
        return f"({formula})" if is_test else str(formula)


def amount(formula: Formula, counters: Collection[str] = (), unit: str = "") -> str:
    """Return how much it is, such as "half of max HP", or with a unit "HP equal to level"."""
    if formula.constant is not None:
        return f"{number(formula.constant)} {unit}".rstrip()
    words = _amount(formula, counters)
    if not unit or unit in words:
        return words
    is_a_count = re.fullmatch(r"[0-9][0-9d +−×]*( [+×] level)?", words)
    return f"{words} {unit}" if is_a_count else f"{unit} equal to {words}"


def condition(formula: Formula, counters: Collection[str] = ()) -> str:
    """Return what follows "if". A counter's name may be any word, so it stays in its formula."""
    term = formula.term
    if not (isinstance(term, Operation) and BINDINGS[term.sign] <= COMPARISON):
        return condition(Formula(Operation(term, ">", Number(0))), counters)
    if term.sign in _COMPARED and all(_noun(name, counters) for name in formula.names):
        with suppress(_NoWords):
            return f"{_plain(term.left, ())} {_COMPARED[term.sign]} {_plain(term.right, ())}"
    return str(formula)


def dc(formula: Formula, counters: Collection[str]) -> str:
    words = amount(formula, counters)
    return f"DC {words}" if words[0].isdigit() else f"a DC of {words}"


def change(formula: Formula, name: str, counters: Collection[str]) -> str:
    """Return what adding it does to the number called `name`, such as "lowered by 1d6"."""
    if formula.constant is not None:
        return signed(formula.constant)
    match formula.term:
        case Negative(Name(own)) if own == name:
            return "set to 0"
        case Operation(Number(n), "-", Name(own)) if own == name:
            return f"set to {n}"
        case Call("max", (Number(0), Operation(Number(n), "-", Name(own)))) if own == name:
            return f"raised to at least {n}"
        case Negative(of):
            return f"lowered by {amount(Formula(of), counters)}"
        case Operation(Negative(of), "*", by):
            return f"lowered by {amount(Formula(Operation(of, '*', by)), counters)}"
    words = amount(formula, counters)
    built_ins = (FORMULA_NAMES[each] for each in formula.names if each in FORMULA_NAMES)
    may_fall = "-" in str(formula) or any(each.signed for each in built_ins)
    return f"{'changed' if may_fall else 'raised'} by {words}"


def set_to(formula: Formula, name: str, counters: Collection[str]) -> str:
    """Return what setting the number called `name` to it does, such as "set to 3"."""
    match formula.term:
        case Call("min" | "max" as pick, (Name(own), bound) | (bound, Name(own))) if own == name:
            how = "raised to at least" if pick == "max" else "lowered to at most"
            return f"{how} {amount(Formula(bound), counters)}"
    return f"set to {amount(formula, counters)}"


def of_text(text: str) -> str:
    """Return the words for a formula as it was typed, whatever counters it names."""
    words = frozenset(re.findall(r"(?<![a-z_])(?!d ?[0-9]|x ?[0-9(])[a-z][a-z_]*", text.lower()))
    try:
        formula = read_formula(text, words - {"min", "max", "up", "hd", "and", "or"})
    except Refusal:
        return text
    return amount(formula, counters=words.difference(RESERVED_NAMES))


def stopped(text: str) -> str:
    """Return a GM's own words as a sentence."""
    return text if text.endswith((".", "!", "?", "…")) else f"{text}."
