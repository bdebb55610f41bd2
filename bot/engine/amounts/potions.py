"""Potions of healing, which stand for their dice."""

import re

from bot.engine.amounts.questions import Choose
from bot.engine.text.formatting import count, quoted

# Each rolls this many d4, and adds this much.
POTIONS = {
    "potion": (2, 2),
    "greater potion": (4, 4),
    "superior potion": (8, 8),
    "supreme potion": (10, 20),
}
_GRADES = ("greater", "superior", "supreme")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_POTION = re.compile(r"\bpot(?:ion)?(?P<plural>s?)\b", re.IGNORECASE)
_JOIN = re.compile(r"(\+|\b(?:and|plus)\b)", re.IGNORECASE)
_TERM = re.compile(
    rf"(?P<dice>(?:max|rolled) )?(?:(?P<count>[0-9]+|(?:{'|'.join(_COUNTS)})\b) ?(?:[x×*] )?)?"
    r"(?P<name>[^0-9]+?)(?: ?[x×*] ?(?P<times>[0-9]+))?",
    re.IGNORECASE,
)
# A potion with another word before it, or "of" something else, may not be one of healing.
_OF_HEALING = re.compile(
    rf"(?:(?:an?|the|max|healing|health|heal|hp|common|regular|normal|basic|{'|'.join(_GRADES)}) )*"
    rf"pot(?:ions?|s?(?! (?!of|from)\w))\b"
    rf"(?! of (?!(?:(?:{'|'.join(_GRADES)}) )?(?:healing|health)\b))",
    re.IGNORECASE,
)
_GRADE_ALONE = re.compile(rf"(?:[0-9]+ )?(?:{'|'.join(_GRADES)})(?: healing)?", re.IGNORECASE)
_LEAST_HEALED = 4


def is_named(text: str) -> bool:
    """Return whether text speaks of a potion."""
    return _POTION.search(text) is not None


def with_dice(text: str, patients: int, choose: Choose) -> str:
    """Return text with each potion's dice written before it, unless it has an amount already."""
    pieces = _JOIN.split(f"{text} potion" if _GRADE_ALONE.fullmatch(text) else text)
    for at in range(0, len(pieces), 2):
        before = pieces[at - 2].strip() if at else ""
        term = _TERM.fullmatch(pieces[at].strip())
        if not (term and is_named(term["name"])):
            continue
        follows_a_sum = bool(before) and not is_named(before)
        if term["count"] and follows_a_sum and not before[-1].isalpha():
            continue  # the 2 of `2d4+2 potion`
        if potions := _how_many(term, follows_a_sum, choose):
            if min(potions, patients) > 1 and not term["name"].lower().endswith("s each"):
                each = [*range(1, potions // 2 + 1)[:3], potions]
                potions = each[
                    choose("How many potions does each take?", [f"{n} each" for n in each])
                ]
            dice, bonus = POTIONS[_kind(term["name"])]
            label = f"{term['dice'] or ''}{term['name']}"
            pieces[at] = f" {potions * dice}d4+{potions * bonus} {label} "
    return "".join(pieces).strip()


def _kind(name: str) -> str:
    return next((f"{grade} potion" for grade in _GRADES if grade in name.lower()), "potion")


def _how_many(term: re.Match[str], is_doubtful: bool, choose: Choose) -> int:
    """Return how many potions are meant, or 0 if the number is what they healed."""
    name, typed = term["name"], (term["count"] or term["times"] or "").lower()
    is_plural = any(found["plural"] for found in _POTION.finditer(name))
    is_healing = _OF_HEALING.match(name) is not None
    if (term["count"] and term["times"]) or len(_POTION.findall(name)) > 1:
        return 0
    if not typed:
        return int(is_healing and not is_plural)
    number = _COUNTS.index(typed) + 1 if typed in _COUNTS else int(typed)
    if not typed.isdecimal() or term["times"] or re.match(r"[0-9]+ ?[x×*] ", term[0]):
        return number if is_healing else 0
    at_least = 2 if is_plural else 1
    if number < at_least * _LEAST_HEALED and is_healing and not is_doubtful:
        return number
    if number >= max(at_least * sum(POTIONS[_kind(name)]), 10 if is_plural else 0):
        return 0
    answers = [f"{number} HP", count(number, _kind(name))]
    return number if choose(f"What is the {number} in {quoted(term[0])}?", answers) else 0
