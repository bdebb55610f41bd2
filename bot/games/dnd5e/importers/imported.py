"""What an importer returns, and applying its HP, exhaustion and death saves to a new sheet."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.formatting import signed
from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.importers.features import Calculation, ClassLevels, ImportedTrait
from bot.games.dnd5e.rules import dying, hit_points
from bot.games.dnd5e.rules.sheet import Sheet


class CurrentState(Struct, frozen=True):
    """The character's HP and condition. A file gives either `hp` or `damage`.

    `raised` and `lowered` are temporary changes to max HP. `damage` counts down from the maximum
    that they leave.
    """

    hp: int | None = None
    damage: int = 0
    temp: int = 0
    exhaustion: int = 0
    successes: int = 0
    failures: int = 0
    stable: bool = False
    raised: int = 0
    lowered: int = 0


class ImportedCharacter(Struct, frozen=True, kw_only=True):
    """A character as another product has them, with the explanations that the preview shows."""

    source: str  # the product's name
    name: str
    classes: Sequence[ClassLevels]
    con: int
    max_hp: Calculation  # without temporary changes
    state: CurrentState
    medicine: Calculation
    kit_uses: int = 0
    traits: dict[str, ImportedTrait]
    notes: tuple[str, ...] = ()  # what the player should check
    medium: Literal["file", "sheet"] = "file"  # a sheet is one in a message
    medicine_guessed: bool = False

    @property
    def form(self) -> tuple[str, ...]:
        """Return the character's numbers as answers to the form of /character create."""
        pools = Counter[int]()
        for c in self.classes:
            pools[c.die] += c.levels
        dice = " + ".join(f"{n}d{die}" for die, n in sorted(pools.items(), reverse=True) if n)
        medicine, kit_uses = signed(self.medicine.total), str(max(0, self.kit_uses))
        return str(self.max_hp.total), dice[:100], signed(self.con), medicine, kit_uses

    @property
    def max_hp_choices(self) -> tuple[int, ...]:
        """Return both totals of an ambiguous max HP, if they differ and both fit on a sheet."""
        both = (self.max_hp.total, self.max_hp.other or 0)
        return both if 1 <= min(both) < max(both) <= MAX_AMOUNT else ()

    @property
    def trait_values(self) -> dict[str, str]:
        """Return each imported trait's value by name, without its explanation."""
        return {name: trait.value for name, trait in self.traits.items()}


def split_max_hp_changes(max_hp: int, shifts: list[int], notes: list[str]) -> tuple[int, int]:
    """Return max HP's temporary rise and fall, or zeros if impossible. Explain them in `notes`."""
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


def _cap_below_fatal(count: int, fatal_there: int, fatal_here: int) -> int:
    """Keep a count that was not fatal in the file's rules below the fatal one in ours."""
    return min(count, fatal_here - 1) if count < fatal_there else count


def current_hp(max_hp: int, state: CurrentState) -> int:
    if state.hp is not None:
        return max(0, state.hp)
    return max(0, max_hp + state.raised - state.lowered - state.damage)


def apply_current_state(sheet: Sheet, character: ImportedCharacter, house: HouseRules) -> Sheet:
    """Give a new sheet the imported state. If `is_stable`, the caller must then stabilise it."""
    state, spent = character.state, Counter[int]()
    for c in character.classes:
        spent[c.die] += max(0, c.spent)
    aid = min(MAX_AMOUNT, max(0, state.raised))
    sheet = replace(
        sheet,
        hp=current_hp(sheet.max_hp, state),
        temp=min(MAX_AMOUNT, max(0, state.temp)),
        dice=tuple(replace(p, left=max(0, p.total - spent[p.size])) for p in sheet.dice),
        aid=aid,
        aid_ends_in=hit_points.AID_LASTS if aid else 0,
        drained=min(sheet.max_hp - 1, max(0, state.lowered)),
    )
    exhaustion = _cap_below_fatal(state.exhaustion, _FATAL_EXHAUSTION, house.exhaustion_kills)
    sheet = hit_points.with_exhaustion(sheet, exhaustion, house)
    if not sheet.dying:  # above 0 HP, any death saves are left over from an earlier fall
        return sheet
    return dying.fail_saves(
        replace(sheet, successes=min(house.saves_to_live - 1, max(0, state.successes))),
        _cap_below_fatal(max(0, state.failures), _FATAL_FAILURES, house.saves_to_die),
        house,
    )


def is_stable(sheet: Sheet, state: CurrentState) -> bool:
    """Return whether the sheet is dying but the imported state says that it should be stable."""
    return sheet.dying and (state.stable or state.successes >= 3)
