"""What a reader finds, and the 5e arithmetic that both formats share."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from bot.engine.refusal import Refusal
from bot.engine.text.formatting import plus, signed
from bot.engine.text.parsing import folded

KIT_USES = 10


class Wear(Struct, frozen=True):
    """How the character stands today. A file gives either `hp` or `damage`.

    `raised` and `lowered` are temporary changes to max HP. `damage` counts down from the maximum
    that they leave.
    """

    hp: int | None = None
    damage: int = 0
    temp: int = 0
    spent: dict[int, int] = {}
    exhaustion: int = 0
    successes: int = 0
    failures: int = 0
    stable: bool = False
    raised: int = 0
    lowered: int = 0


class Reading(Struct, frozen=True):
    source: str
    name: str
    form: tuple[str, ...]
    wear: Wear
    max_hp_working: str
    medicine_working: str
    notes: tuple[str, ...] = ()
    other_max_hp: tuple[int, ...] = ()
    # By name: "on", or a bonus such as "+1", or a die such as "d8".
    traits: dict[str, str] = {}


class Class(Struct, frozen=True):
    levels: int
    die: int
    spent: int


def total_level(classes: Sequence[Class]) -> int:
    level = sum(c.levels for c in classes)
    if level < 1:
        raise Refusal("That character has no class yet. Give them one, and export them again.")
    if level > 100 or any(c.levels < 0 for c in classes):
        raise Refusal("That character's class levels make no sense. Export them again.")
    return level


def modifier(score: int) -> int:
    return (score - 10) // 2


def proficiency(level: int) -> int:
    return 2 + (level - 1) // 4


def training(multiplier: float, level: int) -> tuple[str, int]:
    name = (
        "expertise" if multiplier > 1 else "proficiency" if multiplier == 1 else "half proficiency"
    )
    return name, int(multiplier * proficiency(level))


def fixed_hp(die: int) -> int:
    return die // 2 + 1


def is_healers_kit(name: str) -> bool:
    return folded(name).replace("'", "").replace("-", " ").startswith("healers kit")


def spent_dice(classes: Iterable[Class]) -> dict[int, int]:
    spent = Counter[int]()
    for c in classes:
        spent[c.die] += max(0, c.spent)
    return dict(spent)


def form(
    max_hp: int, classes: Iterable[Class], con: int, medicine: int, kits: int
) -> tuple[str, ...]:
    pools = Counter[int]()
    for c in classes:
        pools[c.die] += c.levels
    dice = " + ".join(f"{n}d{die}" for die, n in sorted(pools.items(), reverse=True) if n)
    return str(max_hp), dice[:100], signed(con), signed(medicine), str(max(0, kits))


def summed(terms: Sequence[tuple[str, int]]) -> tuple[int, str]:
    """A total, and the working that shows it."""
    (first, start), *others = terms
    total = sum(value for _, value in terms)
    working = f"{signed(start).removeprefix('+')} ({first})"
    working += "".join(f"{plus(value)} ({label})" for label, value in others[:12] if value)
    return total, f"{working} = {signed(total).removeprefix('+')}"
