"""What a reader finds in a file."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from bot.engine.state import MAX_AMOUNT
from bot.engine.text.formatting import signed
from bot.games.dnd5e.importers.arithmetic import Class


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
    medium: Literal["file", "sheet"] = "file"  # a sheet is one in a message
    trait_origins: dict[str, str] = {}  # what gave each trait, by its name
    medicine_guessed: bool = False


class MaxHP(Struct, frozen=True):
    """The lasting maximum. `other` is a second reading of a file that leaves it in doubt."""

    total: int
    working: str
    other: int | None = None

    @property
    def alternatives(self) -> tuple[int, ...]:
        """Return the other reading if both fit on a sheet, since a player may switch."""
        if self.other is None or not all(1 <= hp <= MAX_AMOUNT for hp in (self.total, self.other)):
            return ()
        return (self.other,)


def form(
    max_hp: int, classes: Iterable[Class], con: int, medicine: int, kits: int
) -> tuple[str, ...]:
    pools = Counter[int]()
    for c in classes:
        pools[c.die] += c.levels
    dice = " + ".join(f"{n}d{die}" for die, n in sorted(pools.items(), reverse=True) if n)
    return str(max_hp), dice[:100], signed(con), signed(medicine), str(max(0, kits))


def raised_and_lowered(max_hp: int, shifts: list[int], notes: list[str]) -> tuple[int, int]:
    """Return how far max HP is raised and lowered for now. It stays on a sheet, and above 0."""
    raised = sum(shift for shift in shifts if shift > 0)
    lowered = -sum(shift for shift in shifts if shift < 0)
    if not raised and not lowered:
        return 0, 0
    if max_hp + raised > MAX_AMOUNT or lowered >= max_hp + raised:
        notes.append("A temporary change to max HP is left out: it leaves an impossible maximum.")
        return 0, 0
    notes.append(
        f"The lasting max HP is {max_hp}, with a temporary change making it "
        f"{max_hp + raised - lowered}."
    )
    return raised, lowered
