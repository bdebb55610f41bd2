"""What a reader finds in a file, and how that goes on a fresh sheet."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.formatting import signed
from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.importers.features import Class
from bot.games.dnd5e.rules import dying, hit_points
from bot.games.dnd5e.rules.sheet import Sheet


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


_FATAL_EXHAUSTION, _FATAL_FAILURES = 6, 3  # in the rules that a file was written under


def _spared(count: int, fatal_there: int, fatal_here: int) -> int:
    """Return the count, short of death if they live there: as in a move, stricter rules spare."""
    return min(count, fatal_here - 1) if count < fatal_there else count


def file_hp(max_hp: int, wear: Wear) -> int:
    return max(0, max_hp + wear.raised - wear.lowered - wear.damage if wear.hp is None else wear.hp)


def worn(sheet: Sheet, wear: Wear, house: HouseRules) -> Sheet:
    """Return the sheet as the file has it. The stable stay dying until their hours are rolled."""
    aid = min(MAX_AMOUNT, max(0, wear.raised))
    sheet = replace(
        sheet,
        hp=file_hp(sheet.max_hp, wear),
        temp=min(MAX_AMOUNT, max(0, wear.temp)),
        dice=tuple(
            replace(p, left=max(0, p.total - wear.spent.get(p.size, 0))) for p in sheet.dice
        ),
        aid=aid,
        aid_ends_in=hit_points.AID_LASTS if aid else 0,
        drained=min(sheet.max_hp - 1, max(0, wear.lowered)),
    )
    exhaustion = _spared(wear.exhaustion, _FATAL_EXHAUSTION, house.exhaustion_kills)
    sheet = hit_points.with_exhaustion(sheet, exhaustion, house)
    if not sheet.dying:  # above 0 HP, any death saves are left over from an earlier fall
        return sheet
    return dying.fail_saves(
        replace(sheet, successes=min(house.saves_to_live - 1, max(0, wear.successes))),
        _spared(max(0, wear.failures), _FATAL_FAILURES, house.saves_to_die),
        house,
    )


def is_stable(sheet: Sheet, wear: Wear) -> bool:
    return sheet.dying and (wear.stable or wear.successes >= 3)
