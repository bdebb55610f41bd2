"""A character's progress through a rest."""

from typing import Annotated, Self

from msgspec import Meta
from msgspec.structs import replace

from bot.engine.state import MAX_PRESENT, Amount, Serial, Stored
from bot.games.dnd5e.rules.sheet import Size

_MOST_SPENT = 200  # more than a sheet holds, since a GM can hand dice back during a rest


class Progress(Stored, frozen=True):
    """Ids are 0 for nobody."""

    restores: bool = True
    most_dice: Amount | None = None  # what the rest's formula came to, unless it is a plain number
    spent: Annotated[tuple[Size, ...], Meta(max_length=_MOST_SPENT)] = ()
    rolled_maximum: bool = False
    had_bonus: bool = False
    had_song: bool = False
    had_meal: bool = False

    # Treatment. `check` is None until one is made.
    kit: bool = False
    check: bool | None = None
    own_check: bool = False
    checked_by: Serial = 0
    took_half_hp: bool = False
    woken: bool = False

    # What they agreed to in a plan: who treats them, and whom they will check.
    kit_from: Serial = 0
    check_from: Serial = 0
    will_check: Annotated[tuple[Serial, ...], Meta(max_length=MAX_PRESENT)] = ()

    @property
    def begun(self) -> bool:
        """Return whether they have been treated, or have spent a Hit Die."""
        return bool(self.kit or self.check is not None or self.spent)

    def with_spent(self, size: int) -> Self:
        return replace(self, spent=(*self.spent, size)[-_MOST_SPENT:])
