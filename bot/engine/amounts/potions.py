"""Potions of healing in an amount, each with its count and grade."""

import re

from bot.engine.amounts.parts import Part
from bot.engine.amounts.words import AskChoice, Token, load_lists, tokenize
from bot.engine.dice.reader import MAX_LENGTH
from bot.engine.formatting import count, quoted
from bot.engine.parsing import normalise_text

# Each rolls this many d4, and adds this much.
POTIONS = {
    "potion": (2, 2),
    "greater potion": (4, 4),
    "superior potion": (8, 8),
    "supreme potion": (10, 20),
}
_MIN_POTION_HP = 4
WORDS = load_lists(__package__, "potions")


def mentions_potion(text: str) -> bool:
    tokens = tokenize(normalise_text(text[:MAX_LENGTH]), WORDS)
    return any(token.role == "potion" for token in tokens)


def substitute_dice(part: Part, follows_a_sum: bool, patients: int, ask: AskChoice) -> None:
    """Replace a part's count of potions with their dice, unless its number is the HP healed.

    It asks if that is unclear, as after a part with no words (`follows_a_sum`), and how many
    potions each of several `patients` takes.
    """
    nouns, grades = part.with_role("potion"), part.with_role("grade")
    for extra in (*nouns[1:], *grades[1:]):
        extra.role = "unknown"
    if not nouns and grades[0].key == "potion":
        grades[0].role = "unknown"  # "normal" alone names no potion
    kind = grades[0].key if grades else "potion"
    count_tokens = [token for token in part.tokens if token.is_arithmetic or token.role == "count"]
    count_text = re.sub(r" ?\* ?", "*", " ".join(token.key for token in count_tokens))
    shape = re.fullmatch(r"[0-9]*|[0-9]+\*|\*[0-9]+", count_text)
    is_plural = any(noun.key == "several" for noun in nouns)
    if not (shape and part.with_role("potion", "grade")) or (is_plural and not count_tokens):
        return
    potions = int(shape[0].strip("*") or 1)
    if [token.role for token in count_tokens] == ["number"]:
        least = 2 if is_plural else 1
        if potions >= max(least * sum(POTIONS[kind]), 10 if is_plural else 0):
            return
        comes_first = part.side_of((nouns or grades)[0]) == "after"
        if potions >= least * _MIN_POTION_HP or follows_a_sum or not comes_first:
            typed = "".join(token.text for token in part.tokens)
            answers = [f"{potions} HP", count(potions, kind)]
            if not ask(f"What is the {potions} in {quoted(typed)}?", answers):
                return
    if min(potions, patients) > 1 and not part.with_role("each"):
        each = [*range(1, potions // 2 + 1)[:3], potions]
        potions = each[ask("How many potions does each take?", [f"{n} each" for n in each])]
    for name in part.with_role("name"):
        if name.key != "bracketed":
            name.role = "unknown"  # `potion, second wind` has left an amount out
    if not nouns:
        grades[0].text += " potion"
    dice, bonus = POTIONS[kind]
    rest = [token for token in part.tokens if token not in count_tokens]
    part.tokens = [Token("dice", "", f"{potions * dice}d4+{potions * bonus}"), *rest]
