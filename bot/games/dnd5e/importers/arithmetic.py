"""The 5e sums that both formats share."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from bot.engine.refusal import Refusal
from bot.engine.text.formatting import plus, signed

KIT_USES = 10
_MOST_LEVELS = 100


class Class(Struct, frozen=True):
    levels: int
    die: int
    spent: int


def total_level(classes: Sequence[Class]) -> int:
    level = sum(c.levels for c in classes)
    if level < 1:
        raise Refusal("That character has no class yet. Give them one, and export them again.")
    if max(level, len(classes)) > _MOST_LEVELS or any(c.levels < 0 for c in classes):
        raise Refusal("That character's class levels make no sense. Export them again.")
    return level


def modifier(score: int) -> int:
    return (score - 10) // 2


def proficiency(level: int) -> int:
    return 2 + (level - 1) // 4


def training(multiplier: float, proficiency_bonus: int) -> tuple[str, int]:
    bonus = int(multiplier * proficiency_bonus)
    if multiplier > 1:
        return "expertise", bonus
    return "proficiency" if multiplier == 1 else "half proficiency", bonus


def fixed_hp(die: int) -> int:
    return die // 2 + 1


def spent_dice(classes: Iterable[Class]) -> dict[int, int]:
    spent = Counter[int]()
    for c in classes:
        spent[c.die] += max(0, c.spent)
    return dict(spent)


def summed(terms: Sequence[tuple[str, int]]) -> tuple[int, str]:
    """Return a total, and the working that shows it."""
    (first, start), *others = terms
    total = sum(value for _, value in terms)
    working = f"{signed(start).removeprefix('+')} ({first})"
    working += "".join(f"{plus(value)} ({label})" for label, value in others[:12] if value)
    return total, f"{working} = {signed(total).removeprefix('+')}"
